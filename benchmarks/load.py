"""Keeps a number of lines busy with simulated callers, who speak in real time."""

import asyncio
import contextlib
import itertools
import math
import random
import shutil
import tempfile
import time
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from pathlib import Path

import psutil

from benchmarks.load_callers import Callers, Clip, Errand
from benchmarks.nodes import Node
from benchmarks.phones import Exchange, Phone, TwilioExchange
from voice_agent.channels import twilio_codec
from voice_agent.channels.twilio_tickets import Tickets
from voice_agent.channels.websocket import running
from voice_agent.events import Turn, counted_turns
from voice_agent.models import cache_folder
from voice_agent.store.calls import Store
from voice_agent.store.schema import calls

TURN_SECONDS = 7.0
"""Each line speaks this often, or as soon after that as the agent has had its say."""
REDIAL_SECONDS = 3.0
OVER_SECONDS = 0.6
"""Silence after which a caller takes the agent to have finished."""
GIVE_UP_SECONDS = 8.0
MOST_TURNS = 16


@dataclass
class Load:
    """The figures cover only the time for which all lines were busy."""

    exchange: Exchange
    callers: Callers
    store: Store | None
    """Tells a caller what the agent asked. Without it, callers go by a script."""
    process: psutil.Process
    lines: int
    seconds: float
    waits: list[float] = field(default_factory=list)
    opened: list[bool] = field(default_factory=list)
    """For each wait, whether it followed the caller's opening words."""
    gaps: int = 0
    refused: int = 0
    cores: dict[str, float] = field(default_factory=dict)
    megabytes: float = 0.0
    openings: list[tuple[Errand, Turn]] = field(default_factory=list)
    completed: list[bool] = field(default_factory=list)
    """For each call that came to its end."""

    async def run(self) -> None:
        self._errands = enumerate(itertools.cycle(self.callers.errands))
        self._ramp = min(
            self.callers.call_seconds, self.lines
        )  # Lines are then at different points of a call.
        self._from = time.time() + self._ramp
        self._until = self._from + self.seconds
        async with running(self.exchange.run()):
            lines = [asyncio.create_task(self._line(random.Random(n), n)) for n in range(self.lines)]
            await asyncio.sleep(self._ramp)
            before = self._cpu()
            await asyncio.sleep(self.seconds)
            self.cores = {
                name: (used - before.get(name, 0)) / self.seconds for name, used in self._cpu().items()
            }
            self.megabytes = await asyncio.to_thread(megabytes, self.process)
            await asyncio.gather(*lines)

    async def _line(self, rng: random.Random, line: int) -> None:
        await asyncio.sleep(self._ramp * line / self.lines)
        due = time.time() + rng.uniform(0, TURN_SECONDS)
        while time.time() < self._until:
            number, errand = next(self._errands)
            try:
                async with self.exchange.dial(str(number)) as phone:
                    due = await self._call(phone, str(number), errand, rng, due)
                    self.gaps += phone.gaps
            except ConnectionError:
                self.refused += 1
                await asyncio.sleep(REDIAL_SECONDS)

    async def _call(self, phone: Phone, number: str, errand: Errand, rng: random.Random, due: float) -> float:
        clip: Clip | None = errand.opening
        query = None
        for turn in range(MOST_TURNS):
            await hear_out(phone, greeted=self.store is not None)
            if turn and self.store:
                turns = turns_of(self.store, number)
                query = next((each.query for each in turns if each.query), None)
                self.openings += [(errand, turns[1])] if turn == 1 and turns[1:] else []
                clip = self.callers.answer(errand, turns[-1], query is not None, rng)
            elif turn:
                clip = rng.choice(self.callers.errands).opening
            # Much longer, and the agent would ask whether anyone is there.
            await _wait(phone, lambda due=due: time.time() > due, 4.5)
            if clip is None or phone.closed:
                break
            if time.time() > self._until:
                return due
            due = max(due, time.time() - TURN_SECONDS) + rng.uniform(0.8, 1.2) * TURN_SECONDS
            await self._say(phone, clip, opening=not turn)
        self.completed.append(self.callers.served(errand, query))
        return due

    async def _say(self, phone: Phone, clip: Clip, opening: bool) -> None:
        counts = self._from < time.time() + clip.end < self._until
        wait = await reply_wait(phone, clip)
        if counts:
            self.waits.append(wait)
            self.opened.append(opening)

    def _cpu(self) -> dict[str, float]:
        processes = {"callers": [psutil.Process()], "main": [self.process]}
        processes |= {f"child {n}": [child] for n, child in enumerate(self.process.children())}
        return {name: sum(sum(p.cpu_times()[:2]) for p in group) for name, group in processes.items()}


@contextlib.contextmanager
def fresh_node(
    agent: str | Path, lines: int, model: str | None, prompts: Path | None = None
) -> Iterator[Node]:
    """It shares the models. Its prompt cache is empty, or a copy, so that one run does not warm the next."""
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for entry in cache_folder().iterdir():
            if entry.name != "prompts":
                (folder / entry.name).symlink_to(entry)
        if prompts:
            shutil.copytree(prompts, folder / "prompts")
        env = {"VOICE_AGENT_CACHE": name, "TWILIO_AUTH_TOKEN": "token"}
        options = ["--agent", agent, "--max-calls", lines + 5, "--public-url", "https://agent.example"]
        with Node(folder / "data", *options, *(["--model", model] if model else []), env=env) as node:
            yield node


def twilio_of(node: Node) -> TwilioExchange:
    signature = twilio_codec.signature("token", "wss://agent.example/twilio/stream")
    url = node.url.replace("http", "ws") + "/twilio/stream"
    return TwilioExchange(url, {"X-Twilio-Signature": signature}, Tickets(node.store, "token").issue)


def turns_of(store: Store, number: str) -> list[Turn]:
    return counted_turns(store.events(store.find(calls.c.caller == number)[0].id))


async def hear_out(phone: Phone, greeted: bool = False) -> None:
    """Until the agent has had its say. If the caller is to be `greeted`, it has some."""
    await _wait(phone, lambda: bool(phone.onsets) or not greeted, GIVE_UP_SECONDS)
    await _wait(phone, lambda: time.time() > phone.last_sound + OVER_SECONDS, 60)


async def reply_wait(phone: Phone, clip: Clip) -> float:
    """Says the clip, and gives the seconds from its end to the reply."""
    end = await phone.say(clip.mu_law) + clip.end
    await asyncio.sleep(end - time.time())
    # A reply to a pause in the speech has stopped by then, and does not count.
    await _wait(phone, lambda: phone.last_sound > end + 0.25, GIVE_UP_SECONDS)
    if phone.last_sound <= end + 0.25:
        return math.inf
    return max(0.0, next((onset for onset in phone.onsets if onset > end - 0.1), end) - end)


def megabytes(process: psutil.Process) -> float:
    return sum(each.memory_info().rss for each in [process, *process.children()]) / 1e6


async def _wait(phone: Phone, condition: Callable[[], bool], seconds: float) -> None:
    deadline = time.time() + seconds
    while not (condition() or phone.closed or time.time() > deadline):
        await asyncio.sleep(0.1)
