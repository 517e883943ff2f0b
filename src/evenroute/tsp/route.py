"""The order of one vehicle's stops: improve it, or prove it best."""

import numpy as np

from evenroute.core.arrays import Ints
from evenroute.kernels.clock import Deadline
from evenroute.kernels.costs import EXACT, MATRIX, SPHERE, Costs
from evenroute.tsp.bounds import Bounds
from evenroute.tsp.candidates import nearest_candidates
from evenroute.tsp.circuit import Circuit
from evenroute.tsp.held_karp import HeldKarp
from evenroute.tsp.relaxation import Relaxation
from evenroute.tsp.search import TourSearch
from evenroute.tsp.twins import Twins

_CANDIDATES = 6
_ASCENT_STEPS, _ASCENT_ROUNDS = 50, 3


def improve_path(
    costs: Costs,
    path: Ints,
    *,
    symmetric: bool,
    open_end: bool,
    kicks: int,
    seed: int,
    deadline: Deadline,
) -> Ints:
    """The rows of `path` in an order that is no longer, by Lin-Kernighan with `kicks` kicks.

    The first row stays first. The last stays last unless `open_end`; it may equal the first.
    """
    if len(path) + open_end < 4:
        return path
    circuit = Circuit.of_path(costs, path, symmetric=symmetric, open_end=open_end)
    candidates = nearest_candidates(circuit, _CANDIDATES, deadline)
    search = TourSearch(circuit, candidates, np.arange(circuit.size), seed)
    search.run(kicks, deadline)
    return circuit.path(search.tour)


def prove_path(
    costs: Costs,
    path: Ints,
    *,
    symmetric: bool,
    open_end: bool,
    effort: int,
    deadline: Deadline,
) -> tuple[Ints, bool]:
    """The best order of `path` found in `effort` search nodes, and whether it is proved best.

    The ends are as in `improve_path`, which should come first: the shorter `path` is, the sooner
    the proof. The first bound looks at every pair of rows a few times, whatever the effort.
    """
    twins = Twins.among(costs, path, open_end)
    if len(twins.path) + open_end < 4:
        return twins.restore(twins.path), True
    circuit = Circuit.of_path(costs, twins.path, symmetric=symmetric, open_end=open_end)
    bounds = Bounds(circuit, np.arange(circuit.size), deadline, integral=_integral(costs, path))
    if not bounds.done:
        relaxation = Relaxation(bounds, nearest_candidates(circuit, _CANDIDATES, deadline), None)
        relaxation.tighten(_ASCENT_STEPS, _ASCENT_ROUNDS)
        if effort and not bounds.done and (graph := relaxation.survivors()) is not None:
            prover = HeldKarp(bounds, graph, relaxation.ascent)
            while prover.nodes < effort and not bounds.done:
                prover.advance(effort - prover.nodes)
    return twins.restore(circuit.path(bounds.tour)), bounds.closed


def _integral(costs: Costs, rows: Ints) -> bool:
    if costs.rule != MATRIX:
        return costs.rule not in (EXACT, SPHERE)
    lines = (costs.matrix[row, rows] for row in rows)
    return all((line == np.floor(line)).all() for line in lines)
