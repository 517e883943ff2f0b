"""The order of one vehicle's stops: improve it, or prove it best."""

import numpy as np

from evenroute.core.arrays import Ints
from evenroute.kernels.clock import Deadline
from evenroute.kernels.costs import Costs
from evenroute.tsp.candidates import nearest_candidates
from evenroute.tsp.circuit import Circuit
from evenroute.tsp.search import TourSearch

_CANDIDATES = 6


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
