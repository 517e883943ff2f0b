"""One vehicle of a fleet."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass

from evenroute.core.arrays import as_floats, positive_number, whole_number
from evenroute.core.errors import InputError


@dataclass(frozen=True)
class Vehicle:
    """A vehicle and its limits; `None` is no limit.

    `capacity` is a number, or one number per column of the problem's `demand`. `start` and `end`
    are rows, and `end=None` ends the route at its last stop. `speed` divides travel costs: it is
    km/h over great circles (30 by default) and a plain factor otherwise (1 by default).
    """

    name: str
    _: KW_ONLY
    capacity: float | Sequence[float] | None = None
    max_stops: int | None = None
    start: int = 0
    end: int | None = 0
    speed: float | None = None

    def __post_init__(self) -> None:
        clean: dict[str, object] = {"name": str(self.name)}
        clean["start"] = whole_number(self.start, "start")
        if self.end is not None:
            clean["end"] = whole_number(self.end, "end")
        if self.max_stops is not None:
            clean["max_stops"] = whole_number(self.max_stops, "max_stops")
        if self.speed is not None:
            clean["speed"] = positive_number(self.speed, "speed")
        if self.capacity is not None:
            capacity = as_floats(self.capacity, "capacity")
            if capacity.ndim > 1 or not (capacity >= 0).all():
                raise InputError(f"capacity must be 0 or more, not {self.capacity!r}.")
            clean["capacity"] = tuple(capacity.tolist()) if capacity.ndim else float(capacity)
        for field, value in clean.items():
            object.__setattr__(self, field, value)
