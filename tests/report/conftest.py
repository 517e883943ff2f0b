import numpy as np
import pytest

from evenroute import Plan
from evenroute.core.check import measure


@pytest.fixture(scope="session")
def dealt():
    """A plan that deals the stops out in order, with no search."""

    def deal(problem, unserved=(), **fields):
        shares = np.array_split(np.setdiff1d(problem.stops, unserved), len(problem.vehicles))
        routes = tuple(measure(problem, k, stops) for k, stops in enumerate(shares))
        return Plan(problem, routes, unserved=unserved, **fields)

    return deal
