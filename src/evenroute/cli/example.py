"""`evenroute example`."""

import shlex
from pathlib import Path

import click

from evenroute.cli.options import PATH
from evenroute.cli.solve import solve
from evenroute.cli.terminal import tell

OPTIONS = ("--vehicles", "5", "--capacity", "130")


@click.command(short_help="Solve a made-up day of deliveries, to see how it works.")
@click.option(
    "--out",
    type=PATH,
    default="example",
    show_default=True,
    metavar="DIR",
    help="Write stops.csv, plan.json and map.html here.",
)
def example(out: Path) -> None:
    """Write a file of made-up stops, and solve it."""
    from evenroute.formats.files import fault_in, prepare_outputs, write_text

    stops, text = out / "stops.csv", Path(__file__).with_name("example.csv").read_text("utf-8")
    prepare_outputs([stops], inputs=[])
    if stops.exists() and stops.read_bytes() != text.encode():
        raise fault_in(stops, "this file is not the example. Choose another folder with --out.")
    write_text(stops, text)
    arguments = [str(stops.absolute() if str(stops)[0] == "-" else stops), *OPTIONS, f"--out={out}"]
    tell(f"Running: evenroute solve {shlex.join(arguments)}")
    with solve.make_context("solve", arguments) as context:
        solve.invoke(context)
