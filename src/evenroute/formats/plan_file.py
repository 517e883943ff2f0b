"""plan.json: a plan by the input's ids, with all that is needed to check it again."""

import json
import math
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from pathlib import Path
from typing import Any

from evenroute.core.plan import Plan
from evenroute.formats.files import fault_in, quoted, read_text
from evenroute.formats.read import Reading, Settings

FORMAT_VERSION = 1
Record = dict[str, Any]


def figures_record(plan: Plan) -> Record:
    """What follows from the routes alone. A length over a missing road is `None`."""
    ids = plan.problem.ids
    return {
        "longest": _finite(plan.longest),
        "total": _finite(plan.total),
        "unit": plan.problem.unit or None,
        "routes": [
            {
                "vehicle": route.vehicle,
                "length": _finite(route.length),
                **({"km": route.distance} if plan.problem.travel.great_circles else {}),
                "load": route.load[0] if len(route.load) == 1 else list(route.load),
                "stops": [ids[row] for row in route.stops],
            }
            for route in plan.routes
        ],
        "unserved": [ids[row] for row in plan.unserved],
    }


def plan_record(plan: Plan, reading: Reading, search: Mapping[str, object]) -> Record:
    """The object of plan.json and of `--json`. `search` holds the arguments of `solve`."""
    figures = figures_record(plan)
    for record, route in zip(figures["routes"], plan.routes, strict=True):
        record.update(order_proved=route.order_proved, stops=record.pop("stops"))
    return {
        "format_version": FORMAT_VERSION,
        "status": plan.status,
        "stopped_by": plan.stopped_by,
        "lower_bound": plan.lower_bound,
        "gap": plan.gap,
        **figures,
        "unserved_reason": plan.unserved_reason or None,
        "depot": plan.problem.ids[plan.problem.vehicles[0].start],
        "input": {"file": reading.path.name, "digest": reading.digest},
        "settings": asdict(reading.settings),
        "search": dict(search),
        "notes": list(reading.notes),
    }


def plan_text(record: Record) -> str:
    """`record` as the text of a file."""
    return json.dumps(record, indent=2, ensure_ascii=False, allow_nan=False) + "\n"


def _finite(length: float) -> float | None:
    return length if math.isfinite(length) else None


@dataclass(frozen=True)
class StatedRoute:
    """A route as a file gives it; only the stops are needed."""

    stops: list[str]
    vehicle: str | None
    figures: dict[str, float]


@dataclass(frozen=True)
class StatedPlan:
    """A plan as a file gives it, from evenroute or from elsewhere. Nothing in it is checked yet."""

    path: Path
    routes: list[StatedRoute]
    unserved: list[str]
    status: str | None
    figures: dict[str, float]
    settings: dict[str, Any]
    digest: str | None


def read_plan(path: Path) -> StatedPlan:
    """Read a plan.json. The least that will do is {"routes": [{"stops": [...]}, ...]}."""
    text = read_text(path)
    try:
        record = json.loads(text)
    except json.JSONDecodeError as error:
        fault = f"this is not JSON ({error.msg}, column {error.colno}). Give a plan.json."
        raise fault_in(path, fault, error.lineno) from None
    except (RecursionError, ValueError):
        raise fault_in(path, "this is nested too deeply or has an endless number.") from None
    plan = _Object(path, "the plan", record)
    if (version := plan.get("format_version", _NUMBER)) not in (None, FORMAT_VERSION):
        raise fault_in(
            path,
            f"the format version is {version}, but this evenroute reads {FORMAT_VERSION}. "
            "Upgrade evenroute, or solve again.",
        )
    routes = [
        _Object(path, f"route {number}", route)
        for number, route in enumerate(plan.get("routes", _LIST, needed=True), 1)
    ]
    return StatedPlan(
        path,
        routes=[
            StatedRoute(
                route.ids("stops", needed=True),
                None if (name := route.get("vehicle", _ID)) is None else _id(name),
                route.figures("length", "km", "load"),
            )
            for route in routes
        ],
        unserved=plan.ids("unserved"),
        status=plan.get("status", _TEXT),
        figures=plan.figures("longest", "total", "lower_bound"),
        settings=_settings(plan.child("settings")),
        digest=plan.child("input").get("digest", _TEXT),
    )


_Kind = tuple[str, tuple[type, ...]]
_NUMBER: _Kind = ("a number", (int, float))
_ID: _Kind = ("an id", (str, int, float))
_TEXT: _Kind = ("text", (str,))
_LIST: _Kind = ("a list", (list,))
_OBJECT: _Kind = ("an object", (dict,))
_FLAG: _Kind = ("true or false", (bool,))


class _Object:
    """A JSON object whose fields are taken by kind. `null` is as good as absent."""

    def __init__(self, path: Path, name: str, record: object) -> None:
        if not isinstance(record, dict):
            shape = '{"routes": [{"stops": ["a", "b"]}]}'
            raise fault_in(path, f"{name} must be an object. A plan looks like {shape}.")
        self.path, self.name, self.record = path, name, record

    def get(self, key: str, kind: _Kind, needed: bool = False) -> Any:
        value = self.record.get(key)
        if value is None and needed:
            raise fault_in(self.path, f'{self.name} has no "{key}". Add it, as {kind[0]}.')
        return value if value is None else self._as_kind(value, f'"{key}"', kind)

    def child(self, key: str) -> "_Object":
        return _Object(self.path, f'"{key}"', self.get(key, _OBJECT) or {})

    def ids(self, key: str, needed: bool = False) -> list[str]:
        values = self.get(key, _LIST, needed) or []
        return [_id(self._as_kind(value, f'an entry of "{key}"', _ID)) for value in values]

    def figures(self, *keys: str) -> dict[str, float]:
        return {key: value for key in keys if (value := self.get(key, _NUMBER)) is not None}

    def _as_kind(self, value: Any, what: str, kind: _Kind) -> Any:
        if type(value) not in kind[1] or (kind is _NUMBER and not abs(value) < 1e300):
            shown = json.dumps(value)[:40]
            raise fault_in(self.path, f"{what} in {self.name} is {shown}, but must be {kind[0]}.")
        return value


def _id(value: str | float) -> str:
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def _settings(settings: _Object) -> dict[str, Any]:
    kinds = {field.name: _FLAG if field.type is bool else _NUMBER for field in fields(Settings)}
    for key, value in settings.record.items():
        if key not in kinds and value is not None:
            known = ", ".join(kinds)
            fault = f"the setting {quoted(key)} is unknown, so it cannot be checked. Use {known}."
            raise fault_in(settings.path, fault)
    values = {key: settings.get(key, kind) for key, kind in kinds.items()}
    return {key: value for key, value in values.items() if value is not None}
