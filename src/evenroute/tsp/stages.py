"""The course of one solve: a first tour, the Held-Karp bound, a better tour, and the proof."""

from typing import Literal

import numpy as np

from evenroute.core.arrays import Bools, Floats, Ints, Records
from evenroute.tsp.assignment import ASSIGN_UP_TO, assignment
from evenroute.tsp.bounds import Bounds
from evenroute.tsp.branch_and_cut import BranchAndCut
from evenroute.tsp.candidates import edges_of, listed, nearest_candidates
from evenroute.tsp.circuit import NONE, successors
from evenroute.tsp.graph import Graph
from evenroute.tsp.greedy import greedy_tour
from evenroute.tsp.held_karp import HeldKarp
from evenroute.tsp.improver import Improver
from evenroute.tsp.relaxation import Relaxation

Method = Literal["auto", "held-karp", "cuts"]

_NEAREST = 8
#: Rough costs, used only to leave out what cannot finish: the bound's passes over n**2 pairs, and
#: a proof on n nodes.
_SECONDS_PER_PAIR, _SECONDS_PER_TRIPLE = 2e-8, 1e-8
#: On more nodes, a single step of a prover could not be interrupted soon enough.
_PROVE_UP_TO = 5000
#: From this many nodes, kicks alone seldom find the best tour, and a population is bred.
_BREED_FROM = 250
#: The population bred before the proof, and again when it has taken so many search nodes.
_POPULATIONS = {0: 20, 8: 50, 256: 200}
#: "auto" gives 1-trees this many search nodes on up to this many nodes, before it turns to cuts.
_TREE_EFFORT, _TREE_SIZE = 100, 70


class Stages:
    """Closes the gap of `bounds` as far as its deadline allows, and keeps the measures."""

    def __init__(self, bounds: Bounds, seed: int, *, improve: bool, has_start: bool) -> None:
        self.search_nodes, self.filtered = 0, 0.0
        self._bounds, self._seed, self._improve = bounds, seed, improve
        circuit = bounds.circuit
        self._size = circuit.size
        self._nearest = nearest_candidates(circuit, _NEAREST, bounds.deadline)
        bounds.raise_to(_two_nearest_bound(self._nearest, circuit.nodes["mate"] != NONE))
        if improve or not has_start:
            bounds.offer(greedy_tour(circuit, *edges_of(self._nearest)))
        self._duals: Floats | None = None
        if circuit.directed and self._size <= ASSIGN_UP_TO and not bounds.done:
            patched, self._duals = assignment(bounds.circuit, bounds.deadline)
            if improve:
                bounds.offer(patched)
        self._improver = Improver(bounds, self._nearest, seed, improve)

    def run(self, method: Method, multipliers: Floats | None) -> None:
        """Work until the gap is closed or time is up."""
        bounds, size, improver = self._bounds, self._size, self._improver
        improver.kick(0)
        if bounds.done or bounds.deadline.remaining < _SECONDS_PER_PAIR * size**2:
            improver.finish(breeding=False)
            return
        relaxation = Relaxation(
            bounds, self._nearest, self._duals if multipliers is None else multipliers
        )
        relaxation.tighten(steps=min(40 + size // 10, 300), rounds=2 if size < _BREED_FROM else 4)
        improver.prefer(listed(relaxation.promising))
        improver.kick(size // 2)
        if size >= _BREED_FROM:
            improver.breed(_POPULATIONS[0])
        hopeful = bounds.deadline.remaining > _SECONDS_PER_TRIPLE * size**3
        if size <= _PROVE_UP_TO and (hopeful or method != "auto" or not self._improve):
            self._prove(method, relaxation)
        improver.finish(breeding=True)

    def _prove(self, method: Method, relaxation: Relaxation) -> None:
        bounds = self._bounds
        if method == "held-karp":
            relaxation.tighten(steps=3 * self._size, rounds=2)
        if bounds.done or (graph := relaxation.survivors()) is None:
            self.filtered = float(bounds.closed)
            return
        self.filtered = _filtered_share(graph, bounds.circuit.directed)
        if method == "held-karp":
            self._branch_on_trees(graph, relaxation, np.inf)
        elif method == "auto" and self._size <= _TREE_SIZE:
            self._branch_on_trees(graph, relaxation, _TREE_EFFORT)
        if not bounds.done:
            self._branch_and_cut(graph, relaxation)

    def _branch_on_trees(self, graph: Graph, relaxation: Relaxation, effort: float) -> None:
        prover = HeldKarp(self._bounds, graph, relaxation.ascent)
        while not self._bounds.done and prover.nodes < effort:
            prover.advance()
            self._improver.kick(10)
        self.search_nodes += prover.nodes

    def _branch_and_cut(self, graph: Graph, relaxation: Relaxation) -> None:
        bounds = self._bounds
        core = _core(graph, listed(relaxation.promising)[:, :4], bounds.tour)
        clusters = relaxation.ascent.widest_clusters(min(self._size // 4, 200))
        prover = BranchAndCut(bounds, graph, core, clusters, self._improver.follow, self._seed)
        while not bounds.done:
            prover.advance()
            self._improver.breed(_POPULATIONS.get(prover.nodes, 0))
        self.search_nodes += prover.nodes


def _two_nearest_bound(nearest: Records, tied: Bools) -> float:
    """Half of each node's two cheapest edges; a fixed edge is one of them, and costs nothing."""
    costs = np.nan_to_num(nearest["cost"][:, :2], posinf=0.0)
    return float(costs[:, 0].sum() + costs[~tied, 1].sum()) / 2 * (1 - 1e-12)


def _filtered_share(graph: Graph, directed: bool) -> float:
    rows = graph.size // 2 if directed else graph.size
    if directed:
        return 1 - (len(graph.edges) - rows) / (rows * (rows - 1))
    return 1 - 2 * len(graph.edges) / (rows * (rows - 1))


def _core(graph: Graph, others: Ints, tour: Ints) -> Ints:
    """The edges of `graph` that lead from a node to one of its `others`, or lie on `tour`."""
    after = np.empty_like(tour)
    after[tour] = successors(tour)
    others, a, b = np.column_stack((others, after)), graph.edges["a"], graph.edges["b"]
    return np.flatnonzero(((others[a] == b[:, None]) | (others[b] == a[:, None])).any(axis=1))
