import json
from pathlib import Path

import pytest


@pytest.fixture
def check(run):
    """Check a right plan for stops.csv, with some of its fields replaced."""

    def check_with(options="", **changes):
        plan = {
            "format_version": 1,
            "longest": 12,
            "total": 20,
            "routes": [{"stops": ["007", "B"], "length": 12}, {"stops": ["C"], "length": 8}],
            "settings": {"vehicles": 2, "capacity": 3},
        }
        Path("plan.json").write_text(json.dumps(plan | changes))
        return run(f"check stops.csv plan.json {options}")

    return check_with


def routes(*stops):
    return [{"stops": route.split()} for route in stops]


def test_a_right_plan_passes_and_the_assumptions_are_said(check):
    result = check()
    assert result.exit_code == 0
    assert "3 stops, 2 vehicles, capacity 3, unrounded distances" in result.stdout
    assert "keeps every rule" in result.stdout


@pytest.mark.parametrize(
    ("changes", "fault"),
    [
        ({"routes": routes("007 B", "")}, "no route has stop C"),
        ({"routes": routes("007 B", "C 007")}, "more than once: stop 007"),
        ({"routes": routes("007", "B C")}, "vehicle 2 carries 4"),
        ({"routes": routes("7 B", "C")}, 'no stop "7"'),
        ({"routes": routes("D 007 B", "C")}, "D is not a stop"),
        ({"routes": routes("007", "B", "C")}, 'vehicle "3" is not in the fleet'),
        ({"routes": [{"vehicle": 1, "stops": []}] * 2}, "vehicle 1 has two routes"),
        ({"routes": [{"stops": ["007", "B"], "length": 11}]}, '"length" as 11, but it is 12'),
        ({"routes": routes("007 B"), "unserved": ["C"]}, "leaves stop C unserved"),
        ({"longest": 11}, '"longest" as 11, but it is 12'),
        ({"lower_bound": 13}, "above the longest route"),
        ({"lower_bound": 10, "status": "optimal"}, 'make it "feasible"'),
    ],
)
def test_a_wrong_plan_fails(check, changes, fault):
    result = check(**changes)
    assert result.exit_code == 3
    assert fault in result.stdout
    report = json.loads(check("--json", **changes).stdout)
    assert not report["valid"]
    assert any(fault in found for found in report["faults"])


def test_an_option_replaces_the_plans_setting(check):
    assert "capacity of 2" in check("--capacity 2").stdout


def test_a_bare_plan_has_as_many_vehicles_as_routes(check):
    result = check(settings=None)
    assert result.exit_code == 0
    assert "the fleet has 2" in result.stderr


def test_a_missing_road_leaves_the_json_valid(run):
    Path("roads.csv").write_text("0,inf\n1,0\n")
    Path("plan.json").write_text('{"routes": [{"stops": [1]}]}')
    report = json.loads(run("check roads.csv plan.json --json").stdout)
    assert (report["longest"], report["faults"]) == (None, ["vehicle 1 has no road from 0 to 1"])


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"format_version": 2}, "format version is 2"),
        ({"routes": None}, 'has no "routes"'),
        ({"routes": [["007"]]}, "route 1 must be an object"),
        ({"routes": [{"stops": [None]}]}, "must be an id"),
        ({"longest": "12"}, "must be a number"),
        ({"longest": float("nan")}, "must be a number"),
        ({"settings": {"max_shift": 8}}, '"max_shift" is unknown'),
        ({"settings": {"vehicles": 0}}, "1 or more"),
    ],
)
def test_a_malformed_plan_is_bad_input(check, changes, message):
    result = check(**changes)
    assert result.exit_code == 2
    assert message in result.stderr


def test_swapped_arguments_are_bad_input(run):
    assert "stops.csv, line 1: this is not JSON" in run("check plan.json stops.csv").stderr
