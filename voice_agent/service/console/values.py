"""Slot values as an operator types them, and examples of them."""

import random
from collections.abc import Mapping
from datetime import date, datetime

from voice_agent.agent.load import Agent
from voice_agent.simulation.goal_tables import slot_value
from voice_agent.simulation.goals import Goals


def typed_values(agent: Agent, fields: Mapping[str, str], prefix: str, today: date) -> dict[str, str]:
    """The fields named `prefix` + slot that are filled in, spelled as the agent would hold them."""
    texts = {slot: fields.get(prefix + slot, "") for slot in agent.spec.slots}
    return {slot: slot_value(agent, slot, text, today) for slot, text in texts.items() if text}


def example_requests(agent: Agent, count: int) -> list[dict[str, str]]:
    """What simulated callers would ask for. Only a form agent's requests are sets of values."""
    form = agent.manager.desk.only_task
    if form is None:
        return [{}] * count
    goals, rng = Goals(form, today_of(agent)), random.Random(0)
    return [goals.draw(rng).values for _ in range(count)]


def readable(agent: Agent, values: Mapping[str, str]) -> dict[str, str]:
    """For someone who is to say them: by each slot's name in a call, with dates and times in words."""
    lexicon, slots = agent.planner.lexicon, agent.language.slots
    return {
        lexicon.entry(slot).name: lexicon.spoken(slot, value) if slots[slot].ordered else value
        for slot, value in typable(agent, values).items()
    }


def typable(agent: Agent, values: Mapping[str, str]) -> dict[str, str]:
    """As `typed_values` takes them: an order is in words."""
    slots = agent.language.slots
    return {
        name: slots[name].kind.aloud(value) if slots[name].menu else value for name, value in values.items()
    }


def today_of(agent: Agent) -> date:
    return datetime.now(agent.spec.timezone).date()
