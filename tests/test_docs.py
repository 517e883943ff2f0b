"""The examples of each page run, in order, in an empty folder."""

import re
import shlex
from pathlib import Path

import matplotlib
import pytest
from click.testing import CliRunner

from evenroute.cli import COMMANDS, main

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
#: A block that opens with ```csv stops.csv is saved under that name, for the examples below it.
BLOCK = re.compile(r"^```(\w+) *(\S*)\n(.*?)^```", re.MULTILINE | re.DOTALL)
COMMAND = re.compile(r"(?:^|&& )(?:\S*/)?evenroute (.*?)(?= &&| [|>] |$)", re.MULTILINE)


@pytest.mark.filterwarnings("ignore:.*non-interactive")
@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    matplotlib.use("agg")
    names = {"__name__": "__main__"}
    for language, file_name, code in BLOCK.findall(page.read_text("utf-8")):
        if file_name:
            Path(file_name).write_text(code, encoding="utf-8")
        elif language == "python":
            exec(compile(code, page.name, "exec"), names)
        elif language == "sh":
            for line in COMMAND.findall(code.replace("\\\n", " ")):
                arguments = shlex.split(line, comments=True)
                result = CliRunner().invoke(main, arguments, catch_exceptions=False)
                assert result.exit_code == 0, f"evenroute {line}\n{result.output}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = BLOCK.sub("", page.read_text("utf-8"))
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_every_option_is_documented(name):
    manual = "".join(page.read_text("utf-8") for page in PAGES)
    flags = [flag for option in main.get_command(None, name).params for flag in option.opts]
    assert [flag for flag in flags if flag.startswith("--") and flag not in manual] == []
