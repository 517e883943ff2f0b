import json
import shutil
from importlib import import_module
from pathlib import Path

import pytest

FILES = Path(__file__).parents[1] / "formats" / "files"


@pytest.fixture
def searches(monkeypatch):
    """The arguments of each call of the search."""
    module = import_module("evenroute.routing.solve")
    calls, search = [], module.solve

    def recorded(problem, **arguments):
        calls.append(arguments)
        return search(problem, **arguments)

    monkeypatch.setattr(module, "solve", recorded)
    return calls


def test_the_summary(run):
    result = run("solve stops.csv --vehicles 2 --capacity 3")
    assert result.exit_code == 0
    assert "Longest route 12; all routes together 20." in result.stdout
    assert [path.name for path in Path().iterdir()] == ["stops.csv"]


def test_json_is_one_object_and_the_same_as_the_file(run):
    result = run("solve stops.csv --capacity 3 --service 1 --json --out monday/early")
    plan = json.loads(result.stdout)
    assert plan == json.loads(Path("monday/early/plan.json").read_text("utf-8"))
    assert (plan["format_version"], plan["longest"], plan["unserved"]) == (1, 11, [])
    assert plan["lower_bound"] <= plan["longest"] <= plan["total"]
    assert sorted(route["stops"] for route in plan["routes"]) == [[], [], ["007"], ["B"], ["C"]]
    assert {"vehicle", "length", "order_proved"} <= plan["routes"][0].keys()
    assert "the fleet has 5" in result.stderr
    assert Path("monday/early/map.html").exists()


def test_check_needs_no_options_and_notices_another_input(run):
    options = "--vehicles 2 --capacity 3 --max-stops 2 --service 1.5 --speed 2"
    run(f"solve stops.csv {options} --out .")
    result = run("check stops.csv plan.json")
    assert (result.exit_code, result.stderr) == (0, "")
    assert "capacity 3, at most 2 stops each, 1.5 of service a stop" in result.stdout
    Path("stops.csv").write_text(Path("stops.csv").read_text().replace("3,4", "3,5"))
    result = run("check stops.csv plan.json")
    assert result.exit_code == 3
    assert "differs from the input" in result.stderr


def test_a_spreadsheets_export_gives_the_same_plan(run):
    shutil.copytree(FILES, "files")
    clean, export = (
        json.loads(run(f"solve files/spreadsheet_{name}.csv --vehicles 2 --json --out .").stdout)
        for name in ("clean", "export")
    )
    assert export["routes"] == clean["routes"]
    served = {stop for route in export["routes"] for stop in route["stops"]}
    assert served == {"Bäckerei Süd", "007", "=1+1", "<b>Café</b>"}
    assert "<b>" not in Path("map.html").read_text("utf-8")
    assert "differs" not in run("check files/spreadsheet_clean.csv plan.json").stderr


def test_unserved_stops_exit_with_3_and_the_rest_is_planned(run):
    result = run("solve stops.csv --capacity 1 --json --out .")
    plan = json.loads(result.stdout)
    assert (result.exit_code, plan["status"], plan["unserved"]) == (3, "partial", ["B", "C"])
    assert "stops B, C" in result.stderr
    assert run("check stops.csv plan.json").exit_code == 3


def test_names_cannot_drive_the_terminal(run):
    Path("odd.csv").write_text("id,x,y,demand\nD,0,0,0\n\x1b[2J[red]A,1,1,9\n")
    result = run("solve odd.csv --capacity 1")
    assert r"stop \x1b[2J[red]A" in result.stdout
    assert "\x1b" not in result.output


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("absent.csv", "absent.csv: cannot be read"),
        ("stops.csv --vehicles 0", "--vehicles"),
        ("stops.csv --vehicles 1000000", "limit of 2,000"),
        ("stops.csv --time-limit nan", "--time-limit"),
        ("stops.csv --capacity -1", "--capacity"),
        ("stops.csv --speed 0", "--speed"),
        ("stops.csv --out stops.csv", "this is a file"),
        ("stops.csv --out stops.csv/monday", "cannot be written"),
        ("stops.csv --out taken", "this is a folder"),
        ("plan.json --out .", "this is an input"),
    ],
)
def test_bad_input_exits_with_2_before_the_search(run, searches, line, message):
    shutil.copy("stops.csv", "plan.json")
    Path("taken/map.html").mkdir(parents=True)
    result = run(f"solve {line} --json")
    assert (result.exit_code, result.stdout, searches) == (2, "", [])
    assert message in result.stderr
    assert Path("plan.json").read_text() == Path("stops.csv").read_text()


@pytest.mark.parametrize(("reading_takes", "left"), [(4, 6), (11, 0)])
def test_the_time_limit_covers_reading(run, searches, monkeypatch, reading_takes, left):
    clock = iter([0, reading_takes])
    monkeypatch.setattr("evenroute.cli.solve.perf_counter", lambda: next(clock))
    assert run("solve stops.csv --time-limit 10 --seed 7 --threads 1").exit_code == 0
    assert searches[0]["time_limit"] == pytest.approx(left, abs=0.01)
    assert (searches[0]["seed"], searches[0]["threads"]) == (7, 1)


@pytest.mark.parametrize(
    "points",
    [[(37 * i % 1009, 91 * i % 1013) for i in range(3_000)], [(5, 5)] * 200],
    ids=["3000 points", "200 identical points"],
)
def test_a_short_time_limit_still_gives_a_whole_plan(run, points):
    Path("many.csv").write_text("x,y\n" + "".join(f"{x},{y}\n" for x, y in points))
    assert run("solve many.csv --time-limit 0.2 --out .").exit_code == 0
    assert run("check many.csv plan.json").exit_code == 0


def test_ctrl_c_while_reading_exits_with_130(run, monkeypatch):
    def interrupted(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("evenroute.formats.read.load", interrupted)
    assert run("solve stops.csv").exit_code == 130


def test_the_example_never_overwrites_other_stops(run):
    assert run("example --out .").exit_code == 2
    assert "007" in Path("stops.csv").read_text()
