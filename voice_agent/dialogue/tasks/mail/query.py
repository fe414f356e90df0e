"""Which messages a caller means."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, fields, replace
from datetime import UTC, date, tzinfo

from voice_agent.acts import Heard, Stretch
from voice_agent.dialogue.tasks.mail.data import Body, Message
from voice_agent.dialogue.tasks.mail.names import keywords, named, terms
from voice_agent.slots.almanac import WEEKDAYS
from voice_agent.understanding.mail.days import DAY, WEEKEND
from voice_agent.understanding.mail.language import EITHER, SENT

MOST_WORDS = 3
"""Of a subject that is not found whole, so many are looked for one by one."""
DAY_SHIFTS = {"day_after": 1, "day_before": -1}
_NAMED = ("sender", "subject")


@dataclass(frozen=True, slots=True)
class Query:
    sender: str = ""
    subject: str = ""
    unwanted: tuple[str, ...] = ()
    """Senders."""
    unwanted_subjects: tuple[str, ...] = ()
    sent: Stretch | None = None
    new: bool = False
    attached: bool = False
    zone: tzinfo | None = UTC
    """In which the days are counted."""

    @classmethod
    def of(cls, heard: Heard, zone: tzinfo | None) -> "Query":
        sender, subject = (heard.slots[s].value if s in heard.slots else "" for s in _NAMED)
        senders, subjects = (tuple(name for slot, name in heard.denied if slot == s) for s in _NAMED)
        asked = {heard.command, *heard.also}
        new, attached = bool(asked & {"whats_new", "read_new"}), "with_attachments" in asked
        return cls(sender, subject, senders, subjects, heard.stretches.get(SENT), new, attached, zone)

    def __bool__(self) -> bool:
        return any(getattr(self, field.name) for field in fields(self) if field.name != "zone")

    @property
    def senders(self) -> list[str]:
        return self.sender.split(EITHER) if self.sender else []

    @property
    def subjects(self) -> list[str]:
        """Any of them will do."""
        return self.subject.split(EITHER)

    @property
    def is_about_days(self) -> bool:
        return self.subjects[-1].lower() in WEEKDAYS

    def among(self, messages: Sequence[Message]) -> tuple[Message, ...]:
        """By their headers alone. "Kim" picks Kim Lee, and "meeting" every subject with that word."""
        if self.attached:
            return ()
        kept = self.possible(messages)
        if not self.subject:
            return kept
        subjects = _called(self.subjects, {message.subject for message in kept})
        # "The Amazon one" may name either.
        senders = set() if subjects else _called(self.subjects, {message.sender for message in kept})
        return tuple(m for m in kept if m.subject in subjects or m.sender in senders)

    def possible(self, messages: Sequence[Message]) -> tuple[Message, ...]:
        """Those that fit, whatever they say."""
        senders = {message.sender for message in messages}
        wanted = _called(self.senders, senders) if self.sender else senders
        wanted -= _called(self.unwanted, senders)
        barred = _called(self.unwanted_subjects, {message.subject for message in messages})
        kept = (m for m in messages if m.sender in wanted and m.subject not in barred)
        return tuple(m for m in kept if (m.unread or not self.new) and self._is_in_time(m))

    def correcting(self, last: "Query") -> "Query":
        """ "I meant Kim" changes the sender that was asked for, and leaves the day and the subject."""
        given = {part: value for part in (*_NAMED, "sent") if (value := getattr(self, part))}
        if len(given) != 1 or not all(getattr(last, part) for part in given):
            return self
        sender, subject = self.sender or last.sender, self.subject or last.subject
        return replace(self, sender=sender, subject=subject, sent=self.sent or last.sent)

    def within(self, last: "Query") -> "Query":
        """ "Only the ones from Kim" keeps what else was asked for."""
        return replace(self, **{f.name: getattr(self, f.name) or getattr(last, f.name) for f in fields(self)})

    def following(self, last: "Query", also: Collection[str]) -> "Query":
        """ "And the day after?" and "what about Friday?" take their sense from the request before."""
        if last.sent and (shifts := [by for name, by in DAY_SHIFTS.items() if name in also]):
            edge = last.sent.last if shifts[0] > 0 else last.sent.first
            day = str(date.fromisoformat(edge) + DAY * shifts[0]) if edge else ""
            return replace(self, sent=Stretch(day, day)).within(last) if day else self
        if "and_from" in also and last.sender:
            return replace(self, sent=last.sent)
        if last.is_about_days and "what_about" in also and self.sent and not self.subject:
            ends = (date.fromisoformat(day) for day in (self.sent.first, self.sent.last) if day)
            names = tuple(dict.fromkeys(f"{day:%A}" for day in ends))
            if len(names) == 1 or names == WEEKEND[1:]:
                return replace(self, subject=EITHER.join(names), sent=None)
        return self.within(last) if "what_about" in also and last.sender and last.sent else self

    def is_met_by(self, message: Message, body: Body) -> bool:
        text = " ".join((message.subject, message.sender, *body.parts, *body.attachments))
        told = terms(text)
        return any(terms(each) <= told for each in self.subjects) and bool(
            body.attachments or not self.attached
        )

    def loosened(self) -> Iterator["Query"]:
        """What may have been meant, nearest first. Each keeps some of the subject, or asks for a file."""
        if not self.subject or self.is_about_days:
            return
        timeless = replace(self, sent=None)
        words = sorted(keywords(self.subject.replace("'s", "")), key=len, reverse=True)[:MOST_WORDS]
        looser = [
            timeless,
            replace(timeless, sender=""),
            *(replace(timeless, subject=word) for word in words),
        ]
        if self.attached:
            looser += [replace(timeless, subject=""), replace(timeless, attached=False)]
        yield from (query for query in dict.fromkeys(looser) if query != self)

    def absent(self, messages: Sequence[Message]) -> list[str]:
        """The senders that were asked for in vain."""
        wanted = (name for name in self.senders if not any(terms(name) & terms(n) for n in self.unwanted))
        return [name for name in wanted if not replace(self, sender=name).possible(messages)]

    def _is_in_time(self, message: Message) -> bool:
        if self.sent is None or message.sent is None:
            return self.sent is None
        return message.sent.astimezone(self.zone).date().isoformat() in self.sent


def _called(names: Collection[str], texts: set[str]) -> set[str]:
    return {text for name in names for text in named(name, texts)}


@dataclass(frozen=True, slots=True, repr=False)
class Selection:
    messages: tuple[Message, ...]
    query: Query = Query()
