"""What callers can say to one agent: the automaton for each prompt, and its uses."""

import random
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import date
from functools import cache, cached_property, lru_cache
from pathlib import Path

from voice_agent.acts import ANY, Heard, Listening
from voice_agent.errors import InputError
from voice_agent.files import SHIPPED
from voice_agent.grammar import typed
from voice_agent.grammar.automaton import GARBAGE, NUMERAL, Automaton, Node, Tag, spanning, trie
from voice_agent.grammar.meaning import COMMAND, PHRASED, interpret
from voice_agent.grammar.mentions import SLOT, Parsed, in_question
from voice_agent.grammar.sampling import walk
from voice_agent.grammar.srgs import Grammar, load_grammar
from voice_agent.grammar.vocabulary import Phrasebook, Vocabulary
from voice_agent.grammar.words import forms, split, utterance

ALWAYS = ("help", "repeat", "back", "start_over", "goodbye", "operator")
BUILT_IN = (*ALWAYS, "more", "good", "so_so", "bad", "compare", "recommend", "first", "second", "third")
MAX_CHARACTERS = 10_000

# Each piece of an utterance costs about the same, so the reading with the fewest pieces wins.
# The small differences settle words that could be either of two things.
ASKED_COST, ANSWER_COST, VALUE_COST, PHRASE_COST, MARKER_COST, FILLER_COST = 1.8, 1.9, 2.0, 2.05, 2.1, 2.2
NOT_COST = 2.6
"""Dearer, so that "don't care about" is not read as "don't" and something else."""
_MARKERS = ("correction", "otherwise", "any", "whichever", "acceptable", "aside")


@cache
def common() -> Grammar:
    return load_grammar(SHIPPED / "grammars" / "common.gram")


@dataclass(frozen=True, slots=True)
class _Prompt:
    automaton: Automaton
    books: dict[str, Phrasebook]
    commands: list[str]


class Language:
    def __init__(
        self,
        slots: Sequence[Vocabulary],
        commands: Mapping[str, tuple[str, ...]] | None = None,
        always: Collection[str] = (),
        grammar: Path | None = None,
    ) -> None:
        """`commands` are the agent's own, with their phrases. Those not in `always` wait for a prompt."""
        self._arguments = (slots, commands, always, grammar and grammar.resolve())
        self.slots = {slot.name: slot for slot in slots}
        self.commands = dict(commands or {})
        self.always = (*ALWAYS, *sorted(always))
        books: dict[tuple[tuple[str, tuple[str, ...]], ...], Phrasebook] = {}
        self._books = {}
        for slot in slots:
            if slot.type == "choice":
                values = tuple((value, tuple(synonyms)) for value, synonyms in slot.values.items())
                self._books[slot.name] = books[values] = books.get(values) or Phrasebook(slot.values)
        self._rules = dict(common().rules)
        if any(slot.type not in ("choice", "text") for slot in slots):
            self._rules |= typed.grammar().rules
        self._rules["labels"] = trie(phrase for s in slots for phrase in s.cue_phrases + s.name_phrases)
        for name, texts in self.commands.items():
            self._rules[PHRASED + name] = trie(form for p in map(split, texts) if p for form in forms(p))
        self._rules |= {SLOT + name: spanning(SLOT + name, f"values:{name}") for name in self.slots}
        self._entries = self._add(grammar) if grammar else []
        self._prompt = lru_cache(128)(self._build)
        self._book = lru_cache(128)(self._values_of_call)

    def __reduce__(self) -> tuple[type["Language"], tuple[object, ...]]:
        """Another process compiles its own."""
        return Language, self._arguments

    def automaton(self, listening: Listening) -> Automaton:
        return self._prompt(_essence(listening)).automaton

    def parse(self, text: str, listening: Listening, today: date) -> Heard:
        if len(text) > MAX_CHARACTERS:
            raise InputError(f"a turn of {len(text):,} characters is past the limit of {MAX_CHARACTERS:,}")
        prompt, said = self._prompt(_essence(listening)), utterance(text)
        spans = prompt.automaton.match(said.words) or []
        parsed = Parsed(
            said.words, said.clauses, said.capitals, spans, listening, self.slots, prompt.books, today
        )
        return interpret(text, parsed, prompt.commands)

    def sample(self, meaning: Heard, listening: Listening, rng: random.Random, today: date) -> str:
        """Something that a caller who means `meaning` might say."""
        values = {name: guess.value for name, guess in meaning.slots.items()}
        pieces = [self._walk(common().key(meaning.answer), rng)] if meaning.answer else []
        if command := meaning.command:
            own = self.commands.get(command)
            pieces.append(rng.choice(own) if own else self._walk(common().key(command), rng))
        pieces += [f"not {self._mention(slot, v, Listening(), rng, today)}" for slot, v in meaning.denied]
        # A direct question mostly gets a short answer.
        wordy = values and not pieces and rng.random() < (0.35 if listening.asked else 0.9)
        if wordy and (sentence := self._sentence(values, rng, today)):
            return sentence
        context = listening if len(values) == 1 and not pieces else Listening()
        pieces += [self._mention(slot, value, context, rng, today) for slot, value in values.items()]
        return ", ".join(pieces)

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
        return list(found)

    @cached_property
    def written(self) -> dict[str, str]:
        """The words that the agent's values spell in a way of their own: McDonald, Café, ENT."""
        texts = [t for s in self.slots.values() for v, synonyms in s.values.items() for t in (v, *synonyms)]
        pieces = {piece.strip(".,()") for text in texts for piece in text.replace("-", " ").split()}
        odd = [p for p in sorted(pieces) if not (p.isascii() and p in (p.lower(), p.capitalize()))]
        return {words[0]: piece for piece in odd if len(words := split(piece)) == 1}

    def _add(self, path: Path) -> list[str]:
        """Adds the agent's own grammar, and returns the rules that an utterance may use."""
        grammar = load_grammar(path, {name.casefold(): SLOT + name for name in self.slots})
        if grammar.document.mode != "voice" or not grammar.entries:
            raise grammar.document.error(1, "an agent's grammar has mode voice, and a root or a public rule")
        allowed = {"answer": ("yes", "no"), "command": (*BUILT_IN, *self.commands)}
        for document, rule, tag in grammar.literals:
            name, equals, value = (side.strip() for side in tag.text.partition("="))
            if not equals:
                name, value = rule.name, name
            slot = self.slots.get(name)
            if slot is None and (name not in allowed or not equals):
                cause = "tags are not run as scripts; write slot=value, answer=yes or command=name"
                raise document.error(tag.line, f"{{{tag.text[:40]}}}: {cause}")
            known = allowed[name] if slot is None else (*slot.values, ANY) if slot.values else (value,)
            if value not in known:
                raise document.error(tag.line, f"{{{tag.text[:40]}}}: {name} has no value {value[:40]}")
        self._rules |= grammar.rules
        return grammar.entries

    def _values_of_call(self, name: str, values: tuple[str, ...]) -> Phrasebook:
        return Phrasebook({value: self.slots[name].values.get(value, ()) for value in values})

    def _build(self, listening: Listening) -> _Prompt:
        """One loop, from which each thing that is listened for sets out and to which it returns."""
        books = self._books | {n: self._book(n, values) for n, values in listening.values if n in self._books}
        rules, hub = dict(self._rules), Node()
        hub.final, hub.words[GARBAGE] = True, hub

        def listen(name: str, call: str, cost: float) -> None:
            hub.jump(None, cost, Tag("open", name), call).jump(hub, tag=Tag("close", name))

        asked = in_question(listening)
        for name, slot in self.slots.items():
            if slot.type != "text" and (name in asked or not listening.restrictive):
                rules[f"values:{name}"] = (
                    books[name].node if name in books else typed.rule(slot, name in asked)
                )
                listen(SLOT + name, f"values:{name}", ASKED_COST if name in asked else VALUE_COST)
        for entry in self._entries:
            listen("phrase", entry, PHRASE_COST)
        commands = list(dict.fromkeys([*self.always, *listening.commands]))
        for name in commands:
            if name in self.commands:
                listen(PHRASED + name, PHRASED + name, ANSWER_COST)
            if name in BUILT_IN:
                listen(COMMAND + name, common().key(name), ANSWER_COST + 0.03)
        for name in ("yes", "no", *["agreement", "disagreement"] * listening.yes_no):
            listen(name, common().key(name), ANSWER_COST + 0.02)
        for name in _MARKERS:
            listen(name, common().key(name), MARKER_COST)
        listen("not", common().key("not"), NOT_COST)
        for name in ("prefix", "suffix", "filler"):
            listen(name, common().key(name), FILLER_COST)
        listen("filler", "labels", FILLER_COST - 0.01)
        return _Prompt(Automaton(hub, rules), books, commands)

    def _walk(self, key: str, rng: random.Random) -> str:
        return walk(Automaton(self._rules[key], self._rules), rng) or ""

    def _say(self, slot: Vocabulary, value: str, rng: random.Random, today: date) -> str:
        if slot.type != "choice":
            return typed.say(slot, value, today, rng)
        meanings = self._books[slot.name].meanings
        synonyms = [text for text in slot.values.get(value, ()) if meanings.get(split(text)) == value]
        return rng.choice(synonyms) if synonyms and rng.random() < 0.25 else value

    def _mention(self, name: str, value: str, listening: Listening, rng: random.Random, today: date) -> str:
        """A value with whatever words it takes to tell its slot."""
        slot, asked = self.slots[name], listening.asked == (name,)
        label = " ".join(slot.name_phrases[0])
        if value == ANY:
            return self._walk(common().key("no_preference"), rng) if asked else f"any {label}"
        said = self._say(slot, value, rng, today)
        if slot.type == "choice":
            plain = sum(split(said) in book.meanings for book in self._books.values()) <= 1
        else:
            plain = (
                slot.type in ("date", "time") and [s.type for s in self.slots.values()].count(slot.type) == 1
            )
        if slot.type == "text" or (asked and rng.random() < 0.8) or ((asked or plain) and not slot.cues):
            return said
        return f"{slot.cues[0]} {said}" if slot.cues else f"the {label} is {said}"

    def _sentence(self, values: Mapping[str, str], rng: random.Random, today: date) -> str | None:
        """One of the agent's own phrases that holds just these values."""
        if ANY in values.values() or not self._entries:
            return None
        rules, start = dict(self._rules), Node()
        for name, value in values.items():
            rules[f"values:{name}"] = trie([[self._say(self.slots[name], value, rng, today)]])
        for entry in self._entries:
            start.jump(call=entry).final = True

        def meaningful(tag: Tag) -> bool:
            return tag.kind == "literal" or (tag.kind == "open" and tag.text.removeprefix(SLOT) in self.slots)

        return walk(Automaton(start, rules), rng, [Tag("open", SLOT + name) for name in values], meaningful)


def _essence(listening: Listening) -> Listening:
    """Leaves out what does not change the automaton, so that prompts share one."""
    asked = tuple(sorted(set(in_question(listening))))
    return replace(listening, asked=asked, confirming=(), keys=1)
