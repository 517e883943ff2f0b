"""One plan under search, as Python handles it."""

import math
from collections.abc import Sequence

import numpy as np

from evenroute.core.arrays import Ints
from evenroute.kernels.rng import new_rng
from evenroute.routing.search.anneal import anneal, insert
from evenroute.routing.search.exchange import new_survey
from evenroute.routing.search.instance import Instance
from evenroute.routing.search.state import empty_state

P = dict(p0=3, p1=10, p2=6, p3=4, p4=.5, p5=.02, p6=.05, p7=1, p8=5, p9=8, p10=.5, p11=1, p12=30, p13=.05, p14=.4,
         T0=.6, T1=.03, Tm=.1, Tf=.4, Tc=1, base=.03, s0=6, s1=1.5, gain=.02, period=3, price=1, share=.45, quant=.9, outer=1,
         per=10, q=60, last=.5, gamma=.8, grain=.5, typ=.3, tail=.03, Tt=.06, lk=0, tilt=1, seeds=1)


class Candidate:
    """A search state with its instance. Routes go in and out as arrays of stop nodes."""

    def __init__(self, instance: Instance, seed: Sequence[int]) -> None:
        self.instance = instance
        self.state = empty_state(instance, new_rng(*seed))
        self.now = self.state.now[0]
        self._survey = new_survey(instance)
        self._shuffle = np.random.default_rng(seed).permutation
        now = self.now
        for i in range(16):
            now[f"p{i}"] = P.get(f"p{i}", 0) + .5 * (i in (0, 1, 2, 3, 8))
        now["base"], now["period"] = P["base"], max(32, P["period"] * instance.stops)
        self._set_scale(instance.costs.between(np.arange(instance.stops), instance.near[:, -1]) / 3)
        self.state.routes["price"] = now["least_price"]
        self.set_heat(1.0)

    def _set_scale(self, legs) -> None:
        legs = legs[legs * self.instance.pace.min() < self.instance.ceiling]
        legs = legs[legs > 0]
        service = float(self.instance.service.mean())
        edge = float(legs.mean()) if len(legs) else 0.0
        self._typical = float(np.median(legs)) / edge if len(legs) else 1.0
        self.now["long"] = edge
        self._unit = edge * float(self.instance.pace.mean()) or service or 1.0
        self._grain = self._unit + P["grain"] * service
        self.now["least_price"] = P["price"] * self._unit

    def rescale(self) -> None:
        """Measure heat by the edges of the plan as it is now."""
        self._set_scale(self.state.nodes["leg"])

    def set_heat(self, heat: float) -> None:
        """Set the temperature to `heat` mean edges, and the balance's stiffness to match."""
        warmth = math.log(heat / 0.03) / math.log(20)
        self.now["temperature"] = self._unit * heat * self._typical ** (P["typ"] * min(1, max(0, 1 - warmth)))
        if not self.now["strict"] or self.now["gain"]:
            self.now["stiffness"] = 1 / (self._grain * P["s1"] * (P["s0"] / P["s1"]) ** warmth)

    def anneal(self, steps: int) -> None:
        """Take `steps` steps at the present heat."""
        anneal(self.instance, self.state, self._survey, steps)

    def build(self, routes: Sequence[Ints] = (), like: "Candidate | None" = None) -> None:
        """Start from `routes`, and put in the stops that they lack."""
        nodes, stops = self.state.nodes, self.instance.stops
        missing = np.ones(stops, np.bool_)
        for k, route in enumerate(routes):
            path = np.concatenate([[stops + 2 * k], route, [stops + 2 * k + 1]])
            nodes["next"][path[:-1]] = path[1:]
            missing[route] = False
        self.state.best_next[:] = nodes["next"]
        self.now["unserved"] = missing.sum()
        gain = P["gain"] * 32 / stops
        if like is None:
            self.now["gain"] = gain
        else:
            mine, theirs = self.state.routes, like.state.routes
            self.now["stiffness"] *= 0.01
            mine["weight"], mine["price"] = theirs["weight"], theirs["price"]
            mine["knee"] = theirs["length"] - mine["weight"] / self.now["stiffness"]
        insert(self.instance, self.state, self._survey, self._shuffle(np.flatnonzero(missing)))
        self.now["gain"] = gain

    def hold_longest(self, limit: float) -> None:
        """From now on minimise the total, with no route longer than `limit`."""
        now = self.now
        now["gain"], now["base"], now["strict"] = 0.0, 1.0, True
        now["stiffness"] = 1e16 / self._unit
        now["target"] = self.state.routes["knee"] = limit * (1 + 1e-14)
        self.state.routes["weight"] = 0.0

    def routes(self, *, best: bool) -> list[Ints]:
        """The best plan's routes, or the present ones."""
        following = (self.state.best_next if best else self.state.nodes["next"]).tolist()
        stops, routes = self.instance.stops, []
        for start in range(stops, len(following), 2):
            route, node = [], following[start]
            while node < stops:
                route.append(node)
                node = following[node]
            routes.append(np.array(route, np.int64))
        return routes

    @property
    def best(self) -> tuple[int, float, float]:
        """The best valid plan's unserved stops, longest route and total."""
        now = self.now
        return int(now["best_unserved"]), float(now["best_longest"]), float(now["best_total"])

    def begin_scoring(self) -> None:
        """Forget the score so far."""
        self.now["score"] = self.now["samples"] = 0

    @property
    def score(self) -> float:
        """The smoothed longest route, averaged over time: a steadier guide than the best plan."""
        return float(self.now["score"] / max(1, self.now["samples"]))
