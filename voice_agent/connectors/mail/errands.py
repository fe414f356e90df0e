"""Carries out what the mail reader asks for."""

import logging
import time
from collections.abc import Sequence
from dataclasses import dataclass, replace

from voice_agent.acts import Errand, Outcome
from voice_agent.connectors.mail.body import body
from voice_agent.connectors.mail.mailbox import Mailbox
from voice_agent.connectors.mail.pin import PinGate
from voice_agent.connectors.mail.search import MailSearch
from voice_agent.dialogue.tasks.mail.data import (
    CHECK_PIN,
    FETCH_BODIES,
    LOCKED_OUT,
    OPEN_FOLDER,
    SEARCH,
    Body,
    Findings,
    Folder,
    Message,
)
from voice_agent.dialogue.tasks.mail.query import Query
from voice_agent.errors import InputError

MAX_MESSAGE_BYTES = 10_000_000
"""The rest of a larger message, nearly always an attachment, is not fetched."""
SEARCH_SECONDS = 5
"""The caller waits in silence."""
NEAR_SECONDS = 1
"""For all looser queries, once nothing fits."""
AHEAD = 12
AHEAD_BYTES = 100_000
"""So many messages, of up to this size, are fetched before they are asked for."""

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class MailErrands:
    mailbox: Mailbox
    gate: PinGate

    def perform(self, errand: Errand) -> Outcome:
        try:
            if errand.name == CHECK_PIN:
                return self.gate.check(**errand.arguments)
            if errand.name == OPEN_FOLDER:
                return Outcome(True, self._open(**errand.arguments))
            if errand.name == FETCH_BODIES:
                return Outcome(True, self._wanted_and_ahead(**errand.arguments))
            if errand.name == SEARCH:
                return Outcome(True, self._search(**errand.arguments))
            raise ValueError(errand.name)
        except Exception as error:
            # Only our own messages are known to hold no mail.
            log.error(
                "%s failed: %s", errand.name, error if isinstance(error, InputError) else type(error).__name__
            )
            return Outcome(False, LOCKED_OUT if errand.name == CHECK_PIN else None)

    def _open(self, folder: str) -> Folder:
        arrived, names = self.mailbox.listing(folder)
        messages = _newest_first(arrived)
        likely = sorted(messages, key=lambda message: not message.unread)[:AHEAD]
        bodies = self._ahead(folder, [message.key for message in likely])
        return Folder(folder, messages, tuple(name for name in names if name != folder), bodies)

    def _search(self, folders: Sequence[str], query: Query) -> Findings:
        exact = self._findings(folders, query, time.monotonic() + SEARCH_SECONDS)
        if exact.folder or not exact.thorough:
            return exact
        deadline = time.monotonic() + NEAR_SECONDS
        looser = (self._findings(folders, each, deadline) for each in query.loosened())
        return next((replace(found, near=True) for found in looser if found.folder), exact)

    def _findings(self, folders: Sequence[str], query: Query, deadline: float) -> Findings:
        search = MailSearch(self.mailbox, query, self._beginnings, deadline)
        if (found := search.first_found(folders)) is None:
            return Findings(thorough=search.thorough)
        folder = self._open(found[0])
        messages = tuple(message for message in folder.messages if message.key in found[1])
        return Findings(folder if messages else None, messages, search.thorough)

    def _beginnings(self, folder: str, keys: Sequence[str]) -> dict[str, Body]:
        return _bodies(self.mailbox.fetch(folder, keys, AHEAD_BYTES))

    def _wanted_and_ahead(self, folder: str, keys: Sequence[str]) -> dict[str, Body]:
        bodies = self._ahead(folder, keys)
        if keys[0] not in bodies:
            bodies |= _bodies(self.mailbox.fetch(folder, keys[:1], MAX_MESSAGE_BYTES))
        return bodies

    def _ahead(self, folder: str, keys: Sequence[str]) -> dict[str, Body]:
        fetched = self.mailbox.fetch(folder, keys, AHEAD_BYTES)
        # Unescaping an mbox shortens a message a little, so one near the limit may have been cut.
        return _bodies({key: raw for key, raw in fetched.items() if len(raw) < AHEAD_BYTES * 0.8})


def _newest_first(arrived: list[Message]) -> tuple[Message, ...]:
    """A message with no date counts as sent with the one that arrived before it."""
    sent, order = 0.0, []
    for number, message in enumerate(arrived):
        sent = message.sent.timestamp() if message.sent else sent
        order.append((sent, number))
    return tuple(arrived[number] for _, number in sorted(order, reverse=True))


def _bodies(fetched: dict[str, bytes]) -> dict[str, Body]:
    bodies = {}
    for key, raw in fetched.items():
        try:
            bodies[key] = body(raw)
        except Exception as error:
            # Anyone can send anything, and one message must not hide the rest. The error's text may quote it.
            log.warning("a message could not be read: %s", type(error).__name__)
    return bodies
