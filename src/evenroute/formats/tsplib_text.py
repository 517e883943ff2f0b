"""The syntax of TSPLIB and VRPLIB: `KEYWORD : value` lines, and sections of numbers."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from evenroute.core.arrays import Floats
from evenroute.core.errors import InputError
from evenroute.formats.files import fault_in, quoted

_KEYWORD = re.compile(r"\n[^\S\n]*(?!(?i:inf|nan)\b)([A-Za-z]\w*)[^\S\n]*:?")
_SIGNATURE = re.compile(
    r"^\s*((DIMENSION|EDGE_WEIGHT_TYPE)[ \t]*[: \t][ \t]*\w+|(NODE_COORD|EDGE_WEIGHT)_SECTION)\s*$",
    re.MULTILINE | re.IGNORECASE,
)


def is_tsplib(text: str) -> bool:
    """Whether `text` starts like a TSPLIB file."""
    return bool(_SIGNATURE.search(text.lstrip()[:5_000]))


@dataclass(frozen=True)
class Entry:
    """A keyword, and all that follows it up to the next."""

    path: Path
    keyword: str
    line: int
    body: str

    def fault(self, fault: str, line: int | None = None) -> InputError:
        return fault_in(self.path, fault, line or self.line)

    @property
    def word(self) -> str:
        """The first word of the value, in capitals."""
        return "".join(self.body.split(maxsplit=1)[:1]).upper()

    def amount(self) -> float:
        """The value, as one number from 0 up."""
        values = self.numbers()
        if len(values) != 1 or not 0 <= values[0] < math.inf:
            raise self.fault(f"{self.keyword} must be one number, 0 or more.")
        return float(values[0])

    def count(self, most: int) -> int:
        """The value, as a whole number from 1 to `most`."""
        value = self.amount()
        if not (1 <= value <= most and value.is_integer()):
            rule = f"a whole number from 1 to the limit of {most:,}"
            raise self.fault(f"{self.keyword} is {value:,.12g}, but must be {rule}.")
        return int(value)

    def numbers(self) -> Floats:
        """Every number, wherever the lines break."""
        if not self.body or self.body.isspace():
            return np.empty(0)
        try:
            return np.loadtxt([self.body.replace("\n", " ")], ndmin=1, comments=None)
        except ValueError:
            return np.array([value for _, values in self._lines() for value in values])

    def table(self, rows: int, width: int) -> tuple[list[int], list[int], Floats]:
        """The lines, the node ids and the `width` values of a section with a line per node."""
        lines, records = [], []
        for line, values in self._lines():
            if len(values) != width + 1 or not values[0].is_integer():
                what = f"a node's number and {width} more"
                raise self.fault(f"a line of {self.keyword} needs {what}.", line)
            lines.append(line)
            records.append(values)
            if len(records) > rows:
                raise self.fault(f"{self.keyword} has more nodes than DIMENSION, {rows:,}.", line)
        if len(records) < rows:
            raise self.fault(
                f"{self.keyword} has {len(records):,} nodes, but DIMENSION is {rows:,}. "
                "Is the file cut short?"
            )
        return lines, [int(values[0]) for values in records], np.array(records)[:, 1:]

    def _lines(self) -> Iterator[tuple[int, list[float]]]:
        for line, text in enumerate(self.body.split("\n"), self.line):
            if words := text.partition("#")[0].split():
                yield line, [self._number(word, line) for word in words]

    def _number(self, word: str, line: int) -> float:
        try:
            return float(word)
        except ValueError:
            fault = f"{quoted(word)} in {self.keyword} is not a number, such as 12.5."
            raise self.fault(fault, line) from None


def entries(path: Path, text: str) -> dict[str, Entry]:
    """The file's entries by keyword, up to EOF."""
    text = "\n" + text
    found: dict[str, Entry] = {}
    line = position = 0
    matches = _KEYWORD.finditer(text)
    match = next(matches, None)
    while match and (keyword := match[1].upper()) != "EOF":
        following = next(matches, None)
        line += text.count("\n", position, match.end())
        position = match.end()
        entry = Entry(
            path, keyword, line, text[position : following.start() if following else None]
        )
        if keyword in found and keyword != "COMMENT":
            raise entry.fault(f"{keyword} is on line {found[keyword].line} already. Keep one.")
        found[keyword] = entry
        match = following
    return found
