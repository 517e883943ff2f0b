"""`evenroute check`. It loads none of the search."""

import json
from pathlib import Path
from typing import Any

import click

from evenroute.cli.options import PATH, json_option, problem_options
from evenroute.cli.terminal import ExitCode, show, tell


@click.command(short_help="Recompute a plan from its input, and test every rule.")
@click.argument("file", type=PATH)
@click.argument("plan", type=PATH)
@problem_options
@json_option
def check(file: Path, plan: Path, as_json: bool, **options: Any) -> None:
    """Recompute PLAN, a plan.json, from FILE, and test every rule.

    The settings come from the plan; an option replaces one of them.
    """
    from evenroute.formats.plan_audit import audit
    from evenroute.formats.plan_file import read_plan
    from evenroute.report.summary import describe_problem, route_table, totals

    result = audit(file, read_plan(plan), options)
    tell(*(f"Note: {note}" for note in result.notes))
    if as_json:
        show(json.dumps(result.record()))
    else:
        show(f"Assumed for {file.name}: {describe_problem(result.reading.problem)}.")
        if result.plan:
            show("", *route_table(result.plan), "", totals(result.plan))
        show(*(f"Fault: {fault}." for fault in result.faults))
        show("The check failed." if result.faults else "The plan keeps every rule.")
    if result.faults:
        raise SystemExit(ExitCode.NOT_SATISFIED)
