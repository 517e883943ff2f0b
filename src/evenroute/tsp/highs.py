"""A linear program that stays in HiGHS while rows, columns and bounds change."""

from typing import Any

import numpy as np
from scipy.sparse import csc_array, csr_array

from evenroute.core.arrays import Bools, Floats, Ints
from evenroute.kernels.clock import Deadline

_OPTIONS = {
    "output_flag": False,
    "presolve": "off",
    "solver": "simplex",
    "simplex_scale_strategy": 0,
    # Devex: steepest-edge weights would be computed afresh after every change of the rows.
    "simplex_dual_edge_weight_strategy": 1,
}
_PIVOTS_PER_SLICE = 500


class Highs:
    """Minimises cost . x with lower <= A x <= upper, each solve starting from the last basis.

    Nothing that it returns is a proof: bounds must be worked out again from the duals.
    """

    def __init__(self, **options: float) -> None:
        import highspy

        self._status = highspy.HighsModelStatus
        self._basic = highspy.HighsBasisStatus.kBasic
        self._model = highspy.Highs()
        for name, value in (_OPTIONS | options).items():
            self._model.setOptionValue(name, value)

    def add_rows(self, matrix: Any, lower: Floats, upper: Floats) -> None:
        """Add the rows of `matrix`, dense or sparse, over all columns so far."""
        self._model.addRows(len(lower), lower, upper, *_entries(csr_array(matrix)))

    def add_columns(self, matrix: Any, cost: Floats, lower: Floats, upper: Floats) -> None:
        """Add the columns of `matrix`, dense or sparse, over all rows so far."""
        self._model.addCols(len(cost), cost, lower, upper, *_entries(csc_array(matrix)))

    def drop_rows(self, rows: Ints) -> None:
        """Delete `rows`, given in ascending order."""
        self._model.deleteRows(len(rows), rows.astype(np.int32))

    def drop_columns(self, columns: Ints) -> None:
        """Delete `columns`, given in ascending order."""
        self._model.deleteCols(len(columns), columns.astype(np.int32))

    def set_bounds(self, columns: Ints, lower: Floats, upper: Floats) -> None:
        """Change the bounds of `columns`."""
        self._model.changeColsBounds(len(columns), columns.astype(np.int32), lower, upper)

    def set_row_bounds(self, rows: Ints, lower: Floats, upper: Floats) -> None:
        """Change the bounds of `rows`."""
        self._model.changeRowsBounds(len(rows), rows.astype(np.int32), lower, upper)

    @property
    def columns(self) -> int:
        """The number of columns."""
        return int(self._model.getNumCol())

    def solve(self, deadline: Deadline, *, cutoff: float = np.inf, pivots: int = 1 << 30) -> bool:
        """Run the dual simplex method until it passes `cutoff`. True if it reached the optimum."""
        self._model.setOptionValue("objective_bound", cutoff)
        for done in range(0, pivots, _PIVOTS_PER_SLICE):
            self._model.setOptionValue(
                "simplex_iteration_limit", min(_PIVOTS_PER_SLICE, pivots - done)
            )
            self._model.run()
            if self._model.getModelStatus() != self._status.kIterationLimit or deadline.passed:
                break
        return bool(self._model.getModelStatus() == self._status.kOptimal)

    @property
    def objective(self) -> float:
        """The value reached by the last solve; inf if it found the rows infeasible."""
        if self._model.getModelStatus() == self._status.kInfeasible:
            return np.inf
        return float(self._model.getObjectiveValue())

    def solution(self) -> tuple[Floats, Floats]:
        """The values of the columns, and the duals of the rows."""
        found = self._model.getSolution()
        return np.array(found.col_value), np.array(found.row_dual)

    def ray(self) -> Floats:
        """After an infeasible solve: a direction of the duals in which the bound grows for ever."""
        return np.array(self._model.getDualRay()[2])

    def basic(self) -> tuple[Bools, Bools]:
        """Which columns, and which rows' slacks, are in the basis."""
        basis = self.basis
        columns, rows = basis.col_status, basis.row_status
        marks = np.array([status == self._basic for status in columns + rows], np.bool_)
        return marks[: len(columns)], marks[len(columns) :]

    @property
    def basis(self) -> Any:
        """The current basis, to be set again after a trial."""
        return self._model.getBasis()

    @basis.setter
    def basis(self, basis: Any) -> None:
        self._model.setBasis(basis)


def _entries(matrix: Any) -> tuple[Any, ...]:
    starts, indices = matrix.indptr[:-1].astype(np.int32), matrix.indices.astype(np.int32)
    return matrix.nnz, starts, indices, matrix.data.astype(np.float64)
