"""Each row's nearest other rows."""

import numpy as np
from scipy.spatial import KDTree

from evenroute.core.arrays import Floats, Ints
from evenroute.kernels.costs import MATRIX, Costs

_BLOCK_ROWS = 256


def nearest(costs: Costs, count: int) -> Ints:
    """(n, min(count, n - 1)) other rows, nearest first, by the cheaper of the two directions."""
    size = costs.size
    count = min(count, size - 1)
    if count <= 0:
        return np.empty((size, 0), np.int64)
    if costs.rule == MATRIX:
        firsts = range(0, size, _BLOCK_ROWS)
        found = np.vstack([_nearest_in_block(costs, first, count + 1) for first in firsts])
    else:
        found = _nearest_points(costs.points, count + 1)
    # Among equal points a row need not come first in its own list, or be in it at all.
    itself = found == np.arange(size)[:, None]
    itself[:, -1] |= ~itself.any(axis=1)
    return np.reshape(found[~itself], (size, count))


def _nearest_points(points: Floats, count: int) -> Ints:
    """A k-d tree is quadratic on equal points, so a crowd of them lists its own members in turn."""
    order = np.lexsort(points.T)
    starts = np.flatnonzero(np.append(True, np.diff(points[order], axis=0).any(axis=1)))
    sizes = np.diff(starts, append=len(points))
    first, size = np.repeat(starts, sizes), np.repeat(sizes, sizes)
    rank, crowded = np.arange(len(points)) - first, size >= count
    found = np.empty((len(points), count), np.int64)
    turns = (rank[crowded, None] + np.arange(count)) % size[crowded, None]
    found[order[crowded]] = order[first[crowded, None] + turns]
    indexed, others = np.sort(order[rank < count]), np.sort(order[~crowded])
    found[others] = indexed[KDTree(points[indexed]).query(points[others], count)[1]]
    return found


def _nearest_in_block(costs: Costs, first: int, count: int) -> Ints:
    rows = slice(first, first + _BLOCK_ROWS)
    block = np.minimum(costs.matrix[rows], costs.matrix[:, rows].T)
    chosen = np.argpartition(block, count - 1, axis=1)[:, :count]
    order = np.argsort(np.take_along_axis(block, chosen, axis=1), axis=1, kind="stable")
    return np.take_along_axis(chosen, order, axis=1)
