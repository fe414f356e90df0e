"""The turns of stored calls that are worth rating."""

import hashlib
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from voice_agent.acts import Act
from voice_agent.agent.load import Agent
from voice_agent.events import Turn, counted_turns
from voice_agent.generation.ranker import kinds
from voice_agent.generation.ratings import Rating, exchange_before, screen
from voice_agent.store.calls import Store
from voice_agent.store.schema import calls

RECENT_CALLS = 60
ALTERNATIVES = 10


class Moment(NamedTuple):
    """A turn of a real call that could have been said in several ways."""

    call: str
    place: int
    before: list[Turn]
    turn: Turn

    @property
    def previous(self) -> tuple[Act, ...]:
        return self.before[-1].acts if self.before else ()

    @property
    def key(self) -> str:
        """The same for all that have the same alternatives."""
        return hashlib.sha256(ascii([self.turn.acts, kinds(self.previous)]).encode()).hexdigest()[:16]

    def alternatives(self, agent: Agent) -> list[Rating]:
        """In random order."""
        context = exchange_before(self.before[-1] if self.before else None, self.turn)
        context = context if self.before else "The call begins."
        return screen(agent.planner, self.turn.acts, self.previous, context)[:ALTERNATIVES]


def moments_in(store: Store, call: str) -> list[Moment]:
    turns = counted_turns(store.events(call))
    return [Moment(call, n, turns[:n], turn) for n, turn in enumerate(turns) if len(turn.candidates) > 1]


def recent_moments(store: Store, agent: str, rated: Iterable[str] = ()) -> Iterator[Moment]:
    """Each different one once, from the latest calls, without those whose keys are `rated`."""
    seen = set(rated)
    for call in store.find(calls.c.agent == agent, limit=RECENT_CALLS):
        for moment in moments_in(store, call.id):
            if (key := moment.key) not in seen:
                seen.add(key)
                yield moment
