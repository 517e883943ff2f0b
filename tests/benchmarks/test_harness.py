import csv
from importlib import import_module
from importlib.util import find_spec

import numpy as np
import pytest
from click.testing import CliRunner

from benchmarks.contest import PEERS
from benchmarks.minmax import minmax
from evenroute import Problem
from evenroute.core.check import faults, measure


def test_a_suite_prints_tables_and_keeps_its_results(tmp_path):
    (tmp_path / "minmax").mkdir()
    (tmp_path / "minmax" / "best_known.csv").write_text(
        "instance,vehicles,nodes,best_known,proven\ncorners,2,4,10,no\ncorners,3,4,10,yes\n"
    )
    (tmp_path / "minmax" / "corners.tsp").write_text(
        "DIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n1 0 0\n2 3 0\n3 3 4\n4 0 4\n"
    )
    options = ["--rows=all", "--seconds=0.5", f"--data={tmp_path}", f"--csv={tmp_path}/out.csv"]
    result = CliRunner().invoke(minmax, options, catch_exceptions=False)
    assert "| corners:2 | 12 | 10 |" in result.stdout
    assert "| **mean, all** | 10 |" in result.stdout
    rows = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert [(row["longest"], row["faults"]) for row in rows] == [("12.0", ""), ("10.0", "")]


@pytest.mark.parametrize("peer", PEERS)
def test_a_peer_balances_its_routes(peer):
    if not find_spec(PEERS[peer]):
        pytest.skip('needs: pip install ".[peers]"')
    angles = np.linspace(0, 2 * np.pi, 12, endpoint=False)
    problem = Problem([(0, 0), *np.column_stack([np.cos(angles), np.sin(angles)])], vehicles=3)
    routes = import_module(f"benchmarks.peers.{peer}").solve(problem, 1.0, 0)
    assert faults(problem, routes) == []
    assert max(measure(problem, 0, stops).length for stops in routes) < 5
