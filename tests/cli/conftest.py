from pathlib import Path

import pytest
from click.testing import CliRunner

from evenroute.cli import main

#: A depot and the other corners of a 3 by 4 rectangle.
STOPS = "id,x,y,demand\nD,0,0,0\n007,3,0,1\nB,3,4,2\nC,0,4,2\n"


@pytest.fixture
def run(tmp_path, monkeypatch):
    """Run a command line in a folder that holds stops.csv."""
    monkeypatch.chdir(tmp_path)
    Path("stops.csv").write_text(STOPS)
    return lambda line: CliRunner().invoke(main, line, catch_exceptions=False)
