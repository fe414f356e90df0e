"""ELVIS's space: `initiative progress goal size`, such as `S 1 read few`."""

from collections.abc import Mapping
from enum import IntEnum
from itertools import product

from voice_agent.dialogue.spaces.space import Standing, Tactic

INITIATIVE = ("SysInit", "MixInit")
SUMMARIES = ("SummSystem", "SummBoth", "SummChoice")
READINGS = ("ReadFirst", "ReadSummOnly", "ReadChoice")

ACTIONS = {
    "SysInit": "say how much mail there is, and end each turn with what to say next",
    "MixInit": "greet briefly, and leave the next step to the caller",
    "SummSystem": "summarize by sender or by subject, whichever is shorter",
    "SummBoth": "summarize by sender and subject",
    "SummChoice": "ask how to summarize",
    "ReadFirst": "list the messages and read the first",
    "ReadSummOnly": "list the messages",
    "ReadChoice": "list the messages and say how to pick one",
}


class Headway(IntEnum):
    NOTHING = 0
    SUMMARY = 1
    MESSAGE = 2


GREETING = "- 0 greet -"

_GOALS = {"summarize": ("asks for a summary of", SUMMARIES), "read": ("picks", READINGS)}
_INITIATIVES = {"S": "system initiative", "M": "mixed initiative"}
_HEARD = {Headway.NOTHING: "no mail yet", Headway.SUMMARY: "a summary", Headway.MESSAGE: "a message"}
_SIZES = {"two": "up to two", "few": "three to six", "many": "over six"}


def policy_state(initiative: str, progress: Headway, goal: str, messages: int) -> str:
    size = "two" if messages <= 2 else "few" if messages <= 6 else "many"
    return f"{initiative[0]} {progress.value} {goal} {size}"


STATES = {GREETING: ("the mailbox has just been opened", INITIATIVE)} | {
    f"{initiative} {progress.value} {goal} {size}": (
        f"the caller {_GOALS[goal][0]} {_SIZES[size]} messages, "
        f"having heard {_HEARD[progress]}, with {_INITIATIVES[initiative]}",
        _GOALS[goal][1],
    )
    for initiative, progress, goal, size in product(_INITIATIVES, _HEARD, _GOALS, _SIZES)
}
"""Each state's description and actions."""


class ElvisSpace:
    """The reader fills no form, so the only question that it has a tactic for is the first."""

    greeting = GREETING
    remember = repeats_confirmation = False
    most_tries = 1

    def situation(self, standing: Standing, slot: str | None) -> tuple[str, tuple[str, ...]]:
        return GREETING, INITIATIVE

    def tactic(self, action: str) -> Tactic:
        return "AskS" if action == "SysInit" else "AskU"

    def actions(self, state: str) -> tuple[str, ...]:
        return STATES[state][1] if state in STATES else ()

    def choice_states(self) -> Mapping[str, tuple[str, ...]]:
        return {state: actions for state, (_, actions) in STATES.items()}

    def describe(self, state: str) -> str:
        return STATES[state][0] if state in STATES else state
