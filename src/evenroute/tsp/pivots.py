"""The dual simplex method for a tour's LP, on an explicit inverse of the basis.

The rows are  A x - s = 0:  first one per node, with s = 2, then the cuts, with s within bounds.
Variables are numbered edges first, then the s. Every variable has two finite bounds, so any basis
is dual feasible once each of the others sits at the right one, and no first phase is needed.
With a few hundred rows the inverse fits the cache, and a pivot is one vectorised pass over it.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenroute.core.arrays import Floats, Ints, Records
from evenroute.kernels.jit import helper, kernel
from evenroute.tsp.circuit import NONE

#: `side` is 1 at the lower bound, -1 at the upper bound, and 0 in the basis.
VARIABLE = np.dtype([(name, np.float64) for name in ("lower", "upper", "reduced", "side")])
OPTIMAL, STOPPED, INFEASIBLE = range(3)
#: The rows of `Tableau.lines`. All but the first two are scratch.
VALUE, WEIGHT, _ROW, _COLUMN, _TAU = range(5)

_ZERO = 1e-11
_FEASIBLE = 1e-8
_PIVOT = 1e-6


class Tableau(NamedTuple):
    """An LP with m rows and k edges, and a basis."""

    #: (k, 2): the nodes of each edge.
    ends: Ints
    #: (cuts, k).
    cuts: NDArray[np.int8]
    #: (k + m,).
    variables: Records
    #: (m,): the variable at each place of the basis.
    basis: Ints
    #: (m, m): `inverse[i]` is the column of the inverse that belongs to row i.
    inverse: Floats
    #: (5, m): each basic variable's value, its steepest-edge weight, and scratch.
    lines: Floats
    #: (k + m,): the latest pivot row.
    alpha: Floats


@helper
def _add_scaled(target: Floats, source: Floats, factor: float) -> None:
    for i in range(len(target)):
        target[i] += factor * source[i]


@kernel
def combine_rows(tableau: Tableau, weights: Floats) -> None:
    """alpha = weights' [A, -I]."""
    ends, cuts, alpha = tableau.ends, tableau.cuts, tableau.alpha
    for e in range(len(ends)):
        alpha[e] = weights[np.uint64(ends[e, 0])] + weights[np.uint64(ends[e, 1])]
    for cut in range(len(cuts)):
        weight = weights[len(weights) - len(cuts) + cut]
        if weight != 0:
            for e in range(len(ends)):
                alpha[e] += weight * cuts[cut, e]
    for row in range(len(weights)):
        alpha[len(ends) + row] = -weights[row]


@helper
def _leaving(tableau: Tableau) -> tuple[int, float]:
    """The place in the basis with the steepest infeasibility, and by how much it is too high."""
    chosen, excess, best = NONE, 0.0, 0.0
    for place in range(len(tableau.basis)):
        variable, value = tableau.variables[tableau.basis[place]], tableau.lines[VALUE, place]
        off = value - variable.upper if value > variable.upper else 0.0
        off = value - variable.lower if value < variable.lower else off
        if off * off > best * tableau.lines[WEIGHT, place] + _FEASIBLE * _FEASIBLE:
            chosen, excess, best = place, off, off * off / tableau.lines[WEIGHT, place]
    return chosen, excess


@helper
def _entering(tableau: Tableau, tolerance: float) -> int:
    """Harris's ratio test: of the variables that block the dual step first, the largest pivot."""
    variables, alpha = tableau.variables, tableau.alpha
    chosen, reach, largest = NONE, np.inf, _PIVOT
    for j in range(len(alpha)):
        rate, room = variables[j].side * alpha[j], variables[j].side * variables[j].reduced
        movable = variables[j].lower < variables[j].upper
        if (rate > _PIVOT) & movable & (room + tolerance < reach * rate):
            chosen, reach, largest = j, (room + tolerance) / rate, rate
    for j in range(len(alpha)):
        rate, room = variables[j].side * alpha[j], variables[j].side * variables[j].reduced
        movable = variables[j].lower < variables[j].upper
        if (rate > largest) & movable & (room <= reach * rate):
            chosen, largest = j, rate
    return chosen


@helper
def _solve_column(tableau: Tableau, j: int) -> None:
    """Express the column of variable `j` in the basis."""
    column, edges, cuts = tableau.lines[_COLUMN], len(tableau.ends), len(tableau.cuts)
    for place in range(len(column)):
        column[place] = 0.0
    for row in range(len(column)):
        cut = row - len(column) + cuts
        if j >= edges:
            entry = -1.0 * (row == j - edges)
        elif cut >= 0:
            entry = 1.0 * tableau.cuts[cut, j]
        else:
            entry = 1.0 * (row == tableau.ends[j, 0] or row == tableau.ends[j, 1])
        if entry != 0:
            _add_scaled(column, tableau.inverse[row], entry)


@helper
def _exchange(tableau: Tableau, place: int, step: float) -> None:
    """Update the inverse, the values and the weights (Forrest and Goldfarb, 1992)."""
    lines = tableau.lines
    column, tau, pivot, norm = lines[_COLUMN], lines[_TAU], lines[_COLUMN, place], 0.0
    for i in range(len(tau)):
        tau[i] = 0.0
    for row in range(len(tau)):
        entry, line = lines[_ROW, row], tableau.inverse[row]
        factor = entry / pivot
        if entry != 0:
            norm += entry * entry
            for i in range(len(tau)):
                tau[i] += entry * line[i]
                line[i] -= factor * column[i]
        line[place] = factor
    for i in range(len(tau)):
        ratio = column[i] / pivot
        weight = lines[WEIGHT, i] + ratio * (ratio * norm - 2 * tau[i])
        lines[WEIGHT, i] = weight if weight > 1e-4 else 1e-4
        lines[VALUE, i] -= step * column[i]
    lines[WEIGHT, place] = norm / (pivot * pivot)


@kernel
def pivot(tableau: Tableau, most: int, enough: float, tolerance: float) -> tuple[int, float]:
    """Pivot `most` times, or until the objective has risen by `enough`: the outcome and the rise.

    If the rows are infeasible, the last m entries of alpha are a ray of the duals.
    """
    variables, alpha, lines, rise = tableau.variables, tableau.alpha, tableau.lines, 0.0
    for _ in range(most):
        place, excess = _leaving(tableau)
        if place == NONE:
            return OPTIMAL, rise
        sign = 1.0 if excess > 0 else -1.0
        for row in range(len(tableau.basis)):
            entry = tableau.inverse[row, place]
            lines[_ROW, row] = sign * entry if abs(entry) > _ZERO else 0.0
        combine_rows(tableau, lines[_ROW])
        j = _entering(tableau, tolerance)
        if j == NONE:
            return INFEASIBLE, np.inf
        entering, leaving = variables[j], variables[tableau.basis[place]]
        length = entering.reduced / alpha[j] if entering.reduced * alpha[j] > 0 else 0.0
        for other in range(len(alpha)):
            variables[other].reduced -= length * alpha[other]
        for row in range(len(tableau.basis)):
            lines[_ROW, row] *= sign
        _solve_column(tableau, j)
        step = excess / lines[_COLUMN, place]
        _exchange(tableau, place, step)
        lines[VALUE, place] = step + (entering.lower if entering.side > 0 else entering.upper)
        tableau.basis[place], entering.side, entering.reduced, leaving.side = j, 0.0, 0.0, -sign
        rise += length * abs(excess)
        if rise > enough:
            break
    return STOPPED, rise


@kernel
def extend_inverse(tableau: Tableau, added: int, places: Ints) -> None:
    """Complete the inverse for the last `added` cuts, whose slacks are basic."""
    inverse, old = tableau.inverse, len(tableau.basis) - added
    for new in range(added):
        cut, count = tableau.cuts[len(tableau.cuts) - added + new], 0
        for place in range(old):
            j = tableau.basis[place]
            if j < len(cut) and cut[j]:
                places[count, 0], places[count, 1] = place, cut[j]
                count += 1
        norm = 1.0
        for row in range(old):
            total = 0.0
            for i in range(count):
                total += places[i, 1] * inverse[row, np.uint64(places[i, 0])]
            inverse[row, old + new] = total
            norm += total * total
        inverse[old + new, old + new], tableau.lines[WEIGHT, old + new] = -1.0, norm
