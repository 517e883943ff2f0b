"""Routes as linked lists, with a journal that takes a step back, and the best plan seen.

The search anneals a smooth stand-in for the longest route, an augmented Lagrangian:

    energy = sum over routes of  base * L + stiffness / 2 * max(0, L - knee)^2 + price * overload

for a route of length L. Each route has its own knee and price, which `balance.py` moves.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenroute.core.arrays import Floats, Records
from evenroute.kernels.jit import helper, int64, routine
from evenroute.kernels.rng import Rng
from evenroute.routing.search.instance import Instance, hop

#: The `route` of a stop that waits to be put back, and of one that is left out.
WAITING, UNSERVED = -1, -2
#: More stops than one step ever takes out.
_ROOM = 64


def _records(count: int, **fields: type) -> Records:
    """`count` zeroed records. Kernels compile far sooner for one such array than for many."""
    return np.zeros(count, np.dtype(list(fields.items()), align=True))


class State(NamedTuple):
    """One plan under search."""

    #: Per node. `leg` is the cost to `next`; `stale` says that `best_next` may differ.
    nodes: Records
    #: Per vehicle. `touched` marks one that this step changed, and `old_*` what it was before.
    routes: Records
    #: (2, vehicles, d): loads now, and before this step.
    load: Floats
    #: One record of scalars: the schedule's settings, counters, and the best plan's measures.
    now: Records
    #: This step's changes: links, stops taken out, and routes.
    journal: Records
    removed: Records
    touched: NDArray[np.uint32]
    #: The best plan's successor of each node, and the nodes changed since.
    best_next: NDArray[np.uint32]
    stale: NDArray[np.uint32]
    #: Nodes whose edge passes stops that are not their neighbours, and the edges that this
    #: step offers to all its stops, each by the node that it leaves.
    long_edges: NDArray[np.uint32]
    extra: NDArray[np.uint32]
    #: Scratch: the routed neighbours of the stop being placed.
    routed: NDArray[np.uint32]
    rng: Rng


def empty_state(instance: Instance, rng: Rng) -> State:
    """Idle vehicles, and every stop unserved."""
    count, (vehicles, kinds) = len(instance.service), instance.capacity.shape
    u32, f64 = np.uint32, np.float64
    nodes = _records(count, leg=f64, next=u32, prev=u32, route=np.int32, stale=np.bool_)
    starts = np.arange(instance.stops, count, 2)
    nodes["route"] = UNSERVED
    nodes["route"][starts] = nodes["route"][starts + 1] = np.arange(vehicles)
    nodes["next"][starts], nodes["prev"][starts + 1] = starts + 1, starts
    lengths = dict.fromkeys(["length", "knee", "weight", "price", "overload"], f64)
    routes = _records(vehicles, **lengths, old_length=f64, old_overload=f64, touched=np.bool_)
    now = _records(
        1,
        # Set from Python. A `gain` of 0 fixes the knees; `strict` forbids breaking any rule.
        **dict.fromkeys(["temperature", "base", "stiffness", "gain", "least_price", "edge"], f64),
        strict=np.bool_,
        # How much of each list in the state is in use.
        **dict.fromkeys(["links", "removed", "touched", "stale", "long_edges", "extra"], np.int64),
        **dict.fromkeys(["step", "seed", "unserved", "blocking", "best_unserved"], np.int64),
        **dict.fromkeys(["best_longest", "best_total", "score", "samples"], f64),
    )
    now["unserved"], now["best_unserved"] = instance.stops, instance.stops + 1
    now["best_longest"] = now["best_total"] = np.inf
    return State(
        nodes=nodes,
        routes=routes,
        load=np.zeros((2, vehicles, kinds)),
        now=now,
        journal=_records(3 * _ROOM, leg=f64, node=u32, next=u32),
        removed=_records(_ROOM, stop=u32, route=np.int32),
        touched=np.zeros(vehicles, u32),
        best_next=nodes["next"].copy(),
        stale=np.zeros(count, u32),
        long_edges=np.zeros(count, u32),
        extra=np.zeros(_ROOM, u32),
        routed=np.zeros(_ROOM, u32),
        rng=rng,
    )


@helper
def positive(value: float) -> float:
    """max(0, value)"""
    return value if value > 0.0 else 0.0


@helper
def strain(now: Any, knee: float, length: float) -> float:
    """The energy of a route with this knee and length, overload aside."""
    over = positive(length - knee)
    return float(now.base * length + 0.5 * now.stiffness * over * over)


@helper
def log_link(state: State, a: int) -> None:
    """Write the link out of node `a` in the journal, before this step changes it."""
    now, node = state.now[0], state.nodes[a]
    entry = state.journal[now.links]
    entry.node, entry.next, entry.leg = a, node.next, node.leg
    now.links += 1


@helper
def link(instance: Instance, state: State, a: int, b: int) -> float:
    """Make `b` follow `a`, and return the cost of that leg."""
    log_link(state, a)
    leg = hop(instance, a, b)
    state.nodes[a].next, state.nodes[a].leg, state.nodes[b].prev = b, leg, a
    return leg


@helper
def account(
    instance: Instance, state: State, k: int, span: tuple[int, int], sign: float, travel: float
) -> float:
    """Book a span of the removed stops into (+1) or out of (-1) route `k`; return the energy."""
    now, route = state.now[0], state.routes[k]
    if not route.touched:
        route.touched, route.old_length, route.old_overload = True, route.length, route.overload
        for kind in range(state.load.shape[2]):
            state.load[1, k, kind] = state.load[0, k, kind]
        state.touched[now.touched] = k
        now.touched += 1
    before = strain(now, route.knee, route.length) + route.price * route.overload
    route.length += travel * instance.pace[k]
    for i in range(span[0], span[1]):
        stop = state.removed[i].stop
        route.length += sign * instance.service[stop]
        for kind in range(state.load.shape[2]):
            state.load[0, k, kind] += sign * instance.demand[stop, kind]
    weigh(instance, state, k)
    return float(strain(now, route.knee, route.length) + route.price * route.overload - before)


@helper
def weigh(instance: Instance, state: State, k: int) -> None:
    """Set the overload of route `k` from its loads."""
    overload = 0.0
    for kind in range(state.load.shape[2]):
        overload += positive(state.load[0, k, kind] - instance.capacity[k, kind])
    state.routes[k].overload = overload


@helper
def undo(state: State) -> None:
    """Take this step back."""
    now = state.now[0]
    for i in range(now.links - 1, -1, -1):
        entry = state.journal[i]
        state.nodes[entry.node].next, state.nodes[entry.node].leg = entry.next, entry.leg
        state.nodes[entry.next].prev = entry.node
    for i in range(now.removed):
        node, route = state.nodes[state.removed[i].stop], state.removed[i].route
        now.unserved += int(route == UNSERVED) - int(node.route == UNSERVED)
        node.route = route
    for i in range(now.touched):
        k = state.touched[i]
        route = state.routes[k]
        route.touched, route.length, route.overload = False, route.old_length, route.old_overload
        for kind in range(state.load.shape[2]):
            state.load[0, k, kind] = state.load[1, k, kind]
    now.links = now.removed = now.touched = now.extra = 0


@helper
def mark_stale(state: State, node: int) -> None:
    """Note that the successor of `node` may differ from the best plan's."""
    if not state.nodes[node].stale:
        state.nodes[node].stale = True
        state.stale[state.now[0].stale] = node
        state.now[0].stale += 1


@routine
def keep(instance: Instance, state: State) -> None:
    """Let this step stand, and remember the plan if it is the best so far."""
    now = state.now[0]
    for i in range(now.links):
        mark_stale(state, int64(state.journal[i].node))
    for i in range(now.touched):
        state.routes[state.touched[i]].touched = False
    now.links = now.removed = now.touched = now.extra = 0
    if now.unserved > now.best_unserved:
        return
    limit = instance.ceiling if now.unserved < now.best_unserved else now.best_longest * (1 + 1e-13)
    # The route that last kept a plan from being the best most likely still does: look there first.
    k, longest, total = now.blocking, 0.0, 0.0
    for _ in range(len(state.routes)):
        route = state.routes[k]
        if route.overload > 0.0 or route.length > limit:
            now.blocking = k
            return
        longest, total = max(longest, route.length), total + route.length
        k = k + 1 if k + 1 < len(state.routes) else 0
    if (
        now.unserved < now.best_unserved
        or longest < limit * (1 - 1e-12)
        or total < now.best_total * (1 - 1e-12)
    ):
        now.best_unserved, now.best_longest, now.best_total = now.unserved, longest, total
        for i in range(now.stale):
            node = state.stale[i]
            state.best_next[node], state.nodes[node].stale = state.nodes[node].next, False
        now.stale = 0
