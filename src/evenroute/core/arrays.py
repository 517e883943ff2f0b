"""Array types, and the checks that turn a caller's numbers into them."""

import math
import operator
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from evenroute.core.errors import InputError

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
#: An array of a structured dtype.
Records = NDArray[Any]

#: Above this a float no longer holds every whole number.
MAX_MAGNITUDE = 1e15


def as_floats(values: ArrayLike, name: str) -> Floats:
    """A fresh C-ordered copy of `values`."""
    try:
        return np.array(values, dtype=np.float64, order="C")
    except (TypeError, ValueError, OverflowError) as error:
        raise InputError(f"{name} must be numbers, in rows of equal length: {error}") from None


def require(good: Bools, values: Floats, name: str, rule: str) -> None:
    """Refuse the first row of `values` that is not `good` throughout."""
    if not good.all():
        first = np.unravel_index(np.argmin(good), good.shape)
        raise InputError(f"{name} is {values[first]:g}, but must be {rule}.", int(first[0]))


def whole_number(value: Any, name: str, least: int = 0) -> int:
    """`value` as an int. 3.0 will do; 3.5 and True will not."""
    try:
        number = int(value) if isinstance(value, float) and value.is_integer() else value
        if not isinstance(value, bool) and operator.index(number) >= least:
            return operator.index(number)
    except TypeError:
        pass
    raise InputError(f"{name} must be a whole number, {least} or more, not {value!r}.")


def positive_number(value: Any, name: str) -> float:
    """`value` as a finite float above zero."""
    try:
        if not isinstance(value, bool) and 0 < value < math.inf:
            return float(value)
    except (TypeError, ValueError):
        pass
    raise InputError(f"{name} must be a number above 0, not {value!r}.")
