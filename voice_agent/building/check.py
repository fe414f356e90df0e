"""Finds what would hurt callers before they call."""

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from datetime import date
from itertools import chain, combinations
from typing import NamedTuple

from piper.phonemize_espeak import EspeakPhonemizer

from voice_agent.acts import Listening
from voice_agent.agent.load import Agent
from voice_agent.agent.slots import unasked_key
from voice_agent.agent.table import Table, value_key
from voice_agent.audio.noise import phone_line
from voice_agent.call.single_turns import hear
from voice_agent.generation.lexicon import load_lexicon
from voice_agent.hearing.recognizer import Recognizer
from voice_agent.speaking.piper import PiperVoice
from voice_agent.speaking.sentences import respell
from voice_agent.speaking.voice import plain
from voice_agent.understanding.remarks import spoken

CALLER_VOICE = "en_US-john-medium"
_SILENT_MARKS = re.compile(r"[\W\u02c8\u02cc\u02d0]")
"""Spaces, punctuation, and the marks of stress and length."""
MOST_ALIKE = 6
"""More values than this that differ in one sound are a series, such as room numbers."""


class Finding(NamedTuple):
    fault: bool
    """Callers will certainly be hurt. Otherwise it is a warning."""
    text: str


def missing_prompts(agent: Agent) -> Iterator[Finding]:
    """Wording for something that does not exist is most likely a misspelling of something that does."""
    spec, lexicon = agent.spec, agent.planner.lexicon
    results = spec.results
    known = {
        *spec.slots,
        *spec.answers,
        *((*results.mention, *results.details, *results.criteria) if results else ()),
    }
    for key in spec.wording:
        about = key.split(".")[1:2]
        if about and about[0] not in known:
            yield Finding(True, f"wording.{key}: is never said, as there is no slot or column {about[0]}")
    for name, slot in spec.slots.items():
        if agent.language.slots[name].kind.free and not lexicon.lookup("request", name):
            yield Finding(False, f"{name}: has no question of its own; add request.{name} under [wording]")
        values = set(map(value_key, agent.values[name])) | {"any"}
        for value in slot.synonyms:
            if value_key(value) not in values and not slot.source:
                yield Finding(False, f'slots.{name}.synonyms: "{value}" is not one of its values')
    if results and (column := unasked_key(spec, Table(spec, agent.path.parent).results)):
        yield Finding(False, f"results: callers can hear customers' rows without {column}; make it a slot")
    if spec.action and lexicon.lookup("done") == load_lexicon().lookup("done"):
        yield Finding(False, "action: callers are not told what was done; add done under [wording]")
    if spec.read_back and not spec.action and not results:
        yield Finding(False, "read_back: there is no action, so requests are only kept with the stored calls")


def unsayable(agent: Agent) -> Iterator[Finding]:
    """Values and synonyms that do not come out as themselves even when typed."""
    for slot, value, words in _phrases(agent):
        heard = agent.language.parse(words, Listening((slot,)), date.today())
        found = heard.slots.get(slot)
        if not found or found.value != value:
            taken = (
                f'"{found.value}"'
                if found
                else f"the command {heard.command}"
                if heard.command
                else "nothing"
            )
            yield Finding(True, f'{slot}: "{words}" is taken as {taken}, not as "{value}"')


def sound_alikes(agent: Agent) -> Iterator[Finding]:
    """Values at most one sound apart. Leaving out each sound in turn finds them in one pass."""
    phonemizer = EspeakPhonemizer()
    groups: dict[tuple[str, int, str], dict[str, str]] = defaultdict(dict)
    for slot, value, words in _phrases(agent):
        sounds = _SILENT_MARKS.sub("", "".join(chain(*phonemizer.phonemize("en-us", _as_said(agent, words)))))
        groups[slot, -1, sounds][value] = words
        for gap in range(len(sounds)):
            rest = sounds[:gap] + sounds[gap + 1 :]
            groups[slot, gap, rest][value] = words
    seen = set()
    for (slot, gap, rest), group in sorted(groups.items(), key=lambda item: item[0][1] >= 0):
        alike = group | (groups.get((slot, -1, rest), {}) if gap >= 0 else {})
        for pair in combinations(sorted(alike), 2) if len(alike) <= MOST_ALIKE else ():
            if (slot, pair) not in seen:
                seen.add((slot, pair))
                how = "sound the same" if gap < 0 else "differ in one sound"
                yield Finding(False, f'{slot}: "{alike[pair[0]]}" and "{alike[pair[1]]}" {how}')


def alike_topics(agent: Agent) -> Iterator[Finding]:
    """Answers, transfers and tasks that callers' words could not tell apart."""
    topics = agent.language.topics
    for one, other in topics.unaided.alike() if topics else ():
        shared = {*map(spoken, topics.examples[one])} & {*map(spoken, topics.examples[other])}
        remedy = f'take "{min(shared)}" out of one, and add' if shared else "add"
        yield Finding(
            False,
            f"{one} and {other}: are too alike to tell apart; {remedy} to the `when` of each "
            "a sentence or two that a caller would say only about that one",
        )


def values_to_speak(agent: Agent, most: int) -> list[tuple[str, str]]:
    pairs = [(slot, value) for slot, value, words in _phrases(agent) if value == words]
    return pairs if len(pairs) <= most else random.Random(0).sample(pairs, most)


def misheard(agent: Agent, pairs: Iterable[tuple[str, str]], recognizer: Recognizer) -> Iterator[Finding]:
    """Values that the recognizer does not get when they are spoken over a phone line."""
    voice = PiperVoice(CALLER_VOICE, steady=True)
    for slot, value in pairs:
        said = phone_line(voice.speak(f"{_as_said(agent, value)}."))
        heard = hear(recognizer, agent, said, Listening((slot,)), date.today())
        found = heard.slots.get(slot)
        if not found or found.value != value:
            yield Finding(
                False, f'{slot}: "{value}" is heard as "{heard.text}"; a synonym spelled as it sounds helps'
            )


def _as_said(agent: Agent, words: str) -> str:
    return plain(respell(words, agent.pronunciations))


def _phrases(agent: Agent) -> Sequence[tuple[str, str, str]]:
    """Each slot, value and way to say it."""
    phrases = []
    for name, slot in agent.language.slots.items():
        for value in slot.values if slot.kind.listed else ():
            phrases += [(name, value, words) for words in (value, *slot.synonyms.get(value, ()))]
    return phrases
