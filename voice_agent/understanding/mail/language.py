"""The language of the mail reader. The grammar has the usual requests, and the models take the rest."""

import re
from dataclasses import replace
from datetime import date

from voice_agent.acts import Guess, Heard, Listening
from voice_agent.grammar.automaton import Span
from voice_agent.grammar.words import split
from voice_agent.understanding.language import Language
from voice_agent.understanding.mail.days import find_coming, find_days
from voice_agent.understanding.mail.models import PLAIN, RARE, runs, tags_of, usage
from voice_agent.understanding.mail.retractions import ruled_out, taken_back
from voice_agent.understanding.mail.wishes import (
    CORRECTING,
    NONE,
    PICK,
    POINTERS,
    is_about_sending,
    qualifiers,
    request_in,
)
from voice_agent.understanding.parsed import SLOT, Parsed
from voice_agent.understanding.remarks import SOCIAL

SENT = "sent"
"""The key of the stretch of days."""
EITHER = " or "
"""Joins several senders or subjects in one value."""
INSTEAD = "instead"
"""Marks a request that corrects a part of the one before."""
MOST_WORDS = 40
SURE = 0.8
_ANOTHER = re.compile(r"\bor\b|\band (?:the|my|about)\b")
_A_WHILE = re.compile(r"(?i)\b(?:a|one) second\b(?! (?:one|message|email|time))")
"""It names no place in a list."""
_CUES = {"from", "by", "about", "folder"}
_USUAL_FOLDER = re.compile(
    r"\b(?:in|to|check|open|what about) (?:my |the )?(spam|junk|trash|drafts|outbox|(?:sent|deleted) items)$"
)
"""These are folders even to a mailbox that has none of them."""
_FOLDER = re.compile(rf"\bfolder\b|{_USUAL_FOLDER.pattern}")
_VAGUE = {"details", "info", "information", "news", "update"}
_VAGUE |= {"start", "starts", "starting", "begins", "ends", "arrives", "arriving", "coming", "happening"}
_INTO = re.compile(r"\b(?:(?:back|go|over|switch) to|look(?:ing)? (?:at|in)|into)(?: my| the)?$")
_KINDS = {"one", "ones", "mail", "emails", "messages", "stuff"}


class MailLanguage(Language):
    def __reduce__(self) -> tuple[type[Language], tuple[object, ...]]:
        return MailLanguage, self._arguments

    def prepare(self) -> None:
        self.parse("I was wondering about something", Listening(), date.today())

    def parse(self, text: str, listening: Listening, today: date) -> Heard:
        if listening.asked:
            return self.skim(text, listening, today)
        if _A_WHILE.search(text):
            return replace(self.parse(_A_WHILE.sub("a moment", text), listening, today), text=text)
        parsed = self._read(text, listening, today, quick=True)
        if not 0 < len(parsed.words) <= MOST_WORDS:
            return Heard(text)
        if len(parsed.spans) == 1 and not parsed.unknown and (plain := self._interpret(parsed)).matched:
            return plain
        tags = _tags(parsed)
        if slip := taken_back(parsed.words, tags):
            kept = (parsed.written(*part) for part in ((0, slip[0]), (slip[1], len(tags))) if part[1])
            return replace(self.parse(" ".join(kept), listening, today), text=text)
        heard, tags = _with_days(parsed, tags)
        known = any(tags[span.start] != PLAIN for span in _listed(parsed))
        heard.also = qualifiers(parsed.words, tags)
        request, chance = request_in(parsed, tags, heard, known)
        if CORRECTING.search(" ".join(parsed.words)):
            heard.also += (INSTEAD,)
        if chance < SURE or request == NONE:
            # What can be said to any agent is known from far more examples.
            remark = super().parse(text, listening, today)
            social = remark.command in SOCIAL and remark.confidence > chance
            if not remark.slots and (social or (request == NONE and remark.matched)):
                return remark
        if request == NONE:
            return Heard(text, unexplained=(text,))
        if POINTERS.isdisjoint(
            parsed.words
        ):  # These words may then be all that tells which message is meant.
            tagged = zip(parsed.words, tags, strict=True)
            heard.unexplained = tuple(word for word, tag in tagged if tag == PLAIN and not usage()[word])
        return heard if request == PICK else replace(heard, command=request, confidence=chance)


def _listed(parsed: Parsed) -> list[Span]:
    """The names that the mailbox has."""
    spans = [span for top in parsed.spans for span in (top, *top.walk())]
    return [span for span in spans if span.name.startswith(SLOT) and parsed.listed(span)]


def _tags(parsed: Parsed) -> list[str]:
    """The tagger knows how requests go, and the mailbox knows its own names."""
    words, tags = parsed.words, tags_of(parsed.words)
    for span in _listed(parsed):
        slots, places = parsed.listed(span), range(span.start, span.end)
        tag = next((tags[place] for place in places if tags[place] != PLAIN), PLAIN)
        cued = tag not in (PLAIN, SENT) and span.start > 0 and words[span.start - 1] in _CUES
        uses = usage()[words[span.start]]
        if tag in slots or tag == "not" or cued:
            tags[span.start : span.end] = [tag] * len(places)
        elif set(slots) == {"folder"}:  # "Back to the inbox", but not "how this works".
            before, after = words[: span.start], words[span.end : span.end + 1]
            goal = not after and (span.start < 2 or "to" in before[-3:] or "folder" in tags[: span.start])
            goal |= bool(_INTO.search(" ".join(before))) and after in ((), ("and",), ("then",), ("please",))
            if goal or (before[-1:] in (("the",), ("my",)) and _KINDS.intersection(after)):
                tags[span.start : span.end] = ["folder"] * len(places)
        elif len(places) > 1 or not uses or (uses <= RARE and (tag != PLAIN or "sender" in slots)):
            tags[span.start : span.end] = [next(iter(slots))] * len(places)
    # "Either Grace": a word that requests are made of does not lengthen a name that the mailbox has.
    listed = {place for span in _listed(parsed) for place in range(span.start, span.end)}
    for _, start, end in list(runs(tags)):
        for place in range(start, end) if listed.intersection(range(start, end)) else ():
            if place not in listed and usage()[words[place]]:
                tags[place] = PLAIN
    text = " ".join(words)
    if usual := _USUAL_FOLDER.search(text):
        start, end = (len(text[:place].split()) for place in usual.span(1))
        tags[start:end] = ["folder"] * (end - start)
    return ruled_out(words, tags)


def _with_days(parsed: Parsed, tags: list[str]) -> tuple[Heard, list[str]]:
    """The names and the days. A day is that of sending, or the subject, or just a part of a question."""
    words, days, coming = (
        parsed.words,
        find_days(parsed.words, parsed.today),
        find_coming(parsed.words, parsed.today),
    )

    def marked(start: int, end: int, tag: str) -> list[str]:
        return [*tags[:start], *[tag] * (end - start), *tags[end:]]

    if coming and (coming.certain or _is_subject(parsed, tags, coming.start)):
        rest = _named(parsed, marked(coming.start, coming.end, PLAIN))
        if "subject" not in rest.slots and POINTERS.isdisjoint(words[: coming.start]):
            rest.slots["subject"] = Guess(EITHER.join(coming.names), 1.0)
            return rest, marked(coming.start, coming.end, "subject")
        if coming.certain and not _is_subject(parsed, tags, coming.start):
            return rest, marked(coming.start, coming.end, PLAIN)
    if days is None:
        return _named(parsed, tags), tags
    if _is_subject(parsed, tags, days.start):
        tags = marked(days.start, days.end, "subject")
    elif is_about_sending(words, days.start):
        tags = marked(days.start, days.end, SENT)
        return replace(_named(parsed, tags), stretches={SENT: days.stretch}), tags
    else:  # "Can Michael do Wednesday?"
        tags = marked(days.start, days.end, PLAIN)
    return _named(parsed, tags), tags


def _is_subject(parsed: Parsed, tags: list[str], place: int) -> bool:
    """ "The one about Friday" names no day of sending, nor does the subject "Meeting today"."""
    listed = any(span.start <= place < span.end for span in _listed(parsed))
    before = parsed.words[:place][-2:]
    asks = before[:1] in (("what",), ("how",))  # "What about Friday?"
    return (listed and tags[place] == "subject") or ("about" in before and not asks)


def _named(parsed: Parsed, tags: list[str]) -> Heard:
    named: dict[str, list[str]] = {}
    subject_end = 0
    for tag, start, end in runs(tags):
        book = parsed.books.get("sender" if tag == "not" else tag)
        listed = book.meanings.get(parsed.words[start:end]) if book else None
        if (tag == "folder" and not listed and not _FOLDER.search(" ".join(parsed.words))) or (
            tag == SENT and not find_days(parsed.words, parsed.today)
        ):
            tag = "subject"  # "The one in Denver", "the one from Christmas"
        written = listed or parsed.written(start, end)
        if tag == "subject":
            if subject_end and _ANOTHER.search(" ".join(parsed.words[subject_end:start])):
                named[tag].append(EITHER.strip())
            subject_end = end
        named.setdefault(tag, []).extend([written] if listed else re.split(r"\s*,\s*", written))
    if telling := [kept for part in named.get("subject", ()) if (kept := _telling(part, parsed))]:
        named["subject"] = telling
    joints = {"sender": EITHER, "subject": " ", "folder": " "}
    slots = {slot: Guess(joint.join(named[slot]), 1.0) for slot, joint in joints.items() if slot in named}
    return Heard(parsed.text, slots, tuple((_slot_of(name, parsed), name) for name in named.get("not", ())))


def _telling(subject: str, parsed: Parsed) -> str:
    """Without the words that only ask, as in "the details for the party" and "when the party starts"."""
    book = parsed.books.get("subject")
    if book and split(subject) in book.meanings:
        return subject
    return " ".join(word for word in subject.split() if word.lower() not in _VAGUE)


def _slot_of(name: str, parsed: Parsed) -> str:
    """A name that the mailbox does not list counts as a sender's."""
    slots = [slot for slot, book in parsed.books.items() if split(name) in book.meanings]
    return "subject" if "subject" in slots and "sender" not in slots else "sender"
