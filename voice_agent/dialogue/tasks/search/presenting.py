"""Tells the caller which rows fit, a page at a time."""

import re
from collections.abc import Iterable, Iterator, Sequence, Sized
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from voice_agent.acts import ANY, Act, Heard, Listening, Pairs
from voice_agent.dialogue.belief import values
from voice_agent.dialogue.response import Response
from voice_agent.dialogue.tasks.feedback import close
from voice_agent.dialogue.tasks.search.details import asked_details
from voice_agent.dialogue.tasks.search.match import Taste
from voice_agent.dialogue.tasks.search.narrowing import Narrowing
from voice_agent.dialogue.tasks.search.results import Results
from voice_agent.dialogue.tasks.task import PAGE, Next, Question
from voice_agent.dialogue.tasks.transfer import Transfer, offer_help
from voice_agent.grammar.numbers import ordinal

_DATE = re.compile(r"\d{4}-\d\d-\d\d")
_PAST = (("tense", "past"),)
_EXPECTED = re.compile(
    r"(eta|est|estimated|expected|promised|ready|arriv[a-z]+|deliver[a-z]*)(_\w+)?|due(_date)?"
)
"""The columns that say when a thing is to come."""
_OVER = {"delivered", "collected", "picked up", "cancelled", "canceled", "returned", "refunded", "completed"}
"""The states in which nobody is waiting for it any more."""
MOST_UNKNOWN = 3
"""After so many numbers or codes that are in no row, the caller is offered a person."""


class Showing(NamedTuple):
    """Rows being presented."""

    query: Pairs = ()
    rows: tuple[int, ...] = ()
    said: int = 0
    """How many of them the caller has been told."""
    listed: tuple[int, ...] = ()
    """Those told last, of which the caller can pick "the second one"."""
    current: tuple[int, ...] = ()
    """Those that follow-up questions are about."""
    earlier: tuple[int, ...] = ()
    """The one that was talked about before those, if no list holds them together."""


class Presenting(Narrowing):
    showing = Showing()
    _priorities: tuple[str, ...] = ()
    _wanted: tuple[str, ...] = ()
    """The details that were asked for before the row was found."""
    _waiting: tuple[Heard, ...] = ()
    """Further numbers that the caller gave in one breath, to be looked up in turn."""
    _looked_up: tuple[Pairs, ...] = ()
    """The queries that have found a private row, in the order of the call."""

    @property
    def unplaced(self) -> bool:
        return super().unplaced and not self.showing.rows

    @property
    def private(self) -> bool:
        return any(self.slots[name].secret for name, _ in self.showing.query)

    def conclude(self, response: Response) -> Next:
        results, known, query = self.results, values(self.belief), self._query()
        rows = results.matching(query)
        identifying = [name for name in self._searched if self.slots[name].identifies]
        if identifying and not (rows and any(name in identifying for name, _ in query)):
            return self._find_none(response, identifying)
        response.query = {name: known.get(name, ANY) for name in self._searched} | known
        response.measure("completed", 1)
        for name in self._passed_over():
            if len(only := self.candidates(name)) == 1:
                response.query[name] = only[0]
        for name in self._searched:  # "Anywhere but Newark."
            if response.query[name] == ANY and (denied := set(self.belief[name].denied)):
                rows = tuple(row for row in rows if not denied.issuperset(results.rows[row][name] or [ANY]))
        if not ((results.targets or identifying) and len(rows) == 1):
            agreed = rows and all(self.belief[name].confirmed for name, _ in query)
            response.say(self._count("found", rows, () if agreed else query))
        if identifying and query not in self._looked_up:
            self._looked_up += (query,)
        if rows:
            self.showing = Showing(query, self._ranked(rows))
            return self._next_page(response)
        self.showing = Showing()
        if looser := next(self._loosened(query), None):
            rows = results.matching(looser)
            self.showing = Showing(looser, self._ranked(rows))
            response.say(self._count("near", rows, looser))
            return self._ask(response, "offering more", "offer_near")
        return self._ask(response, "following up", "anything_else")

    def _find_none(self, response: Response, identifying: list[str]) -> Next:
        """Says the same whichever value was wrong, so that a guess tells nothing about anyone's row."""
        if any(self.belief[name].scores for name in identifying):
            response.say(Act("no_such", identifying[0]))
        self.showing, self.refusals = Showing(), self.refusals + 1
        for name in self._searched:
            self.forget(name)
        if self.refusals < MOST_UNKNOWN:
            return self.ask_anew(response, identifying[0])
        self.drop(response)
        return offer_help(response)

    def _count(self, kind: str, rows: Sized, query: Pairs) -> Act:
        about = tuple(pair for pair in query if not self.slots[pair[0]].secret)
        return Act(kind, values=(str(len(rows)),), about=about)

    def _loosened(self, query: Pairs) -> Iterator[Pairs]:
        kept = {pair for pair in query if pair[0] in self._keys}
        return filter(kept.issubset, self.results.loosened(query))

    def _next_page(self, response: Response, *criteria: str) -> Next:
        """The rows were found for the `criteria`, so those are told, and none is called the best."""
        showing, results = self.showing, self.results
        page = showing.rows[showing.said : showing.said + (1 if results.merits else PAGE)]
        if not page:
            response.say(Act("no_more"))
            return self._carry_on(response)
        self.showing = Showing(showing.query, showing.rows, showing.said + len(page), page, page)
        # The caller chose neither what was loosened nor what was never asked.
        loosened = [name for name in self._searched if self.belief[name].value not in (None, ANY)]
        worth_saying = dict.fromkeys((*results.mention, *self._wanted, *loosened, *self._passed_over()))
        self._wanted = ()
        mention = [name for name in worth_saying if name not in dict(showing.query)]
        if results.merits:
            mention += dict.fromkeys(
                (*Taste(results, self._priorities).worth_saying(page[0], showing.rows), *criteria)
            )
            if showing.said:
                response.say(Act("another"))
        # Only the first of several is the best, and only one row can be.
        first = showing.said == 0 and len(showing.rows) > 1 and not criteria
        kind = "best" if results.merits and first else "option"
        if len({results.names[row] for row in page}) < len(page):
            mention += results.telling_apart(page, mention)
        beaten = kind == "best" and Taste(results, self._priorities).is_beaten(page[0], showing.rows)
        head = Act("trade_off", self._priorities[0]) if beaten and self._priorities else Act(kind)
        again = any(act.kind == "confirm" and act.slot in self._keys for act in response.before.said)
        for row in page:
            response.say(replace(head, subject=self._name(row, again)))
            response.say(*self._dated(response, [row], mention, again))
        if self._waiting:
            return self._look_up_next(response)
        if not results.targets:
            return self._carry_on(response)
        if len(showing.rows) == 1 and response.query is not None:
            return self._put_through(response, page[0])
        return self._ask(response, "picking", "which_one" if page[1:] else "offer_transfer")

    def _look_up_next(self, response: Response) -> Next:
        heard, self._waiting = self._waiting[0], self._waiting[1:]
        self.start_afresh()
        self._wanted = asked_details(heard)
        self.absorb(response, heard)
        return self.begin(response)

    def _carry_on(self, response: Response) -> Next:
        showing, results, desk = self.showing, self.results, response.desk
        if showing.said < len(showing.rows) and not results.merits:
            return self._ask(response, "offering more", "offer_more")
        if results.merits or results.details or not (desk.feedback and desk.only_task):
            return self._ask(response, "following up", "anything_else")
        self.step, self.question = "following up", self._question("anything_else")
        return close(response)

    def _put_through(self, response: Response, row: int) -> Next:
        self.step, self.question = "following up", self._question("anything_else")
        if target := self.results.targets[row]:
            return response.turn_to(Transfer(self.results.names[row], target, wanted=True))
        response.say(Act("no_line"))
        return offer_help(response)

    def _prioritize(self, *criteria: str) -> None:
        self._priorities = tuple(dict.fromkeys((*criteria, *self._priorities)))

    def _ranked(self, rows: Iterable[int]) -> tuple[int, ...]:
        return Taste(self.results, self._priorities).ranked(rows) if self.results.merits else tuple(rows)

    def _name(self, row: int, again: bool = False) -> str:
        """Namesakes in one list go by their places in it, or what is said of them would run together."""
        listed, names = self.showing.listed, self.results.names
        key = next((name for name in self._keys if self.results.rows[row][name] == (names[row],)), "")
        if key and self.slots[key].type == "code" and len(listed) == 1:
            noun = re.sub(r" ?\b(number|no|id|code)$", "", self.slots[key].kind.label) or "number"
            return f"the {noun}" if again else f"{noun} {self.slots[key].kind.aloud(names[row])}"
        shared = row in listed and [names[other] for other in listed].count(names[row]) > 1
        return f"the {ordinal(listed.index(row) + 1)} {names[row]}" if shared else names[row]

    def _informs(self, rows: Iterable[int], attributes: Iterable[str], again: bool = False) -> list[Act]:
        results = self.results
        return [
            Act("inform", attribute, results.rows[row][attribute], self._name(row, again))
            for row in rows
            for attribute in attributes
            if results.rows[row][attribute] not in ((), (results.names[row],))
        ]

    def _dated(
        self, response: Response, rows: Iterable[int], attributes: Sequence[str], again: bool
    ) -> Iterator[Act]:
        """A parcel `is due` tomorrow, but `was due` yesterday, or tomorrow if it has already come."""
        today = response.state.context.time.date().isoformat()
        for row in rows:
            over = any(cell.lower() in _OVER for cells in self.results.rows[row].values() for cell in cells)
            for act in self._informs([row], attributes, again):
                overtaken = over and _EXPECTED.fullmatch(act.slot)
                past = all(_DATE.fullmatch(day) and (overtaken or day < today) for day in act.values)
                yield replace(act, about=_PAST) if past else act

    def _ask(self, response: Response, step: str, kind: str) -> Next:
        question = self._question(kind)
        if kind == "anything_else" and any(act.kind == kind for act in response.before.said):
            question = question._replace(acts=(Act(kind, "again"),))
        return self.ask(response, step, question)

    def _question(self, kind: str) -> Question:
        return _question(self.results, self.showing.listed, kind)


@lru_cache(maxsize=1024)
def _question(results: Results, listed: tuple[int, ...], kind: str) -> Question:
    commands = (*results.commands, *(f"row:{row}" for row in listed if results.pickable))
    return Question((Act(kind),), Listening(yes_no=kind != "which_one", commands=commands))
