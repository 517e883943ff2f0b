"""A table with a row for each stop."""

import re
from collections.abc import Iterator, Mapping
from itertools import chain, islice

import numpy as np

from evenroute.core.arrays import Floats
from evenroute.core.errors import InputError
from evenroute.core.problem import MAX_VEHICLES
from evenroute.core.travel import MAX_ROWS
from evenroute.formats.columns import MINUTES_IN, Column, assign_roles, is_header
from evenroute.formats.contents import Contents
from evenroute.formats.files import fault_in, quoted
from evenroute.formats.numbers import decimal_mark, parse_numbers
from evenroute.formats.table import Row, Table

_YES = {"1", "1.0", "x", "y", "yes", "true", "depot", "ja", "wahr", "oui", "vrai", "si", "sim"}
_NO = {"", "0", "0.0", "n", "no", "false", "-", "nein", "falsch", "non", "faux", "não"}
_DEPOT_WORDS = {"depot", "dépôt", "warehouse"}
_TOTAL_WORDS = {"total", "totals", "grand total", "sum", "summe", "gesamt"}
_NUMERIC = ("demand", "service", "x", "y")


def read_stops(table: Table, header: Row, below: Iterator[Row]) -> Contents:
    """Read the rows `below` the `header` of `table`."""
    rows = list(islice((row for row in below if not _is_remark(row, header)), MAX_ROWS + 1))
    if not rows:
        raise fault_in(table.path, "there is a header, but no rows. Add the depot and the stops.")
    if len(rows) > MAX_ROWS:
        raise fault_in(table.path, f"there are more rows than the limit of {MAX_ROWS:,}.")
    try:
        return _Sheet(table, header, rows).contents()
    except InputError as error:
        line = header.line if error.row is None else rows[error.row].line
        raise fault_in(table.path, error.fault, line) from None


def _is_remark(row: Row, header: Row) -> bool:
    """A comment, or the header again where two exports were joined."""
    first = row.cells[0]
    if first.startswith("#") and not any(row.cells[1:]):
        return True
    return first == header.cells[0] and row.cells == header.cells and is_header(row.cells)


class _Sheet:
    """The cells by role. Its errors carry the index of the row, or none for the header."""

    def __init__(self, table: Table, header: Row, rows: list[Row]) -> None:
        self.roles = assign_roles(header.cells)
        self.columns = [Column.of(i, heading) for i, heading in enumerate(header.cells)]
        self.grid = _columns_of(rows, len(self.columns))
        self.cells = {role: self.grid[column.index] for role, column in self.roles.items()}
        self.lines = [row.line for row in rows]
        self.notes: list[str] = []
        self.usual_mark = table.usual_mark
        if "position" in self.cells:
            pairs = [re.split(r"\s*[,;]\s*|\s+", c.strip("()[] ")) for c in self.cells["position"]]
            if bad := [row for row, pair in enumerate(pairs) if len(pair) != 2]:
                raise InputError('write the position as "48.137, 11.575".', bad[0])
            self.cells["lat"], self.cells["lon"] = zip(*pairs, strict=True)

    def contents(self) -> Contents:
        self._refuse_unsupported_rules()
        self._refuse_total_row()
        contents = Contents(self.lines, notes=self.notes)
        if "lat" in self.cells:
            contents.latlon = np.column_stack([self._degrees("lat"), self._degrees("lon")])
        else:
            contents.coords = np.column_stack([self._numbers("x", {}), self._numbers("y", {})])
        marked = self._marked_depot()
        contents.depot = depot = marked or 0
        contents.ids = self._ids(depot)
        contents.demand = self._amounts("demand", depot)
        contents.service = self._service(depot)
        contents.allowed = self._allowed(depot)
        if contents.demand is not None and contents.demand[depot] != 0:
            if marked is None:
                raise InputError(
                    f"the first row is taken as the depot, but has a demand of "
                    f"{contents.demand[0]:g}. Put the depot first with no demand, or add a "
                    'column "depot" with "yes" in its row.',
                    0,
                )
            self.notes.append("The depot's demand is not counted.")
        self._list_unused_columns()
        return contents

    def _refuse_unsupported_rules(self) -> None:
        for column, cells in zip(self.columns, self.grid, strict=True):
            if (rule := column.unsupported_rule) and any(cells):
                raise InputError(
                    f"the column {quoted(column.heading)} asks for {rule}, which evenroute does "
                    "not support. Remove or rename the column to plan without them."
                )

    def _refuse_total_row(self) -> None:
        """A spreadsheet's sums would pass for a far stop with a large demand."""
        for cells in (self.grid[0], self.cells.get("id", [""])):
            if cells[-1].casefold().rstrip(":") in _TOTAL_WORDS:
                fault = (
                    f"{quoted(cells[-1])} looks like a row of sums. Remove it, or rename the stop."
                )
                raise InputError(fault, len(cells) - 1)

    def _list_unused_columns(self) -> None:
        missing = {"demand", "service", "allowed", "depot"} - self.roles.keys()
        unused = [
            column.describe_unused(missing)
            for column, cells in zip(self.columns, self.grid, strict=True)
            if column not in self.roles.values() and (column.heading or any(cells))
        ]
        if unused:
            self.notes.append(f"Columns not used: {', '.join(unused)}.")

    def _degrees(self, role: str) -> Floats:
        """Degrees never reach a thousand, so any mark in them is the decimal mark."""
        cells = [cell.replace(",", ".").removesuffix("°") for cell in self.cells[role]]
        if bad := [row for row, cell in enumerate(cells) if cell.count(".") > 1]:
            cell = quoted(self.cells[role][bad[0]])
            raise InputError(f"{role} {cell} is not in decimal degrees, such as 48.137.", bad[0])
        return parse_numbers(cells, role, ".", {})

    def _numbers(self, role: str, words: Mapping[str, float]) -> Floats:
        others = chain.from_iterable(self.cells.get(other, ()) for other in _NUMERIC)
        in_degrees = (mark for cell in self.cells.get("lat", ()) for mark in ".," if mark in cell)
        mark = decimal_mark(self.cells[role]) or decimal_mark(others) or next(in_degrees, None)
        return parse_numbers(self.cells[role], role, mark or self.usual_mark, words)

    def _amounts(self, role: str, depot: int) -> Floats | None:
        if role not in self.cells:
            return None
        nothing = {"": 0.0, "-": 0.0}
        blank = [i for i, cell in enumerate(self.cells[role]) if cell in nothing and i != depot]
        if blank:
            more = f" and {len(blank) - 1:,} more" if len(blank) > 1 else ""
            self.notes.append(f"An empty {role} counts as 0: line {self.lines[blank[0]]}{more}.")
        return self._numbers(role, nothing)

    def _service(self, depot: int) -> Floats | None:
        service = self._amounts("service", depot)
        if service is None or not (unit := self.roles["service"].unit):
            return service
        if "lat" not in self.cells:
            self.notes.append(f"Service times ({unit}) are added to x/y distances as they stand.")
            return service
        if unit not in MINUTES_IN:
            raise InputError(f"the unit {quoted(unit)} of service is unknown. Use s, min or h.")
        return service * MINUTES_IN[unit]

    def _marked_depot(self) -> int | None:
        marks = [cell.casefold() for cell in self.cells.get("depot", ())]
        for row, mark in enumerate(marks):
            if mark not in _YES and mark not in _NO:
                raise InputError(
                    f'depot is {quoted(mark)}. Write "yes" for the one depot, and "no" or '
                    "nothing for a stop.",
                    row,
                )
        by_kind = self._called_depot("kind")
        if not by_kind:
            self.roles.pop("kind", None)
        rows = [row for row, mark in enumerate(marks) if mark in _YES]
        rows = sorted({*rows, *by_kind}) or self._called_depot("id")
        if len(rows) > 1:
            raise InputError(
                f"this is a second depot, after line {self.lines[rows[0]]}. Several depots in "
                "a file are not supported: mark one.",
                rows[1],
            )
        for row, kind in enumerate(self.cells.get("kind", ())):
            if re.sub(r"\W", "", kind.casefold()) == "pickup":
                raise InputError("pickups are not supported. Plan them as plain stops.", row)
        return rows[0] if rows else None

    def _called_depot(self, role: str) -> list[int]:
        cells = self.cells.get(role, ())
        return [row for row, cell in enumerate(cells) if cell.casefold() in _DEPOT_WORDS]

    def _ids(self, depot: int) -> list[str] | None:
        if not any(self.cells.get("id", ())):
            self.roles.pop("id", None)
            return None
        ids = list(self.cells["id"])
        ids[depot] = ids[depot] or "depot"
        if "" in ids:
            heading = quoted(self.roles["id"].heading)
            raise InputError(f"{heading} is empty. Give each row its own id.", ids.index(""))
        return ids

    def _allowed(self, depot: int) -> dict[int, list[int]]:
        return {
            row: _vehicle_numbers(cell, row)
            for row, cell in enumerate(self.cells.get("allowed", ()))
            if row != depot and cell.casefold() not in ("", "any", "all", "*")
        }


def _columns_of(rows: list[Row], width: int) -> list[tuple[str, ...]]:
    for index, (_, cells) in enumerate(rows):
        if any(cells[width:]):
            raise InputError(
                f"there are {len(cells)} cells, but the header has {width}. Put quotes round "
                "a cell that holds the separator, such as a number with a decimal comma.",
                index,
            )
    padded = (cells[:width] + [""] * (width - len(cells)) for _, cells in rows)
    return list(zip(*padded, strict=True))


def _vehicle_numbers(cell: str, row: int) -> list[int]:
    """Read "1 3", "1;3", "1,3", "2-4" or "none"."""
    if cell.casefold() == "none":
        return []
    numbers: set[int] = set()
    for part in re.split(r"[\s,;|/]+", re.sub(r"\s*-\s*", "-", cell.strip("[] ,;"))):
        match = re.fullmatch(r"(\d{1,9})(?:\.0+|-(\d{1,9}))?", part)
        first, last = (int(match[1]), int(match[2] or match[1])) if match else (0, 0)
        if not 1 <= first <= last <= MAX_VEHICLES:
            raise InputError(
                f"the allowed vehicles {quoted(cell)} are not vehicle numbers. Vehicles count "
                'from 1: write "2", "1 3" or "2-4", or nothing for any vehicle.',
                row,
            )
        numbers.update(range(first, last + 1))
    return sorted(numbers)
