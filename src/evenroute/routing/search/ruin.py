"""The search's small step: take strings of nearby stops out, and put each back where it is cheapest.

After slack induction by string removals (Christiaens and Vanden Berghe 2020).
"""

import math

import numpy as np

from evenroute.kernels.costs import cost
from evenroute.kernels.jit import helper, routine
from evenroute.kernels.rng import below, uniform
from evenroute.routing.search.instance import Instance, hop, may_serve
from evenroute.routing.search.state import (
    MOST_REMOVED,
    UNSERVED,
    WAITING,
    State,
    account,
    link,
    positive,
    strain,
)

NOWHERE = -1


@helper
def remove_strings(instance: Instance, state: State, seed: int) -> float:
    """Take out a few strings at and around `seed`; return the change in energy."""
    now = state.now[0]
    now.extra = 0
    if now.unserved:
        stray = below(state.rng, instance.stops)
        if state.nodes[stray].route == UNSERVED:
            set_aside(state, stray)
    change, strings = 0.0, 1 + below(state.rng, int(now.p0))
    for i in range(-1, instance.near.shape[1]):
        stop = seed if i < 0 else int(instance.near[seed, i])
        route = state.nodes[stop].route
        if route == UNSERVED:
            set_aside(state, stop)
        elif route != WAITING and not (state.routes[route].touched and uniform(state.rng) < now.p4):
            change += _remove_string(instance, state, stop, 1 + below(state.rng, int(now.p1)))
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
    now.unserved -= int(node.route == UNSERVED)
    node.route = WAITING


@helper
def _remove_string(instance: Instance, state: State, stop: int, size: int) -> float:
    nodes, now, k = state.nodes, state.now[0], state.nodes[stop].route
    for _ in range(below(state.rng, size)):
        if nodes[stop].prev < instance.stops:
            stop = int(nodes[stop].prev)
    before = int(nodes[stop].prev)
    change, travel = 0.0, -nodes[before].leg
    for left in range(size - 1, -1, -1):
        after = int(nodes[stop].next)
        last = left == 0 or after >= instance.stops
        travel -= nodes[stop].leg
        entry = state.journal[now.links]
        if last:
            travel += link(instance, state, before, after)
            entry = state.journal[now.links]
        entry.node, entry.next, entry.leg = stop, after, nodes[stop].leg
        now.links += 1
        set_aside(state, stop)
        change += account(instance, state, k, stop, -1.0, travel if last else 0.0)
        if last:
            break
        stop = after
    state.extra[now.extra] = before
    now.extra += 1
    return change


@helper
def add_passing_edge(instance: Instance, state: State, seed: int) -> None:
    """Offer this step the long edge, out of a sample, that passes closest to `seed`."""
    now = state.now[0]
    best, least = NOWHERE, math.inf
    for _ in range(int(now.p3)):
        a = int(state.long_edges[below(state.rng, now.long_edges)])
        if a >= instance.stops and (a - instance.stops) & 1:
            a = int(state.nodes[a].prev)
        node = state.nodes[a]
        if node.route >= 0:
            detour = cost(instance.costs, a, seed) + hop(instance, seed, node.next) - node.leg
            route = state.routes[node.route]
            detour *= now.base + now.p11 * route.weight + (1 - now.p11)
            if detour < least:
                best, least = a, detour
    if best != NOWHERE:
        state.extra[now.extra] = best
        now.extra += 1


@helper
def _added_overload(instance: Instance, state: State, k: int, stop: int) -> float:
    overload = 0.0
    for kind in range(state.load.shape[2]):
        load = state.load[0, k, kind] + instance.demand[stop, kind]
        overload += positive(load - instance.capacity[k, kind])
    return float(overload - state.routes[k].overload)


@helper
def _quote(instance: Instance, state: State, k: int, stop: int, detour: float) -> float:
    """The energy that `stop` adds to route `k` with this detour, or anything from `beat` up."""
    k, stop = np.uint32(k), np.uint32(stop)
    now, route = state.now[0], state.routes[k]
    length = route.length + detour * instance.pace[k] + instance.service[stop]
    energy = strain(now, route.knee, length) - strain(now, route.knee, route.length)
    overload = _added_overload(instance, state, k, stop)
    if not may_serve(instance, k, stop) or (now.strict and (overload > 0.0 or length > instance.ceiling)):
        return math.inf
    return energy + route.price * overload


@helper
def _quote_after(instance: Instance, state: State, a: int, stop: int) -> float:
    node = state.nodes[a]
    detour = cost(instance.costs, a, stop) + hop(instance, stop, node.next) - node.leg
    return _quote(instance, state, node.route, stop, detour)


@helper
def _place_nearby(instance: Instance, state: State, stop: int) -> tuple[int, float]:
    """The node to put `stop` after, among its neighbours and this step's extra edges."""
    nodes, now, costs, routed = state.nodes, state.now[0], instance.costs, state.routed
    count, wanted, blink = 0, int(now.p2), below(state.rng, int(1 / now.p5))
    for i in range(instance.near.shape[1]):
        routed[np.uint32(count)] = instance.near[np.uint32(stop), i]
        count += (nodes[routed[np.uint32(count)]].route >= 0) & (i != blink)
        if count == wanted:
            break
    best, least = NOWHERE, math.inf
    for i in range(count):
        other = routed[i]
        node = nodes[other]
        there = cost(costs, stop, other)
        back = there if instance.symmetric else cost(costs, other, stop)
        behind = back + hop(instance, stop, node.next) - node.leg
        ahead = there + cost(costs, node.prev, stop) - nodes[node.prev].leg
        a = int(node.prev if ahead < behind else other)
        energy = _quote(instance, state, node.route, stop, ahead if ahead < behind else behind)
        best, least = (a if energy < least else best), (energy if energy < least else least)
    for i in range(now.extra):
        a = int(state.extra[i])
        if nodes[a].route >= 0:
            energy = _quote_after(instance, state, a, stop)
            best, least = (a if energy < least else best), (energy if energy < least else least)
    return best, least


@routine
def _place_anywhere(
    instance: Instance, state: State, stop: int, best: int, least: float
) -> tuple[int, float]:
    """A better place than `best` in any route, looking only at routes that could offer one."""
    for k in range(len(state.routes)):
        if _quote(instance, state, k, stop, 0.0) < least:
            a = instance.stops + 2 * k
            while a != instance.stops + 2 * k + 1:
                energy = _quote_after(instance, state, a, stop)
                if energy < least:
                    best, least = a, energy
                a = int(state.nodes[a].next)
    return best, least


@helper
def reinsert(instance: Instance, state: State, budget: float, unserved: int) -> bool:
    """Place the removed stops in random order; give up once they add more energy than `budget`."""
    nodes, now, removed = state.nodes, state.now[0], state.removed
    hopeless = now.unserved == unserved and instance.ceiling == math.inf
    for i in range(now.removed):
        j = i + below(state.rng, now.removed - i)
        stop, route = int(removed[j].stop), removed[j].route
        removed[j].stop, removed[j].route = removed[i].stop, removed[i].route
        removed[i].stop, removed[i].route = stop, route
        a, energy = _place_nearby(instance, state, stop)
        if a == NOWHERE or (
            (state.routes[nodes[a].route].length + energy > instance.ceiling or _added_overload(instance, state, nodes[a].route, stop) > 0.0)
            and uniform(state.rng) < now.p6
        ):
            a, energy = _place_anywhere(instance, state, stop, a, energy)
        if a == NOWHERE:
            nodes[stop].route = UNSERVED
            now.unserved += 1
        else:
            after, old = int(nodes[a].next), nodes[a].leg
            nodes[stop].route, nodes[stop].next = nodes[a].route, stop
            detour = link(instance, state, a, stop) + link(instance, state, stop, after) - old
            budget -= account(instance, state, nodes[a].route, stop, 1.0, detour)
        if now.unserved > unserved or (budget < 0.0 and hopeless):
            return False
    if now.strict:
        for i in range(now.touched):
            if state.routes[state.touched[i]].length > instance.ceiling:
                return False
    return bool(now.unserved < unserved or budget >= 0.0)
