from math import inf

import pytest

from evenroute import Plan, Problem, Vehicle
from evenroute.core.check import faults, measure

#: The corners of a 3 by 4 rectangle, in order.
CORNERS = [(0, 0), (3, 0), (3, 4), (0, 4)]


def test_length_is_travel_over_speed_plus_service():
    route = measure(Problem(CORNERS, speed=2, service=10, demand=[0, 1, 2, 4]), 0, [1, 2])
    assert (route.distance, route.length, route.load) == (12, 26, (3,))


def test_idle_open_and_one_way_routes():
    problem = Problem(CORNERS, vehicles=[Vehicle("open", end=None), Vehicle("across", end=3)])
    assert measure(problem, 0, [1, 2]).length == 7
    assert measure(problem, 1, [1, 2]).length == 10
    assert measure(problem, 1, []).length == 0


def test_a_degree_of_latitude_takes_its_minutes():
    route = measure(Problem(latlon=[(10, 20), (11, 20)]), 0, [1])
    assert route.distance == pytest.approx(2 * 111.195, abs=1e-3)
    assert route.length == pytest.approx(2 * route.distance)


def test_large_costs_stay_exact():
    problem = Problem(matrix=[[0, 4e9, 1], [1, 0, 4e9], [4e9, 1, 0]])
    assert measure(problem, 0, [1, 2]).length == 12_000_000_000


@pytest.mark.parametrize(
    ("rules", "routes", "expected"),
    [
        ({}, [[1, 2, 3]], "1 routes for 2 vehicles"),
        ({}, [[1], [2]], "no route has stop 3"),
        ({}, [[1, 2], [2, 3]], "more than once: stop 2"),
        ({}, [[1, 0, 2], [3]], "0 is not a stop"),
        ({}, [[1, 2, 3], [-1]], "-1 is not a stop"),
        ({"max_stops": 2}, [[1, 2, 3], []], "vehicle 1 has 3 stops"),
        ({"demand": 2, "capacity": 3}, [[1], [2, 3]], "vehicle 2 carries 4"),
        ({"demand": [(1, 2)] * 4, "capacity": (9, 3)}, [[1], [2, 3]], "vehicle 2 carries 4"),
        ({"allowed": {3: [0]}}, [[1], [2, 3]], "vehicle 2 is not allowed at stop 3"),
    ],
)
def test_each_broken_rule_is_found(rules, routes, expected):
    (fault,) = faults(Problem(CORNERS, vehicles=2, **rules), routes)
    assert expected in fault


def test_a_missing_road_counts_in_its_direction_only():
    problem = Problem(matrix=[[0, 1, 1], [1, 0, inf], [1, 1, 0]], vehicles=1, ids="DAB")
    assert faults(problem, [[1, 2]]) == ["vehicle 1 has no road from A to B"]
    assert faults(problem, [[2, 1]]) == []


def test_a_load_that_fits_in_decimals_fits():
    problem = Problem(CORNERS, vehicles=1, demand=[0, 0.1, 0.2, 5], capacity=0.3)
    assert faults(problem, [[1, 2]], unserved=[3]) == []


def test_status_and_gap_speak_of_the_longest_route():
    problem = Problem(CORNERS, vehicles=2)
    routes = (measure(problem, 0, [1, 2]), measure(problem, 1, [3]))
    plan = Plan(problem, routes, lower_bound=9)
    assert (plan.longest, plan.total, plan.gap, plan.status) == (12, 20, 0.25, "feasible")
    assert Plan(problem, routes, lower_bound=12).status == "optimal"
    assert Plan(problem, routes, lower_bound=12, unserved=(3,)).status == "partial"
    assert Plan(problem, (measure(problem, 0, []),)).gap == 0
