"""The diary's day view, where staff add, move and cancel."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Annotated, TypeAlias

from fastapi import Depends, Query, Request, Response
from pydantic import BaseModel, Field

from voice_agent.connectors.diary.diary import Diary
from voice_agent.connectors.diary.export import booking_rows
from voice_agent.connectors.diary.faults import CalendarError, RefusedError
from voice_agent.connectors.diary.rota import Busy, Rota, WantedTime, without
from voice_agent.errors import InputError
from voice_agent.files import validate
from voice_agent.service.console.pages import Fields, Served, download, found, go, page, routes
from voice_agent.store.bookings import Booking
from voice_agent.tables import csv_text

FIRST_DAY, LAST_DAY = date(2000, 1, 1), date(2200, 1, 1)

router = routes()


class _Place(BaseModel):
    key: str = Field(pattern=r"^[0-9a-f]{32}$")
    """Made with the form, so that sending it twice does no more than once."""
    day: date = Field(ge=FIRST_DAY, le=LAST_DAY)
    at: time
    staff: str | None = None

    @property
    def wish(self) -> WantedTime:
        return WantedTime(datetime.combine(self.day, time(self.at.hour, self.at.minute)), self.staff)


class _New(_Place):
    service: str
    name: str = Field(max_length=200)
    phone: str = Field("", max_length=40)
    dob: date | None = None


@dataclass(frozen=True)
class _Item:
    """A booking, another event of the calendar, or with neither a gap."""

    start: datetime
    end: datetime
    booking: Booking | None = None
    event: str | None = None


def _diary(node: Served) -> Diary:
    return found(node.agent.diary, "this agent has no [diary]")


Opened: TypeAlias = Annotated[Diary, Depends(_diary)]
ShownDay: TypeAlias = Annotated[date | None, Query(ge=FIRST_DAY, le=LAST_DAY)]


@router.get("/diary")
def show_day(
    request: Request, diary: Opened, day: ShownDay = None, at: str = "", staff: str = ""
) -> Response:
    """With `at`, the form for a new booking is open at that time."""
    day = day or diary.today()
    try:
        events, trouble = diary.other_events(day), ""
    except CalendarError as error:
        events, trouble = [], str(error)
    every = diary.on(day)
    booked = [booking for booking in every if not booking.cancelled]
    names = dict.fromkeys([*diary.rota.staff, *(booking.staff for booking in booked)])
    return page(
        request,
        "diary.html",
        rota=diary.rota,
        staff_names={name: name for name in diary.rota.staff},
        service_names={name: name for name in diary.rota.services},
        day=day,
        today=diary.today(),
        one_day=timedelta(1),
        columns={name: _column(diary.rota, name, day, booked, events) for name in names},
        count=len(booked),
        cancelled=[booking for booking in every if booking.cancelled],
        trouble=trouble,
        new={"at": at, "staff": staff},
        key=lambda: uuid.uuid4().hex,
    )


@router.get("/diary.csv")
def export_day(diary: Opened, day: ShownDay = None) -> Response:
    day = day or diary.today()
    return download(f"diary-{day}.csv", csv_text(booking_rows(diary.on(day), diary.rota.zone)))


@router.post("/diary")
def add(diary: Opened, fields: Fields) -> Response:
    new = validate(_New, _filled(fields), "the booking")
    with _explained():
        diary.book(new.key, new.wish, new.service, name=new.name, phone=new.phone, dob=str(new.dob or ""))
    return go(f"/diary?day={new.day}#booking-{new.key}")


@router.post("/diary/{id}/move")
def move(diary: Opened, id: str, fields: Fields) -> Response:
    place = validate(_Place, _filled(fields), "the new time")
    with _explained():
        moved = diary.move(place.key, id, place.wish)
    return go(f"/diary?day={place.day}#booking-{moved.id}")


@router.post("/diary/{id}/cancel")
def cancel(diary: Opened, id: str) -> Response:
    with _explained():
        booking = diary.cancel(id)
    return go(f"/diary?day={diary.rota.wall(booking.start).date()}")


def _filled(fields: dict[str, str]) -> dict[str, str]:
    return {name: value for name, value in fields.items() if value}


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except (RefusedError, CalendarError) as error:
        raise InputError(str(error)) from None


def _column(
    rota: Rota, name: str, day: date, booked: list[Booking], events: list[tuple[Busy, str]]
) -> list[_Item]:
    midnight = datetime.combine(day, time())
    items = [_Item(rota.wall(b.start), rota.wall(b.end), booking=b) for b in booked if b.staff == name]
    items += [
        _Item(
            max(rota.wall(busy.start), midnight),
            min(rota.wall(busy.end), midnight + timedelta(1)),
            event=title,
        )
        for busy, title in events
        if busy.staff in (None, name)
    ]
    shifts = rota.shifts(rota.staff[name], day) if name in rota.staff else []
    gaps = without(shifts, [(item.start, item.end) for item in items])
    return sorted([*items, *(_Item(*gap) for gap in gaps)], key=lambda item: item.start)
