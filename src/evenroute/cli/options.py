"""Options that several commands share. They carry the library's names."""

import math
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

import click

F = TypeVar("F", bound=Callable[..., Any])


def _finite(_context: click.Context, _option: click.Parameter, value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise click.BadParameter("give a finite number, or leave the option out.")
    return value


def _amount(name: str, metavar: str, text: str, zero: bool = True) -> Callable[[F], F]:
    kind = click.FloatRange(min=0, min_open=not zero)
    kind.name = "number"
    return click.option(name, type=kind, callback=_finite, metavar=metavar, help=text)


def _count(name: str, metavar: str, text: str, least: int, **more: Any) -> Callable[[F], F]:
    kind = click.IntRange(min=least)
    kind.name = "whole number"
    return click.option(name, type=kind, metavar=metavar, help=text, **more)


def _together(command: F, options: list[Callable[[F], F]]) -> F:
    for option in reversed(options):
        command = option(command)
    return command


#: The readers say what is wrong with a path, so click only converts it.
PATH = click.Path(path_type=Path, readable=False)

json_option = click.option(
    "--json", "as_json", is_flag=True, help="Print one JSON object in place of the summary."
)


def problem_options(command: F) -> F:
    """An option for each field of `formats.read.Settings`."""
    return _together(
        command,
        [
            _count("--vehicles", "K", "How many vehicles; else the file's number, or 5.", 1),
            _amount("--capacity", "Q", "The most demand that one vehicle carries."),
            _count("--max-stops", "N", "The most stops that one vehicle serves.", 0),
            _amount("--service", "T", "Time at every stop; minutes with lat/lon."),
            _amount("--speed", "V", "km/h with lat/lon (30); else divides costs (1).", zero=False),
            click.option("--exact-distances", is_flag=True, help="Do not round EUC_2D distances."),
        ],
    )


def search_options(command: F) -> F:
    """The arguments of `solve` that set its effort."""
    return _together(
        command,
        [
            _amount("--time-limit", "S", "Seconds, reading included; else it stops by itself."),
            _count("--iterations", "N", "Search steps; alone, it makes runs repeatable.", 0),
            _count("--seed", "N", "Seed of the random choices; 0 by default.", 0, default=0),
            _count("--threads", "N", "Threads to search with; all cores by default.", 1),
        ],
    )
