"""Weighted-circuit filtering (Benchimol, van Hoeve, Régin, Rousseau and Rueher, 2012).

An edge outside the minimum 1-tree is removed if taking it in would lift the bound past the cutoff
(its marginal cost). An edge of the tree is forced if leaving it out would (its replacement cost).
"""

import numpy as np

from evenroute.core.arrays import Floats, Ints, Records
from evenroute.kernels.jit import helper, int64, kernel
from evenroute.tsp.graph import FORCED, FREE, REMOVED


@helper
def _cover(tree: Records, a: int, b: int, weight: float, replacement: Floats) -> float:
    """Offer edge (a, b) as a replacement along its tree path; return the heaviest weight there."""
    heaviest = -np.inf
    if a == 0 or b == 0:
        for slot in range(2):
            if weight - tree[slot].weight < replacement[slot]:
                replacement[slot] = weight - tree[slot].weight
        return float(tree[0].weight)
    while a != b:
        if tree[np.uint64(a)].rank < tree[np.uint64(b)].rank:
            a, b = b, a
        own, known = tree[np.uint64(a)].weight, replacement[np.uint64(a)]
        heaviest = own if own > heaviest else heaviest
        replacement[np.uint64(a)] = weight - own if weight - own < known else known
        a = tree[np.uint64(a)].parent
    return heaviest


@helper
def filter_edges(
    edges: Records, tree: Records, multipliers: Floats, replacement: Floats, gap: float, depth: int
) -> None:
    """Fix the edges whose change would cost more than `gap`, and fill in `replacement`.

    `replacement[i]` belongs to the edge `tree[i].edge`.
    """
    for slot in range(len(tree)):
        replacement[slot] = np.inf
    for e in range(len(edges)):
        edge = edges[e]
        if edge.state != FREE or e == tree[0].edge or e == tree[1].edge:
            continue
        if e != tree[edge.a].edge and e != tree[edge.b].edge:
            weight = edge.cost + multipliers[edge.a] + multipliers[edge.b]
            if weight - _cover(tree, int64(edge.a), int64(edge.b), weight, replacement) > gap:
                edge.state, edge.depth = REMOVED, depth
    for slot in range(len(tree)):
        edge = edges[tree[slot].edge]
        if edge.state == FREE and replacement[slot] > gap:
            edge.state, edge.depth = FORCED, depth


@kernel
def propagate(edges: Records, counts: Ints, depth: int) -> bool:
    """Fix what follows from each node having two edges. False if some node cannot have them.

    `counts` is room for (n, 3) numbers: each node's edges by state.
    """
    changed = True
    while changed:
        changed = False
        for node in range(len(counts)):
            counts[node, FREE] = counts[node, FORCED] = 0
        for e in range(len(edges)):
            edge = edges[e]
            counts[np.uint64(edge.a), np.uint64(edge.state)] += 1
            counts[np.uint64(edge.b), np.uint64(edge.state)] += 1
        for node in range(len(counts)):
            if counts[node, FORCED] > 2 or counts[node, FORCED] + counts[node, FREE] < 2:
                return False
        for e in range(len(edges)):
            edge = edges[e]
            if edge.state == FREE:
                for node in (edge.a, edge.b):
                    full = counts[node, FORCED] == 2
                    if full or counts[node, FORCED] + counts[node, FREE] == 2:
                        edge.state, edge.depth, changed = REMOVED if full else FORCED, depth, True
    return True
