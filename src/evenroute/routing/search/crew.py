"""Threads that anneal one candidate each, and the best plan that any of them has seen."""

from collections.abc import Callable
from concurrent.futures import Executor
from functools import partial
from itertools import count

import numpy as np

from evenroute.core.arrays import Ints
from evenroute.routing.search.candidate import Candidate, Quality
from evenroute.routing.search.effort import Effort
from evenroute.routing.search.instance import Instance

#: Makes the candidate of a thread, given that thread's number and a fresh seed.
Maker = Callable[[int, tuple[int, int]], Candidate]

#: A run falls into this many slices, each at one heat; but no slice keeps Ctrl-C waiting.
_SLICES, _FEWEST_STEPS, _MOST_STEPS = 24, 32, 4096
#: A candidate is scored from this share of its run on.
_SCORED_FROM = 0.7


class Crew:
    """Threads share nothing while they run, so a seed and a thread count decide the result."""

    def __init__(
        self,
        instance: Instance,
        effort: Effort,
        seed: int,
        pool: Executor,
        threads: int,
        report: Callable[[float, float], None],
    ) -> None:
        self.instance, self.effort, self.threads = instance, effort, threads
        self._seeds = ((seed, serial) for serial in count())
        self._pool, self._report = pool, report
        #: A lower bound on the longest route: there is no use in searching below it.
        self.floor = 0.0
        self.best = Quality()
        self.routes: list[Ints] = []

    @property
    def proved(self) -> bool:
        """Whether the best plan serves every stop and is down to the floor."""
        return self._on_floor(self.best)

    def _on_floor(self, quality: Quality) -> bool:
        return quality.unserved == 0 and quality.longest <= self.floor * (1 + 1e-10)

    def cool(self, make: Maker, hot: float, cold: float, until: float) -> list[Candidate]:
        """Anneal a candidate in each thread from `hot` to `cold`, up to a share of the effort."""
        run = partial(self._run, make, hot, cold, until)
        seeds = [next(self._seeds) for _ in range(self.threads)]
        others = [self._pool.submit(run, i, seeds[i]) for i in range(1, self.threads)]
        try:
            results = [run(0, seeds[0]), *(other.result() for other in others)]
        except BaseException:
            self.effort.deadline.interrupt()
            raise
        self.effort.steps += max(steps for _, steps in results)
        for candidate, _ in results:
            if candidate.instance is self.instance and candidate.best.beats(self.best):
                self.best, self.routes = candidate.best, candidate.routes(best=True)
        return [candidate for candidate, _ in results]

    def _run(
        self, make: Maker, hot: float, cold: float, until: float, thread: int, seed: tuple[int, int]
    ) -> tuple[Candidate, int]:
        candidate, start, steps = make(thread, seed), self.effort.done(), 0
        size = (until - start) * self.effort.size / _SLICES
        piece = int(np.clip(size, _FEWEST_STEPS, _MOST_STEPS))
        whole, proved = candidate.instance is self.instance, self.proved
        while (done := self.effort.done(steps)) < until:
            stage = (done - start) / (until - start)
            candidate.set_heat(hot * (cold / hot) ** stage)
            candidate.anneal(piece, scored=stage >= _SCORED_FROM)
            steps += piece
            best = min(self.best, candidate.best) if whole else self.best
            if thread == 0:
                self._report(done, np.inf if best.unserved else best.longest)
            if not proved and self._on_floor(best):
                break
        return candidate, steps
