"""The LP relaxation of a graph's tours: which edges and cuts it holds, and what its duals prove.

For any duals y, with each row taken at the bound that the sign of its dual points to, every tour
is at least

    y . bounds + sum over forced edges of r + sum over free edges of min(0, r)

long, where r is an edge's cost less its column times y. This is worked out here over all edges of
the graph, in the LP or not, with the true costs. No tolerance of the LP solver can make it wrong.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from evenroute.core.arrays import Bools, Floats, Ints, Records
from evenroute.kernels.jit import kernel
from evenroute.tsp.bounds import Bounds
from evenroute.tsp.combs import Labels, coefficient, coefficients
from evenroute.tsp.dense_lp import DenseLp
from evenroute.tsp.graph import FORCED, FREE, REMOVED, Graph
from evenroute.tsp.lp import HighsLp, Lp
from evenroute.tsp.min_cut import NOISE
from evenroute.tsp.one_tree import ROUNDING

#: A cut holds everywhere with `side`; a branch may narrow it to `lower` and `upper`. It has gone
#: without a dual for `idle` solves.
_ROW = np.dtype([(name, np.float64) for name in ("side", "lower", "upper", "idle")])
#: Above this many nodes HiGHS is the quicker solver.
DENSE_UP_TO = 400
#: A cut leaves the LP after this many solves without a dual.
_MOST_IDLE = 2
_PRICES_PER_SLICE = 20_000_000


class Priced(NamedTuple):
    """One solve of the LP."""

    #: Safe, for all tours that keep to the states of the edges.
    bound: float
    #: For each edge: turning it against the sign of this adds its size to the bound.
    reduced: Floats
    #: For each edge in the LP; `None` if the solve ended early.
    x: Floats | None


class CutModel:
    """An LP over some of `edges`, whose states the caller changes in place."""

    def __init__(self, bounds: Bounds, graph: Graph) -> None:
        self.bounds, self.edges, self.size = bounds, graph.edges, graph.size
        #: The edges in the LP, and its cuts.
        self.columns: Ints = np.empty(0, np.int64)
        self.labels: Labels = np.empty((0, self.size), np.int16)
        self._rows = np.empty(0, _ROW)
        # The LP counts in mean edges. Noise on its costs breaks ties, which would make it stall;
        # all of it together is a small part of the least improvement that matters.
        length = bounds.lower or bounds.cutoff or 1.0
        self._unit, self._resolution = length / self.size, bounds.resolution(length)
        self._noise = min(1e-4, 0.01 * self._resolution / length)
        self._random = np.random.default_rng(0)
        solver = DenseLp if self.size <= DENSE_UP_TO else HighsLp
        self._lp: Lp = solver(self.size, self._noise / 10)

    def add_edges(self, chosen: Ints) -> None:
        """Put these edges into the LP."""
        edges = self.edges[chosen]
        costs = edges["cost"] / self._unit + self._noise * self._random.random(len(edges))
        ends = np.column_stack((edges["a"], edges["b"])).astype(np.int64)
        self._lp.add_edges(ends, costs, coefficients(self.labels, edges))
        self.columns = np.concatenate((self.columns, chosen))

    def add_cuts(self, labels: Labels, sides: Floats) -> None:
        """Put these cuts into the LP."""
        self._lp.add_cuts(coefficients(labels, self.edges[self.columns]))
        self.labels = np.concatenate((self.labels, labels))
        rows = np.zeros(len(self.labels), _ROW)
        rows[: len(self._rows)], fresh = self._rows, rows[len(self._rows) :]
        fresh["side"], fresh["lower"], fresh["upper"] = sides, sides, np.inf
        self._rows = rows

    def narrow(self, limits: Iterable[tuple[Labels, float, float]]) -> None:
        """Hold the cut of each of these node sets between two limits, and release all others."""
        self._rows["lower"], self._rows["upper"] = self._rows["side"], np.inf
        for nodes, lower, upper in limits:
            if not (found := (self.labels == nodes).all(axis=1)).any():
                self.add_cuts(nodes[None], np.array([2.0]))
            row = self._rows[found.argmax() if found.any() else -1]
            row["lower"], row["upper"] = lower, upper

    def prune(self, useless: Bools) -> tuple[Labels, Floats]:
        """Drop the `useless` edges from the LP, and its idle cuts, which are returned."""
        edges, rows = useless[self.columns], self._rows
        narrowed = (rows["lower"] > rows["side"]) | (rows["upper"] < np.inf)
        cuts = (rows["idle"] >= _MOST_IDLE) & ~narrowed
        if cuts.sum() + edges.sum() / 10 < 5 + self.size / 50:  # Not worth the copying.
            return self.labels[:0], rows["side"][:0]
        edges, cuts = self._lp.drop(edges, cuts)
        dropped = self.labels[cuts], rows["side"][cuts]
        self.columns, self.labels = self.columns[~edges], self.labels[~cuts]
        self._rows = rows[~cuts]
        return dropped

    def forget_removed(self) -> Bools:
        """Renumber the edges without those removed for good. Marks those that are kept."""
        kept: Bools = self.edges["state"] != REMOVED
        kept[self.columns] = True
        self.edges, self.columns = self.edges[kept], (np.cumsum(kept) - 1)[self.columns]
        return kept

    def resolve(self) -> tuple[Floats | None, Floats]:
        """Solve the LP as it stands: x, and the duals in mean edges."""
        bounds, states = self.bounds, self.edges["state"][self.columns]
        target = (bounds.cutoff + 0.05 * self._resolution) / self._unit
        lower = np.concatenate((states == FORCED, self._rows["lower"]))
        upper = np.concatenate((states != REMOVED, self._rows["upper"]))
        return self._lp.solve(lower, upper, target, bounds.deadline)

    def solve(self) -> Priced:
        """Solve the LP, taking in further edges for as long as any would lower it."""
        bounds = self.bounds
        while True:
            x, duals = self.resolve()
            bound, reduced = self._price(np.nan_to_num(duals * self._unit))
            if bound > bounds.cutoff or bounds.deadline.passed:
                return Priced(bound, reduced, None)
            wanted = np.where(self.edges["state"] == FREE, reduced, np.inf)
            wanted[self.edges["state"] == FORCED] = -np.inf
            wanted[self.columns] = np.inf
            missing = np.flatnonzero(wanted < -self._noise * self._unit / 10)
            if not len(missing):
                self._rows["idle"] = (self._rows["idle"] + 1) * (duals[self.size :] < self._noise)
                return Priced(bound, reduced, x)
            self.add_edges(missing[np.argsort(wanted[missing])[: self.size]])

    def support(self, x: Floats) -> Graph:
        """The edges that `x` uses, with its values as their costs."""
        used = x > NOISE / 100
        edges = self.edges[self.columns[used]]
        return Graph.of_edges(self.size, edges["a"], edges["b"], x[used], FREE)

    def probe(self, index: int, lower: float, upper: float, gap: float) -> float:
        """An estimate, at most `gap`, of what new bounds on a column or a cut add to the bound."""
        rise = self._lp.probe(index, lower, upper, gap / self._unit, self.bounds.deadline)
        return min(rise * self._unit, gap)

    def _price(self, duals: Floats) -> tuple[float, Floats]:
        edges, on_nodes, on_cuts = self.edges, duals[: self.size], duals[self.size :]
        sides = np.where(on_cuts > 0, self._rows["lower"], self._rows["upper"])
        active = np.flatnonzero((np.abs(on_cuts) > 1e-13 * self._unit) & (sides < np.inf))
        reduced = edges["cost"] - on_nodes[edges["a"]] - on_nodes[edges["b"]]
        per_slice = 1 + _PRICES_PER_SLICE // len(edges)
        for first in range(0, len(active), per_slice):
            if first and self.bounds.deadline.passed:
                return -np.inf, reduced
            cuts = active[first : first + per_slice]
            _subtract_cuts(self.labels[cuts], on_cuts[cuts], edges, reduced)
        taken = reduced[(edges["state"] == FORCED) | ((edges["state"] == FREE) & (reduced < 0))]
        parts = np.concatenate((2 * on_nodes, on_cuts[active] * sides[active], taken))
        # The columns of a tour add up to at most 3 n in a cut, so this covers each rounding in the
        # reduced costs of any one tour, and those of the sum.
        spread = (
            np.abs(parts).sum() + 3 * self.size * np.abs(on_cuts[active]).sum() + self.bounds.cutoff
        )
        return float(parts.sum() - (len(active) + 64) * ROUNDING * spread), reduced


@kernel
def _subtract_cuts(labels: Labels, duals: Floats, edges: Records, reduced: Floats) -> None:
    for cut in range(len(labels)):
        for e in range(len(edges)):
            a, b = np.uint64(edges[e].a), np.uint64(edges[e].b)
            reduced[e] -= duals[cut] * coefficient(labels[cut, a], labels[cut, b])
