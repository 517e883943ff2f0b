"""Measure and check routes from the problem alone. The search shares none of this code."""

import math
from collections import Counter
from collections.abc import Iterator, Sequence

from evenroute.core.plan import Route
from evenroute.core.problem import LOAD_TOLERANCE, Problem


def path_of(problem: Problem, vehicle: int, stops: Sequence[int]) -> list[int]:
    """The rows that a vehicle drives through, depots included; none if it is idle."""
    if not len(stops):
        return []
    start, end = problem.vehicles[vehicle].start, problem.vehicles[vehicle].end
    return [start, *stops] if end is None else [start, *stops, end]


def measure(problem: Problem, vehicle: int, stops: Sequence[int]) -> Route:
    """The route of `vehicle` through `stops`. A missing road makes its length inf."""
    rows = [int(stop) for stop in stops]
    path = path_of(problem, vehicle, rows)
    distance = math.fsum(problem.travel.between(path[:-1], path[1:]).tolist())
    return Route(
        vehicle=problem.vehicles[vehicle].name,
        stops=tuple(rows),
        length=distance * float(problem.pace[vehicle]) + math.fsum(problem.service[rows].tolist()),
        distance=distance,
        load=tuple(math.fsum(column) for column in problem.demand[rows].T.tolist()),
    )


def faults(
    problem: Problem, routes: Sequence[Sequence[int]], unserved: Sequence[int] = ()
) -> list[str]:
    """Every rule that `routes` (rows, for each vehicle) break. `unserved` are left out openly."""
    if len(routes) != len(problem.vehicles):
        return [f"there are {len(routes)} routes for {len(problem.vehicles)} vehicles"]
    visits = Counter(row for route in (*routes, unserved) for row in route)
    stops = set(problem.stops.tolist())
    if strangers := sorted(visits.keys() - stops):
        names = (problem.ids[row] if 0 <= row < len(problem.ids) else row for row in strangers)
        return [f"{name} is not a stop" for name in names]
    found = []
    if missing := sorted(stops - visits.keys()):
        found.append(f"no route has {problem.name_rows(missing)}")
    if repeated := sorted(row for row, count in visits.items() if count > 1):
        found.append(f"listed more than once: {problem.name_rows(repeated)}")
    for k, route in enumerate(routes):
        name = problem.vehicles[k].name
        found += [f"vehicle {name} {fault}" for fault in _route_faults(problem, k, route)]
    return found


def _route_faults(problem: Problem, k: int, stops: Sequence[int]) -> Iterator[str]:
    route, max_stops = measure(problem, k, stops), problem.vehicles[k].max_stops
    if max_stops is not None and len(stops) > max_stops:
        yield f"has {len(stops)} stops, more than its limit of {max_stops}"
    for load, capacity in zip(route.load, problem.capacity[k], strict=True):
        if load > capacity * (1 + LOAD_TOLERANCE):
            yield f"carries {load:.12g}, more than its capacity of {capacity:.12g}"
    allowed = problem.allowed
    if allowed is not None and (barred := [row for row in stops if not allowed[row, k]]):
        yield f"is not allowed at {problem.name_rows(barred)}"
    if math.isinf(route.length):
        path = path_of(problem, k, stops)
        leg = int(problem.travel.between(path[:-1], path[1:]).argmax())
        yield f"has no road from {problem.ids[path[leg]]} to {problem.ids[path[leg + 1]]}"
