import numpy as np
import pytest
from matplotlib.figure import Figure

from evenroute import solve_tsp


def test_the_tour_is_drawn_closed_and_the_gap_ends_shut():
    points = np.random.default_rng(0).random((30, 2))
    tour = solve_tsp(points)
    ax = tour.plot(Figure().add_subplot())
    assert (ax.lines[0].get_xydata() == points[[*tour.order, 0]]).all()
    assert "proved shortest" in ax.get_title()
    upper, lower = tour.plot_gap(Figure().add_subplot()).lines
    assert upper.get_ydata()[-1] == lower.get_ydata()[-1] == tour.length


@pytest.mark.parametrize("size", [1, 6])
def test_a_bare_matrix_is_drawn_too(size):
    tour = solve_tsp(matrix=np.random.default_rng(0).random((size, size)))
    assert len(tour.plot(Figure().add_subplot()).lines[0].get_xdata()) == size + 1
    assert tour.plot_gap(Figure().add_subplot()).lines
