"""What the policy chooses among. A state is `initiative progress goal`, such as `S 1 read`."""

from enum import IntEnum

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


GREETING = "- 0 greet"

_GOALS = {"summarize": ("asks for a summary", SUMMARIES), "read": ("picks several messages", READINGS)}
_INITIATIVES = {"S": "system initiative", "M": "mixed initiative"}
_HEARD = {Progress.NOTHING: "no mail yet", Progress.SUMMARY: "a summary", Progress.MESSAGE: "a message"}


def policy_state(initiative: str, progress: Progress, goal: str) -> str:
    return f"{initiative[0]} {progress.value} {goal}"


STATES = {GREETING: ("the mailbox has just been opened", INITIATIVE)} | {
    policy_state(initiative, progress, goal): (f"{style}; the caller has heard {heard} and {wish}", actions)
    for initiative, style in _INITIATIVES.items()
    for progress, heard in _HEARD.items()
    for goal, (wish, actions) in _GOALS.items()
}
"""Each state's description and actions."""
