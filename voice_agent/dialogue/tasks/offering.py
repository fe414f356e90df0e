"""Slots whose values come from a source, such as a day's free times."""

import re
from collections.abc import Mapping
from dataclasses import replace
from datetime import date, timedelta
from typing import NamedTuple

from voice_agent.acts import ANY, PROPOSED, Act, Errand, Guess, Heard, Listening, Outcome, Pairs, Stretch
from voice_agent.dialogue.belief import Evidence
from voice_agent.dialogue.response import Response
from voice_agent.dialogue.tasks.dictating import Dictating
from voice_agent.dialogue.tasks.task import ORDINALS, PAGE, Awaiting, Next, Steps
from voice_agent.dialogue.tasks.transfer import hand_over
from voice_agent.slots.slot import Slot

TURNS = {"more": PAGE, "later": PAGE, "earlier": -PAGE}
"""The commands that move through a long offer."""
SEARCHED_DAYS = 14
MOST_REFUSALS = 6
"""After so many refused read-backs, and wishes for which nothing was free, the call is given up."""
_LATEST = re.compile(r"\b(latest|as late as|last (appointment|slot|one of the day))\b", re.IGNORECASE)


class Free(NamedTuple):
    """What a source gave for one slot."""

    given: Pairs
    """The earlier values that it was asked with."""
    values: tuple[str, ...]
    listed_from: int = 0


class Offering(Dictating):
    offered: Mapping[str, Free] = {}
    refusals = 0
    _days_tried = 0
    """In the search for a free day that is under way."""
    _sought: frozenset[str] = frozenset()
    """The date slots whose day the agent picked, as the caller named none."""
    _withdrawn: frozenset[tuple[Pairs, str]] = frozenset()
    """What a source lists and its action has refused."""

    def steps(self) -> Steps:
        return {**super().steps(), "fetching": Awaiting(self._fetched)}

    def source_errand(self, response: Response, slot: Slot, given: Pairs) -> Errand:
        return response.errand("values", dict(given), slot=slot.name)

    def prepare(self, response: Response, slot: Slot) -> Next | None:
        """Holds a slot to what its source offers, asking again whenever an earlier slot has changed."""
        name, evidence = slot.name, self.belief[slot.name]
        if not slot.fetched:
            if slot.soonest and (evidence.value == ANY or (name in self.stretches and not evidence.scores)):
                today = response.state.context.time.date().isoformat()
                self._try_day(name, date.fromisoformat(max(today, self.stretches.get(name, Stretch()).first)))
            return None
        given, free = self.earlier(name), self.offered.get(name)
        if free is None or free.given != given:
            return self.send(response, "fetching", self.source_errand(response, slot, given), name)
        if name in self.stretches and evidence.value in (None, ANY) and not self._fitting(name):
            if self._try_next_day(name):
                return self.begin(response)
            response.say(Act("nothing_then"))
            self.forget(name)
            wanted, self._days_tried = self.stretches[name], 0
            self.stretches = {other: stretch for other, stretch in self.stretches.items() if other != name}
            self._list_around(name, wanted.first or wanted.last)
        elif evidence.value == ANY:
            first = (self._fitting(name) or free.values)[0]
            self.believe(name, Evidence(((first, 1.0),), doubted=not self.read_back))
            self.implied += (name,)
        elif evidence.value is not None and evidence.value not in free.values:
            response.say(Act("not_offered", name))
            self.forget(name)
            if slot.ordered:
                self._list_around(name, evidence.value)
        self._days_tried = 0
        return None

    def absorb(self, response: Response, heard: Heard, confirming: Pairs = ()) -> bool:
        if self._sought:
            self._sought -= heard.slots.keys()
        for name in heard.stretches.keys() & self.offered.keys():
            self._list_from(name, 0)
        return super().absorb(response, heard, confirming)

    def said_back(self, implied: Pairs) -> tuple[Act, ...]:
        acts = super().said_back(implied)
        return tuple(replace(act, about=PROPOSED) if act.slot in self._sought else act for act in acts)

    def withdraw(self, name: str) -> None:
        """The slot's value has gone since it was offered, so the source is asked again."""
        if (value := self.belief[name].value) and (free := self.offered.get(name)):
            self._withdrawn |= {(free.given, value)}
        self.offered = {other: free for other, free in self.offered.items() if other != name}

    def _fetched(self, response: Response, outcome: Outcome) -> Next:
        slot = self.slots[self.question.slot]
        given = self.earlier(slot.name)
        free = [
            value
            for value in (outcome.data if outcome.ok else ())
            if not self.has_passed(response, slot, value) and (given, value) not in self._withdrawn
        ]
        if free:
            self.offered = {
                **self.offered,
                slot.name: Free(given, tuple(sorted(free) if slot.ordered else free)),
            }
            return self.begin(response)
        # What the caller could choose differently, as they cannot their PIN or their name.
        wishes = [name for name, _ in given if self.slots[name].is_wish]
        if not (outcome.ok and wishes):
            return self.source_failed(
                response, Act("unavailable", slot.name) if outcome.ok else Act("failed")
            )
        day = self._day_before(slot.name)
        name = day if day and not self.slots[wishes[-1]].fetched else wishes[-1]
        if not self._days_tried:
            response.say(Act("full", name, (dict(given)[name],)))
            self.refusals += 1
        if self.refusals > MOST_REFUSALS:
            return hand_over(response)
        if name == day and self._days_tried < SEARCHED_DAYS:
            self._try_day(name, date.fromisoformat(dict(given)[name]) + timedelta(1))
            self._check_overrun(response, name, slot.name)
        else:
            if self._days_tried:
                response.say(Act("none_soon"))
            self.believe(name, Evidence(tries=min(self.belief[name].tries, 1)))
            self._days_tried, self.stretches = 0, {}
        return self.begin(response)

    def _check_overrun(self, response: Response, day: str, name: str) -> None:
        """The search may have passed the last of the days that the caller asked for."""
        days = self.stretches.get(day, Stretch())
        if day not in self._sought or str(self.belief[day].value) in days:
            return
        seen = dict(self.offered[name].given).get(day, "") if name in self.offered else ""
        if name in self.stretches and seen and seen in days:  # That day had other times, which are offered.
            self._try_day(day, date.fromisoformat(seen))
            self._sought -= {day}
            return
        if not any(act.kind == "full" for act in response.acts):
            response.say(Act("nothing_then"))
        self.stretches = {other: stretch for other, stretch in self.stretches.items() if other != day}

    def source_failed(self, response: Response, reason: Act) -> Next:
        response.say(reason)
        return hand_over(response)

    def _day_before(self, name: str) -> str | None:
        """The date slot that can be moved on in search of something free."""
        earlier = [self.slots[other] for other, _ in self.earlier(name)]
        days = [slot.name for slot in earlier if slot.soonest and slot.is_wish and not slot.fetched]
        return days[-1] if days else None

    def _try_next_day(self, name: str) -> bool:
        """Only a day that the caller left open is given up for the sake of a time."""
        day = self._day_before(name)
        if day not in self._sought or self._days_tried >= SEARCHED_DAYS:
            return False
        following = date.fromisoformat(self.belief[day].scores[0][0]) + timedelta(1)
        if following.isoformat() not in self.stretches.get(day, Stretch()):
            return False
        self._try_day(day, following)
        return True

    def _try_day(self, name: str, day: date) -> None:
        """One step of the search for the first day on which anything is free."""
        denied = self.belief[name].denied
        while day.isoformat() in denied:
            day += timedelta(1)
        self._days_tried += 1
        self._sought |= {name}
        self.implied += (name,)
        self.believe(name, Evidence(((day.isoformat(), 1.0),), denied, settled=True))

    # Listing what is free.

    def choices(self, name: str) -> tuple[str, ...]:
        return self._fitting(name) if name in self.offered else super().choices(name)

    def _fitting(self, name: str) -> tuple[str, ...]:
        free, stretch = self.offered[name].values, self.stretches.get(name)
        return tuple(value for value in free if value in stretch) if stretch else free

    def _listed(self, name: str) -> tuple[str, ...]:
        """The part of an offer that the caller has come to."""
        return self._fitting(name)[self.offered[name].listed_from :][:PAGE]

    def _list_from(self, name: str, place: int) -> None:
        place = max(0, min(place, len(self._fitting(name)) - PAGE))
        self.offered = {**self.offered, name: self.offered[name]._replace(listed_from=place)}

    def _list_around(self, name: str, wanted: str) -> None:
        self._list_from(name, sum(value < wanted for value in self._fitting(name)) - 1)

    def examples(self, name: str) -> tuple[Act, ...]:
        if name not in self.offered or self.slots[name].secret:
            return super().examples(name)
        listing = Act("offer", name, self._listed(name))
        return (listing, Act("others_too")) if len(listing.values) < len(self._fitting(name)) else (listing,)

    def listening_for(self, listening: Listening) -> Listening:
        """Adds the choices that sources gave. A date or time is heard whatever it is, and checked later."""
        if not self.offered:
            return listening
        known = tuple((n, free.values) for n, free in self.offered.items() if self.slots[n].kind.listed)
        listed = listening.asked[:1] and listening.asked[0] in self.offered
        commands = (*ORDINALS, *TURNS) if listed else listening.commands
        return replace(listening, values=known, commands=commands)

    def read(self, response: Response, heard: Heard) -> Heard:
        """Turns "the second one" and "as soon as possible" into the values that they stand for."""
        asked = self.question.slot
        if self.step == "asking" and asked in self.offered:
            listed = self._listed(asked)
            if listed and self.slots[asked].ordered and _LATEST.search(heard.text) and not heard.about_slots:
                return Heard(slots={asked: Guess(self._fitting(asked)[-1], heard.confidence)})
            # A yes takes the only time on offer.
            taken = heard.answer == "yes" and len(listed) == 1 and not (heard.slots or heard.unexplained)
            if taken or heard.command in ORDINALS:
                picked = listed if taken else listed[ORDINALS.index(heard.command) :]
                slots = {asked: Guess(picked[0], heard.confidence)} if picked else {}
                return Heard(slots=slots, topics=heard.topics)
        if heard.command == "soonest":
            unsaid = [name for name, slot in self.slots.items() if slot.soonest and name not in heard.slots]
            meant = [name for name in unsaid if not self.belief[name].scores] or unsaid
            soonest = {name: Guess(ANY, heard.confidence) for name in meant[:1]}
            return replace(heard, command=None, slots=heard.slots | soonest)
        return super().read(response, heard)

    def obey(self, response: Response, heard: Heard) -> Next | None:
        name = self.question.slot
        if not (heard.command in TURNS and self.step == "asking" and name in self.offered):
            return None
        if heard.slots or heard.stretches:
            return None
        before = self._listed(name)
        self._list_from(name, self.offered[name].listed_from + TURNS[heard.command])
        if self._listed(name) == before:
            response.say(Act("no_more"))
        return self.request(response, self.slots[name], "AskM", self.examples(name))
