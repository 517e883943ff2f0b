"""The shortest trip through each stop: out from a start, and on to an end.

The direct road need not be the shortest way, and need not exist, so trips follow shortest paths
wherever costs may break the triangle inequality.
"""

import math
from functools import cache
from typing import NamedTuple
from weakref import WeakKeyDictionary

import numpy as np
from scipy.spatial import KDTree

from evenroute.core.arrays import Bools, Floats, Ints
from evenroute.core.problem import LOAD_TOLERANCE, Problem
from evenroute.kernels.costs import Costs, cost
from evenroute.kernels.jit import kernel

#: Past this many array cells or path steps, the fleet counts as one kind: the best of all.
_MOST_CELLS = 2e6
_MOST_PATH_STEPS = 3e7
_MOST_ROUNDED_ROWS = 3_000


class Trips(NamedTuple):
    """Lower bounds for each of `problem.stops`; inf where there is no way."""

    #: Travel cost from the nearest start, and to the nearest end (0 if some route is open).
    out: Floats
    back: Floats
    #: Whether some vehicle is allowed there and has room for it.
    carried: Bools
    #: The length of any route that serves it.
    length: Floats


_KNOWN: WeakKeyDictionary[Problem, Trips] = WeakKeyDictionary()


def trips_of(problem: Problem) -> Trips:
    """The problem's trips, worked out once, in time near-linear in its size."""
    if problem not in _KNOWN:
        _KNOWN[problem] = _trips(problem)
    return _KNOWN[problem]


def _trips(problem: Problem) -> Trips:
    stops = problem.stops

    @cache
    def way(depots: frozenset[int | None], outward: bool) -> Floats:
        if None in depots:
            return np.zeros(len(stops))
        return _shortest_ways(problem, np.array(list(depots), np.int64), outward)

    out, back, length = np.full((3, len(stops)), np.inf)
    carried = np.zeros(len(stops), np.bool_)
    demand = problem.demand[stops]
    for members in _kinds(problem):
        there = way(frozenset(problem.vehicles[k].start for k in members), True)
        ends = frozenset(problem.vehicles[k].end for k in members)
        home = way(ends, problem.travel.matrix is None)
        able = (demand <= problem.capacity[members].max(axis=0) * (1 + LOAD_TOLERANCE)).all(axis=1)
        if problem.allowed is not None:
            everyone = len(members) == len(problem.vehicles)
            theirs = problem.allowed if everyone else problem.allowed[:, members]
            able &= np.asarray(theirs.any(axis=1))[stops]
        trip = (there + home) * problem.pace[members].min() + problem.service[stops]
        out, back = np.minimum(out, there), np.minimum(back, home)
        length = np.minimum(length, np.where(able, trip, np.inf))
        carried |= able
    return Trips(out, back, carried, length)


def _kinds(problem: Problem) -> list[list[int]]:
    """The vehicles that can take a stop, in groups of like ones; in one group if that is many."""
    kinds: dict[tuple[object, ...], list[int]] = {}
    for k, vehicle in enumerate(problem.vehicles):
        if vehicle.max_stops != 0:
            key = (vehicle.start, vehicle.end, vehicle.speed, vehicle.capacity)
            kinds.setdefault(key, []).append(k)
    rows = len(problem.travel)
    steps = (rows - len(problem.stops)) * rows**2 if _follows_paths(problem) else 0
    many_depots = len({key[:2] for key in kinds}) > 1 and steps > _MOST_PATH_STEPS
    if many_depots or len(kinds) * rows > _MOST_CELLS:
        return [[k for members in kinds.values() for k in members]]
    return list(kinds.values())


def _follows_paths(problem: Problem) -> bool:
    travel = problem.travel
    small_and_rounded = travel.metric == "EUC_2D" and len(travel) <= _MOST_ROUNDED_ROWS
    return travel.matrix is not None or small_and_rounded


def _shortest_ways(problem: Problem, depots: Ints, outward: bool) -> Floats:
    """For each stop, a lower bound on any path through stops from (or to) one of `depots`."""
    travel, stops = problem.travel, problem.stops
    if _follows_paths(problem):
        ways = np.full(len(stops), np.inf)
        for depot in depots:
            ends = (depot, stops) if outward else (stops, depot)
            np.minimum(ways, travel.between(*ends), out=ways)
        found = np.empty(len(travel))
        _settle(Costs.of(travel), outward, stops.copy(), ways, found)
        return found[stops]
    if len(depots) > 1:
        points = Costs.of(travel).points
        depots = depots[KDTree(points[depots]).query(points[stops])[1]]
    if travel.metric == "exact":
        return travel.between(depots, stops)
    assert travel.coords is not None
    if travel.metric == "GEO":
        return travel.between(depots, stops)  # Each leg adds up to 1, so a detour never saves.
    line: Floats = np.hypot(*(travel.coords[depots] - travel.coords[stops]).T) * (1 - 1e-14)
    if travel.metric == "EUC_2D":
        # Rounding takes at most 1/2 from a leg; between whole coordinates, sqrt(2) to 1 is worst.
        whole = np.array_equal(travel.coords, np.floor(travel.coords))
        line = np.maximum(line - len(stops) / 2, line / math.sqrt(2) if whole else 0.0)
    # A path of legs that are rounded up is a whole number, and no shorter than the line.
    return np.ceil(line / math.sqrt(10) if travel.metric == "ATT" else line)


@kernel
def _settle(costs: Costs, outward: bool, waiting: Ints, ways: Floats, found: Floats) -> None:
    """Dijkstra's method on a complete graph. `ways` runs beside `waiting`; `found` is by row."""
    nearest = 0
    for i in range(len(ways)):
        if ways[i] < ways[nearest]:
            nearest = i
    for left in range(len(waiting) - 1, -1, -1):
        row, way = waiting[nearest], ways[nearest]
        found[row] = way
        waiting[nearest], ways[nearest] = waiting[left], ways[left]
        nearest = 0
        for i in range(left):
            a, b = (row, waiting[i]) if outward else (waiting[i], row)
            if way + cost(costs, a, b) < ways[i]:
                ways[i] = way + cost(costs, a, b)
            if ways[i] < ways[nearest]:
                nearest = i
