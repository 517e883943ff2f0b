import numpy as np
import pytest

from evenroute import Problem
from evenroute.kernels.costs import Costs
from evenroute.kernels.neighbours import nearest
from tests import oracle


@pytest.mark.parametrize("seed", range(30))
def test_compiled_costs_match_the_definitions(seed):
    spec = oracle.random_problem(seed, stops=8)
    costs = Costs.of(Problem(**spec).travel)
    rows = range(costs.size)
    truth = np.array([[oracle.distance(spec, a, b) for b in rows] for a in rows])
    assert costs.between(np.array(rows)[:, None], np.array(rows)) == pytest.approx(truth)


@pytest.mark.parametrize("places", [1, 3, 8, 1000])
def test_neighbours_are_the_nearest_others_among_equal_points(places):
    points = np.random.default_rng(places).integers(places, size=(120, 2))
    found = nearest(Costs.of(Problem(points).travel), 10)
    for row, others in enumerate(found):
        away = np.hypot(*(points - points[row]).T)
        assert len({row, *others}) == 11
        assert away[others] == pytest.approx(np.sort(away)[1:11])
