"""Does the errands of the diary's tasks, within a hook's time limit and with a hook's outcomes."""

import logging
import threading
from datetime import date, datetime
from typing import TYPE_CHECKING, Any

from voice_agent.acts import ANY, Errand, Outcome
from voice_agent.connectors.diary.faults import CalendarError, RefusedError, TakenError, UnansweredError
from voice_agent.connectors.diary.rota import Rota, WantedTime
from voice_agent.connectors.hooks import StatusError, UnsureError, call_hook

if TYPE_CHECKING:
    from voice_agent.connectors.diary.diary import Diary
    from voice_agent.store.bookings import Booking
    from voice_agent.store.calls import Store

logger = logging.getLogger(__name__)

TASKS = ("book", "check", "move", "cancel")


class DiaryErrands:
    def __init__(self, agent: str, rota: Rota, seconds: float, rehearsing: bool = False) -> None:
        self._agent, self._rota, self.seconds, self._rehearsing = agent, rota, seconds, rehearsing
        self._opened: dict[Store | None, Diary] = {}
        self._opening = threading.Lock()

    def rehearsal(self) -> "DiaryErrands":
        """With an empty diary of its own, which reaches neither the store nor a calendar."""
        return DiaryErrands(self._agent, self._rota.without_calendars(), self.seconds, rehearsing=True)

    def takes(self, errand: Errand) -> bool:
        return errand.name in ("values", "lookup", "action") and errand.arguments.get("name") in TASKS

    def open(self, store: "Store | None") -> "Diary":
        """Without a store, the bookings last as long as this object."""
        from voice_agent.connectors.diary.diary import Diary
        from voice_agent.store.bookings import in_memory

        store = None if self._rehearsing else store
        with self._opening:
            if store not in self._opened:
                if not (store or self._rehearsing):
                    logger.warning("bookings are kept only in memory; give --data to store them")
                engine = store.engine if store else in_memory()
                self._opened[store] = Diary(self._agent, self._rota, engine, self.seconds)
            return self._opened[store]

    def perform(self, errand: Errand, store: "Store | None") -> Outcome:
        diary, request = self.open(store), {"task": errand.name, **errand.arguments}
        return call_hook(lambda request: _answer(diary, request), request, self.seconds)


def _answer(diary: "Diary", request: dict[str, Any]) -> Any:
    try:
        return {"values": _free, "lookup": _find, "action": _change}[request["task"]](diary, request)
    except TakenError:
        return {"ok": False, "slot": "time"}
    except RefusedError:
        return {"ok": False}
    except UnansweredError as error:
        raise UnsureError(str(error)) from None
    except CalendarError as error:
        raise StatusError(str(error)) from None


def _free(diary: "Diary", request: dict[str, Any]) -> list[str]:
    values, moving = request["values"], request.get("booking", "")
    day = date.fromisoformat(values["date"])
    free = diary.free(
        values["service"], _staff(values), day, _now(request), moving, request.get("avoided", ())
    )
    return [f"{start:%H:%M}" for start in free]


def _find(diary: "Diary", request: dict[str, Any]) -> dict[str, Any]:
    values = request["values"]
    found = diary.find(values["phone"], values.get("dob") or values["code"], _now(request))
    return {"ok": False} if found is None else {"bookings": [_told(diary, booking) for booking in found]}


def _change(diary: "Diary", request: dict[str, Any]) -> dict[str, Any]:
    key, values = request["idempotency_key"], request["values"]
    if request["name"] == "cancel":
        return {"booking": _told(diary, diary.cancel(request["booking"]))}
    wish = WantedTime(
        datetime.fromisoformat(f"{values['date']} {values['time']}"),
        _staff(values),
        _now(request),
        request.get("avoided", ()),
    )
    if request["name"] == "move":
        return {"booking": _told(diary, diary.move(key, request["booking"], wish, values["service"]))}
    details = {name: values.get(name, "") for name in ("name", "phone", "dob")}
    booking = diary.book(
        key, wish, values["service"], caller=request["caller"], call_id=request["call"], **details
    )
    return {"booking": _told(diary, booking), "code": booking.code}


def _told(diary: "Diary", booking: "Booking") -> dict[str, str]:
    wall = diary.rota.wall(booking.start)
    when = {"date": wall.date().isoformat(), "time": f"{wall:%H:%M}"}
    return {
        "id": booking.id,
        "name": booking.name,
        "service": booking.service,
        "staff": booking.staff,
        **when,
    }


def _staff(values: dict[str, str]) -> str | None:
    return None if values.get("staff", ANY) == ANY else values["staff"]


def _now(request: dict[str, Any]) -> float:
    return datetime.fromisoformat(request["now"]).timestamp()
