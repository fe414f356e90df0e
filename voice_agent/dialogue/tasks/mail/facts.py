"""Answers to questions about one message. They are its own sentences, so nothing is made up."""

import re
from datetime import datetime

from voice_agent.acts import Act
from voice_agent.dialogue.tasks.mail.data import Body, Message
from voice_agent.dialogue.tasks.mail.names import keywords, terms
from voice_agent.slots.almanac import MONTHS, WEEKDAYS
from voice_agent.understanding.encoder import encode

NAMED = 3
"""The most attachments, sentences or ways to pick a message that are said."""
SHORT = 30
"""A message of so few words is read whole, unless a sign marks the answer."""
MOST_COMPARED = 30
"""Sentences, since each takes milliseconds to encode."""
ALIKE = 0.58

_DAYS = "|".join(name.title() for name in (*WEEKDAYS, *MONTHS))
_CLOCK = r"\b\d\d?(?::\d\d\b| ?[apAP]\.?[mM]\b| o'clock)|\b(?:noon|midnight)\b"
_SPOTS = "room|suite|floor|building|hall|office|street|road|avenue|upstairs|downstairs"
_NOT_PLACES = "morning|afternoon|evening|end|moment|latest|same|way|meantime|future|past|next|last|phone"
_SIGNS = {
    "time": (
        _CLOCK,
        rf"\b(?:{_DAYS})\b",
        r"(?i)\b(?:today|tonight|tomorrow|(?:this|next) (?:week|month))\b",
    ),
    "place": (rf"(?i:\b(?:{_SPOTS})\b)|\b(?:in|at|on) (?:the (?!{_NOT_PLACES})[a-zA-Z]|(?!{_DAYS})[A-Z])",),
    "number": (r"\d(?:[-. ()]{0,2}\d){6,}", r"(?<![\d:])\d+(?![\d:]| ?[ap]m)"),
    "content": (".",),
}
"""What marks a sentence as an answer, the surest sign first."""
_ASKING = terms("say says said tell mention number phone time day date where place again why many much long")
"""Words that belong to the question, and are no clue to its answer."""
_OPENING = re.compile(r"(?i)\b(?:open|read|play|says?|(?:what's|is) in)\b")
_WHO_ACTS = re.compile(r"(?i)\bwho\b(?! \w+ (?:i|we|you|he|she|they)\b)")
"""Not "who do I call", where someone else acts."""
_WRITER = re.compile(r"\b(?:I|[Ww]e|me|us|[Mm]y|[Oo]ur)\b")
OF_HEADERS = ("who", "title", "when", "address")
OF_TEXT = (*_SIGNS, "attached")
QUESTIONS = (*OF_HEADERS, *OF_TEXT)


def from_headers(question: str, message: Message, now: datetime) -> Act:
    if question == "address":
        return Act(question, "" if message.address else "unknown", (message.sender, message.address))
    if question != "when":
        return Act(question, values=(message.sender if question == "who" else message.subject,))
    if message.sent is None:
        return Act("sent", "unknown")
    sent = message.sent.astimezone(now.tzinfo)
    day = f"{sent:%A, %B} {sent.day}" + (f", {sent.year}" if sent.year != now.year else "")
    case = {0: "today", 1: "yesterday"}.get((now.date() - sent.date()).days, "earlier")
    return Act("sent", case, (day, f"{sent:%I:%M %p}".lstrip("0")))


def from_text(question: str, words: str, body: Body) -> list[Act]:
    """`words` are the caller's own, which tell apart sentences of the same kind."""
    if question == "attached":
        if body.attachments and _OPENING.search(words):
            return [Act("cannot_open", "attachment"), *attachments(body)]
        return attachments(body) or [Act("attached", "none")]
    short = len(body.parts) == 1 and len(body.parts[0].split()) <= SHORT
    if not (short and question == "content") and (found := telling(question, words, body)):
        return [Act("it_says"), Act("quote", values=(" ".join(found[:NAMED]),))]
    # A time or a number is hard to overlook, but a place can be called anything.
    if question in ("place", "content") and short:
        return [Act("all_it_says"), Act("quote", values=body.parts)]
    return [Act("not_told", question)]


def may_be_the_sender(words: str, body: Body) -> bool:
    """Asked "who is organizing it?", the text may say "I", or name nobody."""
    if not _WHO_ACTS.search(words):
        return False
    found = telling("content", words, body)
    return not found or any(_WRITER.search(sentence) for sentence in found)


def telling(question: str, words: str, body: Body) -> list[str]:
    """The sentences of the right kind that share most words with the question, or else the likeliest."""
    sentences = [sentence for part in body.parts for sentence in re.split(r"(?<=[.!?]) (?=[A-Z])", part)]
    signs = _SIGNS.get(question, ())
    fitting = [sentence for sentence in sentences if any(re.search(sign, sentence) for sign in signs)]
    clues = terms(" ".join(keywords(words))) - _ASKING
    shared = {sentence: len(clues & terms(sentence)) for sentence in fitting}
    if question == "time" and len(fitting) <= NAMED:  # The day and the hour may stand apart.
        return fitting
    if most := max(shared.values(), default=0):
        return [sentence for sentence in fitting if shared[sentence] == most]
    return _alike(words, fitting) if question == "content" else _surest(signs, fitting)


def _surest(signs: tuple[str, ...], sentences: list[str]) -> list[str]:
    marked = ([sentence for sentence in sentences if re.search(sign, sentence)] for sign in signs)
    return next(filter(None, marked), [])


def _alike(words: str, sentences: list[str]) -> list[str]:
    if sum(len(sentence.split()) for sentence in sentences) <= SHORT:
        return []
    asked = encode(words).sentence
    likeness, best = max((float(encode(each).sentence @ asked), each) for each in sentences[:MOST_COMPARED])
    return [best] if likeness >= ALIKE else []


def attachments(body: Body) -> list[Act]:
    names = body.attachments
    acts = [Act("attached", "also" if n else "", (name,)) for n, name in enumerate(names[:NAMED])]
    return [*acts, Act("attached", "others", (str(len(names)),))] if names[NAMED:] else acts
