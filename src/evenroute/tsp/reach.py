"""The quick proof that missing roads leave no tour: some row cannot be reached, or left."""

import numpy as np

from evenroute.core.arrays import Bools
from evenroute.core.errors import InputError
from evenroute.core.travel import Travel


def refuse_unreachable(travel: Travel) -> None:
    """Raise an error that names a row with no way from the first row, or none back to it."""
    if travel.matrix is None or (roads := np.isfinite(travel.matrix)).all():
        return
    for table, fault in (
        (roads, "to it from the first row"),
        (roads.T, "from it to the first row"),
    ):
        if not (reached := _reached(table)).all():
            raise InputError(f"no roads lead {fault}, so there is no tour.", int(reached.argmin()))


def _reached(roads: Bools) -> Bools:
    reached: Bools = np.arange(len(roads)) == 0
    fresh = reached.copy()
    while fresh.any():
        fresh = roads[fresh].any(axis=0) & ~reached
        reached |= fresh
    return reached
