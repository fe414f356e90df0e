"""Walks the automaton at random, to find something that a caller might say."""

import math
import random
from collections.abc import Callable, Collection

from voice_agent.grammar.automaton import GARBAGE, NUMERAL, Automaton, State, Tag

MAX_STEPS = 20_000


def walk(
    automaton: Automaton,
    rng: random.Random,
    wanted: Collection[Tag] = (),
    meaningful: Callable[[Tag], bool] = lambda tag: False,
) -> str | None:
    """The words of a path whose meaningful tags are `wanted`, each once. Cheap arcs are tried more often."""
    waiting: list[tuple[State, frozenset[Tag], str]] = [(automaton.start, frozenset(wanted), "")]
    seen = set()
    while waiting and len(seen) < MAX_STEPS:
        state, missing, said = waiting.pop()
        if not state and not missing:
            return said.strip()
        if not state or (state, missing) in seen:
            continue
        seen.add((state, missing))
        words = [word for word in state[-1].words if word not in (GARBAGE, NUMERAL)]
        steps = [(0.0, automaton.after(state, word), missing, f"{said} {word}") for word in words]
        for target, cost, tags in automaton.jumps(state):
            if (passed := set(filter(meaningful, tags))) <= missing:
                steps.append((cost, target, missing - passed, said))
        steps.sort(key=lambda step: -rng.expovariate(math.exp(-step[0])))
        waiting += [step[1:] for step in steps]
    return None
