"""Looking through folders, first by sender and subject and then in the messages' texts."""

import time
from collections.abc import Callable, Iterator, Sequence

from voice_agent.connectors.mail.mailbox import Mailbox
from voice_agent.dialogue.tasks.mail.data import Body, Message
from voice_agent.dialogue.tasks.mail.names import terms
from voice_agent.dialogue.tasks.mail.query import Query

BATCH = 100
UNSEARCHED = ("spam", "junk", "junk email", "trash", "bin", "deleted items", "deleted messages", "drafts")
"""Unless the caller is in one."""


class MailSearch:
    def __init__(
        self,
        mailbox: Mailbox,
        query: Query,
        bodies: Callable[[str, Sequence[str]], dict[str, Body]],
        deadline: float,
    ) -> None:
        self._mailbox, self._query, self._bodies = mailbox, query, bodies
        self._deadline = deadline
        self.thorough = True
        """Nothing was left out for lack of time."""

    def first_found(self, folders: Sequence[str]) -> tuple[str, set[str]] | None:
        """The first folder that has any such message, and their keys."""
        listings = {}
        for place, folder in enumerate(folders):
            if not (place and folder in UNSEARCHED) and self._has_time():
                listings[folder] = self._mailbox.listing(folder)[0]
                if found := self._query.among(listings[folder]):
                    return folder, {message.key for message in found}
        for folder, messages in listings.items() if self._query.subject or self._query.attached else ():
            if keys := set(self._by_text(folder, messages)):
                return folder, keys
        return None

    def _by_text(self, folder: str, arrived: list[Message]) -> Iterator[str]:
        possible = {message.key: message for message in reversed(self._query.possible(arrived))}
        if not (possible and self._has_time()):
            return
        lists = (
            self._mailbox.shortlist(folder, list(possible), sorted(terms(s))) for s in self._query.subjects
        )
        keys = list(dict.fromkeys(key for each in lists for key in each))
        for start in range(0, len(keys), BATCH):
            if self._has_time():
                bodies = self._bodies(folder, keys[start : start + BATCH])
                yield from (key for key, body in bodies.items() if self._query.is_met_by(possible[key], body))

    def _has_time(self) -> bool:
        self.thorough &= time.monotonic() < self._deadline
        return self.thorough
