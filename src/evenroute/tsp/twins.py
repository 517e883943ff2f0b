"""Stops at one and the same place, which some best tour visits in a row.

Solving for one of each spares the provers from ruling out every order of equal length. It is only
sound where no detour by way of the place is a shortcut, so rounded distances are left alone and a
matrix is checked.
"""

from typing import NamedTuple

import numpy as np

from evenroute.core.arrays import Floats, Ints
from evenroute.kernels.costs import EXACT, MATRIX, SPHERE, Costs

#: The check takes cubic time at worst.
_MAX_MATRIX_ROWS = 500


class Twins(NamedTuple):
    """`path` keeps the first stop at each place; `others` lists the rest by that stop's row."""

    path: Ints
    others: dict[int, list[int]]

    @classmethod
    def among(cls, costs: Costs, path: Ints, open_end: bool) -> "Twins":
        """Find the twins among the stops of `path`; its fixed ends are never any."""
        stops = np.arange(1, len(path) - (not open_end))
        leader = np.arange(len(path))
        if costs.rule in (EXACT, SPHERE):
            places = costs.points[path[stops]].view("V24").ravel()
            _, firsts, groups = np.unique(places, return_index=True, return_inverse=True)
            leader[stops] = stops[firsts[groups]]
        elif costs.rule == MATRIX and len(path) <= _MAX_MATRIX_ROWS:
            _join_equal_rows(costs.matrix[np.ix_(path, path)], stops, leader)
        kept = leader == np.arange(len(path))
        others: dict[int, list[int]] = {}
        for first, row in zip(path[leader[~kept]].tolist(), path[~kept].tolist(), strict=True):
            others.setdefault(first, []).append(row)
        return cls(path[kept], others)

    def restore(self, path: Ints) -> Ints:
        """A new order of `self.path`, with the other twins put back."""
        if not self.others:
            return path
        return np.array([r for row in path.tolist() for r in (row, *self.others.get(row, ()))])


def _join_equal_rows(matrix: Floats, stops: Ints, leader: Ints) -> None:
    for stop in stops[(matrix[stops] == 0).sum(axis=1) > 1]:
        if leader[stop] != stop:
            continue
        out, back = matrix[stop], matrix[:, stop]
        near = stops[(out[stops] == 0) & (stops > stop)]
        near = near[(matrix[near] == out).all(axis=1) & (back == matrix[:, near].T).all(axis=1)]
        if len(near) and (matrix <= back[:, None] + out).all():
            leader[near] = stop
