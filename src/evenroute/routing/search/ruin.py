"""The first half of a step: take strings of nearby stops out of their routes.

After slack induction by string removals (Christiaens and Vanden Berghe 2020).
"""

import math

from evenroute.kernels.jit import helper, int64
from evenroute.kernels.rng import below, uniform
from evenroute.routing.search.instance import Instance, detour
from evenroute.routing.search.state import UNSERVED, WAITING, State, account, link, log_link

_MOST_STRINGS, _LONGEST_STRING = 3, 9
#: The chance that a route gives up a second string.
_SAME_ROUTE = 0.25
#: Seeds walk from neighbour to neighbour for this many steps on average, which keeps caches warm.
_WALK = 6
_EDGES_SAMPLED = 3


@helper
def pick_seed(instance: Instance, state: State) -> int:
    """A stop to ruin around."""
    now, neighbours = state.now[0], instance.near.shape[1]
    if neighbours and below(state.rng, _WALK):
        now.seed = instance.near[now.seed, below(state.rng, neighbours)]
    else:
        now.seed = below(state.rng, instance.stops)
    return int(now.seed)


@helper
def remove_strings(instance: Instance, state: State, seed: int) -> float:
    """Take out a few strings at and around `seed`; return the change in energy."""
    now = state.now[0]
    if now.unserved:  # Room that this step makes may suit a stop that is left out far away.
        stray = below(state.rng, instance.stops)
        if state.nodes[stray].route == UNSERVED:
            set_aside(state, stray)
    change, strings = 0.0, 1 + below(state.rng, _MOST_STRINGS)
    for i in range(-1, instance.near.shape[1]):
        stop = seed if i < 0 else int64(instance.near[seed, i])
        route = state.nodes[stop].route
        if route == UNSERVED:
            set_aside(state, stop)
        elif route != WAITING and (
            not state.routes[route].touched or uniform(state.rng) < _SAME_ROUTE
        ):
            change += _remove_string(instance, state, stop, 1 + below(state.rng, _LONGEST_STRING))
            strings -= 1
            if strings == 0:
                break
    return change


@helper
def set_aside(state: State, stop: int) -> None:
    """Put `stop` on the list of those that this step must place."""
    now, node = state.now[0], state.nodes[stop]
    state.removed[now.removed].stop, state.removed[now.removed].route = stop, node.route
    now.removed += 1
    now.unserved -= node.route == UNSERVED
    node.route = WAITING


@helper
def _remove_string(instance: Instance, state: State, stop: int, size: int) -> float:
    """Take out up to `size` stops in a row, `stop` among them, and offer the gap as a place."""
    nodes, now, first = state.nodes, state.now[0], state.now[0].removed
    k = int64(nodes[stop].route)
    for _ in range(below(state.rng, size)):
        if nodes[stop].prev < instance.stops:
            stop = int64(nodes[stop].prev)
    before = int64(nodes[stop].prev)
    travel = -nodes[before].leg
    while stop < instance.stops and now.removed < first + size:
        travel -= nodes[stop].leg
        log_link(state, stop)
        set_aside(state, stop)
        stop = int64(nodes[stop].next)
    travel += link(instance, state, before, stop)
    state.extra[now.extra] = before
    now.extra += 1
    return account(instance, state, k, (first, now.removed), -1.0, travel)


@helper
def offer_passing_edge(instance: Instance, state: State, seed: int) -> None:
    """Offer as a place the long edge, out of a sample, that could take `seed` most cheaply.

    Neighbour lists miss an edge that passes a stop but ends far from it, as a depot's edges do.
    """
    now = state.now[0]
    least = math.inf
    for _ in range(_EDGES_SAMPLED):
        a = int64(state.long_edges[below(state.rng, now.long_edges)])
        if a >= instance.stops and (a - instance.stops) & 1:
            a = int64(state.nodes[a].prev)
        node = state.nodes[a]
        if node.route >= 0:
            energy = detour(instance, a, seed, node) * (now.base + state.routes[node.route].weight)
            if energy < least:
                state.extra[now.extra], least = a, energy
    now.extra += least < math.inf
