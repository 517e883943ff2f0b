"""OR-Tools: a min-sum plan first, then guided local search on the span cost.

Begun on the span cost alone, its first plan is so poor that the search never recovers.
"""

import time

from ortools.constraint_solver import pywrapcp, routing_enums_pb2

from benchmarks.peers.whole_numbers import leg_lengths, loads
from evenroute import Problem

_SPAN_COST = 100
_MIN_SUM_SHARE = 0.2


def solve(problem: Problem, seconds: float, seed: int) -> list[list[int]] | None:
    """The routing solver takes no seed."""
    end = time.perf_counter() + seconds
    legs = leg_lengths(problem).tolist()
    start = _search(problem, legs, None, time.perf_counter() + seconds * _MIN_SUM_SHARE)
    return start and (_search(problem, legs, start, end) or start)


def _search(
    problem: Problem, legs: list[list[int]], start: list[list[int]] | None, end: float
) -> list[list[int]] | None:
    """Minimise the total or, from the routes `start`, mainly the longest route."""
    manager = pywrapcp.RoutingIndexManager(len(legs), len(problem.vehicles), 0)
    model = pywrapcp.RoutingModel(manager)
    length = model.RegisterTransitMatrix(legs)
    model.SetArcCostEvaluatorOfAllVehicles(length)
    for kind, (load, limit) in enumerate(loads(problem)):
        model.AddDimension(model.RegisterUnaryTransitVector(load), 0, limit, True, f"load {kind}")
    parameters = pywrapcp.DefaultRoutingSearchParameters()
    parameters.time_limit.FromMilliseconds(max(1, int(1000 * (end - time.perf_counter()))))
    parameters.first_solution_strategy = routing_enums_pb2.FirstSolutionStrategy.PATH_CHEAPEST_ARC
    guided = routing_enums_pb2.LocalSearchMetaheuristic.GUIDED_LOCAL_SEARCH
    parameters.local_search_metaheuristic = guided
    if start is None:
        found = model.SolveWithParameters(parameters)
    else:
        model.AddDimension(length, 0, sum(map(max, legs)), True, "length")
        model.GetDimensionOrDie("length").SetGlobalSpanCostCoefficient(_SPAN_COST)
        model.CloseModelWithParameters(parameters)
        indices = [[manager.NodeToIndex(row) for row in route] for route in start]
        first = model.ReadAssignmentFromRoutes(indices, True)
        found = first and model.SolveFromAssignmentWithParameters(first, parameters)
    if not found:
        return None
    routes = [[] for _ in problem.vehicles]
    for vehicle, route in enumerate(routes):
        index = model.Start(vehicle)
        while not model.IsEnd(index := found.Value(model.NextVar(index))):
            route.append(manager.IndexToNode(index))
    return routes
