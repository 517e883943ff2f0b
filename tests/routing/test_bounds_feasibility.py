from math import inf

import pytest

from evenroute import Problem, Vehicle
from evenroute.routing.bounds.feasibility import why_impossible
from tests import oracle

LINE = {"coords": [[0, 0], [1, 0], [2, 0], [3, 0]], "ids": ["depot", "a", "b", "c"], "vehicles": 2}
SMALL_AND_LARGE = [Vehicle("bike", capacity=1), Vehicle("van", capacity=9)]


@pytest.mark.parametrize(
    ("rules", "reason"),
    [
        ({"allowed": {2: []}}, "no vehicle is allowed at stop b"),
        ({"max_stops": 0}, "every vehicle has a limit of 0 stops"),
        ({"demand": [0, 11, 1, 12], "capacity": 10}, "no vehicle has room for stops a, c"),
        (
            {"vehicles": SMALL_AND_LARGE, "demand": 2, "allowed": {1: ["bike"]}},
            "no allowed vehicle has room for stop a",
        ),
        ({"max_stops": 1}, "there are 3 stops, but the fleet can take only 2"),
        ({"demand": 7, "capacity": 10}, "the total demand is 21, but the fleet can carry only 20"),
        (
            {"demand": [[1, 7]] * 4, "capacity": [10, 10]},
            "the total demand in column 2 is 21, but the fleet can carry only 20",
        ),
        (
            {"demand": 6, "capacity": 10},
            "the demand is 6 or more at stops a, b, c, and the fleet can fit only 2 of these 3",
        ),
        (
            {"demand": [0, 6, 6, 1], "capacity": 10, "allowed": {1: [1], 2: [1]}},
            "only vehicle 2 may serve stops a, b: the total demand is 12, but it can carry only 10",
        ),
        ({"demand": [0, 0.1, 0.2, 0.3], "capacity": 0.3}, None),
    ],
)
def test_reasons_are_in_the_users_terms(rules, reason):
    assert why_impossible(Problem(**LINE | rules)) == reason


@pytest.mark.parametrize(
    ("matrix", "reason"),
    [
        ([[0, 4, inf], [4, 0, inf], [inf, inf, 0]], "no road leads to stop 2"),
        ([[0, 4, 4], [4, 0, 4], [inf, inf, 0]], "no road leads back from stop 2"),
        ([[0, 4, inf], [inf, 0, 4], [4, inf, 0]], None),
    ],
)
def test_roads_are_followed_through_other_stops(matrix, reason):
    assert why_impossible(Problem(matrix=matrix)) == reason


def test_no_proof_is_false_and_most_are_found():
    impossible = proved = 0
    for seed in range(600):
        spec = oracle.random_problem(seed, stops=seed % 6)
        reason, best = why_impossible(Problem(**spec)), oracle.brute_force(spec)
        assert best.unserved or reason is None, seed
        impossible += best.unserved > 0
        proved += reason is not None
    assert proved > 0.8 * impossible > 50
