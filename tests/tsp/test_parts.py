"""The parts of the provers, each against an independent calculation."""

import itertools

import numpy as np
import pytest
from scipy.optimize import linear_sum_assignment, linprog
from scipy.sparse.csgraph import minimum_spanning_tree

from evenroute import solve_tsp
from evenroute.kernels.clock import Deadline
from evenroute.kernels.costs import Costs
from evenroute.tsp.ascent import Ascent
from evenroute.tsp.assignment import assignment
from evenroute.tsp.blossoms import blossoms
from evenroute.tsp.bounds import Bounds
from evenroute.tsp.candidates import nearest_candidates
from evenroute.tsp.circuit import Circuit
from evenroute.tsp.combs import certify, coefficients, left_sides
from evenroute.tsp.dense_lp import DenseLp
from evenroute.tsp.graph import FREE, Graph
from evenroute.tsp.lp import HighsLp
from evenroute.tsp.marginal import marginal_costs
from evenroute.tsp.min_cut import cut_tree, light_cuts
from evenroute.tsp.one_tree import minimum_one_tree, new_tree
from evenroute.tsp.population import evolve


def circuit_of(matrix):
    path, symmetric = np.append(np.arange(len(matrix)), 0), bool((matrix == matrix.T).all())
    return Circuit.of_path(Costs.of_matrix(matrix), path, symmetric=symmetric, open_end=False)


def distances(points):
    return np.linalg.norm(points[:, None] - points, axis=2)


def one_tree_bound(matrix, multipliers, forced=None):
    """By SciPy, which reads 0 as no edge, so all weights are lifted."""
    weights = matrix + multipliers + multipliers[:, None] + 100
    if forced is not None:
        weights[forced] = weights[forced[::-1]] = weights[forced] - 50
    total = (
        minimum_spanning_tree(np.triu(weights[1:, 1:], 1)).sum() + np.sort(weights[0, 1:])[:2].sum()
    )
    return total + 50 * (forced is not None) - 100 * len(matrix) - 2 * multipliers.sum()


@pytest.mark.parametrize("seed", range(5))
def test_one_trees_and_marginal_costs(seed):
    rng = np.random.default_rng(seed)
    matrix, multipliers = distances(rng.integers(6, size=(14, 2))), rng.integers(3, size=14) / 2
    circuit, tree = circuit_of(matrix), new_tree(14)
    true = one_tree_bound(matrix, multipliers)
    bound = minimum_one_tree(Graph.of_pairs(circuit, *np.triu_indices(14, 1)), multipliers, tree)
    assert bound == pytest.approx(true)
    found = marginal_costs(circuit, tree, multipliers, Deadline(), within=0.7, room=99)
    assert found.shortfall == pytest.approx(0)
    pairs = itertools.combinations(range(14), 2)
    near = {pair for pair in pairs if one_tree_bound(matrix, multipliers, pair) <= true + 0.7}
    assert {tuple(sorted(pair)) for pair in found.pairs.tolist()} == near

    ring = Graph.of_pairs(circuit, np.arange(14), np.roll(np.arange(14), 1))
    too_high = minimum_one_tree(ring, multipliers, tree)
    assert too_high - marginal_costs(circuit, tree, multipliers, Deadline()).shortfall <= true


def test_the_ascent_does_not_crawl_on_clusters():
    rng = np.random.default_rng(0)
    matrix = distances(rng.random((8, 2))[np.arange(120) % 8] + 0.02 * rng.random((120, 2)))
    graph = Graph.of_pairs(circuit_of(matrix), *np.triu_indices(120, 1))
    bound = Ascent.on(graph).run(graph, 100, Deadline())
    assert 0.985 < bound / solve_tsp(matrix=matrix).length <= 1


def test_minimum_cuts_against_all_subsets():
    rng = np.random.default_rng(0)
    for size in [2, 3, 5, 8] * 25:
        a, b = np.triu_indices(size, 1)
        capacity = rng.integers(4, size=len(a)) * (rng.random(len(a)) < 0.7) / 2
        graph = Graph.of_edges(size, a, b, capacity, FREE)
        sets = np.array(list(itertools.product([False, True], repeat=size)))[1:-1]
        every = (sets[:, a] != sets[:, b]) @ capacity
        values, sides = cut_tree(graph)
        for u, v in zip(a, b, strict=True):
            assert values[sides[:, u] != sides[:, v]].min() == every[sets[:, u] != sets[:, v]].min()
        light = light_cuts(graph, 2.0)
        assert ((light[:, a] != light[:, b]) @ capacity < 2).all()
        assert bool(len(light)) == (every.min() < 2)


def test_every_certified_cut_holds_for_every_tour():
    labels = np.random.default_rng(0).integers(8, size=(40_000, 8)).astype(np.int16)
    labels[:200] &= 1
    sides = certify(labels)
    labels, sides = labels[sides > 0][:600], sides[sides > 0][:600]
    assert set(sides) == {2, 10}
    a, b = np.triu_indices(8, 1)
    uses = np.zeros((5040, 8, 8))
    for i, order in enumerate(itertools.permutations(range(1, 8))):
        uses[i, (0, *order), (*order, 0)] = 1
    matrix = coefficients(labels, Graph.of_edges(8, a, b, 0.0 * a, FREE).edges)
    assert ((matrix @ (uses[:, a, b] + uses[:, b, a]).T).min(axis=1) == sides).all()


def test_the_blossom_of_two_half_triangles_is_found():
    a, b = np.array([[0, 1], [1, 2], [0, 2], [3, 4], [4, 5], [3, 5], [0, 3], [1, 4], [2, 5]]).T
    support = Graph.of_edges(6, a, b, np.repeat([0.5, 1.0], [6, 3]), FREE)
    labels = blossoms(support, 0.0)
    assert (certify(labels) - left_sides(labels, support.edges)).max() == 1


@pytest.mark.parametrize("solver", [DenseLp, HighsLp])
def test_lp_solvers_follow_changing_rows_and_bounds(solver):
    rng, (a, b) = np.random.default_rng(0), np.triu_indices(12, 1)
    costs, lp, cuts = rng.random(66), solver(12, 1e-9), np.empty((0, 66), np.int8)
    degrees = (np.arange(12)[:, None] == a) | (np.arange(12)[:, None] == b)
    lp.add_edges(np.column_stack((a, b)), costs, cuts)
    outcomes = set()
    for _ in range(40):
        sets = rng.permuted(np.tile(np.arange(12) < 4, (3, 1)), axis=1)
        lp.add_cuts(new := (sets[:, a] != sets[:, b]).astype(np.int8))
        cuts = np.vstack((cuts, new))
        lower, sides = 1.0 * (rng.random(66) < 0.05), rng.choice([2.0, 4.0], len(cuts))
        upper = np.maximum(lower, rng.random(66) < 0.6)
        x, _ = lp.solve(np.append(lower, sides), np.append(upper, sides * np.inf), 1e3, Deadline())
        limits = np.column_stack((lower, upper))
        true = linprog(costs, -cuts, -sides, degrees, np.full(12, 2), limits)
        assert (x is not None) == true.success
        outcomes.add(true.success)
        if true.success:
            assert costs @ x == pytest.approx(true.fun)
            cuts = cuts[~lp.drop(np.zeros(66, bool), rng.random(len(cuts)) < 0.5)[1]]
    assert outcomes == {True, False}


@pytest.mark.parametrize("skew", [0.0, 0.3])
def test_breeding_comes_close_to_the_proved_optimum(skew):
    rng = np.random.default_rng(0)
    matrix = distances(rng.random((80, 2))) * (1 + skew * rng.random((80, 80)))
    circuit = circuit_of(matrix)
    bounds = Bounds(circuit, np.arange(circuit.size), Deadline(), integral=False)
    near = nearest_candidates(circuit, 8, Deadline())
    evolve(bounds, near, near, 40, seed=0)
    path = circuit.path(bounds.tour)
    assert sorted(path[1:]) == list(range(80))
    assert matrix[path[:-1], path[1:]].sum() < 1.002 * solve_tsp(matrix=matrix).length


def test_assignment_duals_give_at_least_the_assignment_bound():
    rng = np.random.default_rng(0)
    matrix = 1.0 * rng.integers(20, size=(40, 40)) + rng.integers(100, size=40)
    circuit = circuit_of(matrix)
    tour, multipliers = assignment(circuit, Deadline())
    np.fill_diagonal(matrix, np.inf)
    least = matrix[linear_sum_assignment(matrix)].sum()
    exits, entrances = np.indices((40, 40)).reshape(2, -1)
    graph = Graph.of_pairs(circuit, 2 * exits, 2 * entrances + 1)
    assert least - 1e-6 < minimum_one_tree(graph, multipliers, new_tree(80)) <= circuit.length(tour)
    assert circuit.length(tour) < 1.02 * least
