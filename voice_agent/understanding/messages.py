"""Tells a message from a request to leave one: "tell Tom that it's off", but "can I leave Tom a note"."""

from voice_agent.understanding.parsed import Parsed

_NOUNS = frozenset(("message", "note", "voicemail", "mail", "word", "something"))
_TELLING = frozenset(("tell", "let", "ask", "remind", "pass", "inform", "say", "saying", "says"))
_FRAME = _TELLING | _NOUNS | {
    "that", "know", "to", "the", "a", "i", "this", "for", "from", "me", "him", "her", "them", "and", "on",
    "please", "if", "you", "can", "could", "would", "just", "um", "uh",
}  # fmt: skip
"""Words that lead up to a message, and are no part of it."""
_COURTESY = frozenset(
    ("thanks", "thank", "that's", "is", "it's", "be", "okay", "ok", "alright", "all", "right", "possible")
)
_DESCRIBING = frozenset(("if", "about", "regarding", "in", "which", "who", "because", "as", "since"))
"""What follows these still belongs to the request."""
_LEAST_WORDS = 2
"""Of a message that follows a request to leave one."""


def holds_message(parsed: Parsed, name_end: int = 0) -> bool:
    """Whether a turn that is meant to leave a message has said it. `name_end` is of whom it is for."""
    words = parsed.words
    noun_end = next((place + 1 for place, word in enumerate(words) if word in _NOUNS), 0)
    start = max(name_end, noun_end)
    if noun_end and _FRAME.issuperset(words[name_end:noun_end] if name_end else ()):
        # "For Tom in accounts" and "about my bill" only describe it. A message is set off from the request.
        openings = (
            place
            for place in range(start, len(words))
            if words[place] == "that" or words[place] in _TELLING or not parsed.joined(place)
        )
        rest = words[next(openings, len(words)) :]
        content = [word for word in rest if word not in _FRAME | _COURTESY]
        return len(content) >= _LEAST_WORDS and rest[0] not in _DESCRIBING
    if not name_end:
        return False
    # Without a verb of telling, the request is the message: "I'd like a call back from Tom".
    return _TELLING.isdisjoint(words[:name_end]) or not _FRAME.issuperset(words[name_end:])
