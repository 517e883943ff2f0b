"""Find cuts that an LP solution violates, and remember those that have left the LP."""

import numpy as np

from evenroute.core.arrays import Floats, Ints
from evenroute.kernels.clock import Deadline
from evenroute.kernels.rng import new_rng
from evenroute.tsp.blossoms import blossoms
from evenroute.tsp.combs import Labels, certify, left_sides
from evenroute.tsp.graph import Graph
from evenroute.tsp.min_cut import NOISE, light_cuts, partly_shrunk
from evenroute.tsp.tighten import tighten

_POOL_SIZE = 1000
#: A comb must be violated by this much to be worth a row.
_VIOLATION = 0.01
#: Combs that hold by less than this are worth tightening, up to so many from the pool.
_CLOSE, _MOST_FROM_POOL = 0.4, 50
#: No new combs are sought while there are this many subtours, or twice as many cuts in the pool.
_PLENTY = 5
#: How far the graph is shrunk in each attempt. A blossom of a shrunk graph is a comb.
_SHARES = (0.5, 0.7, 0.3, 0.85)


class Separator:
    """Separates for one problem. All its cuts hold at every search node."""

    def __init__(self, size: int, seed: int, deadline: Deadline) -> None:
        self._rng, self._deadline = new_rng(seed), deadline
        self._pool: Labels = np.empty((0, size), np.int16)
        self._pool_sides = np.empty(0)

    def remember(self, labels: Labels, sides: Floats) -> None:
        """Put cuts into the pool, in place of its oldest."""
        if len(sides):
            self._pool = np.concatenate((labels, self._pool))[:_POOL_SIZE]
            self._pool_sides = np.concatenate((sides, self._pool_sides))[:_POOL_SIZE]

    def violated(self, support: Graph, active: Labels, attempts: int) -> tuple[Labels, Floats]:
        """The most violated cuts found, and their right sides. No subtour goes unnoticed.

        `active` are the cuts of the LP, and `attempts` the number of shrunk graphs to try.
        """
        slack = left_sides(self._pool, support.edges) - self._pool_sides
        pooled, subtours = np.flatnonzero(slack < -_VIOLATION), light_cuts(support, 2.0)
        found = [self._pool[pooled], subtours.astype(np.int16)]
        if len(subtours) < _PLENTY and len(pooled) < 2 * _PLENTY:
            close = self._pool[(slack >= -_VIOLATION) & (slack < _CLOSE) & (self._pool_sides > 2)]
            seeds = [active[active.max(axis=1, initial=0) > 1], close[:_MOST_FROM_POOL]]
            found.append(self._combs(support, seeds, attempts))
        labels = np.ascontiguousarray(np.concatenate(found))
        chosen, sides = _most_violated(labels, support)
        if len(taken := pooled[chosen[chosen < len(pooled)]]):
            self._pool = np.delete(self._pool, taken, axis=0)
            self._pool_sides = np.delete(self._pool_sides, taken)
        return labels[chosen], sides

    def _combs(self, support: Graph, seeds: list[Labels], attempts: int) -> Labels:
        for share in _SHARES[:attempts]:
            if not self._deadline.passed:
                small, groups = partly_shrunk(support, share, self._rng)
                seeds.append(blossoms(small, _CLOSE)[:, groups])
        labels = np.ascontiguousarray(np.concatenate(seeds))
        tighten(labels, support, self._rng)
        return labels


def _most_violated(labels: Labels, support: Graph) -> tuple[Ints, Floats]:
    """The distinct valid cuts that are violated most for their size."""
    sides = certify(labels)
    violation = sides - left_sides(labels, support.edges)
    good = np.flatnonzero(violation > np.where(sides == 2, NOISE, _VIOLATION))
    good = good[np.argsort(-violation[good] / sides[good], kind="stable")]
    distinct: dict[bytes, int] = {}
    for cut in good.tolist():
        distinct.setdefault(labels[cut].tobytes(), cut)
    chosen = np.array(list(distinct.values())[: 50 + support.size // 10], np.int64)
    return chosen, sides[chosen]
