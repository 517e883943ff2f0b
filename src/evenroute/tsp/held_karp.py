"""Branch and bound on 1-trees: at each search node ascend, filter, and branch on a tree edge."""

import math
from typing import NamedTuple

import numpy as np

from evenroute.core.arrays import Floats, Ints, Records
from evenroute.kernels.jit import helper, int64, kernel
from evenroute.tsp.ascent import Ascent, begin, climb
from evenroute.tsp.bounds import Bounds
from evenroute.tsp.filtering import filter_edges, propagate
from evenroute.tsp.graph import FORCED, FREE, REMOVED, Graph, link
from evenroute.tsp.links import tour_of
from evenroute.tsp.one_tree import minimum_one_tree

#: What a visit returns in place of an edge to branch on.
_DEAD_END, _TOUR = -1, -2
_STATE = np.dtype([("depth", np.int64), ("nodes", np.int64), ("cutoff", np.float64)])
#: Multipliers are saved for this many depths. Deeper ones overwrite them, which costs only time.
_SAVED_DEPTHS = 128
_EDGE_VISITS_PER_SLICE = 100_000
#: Search nodes spent on the whole gap before it is taken in stages.
_FIRST_TRY = 2000
#: A stage is at most these shares of the gap and of the bound, and doubles if it is this easy.
_OF_GAP, _OF_BOUND, _EASY = 1 / 6, 0.003, 50
#: The ascent at a search node, which starts from the multipliers of its parent.
_STEPS, _FIRST_STEP, _DECAY = 20, 0.07, 0.88


class _Dive(NamedTuple):
    """A depth-first search that can pause."""

    state: Records
    #: The edge branched on at each depth. It is first removed, then forced.
    branches: Ints
    saved: Floats
    replacement: Floats
    counts: Ints


class HeldKarp:
    """A prover. Each `advance` does a few milliseconds of work, and reports to `bounds`.

    Depth-first search raises no bound until it ends. So a gap that does not close soon is taken in
    stages, each of which proves that there is no tour up to a trial cutoff.
    """

    def __init__(self, bounds: Bounds, graph: Graph, ascent: Ascent) -> None:
        self.bounds, self.graph, self.ascent = bounds, graph, ascent
        self.nodes = 0
        self._multipliers = ascent.best.copy()
        self._stage = math.inf
        self._start()

    def advance(self, most_nodes: int = 1 << 30) -> None:
        """Visit more search nodes."""
        bounds, state, graph = self.bounds, self._dive.state[0], self._graph
        nodes = 1 + _EDGE_VISITS_PER_SLICE // (len(graph.edges) + 10 * graph.size)
        state["cutoff"], state["nodes"] = min(state["cutoff"], bounds.cutoff), 0
        found_tour = _search(graph, self.ascent, self._dive, min(nodes, most_nodes))
        self.nodes += int(state["nodes"])
        if found_tour:
            chosen = graph.edges[self.ascent.tree["edge"]]
            tour = tour_of(graph.size, chosen["a"], chosen["b"])
            assert tour is not None
            bounds.offer(tour)
        if state["depth"] == 0:
            bounds.raise_to(math.nextafter(state["cutoff"], math.inf))
            self._stage *= 2 if self.nodes - self._nodes_at_start < _EASY else 1
            self._start()
        elif self.nodes >= _FIRST_TRY and self._stage == math.inf:
            self._stage = min(
                _OF_GAP * (bounds.cutoff - bounds.lower), _OF_BOUND * bounds.lower or math.inf
            )
            self._start()

    def _start(self) -> None:
        """Set up the next stage, on the edges that survive filtering at its root."""
        if self.bounds.closed:
            return
        graph, size = self.graph.without_removed(), self.graph.size
        dive = self._dive = _Dive(
            np.zeros(1, _STATE),
            np.empty(len(graph.edges) + 2, np.int64),
            np.empty((_SAVED_DEPTHS, size)),
            np.empty(size),
            np.zeros((size, 3), np.int64),
        )
        dive.state["depth"] = 1
        dive.state["cutoff"] = min(self.bounds.cutoff, self.bounds.lower + self._stage)
        self.ascent.best[:] = np.clip(self._multipliers, -self.bounds.length, self.bounds.length)
        self._graph, self._nodes_at_start = graph, self.nodes


@helper
def _most_doubtful(edges: Records, ascent: Ascent) -> int:
    """The free tree edge that the ascent could least decide on, weighted by the local scale.

    Branching on the largest replacement cost instead, as Benchimol et al. do, took about a hundred
    times as many search nodes on 60 random points.
    """
    chosen, most = _DEAD_END, -1.0
    for slot in range(len(ascent.tree)):
        edge = edges[ascent.tree[slot].edge]
        scale = ascent.clusters[edge.a].width + ascent.clusters[edge.b].width
        doubt = edge.uses * (_STEPS - edge.uses) * scale
        if edge.state == FREE and doubt > most:
            chosen, most = ascent.tree[slot].edge, doubt
    return chosen


@helper
def _length(edges: Records, tree: Records) -> float:
    total = 0.0
    for slot in range(len(tree)):
        total += edges[tree[slot].edge].cost
    return total


@helper
def _visit(graph: Graph, ascent: Ascent, dive: _Dive) -> int:
    """Bound and filter the current search node, and choose the edge to branch on."""
    now, edges, chosen = dive.state[0], graph.edges, _DEAD_END
    while chosen == _DEAD_END and propagate(edges, dive.counts, now.depth):
        link(graph)
        for e in range(len(edges)):
            edges[e].uses = 0
        begin(ascent, _FIRST_STEP, _DECAY)
        is_tour = climb(graph, ascent, int64(_STEPS), now.cutoff)
        if ascent.pace[0].bound > now.cutoff:
            break
        # A tour closes no node by itself: rounding may have hidden a shorter one. The bound must.
        if is_tour and _length(edges, ascent.tree) <= now.cutoff:
            return _TOUR
        gap = now.cutoff - minimum_one_tree(graph, ascent.best, ascent.tree)
        filter_edges(edges, ascent.tree, ascent.best, dive.replacement, gap, now.depth)
        chosen = _most_doubtful(edges, ascent)
        if is_tour:  # If all its edges are forced, it is the only tour, and too long.
            break
    return chosen


@helper
def _backtrack(edges: Records, ascent: Ascent, dive: _Dive) -> None:
    """Go up to the latest branch, and take its second side. Depth 0 means that none is left."""
    now = dive.state[0]
    now.depth -= 1
    for e in range(len(edges)):
        if edges[e].depth > now.depth:
            edges[e].state, edges[e].depth = FREE, 0
    if now.depth:
        edge = edges[dive.branches[now.depth]]
        edge.state, edge.depth = FORCED, now.depth
        for node in range(len(ascent.best)):
            ascent.best[node] = dive.saved[now.depth % _SAVED_DEPTHS, node]


@kernel
def _search(graph: Graph, ascent: Ascent, dive: _Dive, nodes: int) -> bool:
    """Visit up to `nodes` search nodes. True if it stopped because the 1-tree is a tour."""
    now = dive.state[0]
    while now.depth and now.nodes < nodes:
        now.nodes += 1
        chosen = _visit(graph, ascent, dive)
        if chosen == _TOUR:
            return True
        if chosen == _DEAD_END:
            _backtrack(graph.edges, ascent, dive)
        else:
            dive.branches[now.depth] = chosen
            for node in range(len(ascent.best)):
                dive.saved[now.depth % _SAVED_DEPTHS, node] = ascent.best[node]
            now.depth += 1
            graph.edges[chosen].state, graph.edges[chosen].depth = REMOVED, now.depth
    return False
