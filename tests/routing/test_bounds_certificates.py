"""Certificates hold for any multipliers, so random ones are held against random routes."""

import math
import random

import numpy as np
import pytest
from scipy.sparse import csr_array

from evenroute import Problem
from evenroute.kernels.clock import Deadline
from evenroute.routing.bounds import roads
from evenroute.routing.bounds.budget import Budget
from evenroute.routing.bounds.counting import Certificate, Evidence
from evenroute.routing.bounds.pricing import TERMINALS, Multipliers, Pricer
from evenroute.routing.bounds.relaxation import relax
from evenroute.routing.bounds.sweep import Sweep
from evenroute.routing.exact import solve_exactly
from tests import oracle


def relaxed(problem):
    costs = roads.roads_of(problem, Budget(Deadline()))
    return relax(problem, costs, problem.stops, np.arange(len(problem.vehicles)))


def random_multipliers(rng, size, scale):
    members = rng.random((size + TERMINALS, 4)) < 0.3
    members[:TERMINALS], members[-1] = False, True
    height = rng.random(len(members)) * (np.arange(len(members)) >= TERMINALS)
    degree, tolls = rng.normal(0.5, 0.5, len(members)), rng.random(4)
    return Multipliers(degree * scale, height * scale, csr_array(members * 1.0), tolls * scale)


def holds(certificate, model, spec, routes):
    """Whether the routes that enter each set of far stops spend what `certificate` says."""
    place = {row: i for i, row in enumerate(model.rows.tolist())}
    driven = [
        (min(place[row] for row in route), oracle.route_length(spec, vehicle, route))
        for vehicle, route in zip(oracle.fleet_of(spec), routes, strict=True)
        if route
    ]
    for last, work in enumerate(certificate.work):
        farthest, lengths = zip(*(route for route in driven if route[0] <= last), strict=True)
        spent = model.speeds[len(lengths) - 1] * max(lengths)
        if work + certificate.reach[list(farthest)].sum() > spent:
            return False
    return True


@pytest.mark.parametrize("most_rows", [0, 100])
def test_certificates_hold_for_every_set_of_far_stops(most_rows, monkeypatch):
    monkeypatch.setattr(roads, "_MOST_SHORTCUT_ROWS", most_rows)
    for seed in range(1000 + most_rows, 1100 + most_rows):
        spec, rng = oracle.random_problem(seed, stops=8), np.random.default_rng(seed)
        problem = Problem(**spec)
        best = solve_exactly(problem, Deadline())
        if oracle.score(spec, best).unserved:
            continue
        model = relaxed(problem)
        sweep = Sweep(model, 0.0, math.inf, Budget(Deadline(), 0.05))
        sweep.run()
        certificates = [
            Certificate.of_trips(model),
            *(c.certificate for c in sweep._covers.values()),
        ]
        for size in (1, 4, 8):
            multipliers = random_multipliers(rng, size, model.out.mean() / 10)
            prices = Pricer(model, size).price(multipliers, Budget(Deadline()))
            certificates.append(prices.certificate)
        shuffled = [random.Random(seed).sample(route, len(route)) for route in best]
        for routes in (best, shuffled):
            assert all(holds(c, model, spec, routes) for c in certificates), seed

        levels, refuted = Evidence(model, certificates).levels(oracle.score(spec, best).longest)
        assert not refuted, seed
        for count, level in enumerate(levels, 1):
            far = set(model.rows[:level].tolist())
            assert sum(not far.isdisjoint(route) for route in best) >= count, seed


def test_no_route_is_longer_in_the_relaxation():
    rng = np.random.default_rng(0)
    matrix = 1 + rng.random(9) + rng.random((9, 9)) / 10
    model = relaxed(Problem(matrix=matrix))
    assert np.ptp(model.roads.tilt) > 0.1
    for _ in range(100):
        places = rng.permutation(8)[: rng.integers(1, 9)]
        rows = model.rows[places]
        legs = model.roads.costs.between(rows[:-1], rows[1:]).sum()
        length = model.out[places[0]] + legs + model.back[places[-1]]
        assert length == pytest.approx(matrix[[0, *rows], [*rows, 0]].sum())


@pytest.mark.parametrize("kind", ["exact", "EUC_2D", "ATT", "GEO", "latlon", "matrix"])
def test_pricing_misses_no_leg(kind, monkeypatch):
    monkeypatch.setattr(roads, "_MOST_SHORTCUT_ROWS", 0)
    rng = np.random.default_rng(0)
    points = (rng.normal(0, 1, (401, 2)) + rng.integers(0, 3, (401, 2)) * 15).round(1)
    matrix = np.where(rng.random((401, 401)) < 0.2, np.inf, rng.random((401, 401)))
    given = {"latlon": {"latlon": points / 100}, "matrix": {"matrix": matrix}}
    problem = Problem(**given.get(kind, {"coords": points, "metric": kind}))
    model = relaxed(problem)
    for size in (1, 3, 37, 400):
        multipliers = random_multipliers(rng, size, model.out.mean() / 20)
        prices = Pricer(model, size).price(multipliers, Budget(Deadline()))
        degree, height = multipliers.degree[TERMINALS:], multipliers.height[TERMINALS:]
        members, rows = multipliers.sets.toarray()[TERMINALS:], model.rows[:size]
        costs = problem.travel.between(rows[:, None], rows)
        reduced = np.minimum(costs, costs.T) - degree - degree[:, None]
        reduced -= (
            abs(height - height[:, None]) + abs(members - members[:, None]) @ multipliers.tolls
        )
        np.fill_diagonal(reduced, np.inf)
        found = prices.cheapest["cost"][:, :size]
        assert found == pytest.approx(np.sort(reduced)[:, : found.shape[1]], abs=1e-9)
