"""What can be booked, with whom and when. Nothing here reads a clock, a store or a calendar.

Hours are times on the wall. Everything else is in seconds since the epoch, so an appointment keeps its real
length when the clocks change.
"""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date, datetime, time, timedelta
from typing import NamedTuple, TypeAlias
from zoneinfo import ZoneInfo

from voice_agent.dialogue.hours import Hours

CODE_DIGITS = 6
"""Of the code that a booking gets."""
Period: TypeAlias = tuple[datetime, datetime]
"""On the wall clock."""
DayRange: TypeAlias = tuple[date, date]
"""Both ends are included."""


class Busy(NamedTuple):
    start: float
    end: float
    staff: str | None
    """None for everyone."""

    def blocks(self, staff: str, start: float, end: float) -> bool:
        return self.staff in (None, staff) and self.start < end and start < self.end


@dataclass(frozen=True)
class WantedTime:
    """A time for a booking."""

    wall: datetime
    staff: str | None = None
    """None for anyone who does the service."""
    now: float | None = None
    """When a caller asked. Staff give none, and are then held to neither hours nor notice."""
    avoided: Collection[str] = ()
    """Whom the caller does not want."""


@dataclass(frozen=True)
class Service:
    minutes: int
    staff: tuple[str, ...]


@dataclass(frozen=True)
class Person:
    hours: Hours | None = None
    """Within the opening hours. By default, all of them."""
    breaks: tuple[tuple[time, time], ...] = ()
    away: tuple[DayRange, ...] = ()
    calendar: str | None = None


@dataclass(frozen=True)
class Rota:
    services: Mapping[str, Service]
    staff: Mapping[str, Person]
    """A diary that names nobody has one person, whose name is empty."""
    hours: Hours | None
    zone: ZoneInfo | None = None
    """By default the machine's."""
    notice_hours: float = 0
    days_ahead: int = 90
    step_minutes: int = 15
    calendar: str | None = None
    """It holds the bookings of those who have none of their own, and its other events stop everyone."""

    def free(
        self, service: str, staff: Iterable[str], day: date, now: float, busy: Sequence[Busy]
    ) -> dict[time, list[str]]:
        """The times at which the service can start on that day, in order, and who of `staff` is free."""
        if not self.is_bookable(day, now):
            return {}
        seconds, earliest = self.services[service].minutes * 60, now + self.notice_hours * 3600
        found: dict[time, list[str]] = {}
        for name in staff:
            own = [other for other in busy if other.staff in (None, name)]
            for wall, start, closing in self._starts(self.staff[name], day):
                end = start + seconds
                if earliest <= start and end <= closing and not any(b.blocks(name, start, end) for b in own):
                    found.setdefault(wall, []).append(name)
        return dict(sorted(found.items()))

    def without_calendars(self) -> "Rota":
        staff = {name: replace(person, calendar=None) for name, person in self.staff.items()}
        return replace(self, staff=staff, calendar=None)

    def is_bookable(self, day: date, now: float) -> bool:
        return 0 <= (day - self.wall(now).date()).days <= self.days_ahead

    def shifts(self, person: Person, day: date) -> list[Period]:
        """When someone works, counting a night's shift under the day on which it begins."""
        if any(first <= day <= last for first, last in person.away):
            return []
        spans, *limits = [_on(day, hours.spans(day)) for hours in (self.hours, person.hours) if hours]
        for limit in limits:
            spans = [(max(a, c), min(b, d)) for a, b in spans for c, d in limit]
        return without(spans, _on(day, person.breaks) + _on(day + timedelta(1), person.breaks))

    def instant(self, wall: datetime) -> float:
        """Of a time that the clocks show twice, the first."""
        return wall.replace(tzinfo=self.zone).timestamp()

    def wall(self, instant: float) -> datetime:
        return datetime.fromtimestamp(instant, self.zone).replace(tzinfo=None)

    def exists(self, wall: datetime) -> bool:
        """False in the hour that the clocks skip."""
        return self.wall(self.instant(wall)) == wall

    def midnight(self, day: date) -> float:
        return self.instant(datetime.combine(day, time()))

    def _starts(self, person: Person, day: date) -> Iterator[tuple[time, float, float]]:
        """Each possible start on the wall and as an instant, with the end of its shift."""
        step = timedelta(minutes=self.step_minutes)
        shifts = [shift for offset in (-1, 0, 1) for shift in self.shifts(person, day + timedelta(offset))]
        for wall, end in _joined(shifts):
            closing = self._closing(end)
            while wall < end and wall.date() <= day:
                if wall.date() == day and self.exists(wall):
                    yield wall.time(), self.instant(wall), closing
                wall += step

    def _closing(self, wall: datetime) -> float:
        """A shift that is to end in the skipped hour ends as the clocks jump."""
        while not self.exists(wall):
            wall += timedelta(minutes=1)
        return self.instant(wall)


def without(spans: Iterable[Period], holes: Iterable[Period]) -> list[Period]:
    left = [(a, b) for a, b in spans if a < b]
    for first, last in holes:
        parts = [part for a, b in left for part in ((a, min(b, first)), (max(a, last), b))]
        left = [(a, b) for a, b in parts if a < b]
    return sorted(left)


def _on(day: date, spans: Iterable[tuple[time, time]]) -> list[Period]:
    return [
        (datetime.combine(day, start), datetime.combine(day + timedelta(1) if end <= start else day, end))
        for start, end in spans
    ]


def _joined(spans: Iterable[Period]) -> list[Period]:
    """Shifts that touch are one, so an appointment can run across the join."""
    joined: list[Period] = []
    for start, end in sorted(spans):
        if joined and start <= joined[-1][1]:
            joined[-1] = (joined[-1][0], max(joined[-1][1], end))
        else:
            joined.append((start, end))
    return joined
