"""Any supported file as a problem."""

import logging
from dataclasses import dataclass, replace
from itertools import chain, islice
from os import PathLike
from pathlib import Path

from evenroute.core.arrays import whole_number
from evenroute.core.errors import InputError
from evenroute.core.problem import MAX_VEHICLES, Problem
from evenroute.core.vehicle import Vehicle
from evenroute.formats.columns import is_header
from evenroute.formats.contents import Contents
from evenroute.formats.files import fault_in, read_text
from evenroute.formats.matrix_csv import read_matrix
from evenroute.formats.stops_csv import read_stops
from evenroute.formats.table import HEAD_ROWS, Table
from evenroute.formats.tsplib import read_tsplib
from evenroute.formats.tsplib_text import is_tsplib

DEFAULT_VEHICLES = 5


@dataclass(frozen=True)
class Settings:
    """The arguments of `read`."""

    vehicles: int | None = None
    capacity: float | None = None
    max_stops: int | None = None
    service: float | None = None
    speed: float | None = None
    exact_distances: bool = False


@dataclass(frozen=True)
class Reading:
    """A problem, and how it came about."""

    path: Path
    problem: Problem
    #: As given, with the vehicles and capacity that the file or the default supplied.
    settings: Settings
    #: Of the file's contents alone.
    digest: str
    #: What was assumed or left unused, a sentence each.
    notes: tuple[str, ...]


def read(
    path: str | PathLike[str],
    *,
    vehicles: int | None = None,
    capacity: float | None = None,
    max_stops: int | None = None,
    service: float | None = None,
    speed: float | None = None,
    exact_distances: bool = False,
) -> Problem:
    """Read a CSV of stops, a CSV matrix, or a TSPLIB or VRPLIB file, gzipped or not.

    An argument overrides what the file says. Assumptions and unused columns are logged as
    warnings to the logger "evenroute".

    Args:
        vehicles: how many; by default the file's VEHICLES, or else 5.
        capacity, max_stops, speed: for each vehicle, as in `Vehicle`.
        service: time at every stop; minutes with latitude and longitude.
        exact_distances: leave the distances of an EUC_2D file unrounded.

    Raises:
        InputError: naming the file, the line, the fault and the remedy.
    """
    settings = Settings(vehicles, capacity, max_stops, service, speed, exact_distances)
    reading = load(Path(path), settings)
    for note in reading.notes:
        logging.getLogger("evenroute").warning("%s: %s", path, note)
    return reading.problem


def load(path: Path, settings: Settings, default_vehicles: int = DEFAULT_VEHICLES) -> Reading:
    """Like `read`, but hands back its notes and what a plan's file records."""
    contents = _contents(path)
    vehicles = contents.vehicles or default_vehicles
    notes = (*contents.notes, *_notes(contents, settings, vehicles))
    settings = replace(
        settings,
        vehicles=vehicles if settings.vehicles is None else settings.vehicles,
        capacity=contents.capacity if settings.capacity is None else settings.capacity,
    )
    if settings.capacity is not None and contents.demand is None:
        advice = 'Add a "demand" column (DEMAND_SECTION in VRPLIB), or limit the stops instead.'
        fault = f"there is a capacity, but no demand to count against it. {advice}"
        raise fault_in(path, " ".join([fault, *contents.notes]))
    try:
        problem = _problem(contents, settings)
    except InputError as error:
        if error.row is None:
            raise
        line = contents.lines[error.row]
        row = f"in row {error.row + 1} of the matrix, " if contents.lines.count(line) > 1 else ""
        raise fault_in(path, row + error.fault, line) from None
    return Reading(path, problem, settings, contents.digest(), notes)


def _contents(path: Path) -> Contents:
    text = read_text(path)
    if is_tsplib(text):
        return read_tsplib(path, text)
    table = Table.of(path, text, is_header)
    rows = table.rows()
    for row in islice(rows, HEAD_ROWS):
        if is_header(row.cells):
            below = list(islice(rows, len(row.cells)))
            if len(below) > 1 and [other.cells[0] for other in below] == row.cells[1:]:
                break  # The rows are labelled like the columns.
            return read_stops(table, row, chain(below, rows))
    return read_matrix(table)


def _notes(contents: Contents, settings: Settings, vehicles: int) -> list[str]:
    notes = []
    if settings.vehicles is None and contents.vehicles is None:
        notes.append(f"No number of vehicles was given, so the fleet has {vehicles}.")
    if settings.service is not None and contents.service is not None:
        notes.append("The service time that was given replaces those in the file.")
    has_demand = contents.demand is not None and contents.demand.any()
    if has_demand and settings.capacity is None and contents.capacity is None:
        notes.append("No capacity was given, so demand limits nothing.")
    if settings.exact_distances and contents.metric not in ("exact", "EUC_2D"):
        notes.append(f"Exact distances apply to EUC_2D only, so {contents.metric} still rounds.")
    return notes


def _problem(contents: Contents, settings: Settings) -> Problem:
    count = whole_number(settings.vehicles, "The number of vehicles", 1)
    if count > MAX_VEHICLES:
        raise InputError(f"{count:,} vehicles are more than the limit of {MAX_VEHICLES:,}.")
    for row, numbers in contents.allowed.items():
        if numbers and numbers[-1] > count:
            raise InputError(
                f"vehicle {numbers[-1]} is allowed, but the fleet has {count}. "
                "Correct the number, or give more vehicles.",
                row,
            )
    model = Vehicle(
        "",
        capacity=settings.capacity,
        max_stops=settings.max_stops,
        start=contents.depot,
        end=contents.depot,
        speed=settings.speed,
    )
    unrounded = settings.exact_distances and contents.metric == "EUC_2D"
    return Problem(
        contents.coords,
        latlon=contents.latlon,
        matrix=contents.matrix,
        metric="exact" if unrounded else contents.metric,
        vehicles=[replace(model, name=str(k + 1)) for k in range(count)],
        ids=contents.ids,
        demand=contents.demand,
        service=contents.service if settings.service is None else settings.service,
        allowed={row: [k - 1 for k in numbers] for row, numbers in contents.allowed.items()},
    )
