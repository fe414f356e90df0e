"""From stored calls to phrasings. Only what the agent heard and said is read, never a caller's goal."""

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from voice_agent.agent.load import Agent
from voice_agent.errors import InputError
from voice_agent.evaluation.stored_calls import TELLING
from voice_agent.events import Event, Started
from voice_agent.learning.phrasings.labelling import SURE, label
from voice_agent.learning.phrasings.lessons import (
    UNCHALLENGED,
    CallerRequest,
    caller_of,
    requests_in,
    values_in,
)
from voice_agent.learning.phrasings.redaction import Redactor
from voice_agent.store.browsing import Where
from voice_agent.store.calls import Store
from voice_agent.store.schema import calls
from voice_agent.store.unlearning import without_deleted
from voice_agent.understanding.phrasings import MOST_WORDINGS, Agreed, Phrasings, Wording, filled
from voice_agent.understanding.remarks import spoken

MOST_CALLS = MOST_AGREED = 2_000
"""The latest are read. What older ones taught is kept while there is room."""
PER_CALLER, PER_MEANING = 3, 60
FEWEST_WORDS = 2


class Trained(NamedTuple):
    phrasings: Phrasings
    calls: int
    requests: int


def with_words(agent: Agent) -> Where:
    """The agent's calls that still have their words."""
    return calls.c.agent == agent.name, TELLING, ~calls.c.erased


def recent_logs(store: Store, agent: Agent) -> list[list[Event]]:
    """The newest first."""
    where = with_words(agent)
    since = min((call.time for call in store.find(*where, limit=MOST_CALLS)), default=0)
    return list(store.logs(*where, calls.c.time >= since))[::-1]


def teachable(agent: Agent) -> dict[str, list[str]]:
    """The topics that can be given wordings, with the owner's examples. Urgent transfers cannot."""
    topics = agent.language.taught
    return {
        name: [*texts, name.partition(":")[2]]
        for name, texts in topics.examples.items()
        if name not in topics.urgent
    }


def redactor(agent: Agent) -> Redactor:
    wishes = [slot for slot in agent.language.slots.values() if slot.is_wish]
    own = [text for texts in teachable(agent).values() for text in texts]
    return Redactor([*own, *(value for slot in wishes for value in slot.values)])


def train_phrasings(store: Store, agent: Agent) -> Trained:
    """Goes on from the agent's own phrasings."""
    if agent.private or agent.spec.manager != "form":
        raise InputError(f"{agent.name} keeps no caller's words, so there are no phrasings to learn")
    if not (logs := recent_logs(store, agent)):
        raise InputError(f"{store.name}: has no calls to {agent.name} whose words are still kept")
    callers = {log[0].id: caller_of(log[0]) for log in logs if isinstance(log[0], Started)}
    old, redact = without_deleted(store, agent.phrasings), redactor(agent)
    taught = [wording for wording in old.wordings if wording.by == "owner"]
    earlier = [wording for wording in old.wordings if wording.by != "owner" and wording.call not in callers]
    requests = [request for log in logs for request in requests_in(log)][: 2 * MOST_CALLS]
    values = [lesson for log in logs for lesson in values_in(log, agent.language.slots)]
    names = [
        lesson for lesson in values if isinstance(lesson, Wording) and redact(lesson.text) == lesson.text
    ]
    agreed = {(callers[a.call], a.slot): a for a in reversed(values) if isinstance(a, Agreed)}
    found = [*_wordings(requests, agent, [*taught, *earlier], redact), *names, *earlier]
    allowed = [wording for wording in found if wording.key not in old.refused]
    phrasings = old.changed(
        wordings=[*taught, *_within_limits(allowed, callers, taught)][:MOST_WORDINGS],
        agreed=[*agreed.values(), *(one for one in old.agreed if one.call not in callers)][:MOST_AGREED],
    )
    return Trained(phrasings, len(logs), len(requests))


def _wordings(
    requests: Sequence[CallerRequest], agent: Agent, known: Sequence[Wording], redact: Redactor
) -> Iterator[Wording]:
    """Those that the agent did not get at once come first, as they teach it most."""
    examples = teachable(agent)
    if not (requests and examples):
        return
    for wording in known:
        examples.get(wording.means, []).append(filled(wording.text))
    labelled = zip(requests, label(requests, examples), strict=True)
    sure = [(request, topic) for request, (topic, chance) in labelled if chance >= SURE and topic]
    for request, topic in sorted(sure, key=lambda pair: pair[0].odds[pair[1]] <= UNCHALLENGED):
        text = redact(request.text) if request.odds[topic] > 0 else ""
        if len(text.split()) >= FEWEST_WORDS and text not in map(spoken, examples[topic]):
            yield Wording(means=topic, text=text, call=request.call)


def _within_limits(
    wordings: Sequence[Wording], callers: dict[str, str], taught: Sequence[Wording]
) -> Iterator[Wording]:
    by_caller, by_meaning = Counter[str](), Counter[str]()
    seen = {(wording.text, "") for wording in taught}
    for wording in wordings:
        caller = callers.get(wording.call, wording.call)
        # A value's name counts only once two callers have used it, so each one's is kept.
        same = (wording.text, caller if "=" in wording.means else "")
        if same not in seen and by_caller[caller] < PER_CALLER and by_meaning[wording.means] < PER_MEANING:
            seen.add(same)
            by_caller[caller] += 1
            by_meaning[wording.means] += 1
            yield wording
