"""Branch and cut: best bound first, with subtour and comb cuts and strong branching."""

import heapq
import itertools
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from evenroute.core.arrays import Bools, Ints, Records
from evenroute.tsp.bounds import Bounds
from evenroute.tsp.branching import Branch, choose, on_edge
from evenroute.tsp.cut_model import CutModel, Priced
from evenroute.tsp.filtering import propagate
from evenroute.tsp.graph import FORCED, FREE, REMOVED, Graph
from evenroute.tsp.links import tour_of
from evenroute.tsp.min_cut import NOISE
from evenroute.tsp.separation import Separator

#: Takes edges, the likeliest first, and looks for a short tour near them.
Guide = Callable[[Records], None]

#: The guide is asked at search nodes 1, 2, 4, ..., and then at every so many.
_GUIDE_EVERY = 16


class _Effort(NamedTuple):
    """Cutting ends after `patience` rounds in a row that close less than `share` of the gap."""

    share: float
    patience: int
    attempts: int


_AT_ROOT, _BELOW = _Effort(0.02, 3, 4), _Effort(0.05, 2, 2)


class _Node(NamedTuple):
    bound: float
    #: Counts down, so that of equal bounds the latest comes first.
    number: int
    branches: tuple[Branch, ...]


class BranchAndCut:
    """A prover. Each `advance` bounds one search node, and reports to `bounds`.

    Args:
        graph: every edge that a tour up to the cutoff could use.
        core: the edges that the LP starts with.
        clusters: (k, n) sets of nodes that may be worth branching on.
    """

    def __init__(
        self, bounds: Bounds, graph: Graph, core: Ints, clusters: Bools, guide: Guide, seed: int
    ) -> None:
        self.bounds, self.nodes = bounds, 0
        self._guide, self._clusters = guide, clusters.astype(np.int16)
        self._model = CutModel(bounds, graph)
        self._model.add_edges(core)
        self._separator = Separator(graph.size, seed, bounds.deadline)
        self._open, self._numbers = [_Node(bounds.lower, 0, ())], itertools.count(-1, -1)
        self._counts = np.zeros((graph.size, 3), np.int64)
        #: What holds at the root, and so everywhere.
        self._root = Priced(-np.inf, np.zeros(len(graph.edges)), None)
        self._root_states = graph.edges["state"].copy()

    def advance(self) -> None:
        """Bound the open search node of least bound, and drop it or split it."""
        node, bounds = heapq.heappop(self._open), self.bounds
        self.nodes += 1
        effort = _BELOW if node.branches else _AT_ROOT
        priced = self._cut(effort) if self._enter(node) else None
        due = self.nodes.bit_count() == 1 or self.nodes % _GUIDE_EVERY == 0
        if priced is not None and due and self._follow(priced):
            priced = self._cut(effort)
        if priced is not None:
            node = node._replace(bound=max(node.bound, priced.bound))
            for child in [node] if bounds.deadline.passed else self._split(node, priced):
                heapq.heappush(self._open, child)
        bounds.raise_to(self._open[0].bound if self._open else np.inf)

    def _enter(self, node: _Node) -> bool:
        """Set the model up for `node`. False if the root has ruled one of its branches out."""
        states, on_sets = self._model.edges["state"], []
        states[:] = self._root_states
        self._fix(self._root)
        for subject, lower, upper in node.branches:
            if not isinstance(subject, int):
                on_sets.append((subject, lower, upper))
            elif states[subject] == (REMOVED if lower else FORCED):
                return False
            else:
                states[subject] = FORCED if lower else REMOVED
        self._model.narrow(on_sets)
        return True

    def _cut(self, effort: _Effort) -> Priced | None:
        """Add cuts while they pay. `None` if the node holds no tour up to the cutoff."""
        model, bounds = self._model, self.bounds
        last, stalls = -np.inf, 0
        while propagate(model.edges, self._counts, 0):
            priced = model.solve()
            if priced.x is None:
                return None if priced.bound > bounds.cutoff else priced
            support = model.support(priced.x)
            if whole := bool((support.edges["cost"] > 1 - NOISE).all()):
                self._offer(support.edges)
            if priced.bound > bounds.cutoff:
                break
            self._fix(priced)
            if effort is _AT_ROOT:
                priced = self._keep_as_root(priced)
            poor = priced.bound - last < effort.share * (bounds.cutoff - priced.bound)
            last, stalls = priced.bound, stalls + 1 if poor else 0
            if stalls >= effort.patience and not whole:
                return priced
            labels, sides = self._separator.violated(support, model.labels, effort.attempts)
            if not len(sides):
                return priced
            self._separator.remember(*model.prune(self._root_states == REMOVED))
            model.add_cuts(labels, sides)
        return None

    def _fix(self, priced: Priced) -> None:
        """Fix the edges whose reduced cost is more than the gap."""
        states, gap = self._model.edges["state"], self.bounds.cutoff - priced.bound
        settled = (states == FREE) & (np.abs(priced.reduced) > gap)
        states[settled] = np.where(priced.reduced[settled] > 0, REMOVED, FORCED)

    def _keep_as_root(self, priced: Priced) -> Priced:
        self.bounds.raise_to(priced.bound)
        self._root = priced._replace(reduced=priced.reduced[self._model.forget_removed()])
        self._root_states = self._model.edges["state"].copy()
        return self._root

    def _offer(self, edges: Records) -> None:
        if (tour := tour_of(self._model.size, edges["a"], edges["b"])) is not None:
            self.bounds.offer(tour)

    def _follow(self, priced: Priced) -> bool:
        """Give the guide the edges that the LP uses most, then the next best. True if it helps."""
        model, length = self._model, self.bounds.length
        if priced.x is not None:
            rank = np.maximum(priced.reduced, 0.0)
            rank[model.columns] -= priced.x * length
            self._guide(model.edges[np.argsort(rank)[: 3 * model.size]])
        return self.bounds.length < length

    def _split(self, node: _Node, priced: Priced) -> list[_Node]:
        edges = self._model.edges
        free = np.flatnonzero(edges["state"] == FREE)
        if not len(free):
            self._offer(edges[edges["state"] == FORCED])
            return []
        pair = None if priced.x is None else choose(self._model, priced, self._clusters)
        if pair is None:  # Only rounding keeps this node open. Any free edge makes progress.
            pair = on_edge(int(free[np.argmin(priced.reduced[free])]))
        return [_Node(node.bound, next(self._numbers), (*node.branches, side)) for side in pair]
