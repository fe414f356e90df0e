"""Each question of a call with what came of it, kept in a table so that failures can be counted."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias

from voice_agent.acts import Heard, Keys, Silence
from voice_agent.events import HIDDEN, Ended, Event, Turn, counted_turns

AnswerResult: TypeAlias = Literal["understood", "no match", "silence", "denied", "hung up"]
FAILURES: tuple[AnswerResult, ...] = ("no match", "silence", "denied", "hung up")


class Answer(NamedTuple):
    number: int
    """The place of `turn` in the call's log."""
    prompt: Turn
    turn: Turn
    """Holds the caller's input, and the agent's reply to it."""

    @property
    def words(self) -> str:
        given = self.turn.given
        return given.text if isinstance(given, Heard) and given.text != HIDDEN else ""

    @property
    def result(self) -> AnswerResult:
        given, confirming = self.turn.given, self.prompt.listening.confirming
        if isinstance(given, Silence):
            return "silence"
        if not isinstance(given, Heard):
            return "understood"
        if not given.matched:
            return "no match"
        refused = given.answer == "no" or set(given.denied) & set(confirming)
        return "denied" if confirming and refused else "understood"


def answers_in(log: Sequence[Event]) -> list[Answer]:
    numbers = {id(event): number for number, event in enumerate(log)}
    turns = counted_turns(log)
    return [
        Answer(numbers[id(turn)], prompt, turn)
        for prompt, turn in pairwise(turns)
        if isinstance(turn.given, Heard | Silence | Keys)
    ]


def answer_rows(call: str, log: Sequence[Event]) -> list[dict[str, object]]:
    """For `schema.answers`. A question on which the caller gave up has a row too."""

    def row(number: int, prompt: Turn, result: AnswerResult, words: str = "") -> dict[str, object]:
        listening = prompt.listening
        confirmed = listening.confirming and (listening.yes_no or result == "denied")
        slots = list(dict(listening.confirming)) if confirmed else listening.asked
        return {
            "call": call,
            "number": number,
            "question": next((act.kind for act in reversed(prompt.acts) if act.kind != "examples"), ""),
            "slot": slots[0] if len(slots) == 1 else "",
            "result": result,
            "unmatched": (words.casefold().strip(" .,!?") or None) if result == "no match" else None,
        }

    rows = [row(answer.number, answer.prompt, answer.result, answer.words) for answer in answers_in(log)]
    if isinstance(log[-1], Ended) and log[-1].measures.get("hang_up"):
        rows += [row(len(log) - 1, prompt, "hung up") for prompt in counted_turns(log)[-1:]]
    # An agent that is at work says nothing, and what the caller does meanwhile answers no question.
    return [row for row in rows if row["question"]]


def last_query(log: Sequence[Event]) -> dict[str, str] | None:
    """What the agent looked up or ordered in the end."""
    return next((turn.query for turn in reversed(counted_turns(log)) if turn.query is not None), None)
