"""Brute force, a plan checker and tiny random problems, in plain Python.

Problems are the keyword arguments of `Problem`. Only `Vehicle`, as a record of the caller's
numbers, comes from the product: every rule and distance is worked out again here.
"""

import itertools
import math
import random
from typing import NamedTuple

from evenroute import Vehicle

KINDS = ("exact", "EUC_2D", "CEIL_2D", "ATT", "GEO", "latlon", "symmetric", "asymmetric", "roads")


class Score(NamedTuple):
    """Plans compare by these, in this order."""

    unserved: int
    longest: float
    total: float

    def matches(self, other):
        return all(
            math.isclose(a, b, rel_tol=1e-9, abs_tol=1e-12)
            for a, b in zip(self, other, strict=True)
        )


def fleet_of(spec):
    vehicles = spec.get("vehicles", 5)
    if not isinstance(vehicles, int):
        return list(vehicles)
    limits = {key: spec.get(key) for key in ("capacity", "max_stops", "speed")}
    return [Vehicle(str(k + 1), **limits) for k in range(vehicles)]


def stops_of(spec):
    rows = next(len(spec[key]) for key in ("matrix", "latlon", "coords") if key in spec)
    depots = {row for vehicle in fleet_of(spec) for row in (vehicle.start, vehicle.end)}
    return [row for row in range(rows) if row not in depots]


def distance(spec, a, b):
    if a == b:
        return 0.0
    if "matrix" in spec:
        return float(spec["matrix"][a][b])
    if "latlon" in spec:
        return 6371.0088 * _angle(*(map(math.radians, spec["latlon"][row]) for row in (a, b)))
    p, q, metric = spec["coords"][a], spec["coords"][b], spec.get("metric", "exact")
    if metric == "GEO":
        return math.floor(6378.388 * _angle(map(_geo, p), map(_geo, q)) + 1)
    squared = (p[0] - q[0]) ** 2 + (p[1] - q[1]) ** 2
    line = math.sqrt(squared)
    return {
        "exact": line,
        "EUC_2D": math.floor(line + 0.5),
        "CEIL_2D": math.ceil(line),
        "ATT": math.ceil(math.sqrt(squared / 10)),
    }[metric]


def _geo(value):
    degrees = int(value)
    return 3.141592 * (degrees + 5 * (value - degrees) / 3) / 180


def _angle(p, q):
    (lat1, lon1), (lat2, lon2) = p, q
    across = math.cos(lat1) * math.cos(lat2) * math.sin((lon1 - lon2) / 2) ** 2
    return 2 * math.asin(min(1, math.sqrt(math.sin((lat1 - lat2) / 2) ** 2 + across)))


def _at(spec, key, row):
    """The numbers that `key` gives for `row`, as a list."""
    value = spec.get(key)
    value = value[row] if hasattr(value, "__len__") else value or 0
    return list(value) if hasattr(value, "__len__") else [value]


def route_length(spec, vehicle, stops):
    if not stops:
        return 0.0
    path = [vehicle.start, *stops] + ([] if vehicle.end is None else [vehicle.end])
    travel = math.fsum(distance(spec, a, b) for a, b in itertools.pairwise(path))
    if "latlon" in spec and "matrix" not in spec:
        travel *= 60 / (vehicle.speed or 30)
    else:
        travel /= vehicle.speed or 1
    return travel + math.fsum(_at(spec, "service", row)[0] for row in stops)


def may_serve(spec, k, vehicle, stops):
    """Whether vehicle number `k` may take `stops`, roads aside."""
    if vehicle.max_stops is not None and len(stops) > vehicle.max_stops:
        return False
    allowed = spec.get("allowed") or {}
    if any(row in allowed and not {k, vehicle.name} & set(allowed[row]) for row in stops):
        return False
    if vehicle.capacity is None or not stops:
        return True
    limits = vehicle.capacity if isinstance(vehicle.capacity, tuple) else [vehicle.capacity]
    loads = map(math.fsum, zip(*(_at(spec, "demand", row) for row in stops), strict=True))
    return all(load <= limit * (1 + 1e-11) for load, limit in zip(loads, limits, strict=True))


def score(spec, routes):
    """The score of `routes` (rows, for each vehicle). Fails if they break a rule."""
    fleet, stops = fleet_of(spec), stops_of(spec)
    routes = [list(route) for route in routes]
    served = [row for route in routes for row in route]
    assert len(routes) == len(fleet), "not one route for each vehicle"
    assert len(set(served)) == len(served), "a stop is served twice"
    assert set(served) <= set(stops), "a route holds a row that is not a stop"
    lengths = []
    for k, (vehicle, route) in enumerate(zip(fleet, routes, strict=True)):
        assert may_serve(spec, k, vehicle, route), f"vehicle {k} may not serve {route}"
        lengths.append(route_length(spec, vehicle, route))
        assert lengths[-1] < math.inf, f"vehicle {k} takes a missing road"
    return Score(len(stops) - len(served), max(lengths), math.fsum(lengths))


def brute_force(spec):
    """The best score, from every assignment and every order. For up to about 7 stops."""
    fleet, stops = fleet_of(spec), stops_of(spec)
    shortest = {}

    def length(k, group):
        if (k, group) not in shortest:
            orders = itertools.permutations(group) if may_serve(spec, k, fleet[k], group) else ()
            found = (route_length(spec, fleet[k], order) for order in orders)
            shortest[k, group] = min(found, default=math.inf)
        return shortest[k, group]

    def plans(k, left, longest, total):
        if k == len(fleet) or not left:
            yield Score(len(left), longest, total)
            return
        for size in range(len(left) + 1):
            for group in itertools.combinations(left, size):
                if (own := length(k, group)) < math.inf:
                    rest = tuple(row for row in left if row not in group)
                    yield from plans(k + 1, rest, max(longest, own), total + own)

    scores = list(plans(0, tuple(stops), 0.0, 0.0))
    unserved, longest, _ = min(scores)
    ties = (s for s in scores if s.unserved == unserved and s.longest <= longest * (1 + 1e-13))
    return Score(unserved, longest, min(s.total for s in ties))


def random_problem(seed, stops=None):
    """A problem that mixes whatever `Problem` accepts, with `stops` stops (or up to 6)."""
    rng = random.Random(seed)
    stops = rng.choice([0, 1, 2, 3, 4, 4, 5, 5, 5, 6, 6, 6]) if stops is None else stops
    count = rng.choice([1, 2, 2, 2, 3, 3, 4, 5 if stops > 4 else 6])
    ends = [(0, 0)] * count
    if mixed := rng.random() < 0.5:
        places = rng.choice([1, 1, 2, 3])
        ends = [(rng.randrange(places), rng.choice([None, *range(places)])) for _ in ends]
        if rng.random() < 0.3:
            ends = [(start, start) for start, _ in ends]
    depots = sorted({row for pair in ends for row in pair} - {None})
    rows = len(depots) + stops
    moved = dict(zip(depots, rng.sample(range(rows), len(depots)), strict=True)) | {None: None}

    spec = _random_travel(rng, rows)
    loads = rng.choice([0, 0, 1, 1, 2])
    if loads:
        demand = [[rng.choice([0, 1, 2, 2.5, 4]) for _ in range(loads)] for _ in range(rows)]
        spec["demand"] = demand if loads > 1 else [row[0] for row in demand]
    if rng.random() < 0.4:
        each = [rng.choice([0, 1, 7, rng.uniform(0, 10)]) for _ in range(rows)]
        spec["service"] = rng.choice([2, each, each])
    share = stops / count
    capped, paced = rng.random() < 0.3, rng.random() < 0.4

    def limits():
        capacity = [round(rng.uniform(1.6, 3.5) * share + 2) for _ in range(loads)]
        return {
            "capacity": capacity if loads and rng.random() < 0.85 else None,
            "max_stops": math.ceil(share) + rng.choice([-1, 0, 0, 1, 1, 2]) * (stops > 0)
            if capped
            else None,
            "speed": rng.choice([0.5, 1, 1.3, 2]) if paced else None,
        }

    if mixed:
        spec["vehicles"] = [
            Vehicle(f"van {k}", start=moved[start], end=moved[end], **limits())
            for k, (start, end) in enumerate(ends)
        ]
    else:
        spec |= {"vehicles": count, **limits()}
    if rng.random() < 0.25:
        sizes = [0, *[1] * 6, *[min(2, count)] * 4]
        pinned = rng.sample(stops_of(spec), min(stops, rng.randint(1, 4)))
        spec["allowed"] = {row: rng.sample(range(count), rng.choice(sizes)) for row in pinned}
    return spec


def _random_travel(rng, rows):
    kind = rng.choice(("exact", *KINDS))
    size, offset = rng.choice([2, 10, 100]), rng.choice([0, 0, 1])
    digits = rng.choice([0, 1, 9])
    points = [[round(rng.uniform(offset, offset + 1) * size, digits) for _ in "xy"]]
    points *= rows
    for row in range(1, rows):
        fresh = [round(rng.uniform(0, size), digits) for _ in "xy"]
        points[row] = points[rng.randrange(row)] if rng.random() < 0.12 else fresh
    if kind == "latlon":
        return {"latlon": [[48 + x / 500, 11 + y / 500] for x, y in points]}
    if kind == "GEO":
        return {"coords": [[40 + x / 200, y / 200] for x, y in points], "metric": kind}
    if kind not in ("symmetric", "asymmetric", "roads"):
        return {"coords": points, "metric": kind}
    missing = rng.choice([0, 0, 0.15, 0.5])

    def cost(p, q):
        if rng.random() < missing:
            return math.inf
        if kind == "roads":
            return round(math.dist(p, q) * rng.uniform(1, 1.4), digits)
        return rng.choice([0, 1, 50, *[round(rng.uniform(0, 20), digits)] * 5])

    matrix = [[cost(p, q) for q in points] for p in points]
    if kind == "symmetric":
        matrix = [[matrix[min(a, b)][max(a, b)] for b in range(rows)] for a in range(rows)]
    return {"matrix": matrix}
