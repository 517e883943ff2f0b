"""Balanced vehicle routing: make the longest route as short as it can be."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evenroute.core.errors import Infeasible as Infeasible
    from evenroute.core.errors import InputError as InputError
    from evenroute.core.plan import Plan as Plan
    from evenroute.core.plan import Progress as Progress
    from evenroute.core.plan import Route as Route
    from evenroute.core.problem import Problem as Problem
    from evenroute.core.tour import Tour as Tour
    from evenroute.core.vehicle import Vehicle as Vehicle
    from evenroute.formats.read import read as read
    from evenroute.routing.bounds.plan import lower_bound as lower_bound
    from evenroute.routing.solve import solve as solve
    from evenroute.tsp.solve import solve_tsp as solve_tsp

# Names load on first use, so that `evenroute --help` waits for neither NumPy nor Numba.
_HOMES = {
    "Infeasible": "core.errors",
    "InputError": "core.errors",
    "Plan": "core.plan",
    "Problem": "core.problem",
    "Progress": "core.plan",
    "Route": "core.plan",
    "Tour": "core.tour",
    "Vehicle": "core.vehicle",
    "lower_bound": "routing.bounds.plan",
    "read": "formats.read",
    "solve": "routing.solve",
    "solve_tsp": "tsp.solve",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'evenroute' has no attribute {name!r}")
    return getattr(import_module(f"evenroute.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
