"""What Whisper is told was said just before, so that it expects the right kind of word."""

import itertools

from voice_agent.acts import Listening
from voice_agent.grammar.language import Language

MAX_WORDS = 40
"""Listing only some of the values would favour those, so a longer list is left out."""
_QUESTIONS = {
    # In words and out of order. Numerals make Whisper hear a digit in any word, and go on counting.
    "digits": "seven, zero, four, nine, two, five, eight, one, six, three. What is the number?",
    "spelled": "How do you spell that?",
}


def hint(language: Language, listening: Listening) -> str:
    """The words of the values, and the question in its plainest form."""
    if listening.yes_no:
        return "Is that right?"
    asked = [language.slots[name] for name in listening.asked if name in language.slots]
    questions = [_QUESTIONS.get(s.type) or f"What is the {' '.join(s.name_phrases[0])}?" for s in asked[:1]]
    phrases, listed = [], set[str]()
    for value in itertools.chain(*listened_values(language, listening)):
        if new := [word for word in value.split() if word not in listed]:
            listed.update(new)
            phrases.append(" ".join(new))
        if len(listed) > MAX_WORDS:
            return " ".join(questions)
    if asked:
        phrases.sort()  # After "one, two, three", Whisper would hear "one" and go on counting.
    return " ".join([", ".join(phrases) + "."] * bool(phrases) + questions)


def listened_values(language: Language, listening: Listening) -> list[tuple[str, ...]]:
    """Of each slot that was asked for or, if none was, of every slot."""
    of_call = dict(listening.values)
    names = [name for name in listening.asked or language.slots if name in language.slots]
    return [of_call[name] if name in of_call else tuple(language.slots[name].values) for name in names]
