"""Finds and counts stored calls. The database does the sums, so that pages stay quick."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from datetime import date, datetime, time, tzinfo
from typing import Annotated, Any, Literal, NamedTuple, TypeAlias
from urllib.parse import urlencode

from pydantic import BaseModel, ConfigDict, Field, model_validator
from sqlalchemy import BigInteger, ColumnElement, Row, bindparam, case, cast, func, select

from voice_agent.store.answers import FAILURES
from voice_agent.store.calls import Store
from voice_agent.store.schema import answers, assessments, calls
from voice_agent.store.search import found_by

Where: TypeAlias = Sequence[ColumnElement[bool]]
Tallies: TypeAlias = list[tuple[tuple[str, str], Counter[str]]]
"""For a question and slot, how often each result came. The most failures first."""
Day: TypeAlias = Annotated[date, Field(ge=date(2000, 1, 1), le=date(3000, 1, 1))]

_UNSCORED = ~select(assessments.c.call).where(assessments.c.call == calls.c.id).correlate(calls).exists()
_CUT_OFF = (calls.c.channel == "study") & calls.c.reason.is_not_distinct_from("error") & _UNSCORED
REAL = (calls.c.channel != "replay") & ~_CUT_OFF
"""A replay's caller was not answering this agent, and a participant who was cut off got the task again. So
neither call says anything of a policy."""

RECENT = 5000
"""Failures are counted in this many calls."""
PHRASES = 30
"""So many of the things said that matched nothing are listed."""
LONGEST = 200
"""Characters in a field of the filter."""

_UNMATCHED = func.trim(func.substr(answers.c.unmatched, 1, LONGEST))


class CallFilter(BaseModel):
    model_config = ConfigDict(str_strip_whitespace=True, str_max_length=LONGEST)

    find: str = ""
    """Words of the call, part of the caller's number, or the start of the call's id."""
    outcome: Literal["", "completed", "failed", "unfinished"] = ""
    policy: str = ""
    channel: str = ""
    reason: str = ""
    since: Day | None = None
    until: Day | None = None
    trouble: Literal["", "any", "no match", "silence", "denied", "hung up"] = ""
    slot: str = ""
    question: str = ""
    """With `slot`, says where the trouble was. Without it, the question was about no single slot."""
    unmatched: str = ""
    """Something said that matched nothing."""
    after: Annotated[float, Field(ge=0, le=2**34)] | None = None
    """The time of the oldest call that a table of failures counted, if it left older ones out."""

    @model_validator(mode="before")
    @classmethod
    def _without_blanks(cls, given: dict[str, Any]) -> dict[str, Any]:
        """A form sends its empty fields too."""
        return {name: value for name, value in given.items() if value}

    def query(self, **changes: object) -> str:
        """The end of an address that holds this filter."""
        pairs = {name: value for name, value in (dict(self) | changes).items() if value}
        return f"?{urlencode(pairs)}" if pairs else ""

    def where(self, agent: str, zone: tzinfo | None) -> Where:
        where = [calls.c.agent == agent]
        where += [calls.c[name] == value for name, value in self if value and name in calls.c]
        if self.outcome:
            outcomes = {
                "completed": calls.c.completion > 0,
                "failed": calls.c.completion <= 0,
                "unfinished": calls.c.reason.is_(None),
            }
            where.append(outcomes[self.outcome])
        if self.since:
            where.append(calls.c.time >= datetime.combine(self.since, time.min, zone).timestamp())
        if self.until:
            where.append(calls.c.time <= datetime.combine(self.until, time.max, zone).timestamp())
        if self.after:
            where.append(calls.c.time >= self.after)
        if self.find:
            where.append(found_by(self.find))
        if self.trouble:
            rows = select(answers.c.call).where(answers.c.result.in_(self.results))
            if self.question:
                rows = rows.filter_by(question=self.question)
            if self.question or self.slot:
                rows = rows.filter_by(slot=self.slot)
            # Listing all calls with trouble is quicker than asking of each, unless a search leaves few.
            troubled = rows.where(answers.c.call == calls.c.id).exists()
            where.append(troubled if self.find else calls.c.id.in_(rows))
        if self.unmatched:
            rows = select(answers.c.call).filter_by(result="no match").where(_UNMATCHED.in_([self.unmatched]))
            where.append(calls.c.id.in_(rows))
        return where

    @property
    def results(self) -> Sequence[str]:
        """Those that count as trouble."""
        return FAILURES if self.trouble in ("", "any") else [self.trouble]


class Totals(NamedTuple):
    calls: int
    completion: float | None
    turns: float | None
    reply: float | None


class Failures(NamedTuple):
    questions: Tallies
    slots: Tallies
    unmatched: list[tuple[str, int]]
    """With the number of calls."""
    troubled: Counter[tuple[str, str]]
    """For a question and slot, the calls that had trouble there."""
    after: float | None
    """The time of the oldest call counted, if older ones were left out."""


MEANS = [func.avg(calls.c[name] * 1.0).label(name) for name in ("completion", "turns", "reply")]


def totals(store: Store, where: Where) -> Totals:
    with store.engine.connect() as connection:
        return Totals(*connection.execute(select(func.count(), *MEANS).where(*where)).one())


def page_of_calls(store: Store, where: Where, start: int, size: int) -> Sequence[Row[Any]]:
    """Newest first."""
    query = select(calls).where(*where).order_by(calls.c.time.desc()).offset(start).limit(size)
    with store.engine.connect() as connection:
        return connection.execute(query).all()


def policies_and_channels(store: Store, agent: str) -> tuple[list[str], list[str]]:
    """Those that the agent's calls have had."""
    query = select(calls.c.policy, calls.c.channel).distinct().filter_by(agent=agent)
    with store.engine.connect() as connection:
        rows = connection.execute(query).all()
    return sorted({row.policy for row in rows}), sorted({row.channel for row in rows} - {""})


def failures(store: Store, where: Where, results: Sequence[str]) -> Failures:
    """Among the `RECENT` latest calls that match. `results` are those that count as trouble."""
    latest = select(calls.c.id, calls.c.time).where(*where).order_by(calls.c.time.desc()).limit(RECENT + 1)
    # One pass: answers that were understood are summed, and the others keep their call and words.
    failed_in = case((answers.c.result != "understood", answers.c.call)).label("failed_in")
    kind = (answers.c.question, answers.c.slot, answers.c.result)
    counted = select(*kind, failed_in, _UNMATCHED.label("words"), func.count())
    counted = counted.where(answers.c.call.in_(bindparam("ids", expanding=True)))
    with store.engine.connect() as connection:
        recent = connection.execute(latest).all()
        chosen = {"ids": sorted(id for id, _ in recent[:RECENT])}
        rows = connection.execute(counted.group_by(*kind, "failed_in", "words"), chosen).all()
    questions: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    troubled: dict[tuple[str, str], set[str]] = defaultdict(set)
    unmatched: dict[str, set[str]] = defaultdict(set)
    for question, slot, result, call, words, times in rows:
        questions[question, slot][result] += times
        if result in results:
            troubled[question, slot].add(call)
            troubled["", slot].add(call)
        if words:
            unmatched[words].add(call)
    slots: dict[tuple[str, str], Counter[str]] = defaultdict(Counter)
    for (_, slot), tally in questions.items():
        if slot:
            slots["", slot] += tally
    return Failures(
        _worst_first(questions),
        _worst_first(slots),
        Counter({words: len(unmatched[words]) for words in sorted(unmatched)}).most_common(PHRASES),
        Counter({place: len(ids) for place, ids in troubled.items()}),
        recent[RECENT - 1].time if len(recent) > RECENT else None,
    )


def _worst_first(tallies: dict[tuple[str, str], Counter[str]]) -> Tallies:
    return sorted(tallies.items(), key=lambda item: item[1]["understood"] - item[1].total())


def trends(store: Store, agent: str, since: float, step: int) -> Sequence[Row[Any]]:
    """For each `policy` and each `period` of `step` seconds: the ended `calls`, and their means."""
    period = (cast(calls.c.time - since, BigInteger) // step).label("period")
    query = (
        select(calls.c.policy, period, func.count().label("calls"), *MEANS)
        .where(calls.c.agent == agent, calls.c.time >= since, REAL, calls.c.reason.is_not(None))
        .group_by("period", calls.c.policy)
        .order_by("period")
    )
    with store.engine.connect() as connection:
        return connection.execute(query).all()
