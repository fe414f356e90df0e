"""Scenarios for a new agent, for its owner to copy. They expect what the caller means, whatever is heard."""

from collections.abc import Iterator
from datetime import datetime, timedelta
from itertools import islice
from typing import Any, TypeAlias

import tomlkit

from voice_agent.acts import ANY
from voice_agent.agent.load import Agent
from voice_agent.building.scenarios import is_confirming
from voice_agent.call.conversation import Conversation
from voice_agent.channels.text import TextCall
from voice_agent.dialogue.desk import MAIN, Desk
from voice_agent.dialogue.tasks.form import Form
from voice_agent.slots.slot import Slot

SampleTurn: TypeAlias = dict[str, Any]

MONDAY = datetime(2027, 3, 1, 10)
MOST_ANSWERS, MOST_TURNS = 3, 30
HEADING = """# Calls that must keep working: `voice-agent check` runs them. A turn can expect
# says, asks, belief, query, transfer and ended. See docs/agents.md.

"""


def sample_scenarios(agent: Agent) -> str:
    desk = agent.manager.desk
    hourly = (MONDAY + timedelta(hours=hours) for hours in range(7 * 24))
    time = next((time for time in hourly if not desk.is_closed(time)), MONDAY)
    scenarios = []
    for name, turns in _calls(agent, desk, time):
        written = tomlkit.array().multiline(True)
        written.extend(turns)
        scenarios.append({"name": name, "time": time, "turns": written})
    return HEADING + tomlkit.dumps({"scenario": scenarios})


def _calls(agent: Agent, desk: Desk, time: datetime) -> Iterator[tuple[str, list[SampleTurn]]]:
    spec = agent.spec
    for name, form in desk.tasks.items():
        if name == MAIN:
            yield "a plain request", list(_request(agent, form, time))
        elif name == "book" or form.simulated:
            yield name, list(_request(agent, form, time))
    for name, answer in islice(spec.answers.items(), MOST_ANSWERS):
        if name != "prices" or not spec.diary:
            yield name, [{"caller": answer.when[0], "says": " ".join(answer.say.rstrip(".").split()[1:9])}]
    if spec.messages:
        message = {"caller": "please call me back tomorrow", "says": "your message"}
        yield "a message", [{"caller": "I'd like to leave a message"}, message]


def _request(agent: Agent, form: Form, time: datetime) -> Iterator[SampleTurn]:
    """A caller who asks for a task, and answers each question."""
    call = TextCall(Conversation(agent.rehearsal(), seed=0, time=time))
    turn, meant = call.greet(), dict[str, str]()
    if form.name != MAIN:
        opening = agent.spec.tasks[form.name].when[0]
        turn = call.say(opening)
        yield {"caller": opening}
    for _ in range(MOST_TURNS):
        while is_confirming(call):
            turn = call.say("yes")
        if turn.query or turn.final:
            return
        listening, acts = call.conversation.listening, call.conversation.replies[-1].move.acts
        waiting = [name for name, slot in form.slots.items() if name not in meant and not slot.optional]
        if any(act.kind == "more_items" for act in acts):
            step: SampleTurn = {"caller": "that's all"}
        elif listening.yes_no or not (listening.asked or waiting):
            yield {"caller": "yes", "query": meant}
            return
        else:
            slot = form.slots[(*listening.asked, *waiting)[0]]
            offered = [value for act in acts if act.kind == "offer" for value in act.values]
            words, value = (
                (agent.planner.lexicon.spoken(slot.name, offered[0]), offered[0])
                if offered
                else _said(slot, form, time)
            )
            meant[slot.name] = value
            step = {"caller": words, "belief": {slot.name: value}}
            if slot.fetched or (slot.future and agent.spec.diary):  # Which days are free is up to the diary.
                del meant[slot.name], step["belief"]
        turn = call.say(step["caller"])
        yield step | ({"query": meant} if turn.query else {})


def _said(slot: Slot, form: Form, time: datetime) -> tuple[str, str]:
    """A caller's words for a slot, and the value that they mean."""
    if slot.menu:
        item = next(iter(slot.menu.items.values()))
        words = " ".join(["one", *item.sizes[:1], item.name])
        return words, words
    row = form.results.rows[0] if form.results else {}
    if value := next((v for v in (*row.get(slot.name, ()), *slot.values) if v != ANY), ""):
        return slot.feature.said(value == slot.flag[True]) if slot.flag else value, value
    if slot.birth:
        return "March 5th 1985", "1985-03-05"
    return slot.kind.sample(time.date())
