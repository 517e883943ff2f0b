"""The sets of stops that carry a toll: those which the linear program would leave as subtours."""

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from evenroute.core.arrays import Ints, Records
from evenroute.routing.bounds.pricing import TERMINALS, Multipliers

#: The sets tried are the pieces into which the stops fall if legs used less than this are ignored.
#: Exact minimum cuts would cost far more, and chase the noise of an inexact solution.
_THRESHOLDS = (0.05, 0.4, 0.7)
_VIOLATED = 1.9


def loose_sets(legs: Records, nodes: int) -> tuple[Ints, Ints]:
    """Sets of stops that the legs leave less than twice, as pairs of a node and a set's name."""
    a, b, use = legs["a"], legs["b"], legs["x"]
    found, names = [], []
    for turn, threshold in enumerate(_THRESHOLDS):
        strong = (use > threshold) & (a >= TERMINALS)
        graph = csr_array((use[strong], (a[strong], b[strong])), shape=(nodes, nodes))
        count, piece = connected_components(graph, directed=False)
        across = use * (piece[a] != piece[b])
        leaving = np.bincount(piece[a], across, count) + np.bincount(piece[b], across, count)
        members = np.flatnonzero(((leaving < _VIOLATED) & (np.bincount(piece) > 2))[piece])
        found.append(members)
        names.append(piece[members] + turn * nodes)
    return np.concatenate(found), np.concatenate(names)


def with_sets(multipliers: Multipliers, members: Ints, names: Ints) -> Multipliers:
    """The sets that have a toll and a member, and the new ones at no toll, each of them once."""
    degree, height, sets, tolls = multipliers
    old_members = np.repeat(np.arange(len(degree)), np.diff(sets.indptr))
    paid = tolls[sets.indices] > 0
    members = np.append(old_members[paid], members)
    names = np.append(sets.indices[paid], names + len(tolls))
    # Equal sums of random weights mark equal sets. A chance match would only lose a set.
    marks = np.bincount(names, np.random.default_rng(0).random(len(degree))[members])
    kept = np.unique(marks, return_index=True)[1]
    kept = kept[marks[kept] > 0]
    column = np.full(len(marks), -1)
    column[kept] = np.arange(len(kept))
    listed = column[names] >= 0
    entries = (members[listed], column[names[listed]])
    sets = csr_array((np.ones(listed.sum()), entries), shape=(len(degree), len(kept)))
    return Multipliers(degree, height, sets, np.append(tolls, 0.0)[np.minimum(kept, len(tolls))])
