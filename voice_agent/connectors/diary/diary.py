"""The diary. The store decides who gets a time, under its lock, whether or not there is a calendar."""

import hashlib
from collections.abc import Collection, Sequence
from dataclasses import replace
from datetime import date, datetime, time, timedelta
from typing import Any

from sqlalchemy import Connection, Engine

from voice_agent.connectors.diary.faults import CalendarError, RefusedError, TakenError, UnansweredError
from voice_agent.connectors.diary.mirror import Mirror
from voice_agent.connectors.diary.rota import CODE_DIGITS, Busy, Rota, Service, WantedTime
from voice_agent.store import bookings
from voice_agent.store.bookings import Booking

GONE = "that booking is no longer in the diary"


class Diary:
    """Any method may raise CalendarError. A change can safely be repeated with the same `key`."""

    def __init__(self, agent: str, rota: Rota, engine: Engine, seconds: float = 5) -> None:
        self.agent, self.rota, self._engine = agent, rota, engine
        self._mirror = Mirror(agent, rota, engine, seconds)

    def free(
        self,
        service: str,
        staff: str | None,
        day: date,
        now: float,
        moving: str = "",
        avoided: Collection[str] = (),
    ) -> list[time]:
        """A booking that is `moving` is not in its own way."""
        if not self.rota.is_bookable(day, now):
            return []
        outside = self._outside(day, moving)
        with self._engine.connect() as connection:
            busy = outside + self._booked(connection, day, moving)
        return list(self.rota.free(service, self._able(service, staff, avoided), day, now, busy))

    def book(self, key: str, wish: WantedTime, service: str, **details: Any) -> Booking:
        """`details` are fields of a booking, such as its `name`."""
        digest = int.from_bytes(hashlib.sha256(key.encode()).digest())
        code = str(digest)[-CODE_DIGITS:]
        new = Booking(key, self.agent, service, code=code, **details)
        return self._place(key, new, wish, self._service(service).minutes * 60)

    def move(self, key: str, id: str, wish: WantedTime, service: str = "") -> Booking:
        """It keeps its length, unless it is now for another `service`."""
        booking = self.booking(id)
        if service not in ("", booking.service):
            return self._place(
                key, replace(booking, service=service), wish, self._service(service).minutes * 60
            )
        return self._place(key, booking, wish, booking.end - booking.start)

    def cancel(self, id: str) -> Booking:
        self._mirror.remove(self.booking(id))
        with bookings.changing(self._engine) as connection:
            if not (booking := bookings.get(connection, self.agent, id)):
                raise RefusedError(GONE)
            return bookings.save(connection, replace(booking, cancelled=True, pending=""))

    def booking(self, id: str) -> Booking:
        with self._engine.connect() as connection:
            if booking := bookings.get(connection, self.agent, id):
                return booking
        raise RefusedError(GONE)

    def find(self, number: str, proof: str, now: float) -> list[Booking] | None:
        """What is still to come under a phone number and a birth date or code. None after too many tries."""
        found = bookings.unlock(self._engine, self.agent, number, proof, now)
        if not found:
            return found
        current = [booking for booking in map(self._mirror.follow, found) if not booking.cancelled]
        return sorted((booking for booking in current if booking.end > now), key=lambda b: b.start)

    def today(self) -> date:
        return datetime.now(self.rota.zone).date()

    def on(self, day: date) -> list[Booking]:
        """As the store has them, cancelled ones too."""
        start, end = self.rota.midnight(day), self.rota.midnight(day + timedelta(1))
        with self._engine.connect() as connection:
            return [b for b in bookings.during(connection, self.agent, start, end) if b.start >= start]

    def other_events(self, day: date) -> list[tuple[Busy, str]]:
        """What else is in the calendars, with its title. It brings the day's bookings up to date."""
        entries = self._mirror.read(self.rota.midnight(day), self.rota.midnight(day + timedelta(1)))
        return sorted(
            ((Busy(e.start, e.end, e.staff), e.title) for e in entries if not e.booking),
            key=lambda e: e[0][0],
        )

    def _place(self, key: str, booking: Booking, wish: WantedTime, seconds: float) -> Booking:
        day, start = wish.wall.date(), self.rota.instant(wish.wall)
        outside = self._outside(day, booking.id)
        with bookings.changing(self._engine) as connection:
            before = bookings.get(connection, self.agent, booking.id)
            if before and bookings.was_done(connection, key):
                return before
            if key != booking.id and (before is None or before.cancelled):
                raise RefusedError(GONE)
            if before and before.pending != key and before.is_held:
                raise RefusedError("that booking is being changed by someone else")
            busy = outside + self._booked(connection, day, booking.id)
            staff = self._choose(booking.service, wish, seconds, busy)
            calendar = self._mirror.address_for(staff)
            after = replace(booking, staff=staff, start=start, end=start + seconds, cancelled=False)
            after = bookings.save(connection, replace(after, calendar=calendar, pending=key))
            if not (calendar or (before and before.calendar)):
                return bookings.settle(connection, after, key)
        return self._publish(key, before, after)

    def _publish(self, key: str, before: Booking | None, after: Booking) -> Booking:
        """The store holds the time meanwhile, and goes on holding it if the calendar does not answer."""
        try:
            self._mirror.write(before, after)
        except UnansweredError:
            raise
        except CalendarError:
            with bookings.changing(self._engine) as connection:
                bookings.undo(connection, before, after)
            raise
        with bookings.changing(self._engine) as connection:
            return bookings.settle(connection, after, key)

    def _choose(self, service: str, wish: WantedTime, seconds: float, busy: Sequence[Busy]) -> str:
        """Of those who are free, the one with the least to do."""
        rota, day, start = self.rota, wish.wall.date(), self.rota.instant(wish.wall)
        able = self._able(service, wish.staff, wish.avoided)
        if wish.now is not None:
            able = rota.free(service, able, day, wish.now, busy).get(wish.wall.time(), [])
        elif wish.staff and wish.staff in rota.staff:
            able = [wish.staff]
        free = [name for name in able if not any(b.blocks(name, start, start + seconds) for b in busy)]
        if not (free and rota.exists(wish.wall)):
            raise TakenError("that time is not free")
        return min(free, key=lambda name: sum(b.end - b.start for b in busy if b.staff == name))

    def _able(self, service: str, staff: str | None, avoided: Collection[str]) -> list[str]:
        return [
            name for name in self._service(service).staff if staff in (None, name) and name not in avoided
        ]

    def _service(self, name: str) -> Service:
        if name not in self.rota.services:
            raise RefusedError("that service is no longer offered")
        return self.rota.services[name]

    def _window(self, day: date) -> tuple[float, float]:
        """All that an appointment which starts on that day could touch."""
        return self.rota.midnight(day), self.rota.midnight(day + timedelta(1)) + bookings.LONGEST_SECONDS

    def _outside(self, day: date, but: str) -> list[Busy]:
        entries = self._mirror.read(*self._window(day))
        return [Busy(e.start, e.end, e.staff) for e in entries if not (but and e.booking == but)]

    def _booked(self, connection: Connection, day: date, but: str) -> list[Busy]:
        taken = bookings.taken(connection, self.agent, *self._window(day), but)
        # A name that is no longer listed may only have been respelled, so its bookings stop everyone.
        return [Busy(start, end, staff if staff in self.rota.staff else None) for start, end, staff in taken]
