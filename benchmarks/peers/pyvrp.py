"""PyVRP minimises the total, so it is run again and again under a shrinking route limit."""

import time
import warnings

import numpy as np
import pyvrp
from pyvrp.exceptions import PenaltyBoundWarning
from pyvrp.stop import MaxRuntime

from benchmarks.peers.whole_numbers import RESOLUTION, leg_lengths, loads, with_idle
from evenroute import Problem

#: The limit is this share below the best longest route: less after each failure.
_FIRST_CUT, _LEAST_CUT = 0.16, 0.0005
#: The share of the time that one limit may take.
_PATIENCE = 1 / 10
#: After meeting a limit, iterations without gain before the next. They make room for it.
_SETTLING = 150
#: A solve starts halfway to the largest penalty. The default of 100,000 for each unit of excess
#: takes longer to come down than a solve lasts here.
_PARAMS = pyvrp.SolveParams(
    penalty=pyvrp.PenaltyParams(solutions_between_updates=50, max_penalty=10)
)


def solve(problem: Problem, seconds: float, seed: int) -> list[list[int]] | None:
    """Warm-start each solve from the best plan, under a limit just below its longest route."""
    end = time.perf_counter() + seconds
    warnings.simplefilter("ignore", PenaltyBoundWarning)
    data = _model(problem)
    best, longest, cut = None, None, _FIRST_CUT
    while (left := end - time.perf_counter()) > 0:
        start, limited = None, data
        if best:
            fleet = data.vehicle_type(0).replace(max_distance=int(longest * (1 - cut)))
            limited = data.replace(vehicle_types=[fleet])
            start = pyvrp.Solution(limited, best)
        stop = _Settled(min(left, seconds * _PATIENCE) if best else left)
        seed += 1
        found = pyvrp.solve(limited, stop, seed, False, params=_PARAMS, initial_solution=start).best
        if found.is_feasible():
            routes = found.routes()
            best = [[visit.idx for visit in route if visit.is_client()] for route in routes]
            longest = max(route.distance() for route in routes)
        else:
            cut = max(cut / 3, _LEAST_CUT)
    return best and with_idle([[client + 1 for client in route] for route in best], problem)


class _Settled:
    """Stop at the time limit, or when a plan within the route limit has stopped improving."""

    def __init__(self, seconds: float) -> None:
        self.out_of_time = MaxRuntime(seconds)
        self.cost, self.stalled = np.iinfo(np.int64).max, 0

    def __call__(self, cost: int) -> bool:
        feasible = cost < np.iinfo(np.int64).max
        self.stalled = self.stalled + 1 if feasible and cost >= self.cost else 0
        self.cost = cost
        return self.stalled >= _SETTLING or self.out_of_time(cost)


def _model(problem: Problem) -> pyvrp.ProblemData:
    legs = leg_lengths(problem)
    # An average stop's load weighs as much as a long leg, so that one penalty range suits both.
    kinds = [
        (load, limit, RESOLUTION * len(load) // sum(load) // 10) for load, limit in loads(problem)
    ]
    return pyvrp.ProblemData(
        locations=[pyvrp.Location(0, 0) for _ in legs],
        clients=[
            pyvrp.Client(row, delivery=[load[row] * weight for load, _, weight in kinds])
            for row in problem.stops.tolist()
        ],
        depots=[pyvrp.Depot(0)],
        vehicle_types=[
            pyvrp.VehicleType(len(problem.vehicles), [limit * weight for _, limit, weight in kinds])
        ],
        distance_matrices=[legs],
        duration_matrices=[np.zeros_like(legs)],
    )
