"""An agent with hooks, and a caller whose words are levels of sound, so that a call costs next to nothing."""

import functools
import itertools
import json
from collections import deque
from concurrent.futures import Future
from datetime import date

import numpy as np

from voice_agent.acts import Errand
from voice_agent.agent.load import load_agent
from voice_agent.audio.convert import count
from voice_agent.audio.live import Backlog
from voice_agent.call.conversation import Conversation
from voice_agent.call.line import Line
from voice_agent.call.speech import Speech
from voice_agent.hearing.ear import Frame
from voice_agent.hearing.recognizer import MAX_SECONDS
from voice_agent.hearing.turns import Timing
from voice_agent.hearing.vad import FRAME
from voice_agent.speaking.cache import PromptCache
from voice_agent.speaking.voice import Voice
from voice_agent.store.schema import requests

CALLER = "+12015550100"
STEP = 0.02
WORDS = ["a latte", "yes", "thanks bye", "no wait", "and a garlic bread", "leave a message", "my tap leaks"]
WORDS += ["ring me on 555 0123", *(f"item {number}" for number in range(40))]
WORDS += ["take a message that the boiler is cold as well"]
AGENT = """
name = "shop"
action = "hooks.py:take"
messages = "hooks.py:take"
hook_seconds = 0.5
slots.drink.values = ["latte", "mocha"]
"""
HOOKS = """
import json, os, pathlib, time
HERE = pathlib.Path(__file__).parent

def take(request):
    with (HERE / "taken.jsonl").open("a") as file:
        print(json.dumps(request), file=file)
    mode = (HERE / "mode").read_text()
    if mode == "raise":
        raise ValueError(request["caller"])
    if mode == "die":
        os._exit(9)
    if mode == "hang":
        time.sleep(1)
    return json.loads(mode)

def free(request):
    taken = (HERE / "taken.jsonl").read_text()
    time.sleep(0.02)
    return [value for value in ("latte", "mocha") if value not in taken]
"""


class Shop:
    def __init__(self, folder, store, text=AGENT):
        self.folder, self.store = folder, store
        (folder / "agent.toml").write_text(text)
        (folder / "hooks.py").write_text(HOOKS)
        self.reset()
        self.agent = load_agent(folder).with_store(store)
        self.ears = Ears()

    def reset(self, answer="true"):
        (self.folder / "taken.jsonl").write_text("")
        self.answer(answer)

    def answer(self, mode):
        (self.folder / "mode").write_text(mode)

    @property
    def taken(self):
        return [json.loads(line) for line in (self.folder / "taken.jsonl").read_text().splitlines()]

    def states(self, call=None):
        return [r.state for r in self.store.requests.find(*([requests.c.call == call] if call else []))]

    def lapse(self):
        """As if every process had been dead for a while."""
        with self.store.engine.begin() as connection:
            connection.execute(requests.update().where(requests.c.until.is_not(None)).values(until=1))


def order(call="c1", kind="action", **values):
    return Errand(kind, {"call": call, "caller": CALLER, "values": values or {"drink": "latte"}})


class Beep(Voice):
    name = "beep"

    def stream(self, text):
        yield np.full(count(0.1), 0.5, np.float32)


class Ears:
    def __init__(self):
        self.seconds, self.broken = 0, False
        self._parse = functools.cache(lambda language, *asked: language.parse(*asked, date(2027, 1, 1)))

    def recognize(self, audio, language, listening, today):
        assert len(audio) <= count(MAX_SECONDS) and not self.broken
        self.seconds += len(audio) / count(1)
        levels = dict.fromkeys(round(level * 100) for level in audio[::160].tolist() if level)
        return self._parse(language, " ".join(WORDS[level - 1] for level in levels), listening)


class LevelEar:
    def __init__(self):
        self._near = Backlog()

    def take(self, near, far):
        self._near.push(near)

    def hear(self):
        if len(self._near) >= FRAME:
            samples = self._near.pull(FRAME)
            return Frame(samples, bool(samples.any()))
        return None


class SlowSpeech(Speech):
    """Its work is done when the test says so."""

    def submit(self, work, **_):
        self.queue.append((future := Future(), work))
        return future

    def work(self):
        future, work = self.queue.popleft()
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(work())
            except AssertionError as error:
                future.set_exception(error)


PROMPTS = PromptCache(Beep(), disk_bytes=0)


def steps(*script):
    """From pairs of words, or None for silence, and seconds."""
    return [words for words, seconds in script for _ in range(round(seconds / STEP))]


class Caller:
    def __init__(self, shop, busy=lambda: False, agent=None, **timing):
        self.events, self._busy = [], busy
        self.speech = SlowSpeech(shop.ears, PROMPTS)
        self.speech.queue = deque()
        self.call = Conversation(agent or shop.agent, seed=0, caller=CALLER, emit=self.events.append)
        self.id = self.call.context.id
        self.line = Line(self.call, self.speech, echo=False, timing=Timing(**timing))
        self.line.ear = LevelEar()

    def step(self, words=None):
        level = (WORDS.index(words) + 1) / 100 if words else 0
        self.line.exchange(np.full(count(STEP), level, np.float32))
        while self.speech.queue and not self._busy():
            self.speech.work()

    def run(self, *script):
        for words in steps(*script):
            self.step(words)
        return self

    def begin(self, words):
        """Up to the end of the reply to these words."""
        for said in (None, words):
            self.run((said, 0.2))
            while not self.line.idle:
                self.step()
        return self.run((None, 0.4))

    def hang_up(self, reason="hang-up"):
        self.line.drop(reason)
        for _ in itertools.takewhile(lambda _: not self.line.closed, range(200)):
            self.step()
        assert self.line.closed and self.events[-1].event == "ended"
        return self.events[-1]
