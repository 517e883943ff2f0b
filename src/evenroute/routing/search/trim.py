"""Cut routes that break a rule down to ones that do not."""

import numpy as np

from evenroute.core.arrays import Ints
from evenroute.routing.search.instance import Instance


def trimmed(instance: Instance, k: int, route: Ints) -> Ints:
    """The stops of `route` that vehicle `k` keeps: the lightest that fit, on real roads."""
    demand = instance.demand[route]
    lightest = np.argsort(demand.sum(axis=1), kind="stable")
    fits = (demand[lightest].cumsum(axis=0) <= instance.capacity[k]).all(axis=1)
    route = route[np.sort(lightest[fits])]
    return route if instance.ceiling == np.inf else _on_real_roads(instance, k, route)


def _on_real_roads(instance: Instance, k: int, route: Ints) -> Ints:
    """The longest subsequence of `route` that has a road for every leg."""
    start = instance.stops + 2 * k
    path = np.concatenate([[start], route, [start + 1]])
    road = instance.costs.matrix[np.ix_(path, path)] * instance.pace[k] < instance.ceiling
    road[:, -1] |= instance.free[start + 1]
    road[0, -1] = True
    served, before = np.zeros(len(path)), np.zeros(len(path), np.int64)
    for i in range(1, len(path)):
        options = np.where(road[:i, i], served[:i] + 1, -np.inf)
        before[i], served[i] = options.argmax(), options.max()
    kept, i = [], before[-1]
    while i:
        kept.append(i)
        i = before[i]
    return path[kept[::-1]]
