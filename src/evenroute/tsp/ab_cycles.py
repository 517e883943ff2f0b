"""The difference between two tours A and B, as cycles that take an edge of each in turn."""

from typing import NamedTuple

import numpy as np

from evenroute.core.arrays import Ints
from evenroute.kernels.jit import helper, int64, kernel
from evenroute.kernels.rng import Rng, below
from evenroute.tsp.circuit import NONE
from evenroute.tsp.links import Links


class Cycles(NamedTuple):
    """Cycle i is `nodes[starts[i]:starts[i + 1]]`, and its first edge is A's."""

    nodes: Ints
    starts: Ints
    #: (n, 2, 2): each node's edges in A and in B that the other lacks, until they are walked.
    unused: Links
    #: (n, 2): where on the walk a node stands with an edge of A, or of B, to come next.
    met: Links
    walk: Ints
    #: The nodes at which the tours differ.
    differing: Ints

    @classmethod
    def room(cls, size: int, most: int) -> "Cycles":
        """Room for `most` cycles."""
        nodes, walk, differing = np.empty((3, 2 * size + 1), np.int64)
        unused, met = np.empty((size, 2, 2), np.int32), np.empty((size, 2), np.int32)
        return cls(nodes, np.zeros(most + 1, np.int64), unused, met, walk, differing)


@helper
def _compare(a: Links, b: Links, cycles: Cycles) -> int:
    count, unused = 0, cycles.unused
    for node in range(len(a)):
        a0, a1, b0, b1 = a[node, 0], a[node, 1], b[node, 0], b[node, 1]
        unused[node, 0, 0] = NONE if (a0 == b0) | (a0 == b1) else a0
        unused[node, 0, 1] = NONE if (a1 == b0) | (a1 == b1) else a1
        unused[node, 1, 0] = NONE if (b0 == a0) | (b0 == a1) else b0
        unused[node, 1, 1] = NONE if (b1 == a0) | (b1 == a1) else b1
        cycles.met[node, 0] = cycles.met[node, 1] = NONE
        cycles.differing[count] = node
        count += unused[node, 0, 0] & unused[node, 0, 1] != NONE
    return count


@helper
def _step(unused: Links, node: int, tour: int, rng: Rng) -> int:
    """Use up a random edge of `tour` at `node`, and return its far end."""
    side = below(rng, int64(2))
    side ^= unused[node, tour, side] == NONE
    other: int = unused[node, tour, side]
    unused[node, tour, side] = NONE
    unused[other, tour, 0 if unused[other, tour, 0] == node else 1] = NONE
    return other


@kernel
def find_cycles(a: Links, b: Links, cycles: Cycles, rng: Rng) -> int:
    """Walk at random, cutting off a cycle whenever the walk meets itself. Returns how many."""
    nodes, starts, unused, met, walk, differing = cycles
    left, found, at = _compare(a, b, cycles), 0, 0
    while left and found < len(starts) - 1:
        if at == 0:
            pick = below(rng, left)
            walk[0] = differing[pick]
            if unused[walk[0], 0, 0] & unused[walk[0], 0, 1] == NONE:
                left -= 1
                differing[pick] = differing[left]
                continue
        met[walk[at], at & 1] = at
        walk[at + 1] = _step(unused, walk[at], at & 1, rng)
        at += 1
        first = met[walk[at], at & 1]
        if first != NONE:
            for i in range(first, at):
                nodes[starts[found] + i - first] = walk[i + (first & 1)]
                met[walk[i], i & 1] = NONE
            starts[found + 1] = starts[found] + at - first
            found, at = found + 1, first
    return found
