"""The city suite."""

from functools import partial

import click

from benchmarks import instances
from benchmarks.contest import Case, contest_options, run_contest
from benchmarks.harness import ListOf, read_csv, suite_options

#: Columns of city_peers.csv. Its LKH was patched to keep the stop cap; elkai's is not.
_RECORDED = {
    "pyvrp_60s": "recorded pyvrp 60 s",
    "lkh_60s": "recorded patched lkh 60 s",
    "ortools_10s": "recorded ortools 10 s",
}


@click.command()
@click.option("--cities", type=ListOf(), default=",".join(instances.CITIES), help="Which maps.")
@click.option("--seeds", type=ListOf(int), default="0-3", help="Which draws; the full set is 0-99.")
@contest_options("evenroute,pyvrp,lkh,ortools", seconds="0.1,0.5", peer_seconds="60")
@suite_options
def city(data, cities, seeds, **options) -> None:
    """300 street junctions of a city, 5 vehicles of at most 75 stops."""
    recorded = {
        (row["city"], int(row["seed"])): {name: float(row[key]) for key, name in _RECORDED.items()}
        for row in read_csv(data / "city_peers.csv")
    }
    cases = [
        Case(
            f"{name} {seed}",
            partial(instances.city, data, name, seed),
            group=name,
            references=recorded.get((name, seed), {}),
        )
        for name in cities
        for seed in seeds
    ]
    run_contest(cases, **options)
