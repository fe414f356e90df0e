"""Tasks about a booking that is already made: finding it, and which one is meant.

Anyone can forge a caller's number, so nothing is said of a booking until the diary has matched a second
fact. No name is asked for, as names are misheard.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from datetime import date
from typing import TypeVar

from voice_agent.acts import ANY, Act, Heard, Listening, Outcome, Pairs
from voice_agent.dialogue.belief import Evidence, values
from voice_agent.dialogue.response import Response
from voice_agent.dialogue.tasks.diary.shared import DESCRIBED, Appointment, DiaryTask, describe
from voice_agent.dialogue.tasks.form import SHORTEST_NUMBER
from voice_agent.dialogue.tasks.task import ORDINALS, PAGE, Asking, Awaiting, Next, Question, Steps
from voice_agent.dialogue.tasks.transfer import give_up, offer_help

T = TypeVar("T")

IDENTITY = ("phone", "dob", "code")
MOST_MISSES = 3
"""In one call. The diary has its own limit, which holds across calls."""


class Existing(DiaryTask):
    simulated = False
    found: tuple[Appointment, ...] = ()
    chosen: Appointment | None = None
    clues = Heard()
    """What the caller has said of services, staff, days and times while no booking was chosen."""
    _by_caller = False
    """The number that the call comes from is tried before one is asked for."""
    _misses = 0
    _on_offer: tuple[Appointment, ...] = ()

    def steps(self) -> Steps:
        return {**super().steps(), "finding": Awaiting(self._found), "picking": Asking(self._picked, give_up)}

    @property
    def begun(self) -> bool:
        return True

    @property
    def service(self) -> str:
        return self.chosen["service"] if self.chosen else ""

    def open(self, response: Response, heard: Heard) -> None:
        state = response.state
        state.concluded = {}
        state.known = {name: e for name, e in state.known.items() if name not in DESCRIBED}
        self.belief = self.belief | {
            n: e._replace(tries=0) for n, e in state.known.items() if n in self.slots
        }
        # Two days are no fault here, as one may be the old day.
        response.acts = tuple(act for act in response.acts if act != Act("one_only", "date"))
        self.absorb(response, replace(self.read(response, heard), answer=None))
        if not any(self.belief[name].scores for name in IDENTITY[1:] if name in self.slots):
            response.say(Act("finding_booking"))

    def read(self, response: Response, heard: Heard) -> Heard:
        return super().read(response, self.inform(response, heard))

    def absorb(self, response: Response, heard: Heard, confirming: Pairs = ()) -> bool:
        if self.chosen and "date" in self.slots:
            return super().absorb(
                response, replace(heard, slots=without(heard.slots, ("service",))), confirming
            )
        said = {name: guess for name, guess in heard.slots.items() if name in DESCRIBED}
        left = tuple(pair for pair in heard.denied if pair[0] in DESCRIBED)
        old = self.clues
        self.clues = Heard(
            f"{old.text} {heard.text}",
            old.slots | said,
            old.denied + left,
            stretches=old.stretches | heard.stretches,
        )
        denied = tuple(pair for pair in heard.denied if pair not in left)
        rest = replace(heard, slots=without(heard.slots, DESCRIBED), denied=denied, stretches={})
        return super().absorb(response, rest, confirming)

    # Finding the caller's bookings.

    def is_moot(self, name: str) -> bool:
        return name == "phone" and self._by_caller

    def begin(self, response: Response) -> Next:
        digits = sum(map(str.isdigit, response.state.context.caller))
        self._by_caller = digits >= SHORTEST_NUMBER and not self._misses
        return super().begin(response)

    def seek(self, response: Response) -> Next:
        """Once the caller has said who they are, and until a booking is chosen."""
        if self.found:
            return self.choose_among(response, fitting(self.found, self.naming))
        given = {name: value for name, value in values(self.belief).items() if name in IDENTITY}
        response.state.previous = None
        asked = {"phone": response.state.context.caller} | given
        return self.send(response, "finding", replace(self.errand(response, "lookup", asked), is_a_try=True))

    def _found(self, response: Response, outcome: Outcome) -> Next:
        if not outcome.ok and outcome.trouble != "refused":
            return self.source_failed(response, Act("failed"))
        if outcome.ok and outcome.data["bookings"]:
            self.found, self.implied = tuple(outcome.data["bookings"]), ()
            return self.seek(response)
        response.say(Act("no_booking" if outcome.ok else "too_many_tries"))
        self._misses += 1
        self.belief = dict.fromkeys(self.slots, Evidence())
        response.state.known = without(response.state.known, IDENTITY)
        if outcome.ok and self._misses < MOST_MISSES:
            return self.ask_anew(response, "phone")
        self.drop(response)
        return offer_help(response)

    # Which one is meant.

    @property
    def naming(self) -> Heard:
        """The clues that say which booking is meant."""
        return self.clues

    def choose_among(self, response: Response, appointments: tuple[Appointment, ...]) -> Next:
        if len(appointments) == 1:
            self.chosen = appointments[0]
            return self.take(response, self.chosen)
        self._on_offer = appointments
        listing = tuple(describe("appointment", one) for one in appointments[:PAGE])
        if appointments[PAGE:]:
            listing += (Act("others_too"),)
        listening = Listening(commands=(*ORDINALS, "more"))
        return self.ask(response, "picking", Question((*listing, Act("which_one")), listening))

    def take(self, response: Response, appointment: Appointment) -> Next:
        return self.begin(response)

    def _picked(self, response: Response, heard: Heard) -> Next | None:
        if heard.command in ORDINALS:
            picked = self._on_offer[ORDINALS.index(heard.command) :][:1]
            return self.choose_among(response, picked) if picked else None
        if heard.command == "more":
            return self.choose_among(response, self._on_offer[PAGE:] + self._on_offer[:PAGE])
        found = named(self.found, heard)
        return self.choose_among(response, fitting(found, self.naming)) if found else None


def fitting(appointments: Sequence[Appointment], heard: Heard) -> tuple[Appointment, ...]:
    """Those that agree best with what was said, which is all of them if none does."""
    return named(appointments, heard) or tuple(appointments)


def named(appointments: Sequence[Appointment], heard: Heard) -> tuple[Appointment, ...]:
    scores = [sum(agreement(heard, one, name) for name in DESCRIBED) for one in appointments]
    return tuple(one for one, score in zip(appointments, scores, strict=True) if 0 < score == max(scores))


def agreement(heard: Heard, appointment: Appointment, name: str) -> float:
    """How well it fits. What is given up, as in "from Tuesday to Friday", says best which one is meant."""
    value = appointment[name]
    fits = [2 * _likeness(name, value, old) for slot, old in heard.denied if slot == name]
    if name in heard.slots:
        fits.append(_likeness(name, value, heard.slots[name].value))
    elif name in heard.stretches and value in heard.stretches[name]:
        fits.append(1)
    return max(fits, default=0)


def _likeness(name: str, value: str, said: str) -> float:
    """A weekday is heard as the next such day, and may be meant for a booking that is weeks away."""
    if name == "date" and said not in (value, ANY):
        return 0.6 if date.fromisoformat(value).weekday() == date.fromisoformat(said).weekday() else 0
    return float(value == said)


def without(things: Mapping[str, T], names: Sequence[str]) -> dict[str, T]:
    return {name: thing for name, thing in things.items() if name not in names}
