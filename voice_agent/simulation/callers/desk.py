"""Simulated callers of an agent with several topics. They ask for one, and stray on the way."""

from collections import defaultdict
from collections.abc import Sequence
from datetime import date
from random import Random

from voice_agent.acts import Act, Errand, Guess, Heard, Keys, Outcome, Silence
from voice_agent.dialogue.desk import Desk
from voice_agent.dialogue.tasks.task import ORDINALS
from voice_agent.simulation.callers.caller import AgentSaid
from voice_agent.simulation.callers.form import NO, YES, FormCallers, ValueSource
from voice_agent.simulation.conditions import Conditions
from voice_agent.simulation.goals import Goal
from voice_agent.simulation.measures import task_measures
from voice_agent.simulation.openings import OpeningLine

TRIES = 3
"""How often a caller says what they want before hanging up."""
WANTS_TASK, STRAYS = 2 / 3, 1 / 4
"""The share of callers who come for a task, and of digressions that are about nothing the agent knows."""
_NOTHING_FOUND = {"values": (), "lookup": {"bookings": []}}
_OFFERS = ("offer_operator", "offer_message")


class DeskCallers:
    def __init__(
        self,
        desk: Desk,
        conditions: Conditions,
        today: date,
        goals: Sequence[Goal],
        source: ValueSource | None,
        openings: Sequence[OpeningLine] = (),
    ) -> None:
        self.desk, self.conditions, self._openings = desk, conditions, openings
        self.forms = {
            form.topic: FormCallers(form, conditions, today, goals, source)
            for form in desk.tasks.values()
            if form.simulated and form.slots
        }
        self.values = {name: values for form in self.forms.values() for name, values in form.values.items()}
        self._others = (
            [] if goals or desk.only_task else [t for t in desk.topics if not t.startswith("task:")]
        )
        self.wordings: dict[str, list[str]] = defaultdict(list)
        for text, topic in openings:
            self.wordings[topic].append(text)
        self._deck: list[OpeningLine] = []
        self._dealer: Random | None = None

    def caller(self, rng: Random) -> "DeskCaller":
        if self._openings:
            return DeskCaller(self, self._deal(rng), rng)
        for_task = self.forms and (not self._others or rng.random() < WANTS_TASK)
        topics = list(self.forms) if for_task else self._others or self.desk.topics
        return DeskCaller(self, OpeningLine("", rng.choice(topics)), rng)

    def _deal(self, rng: Random) -> OpeningLine:
        """Every row comes once before any comes again. Each batch has its own seed, and so its own deck."""
        if not self._deck or rng is not self._dealer:
            self._deck, self._dealer = rng.sample(self._openings, len(self._openings)), rng
        return self._deck.pop()

    def perform(self, errand: Errand) -> Outcome:
        owners = (each for each in self.forms.values() if errand.arguments.get("slot") in each.form.slots)
        if owner := next(owners, None):
            return owner.perform(errand)
        return Outcome(True, _NOTHING_FOUND.get(errand.name))


class DeskCaller:
    def __init__(self, people: DeskCallers, opening: OpeningLine, rng: Random) -> None:
        self._people, self._rng, self._first_words = people, rng, opening.text
        self._wanted = self._asking = opening.topic
        self.task = opening.topic or "out of scope"
        form, conditions = people.forms.get(opening.topic), people.conditions
        self._filling = form.caller(rng) if form else None
        self.kind = self._filling.kind if self._filling else "expert"
        rivals = [topic for topic in people.forms if topic != opening.topic] if form else []
        switches = rivals and not opening.text and rng.random() < conditions.switches
        self._false_start = rng.choice(rivals) if switches else ""
        self._digresses = bool(form and people.desk.answers) and rng.random() < conditions.digresses
        self._said: list[str] = []
        """The words of each request so far."""
        self._got: list[str] = []
        self._at_once = self._misled = self._wrong = False
        self._turns = self._answered = 0

    def reply(self, move: AgentSaid) -> Heard | Silence | Keys | None:
        self._take_note(move)
        filling = self._filling
        found = move.query is not None  # A search ends with no errand.
        if move.final or move.errand or (filling and (filling.done or found)):
            return filling.reply(move) if filling and self._is_mine(move) else NO
        self._turns += 1
        question = move.acts[-1]
        if question.kind in ("confirm_topic", "either_topic"):
            return self._pick(question)
        if question.kind == "still_want":
            return YES if question.values[0] == self._wanted else NO
        if question.kind == "ask_person":
            return YES
        if question.kind == "ask_urgent":
            return YES if self._asking == f"transfer:{question.slot}" else NO
        if filling and self._is_asked_on(move):
            return self._digression() or filling.reply(move)
        return self._request(move)

    def _take_note(self, move: AgentSaid) -> None:
        got = [f"answer:{act.slot or 'hours'}" for act in move.acts if act.kind in ("answer", "hours")]
        if move.errand and move.errand.name == "transfer":
            got.append(f"transfer:{move.errand.arguments['name']}")
        if self._said and not self._filling and self._begins_task(move):
            got.append(self._wanted)
        self._got += got
        self._wrong |= any(topic not in (self._asking, self._wanted, "transfer:operator") for topic in got)
        if self._turns == 1 and (move.acts or got):
            begun = bool(self._filling and not move.errand and self._is_asked_on(move))
            self._at_once |= begun or got == [self._wanted] or not (self._wanted or got)

    def _begins_task(self, move: AgentSaid) -> bool:
        """For a task that cannot be simulated to its end, such as cancelling a booking, that will do."""
        kind, _, name = self._wanted.partition(":")
        if kind != "task":
            return False
        asked, slots = move.listening.asked, self._people.desk.tasks[name].slots
        return (
            bool(asked and asked[0] in slots)
            if slots
            else bool(move.errand or move.acts[-1].kind == "go_ahead")
        )

    def _is_mine(self, move: AgentSaid) -> bool:
        """Whether every slot that is named belongs to the task that the caller came for."""
        assert self._filling
        listening = move.listening
        return all(
            map(self._filling.knows, (*listening.asked, *dict(listening.confirming), *(move.query or ())))
        )

    def _is_asked_on(self, move: AgentSaid) -> bool:
        """Whether the question is part of the caller's own task."""
        kind = move.acts[-1].kind
        if kind in ("anything_else", *_OFFERS) or not self._is_mine(move):
            return False
        if self._people.desk.only_task:
            return bool(self._said or not self._first_words)
        invited = kind == "open_request" and not move.listening.asked
        return not invited and bool(self._said)

    def _digression(self) -> Heard | None:
        self._answered += 1
        if not (self._digresses and self._answered == 2):
            return None
        if self._rng.random() < STRAYS:
            self._asking = ""
            return Heard(off_topic=True)
        self._asking = f"answer:{self._rng.choice(self._people.desk.answers)}"
        return Heard(self._rng.choice(self._people.wordings[self._asking] or [""]), topics=self._topic())

    def _pick(self, question: Act) -> Heard:
        offered = question.values
        pick = offered.index(self._asking) if self._asking in offered else None
        if self._rng.random() < self._people.conditions.mistaken:
            wrong = [place for place in range(len(offered)) if place != pick]
            pick = self._rng.choice(wrong) if wrong else None
            self._misled = pick is not None and not self._filling  # They go away with the wrong answer.
        if pick is None:
            return NO
        return Heard(command=ORDINALS[pick]) if question.kind == "either_topic" else YES

    def _request(self, move: AgentSaid) -> Heard | None:
        """Says what the caller came for, each time in other words, until they have it or give up."""
        kind, limit = move.acts[-1].kind, TRIES if self._wanted else 1
        if self._wanted in self._got or self._misled or len(self._said) >= limit:
            return NO if kind in ("anything_else", *_OFFERS) else None
        if self._rng.random() < self._people.conditions.leaving(self._turns):
            return None
        if self._false_start:
            self._asking, self._false_start = self._false_start, ""
            return Heard(topics=self._topic())
        unused = [text for text in self._people.wordings[self._wanted] if text not in self._said]
        words = self._rng.choice(unused or self._said) if self._said else self._first_words
        self._said.append(words)
        self._asking = self._wanted
        in_a_task = bool(move.listening.asked or move.listening.confirming)
        return Heard(words, answer="no" if in_a_task else None, topics=self._topic())

    def _topic(self) -> tuple[Guess, ...]:
        return (Guess(self._asking, 1.0),) if self._asking else ()

    def measures(self) -> dict[str, float]:
        own = self._filling.measures() if self._filling else task_measures(*self._outcome())
        return own | {"at_once": int(self._at_once), "wrong_answer": int(self._wrong)}

    def attributes(self) -> tuple[dict[str, str], dict[str, str]]:
        if self._filling:
            return self._filling.attributes()
        goal, got = self._outcome()
        return goal, got or {}

    def _outcome(self) -> tuple[dict[str, str], dict[str, str] | None]:
        """Whoever asks for what the agent does not know is served by getting no answer."""
        served = self._wanted in self._got or not (self._wanted or self._wrong)
        got = [self._wanted] if served else self._got
        return {"topic": self._wanted}, {"topic": got[0]} if got else None
