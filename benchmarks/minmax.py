"""The min-max mTSP suite."""

from functools import partial

import click

from benchmarks import instances
from benchmarks.contest import Case, contest_options, run_contest
from benchmarks.harness import ListOf, read_csv, suite_options

_USUAL_ROWS = "kroA200:5,rat783:5,pcb1173:5,pr2392:10,rat783:10,fnl4461:20,fl1400:5"


@click.command()
@click.option(
    "--rows",
    type=ListOf(),
    default=_USUAL_ROWS,
    help='NAME:VEHICLES, a NAME with each of its fleets, "open", "proven" or "all".',
)
@click.option("--per-node", is_flag=True, help="Take the time limits as seconds per node.")
@contest_options("evenroute", seconds="15", peer_seconds="15")
@suite_options
def minmax(data, rows, per_node, **options) -> None:
    """The published min-max mTSP instances, against their best known values."""
    published = read_csv(data / "minmax" / "best_known.csv")
    cases = {}
    for wanted in rows:
        if not (matches := [row for row in published if wanted in _names(row)]):
            raise click.UsageError(f"best_known.csv has no row {wanted}.")
        for row in matches:
            name = _names(row)[0]
            cases[name] = Case(
                name,
                partial(instances.minmax, data, row["instance"], int(row["vehicles"])),
                group=_names(row)[1],
                references={"best known": float(row["best_known"])},
                time_factor=int(row["nodes"]) if per_node else 1,
            )
    unit = "s/node" if per_node else "s"
    run_contest(list(cases.values()), gap_to="best known", time_unit=unit, **options)


def _names(row: dict[str, str]) -> tuple[str, ...]:
    state = "proven" if row["proven"] == "yes" else "open"
    return f"{row['instance']}:{row['vehicles']}", state, row["instance"], "all"
