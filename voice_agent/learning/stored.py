"""Stored calls as logged calls, with all that operators and studies have added."""

from collections.abc import Iterator

from sqlalchemy import ColumnElement

from voice_agent.learning.episodes import Episode, episode
from voice_agent.store.assessments import Assessment, assessed
from voice_agent.store.browsing import REAL
from voice_agent.store.calls import Store, completion
from voice_agent.store.schema import calls


def stored_episodes(store: Store, agent: str | None, *where: ColumnElement[bool]) -> Iterator[Episode]:
    """Oldest first, without replays. The measure `completion` is the most trustworthy one that a call has."""
    where += (REAL, calls.c.agent == agent) if agent else (REAL,)
    later = assessed(store, *where)
    for log in store.logs(*where):
        call = episode(log)
        assessment = later.get(str(call["id"]), Assessment())
        call["measures"].update(assessment.measures)
        if (best := completion(call["measures"])) is not None:
            call["measures"]["completion"] = best
        if assessment.task:
            call["task"], call["caller"] = assessment.task, assessment.experience
        if assessment.goal:
            call["goal"], call["query"] = assessment.goal, assessment.query or {}
        yield call
