import sys
from math import inf

import numpy as np
import pytest
from matplotlib.figure import Figure
from scipy.spatial.distance import pdist, squareform

from evenroute import Problem, Vehicle
from evenroute.report.layout import colour, positions
from evenroute.report.map_page import map_page

ODD_PROBLEMS = {
    "no stops": Problem([(1, 1)]),
    "one place": Problem([(1, 1)] * 4),
    "a line": Problem([(0, 0), (0, 1), (0, 2)]),
    "a matrix of one": Problem(matrix=[[0]]),
    "a matrix of zeros": Problem(matrix=np.zeros((3, 3))),
    "one-way roads": Problem(matrix=[[0, 1, inf], [inf, 0, 1], [1, inf, 0]], vehicles=1),
    "an open route": Problem([(0, 0), (1, 2)], vehicles=[Vehicle(r"$\nope$", end=None)]),
    "tsplib's globe": Problem([(10.0, 20.0), (10.5, 20.0)], metric="GEO"),
}


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("name", ODD_PROBLEMS)
def test_odd_problems_are_drawn(dealt, name):
    plan = dealt(ODD_PROBLEMS[name])
    assert np.isfinite(positions(plan.problem.travel)).all()
    assert "nan" not in map_page(plan, name)
    figure = Figure()
    plan.plot(figure.add_subplot())
    figure.draw_without_rendering()


def test_a_planar_matrix_is_embedded_exactly():
    distances = pdist(np.random.default_rng(0).random((300, 2)))
    drawn = positions(Problem(matrix=squareform(distances)).travel)
    assert np.allclose(pdist(drawn), distances, atol=1e-6)


def test_an_island_is_drawn_apart():
    drawn = positions(Problem(matrix=[[0, 1, inf], [1, 0, inf], [inf, inf, 0]]).travel)
    near, *far = pdist(drawn)
    assert near < min(far) < inf


def test_the_date_line_splits_nothing():
    drawn = positions(Problem(latlon=[(0, 179.95), (0, -179.95)]).travel)
    assert drawn[1] - drawn[0] == pytest.approx([11.12, 0], abs=0.01)


def test_colours_differ():
    assert len({colour(k) for k in range(100)}) == 100


def test_the_plot_shows_each_route(dealt):
    plan = dealt(Problem([(0, 0), (3, 0), (3, 4), (0, 4)], vehicles=2), unserved=(3,))
    ax = plan.plot(Figure().add_subplot())
    labels = [text.get_text() for text in ax.get_legend().get_texts()]
    assert labels == ["Vehicle 1: 6", "Vehicle 2: 10", "Unserved", "Depot"]
    assert ax.lines[2].get_xydata().tolist() == [[0, 0], [3, 4], [0, 0]]


def test_a_missing_extra_gives_its_install_command(dealt, monkeypatch):
    monkeypatch.setitem(sys.modules, "matplotlib", None)
    with pytest.raises(ImportError, match=r'pip install "\.\[plot\]"'):
        dealt(ODD_PROBLEMS["a line"]).plot()
