"""A tour as the two neighbours of each node, and the way back to a list of nodes."""

import numpy as np
from numpy.typing import NDArray

from evenroute.core.arrays import Ints
from evenroute.kernels.jit import int64, kernel
from evenroute.tsp.circuit import successors

#: (n, 2).
Links = NDArray[np.int32]


def links_of(tour: Ints) -> Links:
    """The neighbours of each node of `tour`."""
    links = np.empty((len(tour), 2), np.int32)
    links[tour, 0], links[successors(tour), 1] = successors(tour), tour
    return links


def cycle_of(links: Links) -> Ints:
    """The nodes of the cycle through node 0, in order."""
    nodes = np.empty(len(links), np.int64)
    return nodes[: list_nodes(links, 0, nodes)]


def tour_of(size: int, a: Ints, b: Ints) -> Ints | None:
    """The tour that the edges (a, b) form, or `None` if they form none."""
    ends = np.concatenate((a, b))
    if not (np.bincount(ends, minlength=size) == 2).all():
        return None
    tour = cycle_of(np.concatenate((b, a))[np.argsort(ends)].reshape(size, 2).astype(np.int32))
    return tour if len(tour) == size else None


@kernel
def list_nodes(tour: Links, start: int, nodes: Ints) -> int:
    """List the cycle of `tour` that holds `start`, and return its size."""
    count, before, node = 0, int64(tour[start, 0]), start
    while count == 0 or node != start:
        nodes[count] = node
        count += 1
        before, node = node, tour[np.uint64(node), 0] + tour[np.uint64(node), 1] - before
    return count
