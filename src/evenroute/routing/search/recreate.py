"""The second half of a step: put each removed stop where it adds the least energy."""

import math

import numpy as np

from evenroute.kernels.costs import cost
from evenroute.kernels.jit import helper, int64, routine
from evenroute.kernels.rng import below, uniform
from evenroute.routing.search.instance import Instance, detour, hop
from evenroute.routing.search.state import UNSERVED, State, account, link, positive, strain

_NOWHERE = -1
#: Routed neighbours to try; one of this many places in the list is overlooked, for variety.
_NEIGHBOURS_TRIED, _OVERLOOK_ONE_IN = 8, 25
#: The chance that a stop with no good place nearby is tried in every route.
_LOOK_EVERYWHERE = 0.08


@helper
def reinsert(instance: Instance, state: State, budget: float, unserved: int) -> bool:
    """Place the removed stops in random order, and say whether the step should stand.

    It should if fewer than `unserved` stops are left out, or as many within `budget` energy.
    """
    now, removed = state.now[0], state.removed
    # On real roads a stop hardly ever shortens a route, so an overspent step is lost.
    can_give_up = now.unserved == unserved and instance.ceiling == math.inf
    for i in range(now.removed):
        j = i + below(state.rng, now.removed - i)
        stop, route = removed[j].stop, removed[j].route
        removed[j].stop, removed[j].route = removed[i].stop, removed[i].route
        removed[i].stop, removed[i].route = stop, route
        budget -= _place(instance, state, i)
        if now.unserved > unserved or (can_give_up and budget < 0.0):
            return False
    if now.strict:
        for i in range(now.touched):
            if state.routes[state.touched[i]].length > instance.ceiling:
                return False
    return bool(now.unserved < unserved or budget >= 0.0)


@helper
def _place(instance: Instance, state: State, i: int) -> float:
    """Route the `i`th removed stop, or leave it out if nothing takes it; return the energy."""
    nodes, stop = state.nodes, int64(state.removed[i].stop)
    a, energy = _best_beside_neighbours(instance, state, stop)
    lonely = a == _NOWHERE
    a, energy = _best_on_offer(instance, state, stop, a, energy)
    if a == _NOWHERE or (
        (lonely or _breaks_a_rule(instance, state, a, stop))
        and uniform(state.rng) < _LOOK_EVERYWHERE
    ):
        a = _best_anywhere(instance, state, stop, a, energy)
    if a == _NOWHERE:
        nodes[stop].route = UNSERVED
        state.now[0].unserved += 1
        return 0.0
    k, after, old = int64(nodes[a].route), int64(nodes[a].next), nodes[a].leg
    nodes[stop].route, nodes[stop].next = k, stop
    travel = link(instance, state, a, stop) + link(instance, state, stop, after) - old
    return account(instance, state, k, (i, i + 1), 1.0, travel)


@helper
def _best_beside_neighbours(instance: Instance, state: State, stop: int) -> tuple[int, float]:
    """The node to put `stop` after, so that it lies beside a neighbour, and the energy."""
    nodes, costs = state.nodes, instance.costs
    best, least = _NOWHERE, math.inf
    for i in range(_list_routed_neighbours(instance, state, stop)):
        other = int64(state.routed[i])
        node = nodes[other]
        before = int64(node.prev)
        there = cost(costs, stop, other)
        back = there if instance.symmetric else cost(costs, other, stop)
        behind = back + hop(instance, stop, int64(node.next)) - node.leg
        ahead = there + cost(costs, before, stop) - nodes[before].leg
        a, travel = (before, ahead) if ahead < behind else (other, behind)
        energy = _quote(instance, state, int64(node.route), stop, travel)
        best, least = (a, energy) if energy < least else (best, least)
    return best, least


@helper
def _best_on_offer(
    instance: Instance, state: State, stop: int, best: int, least: float
) -> tuple[int, float]:
    """The better of `best` and the edges that this step offers to all its stops."""
    nodes = state.nodes
    for i in range(state.now[0].extra):
        a = int64(state.extra[i])
        if nodes[a].route >= 0:
            travel = detour(instance, a, stop, nodes[a])
            energy = _quote(instance, state, int64(nodes[a].route), stop, travel)
            best, least = (a, energy) if energy < least else (best, least)
    return best, least


@helper
def _list_routed_neighbours(instance: Instance, state: State, stop: int) -> int:
    """Fill `state.routed`, without a branch to mispredict, and return the count."""
    count, overlooked = 0, below(state.rng, _OVERLOOK_ONE_IN)
    for i in range(instance.near.shape[1]):
        other = instance.near[np.uint32(stop), i]
        state.routed[np.uint32(count)] = other
        count += (state.nodes[other].route >= 0) & (i != overlooked)
        if count == _NEIGHBOURS_TRIED:
            break
    return count


@routine
def _best_anywhere(instance: Instance, state: State, stop: int, best: int, least: float) -> int:
    """A better place than `best` in any route, looking only at routes that could offer one."""
    for k in range(len(state.routes)):
        if _quote(instance, state, k, stop, 0.0) < least:
            a = instance.stops + 2 * k
            while a != instance.stops + 2 * k + 1:
                energy = _quote(instance, state, k, stop, detour(instance, a, stop, state.nodes[a]))
                if energy < least:
                    best, least = a, energy
                a = int64(state.nodes[a].next)
    return best


@helper
def _quote(instance: Instance, state: State, vehicle: int, stop: int, travel: float) -> float:
    """The energy that `stop` would add to a route with this extra travel; inf if it may not."""
    k, row = np.uint32(vehicle), np.uint32(stop)
    now, route = state.now[0], state.routes[k]
    length = route.length + travel * instance.pace[k] + instance.service[row]
    overload = _overload_with(instance, state, vehicle, stop)
    if len(instance.allowed) and not instance.allowed[row, k]:
        return math.inf
    if now.strict and (overload > 0.0 or length > instance.ceiling):
        return math.inf
    energy = strain(now, route.knee, length) - strain(now, route.knee, route.length)
    return float(energy + route.price * (overload - route.overload))


@helper
def _breaks_a_rule(instance: Instance, state: State, a: int, stop: int) -> bool:
    """Whether `stop` after node `a` overloads that route or takes a missing road."""
    node = state.nodes[a]
    if instance.ceiling < math.inf:
        travel = detour(instance, a, stop, node)
        if travel * instance.pace[node.route] > instance.ceiling:
            return True
    return _overload_with(instance, state, int64(node.route), stop) > 0.0


@helper
def _overload_with(instance: Instance, state: State, vehicle: int, stop: int) -> float:
    k, row, overload = np.uint32(vehicle), np.uint32(stop), 0.0
    for kind in range(state.load.shape[2]):
        load = state.load[0, k, kind] + instance.demand[row, kind]
        overload += positive(load - instance.capacity[k, kind])
    return overload
