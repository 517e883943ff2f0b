"""What the commands say and how they end. Results go to standard output, all else to error."""

from __future__ import annotations

import io
import logging
import math
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import IntEnum
from typing import TYPE_CHECKING

import click

if TYPE_CHECKING:
    from evenroute.core.plan import Progress

#: Control characters, and those that reverse the text after them.
_UNPRINTABLE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


class ExitCode(IntEnum):
    DONE = 0
    BAD_INPUT = 2
    NOT_SATISFIED = 3
    INTERRUPTED = 130


def show(*lines: str, err: bool = False) -> None:
    """Print lines of a result. Control characters from a user's file are spelt out."""
    for line in lines:
        text = _UNPRINTABLE.sub(lambda match: ascii(match[0])[1:-1], line)
        # Naming the stream lets a running progress bar, which swaps it, keep the line above itself.
        click.echo(text, file=sys.stderr if err else sys.stdout)


def tell(*lines: str) -> None:
    """Print lines that are not the result."""
    show(*lines, err=True)


class _Teller(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        tell(record.getMessage())


@contextmanager
def speaking() -> Iterator[None]:
    """Pass the library's warnings on, and let no name break a terminal that cannot show it."""
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    logger, teller = logging.getLogger("evenroute"), _Teller()
    logger.addHandler(teller)
    try:
        yield
    finally:
        logger.removeHandler(teller)


@contextmanager
def progress_bar(subject: str, unit: str = "") -> Iterator[Callable[[Progress], None] | None]:
    """A `progress` callback that shows the best `subject` so far; `None` without a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress as bars
    from rich.console import Console

    from evenroute.report.figures import Figures

    def update(progress: Progress) -> None:
        status = "searching"
        if math.isfinite(progress.best):
            figures = Figures.to_suit([progress.best], unit)
            status = f"{subject} {figures.length(progress.best)}"
            if progress.lower_bound > 0:
                status += f", bound {figures.bound(progress.lower_bound)}"
        bar.update(task, completed=progress.done, description=status)

    columns = bars.BarColumn(24), bars.TaskProgressColumn(), bars.TimeElapsedColumn()
    with bars.Progress(
        *columns,
        "{task.description}",
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        refresh_per_second=5,
    ) as bar:
        task = bar.add_task("starting", total=1.0)
        yield update
