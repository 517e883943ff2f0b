"""How much work a bound may still do: by the clock, or by a count that needs no clock."""

import math

from evenroute.kernels.clock import Deadline

#: Nominal seconds of one kernel call, between two looks at the budget.
SLICE = 0.004


class Budget:
    """A deadline, and an account of nominal seconds: steps times their usual cost."""

    def __init__(self, deadline: Deadline, effort: float | None = None) -> None:
        self._deadline = deadline
        self._effort = math.inf if effort is None else effort

    def spend(self, seconds: float) -> None:
        """Count work that has been done."""
        self._effort -= seconds

    def allows(self, seconds: float) -> bool:
        """Whether work of this many nominal seconds is likely to fit."""
        return seconds < min(self._effort, self._deadline.remaining)

    @property
    def spent(self) -> bool:
        """Whether work should stop now."""
        return not self.allows(0.0)
