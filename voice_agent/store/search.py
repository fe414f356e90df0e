"""Finds calls by any of their words: the caller's, the agent's and an operator's corrections."""

import re
import unicodedata
from collections.abc import Iterator, Sequence

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, and_, or_, select

from voice_agent.acts import Heard, Input, Keys
from voice_agent.events import HIDDEN, Event, Turn, counted_turns
from voice_agent.store.database import insert_once
from voice_agent.store.phones import WRITTEN, digits
from voice_agent.store.schema import calls, corrections, search_terms

MOST_TERMS = 20
"""Of one search."""

_HEARD = TypeAdapter(Heard)
_WITHIN_NUMBER = re.compile(r"(?<=\d)[ ().,-]+(?=\d)")
_TERM = re.compile(r"\w+(?:[':]\w+)*|[^\w\s.,;:!?()\"'+-]")


def index(connection: Connection, call: str, log: Sequence[Event]) -> None:
    """Notes what a call can be found by, in place of what was noted before."""
    truths = connection.scalars(select(corrections.c.truth).filter_by(call=call))
    texts = [text for turn in counted_turns(log) for text in _of_turn(turn)]
    texts += [text for truth in truths for text in _of_input(_HEARD.validate_json(truth))]
    whole = "; ".join(texts).replace(HIDDEN, "")
    # A number is found however it is grouped.
    terms = " ".join(dict.fromkeys(_terms(whole) + _terms(_WITHIN_NUMBER.sub("", whole))))
    if not connection.execute(search_terms.update().filter_by(call=call).values(terms=terms)).rowcount:
        connection.execute(insert_once(connection, search_terms), {"call": call, "terms": terms})


def found_by(text: str) -> ColumnElement[bool]:
    """The calls that hold all of these words in any order, or whose number or id this is a part of."""
    number = digits(text) if WRITTEN.fullmatch(text) else ""
    terms = [re.sub(r"\D", "", text)] if number else _terms(text)[:MOST_TERMS] or [text]
    said = and_(*(search_terms.c.terms.contains(term, autoescape=True) for term in terms))
    # By way of the index of callers, or the row of every call would have to be read for its number.
    callers = (
        select(calls.c.caller).distinct().where(calls.c.caller.contains(number or text, autoescape=True))
    )
    theirs = select(calls.c.id).where(calls.c.caller.in_(callers.correlate(None))).correlate(None)
    found = select(search_terms.c.call).where(said).union_all(theirs)
    return or_(calls.c.id.in_(found), calls.c.id.startswith(text.casefold(), autoescape=True))


def _of_turn(turn: Turn) -> Iterator[str]:
    yield from _of_input(turn.given)
    yield turn.say
    yield from map(str, turn.belief.values())


def _of_input(given: Input | None) -> list[str]:
    if isinstance(given, Heard):
        return [given.text, *(guess.value for guess in given.slots.values())]
    return [given.keys] if isinstance(given, Keys) else []


def _terms(text: str) -> list[str]:
    plain = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text.casefold()))
    return _TERM.findall(plain.replace("\u2019", "'"))
