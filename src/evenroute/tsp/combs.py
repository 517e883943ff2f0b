"""Subtour and comb inequalities, each stored as one label per node.

A comb has a handle H and an odd number t >= 3 of disjoint teeth T, each with nodes on both sides
of the handle. Every tour has  cut(H) + sum(cut(T)) >= 3 t + 1,  where cut(S) counts its edges that
leave S. With no teeth it is the subtour inequality cut(H) >= 2. A node's label is twice the number
of its tooth (0 for none), plus 1 if it is in the handle.

Heuristics may propose any labels: `certify` alone decides what is valid, and with what right side.
"""

import numpy as np
from numpy.typing import NDArray

from evenroute.core.arrays import Floats, Ints, Records
from evenroute.kernels.jit import helper, kernel

#: (cuts, nodes).
Labels = NDArray[np.int16]


@helper
def coefficient(one: int, other: int) -> int:
    """How many sets of a comb an edge leaves, from the labels of its ends."""
    differ = one ^ other
    return (differ & 1) + (differ > 1) * ((one > 1) + (other > 1))


def coefficients(labels: Labels, edges: Records) -> NDArray[np.int8]:
    """The (cuts, edges) matrix."""
    found = np.empty((len(labels), len(edges)), np.int8)
    _fill_coefficients(labels, edges, found)
    return found


def left_sides(labels: Labels, support: Records) -> Floats:
    """The value of each cut, where the `cost` of each edge in `support` is its LP value."""
    return np.asarray(np.einsum("ce,e->c", coefficients(labels, support), support["cost"].copy()))


def certify(labels: Labels) -> Floats:
    """The right side of each cut, or 0 if it is none. Equal cuts are given equal labels."""
    sides = np.empty(len(labels))
    _certify(labels, np.empty((labels.shape[1] + 1, 2), np.int64), sides)
    return sides


@kernel
def _fill_coefficients(labels: Labels, edges: Records, found: NDArray[np.int8]) -> None:
    for cut in range(len(labels)):
        for e in range(len(edges)):
            a, b = np.uint64(edges[e].a), np.uint64(edges[e].b)
            found[cut, e] = coefficient(labels[cut, a], labels[cut, b])


@kernel
def _certify(labels: Labels, teeth: Ints, sides: Floats) -> None:
    size = labels.shape[1]
    for cut in range(len(labels)):
        for tooth in range(size + 1):
            teeth[tooth, 0] = teeth[tooth, 1] = 0  # Its new number; the sides that it has met.
        count = inside = whole = 0
        swap = labels[cut, 0] & 1
        for node in range(size):
            tooth, side = labels[cut, node] >> 1, (labels[cut, node] & 1) ^ swap
            inside += side
            if tooth and not teeth[tooth, 0]:
                count += 1
                teeth[tooth, 0] = count
            whole += (tooth > 0) & (teeth[tooth, 1] == 2 - side)
            teeth[tooth, 1] |= 1 + side
            labels[cut, node] = 2 * teeth[tooth, 0] + side
        if count == 0:
            sides[cut] = 2.0 if inside else 0.0
        else:
            sides[cut] = 3.0 * count + 1.0 if whole == count and count >= 3 and count & 1 else 0.0
