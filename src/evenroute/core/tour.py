"""What `solve_tsp` returns."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from itertools import pairwise
from typing import TYPE_CHECKING, Literal, NamedTuple

from evenroute.core.plan import StoppedBy
from evenroute.core.travel import Travel

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class Moment(NamedTuple):
    """Both bounds, just after one of them improved."""

    seconds: float
    #: Of the best tour so far; inf while every tour found needs a missing road.
    length: float
    lower_bound: float


@dataclass(frozen=True)
class Tour:
    """A round trip through every row, and how far from the shortest it can be."""

    travel: Travel = field(repr=False, compare=False)
    #: Each row once, starting with row 0. The leg back to it counts in `length`.
    order: tuple[int, ...]
    length: float
    #: No tour is shorter. It equals `length` once the tour is proved optimal.
    lower_bound: float
    stopped_by: StoppedBy = "finished"
    #: Solving time, compilation left out.
    seconds: float = field(default=0.0, compare=False)
    #: Subproblems that the prover bounded; 0 if the first bound was enough, or none started.
    search_nodes: int = 0
    #: The share of all edges that 1-tree filtering removed before the first branch.
    filtered: float = 0.0
    history: tuple[Moment, ...] = field(default=(), repr=False, compare=False)

    @property
    def gap(self) -> float:
        """(length - lower_bound) / length: the share that a better tour could save at most."""
        return 1 - self.lower_bound / self.length if self.length else 0.0

    @property
    def status(self) -> Literal["optimal", "feasible"]:
        """Whether the tour is proved shortest."""
        return "optimal" if self.lower_bound >= self.length else "feasible"

    @property
    def primal_dual_integral(self) -> float:
        """Length minus lower bound, integrated over the seconds from the first tour on."""
        moments = (*self.history, Moment(self.seconds, self.length, self.lower_bound))
        return math.fsum(
            (now.length - now.lower_bound) * (then.seconds - now.seconds)
            for now, then in pairwise(moments)
            if now.length < math.inf
        )

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the tour with matplotlib, on `ax` or in a new figure."""
        from evenroute.report.tour_plot import plot_tour

        return plot_tour(self, ax)

    def plot_gap(self, ax: Axes | None = None) -> Axes:
        """Draw how the length and the lower bound closed in on each other."""
        from evenroute.report.tour_plot import plot_gap

        return plot_gap(self, ax)
