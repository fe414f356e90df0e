"""Holds every call under way, and moves the audio of all of them on one 20 ms beat."""

import asyncio
import contextlib
import functools
import itertools
import logging
import random
import time
from collections.abc import Callable
from dataclasses import dataclass, field

from voice_agent.audio.convert import Samples
from voice_agent.audio.live import Backlog
from voice_agent.call.conversation import Conversation
from voice_agent.call.line import Line
from voice_agent.call.speech import Speech
from voice_agent.channels.handover import Handover
from voice_agent.channels.jitter import FRAMES_A_SECOND
from voice_agent.channels.leg import Leg, PeerError
from voice_agent.events import Ended, Event, Reason
from voice_agent.hearing.vad import Vad
from voice_agent.service.deployment import Deployment
from voice_agent.service.metrics import Metrics
from voice_agent.service.settings import Settings
from voice_agent.service.strain import Strain
from voice_agent.service.tape import Tape, Tapes
from voice_agent.store.writer import Writer

logger = logging.getLogger(__name__)

BEAT = 1 / FRAMES_A_SECOND
CATCH_UP_SECONDS = 1.0
"""After a longer stall, such as a suspended machine, the lost time is not made up."""
FORESIGHT_CALLS = 20
"""On a fuller node, synthesizing replies that may not be needed delays those that are."""
UNHEARD_FRAMES = 10
"""So many of a dropped line's last frames are heard in one beat."""


@dataclass(eq=False)
class LiveCall:
    leg: Leg
    line: Line
    ended: asyncio.Future[Reason]
    deadline: float
    transfer: asyncio.Task[bool] | None = None
    unheard: Backlog = field(default_factory=Backlog)
    """What had come, but had not had its turn, when the line dropped."""
    dropping: Reason | None = None

    @property
    def id(self) -> str:
        return self.line.conversation.context.id


def _go_on(call: LiveCall) -> None:
    if not call.line.closed:
        call.line.listen()


class Switchboard:
    """Use it from the event loop."""

    def __init__(
        self, settings: Settings, deployment: Deployment, speech: Speech, writer: Writer, tapes: Tapes
    ) -> None:
        self.calls: list[LiveCall] = []
        self.joined: set[asyncio.Task[None]] = set()
        """Calls that were put through, and whose audio we still carry."""
        self.draining = False
        self.metrics = Metrics()
        self.metrics.active.set_function(lambda: len(self.calls))
        self._settings, self._deployment, self._speech = settings, deployment, speech
        self._writer, self._tapes = writer, tapes
        self._rng = random.Random(settings.seed)
        self._seeds = itertools.repeat(None) if settings.seed is None else itertools.count(settings.seed)
        self._needed = asyncio.Event()
        self._strain = Strain()

    def admits(self, channel: str) -> bool:
        full = len(self.calls) + len(self.joined) >= self._settings.max_calls
        room = not (self.draining or full) and self._strain.bears(len(self.calls) + 1)
        if not room:
            self.metrics.refused.labels(channel).inc()
        return room

    def answer(self, leg: Leg) -> asyncio.Future[Reason] | None:
        if not self.admits(leg.channel):
            return None
        settings, agent = self._settings, self._deployment.pick(self._rng)
        if leg.channel == "study":  # A participant's link must not place real orders.
            agent = agent.rehearsal()
        ended: asyncio.Future[Reason] = asyncio.get_running_loop().create_future()
        self._speech.expect(agent)
        tape = Tape(self._tapes) if settings.record else None
        listeners: list[Callable[[Event], None]] = [self._writer.log(), *([tape.emit] if tape else [])]

        def emit(event: Event) -> None:
            for listener in listeners:
                listener(event)
            self.metrics.observe(event, leg.channel, agent.policy_name)
            if isinstance(event, Ended):
                fault = {"fault": leg.fault} if leg.fault else {}
                logger.info("call ended", extra=about | {"reason": event.reason} | fault)
                if leg.afterwards:
                    self.joined.add(leg.afterwards)
                    leg.afterwards.add_done_callback(self.joined.discard)
                if not ended.done():
                    ended.set_result(event.reason)
            try:
                leg.notice(event)
            except Exception as error:
                logger.exception("a channel failed on an event")
                leg.leave(PeerError(type(error).__name__))

        conversation = Conversation(
            agent, seed=next(self._seeds), explore=settings.explore, caller=leg.caller, channel=leg.channel,
            remote=True, recorded=settings.record, emit=emit,
        )  # fmt: skip
        about = {"call": conversation.context.id, "channel": leg.channel, "policy": agent.policy_name}
        logger.info("call started", extra=about)

        def on_ready() -> None:
            """A reply is planned as soon as the words are in, and not a beat later."""
            with contextlib.suppress(RuntimeError):  # The node has stopped.
                ended.get_loop().call_soon_threadsafe(lambda: self._attend(call, _go_on))

        on_audio = tape.on_audio if tape else None
        line = Line(conversation, self._speech, rate=leg.rate, on_audio=on_audio, on_ready=on_ready)
        self.calls.append(call := LiveCall(leg, line, ended, time.monotonic() + settings.max_call_seconds))
        self._needed.set()
        return ended

    async def run(self) -> None:
        while True:
            await self._needed.wait()
            self._needed.clear()
            # Deadlines are absolute, so a late beat does not delay the ones after it.
            due = time.monotonic()
            while self.calls:
                self._beat()
                late = time.monotonic() - due
                self.metrics.late.observe(late)
                due += BEAT + (late if late > CATCH_UP_SECONDS else 0)
                await asyncio.sleep(due - time.monotonic())

    async def drain(self, hurry: asyncio.Event) -> None:
        """Takes no new calls and lets those under way finish, until the time is up or `hurry` is set."""
        self.draining = True
        logger.info("draining", extra={"calls": len(self.calls), "seconds": self._settings.drain_seconds})
        deadline = time.monotonic() + self._settings.drain_seconds
        while self.calls or (self.joined and time.monotonic() < deadline and not hurry.is_set()):
            for call in self.calls:
                call.deadline = 0 if hurry.is_set() else min(call.deadline, deadline)
            await asyncio.sleep(BEAT)

    def _beat(self) -> None:
        """All audio goes out first. The voice detector then runs once, on the frames of every line."""
        self._speech.foresight = len(self.calls) <= FORESIGHT_CALLS
        if deadlines := self._speech.deadlines:
            self._strain.note(BEAT, deadlines.busy, len(self.calls))
        self._each(self._play)
        Vad.score(call.line.ear.vad for call in self.calls)
        self._each(self._listen)
        self.calls = [call for call in self.calls if not call.line.closed]

    def _each(self, step: Callable[[LiveCall], None]) -> None:
        for call in self.calls:
            self._attend(call, step)

    def _attend(self, call: LiveCall, step: Callable[[LiveCall], None]) -> None:
        """Whatever goes wrong in a call ends that call alone."""
        try:
            step(call)
        except PeerError as error:
            call.leg.leave(error)
        except Exception:
            logger.exception("a call failed", extra={"call": call.id})
            with contextlib.suppress(Exception):
                call.line.drop("error")
        if call.line.closed and not call.ended.done():  # It broke before it could log its end.
            call.ended.set_result("error")

    def _play(self, call: LiveCall) -> None:
        leg, line = call.leg, call.line
        # A transfer has its own time limits, and may be urgent.
        overdue = time.monotonic() > call.deadline and not (line.transfer and call.deadline)
        if call.transfer and call.transfer.done() and not (call.dropping or leg.gone or call.ended.done()):
            transferred, call.transfer = call.transfer.result(), None
            line.transferred(transferred)
        elif not call.dropping and (leg.gone or call.ended.done() or overdue):
            # Once its `ended` is done, its channel has been shut down.
            call.dropping = leg.gone or ("hang-up" if call.ended.done() else "limit")
            call.unheard.push(leg.audio.drain())
        if call.dropping:
            self._hear_out(call, call.dropping)
            return
        if not line.ended and (samples := leg.receive()) is not None:
            if leg.keys:
                line.press(leg.keys.popleft())
            leg.send(self._catch_up(call, line.play(samples)))
            if line.loop.playback.starved:
                self.metrics.starved.inc()

    def _catch_up(self, call: LiveCall, played: Samples) -> Samples:
        """A caller who has paused for a reply need not also wait out the jitter buffer."""
        leg, line = call.leg, call.line
        while line.may_hurry and leg.audio.spare_one() and (samples := leg.receive()) is not None:
            played = line.play(samples)
        return played

    def _hear_out(self, call: LiveCall, reason: Reason) -> None:
        leg, line = call.leg, call.line
        while leg.keys:
            line.press(leg.keys.popleft())
        if len(call.unheard) and not line.ended:
            line.play(call.unheard.pull(min(len(call.unheard), UNHEARD_FRAMES * leg.rate // FRAMES_A_SECOND)))
        else:
            line.drop(reason)

    def _listen(self, call: LiveCall) -> None:
        leg, line = call.leg, call.line
        line.listen()
        if line.transfer and not (call.transfer or call.dropping):
            handover = Handover.of(line.transfer, leg.caller, functools.partial(self._speak, line))
            call.transfer = transfer = asyncio.create_task(leg.transfer(handover))
            call.ended.add_done_callback(lambda _: transfer.cancel())

    async def _speak(self, line: Line, text: str) -> Samples:
        return await asyncio.to_thread(self._speech.say_privately, text, line.conversation.agent)
