"""What a call owes its caller: a request that they take to be placed, and that has not gone out yet."""

import logging
from collections.abc import Callable
from concurrent.futures import Future, wait
from time import monotonic
from typing import Any, NamedTuple, TypeVar

from voice_agent.acts import Errand, Outcome
from voice_agent.agent.load import Agent
from voice_agent.audio.convert import from_pcm16
from voice_agent.audio.files import encode_audio
from voice_agent.call.conversation import Conversation
from voice_agent.call.speech import Speech

logger = logging.getLogger(__name__)

T = TypeVar("T")
RENEW_SECONDS = 1.0


class Promise(NamedTuple):
    errand: Errand
    sure: bool = True
    """False while the caller may be taking it back."""


def unmet_urgency(call: Conversation) -> Promise | None:
    """A message for the owner, if a call that was not put through had needed that urgently."""
    errands = [reply.move.errand for reply in call.replies if reply.move.errand]
    urgent = [
        each.arguments["name"] for each in errands if each.name == "transfer" and each.arguments["urgent"]
    ]
    if not urgent:
        return None
    text = (
        f"Urgent: this caller needed {urgent[-1]}, and is not known to have been put through. Call them back."
    )
    given = {"call": call.context.id, "caller": call.context.caller, "values": {"message": text}}
    return Promise(Errand("message", given))


class Keeper:
    """Writes a call's promise to the store, so that it outlives the process. Its steps run in order."""

    def __init__(self, agent: Agent, speech: Speech) -> None:
        self._agent, self._outbox, self._speech = agent, agent.outbox, speech
        self._held: Promise | None = None
        self._held_at = 0.0
        self.last: Future[Any] | None = None

    @property
    def idle(self) -> bool:
        return self.last is None or self.last.done()

    def follow(self, promise: Promise | None) -> None:
        held, outbox = self._held, self._outbox
        stale = promise and self.idle and monotonic() - self._held_at > RENEW_SECONDS
        if outbox and (promise != held or stale):
            errand, sure = promise or (None, True)
            old = held.errand if held and held.errand != errand else None
            self._held, self._held_at = promise, monotonic()
            self._then(lambda: outbox.hold(errand, sure, old))

    def keep(self, promise: Promise, pcm: bytes) -> Future[Outcome]:
        """Places the request, or flags it if it is not sure. `pcm` is the last that the caller dictated."""
        agent, errand = self._agent, promise.errand
        if self._held and self._held.errand != errand:
            self.follow(promise)
        self._held = None

        def place() -> Outcome:
            spoken = pcm and self._outbox and errand.name == "message" and agent.spec.keeps_sound
            return agent.perform(errand, encode_audio(from_pcm16(pcm), "FLAC") if spoken else None)

        def flag() -> Outcome:
            if self._outbox:
                self._outbox.flag(errand)
            elif not agent.rehearsing:
                logger.error("the line dropped before it was clear what was agreed, so nothing was placed")
            return Outcome(False)

        return self._then(place if promise.sure else flag)

    def _then(self, step: Callable[[], T]) -> Future[T]:
        earlier = [self.last] if self.last else []

        def run() -> T:
            wait(earlier)
            return step()

        future = self.last = self._speech.send_out(run)
        return future
