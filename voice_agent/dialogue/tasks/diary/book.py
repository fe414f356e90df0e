"""Making a booking, and then any others that the caller asked for with it."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import replace

from voice_agent.acts import ANY, Act, Guess, Heard, Outcome, Pairs
from voice_agent.dialogue.belief import Evidence, confirm, values
from voice_agent.dialogue.response import Response
from voice_agent.dialogue.spaces.topics import CLEAR
from voice_agent.dialogue.tasks.diary.cues import (
    asks_to_book,
    may_mean_existing,
    names_booking,
    names_own_back,
    was_missed,
)
from voice_agent.dialogue.tasks.diary.pets import owners_name, pet_names
from voice_agent.dialogue.tasks.diary.relative import beside, following, shifted
from voice_agent.dialogue.tasks.diary.several import TWO_SERVICES, Further, apart, head_count
from voice_agent.dialogue.tasks.diary.shared import DiaryTask, told, with_new_hour
from voice_agent.dialogue.tasks.task import YES_NO, Asking, Next, Question, Steps
from voice_agent.slots.slot import Slot

ONE_BY_ONE = Act("one_by_one")
_THAT = re.compile(r"\bcancel (it|that|this)\b(?! (appointment|booking))", re.IGNORECASE)
_SAME_NAME = re.compile(r"\bsame\b(?! (day|date|time))|\b(me|mine) again\b", re.IGNORECASE)


class Book(DiaryTask):
    leads = True
    further: tuple[Further, ...] = ()
    """To be offered once this one is booked."""
    previous: Mapping[str, str] = {}
    """The booking that this call has just made."""
    _counted = False
    """The caller has said how many are coming, and may well say it again."""
    _pets: frozenset[str] = frozenset()
    """What the caller's animals may be called."""
    _asked_for_owner = False
    """Once is enough: after that, the booking goes under whatever name is given."""
    _listed_services = False

    def steps(self) -> Steps:
        return {**super().steps(), "going on": Asking(self._go_on, self._stop)}

    @property
    def service(self) -> str:
        return self.belief["service"].value or ""

    @property
    def rows(self) -> Sequence[Mapping[str, tuple[str, ...]]]:
        return [{"service": (service,), "staff": staff} for service, staff in self.staff_for.items()]

    def read(self, response: Response, heard: Heard) -> Heard:
        """In "cancel that", the booking that is meant is the one being made."""
        heard = self._without_pets(self.inform(response, heard))
        if [guess.value for guess in heard.topics] == ["task:cancel"] and _THAT.search(heard.text):
            heard = replace(heard, topics=(), command="cancel")
        if self.step == "going on":  # "Book it" is a yes.
            others = tuple(guess for guess in heard.topics if guess.value != self.topic)
            return (
                heard
                if others == heard.topics
                else replace(heard, topics=others, answer=heard.answer or "yes")
            )
        if heard.command == "back" and names_own_back(heard.text):
            heard = replace(heard, command=None, unexplained=(*heard.unexplained, "back"))
        if self.step == "asking" and self.question.slot == "service":
            heard = self._with_services(heard)
        if "time" in self.when:
            heard = with_new_hour(heard)
        if self.begun and heard.about_slots and not names_booking(heard.text):  # "Can we do Friday instead?"
            heard = replace(
                heard, topics=tuple(guess for guess in heard.topics if guess.value != "task:move")
            )
        heard = shifted(self._set_aside(heard), self.when)
        if self.previous:
            heard = beside(heard, self.previous, self.minutes[self.previous["service"]])
            asked = self.question.slot if self.step == "asking" else ""
            if asked in ("name", "dob") and asked in self.previous and _SAME_NAME.search(heard.text):
                heard = Heard(heard.text, {asked: Guess(self.previous[asked], 1.0)})
        return super().read(response, heard)

    def _with_services(self, heard: Heard) -> Heard:
        """Callers who tell of their trouble need to hear what there is. After that, it counts as a miss."""
        others = [guess for guess in heard.topics if guess.value != self.topic and guess.confidence >= CLEAR]
        if others or heard.about_slots or heard.command or heard.replies or not heard.unexplained:
            return heard
        if heard.off_topic and heard.text.rstrip().endswith("?"):
            return heard
        if self._listed_services:
            return Heard(heard.text)
        self._listed_services = True
        return Heard(heard.text, replies=self.examples("service"))

    def _without_pets(self, heard: Heard) -> Heard:
        self._pets |= pet_names(heard.text)
        if "name" not in heard.slots:
            return heard
        if name := owners_name(heard.slots["name"], self._pets):
            return replace(heard, slots=heard.slots | {"name": name})
        rest = replace(heard, slots={slot: guess for slot, guess in heard.slots.items() if slot != "name"})
        if self.step != "asking" or self.question.slot != "name":
            return rest if "name" not in dict(self.question.listening.confirming) else heard
        if self._asked_for_owner:
            return heard
        self._asked_for_owner = True
        return replace(rest, replies=(*heard.replies, Act("owners_name")))

    def _set_aside(self, heard: Heard) -> Heard:
        """Keeps the further appointments that are asked for, and says so."""
        before = self.further
        heard, services = apart(heard, self.service)
        self.further += tuple(one for one in services if one not in before)
        if not self._counted and (count := head_count(heard.text)) > 1:
            self._counted = True
            self.further += tuple(Further() for _ in range(count - 1 - len(self.further)))
        if services or self.further != before:
            return replace(heard, replies=(*heard.replies, ONE_BY_ONE))
        return heard

    def prepare(self, response: Response, slot: Slot) -> Next | None:
        same_person = "dob" in self.previous and self.belief["name"].value == self.previous.get("name", "")
        if slot.name == "dob" and same_person and self.belief["dob"] == Evidence():
            self.believe("dob", confirm(Evidence(), self.previous["dob"]))
        return super().prepare(response, slot)

    def claims(self, response: Response, heard: Heard) -> Guess | None:
        """An appointment that has gone by cannot be moved. A service and a day alone ask for a new one."""
        topics = {guess.value for guess in heard.topics}
        wishes = "service" in heard.slots and not {"date", "time"}.isdisjoint(
            {*heard.slots, *heard.stretches}
        )
        only_wishes = wishes and not (heard.command or may_mean_existing(heard.text))
        if only_wishes and (topics == {"task:check"} or (topics == {"task:move"} and not heard.unexplained)):
            return Guess(self.topic, 1.0)
        if heard.command or not topics <= {self.topic, "task:move"}:
            return None
        anew = "task:move" in topics and was_missed(heard.text)
        return Guess(self.topic, 1.0) if anew or asks_to_book(heard.text) else None

    def may_skip(self, slot: Slot) -> bool:
        """A name that cannot be made out is no reason to lose a booking: its number finds it."""
        return slot.name == "name" or super().may_skip(slot)

    def open(self, response: Response, heard: Heard) -> None:
        concluded = values(response.state.concluded)
        if response.state.done[-1:] == (self.name,) and {"service", "date", "time"} <= concluded.keys():
            self.previous = concluded
        heard = self.read(response, heard)
        if ONE_BY_ONE in heard.replies:
            response.acts = (*(act for act in response.acts if act != TWO_SERVICES), ONE_BY_ONE)
        super().open(response, heard)
        if len(self.staff_for) == 1:
            self.believe("service", confirm(Evidence(), *self.staff_for))

    @property
    def public(self) -> Pairs:
        return tuple(pair for pair in super().public if pair != ("staff", ANY))

    def tell_done(self, response: Response, outcome: Outcome) -> None:
        response.say(Act("booked"), *told(outcome))
        if "code" in response.desk.slots and outcome.data:
            code, state = outcome.data["code"], response.state
            response.say(Act("booking_code", about=(("code", code),)))
            state.known = state.known | {"code": confirm(Evidence(), code)}

    # The next appointment.

    def wind_up(self, response: Response) -> Next:
        if not self.further:
            return super().wind_up(response)
        book = response.desk.tasks[self.name].copy()
        assert isinstance(book, Book)
        book.further, book.previous, book.avoided = self.further, values(self.needed), self.avoided
        book._counted, response.state.leaving = True, False
        response.push(book)
        offer = Act("book_next", about=(("service", book._next_service),))
        return book.ask(response, "going on", Question((offer,), YES_NO))

    @property
    def _next_service(self) -> str:
        wanted = self.further[0].wishes.slots.get("service")
        return wanted.value if wanted else self.previous["service"]

    def resume(self, response: Response) -> Next:
        if self.step != "going on":
            return super().resume(response)
        self.put_aside = False
        return self.ask_again(response)

    def note(self, response: Response, heard: Heard) -> None:
        if self.step == "going on" and heard.about_slots:
            self._take_next(response, heard)
        else:
            super().note(response, heard)

    def _go_on(self, response: Response, heard: Heard) -> Next | None:
        if heard.answer == "yes" or heard.slots or heard.stretches:
            self._take_next(response, heard)
            return self.begin(response)
        return self._stop(response) if heard.answer == "no" else None

    def _stop(self, response: Response) -> Next:
        response.say(Act("okay"))
        return response.go_back()

    def _take_next(self, response: Response, heard: Heard) -> None:
        """It comes straight after the last one, with the same person, unless the caller says otherwise."""
        service, (wishes, for_another) = self._next_service, self.further[0]
        self.further, self.step = self.further[1:], ""
        said, stretches = wishes.slots | heard.slots, wishes.stretches | heard.stretches
        slots = {"service": Guess(service, 1.0)}
        if self.previous.get("staff") in self.staff_for[service]:
            slots["staff"] = Guess(self.previous["staff"], 1.0)
        after = following(self.previous, self.minutes[self.previous["service"]])
        if "date" not in {*said, *stretches}:
            slots["date"] = after.slots["date"]
            if "time" not in {*said, *stretches}:
                slots, stretches = slots | after.slots, after.stretches
        if for_another:
            known = response.state.known
            response.state.known = {name: e for name, e in known.items() if name not in ("name", "dob")}
        super().open(response, Heard(slots=slots | said, denied=heard.denied, stretches=stretches))
