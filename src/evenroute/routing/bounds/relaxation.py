"""A simpler problem that every plan also solves: like vehicles, symmetric costs, one terminal.

A leg between stops costs the cheaper of its two directions. The first leg costs the way from the
nearest start and the last leg the way to the nearest end. Of the rules on loads and on who may
serve what, only the least number of vehicles for each set of far stops remains.

Lengths are in units of travel cost. A vehicle of speed v (1 / pace) whose route has length L obeys

    travel + w * service <= max(v, w) * L        for any w,

so j routes of length T at most have `speeds[j - 1] * T` to spend on travel and `service`.
"""

import math
from typing import NamedTuple

import numpy as np

from evenroute.core.arrays import Bools, Floats, Ints
from evenroute.core.problem import Problem
from evenroute.routing.bounds.feasibility import LOAD_SLACK, stop_limits
from evenroute.routing.bounds.roads import Roads
from evenroute.routing.bounds.trips import trips_of


class Relaxation(NamedTuple):
    """Some stops, farthest first, and the vehicles that may serve them."""

    roads: Roads
    rows: Ints
    out: Floats
    back: Floats
    service: Floats
    #: [m - 1]: so many vehicles are needed just to hold, and be allowed at, the first m stops.
    fewest: Ints
    #: [j - 1]: the sum of the j greatest speeds.
    speeds: Floats
    #: How many stops the whole problem has.
    all_stops: int


def relax(problem: Problem, roads: Roads, rows: Ints, vehicles: Ints) -> Relaxation:
    """The relaxation for the stops `rows`, at which none but `vehicles` are allowed."""
    trips, places = trips_of(problem), np.searchsorted(problem.stops, rows)
    places = places[np.argsort(-(trips.out + trips.back)[places], kind="stable")]
    rows = problem.stops[places]
    out, back = trips.out[places] + roads.tilt[rows], trips.back[places] - roads.tilt[rows]
    limits = stop_limits(problem)
    vehicles = vehicles[limits[vehicles] > 0]

    fewest = _fewest(np.ones(len(rows)), limits[vehicles])
    for demand, capacity in zip(problem.demand[rows].T, problem.capacity[vehicles].T, strict=True):
        fewest = np.maximum(fewest, _fewest(demand, capacity * LOAD_SLACK))
    if problem.allowed is not None:
        fewest = np.maximum(fewest, _pinned_vehicles(problem.allowed[rows]))

    # Any weight w is valid. Take the best one for a rough guess at the travel.
    speeds = np.sort(1 / problem.pace[vehicles])[::-1]
    travel = (out + back).mean() * (math.sqrt(len(rows)) + len(vehicles)) / 2
    sums = np.cumsum(speeds) + speeds * np.arange(len(speeds))[::-1]
    weight = speeds[((travel + speeds * problem.service[rows].sum()) / sums).argmax()]
    service = weight * problem.service[rows] - roads.error
    speeds = np.cumsum(np.maximum(speeds, weight))
    return Relaxation(roads, rows, out, back, service, fewest, speeds, len(problem.stops))


def _fewest(loads: Floats, capacity: Floats) -> Ints:
    return 1 + np.searchsorted(np.cumsum(np.sort(capacity)[::-1]), np.cumsum(loads))


def _pinned_vehicles(allowed: Bools) -> Ints:
    """[m - 1]: how many vehicles are the only one allowed at one of the first m stops."""
    alone = np.flatnonzero(np.count_nonzero(allowed, axis=1) == 1)
    firsts = alone[np.unique(allowed[alone].argmax(axis=1), return_index=True)[1]]
    return np.cumsum(np.bincount(firsts, minlength=len(allowed)))
