"""The search's large step: swap a segment of any length between two routes, or reverse one.

A *junction* is a pair of edges, one in each route, whose ends can be rejoined cheaply. Two
junctions bound a segment of each route. The depots are junctions too, so tail swaps and moves of
a segment into an edge need no code of their own. Running sums make each try O(1).
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evenroute.core.arrays import Floats
from evenroute.kernels.jit import helper, routine
from evenroute.kernels.rng import uniform
from evenroute.routing.search.instance import Instance, hop, may_serve
from evenroute.routing.search.state import (
    Records,
    State,
    keep,
    mark_stale,
    positive,
    records,
    strain,
)

_MOST_JUNCTIONS = 4096
_NONE = -1


class Survey(NamedTuple):
    """Scratch space for the exchanges."""

    #: Per node, from the route's start up to it: position, travel, travel against the route's
    #: direction, and service.
    sums: Records
    load: Floats
    #: The edges after `a` and after `b`; `earlier` chains junctions of one other route and kind.
    junctions: Records
    #: The latest junction for each other route: (vehicles, straight or crossed).
    latest: NDArray[np.int64]
    path: NDArray[np.uint32]


def new_survey(instance: Instance) -> Survey:
    """Scratch space for `instance`."""
    count, f64, i64 = len(instance.service), np.float64, np.int64
    return Survey(
        sums=records(count, position=i64, travel=f64, against=f64, service=f64),
        load=np.zeros(instance.demand.shape),
        junctions=records(_MOST_JUNCTIONS, a=i64, b=i64, earlier=i64, cost=f64),
        latest=np.zeros((len(instance.pace), 2), i64),
        path=np.zeros(count, np.uint32),
    )


@routine
def survey_route(instance: Instance, state: State, survey: Survey, k: int) -> None:
    """Add route `k` up afresh from its links, which also clears any rounding drift."""
    a, end = instance.stops + 2 * k, instance.stops + 2 * k + 1
    while a != end:
        node = state.nodes[a]
        b = int(node.next)
        node.leg = hop(instance, a, b)
        state.nodes[b].prev, state.nodes[b].route = a, k
        here, there = survey.sums[a], survey.sums[b]
        there.position = here.position + 1
        there.travel = here.travel + node.leg
        there.against = here.against + (node.leg if instance.symmetric else hop(instance, b, a))
        there.service = here.service + instance.service[b]
        for kind in range(survey.load.shape[1]):
            survey.load[b, kind] = survey.load[a, kind] + instance.demand[b, kind]
        a = b
    route = state.routes[k]
    route.length = survey.sums[end].travel * instance.pace[k] + survey.sums[end].service
    route.overload = 0.0
    for kind in range(survey.load.shape[1]):
        state.load[0, k, kind] = survey.load[end, kind]
        route.overload += positive(survey.load[end, kind] - instance.capacity[k, kind])


@helper
def _share(instance: Instance, state: State, survey: Survey, own: tuple[int, int], new: tuple[int, int]) -> float:
    """The share of a route's stops that are new to it after a graft."""
    sums = survey.sums
    held = sums[instance.stops + 2 * state.nodes[own[0]].route + 1].position
    held += sums[instance.stops + 2 * state.nodes[new[0]].route + 1].position
    moved = sums[new[1]].position - sums[new[0]].position + sums[own[1]].position - sums[own[0]].position
    return float(moved / held)


@routine
def _energy_of_graft(
    instance: Instance, state: State, survey: Survey, own: tuple[int, int], new: tuple[int, int], flip: bool
) -> float:
    """The change in a route's energy if the segment `new` takes the place of its segment `own`.

    A segment (a, b) is the stops after a, up to and including b; (a, a) is empty.
    """
    nodes, sums = state.nodes, survey.sums
    k, after = nodes[own[0]].route, int(nodes[own[1]].next)
    travel = sums[own[0]].travel - sums[after].travel
    if new[0] == new[1]:
        travel += hop(instance, own[0], after)
    else:
        first, last = int(nodes[new[0]].next), new[1]
        if flip:
            travel += sums[last].against - sums[first].against
            first, last = last, first
        else:
            travel += sums[last].travel - sums[first].travel
        travel += hop(instance, own[0], first) + hop(instance, last, after)
    service = sums[new[1]].service - sums[new[0]].service
    service -= sums[own[1]].service - sums[own[0]].service
    overload = 0.0
    for kind in range(survey.load.shape[1]):
        load = state.load[0, k, kind] + survey.load[new[1], kind] - survey.load[new[0], kind]
        load -= survey.load[own[1], kind] - survey.load[own[0], kind]
        overload += positive(load - instance.capacity[k, kind])
    route = state.routes[k]
    if state.now[0].strict and overload > 0.0:
        return 0.0, math.inf
    return route.length + travel * instance.pace[k] + service, route.price * (overload - route.overload)


@helper
def _energy_of_swap(instance: Instance, state: State, survey: Survey, ours: tuple[int, int], theirs: tuple[int, int], flip: bool) -> float:
    now, one, two = state.now[0], state.routes[state.nodes[ours[0]].route], state.routes[state.nodes[theirs[0]].route]
    length, penalty = _energy_of_graft(instance, state, survey, ours, theirs, flip)
    penalty -= strain(now, one.knee, one.length)
    if ours[0] == theirs[0]:
        return penalty + strain(now, one.knee, length)
    other_length, other_penalty = _energy_of_graft(instance, state, survey, theirs, ours, flip)
    penalty += other_penalty - strain(now, two.knee, two.length)
    penalty += now.p12 * 0.5 * now.stiffness * (positive(length - now.target) ** 2 + positive(other_length - now.target) ** 2 - positive(one.length - now.target) ** 2 - positive(two.length - now.target) ** 2)
    stay = strain(now, one.knee, length) + strain(now, two.knee, other_length)
    follow = strain(now, two.knee, length) + strain(now, one.knee, other_length)
    share = _share(instance, state, survey, ours, theirs)
    return penalty + (stay if share < 0.25 else follow if share > 0.75 else max(stay, follow))


@routine
def _lift(instance: Instance, state: State, survey: Survey, segment: tuple[int, int], k: int, at: int) -> int:
    """Copy a segment to `survey.path` from `at` on; return its end, or _NONE if `k` is barred."""
    stop = segment[0]
    while stop != segment[1]:
        stop = int(state.nodes[stop].next)
        if not may_serve(instance, k, stop):
            return _NONE
        survey.path[at] = stop
        at += 1
    return at


@routine
def _lay(state: State, survey: Survey, ends: tuple[int, int], span: tuple[int, int], flip: bool) -> None:
    """Link `survey.path[span]` in between two nodes."""
    a = ends[0]
    for i in range(span[0], span[1] + 1):
        b = ends[1] if i == span[1] else int(survey.path[span[0] + span[1] - 1 - i if flip else i])
        state.nodes[a].next = b
        mark_stale(state, a)
        a = b


@routine
def _swap(
    instance: Instance, state: State, survey: Survey, ours: tuple[int, int], theirs: tuple[int, int], flip: bool
) -> None:
    """Swap two segments, unless a vehicle is barred. A segment swapped with itself is reversed."""
    nodes = state.nodes
    k, other = int(nodes[ours[0]].route), int(nodes[theirs[0]].route)
    our_ends, their_ends = (ours[0], int(nodes[ours[1]].next)), (theirs[0], int(nodes[theirs[1]].next))
    start = k - k
    middle = _lift(instance, state, survey, ours, other, start)
    end = middle if k == other or middle == _NONE else _lift(instance, state, survey, theirs, k, middle)
    if end == _NONE:
        return
    one, two = state.routes[k], state.routes[other]
    if _share(instance, state, survey, ours, theirs) > 0.5:
        one.knee, one.weight, two.knee, two.weight = two.knee, two.weight, one.knee, one.weight
    _lay(state, survey, their_ends, (start, middle), flip)
    if k != other:
        _lay(state, survey, our_ends, (middle, end), flip)
        survey_route(instance, state, survey, other)
    survey_route(instance, state, survey, k)
    keep(instance, state)


@helper
def _rejoin_cost(instance: Instance, state: State, a: int, b: int, crossed: bool) -> float:
    """What it adds to swap the ends of the edges after `a` and `b`, directions aside."""
    ours, theirs = state.nodes[a], state.nodes[b]
    if crossed:
        joined = hop(instance, a, b) + hop(instance, ours.next, theirs.next)
    else:
        joined = hop(instance, a, theirs.next) + hop(instance, b, ours.next)
    return float(joined - ours.leg - theirs.leg)


@routine
def exchange(instance: Instance, state: State, survey: Survey, k: int) -> None:
    """Make the best swap or reversal for route `k`, with the temperature's noise, if any pays."""
    nodes, now, junctions, sums = state.nodes, state.now[0], survey.junctions, survey.sums
    for other in range(len(state.routes)):
        survey.latest[other, 0] = survey.latest[other, 1] = _NONE
    count, least = 0, 0.0
    start = instance.stops + 2 * k
    best = ((start, start), (start, start), False)
    final = int(nodes[start + 1].prev)
    stop = int(nodes[start].next)
    limit = now.p7 * now.long
    reach = min(instance.near.shape[1], int(now.p8))
    while stop < instance.stops and count + 4 * reach < len(junctions):
        for i in range(reach):
            near = int(instance.near[stop, i])
            other = nodes[near].route
            if other < 0 or near == nodes[stop].next or near == nodes[stop].prev:
                continue
            for side in range(2 if other == k else 4):
                a = int(nodes[stop].prev) if side & 1 else stop
                crossed = side < 2
                b = int(nodes[near].prev) if side == 1 or side == 2 else near
                added = _rejoin_cost(instance, state, a, b, crossed)
                if other == k:
                    if added < now.temperature:
                        ours = (a, b) if sums[a].position < sums[b].position else (b, a)
                        energy = _energy_of_swap(instance, state, survey, ours, ours, crossed)
                        energy += now.p10 * now.temperature * math.log(uniform(state.rng))
                        if energy < least:
                            least, best = energy, (ours, ours, crossed)
                    continue
                if added > limit or now.p9 < 1:
                    continue
                their_start = instance.stops + 2 * other
                their_final = int(nodes[their_start + 1].prev)
                j = survey.latest[other, int(crossed)]
                junction = junctions[count]
                junction.a, junction.b, junction.earlier, junction.cost = a, b, j, added
                survey.latest[other, int(crossed)] = count
                count += 1
                for tries in range(int(now.p9)):
                    if tries == 0:
                        c, d = start, their_final if crossed else their_start
                    elif tries == 1:
                        c, d = final, their_start if crossed else their_final
                    elif j == _NONE:
                        break
                    else:
                        c, d, both = junctions[j].a, junctions[j].b, junctions[j].cost + added
                        j = junctions[j].earlier
                        if both > limit:
                            continue
                    ours = (a, c) if sums[a].position < sums[c].position else (c, a)
                    theirs = (b, d) if sums[b].position < sums[d].position else (d, b)
                    if sums[ours[1]].position - sums[ours[0]].position + sums[theirs[1]].position - sums[theirs[0]].position < 4:
                        continue
                    energy = _energy_of_swap(instance, state, survey, ours, theirs, crossed)
                    if energy < least + 8 * now.temperature * now.p10:
                        energy += now.p10 * now.temperature * math.log(uniform(state.rng))
                        if energy < least:
                            least, best = energy, (ours, theirs, crossed)
        stop = int(nodes[stop].next)
    if least < 0.0:
        _swap(instance, state, survey, best[0], best[1], best[2])
