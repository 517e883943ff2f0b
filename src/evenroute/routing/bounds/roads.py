"""The costs that the bound works with: as near to a symmetric metric as is safe."""

import math
from typing import NamedTuple

import numpy as np

from evenroute.core.arrays import Floats, Ints
from evenroute.core.problem import Problem
from evenroute.kernels.costs import SPHERE, Costs
from evenroute.kernels.jit import kernel
from evenroute.kernels.neighbours import nearest
from evenroute.routing.bounds.budget import SLICE, Budget

#: Kilometres by which the compiled great circle may differ from the checker's.
_SPHERE_ERROR = 2e-11
_SECONDS_PER_SHORTCUT = 4e-10
_MOST_SHORTCUT_ROWS = 2_000
_TILT_NEIGHBOURS, _TILT_STEPS = 6, 30


class Roads(NamedTuple):
    """`costs` from a to b is at most the true cost + tilt[b] - tilt[a] + `error`.

    Along a route the tilts cancel, but for those of its first and last stop.
    """

    costs: Costs
    tilt: Floats
    error: float
    #: The most that skipping one stop can add to a route.
    skip_cost: float


def roads_of(problem: Problem, budget: Budget) -> Roads:
    """The problem's costs; tilted shortest paths, if they need that and the budget allows."""
    costs, stops = Costs.of(problem.travel), problem.stops
    rows, error = np.arange(costs.size), _SPHERE_ERROR * (costs.rule == SPHERE)
    given = Roads(costs, np.zeros(len(rows)), error, _skip_cost(problem))
    seconds = len(rows) ** 2 * len(stops) * _SECONDS_PER_SHORTCUT
    affordable = len(rows) <= _MOST_SHORTCUT_ROWS and budget.allows(3 * seconds + SLICE)
    if not (given.skip_cost and affordable):
        return given
    matrix = costs.between(rows[:, None], rows)
    for through in np.array_split(stops, 1 + int(seconds / SLICE)):
        if budget.spent:
            return given
        _take_shortcuts(matrix, through.copy())
        budget.spend(seconds * len(through) / len(stops))
    tilt = np.zeros(len(rows))
    if len(stops) > 1 and not problem.travel.symmetric:
        tilt[stops] = _tilt(matrix[np.ix_(stops, stops)])
        matrix += tilt - tilt[:, None]
    return Roads(Costs.of_matrix(matrix), tilt, 1e-14 * np.abs(tilt).max(), 0.0)


def _skip_cost(problem: Problem) -> float:
    travel = problem.travel
    if travel.matrix is not None:
        return math.inf
    if travel.coords is None or travel.metric in ("exact", "GEO"):
        return 0.0
    # Rounding up keeps the triangle inequality, where whole coordinates make it exact. Otherwise a
    # leg past h stops is a whole number below their h + 1 legs plus (h + 2) / 2.
    points = travel.coords
    whole = np.array_equal(points, np.floor(points)) and np.abs(points).max() < 2**22
    return 0.0 if whole and travel.metric != "EUC_2D" else 1.0


def _tilt(matrix: Floats) -> Floats:
    """Tilts that make the two directions of short legs alike, so that the cheaper loses little.

    Much of the asymmetry of roads belongs to the stop: it is harder to reach than to leave.
    """
    own, near = np.arange(len(matrix))[:, None], nearest(Costs.of_matrix(matrix), _TILT_NEIGHBOURS)
    there, back = matrix[own, near], matrix[near, own]
    both = np.maximum(there, back) < math.inf
    rise = np.subtract(there, back, out=np.zeros(near.shape), where=both) / 2
    tilt = np.zeros(len(matrix))
    for _ in range(_TILT_STEPS):
        tilt += 0.7 * (np.median(tilt[near] + rise, axis=1) - tilt)
    return tilt


@kernel
def _take_shortcuts(matrix: Floats, through: Ints) -> None:
    """The steps of Floyd and Warshall's method for the rows `through`."""
    for via in through:
        onward = matrix[via]
        for origin in range(len(matrix)):
            row, first = matrix[origin], matrix[origin, via]
            for target in range(len(row)):
                length = first + onward[target]
                row[target] = length if length < row[target] else row[target]
