"""`python -m benchmarks SUITE --data DIR`."""

from importlib import import_module

import click

#: Each is the click command of that name, in the module of that name.
SUITES = ("city", "brasilia", "minmax", "startup", "tours", "bounds")


@click.group(context_settings={"show_default": True})
def main() -> None:
    """Run evenroute and its peers side by side, each on one thread, and check every result."""


if __name__ == "__main__":
    for suite in SUITES:
        main.add_command(getattr(import_module(f"benchmarks.{suite}"), suite))
    main(prog_name="python -m benchmarks")
