"""The sparse graph that bounds and provers work on, with edges forced into or out of the tour."""

from typing import NamedTuple

import numpy as np

from evenroute.core.arrays import Floats, Ints, Records
from evenroute.kernels.jit import kernel
from evenroute.tsp.circuit import Circuit

FREE, FORCED, REMOVED = range(3)
#: `depth` is where in the search tree the edge stopped being free; `uses` counts the 1-trees
#: of an ascent that held it.
EDGE = np.dtype(
    [
        ("a", np.int32),
        ("b", np.int32),
        ("cost", np.float64),
        ("depth", np.int32),
        ("state", np.int16),
        ("uses", np.uint16),
    ]
)
#: One direction of an edge. A forced one costs -inf here, so that every cheapest tree takes it.
_ARC = np.dtype([("to", np.int32), ("edge", np.int32), ("cost", np.float64)])


class Graph(NamedTuple):
    """Node v leaves by `arcs[first[v]:first[v + 1]]`. Call `link` after changing edge states."""

    edges: Records
    arcs: Records
    first: Ints

    @classmethod
    def of_edges(cls, size: int, a: Ints, b: Ints, costs: Floats, states: Ints | int) -> "Graph":
        """A graph on `size` nodes with these distinct edges."""
        edges = np.zeros(len(a), EDGE)
        edges["a"], edges["b"], edges["cost"], edges["state"] = a, b, costs, states
        graph = cls(edges, np.empty(2 * len(a), _ARC), np.empty(size + 1, np.int64))
        link(graph)
        return graph

    @classmethod
    def of_pairs(cls, circuit: Circuit, a: Ints, b: Ints) -> "Graph":
        """The edges (a, b) of `circuit`, once each, and its fixed ones. NONE marks no edge."""
        size, mates = circuit.size, circuit.nodes["mate"]
        a, b = np.concatenate((a, np.arange(size))), np.concatenate((b, mates))
        keys = np.sort(np.minimum(a, b) * size + np.maximum(a, b))
        a, b = np.divmod(keys[np.diff(keys, append=-1).astype(bool) & (keys >= 0)], size)
        return cls.of_edges(size, a, b, circuit.legs(a, b), np.where(mates[a] == b, FORCED, FREE))

    @property
    def size(self) -> int:
        """The number of nodes."""
        return len(self.first) - 1

    def without_removed(self) -> "Graph":
        """A smaller copy, whose edges are numbered anew."""
        kept = self.edges[self.edges["state"] != REMOVED]
        return self.of_edges(self.size, kept["a"], kept["b"], kept["cost"], kept["state"])


@kernel
def link(graph: Graph) -> None:
    """List the arcs of each node, leaving out the removed edges."""
    edges, arcs, first = graph
    for node in range(len(first)):
        first[node] = 0
    for e in range(len(edges)):
        kept = edges[e].state != REMOVED
        first[edges[e].a] += kept
        first[edges[e].b] += kept
    for node in range(1, len(first)):
        first[node] += first[node - 1]
    for e in range(len(edges)):
        edge = edges[e]
        if edge.state != REMOVED:
            for node in (edge.a, edge.b):
                first[node] -= 1
                arc = arcs[first[node]]
                arc.to, arc.edge = edge.a + edge.b - node, e
                arc.cost = -np.inf if edge.state == FORCED else edge.cost
