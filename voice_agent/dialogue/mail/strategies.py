"""What the policy chooses among. A state is `initiative progress goal size`, such as `S 1 read few`."""

from enum import IntEnum
from itertools import product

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


class Progress(IntEnum):
    NOTHING = 0
    SUMMARY = 1
    MESSAGE = 2


GREETING = "- 0 greet -"

_GOALS = {"summarize": ("asks for a summary of", SUMMARIES), "read": ("picks", READINGS)}
_INITIATIVES = {"S": "system initiative", "M": "mixed initiative"}
_HEARD = {Progress.NOTHING: "no mail yet", Progress.SUMMARY: "a summary", Progress.MESSAGE: "a message"}
_SIZES = {"two": "up to two", "few": "three to six", "many": "over six"}


def policy_state(initiative: str, progress: Progress, goal: str, messages: int) -> str:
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
