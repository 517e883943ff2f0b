"""What a reader found in a file, before the caller's settings make a problem of it."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from evenroute.core.arrays import Floats
from evenroute.core.travel import Metric


@dataclass
class Contents:
    """The arguments of `Problem` that a file gives; `None` where it is silent."""

    #: The file's line for each row.
    lines: Sequence[int]
    coords: Floats | None = None
    latlon: Floats | None = None
    matrix: Floats | None = None
    metric: Metric = "exact"
    ids: Sequence[str | int] | None = None
    demand: Floats | None = None
    service: Floats | None = None
    #: {row: vehicle numbers, counting from 1}
    allowed: dict[int, list[int]] = field(default_factory=dict)
    depot: int = 0
    vehicles: int | None = None
    capacity: float | None = None
    #: What was assumed or left unused, a sentence each.
    notes: list[str] = field(default_factory=list)

    def digest(self) -> str:
        """A hash of what the file says, which saving it in another style does not change."""
        ids = None if self.ids is None else list(self.ids)
        facts = [self.metric, ids, self.allowed, self.depot, self.vehicles, self.capacity]
        digest = hashlib.sha256(json.dumps(facts).encode())
        for array in (self.coords, self.latlon, self.matrix, self.demand, self.service):
            digest.update(b"|" if array is None else np.ascontiguousarray(array, "<f8").data)
        return f"sha256:{digest.hexdigest()}"
