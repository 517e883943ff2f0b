import gzip
import unicodedata
from pathlib import Path

import numpy as np
import pytest

import evenroute

FILES = Path(__file__).parent / "files"
CLEAN = (
    "name,lat,lon,demand\nDepot,48.137,11.575,0\nSüd,48.121,11.561,1.5\n007,48.152,11.592,1200\n"
)
EUROPEAN = CLEAN.replace(",", ";").replace(".", ",")


def test_a_spreadsheets_export_is_the_clean_file():
    clean = evenroute.read(FILES / "spreadsheet_clean.csv")
    export = evenroute.read(FILES / "spreadsheet_export.csv")
    assert export.ids == clean.ids == ("Depot", "Bäckerei Süd", "007", "=1+1", "<b>Café</b>")
    assert export.travel.latlon.tolist() == clean.travel.latlon.tolist()
    assert export.demand[:, 0].tolist() == clean.demand[:, 0].tolist() == [0, 1.5, 2, 0.5, 3]
    assert export.service.tolist() == clean.service.tolist() == [0, 5, 5, 10, 5]


SAVED_OTHERWISE = {
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "bom": CLEAN.encode("utf-8-sig"),
    "utf-16 with tabs": CLEAN.replace(",", "\t").encode("utf-16"),
    "windows-1252": CLEAN.encode("cp1252"),
    "decomposed accents": unicodedata.normalize("NFD", CLEAN),
    "gzip": gzip.compress(CLEAN.encode()),
    "decimal commas": EUROPEAN,
    "thousands point": EUROPEAN.replace("1200", "1.200"),
    "thousands space": EUROPEAN.replace("1200", "1\u202f200"),
    "thousands comma": CLEAN.replace("1200", '"1,200"'),
    "excel hint": "sep=;\n" + EUROPEAN,
    "title and gaps": "Monday, north\n\n" + CLEAN.replace("\n", "\n,,,\n"),
    "padding": CLEAN.replace(",", " , "),
    "trailing separators": CLEAN.replace("\n", ",,\n"),
    "comment": CLEAN + "# exported on Monday\n",
    "header twice": CLEAN.replace("007", "name,lat,lon,demand\n007"),
    "other headings": CLEAN.replace("name,lat,lon,demand", "Stop ID,LATITUDE,Lng,Weight (kg)"),
    "one position column": 'id,"lat, lon",demand\nDepot,"48.137, 11.575",\n'
    'Süd,"48.121, 11.561",1.5\n007,"48.152, 11.592",1200',
}


@pytest.mark.parametrize("style", SAVED_OTHERWISE)
def test_the_style_of_saving_changes_nothing(reading, style):
    other = reading(SAVED_OTHERWISE[style])
    assert other.problem.ids == ("Depot", "Süd", "007")
    assert other.problem.demand[:, 0].tolist() == [0, 1.5, 1200]
    assert other.digest == reading(CLEAN).digest != reading(CLEAN.replace("1.5", "1.6")).digest


@pytest.mark.parametrize("name", ["Foë Götö-Boëlötä", "Mebi 👩‍🎨 ✅", "Улица", "東京", "é"])
def test_utf8_is_never_taken_for_another_encoding(reading, name):
    assert reading(f"id,x,y\nD,0,0\n{name},1,1\n").problem.ids[1] == name


@pytest.mark.parametrize(
    "text",
    [
        "x,y,depot\n1,1,\n0,0,yes\n2,2,no\n",
        "x,y,type\n1,1,shop\n0,0,Depot\n2,2,shop\n",
        "x,y,id\n1,1,a\n0,0,DEPOT\n2,2,b\n",
    ],
)
def test_a_marked_depot_keeps_its_row(reading, text):
    problem = reading(text).problem
    assert problem.stops.tolist() == [0, 2]
    assert {(vehicle.start, vehicle.end) for vehicle in problem.vehicles} == {(1, 1)}


@pytest.mark.parametrize(
    ("heading", "minutes"),
    [("service", 90), ("Service (min)", 90), ("service_time_s", 1.5), ("Service [h]", 5400)],
)
def test_service_is_turned_into_minutes(reading, heading, minutes):
    problem = reading(f"lat,lon,{heading}\n48,11,\n48.1,11,90\n").problem
    assert problem.service.tolist() == pytest.approx([0, minutes])


def test_allowed_vehicles_count_from_one(reading):
    text = "x,y,allowed vehicles\n0,0,\n1,1,1\n2,2,1;3\n3,3,2-3\n4,4,\n5,5,none\n"
    allowed = reading(text, vehicles=3).problem.allowed[1:].astype(int).tolist()
    assert allowed == [[1, 0, 0], [1, 0, 1], [0, 1, 1], [1, 1, 1], [0, 0, 0]]


def test_assumptions_and_unused_columns_are_logged(tmp_path, caplog):
    path = tmp_path / "stops.csv"
    path.write_text("x,y,demnad,phone\n0,0,0,\n1,1,4,555\n")
    problem = evenroute.read(path)
    assert len(problem.vehicles) == 5
    assert "the fleet has 5" in caplog.text
    assert '"demnad" (did you mean "demand"?), "phone"' in caplog.text


def test_arguments_replace_the_file_and_say_so(reading):
    result = reading("x,y,service\n0,0,0\n1,1,4\n", service=7, max_stops=3, speed=2, vehicles=1)
    assert result.problem.service.tolist() == [0, 7]
    assert result.problem.vehicles == (evenroute.Vehicle("1", max_stops=3, speed=2),)
    assert "replaces" in result.notes[0]


@pytest.mark.parametrize(
    ("heading", "rule"),
    [
        ("tw_start", "time windows"),
        ("Due date", "time windows"),
        ("Delivery window", "time windows"),
        ("earliest", "time windows"),
        ("Skills", "skills"),
        ("priority", "priorities"),
        ("pickup", "pickups"),
    ],
)
def test_an_unsupported_rule_is_refused_by_name(reading, refusal, heading, rule):
    assert f'"{heading}" asks for {rule}' in refusal(f"x,y,{heading}\n0,0,\n1,1,9\n")
    assert reading(f"x,y,{heading}\n0,0,\n1,1,\n").problem


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("lat,lon\n52.10,5.10\n52.11,5.10\n5.12,52.10\n", "line 4: (5.12, 52.1) is"),
        ("lat,lon\n52.10,5.10\n52.11,5.10\n5.12,52.10\n", "likely swapped"),
        ("x,y,demand\n0,0,0\n\n1,1,12 kg\n", 'line 4: demand "12 kg" is not a number. Leave the'),
        ("x,y,demand\n0,0,3\n1,1,2\n", "line 2: the first row is taken as the depot"),
        ("x,y,demand\n0,0,0\n1,1,-2\n", "line 3: demand is -2"),
        ("x;y;demand\n0;0;0\n1;1;1.234\n", 'line 3: demand "1.234" could be 1.234 or 1234'),
        ("x,y\n0,0\n1,nan\n", 'line 3: y "nan" is not a number'),
        ("x,y\n0,0\n1,1_0\n", 'line 3: y "1_0" is not a number'),
        ("x,y\n0,0\n1\n", "line 3: y is empty"),
        ("lat,lon\n48.1,11.5\n48,2,11,6\n", "line 3: there are 4 cells"),
        ("lat;lon\n48.137.154;11.5\n", "not in decimal degrees"),
        ("id,x,y\nD,0,0\na,1,1\na,2,2\n", 'line 4: the id "a" is used twice'),
        ("id,x,y\nD,0,0\n,1,1\n", 'line 3: "id" is empty'),
        ("id,x,y\nD,0,0\na,1,1\nTotal,1,1\n", 'line 4: "Total" looks like a row of sums'),
        ('x,y,note\n0,0,\n1,1,"open\n2,2,\n3,3,\n', "line 3: a quote"),
        ("x,y,depot\n0,0,yes\n1,1,yes\n", "line 3: this is a second depot"),
        ("x,y,depot\n0,0,North\n1,1,North\n", 'line 2: depot is "north"'),
        ("x,y,type\n0,0,depot\n1,1,pickup\n", "line 3: pickups are not supported"),
        ("x,y,allowed\n0,0,\n1,1,6\n", "line 3: vehicle 6 is allowed, but the fleet has 5"),
        ("x,y,allowed\n0,0,\n1,1,0\n", "count from 1"),
        ("x,y,weight,volume\n0,0,0,0\n", 'line 1: the columns "weight" and "volume"'),
        ("lat,lon,service (days)\n48,11,0\n", 'the unit "days"'),
        ("lat,lon\n", "no rows"),
        ("address,town\nHigh Street 1,Ely\nMill Lane 4,Ely\n", 'a header with "lat" and "lon"'),
        ("48.1,11.5\n48.2,11.6\n48.3,11.7\n48.4,11.8\n", "header"),
        ("48.1,11.5,0\n48.2,11.6,1\n48.3,11.7,2\n", "header"),
    ],
)
def test_a_fault_is_named_with_its_line(refusal, text, expected):
    assert expected in refusal(text)


def test_a_capacity_needs_a_demand(refusal):
    message = refusal("x,y,demnd\n0,0,0\n1,1,4\n", capacity=10)
    assert "capacity, but no demand" in message
    assert 'did you mean "demand"' in message


def test_a_note_may_span_lines(refusal):
    assert "line 5" in refusal('x,y,note\n0,0,\n1,1,"ring twice,\nthen wait"\n2,oops,\n')


def test_a_whole_city_is_read_exactly(reading):
    points = np.round((1.3, 103.8) + 0.1 * np.random.default_rng(0).random((80_000, 2)), 6)
    text = "lat,lon\n" + "".join(f"{lat},{lon}\n" for lat, lon in points.tolist())
    assert np.array_equal(reading(text).problem.travel.latlon, points)
