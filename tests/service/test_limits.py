"""The switchboard in this process, with legs that misbehave."""

import asyncio
import contextlib
import threading
from types import SimpleNamespace

import numpy as np
import pytest

from tests.service.calls import spoken
from tests.store.logs import njfun
from voice_agent.acts import Heard
from voice_agent.audio.live import Backlog
from voice_agent.call.speech import Speech
from voice_agent.channels.leg import Leg, PeerError
from voice_agent.channels.websocket import Socket, running
from voice_agent.service.deployment import Deployment
from voice_agent.service.settings import Settings
from voice_agent.service.switchboard import Switchboard
from voice_agent.service.tape import FRAMES_A_WRITE, MOST_WAITING, Tape, Tapes
from voice_agent.speaking.cache import PromptCache
from voice_agent.speaking.voice import Voice
from voice_agent.store.calls import Store
from voice_agent.store.writer import Writer

pytestmark = pytest.mark.anyio


class Hum(Voice):
    name = "hum"

    def stream(self, text):
        yield np.full(1600, 0.1, np.float32)


class Counted(Leg):
    channel, frames = "test", 0

    def send(self, samples):
        self.frames += 1


class Broken(Counted):
    def send(self, samples):
        raise RuntimeError("a fault in one channel")


@contextlib.asynccontextmanager
async def switchboard(folder, recognizer=None, **settings):
    with Store(folder) as store, Writer(store) as writer:
        speech = Speech(recognizer, PromptCache(Hum(), disk_bytes=0))
        board = Switchboard(
            Settings("token", **settings), Deployment(store, njfun()), speech, writer, Tapes(folder)
        )
        async with running(board.run()), asyncio.timeout(30):
            yield board


async def test_an_error_ends_one_call_and_the_time_limit_the_other(tmp_path):
    async with switchboard(tmp_path, max_call_seconds=1) as board:
        good = Counted()
        broken, limited = board.answer(Broken()), board.answer(good)
        assert await broken == "error"
        assert await limited == "limit"
        assert good.frames > 1 and not board.calls


class Ahead(Counted):
    """Its caller says a word, and its audio is always some frames ahead of the beat."""

    def __init__(self, frames):
        super().__init__()
        self.sound = Backlog()
        self.sound.push(np.pad(spoken("Museums.", self.rate), (self.rate, 0)))
        self.hear(self.sound.pull(frames * self.rate // 50))

    def receive(self):
        self.left = self.audio.depth
        return super().receive()

    def send(self, samples):
        self.hear(self.sound.pull(len(samples)))


@pytest.mark.parametrize(("ahead", "hurried"), [(6, True), (60, False)])
async def test_a_reply_does_not_wait_for_jitter_but_audio_sent_ahead_keeps_its_pace(tmp_path, ahead, hurried):
    recognizer = SimpleNamespace(recognize=lambda *_: Heard("mumble"))
    async with switchboard(tmp_path, recognizer) as board:
        board.answer(leg := Ahead(ahead))
        while len(board.calls[0].line.conversation.replies) < 2:
            await asyncio.sleep(0.02)
        assert (leg.left == 1) == hurried


async def test_draining_refuses_new_calls_and_ends_the_rest_at_its_deadline(tmp_path):
    async with switchboard(tmp_path, drain_seconds=0.2) as board:
        call = board.answer(Counted())
        draining = asyncio.create_task(board.drain(asyncio.Event()))
        await asyncio.sleep(0)
        assert board.answer(Counted()) is None and not call.done()
        await draining
        assert await call == "limit"


async def test_a_websocket_peer_that_stops_reading_is_found_out():
    class Deaf:
        async def accept(self):
            pass

        async def send(self, message):
            await asyncio.Event().wait()

    async with Socket(Deaf()) as socket:
        with pytest.raises(PeerError, match="stopped reading"):
            for _ in range(300):
                socket.send_audio(b"")


async def test_a_call_that_cannot_even_be_ended_does_not_stop_the_beat(tmp_path):
    async with switchboard(tmp_path) as board:
        doomed, other = board.answer(Broken()), board.answer(leg := Counted())
        board.calls[0].line.conversation.end = None
        assert await doomed == "error"
        leg.leave()
        assert await other == "hang-up"


async def test_a_stalled_disk_costs_the_recording_and_bounded_memory(tmp_path):
    tapes, disk = Tapes(tmp_path), threading.Event()
    tapes.steps.put(disk.wait)
    tape, frame = Tape(tapes), np.zeros(1, np.float32)
    for _ in range(2 * MOST_WAITING * FRAMES_A_WRITE):
        tape.on_audio(frame, frame)
    assert tapes.steps.qsize() <= MOST_WAITING and "not keeping up" in tapes.error
    disk.set()
    tapes.close()
