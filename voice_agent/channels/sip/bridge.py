"""A transfer that the agent makes itself: it introduces the call, and then carries the audio of both."""

import asyncio
import time
from collections import deque
from collections.abc import Awaitable, Callable

from voice_agent.audio.convert import Samples, resample, silence
from voice_agent.audio.live import Backlog
from voice_agent.channels.handover import ACCEPT_PROMPT, Handover
from voice_agent.channels.jitter import FRAMES_A_SECOND
from voice_agent.channels.leg import PeerError
from voice_agent.channels.sip.party import Party
from voice_agent.channels.sip.tones import ringing
from voice_agent.channels.sip.who_answers import Screen
from voice_agent.events import RATE

KEY_SECONDS = 5.0
"""For the key by which a person who was taken for a recording accepts the call."""
URGENT_WAIT_SECONDS = 2.0
"""The longest that an urgent call waits for its introduction to be made."""
WATCH_SECONDS = 40.0
"""How long a recording that an urgent caller is joined to may still turn out to be a voicemail."""
LONGEST_SECONDS = 4 * 3_600


class Bridge:
    """Has its own beat, since it outlasts the agent's part in the call."""

    def __init__(self, caller: Party, hear_caller: Callable[[], Samples | None]) -> None:
        self.caller, self._hear_caller = caller, hear_caller
        self.target: Party | None = None
        """Read while it rings too, or its own ringing would pile up and be taken for a greeting."""
        self.joined = False
        self._screen: Screen | None = Screen()
        self._to_caller, self._to_target = Backlog(), Backlog()

    async def carry(self) -> None:
        """Until either hangs up, once they are joined."""
        due = began = time.monotonic()
        while not (self.caller.gone or (self.joined and self._target_gone) or due > began + LONGEST_SECONDS):
            self._beat()
            due = max(due + 1 / FRAMES_A_SECOND, time.monotonic() - 1)
            await asyncio.sleep(due - time.monotonic())

    async def connect(self, handover: Handover, introduction: Awaitable[Samples]) -> bool:
        """Whether somebody has the call."""
        screen, target = self._screen, self.target
        assert screen and target
        if handover.urgent:
            await self._say(introduction, URGENT_WAIT_SECONDS)
            self.joined = not self._target_gone
            # Nobody at an emergency number presses a key, and its queue is worth waiting in.
            await self._until(lambda: screen.verdict == "person" or screen.voicemail, WATCH_SECONDS)
            self.joined &= not (screen.voicemail or (self._target_gone and screen.verdict == "recording"))
        elif handover.screened:
            await self._until(lambda: bool(screen.verdict or target.keys), KEY_SECONDS * 2)
            if not screen.voicemail:
                await self._say(introduction)
            if screen.verdict != "person" and not (screen.voicemail or target.keys):
                await self._say(handover.speak(ACCEPT_PROMPT))
                await self._until(lambda: bool(screen.voicemail or target.keys), KEY_SECONDS)
            self.joined = (screen.verdict == "person" or bool(target.keys)) and not self._target_gone
        else:
            self.joined = True
        self._screen = None
        return self.joined

    @property
    def doubtful(self) -> bool:
        """What has answered may yet prove to be a voicemail."""
        return self._screen is not None and self._screen.verdict == "recording"

    @property
    def _target_gone(self) -> bool:
        return bool(self.target and self.target.gone)

    async def _say(self, words: Awaitable[Samples], patience: float = KEY_SECONDS * 2) -> None:
        """A voice that is slow or broken must not cost the transfer. A key cuts it short."""
        target = self.target
        assert target
        try:
            samples = await asyncio.wait_for(words, patience)
        except Exception:
            return
        self._to_target.push(resample(samples, RATE, target.rate))
        await self._until(lambda: bool(target.keys) or not len(self._to_target), 60)
        self._to_target = Backlog()

    async def _until(self, condition: Callable[[], bool], seconds: float) -> None:
        deadline = time.monotonic() + seconds
        while not (condition() or self._target_gone or self.caller.gone or time.monotonic() > deadline):
            await asyncio.sleep(1 / FRAMES_A_SECOND)

    def _beat(self) -> None:
        caller, target = self.caller, self.target
        said = _heard(caller, self._hear_caller)
        reply = _heard(target, target.receive) if target else None
        if reply is not None and target and target.up and self._screen:
            self._screen.hear(reply)
        if not self.joined:
            if not len(self._to_caller):
                self._to_caller.push(ringing(caller.rate))
            caller.keys.clear()
            caller.media.send(self._to_caller.pull(caller.rate // FRAMES_A_SECOND))
            if target:
                target.media.send(self._to_target.pull(target.rate // FRAMES_A_SECOND))
        elif target:
            _pass(reply, target.keys, caller)
            _pass(said, caller.keys, target)


def _heard(party: Party, receive: Callable[[], Samples | None]) -> Samples | None:
    try:
        return receive()
    except PeerError as error:
        party.leave(error)
        return None


def _pass(frame: Samples | None, keys: deque[str], listener: Party) -> None:
    while keys:
        listener.media.press(keys.popleft())
    listener.media.send(silence(listener.rate // FRAMES_A_SECOND) if frame is None else frame)
