"""A tour from a list of edges: take each that still fits, then join the pieces nearest first."""

import numpy as np

from evenroute.core.arrays import Ints
from evenroute.kernels.jit import helper, kernel
from evenroute.tsp.circuit import NONE, Circuit, leg
from evenroute.tsp.links import tour_of

#: The search for the nearest piece looks at no more ends than this in all.
_MOST_LEGS = 100_000_000


def greedy_tour(circuit: Circuit, a: Ints, b: Ints) -> Ints:
    """The tour that prefers the edges (a, b) in the order given, after the fixed ones."""
    size, mates = circuit.size, circuit.nodes["mate"]
    tied = np.flatnonzero(mates > np.arange(size))
    pairs = np.column_stack((np.append(tied, a), np.append(mates[tied], b)))
    #: Per node: its degree, the other end of its piece, and a list of the loose ends.
    work, taken = np.zeros((size, 3), np.int64), np.empty((size, 2), np.int64)
    work[:, 1] = np.arange(size)
    _build(circuit, pairs, work, taken)
    tour = tour_of(size, taken[:, 0], taken[:, 1])
    assert tour is not None
    return tour


@helper
def _join(work: Ints, taken: Ints, count: int, a: int, b: int) -> int:
    far_a, far_b = work[a, 1], work[b, 1]
    work[far_a, 1], work[far_b, 1] = far_b, far_a
    work[a, 0] += 1
    work[b, 0] += 1
    taken[count, 0], taken[count, 1] = a, b
    return count + 1


@kernel
def _build(circuit: Circuit, pairs: Ints, work: Ints, taken: Ints) -> None:
    count = loose = 0
    for i in range(len(pairs)):
        a, b = pairs[i, 0], pairs[i, 1]
        if work[a, 0] < 2 and work[b, 0] < 2 and work[a, 1] != b:
            count = _join(work, taken, count, a, b)
    for node in range(len(work)):
        if work[node, 0] < 2:
            work[loose, 2] = node
            loose += 1
    start, window = work[0, 2], _MOST_LEGS // loose
    while count < len(work) - 1:
        end, nearest, least, i = work[start, 1], NONE, np.inf, 0
        while i < loose and (i < window or nearest == NONE):
            node = work[i, 2]
            if work[node, 0] == 2:
                loose -= 1
                work[i, 2] = work[loose, 2]
                continue
            cost = leg(circuit, end, node)
            if cost < least and node != start and node != end:
                nearest, least = node, cost
            i += 1
        count = _join(work, taken, count, end, nearest)
    _join(work, taken, count, start, work[start, 1])
