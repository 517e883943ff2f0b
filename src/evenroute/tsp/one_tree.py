"""Minimum 1-trees: a spanning tree of the nodes from 1 up, and two edges at node 0.

Every tour is a 1-tree with all degrees 2. So for any multipliers p, no tour is shorter than

    min over 1-trees T of  sum(cost of T) + sum(p[v] * (degree[v] - 2)),

and the minimum is found under the weights cost(a, b) + p[a] + p[b] (Held and Karp, 1970).
"""

import numpy as np

from evenroute.core.arrays import Floats, Records
from evenroute.kernels.jit import helper, int64, kernel
from evenroute.tsp.circuit import NONE
from evenroute.tsp.graph import Graph

#: A 1-tree has one of these per node. Node 1 is the root of the spanning tree. Every later node
#: holds the edge to its parent; entries 0 and 1 hold the dearer and the cheaper edge at node 0,
#: with the far end as `parent`.
TREE = np.dtype(
    [
        # Under the multipliers; -inf for a forced edge.
        ("weight", np.float64),
        ("edge", np.int32),
        ("parent", np.int32),
        ("degree", np.int32),
        # Parents come before children in `order`; `rank` is the node's own place in it.
        ("order", np.int32),
        ("rank", np.int32),
        # The queue of Prim's algorithm, and the node's place in it.
        ("heap", np.int32),
        ("slot", np.int32),
    ],
    align=True,
)

#: Twice the relative error of one floating-point operation.
ROUNDING = 2.0**-52
_UNSEEN, _DONE = -1, -2


def new_tree(size: int) -> Records:
    """Room for a 1-tree."""
    return np.zeros(size, TREE)


@helper
def _sift_up(tree: Records, node: int, slot: int) -> None:
    weight = tree[np.uint64(node)].weight
    while slot > 0:
        above = tree[np.uint64((slot - 1) >> 1)].heap
        if tree[np.uint64(above)].weight <= weight:
            break
        tree[np.uint64(slot)].heap, tree[np.uint64(above)].slot = above, slot
        slot = (slot - 1) >> 1
    tree[np.uint64(slot)].heap, tree[np.uint64(node)].slot = node, slot


@helper
def _pop(tree: Records, count: int) -> int:
    """Take the lightest node off the heap, which leaves `count` on it."""
    top, slot = int64(tree[0].heap), 0
    while 2 * slot + 1 < count:
        child = 2 * slot + 1
        left, right = tree[np.uint64(child)].heap, tree[np.uint64(child + 1)].heap
        child += tree[np.uint64(right)].weight < tree[np.uint64(left)].weight
        node = tree[np.uint64(child)].heap
        tree[np.uint64(slot)].heap, tree[np.uint64(node)].slot = node, slot
        slot = child
    if slot != count:
        _sift_up(tree, int64(tree[count].heap), slot)
    tree[top].slot = _DONE
    return top


@helper
def _span(graph: Graph, multipliers: Floats, tree: Records) -> bool:
    """Prim's algorithm from node 1. False if the graph falls apart."""
    tree[0].slot, tree[0].heap, tree[0].order, tree[0].rank, count = _DONE, 1, 0, 0, 1
    for rank in range(1, len(tree)):
        if count == 0:
            return False
        count -= 1
        node = _pop(tree, count)
        tree[rank].order, tree[node].rank = node, rank
        own = multipliers[node]
        for i in range(graph.first[node], graph.first[node + 1]):
            arc = graph.arcs[np.uint64(i)]
            other = tree[np.uint64(arc.to)]
            weight = arc.cost + own + multipliers[np.uint64(arc.to)]
            if (weight < other.weight) & (other.slot != _DONE):
                other.weight, other.edge, other.parent = weight, arc.edge, node
                unseen = other.slot == _UNSEEN
                _sift_up(tree, int64(arc.to), count if unseen else other.slot)
                count += unseen
    return True


@helper
def _attach_first_node(graph: Graph, multipliers: Floats, tree: Records) -> bool:
    """Choose the two lightest edges at node 0. False if it has fewer."""
    dearer, cheaper = tree[0], tree[1]
    for i in range(graph.first[0], graph.first[1]):
        arc = graph.arcs[i]
        weight = arc.cost + multipliers[0] + multipliers[arc.to]
        if weight < cheaper.weight:
            dearer.weight, dearer.edge, dearer.parent = cheaper.weight, cheaper.edge, cheaper.parent
            cheaper.weight, cheaper.edge, cheaper.parent = weight, arc.edge, arc.to
        elif weight < dearer.weight:
            dearer.weight, dearer.edge, dearer.parent = weight, arc.edge, arc.to
    return bool(dearer.edge != NONE)


@kernel
def minimum_one_tree(graph: Graph, multipliers: Floats, tree: Records) -> float:
    """Fill `tree`, and return its bound on the tours of `graph`: inf if there can be none.

    The bound is lowered by the most that rounding can have added, in the sum or by choosing a
    wrong edge of two nearly equal ones.
    """
    size = len(tree)
    for node in range(size):
        entry = tree[node]
        entry.weight, entry.edge, entry.slot, entry.degree = np.inf, NONE, _UNSEEN, 0
    if not (_span(graph, multipliers, tree) and _attach_first_node(graph, multipliers, tree)):
        return np.inf
    length = penalty = magnitude = 0.0
    for node in range(size):
        edge = graph.edges[np.uint64(tree[node].edge)]
        length += edge.cost
        tree[np.uint64(edge.a)].degree += 1
        tree[np.uint64(edge.b)].degree += 1
    for node in range(size):
        penalty += multipliers[node] * (tree[node].degree - 2)
        magnitude += abs(multipliers[node]) * (tree[node].degree + 2)
    return length + penalty - 3 * size * ROUNDING * (length + magnitude)
