"""The two errors that a caller is meant to catch."""

from __future__ import annotations

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evenroute.core.plan import Plan


class InputError(ValueError):
    """Input that cannot be used. The message says where, what is wrong and what to do."""

    def __init__(self, fault: str, row: int | None = None) -> None:
        super().__init__(fault if row is None else f"Row {row} (counting from 0): {fault}")
        #: The message without its place, so that a reader can name the file's own line.
        self.fault = fault
        self.row = row


class Infeasible(Exception):
    """Not every stop can be served; `plan` is the best plan for the others.

    `proved` tells "no such plan exists" from "none was found". `stops` are the rows left out.
    """

    def __init__(self, plan: Plan, reason: str, proved: bool) -> None:
        super().__init__(plan, reason, proved)
        self.plan = plan
        self.stops = plan.unserved
        self.reason = reason
        self.proved = proved

    def __str__(self) -> str:
        verdict = "No plan serves every stop" if self.proved else "Found no plan for every stop"
        certainty = "proved" if self.proved else "not proved"
        left_out = self.plan.problem.name_rows(self.stops)
        return f"{verdict} ({certainty}): {self.reason}. Left unserved: {left_out}."
