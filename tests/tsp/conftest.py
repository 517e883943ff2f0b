"""Truth that owes nothing to the solver, and problems of every awkward kind."""

import numpy as np
import pytest

from evenroute.tsp import cut_model


def shortest_path(matrix, path, open_end=False):
    """The least length of any order of `path`, by dynamic programming over subsets."""
    stops = np.array(path[1:] if open_end else path[1:-1], int)
    if not len(stops):
        return matrix[path[0], path[-1]]
    bits, among = 1 << np.arange(len(stops)), matrix[np.ix_(stops, stops)]
    best = np.full((2 ** len(stops), len(stops)), np.inf)
    best[bits, np.arange(len(stops))] = matrix[path[0], stops]
    for subset in range(1, len(best)):
        new = np.flatnonzero(subset & bits == 0)
        best[subset | bits[new], new] = (best[subset][:, None] + among[:, new]).min(axis=0)
    return (best[-1] + (0 if open_end else matrix[stops, path[-1]])).min()


def _distances(points):
    return np.linalg.norm(points[:, None] - points, axis=2)


def _clustered(rng, size):
    return _distances(100 * rng.random((4, 2))[rng.integers(4, size=size)] + rng.random((size, 2)))


def _with_gaps(rng, matrix):
    return np.where(rng.random(matrix.shape) < 0.35, np.inf, matrix)


def _both_ways(matrix):
    return np.triu(matrix) + np.triu(matrix, 1).T


KINDS = {
    "plane": lambda rng, n: _distances(rng.random((n, 2))),
    "tiny": lambda rng, n: 1e-9 * _distances(rng.random((n, 2))),
    "huge": lambda rng, n: np.round(1e9 * _distances(rng.random((n, 2)))),
    "clusters": _clustered,
    "duplicates": lambda rng, n: _distances(rng.integers(2 + n // 6, size=(n, 2))),
    "rounded": lambda rng, n: np.round(_distances(12 * rng.random((n, 2)))),
    "zeros": lambda rng, n: _both_ways(1.0 * rng.integers(n // 2 + 1, size=(n, n))),
    "prohibitive": lambda rng, n: np.minimum(_both_ways(_with_gaps(rng, rng.random((n, n)))), 1e15),
    "gaps": lambda rng, n: _both_ways(_with_gaps(rng, rng.random((n, n)))),
    "one-way": lambda rng, n: _distances(rng.random((n, 2))) * (1 + rng.random((n, n)) / 2),
    "one-way ties": lambda rng, n: 1.0 * rng.integers(n // 2 + 1, size=(n, n)),
    "one-way gaps": lambda rng, n: _with_gaps(rng, np.round(100 * rng.random((n, n)))),
}


@pytest.fixture(params=KINDS)
def draw(request):
    """(seed, size) gives a matrix, of each kind in turn."""

    def matrix(seed, size):
        found = KINDS[request.param](np.random.default_rng(seed), size)
        np.fill_diagonal(found, 0.0)
        return found

    return matrix


@pytest.fixture(scope="session")
def truth():
    return shortest_path


@pytest.fixture(params=["held-karp", "cuts", "cuts on HiGHS"])
def method(request, monkeypatch):
    """Each prover, and branch and cut on each of its LP solvers."""
    if request.param.endswith("HiGHS"):
        monkeypatch.setattr(cut_model, "DENSE_UP_TO", 0)
    return request.param.split()[0]
