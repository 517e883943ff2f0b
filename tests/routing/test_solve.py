import math
import signal

import numpy as np
import pytest

import evenroute
from evenroute import Problem, Vehicle, solve
from evenroute.kernels import clock
from tests import oracle


def scatter(count, seed=0):
    return np.random.default_rng(seed).random((count, 2))


def score(spec, plan):
    return oracle.score(spec, [route.stops for route in plan.routes])


@pytest.mark.usefixtures("either_way")
@pytest.mark.parametrize("seed", range(60))
def test_tiny_problems_match_brute_force(seed):
    spec = oracle.random_problem(seed)
    plan = solve(Problem(**spec), iterations=20_000, threads=1, allow_unserved=True)
    assert score(spec, plan).matches(oracle.brute_force(spec))
    assert (len(plan.unserved), plan.longest, plan.total) == pytest.approx(score(spec, plan))


@pytest.mark.parametrize("seed", range(25))
def test_larger_mixed_problems_keep_every_rule(seed):
    spec = oracle.random_problem(seed, stops=70)
    plan = solve(Problem(**spec), iterations=5000, threads=1 + seed % 2, allow_unserved=True)
    assert (len(plan.unserved), plan.longest, plan.total) == pytest.approx(score(spec, plan))


def test_rays_get_a_vehicle_each_and_are_proved():
    rays = [(r * math.cos(a), r * math.sin(a)) for a in range(6) for r in range(1, 31)]
    plan = solve(Problem([(0, 0), *rays], vehicles=6), threads=1)
    assert (plan.longest, plan.total) == pytest.approx((60, 360))
    assert (plan.status, plan.stopped_by) == ("optimal", "finished")


def test_a_route_proved_best_is_the_best_tour_of_its_stops():
    coords = scatter(61)
    for route in solve(Problem(coords, vehicles=3), threads=1).routes:
        tour = evenroute.solve_tsp(coords[[0, *route.stops]], method="cuts")
        assert route.order_proved
        assert route.length == pytest.approx(tour.length)


def test_the_total_is_cut_once_a_far_stop_decides_the_longest():
    ring = [(1 - math.cos(a), math.sin(a)) for a in np.linspace(0, 2 * math.pi, 101)[:-1]]
    plan = solve(Problem([*ring, (-100, 0)], vehicles=8), threads=1)
    assert plan.longest == pytest.approx(200)
    assert plan.total == pytest.approx(200 + 200 * math.sin(math.pi / 100))


@pytest.mark.parametrize("seed", range(3))
def test_loads_that_fill_every_vehicle_exactly_are_packed(seed):
    rng = np.random.default_rng(seed)
    cuts = [np.sort(rng.choice(np.arange(1, 100), 9, replace=False)) for _ in range(8)]
    demand = rng.permutation(np.diff(cuts, prepend=0, append=100).ravel())
    spec = {"coords": scatter(81, seed), "vehicles": 8, "demand": [0, *demand], "capacity": 100}
    assert score(spec, solve(Problem(**spec), iterations=100_000, threads=1)).unserved == 0


def test_a_one_way_ring_is_found_among_missing_roads():
    order = np.append(0, 1 + np.random.default_rng(0).permutation(19))
    matrix = np.full((20, 20), np.inf)
    matrix[order, np.roll(order, -1)] = 1
    plan = solve(Problem(matrix=matrix, vehicles=2), threads=1)
    assert max(route.stops for route in plan.routes) == tuple(order[1:])


def test_a_partial_plan_leaves_out_as_few_as_it_must():
    problem = Problem(scatter(101), vehicles=3, demand=[0] + [1, 5] * 50, capacity=40)
    plan = solve(problem, iterations=50_000, threads=1, allow_unserved=True)
    assert 36 <= len(plan.unserved) <= 37  # 50 light stops and 14 heavy ones fill the fleet.
    assert 0 < plan.lower_bound <= plan.longest


def test_long_open_and_closed_routes_are_reordered_safely():
    spec = {"coords": scatter(500), "vehicles": [Vehicle("a"), Vehicle("b", start=1, end=None)]}
    plan = solve(Problem(**spec), iterations=60_000, threads=1)
    assert score(spec, plan).longest == pytest.approx(plan.longest)
    assert plan.longest < 0.8 * math.sqrt(500) / 2  # A best tour is about 0.74 sqrt(n).


@pytest.mark.parametrize("threads", [1, 3])
def test_iterations_reproduce_whatever_the_clock_says(threads, monkeypatch):
    problem = Problem(scatter(150), vehicles=4)
    plan = solve(problem, iterations=20_000, seed=7, threads=threads)
    ticks = iter(range(0, 10**12, 1000))
    monkeypatch.setattr(clock, "working_time", lambda: next(ticks))
    assert solve(problem, iterations=20_000, seed=7, threads=threads) == plan
    assert plan.stopped_by == "iterations"


@pytest.mark.parametrize(
    "coords", [[(37 * i % 1009, 91 * i % 1013) for i in range(3000)], [(5, 5)] * 200]
)
def test_the_time_limit_covers_all_the_work(coords, monkeypatch):
    """On a clock that gains 1 ms each time it is read."""
    problem, readings = Problem(coords, vehicles=5), []
    solve(problem, iterations=0)
    monkeypatch.setattr(clock, "working_time", lambda: readings.append(0) or len(readings) / 1000)
    plan = solve(problem, time_limit=1, threads=1)
    assert len(readings) < 1100
    assert sum(len(route.stops) for route in plan.routes) == len(coords) - 1


@pytest.mark.parametrize("calls", [1, 3000])
def test_ctrl_c_keeps_the_best_plan(calls):
    seen = []

    def progress(state):
        seen.append(state.best)
        if len(seen) == calls:
            signal.raise_signal(signal.SIGINT)

    plan = solve(Problem(scatter(200), vehicles=3), iterations=10**8, progress=progress)
    assert (plan.stopped_by, plan.unserved) == ("interrupted", ())
    assert plan.longest <= min(seen) * (1 + 1e-9)


@pytest.mark.parametrize(
    "bad", [{"time_limit": 0}, {"iterations": -1}, {"seed": 0.5}, {"threads": 0}, {"threads": 999}]
)
def test_bad_settings_are_named(bad):
    with pytest.raises(evenroute.InputError, match=next(iter(bad))):
        solve(Problem(scatter(5)), **bad)
