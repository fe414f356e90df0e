"""Whether speed is bought by cutting people off, and barge-in and echo. Real recordings, virtual time."""

import argparse
import itertools
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import numpy as np
from rich.console import Console
from rich.progress import track
from scipy.signal import fftconvolve

from benchmarks.recorded import Part
from benchmarks.speech_ends import MARGIN, Spoken, answers, orders
from voice_agent.acts import Heard, Listening
from voice_agent.agent.load import load_agent
from voice_agent.audio.convert import Samples, count, silence
from voice_agent.call.conversation import Conversation
from voice_agent.call.line import Line
from voice_agent.call.single_turns import hear
from voice_agent.call.speech import Speech
from voice_agent.events import RATE, Event, TakenBack, counted_turns
from voice_agent.hearing.recognizer import load_recognizer
from voice_agent.hearing.vad import decibels, tail
from voice_agent.speaking.cache import PromptCache
from voice_agent.speaking.load import load_voice

BLOCK = count(0.02)
ECHO_GAIN = 10 ** (-10 / 20)
ROOMS = {"dry": 0, "a third reverberation": 0.05, "four fifths reverberation": 0.15}
"""By share of the echo's energy."""


class Call:
    def __init__(self, agent: object, speech: Speech, echo_path: Samples | None = None) -> None:
        self.events: list[Event] = []
        self.line = Line(Conversation(agent, seed=0, emit=self.events.append), speech)
        self._path = echo_path
        self._returning = silence(BLOCK + (0 if echo_path is None else len(echo_path) - 1))

    def send(self, audio: Samples) -> Samples:
        out = []
        for block in np.pad(audio, (0, -len(audio) % BLOCK)).reshape(-1, BLOCK):
            out.append(self.line.exchange(block + self._returning[:BLOCK]))
            if self._path is not None:
                self._returning = np.pad(self._returning[BLOCK:], (0, BLOCK)) + fftconvolve(
                    out[-1], self._path
                )
        return np.concatenate(out)

    def listen(self) -> None:
        while not (self.line.idle or self.line.ended):
            self.send(silence(BLOCK))


def right(heard: object, turn: Spoken) -> bool:
    return isinstance(heard, Heard) and {slot: g.value for slot, g in heard.slots.items()} == turn.expect


def with_pause(turn: Spoken) -> Spoken:
    """With a second of silence at the quietest place in its middle third."""
    third = len(turn.audio) // 3
    cut = min(range(third, 2 * third, 160), key=lambda at: decibels(turn.audio[at - 400 : at + 400]))
    return Spoken(turn.name, np.insert(turn.audio, cut, silence(RATE)), turn.expect)


def whole_calls(speech: Speech, name: str, turns: list[Spoken]) -> str:
    """An order loses words if the turn that counts ends before its speech does, or is not the only one."""
    agent, alone, in_call, lost, early = load_agent("coffee").rehearsal(), 0, 0, 0, 0
    for turn in track(turns, name, console=Console(stderr=True), transient=True):
        alone += right(hear(speech.recognizer, agent, turn.audio, Listening(), date.today()), turn)
        call = Call(agent, speech)
        call.listen()
        end = call.line.loop.now + turn.end
        call.send(np.pad(turn.audio, (0, RATE)))
        heard = counted_turns(call.events)[1:]
        in_call += bool(heard) and right(heard[0].given, turn)
        lost += len(heard) != 1 or heard[0].speech[1] + tail(*heard[0].speech) < end - count(0.15)
        early += any(isinstance(event, TakenBack) for event in call.events)
    shares = [f"{number / len(turns):.1%}" for number in (alone, in_call, early, lost)]
    return f"| {name} | {len(turns)} | {' | '.join(shares)} |"


def echo_paths(rng: np.random.Generator) -> Iterator[Samples]:
    """At -10 dB and 20 to 300 ms late. Each of `ROOMS` in turn."""
    while True:
        for reverberation in ROOMS.values():
            path = rng.normal(0, 1, count(0.15)) * reverberation * np.exp(-np.arange(count(0.15)) / 400)
            path[0] = 1
            yield np.pad(path * ECHO_GAIN / np.linalg.norm(path), (count(rng.uniform(0.02, 0.3)), 0))


def barge_in(speech: Speech, name: str, turns: list[Spoken], paths: Iterator[Samples | None]) -> str:
    agent, stops = load_agent("coffee").rehearsal(), []
    for turn in track(turns, name, console=Console(stderr=True), transient=True):
        call = Call(agent, speech, next(paths))
        call.send(silence(count(0.6)))
        for sent in range(0, len(turn.audio), BLOCK):
            call.send(turn.audio[sent : sent + BLOCK])
            if not call.line.speaking:
                break
        stops.append(1000 * (sent + BLOCK - MARGIN) / RATE)
    median, late = np.percentile(stops, [50, 95])
    timely = np.mean([0 <= stop <= 200 for stop in stops])  # A stop before the speech is not the caller's.
    return f"| {name} | {len(turns)} | {median:.0f} ms | {late:.0f} ms | {timely:.1%} |"


def own_echo(speech: Speech, calls: int) -> Iterator[str]:
    """Nobody speaks for 20 s, so the agent names values. Its side must be that of a line with no echo."""
    agent, nothing, paths = load_agent(), silence(count(20)), echo_paths(np.random.default_rng(1))
    Call(agent, speech).send(silence(count(35)))  # Once cached, a sentence always has the same samples.
    clean = Call(agent, speech).send(nothing)
    stopped, answered = np.zeros((2, len(ROOMS)), int)
    for number in range(calls * len(ROOMS)):
        call = Call(agent, speech, next(paths))
        stopped[number % len(ROOMS)] += not np.array_equal(call.send(nothing), clean)
        answered[number % len(ROOMS)] += any(isinstance(t.given, Heard) for t in counted_turns(call.events))
    for row in zip(ROOMS, [calls] * len(ROOMS), stopped, answered, strict=True):
        yield f"| {' | '.join(map(str, row))} |"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--most", type=int, default=1000, help="recordings in each row")
    parser.add_argument("--development", action="store_true", help="use the orders that are not held out")
    options = parser.parse_args()
    speech = Speech(load_recognizer(), PromptCache(load_voice(), disk_bytes=0))
    part = Part(options.data, not options.development, Path())
    clean = [turn for turn in orders(options.data) if part.has(turn.name)][: options.most]
    noisy = [Spoken(t.name, part.noisy(t.audio, "kitchen.flac", 12, t.name), t.expect) for t in clean]
    words, paths = answers(options.data, min(100, options.most)), echo_paths(np.random.default_rng(0))

    print("| orders | number | right in `understand` | right in a call | reply taken back | lost words |")
    print("|---|---|---|---|---|---|")
    for name, turns in (
        ("clean", clean),
        ("kitchen, 12 dB", noisy),
        ("1 s pause added", list(map(with_pause, clean))),
    ):
        print(whole_calls(speech, name, turns), flush=True)
    print("\n| over a prompt | number | median to stop | 95th percentile | within 200 ms |")
    print("|---|---|---|---|---|")
    for name, turns in ("orders", clean), ("yes and no", words):
        print(barge_in(speech, name, turns, itertools.repeat(None)))
        print(barge_in(speech, f"{name}, with echo", turns, paths), flush=True)
    print("\n| the agent's own echo | calls | stopped a prompt | made a turn |\n|---|---|---|---|")
    print(*own_echo(speech, min(12, options.most)), sep="\n")


if __name__ == "__main__":
    main()
