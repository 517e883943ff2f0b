"""Hand single routes to the tour solvers, to improve their order or prove it best."""

from collections.abc import Sequence

import numpy as np

from evenroute.core.arrays import Ints
from evenroute.kernels.clock import Deadline
from evenroute.routing.search.instance import Instance
from evenroute.tsp.route import improve_path, prove_path

#: Longer routes are hardly ever proved in the time that a plan can spare.
_MOST_STOPS_PROVED, _MOST_NODES = 400, 100_000
#: Nominal seconds that one node of the prover's search takes, for each stop of the route.
_SECONDS_PER_NODE_AND_STOP = 1e-6


def improved(
    instance: Instance, k: int, route: Ints, kicks_per_stop: float, seed: int, deadline: Deadline
) -> Ints:
    """The stops of vehicle `k` in an order that is no longer."""
    if deadline.passed:
        return route
    path, open_end = _path(instance, k, route)
    path = improve_path(
        instance.costs,
        path,
        symmetric=instance.symmetric,
        open_end=open_end,
        kicks=int(kicks_per_stop * len(route)),
        seed=seed,
        deadline=deadline,
    )
    return path[1 : 1 + len(route)]


def proved(
    instance: Instance, routes: Sequence[Ints], seconds: float, deadline: Deadline
) -> list[tuple[Ints, bool]]:
    """Each route in the best order found in about `seconds`, and whether that is proved best."""
    found = [(route, len(route) <= 1) for route in routes]
    waiting = [k for k, route in enumerate(routes) if 1 < len(route) <= _MOST_STOPS_PROVED]
    waiting.sort(key=lambda k: -len(routes[k]))
    nodes = seconds / _SECONDS_PER_NODE_AND_STOP / max(1, sum(len(routes[k]) for k in waiting))
    while waiting and not deadline.passed:
        turn = deadline.within(2 * deadline.remaining / len(waiting))
        k = waiting.pop()
        path, open_end = _path(instance, k, improved(instance, k, routes[k], 0.2, k, turn))
        path, best = prove_path(
            instance.costs,
            path,
            symmetric=instance.symmetric,
            open_end=open_end,
            effort=int(min(nodes, _MOST_NODES)),
            deadline=turn,
        )
        found[k] = path[1 : 1 + len(routes[k])], best
    return found


def _path(instance: Instance, k: int, route: Ints) -> tuple[Ints, bool]:
    """The nodes of a route with its depots, and whether it has none at the end."""
    start = instance.stops + 2 * k
    open_end = bool(instance.free[start + 1])
    return np.concatenate([[start], route, [start + 1]])[: len(route) + 2 - open_end], open_end
