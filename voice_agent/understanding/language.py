"""What callers can say to one agent: the automaton for each prompt, and its uses."""

import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import lru_cache
from pathlib import Path

from voice_agent.acts import ANY, Guess, Heard, Listening
from voice_agent.errors import InputError
from voice_agent.grammar.automaton import GARBAGE, NUMERAL, Automaton
from voice_agent.grammar.words import Phrase, utterance
from voice_agent.slots.letter_words import plainly
from voice_agent.slots.phrasebook import Phrasebook
from voice_agent.slots.slot import Slot
from voice_agent.slots.stretches import with_stretches
from voice_agent.understanding import grievances, mentions, people
from voice_agent.understanding.choices import Choices
from voice_agent.understanding.closing import take_closing
from voice_agent.understanding.commands import NAMED
from voice_agent.understanding.details import Details
from voice_agent.understanding.dictation import MESSAGE, dictated, interrupts, may_interrupt
from voice_agent.understanding.found import with_found
from voice_agent.understanding.limits import Limit
from voice_agent.understanding.meaning import interpret
from voice_agent.understanding.messages import holds_message
from voice_agent.understanding.parsed import PHRASED, Parsed, in_question
from voice_agent.understanding.parts import with_parts
from voice_agent.understanding.people import People
from voice_agent.understanding.phrasings import Phrasings
from voice_agent.understanding.remarks import spoken, vocabulary
from voice_agent.understanding.rules import ALWAYS, Rules
from voice_agent.understanding.sampling import Speaker
from voice_agent.understanding.taught import TaughtTopics
from voice_agent.understanding.topics import Topics
from voice_agent.understanding.unexplained import is_plain
from voice_agent.understanding.urgency import find_urgent

MAX_CHARACTERS = 10_000
PROMPTS_KEPT = 128
TEXT_WEIGHTING = 0.001
"""Text is not in doubt as sound is, so there a grammar's weights only break ties."""


@dataclass(frozen=True, slots=True)
class _Prompt:
    for_speech: Automaton
    for_text: Automaton
    books: dict[str, Phrasebook]
    commands: list[str]


class Language:
    def __init__(
        self,
        slots: Sequence[Slot],
        commands: Mapping[str, tuple[str, ...]] | None = None,
        always: Collection[str] = (),
        grammar: Path | None = None,
        topics: Mapping[str, Sequence[str]] | None = None,
        urgent: Collection[str] = (),
        phrasings: Phrasings | None = None,
        limits: Sequence[Limit] = (),
        about_rows: tuple[str, ...] = (),
        lookups: tuple[str, ...] = (),
        names: Mapping[str, Sequence[str]] | None = None,
    ) -> None:
        """`commands` are the agent's own, with their phrases. Those not in `always` wait for a prompt.

        `topics` are the examples of each answer, transfer and task, and `urgent` names some of the transfers.
        `about_rows` are the commands that count at any prompt once a row is named, and `lookups` the topics
        that find a caller's own row. `names` are those of the people whom transfers reach.
        """
        file = grammar and grammar.resolve()
        self._arguments = (
            slots,
            commands,
            always,
            file,
            topics,
            urgent,
            phrasings,
            limits,
            about_rows,
            lookups,
            names,
        )
        self._limits, self._about_rows, self._lookups = limits, about_rows, lookups
        self._rules = Rules(slots, commands or {}, grammar)
        self._prompt = lru_cache(PROMPTS_KEPT)(self._build)
        self._book = lru_cache(PROMPTS_KEPT)(self._values_of_call)
        self.slots = self._rules.slots
        self.always = (*ALWAYS, *sorted(always))
        phrasings, topics = phrasings or Phrasings(agent=""), topics or {}
        own = {
            name: texts
            for name, texts in topics.items()
            if name.partition("answer:")[2] not in phrasings.answers
        }
        self.topics = self.taught = Topics(own, urgent)
        """Emergencies and read-backs are judged by the agent's own file, whatever it has been `taught`."""
        if phrasings.wordings or phrasings.answers:
            self.taught = TaughtTopics(topics, urgent, phrasings.of_topics())
        self._people = People(names or {}, self.taught)
        self._choices = Choices(self.slots, phrasings.of_values())
        self._details = Details(commands or {}, self.taught, lookups)

    def __reduce__(self) -> tuple[type["Language"], tuple[object, ...]]:
        """Another process compiles its own."""
        return Language, self._arguments

    def automaton(self, listening: Listening) -> Automaton:
        return self._prompt(_essence(listening)).for_speech

    @property
    def keywords(self) -> tuple[str, ...]:
        """The topics' short phrases, the urgent ones first, and people's names."""
        return (*self.topics.keywords, *self._people.names)

    @property
    def people(self) -> tuple[str, ...]:
        """The names that transfers are asked for by."""
        return self._people.names

    def prepare(self) -> None:
        """Loads now what the first free sentence of a call would otherwise wait for."""
        mentions.prepare(self.slots.values())
        grievances.model()
        _ = self._people.names and people.model()
        _ = self.topics and self.topics.matcher
        _ = self.topics.urgent and self.topics.unaided
        _ = self._details and self._details.matcher
        for name in self.slots:
            self._choices.matcher(name)
        self.parse("I was wondering about something", Listening(), date.today())

    def parse(self, text: str, listening: Listening, today: date) -> Heard:
        parsed = self._read(text, listening, today)
        parsed.plain = not parsed.words or is_plain(parsed, bool(self.taught))
        heard = self._interruption(parsed) or self._interpret(parsed)
        if not (self._people.take(heard, parsed) or grievances.take_grievance(heard, parsed, self._lookups)):
            self._details.take(heard, parsed)
            take_closing(heard, parsed)
            heard.holds_message = heard.command == MESSAGE and holds_message(parsed)
        heard.urgent = find_urgent(parsed, self.topics)
        heard.off_topic &= not heard.urgent
        return heard

    def skim(self, text: str, listening: Listening, today: date) -> Heard:
        """What the grammar alone makes of the words. It is cheap enough for every rival transcript."""
        return self._interpret(self._read(text, listening, today, quick=True))

    def _read(self, text: str, listening: Listening, today: date, quick: bool = False) -> Parsed:
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"a turn of {len(text):,} characters is past the limit of {MAX_CHARACTERS:,}")
        kinds = [self.slots[name].kind for name in in_question(listening) if name in self.slots]
        if any(kind.lettered or kind.spellable for kind in kinds):
            text = plainly(text)
        prompt, said = self._prompt(_essence(listening)), utterance(text)

        def read(words: Phrase) -> Parsed:
            spans = prompt.for_text.match(words, said.clauses) or []
            return Parsed(
                words, said.clauses, said.capitals, spans, listening, self.slots, prompt.books, today,
                text, said.places, quick, plain=quick,
            )  # fmt: skip

        parsed = read(said.words)
        if parsed.named(PHRASED + NAMED) and NAMED not in listening.commands:
            wider = replace(listening, commands=(*listening.commands, *self._about_rows))
            return self._read(text, wider, today, quick)
        # Only unknown words get a second look, as "St. Mary's" may be a value as it stands.
        bare = tuple(w.removesuffix("'s") if p in parsed.unknown else w for p, w in enumerate(said.words))
        return with_found(parsed if bare == said.words else read(bare))

    def _interpret(self, parsed: Parsed) -> Heard:
        commands = self._prompt(_essence(parsed.listening)).commands
        for name in parsed.listening.asked:
            if name in self.slots and self.slots[name].kind.free:
                return dictated(parsed, name, commands)
        checking = parsed.listening.yes_no and (parsed.listening.confirming or parsed.listening.commands)
        topics = self.topics if checking else self.taught
        return with_parts(
            with_stretches(interpret(parsed, commands, topics, self._choices, self._limits)), parsed
        )

    def _interruption(self, parsed: Parsed) -> Heard | None:
        """A correction, question or remark, where a slot that takes any words would have swallowed it."""
        listening = parsed.listening
        asked = [self.slots[name] for name in listening.asked if name in self.slots and name != MESSAGE]
        if not (parsed.words and any((s.kind.free or s.kind.wordy) and not s.secret for s in asked)):
            return None
        if listening.refused and with_parts(Heard(), parsed).slots:
            return None
        if not may_interrupt(parsed, self._prompt(_essence(listening)).commands):
            return None
        unasked = replace(listening, asked=(), restrictive=False)
        instead = self._interpret(self._read(parsed.text, unasked, parsed.today))
        if instead.command == "dont_know" and all(slot.any for slot in asked):
            return Heard(parsed.text, {slot.name: Guess(ANY, instead.confidence) for slot in asked})
        return instead if interrupts(parsed, instead) else None

    def sample(self, meaning: Heard, listening: Listening, rng: random.Random, today: date) -> str:
        """Something that a caller who means `meaning` might say."""
        return Speaker(self._rules, rng, today).say(meaning, listening)

    def phrases(self, listening: Listening) -> list[str]:
        """Every run of words between two junctions, for a recognizer that takes a list and recombines it."""
        automaton = self.automaton(listening)
        found: dict[str, None] = {}
        waiting, seen = [(automaton.start[0], "")], set()
        while waiting:
            node, said = waiting.pop()
            if said and (node.final or node.jumps):
                found[said.strip()] = None
            if node not in seen:
                seen.add(node)
                waiting += [(n, f"{said} {w}") for w, n in node.words.items() if w not in (GARBAGE, NUMERAL)]
                for jump in node.jumps:
                    if not jump.call or jump.call in automaton.rules:
                        waiting += [(jump.target, ""), (automaton.rules.get(jump.call, jump.target), "")]
        examples = [text for texts in self.taught.examples.values() for text in texts]
        return list(found | dict.fromkeys([*map(spoken, [*examples, *self._people.names]), *vocabulary()]))

    def _values_of_call(self, name: str, values: tuple[str, ...]) -> Phrasebook:
        return self.slots[name].phrasebook(values)

    def _build(self, listening: Listening) -> _Prompt:
        own = self._rules.books
        books = own | {name: self._book(name, values) for name, values in listening.values if name in own}
        commands = list(dict.fromkeys([*self.always, *listening.commands]))
        hub, nodes = self._rules.loop(listening, books, commands)
        return _Prompt(Automaton(hub, nodes), Automaton(hub, nodes, TEXT_WEIGHTING), books, commands)


def _essence(listening: Listening) -> Listening:
    """Leaves out what does not change the automaton, so that prompts share one."""
    asked = tuple(sorted(set(in_question(listening))))
    return replace(listening, asked=asked, confirming=(), keys=1, refused="")
