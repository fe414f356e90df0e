"""The models and threads that all calls share."""

import functools
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import Executor, Future
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from datetime import date
from time import perf_counter
from typing import TypeVar
from weakref import WeakSet

import numpy as np

from voice_agent.abandoning import only_while
from voice_agent.acts import Heard, Input, Listening
from voice_agent.agent.load import Agent
from voice_agent.audio.convert import Samples, from_pcm16, silence
from voice_agent.call.conversation import Conversation
from voice_agent.call.deadlines import Deadlines, Work
from voice_agent.call.jobs import ReadyReply
from voice_agent.call.playback import Playback
from voice_agent.dialogue.belief import credible
from voice_agent.hearing.recognizer import Recognizer
from voice_agent.speaking.cache import PromptCache
from voice_agent.speaking.voice import trim_for_phone

T = TypeVar("T")


def recognize(
    recognizer: Recognizer, agent: Agent, audio: Samples, listening: Listening, today: date
) -> Heard:
    """What speech that is already cut to size means, without what the manager would not believe."""
    heard = recognizer.recognize(audio, agent.language, listening, today)
    return credible(heard, {name for name, slot in agent.spec.slots.items() if slot.optional})


def _settle(future: Future[T], work: Callable[[], T]) -> None:
    try:
        if future.set_running_or_notify_cancel():
            future.set_result(work())
    except Exception as error:  # It is raised again in the call that asked for the work.
        future.set_exception(error)


def _at_once(work: Work) -> None:
    work()


def _on_new_thread(work: Work) -> None:
    threading.Thread(target=work, name="errand").start()


@dataclass
class Speech:
    """Without an executor, work is done at once and takes none of the call's time."""

    recognizer: Recognizer
    prompts: PromptCache
    executor: Executor | None = None
    foresight: bool = True
    """Whether likely replies are synthesized while the executor has nothing else to do."""
    deadlines: Deadlines | None = None
    """If given, heavy work queues here, where it cannot hold up the start of a reply."""
    _running: set[object] = field(default_factory=set, init=False)
    _expected: WeakSet[object] = field(default_factory=WeakSet, init=False)

    @property
    def busy(self) -> bool:
        return bool(self._running)

    @property
    def has_time_to_spare(self) -> bool:
        return self.foresight and self.executor is not None and not self.busy

    def submit(self, work: Callable[[], T]) -> Future[T]:
        return self._keep_busy(work, self.executor.submit if self.executor else _at_once)

    def enqueue(self, work: Callable[[], T], needed_in: float | None = None) -> Future[T]:
        """Heavy work waits for a core, the longer if it is only `needed_in` some seconds."""
        if not self.deadlines:
            return self.submit(work)
        return self._keep_busy(work, functools.partial(self.deadlines.submit, needed_in=needed_in))

    def send_out(self, work: Callable[[], T]) -> Future[T]:
        """Work that waits on the outside world gets a thread of its own, so that it holds up no call."""
        future: Future[T] = Future()
        start = _on_new_thread if self.executor else _at_once
        start(lambda: _settle(future, work))
        return future

    def _keep_busy(self, work: Callable[[], T], start: Callable[[Work], object]) -> Future[T]:
        future: Future[T] = Future()

        def run() -> None:
            try:
                _settle(future, work)
            finally:
                self._running.discard(future)

        self._running.add(future)
        start(run)
        return future

    def expect(self, agent: Agent) -> None:
        """A recognizer in another process learns an agent during the greeting, not in the first turn."""
        if self.deadlines and agent.language not in self._expected:
            self._expected.add(agent.language)
            self.submit(lambda: recognize(self.recognizer, agent, silence(0), Listening(), date.today()))

    def hear(
        self, call: Conversation, parts: Sequence[bytes], listening: Listening, known: dict[bytes, Heard]
    ) -> Heard:
        """`known` holds the parts of this turn that are decoded already, and gets the new ones."""
        agent, today = call.agent, call.context.time.date()
        for part in parts:
            if part not in known:
                # The last part alone changes if the caller goes on.
                with nullcontext() if part is parts[-1] else only_while(lambda: True):
                    known[part] = recognize(self.recognizer, agent, from_pcm16(part), listening, today)
        if len(parts) == 1:
            return known[parts[0]]
        return agent.language.parse(" ".join(known[part].text for part in parts), listening, today)

    def draft(self, conversation: Conversation, given: Input | None, on_phone: bool = False) -> ReadyReply:
        reply, pronunciations = conversation.prepare(given), conversation.agent.pronunciations
        began = perf_counter()
        pieces = self.prompts.stream(reply.say, pronunciations, reply.move.private, reply.move.slow)
        playback = Playback(reply.say, pieces)
        first = next(pieces, None)
        playback.add(replace(first, samples=trim_for_phone(first.samples)) if first and on_phone else first)
        return ReadyReply(reply, playback, {"speak": perf_counter() - began})

    def say_privately(self, text: str, agent: Agent) -> Samples:
        """Kept out of the prompt cache. Blocks."""
        pieces = self.prompts.stream(text, agent.pronunciations, private=True)
        return np.concatenate([silence(0), *(piece.samples for piece in pieces)])
