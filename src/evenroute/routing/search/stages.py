"""The stages of a search, and the threads that run them."""

import math
from collections.abc import Callable, Sequence
from concurrent.futures import Executor
from functools import partial
from itertools import count

import numpy as np

from evenroute.core.arrays import Ints
from evenroute.routing.search.candidate import Candidate, P
from evenroute.routing.search.effort import Effort
from evenroute.routing.search.instance import Instance
from evenroute.routing.search.levels import coarsen
from evenroute.routing.search.trim import trimmed


class Search:
    def __init__(self, instance: Instance, effort: Effort, seed: int, pool: Executor, threads: int, report: Callable[[float], None]) -> None:
        self.instance, self.effort = instance, effort
        self._seeds = ((seed, serial) for serial in count())
        self._pool, self._threads, self._report = pool, threads, report
        self._field: list[Candidate] = []
        self.floor = 0.0
        self.routes: list[Ints] = []
        self.best = (instance.stops + 1, math.inf, math.inf)

    @property
    def proved(self) -> bool:
        return self.best[0] == 0 and self.best[1] <= self.floor * (1 + 1e-10)

    def lay_out(self, until: float) -> None:
        levels = [(self.instance, None)]
        vehicles = len(self.instance.pace)
        while levels[-1][0].stops > 1.3 * max(40, P["per"] * vehicles) and self.effort.done() < until:
            coarse, kept = coarsen(levels[-1][0], P["share"], P["quant"], P["outer"])
            if coarse.stops > 0.95 * levels[-1][0].stops or coarse.stops < 10:
                break
            levels.append((coarse, kept))
        shares = np.array([P["tilt"] ** i for i in range(len(levels))])
        parents, kept = [], None
        for i, (instance, next_kept) in enumerate(reversed(levels)):
            start = self.effort.done()
            span = max(0.0, until - start) * shares[i] / shares[i:].sum()
            rounds = max(1, round((span * self.effort.size / (P["q"] * instance.stops)) ** P["gamma"]))
            children = []
            for r in range(rounds):
                batch = []
                for _ in range(self._threads):
                    child = Candidate(instance, next(self._seeds))
                    if parents:
                        parent = parents[int(len(children + batch) / P["seeds"]) % len(parents)]
                        child.build([kept[route] for route in parent.routes(best=False)], parent)
                    else:
                        child.build()
                    batch.append(child)
                self._cool(batch, P["T0"] if parents else P["Tc"], P["Tm"], start + span * (r + 1) / rounds)
                children += batch
                if self.effort.done() >= start + span or self.proved:
                    break
            parents, kept = sorted(children, key=lambda child: child.score), next_kept
        self._field = parents[: self._threads]

    def refine(self, until: float) -> None:
        if not self.proved:
            self._cool(self._field, P["Tf"], P["T1"], until)
        self._field.sort(key=lambda candidate: candidate.best)

    def obey_rules(self) -> None:
        leader = self._field[0]
        routes = [trimmed(self.instance, k, r) for k, r in enumerate(leader.routes(best=False))]
        self._field = [Candidate(self.instance, next(self._seeds)) for _ in range(self._threads)]
        for candidate in self._field:
            candidate.now["strict"] = True
            candidate.build(routes)
            self._note(candidate)

    @property
    def slack(self) -> float:
        state = self._field[0].state
        route = state.nodes["route"][: self.instance.stops]
        return float((state.routes["weight"][route] < 0.05).mean())

    def shorten_total(self, until: float, heat: float) -> None:
        self._field = [Candidate(self.instance, next(self._seeds)) for _ in range(self._threads)]
        for candidate in self._field:
            candidate.now["strict"] = True
            candidate.build(self.routes)
            candidate.hold_longest(candidate.best[1])
        self._cool(self._field, heat, 0.01, until)

    def _cool(self, candidates: Sequence[Candidate], hot: float, cold: float, until: float) -> None:
        cool = partial(self._cool_one, hot=hot, cold=cold, start=self.effort.done(), until=until)
        others = [self._pool.submit(cool, candidate) for candidate in candidates[1:]]
        steps = [cool(candidates[0], report=True)] + [other.result() for other in others]
        self.effort.steps += max(steps)
        for candidate in candidates:
            self._note(candidate)

    def _cool_one(self, candidate: Candidate, *, hot: float, cold: float, start: float, until: float, report: bool = False) -> int:
        chunk = int(np.clip((until - start) * self.effort.size / 24, 64, 4096))
        steps, full = 0, candidate.instance is self.instance
        candidate.rescale()
        while (done := self.effort.done(steps)) < until:
            stage = (done - start) / (until - start)
            candidate.set_heat(hot * (cold / hot) ** stage)
            if stage < 0.7:
                candidate.begin_scoring()
            candidate.anneal(chunk)
            steps += chunk
            best = min(self.best, candidate.best) if full else self.best
            if report:
                self._report(done, best[1])
            if full and candidate.now["gain"] and best[0] == 0 and best[1] <= self.floor * (1 + 1e-10):
                break
        return steps

    def _note(self, candidate: Candidate) -> None:
        if candidate.instance is self.instance and better(candidate.best, self.best):
            self.best, self.routes = candidate.best, candidate.routes(best=True)


def better(a, b):
    if a[0] != b[0]:
        return a[0] < b[0]
    return a[2] < b[2] if math.isclose(a[1], b[1], rel_tol=1e-12) else a[1] < b[1]
