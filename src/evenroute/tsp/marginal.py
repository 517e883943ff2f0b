"""Check a 1-tree of a sparse graph against every pair of nodes, in O(n) memory.

The marginal cost of an edge is its weight less that of the heaviest tree edge it could replace.
Any other 1-tree arises from this one by exchanging edges one for one, each exchange costs at
least the new edge's marginal cost, and each new edge can be charged to a node of its own. So

    bound of the sparse 1-tree + sum over nodes of min(0, least marginal cost at the node)

holds for all tours, and a tour with a given edge is longer than that by the edge's marginal cost.
"""

from typing import NamedTuple

import numpy as np

from evenroute.core.arrays import Floats, Ints
from evenroute.kernels.clock import Deadline
from evenroute.kernels.jit import helper, kernel
from evenroute.tsp.candidates import no_candidates, offer, slices
from evenroute.tsp.circuit import Circuit, Records, leg

_SPOT = np.dtype([("heaviest", np.float64), ("seen_from", np.int64), ("least", np.float64)])
#: The share of an edge's own cost that breaks ties between marginal costs.
_TIE_BREAK = 1e-6


class Marginals(NamedTuple):
    """What a pass over all pairs found."""

    #: What the edges outside the graph take off the bound; 0 if the 1-tree is minimal.
    shortfall: float
    #: Each node's edges of least marginal cost, as a table of candidates that holds those costs.
    best: Records
    #: (m, 2): the edges with a marginal cost of at most `within`, until `room` ran out.
    pairs: Ints


def marginal_costs(
    circuit: Circuit,
    tree: Records,
    multipliers: Floats,
    deadline: Deadline,
    *,
    count: int = 1,
    within: float = -np.inf,
    room: int = 0,
) -> Marginals | None:
    """Pass over all pairs, keeping `count` edges a node. `None` if the deadline cuts it short."""
    spots, best = np.zeros(circuit.size, _SPOT), no_candidates(circuit.size, count)
    pairs, found, last = np.empty((room, 2), np.int64), 0, 0
    for first, last in slices(circuit.size, deadline):
        found = _scan(circuit, tree, multipliers, spots, best, pairs, found, within, first, last)
    if last < circuit.size:
        return None
    return Marginals(-float(spots["least"].sum()), best, pairs[:found])


@helper
def _find_heaviest(tree: Records, spots: Records, start: int) -> None:
    """For each node, the heaviest tree edge that an edge from `start` could replace."""
    if start == 0:
        for node in range(len(tree)):
            spots[node].heaviest = tree[0].weight
        spots[tree[1].parent].heaviest = tree[1].weight
        return
    spots[0].heaviest = tree[1].weight if start == tree[1].parent else tree[0].weight
    node, heaviest = start, -np.inf
    spots[node].heaviest, spots[node].seen_from = heaviest, start
    while node != 1:
        heaviest = tree[node].weight if tree[node].weight > heaviest else heaviest
        node = tree[node].parent
        spots[node].heaviest, spots[node].seen_from = heaviest, start
    for rank in range(2, len(tree)):
        below = np.uint64(tree[rank].order)
        if spots[below].seen_from != start:
            own, above = tree[below].weight, spots[np.uint64(tree[below].parent)].heaviest
            spots[below].heaviest = own if own > above else above


@kernel
def _scan(
    circuit: Circuit, tree: Records, multipliers: Floats, spots: Records, best: Records,
    pairs: Ints, found: int, within: float, first: int, last: int,
) -> int:  # fmt: skip
    for node in range(first, last):
        _find_heaviest(tree, spots, node)
        spots[node].heaviest, least = -np.inf, 0.0
        for other in range(len(tree)):
            cost = leg(circuit, node, other)
            marginal = cost + multipliers[node] + multipliers[other] - spots[other].heaviest
            least = marginal if marginal < least else least
            offer(best, node, other, marginal + _TIE_BREAK * cost)
            if marginal <= within and other > node and found < len(pairs):
                pairs[found, 0], pairs[found, 1] = node, other
                found += 1
        spots[node].least = least
    return found
