"""The start-up suite."""

import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import click
import numpy as np

from benchmarks.harness import print_machine, print_table

_TIME_LIMIT = 1.0


@click.command()
@click.option("--repeats", type=click.IntRange(1), default=5, help="Runs of each warm command.")
@click.option("--data", hidden=True, expose_value=False, help="Taken as by any suite; not needed.")
def startup(repeats) -> None:
    """Whole commands: help, a solve's time beyond its limit, and the first compilation."""
    with TemporaryDirectory() as name:
        folder = Path(name)
        stops, plan = folder / "stops.csv", folder / "plan.json"
        latlon = (52, 9) + 0.1 * np.random.default_rng(0).random((101, 2))
        np.savetxt(stops, latlon, "%.5f", ",", header="lat,lon", comments="")
        solve = ["solve", stops, "--time-limit", _TIME_LIMIT, "--threads", 1, "--out", folder]
        cache = folder / "empty-cache"
        cold = _seconds(solve, cache)
        solves = [_seconds(solve, cache) for _ in range(repeats)]
        times = {
            "`evenroute --help`": [_seconds(["--help"], cache) for _ in range(repeats)],
            f"`solve`, 100 stops, beyond its {_TIME_LIMIT:g} s": [s - _TIME_LIMIT for s in solves],
            "`check`, 100 stops": [_seconds(["check", stops, plan], cache) for _ in range(repeats)],
            "first compilation": [cold - median(solves)],
        }
    print_machine()
    print_table(
        [
            {"what": what, "median s": round(median(runs), 2), "most s": round(max(runs), 2)}
            for what, runs in times.items()
        ]
    )


def _seconds(arguments: list[object], cache: Path) -> float:
    command = [sys.executable, "-m", "evenroute", *map(str, arguments)]
    environment = os.environ | {"NUMBA_CACHE_DIR": str(cache)}
    started = time.perf_counter()
    subprocess.run(command, env=environment, check=True, capture_output=True)
    return time.perf_counter() - started
