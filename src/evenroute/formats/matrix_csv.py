"""A square table of costs: from the row's place to the column's, the depot first."""

import math
from collections.abc import Iterator
from itertools import chain, dropwhile, islice

import numpy as np

from evenroute.core.arrays import Floats
from evenroute.core.errors import InputError
from evenroute.core.travel import MAX_MATRIX_ROWS
from evenroute.formats.contents import Contents
from evenroute.formats.files import fault_in, quoted
from evenroute.formats.numbers import decimal_mark, parse_numbers, readings
from evenroute.formats.table import HEAD_ROWS, Row, Table

_NO_ROAD = ["inf", "infinity", "∞", "-", "x", "na", "n/a", "#n/a", "nan", "null", "none"]
#: A blank stays NaN until it is known whether it is half of a triangular table.
_WORDS = {"": math.nan} | dict.fromkeys(_NO_ROAD, math.inf)


def read_matrix(table: Table) -> Contents:
    """Read a matrix with labels above, on the left, on both sides or on neither."""
    rows = _without_margins(table)
    head = list(islice(rows, HEAD_ROWS))
    if not head:
        raise _neither_kind(table, next(table.rows(), Row(1, [])))
    size = len(head) + sum(1 for _ in islice(rows, MAX_MATRIX_ROWS + 2))
    above, left = _labels(head, size)
    top = _trimmed(head[0].cells)
    size -= above
    if size > MAX_MATRIX_ROWS and len(top) > MAX_MATRIX_ROWS:
        raise fault_in(table.path, f"the matrix is past the limit of {MAX_MATRIX_ROWS:,} rows.")
    if size < 2 or (above and len(top) - size not in (0, left)):
        raise _neither_kind(table, head[0], size)
    cells = [cell for row in head[above:] for cell in row.cells[left:][:HEAD_ROWS]]
    too_narrow = max(len(row.cells) for row in head) - left < min(size, HEAD_ROWS) - 1
    if too_narrow or 4 * sum(map(_is_label, cells)) > len(cells):
        raise _neither_kind(table, head[0], size)
    mark = decimal_mark(cells) or table.usual_mark
    matrix, lines, labels, widths = np.full((size, size), np.nan), [], [], []
    for index, row in enumerate(islice(_without_margins(table), above, None)):
        costs = _costs(table, row, left, size, mark)
        matrix[index, : len(costs)] = costs
        lines.append(row.line)
        labels.append(row.cells[0])
        widths.append(len(costs))
    ids = labels if left else top[-size:] if above else None
    if above and left and top[-size:] != labels:
        matrix = matrix[:, _column_order(table, top[-size:], labels, lines)]
    contents = Contents(lines, matrix=matrix, ids=ids)
    _fill_blanks(table, contents, matrix, widths)
    contents.depot = next((i for i, id_ in enumerate(ids or ()) if id_.lower() == "depot"), 0)
    return contents


def _without_margins(table: Table) -> Iterator[Row]:
    """The rows without titles above, comments, or empty columns on the left."""
    rows = (r for r in table.rows() if not r.cells[0].startswith("#") or any(r.cells[1:]))
    rows_below_title = dropwhile(_is_title, rows)
    head = list(islice(rows_below_title, HEAD_ROWS))
    indent = min((next(i for i, c in enumerate(row.cells) if c) for row in head), default=0)
    for row in chain(head, rows_below_title):
        yield row if any(row.cells[:indent]) else Row(row.line, row.cells[indent:])


def _is_title(row: Row) -> bool:
    first, *others = filter(None, row.cells)
    return not others and _is_label(first)


def _is_label(cell: str) -> bool:
    return cell.casefold() not in _WORDS and not readings(cell)


def _trimmed(cells: list[str]) -> list[str]:
    return cells[: max(i for i, cell in enumerate(cells) if cell) + 1]


def _labels(head: list[Row], rows: int) -> tuple[bool, bool]:
    """Whether there are labels above, and on the left. Labels may be numbers themselves."""
    top, side = _trimmed(head[0].cells), [row.cells[0] for row in head[1:]]
    width = max(len(_trimmed(row.cells)) for row in head)
    above = 2 * sum(map(_is_label, top[1:])) > len(top) - 1
    left = 2 * sum(map(_is_label, side)) > len(side)
    if above or (width == rows + 1):
        return above, left or width == rows + 1 or width == rows
    if left or width == rows - 1:
        return width == rows - 1 or (left and top[1:2] == side[:1] != []), left
    if not side or not set(side) <= set(top[1:]):
        return False, False
    blank_diagonal = not top[0] and not "".join(head[1].cells[1:2])
    counted = top[1:] in ([str(i + first) for i in range(rows - 1)] for first in (0, 1))
    both = counted if blank_diagonal else not top[0] or _is_label(top[0])
    return both, both


def _costs(table: Table, row: Row, left: int, size: int, mark: str | None) -> Floats:
    if any(row.cells[left + size :]):
        count = len(_trimmed(row.cells)) - left
        raise _not_square(table, count, size, row.line)
    try:
        return parse_numbers(row.cells[left : left + size], "the cost", mark, _WORDS)
    except InputError as error:
        fault = f"in column {(error.row or 0) + left + 1}, {error.fault}"
        raise fault_in(table.path, fault, row.line) from None


def _column_order(table: Table, top: list[str], labels: list[str], lines: list[int]) -> list[int]:
    place = {label.casefold(): index for index, label in enumerate(top)}
    for label, line in zip(labels, lines, strict=True):
        if label.casefold() not in place:
            fault = f"no column has the label {quoted(label)}. Label rows and columns alike."
            raise fault_in(table.path, fault, line)
    return [place[label.casefold()] for label in labels]


def _fill_blanks(table: Table, contents: Contents, matrix: Floats, widths: list[int]) -> None:
    """Mirror a triangular table. Any other blank is a missing road, but a short row is a fault."""
    size, diagonal = len(matrix), matrix.diagonal().copy()
    np.fill_diagonal(matrix, np.nan)
    blank = np.isnan(matrix)
    if not np.triu(~blank).any() or not np.tril(~blank).any():
        matrix[:] = np.fmin(matrix, matrix.T)
        contents.notes.append("Half of the matrix is empty, so costs are the same both ways.")
    elif short := [i for i, width in enumerate(widths) if width < size - (i == size - 1)]:
        raise _not_square(table, widths[short[0]], size, contents.lines[short[0]])
    if len(np.unique(diagonal[diagonal > 0])) > 1:
        row = int(np.argmax(diagonal > 0))
        raise fault_in(
            table.path,
            f"read as a matrix, the cost from this place to itself is {diagonal[row]:g}. Make "
            'the diagonal 0; or, if these are stops, add a header such as "lat,lon,demand".',
            contents.lines[row],
        )
    np.fill_diagonal(matrix, 0.0)
    matrix[np.isnan(matrix)] = np.inf
    if missing := int(np.isinf(matrix).sum()):
        contents.notes.append(f"Cells of the matrix read as no road: {missing:,}.")


def _not_square(table: Table, costs: int, size: int, line: int) -> InputError:
    return fault_in(
        table.path,
        f"there are {costs:,} costs, but a matrix of {size:,} rows needs {size:,} in each "
        '("inf" for no road). If these are stops, add a header such as "lat,lon".',
        line,
    )


def _neither_kind(table: Table, first: Row, rows: int = 0) -> InputError:
    found = ", ".join(quoted(cell, 20) for cell in first.cells[:8])
    return fault_in(
        table.path,
        f'found {found}, but stops need a header with "lat" and "lon", or "x" and "y". '
        f"Nor is this TSPLIB, or a square matrix (it has {rows:,} rows of data).",
        first.line,
    )
