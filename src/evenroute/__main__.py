"""`python -m evenroute` is the `evenroute` command."""

from evenroute.cli import main

if __name__ == "__main__":
    main(prog_name="evenroute")
