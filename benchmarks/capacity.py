"""How many calls one node holds, over loopback and with the load generator on the same cores."""

import argparse
import asyncio
import contextlib
import functools
import os
import random
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import numpy as np
import psutil
from rich.console import Console
from rich.progress import track

from benchmarks.load import Load, fresh_node, megabytes, twilio_of
from benchmarks.load_callers import Callers, CoffeeCallers, DeskCallers, NjfunCallers
from benchmarks.nodes import Node
from benchmarks.peer import pipecat
from benchmarks.phones import SipExchange, TwilioExchange
from voice_agent.acts import Heard, Listening
from voice_agent.agent.load import load_agent
from voice_agent.audio.convert import PHONE_RATE, from_g711, resample
from voice_agent.call.conversation import Conversation
from voice_agent.call.single_turns import hear
from voice_agent.channels.websocket import running
from voice_agent.hearing.recognizer import load_recognizer
from voice_agent.models import cache_folder
from voice_agent.speaking.cache import PromptCache
from voice_agent.speaking.load import load_voice

RUNS = ("few", "warm", "cold", "hundred", "coffee", "takeaway", "dental", "twilio", "pipecat", "memory")
WARM = ("warm", "coffee", "twilio")
LINES = {"few": 10, "hundred": 100}
EARLIER_CALLS = {"njfun": 1000, "coffee": 100}
"""Typed calls, with goals of their own, whose replies make up a warm prompt cache."""
ERRANDS, DESK_ERRANDS = 160, 100
HEADER = (
    "run", "calls", "turns", "a turn every", "median reply", "95th percentile",
    "median, opening / later", "busy", "late frames",
    "starved frames", "openings right, loaded / alone", "tasks done", "cores", "memory, idle + a call",
)  # fmt: skip

recognizer = functools.cache(load_recognizer)


def earlier_replies(callers: Callers) -> Iterator[str]:
    agent, rng = callers.agent.rehearsal(), random.Random(1)
    for seed in range(EARLIER_CALLS[agent.name]):
        goal, text = callers.earlier_call(rng)
        call, done, given = Conversation(agent, seed=seed, remote=True), False, None
        for _ in range(12):
            call.commit(reply := call.prepare(given))
            yield reply.say
            move, done = reply.move, done or reply.move.query is not None
            if move.final:
                break
            text = callers.words(goal, call, done) if given else text
            given = (
                agent.perform(move.errand)
                if move.errand
                else agent.language.parse(text, move.listening, date.today())
            )


@contextlib.contextmanager
def _cache_at(folder: Path) -> Iterator[None]:
    before = cache_folder()
    os.environ["VOICE_AGENT_CACHE"] = str(folder)
    try:
        yield
    finally:
        os.environ["VOICE_AGENT_CACHE"] = str(before)


def warm_prompts(callers: Callers) -> Path:
    prompts, kept = PromptCache(load_voice()), cache_folder() / "benchmarks" / f"warm-{callers.agent.name}"
    with _cache_at(kept):
        texts = sorted(set(earlier_replies(callers)))
        for text in track(texts, "Warming the prompt cache", console=Console(stderr=True)):
            prompts.warm(text, callers.agent.pronunciations)
    return kept / "prompts"


def ours(run: str, callers: Callers, lines: int, seconds: float, model: str | None) -> list[object]:
    with fresh_node(callers.agent.name, lines, model, warm_prompts(callers) if run in WARM else None) as node:
        process = psutil.Process(node.process.pid)
        idle = megabytes(process)
        load = Load(
            twilio_of(node) if run == "twilio" else SipExchange(node.sip_port),
            callers,
            node.store,
            process,
            lines,
            seconds,
        )
        asyncio.run(load.run())
        starved = node.metric("starved_frames_total")

    def right(heard: object, told: dict[str, str]) -> bool:
        return isinstance(heard, Heard) and {slot: guess.value for slot, guess in heard.slots.items()} == told

    def alone(mu_law: bytes) -> Heard:
        audio = resample(from_g711(mu_law), PHONE_RATE)
        return hear(recognizer(model=model), callers.agent, audio, Listening(), date.today())

    loaded = sum(right(turn.given, errand.told) for errand, turn in load.openings)
    unloaded = sum(right(alone(errand.opening.mu_law), errand.told) for errand, _ in load.openings)
    accuracy = (
        f"{loaded} / {unloaded} of {len(load.openings)}",
        f"{sum(load.completed)} of {len(load.completed)}",
    )
    return row(
        f"{callers.agent.name}, {'twilio' if run == 'twilio' else 'warm' if run in WARM else 'cold'}",
        load,
        idle,
        f"{starved:.0f}",
        *accuracy,
    )


def theirs(callers: Callers, lines: int, seconds: float) -> list[object]:
    with pipecat(tuned=True) as peer:
        url = f"{peer.url}/twilio"
        asyncio.run(
            Load(TwilioExchange(url), callers, None, peer.process, 1, 1).run()
        )  # It loads its models.
        idle = megabytes(peer.process)
        load = Load(TwilioExchange(url), callers, None, peer.process, lines, seconds)
        asyncio.run(load.run())
    return row("Pipecat, tuned", load, idle, "", "", "")


def row(name: str, load: Load, idle: float, *cells: str) -> list[object]:
    waits = [np.quantile(load.waits or [np.inf], share, method="higher") for share in (0.5, 0.95)]
    kinds = [
        [w for w, first in zip(load.waits, load.opened, strict=True) if first == k] for k in (True, False)
    ]
    cores = " + ".join(f"{used:.2f}" for used in load.cores.values() if used >= 0.005)
    return [
        name, load.lines, len(load.waits), f"{load.lines * load.seconds / max(1, len(load.waits)):.1f} s",
        *("no reply" if np.isinf(wait) else f"{1000 * wait:.0f} ms" for wait in waits),
        " / ".join(f"{1000 * np.median(each or [np.nan]):.0f}" for each in kinds), load.refused,
        load.gaps, *cells,
        f"{sum(load.cores.values()):.2f} = {cores}",
        f"{idle:.0f} + {(load.megabytes - idle) / load.lines:.1f} MB",
    ]  # fmt: skip


async def churn(node: Node, callers: Callers, total: int) -> dict[int, float]:
    """Short calls, 40 at once. One in ten is spoken, and all are cut off in mid-reply."""
    exchange, process = SipExchange(node.sip_port), psutil.Process(node.process.pid)
    numbers, memory = iter(range(1, total + 1)), {}

    async def line(delay: float) -> None:
        await asyncio.sleep(delay)
        for number in numbers:
            async with exchange.dial(str(number)) as phone:
                if number % 10 == 0:
                    clip = callers.errands[number // 10 % 20].opening
                    await phone.say(clip.mu_law)
                    await asyncio.sleep(clip.end)
                await asyncio.sleep(0.6)
            if number % (total // 6) == 0:
                memory[number] = megabytes(process)

    async with running(exchange.run()):
        await asyncio.gather(*(line(n / 40) for n in range(40)))
    return memory


def print_row(cells: object) -> None:
    print(f"| {' | '.join(map(str, cells))} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*", help=f"any of {', '.join(RUNS)}; by default all")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--calls", type=int, default=50)
    parser.add_argument("--peer-calls", type=int, default=6)
    parser.add_argument("--seconds", type=float, default=35, help="measured in each run, after a ramp")
    parser.add_argument("--total", type=int, default=3000, help="calls in the memory run")
    parser.add_argument("--model", help="the recognizer's model")
    options = parser.parse_args()
    if unknown := set(options.runs) - set(RUNS):
        parser.error(f"no run is named {min(unknown)}")
    njfun = functools.cache(lambda: NjfunCallers(load_agent("njfun"), ERRANDS))
    print_row(HEADER)
    print_row(["---"] * len(HEADER))
    for run in options.runs or RUNS:
        if run == "pipecat":
            print_row(theirs(njfun(), options.peer_calls, options.seconds))
        elif run == "memory":
            with fresh_node("njfun", 50, options.model) as node:
                memory = asyncio.run(churn(node, njfun(), options.total))
            print()
            for cells in (
                ["calls", *memory],
                ["---"] * (len(memory) + 1),
                ["MB", *map(round, memory.values())],
            ):
                print_row(cells)
        else:
            if run in ("takeaway", "dental"):
                callers = DeskCallers(load_agent(run), min(DESK_ERRANDS, 2 * options.calls))
            else:
                callers = CoffeeCallers(load_agent("coffee"), options.data) if run == "coffee" else njfun()
            print_row(ours(run, callers, LINES.get(run, options.calls), options.seconds, options.model))


if __name__ == "__main__":
    main()
