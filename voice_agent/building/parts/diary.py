"""A diary, from sheets of services and staff, and the opening hours."""

from collections.abc import Mapping, Sequence
from dataclasses import replace

from voice_agent.agent.diary_spec import PersonSpec
from voice_agent.agent.rota import COLUMNS, cell_for
from voice_agent.building.draft import Copy, Draft
from voice_agent.building.sheets import OPENS, PERSON, SERVICE, Source, find
from voice_agent.errors import InputError
from voice_agent.files import validate
from voice_agent.tables import Row

USUAL_HOURS = {"mon-fri": "9:00-17:00"}
_SERVICES = {
    "staff": "|".join([*COLUMNS["staff"], PERSON, r"\w+_by|who_\w+"]),
    "price": r"price\w*|cost\w*|fee\w*",
}
_STAFF = {
    "services": "|".join([*COLUMNS["services"], SERVICE, r"(services|treatments)_\w+|can_do"]),
    "hours": r"hours|(work|working|usual)_hours|hours_\w+|availability|schedule|shift",
    "days": "days|(work|working)_days|days_(worked|working|in)|works",
    "start": r"start\w*|from",
    "end": r"end\w*|finish\w*|to|until",
    "away": "|".join([*COLUMNS["away"], "holiday|annual_leave|time_off"]),
}
_CLOSED = ("", "-", "closed", "off", "n/a")


def add_diary(draft: Draft, services: Sequence[Source], staff: Sequence[Source]) -> None:
    if not services:
        raise InputError(
            f"{staff[0].place}: a diary needs a sheet of services too, with the columns service and minutes. "
            "For a staff directory, add --transfer 'sip:{extension}@host'"
        )
    offered = _copy(services, ("service", "minutes"), _SERVICES)
    draft.copies["services.csv"] = offered
    diary = {"services": "services.csv"}
    if staff:
        draft.copies["staff.csv"] = _copy(staff, ("name",), _STAFF)
        diary["staff"] = "staff.csv"
    draft.add({"diary": diary | {"notice_hours": 1}})
    people = draft.copies["staff.csv"].rows if staff else []
    draft.notes.append(f"A diary. Services: {len(offered.rows)}, staff: {len(people) or 'none listed'}.")
    if "hours" not in draft.spec and not (people and all(map(_has_hours, people))):
        draft.add({"hours": USUAL_HOURS})
        draft.notes.append(
            "No opening hours were given, so they are Monday to Friday, 9 to 5. Check [hours]."
        )


def add_hours(draft: Draft, sources: Sequence[Source], stated: str | None) -> None:
    hours = _week(stated, "--hours") if stated else {}
    for source in sources if not stated else ():
        day = source.column("day")
        opens = find(source.columns, OPENS) or source.columns[-1]
        closes = find(source.columns, r"clos\w*|to|until|end|finish")
        named = ""
        for row in source.rows:
            named = row.cells[day] or named  # The afternoon may have a row of its own.
            times = [row.cells[column] for column in (opens, closes) if column]
            if times[0].casefold() not in _CLOSED:
                if not named:
                    raise row.fault(day, "is empty")
                week = _week(f"{named} {'-'.join(filter(None, times))}", f"{row.place}, line {row.line}")
                hours |= {
                    days: ", ".join(filter(None, (hours.get(days), span))) for days, span in week.items()
                }
    if hours:
        draft.add({"hours": hours})


def _week(text: str, where: str) -> dict[str, str]:
    return {days.lower(): span for days, span in validate(PersonSpec, {"hours": text}, where).hours.items()}


def _has_hours(row: Row) -> bool:
    return any(
        any(character.isdigit() for character in cell)
        for column, cell in row.cells.items()
        if column in ("hours", "days", "start")
        or column[:3] in ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
    )


def _copy(sources: Sequence[Source], needed: Sequence[str], optional: Mapping[str, str]) -> Copy:
    """With the columns under the names that the diary knows."""
    rows = []
    for source in sources:
        names = {source.column(role): role for role in needed}
        for role, pattern in optional.items():
            if column := find([column for column in source.columns if column not in names], pattern):
                names[column] = role
        names |= {c: c for c in source.columns if c not in names and c not in names.values()}
        for row in source.rows:
            cells = {name: cell_for(name, row.cells, c) for c, name in names.items()}
            heading = len(needed) > 1 and sum(map(bool, cells.values())) == 1 and not cells[needed[1]]
            if not (heading and len(cells) > len(needed)):
                rows.append(
                    replace(row, cells=cells, columns={name: row.columns[c] for c, name in names.items()})
                )
    if not rows:
        raise InputError(f"{sources[0].place}: the column {needed[-1]} is empty")
    return Copy(rows, {name: name for row in rows for name in row.cells})
