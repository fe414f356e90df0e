"""Stored calls as logged calls, with all that operators and studies have added."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

from sqlalchemy import ColumnElement, select

from voice_agent.evaluation import success_signs
from voice_agent.simulation.episodes import Episode, Warn, episode
from voice_agent.store import phones
from voice_agent.store.assessments import Assessment, assessed
from voice_agent.store.browsing import REAL, totals
from voice_agent.store.calls import Store, completion
from voice_agent.store.schema import calls

PEOPLE = ("sip", "audiosocket", "twilio", "study")
"""The channels of real callers. On the others, an operator is trying the agent out."""
SWITCHBOARD_CALLS, SWITCHBOARD_SHARE = 20, 0.2
"""A number that makes so many of the calls is a switchboard's, and its next call is somebody else's."""

_others = calls.alias()
_SET_ASIDE = (calls.c.channel == "simulator") & calls.c.agent.in_(
    select(_others.c.agent).where(_others.c.channel.in_(PEOPLE))
)
TELLING = REAL & ~_SET_ASIDE
"""Not replays, and not an agent's simulated calls once real callers have reached it."""


def stored_episodes(
    store: Store, agent: str | None, *where: ColumnElement[bool], warn: Warn | None = None
) -> Iterator[Episode]:
    """Oldest first. The measure `completion` is the most trustworthy one that a call has."""
    where += (calls.c.agent == agent,) if agent else ()
    if warn and (count := totals(store, [*where, _SET_ASIDE]).calls):
        warn(f"{count:,} simulated calls were left out, because real callers have reached the agent")
    later, called_back = assessed(store, *where, TELLING), _called_back(store, agent)
    for log in store.logs(*where, TELLING):
        call = episode(log)
        id, measures = str(call["id"]), call["measures"]
        assessment = later.get(id, Assessment())
        measures.update(assessment.measures)
        if (best := completion(measures)) is not None:
            measures.update(
                success_signs.troubles(log), completion=best, called_back=float(id in called_back)
            )
            measures["success"] = success_signs.success(measures)
        if assessment.task:
            call["task"], call["caller"] = assessment.task, assessment.experience
        if assessment.goal:
            call["goal"], call["query"] = assessment.goal, assessment.query or {}
        yield call


def _called_back(store: Store, agent: str | None) -> set[str]:
    """The calls after which the same number soon rang the same agent again."""
    query = select(calls.c.id, calls.c.agent, calls.c.caller, calls.c.time, calls.c.seconds)
    query = query.where(calls.c.caller != "", calls.c.channel.in_(PEOPLE)).order_by(calls.c.time)
    with store.engine.connect() as connection:
        rows = connection.execute(query.filter_by(agent=agent) if agent else query).all()
    by_number = defaultdict(list)
    for row in rows:
        if len(number := phones.digits(row.caller)) >= phones.TAIL:
            by_number[row.agent, number[-phones.TAIL :]].append(row)
    return {
        first.id
        for made in by_number.values()
        if len(made) <= max(SWITCHBOARD_CALLS, SWITCHBOARD_SHARE * len(rows))
        for first, then in pairwise(made)
        if then.time - first.time - (first.seconds or 0) < success_signs.CALL_BACK_SECONDS
    }
