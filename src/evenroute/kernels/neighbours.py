"""Each row's nearest other rows."""

import numpy as np
from scipy.spatial import KDTree

from evenroute.core.arrays import Ints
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
        found = np.asarray(KDTree(costs.points).query(costs.points, count + 1)[1], np.int64)
    # Among equal points a row need not come first in its own list, or be in it at all.
    itself = found == np.arange(size)[:, None]
    itself[:, -1] |= ~itself.any(axis=1)
    return found[~itself].reshape(size, count)


def _nearest_in_block(costs: Costs, first: int, count: int) -> Ints:
    rows = slice(first, first + _BLOCK_ROWS)
    block = np.minimum(costs.matrix[rows], costs.matrix[:, rows].T)
    chosen = np.argpartition(block, count - 1, axis=1)[:, :count]
    order = np.argsort(np.take_along_axis(block, chosen, axis=1), axis=1, kind="stable")
    return np.take_along_axis(chosen, order, axis=1)
