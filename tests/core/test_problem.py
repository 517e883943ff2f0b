from math import inf, nan

import numpy as np
import pytest

from evenroute import InputError, Problem, Vehicle

POINTS = [(0, 0), (3, 4), (6, 8)]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ({"coords": None}, "give coords, latlon or matrix"),
        ({"latlon": POINTS}, "not both"),
        ({"coords": []}, "shape"),
        ({"coords": [(0, 0), (1,)]}, "rows of equal length"),
        ({"coords": [(0, 0), (1, nan)]}, "Row 1 .*nan"),
        ({"coords": np.zeros((200_001, 2))}, "limit of 200,000"),
        ({"coords": None, "latlon": [(0, 0), (103.8, 1.3)]}, "Row 1 .*swapped"),
        ({"coords": None, "latlon": [(52.1, 5.1), (52.11, 5.1), (5.12, 52.1)]}, "Row 2 .*swapped"),
        ({"coords": None, "matrix": [[0, 1, 2], [1, 0, 2]]}, "shape"),
        ({"coords": None, "matrix": [[0, 1], [-1, 0]]}, "Row 1 .*-1"),
        ({"coords": None, "matrix": [[0, nan], [1, 0]]}, "inf where there is no road"),
        ({"matrix": [[0, 1], [1, 0]]}, "3 positions"),
        ({"metric": "MAN_2D"}, "metric must be"),
        ({"vehicles": 0}, "1 or more"),
        ({"vehicles": 2.5}, "whole number"),
        ({"vehicles": True}, "whole number"),
        ({"vehicles": 10**9}, "limit"),
        ({"vehicles": [Vehicle("a"), Vehicle("a")]}, 'named "a"'),
        ({"vehicles": [Vehicle("a", start=3)]}, "last row is 2"),
        ({"vehicles": [Vehicle("a")], "capacity": 5}, "on each"),
        ({"capacity": -1}, "capacity must be"),
        ({"capacity": nan}, "capacity must be"),
        ({"capacity": (1, 2), "demand": [0, 1, 1]}, "2 capacities"),
        ({"speed": 0}, "above 0"),
        ({"max_stops": -1}, "max_stops"),
        ({"demand": [1, 1]}, "each of the 3 rows"),
        ({"demand": [0, 1, -1]}, "Row 2 "),
        ({"service": inf}, "service is inf"),
        ({"ids": ["a", "b"]}, "2 ids for 3 rows"),
        ({"ids": [0, 1, "1"]}, "Row 2 .*twice"),
        ({"allowed": {0: [0]}}, "not a stop"),
        ({"allowed": {1: [5]}}, "not in the fleet"),
        ({"allowed": {1: 0}}, "list of vehicles"),
    ],
)
def test_bad_input_is_refused_with_its_reason(arguments, expected):
    with pytest.raises(InputError, match=expected):
        Problem(**{"coords": POINTS} | arguments)


def test_a_problem_is_an_immutable_copy():
    points = np.array(POINTS, float)
    problem = Problem(points, demand=1)
    points[1] = 99
    assert problem.travel.between(0, 1) == 5
    for array in (problem.travel.coords, problem.demand, problem.capacity):
        with pytest.raises(ValueError, match="read-only"):
            array[0] = 1
    with pytest.raises(AttributeError):
        problem.ids = ()


def test_depots_have_no_demand_or_service():
    problem = Problem(POINTS, vehicles=[Vehicle("a", start=0, end=2)], demand=4, service=1)
    assert problem.stops.tolist() == [1]
    assert problem.demand[:, 0].tolist() == [0, 4, 0]
    assert problem.service.tolist() == [0, 1, 0]


def test_an_empty_list_allows_nobody():
    problem = Problem(POINTS, vehicles=[Vehicle("a"), Vehicle("b")], allowed={1: ["b"], 2: []})
    assert problem.allowed[1:].tolist() == [[False, True], [False, False]]


def test_far_stops_that_are_not_swapped_are_kept():
    assert Problem(latlon=[(52.1, 5.1), (52.11, 5.1), (52.12, 5.11), (41.4, 2.2)])
