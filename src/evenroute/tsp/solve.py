"""`solve_tsp`: the shortest round trip through all rows, with a proof or a bound."""

import math
from collections.abc import Callable, Sequence
from typing import get_args

import numpy as np
from numpy.typing import ArrayLike

from evenroute.core.arrays import Floats, Ints, as_floats, positive_number, whole_number
from evenroute.core.errors import InputError
from evenroute.core.plan import Progress, StoppedBy
from evenroute.core.tour import Moment, Tour
from evenroute.core.travel import Metric, Travel
from evenroute.kernels.clock import Deadline
from evenroute.kernels.costs import Costs
from evenroute.tsp.bounds import Bounds
from evenroute.tsp.circuit import Circuit, successors
from evenroute.tsp.reach import refuse_unreachable
from evenroute.tsp.stages import Method, Stages
from evenroute.tsp.twins import Twins

_SECONDS_BETWEEN_REPORTS = 0.1


def solve_tsp(
    coords: ArrayLike | None = None,
    *,
    matrix: ArrayLike | None = None,
    latlon: ArrayLike | None = None,
    metric: Metric = "exact",
    time_limit: float = 60.0,
    method: Method = "auto",
    seed: int = 0,
    progress: Callable[[Progress], None] | None = None,
    start: Sequence[int] | Ints | None = None,
    improve: bool = True,
    upper_bound: float | None = None,
    multipliers: ArrayLike | None = None,
) -> Tour:
    """The shortest tour found in `time_limit` seconds or before Ctrl-C, with a lower bound.

    "optimal" is exact for whole-number costs and tours up to 1e11. Otherwise it means that no tour
    is shorter by more than 1e-9 of the length.

    Args:
        coords, matrix, latlon, metric: as for `Problem`. With `latlon`, lengths are kilometres.
        method: the prover: "held-karp" (1-trees), "cuts" (branch and cut), or the likelier one.
        progress: called a few times a second.
        start: a tour to start from: each row once.
        improve: False turns the tour search off, so that only the prover finds better tours.
        upper_bound: the prover looks only for tours up to this long. If there is none, the result
            is the best tour known, with a lower bound of at least this.
        multipliers: where the Held-Karp ascent starts: one per row, or (n, 2) for leaving and
            entering under asymmetric costs. Any values, even NaN, leave the answer exact.

    Raises:
        InputError: for bad input, or if missing roads leave no tour.
    """
    deadline = _Reporting(positive_number(time_limit, "time_limit"), progress)
    with deadline.catching_ctrl_c():
        travel = Travel.checked(coords, latlon, matrix, metric)
        if method not in get_args(Method):
            raise InputError(f"method must be one of {get_args(Method)}, not {method!r}.")
        seed = whole_number(seed, "seed")
        limit = math.inf if upper_bound is None else positive_number(upper_bound, "upper_bound")
        costs, guesses = Costs.of(travel), _multipliers(multipliers, travel)
        twins = Twins.among(costs, _first_path(start, len(travel)), open_end=False)
        refuse_unreachable(travel)
        order = twins.restore(twins.path)[:-1]
        if len(twins.path) <= 3 + travel.symmetric or _length(travel, order) == 0:
            return _evident_tour(travel, order, deadline)

        circuit = Circuit.of_path(costs, twins.path, symmetric=travel.symmetric, open_end=False)
        bounds = deadline.bounds = Bounds(
            circuit, np.arange(circuit.size), deadline, integral=travel.integral, limit=limit
        )
        stages = Stages(bounds, seed, improve=improve, has_start=start is not None)
        stages.run(method, None if guesses is None else _by_node(guesses, bounds))
        if not bounds.has_roads:
            raise _no_tour(proved=bounds.closed and limit == math.inf, deadline=deadline)
        order = twins.restore(circuit.path(bounds.tour))[:-1]
        length = _length(travel, order)
        return Tour(
            travel,
            tuple(order.tolist()),
            length,
            lower_bound=length if bounds.lower >= bounds.length else min(bounds.lower, length),
            stopped_by=_stopped_by(bounds),
            seconds=deadline.elapsed,
            search_nodes=stages.search_nodes,
            filtered=stages.filtered,
            history=tuple(bounds.history),
        )


class _Reporting(Deadline):
    """Every loop asks its deadline often, so that is where progress is told."""

    def __init__(self, seconds: float, progress: Callable[[Progress], None] | None) -> None:
        super().__init__(seconds)
        self.bounds: Bounds | None = None
        self._progress, self._due = progress, 0.0

    @property
    def passed(self) -> bool:
        if self._progress and self.bounds and (now := self.elapsed) >= self._due:
            self._due, latest = now + _SECONDS_BETWEEN_REPORTS, self.bounds.history[-1]
            self._progress(
                Progress(min(1.0, now / self.seconds), latest.length, latest.lower_bound)
            )
        return super().passed


def _first_path(start: Sequence[int] | Ints | None, size: int) -> Ints:
    """`start`, or the rows as they come, from row 0 round to row 0."""
    order = np.arange(size) if start is None else as_floats(start, "start")
    if order.shape != (size,) or not np.array_equal(np.sort(order), np.arange(size)):
        raise InputError(f"start must list each of the rows 0 to {size - 1} once.")
    return np.append(np.roll(order, -int(order.argmin())), 0).astype(np.int64)


def _multipliers(values: ArrayLike | None, travel: Travel) -> Floats | None:
    if values is None:
        return None
    array, size = as_floats(values, "multipliers"), len(travel)
    if array.shape not in ((size,), (size, 2)):
        raise InputError(
            f"multipliers must have shape ({size},) or ({size}, 2), not {array.shape}."
        )
    array = np.where(np.isfinite(array), array, 0.0).reshape(size, -1)
    return np.broadcast_to(array, (size, 2))


def _by_node(multipliers: Floats, bounds: Bounds) -> Floats:
    """Each node's multiplier. None can usefully pass a tour's length, and huge ones cost digits."""
    circuit = bounds.circuit
    sides = np.arange(circuit.size) % 2 * circuit.directed
    chosen: Floats = multipliers[circuit.nodes["row"], sides]
    return np.clip(chosen, -bounds.length, bounds.length)


def _length(travel: Travel, order: Ints) -> float:
    return math.fsum(travel.between(order, successors(order)).tolist())


def _evident_tour(travel: Travel, order: Ints, deadline: Deadline) -> Tour:
    """The result when there is no other tour, or this one has no length."""
    length, seconds = _length(travel, order), deadline.elapsed
    if math.isinf(length):
        raise _no_tour(proved=True, deadline=deadline)
    history = (Moment(seconds, length, length),)
    return Tour(travel, tuple(order.tolist()), length, length, seconds=seconds, history=history)


def _no_tour(proved: bool, deadline: Deadline) -> BaseException:
    if proved:
        return InputError("No tour exists (proved): each would need a missing road.")
    if deadline.interrupted:
        return KeyboardInterrupt()
    return InputError("Found no tour without a missing road (not proved). Allow more time.")


def _stopped_by(bounds: Bounds) -> StoppedBy:
    if bounds.closed or not bounds.deadline.passed:
        return "finished"
    return "interrupted" if bounds.deadline.interrupted else "time limit"
