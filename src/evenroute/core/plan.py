"""What `solve` returns."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Literal, NamedTuple

from evenroute.core.problem import Problem

if TYPE_CHECKING:
    from matplotlib.axes import Axes

#: A route is "optimal" when its bound is within this share of its length.
OPTIMALITY_TOLERANCE = 1e-9

Status = Literal["optimal", "feasible", "partial"]
StoppedBy = Literal["time limit", "iterations", "finished", "interrupted"]


class Progress(NamedTuple):
    """What a running search tells its `progress` callback, many times a second."""

    #: Share of the effort spent, from 0 to 1.
    done: float
    #: The longest route of the best plan so far; inf until one serves every stop.
    best: float
    lower_bound: float


@dataclass(frozen=True)
class Route:
    """One vehicle's day."""

    vehicle: str
    #: Rows in the order served, without the depots.
    stops: tuple[int, ...]
    #: Travel and service, return leg included; 0 for an idle vehicle.
    length: float
    #: Travel cost alone, before speed: kilometres with latitude and longitude.
    distance: float
    #: The sum of each column of demand.
    load: tuple[float, ...]
    #: Whether it is proved that no other order of these stops is shorter.
    order_proved: bool = False


@dataclass(frozen=True)
class Plan:
    """A route for each vehicle, in the fleet's order, idle ones included."""

    problem: Problem = field(repr=False, compare=False)
    routes: tuple[Route, ...]
    #: No plan that serves the same stops has a longest route below this.
    lower_bound: float = 0.0
    #: Rows that no route serves, and why.
    unserved: tuple[int, ...] = ()
    unserved_reason: str = ""
    stopped_by: StoppedBy = "finished"

    @property
    def longest(self) -> float:
        """The length of the longest route."""
        return max(route.length for route in self.routes)

    @property
    def total(self) -> float:
        """The lengths of all routes, added up."""
        return math.fsum(route.length for route in self.routes)

    @property
    def gap(self) -> float:
        """(longest - lower_bound) / longest: the share that a better plan could save at most."""
        return max(0.0, 1 - self.lower_bound / self.longest) if self.longest else 0.0

    @property
    def status(self) -> Status:
        """Whether stops are left out, the longest route is proved least, or neither."""
        if self.unserved:
            return "partial"
        return "optimal" if self.gap <= OPTIMALITY_TOLERANCE else "feasible"

    def plot(self, ax: Axes | None = None) -> Axes:
        """Draw the routes with matplotlib, on `ax` or in a new figure."""
        from evenroute.report.plot import plot_plan

        return plot_plan(self, ax)
