import gzip
from pathlib import Path

import numpy as np
import pytest

import evenroute

FILES = Path(__file__).parent / "files"
VRP = """NAME : four
COMMENT : the word EOF in a comment ends nothing
TYPE : CVRP
DIMENSION : 4
VEHICLES : 2
CAPACITY : 10
EDGE_WEIGHT_TYPE : EUC_2D
NODE_COORD_SECTION
10 0 0
20 3 4
30 1 1
40 6 8
DEMAND_SECTION
40 4
30 0
20 2
10 1
DEPOT_SECTION
30
-1
EOF
"""


def two_nodes(kind, first, second):
    return f"DIMENSION: 2\nEDGE_WEIGHT_TYPE: {kind}\nNODE_COORD_SECTION\n1 {first}\n2 {second}\n"


@pytest.mark.parametrize(
    ("name", "rounded", "exact"), [("half", 5, 4.5), ("att", 16, 16), ("geo", 93, 93)]
)
def test_rounding_is_standard_and_can_be_turned_off_for_euc_2d_only(name, rounded, exact):
    path = FILES / f"{name}.tsp"
    assert evenroute.read(path).travel.between(0, 1) == rounded
    assert evenroute.read(path, exact_distances=True).travel.between(0, 1) == exact


@pytest.mark.parametrize(
    ("name", "cells"), [("lower_wrapped", np.tril_indices(4, -1)), ("upper", np.triu_indices(4, 1))]
)
def test_wrapped_and_triangular_matrices(name, cells):
    matrix = evenroute.read(FILES / f"{name}.tsp").travel.matrix
    assert matrix[cells].tolist() == matrix.T[cells].tolist() == [11, 12, 13, 14, 15, 16]


@pytest.mark.parametrize(
    ("layout", "weights"),
    [
        ("FULL_MATRIX", "0 12 13 14 12 0 23 24 13 23 0 34 14 24 34 0"),
        ("UPPER_ROW", "12 13 14 23 24 34"),
        ("LOWER_COL", "12 13 14 23 24 34"),
        ("LOWER_ROW", "12 13 23 14 24 34"),
        ("UPPER_COL", "12 13 23 14 24 34"),
        ("UPPER_DIAG_ROW", "0 12 13 14 0 23 24 0 34 0"),
        ("LOWER_DIAG_COL", "0 12 13 14 0 23 24 0 34 0"),
        ("LOWER_DIAG_ROW", "0 12 0 13 23 0 14 24 34 0"),
        ("UPPER_DIAG_COL", "0 12 0 13 23 0 14 24 34 0"),
    ],
)
def test_every_layout(reading, refusal, layout, weights):
    head = f"DIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {layout}\n"
    text = f"{head}EDGE_WEIGHT_SECTION\n{weights}"
    problem = reading(text).problem
    expected = [[0, 12, 13, 14], [12, 0, 23, 24], [13, 23, 0, 34], [14, 24, 34, 0]]
    assert problem.travel.matrix.tolist() == expected
    assert problem.ids == (1, 2, 3, 4)
    assert f"but {layout} with DIMENSION 4 needs" in refusal(text + " 7")


@pytest.mark.parametrize(
    ("kind", "first", "second", "edge"),
    [
        ("CEIL_2D", "0 0", "1 1", 2),
        ("EXACT_2D", "0 0", "0 0.25", 0.25),
        ("EUC_3D", "0 0 0", "2 3 6", 7),
        ("MAN_2D", "0 0", "1.3 -2.3", 4),
        ("MAN_3D", "0 0 0", "1 2 3", 6),
        ("MAX_2D", "0 0", "1 -2.5", 3),
        ("MAX_3D", "0 0 0", "1 2 7", 7),
        ("XRAY1", "350 0 0", "10 5 3", 2000),
        ("XRAY2", "350 0 0", "10 33 3", 2200),
    ],
)
def test_the_rarer_distances(reading, kind, first, second, edge):
    assert reading(two_nodes(kind, first, second)).problem.travel.between(0, 1) == edge


@pytest.mark.parametrize(
    "text",
    [VRP, gzip.compress(VRP.encode()), VRP.replace(" ", "\t").replace("\n", "\t\r\n")],
    ids=["plain", "gzip", "tabs"],
)
def test_nodes_are_matched_by_id(reading, text):
    result = reading(text)
    assert result.problem.ids == (10, 20, 30, 40)
    assert result.problem.demand[:, 0].tolist() == [1, 2, 0, 4]
    assert result.problem.stops.tolist() == [0, 1, 3]
    assert result.problem.capacity.tolist() == [[10], [10]]
    assert result.notes == ()


def test_arguments_replace_the_files_fleet(reading):
    assert reading(VRP, vehicles=3, capacity=4).problem.capacity.tolist() == [[4]] * 3


def test_service_times(reading):
    problem = reading(VRP.replace("CAPACITY", "SERVICE_TIME : 9\nCAPACITY")).problem
    assert problem.service.tolist() == [9, 9, 0, 9]


@pytest.mark.parametrize(
    "rule",
    [
        "DISTANCE : 200",
        "FIXED_EDGES_SECTION\n10 20\n-1",
        "TIME_WINDOW_SECTION\n10 0 9",
        "PICKUP_AND_DELIVERY_SECTION\n10 0 0 9 0 0 20",
        "DRAFT_LIMIT_SECTION\n10 3",
    ],
)
def test_an_unsupported_rule_is_refused_by_name(refusal, rule):
    message = refusal(VRP.replace("DEPOT_SECTION", f"{rule}\nDEPOT_SECTION"))
    assert "line 18" in message
    assert rule.split()[0] in message


@pytest.mark.parametrize(
    ("old", "new", "expected"),
    [
        ("CVRP", "SOP", "line 3: TYPE SOP is not supported"),
        ("EUC_2D", "SPECIAL", "line 7: EDGE_WEIGHT_TYPE SPECIAL is not supported"),
        ("DIMENSION : 4", "DIMENSION : 5", "has 4 nodes, but DIMENSION is 5"),
        ("DIMENSION : 4", "DIMENSION : 3", "line 12: NODE_COORD_SECTION has more nodes"),
        ("DIMENSION : 4", "DIMENSION : 4000000000", "limit of 200,000"),
        ("DIMENSION : 4\n", "", "DIMENSION is missing"),
        ("20 3 4", "20 3 4,5", 'line 10: "4,5"'),
        ("20 3 4", "20 3", "line 10: a line of NODE_COORD_SECTION needs"),
        ("20 3 4", "20 3 nan", "line 10: a coordinate is nan"),
        ("20 2\n", "21 2\n", "line 16: node 21 is unknown"),
        ("20 2\n", "20 -2\n", "line 16: DEMAND_SECTION needs 0 or more"),
        ("30\n-1", "30\n10\n-1", "several depots"),
        ("30\n-1", "1\n-1", "the depot 1 is not a node"),
        ("VEHICLES : 2", "CAPACITY : 9", "line 6: CAPACITY is on line 5 already"),
    ],
)
def test_a_fault_is_named_with_its_line(refusal, old, new, expected):
    assert expected in refusal(VRP.replace(old, new))


def test_no_matrix_is_built_past_the_limit(refusal):
    text = two_nodes("MAN_2D", "0 0", "1 1").replace("DIMENSION: 2", "DIMENSION: 50000")
    assert "limit of 10,000" in refusal(text)
