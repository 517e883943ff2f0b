"""Serve stops that share a door in one visit, where a route that passes it twice ties."""

from collections.abc import Sequence

import numpy as np

from evenroute.core.check import measure
from evenroute.core.problem import Problem


def door_by_door(problem: Problem, k: int, route: Sequence[int]) -> Sequence[int]:
    """`route` with each door's stops at its first visit, unless that would be longer."""
    travel, rows = problem.travel, np.array(route, np.int64)
    if travel.matrix is not None:
        first = np.array([(travel.matrix[row, rows] == 0).argmax() for row in rows])
    else:
        places = travel.latlon if travel.coords is None else travel.coords
        assert places is not None
        _, firsts, door = np.unique(places[rows] @ [1, 1j], return_index=True, return_inverse=True)
        first = firsts[door]
    if (np.diff(first) >= 0).all():
        return route
    grouped: list[int] = rows[np.argsort(first, kind="stable")].tolist()
    tie = measure(problem, k, grouped).length <= measure(problem, k, route).length * (1 + 1e-14)
    return grouped if tie else route
