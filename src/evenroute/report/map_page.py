"""map.html: one file that needs no network. It reads without scripts; they add zoom and names."""

import json
from html import escape
from importlib.resources import files
from string import Template

import numpy as np

from evenroute.core.arrays import Ints
from evenroute.core.check import path_of
from evenroute.core.plan import Plan
from evenroute.report.figures import Figures
from evenroute.report.layout import colour, positions, stop_size
from evenroute.report.summary import describe_problem, length_of, route_columns, verdict

#: Points are whole numbers up to this, which keeps the page small and is finer than a doorway.
_GRID = 100_000


def map_page(plan: Plan, title: str) -> str:
    """The page for `plan`. Every name in it is escaped."""
    problem, travel = plan.problem, plan.problem.travel
    points = positions(travel) * (1, -1)
    extent = float(np.ptp(points, axis=0).max()) or 1.0
    grid = np.rint((points - points.min(axis=0)) / extent * _GRID).astype(np.int64)
    (width, height), margin = grid.max(axis=0), _GRID // 14
    depots = sorted(set(range(len(grid))) - set(problem.stops.tolist()))
    data = {
        "ids": problem.ids,
        "points": grid.tolist(),
        "routes": [{"vehicle": route.vehicle, "stops": route.stops} for route in plan.routes],
        "unserved": plan.unserved,
        "kmPerUnit": None if travel.latlon is None else extent / _GRID,
    }
    total = f"All routes together: {length_of(plan, plan.routes)}."
    is_sketch = travel.latlon is None and travel.coords is None
    sketch = ["The places are sketched from the matrix, which gives no positions."] * is_sketch
    return Template(_asset("map.html")).substitute(
        style=_asset("map.css"),
        script=_asset("map.js"),
        title=escape(title),
        problem=escape(describe_problem(problem)),
        longest=escape(Figures.of(plan).length(plan.longest)),
        remarks="".join(f"<p>{escape(s)}</p>" for s in [total, *verdict(plan), *sketch]),
        table=_table(plan),
        view=f"{-margin} {-margin} {width + 2 * margin} {height + 2 * margin}",
        dot=f"{stop_size(len(problem.stops)):.2f}",
        routes="\n".join(_route(plan, k, grid) for k in range(len(plan.routes))),
        unserved=_dots(grid[list(plan.unserved)]),
        depots=_dots(grid[depots]),
        data=json.dumps(data, separators=(",", ":")).replace("<", r"\u003c"),
    )


def _asset(name: str) -> str:
    return files("evenroute.report").joinpath(name).read_text("utf-8")


def _line(points: Ints) -> str:
    return "M" + " ".join(f"{x},{y}" for x, y in points.tolist()) if len(points) else ""


def _dots(points: Ints) -> str:
    """Lines of no length, whose caps show as dots: one element however many stops there are."""
    return "".join(f"M{x},{y}h0" for x, y in points.tolist())


def _route(plan: Plan, k: int, grid: Ints) -> str:
    stops = list(plan.routes[k].stops)
    path = path_of(plan.problem, k, stops)
    legs = _line(grid[path[:2]]) + _line(grid[path[len(stops) :]])
    return (
        f'<g class="route" stroke="{colour(k)}"><path class="legs" d="{legs}"/>'
        f'<path class="line" d="{_line(grid[stops])}"/>'
        f'<path class="stops" d="{_dots(grid[stops])}"/></g>'
    )


def _table(plan: Plan) -> str:
    columns = route_columns(plan)
    rows = []
    for k, (name, *cells) in enumerate(zip(*columns.values(), strict=True)):
        share = plan.routes[k].length / plan.longest if plan.longest else 0.0
        rows.append(
            f'<tr tabindex="0" style="--colour:{colour(k)};--share:{share:.1%}">'
            f"<th>{escape(name)}</th>{''.join(f'<td>{escape(c)}</td>' for c in cells)}</tr>"
        )
    head = "".join(f"<th>{heading}</th>" for heading in columns)
    return f"<thead><tr>{head}</tr></thead><tbody>{''.join(rows)}</tbody>"
