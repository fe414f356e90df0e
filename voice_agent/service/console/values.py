"""Slot values as an operator types them, and examples of them."""

import random
import re
from collections.abc import Mapping
from contextlib import suppress
from datetime import date, datetime, time

from voice_agent.acts import ANY, Listening
from voice_agent.agent.load import Agent
from voice_agent.agent.table import value_key
from voice_agent.dialogue.form.manager import FormManager
from voice_agent.errors import InputError
from voice_agent.learning.goals import Goals

_CLOCK = re.compile(r"\d\d:\d\d")
_NUMERIC_DATE = re.compile(r"\d\d?[-/.]\d")


def typed_values(agent: Agent, fields: Mapping[str, str], prefix: str, today: date) -> dict[str, str]:
    """The fields named `prefix` + slot that are filled in, spelled as the agent would hold them."""
    texts = {slot: fields.get(prefix + slot, "") for slot in agent.spec.slots}
    return {slot: _value(agent, slot, text, today) for slot, text in texts.items() if text}


def _value(agent: Agent, slot: str, text: str, today: date) -> str:
    spec = agent.spec.slots[slot]
    known = {value_key(value): value for value in (*agent.values.get(slot, ()), ANY)}
    if value_key(text) in known:
        return known[value_key(text)]
    if spec.type == "text" or (spec.type == "choice" and spec.source):
        return text
    with suppress(ValueError):  # It may still be a date or a time as people say it.
        if spec.type == "date":
            return date.fromisoformat(text).isoformat()
        if spec.type == "time" and _CLOCK.fullmatch(text):
            return time.fromisoformat(text).isoformat("minutes")
    if spec.type == "date" and _NUMERIC_DATE.match(text):
        raise InputError(
            f'{slot}: "{text[:80]}" could have the day or the month first; write it like {today}'
        )
    said = " ".join(filter(str.isalpha, text)) if spec.type == "spelled" else text
    heard = agent.language.parse(said, Listening(asked=(slot,), restrictive=True), today)
    if slot not in heard.slots:
        raise InputError(f'{slot}: "{text[:80]}" is not a value that {agent.name} knows')
    return heard.slots[slot].value


def example_requests(agent: Agent, count: int) -> list[dict[str, str]]:
    """What simulated callers would ask for. Only a form agent's requests are sets of values."""
    if not isinstance(agent.manager, FormManager):
        return [{}] * count
    goals, rng = Goals(agent.manager.form, today_of(agent)), random.Random(0)
    return [goals.draw(rng).values for _ in range(count)]


def readable(agent: Agent, values: Mapping[str, str]) -> dict[str, str]:
    """For someone who is to say them: by each slot's name in a call, with dates and times in words."""
    lexicon, slots = agent.planner.lexicon, agent.spec.slots
    return {
        lexicon.entry(slot).name: lexicon.spoken(slot, value)
        if slots[slot].type in ("date", "time")
        else value
        for slot, value in values.items()
    }


def today_of(agent: Agent) -> date:
    return datetime.now(agent.spec.timezone).date()
