"""A tour's LP on our own dual simplex method, which for small problems is far quicker to call."""

import numpy as np
from numpy.typing import NDArray

from evenroute.core.arrays import Bools, Floats, Ints, Records
from evenroute.kernels.clock import Deadline
from evenroute.tsp.lp import PROBE_PIVOTS
from evenroute.tsp.pivots import (
    INFEASIBLE,
    OPTIMAL,
    STOPPED,
    VALUE,
    VARIABLE,
    Tableau,
    combine_rows,
    extend_inverse,
    pivot,
)

_PIVOTS_PER_SLICE = 300
#: A solve that takes more slices than this is cycling, and is given up.
_MOST_SLICES = 200
#: Once the rows are off by this much, the inverse has decayed and is built anew.
_DECAYED = 1e-7


class DenseLp:
    """See `evenroute.tsp.lp.Lp` for what the methods do."""

    def __init__(self, size: int, tolerance: float) -> None:
        self._size, self._tolerance = size, tolerance
        self._costs = np.empty(0)
        self._objective = 0.0
        variables = np.zeros(size, VARIABLE)
        variables["lower"] = variables["upper"] = 2.0
        ends, cuts, nothing = np.empty((0, 2), np.int64), np.empty((0, 0), np.int8), np.empty(0)
        self._now = Tableau(ends, cuts, variables, np.arange(size), nothing, nothing, nothing)
        self._reset()

    def add_edges(self, ends: Ints, costs: Floats, cuts: NDArray[np.int8]) -> None:
        now, count = self._now, len(self._costs)
        self._costs = np.concatenate((self._costs, costs))
        self._now = now._replace(
            ends=np.concatenate((now.ends, ends)),
            cuts=np.concatenate((now.cuts, cuts), axis=1),
            variables=_inserted(now.variables, count, len(costs), side=1.0),
            basis=now.basis + len(costs) * (now.basis >= count),
            alpha=np.empty(len(now.alpha) + len(costs)),
        )

    def add_cuts(self, cuts: NDArray[np.int8]) -> None:
        now, old, added = self._now, len(self._now.basis), len(cuts)
        inverse, lines = np.empty((old + added, old + added)), np.empty((5, old + added))
        inverse[:old, :old], inverse[old:], lines[:, :old] = now.inverse, 0.0, now.lines
        self._now = Tableau(
            now.ends,
            np.concatenate((now.cuts, cuts)),
            _inserted(now.variables, len(now.variables), added, side=0.0),
            np.concatenate((now.basis, len(now.alpha) + np.arange(added))),
            inverse,
            lines,
            np.empty(len(now.alpha) + added),
        )
        extend_inverse(self._now, added, np.empty((old, 2), np.int64))

    def drop(self, edges: Bools, cuts: Bools) -> tuple[Bools, Bools]:
        now, basic = self._now, self._now.variables["side"] == 0
        edges, cuts = edges & ~basic[: len(edges)], cuts & basic[len(basic) - len(cuts) :]
        kept = ~np.concatenate((edges, np.zeros(self._size, np.bool_), cuts))
        places = np.flatnonzero(kept[now.basis])
        self._costs = self._costs[~edges]
        self._now = Tableau(
            now.ends[~edges],
            now.cuts[~cuts].compress(~edges, axis=1),
            now.variables[kept],
            (np.cumsum(kept) - 1)[now.basis[places]],
            now.inverse[kept[len(edges) :]].take(places, axis=1),
            now.lines.take(places, axis=1),
            now.alpha[kept],
        )
        return edges, cuts

    def solve(
        self, lower: Floats, upper: Floats, cutoff: float, deadline: Deadline
    ) -> tuple[Floats | None, Floats]:
        count, variables = len(self._costs), self._now.variables
        # A tour's edges add up to at most 3 n in a cut, which gives each slack two finite bounds.
        for name, limits in (("lower", lower), ("upper", np.minimum(upper, 3.0 * self._size))):
            variables[name][:count] = limits[:count]
            variables[name][count + self._size :] = limits[count:]
        for _ in range(2):
            self._refresh()
            for _ in range(_MOST_SLICES):
                enough = cutoff - self._objective
                outcome, rise = pivot(self._now, _PIVOTS_PER_SLICE, enough, self._tolerance)
                self._objective += rise
                if outcome != STOPPED or rise > enough or deadline.passed:
                    break
            values = self._values()
            if np.abs(self._residual(values)).max() < _DECAYED:
                break
            self._reset()
        ray = -self._now.alpha[count:]
        duals = self._duals()
        if outcome == INFEASIBLE:
            duals += 1e3 * cutoff * ray
        return values[:count] if outcome == OPTIMAL else None, duals

    def probe(self, index: int, lower: float, upper: float, enough: float, by: Deadline) -> float:
        now = self._now
        changing: list[Records] = [array.copy() for array in now[2:]]
        trial = Tableau(now.ends, now.cuts, *changing)
        variable = trial.variables[index + self._size * (index >= len(self._costs))]
        variable["lower"], variable["upper"] = lower, min(upper, 3.0 * self._size)
        return pivot(trial, PROBE_PIVOTS, enough, self._tolerance)[1]

    def _reset(self) -> None:
        """Go back to the basis of all slacks."""
        now = self._now
        count, rows = len(now.ends), len(now.basis)
        now.variables["side"][:count], now.variables["side"][count:] = 1.0, 0.0
        now.variables["reduced"] = 0.0
        self._now = now._replace(
            basis=count + np.arange(rows),
            inverse=-np.eye(rows),
            lines=np.ones((5, rows)),
            alpha=np.empty(count + rows),
        )

    def _duals(self) -> Floats:
        """The duals of the basis, from scratch. (`einsum` keeps BLAS and its threads out.)"""
        costs = np.concatenate((self._costs, np.zeros(len(self._now.basis))))
        return np.asarray(np.einsum("ij,j->i", self._now.inverse, costs[self._now.basis]))

    def _refresh(self) -> None:
        """Put each variable at the bound that its reduced cost asks for; work out the values."""
        now, count = self._now, len(self._costs)
        combine_rows(now, self._duals())
        now.variables["reduced"] = -now.alpha
        reduced, side = now.variables["reduced"], now.variables["side"]
        reduced[:count] += self._costs
        side[side * reduced < -2 * self._tolerance] *= -1
        now.lines[VALUE] = 0.0
        now.lines[VALUE] = -np.einsum("ij,i->j", now.inverse, self._residual(self._values()))
        self._objective = float((self._costs * self._values()[:count]).sum())

    def _values(self) -> Floats:
        variables = self._now.variables
        values = np.where(variables["side"] < 0, variables["upper"], variables["lower"])
        values[self._now.basis] = self._now.lines[VALUE]
        return values

    def _residual(self, values: Floats) -> Floats:
        """A x - s."""
        now, x = self._now, values[: len(self._costs)]
        degrees = np.bincount(now.ends.ravel(), np.repeat(x, 2), self._size)
        return np.concatenate((degrees, np.einsum("ce,e->c", now.cuts, x))) - values[len(x) :]


def _inserted(variables: Records, at: int, count: int, side: float) -> Records:
    """`variables` with `count` new ones at `at`."""
    found = np.zeros(len(variables) + count, VARIABLE)
    found[:at], found[at + count :] = variables[:at], variables[at:]
    found["side"][at : at + count] = side
    return found
