"""The linear program for the farthest stops, whose legs and sets change from round to round."""

import math

import numpy as np
from scipy.sparse import csr_array

from evenroute.core.arrays import Floats, Ints, Records
from evenroute.routing.bounds.budget import Budget
from evenroute.routing.bounds.counting import Certificate
from evenroute.routing.bounds.pricing import TERMINALS, Multipliers, Pricer, Prices
from evenroute.routing.bounds.relaxation import Relaxation
from evenroute.routing.bounds.saddle import LEG, Weights, improve
from evenroute.routing.bounds.sets import loose_sets, with_sets

#: A leg is dropped when it has been used less than this for so many rounds.
_USED, _MOST_IDLE = 1e-3, 10
#: Nominal seconds for the array work of one round: a fixed part, and a part for each stop.
_SECONDS_PER_ROUND = 1e-3
SECONDS_PER_STOP = 2e-6


class Cover:
    """Certificates for the `size` farthest stops, starting from a larger cover if one is given."""

    def __init__(self, relaxation: Relaxation, size: int, larger: "Cover | None" = None) -> None:
        self.size = size
        #: The best certificate so far for the latest levels.
        self.certificate = Certificate(np.full(size, -np.inf), np.zeros(size))
        self._relaxation = relaxation
        self._pricer = Pricer(relaxation, size)
        self._prices: Prices | None = None
        nodes = size + TERMINALS
        self._weights: Weights | None = None
        self._legs: Records = np.zeros(0, LEG)
        no_sets = csr_array((nodes, 0))
        self._multipliers = Multipliers(np.zeros(nodes), np.zeros(nodes), no_sets, np.zeros(0))
        if larger is not None and larger._weights is not None:
            degree, height, sets, tolls = larger._multipliers
            own = Multipliers(degree[:nodes], height[:nodes], sets[:nodes], tolls)
            self._multipliers = with_sets(own, *np.zeros((2, 0), np.int64))
            self._weights = larger._weights._replace(lengths=larger._weights.lengths[:nodes])
            self._legs = larger._legs[larger._legs["b"] < nodes]

    def refine(self, levels: Ints, steps: int, budget: Budget) -> float | None:
        """One round for routes with these `levels`. The first round only prices.

        Returns the value of the round's own certificate, or `None` if the budget runs out.
        """
        seconds = _SECONDS_PER_ROUND + SECONDS_PER_STOP * self.size
        if (prices := self._prices) is None:
            return self._price(levels, budget)
        if not budget.allows(2 * seconds):
            return None
        budget.spend(seconds)
        if (weights := self._weights) is None:
            weights = self._weights = Weights(self._usual_lengths(prices))
            heights = _first_heights(self._relaxation, weights.lengths[TERMINALS:], levels)
            self._multipliers.height[TERMINALS:] = heights
            self._price(levels, budget)
            if (prices := self._prices) is None:
                return None
        self._legs = legs = self._next_legs(prices, len(levels))
        found, self._weights = improve(legs, self._multipliers, weights, levels, steps, budget)
        if not budget.allows(seconds):
            return None
        self._multipliers = with_sets(found, *loose_sets(legs, self.size + TERMINALS))
        return self._price(levels, budget)

    def _price(self, levels: Ints, budget: Budget) -> float | None:
        self._prices = prices = self._pricer.price(self._multipliers, budget)
        if prices is None:
            return None
        value = prices.certificate.value(levels)
        if value > self.certificate.value(levels):
            self.certificate = prices.certificate
        return value

    def _usual_lengths(self, plain: Prices) -> Floats:
        """A length for each node, between that of its own short legs and the mean of all."""
        trip = max(0.0, plain.terminal[:, 0].sum()) or 1.0
        own = np.clip(plain.cheapest["cost"], 0.0, trip).mean(axis=1)
        usual = max(own.mean(), 0.1 * trip / self.size)
        return np.append([usual] * TERMINALS, (own + usual) / 2)

    def _next_legs(self, prices: Prices, routes: int) -> Records:
        """The legs in use, and those of least reduced cost at each node."""
        nodes = self.size + TERMINALS
        stop, rank = np.nonzero(prices.cheapest["cost"] < np.inf)
        ends = np.argsort(prices.terminal, axis=1)[:, : 3 * routes + 3] + TERMINALS
        self._legs["idle"] = np.where(self._legs["x"] > _USED, 0, self._legs["idle"] + 1)
        kept = self._legs[self._legs["idle"] <= _MOST_IDLE]
        a = np.concatenate([kept["a"], stop + TERMINALS, np.arange(TERMINALS).repeat(len(ends.T))])
        b = np.concatenate([kept["b"], prices.cheapest["node"][stop, rank], ends.ravel()])
        keys, origin = np.unique(np.minimum(a, b) * nodes + np.maximum(a, b), return_index=True)
        legs = np.zeros(len(keys), LEG)
        legs["a"], legs["b"] = a, b = np.divmod(keys, nodes)
        old = origin < len(kept)
        legs["idle"] = _MOST_IDLE
        for name in ("x", "f", "idle"):
            legs[name][old] = kept[name][origin[old]]
        legs["cost"] = self._costs(a, b)
        return legs

    def _costs(self, a: Ints, b: Ints) -> Floats:
        """The costs of the legs from nodes `a` to stops' nodes `b`."""
        relaxation, costs = self._relaxation, self._relaxation.roads.costs
        one, other = relaxation.rows[np.maximum(a - TERMINALS, 0)], relaxation.rows[b - TERMINALS]
        between = np.minimum(costs.between(one, other), costs.between(other, one))
        ends = np.where(a == 0, relaxation.out[b - TERMINALS], relaxation.back[b - TERMINALS])
        return np.where(a < TERMINALS, ends, between)


def _first_heights(relaxation: Relaxation, lengths: Floats, levels: Ints) -> Floats:
    """A guess, since heights would take many rounds to grow across a large map.

    The ground is flat where a tour of the stops would cross each circle round the terminal as
    often as the routes must. It gets steeper, up to nearly the cost, the more they outnumber it.
    """
    depth = (relaxation.out + relaxation.back)[: len(lengths)] / 2
    stops, drops = np.arange(len(depth)), -np.diff(depth, append=0.0)
    bands = stops // (2 * math.isqrt(len(depth)))
    needed = np.bincount(bands, 2 * np.searchsorted(levels, stops + 1, side="right") * drops)
    natural = 0.35 * np.bincount(bands, lengths)
    slopes = 0.9 * np.sqrt(1 - (natural / np.maximum(needed, natural)) ** 2)
    return np.cumsum((slopes[bands] * drops)[::-1])[::-1]
