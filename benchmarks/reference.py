"""A second simulator of the paper's state space, which shares no code with the product's.

It is a Markov chain over what the agent cannot see (which values are wrong, who is calling), so the value of
a policy is computed exactly. That gives learners a true best policy, and intervals a true value to cover.
"""

from bisect import bisect
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import accumulate, product
from random import Random
from typing import NamedTuple

import numpy as np
from scipy import sparse

Chances = Callable[[str, tuple[str, ...]], list[float]]
"""The probability of each option in a state, as `Policy.probabilities` gives."""

EMPTY = None
SUCCESS, FAILURE = "success", "failure"


@dataclass(frozen=True)
class Population:
    """Pairs are for the open grammar, then the restrictive one."""

    wrong: tuple[float, float] = (0.26, 0.16)
    no_match: tuple[float, float] = (0.14, 0.10)
    difficulty: tuple[float, float, float] = (1.0, 1.3, 0.6)
    """Scales `wrong` for each attribute."""
    when_right: tuple[float, float, float] = (0.22, 0.35, 0.43)
    when_wrong: tuple[float, float, float] = (0.62, 0.28, 0.10)
    """The shares of low, middle and high confidence."""
    volunteer: float = 0.6
    answer_error: float = 0.04
    hang_up: float = 0.02
    novices: float = 0.33
    lost: float = 0.2
    """How often an open prompt gets nothing from a novice."""


POPULATIONS = {
    "typical": Population(),
    "patient": Population(hang_up=0.0, wrong=(0.3, 0.2)),
    "impatient": Population(hang_up=0.07, volunteer=0.85, wrong=(0.2, 0.16), lost=0.05),
    "novices": Population(novices=0.9, lost=0.45, volunteer=0.25),
    "blind confidence": Population(when_right=(0.3, 0.34, 0.36), when_wrong=(0.4, 0.33, 0.27)),
    "hard towns": Population(difficulty=(0.4, 2.0, 0.3), answer_error=0.08),
}


def random_population(rng: Random) -> Population:
    u, sharp, wrong, no_match = (
        rng.uniform,
        rng.uniform(0.2, 1),
        rng.uniform(0.1, 0.25),
        rng.uniform(0.03, 0.15),
    )
    return Population(
        wrong=(wrong * u(1, 1.7), wrong),
        no_match=(no_match * u(0.7, 1.8), no_match),
        difficulty=(u(0.6, 1.4), u(0.8, 1.6), u(0.4, 1.1)),
        when_right=(1 / 3 - 0.2 * sharp, 1 / 3, 1 / 3 + 0.2 * sharp),
        when_wrong=(1 / 3 + 0.42 * sharp, 1 / 3 - 0.13 * sharp, 1 / 3 - 0.29 * sharp),
        volunteer=u(0.2, 0.9),
        answer_error=u(0.01, 0.08),
        hang_up=rng.choice([0, u(0, 0.03), u(0.02, 0.06)]),
        novices=u(0, 0.8),
        lost=u(0, 0.4),
    )


class Hidden(NamedTuple):
    novice: bool
    values: tuple
    """For this attribute and the later ones: EMPTY, or (right, confidence, restrictive)."""
    tries: int = 0
    denied: bool = False
    history: int = 0
    right_so_far: bool = True

    @property
    def attribute(self) -> int:
        return 4 - len(self.values)

    def view(self) -> tuple[str, tuple[str, ...]]:
        """The paper's state, and its options."""
        n = self.attribute
        if n == 4:
            return "1 4 0 0 0 0 0", ("Tell",)
        if value := self.values[0]:
            return f"1 {n} {value[1]} 1 0 {value[2]} {self.history}", ("NoConf", f"ExpConf{n}")
        if self.tries or self.denied:
            options = (f"ReAsk{n}S", f"ReAsk{n}M")[: 1 if n == 3 else 2]
        else:
            options = [("GreetS", "GreetU"), ("Ask2S", "Ask2U"), ("Ask3S",)][n - 1]
        greeted = int(not options[0].startswith("Greet"))
        return f"{greeted} {n} {4 * self.denied} 0 {self.tries} 0 {self.history}", options

    def onward(self) -> "Hidden":
        value = self.values[0]
        well = bool(value and value[1] and self.tries < 2 and (self.history or self.attribute == 1))
        right = bool(value and value[0] and self.right_so_far)
        return Hidden(self.novice, self.values[1:], history=int(well), right_so_far=right)

    def without_value(self, denied: bool) -> "Hidden":
        empty = self._replace(values=(EMPTY, *self.values[1:]), denied=denied)
        return empty.onward() if self.tries >= 2 else empty


def _outcomes(people: Population, now: Hidden, action: str) -> Iterator[tuple[float, Hidden | str]]:
    if action == "Tell":
        yield 1, SUCCESS if now.right_so_far else FAILURE
    elif action == "NoConf":
        yield 1, now.onward()
    else:
        yield people.hang_up, FAILURE
        answers = _confirm(people, now) if action.startswith("ExpConf") else _ask(people, now, action[-1])
        yield from ((chance * (1 - people.hang_up), then) for chance, then in answers)


def _confirm(people: Population, now: Hidden) -> Iterator[tuple[float, Hidden]]:
    right, _, restrictive = now.values[0]
    yes = 1 - people.answer_error if right else people.answer_error
    yield yes, now._replace(values=((right, 3, restrictive), *now.values[1:])).onward()
    yield 1 - yes, now.without_value(denied=True)


def _ask(people: Population, now: Hidden, initiative: str) -> Iterator[tuple[float, Hidden]]:
    now, restrictive = now._replace(tries=now.tries + 1, denied=False), int(initiative == "S")
    lost = people.lost if now.novice and initiative == "U" else 0
    matched = (1 - people.no_match[restrictive]) * (1 - lost)
    yield 1 - matched, now.without_value(denied=False)
    volunteer = people.volunteer * {"S": 0, "M": 0.3, "U": 1}[initiative] * (0.5 if now.novice else 1)
    heard = []
    for offset, old in enumerate(now.values):
        said = 1 if offset == 0 else 0 if old else volunteer
        wrong = people.wrong[restrictive] * people.difficulty[now.attribute - 1 + offset]
        ways = [(1 - said, old)]
        ways += [(said * (1 - wrong) * p, (True, c, restrictive)) for c, p in enumerate(people.when_right)]
        ways += [(said * wrong * p, (False, c, restrictive)) for c, p in enumerate(people.when_wrong)]
        heard.append([way for way in ways if way[0]])
    for ways in product(*heard):
        chance = matched
        for part, _ in ways:
            chance *= part
        yield chance, now._replace(values=tuple(value for _, value in ways))


class Reference:
    def __init__(self, people: Population) -> None:
        self.nodes = [SUCCESS, FAILURE, Hidden(False, (EMPTY,) * 3), Hidden(True, (EMPTY,) * 3)]
        self.novices, self.options, self.views, self.edges = people.novices, {}, {}, {}
        numbers = {node: number for number, node in enumerate(self.nodes)}
        cells = []
        for number, node in enumerate(self.nodes):  # Grows as new nodes are reached.
            if isinstance(node, Hidden):
                state, options = self.views[number] = node.view()
                self.options[state] = options
                for action in options:
                    chances, thens = zip(*_outcomes(people, node, action), strict=True)
                    for then in thens:
                        if numbers.setdefault(then, len(self.nodes)) == len(self.nodes):
                            self.nodes.append(then)
                    targets = [numbers[then] for then in thens]
                    cells += [(c, len(self.edges), t) for c, t in zip(chances, targets, strict=True)]
                    self.edges[number, action] = list(accumulate(chances))[:-1], targets
        chance, row, column = zip(*cells, strict=True)
        self.moves = sparse.csr_array((chance, (row, column)), shape=(len(self.edges), len(self.nodes)))
        self.pairs = [(state, action) for state, options in self.options.items() for action in options]
        self.source = np.array([number for number, _ in self.edges])
        self.pair = np.array([self.pairs.index((self.views[n][0], action)) for n, action in self.edges])

    def value(self, chances: Chances) -> float:
        """The exact share of tasks that a policy completes."""
        taken = np.array([p for state, options in self.options.items() for p in chances(state, options)])[
            self.pair
        ]
        values = np.zeros(len(self.nodes))
        for _ in range(14):  # The longest call has 13 steps.
            values[0] = 1
            values = np.bincount(self.source, taken * (self.moves @ values), len(self.nodes))
        return float((1 - self.novices) * values[2] + self.novices * values[3])

    def best(self) -> float:
        """The value of the best policy, by changing one state at a time until no change helps."""
        chosen = {state: options[-1] for state, options in self.options.items()}

        def value(table: dict[str, str]) -> float:
            return self.value(
                lambda state, options: [
                    (0.9999 if table[state] == o else 0) + 0.0001 / len(options) for o in options
                ]
            )

        top, before = value(chosen), -1.0
        while top > before:
            before = top
            for state, action in self.pairs:
                if action != chosen[state] and (tried := value(chosen | {state: action})) > top:
                    top, chosen[state] = tried, action
        return top

    def calls(self, count: int, rng: Random, chances: Chances | None = None) -> Iterator[dict]:
        """Logged calls with only the required keys. Without `chances`, every choice is made at random."""
        for _ in range(count):
            number, steps = 2 + (rng.random() < self.novices), []
            while number >= 2:
                state, options = self.views[number]
                weights = chances(state, options) if chances else [1 / len(options)] * len(options)
                pick = bisect(list(accumulate(weights))[:-1], rng.random())
                steps.append({"state": state, "action": options[pick], "probability": weights[pick]})
                bounds, targets = self.edges[number, options[pick]]
                number = targets[bisect(bounds, rng.random())]
            turns = sum(step["action"] != "NoConf" for step in steps)
            yield {"steps": steps, "measures": {"strong_completion": int(number == 0), "turns": turns}}
