"""Finds whom a caller names, and whether to reach them, to leave them a message, or only in passing.

Names are not matched by meaning, as one sounds much like another to an encoder.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from pathlib import Path

from voice_agent.acts import Guess, Heard
from voice_agent.files import SHIPPED
from voice_agent.grammar.words import Phrase, split
from voice_agent.understanding import regression, remarks
from voice_agent.understanding.dictation import MESSAGE
from voice_agent.understanding.keywords import Keywords, Spotted, most_specific
from voice_agent.understanding.messages import holds_message
from voice_agent.understanding.parsed import Parsed, in_question
from voice_agent.understanding.regression import Regression
from voice_agent.understanding.remarks import written
from voice_agent.understanding.topics import CLEAR, MOST_WORDS, SURE, Topics

PEOPLE = SHIPPED / "grammars" / "people.toml"
NAMED_ONE, BYSTANDER = "sam", "jo"
"""What stands for the name that is judged, and for any other, as in the model's sentences."""
MOST_NAMES = 4
_OPENING_WORDS = 15
_REPLACED = (None, "operator", "hello", "thanks", "wrong_task", MESSAGE)
"""Commands that say less than the name does: "put me through to someone in Sales"."""


class People:
    def __init__(self, names: Mapping[str, Sequence[str]], topics: Topics) -> None:
        """`names` are what callers call each transfer's person or department."""
        self.names = tuple(dict.fromkeys(name for own in names.values() for name in own))
        self._keywords, self._topics = Keywords(names), topics

    def take(self, heard: Heard, parsed: Parsed) -> bool:
        """Says whether that settles what was meant."""
        if not self.names or heard.command not in _REPLACED:
            return False
        if MESSAGE in heard.slots or not heard.slots.keys().isdisjoint(in_question(parsed.listening)):
            return False  # A caller's own name, or their choice of doctor.
        spots = most_specific(self._keywords.spot(parsed))
        if (
            is_long := len(parsed.words) > MOST_WORDS
        ):  # Only a message runs on so, and it opens with the name.
            spots = [spot for spot in spots if spot.end <= _OPENING_WORDS]
        places = list(dict.fromkeys((spot.start, spot.end) for spot in spots))[:MOST_NAMES]
        judged = {place: _purposes(parsed, place, places) for place in places}
        chances = {spot: judged[spot[1:3]] for spot in spots if spot[1:3] in judged and not spot.denied}
        if not chances:
            return False
        meant = min(chances, key=lambda spot: chances[spot]["mention"])
        # "Tom left me a voicemail" has the command's word, and asks for Tom.
        commanded = heard.command == MESSAGE and chances[meant]["call"] < CLEAR
        if MESSAGE in parsed.slots and (commanded or chances[meant]["message"] >= CLEAR):
            heard.command, heard.topics, heard.confidence = MESSAGE, (), 1.0
            heard.unexplained = (parsed.written(meant.start, meant.end),)
            heard.holds_message = holds_message(parsed, meant.end)
        elif is_long:
            return False
        elif (wanted := 1 - chances[meant]["mention"]) >= (SURE if heard.slots or heard.topics else CLEAR):
            namesakes = [spot.name for spot in chances if spot[1:3] == meant[1:3]]
            share = (min(wanted, CLEAR) if _may_be_another(parsed, meant) else wanted) / len(namesakes[:2])
            guess = Guess(namesakes[0], share, tuple((name, share) for name in namesakes[1:3]))
            answers = self._asked_before(parsed.words[: _last_part(parsed, meant.start)])
            heard.command, heard.topics, heard.unexplained = None, (*answers, guess), ()
        else:
            return False
        heard.slots, heard.answer, heard.also, heard.off_topic = {}, None, (), False
        return True

    def _asked_before(self, words: Phrase) -> list[Guess]:
        """A question of its own is answered first. What the call is about is for the person to answer."""
        if not (words and self._topics) or remarks.kinds_of(words)["question"] < CLEAR:
            return []
        name, chance = next(iter(self._topics.matcher.chances(" ".join(words)).items()))
        return [Guess(name, chance)] if name.startswith("answer:") and chance >= SURE else []


def _purposes(parsed: Parsed, place: tuple[int, int], places: Sequence[tuple[int, int]]) -> dict[str, float]:
    """Going by the whole turn, or by its last part if that asks more plainly."""
    words = list(parsed.words[:MOST_WORDS])
    for start, end in sorted(places, reverse=True):
        words[start:end] = [NAMED_ONE if (start, end) == place else BYSTANDER]
    readings = [tuple(words)]
    if start := _last_part(parsed, place[0]):
        shortened = sum(end - first - 1 for first, end in places if first < start)
        readings.append(tuple(words[start - shortened :]))
    judged = [remarks.judged(model(), reading) for reading in readings]
    # What is to be passed on can be about anything, and would drown the "tell Sam that" before it.
    opening = remarks.judged(model(), readings[-1][: readings[-1].index(NAMED_ONE) + 2])
    if opening["message"] >= SURE:
        return opening
    return min(judged, key=lambda chances: chances["mention"])


def _last_part(parsed: Parsed, name_start: int) -> int:
    """Where the words that lead up to the name begin: after a pause or an "and", or else at 0."""
    starts = range(1, name_start - 1)
    return max((p for p in starts if parsed.words[p - 1] == "and" or not parsed.joined(p)), default=0)


def _may_be_another(parsed: Parsed, spot: Spotted) -> bool:
    """The Tom of "Tom Jones" need not be the Tom who works here."""
    beside = [parsed.words[spot.start - 1]] if parsed.joined(spot.start) else []
    beside += [parsed.words[spot.end]] if parsed.joined(spot.end) else []
    return spot.end - spot.start == 1 and not _ordinary_words().issuperset(beside)


@cache
def _ordinary_words() -> frozenset[str]:
    sentences = written(PEOPLE)["call"] + written(PEOPLE)["message"]
    return frozenset(word for text in sentences for word in split(text)) - {NAMED_ONE, BYSTANDER}


@cache
def model() -> Regression:
    sources = (PEOPLE, Path(__file__), Path(remarks.__file__))
    return regression.cached("people", sources, lambda: remarks.fitted(written(PEOPLE)))
