"""A length that the longest route of every plan reaches."""

import math
from collections.abc import Iterator

import numpy as np

from evenroute.core.arrays import Ints, positive_number
from evenroute.core.check import measure
from evenroute.core.plan import OPTIMALITY_TOLERANCE
from evenroute.core.problem import Problem
from evenroute.kernels.clock import Deadline
from evenroute.routing import exact
from evenroute.routing.bounds.budget import Budget
from evenroute.routing.bounds.feasibility import pinned_groups, why_impossible
from evenroute.routing.bounds.relaxation import relax
from evenroute.routing.bounds.roads import roads_of
from evenroute.routing.bounds.sweep import Sweep
from evenroute.routing.bounds.trips import trips_of

#: The share taken off a bound that is a plain sum of costs, for its rounding errors.
_SUM_ERROR = 1e-12
#: Nominal seconds to set a sweep up: for each stop, and for each of its cells in `allowed`.
_SECONDS_PER_STOP, _SECONDS_PER_PIN = 5e-7, 2e-9
#: An optional pass over a table is made only if this much is left for each of its cells.
_SECONDS_PER_CELL = 5e-8
_MOST_GROUPS = 20


def lower_bound(problem: Problem, *, time_limit: float = 10.0) -> float:
    """A length that the longest route reaches in every plan that serves all stops.

    For a small problem (12 stops at least) it is the optimum. It is inf only when it is proved
    that no plan serves every stop. Ctrl-C returns the best bound so far.
    """
    deadline = Deadline(positive_number(time_limit, "time_limit"))
    with deadline.catching_ctrl_c():
        if why_impossible(problem):
            return math.inf
        if exact.fits(problem) and (routes := exact.solve_exactly(problem, deadline)):
            if sum(map(len, routes)) < len(problem.stops):
                return math.inf
            return max(measure(problem, k, route).length for k, route in enumerate(routes))
        return plan_bound(problem, upper=math.inf, effort=None, deadline=deadline)


def quick_bound(problem: Problem) -> float:
    """The longest trip that a single stop calls for, in near-linear time; inf if one has none."""
    return _rounded_up(problem, trips_of(problem).length.max(initial=0.0) * (1 - _SUM_ERROR))


def plan_bound(
    problem: Problem,
    *,
    upper: float,
    effort: float | None,
    deadline: Deadline,
) -> float:
    """The best bound found by `deadline`, or with `effort` nominal seconds of counted work.

    `upper` is the longest route of a known plan, or inf. It steers the work, and the bound holds
    whatever it is.
    """
    bound, budget, stops = quick_bound(problem), Budget(deadline, effort), problem.stops
    if not len(stops) or bound >= upper * (1 - OPTIMALITY_TOLERANCE):
        return bound
    pins = 0 if problem.allowed is None else len(problem.vehicles)
    per_stop = _SECONDS_PER_STOP + _SECONDS_PER_PIN * pins
    if not budget.allows(len(stops) * per_stop):
        return bound
    ceiling = _ceiling(problem, budget)
    upper = min(upper, ceiling)
    roads, sweeps = roads_of(problem, budget), []
    for rows, vehicles in _parts(problem, budget):
        if budget.allows(len(rows) * per_stop):
            budget.spend(len(rows) * per_stop)
            sweeps.append(Sweep(relax(problem, roads, rows, vehicles), bound, upper, budget))
            bound = sweeps[-1].bound
    while sweeps := [sweep for sweep in sweeps if not sweep.converged]:
        for sweep in sweeps:
            sweep.bound = bound
            sweep.run()
            bound = sweep.bound
    return _rounded_up(problem, bound) if bound <= ceiling else math.inf


def _ceiling(problem: Problem, budget: Budget) -> float:
    """More than any route's length, where roads may be missing: a higher bound leaves no plan."""
    matrix = problem.travel.matrix
    if matrix is None or matrix.size > 1e7 or not budget.allows(matrix.size * _SECONDS_PER_CELL):
        return math.inf
    travel = matrix.max(axis=1, where=matrix < math.inf, initial=0.0).sum()
    return 2 * float(travel * problem.pace.max() + problem.service.sum()) + 1


def _parts(problem: Problem, budget: Budget) -> Iterator[tuple[Ints, Ints]]:
    """Stops and the only vehicles that may serve them: all, then the busiest pinned groups."""
    yield problem.stops, np.arange(len(problem.vehicles))
    if problem.allowed is not None and budget.allows(problem.allowed.size * _SECONDS_PER_CELL):
        groups = sorted(pinned_groups(problem), key=lambda group: len(group[1]) / len(group[0]))
        yield from groups[:_MOST_GROUPS]


def _rounded_up(problem: Problem, bound: float) -> float:
    """`bound`, raised to a whole number if every route's length is one."""
    numbers = np.concatenate([problem.pace, problem.service])
    whole = np.array_equal(numbers, np.floor(numbers)) and problem.travel.integral
    return float(np.ceil(bound) if whole else bound)
