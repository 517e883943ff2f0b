"""The suite of lower bounds."""

import time
from collections import defaultdict
from collections.abc import Callable
from functools import partial
from statistics import fmean

import click

import evenroute
from benchmarks import instances
from benchmarks.harness import (
    ListOf,
    Row,
    print_machine,
    print_table,
    read_csv,
    run_tasks,
    suite_options,
)
from evenroute.routing.bounds.plan import quick_bound

_SETS = ("city", "brasilia", "minmax")


@click.command()
@click.option(
    "--sets", type=ListOf(click.Choice(_SETS)), default=",".join(_SETS), help="Which problems."
)
@click.option("--seeds", type=ListOf(int), default="0-3", help="City draws; the full set is 0-99.")
@click.option("--days", type=ListOf(int), default="80-81", help="Brasília; the full set is 80-89.")
@click.option("--most-nodes", default=1400, help="Leave out larger min-max rows; 6000 takes all.")
@click.option("--seconds", type=ListOf(float), default="0.1,1,10", help="Limits of lower_bound.")
@click.option("--solve-seconds", default=10.0, help="The limit of the plans they are compared to.")
@suite_options
def bounds(data, sets, seeds, days, most_nodes, seconds, solve_seconds, jobs, results) -> None:
    """The gap, (longest - bound) / longest, to our own plan or to the best published one."""
    cases = []
    if "city" in sets:
        for name in instances.CITIES:
            cases += [(name, seed, partial(instances.city, data, name, seed)) for seed in seeds]
    if "brasilia" in sets:
        cases += [("brasilia", day, partial(instances.brasilia, data, day)) for day in days]
    for row in read_csv(data / "minmax" / "best_known.csv") if "minmax" in sets else []:
        if int(row["nodes"]) <= most_nodes:
            make = partial(instances.minmax, data, row["instance"], int(row["vehicles"]))
            group = "min-max, proven" if row["proven"] == "yes" else "min-max, open"
            name = f"{row['instance']}:{row['vehicles']}"
            cases.append((group, name, make, float(row["best_known"])))
    tasks = [partial(_measure, seconds, solve_seconds, *case) for case in cases]
    groups = defaultdict(list)
    for row in run_tasks(tasks, jobs, results):
        groups[row["set"]].append(row)
    print_machine()
    print_table([_summary(group, rows) for group, rows in groups.items()])


def _measure(
    seconds: list[float],
    solve_seconds: float,
    group: str,
    name: object,
    make: Callable[[], evenroute.Problem],
    longest: float | None = None,
) -> Row:
    problem = make()
    evenroute.lower_bound(problem, time_limit=0.05)  # Loads the compiled code.
    if longest is None:
        longest = evenroute.solve(problem, time_limit=solve_seconds, threads=1).longest
    row: Row = {"set": group, "name": name, "longest": longest}
    found = {"farthest trip": quick_bound(problem)}
    for limit in seconds:
        start = time.perf_counter()
        found[f"{limit:g} s"] = evenroute.lower_bound(problem, time_limit=limit)
        row["seconds used"] = time.perf_counter() - start
    if max(found.values()) > longest + 1e-4:  # Published values have four decimals.
        raise click.ClickException(f"{group} {name}: a bound is above the plan: {found}")
    return row | {f"gap %, {key}": 100 * max(0.0, 1 - b / longest) for key, b in found.items()}


def _summary(group: str, rows: list[Row]) -> Row:
    gaps = [key for key in rows[0] if key.startswith("gap")]
    means = {key: f"{fmean(row[key] for row in rows):.2f}" for key in (*gaps, "seconds used")}
    worst = f"{max(row[gaps[-1]] for row in rows):.2f}"
    return {"set": group, "problems": len(rows), **means, f"worst {gaps[-1]}": worst}
