"""The `evenroute` command. NumPy and Numba load inside the commands, so that help is instant."""

from importlib import import_module
from typing import Any

import click

from evenroute.cli.terminal import ExitCode, speaking, tell
from evenroute.core.errors import InputError

#: Each is the function of that name, in the module of that name.
COMMANDS = ("solve", "check", "tsp", "example")


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(COMMANDS)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in COMMANDS:
            return None
        command: click.Command = getattr(import_module(f"evenroute.cli.{cmd_name}"), cmd_name)
        return command

    def invoke(self, ctx: click.Context) -> Any:
        try:
            with speaking():
                return super().invoke(ctx)
        except InputError as error:
            tell(f"Error: {error}")
            ctx.exit(ExitCode.BAD_INPUT)
        except KeyboardInterrupt:
            tell("Interrupted.")
            ctx.exit(ExitCode.INTERRUPTED)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="evenroute")
def main() -> None:
    """Plan routes so that the longest working day is as short as it can be.

    Exit codes: 0 done, 2 bad input, 3 stops left unserved or a check failed, 130 interrupted.
    """
