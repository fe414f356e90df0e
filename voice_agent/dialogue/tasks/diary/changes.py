"""Checking, moving and cancelling a booking."""

import re
from dataclasses import replace
from datetime import date

from voice_agent.acts import ANY, Act, Errand, Guess, Heard, Outcome, Pairs
from voice_agent.dialogue.belief import Evidence, confirm
from voice_agent.dialogue.response import Response
from voice_agent.dialogue.tasks.diary.cues import (
    asks_for_change,
    asks_to_move,
    asks_what_is_booked,
    changes_it,
    is_booked_day,
    is_new_day,
    may_be_move,
    replaces,
)
from voice_agent.dialogue.tasks.diary.existing import IDENTITY, Existing, agreement, named, without
from voice_agent.dialogue.tasks.diary.relative import beside, shifted
from voice_agent.dialogue.tasks.diary.shared import DESCRIBED, Appointment, describe, told, with_new_hour
from voice_agent.dialogue.tasks.task import ORDINALS, PAGE, Next, Question
from voice_agent.dialogue.tasks.topic import start
from voice_agent.slots.slot import Slot

_CANCEL_IT = re.compile(r"(?<!n't )(?<!not )(?<!want to )\bcancel\b", re.IGNORECASE)
_LEAVE_IT = re.compile(r"(?<!n't )\b(leave|keep) it( as it is| where it is| then)?(?! \w)", re.IGNORECASE)
_EVERY = re.compile(r"\b(both|everything|all (of|my|the))\b|^all\W*$", re.IGNORECASE)


class Check(Existing):
    @property
    def unplaced(self) -> bool:
        return False

    def claims(self, response: Response, heard: Heard) -> Guess | None:
        if heard.command or any(guess.value not in (self.topic, "task:book") for guess in heard.topics):
            return None
        return Guess(self.topic, 1.0) if asks_what_is_booked(heard.text) else None

    def filled(self, response: Response) -> Next:
        return self.seek(response)

    def choose_among(self, response: Response, appointments: tuple[Appointment, ...]) -> Next:
        response.say(*(describe("appointment", one) for one in appointments[:PAGE]))
        if appointments[PAGE:]:
            response.say(Act("more_bookings", values=(str(len(appointments) - PAGE),)))
        response.state.helped = True
        self.retire(response, wishes=False)
        return self.wind_up(response)


class Change(Existing):
    def action_errand(self, response: Response, request: dict[str, str]) -> Errand:
        """The owner reads its values, so they say whose booking it is and when it was."""
        assert self.chosen
        old = self.chosen
        about = {"name": old["name"], "service": old["service"], "was": f"{old['date']} {old['time']}"}
        wanted = {name: value for name, value in request.items() if name not in IDENTITY}
        return self.errand(
            response, "action", about | wanted, number=response.state.requests, booking=old["id"]
        )

    @property
    def public(self) -> Pairs:
        return tuple(pair for pair in super().public if pair[0] not in IDENTITY)


class Cancel(Change):
    _every = False
    """The caller wants all their bookings cancelled. Each is still read back."""

    def choose_among(self, response: Response, appointments: tuple[Appointment, ...]) -> Next:
        return super().choose_among(response, appointments[:1] if self._every else appointments)

    def wind_up(self, response: Response) -> Next:
        rest = tuple(one for one in self.found if one != self.chosen)
        if not (self._every and rest) or response.state.leaving:
            return super().wind_up(response)
        self.found = rest
        response.push(self)
        return self.choose_among(response, rest)

    def filled(self, response: Response) -> Next:
        return super().filled(response) if self.chosen else self.seek(response)

    def summary(self) -> tuple[Act, ...]:
        assert self.chosen
        return describe("appointment", self.chosen), Act("cancel_it")

    def ask(self, response: Response, step: str, question: Question) -> Next:
        listening = replace(question.listening, cancelling=step == "reading back")
        return super().ask(response, step, question._replace(listening=listening))

    def read(self, response: Response, heard: Heard) -> Heard:
        """At the read-back, "the one on Friday" is either this booking or a no."""
        if not self.chosen and _EVERY.search(heard.text):
            self._every = True
            if self.step == "picking":
                return Heard(command=ORDINALS[0])
        if self.step == "reading back" and self.chosen:
            said = [name for name in DESCRIBED if name in heard.slots or name in heard.stretches]
            rather = (
                heard.answer != "yes" and asks_for_change(heard.text) and not _CANCEL_IT.search(heard.text)
            )
            if rather or not all(agreement(heard, self.chosen, name) for name in said):
                return replace(heard, answer="no", command=None, topics=())
            command = None if heard.answer and heard.command == "cancel" else heard.command
            heard = replace(heard, slots=without(heard.slots, said), stretches={}, command=command)
        return super().read(response, heard)

    def _judged(self, response: Response, heard: Heard) -> Next | None:
        if heard.answer != "no":
            return super()._judged(response, heard)
        others = [one for one in self.found if one != self.chosen]
        self._every, self.clues = False, Heard()
        if meant := named(others, replace(heard, denied=())):
            return self.choose_among(response, meant)
        if asks_for_change(heard.text) and not _CANCEL_IT.search(heard.text):
            return self._move_instead(response, heard)
        if any(name in DESCRIBED for name in (*heard.slots, *heard.stretches)):
            response.say(Act("none_then"))
            return self.choose_among(response, self.found)
        response.say(Act("kept"))
        self.drop(response)
        return response.resume()

    def _move_instead(self, response: Response, heard: Heard) -> Next:
        move = response.desk.tasks["move"].copy()
        assert isinstance(move, MoveBooking)
        assert self.chosen
        move.found = (self.chosen,)
        self.drop(response)
        start(response, move, replace(heard, answer=None))
        return response.resume()

    def tell_done(self, response: Response, outcome: Outcome) -> None:
        response.say(Act("cancelled"))


class MoveBooking(Change):
    _usual = ""
    """Whom the booking is with, unless the caller has asked for someone."""
    _widened = False
    """That person has nothing on the day, and the diary is being asked about the others."""
    _new_service = ""
    """What the booking is to be for, if that changes."""

    @property
    def service(self) -> str:
        return self._new_service or super().service

    def action_errand(self, response: Response, request: dict[str, str]) -> Errand:
        return super().action_errand(response, request | {"service": self.service})

    def claims(self, response: Response, heard: Heard) -> Guess | None:
        alike = ("task:book", "task:check") if changes_it(heard.text) else ("task:book",)
        if heard.command or any(guess.value not in alike for guess in heard.topics):
            return None
        just_told = response.state.done[-1:] in (("book",), ("check",), ("move",))
        if asks_to_move(heard.text) or (just_told and changes_it(heard.text)):
            return Guess(self.topic, 1.0)
        if heard.about_slots and may_be_move(heard.text):  # A wrong guess would leave them with two bookings.
            return Guess(self.topic, 0.5, (("task:book", 0.5),))
        return None

    @property
    def naming(self) -> Heard:
        """A day or time that is wanted is the new one, even if another booking falls on it."""
        clues, days = self.clues, [date.fromisoformat(one["date"]) for one in self.found]
        old = tuple(("date", day.isoformat()) for day in days if is_booked_day(clues.text, day.weekday()))
        return Heard(slots=without(clues.slots, ("date", "time")), denied=clues.denied or old)

    def prepare(self, response: Response, slot: Slot) -> Next | None:
        if slot.name not in IDENTITY and not self.chosen:
            return self.seek(response)
        if self.chosen and slot.name == "date" and self._said("time") and not self._said("date"):
            self.believe("date", confirm(Evidence(), self.chosen["date"]))
        return super().prepare(response, slot)

    def _said(self, name: str) -> bool:
        return bool(self.belief[name].scores or self.belief[name].denied or name in self.stretches)

    def read(self, response: Response, heard: Heard) -> Heard:
        if self.chosen and _LEAVE_IT.search(heard.text) and not heard.about_slots:
            return Heard(heard.text, command="cancel")
        heard = with_new_hour(heard)
        if self.chosen:
            heard = shifted(heard, {**self.chosen, **self.when})
            if heard.answer != "yes":
                heard = beside(heard, self.chosen, self.minutes.get(self.service, 0))
        return super().read(response, heard)

    def take(self, response: Response, appointment: Appointment) -> Next:
        """What the caller has said is of the new time, unless it is true of the old one."""
        response.say(describe("appointment", appointment))
        said, self.clues = self.clues, Heard()
        new = {name: g for name, g in said.slots.items() if g.value != appointment[name]}
        stretches = {name: s for name, s in said.stretches.items() if appointment[name] not in s}
        if "date" in new and _is_its_weekday(said, appointment):
            del new["date"]
        for day, _ in said.slots["date"].others if "date" in said.slots else ():
            if day != ANY and is_new_day(said.text, date.fromisoformat(day).weekday()):
                new["date"] = Guess(day, 1.0)  # "Change the Friday one to Saturday" was heard as either.
        if "service" in new and replaces(said.text):
            self._new_service = new["service"].value
        if (self._new_service or "staff" in new) and not {"date", "time"} & {*new, *stretches}:
            new = {name: Guess(appointment[name], 1.0) for name in ("date", "time")} | new
        if "staff" in self.slots and appointment["staff"] in self.staff_for.get(self.service, ()):
            self.believe("staff", confirm(Evidence(), appointment["staff"]))
            self._usual = "" if "staff" in said.slots else appointment["staff"]
        wanted = shifted(Heard(said.text, new, stretches=stretches), appointment)
        self.absorb(response, beside(wanted, appointment, self.minutes.get(self.service, 0)))
        return self.begin(response)

    def absorb(self, response: Response, heard: Heard, confirming: Pairs = ()) -> bool:
        if "staff" in heard.slots:
            self._usual = ""
        return super().absorb(response, heard, confirming)

    def _fetched(self, response: Response, outcome: Outcome) -> Next:
        """The day that the caller named counts for more than a person whom they did not."""
        full = outcome.ok and not outcome.data
        if self._widened:
            self._widened = False
            if full:
                self.believe("staff", confirm(Evidence(), self._usual))
            elif outcome.ok:
                response.say(Act("someone_else", about=(("staff", self._usual),)))
        elif full and self._usual and self.belief["staff"].value == self._usual and not self._days_tried:
            self._widened = True
            self.believe("staff", Evidence())
            return self.begin(response)
        return super()._fetched(response, outcome)

    def source_errand(self, response: Response, slot: Slot, given: Pairs) -> Errand:
        assert self.chosen
        wanted = {"service": self.service} | {name: value for name, value in given if name not in IDENTITY}
        return self.errand(response, "values", wanted, slot=slot.name, booking=self.chosen["id"])

    def summary(self) -> tuple[Act, ...]:
        kind = "change_it" if self._new_service else "move_it"
        return (describe(kind, {"service": self.service} | dict(self.public)),)

    def tell_done(self, response: Response, outcome: Outcome) -> None:
        response.say(Act("moved"), *told(outcome))


def _is_its_weekday(said: Heard, appointment: Appointment) -> bool:
    """A weekday is heard as the next such day, though the booking that it names may be weeks away."""
    heard, weekday = said.slots["date"].value, date.fromisoformat(appointment["date"]).weekday()
    return (
        heard != ANY and date.fromisoformat(heard).weekday() == weekday and is_booked_day(said.text, weekday)
    )
