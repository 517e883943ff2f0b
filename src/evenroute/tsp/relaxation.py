"""The Held-Karp bound on all tours of a circuit, reached on a sparse graph that grows as needed."""

import numpy as np

from evenroute.core.arrays import Floats, Records
from evenroute.tsp.ascent import Ascent
from evenroute.tsp.bounds import Bounds
from evenroute.tsp.candidates import listed
from evenroute.tsp.circuit import NONE, successors
from evenroute.tsp.graph import Graph
from evenroute.tsp.links import tour_of
from evenroute.tsp.marginal import marginal_costs

#: No prover is started on more edges than this, which keeps memory under 1 GB.
MAX_EDGES = 1_000_000
_NEW_EDGES = 5
#: The graph is complete enough once the edges outside it cost the bound less than this share.
_SETTLED = 1e-4
_COLD, _WARM = 0.25, 0.05


class Relaxation:
    """Raises `bounds` by the ascent. The graph starts as `candidates` and the best tour."""

    def __init__(self, bounds: Bounds, candidates: Records, multipliers: Floats | None) -> None:
        self.bounds = bounds
        self.graph = Graph.of_pairs(bounds.circuit, bounds.tour, successors(bounds.tour))
        self._grow(candidates)
        #: Each node's edges of least marginal cost, which optimal tours seldom leave.
        self.promising = candidates
        self._bound = self._shortfall = 0.0
        self._step = _COLD
        #: The highest true bound so far, and its multipliers.
        self._record = -np.inf, np.zeros(self.graph.size)
        # An open end is next to every node. A high multiplier keeps it from being their hub.
        plain = bounds.length * (bounds.circuit.nodes["row"] == NONE)
        # The clusters that guide the ascent come from the true spanning tree, so find it first.
        self.ascent = Ascent.on(self.graph, plain)
        self._price(0)
        self.ascent = Ascent.on(self.graph, plain)
        if multipliers is not None:
            plain_bound, self.ascent.best[:] = self._record[0], multipliers
            self._price(0)
            self._step = _WARM if self._record[0] > plain_bound else _COLD
            self.ascent.best[:] = self._record[1]

    def tighten(self, steps: int, rounds: int) -> None:
        """Alternate `steps` steps of ascent with a pass over all pairs, up to `rounds` times."""
        for round_ in range(rounds):
            if self.bounds.done:
                return
            self._price(steps)
            if self._shortfall > _SETTLED * abs(self._bound):
                self._price(0)  # The new edges alone win back most of the shortfall.
            elif round_ or self._step == _WARM:
                break
            self._step = _WARM if self._lost < 0.02 * self._record[0] else _COLD
        if self._lost > 10 * _SETTLED * self._record[0] and not self.bounds.done:
            self.ascent.best[:] = self._record[1]  # The sparse graph has led the ascent astray.
            self._price(0)

    @property
    def _lost(self) -> float:
        return self._record[0] - (self._bound - self._shortfall)

    def survivors(self) -> Graph | None:
        """All edges that a tour up to the cutoff can use. `None` if too many, or out of time."""
        bounds, ascent, size = self.bounds, self.ascent, self.graph.size
        room = min(size * size // 2, MAX_EDGES)
        found = marginal_costs(
            bounds.circuit, ascent.tree, ascent.best, bounds.deadline,
            within=bounds.cutoff - (self._bound - self._shortfall), room=room,
        )  # fmt: skip
        if found is None or len(found.pairs) == room:
            return None
        return Graph.of_pairs(bounds.circuit, *found.pairs.T)

    def _price(self, steps: int) -> None:
        """Ascend, then turn the sparse graph's bound into a true one and add the edges missed."""
        bounds, ascent = self.bounds, self.ascent
        enough = bounds.cutoff + 1e-12 * bounds.length
        self._bound = ascent.run(
            self.graph, steps, bounds.deadline, first=self._step, enough=enough
        )
        chosen = self.graph.edges[ascent.tree["edge"]]
        if (tour := tour_of(self.graph.size, chosen["a"], chosen["b"])) is not None:
            bounds.offer(tour)
        found = marginal_costs(
            bounds.circuit, ascent.tree, ascent.best, bounds.deadline, count=_NEW_EDGES
        )
        self._shortfall = np.inf if found is None else found.shortfall
        if found is not None:
            bounds.raise_to(self._bound - found.shortfall)
            self.promising = found.best
            if self._lost < 0:
                self._record = self._bound - found.shortfall, ascent.best.copy()
            if found.shortfall > _SETTLED / 10 * abs(self._bound):
                self._grow(found.best)

    def _grow(self, table: Records) -> None:
        edges, own = self.graph.edges, np.repeat(np.arange(len(table)), table.shape[1])
        a, b = np.append(edges["a"], own), np.append(edges["b"], listed(table))
        self.graph = Graph.of_pairs(self.bounds.circuit, a, b)
