"""Edge assembly crossover (Nagata and Kobayashi, 2013), one AB-cycle at a time.

A child is tour A with the edges of one cycle swapped for B's, which leaves a few subtours; the
smallest is then joined to a neighbour by the cheapest 2-opt move, until one tour is left.
"""

import math
from typing import NamedTuple

import numpy as np

from evenroute.core.arrays import Ints, Records
from evenroute.kernels.jit import helper, int64, kernel, routine
from evenroute.tsp.ab_cycles import Cycles
from evenroute.tsp.circuit import NONE, Circuit, leg
from evenroute.tsp.links import Links, list_nodes

#: The stretches into which a cycle cuts A. Those of one subtour share a `leader`, which holds the
#: subtour's `size`. A stretch ends at place `last` of A.
_STRETCH = np.dtype([(name, np.int64) for name in ("last", "leader", "size")])


class Nursery(NamedTuple):
    """Room for making children."""

    #: A as a list of nodes, and the place of each node in it.
    order: Ints
    place: Ints
    stretches: Records
    #: The nodes of the subtour being joined, and a mark on each.
    members: Ints
    inside: Ints
    #: (node, old neighbour, new neighbour) for each change to A; row 0 counts them.
    journal: Ints

    @classmethod
    def room(cls, size: int) -> "Nursery":
        """Room for tours of `size` nodes."""
        order, place, members, inside = np.zeros((4, size), np.int64)
        journal = np.zeros((4 * size + 1, 3), np.int64)
        return cls(order, place, np.zeros(size, _STRETCH), members, inside, journal)


@routine
def _relink(tour: Links, journal: Ints, node: int, old: int, new: int) -> None:
    tour[node, 0 if tour[node, 0] == old else 1] = new
    journal[0, 0] += 1
    journal[journal[0, 0], 0], journal[journal[0, 0], 1], journal[journal[0, 0], 2] = node, old, new


@routine
def _subtour_at(stretches: Records, count: int, place: int) -> int:
    low, high = 0, count
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if stretches[middle].last < place else (low, middle)
    low = 0 if low == count else low  # The first stretch wraps round the end of the list.
    while stretches[low].leader != low:
        low = stretches[low].leader
    return low


@routine
def _unite(stretches: Records, count: int, place: int, other_place: int) -> None:
    one, other = _subtour_at(stretches, count, place), _subtour_at(stretches, count, other_place)
    if stretches[one].size < stretches[other].size:
        one, other = other, one
    if one != other:
        stretches[other].leader = one
        stretches[one].size += stretches[other].size


@helper
def _swap_edges(circuit: Circuit, tour: Links, cycle: Ints, room: Nursery) -> float:
    """Apply `cycle` to `tour`, find the subtours, and return the gain."""
    stretches, size, count, gain = room.stretches, len(tour), len(cycle) // 2, 0.0
    for i in range(len(cycle)):
        node, after, before = cycle[i], cycle[(i + 1) % len(cycle)], cycle[i - 1]
        _relink(tour, room.journal, node, before if i & 1 else after, after if i & 1 else before)
        gain += leg(circuit, node, after) * (-1.0 if i & 1 else 1.0)
    for i in range(count):
        last, other = room.place[cycle[2 * i]], room.place[cycle[2 * i + 1]]
        last, at = (last if (last + 1) % size == other else other), i
        while at and stretches[at - 1].last > last:
            stretches[at].last = stretches[at - 1].last
            at -= 1
        stretches[at].last = last
    for i in range(count):
        stretches[i].leader = i
        stretches[i].size = (stretches[i].last - stretches[(i - 1) % count].last) % size
    for i in range(count):
        _unite(stretches, count, room.place[cycle[2 * i]], room.place[cycle[2 * i - 1]])
    return gain


@helper
def _join(
    circuit: Circuit, near: Records, tour: Links, room: Nursery, count: int, start: int
) -> float:
    """Join the subtour of `start` to another, and return the gain: -inf if none is near."""
    members = list_nodes(tour, start, room.members)
    for i in range(members):
        room.inside[room.members[i]] = 1
    best, move = -np.inf, (NONE, NONE, NONE, NONE)
    for i in range(members):
        a = room.members[i]
        for j in range(near.shape[1]):
            c = near[a, j].node
            for sides in range(0 if room.inside[c] or near[a, j].cost == np.inf else 4):
                b, d = int64(tour[a, sides & 1]), int64(tour[c, sides >> 1])
                if circuit.nodes[a].mate != b and circuit.nodes[c].mate != d:
                    gain = leg(circuit, a, b) + leg(circuit, c, d) - near[a, j].cost
                    if gain > best and gain - leg(circuit, b, d) > best:
                        best, move = gain - leg(circuit, b, d), (a, b, c, d)
    for i in range(members):
        room.inside[room.members[i]] = 0
    if best > -np.inf:
        for i in range(4):
            _relink(tour, room.journal, move[i], move[i ^ 1], move[i ^ 2])
        _unite(room.stretches, count, room.place[move[0]], room.place[move[2]])
    return best


@routine
def _make_child(circuit: Circuit, near: Records, tour: Links, cycle: Ints, room: Nursery) -> float:
    room.journal[0, 0] = 0
    gain, count, stretches = (
        _swap_edges(circuit, tour, cycle, room),
        len(cycle) // 2,
        room.stretches,
    )
    while gain > -np.inf:
        least, start = len(tour), int64(NONE)
        for i in range(count):
            if stretches[i].leader == i and stretches[i].size < least:
                least, start = stretches[i].size, room.order[stretches[i].last]
        if start == NONE:
            break
        gain += _join(circuit, near, tour, room, count, start)
    return gain


@helper
def _variety_lost(tours: Links, own: int, journal: Ints) -> float:
    """By how much the journal's changes lower the entropy of the edges in all `tours`."""
    lost = 0.0
    for i in range(1, journal[0, 0] + 1):
        for side in range(1, 3):
            node, other, users = journal[i, 0], journal[i, side], 0
            for t in range(len(tours)):
                users += (t != own) & ((tours[t, node, 0] == other) | (tours[t, node, 1] == other))
            rise = (users + 1) * math.log(users + 1) - users * math.log(users + (users == 0))
            lost += rise if side == 2 else -rise
    return lost


@kernel
def breed(
    circuit: Circuit, near: Records, tours: Links, own: int, cycles: Cycles, count: int,
    room: Nursery,
) -> float:  # fmt: skip
    """Replace `tours[own]` by the child that gains most for the variety lost. Returns the gain."""
    tour, journal = tours[own], room.journal
    for at in range(list_nodes(tour, int64(0), room.order)):
        room.place[room.order[at]] = at
    chosen, best = NONE, 0.0
    for i in range(count + 1):
        if i == count and chosen == NONE:
            break
        c = i if i < count else chosen
        cycle = cycles.nodes[cycles.starts[c] : cycles.starts[c + 1]]
        gain = _make_child(circuit, near, tour, cycle, room)
        if i == count:
            return gain
        if gain > 1e-14 * circuit.ceiling:
            lost = _variety_lost(tours, own, journal)
            if gain / (lost if lost > 1e-9 else 1e-9) > best:
                chosen, best = i, gain / (lost if lost > 1e-9 else 1e-9)
        for change in range(journal[0, 0], 0, -1):
            node, old, new = journal[change, 0], journal[change, 1], journal[change, 2]
            tour[node, 0 if tour[node, 0] == new else 1] = old
    return 0.0
