"""`solve`: search, bound and check, within the user's limits."""

import math
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from evenroute.core.arrays import positive_number, whole_number
from evenroute.core.check import faults, measure
from evenroute.core.errors import Infeasible
from evenroute.core.plan import Plan, Progress
from evenroute.core.problem import Problem
from evenroute.kernels.clock import Deadline
from evenroute.routing import exact
from evenroute.routing.bounds.feasibility import why_impossible
from evenroute.routing.bounds.plan import plan_bound, quick_bound
from evenroute.routing.search.candidate import P
from evenroute.routing.search.effort import STEPS_PER_SECOND, Effort
from evenroute.routing.search.instance import instance_of
from evenroute.routing.search.stages import Search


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
    """Plan routes so that the longest is as short as it can be."""
    deadline = Deadline(None if time_limit is None else positive_number(time_limit, "time_limit"))
    if iterations is not None:
        iterations = whole_number(iterations, "iterations")
    elif time_limit is None:
        iterations = min(3000 * len(problem.stops), 10_000_000)
    seed = whole_number(seed, "seed")
    threads = os.cpu_count() or 1 if threads is None else whole_number(threads, "threads", 1)
    with deadline.catching_ctrl_c(), ThreadPoolExecutor(threads) as pool:
        reason = why_impossible(problem)
        effort = Effort(deadline, iterations)
        small = exact.fits(problem)
        if small:
            routes = exact.solve_exactly(problem, Deadline())
        else:
            instance, rows = instance_of(problem)
            search = Search(instance, effort, seed, pool, threads, lambda done, best: progress and progress(Progress(done, best, search.floor)))
            search.floor = 0.0 if reason else quick_bound(problem)
            search.lay_out(1 - P["last"])
            if not reason:
                search.refine(1 - P["tail"] - 0.3 * search.slack if search.best[0] == 0 else 0.8)
            if search.best[0]:
                search.obey_rules()
                search.refine(1 - P["tail"])
            search.shorten_total(1.0, P["Tt"])
            routes = [rows[route].tolist() for route in search.routes]
    unserved = tuple(sorted(set(problem.stops.tolist()).difference(*routes)))
    assert not faults(problem, routes, unserved)
    measured = tuple(measure(problem, k, route) for k, route in enumerate(routes))
    bound = max(r.length for r in measured) if small else 0.0 if unserved else search.floor
    plan = Plan(problem, measured, bound, unserved, reason or "", "interrupted" if deadline.interrupted else "finished")
    if unserved and not allow_unserved:
        raise Infeasible(plan, reason or "the rules leave no room", bool(reason) or small)
    return plan
