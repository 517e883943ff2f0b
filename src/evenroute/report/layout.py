"""Where each row is drawn, and in which colour each route."""

import colorsys
import math

import numpy as np

from evenroute.core.arrays import Floats
from evenroute.core.travel import EARTH_RADIUS_KM, Travel, geo_radians

_PALETTE = (
    *("#2563eb", "#ea580c", "#059669", "#c026d3", "#ca8a04"),
    *("#0891b2", "#dc2626", "#6d28d9", "#65a30d", "#92400e"),
)
_GOLDEN_TURN = (3 - math.sqrt(5)) / 2
_LANDMARKS = 100


def colour(vehicle: int) -> str:
    """Ten colours that are easy to tell apart, then hues spread by the golden angle."""
    if vehicle < len(_PALETTE):
        return _PALETTE[vehicle]
    rgb = colorsys.hls_to_rgb(vehicle * _GOLDEN_TURN % 1, (0.34, 0.44, 0.54)[vehicle % 3], 0.7)
    return "#" + bytes(round(255 * share) for share in rgb).hex()


def stop_size(stops: int) -> float:
    """The width of a stop's dot in pixels: smaller as they crowd."""
    return min(9.0, max(1.4, 28 / max(stops, 1) ** 0.27))


def positions(travel: Travel) -> Floats:
    """(n, 2) points with y upwards: km east and north on the globe, else the problem's units."""
    if travel.latlon is not None:
        return _flattened(np.radians(travel.latlon))
    if travel.coords is not None:
        return _flattened(geo_radians(travel.coords)) if travel.metric == "GEO" else travel.coords
    assert travel.matrix is not None
    return _embedded(travel.matrix)


def _flattened(radians: Floats) -> Floats:
    """Equirectangular about the mean position, so that the date line splits nothing."""
    latitude, longitude = radians.T
    middle = np.angle(np.exp(1j * longitude).mean())
    east = ((longitude - middle + np.pi) % (2 * np.pi) - np.pi) * np.cos(latitude.mean())
    return np.asarray(EARTH_RADIUS_KM * np.column_stack([east, latitude - latitude.mean()]))


def _embedded(matrix: Floats) -> Floats:
    """Points whose distances resemble the costs: landmark scaling (de Silva and Tenenbaum).

    Classical scaling places a few landmarks, and every row is placed by its costs to them.
    """
    marks = np.unique(np.linspace(0, len(matrix) - 1, _LANDMARKS).astype(np.int64))
    costs = np.minimum(matrix[marks], matrix[:, marks].T)
    for through, row in enumerate(marks):  # Detours stand in for missing or prohibitive roads.
        np.minimum(costs, costs[:, row, None] + costs[through], out=costs)
    reached = np.isfinite(costs)
    squared = np.where(reached, costs, 1.2 * costs[reached].max()) ** 2
    squared -= squared[:, marks].mean(axis=1, keepdims=True)
    among = squared[:, marks]
    spreads, axes = np.linalg.eigh(-0.5 * (among - among.mean(axis=0)))
    points = np.zeros((len(matrix), 2))
    for axis, (spread, direction) in enumerate(zip(spreads[:-3:-1], axes.T[:-3:-1], strict=True)):
        if spread > 1e-12 * spreads[-1] > 0:
            points[:, axis] = -0.5 * direction @ squared / math.sqrt(spread)
    return points
