"""Opening hours."""

import re
from collections.abc import Mapping
from datetime import date, datetime, time, timedelta

DAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
_DASH = re.compile(r"\s*(?:[-\N{EN DASH}]|\bto\b)\s*")


class Hours:
    """From entries such as `mon-fri = "9:00-12:30, 14:00-17:00"`. Raises ValueError for other forms."""

    def __init__(self, entries: Mapping[str, str]) -> None:
        self._entries = [
            (_days(days), [_span(span) for span in spans.split(",")]) for days, spans in entries.items()
        ]

    def is_open(self, now: datetime) -> bool:
        today = now.date()
        return any(
            _covers(day, start, end, now.replace(tzinfo=None))
            for days, spans in self._entries
            for start, end in spans
            for day in (today, today - timedelta(1))  # Yesterday's hours may run past midnight.
            if day.weekday() in days
        )

    def __str__(self) -> str:
        return ", and ".join(
            " to ".join(dict.fromkeys((DAYS[days[0]], DAYS[days[-1]])))
            + " from "
            + " and ".join(f"{_spoken(start)} to {_spoken(end)}" for start, end in spans)
            for days, spans in self._entries
        )


def _covers(day: date, start: time, end: time, now: datetime) -> bool:
    return datetime.combine(day, start) <= now < datetime.combine(day + timedelta(end <= start), end)


def _days(text: str) -> list[int]:
    names = _DASH.split(text.strip().capitalize())
    ends = [i for name in names for i, day in enumerate(DAYS) if name[2:] and day.startswith(name.title())]
    if len(ends) != len(names) or len(ends) > 2:
        raise ValueError(f'"{text}" is not a day or a range of days, such as sat or mon-fri')
    return [(ends[0] + step) % 7 for step in range((ends[-1] - ends[0]) % 7 + 1)]


def _span(text: str) -> tuple[time, time]:
    try:
        ends = _DASH.split(text.strip().replace("24:00", "0:00"))
        start, end = (datetime.strptime(part, "%H:%M").time() for part in ends)
    except ValueError:
        raise ValueError(f'"{text.strip()}" is not a span of 24-hour times, such as 9:00-17:30') from None
    if time(0) < end <= start < time(12):
        raise ValueError(f'"{text.strip()}" ends before it starts; write 24-hour times, such as 9:00-17:30')
    return start, end


def _spoken(at: time) -> str:
    return f"{at.hour % 12 or 12}{f':{at.minute:02}' if at.minute else ''} {'AM' if at.hour < 12 else 'PM'}"
