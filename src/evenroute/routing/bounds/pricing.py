"""Turn any multipliers into a certificate, by checking them against every pair of stops.

Node 0 is the start of all routes, node 1 their end, and the stops follow, farthest first. Each
node has a multiplier u and a height h >= 0 (0 at both terminals); each of some sets of stops has
a toll y >= 0. The reduced cost of a leg is

    r(a, b) = cost(a, b) - u[a] - u[b] - |h[a] - h[b]| - the tolls of the sets it enters or leaves.

Add this up along some routes. Each stop they serve has two legs, so it gives 2 u and at least its
two least shares of reduced cost: half of a leg to a stop, the whole of a leg to a terminal. Each
set they enter is also left, and gives 2 y. Each route gives u[0] + u[1], and climbs from height 0
to its highest stop and down again. That holds for all multipliers: good ones only make it tight.
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from evenroute.core.arrays import Floats, Ints, Records
from evenroute.kernels.costs import MATRIX, Costs, cost, cost_of_line
from evenroute.kernels.jit import helper, kernel
from evenroute.routing.bounds.budget import SLICE, Budget
from evenroute.routing.bounds.counting import MARGIN, Certificate, safe_sums
from evenroute.routing.bounds.relaxation import Relaxation
from evenroute.tsp.candidates import no_candidates, offer

TERMINALS = 2
_CANDIDATES = 4
_SECONDS_PER_PAIR = 6e-9
#: `up` and `down` are u + all its tolls, plus and minus h. Its sets are `sets[first:last]`.
_STOP = np.dtype(
    [(name, np.int64) for name in ("node", "row", "first", "last")]
    + [(name, np.float64) for name in ("up", "down")]
)
#: A run of stops, the box round them, and their greatest `up` and `down`.
_BLOCK = np.dtype(
    [("first", np.int64), ("last", np.int64), ("low", np.float64, 3), ("high", np.float64, 3)]
    + [(name, np.float64) for name in ("up", "down")]
)


class Multipliers(NamedTuple):
    """`sets` is a (nodes, sets) matrix of ones, with no terminal in any set and no empty set."""

    degree: Floats
    height: Floats
    sets: csr_array
    tolls: Floats


class Prices(NamedTuple):
    """A certificate, and the reduced costs it rests on."""

    certificate: Certificate
    #: For each stop, its legs to other stops of least reduced cost.
    cheapest: Records
    #: (2, stops): the reduced costs of the legs to the terminals.
    terminal: Floats


class Pricer:
    """Prices the legs among the `size` farthest stops. Near stops are boxed, to be passed over."""

    def __init__(self, relaxation: Relaxation, size: int) -> None:
        self._relaxation = relaxation
        costs, rows = relaxation.roads.costs, relaxation.rows[:size]
        if costs.rule == MATRIX:
            order, self._blocks = np.argsort(rows), np.zeros(1, _BLOCK)
        else:
            order, self._blocks = _boxed(costs.points[rows])
        self._blocks["last"] = np.append(self._blocks["first"][1:], size)
        self._stops = np.zeros(size, _STOP)
        self._stops["node"], self._stops["row"] = order + TERMINALS, rows[order]

    def price(self, multipliers: Multipliers, budget: Budget) -> Prices | None:
        """The prices under `multipliers`; `None` if the budget runs out."""
        degree, height, sets, tolls = multipliers
        stops, blocks, nodes = self._stops, self._blocks, self._stops["node"]
        own = degree + sets @ tolls
        stops["first"], stops["last"] = sets.indptr[nodes], sets.indptr[nodes + 1]
        for side, values in (("up", own + height), ("down", own - height)):
            stops[side] = values[nodes]
            blocks[side] = np.maximum.reduceat(stops[side], blocks["first"])

        costs, members = self._relaxation.roads.costs, sets.indices.astype(np.int64)
        cheapest, shared = no_candidates(len(degree), _CANDIDATES), np.zeros(len(tolls))
        done = 0
        while done < len(stops):
            if budget.spent:
                return None
            done, pairs = _scan(costs, stops, blocks, members, tolls, shared, cheapest, done)
            budget.spend(pairs * _SECONDS_PER_PAIR)

        legs = np.array([self._relaxation.out[: len(stops)], self._relaxation.back[: len(stops)]])
        terminal = legs - (own + height)[TERMINALS:] - degree[:TERMINALS, None]
        shares = np.column_stack([cheapest["cost"][TERMINALS:, :2] / 2, *terminal])
        least = np.sort(shares, axis=1)[:, :2].sum(axis=1)
        return Prices(self._certificate(multipliers, least), cheapest[TERMINALS:], terminal)

    def _certificate(self, multipliers: Multipliers, least: Floats) -> Certificate:
        degree, height, sets, tolls = multipliers
        relaxation, size = self._relaxation, len(least)
        charges = 2 * degree[TERMINALS:] + least + relaxation.service[:size]
        sizes = 4 * (np.abs(degree) + height + sets @ tolls)[TERMINALS:] + np.abs(least)
        by_set = sets.tocsc()
        farthest = by_set.indices[by_set.indptr[:-1]] - TERMINALS
        work = safe_sums(charges + np.bincount(farthest, 2 * tolls, size), sizes)
        if skip_cost := relaxation.roads.skip_cost:
            # Without free shortcuts, the routes keep whichever nearer stops they serve. Only those
            # that were not priced are skipped, at a cost.
            nearer = safe_sums(np.minimum(charges - MARGIN * sizes, 0.0)[:0:-1])
            work[:-1] += nearer[::-1]
            if size < relaxation.all_stops:
                work -= skip_cost * (relaxation.all_stops - size)
        ends = degree[:TERMINALS]
        reach = 2 * np.minimum.accumulate(height[TERMINALS:]) * (1 - MARGIN)
        return Certificate(work, reach + ends.sum() - MARGIN * np.abs(ends).sum())


def _boxed(points: Floats) -> tuple[Ints, Records]:
    """An order of `points` in strips, and blocks of about sqrt(n) / 2 that follow it."""
    across, along = np.argsort(np.ptp(points, axis=0))[1:]
    width = 8 + math.isqrt(len(points)) // 2
    strips = np.empty(len(points), np.int64)
    per_strip = width * (1 + math.isqrt(len(points) // width))
    strips[np.argsort(points[:, along])] = np.arange(len(points)) // per_strip
    order = np.lexsort((points[:, across], strips))
    firsts = np.arange(0, len(points), width)
    blocks = np.zeros(len(firsts), _BLOCK)
    blocks["first"] = firsts
    blocks["low"] = np.minimum.reduceat(points[order], firsts)
    blocks["high"] = np.maximum.reduceat(points[order], firsts)
    return order, blocks


@helper
def _least_cost(costs: Costs, row: int, blocks: Records, b: int) -> float:
    """No leg from `row` into block `b` costs less."""
    if costs.rule == MATRIX:
        return -np.inf
    squared = 0.0
    for axis in range(3):
        place = costs.points[row, axis]
        below, above = blocks[b].low[axis] - place, place - blocks[b].high[axis]
        gap = below if below > above else above
        squared += gap * gap if gap > 0 else 0.0
    return cost_of_line(costs.rule, squared)


@helper
def _discount(up: float, down: float, other_up: float, other_down: float) -> float:
    """What the multipliers take off a leg whose stops share no set."""
    return up + other_down if up + other_down > down + other_up else down + other_up


@kernel
def _scan(
    costs: Costs,
    stops: Records,
    blocks: Records,
    sets: Ints,
    tolls: Floats,
    shared: Floats,
    cheapest: Records,
    done: int,
) -> tuple[int, int]:
    """Fill `cheapest` from stop `done` on, for one slice. Returns the next stop and the work."""
    pairs = 0
    while done < len(stops) and pairs < SLICE / _SECONDS_PER_PAIR:
        own = stops[done]
        for s in range(own.first, own.last):
            shared[sets[s]] = 2 * tolls[sets[s]]
        worst = cheapest[own.node, _CANDIDATES - 1]
        home = done // blocks[0].last
        for turn in range(home, home + len(blocks)):
            b = turn if turn < len(blocks) else turn - len(blocks)
            most = _discount(own.up, own.down, blocks[b].up, blocks[b].down)
            if _least_cost(costs, own.row, blocks, b) - most >= worst.cost:
                continue
            # Starting beside the stop spreads ties, so equal points do not all list the same few.
            first, last = blocks[b].first, blocks[b].last
            begin = done + 1 if b == home else first
            for i in range(begin, begin + last - first - (b == home)):
                other = stops[np.uint64(i if i < last else i - last + first)]
                reduced = cost(costs, own.row, other.row)
                if costs.rule == MATRIX and costs.matrix[other.row, own.row] < reduced:
                    reduced = costs.matrix[other.row, own.row]
                reduced -= _discount(own.up, own.down, other.up, other.down)
                if reduced < worst.cost:
                    for s in range(other.first, other.last):
                        reduced += shared[sets[s]]
                    offer(cheapest, own.node, other.node, reduced)
            pairs += last - first
        for s in range(own.first, own.last):
            shared[sets[s]] = 0.0
        pairs += len(blocks)
        done += 1
    return done, pairs
