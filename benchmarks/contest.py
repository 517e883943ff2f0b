"""Solvers side by side on min-max problems. Every plan is measured and checked by `core.check`."""

import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from statistics import fmean

import click
import numpy as np

import evenroute
from benchmarks.harness import ListOf, Row, print_machine, print_table, run_tasks
from evenroute.core.check import faults, measure

#: Each peer's package. `benchmarks.peers.NAME.solve(problem, seconds, seed)` gives its routes.
PEERS = {"pyvrp": "pyvrp", "lkh": "elkai", "ortools": "ortools"}


@dataclass(frozen=True)
class Case:
    """A problem to solve, and the longest routes on record for it."""

    name: str
    load: Callable[[], evenroute.Problem]
    #: Cases of one group are also averaged together.
    group: str = ""
    references: dict[str, float] = field(default_factory=dict)
    #: Time limits are multiplied by this.
    time_factor: float = 1.0


def contest_options(solvers: str, seconds: str, peer_seconds: str):
    """The options that `run_contest` takes, with a suite's defaults."""
    names, limits = ListOf(click.Choice(["evenroute", *PEERS])), ListOf(float)
    options = [
        click.option("--solvers", type=names, default=solvers, help="Who takes part."),
        click.option("--seconds", type=limits, default=seconds, help="evenroute's time limits."),
        click.option("--peer-seconds", type=limits, default=peer_seconds, help="The peers'."),
        click.option("--solver-seed", default=0, help="The seed that every solver gets."),
    ]

    def decorate(command):
        for option in reversed(options):
            command = option(command)
        return command

    return decorate


def run_contest(
    cases: Sequence[Case],
    *,
    solvers: list[str],
    seconds: list[float],
    peer_seconds: list[float],
    solver_seed: int,
    jobs: int,
    results: Path,
    gap_to: str | None = None,
    time_unit: str = "s",
) -> None:
    """Run each solver on each case, and print the longest routes; with `gap_to`, the gaps too."""
    packages = [PEERS[solver] for solver in solvers if solver in PEERS]
    if missing := [package for package in packages if not find_spec(package)]:
        raise click.UsageError(f'{", ".join(missing)} not found. Run: pip install ".[peers]"')
    entrants = {
        f"{solver} {limit:g} {time_unit}": (solver, limit)
        for solver in solvers
        for limit in (peer_seconds if solver in PEERS else seconds)
    }
    keys = [(case, label) for case in cases for label in entrants]
    tasks = [partial(_attempt, case, *entrants[label], solver_seed) for case, label in keys]
    rows = run_tasks(tasks, jobs, results)

    longest = {case.name: {} for case in cases}
    broken = []
    for (case, label), row in zip(keys, rows, strict=True):
        longest[case.name][label] = None if row["faults"] else row["longest"]
        if row["faults"]:
            broken.append({key: row[key] for key in ("instance", "solver", "longest", "faults")})
    print_machine(packages)
    click.echo("Longest route. A mean is left empty unless every plan in it keeps the rules.\n")
    print_table(_with_means(cases, lambda case: longest[case.name] | case.references))
    if gap_to:
        click.echo(f"Per cent above {gap_to}.\n")
        print_table(_with_means(cases, lambda c: _gaps(longest[c.name], c.references[gap_to])))
    if broken:
        click.echo("Runs without a plan that keeps the rules.\n")
        print_table(broken)
    click.echo("Seconds taken, set-up included.\n")
    taken = {label: [] for label in entrants}
    for (_, label), row in zip(keys, rows, strict=True):
        taken[label].append(row["seconds"])
    print_table([{"solver": k, "mean": fmean(v), "most": max(v)} for k, v in taken.items()])
    if any(row["solver"] == "evenroute" for row in broken):
        raise click.ClickException("evenroute gave a plan that fails the check.")


def _gaps(lengths: Row, best: float) -> Row:
    return {k: None if v is None else round(100 * (v / best - 1), 3) for k, v in lengths.items()}


def _with_means(cases: Sequence[Case], figures_of: Callable[[Case], Row]) -> list[Row]:
    groups = {case.group: [c for c in cases if c.group == case.group] for case in cases}
    groups = (groups if len(groups) > 1 else {}) | {"all": cases}
    rows = [{"instance": case.name, **figures_of(case)} for case in cases]
    for name, members in groups.items():
        figures = [figures_of(case) for case in members]
        columns = {key: [row.get(key) for row in figures] for key in figures[0]}
        means = {key: None if None in cells else fmean(cells) for key, cells in columns.items()}
        rows.append({"instance": f"**mean, {name}**", **means})
    return rows


def _attempt(case: Case, solver: str, limit: float, seed: int) -> Row:
    problem, seconds = case.load(), limit * case.time_factor
    solve = import_module(f"benchmarks.peers.{solver}").solve if solver in PEERS else _evenroute
    if solver not in PEERS:
        _load_compiled_code()
    started = time.perf_counter()
    routes = solve(problem, seconds, seed)
    taken = time.perf_counter() - started
    lengths = [measure(problem, 0, stops).length for stops in routes or ()]
    return {
        "instance": case.name,
        "solver": solver,
        "limit": seconds,
        "seconds": round(taken, 3),
        "longest": max(lengths, default=None),
        "total": sum(lengths) if lengths else None,
        "faults": "; ".join(faults(problem, routes)) if routes else "no plan was found",
    }


def _evenroute(problem: evenroute.Problem, seconds: float, seed: int) -> list[tuple[int, ...]]:
    plan = evenroute.solve(problem, time_limit=seconds, seed=seed, threads=1, allow_unserved=True)
    return [route.stops for route in plan.routes]


@cache
def _load_compiled_code() -> None:
    """Once in each worker, so that no timed run pays for it."""
    points = np.random.default_rng(0).random((200, 2))
    _evenroute(evenroute.Problem(points), 0.3, 0)
