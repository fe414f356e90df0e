"""Planners and acts for the tests."""

from functools import cache

from voice_agent.acts import Act
from voice_agent.files import SHIPPED
from voice_agent.generation.lexicon import load_lexicon
from voice_agent.generation.planner import Planner

TYPES = {"travel": {"date": "date", "time": "time"}}


@cache
def planner(name=""):
    """A shipped agent's planner, or with no name one that has no lexicon."""
    path = SHIPPED / "generators" / name / "lexicon.toml" if name else None
    return Planner(load_lexicon(path, TYPES.get(name, {})))


def texts(name, acts, limit=20):
    return [option.text for option in planner(name).candidates(acts, limit)]


def each(kind, **values):
    return [Act(kind, slot, (value,)) for slot, value in values.items()]


def informs(subject, **values):
    return [Act("inform", slot, (value,), subject) for slot, value in values.items()]


def option(subject, **values):
    return [Act("option", subject=subject), *informs(subject, **values)]


def found(count, **about):
    return [Act("found", values=(str(count),), about=tuple(about.items()))]


def tally(count, **about):
    return [Act("tally", "message", (str(count),), about=tuple(about.items()))]
