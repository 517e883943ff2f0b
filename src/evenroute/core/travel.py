"""How far it is from one row to another."""

from collections.abc import Sized
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, get_args

import numpy as np
from numpy.typing import ArrayLike

from evenroute.core.arrays import MAX_MAGNITUDE, Floats, as_floats, require
from evenroute.core.errors import InputError

MAX_ROWS = 200_000
MAX_MATRIX_ROWS = 10_000
EARTH_RADIUS_KM = 6371.0088
TSPLIB_EARTH_RADIUS_KM = 6378.388

#: How planar coordinates become distances: exactly, or by one of TSPLIB's whole-number rules.
Metric = Literal["exact", "EUC_2D", "CEIL_2D", "ATT", "GEO"]


@dataclass(frozen=True, eq=False)
class Travel:
    """Costs between rows: the matrix if there is one, else great circles in km, else `metric`.

    Beside a matrix, positions serve for drawing only. `Travel.checked` builds one from raw input.
    """

    coords: Floats | None = None
    latlon: Floats | None = None
    matrix: Floats | None = None
    metric: Metric = "exact"

    @classmethod
    def checked(
        cls,
        coords: ArrayLike | None = None,
        latlon: ArrayLike | None = None,
        matrix: ArrayLike | None = None,
        metric: Metric = "exact",
    ) -> "Travel":
        """Validate the input, and keep read-only copies of it."""
        if coords is not None and latlon is not None:
            raise InputError("Give coords or latlon, not both.")
        if metric not in get_args(Metric):
            raise InputError(f"metric must be one of {get_args(Metric)}, not {metric!r}.")
        if metric != "exact" and (coords is None or matrix is not None):
            raise InputError(f"metric={metric!r} needs coords, and no matrix.")
        travel = cls(
            None if coords is None else _points(coords, "coords"),
            None if latlon is None else _latlon(latlon),
            None if matrix is None else _matrix(matrix),
            metric,
        )
        given = [a for a in (travel.coords, travel.latlon, travel.matrix) if a is not None]
        if not given:
            raise InputError("Say where the stops are: give coords, latlon or matrix.")
        if len(given[0]) != len(given[-1]):
            raise InputError(
                f"There are {len(given[0])} positions, but the matrix has {len(given[-1])} rows."
            )
        for array in given:
            array.flags.writeable = False
        return travel

    def __len__(self) -> int:
        return next(len(a) for a in (self.matrix, self.latlon, self.coords) if a is not None)

    @property
    def great_circles(self) -> bool:
        """Whether costs are kilometres between latitudes and longitudes."""
        return self.matrix is None and self.latlon is not None

    @cached_property
    def symmetric(self) -> bool:
        """Whether every cost is the same in both directions."""
        return self.matrix is None or bool(np.array_equal(self.matrix, self.matrix.T))

    @cached_property
    def integral(self) -> bool:
        """Whether every cost is a whole number (or no road)."""
        if self.matrix is None:
            return self.metric != "exact"
        return all(np.array_equal(row, np.floor(row)) for row in self.matrix)

    def between(self, origins: ArrayLike, targets: ArrayLike) -> Floats:
        """Costs from rows `origins` to rows `targets`, broadcast. A row to itself costs 0."""
        a, b = np.asarray(origins, np.int64), np.asarray(targets, np.int64)
        if self.matrix is not None:
            return np.asarray(self.matrix[a, b])
        if self.latlon is not None:
            return _haversine(np.radians(self.latlon[a]), np.radians(self.latlon[b]))
        assert self.coords is not None
        return np.where(a == b, 0.0, _planar(self.coords[a], self.coords[b], self.metric))


def geo_radians(coords: Floats) -> Floats:
    """TSPLIB's DDD.MM (degrees, then minutes) in radians, with that format's value of pi."""
    degrees = np.trunc(coords)
    return np.asarray(3.141592 * (degrees + 5.0 * (coords - degrees) / 3.0) / 180.0)


def _haversine(a: Floats, b: Floats) -> Floats:
    half = np.sin((a - b) / 2) ** 2
    inner = half[..., 0] + np.cos(a[..., 0]) * np.cos(b[..., 0]) * half[..., 1]
    return np.asarray(2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(inner, 1.0))))


def _planar(a: Floats, b: Floats, metric: Metric) -> Floats:
    if metric == "GEO":
        angle = _haversine(geo_radians(a), geo_radians(b)) / EARTH_RADIUS_KM
        return np.floor(TSPLIB_EARTH_RADIUS_KM * angle + 1.0)
    squared: Floats = ((a - b) ** 2).sum(axis=-1)
    if metric == "ATT":
        return np.ceil(np.sqrt(squared / 10.0))
    if metric == "CEIL_2D":
        return np.ceil(np.sqrt(squared))
    return np.floor(np.sqrt(squared) + 0.5) if metric == "EUC_2D" else np.sqrt(squared)


def _points(values: ArrayLike, name: str) -> Floats:
    points = as_floats(values, name)
    if points.ndim != 2 or points.shape[1] != 2 or not len(points):
        raise InputError(f"{name} must have shape (n, 2) with n at least 1, not {points.shape}.")
    if len(points) > MAX_ROWS:
        raise InputError(f"{len(points):,} rows are more than the limit of {MAX_ROWS:,}.")
    require(np.abs(points) <= MAX_MAGNITUDE, points, "a coordinate", "between -1e15 and 1e15")
    return points


def _latlon(values: ArrayLike) -> Floats:
    points = _points(values, "latlon")
    latitude, longitude = points.T
    swapped = "between -90 and 90. Are latitude and longitude swapped?"
    if (np.abs(latitude) > 90).any():
        row = int(np.argmax(np.abs(latitude) > 90))
        raise InputError(f"latitude is {latitude[row]:g}, but must be {swapped}", row)
    require(np.abs(longitude) <= 180, longitude, "longitude", "between -180 and 180")
    _refuse_swapped_row(points)
    return points


def _refuse_swapped_row(points: Floats) -> None:
    """Refuse a row that is far from the others but would lie among them if it were swapped."""
    if len(points) < 3:
        return
    radians = np.radians(points)
    centre = np.quantile(radians, 0.5, axis=0, method="nearest")
    away, away_if_swapped = _haversine(radians, centre), _haversine(radians[:, ::-1], centre)
    usual = np.maximum(away_if_swapped, np.median(away))
    suspect = (away > 300) & (away > 20 * usual)
    if suspect.any():
        row = int(np.argmax(suspect))
        latitude, longitude = points[row]
        raise InputError(
            f"({latitude:g}, {longitude:g}) is {away[row]:,.0f} km from the other stops, so its "
            f"latitude and longitude are likely swapped. Write ({longitude:g}, {latitude:g}).",
            row,
        )


def _matrix(values: ArrayLike) -> Floats:
    if isinstance(values, Sized) and len(values) > MAX_MATRIX_ROWS:
        raise InputError(
            f"A matrix of {len(values):,} rows is past the limit of {MAX_MATRIX_ROWS:,}. "
            "Give coordinates instead."
        )
    matrix = as_floats(values, "matrix")
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not len(matrix):
        raise InputError(f"matrix must have shape (n, n) with n at least 1, not {matrix.shape}.")
    np.fill_diagonal(matrix, 0.0)
    good = (matrix >= 0) & ((matrix <= MAX_MAGNITUDE) | (matrix == np.inf))
    require(good, matrix, "a cost", "between 0 and 1e15, or inf where there is no road")
    return matrix
