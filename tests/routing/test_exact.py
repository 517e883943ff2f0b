import numpy as np
import pytest

from evenroute import Problem, Vehicle
from evenroute.kernels.clock import Deadline
from evenroute.routing.exact import fits, solve_exactly
from tests import oracle


def solved(spec):
    return oracle.score(spec, solve_exactly(Problem(**spec), Deadline()))


def points(stops):
    return np.random.default_rng(stops).random((stops + 1, 2)).tolist()


@pytest.mark.parametrize("first", range(0, 600, 100))
def test_it_agrees_with_brute_force(first):
    for seed in range(first, first + 100):
        spec = oracle.random_problem(seed)
        assert solved(spec).matches(oracle.brute_force(spec)), seed


def test_routes_other_than_the_longest_are_short_too():
    coords = [[0, 0], [100, 0], [0, 10], [-10, 10], [-10, 0], [0, -10], [-10, -10]]
    assert solved({"coords": coords, "vehicles": 3}) == (0, 200, 260)


def test_spare_like_vehicles_change_nothing():
    spec = {"coords": points(12), "service": 0.1}
    assert solved(spec | {"vehicles": 2000}).matches(solved(spec | {"vehicles": 12}))


def test_only_the_fastest_of_many_vehicles_matter():
    fleet = [Vehicle(str(k), speed=1 + k / 100) for k in range(300)]
    spec = {"coords": points(12), "service": 0.1}
    assert solved(spec | {"vehicles": fleet}).matches(solved(spec | {"vehicles": fleet[-12:]}))


@pytest.mark.parametrize(
    ("stops", "vehicles", "expected"),
    [(12, 2000, True), (13, 2000, False), (14, 5, True), (16, 1, True), (17, 1, False)],
)
def test_what_fits(stops, vehicles, expected):
    assert fits(Problem(points(stops), vehicles=vehicles)) is expected


def test_it_gives_up_when_interrupted():
    deadline = Deadline()
    deadline.interrupt()
    assert solve_exactly(Problem(points(8)), deadline) is None
