"""What only a real process shows: its imports, its terminal and its signals."""

import json
import os
import re
import select
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

COMMAND = [sys.executable, "-m", "evenroute"]
#: Only a guard against hanging, and long enough for a first compilation.
PATIENCE = 300


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "evenroute", *arguments]
    report = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return set(re.findall(r"\| +(\w+)", report))


@pytest.mark.parametrize("arguments", [["--help"], ["solve", "--help"], ["--version"]])
def test_help_loads_nothing_heavy(arguments):
    loaded = imported_by(*arguments)
    assert "click" in loaded
    assert not loaded & {"numpy", "numba", "scipy", "rich", "charset_normalizer"}


@pytest.mark.usefixtures("run")
def test_check_loads_no_compiled_code():
    Path("plan.json").write_text('{"routes": [{"stops": ["007", "B", "C"]}]}')
    assert not imported_by("check", "stops.csv", "plan.json") & {"numba", "scipy"}


@pytest.mark.usefixtures("run")
def test_an_ascii_terminal_still_gets_its_answer(monkeypatch):
    monkeypatch.setenv("PYTHONIOENCODING", "ascii")
    Path("plan.json").write_text('{"routes": [{"stops": ["Süd"]}]}', encoding="utf-8")
    result = subprocess.run([*COMMAND, "check", "stops.csv", "plan.json"], capture_output=True)
    assert result.returncode == 3
    assert rb"S\xfcd" in result.stdout


def test_ctrl_c_at_the_progress_bar_keeps_the_best_plan(run):
    pty = pytest.importorskip("pty", reason="needs a POSIX terminal")
    points = np.random.default_rng(0).random((500, 2))
    np.savetxt("many.csv", points, delimiter=",", header="x,y", comments="")
    screen, terminal = pty.openpty()
    with subprocess.Popen(
        [*COMMAND, "solve", "many.csv", "--time-limit=30", "--threads=1", "--json", "--out=."],
        stdout=subprocess.PIPE,
        stderr=terminal,
        env=os.environ | {"TERM": "xterm", "COLUMNS": "100"},
        # A test run in the background inherits an ignored SIGINT; a terminal's command does not.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),
    ) as process:
        try:
            os.close(terminal)
            shown = b""
            while not re.search(rb" [1-9]\d*%", shown):
                assert select.select([screen], [], [], PATIENCE)[0], shown
                shown += os.read(screen, 4096)
            process.send_signal(signal.SIGINT)
            plan = json.loads(process.communicate(timeout=PATIENCE)[0])
        finally:
            process.kill()
            os.close(screen)
    assert (process.returncode, plan["stopped_by"]) == (130, "interrupted")
    assert run("check many.csv plan.json").exit_code == 0
