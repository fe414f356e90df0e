"""The runner: carries sound to and from a call's loop, and carries out what the loop asks for."""

import contextlib
import functools
from collections.abc import Callable
from concurrent.futures import FIRST_COMPLETED, Future, wait
from dataclasses import replace
from time import perf_counter
from typing import Any, TypeAlias

import numpy as np

from voice_agent.abandoning import only_while
from voice_agent.acts import REQUESTS, Errand, Heard, Input, Listening, Outcome
from voice_agent.audio.convert import PHONE_RATE, Samples, silence
from voice_agent.audio.live import Backlog, Resampler
from voice_agent.call.conversation import Conversation
from voice_agent.call.dropping import DroppableLoop
from voice_agent.call.foresight import Foresight
from voice_agent.call.jobs import Job, Perform, Prepare, ReadyReply, Recognize, Synthesize
from voice_agent.call.playback import Playback
from voice_agent.call.promise import Keeper, Promise, unmet_urgency
from voice_agent.call.speech import Speech
from voice_agent.events import RATE, Reason
from voice_agent.hearing.ear import Ear
from voice_agent.hearing.turns import Timing
from voice_agent.hearing.vad import FRAME
from voice_agent.speaking.cache import Piece

TimedResult: TypeAlias = tuple[Heard | ReadyReply | Piece | Outcome | None, float] | Outcome
"""With the seconds since it was asked for, if they count."""
OnAudio: TypeAlias = Callable[[Samples, Samples], None]
POLL_SECONDS = 0.05


class Line:
    """Use it from one thread. Events are emitted, and `on_audio` is called, on that thread.

    `on_audio` gets equal lengths of both sides at 16 kHz, without the echo and with secrets silenced.
    `on_ready` is called, on any thread, when `listen` could take the turn a step further at once.
    """

    def __init__(
        self,
        conversation: Conversation,
        speech: Speech,
        *,
        rate: int = RATE,
        echo: bool = True,
        on_audio: OnAudio | None = None,
        on_ready: Callable[[], object] = lambda: None,
        timing: Timing = Timing(),  # noqa: B008 (it is frozen)
    ) -> None:
        self.conversation, self._speech, self._on_audio = conversation, speech, on_audio
        self._on_ready, self._on_phone = on_ready, rate <= PHONE_RATE
        self.loop = DroppableLoop(conversation, timing)
        self.ear = Ear(echo)
        self._inward, self._outward = Resampler(rate, RATE), Resampler(RATE, rate)
        self._out, self._kept = Backlog(), Backlog()
        self._running: dict[Job, Future[Any]] = {}
        self._keeper = Keeper(conversation.agent, speech)
        self._broken = self._kept_at_end = False
        self._decoded: tuple[Listening | None, dict[bytes, Heard]] = None, {}
        self._transfer: Perform | None = None
        self._foresight = Foresight(conversation, speech)
        self._work()

    def exchange(self, samples: Samples) -> Samples:
        """Takes the caller's next samples, and gives as many of the agent's.

        An error in the call's work ends the call, and is raised here.
        """
        played = self.play(samples)
        self.listen()
        return played

    def play(self, samples: Samples) -> Samples:
        """The first half of `exchange`. Between the halves, many lines can be scored at once."""
        heard = self._inward(np.asarray(samples, np.float32))
        try:
            for start in range(0, len(heard), FRAME):
                if not self.ended:
                    self._step(heard[start : start + FRAME])
        except Exception:
            self._fail()
            raise
        return self._out.pull(len(samples))

    def listen(self) -> None:
        """The second half. It also brings a dropped line to its close."""
        try:
            self._hear()
            if self._speech.has_time_to_spare and self.loop.expecting and not self.ended:
                self._foresight.step()
        except Exception:
            self._fail()
            raise

    def press(self, key: str) -> None:
        self.loop.press(key)

    def drop(self, reason: Reason = "hang-up") -> None:
        """The caller is gone. What they said last is still heard and acted on, until the line is `closed`."""
        if not self.ended:
            try:
                if reason != "error" and not self.loop.expecting:  # The frame that was begun.
                    self._hear()
                    self.ear.take(silence(FRAME), silence(FRAME))
                    self._hear()
                self.loop.drop(reason)
                self._work()
            except Exception:
                self._fail()
                raise

    def hang_up(self, reason: Reason = "hang-up") -> None:
        """Drops the line, and waits for it to close."""
        self.drop(reason)
        while not self.closed:
            pending = [*self._running.values(), self._keeper.last]
            wait(
                [future for future in pending if future and not future.done()], POLL_SECONDS, FIRST_COMPLETED
            )
            self.listen()

    @property
    def ended(self) -> bool:
        """No more sound passes."""
        return self.conversation.ended or self.loop.dropped is not None

    @property
    def closed(self) -> bool:
        """The log is whole, and nothing is owed to the caller."""
        return self._over and self._keeper.idle

    @property
    def _over(self) -> bool:
        return self.conversation.ended or self._broken

    @property
    def speaking(self) -> bool:
        """A reply is under way and has not been stopped."""
        return not (self.loop.playback.finished or self.loop.playback.paused)

    @property
    def idle(self) -> bool:
        """The agent has had its say, and waits for the caller to begin."""
        return self.loop.expecting and self.loop.playback.finished

    @property
    def may_hurry(self) -> bool:
        """The call's time can run ahead: the agent is silent, and no echo is being followed."""
        return self.loop.pondering and not self.ear.cancels_echo

    @property
    def transfer(self) -> Errand | None:
        """The channel is to put the call through. It reports with `transferred`."""
        return self._transfer.errand if self._transfer else None

    def transferred(self, ok: bool) -> None:
        if self._transfer and ok:
            self.drop("transferred")
        elif self._transfer:
            self.loop.receive(self._transfer, Outcome(False), 0)
        self._transfer = None

    def _fail(self) -> None:
        """The first error drops the line. One while it is heard out ends the call, with its promise kept.

        It is no context manager, since it stands twice on every line's path, 50 times a second.
        """
        with contextlib.suppress(Exception):  # The first error is the one to report.
            if self.ended:
                self._broken = True  # The fault may lie in the very act of ending it.
                self.loop.end(self.loop.dropped or "error")
                self._work()
            else:
                self.drop("error")
        self._follow_promise()

    def _follow_promise(self) -> None:
        if not self._over:
            self._keeper.follow(self.loop.promise)
        elif not self._kept_at_end:
            self._kept_at_end = True
            if self.loop.promise:
                self._keeper.keep(self.loop.promise, self.loop.dictation)
            else:
                self._keeper.follow(None)
            if self.loop.dropped != "transferred" and (notice := unmet_urgency(self.conversation)):
                self._keeper.keep(notice, b"")

    def _step(self, near: Samples) -> None:
        self._hear()
        far = self.loop.play(len(near))
        self._out.push(self._outward(far))
        if self._on_audio:
            replies = self.conversation.replies
            self._kept.push(silence(len(far)) if replies and replies[-1].move.private else far)
        self.ear.take(near, far)

    def _hear(self) -> None:
        if (frame := self.ear.hear()) and not self.loop.dropped:
            self.loop.hear(frame)
            if self._on_audio:
                caller = silence(FRAME) if self.conversation.agent.private else frame.samples
                self._on_audio(caller, self._kept.pull(FRAME))
        self._work()

    def _work(self) -> None:
        """Starts what the loop asks for, and hands back what is done, until neither is left."""
        loop = self.loop
        while loop.jobs or (self._running and self._has_news()):
            while loop.jobs:
                self._start(loop.jobs.pop(0))
            for job, future in list(self._running.items()):
                if not loop.wants(job):
                    del self._running[job]
                    if not isinstance(job, Perform):
                        future.cancel()  # On a busy machine it may not have begun.
                elif future.done():
                    result = self._running.pop(job).result()
                    loop.receive(job, *((result, 0) if isinstance(result, Outcome) else result))
        self._follow_promise()

    def _has_news(self) -> bool:
        return any(future.done() or not self.loop.wants(job) for job, future in self._running.items())

    def _start(self, job: Job) -> None:
        if isinstance(job, Perform) and job.errand.name == "transfer":
            self._transfer = job
        elif isinstance(job, Perform) and job.errand.name in REQUESTS:
            self._running[job] = self._keeper.keep(Promise(job.errand), self.loop.dictation)
        elif isinstance(job, Perform) or self.loop.wants(job):
            work = functools.partial(self._carry_out, job, perf_counter())
            self._running[job] = self._submit(job, work)

    def _submit(self, job: Job, work: Callable[[], TimedResult]) -> Future[TimedResult]:
        if isinstance(job, Prepare):
            return self._speech.submit(work)
        if isinstance(job, Synthesize):
            return self._speech.enqueue(work, needed_in=self.loop.playback.ready / RATE)
        future = self._speech.send_out(work) if isinstance(job, Perform) else self._speech.enqueue(work)
        future.add_done_callback(lambda _: self._on_ready())
        return future

    def _carry_out(self, job: Job, began: float) -> TimedResult:
        result: Heard | ReadyReply | Piece | None
        match job:
            case Recognize(parts, listening, cut):
                with only_while(lambda: self.loop.wants(job)):
                    result = replace(self._recognize(parts, listening), cut=cut)
            case Prepare(given):
                result = self._draft(given)
            case Synthesize(pieces):
                result = next(pieces, None)
            case Perform(errand):
                return self.conversation.agent.perform(errand)
        return result, perf_counter() - began

    def _recognize(self, parts: tuple[bytes, ...], listening: Listening) -> Heard:
        """A dictation is heard anew at each pause, but only its last part is decoded again."""
        asked, before = self._decoded
        known = {part: before[part] for part in parts if part in before and listening is asked}
        self._decoded = listening, known
        return self._speech.hear(self.conversation, parts, listening, known)

    def _draft(self, given: Input | None) -> ReadyReply:
        if self.loop.dropped:
            return ReadyReply(self.conversation.prepare(given), Playback(), {})
        return self._speech.draft(self.conversation, given, self._on_phone)
