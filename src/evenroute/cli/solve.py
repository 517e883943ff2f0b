"""`evenroute solve`."""

import json
from pathlib import Path
from time import perf_counter
from typing import Any

import click

from evenroute.cli.options import PATH, json_option, problem_options, search_options
from evenroute.cli.terminal import ExitCode, progress_bar, show, tell
from evenroute.core.errors import Infeasible

#: What the search gets when reading has used up the time limit: enough for a first plan only.
_LEAST_SECONDS = 1e-3


@click.command(short_help="Plan balanced routes for the stops in a file.")
@click.argument("file", type=PATH)
@problem_options
@search_options
@click.option("--out", type=PATH, metavar="DIR", help="Write plan.json and map.html here.")
@click.option(
    "--allow-unserved",
    is_flag=True,
    help="If not all stops fit, spend the full effort on the rest.",
)
@json_option
def solve(
    file: Path,
    time_limit: float | None,
    iterations: int | None,
    seed: int,
    threads: int | None,
    out: Path | None,
    allow_unserved: bool,
    as_json: bool,
    **settings: Any,
) -> None:
    """Plan routes for FILE: a CSV of stops, a CSV matrix, or a TSPLIB or VRPLIB file.

    Ctrl-C ends the search and keeps the best plan so far.
    """
    from evenroute.formats.files import prepare_outputs, write_text
    from evenroute.formats.plan_file import plan_record, plan_text
    from evenroute.formats.read import Settings, load
    from evenroute.report.map_page import map_page
    from evenroute.report.summary import summary

    started = perf_counter()
    reading = load(file, Settings(**settings))
    spent = perf_counter() - started
    if out:
        prepare_outputs([out / "plan.json", out / "map.html"], inputs=[file])
    tell(*(f"Note: {note}" for note in reading.notes))

    from evenroute.routing.solve import solve as search

    effort: dict[str, Any] = {"iterations": iterations, "seed": seed, "threads": threads}
    left = None if time_limit is None else max(time_limit - spent, _LEAST_SECONDS)
    refusal = None
    with progress_bar("longest route", reading.problem.unit) as progress:
        try:
            plan = search(
                reading.problem,
                time_limit=left,
                progress=progress,
                allow_unserved=allow_unserved,
                **effort,
            )
        except Infeasible as infeasible:
            plan, refusal = infeasible.plan, infeasible

    record = plan_record(plan, reading, {"time_limit": time_limit, **effort})
    # The files come first, so that a closed pipe cannot lose them; the summary comes regardless.
    try:
        if out:
            write_text(out / "plan.json", plan_text(record))
            write_text(out / "map.html", map_page(plan, file.name))
    finally:
        show(*([json.dumps(record)] if as_json else summary(plan, file.name)))
    if refusal:
        tell(str(refusal))
    if out:
        tell(f"Wrote {out / 'plan.json'} and {out / 'map.html'}.")
    if plan.stopped_by == "interrupted":
        tell("Interrupted: this is the best plan found so far.")
        raise SystemExit(ExitCode.INTERRUPTED)
    if plan.unserved:
        raise SystemExit(ExitCode.NOT_SATISFIED)
