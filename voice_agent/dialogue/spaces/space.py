"""What a space provides."""

from collections.abc import Mapping
from typing import Literal, Protocol, TypeAlias

from voice_agent.dialogue.form.state import FormState

Tactic: TypeAlias = Literal[
    "AskS", "AskM", "AskU", "Keypad", "Skip", "NoConf", "ExpConf", "ImpConf", "ConfAll", "Either", "Tell"
]

TACTICS: dict[Tactic, str] = {
    "AskS": "ask for it, and listen for it alone",
    "AskM": "ask for it, and listen for everything",
    "AskU": "ask an open question",
    "Keypad": "ask for it on the keypad",
    "Skip": "go on without it",
    "NoConf": "accept it without confirming",
    "ExpConf": "ask whether it is right",
    "ImpConf": "say it back in the next question",
    "ConfAll": "confirm everything in one question",
    "Either": "offer the two likeliest values",
    "Tell": "finish: present the results or read the request back",
}


class Space(Protocol):
    """A view of the dialogue for the policy. Each action is a name for one of the manager's tactics."""

    remember: bool
    """Evidence adds up across turns."""
    most_tries: int
    """A slot is given up after this many questions."""

    def situation(self, state: FormState, slot: str | None) -> tuple[str, tuple[str, ...]]:
        """The policy state while `slot` is the first one unsettled, and the actions that make sense."""

    def tactic(self, action: str) -> Tactic: ...

    def actions(self, state: str) -> tuple[str, ...]: ...

    def choice_states(self) -> Mapping[str, tuple[str, ...]]: ...

    def describe(self, state: str) -> str: ...
