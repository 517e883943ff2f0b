"""The Brasília suite."""

from functools import partial

import click

from benchmarks import instances
from benchmarks.contest import Case, contest_options, run_contest
from benchmarks.harness import ListOf, suite_options


@click.command()
@click.option("--days", type=ListOf(int), default="80-89", help="Which days, from 0 to 89.")
@contest_options("evenroute,pyvrp", seconds="5", peer_seconds="60")
@suite_options
def brasilia(data, days, **options) -> None:
    """Days of about 1,000 parcels, 10 vehicles with a capacity; in minutes."""
    if "lkh" in options["solvers"]:
        raise click.UsageError("LKH-3 has no min-max objective with capacities.")
    cases = [Case(f"day {day}", partial(instances.brasilia, data, day)) for day in days]
    run_contest(cases, **options)
