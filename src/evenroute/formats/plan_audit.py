"""Hold a plan's file against its input: the rules, and every figure that it states."""

import math
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from evenroute.core.check import faults, measure
from evenroute.core.plan import Plan
from evenroute.core.problem import Problem
from evenroute.formats.files import quoted
from evenroute.formats.plan_file import Record, StatedPlan, StatedRoute, figures_record
from evenroute.formats.read import Reading, Settings, load

#: A stated figure may differ from the recomputed one by this share.
TOLERANCE = 1e-6


@dataclass(frozen=True)
class Audit:
    """The outcome of a check."""

    reading: Reading
    #: The plan measured afresh; `None` if it names stops or vehicles that do not exist.
    plan: Plan | None
    faults: list[str]
    notes: list[str]
    #: Whether the input is the one that the plan was made from; `None` if the plan does not say.
    same_input: bool | None

    def record(self) -> Record:
        """The object of `check --json`."""
        return {
            "valid": not self.faults,
            "faults": self.faults,
            "same_input": self.same_input,
            **(figures_record(self.plan) if self.plan else {}),
            "settings": asdict(self.reading.settings),
            "notes": self.notes,
        }


def audit(path: Path, stated: StatedPlan, options: Mapping[str, Any]) -> Audit:
    """Check `stated` against the input at `path`. `options` that are set replace its settings."""
    given = {key: v for key, v in options.items() if v is not None and v is not False}
    reading = load(path, Settings(**stated.settings | given), max(len(stated.routes), 1))
    same_input = None if stated.digest is None else stated.digest == reading.digest
    notes = list(reading.notes)
    if same_input is False:
        notes.append(f"{path} differs from the input that this plan was made from.")
    problem = reading.problem
    found = list(_strangers(problem, stated))
    if found:
        return Audit(reading, None, found, notes, same_input)

    row_of = {str(name): row for row, name in enumerate(problem.ids)}
    by_vehicle = dict(_by_vehicle(stated))
    idle = StatedRoute([], None, {})
    claims = [by_vehicle.get(vehicle.name, idle) for vehicle in problem.vehicles]
    routes = [[row_of[stop] for stop in claim.stops] for claim in claims]
    unserved = tuple(row_of[stop] for stop in stated.unserved)
    measured = tuple(measure(problem, k, stops) for k, stops in enumerate(routes))
    plan = Plan(problem, measured, unserved=unserved)
    found = faults(problem, routes, unserved)
    if unserved:
        found.append(f"the plan leaves {problem.name_rows(unserved)} unserved")
    found += _false_claims(plan, stated, claims)
    return Audit(reading, plan, found, notes, same_input)


def _by_vehicle(stated: StatedPlan) -> Iterator[tuple[str, StatedRoute]]:
    """A route that names no vehicle belongs to the one at its own place in the fleet."""
    return ((route.vehicle or str(k), route) for k, route in enumerate(stated.routes, 1))


def _strangers(problem: Problem, stated: StatedPlan) -> Iterator[str]:
    fleet, seen = {vehicle.name for vehicle in problem.vehicles}, set()
    for name, route in _by_vehicle(stated):
        if name in seen:
            yield f"vehicle {name} has two routes"
        elif name not in fleet and route.stops:
            yield f"vehicle {quoted(name)} is not in the fleet, which is 1 to {len(fleet)}"
        seen.add(name)
    named = {*stated.unserved}.union(*(route.stops for route in stated.routes))
    if unknown := sorted(named - set(map(str, problem.ids))):
        more = f" and {len(unknown) - 10:,} more" if len(unknown) > 10 else ""
        yield f"the input has no stop {', '.join(map(quoted, unknown[:10]))}{more}"


def _false_claims(plan: Plan, stated: StatedPlan, claims: list[StatedRoute]) -> Iterator[str]:
    figures = dict(stated.figures)
    bound = figures.pop("lower_bound", None)
    for claim, route in zip(claims, plan.routes, strict=True):
        truth = {"length": route.length, "km": route.distance, "load": route.load[0]}
        yield from _mismatches(f"vehicle {route.vehicle}", claim.figures, truth)
    yield from _mismatches("the plan", figures, {"longest": plan.longest, "total": plan.total})
    if bound is not None and bound > plan.longest * (1 + TOLERANCE):
        yield f"the lower bound of {bound:.10g} is above the longest route"
    elif bound is not None and stated.status == "optimal":
        status = replace(plan, lower_bound=bound * (1 + TOLERANCE)).status
        if status != "optimal":
            yield f'the status is "optimal", but the plan\'s own figures make it "{status}"'


def _mismatches(owner: str, said: dict[str, float], truth: dict[str, float]) -> Iterator[str]:
    for key, value in said.items():
        if not math.isclose(value, truth[key], rel_tol=TOLERANCE):
            yield f'{owner} gives "{key}" as {value:.10g}, but it is {truth[key]:.10g}'
