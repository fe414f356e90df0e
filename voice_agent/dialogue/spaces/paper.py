"""NJFun's space: `greeted attribute confidence value tries grammar history`."""

from bisect import bisect_right
from collections.abc import Mapping
from itertools import product

from voice_agent.dialogue.belief import Evidence
from voice_agent.dialogue.desk import Desk
from voice_agent.dialogue.spaces.space import Standing, Tactic

THRESHOLDS = (0.55, 0.99)
"""As in the paper, thirds of the confidences in development calls: here, exploration on `hard` lines."""
GREETING = "0 1 0 0 0 0 0"
CONFIRMED, DENIED = 3, 4


class PaperSpace:
    greeting = GREETING
    remember = repeats_confirmation = False
    most_tries = 2

    def __init__(self, desk: Desk, thresholds: tuple[float, float] | None = None) -> None:
        self._thresholds = thresholds or THRESHOLDS
        self._slots = list(desk.slots)
        self._numbers = {slot: number for number, slot in enumerate(self._slots, 1)}
        self._optional = desk.optional
        self._done = f"1 {len(self._slots) + 1} 0 0 0 0 0"
        self._tactics: dict[str, Tactic] = {"GreetU": "AskU", "GreetS": "AskS", "NoConf": "NoConf"}
        self._states = {GREETING: ("GreetU", "GreetS"), self._done: ("Tell",)}
        for n in self._numbers.values():
            self._add_attribute(n)

    def _add_attribute(self, n: int) -> None:
        ask: tuple[str, ...] = (f"Ask{n}S", f"Ask{n}U")
        again: tuple[str, ...] = (f"ReAsk{n}S", f"ReAsk{n}M")
        self._tactics |= {ask[0]: "AskS", ask[1]: "AskU", again[0]: "AskS", again[1]: "AskM"}
        self._tactics[f"ExpConf{n}"] = "ExpConf"
        if n == len(self._slots):  # With nothing else left to say, only the directive question is sensible.
            ask, again = ask[:1], again[:1]
        for history in (0, 1) if n > 1 else (0,):
            self._states[f"1 {n} 0 0 0 0 {history}"] = ask if n > 1 else ask[:1]
            for confidence, tries in (0, 1), (DENIED, 0), (DENIED, 1):
                self._states[f"1 {n} {confidence} 0 {tries} 0 {history}"] = again
            for confidence, grammar in product(range(3), range(2)):
                self._states[f"1 {n} {confidence} 1 0 {grammar} {history}"] = (f"ExpConf{n}", "NoConf")
            for grammar in range(2):  # A yes leads through these at once, so they are never a step.
                self._states[f"1 {n} {CONFIRMED} 1 0 {grammar} {history}"] = ("NoConf",)

    def situation(self, standing: Standing, slot: str | None) -> tuple[str, tuple[str, ...]]:
        if not standing.greeted:
            return GREETING, self._states[GREETING]
        if slot is None:
            return self._done, ("Tell",)
        n, evidence = self._numbers[slot], standing.belief[slot]
        history = n > 1
        for earlier in self._slots[: n - 1]:
            if earlier in standing.belief and earlier not in self._optional:
                history = history and self._went_well(standing.belief[earlier])
        if evidence.scores:
            key = f"1 {n} {self._confidence(evidence)} 1 0 {evidence.restrictive:d} {history:d}"
            options = self._states[key]
            return key, options[:1] if evidence.doubted else options
        key = f"1 {n} {DENIED if evidence.refused else 0} 0 {evidence.tries} 0 {history:d}"
        return key, self._states[key]

    def _confidence(self, evidence: Evidence) -> int:
        return CONFIRMED if evidence.confirmed else bisect_right(self._thresholds, evidence.score)

    def _went_well(self, evidence: Evidence) -> bool:
        return bool(evidence.scores) and evidence.tries < 2 and self._confidence(evidence) > 0

    def tactic(self, action: str) -> Tactic:
        return self._tactics.get(action, "Tell")

    def actions(self, state: str) -> tuple[str, ...]:
        return self._states.get(state, ())

    def choice_states(self) -> Mapping[str, tuple[str, ...]]:
        return {state: actions for state, actions in self._states.items() if len(actions) > 1}

    def describe(self, state: str) -> str:
        if state in (GREETING, self._done):
            return "at the start" if state == GREETING else "with every slot settled"
        _, n, confidence, value, tries, grammar, history = map(int, state.split())
        if confidence == CONFIRMED:
            known = "confirmed"
        elif value:
            level, listened = ("low", "middle", "high")[confidence], ("an open", "a restrictive")[grammar]
            known = f"heard with {level} confidence through {listened} grammar"
        elif confidence == DENIED:
            known = "denied after being asked for" if tries else "volunteered, then denied"
        else:
            known = "asked for once and not heard" if tries else "not asked for yet"
        past = "" if n == 1 else ", all well so far" if history else ", after earlier trouble"
        return f"{self._slots[n - 1]} {known}{past}"
