"""Good multipliers for `pricing`, as the duals of a linear program over a few legs.

Each leg has a use x and carries a flow f, with |f| <= x <= 1. For j routes with levels m_i:

    minimise  sum(cost * x)
    degree    x adds up to 2 at each stop, and to j at each terminal           (u)
    tolls     x adds up to 2 or more across the border of each listed set      (y)
    flow      no stop sends out more than it takes in, and S(m_i) takes 2 i    (h)

The flow says that *every* cut between the terminals and S(m_i) is crossed 2 i times. That makes
the simplex method crawl, but suits the primal-dual hybrid gradient method, here with diagonal step
sizes (Pock and Chambolle) and Halpern's anchor. Its answer is inexact, which does no harm.
"""

from typing import NamedTuple

import numpy as np

from evenroute.core.arrays import Floats, Ints, Records
from evenroute.kernels.jit import helper, kernel
from evenroute.routing.bounds.budget import SLICE, Budget
from evenroute.routing.bounds.pricing import TERMINALS, Multipliers

#: The flow runs from `a` to `b`, and a < b. `x0` and `f0` are the anchor; `idle` counts the
#: rounds since the leg was last used.
LEG = np.dtype(
    [(name, np.int32) for name in ("a", "b", "first", "last", "idle")]
    + [(name, np.float64) for name in ("cost", "x", "f", "x0", "f0", "x_step", "f_step")],
    align=True,
)
_ROW = np.dtype([(name, np.float64) for name in ("y", "y0", "step", "need", "sum", "low", "high")])
_SECONDS_PER_LEG = 1.1e-8
#: The range of `Weights.flow`.
_FLOW_WEIGHTS = (0.5, 200.0)
#: The weight of all levels' rows together, beside that of a node's flow row.
_LEVELS_WEIGHT = 40.0


class Weights(NamedTuple):
    """What sets the step sizes."""

    #: The usual length of a leg at each node.
    lengths: Floats
    #: The weight of a node's flow row, beside that of its degree row.
    flow: float = 2.0


class _Program(NamedTuple):
    """`rows` are the degrees, the stops' flows, the levels' flows and the tolls, in that order.

    A height is the dual of the node's own flow row plus those of the levels from its `ring` on.
    """

    legs: Records
    #: A leg crosses the sets whose rows are `crossed[first:last]`.
    crossed: Ints
    rows: Records
    ring: Ints
    height: Floats
    #: One number for each level, and a last one for the nodes outside them all.
    by_ring: Floats


def improve(
    legs: Records, start: Multipliers, weights: Weights, levels: Ints, steps: int, budget: Budget
) -> tuple[Multipliers, Weights]:
    """Take `steps` steps from `start` and `legs`, which change in place."""
    program, nodes = _program(legs, start, weights, levels), len(start.degree)
    seconds = (len(legs) + len(program.crossed) / 4 + nodes) * _SECONDS_PER_LEG
    per_slice = 1 + int(SLICE / seconds)
    for first in range(0, steps, per_slice):
        if budget.spent:
            return start, weights
        last = min(first + per_slice, steps)
        _iterate(program, first, last, steps)
        budget.spend((last - first) * seconds)
    duals, sets_from = program.rows["y"], len(program.rows) - len(start.tolls)
    # Whatever the steps did, these multipliers keep the rules that `pricing` relies on.
    height, tolls = np.maximum(program.height, 0.0), np.maximum(duals[sets_from:], 0.0)
    height[:TERMINALS] = 0.0
    flow = weights.flow * _imbalance(legs, program.rows[nodes + TERMINALS : sets_from]) ** 0.25
    weights = weights._replace(flow=float(np.clip(flow, *_FLOW_WEIGHTS)))
    return Multipliers(duals[:nodes].copy(), height, start.sets, tolls), weights


def _imbalance(legs: Records, flow_rows: Records) -> float:
    """How much farther the heights moved than the flows, each measured by its own steps."""
    heights = ((flow_rows["y"] - flow_rows["y0"]) ** 2 / flow_rows["step"]).sum()
    flows = ((legs["f"] - legs["f0"]) ** 2 / legs["f_step"]).sum()
    return float(np.clip(heights / flows, 1 / 16, 16)) if flows else 1.0


def _program(legs: Records, start: Multipliers, weights: Weights, levels: Ints) -> _Program:
    nodes, a, b = len(start.degree), legs["a"], legs["b"]
    sizes, repeats = np.unique(levels, return_counts=True)
    ring = np.searchsorted(sizes, np.arange(nodes) - TERMINALS, side="right")
    ring[:TERMINALS] = len(sizes)
    floors = np.append(np.minimum.accumulate(start.height[TERMINALS:])[sizes - 1], 0.0)
    crossing = abs(start.sets[a] - start.sets[b])
    legs["first"], legs["last"] = crossing.indptr[:-1], crossing.indptr[1:]

    # Each row has a weight, in units of length. Its step is that weight over its number of legs,
    # and a leg's step is 1 over the weights of its rows: then the method converges.
    lengths = weights.lengths
    flow_weight = weights.flow * lengths * (np.arange(nodes) >= TERMINALS)
    ring_weight = flow_weight.mean() * _LEVELS_WEIGHT / max(10, len(sizes))
    toll_weight = (lengths @ start.sets) / start.sets.sum(axis=0) + start.tolls / 2
    legs["x_step"] = 1 / (lengths[a] + lengths[b] + crossing @ toll_weight)
    legs["f_step"] = 1 / (flow_weight[a] + flow_weight[b] + ring_weight * abs(ring[a] - ring[b]))
    legs["x0"], legs["f0"] = legs["x"], legs["f"]

    degrees = np.bincount(np.append(a, b), minlength=nodes)
    inner, outer = (
        np.bincount(side(ring[a], ring[b]), minlength=len(floors))
        for side in (np.minimum, np.maximum)
    )
    counts = np.concatenate([degrees, degrees, np.cumsum(inner - outer)[:-1], crossing.sum(axis=0)])
    weight = np.concatenate([lengths, flow_weight, np.full(len(sizes), ring_weight), toll_weight])
    rows = np.zeros(len(weight), _ROW)
    rows["step"] = weight / np.maximum(counts, 1)
    duals = [start.degree, start.height - floors[ring], floors[:-1] - floors[1:], start.tolls]
    rows["y"] = rows["y0"] = np.concatenate(duals)
    rows["need"] = 2.0
    rows["need"][:TERMINALS], rows["need"][nodes : 2 * nodes] = len(levels), 0.0
    rows["need"][2 * nodes : 2 * nodes + len(sizes)] = 2 * np.cumsum(repeats)
    # The few legs may not suffice for a row. Its dual must not run off before more are priced.
    trust = 3 * weight + 0.6 * abs(rows["y"])
    rows["low"][:nodes], rows["high"] = (rows["y"] - trust)[:nodes], rows["y"] + trust
    crossed = crossing.indices.astype(np.int64) + 2 * nodes + len(sizes)
    return _Program(legs, crossed, rows, ring, np.zeros(nodes), floors)


@helper
def _clip(value: float, low: float, high: float) -> float:
    value = value if value > low else low
    return value if value < high else high


@helper
def _move_legs(program: _Program, stride: float, anchor: float) -> None:
    """The primal step. Each row's `sum` receives its value at the reflected point."""
    legs, crossed, rows, ring, height, _ = program
    flows = np.uint64(len(ring))
    for leg in legs:
        a, b = np.uint64(leg.a), np.uint64(leg.b)
        reduced = leg.cost - rows[a].y - rows[b].y
        for i in range(leg.first, leg.last):
            reduced -= rows[np.uint64(crossed[np.uint64(i)])].y
        x, f = leg.x - leg.x_step * reduced, leg.f + leg.f_step * (height[b] - height[a])
        # The nearest point of the triangle |f| <= x <= 1, in the metric of the steps.
        pulled = (x * leg.f_step + abs(f) * leg.x_step) / (leg.f_step + leg.x_step)
        x = _clip(pulled if pulled > x else x, 0.0, 1.0)
        f = _clip(f, -x, x)
        use, flow = 2 * x - leg.x, 2 * f - leg.f
        rows[a].sum += use
        rows[b].sum += use
        for i in range(leg.first, leg.last):
            rows[np.uint64(crossed[np.uint64(i)])].sum += use
        rows[flows + a].sum -= flow
        rows[flows + b].sum += flow
        x, f = leg.x + stride * (x - leg.x), leg.f + stride * (f - leg.f)
        leg.x, leg.f = x + anchor * (leg.x0 - x), f + anchor * (leg.f0 - f)


@helper
def _move_rows(program: _Program, stride: float, anchor: float) -> None:
    """The dual step."""
    _, _, rows, ring, _, inflow = program
    nodes = len(ring)
    for r in range(len(inflow)):
        inflow[r] = 0.0
    for node in range(nodes):
        inflow[np.uint64(ring[node])] += rows[nodes + node].sum
    for r in range(len(inflow) - 1):
        rows[2 * nodes + r].sum = inflow[r]
        inflow[r + 1] += inflow[r]
    for row in rows:
        y = _clip(row.y + row.step * (row.need - row.sum), row.low, row.high)
        y = row.y + stride * (y - row.y)
        row.y, row.sum = y + anchor * (row.y0 - y), 0.0


@helper
def _set_heights(program: _Program) -> None:
    _, _, rows, ring, height, floors = program
    nodes = len(ring)
    floors[-1] = 0.0
    for r in range(len(floors) - 2, -1, -1):
        floors[r] = floors[r + 1] + rows[2 * nodes + r].y
    for node in range(nodes):
        height[node] = floors[np.uint64(ring[node])] + rows[nodes + node].y


@kernel
def _iterate(program: _Program, first: int, last: int, steps: int) -> None:
    """Steps `first` to `last` of `steps`: each goes twice as far, then partly back to the anchor.

    The final step is a plain one, so that it ends inside all limits.
    """
    for step in range(first, last + 1):
        _set_heights(program)
        if step < last:
            stride, anchor = (2.0, 1 / (step + 2)) if step < steps - 1 else (1.0, 0.0)
            _move_legs(program, stride, anchor)
            _move_rows(program, stride, anchor)
