"""Raise a relaxation's bound by making certificates where the count needs them."""

import math

import numpy as np

from evenroute.core.arrays import Ints
from evenroute.routing.bounds.budget import Budget
from evenroute.routing.bounds.counting import Certificate, Evidence
from evenroute.routing.bounds.cover import SECONDS_PER_STOP, Cover
from evenroute.routing.bounds.relaxation import Relaxation

#: Levels within this factor of one another share a cover.
_SPACING = 1.25
#: The levels are those of a limit above the bound: by this share at first, and at the least.
_FIRST_AIM, _LEAST_AIM = 0.02, 0.001
#: A cover has settled when a round moves it by less than this share, which halves with each run.
_TOLERANCE = 0.005
_MOST_ROUNDS = 8
#: The steps of a round: in the first run, and more in each later one.
_STEPS, _MORE_STEPS = 60, 20
#: The bound has converged when so many runs together gain less than this share.
_IDLE_RUNS, _IDLE_GAIN = 4, 1e-4
_SECONDS_PER_COUNT = 2e-9


class Sweep:
    """`bound` starts at `known` and rises with each `run`. `upper` only steers the work."""

    def __init__(self, relaxation: Relaxation, known: float, upper: float, budget: Budget) -> None:
        self.bound = known
        self._relaxation, self._upper, self._budget = relaxation, upper, budget
        self._covers: dict[int, Cover] = {}
        #: The certificate of the trips, and then those of the run before this one.
        self._earlier = [Certificate.of_trips(relaxation)]
        self._history: list[float] = []
        self._aim = _FIRST_AIM
        self._raise_bound()

    @property
    def converged(self) -> bool:
        """Whether more runs are unlikely to help."""
        past = self._history[-_IDLE_RUNS:]
        return self._over or (len(past) == _IDLE_RUNS and self.bound <= past[0] * (1 + _IDLE_GAIN))

    def run(self) -> None:
        """Work inward from the farthest stop, more carefully than the last time."""
        stops, before = len(self._relaxation.rows), self.bound
        if not self._covers:
            self._settle(stops)
        self._earlier[1:] = [cover.certificate for cover in self._covers.values()]
        if self._covers and self._relaxation.roads.skip_cost < math.inf:
            self._settle_levels()
        self._settle(stops)
        self._history.append(before)
        if self.bound > 0:
            self._aim = min(self._aim, max(_LEAST_AIM, 0.3 * (1 - before / self.bound)))

    @property
    def _over(self) -> bool:
        return self._budget.spent or self.bound >= self._upper

    def _settle_levels(self) -> None:
        """Settle a cover just past each level, and drop the covers that no longer fit one."""
        stops = len(self._relaxation.rows)
        used, done = {stops}, 1.0
        while not self._over:
            levels = self._levels()
            routes = int(np.count_nonzero(levels <= done))
            if routes == len(levels):
                break
            level = int(levels[routes])
            fitting = (size for size in self._covers if level <= size <= 1.08 * level + 2)
            size = min(fitting, default=min(stops, math.ceil(1.03 * level)))
            if size in used:
                done = level * _SPACING
                continue
            used.add(size)
            self._settle(size, levels[:routes])
        self._raise_bound()
        self._covers = {size: cover for size, cover in self._covers.items() if size in used}

    def _settle(self, size: int, levels: Ints | None = None) -> None:
        """Refine the cover of `size` stops. Without `levels`, they follow the rising bound."""
        if self._over or not self._budget.allows(SECONDS_PER_STOP * size):
            return
        if size not in self._covers:
            larger = min((other for other in self._covers if other > size), default=0)
            self._covers[size] = Cover(self._relaxation, size, self._covers.get(larger))
        cover, runs = self._covers[size], min(len(self._history), 10)
        for _ in range(_MOST_ROUNDS * (2 if levels is None else 1)):
            current = self._levels() if levels is None else levels
            best = cover.certificate.value(current)
            value = cover.refine(current, _STEPS + _MORE_STEPS * runs, self._budget)
            if levels is None:
                self._raise_bound()
            if (
                self._over
                or value is None
                or abs(value - best) <= abs(value) * _TOLERANCE / 2**runs
            ):
                break

    def _evidence(self, counts: int) -> Evidence:
        latest = [cover.certificate for cover in self._covers.values()]
        evidence = Evidence(self._relaxation, self._earlier + latest)
        self._budget.spend(1e-4 + counts * evidence.size * _SECONDS_PER_COUNT)
        return evidence

    def _levels(self) -> Ints:
        return self._evidence(2).levels(min(self._upper, self.bound * (1 + self._aim)))[0]

    def _raise_bound(self) -> None:
        self.bound = self._evidence(20).highest_refuted(self.bound)
