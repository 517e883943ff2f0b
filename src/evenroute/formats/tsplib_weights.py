"""TSPLIB's matrix layouts and its rarer distances (Reinelt, TSPLIB 95, sections 1 and 2)."""

from collections.abc import Callable

import numpy as np

from evenroute.core.arrays import Floats
from evenroute.formats.tsplib_text import Entry

#: Layout: (lists the lower triangle by rows, has the diagonal). A triangle listed by columns is
#: the other triangle listed by rows.
_TRIANGLES = {
    "LOWER_ROW": (True, False),
    "UPPER_COL": (True, False),
    "LOWER_DIAG_ROW": (True, True),
    "UPPER_DIAG_COL": (True, True),
    "UPPER_ROW": (False, False),
    "LOWER_COL": (False, False),
    "UPPER_DIAG_ROW": (False, True),
    "LOWER_DIAG_COL": (False, True),
}


def explicit_matrix(layout: Entry, section: Entry, size: int) -> Floats:
    """The full matrix of an EDGE_WEIGHT_SECTION."""
    full = layout.word == "FULL_MATRIX"
    if not full and layout.word not in _TRIANGLES:
        known = ", ".join(["FULL_MATRIX", *_TRIANGLES])
        raise layout.fault(f"EDGE_WEIGHT_FORMAT {layout.word} is unknown. Use one of {known}.")
    lower, diagonal = _TRIANGLES.get(layout.word, (False, False))
    needed = size * size if full else size * (size - 1) // 2 + size * diagonal
    weights = section.numbers()
    if len(weights) != needed:
        raise section.fault(
            f"EDGE_WEIGHT_SECTION has {len(weights):,} numbers, but {layout.word} with "
            f"DIMENSION {size:,} needs {needed:,}. Check both, and that the file is whole."
        )
    if full:
        return weights.reshape(size, size)
    mask = np.tri(size, k=0 if diagonal else -1, dtype=np.bool_)
    mask = mask if lower else mask.T
    matrix = np.zeros((size, size))
    matrix[mask] = matrix.T[mask] = weights
    return matrix


def _diffractometer(speeds: tuple[float, float, float]) -> Callable[[Floats], Floats]:
    """Three motors turn at once, the first either way round; the slowest sets the time."""

    def time(apart: Floats) -> Floats:
        apart[:, 0] = np.minimum(apart[:, 0], np.abs(apart[:, 0] - 360))
        return np.asarray(100 * (apart / speeds).max(axis=1))

    return time


#: Edge weight type: (coordinates per node, distance before rounding from absolute differences).
RARE_DISTANCES: dict[str, tuple[int, Callable[[Floats], Floats]]] = {
    "EUC_3D": (3, lambda apart: np.sqrt((apart**2).sum(axis=1))),
    "MAN_2D": (2, lambda apart: apart.sum(axis=1)),
    "MAN_3D": (3, lambda apart: apart.sum(axis=1)),
    "MAX_2D": (2, lambda apart: apart.max(axis=1)),
    "MAX_3D": (3, lambda apart: apart.max(axis=1)),
    "XRAY1": (3, _diffractometer((1.0, 1.0, 1.0))),
    "XRAY2": (3, _diffractometer((1.25, 1.5, 1.15))),
}


def computed_matrix(kind: str, points: Floats) -> Floats:
    """The matrix of one of `RARE_DISTANCES`, rounded half up."""
    distance = RARE_DISTANCES[kind][1]
    matrix = np.empty((len(points), len(points)))
    for row, point in enumerate(points):
        matrix[row] = np.floor(distance(np.abs(points - point)) + 0.5)
    return matrix
