"""One vehicle's route: closed, between two depots, or open."""

import numpy as np
import pytest

from evenroute.core.travel import Travel
from evenroute.kernels.clock import Deadline
from evenroute.kernels.costs import Costs
from evenroute.tsp.route import improve_path, prove_path

ENDS = ["closed", "two depots", "open"]


def checked_length(matrix, found, path, open_end):
    assert sorted(found) == sorted(path)
    assert found[0] == path[0]
    assert open_end or found[-1] == path[-1]
    return matrix[found[:-1], found[1:]].sum()


@pytest.mark.parametrize("ends", ENDS)
def test_routes_match_dynamic_programming(draw, ends, truth):
    for size in range(2, 11):
        matrix = draw(size, 12)
        path = np.random.default_rng(size).permutation(12)[:size]
        path = np.append(path, path[0]) if ends == "closed" else path
        costs, open_end = Costs.of_matrix(matrix), ends == "open"
        shape = {"symmetric": bool((matrix == matrix.T).all()), "open_end": open_end}
        optimum = pytest.approx(truth(matrix, path, open_end), rel=1e-9, abs=0)
        proved, is_best = prove_path(costs, path, effort=1000, deadline=Deadline(), **shape)
        assert is_best
        assert checked_length(matrix, proved, path, open_end) == optimum
        better = improve_path(costs, path, kicks=200, seed=0, deadline=Deadline(), **shape)
        assert checked_length(matrix, better, path, open_end) == optimum


@pytest.mark.parametrize("ends", ENDS)
def test_a_long_route_round_a_circle(ends):
    angles = np.arange(600) * 2 * np.pi / 600
    costs = Costs.of(Travel.checked(np.column_stack((np.cos(angles), np.sin(angles)))))
    path = np.append(0, 1 + np.random.default_rng(0).permutation(598))
    path = np.append(path, [599, 0] if ends == "closed" else [599])
    options = {"symmetric": True, "open_end": ends == "open", "kicks": 100, "seed": 0}
    found = improve_path(costs, path, deadline=Deadline(), **options)
    assert set(np.diff(found) % 600) in ({1}, {599})
    assert (found == improve_path(costs, path, deadline=Deadline(), **options)).all()


def test_without_effort_or_time_nothing_is_claimed():
    costs = Costs.of(Travel.checked(np.random.default_rng(0).random((80, 2))))
    path, shape = np.append(np.arange(80), 0), {"symmetric": True, "open_end": False}
    assert not prove_path(costs, path, effort=1, deadline=Deadline(), **shape)[1]
    assert not prove_path(costs, path, effort=10**6, deadline=Deadline(0), **shape)[1]
    assert (improve_path(costs, path, kicks=9, seed=0, deadline=Deadline(0), **shape) == path).all()


def test_twins_stay_apart_where_their_place_is_a_shortcut():
    matrix = np.full((5, 5), 100.0)
    matrix[:, 3:] = matrix[3:] = 1
    matrix[3:, 3:] = 0
    np.fill_diagonal(matrix, 0)
    path = np.array([0, 1, 2, 3, 4, 0])
    options = {"symmetric": True, "open_end": False, "effort": 100, "deadline": Deadline()}
    found, proved = prove_path(Costs.of_matrix(matrix), path, **options)
    assert (checked_length(matrix, found, path, False), proved) == (104, True)
