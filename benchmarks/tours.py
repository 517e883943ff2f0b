"""The single-tour suites. Times are CPU seconds and include finding the tour."""

from functools import partial
from pathlib import Path
from statistics import fmean

import click

from benchmarks.concorde import SETTINGS
from benchmarks.harness import (
    ListOf,
    Row,
    print_machine,
    print_table,
    read_csv,
    run_tasks,
    suite_options,
)
from benchmarks.tour_runs import PAPER_SETS, instances, solve

#: Parjadis et al., at 1,800 s: (solved, gap in %) without their network and with it.
_PUBLISHED = {
    "random100": ("41/50", 0.88, "46/50", 0.48),
    "clustered100": ("38/50", 0.19, "40/50", 0.08),
    "random200": ("0/50", 1.82, "0/50", 0.59),
    "clustered200": ("0/50", 0.68, "0/50", 0.38),
    "hard": ("0/6", 0.32, "0/6", 0.31),
}
_PROVED_UP_TO = {"tsplib": 450, "atsp": 171}

_concorde = click.option(
    "--concorde",
    type=click.Path(exists=True, dir_okay=False, path_type=Path),
    help="A Concorde program to run beside ours, in both of its settings.",
)
_first = click.option("--first", type=int, help="Only this many instances of each set.")
_only = click.option("--only", type=ListOf(), help="Only the instances of these names.")


def _limit(seconds: float):
    return click.option("--seconds", type=float, default=seconds, help="For each instance.")


def _sets(*names: str):
    kind = ListOf(click.Choice(list(_PUBLISHED)))
    return click.option("--sets", type=kind, default=",".join(names))


@click.group()
def tours() -> None:
    """Single tours: proofs against Concorde, the 1-tree prover, TSPLIB, and large instances."""


@tours.command()
@_sets(*PAPER_SETS)
@_first
@_limit(60.0)
@_concorde
@suite_options
def proofs(data, sets, first, seconds, concorde, jobs, results) -> None:
    """Total time to prove the Random and Clustered sets, against Concorde's."""
    chosen = [case for name in sets for case in instances(data, name)[:first]]
    tasks = [partial(solve, case, concorde, time_limit=seconds) for case in chosen]
    rows = run_tasks(tasks, jobs, results)
    if not concorde:
        click.echo("Concorde's times are those recorded with the data, on another machine.")
        recorded = {row["name"]: row for row in read_csv(data / "tsp" / "concorde.csv")}
        for row in rows:
            row |= {key: float(recorded.get(row["name"], {}).get(key, "nan")) for key in SETTINGS}
    print_machine(["highspy"])
    print_table([_against_concorde([row for row in rows if row["set"] == name]) for name in sets])


def _against_concorde(rows: list[Row]) -> Row:
    ours = sum(row["cpu_s"] for row in rows)
    theirs = {f"Concorde, {key}": sum(row[key] for row in rows) for key in SETTINGS}
    return {
        "set": rows[0]["set"],
        "proved": _proved(rows),
        "evenroute, s": round(ours, 2),
        **{key: round(total, 2) for key, total in theirs.items()},
        "share of its faster": round(ours / min(theirs.values()), 3),
        "instances lost": sum(row["cpu_s"] > min(row[key] for key in SETTINGS) for row in rows),
    }


@tours.command()
@_sets("random100", "clustered100")
@_first
@_limit(60.0)
@click.option(
    "--as-published", is_flag=True, help="No tour search, and an upper bound of 1.02 optima."
)
@suite_options
def trees(data, sets, first, seconds, as_published, jobs, results) -> None:
    """method="held-karp" alone, beside the figures of Parjadis et al."""
    run = partial(solve, time_limit=seconds, method="held-karp", improve=not as_published)
    tasks = [
        partial(run, case, upper_bound=1.02 * case.optimum if as_published else None)
        for name in sets
        for case in instances(data, name)[:first]
    ]
    rows = run_tasks(tasks, jobs, results)
    print_machine()
    print_table([_against_paper([row for row in rows if row["set"] == name]) for name in sets])


def _against_paper(rows: list[Row]) -> Row:
    measures = ("cpu_s", "search_nodes", "filtered_%", "primal_dual_integral")
    unproved = [row for row in rows if not row["proved"]]
    headings = ("paper: solved", "paper: gap_%", "with network: solved", "with network: gap_%")
    return {
        "set": rows[0]["set"],
        "proved": _proved(rows),
        **{f"mean {key}": round(fmean(row[key] for row in rows), 2) for key in measures},
        **{
            f"unproved: {key}": round(fmean(row[key] for row in unproved), 3) if unproved else None
            for key in ("gap_%", "bound_gap_%")
        },
        **dict(zip(headings, _PUBLISHED[rows[0]["set"]], strict=True)),
    }


@tours.command()
@_only
@_limit(120.0)
@_concorde
@suite_options
def tsplib(data, only, seconds, concorde, jobs, results) -> None:
    """Prove TSPLIB: symmetric up to 450 nodes (ts225 only by name), asymmetric up to 171."""
    tasks = [
        partial(solve, case, concorde, time_limit=seconds)
        for group, most in _PROVED_UP_TO.items()
        for case in instances(data, group)
        if (case.name in only if only else case.nodes <= most and case.name != "ts225")
    ]
    keys = ("name", "proved", "cpu_s", "gap_%", "search_nodes", *(SETTINGS if concorde else ()))
    _print_each(run_tasks(tasks, jobs, results), keys)


@tours.command()
@_only
@click.option("--per-node", type=float, default=0.005, help="Seconds for each node.")
@suite_options
def large(data, only, per_node, jobs, results) -> None:
    """The rest of TSPLIB, in time proportional to size: excess over the optimum, and the bound."""
    tasks = [
        partial(solve, case, time_limit=per_node * case.nodes)
        for group, most in _PROVED_UP_TO.items()
        for case in instances(data, group)
        if (case.name in only if only else case.nodes > most)
    ]
    rows = run_tasks(tasks, jobs, results)
    _print_each(rows, ("name", "proved", "cpu_s", "excess_%", "bound_gap_%", "peak_mb"))
    excess = [row["excess_%"] for row in rows]
    click.echo(f"Excess over the optimum: mean {fmean(excess):.2f}%, worst {max(excess):.2f}%.")


def _proved(rows: list[Row]) -> str:
    return f"{sum(row['proved'] for row in rows)}/{len(rows)}"


def _print_each(rows: list[Row], keys: tuple[str, ...]) -> None:
    print_machine(["highspy"])
    print_table([{key: _rounded(row[key]) for key in keys} for row in rows])
    click.echo(f"Proved {_proved(rows)} in {sum(row['cpu_s'] for row in rows):.1f} s.")


def _rounded(value: object) -> object:
    return round(value, 3) if isinstance(value, float) else value
