"""A plan in words, for the terminal and the map."""

import math
from collections.abc import Sequence

from evenroute.core.plan import Plan, Route
from evenroute.core.problem import DEFAULT_SPEED_KMH, Problem
from evenroute.report.figures import Figures, amount, counted


def summary(plan: Plan, title: str) -> list[str]:
    """The lines that `evenroute solve` prints."""
    heading = f"{title}: {describe_problem(plan.problem)}."
    return [heading, "", *route_table(plan), "", totals(plan), *verdict(plan)]


def describe_problem(problem: Problem) -> str:
    """The size of a problem and the rules in force, going by its first vehicle."""
    vehicle, travel = problem.vehicles[0], problem.travel
    parts = [counted(len(problem.stops), "stop"), counted(len(problem.vehicles), "vehicle")]
    if vehicle.capacity is not None:
        parts.append(f"capacity {' / '.join(map(amount, problem.capacity[0]))}")
    if vehicle.max_stops is not None:
        parts.append(f"at most {counted(vehicle.max_stops, 'stop')} each")
    if problem.service.any():
        service = problem.service[problem.stops]
        span = " to ".join(map(amount, sorted({service.min(), service.max()})))
        parts.append(f"{span} {problem.unit or 'of service'} a stop")
    if problem.allowed is not None:
        parts.append(f"{int((~problem.allowed).any(axis=1).sum()):,} for certain vehicles only")
    if travel.great_circles:
        parts.append(f"straight lines at {amount(vehicle.speed or DEFAULT_SPEED_KMH)} km/h")
        return ", ".join(parts)
    if travel.matrix is not None:
        parts.append("costs from a matrix")
    elif travel.metric == "exact":
        parts.append("unrounded distances")
    else:
        parts.append(f"distances rounded as {travel.metric}")
    return ", ".join(parts + ([f"speed {amount(vehicle.speed)}"] if vehicle.speed else []))


def route_columns(plan: Plan) -> dict[str, list[str]]:
    """By heading, the cells for each vehicle. Columns with nothing to say are left out."""
    problem, routes, figures = plan.problem, plan.routes, Figures.of(plan)
    columns = {
        "Vehicle": [route.vehicle for route in routes],
        "Stops": [f"{len(route.stops):,}" for route in routes],
        "Time" if problem.unit else "Length": [figures.length(route.length) for route in routes],
    }
    if problem.travel.great_circles:
        columns["Distance"] = [f"{route.distance:,.1f} km" for route in routes]
    if problem.demand.any():
        columns["Load"] = [" / ".join(map(amount, route.load)) for route in routes]
    if any(route.order_proved for route in routes):
        columns["Order"] = [_order(route) for route in routes]
    return columns


def _order(route: Route) -> str:
    if not route.stops:
        return "idle"
    return "proved best" if route.order_proved else "not proved"


def route_table(plan: Plan) -> list[str]:
    """A heading, and a line for each vehicle."""
    columns = [[heading, *cells] for heading, cells in route_columns(plan).items()]
    widths = [max(map(len, column)) for column in columns]
    return ["   ".join(map(str.rjust, row, widths)) for row in zip(*columns, strict=True)]


def totals(plan: Plan) -> str:
    """The longest route and the total, in a sentence."""
    longest = length_of(plan, [max(plan.routes, key=lambda route: route.length)])
    return f"Longest route {longest}; all routes together {length_of(plan, plan.routes)}."


def length_of(plan: Plan, routes: Sequence[Route]) -> str:
    """The length of some of the plan's routes together, with kilometres beside minutes."""
    length = Figures.of(plan).length(math.fsum(route.length for route in routes))
    if plan.problem.travel.great_circles:
        return f"{length} ({math.fsum(route.distance for route in routes):,.1f} km)"
    return length


def verdict(plan: Plan) -> list[str]:
    """What is left out, and how far from the best possible the plan can be."""
    if plan.unserved:
        reason = f" ({plan.unserved_reason})" if plan.unserved_reason else ""
        return [f"Unserved: {plan.problem.name_rows(plan.unserved)}{reason}."]
    if plan.status == "optimal":
        return ["Proved optimal: no plan has a shorter longest route."]
    bound = Figures.of(plan).bound(plan.lower_bound)
    saving = math.ceil(plan.gap * 1000) / 10
    return [f"No plan has a longest route under {bound}, so at most {saving:g}% is left to gain."]
