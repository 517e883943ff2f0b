"""What the columns of a table of stops mean, going by their headings."""

import difflib
import re
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from evenroute.core.errors import InputError
from evenroute.formats.files import quoted

#: For each role, its headings without spaces or case. Those before a "|" win over those after.
_HEADINGS = {
    "id": "id | stopid | orderid | customerid locationid nodeid custno | name "
    "| stop stopname | customer customername | location locationname | label node",
    "lat": "lat latitude breitengrad latitud",
    "lon": "lon lng long longitude langengrad longitud",
    "x": "x xcoord xcoordinate coordx easting",
    "y": "y ycoord ycoordinate coordy northing",
    "position": "latlon latlng latlong latitudelongitude",
    "demand": "demand demands | load quantity qty weight volume parcels packages pallets",
    "service": "service servicetime serviceduration servicetimes | duration stoptime dwelltime",
    "allowed": "allowed allowedvehicles allowedvehicle | vehicle vehicles",
    "depot": "depot isdepot",
    "kind": "type kind role stoptype",
}
_ROLES = {
    heading: (role, rank)
    for role, ranks in _HEADINGS.items()
    for rank, headings in enumerate(ranks.split("|"))
    for heading in headings.split()
}
_UNSUPPORTED = {
    "time windows": r".*window.*|tw(start|end|from|to|open|close|early|late|\d)?|"
    r"(earliest|latest|deadline|timeslot).*|(ready|due)(time|date|by)?|"
    r"(opens?|opening|closes?|closing)(time|hours|at)?|(start|end|from|to)time|"
    r"time(from|to|start|end)|notbefore|notafter|deliver(by|before|after)|releasetime",
    "skills": r"(required)?skills?(required)?",
    "priorities": r"priority|priorities|prio|prize|penalty",
    "pickups": r"pickups?(demand|quantity|amount|id|index|lat|lon)?|backhaul",
    "forbidden vehicles": r"(forbidden|excluded)(vehicles?)?",
    "capacities per row (set one for the fleet)": r"(vehicle)?capacity",
    "shifts": r"maxshift|shift(start|end)",
}
MINUTES_IN = {
    **dict.fromkeys(["s", "sec", "secs", "second", "seconds"], 1 / 60),
    **dict.fromkeys(["min", "mins", "minute", "minutes"], 1.0),
    **dict.fromkeys(["h", "hr", "hrs", "hour", "hours"], 60.0),
}
_UNITS = {*MINUTES_IN, "kg", "lb", "lbs", "t", "l", "m3", "units", "m", "km", "deg", "degrees"}


@dataclass(frozen=True)
class Column:
    """A heading taken apart: "Service time (min)" has the key "servicetime" and the unit "min"."""

    index: int
    heading: str
    key: str
    unit: str

    @classmethod
    def of(cls, index: int, heading: str) -> "Column":
        text = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", unicodedata.normalize("NFKD", heading[:200]))
        name, *bracketed = re.split(r"[(\[]", re.sub("[\u0300-\u036f]", "", text).casefold())
        words = re.findall(r"[^\W_]+", name)
        unit = re.sub(r"^in |\W", "", bracketed[0]) if bracketed else ""
        if not unit and len(words) > 1 and words[-1] in _UNITS:
            unit = words.pop()
            words = words[:-1] if words[-1] == "in" else words
        return cls(index, heading, "".join(words), unit)

    @property
    def unsupported_rule(self) -> str | None:
        """The rule that this column states, if the solver cannot keep it."""
        keys = (self.key, self.key + self.unit)
        for rule, pattern in _UNSUPPORTED.items():
            if any(re.fullmatch(pattern, key) for key in keys):
                return rule
        return None

    def describe_unused(self, missing_roles: set[str]) -> str:
        """The heading, with the one that it may be a misspelling of."""
        if not self.heading:
            return f"column {self.index + 1} (no heading)"
        known = [heading for heading, (role, _) in _ROLES.items() if role in missing_roles]
        close = difflib.get_close_matches(self.key, known, n=1, cutoff=0.78)
        close += [role for role in sorted(missing_roles) if role in self.key]
        hint = f' (did you mean "{_ROLES[close[0]][0]}"?)' if close else ""
        return quoted(self.heading) + hint


def is_header(cells: Sequence[str]) -> bool:
    """Whether a row names the columns of a position."""
    if sum(len(cell) == 1 and cell.isalpha() for cell in cells) > 10:
        return False  # A matrix whose places are lettered has an X and a Y too.
    roles = {role for role, _, _ in _known(cells)}
    return roles >= {"lat", "lon"} or roles >= {"x", "y"} or "position" in roles


def assign_roles(cells: Sequence[str]) -> dict[str, Column]:
    """The column for each role that the header has, with one kind of position only."""
    best: dict[str, tuple[int, Column]] = {}
    for role, rank, column in sorted(_known(cells), key=lambda known: known[1]):
        best_rank, rival = best.setdefault(role, (rank, column))
        is_tie = rival is not column and rank == best_rank
        if is_tie and (role not in ("id", "kind") or rival.key == column.key):
            raise InputError(
                f"the columns {quoted(rival.heading)} and {quoted(column.heading)} could both "
                f'be the {role}. Call the one that counts "{role}", and rename the other.'
            )
    positions = [{"lat", "lon"}, {"position"}, {"x", "y"}]
    positions.remove(next(roles for roles in positions if roles <= best.keys()))
    spare = set().union(*positions)
    return {role: column for role, (_, column) in best.items() if role not in spare}


def _known(cells: Sequence[str]) -> Iterator[tuple[str, int, Column]]:
    for index, cell in enumerate(cells):
        if not cell[:1].isdigit() and (column := Column.of(index, cell)).key in _ROLES:
            yield (*_ROLES[column.key], column)
