"""`solve`: choose the way and the effort, and vouch for the plan."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache

import numba
import numpy as np

from evenroute.core.arrays import positive_number, whole_number
from evenroute.core.check import faults, measure
from evenroute.core.errors import Infeasible, InputError
from evenroute.core.plan import Plan, Progress, StoppedBy
from evenroute.core.problem import Problem
from evenroute.kernels.clock import Deadline
from evenroute.routing import exact, orders
from evenroute.routing.bounds.feasibility import why_impossible
from evenroute.routing.bounds.plan import plan_bound, quick_bound
from evenroute.routing.doors import door_by_door
from evenroute.routing.search.crew import Crew
from evenroute.routing.search.effort import Effort
from evenroute.routing.search.instance import instance_of
from evenroute.routing.search.stages import search

MAX_THREADS = 256
#: The shares of the effort that go to the lower bound, and to proving each route's order.
_FOR_BOUND, _FOR_ORDERS = 0.1, 0.03
_NO_PLAN = "the limits and roads leave no way to fit them all in"
_NONE_FOUND = "the search found no way to fit them all in; more time or vehicles may help"


def solve(
    problem: Problem,
    *,
    time_limit: float | None = None,
    iterations: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    allow_unserved: bool = False,
    progress: Callable[[Progress], None] | None = None,
) -> Plan:
    """Plan routes so that the longest is as short as it can be, and then the total.

    Ctrl-C returns the best plan so far. With neither limit, the effort goes by the problem's size.

    Args:
        time_limit: seconds, set-up and bound included, the one-off compilation not.
        iterations: search steps for each thread. Without a time limit, the same seed and number
            of threads give the same plan.
        threads: all cores by default.
        allow_unserved: return the best partial plan instead of raising.
        progress: called many times a second, in the caller's thread.

    Raises:
        Infeasible: if no plan was found that serves every stop.
    """
    if not isinstance(problem, Problem):
        raise InputError("solve needs a Problem. Make one with Problem(...) or read(path).")
    if time_limit is not None:
        time_limit = positive_number(time_limit, "time_limit")
    if iterations is not None:
        iterations = whole_number(iterations, "iterations")
    seed = whole_number(seed, "seed")
    threads = (
        min(numba.config.NUMBA_DEFAULT_NUM_THREADS, MAX_THREADS) if threads is None else threads
    )
    if (threads := whole_number(threads, "threads", 1)) > MAX_THREADS:
        raise InputError(f"{threads:,} threads are more than the limit of {MAX_THREADS}.")
    if not exact.fits(problem):
        _compile()

    deadline = Deadline(time_limit)
    with deadline.catching_ctrl_c():
        reason = why_impossible(problem)
        ending: StoppedBy = "finished" if iterations is None else "iterations"
        if iterations is None and reason and not allow_unserved:
            iterations = _usual_iterations(problem) // 10  # The caller waits for an error.
        elif iterations is None and time_limit is None:
            iterations = _usual_iterations(problem)
        if exact.fits(problem) and (routes := exact.solve_exactly(problem, deadline)):
            plan = _checked(problem, [(route, True) for route in routes])
            plan, proved = replace(plan, lower_bound=plan.longest), True
        else:
            effort = Effort(deadline, iterations)
            plan, proved = _searched(problem, effort, seed, threads, progress, all_fit=not reason)
            plan = replace(plan, stopped_by=_why_stopped(effort, ending))
    if plan.unserved:
        plan = replace(plan, unserved_reason=reason or (_NO_PLAN if proved else _NONE_FOUND))
        if not allow_unserved:
            raise Infeasible(plan, plan.unserved_reason, proved)
    return plan


def _usual_iterations(problem: Problem) -> int:
    """3,000 steps a stop; past 2,000 stops ever fewer, down to 150."""
    stops = len(problem.stops)
    return min(3000 * stops, max(6_000_000, 150 * stops))


def _searched(
    problem: Problem,
    effort: Effort,
    seed: int,
    threads: int,
    progress: Callable[[Progress], None] | None,
    *,
    all_fit: bool,
) -> tuple[Plan, bool]:
    """The best plan that the search finds, and whether it is proved that not all stops fit."""
    instance, rows = instance_of(problem)

    def report(done: float, longest: float) -> None:
        if progress is not None:
            progress(Progress(done, longest, 0.0 if crew.floor == math.inf else crew.floor))

    def bound(of: Problem, upper: float) -> float:
        seconds, deadline = effort.allot(_FOR_BOUND)
        return plan_bound(of, upper=upper, effort=seconds, deadline=deadline)

    def raise_floor() -> None:
        if all_fit:
            crew.floor = bound(problem, math.inf if crew.best.unserved else crew.best.longest)

    with ThreadPoolExecutor(threads) as pool:
        crew = Crew(instance, effort, seed, pool, threads, report)
        crew.floor = quick_bound(problem) if all_fit else math.inf
        search(crew, 1 - _FOR_ORDERS - (0 if all_fit else _FOR_BOUND), raise_floor, all_fit=all_fit)
    ordered = orders.proved(instance, crew.routes, *effort.allot(_FOR_ORDERS))
    plan = _checked(problem, [(rows[route].tolist(), best) for route, best in ordered])
    floor = bound(problem.without(plan.unserved), plan.longest) if plan.unserved else crew.floor
    return replace(plan, lower_bound=min(floor, plan.longest)), crew.floor == math.inf


def _why_stopped(effort: Effort, out_of_steps: StoppedBy) -> StoppedBy:
    if effort.deadline.interrupted:
        return "interrupted"
    last_part = 1 - _FOR_ORDERS - _FOR_BOUND
    if effort.deadline.elapsed >= last_part * effort.deadline.seconds:
        return "time limit"
    return out_of_steps if effort.done() >= last_part else "finished"


def _checked(problem: Problem, ordered: Sequence[tuple[Sequence[int], bool]]) -> Plan:
    """The plan of these routes (rows, and whether their order is proved), measured afresh."""
    routes = [door_by_door(problem, k, route) for k, (route, _) in enumerate(ordered)]
    unserved = sorted(set(problem.stops.tolist()).difference(*routes))
    if found := faults(problem, routes, unserved):
        raise RuntimeError(f"A fault in evenroute made a plan that breaks a rule: {found[0]}.")
    measured = (
        replace(measure(problem, k, routes[k]), order_proved=best)
        for k, (_, best) in enumerate(ordered)
    )
    return Plan(problem, tuple(measured), unserved=tuple(unserved))


@cache
def _compile() -> None:
    """Compile or load the kernels now, on a made-up problem, so that no search halts for it."""
    problem = Problem(np.random.default_rng(0).random((60, 2)), vehicles=2)
    _searched(problem, Effort(Deadline(), 4000), 0, 1, None, all_fit=True)
