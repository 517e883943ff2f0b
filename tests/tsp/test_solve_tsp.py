"""`solve_tsp` as a caller meets it."""

import signal

import numpy as np
import pytest

from evenroute import InputError, solve_tsp
from evenroute.core.tour import Moment, Tour

RECTANGLE = [[0, 0], [3, 4], [3, 0], [0, 4]]


def test_a_rectangle():
    tour = solve_tsp(RECTANGLE)
    assert tour.order in ((0, 2, 1, 3), (0, 3, 1, 2))
    assert (tour.length, tour.lower_bound, tour.status) == (14, 14, "optimal")


@pytest.mark.parametrize(
    ("points", "length"), [([[1, 1]], 0), ([[1, 1]] * 500, 0), (RECTANGLE[:2], 10)]
)
def test_trivial_inputs(points, length):
    tour = solve_tsp(points)
    assert (tour.length, tour.gap, tour.status) == (length, 0, "optimal")
    assert sorted(tour.order) == list(range(len(points)))


def test_one_way_streets_are_driven_the_right_way():
    matrix = np.full((30, 30), 10.0)
    ring = np.append(0, 1 + np.random.default_rng(0).permutation(29))
    matrix[ring, np.roll(ring, -1)] = 1
    assert solve_tsp(matrix=matrix).order == tuple(ring)


def test_the_equator_in_kilometres():
    longitudes = np.random.default_rng(0).permutation(np.arange(-170, 180, 20))
    tour = solve_tsp(latlon=np.column_stack((0 * longitudes, longitudes)))
    assert (round(tour.length), tour.status) == (40030, "optimal")


def test_many_parcels_for_few_doors_are_proved():
    rng = np.random.default_rng(0)
    doors = rng.random((40, 2))
    tour = solve_tsp(doors[rng.permutation(np.arange(2000) % 40)])
    assert tour.status == "optimal"
    assert tour.length == pytest.approx(solve_tsp(doors).length)


def test_a_seed_repeats_a_finished_solve():
    points = np.random.default_rng(0).integers(30, size=(120, 2))
    assert solve_tsp(points, metric="EUC_2D", seed=3) == solve_tsp(points, metric="EUC_2D", seed=3)


def test_a_problem_too_large_for_the_dense_lp_is_proved():
    tour = solve_tsp(matrix=np.random.default_rng(0).integers(1000, size=(220, 220)))
    assert tour.status == "optimal"
    assert tour.search_nodes


@pytest.mark.parametrize("size", [3000, 30_000])
def test_at_the_time_limit_there_is_a_tour_and_a_bound(size):
    tour = solve_tsp(np.random.default_rng(0).random((size, 2)), time_limit=0.3)
    assert (tour.status, tour.stopped_by) == ("feasible", "time limit")
    assert sorted(tour.order) == list(range(size))
    assert 0 < tour.gap < 0.35


def test_ctrl_c_returns_the_best_so_far():
    reports = []

    def interrupt_once(progress):
        if progress.lower_bound and not reports:
            reports.append(progress)
            signal.raise_signal(signal.SIGINT)

    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        tour = solve_tsp(np.random.default_rng(0).random((2000, 2)), progress=interrupt_once)
    finally:
        signal.signal(signal.SIGINT, before)
    assert tour.stopped_by == "interrupted"
    assert reports[0].lower_bound <= tour.lower_bound < tour.length <= reports[0].best


def test_the_history_closes_in():
    tour = solve_tsp(np.random.default_rng(1).random((90, 2)))
    seconds, lengths, bounds = np.array(tour.history).T
    assert min(np.diff(seconds).min(), np.diff(-lengths).min(), np.diff(bounds).min()) >= 0
    assert lengths[-1] == bounds[-1]
    assert 0.8 < tour.filtered <= 1


def test_the_primal_dual_integral_starts_with_the_first_tour():
    history = (Moment(0, np.inf, 0), Moment(1, 10, 4), Moment(3, 8, 7))
    tour = Tour(solve_tsp(RECTANGLE).travel, (), 8, 7, seconds=6, history=history)
    assert tour.primal_dual_integral == 2 * 6 + 3 * 1


@pytest.mark.parametrize(("cut", "words"), [(np.s_[:, 3], "to it from"), (np.s_[3], "from it to")])
def test_a_row_without_roads_is_named(cut, words):
    matrix = np.ones((6, 6))
    matrix[cut] = np.inf
    with pytest.raises(InputError, match=f"Row 3 .*{words}"):
        solve_tsp(matrix=matrix)


@pytest.mark.parametrize(
    "options",
    [
        {"method": "magic"},
        {"time_limit": 0},
        {"seed": -1},
        {"start": [0, 1, 2, 2]},
        {"start": [0, 1]},
        {"upper_bound": np.nan},
        {"multipliers": [0, 0]},
    ],
)
def test_a_bad_argument_is_named(options):
    with pytest.raises(InputError, match=next(iter(options))):
        solve_tsp(RECTANGLE, **options)
