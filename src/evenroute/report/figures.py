"""Numbers as a reader sees them."""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from decimal import ROUND_FLOOR, Decimal

from evenroute.core.plan import Plan

_SIGNIFICANT_DIGITS = 5


@dataclass(frozen=True)
class Figures:
    """One style for all the lengths of a plan, so that they line up and compare."""

    decimals: int
    unit: str = ""

    @classmethod
    def to_suit(cls, lengths: Iterable[float], unit: str = "") -> "Figures":
        """Tenths of a minute; whole numbers as they are; else five digits of the largest."""
        finite = [float(length) for length in lengths if math.isfinite(length)]
        if unit:
            return cls(1, unit)
        if all(length.is_integer() for length in finite):
            return cls(0)
        return cls(max(1, _SIGNIFICANT_DIGITS - 1 - math.floor(math.log10(max(finite)))))

    @classmethod
    def of(cls, plan: Plan) -> "Figures":
        """The style for a plan's lengths."""
        return cls.to_suit((route.length for route in plan.routes), plan.problem.unit)

    def length(self, value: float) -> str:
        """`value` to the nearest, with its unit."""
        return f"{value:,.{self.decimals}f} {self.unit}".rstrip()

    def bound(self, value: float) -> str:
        """`value` rounded down, so that a lower bound stays true."""
        scaled = Decimal(repr(float(value))).scaleb(self.decimals).to_integral_value(ROUND_FLOOR)
        return f"{scaled.scaleb(-self.decimals):,.{self.decimals}f} {self.unit}".rstrip()


def amount(value: float) -> str:
    """A load or a setting, without the noise of adding floats."""
    return f"{value:,.10g}"


def counted(count: int, noun: str) -> str:
    """As in "1 stop" and "1,200 stops"."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"
