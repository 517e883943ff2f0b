"""What every suite uses: its options, pinned workers, a CSV written as it goes, and tables.

A suite is a click command with `@suite_options`. It hands `run_tasks` functions that each return
one row of results, and prints the rows with `print_table`.
"""

import csv
import multiprocessing
import os
import platform
import time
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from importlib.metadata import version
from pathlib import Path

import click

Row = dict[str, object]
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS")


class ListOf(click.ParamType):
    """Values with commas between them. Whole numbers also take ranges: "0-3,7"."""

    name = "list"

    def __init__(self, kind: type | click.ParamType = str) -> None:
        self.kind = click.types.convert_type(kind)

    def convert(self, value, param, ctx) -> list:
        if isinstance(value, list):
            return value
        values = []
        for part in value.split(","):
            if self.kind is click.INT:
                ends = [self.kind.convert(end, param, ctx) for end in part.split("-", 1)]
                values += range(ends[0], ends[-1] + 1)
            else:
                values.append(self.kind.convert(part, param, ctx))
        return values


def suite_options(command):
    """Add --data, --jobs and --csv (as `results`)."""
    folder = click.Path(exists=True, file_okay=False, path_type=Path)
    data = click.option("--data", type=folder, required=True, help="The folder of public data.")
    jobs = click.option(
        "--jobs",
        type=click.IntRange(1, len(_cores())),
        default=1,
        help="Runs at a time, each on a core of its own.",
    )
    results = click.option(
        "--csv",
        "results",
        type=click.Path(dir_okay=False, path_type=Path),
        default=lambda: f"build/benchmarks/{command.__name__}-{time.strftime('%Y%m%d-%H%M%S')}.csv",
        help="Where each result goes as it comes; under build/benchmarks/ by default.",
    )
    return data(jobs(results(command)))


def run_tasks(tasks: Sequence[Callable[[], Row]], jobs: int, results: Path) -> list[Row]:
    """Run picklable `tasks` in worker processes. Their rows, which share keys, keep their order."""
    os.environ.update(dict.fromkeys(_THREAD_LIMITS, "1"))
    context = multiprocessing.get_context("spawn")
    free_cores = context.SimpleQueue()
    for core in _cores()[:jobs]:
        # A lone worker is left to the scheduler, so that two runs do not pick the same core.
        free_cores.put(core if jobs > 1 else None)
    results.parent.mkdir(parents=True, exist_ok=True)
    pool = ProcessPoolExecutor(jobs, context, _pin, (free_cores,))
    try:
        futures = [pool.submit(task) for task in tasks]
        with results.open("w", newline="", encoding="utf-8", buffering=1) as file:
            for done, future in enumerate(as_completed(futures), 1):
                row = future.result()
                if done == 1:
                    writer = csv.DictWriter(file, list(row))
                    writer.writeheader()
                writer.writerow(row)
                cells = " ".join(_cell(value) for value in row.values())
                click.echo(f"[{done}/{len(tasks)}] {cells}", err=True)
    finally:
        pool.shutdown(cancel_futures=True)
    click.echo(f"Results are in {results}.", err=True)
    return [future.result() for future in futures]


def _cores() -> list[int]:
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def _pin(free_cores) -> None:
    core = free_cores.get()
    if core is not None and hasattr(os, "sched_setaffinity"):
        os.sched_setaffinity(0, {core})


def read_csv(path: Path) -> list[dict[str, str]]:
    """The rows of a file of reference figures."""
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def print_table(rows: Sequence[Row]) -> None:
    """Print `rows` as a Markdown table, with their keys as headings."""
    headings = list(dict.fromkeys(key for row in rows for key in row))
    lines = [headings, ["---", *["---:"] * (len(headings) - 1)]]
    lines += [[_cell(row.get(heading)) for heading in headings] for row in rows]
    click.echo("".join(f"| {' | '.join(line)} |\n" for line in lines))


def _cell(value: object) -> str:
    return f"{value:.6g}" if isinstance(value, float) else "" if value is None else str(value)


def print_machine(packages: Iterable[str] = ()) -> None:
    """Print the processor and the versions that the figures come from."""
    info = Path("/proc/cpuinfo")
    lines = info.read_text().splitlines() if info.exists() else []
    models = (line.partition(":")[2].strip() for line in lines if line.startswith("model name"))
    versions = ", ".join(f"{name} {version(name)}" for name in ("evenroute", "numba", *packages))
    processor = next(models, platform.processor() or platform.machine())
    click.echo(f"{processor}; Python {platform.python_version()}, {versions}.\n")
