"""What every call shows of how it went, with no survey and no operator."""

from collections.abc import Mapping, Sequence

from voice_agent.acts import Heard
from voice_agent.events import Event
from voice_agent.store.answers import Answer, answers_in

CALL_BACK_SECONDS = 1800
AFTER_CALL_BACK = 0.3
"""What is left of a call's success if its caller rang again at once. Some only forgot something."""
COST = 0.01
"""Of a turn, a correction or a repeat. It is small, since a correction also means an error was caught."""
REWARD = {"success": 1.0, "turns": -COST, "corrections": -COST, "repeats": -COST}


def troubles(log: Sequence[Event]) -> dict[str, float]:
    answers = answers_in(log)
    return {"corrections": sum(map(_corrects, answers)), "repeats": sum(map(_repeats, answers))}


def _corrects(answer: Answer) -> bool:
    heard, held = answer.turn.given, answer.prompt.belief
    if not isinstance(heard, Heard):
        return False
    # An order grows by what is said, which corrects nothing.
    changed = any(isinstance(old := held.get(s), str) and old != new.value for s, new in heard.slots.items())
    return answer.result == "denied" or changed


def _repeats(answer: Answer) -> bool:
    """The caller has to say it again, or asks the agent to."""
    heard = answer.turn.given
    return answer.result == "no match" or (isinstance(heard, Heard) and heard.command == "repeat")


def success(measures: Mapping[str, float | None]) -> float | None:
    """How likely it is that the caller got what they wanted. What a person knows overrules the signs."""
    for known in ("outcome", "strong_completion"):
        if (value := measures.get(known)) is not None:
            return value
    if (completed := measures.get("completed")) is None:
        return None
    feedback = measures.get("feedback")
    chance = completed if feedback is None else completed * (1 + feedback) / 2
    return chance * AFTER_CALL_BACK if measures.get("called_back") else chance
