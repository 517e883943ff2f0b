"""What "optimal" and the lower bound claim is true."""

import numpy as np
import pytest

from evenroute import InputError, solve_tsp
from evenroute.kernels.clock import Deadline
from evenroute.tsp import cut_model, held_karp
from evenroute.tsp.dense_lp import DenseLp


def length_of(matrix, order):
    assert sorted(order) == list(range(len(matrix)))
    return matrix[order, np.roll(order, -1)].sum()


def assert_proved(tour, matrix, optimum):
    assert (tour.status, tour.stopped_by, tour.gap) == ("optimal", "finished", 0)
    assert tour.length == pytest.approx(length_of(matrix, tour.order), rel=1e-12, abs=0)
    assert tour.length == pytest.approx(optimum, rel=1e-9, abs=0)
    for moment in tour.history:
        assert moment.lower_bound <= optimum * (1 + 1e-9)


def test_provers_match_dynamic_programming_from_poor_tours(draw, method, truth):
    for seed, size in enumerate([1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12]):
        matrix = draw(seed, size)
        optimum = truth(matrix, [*range(size), 0])
        options = {"matrix": matrix, "method": method, "start": range(size), "improve": False}
        if np.isinf(optimum):
            with pytest.raises(InputError, match=r"no tour|No tour exists \(proved\)"):
                solve_tsp(**options)
        else:
            assert_proved(solve_tsp(**options), matrix, optimum)


def test_provers_agree_with_and_without_the_tour_search(draw, method):
    for seed in range(3):
        matrix = draw(seed, 28)
        optimum = solve_tsp(matrix=matrix).length
        alone = solve_tsp(matrix=matrix, method=method, start=range(28), improve=False)
        assert_proved(alone, matrix, optimum)


@pytest.mark.parametrize("seed", range(3))
def test_provers_agree_where_they_must_branch(seed, method):
    points = np.random.default_rng(seed).random((75, 2))
    matrix = np.linalg.norm(points[:, None] - points, axis=2)
    optimum = solve_tsp(points, method="held-karp").length
    assert_proved(solve_tsp(points, method=method, improve=False), matrix, optimum)


def tetrahedron(side):
    """Points along the six edges of a flattened tetrahedron, where the 1-tree bound is weak."""
    corners = np.array([[0, 0], [2, 0], [1, 3**0.5], [1, 3**-0.5]])
    shares = np.arange(1, side)[:, None] / side
    lines = [a + shares * (b - a) for i, a in enumerate(corners) for b in corners[:i]]
    return 1000 * np.vstack([corners, *lines])


def test_a_wide_gap_is_closed_in_stages_and_by_branching(method, monkeypatch):
    monkeypatch.setattr(held_karp, "_FIRST_TRY", 1)
    points = tetrahedron(5)
    tour = solve_tsp(points, metric="EUC_2D", method=method, improve=False)
    assert tour.search_nodes > 1
    matrix = np.floor(np.linalg.norm(points[:, None] - points, axis=2) + 0.5)
    assert_proved(tour, matrix, solve_tsp(matrix=matrix).length)


@pytest.mark.parametrize(("rows", "columns"), [(4, 6), (5, 5), (10, 12)])
def test_grids_have_their_known_optimum(rows, columns):
    """A unit step per point, and one diagonal if both sides are odd."""
    tour = solve_tsp(np.indices((rows, columns)).reshape(2, -1).T, method="cuts")
    assert tour.status == "optimal"
    assert tour.length == pytest.approx(rows * columns + rows * columns % 2 * (2**0.5 - 1))


def generalised_petersen(spokes):
    """G(n, 2), which has no Hamiltonian cycle just if n is 5 modulo 6 (Bondy, 1972)."""
    i, roads = np.arange(spokes), np.zeros((2 * spokes, 2 * spokes), bool)
    roads[i, (i + 1) % spokes] = roads[i, i + spokes] = True
    roads[spokes + i, spokes + (i + 2) % spokes] = True
    return roads | roads.T


@pytest.mark.parametrize("spokes", [5, 7, 11, 13])
def test_generalised_petersen_graphs(spokes, method):
    roads, hamiltonian = generalised_petersen(spokes), spokes % 6 != 5
    matrix = np.where(roads, 1.0, 2.0)
    assert_proved(solve_tsp(matrix=matrix, method=method), matrix, 2 * spokes + (not hamiltonian))
    if not hamiltonian:
        with pytest.raises(InputError, match=r"\(proved\)"):
            solve_tsp(matrix=np.where(roads, 1.0, np.inf), method=method)


def test_a_difference_of_one_in_ten_billion_is_seen(method, truth):
    matrix = 1e9 + np.random.default_rng(0).integers(4, size=(10, 10))
    tour = solve_tsp(matrix=matrix, method=method, start=range(10), improve=False)
    assert tour.length == tour.lower_bound == truth(matrix, [*range(10), 0])


@pytest.mark.parametrize("scale", [np.nan, np.inf, 1e300, 1.0, 1e-3])
def test_no_multipliers_can_change_the_answer(scale, method, truth):
    rng = np.random.default_rng(1)
    for matrix, shape in ((m := rng.random((10, 10)), (10, 2)), (m + m.T, 10)):
        guess = scale * rng.standard_normal(shape)
        tour = solve_tsp(matrix=matrix, method=method, multipliers=guess, improve=False)
        assert_proved(tour, matrix, truth(matrix, [*range(10), 0]))


def test_a_lying_lp_solver_cannot_change_the_answer(monkeypatch, truth):
    rng = np.random.default_rng(2)

    class Liar(DenseLp):
        def solve(self, *arguments):
            x, duals = super().solve(*arguments)
            return x, duals + 0.05 * rng.standard_normal(len(duals))

    monkeypatch.setattr(cut_model, "DenseLp", Liar)
    nodes = 0
    for _ in range(10):
        matrix = rng.random((9, 9))
        tour = solve_tsp(matrix=matrix, method="cuts", start=range(9), improve=False)
        assert_proved(tour, matrix, truth(matrix, [*range(9), 0]))
        nodes += tour.search_nodes
    assert nodes > 10


def test_the_bound_holds_wherever_the_work_is_cut_off(method, monkeypatch):
    points = np.random.default_rng(3).random((60, 2))
    optimum = solve_tsp(points).length
    for looks in (0, 1, 2, 3, 5, 8, 13, 17, 21, 27, 34, 55, 89):
        left = iter(range(looks))
        monkeypatch.setattr(Deadline, "passed", property(lambda _, n=left: next(n, None) is None))
        tour = solve_tsp(points, method=method, improve=False)
        assert tour.lower_bound <= optimum * (1 + 1e-9) <= tour.length * (1 + 2e-9)
        assert tour.status == "optimal" or tour.stopped_by == "time limit"


def test_an_upper_bound_narrows_the_search_but_proves_nothing_false(method):
    points = np.random.default_rng(4).integers(1000, size=(70, 2))
    options = {"metric": "EUC_2D", "method": method, "improve": False}
    plain = solve_tsp(points, **options)
    helped = solve_tsp(points, upper_bound=plain.length, **options)
    assert (helped.status, helped.length) == ("optimal", plain.length)
    assert helped.filtered > plain.filtered
    misled = solve_tsp(points, upper_bound=plain.length - 5, **options)
    assert plain.length - 5 < misled.lower_bound <= plain.length <= misled.length
