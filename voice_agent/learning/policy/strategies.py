"""Policies written by hand, for learned ones to be measured against."""

from collections.abc import Callable

from voice_agent.agent.load import Agent
from voice_agent.dialogue.policy import Policy
from voice_agent.dialogue.spaces import full, paper, topics
from voice_agent.evaluation.selection import in_space

FIXED = {
    "system-noconfirm": ("S", "S", 0),
    "system-confirm": ("S", "S", 3),
    "user-noconfirm": ("U", "M", 0),
    "user-confirm": ("U", "M", 3),
    "mixed": ("U", "S", 2),
}
"""The initiative of a first question and of a second, and the confidence that needs no confirmation."""


def exploratory(agent: Agent, space: str = "paper") -> Policy:
    """The paper's EIC: every action is tied, so each is drawn evenly."""
    return _policy(agent, space, lambda state, actions: actions[0], lead=0)


def fixed(agent: Agent, name: str) -> Policy:
    first, second, sure = FIXED[name]

    def choose(state: str, actions: tuple[str, ...]) -> str:
        if state in topics.STATES:
            return actions[0]
        if "NoConf" in actions:
            return "NoConf" if int(state.split()[2]) >= sure else actions[0]
        return next(action for action in actions if action[-1] == (second if "ReAsk" in action else first))

    return _policy(agent, "paper", choose)


def hand_written(agent: Agent) -> Policy:
    """The best rules found for the full space, by trying variations in simulation."""

    def choose(state: str, actions: tuple[str, ...]) -> str:
        if state in topics.STATES:
            return actions[0]
        wanted = ["GreetU"] if state == full.GREETING else _preferences(full.situations()[state])
        return next(action for action in [*wanted, *actions] if action in actions)

    return _policy(agent, "full", choose)


def _preferences(now: full.SlotFeatures) -> list[str]:
    if not now.level:
        return ["Keypad", "AskS" if now.tries else "AskM"]
    if now.level == full.UNLIKELY:
        return ["Keypad", "ExpConf"]
    if now.missing:  # Saying the value back costs no turn.
        return ["ImpConf"]
    if now.level >= full.SURE - 1 and now.others <= 1:
        return ["NoConf"]
    return ["ConfAll", "Either", "ExpConf"]


def _policy(
    agent: Agent, space: str, choose: Callable[[str, tuple[str, ...]], str], lead: float = 1
) -> Policy:
    states = in_space(agent, space).manager.choice_states()
    q = {
        state: dict.fromkeys(actions, 0.0) | {choose(state, actions): lead}
        for state, actions in states.items()
    }
    thresholds = paper.THRESHOLDS if space == "paper" else None
    return Policy(format=1, agent=agent.name, space=space, q=q, thresholds=thresholds)
