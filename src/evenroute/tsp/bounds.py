"""The best tour and the best lower bound so far, and the rule for when they have met."""

import math

from evenroute.core.arrays import Ints
from evenroute.core.plan import OPTIMALITY_TOLERANCE
from evenroute.core.tour import Moment
from evenroute.kernels.clock import Deadline
from evenroute.tsp.circuit import Circuit

#: Whole-number tours up to this length are proved exactly; rounding errors stay far below 1.
EXACT_UP_TO = 1e11


class Bounds:
    """Searches offer tours and provers raise the bound, until the gap is `closed`.

    Tours longer than `limit` are of no interest, even while no shorter one is known.
    """

    def __init__(
        self,
        circuit: Circuit,
        tour: Ints,
        deadline: Deadline,
        *,
        integral: bool,
        limit: float = math.inf,
    ) -> None:
        self.circuit = circuit
        self.deadline = deadline
        self.integral = integral
        self.limit = min(limit, circuit.ceiling / 2) * (1 + 1e-12)
        self.tour, self.length = tour, circuit.length(tour)
        self.lower = 0.0
        self.history: list[Moment] = []
        self._record()

    def resolution(self, length: float) -> float:
        """The least improvement that counts, on a tour of `length`."""
        return 1.0 if self.integral and length <= EXACT_UP_TO else OPTIMALITY_TOLERANCE * length

    @property
    def cutoff(self) -> float:
        """A set of tours can be dropped once a safe lower bound on it is above this."""
        return min(self.limit, self.length - self.resolution(self.length))

    @property
    def closed(self) -> bool:
        """Whether nothing is left to prove."""
        return self.lower > self.cutoff or self.length == 0

    @property
    def done(self) -> bool:
        """Whether work should stop."""
        return self.closed or self.deadline.passed

    @property
    def has_roads(self) -> bool:
        """Whether the best tour does without missing roads."""
        return self.length < self.circuit.ceiling or self.length == 0

    def offer(self, tour: Ints) -> None:
        """Keep `tour` if it is the shortest so far."""
        if (length := self.circuit.length(tour)) < self.length:
            self.tour, self.length = tour, length
            self.circuit = self.circuit.below(length)
            self._record()

    def raise_to(self, bound: float) -> None:
        """Note that every tour up to the cutoff, if there is any, is at least `bound` long."""
        bound = min(bound, math.nextafter(self.cutoff, math.inf))
        bound = float(math.ceil(bound)) if self.integral and bound > 0 else bound
        if bound > self.lower:
            self.lower = bound
            self._record()

    def _record(self) -> None:
        if self.closed and self.length <= self.limit:
            self.lower = self.length
        length = self.length if self.has_roads else math.inf
        self.history.append(Moment(self.deadline.elapsed, length, self.lower))
