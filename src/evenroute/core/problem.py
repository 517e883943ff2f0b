"""A validated, immutable routing problem."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import ArrayLike

from evenroute.core.arrays import (
    MAX_MAGNITUDE,
    Bools,
    Floats,
    Ints,
    as_floats,
    require,
    whole_number,
)
from evenroute.core.errors import InputError
from evenroute.core.travel import Metric, Travel
from evenroute.core.vehicle import Vehicle

MAX_VEHICLES = 2_000
DEFAULT_SPEED_KMH = 30.0
#: A load may pass its capacity by this share, so that 0.1 + 0.2 fits into 0.3.
LOAD_TOLERANCE = 1e-11


@dataclass(frozen=True, eq=False, init=False, repr=False)
class Problem:
    """Stops, and the fleet that serves them.

    A row where some vehicle starts or ends is a depot; every other row is a stop.

    Args:
        coords: (n, 2) planar positions, measured by `metric`.
        latlon: (n, 2) degrees. Lengths are then minutes along great circles.
        matrix: (n, n) costs, inf where there is no road. Positions beside it are only drawn.
        vehicles: a count of like vehicles, or a list of `Vehicle`.
        capacity, max_stops, speed: as in `Vehicle`, for a fleet given as a count.
        ids: a distinct name for each row; the row numbers by default.
        demand: one number for all stops, one per row, or (n, d) for d kinds of load.
        service: time spent at a stop: one number for all, or one per row.
        allowed: {row: vehicles that may serve it, by index or name}. Other rows take any.

    Demand and service time count at stops only, not at depots.
    """

    travel: Travel
    vehicles: tuple[Vehicle, ...]
    ids: tuple[str | int, ...]
    #: The rows that are not depots, ascending.
    stops: Ints
    #: (n, d), zero at depots.
    demand: Floats
    #: (n,), zero at depots.
    service: Floats
    #: (vehicles, d), inf where there is no limit.
    capacity: Floats
    #: (vehicles,): the length that one unit of travel cost adds to each vehicle's route.
    pace: Floats
    #: (n, vehicles): who may serve which row. `None` if anyone may serve any.
    allowed: Bools | None

    def __init__(
        self,
        coords: ArrayLike | None = None,
        *,
        latlon: ArrayLike | None = None,
        matrix: ArrayLike | None = None,
        metric: Metric = "exact",
        vehicles: int | Sequence[Vehicle] = 5,
        capacity: float | Sequence[float] | None = None,
        max_stops: int | None = None,
        speed: float | None = None,
        ids: Iterable[str | int] | None = None,
        demand: ArrayLike | None = None,
        service: ArrayLike | None = None,
        allowed: Mapping[int, Iterable[int | str]] | None = None,
    ) -> None:
        travel = Travel.checked(coords, latlon, matrix, metric)
        fleet = _fleet(vehicles, Vehicle("", capacity=capacity, max_stops=max_stops, speed=speed))
        is_stop = _stop_mask(fleet, len(travel))
        loads = _per_stop(demand, "demand", is_stop, max_ndim=2).reshape(len(travel), -1)
        unit, usual = (60.0, DEFAULT_SPEED_KMH) if travel.great_circles else (1.0, 1.0)
        fields = {
            "travel": travel,
            "vehicles": fleet,
            "ids": _ids(ids, len(travel)),
            "stops": np.flatnonzero(is_stop),
            "demand": loads,
            "service": _per_stop(service, "service", is_stop, max_ndim=1),
            "capacity": np.array([_capacity(vehicle, loads.shape[1]) for vehicle in fleet]),
            "pace": np.array([unit / (vehicle.speed or usual) for vehicle in fleet]),
            "allowed": _allowed(allowed, fleet, is_stop) if allowed else None,
        }
        for name, value in fields.items():
            if isinstance(value, np.ndarray):
                value.flags.writeable = False
            object.__setattr__(self, name, value)

    def __repr__(self) -> str:
        return f"<Problem: {len(self.stops)} stops, {len(self.vehicles)} vehicles>"

    @property
    def unit(self) -> str:
        """The unit of route lengths: "min" with latitude and longitude, else unknown ("")."""
        return "min" if self.travel.great_circles else ""

    def without(self, stops: Iterable[int]) -> "Problem":
        """The same problem with these stops taken out, and the other rows numbered anew."""
        kept = np.setdiff1d(np.arange(len(self.ids)), list(stops))
        row = {int(old): new for new, old in enumerate(kept)}
        travel, allowed = self.travel, self.allowed
        return Problem(
            None if travel.coords is None else travel.coords[kept],
            latlon=None if travel.latlon is None else travel.latlon[kept],
            matrix=None if travel.matrix is None else travel.matrix[np.ix_(kept, kept)],
            metric=travel.metric,
            vehicles=[
                replace(v, start=row[v.start], end=None if v.end is None else row[v.end])
                for v in self.vehicles
            ],
            ids=[self.ids[old] for old in row],
            demand=self.demand[kept],
            service=self.service[kept],
            allowed=None
            if allowed is None
            else {
                new: np.flatnonzero(allowed[old]).tolist()
                for old, new in row.items()
                if not allowed[old].all()
            },
        )

    def name_rows(self, rows: Iterable[int], most: int = 10) -> str:
        """`rows` by their ids, for a message: "stop 7", "stops 7, 9 and 31 more"."""
        names = [str(self.ids[row]) for row in rows]
        more = f" and {len(names) - most:,} more" if len(names) > most else ""
        return f"{'stop' if len(names) == 1 else 'stops'} {', '.join(names[:most])}{more}"


def _fleet(vehicles: int | Sequence[Vehicle], model: Vehicle) -> tuple[Vehicle, ...]:
    count = len(vehicles) if isinstance(vehicles, Sequence) else vehicles
    if (count := whole_number(count, "The number of vehicles", 1)) > MAX_VEHICLES:
        raise InputError(f"{count:,} vehicles are more than the limit of {MAX_VEHICLES:,}.")
    if not isinstance(vehicles, Sequence):
        return tuple(replace(model, name=str(k + 1)) for k in range(count))
    if not all(isinstance(vehicle, Vehicle) for vehicle in vehicles):
        raise InputError("vehicles must be a count, or a list of Vehicle.")
    if model != Vehicle(""):
        raise InputError("With a list of vehicles, set capacity, max_stops and speed on each.")
    name, uses = Counter(vehicle.name for vehicle in vehicles).most_common(1)[0]
    if uses > 1:
        raise InputError(f'{uses} vehicles are named "{name}". Give each its own name.')
    return tuple(vehicles)


def _stop_mask(fleet: tuple[Vehicle, ...], rows: int) -> Bools:
    is_stop = np.ones(rows, np.bool_)
    for vehicle in fleet:
        for row in {vehicle.start, vehicle.start if vehicle.end is None else vehicle.end}:
            if row >= rows:
                raise InputError(
                    f'Vehicle "{vehicle.name}" starts or ends at row {row}, '
                    f"but the last row is {rows - 1}."
                )
            is_stop[row] = False
    return is_stop


def _ids(ids: Iterable[str | int] | None, rows: int) -> tuple[str | int, ...]:
    if ids is None:
        return tuple(range(rows))
    names = tuple(int(i) if isinstance(i, int | np.integer) else str(i) for i in ids)
    if len(names) != rows:
        raise InputError(f"There are {len(names)} ids for {rows} rows.")
    seen = set()
    for row, name in enumerate(map(str, names)):
        if name in seen:
            raise InputError(f'the id "{name}" is used twice. Give each row its own id.', row)
        seen.add(name)
    return names


def _per_stop(values: ArrayLike | None, name: str, is_stop: Bools, max_ndim: int) -> Floats:
    array = as_floats(0.0 if values is None else values, name)
    if array.ndim == 0:
        if not 0 <= array <= MAX_MAGNITUDE:
            raise InputError(f"{name} is {array:g}, but must be between 0 and 1e15.")
        array = np.full(len(is_stop), array)
    if array.ndim > max_ndim or len(array) != len(is_stop) or not array.size:
        raise InputError(
            f"{name} needs a value for each of the {len(is_stop)} rows, depots included, "
            f"but has shape {array.shape}."
        )
    require((array >= 0) & (array <= MAX_MAGNITUDE), array, name, "between 0 and 1e15")
    array[~is_stop] = 0.0
    return array


def _capacity(vehicle: Vehicle, kinds: int) -> Floats:
    if vehicle.capacity is None:
        return np.full(kinds, np.inf)
    capacity = np.array(vehicle.capacity, np.float64, ndmin=1)
    if len(capacity) != kinds:
        raise InputError(
            f'Vehicle "{vehicle.name}" has {len(capacity)} capacities, '
            f"but demand has {kinds} columns."
        )
    return capacity


def _allowed(
    allowed: Mapping[int, Iterable[int | str]], fleet: tuple[Vehicle, ...], is_stop: Bools
) -> Bools:
    index: dict[int | str, int] = {vehicle.name: k for k, vehicle in enumerate(fleet)}
    index.update({k: k for k in range(len(fleet))})
    mask = np.ones((len(is_stop), len(fleet)), np.bool_)
    for key, vehicles in allowed.items():
        row = whole_number(key, "A row in allowed")
        if row >= len(is_stop) or not is_stop[row]:
            raise InputError(f"allowed names row {row}, which is not a stop.")
        if isinstance(vehicles, str) or not isinstance(vehicles, Iterable):
            raise InputError(f"allowed needs a list of vehicles, not {vehicles!r}.", row)
        mask[row] = False
        for vehicle in vehicles:
            if vehicle not in index:
                raise InputError(
                    f"the allowed vehicle {vehicle!r} is not in the fleet. "
                    f"Give a name, or an index from 0 to {len(fleet) - 1}.",
                    row,
                )
            mask[row, index[vehicle]] = True
    return mask
