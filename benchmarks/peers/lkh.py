"""LKH-3 through elkai. Its MINMAX objective ignores the stop cap, so its plans may break that."""

import multiprocessing
from concurrent.futures import ProcessPoolExecutor

import numpy as np
from elkai import _elkai

from benchmarks.peers.whole_numbers import RESOLUTION, with_idle
from evenroute import Problem


def solve(problem: Problem, seconds: float, seed: int) -> list[list[int]] | None:
    """One long run, with the SPECIAL moves that LKH's author uses for the min-max mTSP."""
    points = problem.travel.coords
    points = np.rint((points - points.min(axis=0)) * (RESOLUTION / np.ptp(points, axis=0).max()))
    parameters = [
        "SPECIAL",
        "PROBLEM_FILE = :stdin:",
        f"SALESMEN = {len(problem.vehicles)}",
        "MTSP_OBJECTIVE = MINMAX",
        "RUNS = 1",
        "MAX_TRIALS = 100000000",
        f"TIME_LIMIT = {seconds}",
        f"SEED = {seed + 1}",
        "TRACE_LEVEL = 0",
    ]
    if max_stops := problem.vehicles[0].max_stops:
        parameters.append(f"MTSP_MAX_SIZE = {max_stops}")
    instance = [
        "TYPE : TSP",
        f"DIMENSION : {len(points)}",
        "EDGE_WEIGHT_TYPE : EUC_2D",
        "NODE_COORD_SECTION",
        *(f"{node} {x:.0f} {y:.0f}" for node, (x, y) in enumerate(points.tolist(), 1)),
    ]
    # LKH keeps its state in globals, so each run gets a new process.
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        tour = pool.submit(_run, parameters, instance).result()
    return with_idle(_routes(tour, len(points)), problem) if tour else None


def _run(parameters: list[str], instance: list[str]) -> list[int]:
    return _elkai.solve_problem("\n".join(parameters) + "\n", "\n".join(instance) + "\n")


def _routes(tour: list[int], nodes: int) -> list[list[int]]:
    """Cut the tour at the depot, node 1, and at its copies, which are numbered past the nodes."""
    routes, first = [], tour.index(1)
    for node in tour[first:] + tour[:first]:
        if node == 1 or node > nodes:
            routes.append([])
        else:
            routes[-1].append(node - 1)
    return routes
