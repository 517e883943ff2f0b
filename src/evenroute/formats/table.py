"""Delimited text as rows of cells."""

import csv
import io
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from evenroute.formats.files import fault_in

#: Rarest first: a file that has one of the early ones in most lines is divided by it.
_DELIMITERS = "\t;|, "
#: A header is looked for in this many rows, below titles and notes.
HEAD_ROWS = 30
_HEAD_CHARACTERS = 2**20
_EXCEL_HINT = re.compile(r'\A"?sep=.*')


class Row(NamedTuple):
    line: int
    cells: list[str]


@dataclass(frozen=True)
class Table:
    """A file's text, to be read with one delimiter."""

    path: Path
    text: str
    delimiter: str

    @classmethod
    def of(cls, path: Path, text: str, is_header: Callable[[list[str]], bool]) -> "Table":
        """Choose the delimiter that shows the widest header, else one that divides most lines."""
        text = _EXCEL_HINT.sub("", text) if _EXCEL_HINT.match(text) else text
        heads = {delimiter: _head(text, delimiter) for delimiter in _DELIMITERS}
        widths = {
            delimiter: len(header)
            for delimiter, head in heads.items()
            if delimiter != " " and (header := next(filter(is_header, head), None))
        }
        if widths:
            return cls(path, text, max(widths, key=widths.__getitem__))
        for delimiter, head in heads.items():
            if 2 * sum(len(cells) > 1 for cells in head) > len(head):
                return cls(path, text, delimiter)
        return cls(path, text, ",")

    @property
    def usual_mark(self) -> str | None:
        """The decimal mark where no number shows it. Semicolons leave it open."""
        return None if self.delimiter == ";" else "."

    def rows(self) -> Iterator[Row]:
        """The rows that hold anything, with their cells stripped."""
        reader = csv.reader(
            (match.group() for match in re.finditer(r".*\n|.+", self.text)),
            delimiter=self.delimiter,
            skipinitialspace=True,
        )
        line = 1
        try:
            for raw in reader:
                if reader.line_num > line:
                    self._refuse_open_quote(raw, line)
                if any(cells := list(map(str.strip, raw))):
                    yield Row(line, cells)
                line = reader.line_num + 1
        except csv.Error:
            raise fault_in(self.path, 'a cell has no end. Close its quote (").', line) from None

    def _refuse_open_quote(self, cells: list[str], line: int) -> None:
        """A cell may hold line breaks, but not whole rows: those would be lost unnoticed."""
        row = re.compile(rf"\n.*\d[.,]?\d* *{re.escape(self.delimiter)} *-?\d")
        if any(row.search(cell) for cell in cells):
            fault = 'a quote (") opens here and takes in the rows below. Close it or remove it.'
            raise fault_in(self.path, fault, line)


def _head(text: str, delimiter: str) -> list[list[str]]:
    reader = csv.reader(
        io.StringIO(text[:_HEAD_CHARACTERS]), delimiter=delimiter, skipinitialspace=True
    )
    head: list[list[str]] = []
    try:
        head.extend(islice((cells for cells in reader if any(cells)), HEAD_ROWS))
    except csv.Error:  # Under the wrong delimiter a long line is one cell, past csv's limit.
        return head
    return head
