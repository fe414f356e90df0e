"""Start-up time, memory, the speed of replay, and what each extra line costs."""

import argparse
import tempfile
import time
from itertools import cycle, islice
from math import ceil
from pathlib import Path
from statistics import median

import numpy as np
import psutil

from benchmarks.command import run
from voice_agent.agent.load import load_agent
from voice_agent.audio.convert import PHONE_RATE, count, resample
from voice_agent.audio.files import read_audio, write_audio
from voice_agent.call.conversation import Conversation
from voice_agent.call.line import Line
from voice_agent.call.speech import Speech
from voice_agent.channels.demo import FOLDER
from voice_agent.events import RATE
from voice_agent.hearing.recognizer import load_recognizer
from voice_agent.speaking.cache import PromptCache
from voice_agent.speaking.load import load_voice
from voice_agent.store.recording import read_recording

LINES = 50
TURN_SECONDS = 10.5
"""Ten minutes of these stay within a call's limit of 60 turns."""


def undecided_caller(path: Path, minutes: int) -> None:
    """Someone who keeps changing their mind, so that the call lasts as long as the recording."""
    voice = load_voice("piper", "en_US-john-medium")
    # Whoever said the very same each time would be taken for a recording.
    towns = islice(cycle(load_agent().values["location"]), ceil(30 * minutes / TURN_SECONDS))
    turns = [
        words for town in towns for words in (f"Maybe something in {town} would be nice.", "Start over.")
    ]
    said = [np.pad(each, (count(TURN_SECONDS) - len(each), 0)) for each in map(voice.speak, turns)]
    write_audio(path, np.concatenate(said)[: count(60 * minutes)])


def lines() -> tuple[float, float]:
    """Megabytes a line, and CPU seconds for 20 ms of its audio, apart from recognition and synthesis."""
    agent, speech = load_agent(), Speech(load_recognizer(), PromptCache(load_voice()))
    audio = resample(np.pad(read_audio(FOLDER / "request.ogg"), (count(3), count(2))), RATE, PHONE_RATE)
    blocks = audio[: len(audio) // 160 * 160].reshape(-1, 160)

    def hold(number: int) -> tuple[list[Line], list[float]]:
        held, times = [Line(Conversation(agent, seed=0), speech, rate=PHONE_RATE) for _ in range(number)], []
        for block in blocks:
            began = time.process_time()
            for line in held:
                line.exchange(block)
            times.append((time.process_time() - began) / number)
        return held, times

    hold(2)
    before = psutil.Process().memory_info().rss
    held, times = hold(LINES)
    megabytes = (psutil.Process().memory_info().rss - before) / len(held) / 1e6
    return megabytes, float(np.mean([seconds for seconds in times if seconds < 0.002]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="not used")
    parser.parse_args()
    print("| measure | figure |\n|---|---|")
    print(f"| `--help`, median of 9 | {median(run('--help').seconds for _ in range(9)):.2f} s |")
    demos = [run("demo", "--json") for _ in range(4)][1:]
    print(f"| command to greeting (`demo`), median of 3 | {median(r.first_line for r in demos):.2f} s |")
    print(f"| peak memory of one call | {max(r.megabytes for r in demos):.0f} MB |", flush=True)
    with tempfile.TemporaryDirectory() as folder:
        for minutes in 1, 10:
            side, call = Path(folder, f"{minutes}.flac"), Path(folder, str(minutes))
            undecided_caller(side, minutes)
            for kind, arguments in ("caller's side", [side, "--record", call]), ("recorded call", [call]):
                done = run("replay", *arguments, "--json", "--seed", 0)
                assert read_recording(call).events[-1].sample >= count(60 * minutes), "the call ended early"
                turns = done.lines - 1
                figure = f"{60 * minutes / done.seconds:.0f} times real time, {done.megabytes:.0f} MB"
                print(f"| replay of a {kind}, {minutes} min, {turns} turns | {figure} |", flush=True)
    megabytes, seconds = lines()
    print(
        f"| each of {LINES} lines at 8 kHz | {megabytes:.2f} MB, {1e6 * seconds:.0f} µs for 20 ms of audio |"
    )


if __name__ == "__main__":
    main()
