"""What the diary's tasks share."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta
from typing import Any, TypeAlias

from voice_agent.acts import ANY, Act, Errand, Guess, Heard, Outcome, Pairs, Stretch
from voice_agent.dialogue.belief import values
from voice_agent.dialogue.desk import MESSAGE
from voice_agent.dialogue.response import Response
from voice_agent.dialogue.tasks.diary.cues import (
    is_ready_to_pass_on,
    is_running_late,
    may_mean_existing,
    new_hour,
)
from voice_agent.dialogue.tasks.diary.lengths import with_length
from voice_agent.dialogue.tasks.diary.staff import with_staff
from voice_agent.dialogue.tasks.message import failure
from voice_agent.dialogue.tasks.request import Request
from voice_agent.dialogue.tasks.task import Next
from voice_agent.dialogue.tasks.transfer import OfferMessage, offer_help
from voice_agent.slots.almanac import WEEKDAYS
from voice_agent.slots.slot import Slot
from voice_agent.slots.times import in_daytime

Appointment: TypeAlias = Mapping[str, str]
"""A booking as the diary tells of it: its id, name, service, staff, date and time."""
DESCRIBED = ("service", "staff", "date", "time")
_RESTATING = (
    "yes", "yeah", "okay", "please", "go", "ahead", "and", "just", "i", "want", "to", "it", "that", "me",
    "in", "my", "the", "one", "appointment", "booking", "for", "thanks", "thank", "you", "sorry",
)  # fmt: skip


class DiaryTask(Request):
    any_hour = True
    avoided: tuple[str, ...] = ()
    """The staff whom the caller has ruled out."""

    def __init__(
        self,
        name: str,
        slots: Mapping[str, Slot],
        staff_for: Mapping[str, tuple[str, ...]],
        minutes: Mapping[str, int],
        days_ahead: int,
    ) -> None:
        """`staff_for` says who does each service, and `minutes` how long it takes."""
        super().__init__(name, slots, read_back=True, hooked=True)
        self.staff_for, self.minutes, self.days_ahead = staff_for, minutes, days_ahead

    @property
    def service(self) -> str:
        raise NotImplementedError

    def errand(self, response: Response, kind: str, given: dict[str, str], **more: Any) -> Errand:
        if self.avoided:
            more["avoided"] = list(self.avoided)
        return response.errand(
            kind, given, name=self.name, now=response.state.context.time.isoformat(), **more
        )

    def source_errand(self, response: Response, slot: Slot, given: Pairs) -> Errand:
        if slot.name != "time":
            return response.errand("values", dict(given), slot=slot.name)
        return self.errand(response, "values", dict(given), slot=slot.name)

    def action_errand(self, response: Response, request: dict[str, str]) -> Errand:
        return self.errand(response, "action", request, number=response.state.requests)

    def inform(self, response: Response, heard: Heard) -> Heard:
        """A yes beside the question places nothing, as the reply may change the caller's mind."""
        heard = self._with_staff(self._as_message(response, heard))
        in_hand = self.service or values(response.state.concluded).get("service", "")
        informed = with_length(heard, self.minutes, in_hand)
        if informed is not heard and self.step == "reading back" and heard.answer == "yes":
            return replace(informed, answer=None)
        return informed

    def _with_staff(self, heard: Heard) -> Heard:
        if heard.command == MESSAGE or any(guess.value.startswith("transfer:") for guess in heard.topics):
            return heard
        alone = self.step == "asking" and self.question.slot in DESCRIBED
        return with_staff(heard, (who for able in self.staff_for.values() for who in able), alone)

    def _as_message(self, response: Response, heard: Heard) -> Heard:
        """Running late changes nothing in the diary. While a time is being chosen, it is only a reason."""
        choosing = self.step and self.question.slot in ("date", "time")
        if choosing or heard.command in (MESSAGE, "operator") or not response.desk.messages:
            return heard
        if not is_running_late(heard.text) or any(g.value.startswith("transfer:") for g in heard.topics):
            return heard
        if {"service", "date"} <= heard.slots.keys() and not may_mean_existing(heard.text):
            return heard
        if response.state.task is self and self.name == "check":  # There is no need to find the booking.
            self.drop(response)
        whole = is_ready_to_pass_on(heard.text)
        return Heard(heard.text, command=MESSAGE, unexplained=(heard.text,), holds_message=whole)

    def read(self, response: Response, heard: Heard) -> Heard:
        """In "yes, move it", asking for this task again adds nothing to the answer."""
        heard = self._with_staff(self._as_message(response, heard))
        if self.step == "reading back" and heard.answer:
            topics = tuple(guess for guess in heard.topics if guess.value != self.topic)
            further = tuple(run for run in heard.unexplained if not self._restates(run))
            off_topic = heard.off_topic and not self._restates(heard.text)
            heard = replace(heard, topics=topics, unexplained=further, off_topic=off_topic)
        return super().read(response, heard)

    @property
    def when(self) -> dict[str, str]:
        """The day and time in hand, as far as they are known."""
        held = values(self.belief)
        return {name: held[name] for name in ("date", "time") if held.get(name, ANY) != ANY}

    def absorb(self, response: Response, heard: Heard, confirming: Pairs = ()) -> bool:
        before = self.avoided
        if "staff" in self.slots:
            self._avoid(response, heard)
        changed = super().absorb(response, _with_weekdays(heard, self.stretches), confirming)
        if "time" in heard.stretches and "time" in heard.slots and heard.slots["time"].value == ANY:
            self.stretches = {**self.stretches, "time": heard.stretches["time"]}  # The first time within it.
        return changed or self.avoided != before

    def _avoid(self, response: Response, heard: Heard) -> None:
        """Whoever is ruled out is not given the booking for being the least busy."""
        wanted = heard.slots["staff"].value if "staff" in heard.slots else ANY
        new = [who for name, who in heard.denied if name == "staff" and who not in (ANY, *self.avoided)]
        avoided = tuple(who for who in (*self.avoided, *new) if who != wanted)
        if wanted == ANY:
            response.say(*(Act("not_with", about=(("staff", who),)) for who in new))
        if avoided != self.avoided:
            self.avoided, self.offered = avoided, {}

    def _restates(self, words: str) -> bool:
        return {self.name, *_RESTATING}.issuperset(re.findall(r"\w+", words.lower()))

    def prepare(self, response: Response, slot: Slot) -> Next | None:
        wanted = self.belief[slot.name].value
        if slot.name == "staff" and wanted not in (None, ANY, *self.staff_for.get(self.service, ())):
            response.say(Act("not_their_service", about=(("staff", str(wanted)), ("service", self.service))))
            self.forget("staff")
        able = self.staff_for.get(self.service, ())
        if slot.name == "staff" and able and set(able) <= set(self.avoided):
            response.say(Act("only_they", about=(("staff", " or ".join(able)),)))
            self.avoided = ()
        last = response.state.context.time.date() + timedelta(self.days_ahead)
        if slot.name == "date" and wanted not in (None, ANY) and str(wanted) > last.isoformat():
            response.say(Act("too_far", "date", (last.isoformat(),)))
            self.forget("date")
        return super().prepare(response, slot)

    def source_failed(self, response: Response, reason: Act) -> Next:
        """Nothing is booked blind."""
        response.say(Act("diary_down"))
        return self._leave_to_staff(response)

    def _placed(self, response: Response, outcome: Outcome) -> Next:
        if outcome.ok or (outcome.trouble == "refused" and "slot" in (outcome.data or ())):
            return super()._placed(response, outcome)
        response.say(failure(outcome))
        return self._leave_to_staff(response)

    def _leave_to_staff(self, response: Response) -> Next:
        response.count("failed_requests")
        self.drop(response)
        response.state.leaving = False
        return response.turn_to(OfferMessage()) if response.desk.messages else offer_help(response)


def _with_weekdays(heard: Heard, held: Mapping[str, Stretch]) -> Heard:
    """In "next week, but not Tuesday", the Tuesday is that week's."""
    days = heard.stretches.get("date") or held.get("date")
    if not (days and days.first):
        return heard
    first = date.fromisoformat(days.first)
    ruled_out = [date.fromisoformat(day) for name, day in heard.denied if name == "date" and day != ANY]
    weekdays = [day for day in ruled_out if WEEKDAYS[day.weekday()] in heard.text.lower()]
    within = [first + timedelta((day - first).days % 7) for day in weekdays if day < first]
    return replace(heard, denied=(*heard.denied, *(("date", day.isoformat()) for day in within)))


def with_new_hour(heard: Heard) -> Heard:
    if "time" in heard.slots or not (hour := new_hour(heard.text)):
        return heard
    return replace(heard, slots=heard.slots | {"time": Guess(in_daytime(hour), 1.0)}, off_topic=False)


def describe(kind: str, appointment: Appointment) -> Act:
    """Its wording has a form that names the staff, and one for when there is nobody to name."""
    about = tuple(
        (name, appointment[name]) for name in DESCRIBED if appointment.get(name, ANY) not in ("", ANY)
    )
    return Act(kind, "staff" if "staff" in dict(about) else "", about=about)


def told(outcome: Outcome) -> tuple[Act, ...]:
    """Nothing if another node carried the request out, as only its state is kept."""
    return (describe("appointment", outcome.data["booking"]),) if outcome.data else ()
