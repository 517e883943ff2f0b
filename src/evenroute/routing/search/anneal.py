"""The compiled loops that Python calls."""

import math

from evenroute.core.arrays import Ints
from evenroute.kernels.jit import helper, int64, kernel
from evenroute.kernels.rng import uniform
from evenroute.routing.search.balance import balance
from evenroute.routing.search.instance import Instance, hop
from evenroute.routing.search.recreate import reinsert
from evenroute.routing.search.ruin import offer_passing_edge, pick_seed, remove_strings, set_aside
from evenroute.routing.search.state import State, keep, mark_stale, undo, weigh

STEPS_PER_BALANCE = 32
#: An edge is long from this many mean edges.
_LONG = 2.0


@kernel
def anneal(instance: Instance, state: State, steps: int, waiting: Ints) -> None:
    """Ruin and recreate `state` in place; a later call carries on where this one stopped.

    The first steps each put in one of the stops `waiting`, which no route has yet.
    """
    now = state.now[0]
    for i in range(steps):
        building = i < len(waiting)
        if now.step % (2 * len(state.nodes)) == 0:
            review(instance, state)
        if now.step % STEPS_PER_BALANCE == 0 or (building and len(state.routes) < 64):
            balance(instance, state)
        now.step += 1
        if building:
            seed, budget, unserved = waiting[i], math.inf, instance.stops
            set_aside(state, seed)
        else:
            seed, unserved = pick_seed(instance, state), now.unserved
            budget = -now.temperature * math.log(uniform(state.rng))
            budget -= remove_strings(instance, state, seed)
        offer_passing_edge(instance, state, seed)
        if reinsert(instance, state, budget, unserved):
            keep(instance, state)
        else:
            undo(state)


@kernel
def review(instance: Instance, state: State) -> None:
    """Rebuild all else from the `next` links, which also clears any rounding drift."""
    state.now[0].long_edges = 0
    for k in range(len(state.routes)):
        _review_route(instance, state, k)
    keep(instance, state)


@helper
def _review_route(instance: Instance, state: State, k: int) -> None:
    nodes, now, route = state.nodes, state.now[0], state.routes[k]
    a, end = instance.stops + 2 * k, instance.stops + 2 * k + 1
    route.length = 0.0
    for kind in range(state.load.shape[2]):
        state.load[0, k, kind] = 0.0
    while a != end:
        b = int64(nodes[a].next)
        nodes[a].leg, nodes[b].prev, nodes[b].route = hop(instance, a, b), a, k
        route.length += nodes[a].leg * instance.pace[k] + instance.service[b]
        for kind in range(state.load.shape[2]):
            state.load[0, k, kind] += instance.demand[b, kind]
        if b != state.best_next[a]:
            mark_stale(state, a)
        if a >= instance.stops or nodes[a].leg > _LONG * now.edge:
            state.long_edges[now.long_edges] = a
            now.long_edges += 1
        a = b
    state.long_edges[now.long_edges] = end  # It stands for whichever edge leads into it.
    now.long_edges += 1
    weigh(instance, state, k)
