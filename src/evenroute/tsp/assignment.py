"""The assignment relaxation of an asymmetric tour: each row gets a successor, subtours allowed.

Where costs are far from symmetric it is nearly tight, while an ascent from zeros is slow. Its
duals are then good multipliers, and its cycles patch into a good tour (Karp, 1979).
"""

import numpy as np
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from evenroute.core.arrays import Floats, Ints
from evenroute.kernels.clock import Deadline
from evenroute.tsp.circuit import Circuit
from evenroute.tsp.links import tour_of

#: The solver takes cubic time at worst, and cannot be interrupted.
ASSIGN_UP_TO = 3000
_MOST_PASSES = 100


def assignment(circuit: Circuit, deadline: Deadline) -> tuple[Ints, Floats]:
    """A tour patched together from a cheapest assignment, and a multiplier for each node."""
    rows, exits = circuit.nodes["row"], np.arange(0, circuit.size, 2)
    entrances = circuit.nodes["mate"][exits]
    costs = np.minimum(circuit.costs.matrix[np.ix_(rows[exits], rows[entrances])], circuit.ceiling)
    np.fill_diagonal(costs, np.inf)
    own, after = linear_sum_assignment(costs)
    # Bellman-Ford: lower the prices of the entrances until no exit would rather switch.
    paid, prices = costs[own, after], np.zeros(len(own))
    for _ in range(_MOST_PASSES):
        before, prices = prices, (costs - (paid - prices[after])[:, None]).min(axis=0)
        if (before - prices).max() < 1e-12 * circuit.ceiling or deadline.passed:
            break
    multipliers = np.empty(circuit.size)
    multipliers[exits], multipliers[entrances] = prices[after] - paid, -prices
    _patch(costs, after)
    tour = tour_of(circuit.size, np.tile(exits, 2), np.append(entrances, entrances[after]))
    assert tour is not None
    return tour, multipliers


def _patch(costs: Floats, after: Ints) -> None:
    """Join the cycles of `after`, the smallest first, by the cheapest swap of two successors."""
    own = np.arange(len(after))
    count, cycle = connected_components(csr_array((np.ones(len(own)), (own, after))))
    for _ in range(count - 1):
        inside = cycle == cycle[np.bincount(cycle)[cycle].argmin()]
        i, j = own[inside, None], own[~inside]
        extra = costs[i, after[j]] + costs[j, after[i]] - costs[i, after[i]] - costs[j, after[j]]
        row, column = np.unravel_index(extra.argmin(), extra.shape)
        a, b = i[row, 0], j[column]
        after[a], after[b], cycle[inside] = after[b], after[a], cycle[b]
