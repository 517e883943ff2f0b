"""Coarser versions of an instance, on which a whole neighbourhood moves as one stop."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from evenroute.core.arrays import Floats, Ints
from evenroute.kernels.costs import cost
from evenroute.kernels.jit import helper, int64, kernel
from evenroute.routing.search.instance import Instance, with_neighbours

#: Coarsening ends at about this many stops for each vehicle, or at the fewest in all.
_STOPS_PER_VEHICLE, _FEWEST_STOPS = 13, 52
#: The loneliest stops stay apart, so that clusters merge before they swallow outliers.
_SHARE_CLOSE = 0.9
#: A merged stop adds this share of the way to its host as service time, in place of its detour.
_DETOUR = 0.4
#: A merged stop fills at most this share of the largest vehicle.
_FULLEST = 0.25


class Level(NamedTuple):
    """An instance, and the node that each of its nodes is on the next finer level."""

    instance: Instance
    finer: Ints


def coarser_levels(instance: Instance) -> Iterator[Level]:
    """Ever coarser levels, each with about 0.6 times the stops of the one before."""
    if (instance.costs.matrix * instance.pace.min() > instance.ceiling).sum() > (
        0.1 * instance.costs.matrix.size
    ):
        return  # With so many roads missing, the stops that merge away are needed as links.
    while instance.stops > max(_FEWEST_STOPS, _STOPS_PER_VEHICLE * len(instance.pace)):
        host = _hosts(instance)
        if (host != np.arange(len(host))).sum() < 0.1 * instance.stops:
            return
        level = _merged(instance, host)
        yield level
        instance = level.instance


def _hosts(instance: Instance) -> Ints:
    """For each node, the one that it merges into: itself, or a neighbour farther from the depot."""
    stops = np.arange(instance.stops)
    gap = _apart(instance, stops, instance.near[:, 0].astype(np.int64))
    reach = _apart(instance, stops, np.array(instance.stops))
    most = _FULLEST * instance.capacity.max(axis=0)
    partner = np.arange(len(instance.service))
    order, radius = np.argsort(gap, kind="stable"), float(np.quantile(gap, _SHARE_CLOSE))
    _pair_up(instance, order, radius, most, partner)
    mate = partner[stops]
    gives_way = (reach < reach[mate]) | ((reach == reach[mate]) & (stops < mate))
    partner[stops] = np.where(gives_way, mate, stops)
    return partner


def _apart(instance: Instance, a: Ints, b: Ints) -> Floats:
    there = instance.costs.between(a, b)
    return there if instance.symmetric else np.minimum(there, instance.costs.between(b, a))


def _merged(instance: Instance, host: Ints) -> Level:
    nodes = np.arange(len(host))
    kept = np.flatnonzero(host == nodes)
    stops = kept[kept < instance.stops]
    detour = _DETOUR * instance.pace.mean() * _apart(instance, nodes, host)
    demand = np.zeros_like(instance.demand)
    np.add.at(demand, host, instance.demand)
    coarse = instance._replace(
        stops=len(stops),
        costs=instance.costs.take(kept),
        service=np.bincount(host, instance.service + detour)[kept].astype(np.float64),
        demand=demand[kept],
        allowed=instance.allowed[stops] if len(instance.allowed) else instance.allowed,
        free=instance.free[kept],
        coarse=True,
    )
    return Level(with_neighbours(coarse), kept)


@kernel
def _pair_up(instance: Instance, order: Ints, radius: float, most: Floats, partner: Ints) -> None:
    """Give each stop in turn its nearest single neighbour within `radius` that it can join."""
    for a in order:
        for i in range(instance.near.shape[1] if partner[a] == a else 0):
            b = int64(instance.near[a, i])
            if min(cost(instance.costs, a, b), cost(instance.costs, b, a)) > radius:
                break
            if partner[b] == b and _can_merge(instance, a, b, most):
                partner[a], partner[b] = b, a
                break


@helper
def _can_merge(instance: Instance, a: int, b: int, most: Floats) -> bool:
    clashes = 0
    for kind in range(len(most)):
        clashes += instance.demand[a, kind] + instance.demand[b, kind] > most[kind]
    for k in range(instance.allowed.shape[1]):
        clashes += instance.allowed[a, k] != instance.allowed[b, k]
    return clashes == 0
