"""What a caller wants done with the messages that they name."""

import re
from collections.abc import Sequence

from voice_agent.acts import Heard
from voice_agent.grammar.numbers import cardinal, ordinal, ordinal_numeral
from voice_agent.grammar.words import Phrase
from voice_agent.understanding.mail.models import PLAIN, chances_of
from voice_agent.understanding.parsed import Parsed

PICK, NONE = "pick", "none"
"""The requests that are no command: one that only names messages, and one that is not about mail."""
LIKELY = 0.6
_FAMILIES = (
    {"whats_new", "summarize", "by_sender", "by_subject", "count"},
    {"read", "read_new", "latest"},
    {"time", "place", "number", "content"},
)
"""Any of a family gives much the same reply, so doubt between them is no reason to ask again."""
_PLACES = ("numbered", "latest", "oldest")
_NUMBERED = {word: ordinal(n) for n in range(1, 7) for word in (ordinal(n), ordinal_numeral(n))}
_NUMBERED |= {"top": "first"} | dict.fromkeys(("last", "bottom", "final"), "last")
_NUMBERED |= {word: ordinal(n) for n in range(6, 0, -1) for word in (cardinal(n), str(n))}
"""In the order in which they are looked for: "the second one" is not "one"."""
_THING = r"(?= (?:one|message|email|mail|note|thing|from|is|was|unread)\b|$)"
_QUALIFIERS = {
    "latest": rf"\b(?:latest|newest|newer|(?:most|more) recent(?:ly)?){_THING}|\blast$",
    "oldest": rf"\b(?:oldest|older|earliest){_THING}|\bfirst \w+ (?:that )?(?:sender|s?he) (?:sent|wrote)"
    r"|\bfirst \w+ (?:that )?(?:i got|i received|came|arrived)\b",
    **{
        name: rf"\bthe (?:very )?{name} (?:one|message|email)\b"
        for name in (*map(ordinal, range(1, 7)), "last")
    },
    "whats_new": r"\bunread\b|\bnew (?:ones?|messages?|emails?|mail|stuff)\b|(?:'s|\bis|\bare) new\b",
    "with_attachments": r"\b(?:with|has|have|any(?:one|body) sen[dt]) (?:\w+ ){0,2}attach(?:ed|ments?)\b",
    "of_those": r"\bthe (?:new|unread) ones?\b|\bof (?:those|these|them)\b|\b(?:only|just) the ones?\b"
    r"|\bmany (?:is|was) that\b|^(?:\w+ )?(?:only|just) (?:from )?(?:sender|sent)\b|\b(?:sender|sent) only$",
    "day_after": r"\bthe (?:day after|next day|following day)(?: that)?$",
    "day_before": r"\bthe (?:day before|previous day)(?: that)?$",
    "what_about": r"^(?:\w+ )?(?:(?:what|how) about|and) (?:on )?sent\b",
    "and_from": r"^and (?:from )?sender$",
    "earlier": r"\b(?:one|message|email|and) before\b",
    "urgent": r"\b(?:urgent|important|pressing|priority)\b",
}
"""Words that narrow any request, by the command that they amount to."""
_HINTS = ("what_about", "and_from", "earlier", "urgent")
"""These amount to none."""
_CHANGING = re.compile(
    r"(?:^|\b(?:please|you|and|just|now|okay|then|want to|like to) )"
    r"(?:(?:write|send|compose) an? (?:email|message|reply|note)"
    r"|(?:delete|erase|trash|archive|forward|reply|respond|flag|accept|decline|unsubscribe|mark) "
    r"(?:it|that|this|them|those|these|the|all|everything|to|\w+'s))\b"
)
_QUESTION_WORDS = {
    "what",
    "what's",
    "which",
    "how",
    "why",
    "who",
    "who's",
    "does",
    "do",
    "is",
    "will",
    "should",
}
_PRONOUNS = {"he", "she", "him", "her"}
POINTERS = _PRONOUNS | {"it", "that", "this"}
CORRECTING = re.compile(
    r"\bi (?:meant?|said)\b|(?<!\bi )(?<!he )(?<!we )(?<!they )\bmake that\b"
    r"|(?:^|\b(?:actually|no|sorry|oh|wait|okay|please|let's) )make it\b"
)
"""Not "can she make it", which is a question."""
_SENDING = re.compile(
    r"\b(?:sent|send|wr[io]t\w+|c[ao]me|arriv\w+|receiv\w+|get|got|land\w*|show\w*|touch|miss|have i"
    r"|read|play|go through|list|summar\w+|old|recent|date|from|since|\w*mail\w*|messages?|ones?"
    r"|(?:any|every|some|no)thing|new|unread|many|about|i meant?|was (?:this|that))\b"
)
"""Words that tie a day, or a question of when, to the message itself and not to what it tells of."""


def is_about_sending(words: Phrase, day: int) -> bool:
    """`day` is where a day is named. With next to nothing before it, it can only be that of sending."""
    text = " ".join(words)
    tied = _SENDING.search(text) or CORRECTING.search(text)
    return bool(tied) or (day < 2 and len(words) - day <= 3) or "'s" in words[day]


def qualifiers(words: Phrase, tags: Sequence[str]) -> tuple[str, ...]:
    text = " ".join(word if tag == PLAIN else tag for word, tag in zip(words, tags, strict=True))
    return tuple(name for name, pattern in _QUALIFIERS.items() if re.search(pattern, text))


def request_in(parsed: Parsed, tags: Sequence[str], named: Heard, known: bool) -> tuple[str, float]:
    """With its chance. `named` has the names and qualifiers, and the mailbox has `known` one of the names."""
    words = parsed.words
    # In "when did the second one come", the place in the list is known, and the question is what is left.
    settled = _PLACES if named.also and words[0] in ("when", "who", "where") else ()
    request, chance = _likeliest(words, tags, settled)
    if chance < LIKELY and (start := parsed.clauses.index(parsed.clauses[-1])):
        # Callers lead up to what they want.
        last = _likeliest(words[start:], tags[start:])
        request, chance = last if last[1] >= LIKELY and last[0] != NONE else (request, chance)
    if _CHANGING.search(" ".join(words)) and not (chance >= LIKELY and request in _FAMILIES[2]):
        return "change", 1.0
    if request == "when" and not _SENDING.search(" ".join(words)):
        request = "time"
    if request not in (PICK, NONE) and chance >= LIKELY:
        return request, chance
    if request == NONE and chance >= LIKELY and not known:
        return NONE, chance
    if "sender" not in named.slots and (named.about_slots or named.also) and _PRONOUNS.intersection(words):
        return "same_sender", 1.0
    if commands := [name for name in named.also if name not in _HINTS]:
        return commands[0], max(chance, LIKELY)
    if (
        words[0] in _QUESTION_WORDS
        and chance < LIKELY
        and ("subject" in named.slots or not named.about_slots)
    ):
        return "content", LIKELY  # At worst, the reply is that the message does not tell.
    return (PICK, chance) if named.about_slots else (NONE, 0.0)


def _likeliest(words: Phrase, tags: Sequence[str], settled: Sequence[str] = ()) -> tuple[str, float]:
    chances = {name: chance for name, chance in chances_of(words, tags).items() if name not in settled}
    request = max(chances, key=chances.__getitem__)
    chance = sum(chances[name] for name in next((f for f in _FAMILIES if request in f), [request]))
    chance /= sum(chances.values())
    if request == "numbered":
        request = next((name for word, name in _NUMBERED.items() if word in words), NONE)
    return request, chance
