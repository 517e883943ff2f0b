"""Coarser versions of an instance, on which whole neighbourhoods move as one stop."""

from typing import NamedTuple

import numpy as np

from evenroute.core.arrays import Floats, Ints
from evenroute.kernels.costs import cost
from evenroute.kernels.jit import kernel
from evenroute.routing.search.instance import Instance, with_neighbours


class Level(NamedTuple):
    """An instance, and which of its nodes the next coarser level keeps."""

    instance: Instance
    kept: Ints


def coarsen(instance: Instance, share: float, quantile: float, outer: float) -> tuple[Instance, Ints]:
    """Merge close stops, to about half as many; return the instance and the nodes that it keeps."""
    stops, nodes = np.arange(instance.stops), np.arange(len(instance.service))
    gap = instance.costs.between(stops, instance.near[:, 0])
    host = nodes.copy()
    reach = instance.costs.between(np.int64(instance.stops), stops) * outer
    _pair_up(instance, np.argsort(gap, kind="stable"), float(np.quantile(gap, quantile)), reach, host)
    kept = np.flatnonzero(host == nodes)
    detour = share * instance.pace.mean() * instance.costs.between(nodes, host)
    service, demand = np.zeros_like(instance.service), np.zeros_like(instance.demand)
    np.add.at(service, host, instance.service + detour)
    np.add.at(demand, host, instance.demand)
    count = len(kept) - (len(nodes) - len(stops))
    coarse = instance._replace(
        stops=count,
        costs=instance.costs.take(kept),
        service=service[kept],
        demand=demand[kept],
        allowed=instance.allowed[kept[:count]] if len(instance.allowed) else instance.allowed,
        free=instance.free[kept],
    )
    return with_neighbours(coarse), kept


@kernel
def _pair_up(instance: Instance, order: Ints, radius: float, reach: Floats, host: Ints) -> None:
    for a in order:
        for b in instance.near[a]:
            if host[a] != a or reach[a] < 0 or cost(instance.costs, a, b) > radius:
                break
            if host[b] == b and reach[b] >= 0:
                if reach[a] > reach[b]:
                    host[b], reach[a] = a, -1.0
                else:
                    host[a], reach[b] = b, -1.0
