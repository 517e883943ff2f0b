"""The tour search: iterated Lin-Kernighan, run in slices between which the clock is read."""

import numpy as np

from evenroute.core.arrays import Ints, Records
from evenroute.kernels.clock import Deadline
from evenroute.kernels.rng import new_rng
from evenroute.tsp.chains import MARKS, STATE, iterate
from evenroute.tsp.circuit import Circuit
from evenroute.tsp.ring import Ring

_CHAINS_PER_SLICE = 1000


class TourSearch:
    """Improves `tour`, which never gets longer. `candidates` may be replaced between runs."""

    def __init__(self, circuit: Circuit, candidates: Records, tour: Ints, seed: int) -> None:
        self.circuit = circuit
        self.candidates = candidates
        self.tour = tour
        self.length = circuit.length(tour)
        self._rng = new_rng(seed)
        self._state = np.zeros(1, STATE)
        self._marks = np.zeros(circuit.size, MARKS)
        self.restart(tour)

    def restart(self, tour: Ints) -> None:
        """Go on from `tour`, even if it is longer than the best, and try every node again."""
        self._ring, self._best = Ring.of(tour), tour.copy()
        self._state["length"] = self._state["best"] = self.circuit.length(tour)
        self._state["waiting"] = len(tour)
        self._marks["stack"], self._marks["waiting"] = tour, 1

    def run(self, kicks: int, deadline: Deadline, slack: float = 0.0) -> None:
        """Reach a local optimum, then kick it `kicks` times.

        The search may wander among tours up to `slack` mean edges longer than its best.
        """
        state = self._state[0]
        state["kicks"], state["slack"] = kicks, slack * self.length / self.circuit.size
        while (state["kicks"] or state["waiting"]) and not deadline.passed:
            iterate(
                self.circuit, self.candidates, self._ring, self._marks, self._state, self._rng,
                self._best, _CHAINS_PER_SLICE,
            )  # fmt: skip
        # The kernel's lengths are running sums, which drift; only a fresh sum decides.
        state["length"] = self.circuit.length(self._ring.order)
        state["best"] = self.circuit.length(self._best)
        for tour, length in ((self._best, state["best"]), (self._ring.order, state["length"])):
            if length < self.length:
                self.tour, self.length = tour.copy(), float(length)
        if 0 < self.length < self.circuit.ceiling / 1000:
            # Some huge cost has left the tour, and the gains that it drowned can now be seen.
            self.circuit = self.circuit.below(self.length)
            self.restart(self.tour)
            self.run(kicks, deadline, slack)
