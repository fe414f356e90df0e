"""The `[diary]` section of an agent's file. A value may be written as it would be in a spreadsheet's cell."""

import re
from collections.abc import Callable
from datetime import date, time
from typing import Annotated, Any, Literal, TypeAlias
from urllib.parse import urlsplit

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    TypeAdapter,
    ValidationInfo,
    field_validator,
)

from voice_agent.dialogue.hours import Hours, read_span
from voice_agent.tables import read_day

EARLIEST_HOUR = 5
_BARE_SPAN = re.compile(
    r"(?<![\d:.])(\d\d?)(?:[:.](\d\d))? ?(?:[-\N{EN DASH}]|to) ?(\d\d?)(?:[:.](\d\d))?(?= ?,|$)"
)
_COMMA = r",(?! ?\d{4}(?![-/.\d]))"
"""But not the one before the year in `Aug 3, 2027`."""
_LENGTH = re.compile(
    r"(?:(\d+(?:\.\d+)?) ?(?:h|hrs?|hours?)\.? ?)?(?:(\d+)(?:\.0+)? ?(?:m|mins?|minutes?)?\.?)?"
)
_DAYS_AND_TIMES = re.compile(
    r"([^\d]*?)[\s:]*((?:\d[\d:.\s,\N{EN DASH}-]*|[ap]m\b[\s,\N{EN DASH}-]*|to\s)+|$)[;\s]*", re.I
)


def _minutes(given: object) -> object:
    if not isinstance(given, str):
        return given
    if clock := re.fullmatch(r"(\d\d?):(\d\d)(:00)?", given):
        return 60 * int(clock[1]) + int(clock[2])
    if not (length := _LENGTH.fullmatch(given.lower())):
        raise ValueError(f'"{given}" is not a length, such as 45, 1:30 or 2 hours')
    return round(60 * float(length[1] or 0)) + int(length[2] or 0)


def _days(given: object) -> tuple[date, date]:
    days = [read_day(day) for day in re.split(r"\s+(?:to|-)\s+|\N{EN DASH}", str(given))]
    if len(days) > 2 or days[0] > days[-1]:
        raise ValueError(f'"{given}" is not a run of days, such as 2027-08-02 to 2027-08-13')
    return days[0], days[-1]


def _several(read: Callable[[Any], object]) -> BeforeValidator:
    """A list, or one text with `;` or `,` between its parts."""

    def parts(given: object) -> list[object]:
        if isinstance(given, str):
            given = [
                part.strip() for part in re.split(";" if ";" in given else _COMMA, given) if part.strip()
            ]
        return [read(part) for part in (given if isinstance(given, list | tuple) else [given])]

    return BeforeValidator(parts)


def _on_the_clock(span: re.Match[str]) -> str:
    """On a staff sheet `9-5` and `1-5` are by day. With a leading zero, it is the 24-hour clock."""
    start, end = int(span[1]), int(span[3])
    if start < EARLIEST_HOUR and span[1][0] != "0":
        start += 12
    if end < start < end + 12 and span[3][0] != "0":
        end += 12
    return f"{start}:{span[2] or '00'}-{end}:{span[4] or '00'}"


def _week(given: object) -> object:
    """`Mon, Wed 9:00-13:00; Fri` is a table of hours too. Days alone are whole, and times alone are daily."""
    if not isinstance(given, str):
        return given
    return {
        day.strip(): times.strip(" ,") or "0:00-24:00"
        for days, times in _DAYS_AND_TIMES.findall(given)
        if days or times
        for day in re.split(r"[,;/&]|\band\b", days or "mon-sun")
        if day.strip()
    }


def _checked(week: dict[str, str]) -> dict[str, str]:
    week = {days: _BARE_SPAN.sub(_on_the_clock, times) for days, times in week.items()}
    Hours(week)
    return week


def _calendar(address: str) -> str:
    parts = urlsplit(address)
    if parts.password is not None:
        raise ValueError("others can see a password there; put it in VOICE_AGENT_CALENDAR_PASSWORD")
    if parts.scheme not in ("http", "https") or not parts.hostname:
        raise ValueError("write it as https://USER@HOST/PATH/")
    return address


Names: TypeAlias = Annotated[tuple[str, ...], _several(lambda name: name)]
Breaks: TypeAlias = Annotated[
    tuple[tuple[time, time], ...], _several(lambda span: read_span(_BARE_SPAN.sub(_on_the_clock, str(span))))
]
Holidays: TypeAlias = Annotated[tuple[tuple[date, date], ...], _several(_days)]
CalendarAddress: TypeAlias = Annotated[str, AfterValidator(_calendar)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class ServiceSpec(_Section):
    minutes: Annotated[int, BeforeValidator(_minutes), Field(ge=5, le=720)]
    staff: Names = ()
    """Who does it. By default, all who do not list their own services."""
    also_called: Names = ()
    price: str = ""


class PersonSpec(_Section):
    services: Names = ()
    hours: Annotated[dict[str, str], BeforeValidator(_week), AfterValidator(_checked)] = {}
    breaks: Breaks = ()
    away: Holidays = ()
    also_called: Names = ()
    calendar: CalendarAddress | None = None


class DiarySpec(_Section):
    services: dict[str, ServiceSpec] | str
    """Or the path of a spreadsheet, as for `staff`."""
    staff: dict[str, PersonSpec] | str = {}
    breaks: Breaks = ()
    holidays: Holidays = ()
    notice_hours: float = Field(1, ge=0, le=24 * 365)
    days_ahead: int = Field(90, ge=0, le=730)
    step_minutes: int = Field(15, ge=5, le=720)
    proof: Literal["dob", "code"] = "dob"
    """What a caller must know, beside its phone number, to hear or change a booking."""
    calendar: CalendarAddress | None = None

    @property
    def sheets(self) -> list[str]:
        return [given for given in (self.services, self.staff) if isinstance(given, str)]

    @field_validator("services", "staff", mode="plain")
    @classmethod
    def _sheet_or_table(cls, given: object, info: ValidationInfo) -> object:
        """Settled here, as a fault in a union would be reported once for each of its kinds."""
        if isinstance(given, str):
            return given
        if info.field_name == "staff":
            named = {name: {} for name in given} if isinstance(given, list) else given
            return TypeAdapter(dict[str, PersonSpec]).validate_python(named)
        if not (given and isinstance(given, dict)):
            raise ValueError("name a spreadsheet, or give each its minutes: services.haircut = 30")
        full = {name: v if isinstance(v, dict) else {"minutes": v} for name, v in given.items()}
        return TypeAdapter(dict[str, ServiceSpec]).validate_python(full)
