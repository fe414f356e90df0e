"""The full space: `greeted slot level rival tries others missing`, over a belief that adds up evidence."""

from bisect import bisect_right
from collections.abc import Mapping
from itertools import product
from typing import cast

from voice_agent.dialogue.form import keypad
from voice_agent.dialogue.form.form import Form
from voice_agent.dialogue.form.state import FormState
from voice_agent.dialogue.spaces.space import Tactic

LEVELS = (0.5, 0.8, 0.95)
"""Probabilities at which the best value's level steps up from 1. Level 0 is no value."""
LEVEL_NAMES = ("not known", "unlikely", "likely", "very likely", "all but certain")
SURE = len(LEVELS) + 1
RIVAL = 0.1
"""A second value this likely is worth offering."""
KEYPAD_AFTER = 2
GREETING = "0 1 0 0 0 0 0"


class FullSpace:
    remember = True
    most_tries = 5

    def __init__(self, form: Form) -> None:
        self._form = form
        self._numbers = {slot: number for number, slot in enumerate(form.slots, 1)}
        self._required = {slot.name for slot in form.slots.values() if not slot.optional}
        self._done = f"1 {len(form.slots) + 1} 0 0 0 0 0"
        self._situations = {
            features: ("1 " + " ".join(map(str, features)), self._sensible(*features))
            for features in product(
                self._numbers.values(), range(SURE + 1), (0, 1), range(4), range(3), (0, 1)
            )
            if features[1] or not (features[2] or features[4])
        }
        self._states = {GREETING: ("GreetU", "GreetS"), self._done: ("Tell",)}
        self._states.update(self._situations.values())

    def _sensible(
        self, n: int, level: int, rival: int, tries: int, others: int, missing: int
    ) -> tuple[str, ...]:
        slot = list(self._form.slots.values())[n - 1]
        can_key = self._form.keypad and not slot.fetched and keypad.prompt(slot, slot.values) is not None
        offered = {
            "ImpConf": level == SURE and missing,
            "NoConf": level == SURE and not (missing and self._form.always_implicit),
            "ExpConf": level > 0,
            "AskM": level < 2,
            "AskS": level < 2,
            "AskU": level == 0 and missing and tries == 0,
            "Either": rival,
            "ConfAll": others,
            "Keypad": can_key and tries >= KEYPAD_AFTER and level < SURE,
        }
        if 1 < level < SURE:  # Allowed, but not as the default.
            offered = {"ExpConf": True} | offered
            offered["ImpConf"], offered["NoConf"] = missing, not (missing and self._form.always_implicit)
        return tuple(action for action, sensible in offered.items() if sensible)

    def situation(self, state: FormState, slot: str | None) -> tuple[str, tuple[str, ...]]:
        if not state.greeted:
            return GREETING, self._states[GREETING]
        if slot is None:
            return self._done, ("Tell",)
        evidence = state.belief[slot]
        scores = evidence.scores
        others = missing = 0
        for name, other in state.belief.items():
            if name == slot or other.confirmed:
                continue
            if not other.scores:
                missing |= not other.settled and name in self._required
            elif scores:
                others = max(others, 1 if other.scores[0][1] >= LEVELS[-1] else 2)
        level = bisect_right(LEVELS, scores[0][1]) + 1 if scores else 0
        rival = len(scores) > 1 and scores[1][1] >= RIVAL
        key, options = self._situations[
            self._numbers[slot], level, rival, min(evidence.tries, 3), others, missing
        ]
        if evidence.doubted:
            return key, ("ExpConf",)
        return key, options

    def tactic(self, action: str) -> Tactic:
        return cast(Tactic, action.replace("Greet", "Ask"))

    def actions(self, state: str) -> tuple[str, ...]:
        return self._states.get(state, ())

    def choice_states(self) -> Mapping[str, tuple[str, ...]]:
        return {state: actions for state, actions in self._states.items() if len(actions) > 1}

    def describe(self, state: str) -> str:
        if state in (GREETING, self._done):
            return "at the start" if state == GREETING else "with every slot settled"
        _, n, level, rival, tries, others, missing = map(int, state.split())
        parts = [
            f"{list(self._numbers)[n - 1]} {LEVEL_NAMES[level]}",
            "a second value close behind" * rival,
            ("not asked for yet", "asked for once", "asked for twice", "asked for three times or more")[
                tries
            ],
            ("", "other values unconfirmed but clear", "another value in doubt")[others],
            "more to ask" * missing,
        ]
        return ", ".join(filter(None, parts))
