"""A tour as TSPLIB's .tour file, and as the record that `--json` prints."""

from collections.abc import Sequence

from evenroute.core.tour import Tour


def tour_text(tour: Tour, ids: Sequence[str | int], name: str) -> str:
    """The .tour file. Its nodes must be numbers from 1, so other `ids` give way to positions."""
    numbered = all(isinstance(node, int) and node > 0 for node in ids)
    nodes = [ids[row] if numbered else row + 1 for row in tour.order]
    verdict = "optimal" if tour.status == "optimal" else f"lower bound {tour.lower_bound:.15g}"
    head = [
        f"NAME : {' '.join(name.split())}",
        f"COMMENT : Length {tour.length:.15g}, {verdict}",
        "TYPE : TOUR",
        f"DIMENSION : {len(nodes)}",
        "TOUR_SECTION",
    ]
    return "".join(f"{line}\n" for line in (*head, *nodes, -1, "EOF"))


def tour_record(tour: Tour, ids: Sequence[str | int]) -> dict[str, object]:
    """The result and its measures, with the order given as `ids`."""
    return {
        "status": tour.status,
        "length": tour.length,
        "lower_bound": tour.lower_bound,
        "gap": tour.gap,
        "stopped_by": tour.stopped_by,
        "seconds": tour.seconds,
        "search_nodes": tour.search_nodes,
        "filtered": tour.filtered,
        "primal_dual_integral": tour.primal_dual_integral,
        "order": [ids[row] for row in tour.order],
    }
