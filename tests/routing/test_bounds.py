import itertools
import math

import numpy as np
import pytest

from evenroute import InputError, Problem, Vehicle, lower_bound
from evenroute.kernels.clock import Deadline
from evenroute.routing.bounds import roads, trips
from evenroute.routing.bounds.plan import plan_bound, quick_bound
from evenroute.routing.exact import solve_exactly
from tests import oracle


def bound_of(problem, effort=0.02, upper=math.inf):
    return plan_bound(problem, upper=upper, effort=effort, deadline=Deadline())


def optimum(spec):
    return oracle.score(spec, solve_exactly(Problem(**spec), Deadline()))


def petals(vehicles, per_petal):
    """Rings of stops that touch at the depot, and the length of the route round one."""
    turn = np.exp(2j * np.pi * np.arange(1, per_petal + 1) / (per_petal + 1))
    ring = 1 - turn
    points = np.append(0, np.exp(2j * np.pi * np.arange(vehicles) / vehicles)[:, None] * ring)
    return np.column_stack([points.real, points.imag]), (per_petal + 1) * abs(ring[0])


@pytest.mark.parametrize("shortcuts", [True, False])
def test_no_bound_passes_brute_force(shortcuts, monkeypatch):
    if not shortcuts:
        monkeypatch.setattr(roads, "_MOST_SHORTCUT_ROWS", 0)
    raised = 0
    for seed in range(150 * shortcuts, 150 * shortcuts + 150):
        spec = oracle.random_problem(seed)
        problem, best = Problem(**spec), oracle.brute_force(spec)
        found = bound_of(problem)
        assert quick_bound(problem) <= found <= (math.inf if best.unserved else best.longest), seed
        raised += found > 1.01 * quick_bound(problem)
    assert raised > 20


@pytest.mark.parametrize("shortcuts", [True, False])
def test_no_bound_passes_the_optimum_of_twelve_stops(shortcuts, monkeypatch):
    if not shortcuts:
        monkeypatch.setattr(roads, "_MOST_SHORTCUT_ROWS", 0)
    for seed in range(40 * shortcuts, 40 * shortcuts + 40):
        spec = oracle.random_problem(seed, stops=12)
        best = optimum(spec)
        assert best.unserved or bound_of(Problem(**spec), 0.06) <= best.longest, seed


@pytest.mark.parametrize("limit", ["_MOST_CELLS", "_MOST_PATH_STEPS", "_MOST_ROUNDED_ROWS"])
def test_the_trips_of_huge_problems_are_valid_too(limit, monkeypatch):
    monkeypatch.setattr(trips, limit, 0)
    for seed in range(300):
        spec = oracle.random_problem(seed, stops=4)
        best = oracle.brute_force(spec)
        assert best.unserved or quick_bound(Problem(**spec)) <= best.longest, seed


def test_lower_bound_is_the_optimum_of_a_small_problem():
    for seed in range(100):
        spec = oracle.random_problem(seed)
        best = oracle.brute_force(spec)
        expected = math.inf if best.unserved else best.longest
        assert lower_bound(Problem(**spec)) == pytest.approx(expected, rel=1e-12), seed


def test_the_farthest_trip_is_exact():
    problem = Problem([[0, 0], [30, 40], [1, 1]], service=[0, 2.5, 0], speed=2)
    assert quick_bound(problem) == pytest.approx(52.5, rel=2e-12)
    assert quick_bound(Problem([[0, 0], [30, 40]], metric="ATT")) == 32


@pytest.mark.parametrize("most_rows", [0, 100])
def test_rounded_legs_can_beat_the_direct_road(most_rows, monkeypatch):
    monkeypatch.setattr(trips, "_MOST_ROUNDED_ROWS", most_rows)
    monkeypatch.setattr(roads, "_MOST_SHORTCUT_ROWS", most_rows)
    points, _ = petals(1, 29)
    assert bound_of(Problem(2 * points, metric="EUC_2D", vehicles=2)) == 0


def test_a_detour_can_beat_the_direct_road():
    matrix = np.full((40, 40), 1000.0)
    matrix[np.arange(40), np.arange(1, 41) % 40] = 1
    assert bound_of(Problem(matrix=matrix, vehicles=3)) == 40


@pytest.mark.parametrize("scale", [1e-9, 1, 1e9])
def test_it_is_tight_on_petals_at_any_scale(scale):
    points, length = petals(3, 40)
    found = bound_of(Problem(points * scale, vehicles=3, service=scale / 10), 0.3) / scale
    assert 0.97 * (length + 4) < found <= length + 4


def test_every_vehicle_must_drive_out_to_a_far_village():
    village = np.array(list(itertools.product(range(100, 110), range(10))))
    problem = Problem(np.vstack([[0, 0], village]), vehicles=4)
    assert 222 < bound_of(problem, 0.5) < 232  # One tour shared by four would give 75.


def test_open_routes_get_a_real_bound():
    points = np.vstack(
        [[0, 0], *(np.outer(range(1, 31), way) for way in ([1, 0], [0, 1], [-1, 0]))]
    )
    fleet = [Vehicle(name, end=None) for name in "abc"]
    assert 58 < bound_of(Problem(points, vehicles=fleet, service=1), 0.3) <= 60


def test_pinned_stops_get_a_bound_of_their_own():
    points, length = petals(1, 40)
    problem = Problem(points, vehicles=4, allowed={row: [2] for row in range(1, 41)})
    assert 0.99 * length < bound_of(problem, 0.3) <= length


def test_each_pinned_vehicle_must_drive_out():
    points = np.vstack([[0, 0], np.outer(np.ones(30), [10, 0]), np.outer(np.ones(30), [-1, 0])])
    service = [0] * 31 + [1] * 30
    problem = Problem(points, vehicles=2, service=service, allowed={1: [0], 2: [1]})
    assert 35 < bound_of(problem, 0.3) <= 37


def test_stops_that_are_harder_to_reach_than_to_leave():
    points, length = petals(1, 40)
    entry = np.random.default_rng(0).random(41)
    matrix = np.linalg.norm(points - points[:, None], axis=2) + entry
    found = bound_of(Problem(matrix=matrix, vehicles=1), 0.3)
    assert 0.95 * (length + entry.sum()) < found <= length + entry.sum()


def test_too_few_roads_are_proved_so():
    matrix = np.full((21, 21), np.inf)
    matrix[0], matrix[:, 0] = 1, 1
    assert bound_of(Problem(matrix=matrix, vehicles=5), 1.0) == math.inf


@pytest.mark.parametrize("apart", [0, 1])
def test_equal_points(apart):
    problem = Problem([[0, 0]] + [[apart, 0]] * 200)
    assert bound_of(problem, 0.2) == pytest.approx(2 * apart)


@pytest.mark.parametrize("upper", [0, 3, 1e9])
def test_a_wrong_hint_does_no_harm(upper):
    points, length = petals(3, 20)
    assert 0 < bound_of(Problem(points, vehicles=3), upper=upper) <= length


def test_effort_repeats_exactly():
    points = np.random.default_rng(0).random((200, 2))
    assert bound_of(Problem(points), 0.1) == bound_of(Problem(points), 0.1)


def test_it_holds_wherever_the_work_ends():
    points, length = petals(4, 30)
    problem = Problem(points, vehicles=4)
    assert all(bound_of(problem, effort) <= length for effort in np.linspace(0, 0.03, 30))


def test_far_stops_are_tried_when_all_would_take_too_long():
    problem = Problem(np.random.default_rng(0).random((3000, 2)))
    found = [bound_of(problem, effort) for effort in np.linspace(0.01, 0.04, 7)]
    assert found[-1] > 2 * quick_bound(problem)


def test_an_interrupted_bound_is_the_quick_one():
    problem, deadline = Problem(petals(3, 40)[0]), Deadline()
    deadline.interrupt()
    assert plan_bound(problem, upper=math.inf, effort=None, deadline=deadline) == quick_bound(
        problem
    )


def test_the_time_limit_is_checked():
    with pytest.raises(InputError, match="time_limit"):
        lower_bound(Problem([[0, 0]]), time_limit=0)
