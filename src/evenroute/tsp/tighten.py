"""Local search on combs: move nodes between their sets until the LP solution violates them more."""

import numpy as np
from numpy.typing import NDArray

from evenroute.core.arrays import Ints, Records
from evenroute.kernels.jit import helper, int64, kernel
from evenroute.kernels.rng import Rng, below
from evenroute.tsp.combs import Labels, coefficient
from evenroute.tsp.graph import Graph
from evenroute.tsp.min_cut import NOISE

_MARK = np.dtype([(name, np.int32) for name in ("stack", "waiting", "drifts", "best")])
#: To get off plateaus, each node may make this many moves that raise the left side a little.
_DRIFTS, _UPHILL = 2, 0.1


def tighten(labels: Labels, support: Graph, rng: Rng) -> None:
    """Change each comb in place for one whose left side on `support` is no higher."""
    size = support.size
    counts = np.empty(2 * size + 2, np.int64)
    _tighten(labels, support, np.zeros(size, _MARK), counts, rng)


@helper
def _load(support: Graph, comb: NDArray[np.int16], node: int, label: int) -> float:
    """What the edges at `node` would add to the left side if it had `label`."""
    total = 0.0
    for i in range(support.first[node], support.first[node + 1]):
        arc = support.arcs[np.uint64(i)]
        total += arc.cost * coefficient(label, int64(comb[np.uint64(arc.to)]))
    return total


@helper
def _best_move(support: Graph, comb: NDArray[np.int16], node: int) -> tuple[int, float]:
    """The best other label for `node`, taken wholly or in part from a neighbour; and the change."""
    own = int64(comb[node])
    best, least = own, np.inf
    for i in range(support.first[node], support.first[node + 1]):
        differ = own ^ comb[np.uint64(support.arcs[np.uint64(i)].to)]
        for part in range(3 if differ > 1 and differ & 1 else 1 if differ else 0):
            label = own ^ (differ if part == 0 else 1 if part == 1 else differ - 1)
            load = _load(support, comb, node, label)
            if load < least:
                best, least = label, load
    return best, least - _load(support, comb, node, own)


@helper
def _wait(marks: Records, node: int, waiting: int) -> int:
    if marks[node].waiting:
        return waiting
    marks[node].waiting, marks[waiting].stack = 1, node
    return waiting + 1


@helper
def _descend(
    support: Graph, comb: NDArray[np.int16], marks: Records, counts: Ints, rng: Rng
) -> None:
    waiting, change, least = 0, 0.0, 0.0
    for e in range(len(support.edges)):
        a, b = int64(support.edges[e].a), int64(support.edges[e].b)
        if comb[a] != comb[b]:
            waiting = _wait(marks, b, _wait(marks, a, waiting))
    while waiting:
        pick = below(rng, waiting)
        waiting -= 1
        node, marks[pick].stack = int64(marks[pick].stack), marks[waiting].stack
        marks[node].waiting = 0
        if comb[node] > 1 and counts[comb[node]] == 1:  # The last of one half of a tooth stays.
            continue
        label, step = _best_move(support, comb, node)
        if step > (_UPHILL if marks[node].drifts else -NOISE):
            continue
        marks[node].drifts -= step > -NOISE
        counts[comb[node]] -= 1
        counts[label] += 1
        comb[node] = label
        for i in range(support.first[node], support.first[node + 1]):
            waiting = _wait(marks, int64(support.arcs[i].to), waiting)
        change += step
        if change < least - NOISE:
            least = change
            for other in range(len(comb)):
                marks[other].best = comb[other]


@kernel
def _tighten(labels: Labels, support: Graph, marks: Records, counts: Ints, rng: Rng) -> None:
    for cut in range(len(labels)):
        comb = labels[cut]
        for label in range(len(counts)):
            counts[label] = 0
        for node in range(len(comb)):
            counts[comb[node]] += 1
            marks[node].best, marks[node].drifts = comb[node], _DRIFTS
        _descend(support, comb, marks, counts, rng)
        for node in range(len(comb)):
            comb[node] = marks[node].best
