"""The course of a search: lay the territories out, refine them, then cut the total."""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import takewhile

import numpy as np

from evenroute.routing.orders import improved
from evenroute.routing.search.candidate import Candidate
from evenroute.routing.search.crew import Crew
from evenroute.routing.search.levels import Level, coarser_levels
from evenroute.routing.search.trim import trimmed

#: The share of a pass that goes to the layout, and how much more each finer level gets.
_LAYOUT, _TILT = 0.4, 1.25
#: Steps for each stop that a candidate in the race gets at least, and the most rounds on a level.
_STEPS_PER_STOP, _MOST_ROUNDS = 30, 200
#: From and to which heat each stage anneals.
_RACE, _REFINE, _TOTAL = (0.7, 0.1), (0.4, 0.022), (0.06, 0.01)
#: The share of a pass kept for the total: always, and more if most routes have room to spare.
_FOR_TOTAL, _FOR_SLACK = 0.015, 0.3
#: Routes of this many stops get a Lin-Kernighan pass late in the refinement, at this heat.
_LONG_ROUTE, _REORDER_AT, _REORDER_HEAT = 200, 0.8, 0.04
_STEPS_PER_KICK = 300
#: A scouting pass has this many times less effort than the next, and at least so many steps.
_SCOUT_RATIO, _SCOUT_STEPS, _SCOUT_STEPS_PER_STOP = 20, 100_000, 20
#: Cutting the total has stalled when a round saves less than this share.
_STALLED = 1e-4


def search(crew: Crew, until: float, raise_floor: Callable[[], None], *, all_fit: bool) -> None:
    """Leave the best plan found by the share `until` of the effort in `crew`.

    A long search makes short passes first, so that it has a good plan whenever it is stopped.
    `raise_floor` is called once, as soon as the last pass has a plan to guide it. `all_fit` is
    false if it is known that some stop must be left out.
    """
    instance, effort = crew.instance, crew.effort
    coarser = takewhile(lambda _: not effort.deadline.passed, coarser_levels(instance))
    levels = [Level(instance, np.arange(len(instance.service))), *coarser][::-1]
    ends, fewest = [until], max(_SCOUT_STEPS, _SCOUT_STEPS_PER_STOP * instance.stops)
    while ends[0] * effort.size / _SCOUT_RATIO >= fewest:
        ends.insert(0, ends[0] / _SCOUT_RATIO)
    for i, end in enumerate(ends):
        if i and end == until:
            raise_floor()
        if i and (crew.proved or effort.deadline.interrupted):
            break
        field = _lay_out(crew, levels, _part(crew, _LAYOUT if all_fit else _LAYOUT / 4, end))
        if not field:
            break
        if len(ends) == 1:
            raise_floor()
        _refine(crew, field, end, all_fit=all_fit)
    if crew.proved:
        _cut_total_until_stalled(crew, until)


def _part(crew: Crew, share: float, until: float) -> float:
    """The point `share` of the way from now to `until`."""
    done = min(crew.effort.done(), until)
    return done + share * (until - done)


def _lay_out(crew: Crew, levels: Sequence[Level], until: float) -> list[Candidate]:
    """Race many plans on the coarsest level, and ever fewer of the best on each finer one."""
    shares = _TILT ** np.arange(len(levels))
    field: list[Candidate] = []
    for i, level in enumerate(levels):
        if crew.routes and crew.effort.deadline.interrupted:
            return []
        end = _part(crew, shares[i] / shares[i:].sum(), until)
        steps = max(0.0, end - crew.effort.done()) * crew.effort.size
        # With more effort there are more candidates, and each one also gets more steps.
        rounds = round((steps / (_STEPS_PER_STOP * level.instance.stops)) ** 0.8)
        parents, field = field, []
        for left in range(min(max(rounds, 1), _MOST_ROUNDS), 0, -1):
            make = partial(_child, level, levels[i - 1], parents, len(field))
            field += crew.cool(make, *_RACE, _part(crew, 1 / left, end))
            if crew.effort.done() >= end or crew.proved:
                break
        field.sort(key=lambda candidate: candidate.score)
    return field[: crew.threads]


def _child(
    level: Level,
    coarser: Level,
    parents: Sequence[Candidate],
    born: int,
    thread: int,
    seed: tuple[int, int],
) -> Candidate:
    if not parents:
        return Candidate(level.instance, seed)
    parent = parents[(born + thread) % len(parents)]
    routes = [coarser.finer[route] for route in parent.routes(best=False)]
    return Candidate(level.instance, seed, routes, parent)


def _refine(crew: Crew, field: list[Candidate], until: float, *, all_fit: bool) -> None:
    """Cool the best layouts down; leave stops out if need be; then shorten the other routes."""
    if all_fit and not crew.proved:
        slack = field[0].slack
        share = 1 - _FOR_TOTAL - _FOR_SLACK * slack if crew.best.unserved == 0 else 0.8
        field = _cool_down(crew, field, _part(crew, share, until))
    if crew.best.unserved:
        routes = [trimmed(crew.instance, k, r) for k, r in enumerate(field[0].routes(best=False))]
        field = crew.cool(
            lambda _, seed: Candidate(crew.instance, seed, routes, strict=True),
            *_REFINE,
            _part(crew, 0.9, until),
        )
    if not crew.proved and crew.effort.done() < until:
        _cut_total(crew, _TOTAL[0] + _REFINE[0] * field[0].slack, until)


def _cool_down(crew: Crew, field: list[Candidate], until: float) -> list[Candidate]:
    """Anneal `field` to the end. Strings cannot mend the order of a long route, so reorder it."""
    instance, effort = crew.instance, crew.effort
    if instance.stops < _LONG_ROUTE * len(instance.pace):
        return crew.cool(lambda thread, _: field[thread], *_REFINE, until)
    steps_per_stop = max(0.0, until - effort.done()) * effort.size / instance.stops
    crew.cool(
        lambda thread, _: field[thread], _REFINE[0], _REORDER_HEAT, _part(crew, _REORDER_AT, until)
    )

    def reordered(thread: int, seed: tuple[int, int]) -> Candidate:
        routes = enumerate(field[thread].routes(best=False))
        kicks = steps_per_stop / _STEPS_PER_KICK
        field[thread].relink(
            [improved(instance, k, route, kicks, sum(seed), effort.deadline) for k, route in routes]
        )
        return field[thread]

    return crew.cool(reordered, _REORDER_HEAT, _REFINE[1], until)


def _cut_total(crew: Crew, heat: float, until: float) -> None:
    def holding(_: int, seed: tuple[int, int]) -> Candidate:
        candidate = Candidate(crew.instance, seed, crew.routes, strict=True)
        candidate.hold_longest()
        return candidate

    crew.cool(holding, heat, _TOTAL[1], until)


def _cut_total_until_stalled(crew: Crew, until: float) -> None:
    share = max(_SCOUT_STEPS / 4, 300 * crew.instance.stops) / max(1.0, crew.effort.size)
    while (done := crew.effort.done()) < until:
        before = crew.best.total
        _cut_total(crew, 1.0, min(until, done + share))
        if crew.best.total >= before * (1 - _STALLED):
            break
        share *= 2
