"""Reads the `[diary]` section, and the owner's spreadsheets of services and staff."""

import re
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any, TypeVar
from zoneinfo import ZoneInfo

from voice_agent.agent.diary_spec import DiarySpec, PersonSpec, ServiceSpec
from voice_agent.connectors.diary.rota import Person, Rota, Service
from voice_agent.dialogue.hours import DAYS, Hours
from voice_agent.errors import InputError
from voice_agent.files import validate
from voice_agent.slots.money import CURRENCY_NAMES
from voice_agent.tables import read_table, refuse_errors

T = TypeVar("T")
MOST_ROWS = 500
COLUMNS = {
    "minutes": ("minutes", "mins", "length", "duration", "time", "length_minutes", "duration_minutes",
                "length_mins", "duration_mins", "length_min", "duration_min"),
    "staff": ("staff", "who", "with", "done_by", "provider", "providers"),
    "services": ("services", "service", "does", "treatments"),
    "also_called": ("also_called", "synonyms"),
    "price": ("price", "cost", "fee", "price_dollars", "price_pounds", "price_euros"),
    "breaks": ("breaks", "break", "lunch"),
    "away": ("away", "holidays", "leave", "vacation"),
    "calendar": ("calendar",),
}  # fmt: skip
"""What a key's column may be called."""
_OFF = ("", "-", "off", "closed", "n/a", "no")


def read_services(path: Path) -> dict[str, ServiceSpec]:
    return _read(path, ("service", "treatment", "name"), ServiceSpec, lambda cells: {})


def read_staff(path: Path) -> dict[str, PersonSpec]:
    return _read(path, ("name", "staff", "person"), PersonSpec, lambda cells: {"hours": _hours(cells)})


def with_sheets(diary: DiarySpec, folder: Path) -> tuple[dict[str, ServiceSpec], dict[str, PersonSpec]]:
    services = read_services(folder / diary.services) if isinstance(diary.services, str) else diary.services
    return services, read_staff(folder / diary.staff) if isinstance(diary.staff, str) else diary.staff


def build_rota(
    diary: DiarySpec,
    services: Mapping[str, ServiceSpec],
    staff: Mapping[str, PersonSpec],
    hours: Hours | None,
    zone: ZoneInfo | None,
) -> Rota:
    """Raises ValueError."""
    named = [name for service in services.values() for name in service.staff]
    staff = staff or dict.fromkeys(named or [""], PersonSpec())
    pairs = {(s, _among(name, staff, f"the staff of {s}")) for s in services for name in services[s].staff}
    pairs |= {(_among(s, services, f"the services of {n}"), n) for n in staff for s in staff[n].services}
    offered, people = {}, {}
    for service, spec in services.items():
        able = [n for n in staff if (service, n) in pairs or not (spec.staff or staff[n].services)]
        if not able:
            raise ValueError(f'nobody does "{service}"; name its staff')
        offered[service] = Service(spec.minutes, tuple(able))
    for name, person in staff.items():
        if not (person.hours or hours):
            raise ValueError('needs `hours` at the top of the file, such as hours.mon-fri = "9:00-17:00"')
        own = Hours(person.hours) if person.hours else None
        people[name] = Person(
            own, diary.breaks + person.breaks, diary.holidays + person.away, person.calendar
        )
    return Rota(
        offered, people, hours, zone, notice_hours=diary.notice_hours, days_ahead=diary.days_ahead,
        step_minutes=diary.step_minutes, calendar=diary.calendar,
    )  # fmt: skip


def _among(name: str, known: Iterable[str], where: str) -> str:
    def key(text: str) -> list[str]:
        return ["doctor" if word == "dr" else word for word in re.findall(r"\w+", text.casefold())]

    if found := [other for other in known if key(other) == key(name)]:
        return found[0]
    raise ValueError(f'{where}: "{name}" is not one of {", ".join(known)}')


def _read(
    path: Path, titles: tuple[str, ...], kind: type[T], more: Callable[[Mapping[str, str]], dict[str, Any]]
) -> dict[str, T]:
    """Each row by its name, which is in the first column that has one of the `titles`."""
    rows = read_table(path, *([title] for title in titles), most_rows=MOST_ROWS)
    if not rows:
        raise InputError(f"{path}: has no rows under its header")
    refuse_errors(rows, rows[0].cells)
    title = next(title for title in titles if title in rows[0].cells)
    found: dict[str, T] = {}
    for row in rows:
        cells, name = row.cells, row.cells[title]
        is_name = any(map(str.isalnum, name))
        if not is_name or name.casefold() in map(str.casefold, found):
            raise row.fault(title, "is on an earlier line too" if is_name else "is not a name")
        given = {
            key: cell_for(key, cells, column)
            for key, columns in COLUMNS.items()
            for column in reversed(columns)
            if key in kind.__annotations__
            and column != title
            and cells.get(column, "").casefold() not in _OFF
        }
        found[name] = validate(kind, given | more(cells), f"{row.place}, line {row.line}")
    return found


def cell_for(key: str, cells: Mapping[str, str], column: str) -> str:
    """The currency of a header such as `Price ($)` goes into its cells."""
    cell = cells[column]
    bare_price = key == "price" and cell[:1].isdigit()
    return CURRENCY_NAMES.get(column.rpartition("_")[2], "") + cell if bare_price else cell


def _hours(cells: Mapping[str, str]) -> dict[str, str] | str:
    """From a column for each weekday, or from `days` and `hours`, or from `hours` alone."""
    daily = {
        day: cell
        for day in DAYS
        for column, cell in cells.items()
        if column[2:] and day.lower().startswith(column)
    }
    if daily:
        return {day: "closed" if cell.casefold() in _OFF else cell for day, cell in daily.items()}
    hours = cells.get("hours", "") or "-".join(filter(None, (cells.get("start"), cells.get("end"))))
    return f"{cells.get('days', '')} {hours}".strip()
