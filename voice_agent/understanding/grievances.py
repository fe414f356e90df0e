"""Callers whose matter is not settled: "no, it never came", and "then cancel it" of what was looked up."""

from collections.abc import Collection
from functools import cache
from pathlib import Path

from voice_agent.acts import Heard
from voice_agent.files import SHIPPED
from voice_agent.understanding import regression, remarks
from voice_agent.understanding.details import DETAIL, EVERYDAY, POINTING
from voice_agent.understanding.parsed import Parsed
from voice_agent.understanding.regression import Regression
from voice_agent.understanding.remarks import REMARKS, written
from voice_agent.understanding.topics import CLEAR

GRIEVANCES = SHIPPED / "grammars" / "grievances.toml"
REFER = "refer"
"""The command for a matter that only a person can see to."""
BEFORE_HANGING_UP = 0.4
"""A no to "Anything else?" ends the call, so less doubt is enough to stop it."""
_LOOKALIKES = ("", "cancel", "dont_know", *POINTING)
"""Commands whose words may be part of one: "send it to a different address"."""


def take_grievance(heard: Heard, parsed: Parsed, lookups: Collection[str]) -> bool:
    """Says whether that settles what was meant. `lookups` are the tasks that only find a caller's row."""
    listening, command = parsed.listening, heard.command or ""
    is_open = not (listening.asked or listening.confirming or listening.yes_no)
    if parsed.plain or not (listening.closing or (is_open and lookups)):
        return False
    others = tuple(guess for guess in heard.topics if guess.value not in lookups)
    covered = any(guess.confidence >= CLEAR or guess.value.startswith("task:") for guess in others)
    if covered or not (command in _LOOKALIKES or command.startswith(DETAIL)):
        return False
    chances = remarks.judged(model(), parsed.words)
    if lookups and max(chances["dispute"], chances["purchase"]) >= CLEAR:
        # The status of an order is no reply to either, though they sound like asking for it.
        heard.command, heard.topics, heard.off_topic = REFER, (), False
        heard.answer, heard.also = None, ()
        return True
    chances["complaint"] += chances.pop("dispute")
    kind = max(chances, key=chances.__getitem__)
    parting = listening.closing and heard.answer == "no" and not heard.about_slots
    if parting and kind == "content" and not command:
        heard.topics, heard.off_topic = (), False
        return True
    if chances[kind] < (BEFORE_HANGING_UP if parting else CLEAR):
        return False
    if lookups and kind == "amendment":
        heard.command, heard.topics, heard.off_topic = "amend", (), False
    elif listening.closing and kind == "complaint" and not heard.about_slots:
        found = any(name.startswith(DETAIL) for name in listening.commands)
        heard.command, heard.topics = None, () if found else heard.topics
        heard.off_topic = not heard.topics
    else:
        return False
    heard.answer, heard.also = None, ()
    return True


@cache
def model() -> Regression:
    sources = (GRIEVANCES, REMARKS, EVERYDAY, Path(__file__), Path(remarks.__file__))
    return regression.cached("grievances", sources, _fit)


def _fit() -> Regression:
    about_rows = [text for texts in written(EVERYDAY).values() for text in texts]
    return remarks.fitted(written(GRIEVANCES) | {"other": written(REMARKS)["question"] + about_rows})
