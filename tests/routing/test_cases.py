"""Faults that users of other solvers have reported, through the exact solver and the search."""

import json
import math
from pathlib import Path

import numpy as np
import pytest

import evenroute

CASES = json.loads((Path(__file__).parent / "files" / "routing.json").read_text())
SUPPORTED = {name: case for name, case in CASES.items() if "windows" not in case["problem"]}
SOLVABLE = [name for name, case in SUPPORTED.items() if case["answer"] != "infeasible"]

pytestmark = pytest.mark.usefixtures("either_way")


def problem_of(name, **changes):
    spec = CASES[name]["problem"] | changes
    if "matrix" in spec:
        spec["matrix"] = [[math.inf if c is None else c for c in row] for row in spec["matrix"]]
    if "allowed" in spec:
        spec["allowed"] = {int(row): vehicles for row, vehicles in spec["allowed"].items()}
    return evenroute.Problem(**spec)


def solve(name, **changes):
    return evenroute.solve(problem_of(name, **changes), iterations=5000, threads=1)


@pytest.mark.parametrize("name", SOLVABLE)
def test_lengths_are_the_known_best(name):
    plan, answer = solve(name), CASES[name]["answer"]
    assert (plan.longest, plan.total) == pytest.approx((answer["longest"], answer["total"]))
    assert 0 <= plan.lower_bound <= plan.longest
    assert 0 <= plan.gap <= 1


def test_spare_vehicles_stay_idle():
    assert sorted(len(route.stops) for route in solve("spare_vehicles").routes) == [0, 0, 0, 1, 1]


@pytest.mark.parametrize("scale", [1e-6, 1e6])
def test_the_unit_does_not_matter(scale):
    plan = solve("floats", coords=scale * np.array(CASES["floats"]["problem"]["coords"]))
    assert (plan.longest / scale, plan.total / scale) == pytest.approx((1.2, 2.4))


def test_one_door_is_visited_once():
    stops = solve("duplicates").routes[0].stops
    assert stops.index(2) in (0, 3)


def test_large_costs_are_exact():
    assert solve("overflow").longest == 12_000_000_000


@pytest.mark.parametrize(
    ("name", "left_out"), [("total", None), ("single", (1,)), ("packing", None), ("island", (2,))]
)
def test_impossible_problems_say_why_and_keep_the_rest(name, left_out):
    with pytest.raises(evenroute.Infeasible) as caught:
        solve(name)
    error = caught.value
    assert error.proved
    assert error.reason in str(error)
    assert error.plan.status == "partial"
    assert len(error.stops) == 1
    assert left_out in (None, error.stops)


@pytest.mark.parametrize("vehicle", [0, 1])
def test_pins_hold_for_any_vehicle(vehicle):
    plan = solve("pinned", allowed={1: [vehicle], 2: [vehicle]})
    assert sorted(plan.routes[vehicle].stops) == [1, 2]


def test_an_empty_list_allows_nobody():
    with pytest.raises(evenroute.Infeasible, match="stop 3"):
        solve("pinned", allowed={3: []})
