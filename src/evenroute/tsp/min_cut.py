"""Minimum cuts in a `Graph` whose edge costs are capacities."""

import numpy as np

from evenroute.core.arrays import Bools, Floats, Ints, Records
from evenroute.kernels.jit import helper, kernel
from evenroute.kernels.rng import Rng, below, uniform
from evenroute.tsp.circuit import NONE
from evenroute.tsp.graph import FREE, Graph

#: Capacities and violations below this are noise of the LP.
NOISE = 1e-6

_VISIT = np.dtype([(name, np.int64) for name in ("parent", "queue", "seen", "by")])
_GROUP = np.dtype(
    [("next", np.int64), ("last", np.int64), ("cut", np.float64), ("towards", np.float64)]
)


def light_cuts(graph: Graph, least: float) -> Bools:
    """(k, n) node sets that less than `least` capacity leaves; none only if there is none."""
    groups = np.empty(graph.size, np.int64)
    _shrink(graph, groups, np.empty(graph.size, _GROUP), least, 1.0, np.zeros(1, np.uint64))
    small, groups = _contracted(graph, groups)
    capacity, sides = cut_tree(small)
    return sides[capacity < least - NOISE][:, groups]


def partly_shrunk(graph: Graph, share: float, rng: Rng) -> tuple[Graph, Ints]:
    """An LP solution with random sets of cut 2 made single nodes; and which node went where."""
    groups = np.empty(graph.size, np.int64)
    _shrink(graph, groups, np.empty(graph.size, _GROUP), 2.0, share, rng)
    return _contracted(graph, groups)


def cut_tree(graph: Graph) -> tuple[Floats, Bools]:
    """The n - 1 cuts of a Gomory-Hu tree: their capacities, and (n - 1, n) their sides.

    For any two nodes, a minimum cut between them is among these.
    """
    size = graph.size
    capacity, sides = np.zeros(size), np.zeros((size, size), np.bool_)
    _gusfield(graph, np.zeros(size, _VISIT), np.empty(len(graph.edges)), capacity, sides)
    return capacity[1:], sides[1:]


def _contracted(graph: Graph, leaders: Ints) -> tuple[Graph, Ints]:
    number = np.cumsum(leaders == np.arange(graph.size)) - 1
    groups, size = number[leaders], int(number[-1]) + 1
    a, b = groups[graph.edges["a"]], groups[graph.edges["b"]]
    keys = np.minimum(a, b) * size + np.maximum(a, b)
    order = np.flatnonzero(a != b)
    order = order[np.argsort(keys[order])]
    keys = keys[order]
    starts = np.flatnonzero(keys != np.concatenate(([-1], keys[:-1])))
    sums = np.add.reduceat(graph.edges["cost"][order], starts)
    a, b = np.divmod(keys[starts], size)
    return Graph.of_edges(size, a, b, sums, FREE), groups


@helper
def _partner(graph: Graph, leader: Ints, groups: Records, own: int, least: float) -> int:
    """A group that is joined to `own` by at least half of either's cut, or NONE."""
    found, joint = NONE, 0.0
    for tally in range(2):  # Add up the capacity towards each group, then read and clear it.
        node = own
        while node != NONE:
            for i in range(graph.first[node], graph.first[node + 1]):
                at = leader[graph.arcs[i].to]
                other = groups[at]
                if tally == 0:
                    other.towards += graph.arcs[i].cost
                    continue
                half = 2 * other.towards + NOISE / 100
                if at != own and half >= other.cut >= least - NOISE and half >= groups[own].cut:
                    found, joint = at, other.towards
                other.towards = 0.0
            node = groups[node].next
    if found != NONE:
        groups[own].cut += groups[found].cut - 2 * joint
    return found


@kernel
def _shrink(
    graph: Graph, leader: Ints, groups: Records, least: float, share: float, rng: Rng
) -> None:
    """Merge nodes in ways that lose no cut under `least` (Padberg and Rinaldi, 1990).

    Each merge is made with probability `share`.
    """
    size = len(leader)
    for node in range(size):
        group = groups[node]
        leader[node], group.next, group.last, group.cut, group.towards = node, NONE, node, 0.0, 0.0
        for i in range(graph.first[node], graph.first[node + 1]):
            group.cut += graph.arcs[i].cost
    offset = below(rng, size)
    for step in range(size):
        own = (step + offset) % size
        while leader[own] == own and groups[own].cut >= least - NOISE and uniform(rng) < share:
            node = _partner(graph, leader, groups, own, least)
            if node == NONE:
                break
            groups[groups[own].last].next, groups[own].last = node, groups[node].last
            while node != NONE:
                leader[node], node = own, groups[node].next


@helper
def _augment(
    graph: Graph, visits: Records, flow: Floats, source: int, sink: int, stamp: int
) -> float:
    """Push flow along a shortest path. If there is none, `stamp` marks the source's side."""
    visits[0].queue, visits[source].seen, head, tail = source, stamp, 0, 1
    while head < tail and visits[sink].seen != stamp:
        node = visits[head].queue
        head += 1
        for i in range(graph.first[node], graph.first[node + 1]):
            arc = graph.arcs[i]
            used = flow[arc.edge] if node < arc.to else -flow[arc.edge]
            if visits[arc.to].seen != stamp and arc.cost - used > NOISE / 1000:
                visits[arc.to].seen, visits[arc.to].by, visits[tail].queue = stamp, arc.edge, arc.to
                tail += 1
    if visits[sink].seen != stamp:
        return 0.0
    amount = np.inf
    for push in range(2):  # Find the bottleneck, then push that much.
        node = sink
        while node != source:
            e = visits[node].by
            before = graph.edges[e].a + graph.edges[e].b - node
            sign = 1.0 if before < node else -1.0
            if push:
                flow[e] += sign * amount
            elif graph.edges[e].cost - sign * flow[e] < amount:
                amount = graph.edges[e].cost - sign * flow[e]
            node = before
    return amount


@kernel
def _gusfield(graph: Graph, visits: Records, flow: Floats, capacity: Floats, sides: Bools) -> None:
    """Gusfield's (1990) cut tree, rooted at node 0; `sides[v]` is the subtree of v."""
    size, stamp = len(visits), 0
    for source in range(1, size):
        sink, total, amount = visits[source].parent, 0.0, 1.0
        for e in range(len(flow)):
            flow[e] = 0.0
        while amount > 0:
            stamp += 1
            amount = _augment(graph, visits, flow, source, sink, stamp)
            total += amount
        capacity[source] = total
        for node in range(1, size):
            if node != source and visits[node].seen == stamp and visits[node].parent == sink:
                visits[node].parent = source
        if visits[visits[sink].parent].seen == stamp:
            visits[source].parent, visits[sink].parent = visits[sink].parent, source
            capacity[source], capacity[sink] = capacity[sink], total
    for node in range(1, size):
        above = node
        while above != 0:
            sides[above, node] = True
            above = visits[above].parent
