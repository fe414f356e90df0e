"""The diary's bookings, and the limit on guessing at them."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass, fields, replace

from sqlalchemy import ColumnElement, Connection, Engine, QueuePool, create_engine, func, or_, select

from voice_agent.store.database import insert_once, lock
from voice_agent.store.phones import TAIL, digits, same_number
from voice_agent.store.schema import booking_changes, booking_tries, bookings, metadata

LONGEST_SECONDS = 12 * 3600
"""Of a service."""
HOLD_SECONDS = 120
"""How long a time is kept for a change that has not been seen to reach the calendar."""
MOST_TRIES = 5
TRY_SECONDS = 86_400


@dataclass(frozen=True, slots=True)
class Booking:
    id: str
    agent: str
    service: str
    staff: str = ""
    start: float = 0
    end: float = 0
    name: str = ""
    phone: str = ""
    dob: str = ""
    code: str = ""
    caller: str = ""
    """The number that it was booked from."""
    call_id: str = ""
    cancelled: bool = False
    calendar: str = ""
    """The address of the calendar that it was written to."""
    pending: str = ""
    """The key of a change that is on its way to the calendar."""
    changed: float = 0

    @property
    def is_held(self) -> bool:
        return bool(self.pending) and time.time() < self.changed + HOLD_SECONDS


_COLUMNS = [bookings.c[field.name] for field in fields(Booking)]


def in_memory() -> Engine:
    """An empty diary. Each connection would have a database of its own, so threads take turns with one."""
    options = {"check_same_thread": False}
    engine = create_engine(
        "sqlite://", poolclass=QueuePool, pool_size=1, max_overflow=0, connect_args=options
    )
    metadata.create_all(engine, [bookings, booking_changes, booking_tries])
    return engine


@contextmanager
def changing(engine: Engine) -> Iterator[Connection]:
    """One at a time, across all nodes."""
    with engine.begin() as connection:
        lock(connection)
        yield connection


def where(connection: Connection, *conditions: ColumnElement[bool]) -> Iterator[Booking]:
    """In order of time."""
    query = select(*_COLUMNS).where(*conditions).order_by(bookings.c.start, bookings.c.staff)
    return (Booking(*row) for row in connection.execute(query))


def get(connection: Connection, agent: str, id: str) -> Booking | None:
    return next(
        (found for found in list(where(connection, bookings.c.id == id)) if found.agent == agent), None
    )


def during(connection: Connection, agent: str, start: float, end: float) -> list[Booking]:
    return list(where(connection, *_touching(agent, start, end)))


def taken(
    connection: Connection, agent: str, start: float, end: float, but: str
) -> list[tuple[float, float, str]]:
    """The start, end and staff of each booking that stands."""
    query = select(bookings.c.start, bookings.c.end, bookings.c.staff).where(*_touching(agent, start, end))
    return [
        tuple(row) for row in connection.execute(query.where(~bookings.c.cancelled, bookings.c.id != but))
    ]


def as_row(booking: Booking) -> dict[str, object]:
    return asdict(booking) | {"phone_tail": _tail(booking.phone), "caller_tail": _tail(booking.caller)}


def save(connection: Connection, booking: Booking) -> Booking:
    booking = replace(booking, changed=time.time())
    row = as_row(booking)
    if not connection.execute(bookings.update().filter_by(id=booking.id).values(row)).rowcount:
        connection.execute(bookings.insert().values(row))
    return booking


def was_done(connection: Connection, key: str) -> bool:
    return connection.scalar(select(booking_changes.c.key).filter_by(key=key)) is not None


def settle(connection: Connection, booking: Booking, key: str) -> Booking:
    """Notes that a change is complete, so that a repeat of it cannot undo a later one."""
    if connection.execute(
        bookings.update().filter_by(id=booking.id, pending=key).values(pending="")
    ).rowcount:
        connection.execute(insert_once(connection, booking_changes), {"key": key, "booking": booking.id})
    return replace(booking, pending="")


def undo(connection: Connection, before: Booking | None, after: Booking) -> None:
    if get(connection, after.agent, after.id) != after:
        return
    if before:
        save(connection, before)
    else:
        connection.execute(bookings.delete().filter_by(id=after.id))


def unlock(engine: Engine, agent: str, number: str, proof: str, now: float) -> list[Booking] | None:
    """The bookings of a number whose birth date or code is `proof`, or None if it has had too many tries.

    A miss counts whether or not the number has a booking, so the limit tells nobody who has one. A hit
    clears nothing, or a guesser could book under the number and clear the count with that.
    """
    tail = _tail(number)
    tries = select(func.count()).select_from(booking_tries).filter_by(agent=agent, tail=tail)
    with changing(engine) as connection:
        if (
            connection.execute(tries.where(booking_tries.c.time > now - TRY_SECONDS)).scalar_one()
            >= MOST_TRIES
        ):
            return None
        own = [b for b in of_number(connection, number) if b.agent == agent and not b.cancelled]
        found = [booking for booking in own if proof and proof in (booking.dob, booking.code)]
        if not found:
            connection.execute(booking_tries.insert().values(agent=agent, tail=tail, time=now))
    return [booking for booking in found if booking.end > now]


def of_number(connection: Connection, number: str) -> list[Booking]:
    """Those made from it or under it, with or without its country code."""
    if not (tail := _tail(number)):
        return []
    near = where(connection, or_(bookings.c.phone_tail == tail, bookings.c.caller_tail == tail))
    return [
        booking
        for booking in near
        if same_number(number, booking.phone) or same_number(number, booking.caller)
    ]


def delete_of(engine: Engine, number: str, agent: str | None = None) -> int:
    with changing(engine) as connection:
        ids = [booking.id for booking in of_number(connection, number) if agent in (None, booking.agent)]
        connection.execute(bookings.delete().where(bookings.c.id.in_(ids)))
    return len(ids)


def expire_bookings(connection: Connection, agent: str, before: float) -> None:
    """A booking's retention runs from its end, and not from its call."""
    connection.execute(bookings.delete().filter_by(agent=agent).where(bookings.c.end < before))
    connection.execute(booking_tries.delete().where(booking_tries.c.time < time.time() - TRY_SECONDS))


def _touching(agent: str, start: float, end: float) -> tuple[ColumnElement[bool], ...]:
    """The bound on a booking's length lets the index do the work."""
    begun = bookings.c.start.between(start - LONGEST_SECONDS, end)
    return bookings.c.agent == agent, begun, bookings.c.start < end, bookings.c.end > start


def _tail(number: str) -> str:
    return digits(number)[-TAIL:]
