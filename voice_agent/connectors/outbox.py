"""Gets each request to its hook at most once, and leaves in the store what became of it."""

import contextlib
import logging
import time
from collections.abc import Callable, Collection
from dataclasses import dataclass, replace

from sqlalchemy.exc import SQLAlchemyError

from voice_agent.acts import Errand, Outcome
from voice_agent.connectors.hooks import key_of
from voice_agent.errors import InputError
from voice_agent.events import HIDDEN
from voice_agent.store.assessments import Assessment, assess
from voice_agent.store.calls import Store
from voice_agent.store.database import cause
from voice_agent.store.requests import UNDELIVERED, RequestState, StoredRequest
from voice_agent.store.schema import requests

logger = logging.getLogger(__name__)

HOLD_SECONDS = 4.0
"""A call renews its hold well within this time. Once it lapses, any node may send the request."""
SPARE_SECONDS = 3.0
"""Beyond a hook's time limit, before its process is taken to have died."""

UNSURE = "Not sent: the line dropped before it was clear that the caller agreed to just this."
INCOMPLETE = "Not sent: the service stopped first, and not all of its values were kept."
INTERRUPTED = "The service stopped while the hook was running."
_NOTES = {"failed": "The hook failed.", "unknown": "The hook gave no clear answer in time."}


@dataclass(frozen=True)
class Outbox:
    """One agent's. Its methods block. Those that a call uses never raise for a failing store."""

    store: Store
    agent: str
    secrets: Collection[str]
    """The slots whose values are never stored."""
    deliver: Callable[[Errand], Outcome]
    handles: Callable[[Errand], bool]
    seconds: Callable[[Errand], float]
    """The longest that `deliver` takes."""

    def hold(self, errand: Errand | None, sure: bool = True, instead_of: Errand | None = None) -> None:
        """Writes down what the caller may yet take back. Should its call die, it is sent if it is `sure`."""
        new = self._request(errand) if errand else None
        old = self._request(instead_of).key if instead_of else None
        if new:
            new = replace(new, until=time.time() + HOLD_SECONDS, note=None if sure else UNSURE)
            self.store.requests.unsaved.pop(new.key, None)
        try:
            self.store.requests.hold(new, old)
        except SQLAlchemyError:
            if old:
                self.store.requests.unsaved[old] = None

    def flag(self, errand: Errand) -> None:
        """For what the caller may believe to be placed, but did not clearly agree to."""
        self._settle(replace(self._request(errand), state="failed", note=UNSURE))

    def place(self, errand: Errand, flac: bytes | None = None) -> Outcome:
        request, stored = self._request(errand), self.store.requests
        try:
            if not stored.claim(request, self.seconds(errand) + SPARE_SECONDS, flac):
                return _outcome_of(stored.get(request.key))
        except SQLAlchemyError as error:
            logger.error("a request of call %s cannot be stored yet: %s", request.call, cause(error))
            if request.key in stored.held and request.whole:
                return Outcome(
                    False, trouble="unknown"
                )  # It waits there, and is sent when the store is back.
            if not self.handles(errand):
                self._settle(replace(request, state="done"))
                return Outcome(False, trouble="unknown") if request.key in stored.unsaved else Outcome(True)
        finally:
            stored.held.discard(request.key)
        return self._send(request, errand)

    def check(self, request: StoredRequest) -> None:
        """Raises InputError unless it can be sent again."""
        name = f"request {request.key[:8]}"
        if request.agent != self.agent:
            raise InputError(f"{name} is of the agent {request.agent}, not of {self.agent}")
        if request.state == "done":
            raise InputError(f"{name} has been done already")
        if not request.whole:
            raise InputError(f"{name} cannot be sent: some of its values were secret, or have been erased")
        if request.busy:
            raise InputError(f"{name} is being sent")

    def send_again(self, request: StoredRequest) -> Outcome:
        """At the owner's wish, with the same key."""
        self.check(request)
        errand = _errand_of(request)
        if not self.store.requests.claim(request, self.seconds(errand) + SPARE_SECONDS):
            raise InputError(f"request {request.key[:8]} has just been sent by someone else")
        outcome = self._send(request, errand)
        self._relabel(request.call)
        return outcome

    def save_late(self) -> None:
        """Writes what the store missed while it was failing."""
        stored = self.store.requests
        for key, late in list(stored.unsaved.items()):
            if late:
                stored.settle(late)
                self._relabel(late.call)
            else:
                stored.hold(None, instead_of=key)
            stored.unsaved.pop(key, None)

    def catch_up(self) -> None:
        """Takes over from calls and processes that have died."""
        self.save_late()
        stored = self.store.requests
        for request in stored.abandoned(self.agent):
            if request.state == "unknown":
                self._give_up(request, "unknown", INTERRUPTED)
            elif request.note or not request.whole:
                self._give_up(request, "failed", request.note or INCOMPLETE)
            elif stored.claim(request, self.seconds(errand := _errand_of(request)) + SPARE_SECONDS):
                logger.info(
                    "sending request %s of call %s, which was left waiting", request.key, request.call
                )
                self._send(request, errand)
                self._relabel(request.call)

    def _request(self, errand: Errand) -> StoredRequest:
        """The key is made without the secrets, or a short one could be worked out from it."""
        given = errand.arguments
        values = {slot: HIDDEN if slot in self.secrets else value for slot, value in given["values"].items()}
        arguments = given | {"values": values}
        key = key_of({"agent": self.agent, "task": errand.name, **arguments})
        call, task, caller = given["call"], given.get("name", ""), given["caller"]
        return StoredRequest(key, self.agent, time.time(), call, errand.name, task, caller, arguments)

    def _send(self, request: StoredRequest, errand: Errand) -> Outcome:
        outcome = self.deliver(Errand(errand.name, errand.arguments | {"idempotency_key": request.key}))
        state: RequestState = "done" if outcome.ok else outcome.trouble
        said = None if self.secrets else (outcome.data or {}).get("say")
        self._settle(replace(request, state=state, note=said or _NOTES.get(state), tries=request.tries + 1))
        return outcome

    def _settle(self, request: StoredRequest) -> None:
        _report(request, request.state)
        try:
            self.store.requests.settle(request)
        except SQLAlchemyError:
            self.store.requests.unsaved[request.key] = request

    def _give_up(self, request: StoredRequest, state: RequestState, note: str) -> None:
        if self.store.requests.give_up(request, state, note):
            _report(request, state)

    def _relabel(self, call: str) -> None:
        """An outcome that came after the call had ended still decides whether it was completed."""
        states = {request.state for request in self.store.requests.find(requests.c.call == call)}
        completed = "done" in states and states.isdisjoint(UNDELIVERED)
        with contextlib.suppress(InputError):  # A call that never ended has no measures.
            assess(self.store, call, "requests", Assessment({"completed": float(completed)}))


def _report(request: StoredRequest, state: RequestState) -> None:
    if state in UNDELIVERED:
        text = "request %s of call %s is marked %s; see `voice-agent requests`"
        logger.error(text, request.key, request.call, state)


def _errand_of(request: StoredRequest) -> Errand:
    assert request.arguments is not None
    repeat = {"repeat": True} if request.state == "unknown" else {}
    return Errand(request.kind, request.arguments | repeat)


def _outcome_of(request: StoredRequest | None) -> Outcome:
    """Of one that another has sent, or whose call has been deleted."""
    if request is None:
        return Outcome(False)
    if request.state == "done":
        return Outcome(True)
    return Outcome(False, trouble="unknown" if request.state == "waiting" else request.state)
