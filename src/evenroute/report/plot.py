"""A plan as a matplotlib figure."""

from __future__ import annotations

from typing import TYPE_CHECKING

from evenroute.core.check import path_of
from evenroute.core.plan import Plan
from evenroute.report.figures import Figures
from evenroute.report.layout import colour, positions, stop_size

if TYPE_CHECKING:
    from matplotlib.axes import Axes

_MOST_IN_LEGEND = 20


def new_axes() -> Axes:
    """Axes in a figure of their own."""
    try:
        from matplotlib import pyplot
    except ImportError as error:
        raise ImportError(
            'Plots need matplotlib. In the evenroute folder, run: pip install ".[plot]"'
        ) from error
    return pyplot.subplots(figsize=(8, 6), layout="constrained")[1]


def plot_plan(plan: Plan, ax: Axes | None = None) -> Axes:
    """Draw each route in its own colour, with the legs to and from the depots fainter."""
    ax = new_axes() if ax is None else ax
    problem, figures = plan.problem, Figures.of(plan)
    points, size = positions(problem.travel), 0.7 * stop_size(len(problem.stops))
    for k, route in enumerate(plan.routes):
        name = route.vehicle.replace("$", r"\$")  # Else matplotlib reads it as a formula.
        label = f"Vehicle {name}: {figures.length(route.length) if route.stops else 'idle'}"
        whole, served = points[path_of(problem, k, route.stops)], points[list(route.stops)]
        ax.plot(*whole.T, color=colour(k), linewidth=size / 5, alpha=0.45)
        ax.plot(*served.T, "o-", color=colour(k), linewidth=size / 3, markersize=size, label=label)
    if plan.unserved:
        ax.plot(*points[list(plan.unserved)].T, "x", color="black", label="Unserved")
    depots = sorted(set(range(len(points))) - set(problem.stops.tolist()))
    ax.plot(*points[depots].T, "s", color="#111827", mec="white", markersize=10, label="Depot")
    if len(plan.routes) <= _MOST_IN_LEGEND:
        ax.legend(loc="center left", bbox_to_anchor=(1, 0.5), frameon=False)
    ax.set_title(f"Longest route {figures.length(plan.longest)}")
    ax.set_aspect("equal", adjustable="datalim")
    ax.set_axis_off()
    return ax
