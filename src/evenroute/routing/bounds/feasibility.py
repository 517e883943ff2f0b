"""Quick proofs that no plan serves every stop, in the user's terms."""

import math
from collections import Counter
from collections.abc import Iterator

import numpy as np

from evenroute.core.arrays import Floats, Ints
from evenroute.core.problem import LOAD_TOLERANCE, Problem
from evenroute.routing.bounds.trips import trips_of

#: Sums of loads get this much room: more than the checker's tolerance and all rounding together.
LOAD_SLACK = 1 + 100 * LOAD_TOLERANCE
#: How many array cells the tests of pinned groups may read, and how many groups they try.
_MOST_CELLS = 2e7
_MOST_GROUPS = 100
_PACKING_TRIALS = 100


def why_impossible(problem: Problem) -> str | None:
    """Why no plan serves every stop, as a clause; `None` if that is not proved."""
    if not len(problem.stops):
        return None
    fleet = np.arange(len(problem.vehicles))
    return (
        _lone_stop(problem)
        or _overload(problem, problem.stops, fleet, "the fleet")
        or _pinned_group(problem)
    )


def stop_limits(problem: Problem) -> Floats:
    """The most stops that each vehicle may take; inf for no limit."""
    limits = (vehicle.max_stops for vehicle in problem.vehicles)
    return np.array([math.inf if limit is None else limit for limit in limits], np.float64)


def pinned_groups(problem: Problem) -> Iterator[tuple[Ints, Ints]]:
    """For the commonest lists of allowed vehicles: the rows that no others may serve, and them."""
    if problem.allowed is None:
        return
    pinned = np.flatnonzero(~problem.allowed.all(axis=1))
    masks = np.packbits(problem.allowed[pinned], axis=1)
    groups = Counter(mask.tobytes() for mask in masks)
    for group, _ in groups.most_common(min(_MOST_GROUPS, 1 + int(_MOST_CELLS / (masks.size + 1)))):
        mask = np.frombuffer(group, np.uint8)
        yield pinned[~(masks & ~mask).any(axis=1)], np.flatnonzero(np.unpackbits(mask))


def _lone_stop(problem: Problem) -> str | None:
    """A stop that could not be served even if the rest were optional."""
    trips, stops, allowed = trips_of(problem), problem.stops, problem.allowed
    if trips.length.max() < math.inf:
        return None
    working = stop_limits(problem) > 0
    if not working.any():
        return "every vehicle has a limit of 0 stops"
    anyone = np.full(len(stops), True) if allowed is None else np.asarray(allowed.any(1))[stops]
    which = "vehicle" if allowed is None else "allowed vehicle"
    tests = (
        (anyone, "no vehicle is allowed at {}"),
        (trips.carried, f"no {which} has room for {{}}"),
        (trips.out < math.inf, "no road leads to {}"),
        (trips.back < math.inf, "no road leads back from {}"),
        (trips.length < math.inf, f"no {which} with room for {{}} has a road there and back"),
    )
    return next(text.format(problem.name_rows(stops[~ok])) for ok, text in tests if not ok.all())


def _pinned_group(problem: Problem) -> str | None:
    """Vehicles that cannot take all the stops at which only they are allowed."""
    for rows, vehicles in pinned_groups(problem):
        names = [problem.vehicles[k].name for k in vehicles]
        more = f" and {len(names) - 5:,} more" if len(names) > 5 else ""
        who = f"{'vehicle' if len(names) == 1 else 'vehicles'} {', '.join(names[:5])}{more}"
        if reason := _overload(problem, rows, vehicles, "it" if len(names) == 1 else "they"):
            return f"only {who} may serve {problem.name_rows(rows)}: {reason}"
    return None


def _overload(problem: Problem, rows: Ints, vehicles: Ints, who: str) -> str | None:
    """Why `vehicles` cannot take all of `rows`, by counting."""
    limits = stop_limits(problem)[vehicles]
    if len(rows) > limits.sum():
        return f"there are {len(rows):,} stops, but {who} can take only {int(limits.sum()):,}"
    vehicles, limits = vehicles[limits > 0], limits[limits > 0]
    for kind, demand in enumerate(problem.demand[rows].T):
        capacity = problem.capacity[vehicles, kind]
        name = "demand" if problem.demand.shape[1] == 1 else f"demand in column {kind + 1}"
        if demand.sum() > capacity.sum() * LOAD_SLACK:
            return (
                f"the total {name} is {demand.sum():,.12g}, "
                f"but {who} can carry only {capacity.sum():,.12g}"
            )
        if capacity.min() == math.inf:
            continue
        order = np.argsort(demand, kind="stable")
        lightest, room = _worst_packing(demand[order], capacity, limits)
        if room < len(rows) - lightest:
            heavy = np.sort(rows[order[lightest:]])
            return (
                f"the {name} is {demand[order[lightest]]:,.12g} or more at "
                f"{problem.name_rows(heavy)}, and {who} can fit only {room:,} of these "
                f"{len(heavy):,}"
            )
    return None


def _worst_packing(ascending: Floats, capacity: Floats, limits: Floats) -> tuple[int, int]:
    """The i for which most of `ascending[i:]` are left over, and how many of them fit.

    No vehicle holds more of those loads than it would if it took the lightest of them.
    """
    firsts = np.unique(ascending, return_index=True)[1]
    firsts = firsts[:: 1 + len(firsts) // _PACKING_TRIALS]
    sums = np.concatenate([[0.0], np.cumsum(ascending)])
    full = (sums[firsts, None] + capacity) * LOAD_SLACK
    held = np.searchsorted(sums, full, side="right") - 1 - firsts[:, None]
    room = np.minimum(held, limits).sum(axis=1)
    worst = int((room + firsts).argmin())
    return int(firsts[worst]), int(room[worst])
