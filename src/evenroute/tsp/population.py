"""Breed Lin-Kernighan tours. This mends the large-scale flaws that local kicks cannot reach."""

import numpy as np

from evenroute.core.arrays import Ints, Records
from evenroute.kernels.rng import new_rng
from evenroute.tsp.ab_cycles import Cycles, find_cycles
from evenroute.tsp.bounds import Bounds
from evenroute.tsp.candidates import edges_of
from evenroute.tsp.circuit import successors
from evenroute.tsp.crossover import Nursery, breed
from evenroute.tsp.greedy import greedy_tour
from evenroute.tsp.links import cycle_of, links_of
from evenroute.tsp.search import TourSearch

#: Generations in which the best tour may stand still.
_PATIENCE = 30
_CHILDREN = 12


def seconds_per_tour(size: int) -> float:
    """Roughly what each tour of a population costs until the population stalls."""
    return 1e-5 * size + 4e-9 * size**2


def evolve(bounds: Bounds, quick: Records, wide: Records, count: int, seed: int) -> None:
    """Breed `count` fresh tours until they stall, and offer the best to `bounds`.

    Lin-Kernighan takes the candidates `quick`, and the crossover `wide`.
    """
    circuit, random, rng = bounds.circuit, np.random.default_rng(seed), new_rng(seed)
    tours, lengths = np.empty((count, circuit.size, 2), np.int32), np.empty(count)
    for own in range(count):
        if bounds.done:
            return
        search = TourSearch(circuit, quick, _random_tour(bounds, wide, random), seed + own)
        search.run(int(circuit.size * min(1.0, circuit.size / 8000)), bounds.deadline)
        tours[own] = links_of(search.tour)
        lengths[own] = search.length
    cycles, room = Cycles.room(circuit.size, _CHILDREN), Nursery.room(circuit.size)
    stalled, joined = 0, False
    while stalled < _PATIENCE and not bounds.done:
        best, ring = lengths.min(), random.permutation(count)
        for own, other in zip(ring.tolist(), successors(ring).tolist(), strict=True):
            found = find_cycles(tours[own], tours[other], cycles, rng)
            lengths[own] -= breed(circuit, wide, tours, own, cycles, found, room)
            if bounds.deadline.passed:
                break
        stalled = 0 if lengths.min() < best else stalled + 1
        if lengths.min() < bounds.length and not stalled:
            bounds.offer(cycle_of(tours[lengths.argmin()]))
        if stalled == _PATIENCE // 2 and not joined:
            # The best tour so far comes in late: from the start it would crowd out the others.
            worst, joined, stalled = lengths.argmax(), True, 0
            tours[worst] = links_of(bounds.tour)
            lengths[worst] = bounds.length


def _random_tour(bounds: Bounds, candidates: Records, random: np.random.Generator) -> Ints:
    noisy = candidates.copy()
    noisy["cost"] *= 1 + 2 * random.random(noisy.shape)
    return greedy_tour(bounds.circuit, *edges_of(noisy))
