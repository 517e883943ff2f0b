"""The few edges at each node that the tour search tries."""

from collections.abc import Iterator

import numpy as np

from evenroute.core.arrays import Ints, Records
from evenroute.kernels.clock import Deadline
from evenroute.kernels.costs import MATRIX
from evenroute.kernels.jit import helper, kernel
from evenroute.kernels.neighbours import nearest
from evenroute.tsp.circuit import NONE, Circuit, leg

#: An (n, k) table of these lists each node's candidates, cheapest first, padded with cost inf.
CANDIDATE = np.dtype([("node", np.int64), ("cost", np.float64)])

_KD_TREE_FROM = 300
_PAIRS_PER_SLICE = 2_000_000


def slices(size: int, deadline: Deadline) -> Iterator[tuple[int, int]]:
    """Ranges of nodes for a pass over all pairs; they end early if the deadline passes."""
    step = max(1, _PAIRS_PER_SLICE // size)
    for first in range(0, size, step):
        if first and deadline.passed:
            return
        yield first, min(first + step, size)


def no_candidates(size: int, count: int) -> Records:
    """An empty table."""
    table = np.zeros((size, count), CANDIDATE)
    table["cost"] = np.inf
    return table


def as_candidates(circuit: Circuit, others: Ints) -> Records:
    """The table of the (n, k) nodes `others`. NONE, repeats and mates are left out."""
    others = np.sort(others, axis=1)
    own = np.arange(circuit.size)[:, None]
    costs = circuit.legs(np.repeat(own, others.shape[1]), np.maximum(others, 0).ravel())
    costs = costs.reshape(others.shape)
    costs[(others == NONE) | (others == own) | (others == circuit.nodes["mate"][:, None])] = np.inf
    costs[:, 1:][others[:, 1:] == others[:, :-1]] = np.inf
    order = np.argsort(costs, axis=1, kind="stable")
    table = np.empty(others.shape, CANDIDATE)
    table["node"], table["cost"] = np.maximum(others, 0)[own, order], costs[own, order]
    return table


def listed(candidates: Records) -> Ints:
    """The nodes of a table, with NONE for its padding."""
    return np.where(np.isfinite(candidates["cost"]), candidates["node"], NONE)


def edges_of(candidates: Records) -> tuple[Ints, Ints]:
    """The ends of the edges in a table, cheapest first."""
    nodes, places = np.nonzero(np.isfinite(candidates["cost"]))
    chosen = candidates[nodes, places]
    order = np.argsort(chosen["cost"])
    return nodes[order], chosen["node"][order]


def first_at_each_node(size: int, a: Ints, b: Ints, count: int) -> Ints:
    """(n, count): each node's first neighbours by the edges (a, b), padded with NONE."""
    ends, others = np.column_stack((a, b)).ravel(), np.column_stack((b, a)).ravel()
    order = np.argsort(ends, kind="stable")
    ends, others = ends[order], others[order]
    places = np.arange(len(ends)) - np.searchsorted(ends, ends)
    found = np.full((size, count), NONE)
    found[ends[places < count], places[places < count]] = others[places < count]
    return found


def nearest_candidates(circuit: Circuit, count: int, deadline: Deadline) -> Records:
    """Each node's `count` cheapest edges. Nodes that the deadline cuts off have none."""
    if circuit.costs.rule == MATRIX or circuit.directed or circuit.size < _KD_TREE_FROM:
        table = no_candidates(circuit.size, count)
        for first, last in slices(circuit.size, deadline):
            _scan(circuit, table, first, last)
        return table
    rows = circuit.nodes["row"].astype(np.int64)
    if rows[-1] != NONE:
        return as_candidates(circuit, nearest(circuit.costs.take(rows), count))
    others = np.full((circuit.size, count), circuit.size - 1)  # The open end is near to all.
    others[:-1, 1:] = nearest(circuit.costs.take(rows[:-1]), count - 1)
    return as_candidates(circuit, others)


@helper
def offer(table: Records, node: int, other: int, cost: float) -> None:
    """Put `other` into the list of `node`, if it beats the last one there."""
    place = table.shape[1] - 1
    if cost < table[node, place].cost:
        while place > 0 and cost < table[node, place - 1].cost:
            table[node, place] = table[node, place - 1]
            place -= 1
        table[node, place].node, table[node, place].cost = other, cost


@kernel
def _scan(circuit: Circuit, table: Records, first: int, last: int) -> None:
    size = len(circuit.nodes)
    for node in range(first, last):
        # Starting beside the node spreads ties, so that equal points do not all list the same few.
        for step in range(node + 1, node + size):
            other = step if step < size else step - size
            if other != circuit.nodes[node].mate:
                offer(table, node, other, leg(circuit, node, other))
