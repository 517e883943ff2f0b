"""A problem as the compiled search sees it."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenroute.core.arrays import Bools, Floats, Ints
from evenroute.core.problem import LOAD_TOLERANCE, Problem
from evenroute.kernels.costs import MATRIX, Costs, cost
from evenroute.kernels.jit import helper, int64
from evenroute.kernels.neighbours import nearest

NEIGHBOURS = 20
#: Up to this many nodes, looking a cost up beats computing it.
_TABULATE_UP_TO = 450


class Instance(NamedTuple):
    """Nodes 0 to `stops` - 1 are stops; then come each vehicle's start and end, in turn."""

    stops: int
    costs: Costs
    symmetric: bool
    #: No route is this long unless it uses a missing road.
    ceiling: float
    #: (stops, at most NEIGHBOURS), nearest first.
    near: NDArray[np.uint32]
    #: (nodes,)
    service: Floats
    #: (nodes, d) and (vehicles, d): the kinds of load that can bind. A stop cap is one of them.
    demand: Floats
    capacity: Floats
    #: (stops, vehicles), or no rows if anyone may serve any stop.
    allowed: Bools
    #: (vehicles,)
    pace: Floats
    #: (nodes,): the ends of open routes, which cost nothing to reach.
    free: Bools
    #: Whether its stops stand for groups of the problem's.
    coarse: bool = False


def instance_of(problem: Problem) -> tuple[Instance, Ints]:
    """The instance, and the problem's row for each of its nodes."""
    costs = Costs.of(problem.travel)
    stops = problem.stops
    if costs.rule != MATRIX:
        stops = stops[_z_order(costs.points[stops])]
    ends = [(v.start, v.start if v.end is None else v.end) for v in problem.vehicles]
    rows = np.concatenate([stops, np.ravel(ends)])
    free = np.zeros(len(rows), np.bool_)
    free[len(stops) + 1 :: 2] = [vehicle.end is None for vehicle in problem.vehicles]
    costs, ceiling = _bridge_missing_roads(costs.take(rows), problem)
    demand, capacity = _binding_loads(problem)
    allowed = np.empty((0, 0), np.bool_) if problem.allowed is None else problem.allowed[stops]
    instance = Instance(
        stops=len(stops),
        costs=costs,
        symmetric=problem.travel.symmetric,
        ceiling=ceiling,
        near=np.empty((0, 0), np.uint32),
        service=problem.service[rows],
        demand=np.ascontiguousarray(demand[rows]),
        capacity=np.ascontiguousarray(capacity),
        allowed=allowed,
        pace=problem.pace.copy(),
        free=free,
    )
    return with_neighbours(instance), rows


def with_neighbours(instance: Instance) -> Instance:
    """`instance` with its neighbour lists, and its costs in the form that is fastest to read."""
    costs = instance.costs
    near = nearest(costs.first(instance.stops), NEIGHBOURS).astype(np.uint32)
    if costs.rule != MATRIX and costs.size <= _TABULATE_UP_TO:
        nodes = np.arange(costs.size)
        costs = Costs.of_matrix(costs.between(nodes[:, None], nodes))
    return instance._replace(costs=costs, near=near)


def _z_order(points: Floats) -> Ints:
    """An order that keeps near points near in memory: by their interleaved coordinate bits."""
    cells = ((points - points.min(0)) / (np.ptp(points, axis=0).max() or 1) * 1023).astype(np.int64)
    keys = sum(((cells >> bit & 1) << (3 * bit + np.arange(3))).sum(1) for bit in range(10))
    return np.argsort(keys, kind="stable")


def _bridge_missing_roads(costs: Costs, problem: Problem) -> tuple[Costs, float]:
    """Give missing roads a finite cost that no real route reaches, so that sums stay numbers."""
    missing = np.isinf(costs.matrix)
    if not missing.any():
        return costs, np.inf
    dearest = costs.matrix.max(axis=1, where=~missing, initial=0.0).sum()
    ceiling = 2 * float(dearest * problem.pace.max() + problem.service.sum()) or 1.0
    bridged = np.where(missing, 2 * ceiling / problem.pace.min(), costs.matrix)
    return Costs.of_matrix(bridged), ceiling


def _binding_loads(problem: Problem) -> tuple[Floats, Floats]:
    """Demands and capacities, stop counts among them, scaled to a mean demand of about 1."""
    count = np.zeros(len(problem.demand))
    count[problem.stops] = 1
    caps = [np.inf if v.max_stops is None else v.max_stops for v in problem.vehicles]
    demand = np.column_stack([problem.demand, count])
    capacity = np.column_stack([problem.capacity, caps]) * (1 + LOAD_TOLERANCE / 2)
    binding = demand.sum(0) > capacity.min(0)
    demand, capacity = demand[:, binding], capacity[:, binding]
    scale = 2.0 ** np.round(np.log2(demand.sum(0) / len(problem.stops)))  # Divides exactly.
    return demand / scale, capacity / scale


@helper
def hop(instance: Instance, a: int, b: int) -> float:
    """The travel cost from node `a` to node `b`. An idle vehicle goes nowhere."""
    if b >= instance.stops and (a >= instance.stops or instance.free[b]):
        return 0.0
    return cost(instance.costs, a, b)


@helper
def detour(instance: Instance, a: int, stop: int, node: Any) -> float:
    """The travel that `stop` adds right after `a`, whose record in the search state is `node`."""
    onward = hop(instance, stop, int64(node.next))
    return float(cost(instance.costs, a, stop) + onward - node.leg)
