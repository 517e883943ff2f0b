"""The compiled loops that Python calls."""

import math

from evenroute.core.arrays import Ints
from evenroute.kernels.jit import kernel, routine
from evenroute.kernels.rng import below, uniform
from evenroute.routing.search.exchange import Survey, exchange, survey_route
from evenroute.routing.search.instance import Instance
from evenroute.routing.search.ruin import add_passing_edge, reinsert, remove_strings, set_aside
from evenroute.routing.search.state import State, keep, positive, undo


@routine
def balance(instance: Instance, state: State) -> None:
    """Move each route's weight and overload price towards what evens the plan out."""
    now, routes = state.now[0], state.routes
    count = len(routes)
    if now.gain > 0.0:
        # Find the level at which the slopes above it add up to one per route.
        level = -math.inf
        for _ in range(count):
            total, active = 0.0, 0
            for route in routes:
                height = min(route.length, instance.ceiling) + route.weight / now.stiffness
                if height > level:
                    total, active = total + height, active + 1
            higher = (total - count / now.stiffness) / active
            if not higher > level:
                break
            level = higher
        now.target = level
        now.samples += 1
        for route in routes:
            slope = positive(route.weight + now.stiffness * (min(route.length, instance.ceiling) - level))
            now.score += (slope * route.length + route.price * route.overload) / count
            route.weight += now.gain * (slope - route.weight)
            route.knee = level - route.weight / now.stiffness
    for route in routes:
        if route.overload > 0.0:
            route.price = min(route.price * (1 + now.p13), 1e9 * now.least_price)
        else:
            route.price = max(route.price * (1 - now.p13 * now.p14 / count), now.least_price)


@routine
def review(instance: Instance, state: State, survey: Survey) -> None:
    """Add all routes up afresh, and list the depots' edges and the long ones."""
    now = state.now[0]
    for k in range(len(state.routes)):
        survey_route(instance, state, survey, k)
    now.long_edges = 0
    for a in range(len(state.nodes)):
        if a >= instance.stops or state.nodes[a].leg > 2 * now.long:
            state.long_edges[now.long_edges] = a
            now.long_edges += 1
    keep(instance, state)


@kernel
def anneal(instance: Instance, state: State, survey: Survey, steps: int) -> None:
    """Improve `state` in place; a later call carries on where this one stopped."""
    now = state.now[0]
    for _ in range(steps):
        if now.step % now.period == 0:
            review(instance, state, survey)
            for k in range(len(state.routes) if now.p9 > 0 else 0):
                exchange(instance, state, survey, k)
        if now.step % 32 == 0:
            balance(instance, state)
        now.step += 1
        seed = below(state.rng, instance.stops)
        budget = -now.temperature * math.log(uniform(state.rng))
        unserved = now.unserved
        budget -= remove_strings(instance, state, seed)
        add_passing_edge(instance, state, seed)
        if reinsert(instance, state, budget, unserved):
            keep(instance, state)
        else:
            undo(state)


@kernel
def insert(instance: Instance, state: State, survey: Survey, stops: Ints) -> None:
    """Put unserved `stops`, in this order, each where it is cheapest."""
    now = state.now[0]
    review(instance, state, survey)
    for i in range(len(stops)):
        if i % (1 + len(state.routes) // 8) == 0:
            balance(instance, state)
        now.extra = 0
        set_aside(state, stops[i])
        add_passing_edge(instance, state, stops[i])
        reinsert(instance, state, math.inf, instance.stops)
        keep(instance, state)
    balance(instance, state)
