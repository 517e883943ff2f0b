"""Refute a limit on route length by counting the routes that must reach the far stops.

Suppose that no route is longer than T, and let S(m) be the m farthest stops. One route at least
enters S(1). If j routes are known to enter S(m), and j such routes cannot serve all of it within
T, then j + 1 routes enter S(m). Going inward, this yields *levels* m_1 <= m_2 <= ...: i routes
enter S(m_i). If it calls for more routes than there are vehicles, T is refuted.

Nothing here assumes that every vehicle is used.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from evenroute.core.arrays import Floats, Ints
from evenroute.kernels.jit import kernel
from evenroute.routing.bounds.relaxation import Relaxation

#: The share of its terms' sizes taken off a sum. Rounding adds under 1e-10 with 200,000 terms.
MARGIN = 1e-9
_PRECISION = 1e-6


class Certificate(NamedTuple):
    """A lower bound on the routes that enter S(m), for each m up to its length.

    If there are j of them, and route i enters S(m_i), they spend on travel and service at least

        work[m - 1] + reach[m_1 - 1] + ... + reach[m_j - 1].
    """

    work: Floats
    reach: Floats

    @classmethod
    def of_trips(cls, relaxation: Relaxation) -> "Certificate":
        """Every stop takes its service time, and every route the trip to one of its stops."""
        return cls(safe_sums(relaxation.service), (relaxation.out + relaxation.back) * (1 - MARGIN))

    def value(self, levels: Ints) -> float:
        """The bound for all the stops that it covers."""
        return float(self.work[-1] + self.reach[levels - 1].sum())


def safe_sums(terms: Floats, sizes: Floats | float = 0.0) -> Floats:
    """Running sums that err downward. `sizes` bound the numbers that each term was made from."""
    return np.cumsum(terms - MARGIN * (np.abs(terms) + sizes))


class Evidence:
    """Certificates, laid end to end for the count, the longest first."""

    def __init__(self, relaxation: Relaxation, certificates: Sequence[Certificate]) -> None:
        ordered = sorted(certificates, key=lambda certificate: -len(certificate.work))
        self._relaxation = relaxation
        self._work, self._reach = (np.concatenate(part) for part in zip(*ordered, strict=True))
        self._first = np.cumsum([0, *(len(certificate.work) for certificate in ordered)])
        #: The steps of one count.
        self.size = len(self._work)

    def levels(self, limit: float) -> tuple[Ints, bool]:
        """The levels if no route is longer than `limit`, and whether that is refuted."""
        allowance = self._relaxation.speeds * (limit * (1 + MARGIN))
        levels, credits = np.zeros(len(allowance), np.int64), np.zeros(len(self._first) - 1)
        fewest = self._relaxation.fewest
        refuted = _count(self._work, self._reach, self._first, credits, fewest, allowance, levels)
        return levels[levels > 0], refuted

    def highest_refuted(self, known: float) -> float:
        """The highest limit that bisection refutes; `known` if there is none above that."""
        low = known * (1 + _PRECISION)
        if not self.levels(low)[1]:
            return known
        if self.levels(math.inf)[1]:
            return math.inf
        high = 1.02 * low or 1e-30
        while high < math.inf and self.levels(high)[1]:
            low, high = high, 2 * high
        while high - low > _PRECISION * high > 1e-40:
            middle = (low + high) / 2
            low, high = (middle, high) if self.levels(middle)[1] else (low, middle)
        return low


@kernel
def _count(
    work: Floats,
    reach: Floats,
    first: Ints,
    credits: Floats,
    fewest: Ints,
    allowance: Floats,
    levels: Ints,
) -> bool:
    """Fill `levels`. `credits` sums each certificate's `reach` over the routes counted so far."""
    routes, covering = 0, len(credits)
    for stop in range(len(fewest)):
        while first[covering] - first[covering - 1] <= stop:
            covering -= 1
        while True:
            too_few = routes < fewest[stop]
            for c in range(covering if routes else 0):
                too_few |= work[first[c] + stop] + credits[c] > allowance[routes - 1]
            if not too_few:
                break
            if routes == len(levels) or routes > stop:
                return True
            levels[routes] = stop + 1
            routes += 1
            for c in range(covering):
                credits[c] += reach[first[c] + stop]
    return False
