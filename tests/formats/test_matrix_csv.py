from math import inf
from string import ascii_uppercase

import pytest

COSTS = [[0, 1, 2], [3, 0, 4.5], [5, 6, 0]]
ABC, ROWS = ("a", "b", "c"), (0, 1, 2)


@pytest.mark.parametrize(
    ("text", "ids"),
    [
        ("0,1,2\n3,0,4.5\n5,6,0\n", ROWS),
        ("0  1  2\n3  0  4.5\n5  6  0\n", ROWS),
        (",1,2\n3,,4.5\n5,6,\n", ROWS),
        ("9999,1,2\n3,9999,4.5\n5,6,9999\n", ROWS),
        ("Minutes;;\n\n0;1;2\n3;0;4,5\n5;6;0\n", ROWS),
        (",a,b,c\na,0,1,2\nb,3,0,4.5\nc,5,6,0\n", ABC),
        ("from/to,a,b,c\na,-,1,2\nb,3,-,4.5\nc,5,6,-\n", ABC),
        (",,a,b,c\n,a,0,1,2\n,b,3,0,4.5\n,c,5,6,0\n", ABC),
        (",C,A,B\na,2,0,1\nb,4.5,3,0\nc,0,5,6\n", ABC),
        ("a,b,c\n0,1,2\n3,0,4.5\n5,6,0\n", ABC),
        ("a,b,c\na,0,1,2\nb,3,0,4.5\nc,5,6,0\n", ABC),
        ("a,0,1,2\nb,3,0,4.5\nc,5,6,0\n", ABC),
        (",0,1,2\n0,0,1,2\n1,3,0,4.5\n2,5,6,0\n", ("0", "1", "2")),
        (",1,2,3\n1,,1,2\n2,3,,4.5\n3,5,6,\n", ("1", "2", "3")),
        ("id,007,20,30\n007,0,1,2\n20,3,0,4.5\n30,5,6,0\n", ("007", "20", "30")),
        ("10,20,30\n0,1,2\n3,0,4.5\n5,6,0\n", ("10", "20", "30")),
        ("10,0,1,2\n20,3,0,4.5\n30,5,6,0\n", ("10", "20", "30")),
    ],
)
def test_labels_on_any_side(reading, text, ids):
    problem = reading(text).problem
    assert problem.travel.matrix.tolist() == COSTS
    assert problem.ids == ids


@pytest.mark.parametrize("word", ["inf", "", "-", "N/A", "NaN", "null", "∞"])
def test_a_missing_road(reading, word):
    result = reading(f"0,1,{word}\n3,0,4\n5,6,0\n", vehicles=1)
    assert result.problem.travel.matrix.tolist() == [[0, 1, inf], [3, 0, 4], [5, 6, 0]]
    assert result.notes == ("Cells of the matrix read as no road: 1.",)


@pytest.mark.parametrize(
    "text", ["0,1,2\n,0,3\n,,0\n", "0\n1,0\n2,3,0\n", ",a,b,c\na,0\nb,1,0\nc,2,3,0\n"]
)
def test_half_a_matrix_is_mirrored(reading, text):
    result = reading(text)
    assert result.problem.travel.matrix.tolist() == [[0, 1, 2], [1, 0, 3], [2, 3, 0]]
    assert "both ways" in result.notes[0]


def test_the_label_depot_marks_the_depot(reading):
    assert reading(",a,Depot\na,0,1\nDepot,2,0\n").problem.stops.tolist() == [0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("0,1,2\n3,0\n5,6,0\n", "line 2: there are 2 costs"),
        ("0,1,2\n3,0,far\n5,6,0\n", 'line 2: in column 3, the cost "far"'),
        ("0,1,2\n3,0,-1\n5,6,0\n", "line 2: a cost is -1"),
        (",a,b\na,0,1\nz,2,0\n", 'line 3: no column has the label "z"'),
        ("0,1,2,3\n1,0,2,3\n1,2,0,3\n", "header"),
        (",a,b,c\na,0,1,2\nb,3,0,4\n", "square matrix"),
        ("0,1,2\n1,0,2\n", "Make the diagonal 0"),
    ],
)
def test_a_fault_is_named_with_its_line(refusal, text, expected):
    assert expected in refusal(text)


def test_places_called_x_and_y_are_not_coordinates(reading):
    assert reading(",X,Y,Z\nX,0,1,2\nY,3,0,4.5\nZ,5,6,0\n").problem.travel.matrix.tolist() == COSTS
    rows = [ascii_uppercase, *("1" * i + "0" + "1" * (25 - i) for i in range(26))]
    assert reading("\n".join(map(",".join, rows))).problem.travel.matrix.shape == (26, 26)
