import dataclasses
import json
from pathlib import Path

import numpy as np
import pytest

import evenroute.tsp.solve

SQUARE = "TYPE: TSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EUC_2D\nNODE_COORD_SECTION\n"
SQUARE += "1 0 1\n2 2 1\n3 1 0\n4 1 2\nEOF\n"


def test_the_summary_and_the_json_use_the_ids_of_the_file(run):
    result = run("tsp stops.csv")
    assert result.exit_code == 0
    assert "Length 14. It is proved shortest." in result.stdout
    assert "demand and service times play no part" in result.stderr
    record = json.loads(run("tsp stops.csv --json").stdout)
    assert (record["status"], record["length"], record["lower_bound"]) == ("optimal", 14, 14)
    assert record["order"] in (["D", "007", "B", "C"], ["D", "C", "B", "007"])


def test_tsplib_rounding_and_the_tour_file(run):
    Path("square.tsp").write_text(SQUARE)
    record = json.loads(run("tsp square.tsp --json --out best/square.tour").stdout)
    lines = Path("best/square.tour").read_text().splitlines()
    assert lines[1:5] == [
        "COMMENT : Length 4, optimal",
        "TYPE : TOUR",
        "DIMENSION : 4",
        "TOUR_SECTION",
    ]
    assert lines[5:] == [*map(str, record["order"]), "-1", "EOF"]
    exact = json.loads(run("tsp square.tsp --json --exact-distances --method cuts").stdout)
    assert exact["length"] == pytest.approx(4 * 2**0.5)


def test_names_become_positions_in_the_tour_file_and_the_plot_is_drawn(run):
    assert run("tsp stops.csv --out a.tour --plot a.png").exit_code == 0
    assert sorted(Path("a.tour").read_text().splitlines()[5:9]) == ["1", "2", "3", "4"]
    assert Path("a.png").read_bytes().startswith(b"\x89PNG")


def test_an_open_gap_is_told(run):
    points = np.random.default_rng(0).random((3000, 2))
    np.savetxt("many.csv", points, delimiter=",", header="x,y", comments="")
    assert "No tour is under" in run("tsp many.csv --time-limit 0.1").stdout


def test_an_interrupted_run_still_writes_its_tour(run, monkeypatch):
    solve = evenroute.tsp.solve.solve_tsp

    def interrupted(*arguments, **options):
        return dataclasses.replace(solve(*arguments, **options), stopped_by="interrupted")

    monkeypatch.setattr(evenroute.tsp.solve, "solve_tsp", interrupted)
    assert run("tsp stops.csv --out a.tour").exit_code == 130
    assert Path("a.tour").exists()


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("tsp absent.tsp", "cannot be read"),
        ("tsp stops.csv --time-limit nan", "--time-limit"),
        ("tsp stops.csv --seed -1", "seed"),
        ("tsp stops.csv --out stops.csv", "is an input"),
        ("tsp island.csv", "no roads lead to it"),
    ],
)
def test_bad_input(run, line, words):
    Path("island.csv").write_text("0,1,inf\n1,0,inf\n1,1,0\n")
    result = run(line)
    assert (result.exit_code, result.stdout) == (2, "")
    assert words in result.stderr
