"""Move each route's weight and overload price towards what evens the plan out.

A route's weight is its Lagrange multiplier: what a unit of its length is worth to the longest
route. Routes to the far stops earn high weights, and so hand work to routes that have to go out of
their way for it. A single weight for all leaves such plans stuck.
"""

import math
from typing import Any

from evenroute.kernels.jit import helper, routine
from evenroute.routing.search.instance import Instance
from evenroute.routing.search.state import State, positive

#: An overloaded route's price rises by this factor. It falls so slowly that most of the time no
#: route is overloaded, however many there are.
_PRICE_RISE, _PRICE_FALL = 1.05, 0.02
_PRICE_RANGE = 1e9


@routine
def balance(instance: Instance, state: State) -> None:
    """One step of the method of multipliers: weight += gain * (slope - weight)."""
    now, count = state.now[0], len(state.routes)
    if now.gain > 0.0:
        level = _level(instance, state)
        now.samples += count
        for route in state.routes:
            slope = now.stiffness * positive(_height(instance, now, route) - level)
            now.score += slope * route.length + route.price * route.overload
            route.weight += now.gain * (slope - route.weight)
            route.knee = level - route.weight / now.stiffness
    for route in state.routes:
        if route.overload > 0.0:
            route.price = min(route.price * _PRICE_RISE, _PRICE_RANGE * now.least_price)
        else:
            route.price = max(route.price * (1 - _PRICE_FALL / count), now.least_price)


@helper
def _height(instance: Instance, now: Any, route: Any) -> float:
    return float(min(route.length, instance.ceiling) + route.weight / now.stiffness)


@helper
def _level(instance: Instance, state: State) -> float:
    """The level at which the slopes of the routes above it add up to one for each vehicle."""
    now, count = state.now[0], len(state.routes)
    level = -math.inf
    for _ in range(count):
        total, above = 0.0, 0
        for route in state.routes:
            height = _height(instance, now, route)
            if height > level:
                total, above = total + height, above + 1
        higher = (total - count / now.stiffness) / above
        if above == 0 or higher <= level:
            break
        level = higher
    return level
