"""The single-tour instances, and one checked run of evenroute or Concorde on each."""

import resource
import time
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np

import evenroute
from benchmarks.concorde import SETTINGS, run_concorde
from benchmarks.harness import Row, read_csv

PAPER_SETS = ("random100", "clustered100", "random200", "clustered200")
#: Its fixed edge makes it another problem.
_LEFT_OUT = "linhp318"


@dataclass(frozen=True)
class Instance:
    group: str
    name: str
    file: Path
    nodes: int
    optimum: float


def instances(data: Path, group: str) -> list[Instance]:
    """One of `PAPER_SETS`, "hard", "tsplib" or "atsp", smallest first."""
    folder = data / "tsp" / group
    if group in PAPER_SETS:
        rows = [row for row in read_csv(folder.parent / "concorde.csv") if row["set"] == group]
    else:
        rows = read_csv(folder / ("upper_bounds.csv" if group == "hard" else "optima.csv"))
    found = [
        Instance(
            group,
            row["name"],
            file,
            int(row.get("n") or group[-3:]),
            float(row.get("optimum") or row["upper_bound"]),
        )
        for row in rows
        for file in folder.glob(f"{row['name']}.*")
        if row["name"] != _LEFT_OUT
    ]
    return sorted(found, key=lambda instance: instance.nodes)


@cache
def _warm_up() -> None:
    """Compile, and load HiGHS, before any clock starts."""
    import highspy  # noqa: F401

    points = np.random.default_rng(0).random((120, 2))
    for method in ("cuts", "held-karp"):
        evenroute.solve_tsp(points, method=method, time_limit=1)


def solve(instance: Instance, concorde: Path | None = None, **options) -> Row:
    """Solve from the data alone, and check the tour and the bound against the known optimum."""
    _warm_up()
    travel = evenroute.read(instance.file, vehicles=1).travel
    started = time.process_time()
    tour = evenroute.solve_tsp(travel.coords, matrix=travel.matrix, metric=travel.metric, **options)
    seconds = time.process_time() - started
    if sorted(tour.order) != list(range(len(travel))):
        raise AssertionError(f"{instance.name}: the order is not a tour")
    length = float(travel.between(tour.order, np.roll(tour.order, -1)).sum())
    if not tour.lower_bound <= instance.optimum <= length == tour.length:
        raise AssertionError(f"{instance.name}: {tour} contradicts {instance.optimum}")
    row = {
        "set": instance.group,
        "name": instance.name,
        "nodes": len(travel),
        "proved": tour.status == "optimal",
        "cpu_s": seconds,
        "excess_%": 100 * (length / instance.optimum - 1),
        "bound_gap_%": 100 * (1 - tour.lower_bound / instance.optimum),
        "gap_%": 100 * tour.gap,
        "search_nodes": tour.search_nodes,
        "filtered_%": 100 * tour.filtered,
        "primal_dual_integral": tour.primal_dual_integral,
        "peak_mb": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024,
    }
    for setting, flags in SETTINGS.items() if concorde else ():
        row[setting] = None  # Concorde reads symmetric files only.
        if travel.symmetric:
            found, row[setting] = run_concorde(
                concorde, instance.file, flags, options["time_limit"]
            )
            if found not in (None, instance.optimum):
                raise AssertionError(f"{instance.name}: Concorde reports {found}")
    return row
