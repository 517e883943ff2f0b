"""Numbers as spreadsheets write them: with a decimal point or comma, and thousands marks."""

import contextlib
import math
import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from evenroute.core.arrays import Floats
from evenroute.core.errors import InputError
from evenroute.formats.files import quoted

_SPACED_THOUSANDS = re.compile(r"[-+]?\d{1,3}([ '\u2019\u00a0\u202f\u2009]\d{3})+([.,]\d+)?")
_SPELLINGS = {
    point: re.compile(
        rf"[-+]?(([1-9]\d{{0,2}}(\{group}\d{{3}})+|\d+)(\{point}\d*)?|\{point}\d+)([eE][-+]?\d+)?"
    )
    for point, group in (".,", ",.")
}
_TO_PYTHON = {".": str.maketrans("", "", ","), ",": str.maketrans(",", ".", ".")}


def readings(cell: str) -> dict[str, float]:
    """The value of `cell` under each decimal mark that fits it. "1,234" has two; a word none."""
    cell = cell.replace("\u2212", "-").removeprefix("'")
    if _SPACED_THOUSANDS.fullmatch(cell):
        cell = re.sub(r"[^-+\d.,]", "", cell)
    return {
        mark: float(cell.translate(_TO_PYTHON[mark]))
        for mark, spelling in _SPELLINGS.items()
        if spelling.fullmatch(cell)
    }


def decimal_mark(cells: Iterable[str]) -> str | None:
    """The decimal mark of the first cell that only one mark fits."""
    for cell in cells:
        if ("." in cell or "," in cell) and len(values := readings(cell)) == 1:
            return next(iter(values))
    return None


def parse_numbers(
    cells: Sequence[str], name: str, mark: str | None, words: Mapping[str, float]
) -> Floats:
    """`cells` as floats. `mark` settles "1,234", and `words` gives values to cells such as "".

    An `InputError` has the index of the bad cell as its row.
    """
    plain = _plain_numbers(cells, mark, words)
    if plain is not None:
        return plain
    return np.array([_number(cell, name, mark, words, i) for i, cell in enumerate(cells)])


def _plain_numbers(
    cells: Sequence[str], mark: str | None, words: Mapping[str, float]
) -> Floats | None:
    """The quick way, for cells that are all words or numbers without thousands marks."""
    text = "".join(cells)
    if any(sign in text for sign in ".,_" if sign != mark):
        return None
    if mark == ",":
        cells = [cell.replace(",", ".") for cell in cells]
    with contextlib.suppress(ValueError):
        values = np.array(cells, np.float64)
        if np.isfinite(values).all():
            return values
    with contextlib.suppress(ValueError):
        values = np.array([words.get(cell, cell) for cell in cells], np.float64)
        if all(cells[i] in words for i in np.flatnonzero(~np.isfinite(values)).tolist()):
            return values
    return None


def _number(cell: str, name: str, mark: str | None, words: Mapping[str, float], i: int) -> float:
    cell = cell.strip()
    if cell.casefold() in words:
        return words[cell.casefold()]
    values = readings(cell)
    if mark in values:
        return values[mark]
    if len(set(values.values())) == 1 and math.isfinite(value := min(values.values())):
        return value
    if len(set(values.values())) > 1:
        small, large = sorted(values.values())
        raise InputError(
            f"{name} {quoted(cell)} could be {small:g} or {large:g}. "
            "Leave thousands marks out, or add a fourth decimal.",
            i,
        )
    if not cell:
        raise InputError(f"{name} is empty. Fill it in, or remove the row.", i)
    unit = re.fullmatch(r"[-+\d.,]+\s*[^-\d.,]+", cell)
    remedy = "Leave the unit out." if unit else "Write a plain number, such as 12.5."
    raise InputError(f"{name} {quoted(cell)} is not a number. {remedy}", i)
