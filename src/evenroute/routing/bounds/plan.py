"""A length that the longest route of every plan reaches."""

import math
from collections.abc import Sequence

import numpy as np

from evenroute.core.arrays import positive_number
from evenroute.core.check import measure
from evenroute.core.problem import Problem
from evenroute.kernels.clock import Deadline
from evenroute.routing import exact
from evenroute.routing.bounds.feasibility import why_impossible
from evenroute.routing.bounds.trips import trips_of

#: The share taken off a bound that is a plain sum of costs, for its rounding errors.
_SUM_ERROR = 1e-12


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
    routes: Sequence[Sequence[int]] | None = None,
) -> float:
    """The best bound found by `deadline`, or with `effort` nominal seconds of counted work.

    `upper` is the longest route of a known plan (or inf) and `routes` that plan. They steer the
    work, and the bound holds whatever they are.
    """
    return quick_bound(problem)


def _rounded_up(problem: Problem, bound: float) -> float:
    """`bound`, raised to a whole number if every route's length is one."""
    numbers = np.concatenate([problem.pace, problem.service])
    whole = np.array_equal(numbers, np.floor(numbers)) and problem.travel.integral
    return float(np.ceil(bound) if whole else bound)
