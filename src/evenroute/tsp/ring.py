"""A tour under change: an array of nodes, altered by reversals that a journal can take back."""

from typing import NamedTuple

import numpy as np

from evenroute.core.arrays import Ints
from evenroute.kernels.jit import helper, routine

JOURNAL_SIZE = 1 << 14


class Ring(NamedTuple):
    """`order[place[node]] == node`. A reversal may turn the whole ring round."""

    order: Ints
    place: Ints
    #: Entry 0 counts the entries in use; then come the two places of each reversal.
    journal: Ints

    @classmethod
    def of(cls, tour: Ints) -> "Ring":
        """A ring in the order of `tour`."""
        place = np.empty(len(tour), np.int64)
        place[tour] = np.arange(len(tour))
        journal = np.empty(JOURNAL_SIZE, np.int64)
        journal[0] = 0
        return cls(tour.astype(np.int64), place, journal)


@helper
def beside(ring: Ring, node: int, way: int) -> int:
    """The node after `node` if `way` is 1, and the one before it if `way` is -1."""
    at, size = ring.place[np.uint64(node)] + way, len(ring.order)
    at = 0 if at == size else size - 1 if at < 0 else at
    found: int = ring.order[np.uint64(at)]
    return found


@helper
def ahead(ring: Ring, start: int, node: int, way: int) -> int:
    """How many steps lead from `start` to `node` in direction `way`."""
    steps: int = (ring.place[np.uint64(node)] - ring.place[np.uint64(start)]) * way
    return steps + len(ring.order) if steps < 0 else steps


@routine
def _reverse(order: Ints, place: Ints, low: int, high: int) -> None:
    """Reverse the places from `low` up to `high`, which may wrap round the end of the array."""
    size = len(order)
    for _ in range((high - low + 1 + (size if high < low else 0)) // 2):
        a, b = order[np.uint64(low)], order[np.uint64(high)]
        order[np.uint64(low)], order[np.uint64(high)] = b, a
        place[np.uint64(b)], place[np.uint64(a)] = low, high
        low = low + 1 if low + 1 < size else 0
        high = high - 1 if high > 0 else size - 1


@routine
def flip(ring: Ring, outside: int, first: int, last: int) -> None:
    """Reverse the stretch from `first` to `last`, so that `last` comes to lie beside `outside`."""
    size = len(ring.order)
    low, high = ring.place[first], ring.place[last]
    if ring.order[ring.place[outside] - 1] == first:
        low, high = high, low
    inside = high - low + 1 + (size if high < low else 0)
    if 2 * inside > size:  # Reversing the rest gives the same cycle.
        low, high = (high + 1 if high + 1 < size else 0), (low - 1 if low > 0 else size - 1)
    _reverse(ring.order, ring.place, low, high)
    used = ring.journal[0] + 2
    ring.journal[0], ring.journal[used - 1], ring.journal[used] = used, low, high


@routine
def take_back(ring: Ring, mark: int) -> None:
    """Undo the reversals made since `ring.journal[0]` was `mark`."""
    for used in range(ring.journal[0], mark, -2):
        _reverse(ring.order, ring.place, ring.journal[used - 1], ring.journal[used])
    ring.journal[0] = mark
