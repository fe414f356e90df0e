"""What callers asked for in vain, in groups, and the changes that an owner makes to the phrasings."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from datetime import date
from typing import NamedTuple, TypeVar

import numpy as np

from voice_agent.acts import Guess, Listening
from voice_agent.agent.load import Agent
from voice_agent.dialogue.spaces.topics import SURE
from voice_agent.events import Event
from voice_agent.learning.phrasings.lessons import UNCHALLENGED, CallerRequest, requests_in
from voice_agent.learning.phrasings.training import FEWEST_WORDS, redactor, with_words
from voice_agent.store.calls import Store
from voice_agent.understanding.encoder import Vectors, encode, unit
from voice_agent.understanding.phrasings import Phrasings, Wording, filled
from voice_agent.understanding.remarks import vectors_of

K = TypeVar("K")
V = TypeVar("V")

RECENT_CALLS, MOST_UNANSWERED = 1_000, 300
ALIKE = 0.25
"""The least mean cosine between the sentences of two groups that are joined."""


class Group(NamedTuple):
    wordings: list[Wording]
    """They mean nothing yet. The most typical comes first."""
    callers: int
    nearest: str
    """The topic that the agent finds likeliest, if any."""


class Unanswered:
    """The owner looks again after every change, so what one look works out is kept until the next."""

    def __init__(self) -> None:
        self._failed: dict[tuple[str, str | None], list[CallerRequest]] = {}
        self._redacted: dict[tuple[str, frozenset[str]], str] = {}
        self._likeliest: dict[tuple[str, Agent], Guess | None] = {}
        self._vectors: dict[str, Vectors] = {}

    def groups(self, store: Store, agent: Agent) -> list[Group]:
        """The commonest first. What the agent has since learned, or been told to leave, is not among them."""
        dealt_with = {*agent.phrasings.refused, *(wording.key for wording in agent.phrasings.wordings)}
        requests, redact = self._requests(store, agent), redactor(agent)
        keys = [(request.text, redact.public) for request in requests]
        self._redacted = redacted = _renewed(self._redacted, keys, lambda key: redact(key[0]))
        asked = []
        for request in requests:
            text = redacted[request.text, redact.public]
            wording = Wording(means="", text=text, call=request.call, by="owner")
            if len(text.split()) >= FEWEST_WORDS and wording.key not in dealt_with:
                asked.append((wording, request))
        self._likeliest = likeliest = _renewed(self._likeliest, [(r.text, agent) for _, r in asked], _topic)
        found: list[tuple[Wording, str, str]] = []
        for wording, request in asked:
            best = likeliest[request.text, agent]
            if not (best and best.confidence >= SURE and request.odds[best.value] >= 0):
                found.append((wording, request.caller, best.value if best else ""))
        texts = [wording.text for wording, _, _ in found]
        self._vectors = vectors = _renewed(self._vectors, texts, lambda text: encode(filled(text)).sentence)
        groups = [
            Group([found[n][0] for n in members], len({found[n][1] for n in members}), found[members[0]][2])
            for members in _clusters([vectors[text] for text in texts])
        ]
        return sorted(groups, key=lambda group: (-group.callers, -len(group.wordings)))

    def _requests(self, store: Store, agent: Agent) -> list[CallerRequest]:
        """The latest that were not met. A call that is under way is read again once it has ended."""
        keys = [(call.id, call.reason) for call in store.find(*with_words(agent), limit=RECENT_CALLS)]
        self._failed = failed = _renewed(self._failed, keys, lambda key: _not_met(store.events(key[0])))
        return [request for key in keys for request in failed[key]][:MOST_UNANSWERED]


def _renewed(known: Mapping[K, V], keys: Iterable[K], work: Callable[[K], V]) -> dict[K, V]:
    return {key: known[key] if key in known else work(key) for key in dict.fromkeys(keys)}


def _not_met(log: Sequence[Event]) -> list[CallerRequest]:
    """The log is empty if the call has just been deleted."""
    return [r for r in requests_in(log) if not r.met or r.odds[r.met] < UNCHALLENGED - 1] if log else []


def _topic(asked: tuple[str, Agent]) -> Guess | None:
    text, agent = asked
    return next(iter(agent.language.parse(text, Listening(), date.today()).topics), None)


def _clusters(vectors: Sequence[Vectors]) -> list[list[int]]:
    from scipy.cluster.hierarchy import fcluster, linkage

    if len(vectors) < 2:
        return [[0]] if vectors else []
    points = unit(np.array(vectors) - vectors_of("question", "request").mean(axis=0))
    numbers = fcluster(linkage(points, "average", "cosine").clip(0), 1 - ALIKE, "distance")
    groups = [np.flatnonzero(numbers == number) for number in dict.fromkeys(numbers)]
    return [rows[np.argsort(-points[rows] @ points[rows].sum(axis=0))].tolist() for rows in groups]


def tie(phrasings: Phrasings, wordings: Sequence[Wording], topic: str) -> Phrasings:
    new = {w.text: Wording(means=topic, text=w.text, call=w.call, by="owner") for w in wordings}
    return phrasings.changed(wordings=[*new.values(), *(w for w in phrasings.wordings if w.text not in new)])


def refuse(phrasings: Phrasings, keys: Collection[str]) -> Phrasings:
    """These words are dropped, and no later training brings them back."""
    kept = [wording for wording in phrasings.wordings if wording.key not in keys]
    return phrasings.changed(wordings=kept, refused=sorted({*phrasings.refused, *keys}))


def without_answer(phrasings: Phrasings, name: str) -> Phrasings:
    return phrasings.changed(
        answers={other: say for other, say in phrasings.answers.items() if other != name},
        wordings=[wording for wording in phrasings.wordings if wording.means != f"answer:{name}"],
    )
