"""From the end of the caller's speech to the first sound of the reply, on `serve` and on Pipecat.

Both are phoned through a Twilio media stream on loopback, with real people's speech in real time.
"""

import argparse
import asyncio
import itertools
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks.load import fresh_node, hear_out, reply_wait, turns_of, twilio_of
from benchmarks.load_callers import Clip, clip_of
from benchmarks.nodes import Node
from benchmarks.peer import pipecat
from benchmarks.phones import TwilioExchange
from benchmarks.speech_ends import Spoken, answers, orders, spoken
from voice_agent.call.single_turns import TurnLine
from voice_agent.channels.websocket import running
from voice_agent.files import read_lines
from voice_agent.hearing.whisper import DEFAULT_MODEL

YES_NO, DIRECT, OPEN = "yes or no", "direct answer", "order"
LINES = 3
"""Calls to our node at once, to save time. Pipecat has one."""

_numbers = map(str, itertools.count(1))


class Script(NamedTuple):
    """One call. Its second turn is timed only if the agent asked the question that it answers."""

    opening: Clip
    answer: Clip
    kind: str


def from_calls(data: Path, slot: str) -> list[Spoken]:
    turns = read_lines(data / "telephone" / "turns.jsonl", TurnLine)
    return [spoken(data / "telephone" / turn.audio, turn.expect) for turn in turns if turn.asked == (slot,)]


async def ours(node: Node, scripts: Sequence[Script]) -> dict[str, list[float]]:
    exchange, waits = twilio_of(node), defaultdict(list)

    async def line(delay: float, waiting: Iterator[Script]) -> None:
        await asyncio.sleep(delay)
        for script, number in zip(waiting, _numbers, strict=False):
            async with exchange.dial(number) as phone:
                await hear_out(phone, greeted=True)
                wait = await reply_wait(phone, script.opening)
                if script.kind == YES_NO:
                    waits[OPEN].append(wait)
                await hear_out(phone)
                listening = turns_of(node.store, number)[-1].listening
                if listening.yes_no if script.kind == YES_NO else listening.asked == ("place",):
                    waits[script.kind].append(await reply_wait(phone, script.answer))
                    await hear_out(phone)

    async with running(exchange.run()):
        waiting = iter(scripts)
        await asyncio.gather(*(line(2.5 * n, waiting) for n in range(LINES)))
    return waits


async def theirs(url: str, turns: dict[str, list[Clip]]) -> dict[str, list[float]]:
    exchange, waits = TwilioExchange(url), defaultdict(list)
    async with running(exchange.run()), exchange.dial("1") as phone:
        for _ in range(2):  # It loads its models at the first call.
            if np.isfinite(await reply_wait(phone, turns[OPEN][0])):
                break
        for kind, clips in turns.items():
            for clip in clips:
                await hear_out(phone)
                waits[kind].append(await reply_wait(phone, clip))
    return waits


def print_rows(system: str, waits: dict[str, list[float]]) -> None:
    for kind, seconds in waits.items():
        figures = np.quantile(seconds, [0.5, 0.95], method="higher")
        cells = ["no reply" if np.isinf(each) else f"{1000 * each:.0f} ms" for each in figures]
        print(f"| {system} | {kind} | {len(seconds)} | {' | '.join(cells)} |", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--turns", type=int, default=24, help="of each kind")
    parser.add_argument("--peer-turns", type=int, default=8, help="the first of those; 0 skips Pipecat")
    parser.add_argument("--peer-defaults", action="store_true", help="also run Pipecat untuned")
    parser.add_argument("--model", default=DEFAULT_MODEL, help="the Whisper model of both")
    options = parser.parse_args()
    data, shuffle = options.data.resolve(), np.random.default_rng(0).permutation
    speech = {YES_NO: answers(data, options.turns), OPEN: orders(data, options.turns)}
    speech[DIRECT] = from_calls(data, "place")
    turns = {
        kind: [clip_of(said[n].audio, said[n].end) for n in shuffle(len(said))[: options.turns]]
        for kind, said in speech.items()
    }
    mode = from_calls(data, "mode")[0]
    scripts = {
        "coffee": [Script(*pair, YES_NO) for pair in zip(turns[OPEN], turns[YES_NO], strict=True)],
        data / "telephone" / "agent.toml": [
            Script(clip_of(mode.audio, mode.end), place, DIRECT) for place in turns[DIRECT]
        ],
    }
    print("| system | turn | turns | median | 95th percentile |\n|---|---|---|---|---|", flush=True)
    for agent, calls in scripts.items():
        with fresh_node(agent, LINES, options.model) as node:
            print_rows("ours, from an empty prompt cache", asyncio.run(ours(node, calls)))
    few = {kind: clips[: options.peer_turns] for kind, clips in turns.items()}
    for tuned in ((True, False) if options.peer_defaults else (True,)) if options.peer_turns else ():
        with pipecat(tuned=tuned, whisper=options.model) as peer:
            waits = asyncio.run(theirs(f"{peer.url}/twilio", few))
        print_rows(f"Pipecat, {'tuned' if tuned else 'defaults'}", waits)


if __name__ == "__main__":
    main()
