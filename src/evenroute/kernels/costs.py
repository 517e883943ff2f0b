"""Travel costs in compiled code: looked up in a matrix, or computed from points."""

import math
from typing import NamedTuple

import numpy as np

from evenroute.core.arrays import Floats, Ints
from evenroute.core.travel import EARTH_RADIUS_KM, TSPLIB_EARTH_RADIUS_KM, Travel, geo_radians
from evenroute.kernels.jit import helper, kernel, routine

MATRIX, EXACT, SPHERE, EUC_2D, CEIL_2D, ATT, GEO = range(7)
_RULES = {"exact": EXACT, "EUC_2D": EUC_2D, "CEIL_2D": CEIL_2D, "ATT": ATT, "GEO": GEO}
# Every matrix is read-only, like the problem's own: Numba would compile again for a writable one.
_NO_MATRIX = np.empty((0, 0))
_NO_MATRIX.flags.writeable = False


class Costs(NamedTuple):
    """Either `matrix` (n, n) or `points` (n, 3) is filled; the other has no rows.

    Under every rule a cost never falls as the straight line between the points grows, so a k-d
    tree on `points` finds the nearest neighbours. Places on the globe are unit vectors.
    """

    rule: int
    matrix: Floats
    points: Floats

    @classmethod
    def of_matrix(cls, matrix: Floats) -> "Costs":
        """Costs that look `matrix` up."""
        view = np.ascontiguousarray(matrix, np.float64).view()
        view.flags.writeable = False
        return cls(MATRIX, view, np.empty((0, 3)))

    @classmethod
    def of(cls, travel: Travel) -> "Costs":
        """The same costs as `travel.between`, inf included."""
        if travel.matrix is not None:
            return cls.of_matrix(travel.matrix)
        if travel.latlon is not None:
            return cls(SPHERE, _NO_MATRIX, _unit_vectors(np.radians(travel.latlon)))
        assert travel.coords is not None
        if travel.metric == "GEO":
            return cls(GEO, _NO_MATRIX, _unit_vectors(geo_radians(travel.coords)))
        return cls(_RULES[travel.metric], _NO_MATRIX, np.pad(travel.coords, ((0, 0), (0, 1))))

    @property
    def size(self) -> int:
        """The number of rows."""
        return max(len(self.matrix), len(self.points))

    def take(self, rows: Ints) -> "Costs":
        """A copy with only `rows`, numbered in that order; a row may come twice."""
        if self.rule == MATRIX:
            return self.of_matrix(self.matrix[np.ix_(rows, rows)])
        return self._replace(points=self.points[rows])

    def first(self, count: int) -> "Costs":
        """A view of the first `count` rows, for NumPy code: kernels want whole arrays."""
        return Costs(self.rule, self.matrix[:count, :count], self.points[:count])

    def between(self, origins: Ints, targets: Ints) -> Floats:
        """Costs from `origins` to `targets`, broadcast."""
        a, b = (np.array(x, np.int64, order="C") for x in np.broadcast_arrays(origins, targets))
        found = np.empty(a.shape)
        _fill_between(self, a.ravel(), b.ravel(), found.ravel())
        return found


def _unit_vectors(radians: Floats) -> Floats:
    latitude, longitude = radians.T
    ring = np.cos(latitude)
    return np.column_stack([ring * np.cos(longitude), ring * np.sin(longitude), np.sin(latitude)])


@helper
def cost(costs: Costs, a: int, b: int) -> float:
    """The cost from row `a` to another row `b`. (GEO gives 1 between equal points.)"""
    i, j = np.uint64(a), np.uint64(b)  # Unsigned indices spare the test for a negative one.
    if costs.rule == MATRIX:
        return float(costs.matrix[i, j])
    dx = costs.points[i, 0] - costs.points[j, 0]
    dy = costs.points[i, 1] - costs.points[j, 1]
    if costs.rule == EXACT:
        return math.sqrt(dx * dx + dy * dy)
    dz = costs.points[i, 2] - costs.points[j, 2]
    squared = dx * dx + dy * dy + dz * dz
    if costs.rule == SPHERE and squared < 1e-4:  # Under 64 km, the arcsine's series is exact.
        series = EARTH_RADIUS_KM * (1.0 + squared * (1.0 / 24.0 + squared * (3.0 / 640.0)))
        return float(math.sqrt(squared) * series)
    return cost_of_line(costs.rule, squared)


@routine
def cost_of_line(rule: int, squared: float) -> float:
    """The cost between two points, from the square of the straight line between them."""
    line = math.sqrt(squared)
    if rule == EUC_2D:
        return float(np.floor(line + 0.5))
    if rule == EXACT:
        return line
    if rule == CEIL_2D:
        return float(np.ceil(line))
    if rule == ATT:
        return float(np.ceil(math.sqrt(squared / 10.0)))
    angle = 2.0 * math.asin(0.5 * line if line < 2.0 else 1.0)
    if rule == SPHERE:
        return EARTH_RADIUS_KM * angle
    return float(np.floor(TSPLIB_EARTH_RADIUS_KM * angle + 1.0))


@kernel
def _fill_between(costs: Costs, origins: Ints, targets: Ints, found: Floats) -> None:
    for i in range(len(found)):
        found[i] = 0.0 if origins[i] == targets[i] else cost(costs, origins[i], targets[i])
