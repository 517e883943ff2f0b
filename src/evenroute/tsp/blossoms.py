"""Blossoms: combs whose teeth are single edges (Letchford, Reinelt and Theis, 2008).

With teeth F among the edges that leave the handle, the inequality reads

    sum of x over the other leaving edges + sum of (1 - x) over F >= 1,    |F| odd.

If any handle violates it, one in the cut tree for the capacities min(x, 1 - x) does.
"""

import numpy as np
from numpy.typing import NDArray

from evenroute.core.arrays import Bools, Records
from evenroute.kernels.jit import helper, kernel
from evenroute.tsp.circuit import NONE
from evenroute.tsp.combs import Labels
from evenroute.tsp.graph import FREE, REMOVED, Graph
from evenroute.tsp.min_cut import NOISE, cut_tree


def blossoms(support: Graph, margin: float) -> Labels:
    """The blossoms that the LP solution `support` violates, or satisfies by under `margin`."""
    edges = support.edges
    doubt = np.minimum(edges["cost"], 1 - edges["cost"])
    states = np.where(doubt > NOISE, FREE, REMOVED)
    capacity, sides = cut_tree(Graph.of_edges(support.size, edges["a"], edges["b"], doubt, states))
    handles = sides[capacity < 1 + margin]
    labels, good = handles.astype(np.int16), np.empty(len(handles), np.bool_)
    _add_teeth(edges, handles, 1 + margin, labels, good)
    return labels[good]


@helper
def _add_tooth(labels: NDArray[np.int16], a: int, b: int, number: int) -> int:
    """Make edge (a, b) tooth `number`. Returns the change in the count of teeth."""
    if labels[a] < 2 and labels[b] < 2:
        labels[a] += 2 * number
        labels[b] += 2 * number
        return 1
    # Two teeth meet in a node: moving it across the handle's border and dropping both is no worse.
    shared = a if labels[a] > 1 else b
    met = labels[shared] >> 1
    for node in range(len(labels)):
        if labels[node] >> 1 == met:
            labels[node] &= 1
    labels[shared] ^= 1
    return -1


@kernel
def _add_teeth(edges: Records, handles: Bools, most: float, labels: Labels, good: Bools) -> None:
    for h in range(len(handles)):
        total, odd, cheapest, switched = 0.0, False, np.inf, NONE
        for e in range(len(edges)):
            if handles[h, edges[e].a] != handles[h, edges[e].b]:
                x = edges[e].cost
                total += 0.5 - abs(x - 0.5)
                odd ^= x > 0.5
                if abs(1 - 2 * x) < cheapest:
                    cheapest, switched = abs(1 - 2 * x), e
        if odd:
            cheapest, switched = 0.0, NONE
        count = number = 0
        for e in range(len(edges) if total + cheapest < most else 0):
            a, b = edges[e].a, edges[e].b
            is_tooth = handles[h, a] != handles[h, b] and (edges[e].cost > 0.5) != (e == switched)
            if is_tooth and number < labels.shape[1]:
                number += 1
                count += _add_tooth(labels[h], a, b, number)
        good[h] = count >= 3
