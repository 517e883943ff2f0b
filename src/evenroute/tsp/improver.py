"""All the ways in which a solve looks for shorter tours."""

import numpy as np

from evenroute.core.arrays import Ints, Records
from evenroute.tsp.bounds import Bounds
from evenroute.tsp.candidates import as_candidates, first_at_each_node, listed
from evenroute.tsp.greedy import greedy_tour
from evenroute.tsp.population import evolve, seconds_per_tour
from evenroute.tsp.search import TourSearch

_KICKS_PER_RUN = 2000
#: The search may wander among tours this many mean edges longer than its best.
_SLACK = 0.2
_SMALLEST_POPULATION, _LARGEST_POPULATION = 8, 200


class Improver:
    """Offers tours to `bounds`. If it is not `enabled`, none of its methods does anything."""

    def __init__(self, bounds: Bounds, nearest: Records, seed: int, enabled: bool) -> None:
        self._bounds, self._seed, self._enabled = bounds, seed, enabled
        self._nearest = self._wide = nearest
        self._search = TourSearch(bounds.circuit, nearest, bounds.tour, seed)

    @property
    def _idle(self) -> bool:
        return not self._enabled or self._bounds.done

    def prefer(self, others: Ints) -> None:
        """Make the (n, k) `others`, with the nearest, the candidates of each node."""
        if not self._idle:
            self._search.candidates = self._with_nearest(others, 2)
            self._wide = self._with_nearest(others, self._nearest.shape[1])

    def kick(self, kicks: int) -> None:
        """Reach a local optimum, and kick it `kicks` times."""
        bounds, search = self._bounds, self._search
        per_run = max(_KICKS_PER_RUN, bounds.circuit.size // 10)
        for done in range(0, max(kicks, 1), per_run):
            if self._idle:
                return
            search.circuit = bounds.circuit
            search.run(min(per_run, kicks - done), bounds.deadline, _SLACK)
            if search.length < bounds.length:
                bounds.offer(search.tour)

    def breed(self, most: int) -> bool:
        """Breed as many tours as there is time for, up to `most`. False if that is too few."""
        bounds = self._bounds
        affordable = 0.6 * bounds.deadline.remaining / seconds_per_tour(bounds.circuit.size)
        if self._idle or (count := int(min(most, affordable))) < _SMALLEST_POPULATION:
            return False
        self._seed += count
        evolve(bounds, self._search.candidates, self._wide, count, self._seed)
        self._search.restart(bounds.tour)
        return True

    def follow(self, edges: Records) -> None:
        """Search from a tour made of `edges`, the likeliest first, and among them."""
        if not self._idle:
            circuit = self._bounds.circuit
            a, b = edges["a"].astype(np.int64), edges["b"].astype(np.int64)
            free = circuit.nodes["mate"][a] != b
            others = first_at_each_node(circuit.size, a[free], b[free], 5)
            self._search.candidates = self._with_nearest(others, 2)
            self._search.restart(greedy_tour(circuit, a, b))
            self.kick(circuit.size)

    def finish(self, *, breeding: bool) -> None:
        """Use up the time that is left."""
        while breeding and self.breed(_LARGEST_POPULATION):
            pass
        while not self._idle:
            self.kick(10 * _KICKS_PER_RUN)

    def _with_nearest(self, others: Ints, count: int) -> Records:
        both = np.hstack((others, listed(self._nearest[:, :count])))
        return as_candidates(self._bounds.circuit, both)
