"""Agreed requests and messages, each written down before its hook runs.

A request is `waiting` while its call holds it. Whoever turns it to `unknown`, which only one can, runs the
hook and then writes how that went. So a process may die at any point: what it leaves `waiting` was never
sent, and what it leaves `unknown` may have been.
"""

import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from typing import Any, Literal, TypeAlias

from sqlalchemy import ColumnElement, Connection, Engine, null, or_, select

from voice_agent.errors import InputError
from voice_agent.events import HIDDEN
from voice_agent.store.database import insert_once
from voice_agent.store.schema import deletions, message_sounds, requests

RequestState: TypeAlias = Literal["waiting", "done", "refused", "failed", "unknown"]
UNDELIVERED: tuple[RequestState, ...] = ("failed", "unknown")


@dataclass(frozen=True)
class StoredRequest:
    """A row of `schema.requests`."""

    key: str
    agent: str
    time: float
    call: str
    kind: str
    task: str
    caller: str | None
    arguments: dict[str, Any] | None
    state: RequestState = "waiting"
    note: str | None = None
    tries: int = 0
    until: float | None = None
    handled: bool = False
    mail_due: float | None = 0.0

    @property
    def values(self) -> dict[str, Any]:
        return dict(self.arguments["values"]) if self.arguments else {}

    @property
    def whole(self) -> bool:
        """All that its hook needs is here: nothing was secret, and nothing has been erased."""
        return self.arguments is not None and HIDDEN not in self.values.values()

    @property
    def busy(self) -> bool:
        return self.until is not None and self.until > time.time()


def at_rest() -> ColumnElement[bool]:
    """Neither held by a call nor with its hook."""
    return or_(requests.c.until.is_(None), requests.c.until <= time.time())


class Requests:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self.unsaved: dict[str, StoredRequest | None] = {}
        """By key, what is to be written once the database works again. None withdraws the request."""
        self.held: set[str] = set()
        """The keys that this process has written as waiting."""

    def find(
        self, *where: ColumnElement[bool], limit: int | None = None, start: int = 0
    ) -> list[StoredRequest]:
        """Newest first."""
        query = select(requests).where(*where).order_by(requests.c.time.desc()).offset(start).limit(limit)
        with self._engine.connect() as connection:
            return [StoredRequest(*row) for row in connection.execute(query)]

    def get(self, key: str) -> StoredRequest | None:
        return next(iter(self.find(requests.c.key == key)), None)

    def resolve(self, prefix: str) -> StoredRequest:
        """The one request whose key begins so."""
        found = self.find(requests.c.key.startswith(prefix, autoescape=True), limit=2) if prefix else []
        if len(found) != 1:
            raise InputError(f'{"more than one" if found else "no"} stored request has the key "{prefix}"')
        return found[0]

    def hold(self, request: StoredRequest | None, instead_of: str | None = None) -> None:
        """Writes a request as waiting, or renews it, and withdraws another that has not been sent."""
        with self._writing() as connection:
            if instead_of:
                connection.execute(requests.delete().filter_by(key=instead_of, state="waiting"))
            if request and _insert(connection, request):
                renewal = requests.update().values(until=request.until, note=request.note)
                connection.execute(renewal.filter_by(key=request.key, state="waiting"))
        self.held.discard(instead_of or "")
        if request:
            self.held.add(request.key)

    def claim(self, request: StoredRequest, seconds: float, flac: bytes | None = None) -> bool:
        """Gives the right to run the hook, if the request is new or still as the claimant saw it."""
        with self._writing() as connection:
            if request.until is None and request.state == "waiting" and not _insert(connection, request):
                return False
            claim = requests.update().filter_by(key=request.key, state=request.state, tries=request.tries)
            claim = claim.values(
                state="unknown", tries=request.tries + 1, until=time.time() + seconds, note=None
            )
            claimed = bool(connection.execute(claim).rowcount)
            if claimed and flac:
                sound = {"key": request.key, "call": request.call, "flac": flac}
                connection.execute(insert_once(connection, message_sounds), sound)
        return claimed

    def settle(self, request: StoredRequest) -> None:
        """Writes how a request went. One that is done also deals with those that its call had refused."""
        with self._writing() as connection:
            _insert(connection, request)
            # Only the outcome, since the rest may have been erased meanwhile.
            outcome = requests.update().filter_by(key=request.key)
            connection.execute(outcome.values(state=request.state, tries=request.tries, until=None))
            connection.execute(outcome.where(requests.c.arguments.is_not(None)).values(note=request.note))
            if request.state == "done":
                same = {"call": request.call, "kind": request.kind, "task": request.task}
                connection.execute(requests.update().filter_by(state="refused", **same).values(handled=True))

    def give_up(self, request: StoredRequest, state: RequestState, note: str) -> bool:
        """Ends the time of a request whose process has died. False if another was first."""
        seen = {"key": request.key, "state": request.state, "until": request.until}
        change = requests.update().filter_by(**seen).values(state=state, note=note, until=None)
        with self._writing() as connection:
            return bool(connection.execute(change).rowcount)

    def abandoned(self, agent: str) -> list[StoredRequest]:
        """Oldest first."""
        open = requests.c.state.in_(("waiting", "unknown"))
        return self.find(requests.c.agent == agent, open, requests.c.until <= time.time())[::-1]

    def mark(self, keys: Sequence[str], handled: bool) -> None:
        with self._writing() as connection:
            connection.execute(requests.update().where(requests.c.key.in_(keys)).values(handled=handled))

    def sound(self, key: str) -> bytes | None:
        with self._engine.connect() as connection:
            flac: bytes | None = connection.scalar(select(message_sounds.c.flac).filter_by(key=key))
        return flac

    @contextmanager
    def _writing(self) -> Iterator[Connection]:
        """Unlike a call's events, these must outlast a power cut, or a hook could be run twice."""
        with self._engine.connect() as connection:
            sqlite = connection.dialect.name == "sqlite"
            if sqlite:
                connection.exec_driver_sql("PRAGMA synchronous=FULL")
            try:
                yield connection
                connection.commit()
            finally:
                connection.rollback()
                if sqlite:
                    connection.exec_driver_sql("PRAGMA synchronous=NORMAL")


def _insert(connection: Connection, request: StoredRequest) -> bool:
    """Unless it is there. False if its call has been deleted, of which nothing more may be kept."""
    if connection.scalar(select(deletions.c.id).filter_by(id=request.call)):
        return False
    connection.execute(insert_once(connection, requests), asdict(request))
    return True


def delete_requests(connection: Connection, calls: Sequence[str]) -> None:
    connection.execute(requests.delete().where(requests.c.call.in_(calls)))


def erase_requests(connection: Connection, *where: ColumnElement[bool]) -> None:
    """By their own age, since the process that wrote them may have died before their call was stored."""
    where += (requests.c.arguments.is_not(None), requests.c.until.is_(None))
    keys = select(requests.c.key).where(*where)
    connection.execute(message_sounds.delete().where(message_sounds.c.key.in_(keys)))
    connection.execute(requests.update().where(*where).values(caller=None, arguments=null(), note=None))
