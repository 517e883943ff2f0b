from dataclasses import replace

import pytest

from evenroute import Problem
from evenroute.report.figures import Figures
from evenroute.report.summary import summary

CORNERS = [(0, 0), (3, 0), (3, 4), (0, 4)]


@pytest.mark.parametrize(
    ("longest", "unit", "bound", "shown"),
    [
        (240.0, "min", 231.99, "231.9 min"),
        (240.0, "min", 231.1, "231.1 min"),
        (2400.0, "", 2399.9, "2,399"),
        (2.5, "", 2.49999, "2.4999"),
        (2.5e-6, "", 1.99999999e-6, "0.0000019999"),
    ],
)
def test_a_bound_is_rounded_down(longest, unit, bound, shown):
    assert Figures.to_suit([longest], unit).bound(bound) == shown


def test_minutes_have_kilometres_beside_them(dealt):
    plan = dealt(Problem(latlon=[(10, 20), (10.1, 20)], vehicles=2, service=5), lower_bound=40.07)
    text = "\n".join(summary(plan, "monday.csv"))
    assert "1 stop, 2 vehicles, 5 min a stop, straight lines at 30 km/h" in text
    assert "Longest route 49.5 min (22.2 km)" in text
    assert "No plan has a longest route under 40.0 min, so at most 19.1%" in text


def test_each_route_says_whether_its_order_is_proved(dealt):
    plan = dealt(Problem(CORNERS, vehicles=2, demand=1), lower_bound=12)
    plan = replace(plan, routes=(plan.routes[0], replace(plan.routes[1], order_proved=True)))
    lines = summary(plan, "")
    assert [" ".join(line.split()) for line in lines[2:5]] == [
        "Vehicle Stops Length Load Order",
        "1 2 12 2 not proved",
        "2 1 8 1 proved best",
    ]
    assert lines[-1].startswith("Proved optimal")


def test_unserved_stops_are_named(dealt):
    plan = dealt(Problem(CORNERS, ids="DABC"), unserved=(2,), unserved_reason="too heavy")
    assert summary(plan, "")[-1] == "Unserved: stop B (too heavy)."
