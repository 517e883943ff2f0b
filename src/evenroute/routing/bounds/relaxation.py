"""A simpler problem that every plan also solves: like vehicles, symmetric costs, one terminal.

A leg between stops costs the cheaper of its two directions. The first leg costs the way from the
nearest start and the last leg the way to the nearest end. Who may serve what is forgotten, and of
the limits on loads only their sums remain.

Lengths are in units of travel cost. A vehicle of speed v (1 / pace) whose route has length L obeys

    travel + w * service <= max(v, w) * L        for any w,

so j routes of length T at most have `speeds[j - 1] * T` to spend on travel and `service`.
"""

import math
from typing import NamedTuple

import numpy as np

from evenroute.core.arrays import Floats, Ints
from evenroute.core.problem import Problem
from evenroute.kernels.costs import SPHERE, Costs
from evenroute.kernels.jit import kernel
from evenroute.routing.bounds.budget import SLICE, Budget
from evenroute.routing.bounds.feasibility import LOAD_SLACK, stop_limits
from evenroute.routing.bounds.trips import trips_of

#: Kilometres by which the compiled great circle may differ from the checker's.
_SPHERE_ERROR = 2e-11
_SECONDS_PER_SHORTCUT = 4e-10
_MOST_SHORTCUT_ROWS = 2_000


class Roads(NamedTuple):
    """Costs between rows, and the most that skipping one stop can add to a route."""

    costs: Costs
    skip_cost: float


class Relaxation(NamedTuple):
    """Some stops, farthest first, and the vehicles that may serve them."""

    roads: Roads
    rows: Ints
    out: Floats
    back: Floats
    service: Floats
    #: [m - 1]: so many vehicles are needed just to hold the first m stops.
    fewest: Ints
    #: [j - 1]: the sum of the j greatest speeds.
    speeds: Floats
    #: How many stops the whole problem has.
    all_stops: int


def roads_of(problem: Problem, budget: Budget) -> Roads:
    """The problem's costs, lowered to shortest paths if they need it and the budget allows."""
    travel, costs = problem.travel, Costs.of(problem.travel)
    if travel.matrix is not None:
        skip_cost = math.inf
    elif travel.metric in ("exact", "GEO"):
        skip_cost = 0.0
    else:
        # Rounding up keeps the triangle inequality, where whole coordinates make it exact. Else a
        # leg past h stops is a whole number under their h + 1 legs plus (h + 2) / 2.
        points = costs.points
        exact = np.array_equal(points, np.floor(points)) and np.abs(points).max() < 2**22
        skip_cost = 0.0 if exact and travel.metric != "EUC_2D" else 1.0
    rows, stops = np.arange(costs.size), problem.stops
    seconds = len(rows) ** 2 * _SECONDS_PER_SHORTCUT
    if skip_cost and len(rows) <= _MOST_SHORTCUT_ROWS and budget.allows(3 * seconds * len(rows)):
        matrix = costs.between(rows[:, None], rows)
        for through in np.array_split(stops, 1 + int(seconds * len(stops) / SLICE)):
            if budget.spent:
                return Roads(costs, skip_cost)
            _take_shortcuts(matrix, through.copy())
            budget.spend(seconds * len(through))
        return Roads(Costs.of_matrix(matrix), 0.0)
    return Roads(costs, skip_cost)


def relax(problem: Problem, roads: Roads, rows: Ints, vehicles: Ints) -> Relaxation:
    """The relaxation for the stops `rows`, at which none but `vehicles` are allowed."""
    trips, places = trips_of(problem), np.searchsorted(problem.stops, rows)
    places = places[np.argsort(-(trips.out + trips.back)[places], kind="stable")]
    rows, out, back = problem.stops[places], trips.out[places], trips.back[places]
    limits = stop_limits(problem)
    vehicles = vehicles[limits[vehicles] > 0]

    fewest = _fewest(np.ones(len(rows)), limits[vehicles])
    for demand, capacity in zip(problem.demand[rows].T, problem.capacity[vehicles].T, strict=True):
        fewest = np.maximum(fewest, _fewest(demand, capacity * LOAD_SLACK))

    # Any weight w is valid. Take the best one for a rough guess at the travel.
    speeds = np.sort(1 / problem.pace[vehicles])[::-1]
    travel = (out + back).mean() * (math.sqrt(len(rows)) + len(vehicles)) / 2
    sums = np.cumsum(speeds) + speeds * np.arange(len(speeds))[::-1]
    weight = speeds[((travel + speeds * problem.service[rows].sum()) / sums).argmax()]
    service = weight * problem.service[rows] - _SPHERE_ERROR * (roads.costs.rule == SPHERE)
    speeds = np.cumsum(np.maximum(speeds, weight))
    return Relaxation(roads, rows, out, back, service, fewest, speeds, len(problem.stops))


def _fewest(loads: Floats, capacity: Floats) -> Ints:
    return 1 + np.searchsorted(np.cumsum(np.sort(capacity)[::-1]), np.cumsum(loads))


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
