"""Every tour or path problem in one form: a shortest cycle under symmetric costs.

Some nodes have a mate, to which they are tied by a fixed edge of cost 0. That covers all cases:

- A path between two depots is a cycle in which the depots are mates.
- An open end is one more node, free to reach from anywhere, and the start's mate.
- Under asymmetric costs each row becomes two mates: the way out (even) and the way in (odd).
  Only an exit and an entrance can be joined (Jonker and Volgenant, 1983).
"""

import math
from typing import NamedTuple

import numpy as np

from evenroute.core.arrays import Floats, Ints, Records
from evenroute.kernels.costs import MATRIX, Costs, cost
from evenroute.kernels.jit import helper, kernel

NONE = -1
_NODE = np.dtype([("row", np.int32), ("mate", np.int32)])


class Circuit(NamedTuple):
    """The nodes of a cycle. A tour is an order of the nodes with all mates side by side."""

    costs: Costs
    #: Each node's `row` of `costs` (NONE for an open end) and its `mate` (or NONE).
    nodes: Records
    directed: bool
    #: No leg costs more, not even a missing road. Any tour worth having is shorter than this.
    ceiling: float

    @classmethod
    def of_path(cls, costs: Costs, path: Ints, *, symmetric: bool, open_end: bool) -> "Circuit":
        """The circuit whose tour 0, 1, 2, ... is `path`, a list of rows with both its ends."""
        rows = np.append(path, NONE) if open_end else path
        closed = symmetric and rows[0] == rows[-1]
        rows = rows[:-1] if closed else rows if symmetric else np.repeat(rows, 2)[1:-1]
        nodes = np.empty(len(rows), _NODE)
        nodes["row"], nodes["mate"] = rows, NONE
        if not closed:
            firsts = np.arange(len(rows) - 1, 0, -len(rows) if symmetric else -2)
            nodes["mate"][firsts] = (firsts + 1) % len(rows)
            nodes["mate"][(firsts + 1) % len(rows)] = firsts
        circuit = cls(costs, nodes, not symmetric, math.inf)
        length = circuit.length(np.arange(len(rows)))
        if math.isinf(length):
            length = len(path) * _longest_road(costs, path) or 1.0
        return circuit.below(length)

    def below(self, length: float) -> "Circuit":
        """The same circuit, once a tour of `length` is known: huge costs would spoil the sums."""
        return self._replace(ceiling=min(self.ceiling, 2.0 * length))

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self.nodes)

    def legs(self, ends: Ints, other_ends: Ints) -> Floats:
        """The costs of the edges between two equally long lists of nodes."""
        found = np.empty(len(ends))
        _fill_legs(self, np.array(ends, np.int64), np.array(other_ends, np.int64), found)
        return found

    def length(self, tour: Ints) -> float:
        """The length of `tour`, correctly rounded."""
        return math.fsum(self.legs(tour, successors(tour)).tolist())

    def path(self, tour: Ints) -> Ints:
        """The rows of `tour`, from the first row of the original path to its end."""
        first = int(tour.argmin())
        tour = np.concatenate((tour[first:], tour[:first]))
        if tour[1] == self.nodes["mate"][0]:
            tour[1:] = tour[:0:-1]
        rows = self.nodes["row"][tour].astype(np.int64)
        if self.directed:
            rows = np.append(rows[::2], rows[-1])
        elif self.nodes["mate"][0] == NONE:
            rows = np.append(rows, rows[0])
        return rows[:-1] if rows[-1] == NONE else rows


def successors(tour: Ints) -> Ints:
    """The node after each entry of `tour`."""
    return np.concatenate((tour[1:], tour[:1]))


def _longest_road(costs: Costs, rows: Ints) -> float:
    assert costs.rule == MATRIX
    roads = (costs.matrix[row, rows] for row in rows)
    return max(float(out.max(where=np.isfinite(out), initial=0.0)) for out in roads)


@helper
def leg(circuit: Circuit, a: int, b: int) -> float:
    """The cost of the edge between nodes `a` and `b`; inf if they cannot be joined."""
    one, other = circuit.nodes[np.uint64(a)], circuit.nodes[np.uint64(b)]
    origin, target = one.row, other.row
    if circuit.directed:
        if (a ^ b) & 1 == 0:
            return np.inf
        if a & 1:
            origin, target = target, origin
    if one.mate == b or (origin | target) < 0:
        return 0.0
    found = cost(circuit.costs, origin, target)
    return found if found < circuit.ceiling else circuit.ceiling


@kernel
def _fill_legs(circuit: Circuit, ends: Ints, other_ends: Ints, found: Floats) -> None:
    for i in range(len(found)):
        found[i] = leg(circuit, ends[i], other_ends[i])
