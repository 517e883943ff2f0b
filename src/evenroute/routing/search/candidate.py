"""One plan under search, as Python handles it."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evenroute.core.arrays import Floats, Ints
from evenroute.kernels.rng import new_rng
from evenroute.routing.search.anneal import STEPS_PER_BALANCE, anneal, review
from evenroute.routing.search.instance import Instance
from evenroute.routing.search.state import empty_state

#: Heat is temperature in mean edges. Between these two, the balance goes from loose to tight.
_WARM, _COLD = 0.6, 0.03
#: By how many stops' worth of length a route may run over before its slope has grown by 1.
_LOOSE, _TIGHT = 6.0, 1.0
#: Short routes balance only under a stiffer rule: a stop's worth is at most this share of the
#: longest route, times the stops for each vehicle.
_MOST_GRAIN = 2.5e-4
#: The slope of a route with room to spare. Any steeper, and routes that have emptied stay empty.
_BASE = 0.035
#: How far weights move towards the slopes in the time of one step for each stop.
_GAIN = 0.18
#: The least price of one mean demand of overload, in mean edges.
_PRICE = 0.4
_NOBODY = np.empty(0, np.int64)


class Quality(NamedTuple):
    """What plans compare by, in this order."""

    unserved: float = math.inf
    longest: float = math.inf
    total: float = math.inf

    def beats(self, other: "Quality") -> bool:
        """Like `<`, but longest routes that differ by rounding alone are equal."""
        tied = math.isclose(self.longest, other.longest, rel_tol=1e-12)
        return (self._replace(longest=other.longest) if tied else self) < other


class Candidate:
    """A search state with its instance. Routes go in and out as arrays of stop nodes.

    It starts from `routes`, and puts in the stops that they lack. It takes its weights and
    lengths to aim for from a `parent`. A `strict` one leaves stops out rather than break a rule.
    """

    def __init__(
        self,
        instance: Instance,
        seed: Sequence[int],
        routes: Sequence[Ints] = (),
        parent: "Candidate | None" = None,
        *,
        strict: bool = False,
    ) -> None:
        self.instance = instance
        self._state = empty_state(instance, new_rng(*seed))
        self._now = now = self._state.now[0]
        self._holding = False
        self._unit = self._grain = self._evenness = 1.0
        gain = min(0.5, _GAIN * STEPS_PER_BALANCE / instance.stops)
        now["base"], now["strict"], now["gain"] = _BASE, strict, gain if parent is None else 0.0
        stops = np.arange(instance.stops)
        self._set_scale(instance.costs.between(stops[:, None], instance.near[:, 1:2].astype(int)))
        self.set_heat(1.0)
        mine = self._state.routes
        mine["price"] = now["least_price"]
        if parent is not None:
            theirs = parent._state.routes
            now["stiffness"] /= 100  # So that each stop joins its host, whatever the lengths.
            mine["weight"] = theirs["weight"]
            mine["price"] = np.minimum(theirs["price"], 100 * now["least_price"])
            mine["knee"] = theirs["length"] - mine["weight"] / now["stiffness"]
        now["unserved"] -= sum(map(len, routes))
        self.relink(routes)
        waiting = np.flatnonzero(self._state.nodes["route"] < 0)
        anneal(
            instance, self._state, len(waiting), np.random.default_rng(seed).permutation(waiting)
        )
        now["gain"] = gain
        self._set_scale(self._state.nodes["leg"])
        if not instance.coarse:
            most = _MOST_GRAIN * instance.stops / len(mine) * mine["length"].max()
            if 0 < most < self._grain:
                # A stiff rule pays little for a shorter route, so opening one must cost less too.
                now["base"] *= most / self._grain
                self._grain = most

    def _set_scale(self, legs: Floats) -> None:
        pace, service = self.instance.pace, float(self.instance.service.mean())
        legs = legs[(legs > 0) & (legs * pace.min() < self.instance.ceiling)]
        legs = legs if len(legs) else np.array([(service or 1.0) / pace.mean()])
        # A stand-in such as 1e9 for "no road" must not set the scale.
        median = float(np.median(legs))
        self._now["edge"] = edge = float(np.minimum(legs, 1000 * median).mean())
        self._unit = edge * float(pace.mean())
        self._evenness = median / edge
        self._grain = self._unit + service / 2
        self._now["least_price"] = _PRICE * self._unit

    def set_heat(self, heat: float) -> None:
        """Set the temperature, and the stiffness of the balance to match."""
        warmth = math.log(heat / _COLD) / math.log(_WARM / _COLD)
        # In clusters most edges are far below the mean, and need a colder finish.
        finish = self._evenness ** (0.5 * min(1.0, max(0.0, 1 - warmth)))
        self._now["temperature"] = self._unit * heat * finish
        if self._holding:
            self._state.routes["knee"] = self._now["best_longest"]
        else:
            self._now["stiffness"] = 1 / (self._grain * _TIGHT * (_LOOSE / _TIGHT) ** warmth)

    def hold_longest(self) -> None:
        """From now on minimise the total, with a wall at the best longest route."""
        self._holding = True
        self._now["gain"], self._now["base"], self._now["stiffness"] = 0.0, 1.0, 1e10 / self._unit
        self._state.routes["weight"] = 0.0

    def anneal(self, steps: int, *, scored: bool) -> None:
        """Take `steps` steps at the present heat. Only a last run of `scored` ones sets `score`."""
        if not scored:
            self._now["score"] = self._now["samples"] = 0.0
        anneal(self.instance, self._state, steps, _NOBODY)

    def relink(self, routes: Sequence[Ints]) -> None:
        """Replace the present routes by others with the same stops."""
        for k, route in enumerate(routes):
            start = self.instance.stops + 2 * k
            self._state.nodes["next"][np.append(start, route)] = np.append(route, start + 1)
        review(self.instance, self._state)

    def routes(self, *, best: bool) -> list[Ints]:
        """The best plan's routes, or the present ones."""
        following = (self._state.best_next if best else self._state.nodes["next"]).tolist()
        stops, routes = self.instance.stops, []
        for start in range(stops, len(following), 2):
            route, node = [], following[start]
            while node < stops:
                route.append(node)
                node = following[node]
            routes.append(np.array(route, np.int64))
        return routes

    @property
    def best(self) -> Quality:
        """Of the best plan seen that breaks no rule."""
        now = self._now
        return Quality(
            int(now["best_unserved"]), float(now["best_longest"]), float(now["best_total"])
        )

    @property
    def score(self) -> float:
        """The weighted mean length, averaged over time: a steadier guide than the best plan."""
        return float(self._now["score"] / max(1.0, self._now["samples"]))

    @property
    def slack(self) -> float:
        """The share of stops in routes that have next to no bearing on the longest."""
        route = self._state.nodes["route"][: self.instance.stops]
        return float(((route >= 0) & (self._state.routes["weight"] < _BASE)[route.clip(0)]).mean())
