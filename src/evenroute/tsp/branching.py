"""Where branch and cut splits a search node: on an edge, or on how often a set is entered.

A tour crosses the border of a set twice, or at least four times. On clustered points that decides
far more than any one edge between the clusters, for which there is always another.
"""

from typing import NamedTuple

import numpy as np

from evenroute.core.arrays import Floats, Ints
from evenroute.tsp.combs import Labels, certify, coefficients
from evenroute.tsp.cut_model import CutModel, Priced
from evenroute.tsp.graph import FREE
from evenroute.tsp.min_cut import NOISE

_EDGES_TRIED, _SETS_TRIED = 6, 8


class Branch(NamedTuple):
    """Limits on the use of an edge, given by its number, or on the cut of a set of nodes."""

    subject: int | Labels
    lower: float
    upper: float


Split = tuple[Branch, Branch]


def on_edge(edge: int) -> Split:
    """Without the edge, and with it."""
    return Branch(edge, 0.0, 0.0), Branch(edge, 1.0, 1.0)


def _on_set(nodes: Labels) -> Split:
    return Branch(nodes, 4.0, np.inf), Branch(nodes, 2.0, 2.0)


def choose(model: CutModel, priced: Priced, clusters: Labels) -> Split | None:
    """Try the most promising splits for a few pivots each, and take the best product of gains."""
    assert priced.x is not None
    edges = model.edges[model.columns]
    stakes = edges["cost"] + model.bounds.cutoff / model.size
    doubt = np.minimum(priced.x, 1 - priced.x) * (edges["state"] == FREE)
    splits = {
        column: on_edge(int(model.columns[column]))
        for column in _most(doubt, stakes, _EDGES_TRIED).tolist()
    }
    if len(sets := _doubtful_sets(model, priced.x, clusters, stakes)):
        first = len(model.columns) + len(model.labels)
        splits |= {first + i: _on_set(nodes.copy()) for i, nodes in enumerate(sets)}
        model.add_cuts(sets, np.full(len(sets), 2.0))
        model.resolve()
    gap = model.bounds.cutoff - priced.bound
    chosen, best, floor = None, -np.inf, 1e-3 * gap
    for index, (one, other) in splits.items():
        if model.bounds.deadline.passed:
            break
        score = floor + model.probe(index, one.lower, one.upper, gap)
        if score * (floor + gap) > best:
            score *= floor + model.probe(index, other.lower, other.upper, gap)
            if score > best:
                chosen, best = (one, other), score
    return chosen


def _most(doubt: Floats, stakes: Floats, count: int) -> Ints:
    order = np.argsort(-doubt * stakes)[:count]
    return order[doubt[order] > NOISE]


def _doubtful_sets(model: CutModel, x: Floats, clusters: Labels, stakes: Floats) -> Labels:
    """Clusters, and handles of the LP's cuts, whose borders are crossed about three times."""
    sets, used = np.concatenate((clusters, model.labels & 1)), x > NOISE
    certify(sets)
    crossing = coefficients(sets, model.edges[model.columns[used]])
    cut = np.einsum("ce,e->c", crossing, x[used])
    stake = np.einsum("ce,e->c", crossing, (x * stakes)[used]) / np.maximum(cut, 1.0)
    likeliest = _most(0.95 - np.abs(cut - 3), stake, 3 * _SETS_TRIED).tolist()
    distinct = {sets[i].tobytes(): i for i in likeliest}
    return sets[list(distinct.values())[:_SETS_TRIED]]
