"""Subgradient ascent on the Held-Karp multipliers.

The subgradient is g[v] = degree[v] - 2. A plain step along it crawls on clustered points, where
all multipliers of a cluster must move together by the distance to the next cluster. So the step
is P g, with

    P = sum over single-linkage clusters C of  width(C) * 1_C 1_C',

where width(C) is how far C lies from the rest, less the longest link inside it. Single nodes are
clusters too. P is positive definite, costs O(n) to apply, and carries the unit of length: step
sizes are pure numbers, which suit any scale and density.
"""

from typing import NamedTuple

import numpy as np

from evenroute.core.arrays import Bools, Floats, Ints, Records
from evenroute.kernels.clock import Deadline
from evenroute.kernels.jit import helper, kernel
from evenroute.tsp.graph import Graph
from evenroute.tsp.one_tree import minimum_one_tree, new_tree

#: The first n are the nodes; each later one joins two earlier ones.
_CLUSTER = np.dtype(
    [("parent", np.int64), ("width", np.float64), ("sum", np.float64), ("drift", np.float64)]
)
_PACE = np.dtype([("step", np.float64), ("decay", np.float64), ("bound", np.float64)])

_MOMENTUM = 0.7
#: One cluster's share of a step is cut off here, or a sudden hub would throw it far away.
_PULL = 1.0
_EDGE_VISITS_PER_SLICE = 1_000_000


class Ascent(NamedTuple):
    """The state of an ascent. `best` holds the multipliers of the highest bound so far."""

    best: Floats
    trial: Floats
    #: The minimum 1-tree of the latest trial; of `best`, once `run` has returned.
    tree: Records
    clusters: Records
    pace: Records

    @classmethod
    def on(cls, graph: Graph, multipliers: Floats | None = None) -> "Ascent":
        """An ascent for the connected `graph` and others like it.

        It starts from `multipliers`, or zeros, and takes its clusters from their spanning tree.
        """
        size = graph.size
        clusters, tree = np.zeros(2 * size - 1, _CLUSTER), new_tree(size)
        best = np.zeros(size) if multipliers is None else np.array(multipliers, np.float64)
        if minimum_one_tree(graph, best, tree) < np.inf:
            links, costs = graph.edges[tree["edge"][1:]], graph.edges["cost"]
            unit = links["cost"].max() or costs.min(where=costs > 0, initial=costs.max()) or 1.0
            _cluster(links[np.argsort(links["cost"])], unit, clusters, np.arange(2 * size - 1))
        return cls(best, best.copy(), tree, clusters, np.zeros(1, _PACE))

    def widest_clusters(self, count: int) -> Bools:
        """(count, n): the clusters of several nodes that lie furthest from the rest."""
        size, parents = len(self.best), self.clusters["parent"]
        chosen = size + np.argsort(-self.clusters["width"][size:-1])[:count]
        inside = np.arange(len(parents))[:, None] == chosen
        for cluster in range(len(parents) - 2, -1, -1):
            inside[cluster] |= inside[parents[cluster]]
        return np.ascontiguousarray(inside[:size].T)

    def run(
        self,
        graph: Graph,
        steps: int,
        deadline: Deadline,
        *,
        first: float = 0.25,
        enough: float = np.inf,
    ) -> float:
        """Take `steps` steps from `best`, in sizes that fall from `first` to first / steps.

        The default suits a start from zeros; good multipliers want about 0.05.
        Returns the bound on the tours of `graph`; it stops early if that passes `enough`.
        """
        begin(self, first, max(steps, 1) ** (-1 / max(steps, 1)))
        per_slice = 1 + _EDGE_VISITS_PER_SLICE // (len(graph.edges) + 10 * graph.size)
        for done in range(0, steps, per_slice):
            if climb(graph, self, min(per_slice, steps - done), enough) or deadline.passed:
                break
        return minimum_one_tree(graph, self.best, self.tree)


@kernel
def _cluster(links: Records, unit: float, clusters: Records, leader: Ints) -> None:
    """Join the nodes along the spanning tree `links`, which is sorted by cost."""
    size = len(links) + 1
    for i in range(size - 1):
        clusters[size + i].sum = links[i].cost  # For now, the level at which it forms.
        for top in (links[i].a, links[i].b):
            while leader[top] != top:
                leader[top] = leader[leader[top]]
                top = leader[top]
            leader[top] = clusters[top].parent = size + i
    clusters[-1].drift = unit
    for c in range(len(clusters) - 2, -1, -1):
        own, above = clusters[c], clusters[clusters[c].parent]
        # A node at no distance from another takes the nearest level that is not zero.
        own.drift = above.sum if above.sum > 0 else above.drift
        own.width = own.drift if c < size else above.sum - own.sum


@kernel
def begin(ascent: Ascent, step: float, decay: float) -> None:
    """Start again from `best`, with a step size that shrinks by the factor `decay` each time."""
    pace = ascent.pace[0]
    pace.step, pace.decay, pace.bound = step, decay, -np.inf
    for node in range(len(ascent.best)):
        ascent.trial[node], ascent.clusters[node].drift = ascent.best[node], 0.0


@helper
def _move(ascent: Ascent) -> None:
    """Add step * P * (the subgradient, smoothed over time) to the trial multipliers."""
    clusters, size = ascent.clusters, len(ascent.trial)
    for node in range(size):
        own = clusters[node]
        own.drift = _MOMENTUM * own.drift + (1 - _MOMENTUM) * (ascent.tree[node].degree - 2)
        own.sum = own.drift
    for c in range(size, len(clusters)):
        clusters[c].sum = 0.0
    for c in range(len(clusters) - 1):
        clusters[np.uint64(clusters[c].parent)].sum += clusters[c].sum
    clusters[-1].sum = 0.0
    for c in range(len(clusters) - 2, -1, -1):
        own = clusters[c]
        pull = _PULL if own.sum > _PULL else -_PULL if own.sum < -_PULL else own.sum
        own.sum = own.width * pull + clusters[np.uint64(own.parent)].sum
    for node in range(size):
        ascent.trial[node] += ascent.pace[0].step * clusters[node].sum


@kernel
def climb(graph: Graph, ascent: Ascent, steps: int, enough: float) -> bool:
    """Take `steps` more steps. True if the bound passed `enough` or the 1-tree is a tour."""
    pace = ascent.pace[0]
    for _ in range(steps):
        bound = minimum_one_tree(graph, ascent.trial, ascent.tree)
        if bound == np.inf:
            pace.bound = bound
            return True
        is_tour = True
        for node in range(len(ascent.tree)):
            is_tour &= ascent.tree[node].degree == 2
            graph.edges[np.uint64(ascent.tree[node].edge)].uses += 1
        if bound > pace.bound or is_tour:
            pace.bound = bound
            for node in range(len(ascent.best)):
                ascent.best[node] = ascent.trial[node]
        if is_tour or bound > enough:
            return True
        _move(ascent)
        pace.step *= pace.decay
    return False
