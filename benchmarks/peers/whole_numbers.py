"""A problem in the whole numbers that the peers need."""

import numpy as np

from evenroute import Problem

#: The longest leg becomes this, so rounding moves a leg by at most 0.0005% of it.
RESOLUTION = 100_000


def leg_lengths(problem: Problem) -> np.ndarray:
    """(n, n): travel, plus half the service at either end, which keeps the matrix symmetric."""
    rows = np.arange(len(problem.ids))
    legs = np.array([problem.travel.between(row, rows) for row in rows]) * problem.pace[0]
    legs += (problem.service[:, None] + problem.service) / 2
    np.fill_diagonal(legs, 0)
    return np.rint(legs * (RESOLUTION / legs.max())).astype(np.int64)


def loads(problem: Problem) -> list[tuple[list[int], int]]:
    """For the capacity and the stop cap, where set: each row's load, and the limit."""
    found = []
    if np.isfinite(capacity := problem.capacity[0, 0]):
        demand = problem.demand[:, 0]
        assert (demand == np.floor(demand)).all(), "the peers need whole demands"
        found.append((demand.astype(int).tolist(), int(capacity)))
    if (max_stops := problem.vehicles[0].max_stops) is not None:
        found.append(([0] + [1] * len(problem.stops), max_stops))
    return found


def with_idle(routes: list[list[int]], problem: Problem) -> list[list[int]]:
    """`routes`, and an empty one for each vehicle left over."""
    return routes + [[] for _ in range(len(problem.vehicles) - len(routes))]
