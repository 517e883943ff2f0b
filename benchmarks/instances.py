"""The benchmark problems, from a folder of public data."""

from functools import cache
from pathlib import Path

import numpy as np

from evenroute import Problem
from evenroute.formats.read import Settings, load

CITIES = ("munich", "paris", "barcelona")


def _read(path: Path, **settings) -> Problem:
    return load(path, Settings(**settings)).problem


@cache
def city_map(data: Path | str, name: str) -> np.ndarray:
    """A city's junctions as (lon, lat), each axis scaled to [0, 1]."""
    points = _read(Path(data, "maps", f"{name}.csv")).travel.latlon[:, ::-1]
    return (points - points.min(axis=0)) / np.ptp(points, axis=0)


def city(data: Path | str, name: str, seed: int) -> Problem:
    """300 random junctions, the first of them the depot; 5 vehicles of at most 75 stops."""
    points = city_map(data, name)
    rows = np.random.default_rng(seed).choice(len(points), 300, replace=False)
    return Problem(points[rows], vehicles=5, max_stops=75)


def brasilia(data: Path | str, day: int) -> Problem:
    """A day of parcels: 10 vehicles that each hold 12% of the demand, and 2 minutes a stop."""
    path = Path(data, "days", "brasilia", f"day_{day:02}.csv")
    return _read(path, vehicles=10, capacity=0.12 * _read(path).demand.sum(), service=2)


def minmax(data: Path | str, name: str, vehicles: int) -> Problem:
    """A row of the min-max mTSP benchmark: unrounded, but for att532's own rule."""
    return _read(Path(data, "minmax", f"{name}.tsp"), vehicles=vehicles, exact_distances=True)
