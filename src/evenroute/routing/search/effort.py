"""How much of a search's time or steps is spent."""

import math
from dataclasses import dataclass

from evenroute.kernels.clock import Deadline

#: Steps a second on one core, roughly. It sizes the work; the limits themselves are exact.
STEPS_PER_SECOND = 600_000


@dataclass
class Effort:
    """A time limit, a number of steps for each thread, or both."""

    deadline: Deadline
    iterations: int | None
    #: Steps that each thread has taken so far.
    steps: int = 0

    @property
    def size(self) -> float:
        """About how many steps each thread will take in all."""
        by_count = math.inf if self.iterations is None else self.iterations
        return min(by_count, self.deadline.seconds * STEPS_PER_SECOND)

    def done(self, more: int = 0) -> float:
        """The share that is spent, with `more` steps that a thread has yet to report."""
        if self.deadline.interrupted or self.iterations == 0:
            return 1.0
        by_count = 0.0 if self.iterations is None else (self.steps + more) / self.iterations
        if self.deadline.seconds == math.inf:
            return by_count
        return max(by_count, self.deadline.elapsed / self.deadline.seconds)

    def allot(self, share: float) -> tuple[float, Deadline]:
        """A share for work other than search: as nominal seconds to count out, and as a deadline.

        Only a number of steps limits the nominal seconds; the deadline stands for a time limit.
        """
        steps = math.inf if self.iterations is None else self.iterations
        return share * steps / STEPS_PER_SECOND, self.deadline.within(share * self.deadline.seconds)
