"""What a TSPLIB or VRPLIB file says."""

from pathlib import Path

import numpy as np

from evenroute.core.arrays import Floats
from evenroute.core.problem import MAX_VEHICLES
from evenroute.core.travel import MAX_MATRIX_ROWS, MAX_ROWS, Metric
from evenroute.formats.contents import Contents
from evenroute.formats.files import fault_in, quoted
from evenroute.formats.tsplib_text import Entry, entries
from evenroute.formats.tsplib_weights import RARE_DISTANCES, computed_matrix, explicit_matrix

_METRICS: dict[str, Metric] = {
    "EUC_2D": "EUC_2D",
    "CEIL_2D": "CEIL_2D",
    "ATT": "ATT",
    "GEO": "GEO",
    "EXACT_2D": "exact",
}
_TYPES = ("TSP", "ATSP", "MTSP", "CVRP", "ACVRP", "DCVRP", "VRP")
_KNOWN = {
    *("NAME", "COMMENT", "TYPE", "DIMENSION", "BEST_KNOWN", "OPTIMUM"),
    *("EDGE_WEIGHT_TYPE", "EDGE_WEIGHT_FORMAT", "EDGE_WEIGHT_SECTION"),
    *("NODE_COORD_TYPE", "NODE_COORD_SECTION", "DISPLAY_DATA_TYPE", "DISPLAY_DATA_SECTION"),
    *("VEHICLES", "SALESMEN", "CAPACITY", "DEMAND_SECTION", "DEPOT_SECTION"),
    *("SERVICE_TIME", "SERVICE_TIME_SECTION"),
}
_UNSUPPORTED = {
    "TIME_WINDOW_SECTION": "time windows",
    "RELEASE_TIME_SECTION": "release times",
    "FIXED_EDGES_SECTION": "fixed edges",
    "DISTANCE": "a limit on each route's length",
    "VEHICLES_MAX_DISTANCE": "a limit on each route's length",
    "VEHICLES_MAX_DURATION": "a limit on each route's duration",
    "PICKUP_AND_DELIVERY_SECTION": "pickups",
    "BACKHAUL_SECTION": "pickups",
    "PRIZE_SECTION": "optional stops",
    "CAPACITY_SECTION": "a mixed fleet",
    "EDGE_DATA_FORMAT": "a list of the edges that exist",
    "EDGE_DATA_SECTION": "a list of the edges that exist",
}


def read_tsplib(path: Path, text: str) -> Contents:
    """Read a problem; refuse a file with any rule that would be lost."""
    file = _File(path, entries(path, text))
    file.refuse_unsupported()
    contents = file.places()
    contents.demand = file.per_node("DEMAND_SECTION", contents, 1)
    contents.service = file.per_node("SERVICE_TIME_SECTION", contents, 1)
    if contents.service is None and (entry := file.found.get("SERVICE_TIME")):
        contents.service = np.full(len(contents.lines), entry.amount())
    if entry := file.found.get("VEHICLES") or file.found.get("SALESMEN"):
        contents.vehicles = entry.count(MAX_VEHICLES)
    if entry := file.found.get("CAPACITY"):
        contents.capacity = entry.amount()
    if entry := file.found.get("DEPOT_SECTION"):
        contents.depot = _depot(entry, contents)
    return contents


class _File:
    def __init__(self, path: Path, found: dict[str, Entry]) -> None:
        self.path = path
        self.found = found

    def need(self, keyword: str) -> Entry:
        if keyword not in self.found:
            raise fault_in(self.path, f"{keyword} is missing. Add it, or check the file is whole.")
        return self.found[keyword]

    def refuse_unsupported(self) -> None:
        for keyword, entry in self.found.items():
            if rule := _UNSUPPORTED.get(keyword):
                raise entry.fault(
                    f"{keyword} asks for {rule}, which evenroute does not support. "
                    "Remove it to plan without that rule."
                )
        if (kind := self.found.get("TYPE")) and kind.word not in _TYPES:
            raise kind.fault(f"TYPE {kind.word} is not supported. Use one of {', '.join(_TYPES)}.")
        for keyword, entry in self.found.items():
            if keyword not in _KNOWN:
                raise entry.fault(
                    f"{quoted(keyword)} is not a keyword that evenroute supports, and may be a "
                    "rule. Correct it, or remove it to plan without it."
                )

    def places(self) -> Contents:
        """The nodes, and the costs between them."""
        kind = self.need("EDGE_WEIGHT_TYPE")
        size = self.need("DIMENSION").count(MAX_ROWS if kind.word in _METRICS else MAX_MATRIX_ROWS)
        if kind.word == "EXPLICIT":
            return self._explicit(size)
        if kind.word not in _METRICS and kind.word not in RARE_DISTANCES:
            known = ", ".join(["EXPLICIT", *_METRICS, *RARE_DISTANCES])
            raise kind.fault(f"EDGE_WEIGHT_TYPE {kind.word} is not supported. Use one of {known}.")
        if weights := self.found.get("EDGE_WEIGHT_SECTION"):
            raise weights.fault(f"these weights need EDGE_WEIGHT_TYPE EXPLICIT, not {kind.word}.")
        width = 2 if kind.word in _METRICS else RARE_DISTANCES[kind.word][0]
        lines, ids, points = self.need("NODE_COORD_SECTION").table(size, width)
        contents = Contents(lines, coords=points[:, :2], ids=ids)
        if kind.word in _METRICS:
            contents.metric = _METRICS[kind.word]
        else:
            contents.matrix = computed_matrix(kind.word, points)
        return contents

    def _explicit(self, size: int) -> Contents:
        section = self.need("EDGE_WEIGHT_SECTION")
        matrix = explicit_matrix(self.need("EDGE_WEIGHT_FORMAT"), section, size)
        # Rows of the matrix are nodes in ascending order, which some files count from 0.
        listed = [
            key for key in ("NODE_COORD_SECTION", "DISPLAY_DATA_SECTION") if key in self.found
        ]
        ids = list(range(1, size + 1))
        if listed:
            ids = sorted(self.found[listed[0]].table(size, 2)[1])
        elif "DEMAND_SECTION" in self.found:
            ids = sorted(self.found["DEMAND_SECTION"].table(size, 1)[1])
        contents = Contents([section.line] * size, matrix=matrix, ids=ids)
        contents.coords = self.per_node(listed[0], contents, 2) if listed else None
        return contents

    def per_node(self, keyword: str, contents: Contents, width: int) -> Floats | None:
        """A section's values in the order of the rows, matched by node id."""
        if not (section := self.found.get(keyword)):
            return None
        lines, ids, values = section.table(len(contents.lines), width)
        unseen = {node: row for row, node in enumerate(contents.ids or ())}
        ordered = np.empty_like(values)
        for line, node, value in zip(lines, ids, values, strict=True):
            if node not in unseen:
                raise section.fault(f"node {node} is unknown or repeated in {keyword}.", line)
            if width == 1 and not value[0] >= 0:
                raise section.fault(f"{keyword} needs 0 or more; pickups are not supported.", line)
            ordered[unseen.pop(node)] = value
        return ordered[:, 0] if width == 1 else ordered


def _depot(section: Entry, contents: Contents) -> int:
    depots = [node for node in section.numbers().tolist() if node != -1]
    if len(depots) > 1:
        raise section.fault("DEPOT_SECTION lists several depots, which is not supported. Keep one.")
    ids = list(contents.ids or ())
    if depots and depots[0] not in ids:
        raise section.fault(f"the depot {depots[0]:g} is not a node. Give a node's number.")
    return ids.index(depots[0]) if depots else 0
