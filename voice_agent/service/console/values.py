"""Slot values as an operator types them, and examples of them."""

import random
from collections.abc import Mapping
from datetime import date

from voice_agent.acts import ANY, Listening
from voice_agent.agent.load import Agent
from voice_agent.agent.table import value_key
from voice_agent.dialogue.form.manager import FormManager
from voice_agent.errors import InputError
from voice_agent.learning.goals import Goals


def typed_values(agent: Agent, fields: Mapping[str, str], prefix: str, today: date) -> dict[str, str]:
    """The fields named `prefix` + slot that are filled in, spelled as the agent would hold them."""
    texts = {slot: fields.get(prefix + slot, "") for slot in agent.spec.slots}
    return {slot: _value(agent, slot, text, today) for slot, text in texts.items() if text}


def _value(agent: Agent, slot: str, text: str, today: date) -> str:
    spec = agent.spec.slots[slot]
    known = {value_key(value): value for value in (*agent.values.get(slot, ()), ANY)}
    if value_key(text) in known:
        return known[value_key(text)]
    if spec.source or spec.type in ("text", "spelled"):
        return text
    if spec.type == "date":
        try:
            return date.fromisoformat(text).isoformat()
        except ValueError:
            pass  # It may still be a date as people say it.
    if spec.type == "time" and len(text) == 5 and text[2] == ":" and text.replace(":", "").isdecimal():
        return text
    heard = agent.language.parse(text, Listening(asked=(slot,), restrictive=True), today)
    if slot not in heard.slots:
        raise InputError(f'{slot}: "{text[:80]}" is not a value that {agent.name} knows')
    return heard.slots[slot].value


def example_requests(agent: Agent, count: int) -> list[dict[str, str]]:
    """What simulated callers would ask for. Only a form agent's requests are sets of values."""
    if not isinstance(agent.manager, FormManager):
        return [{}] * count
    goals, rng = Goals(agent.manager.form, date.today()), random.Random(0)
    drawn = [goals.draw(rng).values for _ in range(count)]
    return [
        {slot: value for slot, value in goal.items() if not agent.spec.slots[slot].secret} for goal in drawn
    ]
