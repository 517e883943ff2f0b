"""`evenroute tsp`."""

from __future__ import annotations

import json
import time
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evenroute.cli.options import PATH, json_option
from evenroute.cli.terminal import ExitCode, progress_bar, show, tell
from evenroute.core.errors import InputError

if TYPE_CHECKING:
    from evenroute.core.tour import Tour
    from evenroute.formats.read import Reading

#: What the search gets when reading has used up the time limit: enough for a first tour only.
_LEAST_SECONDS = 1e-3
_MOST_IDS_SHOWN = 100


@click.command(short_help="Find one shortest round trip, and prove it.")
@click.argument("file", type=PATH)
@click.option(
    "--time-limit", type=float, default=60.0, metavar="S", help="Seconds, reading included (60)."
)
@click.option(
    "--method",
    type=click.Choice(["auto", "held-karp", "cuts"]),
    default="auto",
    help="The prover; by default the likelier one.",
)
@click.option("--seed", type=int, default=0, metavar="N", help="Seed of the random choices (0).")
@click.option("--exact-distances", is_flag=True, help="Do not round EUC_2D distances.")
@click.option("--out", type=PATH, metavar="FILE", help="Write the tour as a TSPLIB .tour file.")
@click.option("--plot", type=PATH, metavar="FILE", help="Draw the tour and its gap as a PNG.")
@json_option
def tsp(
    file: Path,
    time_limit: float,
    exact_distances: bool,
    out: Path | None,
    plot: Path | None,
    as_json: bool,
    **options: Any,
) -> None:
    """Find the shortest round trip through all rows of FILE, in any format that solve reads.

    Ctrl-C ends the search and keeps the best tour and bound so far.
    """
    from evenroute.core.arrays import positive_number
    from evenroute.formats.files import prepare_outputs, write_text
    from evenroute.formats.read import Settings, load
    from evenroute.formats.tour_file import tour_record, tour_text
    from evenroute.report.tour_plot import save_picture

    positive_number(time_limit, "--time-limit")
    if plot and find_spec("matplotlib") is None:
        raise InputError('--plot needs matplotlib. In the evenroute folder: pip install ".[plot]"')
    started = time.perf_counter()
    reading = load(file, Settings(vehicles=1, exact_distances=exact_distances))
    left = max(time_limit - (time.perf_counter() - started), _LEAST_SECONDS)
    prepare_outputs(filter(None, (out, plot)), inputs=[file])
    tell(*(f"Note: {note}" for note in reading.notes))

    tour, ids = _solve(reading, time_limit=left, **options), reading.problem.ids
    try:
        if out:
            write_text(out, tour_text(tour, ids, out.name))
        if plot:
            save_picture(tour, plot)
    finally:
        show(*([json.dumps(tour_record(tour, ids))] if as_json else _summary(tour, reading)))
    tell(*(f"Wrote {path}." for path in (out, plot) if path))
    if tour.stopped_by == "interrupted":
        tell("Interrupted: this is the best tour found so far.")
        raise SystemExit(ExitCode.INTERRUPTED)


def _solve(reading: Reading, **options: Any) -> Tour:
    from evenroute.formats.files import fault_in
    from evenroute.tsp.solve import solve_tsp

    problem, travel = reading.problem, reading.problem.travel
    if problem.demand.any() or problem.service.any():
        tell("Note: A tour counts travel only, so demand and service times play no part.")
    with progress_bar("tour", "km" if travel.great_circles else "") as progress:
        try:
            return solve_tsp(
                travel.coords,
                matrix=travel.matrix,
                latlon=travel.latlon,
                metric=travel.metric,
                progress=progress,
                **options,
            )
        except InputError as error:
            if error.row is None:
                raise
            fault = f"{problem.name_rows([error.row])}: {error.fault}"
            raise fault_in(reading.path, fault) from None


def _summary(tour: Tour, reading: Reading) -> list[str]:
    from evenroute.report.figures import counted
    from evenroute.report.tour_plot import tour_figures

    figures, ids = tour_figures(tour), reading.problem.ids
    verdict = f"No tour is under {figures.bound(tour.lower_bound)}: a gap of {tour.gap:.2%}."
    order = " ".join(str(ids[row]) for row in tour.order[:_MOST_IDS_SHOWN])
    return [
        f"{reading.path.name}: {counted(len(ids), 'stop')}, {tour.seconds:.2f} s",
        f"Length {figures.length(tour.length)}. "
        + ("It is proved shortest." if tour.status == "optimal" else verdict),
        f"Order: {order}" + (" ... (--json or --out gives all)" * (len(ids) > _MOST_IDS_SHOWN)),
    ]
