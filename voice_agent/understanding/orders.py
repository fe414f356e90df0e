"""The language of an agent with a menu. The order's words are taken out, and the rest is read as ever."""

import math
from collections.abc import Callable, Collection
from dataclasses import replace
from datetime import date
from functools import cached_property

from voice_agent.acts import Act, Guess, Heard, Listening
from voice_agent.grammar.automaton import GraphNode, Tag, trie
from voice_agent.grammar.numbers import cardinal
from voice_agent.grammar.words import Utterance, split, utterance
from voice_agent.slots.items.kind import Items
from voice_agent.slots.items.order import GAP, from_value, to_value
from voice_agent.slots.items.taking import Setting, Taken, take
from voice_agent.understanding import due_times
from voice_agent.understanding.language import MAX_CHARACTERS, Language, _Prompt
from voice_agent.understanding.parsed import SLOT
from voice_agent.understanding.rules import COSTS
from voice_agent.understanding.topics import CLEAR, SURE

PIECE_COST, REBATE = 0.35, 0.3
"""In nats. An order has so many pieces that at their usual price the recognizer would give it up as free
speech. The rebate is what the recognizer charges for a choice among many words."""
FEW_WORDS = 2
_QUESTION_CUES = ("aside", "what", "price", "stock", "contents")
_FAREWELLS = {"bye", "goodbye"}


class OrderingLanguage(Language):
    def __reduce__(self) -> tuple[type[Language], tuple[object, ...]]:
        return OrderingLanguage, self._arguments

    @cached_property
    def _items(self) -> Items:
        return next(slot.kind for slot in self.slots.values() if isinstance(slot.kind, Items))

    @cached_property
    def _only_orders(self) -> bool:
        """It has no other task, which might be to look an order up."""
        return sum(name.startswith("task:") for name in self.topics.examples) < 2

    @cached_property
    def _labels(self) -> dict[str, str]:
        """Of names and addresses, each with its slot. A note may well be about the food."""
        slots = [slot for slot in self.slots.values() if slot.kind.wordy and not slot.secret]
        return {" ".join(phrase): slot.name for slot in slots for phrase in slot.name_phrases}

    @cached_property
    def _takes_times(self) -> bool:
        return any(slot.type == "time" for slot in self.slots.values())

    def parse(self, text: str, listening: Listening, today: date) -> Heard:
        return self._with_order(super().parse, text, listening, today)

    def skim(self, text: str, listening: Listening, today: date) -> Heard:
        return self._with_order(super().skim, text, listening, today)

    def _with_order(
        self, read: Callable[[str, Listening, date], Heard], text: str, listening: Listening, today: date
    ) -> Heard:
        name = self._items.slot.name
        others = [self.slots[other] for other in listening.asked if other != name and other in self.slots]
        if len(text) > MAX_CHARACTERS or any(slot.secret or slot.name == "message" for slot in others):
            return read(text, listening, today)
        said = utterance(text)
        setting = Setting(
            held=from_value(listening.order),
            discussed=next(iter(from_value(listening.discussed)), None),
            asked=name in listening.asked,
            wary=any(slot.kind.free or slot.kind.wordy or slot.dictated for slot in others),
            checking=name in dict(listening.confirming) or f"change:{name}" in listening.commands,
            labels=tuple(self._labels),
        )
        taken = take(self._items.glossary, text, setting)
        rest, cues = _without(text, said, taken.used), taken.cues
        all_order = (
            not (cues["unknown"] or cues["street"]) if taken.used else setting.wary and taken.strangers
        )
        about_rest = replace(listening, asked=()) if all_order else listening
        if all_order or name in listening.asked:  # Nobody keeps "for delivery" until they are asked.
            about_rest = replace(about_rest, restrictive=False)
        refuses_times = bool(taken.lines or setting.held) and not self._takes_times
        untimed = due_times.without_closing_time(rest) if refuses_times and setting.wary else rest
        heard = read(untimed, about_rest, today)
        if heard.topics and cues["unknown"] <= FEW_WORDS and cues.keys().isdisjoint(_QUESTION_CUES):
            plain = super().skim(rest, about_rest, today)  # "For delivery" is no question about delivery.
            heard = replace(plain, urgent=heard.urgent) if plain.slots else heard
        for label, places in taken.labelled.items():  # Out of the blue, "Pepper" would not pass for a name.
            slot, value = self._labels[label], text[said.places[places[0]][0] : said.places[places[-1]][1]]
            if slot not in heard.slots and (guess := read(value, Listening((slot,)), today).slots.get(slot)):
                heard.slots[slot], heard.off_topic = guess, False
                heard.unexplained = tuple(run for run in heard.unexplained if value not in run)
        self._add(heard, taken)
        only_done = cues["done"] and _FAREWELLS.isdisjoint(said.words) and not (heard.slots or heard.topics)
        if cues["done"] and name in listening.asked and listening.yes_no and taken.lines is None:
            heard.answer, heard.command = "no", None
        elif cues["done"] and taken.lines is not None and not setting.checking:
            heard.answer, heard.command = None, "goodbye"
        elif only_done and setting.held and listening.asked and not listening.yes_no:
            heard.answer, heard.command = None, "complete"
        if untimed != rest or (refuses_times and due_times.asks_for_time(heard, rest)):
            due_times.refuse(heard, rest)
        if not any(slot.secret for slot in self.slots.values()):  # A stray word could be the secret.
            self._name_strangers(heard, text, said, taken)
        return replace(heard, text=text)

    def _add(self, heard: Heard, taken: Taken) -> None:
        heard.replies = tuple(taken.replies)
        if taken.lines is not None:
            heard.slots[self._items.slot.name] = Guess(to_value(taken.lines), 1.0)
            # The talk round an order sounds a little like many a topic.
            heard.topics = tuple(guess for guess in heard.topics if guess.confidence >= CLEAR)
        if taken.earlier and self._only_orders and not (heard.command or heard.replies):
            heard.topics = tuple(guess for guess in heard.topics if not guess.value.startswith("task:"))
            heard.slots, heard.answer, heard.off_topic = {}, None, not heard.topics
        if taken.abandoned:  # By its meaning alone, it is close to "place an order".
            heard.command, heard.topics, heard.off_topic = "cancel", (), False
        if taken.discussed:
            heard.discussed = to_value([taken.discussed])
        if taken.used:
            heard.off_topic = heard.complete = False  # One more item may always follow.

    def _name_strangers(self, heard: Heard, text: str, said: Utterance, taken: Taken) -> None:
        """Words that stand where an item would, and that nothing else explains, are not on the menu."""
        for words, phrase, left_out in taken.strangers:
            unknown = set(said.words[words.start : words.stop])
            runs = [run for run in heard.unexplained if unknown.intersection(split(run))]
            # Left on its own, the first word of "cherry coke" passes for a name, and "nuts" for a topic.
            names = [
                name
                for name, guess in heard.slots.items()
                if taken.used and self.slots[name].kind.wordy and unknown >= set(split(guess.value))
            ]
            if (
                runs
                or names
                or left_out
                or (taken.used and heard.topics and len(words) == taken.cues["unknown"])
            ):
                written = text[said.places[phrase.start][0] : said.places[phrase.stop - 1][1]]
                heard.replies += (Act("cannot_leave_out" if left_out else "not_on_menu", values=(written,)),)
                if left_out:  # "Without rice" sounds a little like a question about allergies.
                    heard.topics = tuple(guess for guess in heard.topics if guess.confidence >= SURE)
                heard.slots = {name: guess for name, guess in heard.slots.items() if name not in names}
                heard.unexplained = tuple(run for run in heard.unexplained if run not in runs)
                heard.off_topic, heard.discussed = False, heard.discussed or to_value([GAP])

    @cached_property
    def _menu_nodes(self) -> dict[str, GraphNode]:
        glossary = self._items.glossary
        counts = {(word,) for count in range(1, 21) for word in (str(count), cardinal(count))}
        cues = glossary.phrases.keys() - glossary.own.keys() | counts
        return {SLOT + self._items.slot.name: trie(glossary.own), "filler": trie(sorted(cues))}

    def _build(self, listening: Listening) -> _Prompt:
        """Only the recognizer needs the menu's words. In text they have been taken out."""
        listening = replace(listening, order="", discussed="")
        speech = super()._build(listening).for_speech
        hub = speech.start[0]
        ordering = self._items.slot.name in listening.asked or not (listening.asked or listening.yes_no)
        for span, node in self._menu_nodes.items():
            usual = COSTS["filler" if span == "filler" else "value"]
            cost = PIECE_COST - REBATE * math.log(len(node.words)) if ordering else usual
            call = f"menu:{span}"
            speech.rules = {**speech.rules, call: node}
            hub.jump(None, cost, Tag("open", span), call).jump(hub, tag=Tag("close", span))
        return replace(super()._build(listening), for_speech=speech)


def _without(text: str, said: Utterance, used: Collection[int]) -> str:
    """The other words, with a pause wherever some were taken out."""
    if not used:
        return text
    kept, end = [], 0
    for place in sorted(used):
        kept.append(text[end : said.places[place][0]])
        end = said.places[place][1]
    return ", ".join(piece.strip(" ,") for piece in (*kept, text[end:]) if split(piece))
