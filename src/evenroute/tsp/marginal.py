"""Check a 1-tree of a sparse graph against every pair of nodes, in O(n) memory.

The marginal cost of an edge is its weight less that of the heaviest tree edge it could replace.
Any other 1-tree arises from this one by exchanging edges one for one, each exchange costs at
least the new edge's marginal cost, and each new edge can be charged to a node of its own. So

    bound of the sparse 1-tree + sum over nodes of min(0, least marginal cost at the node)

holds for all tours, and a tour with a given edge is longer than that by the edge's marginal cost.
"""

from typing import NamedTuple

import numpy as np

from evenroute.core.arrays import Floats, Ints, Records
from evenroute.kernels.clock import Deadline
from evenroute.kernels.jit import helper, kernel
from evenroute.tsp.candidates import no_candidates, offer, slices
from evenroute.tsp.circuit import Circuit, leg

#: The nodes in the order of the tree. Only marginal costs up to `notable` need a closer look.
_SPOT = np.dtype(
    [("node", np.int64)]
    + [(name, np.float64) for name in ("weight", "multiplier", "least", "notable")]
)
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
    order = spots["node"] = tree["order"]
    spots["weight"], spots["multiplier"] = tree["weight"][order], multipliers[order]
    spots["notable"] = np.inf
    pairs, found, last = np.empty((room, 2), np.int64), 0, 0
    for first, last in slices(circuit.size, deadline):
        found = _scan(circuit, tree, spots, best, pairs, found, within, first, last)
    if last < circuit.size:
        return None
    return Marginals(-float(spots["least"].sum()), best, pairs[:found])


@helper
def _note(
    spots: Records, rank: int, other: int, marginal: float, key: float, best: Records
) -> None:
    spot = spots[rank]
    offer(best, spot.node, other, key)
    spot.least = marginal if marginal < spot.least else spot.least
    spot.notable = best[spot.node, -1].cost


@kernel
def _scan(
    circuit: Circuit, tree: Records, spots: Records, best: Records, pairs: Ints, found: int,
    within: float, first: int, last: int,
) -> int:  # fmt: skip
    """Pair each node with all after it. Last nodes go first, so each meets its near ones early."""
    for rank in range(len(spots) - 1 - first, len(spots) - 1 - last, -1):
        own, heaviest = spots[rank], -np.inf
        for later in range(rank + 1, len(spots)):
            other = spots[np.uint64(later)]
            # In Prim's order, the heaviest edge between two nodes is the heaviest taken in between.
            heaviest = other.weight if other.weight > heaviest else heaviest
            if rank == 0:
                heaviest = tree[1].weight if other.node == tree[1].parent else tree[0].weight
            cost = leg(circuit, own.node, other.node)
            marginal = cost + own.multiplier + other.multiplier - heaviest
            if marginal <= within and found < len(pairs):
                pairs[found, 0], pairs[found, 1] = own.node, other.node
                found += 1
            if (marginal < own.notable) | (marginal < other.notable) | (marginal < 0):
                _note(spots, rank, other.node, marginal, marginal + _TIE_BREAK * cost, best)
                _note(spots, later, own.node, marginal, marginal + _TIE_BREAK * cost, best)
    return found
