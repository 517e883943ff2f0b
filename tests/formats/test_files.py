import contextlib
import gzip
import os

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from evenroute import InputError, read
from evenroute.formats import files, stops_csv


@pytest.mark.parametrize(
    ("contents", "expected"),
    [
        (b"", "empty"),
        (b" \n\n", "empty"),
        (b"PK\x03\x04rest of a workbook", "Save the sheet as CSV"),
        (b"\x89PNG\r\n\x1a\n\x00\x81\x8d\x90", "not text"),
        (gzip.compress(b"x,y\n0,0\n" * 50, mtime=0)[:-12], "cut short"),
    ],
)
def test_what_is_not_a_text_file(refusal, contents, expected):
    assert expected in refusal(contents)


@pytest.mark.parametrize("name", ["absent.csv", "."])
def test_what_is_not_a_file(tmp_path, name):
    with pytest.raises(InputError, match="cannot be read"):
        read(tmp_path / name)


def test_size_limits(refusal, monkeypatch):
    monkeypatch.setattr(files, "MAX_BYTES", 2**20)
    monkeypatch.setattr(stops_csv, "MAX_ROWS", 10)
    assert "limit of 1 MiB" in refusal(b"0" * 2**21)
    assert "limit of 1 MiB" in refusal(gzip.compress(b"0" * 2**20) * 500)
    assert "limit of 10" in refusal("x,y\n" + "1,1\n" * 11)


def test_a_failed_write_keeps_the_old_file(tmp_path, monkeypatch):
    def disk_full(_):
        raise OSError(28, "No space left on device")

    path = tmp_path / "plan.json"
    files.write_text(path, "old")
    monkeypatch.setattr(os, "fsync", disk_full)
    with pytest.raises(InputError, match="No space left"):
        files.write_text(path, "new")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_an_input_is_known_under_another_name(tmp_path):
    (tmp_path / "stops.csv").write_text("x,y")
    (tmp_path / "plan.json").hardlink_to(tmp_path / "stops.csv")
    with pytest.raises(InputError, match="this is an input"):
        files.prepare_outputs([tmp_path / "plan.json"], [tmp_path / "stops.csv"])


STARTS = [
    "",
    "id,x,y,demand,allowed\n",
    "lat;lon;service;depot\n",
    ",a,b\n",
    "0,1\n",
    "DIMENSION 2\nEDGE_WEIGHT_TYPE GEO\nNODE_COORD_SECTION\n",
    "DIMENSION 2\nEDGE_WEIGHT_TYPE EXPLICIT\nEDGE_WEIGHT_FORMAT UPPER_ROW\nEDGE_WEIGHT_SECTION\n",
]
PIECES = [*'012,,,;\n\n\n .-"#ab\t', "inf", "nan", "1e999", "\nDEPOT_SECTION\n", "\nCAPACITY:"]


@settings(
    max_examples=400, derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
@given(st.sampled_from(STARTS), st.lists(st.sampled_from(PIECES), max_size=25))
def test_any_text_is_read_or_refused(reading, start, pieces):
    with contextlib.suppress(InputError):
        reading(start + "".join(pieces))
