"""The best plan of a small problem, by dynamic programming over sets of stops.

A set is a bit mask over `problem.stops`. Held and Karp's recursion gives each vehicle's shortest
route through every set; the sets are then shared out, one vehicle after another.
"""

from typing import NamedTuple

import numpy as np

from evenroute.core.arrays import Floats, Ints
from evenroute.core.problem import LOAD_TOLERANCE, Problem
from evenroute.kernels.clock import Deadline
from evenroute.kernels.jit import kernel

_ALWAYS_FITS = 12
_NEVER_FITS = 17
_MOST_STEPS = 3e7
#: Routes that differ by less than this share are equally long: only rounding tells them apart.
_TIE = 1e-13


class _Offers(NamedTuple):
    """For each set, the vehicles that serve it soonest and their route lengths, ascending."""

    lengths: Floats
    vehicles: Ints


def fits(problem: Problem) -> bool:
    """Whether `solve_exactly` takes this problem: 12 stops always, up to 16 for a small fleet."""
    stops = len(problem.stops)
    if stops >= _NEVER_FITS:
        return False
    return stops <= _ALWAYS_FITS or (len(problem.vehicles) - 1) * 3**stops <= _MOST_STEPS


def solve_exactly(problem: Problem, deadline: Deadline) -> list[list[int]] | None:
    """Each vehicle's rows in the plan with the fewest unserved stops, then the least longest
    route, then the least total. `None` if the deadline passes first."""
    routes: list[list[int]] = [[] for _ in problem.vehicles]
    if not len(problem.stops):
        return routes
    if (offers := _best_offers(problem, deadline)) is None:
        return None
    if (first := _share_out(offers, np.inf, deadline, add=False)) is None:
        return None
    longest = first[0]
    sizes = np.bitwise_count(np.arange(len(longest)))
    fullest = sizes == sizes[longest < np.inf].max()
    limit = longest[fullest].min() * (1 + _TIE)
    if (second := _share_out(offers, limit, deadline, add=True)) is None:
        return None
    total, choices = second
    left = int(np.where(fullest, total, np.inf).argmin())
    for vehicle, taken in reversed(choices.items()):
        routes[vehicle] = _best_order(problem, vehicle, int(taken[left]))
        left ^= int(taken[left])
    return routes


def _best_offers(problem: Problem, deadline: Deadline) -> _Offers | None:
    """A plan uses at most one vehicle a stop, so one of a set's n best vehicles is always free to
    take it over, and the others need not be tried. That bounds the work for any fleet."""
    stops = problem.stops
    shape = (1 << len(stops), min(len(stops), len(problem.vehicles)))
    offers = _Offers(np.full(shape, np.inf), np.zeros(shape, np.int64))
    sizes, service = _set_sums(np.ones(len(stops))), _set_sums(problem.service[stops])
    loads = [_set_sums(column) for column in problem.demand[stops].T]
    sets, bits = np.arange(shape[0]), 1 << np.arange(len(stops))
    by_ends: dict[tuple[int, int | None], list[int]] = {}
    for k, vehicle in enumerate(problem.vehicles):
        by_ends.setdefault((vehicle.start, vehicle.end), []).append(k)
    for (start, end), members in by_ends.items():
        travel = (_paths(problem, start, stops) + _last_legs(problem, stops, end)).min(axis=1)
        copies: dict[tuple[object, ...], int] = {}
        for k in members:
            barred = 0 if problem.allowed is None else int(bits[~problem.allowed[stops, k]].sum())
            most = problem.vehicles[k].max_stops
            kind = (barred, most, problem.pace[k], *problem.capacity[k])
            copies[kind] = copies.get(kind, 0) + 1
            if copies[kind] > len(stops):
                continue
            if deadline.passed:
                return None
            able = (sets & barred == 0) & (sizes <= (np.inf if most is None else most))
            for load, capacity in zip(loads, problem.capacity[k], strict=True):
                able &= load <= capacity * (1 + LOAD_TOLERANCE)
            _insert(offers, k, np.where(able, travel * problem.pace[k] + service, np.inf))
    return offers


def _share_out(
    offers: _Offers, limit: float, deadline: Deadline, add: bool
) -> tuple[Floats, dict[int, Ints]] | None:
    """The least longest route (or, with `add`, total) that serves each set with routes up to
    `limit`, and the part of the set that each vehicle takes from itself and those before it."""
    sets, ranks = np.nonzero((offers.lengths <= limit) & (offers.lengths < np.inf))
    vehicles, lengths = offers.vehicles[sets, ranks], offers.lengths[sets, ranks]
    best = np.full(len(offers.lengths), np.inf)
    best[0] = 0.0
    choices: dict[int, Ints] = {}
    for vehicle in np.unique(vehicles).tolist():
        if deadline.passed:
            return None
        own, taken = vehicles == vehicle, np.zeros(len(best), np.int64)
        if choices:
            _add_vehicle(sets[own], lengths[own], add, best.copy(), best, taken)
        else:
            best[sets[own]], taken[sets[own]] = lengths[own], sets[own]
        choices[vehicle] = taken
    return best, choices


def _best_order(problem: Problem, vehicle: int, chosen: int) -> list[int]:
    rows = problem.stops[chosen >> np.arange(len(problem.stops)) & 1 == 1]
    if not len(rows):
        return []
    paths = _paths(problem, problem.vehicles[vehicle].start, rows)
    left, after = len(paths) - 1, problem.vehicles[vehicle].end
    order = []
    while left:
        last = int((paths[left] + _last_legs(problem, rows, after)).argmin())
        left, after = left ^ 1 << last, int(rows[last])
        order.append(after)
    return order[::-1]


def _set_sums(values: Floats) -> Floats:
    sums = np.zeros(1)
    for value in values:
        sums = np.concatenate([sums, sums + value])
    return sums


def _last_legs(problem: Problem, rows: Ints, end: int | None) -> Floats:
    return np.zeros(len(rows)) if end is None else problem.travel.between(rows, end)


def _paths(problem: Problem, start: int, rows: Ints) -> Floats:
    """[set, i]: the shortest way from `start` through the set that ends at its stop i."""
    each = np.arange(len(rows))
    paths = np.full((1 << len(rows), len(rows)), np.inf)
    paths[1 << each, each] = problem.travel.between(start, rows)
    _extend_paths(np.ascontiguousarray(problem.travel.between(rows, rows[:, None])), paths)
    return paths


@kernel
def _extend_paths(into: Floats, paths: Floats) -> None:
    for visited in range(1, len(paths)):
        for last in range(len(into)):
            before = visited ^ 1 << last
            if 0 < before < visited:
                shortest = np.inf
                for previous in range(len(into)):
                    length = paths[before, previous] + into[last, previous]
                    shortest = length if length < shortest else shortest
                paths[visited, last] = shortest


@kernel
def _insert(offers: _Offers, vehicle: int, lengths: Floats) -> None:
    for chosen in range(1, len(lengths)):
        rank = offers.lengths.shape[1] - 1
        if lengths[chosen] < offers.lengths[chosen, rank]:
            while rank > 0 and lengths[chosen] < offers.lengths[chosen, rank - 1]:
                offers.lengths[chosen, rank] = offers.lengths[chosen, rank - 1]
                offers.vehicles[chosen, rank] = offers.vehicles[chosen, rank - 1]
                rank -= 1
            offers.lengths[chosen, rank] = lengths[chosen]
            offers.vehicles[chosen, rank] = vehicle


@kernel
def _add_vehicle(
    sets: Ints, lengths: Floats, add: bool, before: Floats, best: Floats, taken: Ints
) -> None:
    for i in range(len(sets)):
        own, length = sets[i], lengths[i]
        free = others = (len(best) - 1) ^ own
        while True:
            rest = before[others]
            value = rest + length if add else (rest if rest > length else length)
            if value < best[others | own]:
                best[others | own] = value
                taken[others | own] = own
            if others == 0:
                break
            others = (others - 1) & free
