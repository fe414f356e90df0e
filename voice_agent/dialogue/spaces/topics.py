"""The choice about a topic, in every space: `3 level rival transfer 0 0 0`."""

from bisect import bisect_right
from itertools import product

from voice_agent.acts import Guess

POSSIBLE, CLEAR, SURE = LEVELS = (0.35, 0.6, 0.8)
SURE_OF_SPARSE = 0.95
RIVAL = 0.2
"""A second topic this likely is worth offering, if one of the two is clearly meant."""
ACTIONS = {
    "Serve": "answer it, start it or put the call through",
    "ConfTopic": "ask whether that is what the caller wants",
    "OfferTwo": "ask which of the two likeliest topics is meant",
    "Decline": "say that it does not know, and offer a person or a message",
}


def _actions(level: int, rival: int, transfer: int) -> tuple[str, ...]:
    """The safe default first. A transfer cannot be taken back, so it takes more to make one unasked."""
    asking = ("OfferTwo", "ConfTopic") if rival else ("ConfTopic",)
    if level == 0:
        return (*asking, "Decline") if rival else ("Decline", *asking)
    if level == 1:
        return (*asking, "Decline") if transfer else (*asking, "Serve", "Decline")
    return (*asking, "Serve") if level == 2 and (transfer or rival) else ("Serve", *asking)


STATES = {
    f"3 {level} {rival} {transfer} 0 0 0": _actions(level, rival, transfer)
    for level, rival, transfer in product(range(len(LEVELS) + 1), (0, 1), (0, 1))
}


def situation(guess: Guess, *, sparse: bool = False) -> tuple[str, tuple[str, ...]]:
    """A `sparse` topic has too few examples to tell it from its neighbours, so its chance is too high."""
    level = bisect_right(LEVELS, guess.confidence)
    if sparse and guess.confidence < SURE_OF_SPARSE:
        level = min(level, 1)
    second = guess.others[0][1] if guess.others else 0.0
    rival = second >= RIVAL and guess.confidence + second >= CLEAR
    state = f"3 {level} {rival:d} {guess.value.startswith('transfer:'):d} 0 0 0"
    return state, STATES[state]


def describe(state: str) -> str:
    level, rival, transfer = map(int, state.split()[1:4])
    words = (
        f"{'transfer' if transfer else 'topic'} {('unlikely', 'possible', 'likely', 'very likely')[level]}"
    )
    return f"{words}, a second one close behind" if rival else words
