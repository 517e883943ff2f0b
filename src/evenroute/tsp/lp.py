"""What branch and cut asks of an LP solver, and the answer that HiGHS gives."""

from typing import Protocol

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csc_array, vstack

from evenroute.core.arrays import Bools, Floats, Ints
from evenroute.kernels.clock import Deadline
from evenroute.tsp.highs import Highs

PROBE_PIVOTS = 25


class Lp(Protocol):
    """A variable per edge, a row per node that makes its degree 2, and a row per cut.

    Bounds are listed, and probes numbered, for the edges first and then for the cuts.
    """

    def add_edges(self, ends: Ints, costs: Floats, cuts: NDArray[np.int8]) -> None:
        """Add (k, 2) edges, with their (cuts, k) coefficients."""

    def add_cuts(self, cuts: NDArray[np.int8]) -> None:
        """Add rows. Until the next solve gives them bounds, they constrain nothing."""

    def drop(self, edges: Bools, cuts: Bools) -> tuple[Bools, Bools]:
        """Delete those of the marked edges and cuts that the basis can spare, and mark them."""

    def solve(
        self, lower: Floats, upper: Floats, cutoff: float, deadline: Deadline
    ) -> tuple[Floats | None, Floats]:
        """The optimal x within these bounds, and the duals, those of the nodes first.

        x is `None` if the solve ended early. The duals should then prove a bound above `cutoff`,
        unless time ran out or the arithmetic failed.
        """

    def probe(self, index: int, lower: float, upper: float, enough: float, by: Deadline) -> float:
        """How far a few pivots raise the optimum under bounds that cut the solution off."""


class HighsLp:
    """An `Lp` whose sparse factorisation suits any size."""

    def __init__(self, size: int, tolerance: float) -> None:
        self._size = size
        # HiGHS takes no tolerance below 1e-10, so the costs are scaled up to meet its usual one.
        self._scale = min(1e-7 / tolerance, 1e4)
        self._highs = Highs()
        self._highs.add_rows(np.empty((size, 0)), np.full(size, 2.0), np.full(size, 2.0))
        self._objective = 0.0
        self._lower = self._upper = np.empty(0)

    def add_edges(self, ends: Ints, costs: Floats, cuts: NDArray[np.int8]) -> None:
        count = len(costs)
        entries = (np.ones(2 * count), ends.ravel(), np.arange(0, 2 * count + 1, 2))
        matrix = vstack((csc_array(entries, shape=(self._size, count)), csc_array(cuts)))
        self._highs.add_columns(matrix, self._scale * costs, np.zeros(count), np.ones(count))

    def add_cuts(self, cuts: NDArray[np.int8]) -> None:
        self._highs.add_rows(cuts, np.zeros(len(cuts)), np.full(len(cuts), np.inf))

    def drop(self, edges: Bools, cuts: Bools) -> tuple[Bools, Bools]:
        basic_edges, basic_rows = self._highs.basic()
        edges, cuts = edges & ~basic_edges, cuts & basic_rows[self._size :]
        self._highs.drop_columns(np.flatnonzero(edges))
        self._highs.drop_rows(self._size + np.flatnonzero(cuts))
        return edges, cuts

    def solve(
        self, lower: Floats, upper: Floats, cutoff: float, deadline: Deadline
    ) -> tuple[Floats | None, Floats]:
        self._lower, self._upper = lower, upper
        self._limit(np.arange(len(lower)), lower, upper)
        optimal = self._highs.solve(deadline, cutoff=self._scale * cutoff)
        self._objective = self._highs.objective
        if self._objective == np.inf:
            ray = self._highs.ray()
            return None, 1e3 * cutoff * ray / (np.abs(ray).max() or 1.0)
        x, duals = self._highs.solution()
        return x if optimal else None, duals / self._scale

    def probe(self, index: int, lower: float, upper: float, enough: float, by: Deadline) -> float:
        highs, chosen, basis = self._highs, np.array([index]), self._highs.basis
        self._limit(chosen, np.array([lower]), np.array([upper]))
        highs.solve(by, cutoff=self._objective + self._scale * enough, pivots=PROBE_PIVOTS)
        rise = (highs.objective - self._objective) / self._scale
        self._limit(chosen, self._lower[chosen], self._upper[chosen])
        highs.basis = basis
        return rise

    def _limit(self, indices: Ints, lower: Floats, upper: Floats) -> None:
        edges = self._highs.columns
        cut = indices >= edges
        self._highs.set_bounds(indices[~cut], lower[~cut], upper[~cut])
        self._highs.set_row_bounds(indices[cut] - edges + self._size, lower[cut], upper[cut])
