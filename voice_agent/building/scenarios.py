"""Calls written as data, with what each turn must bring about."""

import random
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path

import tomlkit
from pydantic import Field

from voice_agent.acts import Guess, Heard
from voice_agent.agent.load import Agent
from voice_agent.agent.spec import Section, Texts
from voice_agent.call.conversation import Conversation
from voice_agent.channels.text import AgentTurn, TextCall
from voice_agent.files import read_toml

SAMPLE_TIME = datetime(2027, 3, 1, 10)
SAMPLE_ANSWERS = {
    "date": "2027-03-05",
    "time": "14:30",
    "number": "2",
    "digits": "2015550123",
    "spelled": "Smith",
    "text": "hello",
}


class Step(Section):
    caller: str
    """What the caller says. Empty is silence, and `[12]` presses keys."""
    says: Texts = ()
    asks: str | None = None
    belief: dict[str, str] | None = None
    query: dict[str, str] | None = None
    transfer: str | None = None
    ended: bool | None = None


class Scenario(Section):
    name: str
    time: datetime | None = None
    caller: str = ""
    turns: list[Step] = Field(min_length=1)


class Scenarios(Section):
    scenario: list[Scenario] = Field(min_length=1)


def read_scenarios(path: Path) -> list[Scenario]:
    return read_toml(path, Scenarios).scenario


def run_scenario(agent: Agent, scenario: Scenario) -> str | None:
    """What went wrong first, if anything did."""
    call = TextCall(Conversation(agent.rehearsal(), seed=0, time=scenario.time, caller=scenario.caller))
    call.greet()
    for number, step in enumerate(scenario.turns, 1):
        where = f'"{scenario.name}", turn {number} ("{step.caller}")'
        if call.ended:
            return f"{where}: the call had ended"
        turn = call.say(step.caller)
        following = scenario.turns[number].caller if number < len(scenario.turns) else ""
        while _confirming(call) and not _answers(call, following):
            turn = call.say("yes")
        if fault := next(_faults(step, turn, call), None):
            return f'{where}: {fault}; the agent said "{turn.say}"'
    return None


def _confirming(call: TextCall) -> bool:
    """Whether to confirm is the policy's choice, so a scenario need not foresee it. A read-back is not."""
    return any(act.kind == "confirm" for act in call.conversation.replies[-1].move.acts)


def _answers(call: TextCall, line: str) -> bool:
    conversation = call.conversation
    today = conversation.context.time.date()
    return conversation.agent.language.parse(line, conversation.listening, today).answer is not None


def _faults(step: Step, turn: AgentTurn, call: TextCall) -> Iterator[str]:
    for words in step.says:
        if words.casefold() not in turn.say.casefold():
            yield f'expected to hear "{words}"'
    asked = call.conversation.listening.asked
    if step.asks and step.asks not in asked:
        yield f"expected a question about {step.asks}"
    for name, wanted, found in ("belief", step.belief, turn.belief), ("query", step.query, turn.query or {}):
        for slot, value in (wanted or {}).items():
            if found.get(slot, "").casefold() != value.casefold():
                yield f'expected {slot} "{value}" in the {name}, which has "{found.get(slot, "")}"'
    if step.transfer not in (None, turn.transfer):
        yield f"expected a transfer to {step.transfer}, and it went to {turn.transfer or 'nobody'}"
    if step.ended not in (None, turn.final):
        yield "expected the call to end" if step.ended else "expected the call to go on"


def sample_scenarios(agent: Agent) -> str:
    """One call that works, for the user to copy."""
    call = TextCall(Conversation(agent.rehearsal(), seed=0, time=SAMPLE_TIME))
    call.greet()
    wanted = {
        name: (*agent.values[name], SAMPLE_ANSWERS.get(s.type, ""))[0] for name, s in agent.spec.slots.items()
    }
    turns, rng = tomlkit.array().multiline(True), random.Random(0)
    for _ in range(3 * len(wanted)):
        listening = call.conversation.listening
        missing = [slot for slot in wanted if slot not in call.conversation.belief]
        slot = (*listening.asked, *missing, "")[0]
        meaning = Heard(answer="yes") if listening.yes_no else Heard(slots={slot: Guess(wanted[slot], 1.0)})
        line = agent.language.sample(meaning, listening, rng, SAMPLE_TIME.date())
        turn = call.say(line)
        turns.append({"caller": line, **({"query": turn.query} if turn.query else {"belief": turn.belief})})
        if turn.query or turn.final:
            break
    return tomlkit.dumps({"scenario": [{"name": "a plain request", "time": SAMPLE_TIME, "turns": turns}]})
