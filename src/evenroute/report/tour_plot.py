"""A tour, and the closing of its gap, as matplotlib figures."""

from __future__ import annotations

import math
from pathlib import Path
from typing import TYPE_CHECKING

from evenroute.core.errors import InputError
from evenroute.core.tour import Moment, Tour
from evenroute.report.figures import Figures
from evenroute.report.layout import colour, positions, stop_size
from evenroute.report.plot import new_axes

if TYPE_CHECKING:
    from matplotlib.axes import Axes


def tour_figures(tour: Tour) -> Figures:
    """The style for a tour's length and bound."""
    return Figures.to_suit([tour.length], "km" if tour.travel.great_circles else "")


def plot_tour(tour: Tour, ax: Axes | None = None) -> Axes:
    """Draw the tour, with its first row as a square."""
    ax = new_axes() if ax is None else ax
    points, size = positions(tour.travel)[[*tour.order, 0]], 0.7 * stop_size(len(tour.order))
    ax.plot(*points.T, "o-", color=colour(0), linewidth=size / 3, markersize=size)
    ax.plot(*points[0], "s", color="#111827", mec="white", markersize=10)
    verdict = "proved shortest" if tour.status == "optimal" else f"gap {tour.gap:.2%}"
    ax.set_title(f"Length {tour_figures(tour).length(tour.length)}, {verdict}")
    ax.set_aspect("equal", adjustable="datalim")
    ax.set_axis_off()
    return ax


def plot_gap(tour: Tour, ax: Axes | None = None) -> Axes:
    """Draw the best length and the lower bound over time, on a scale that shows how they end."""
    ax = new_axes() if ax is None else ax
    moments = (*tour.history, Moment(tour.seconds, tour.length, tour.lower_bound))
    seconds, lengths, bounds = zip(*(m for m in moments if m.length < math.inf), strict=True)
    ax.step(seconds, lengths, where="post", color=colour(0), label="Best tour")
    ax.step(seconds, bounds, where="post", color=colour(1), label="Lower bound")
    ax.fill_between(seconds, bounds, lengths, step="post", color=colour(0), alpha=0.12, lw=0)
    reach = max(0.03 * tour.length, 2 * (tour.length - tour.lower_bound)) or 1.0
    ax.set(xlabel="Seconds", ylabel="Length", title="The closing gap")
    ax.set_ylim(tour.length - reach, tour.length + reach)
    ax.legend(frameon=False)
    return ax


def save_picture(tour: Tour, path: Path) -> None:
    """Write both plots side by side as a PNG. It needs no display."""
    from matplotlib.figure import Figure

    figure = Figure(figsize=(12, 5.5), layout="constrained")
    plot_tour(tour, figure.add_subplot(1, 2, 1))
    plot_gap(tour, figure.add_subplot(1, 2, 2))
    try:
        figure.savefig(path, format="png", dpi=120)
    except OSError as error:
        raise InputError(f"{path}: cannot be written: {error.strerror}.") from None
