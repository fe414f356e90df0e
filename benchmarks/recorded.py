"""Real people's utterances for the accuracy benchmark, in a development part and a held-out part."""

import functools
import itertools
import json
import zlib
from collections.abc import Iterator
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from voice_agent.acts import Listening
from voice_agent.audio.convert import Samples, count, resample
from voice_agent.audio.files import read_audio
from voice_agent.audio.noise import add_noise, phone_line
from voice_agent.call.single_turns import TurnLine
from voice_agent.events import RATE
from voice_agent.files import read_lines
from voice_agent.hearing import spellings

SNRS = (6, 9, 12, 15, 18, 21, 24)
DIGITS = ("zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine")
RARE = 1e-5
"""The share of people below which a name is rare."""
HELD_OUT_DIGIT_SPEAKER = "nicolas"
NOISES = ("kitchen.flac", "coffee-shop.ogg", "city.ogg")


@dataclass(frozen=True)
class Case:
    group: str
    source: str
    agent: str
    """A shipped agent's name, or a file."""
    listening: Listening
    expect: dict[str, str]
    audio: Samples


def seed(key: str) -> int:
    return zlib.crc32(key.encode())


def write_agent(folder: Path, name: str, **slot: object) -> str:
    """An agent with one slot, named like itself."""
    lines = [f'name = "{name}"', f"[slots.{name}]", *(f"{k} = {json.dumps(v)}" for k, v in slot.items())]
    path = folder / f"{name}.toml"
    path.write_text("\n".join(lines) + "\n")
    return str(path)


@dataclass(frozen=True)
class Part:
    data: Path
    held_out: bool
    folder: Path
    """For the agents that are made up here."""

    def has(self, key: str) -> bool:
        return seed(key) // 7 % 2 == self.held_out

    def noise(self, name: str) -> Samples:
        """Each part has its own half."""
        return np.array_split(_noise(self.data / "noise" / name), 2)[self.held_out]

    def noisy(self, speech: Samples, noise: str, snr: int, key: str) -> Samples:
        return add_noise(speech, self.noise(noise), snr, np.random.default_rng([seed(key), snr + 100]))

    def hard(self, speech: Samples, key: str, snrs: tuple[int, ...]) -> Samples:
        """Over a phone line, in one of the noises."""
        pick = seed(f"hard {key}")
        return phone_line(self.noisy(speech, NOISES[pick % 3], snrs[pick // 3 % len(snrs)], key))


_noise = functools.cache(read_audio)


def coffee(part: Part) -> Iterator[Case]:
    """The speakers are not known, so the orders are split by name."""
    for turn in read_lines(part.data / "coffee" / "turns.jsonl", TurnLine):
        if part.has(name := turn.audio.name):
            speech = read_audio(part.data / "coffee" / turn.audio)
            versions = {f"kitchen {snr}": part.noisy(speech, NOISES[0], snr, name) for snr in SNRS}
            versions["phone"] = phone_line(versions["kitchen 12"])
            versions["phone, coffee shop"] = phone_line(part.noisy(speech, NOISES[1], 12, name))
            versions["hard orders"] = part.hard(speech, name, (0, 3, 6))
            for group, audio in versions.items():
                yield Case(group, name, "coffee", Listening(), turn.expect, audio)


def yes_no(part: Part) -> Iterator[Case]:
    for path in sorted((part.data / "yes-no").glob("*/*.flac")):
        kind, speaker = path.parent.name, path.stem.split("_nohash")[0].split("_")[-1]
        if part.has(speaker):
            expect = {"answer": kind} if kind in ("yes", "no") else {}
            source, speech = f"{kind}/{path.name}", read_audio(path)
            case = functools.partial(Case, source=source, agent="njfun", listening=Listening(yes_no=True))
            yield case("yes/no" if expect else "not yes/no", expect=expect, audio=phone_line(speech))
            yield case("hard yes/no", expect=expect, audio=part.hard(speech, source, (6, 12, 18)))


def babble(part: Part) -> Iterator[Case]:
    """Other people talking, at a yes/no question. Stretches that start in one second count as one trial."""
    noise = part.noise(NOISES[1])
    for start, length in itertools.product(range(0, len(noise) - count(1), count(0.25)), (0.6, 1)):
        audio = phone_line(noise[start : start + count(length)])
        yield Case("babble", f"babble {start // count(1)}", "njfun", Listening(yes_no=True), {}, audio)


def digits(part: Part) -> Iterator[Case]:
    typed = write_agent(part.folder, "digit", type="digits", length=1)
    for path in sorted((part.data / "yes-no" / "other").iterdir()):
        word, speaker = path.name.split("_")[:2]
        if part.has(speaker):
            group, expect = (
                ("digits, many speakers", {"digit": str(DIGITS.index(word))})
                if word in DIGITS
                else ("not digits", {})
            )
            speech = read_audio(path)
            case = Case(group, path.name, typed, Listening(("digit",)), expect, phone_line(speech))
            yield from (case, *_altered(part, case, speech))
    listed = write_agent(part.folder, "numeral", values=DIGITS)
    for path in sorted((part.data / "digits").glob("*_*")):
        digit, speaker, _ = path.stem.split("_")
        if (speaker == HELD_OUT_DIGIT_SPEAKER) == part.held_out:
            speech, word = read_audio(path), {"numeral": DIGITS[int(digit)]}
            case = Case("digits, typed", path.name, typed, Listening(("digit",)), {"digit": digit}, speech)
            yield from (case, *_altered(part, case, speech))
            yield Case("digits, listed", path.name, listed, Listening(("numeral",)), word, speech)
            hard = part.hard(speech, path.name, (6, 12, 18))
            yield Case("hard digits", path.name, listed, Listening(("numeral",)), word, hard)


def _altered(part: Part, case: Case, speech: Samples) -> Iterator[Case]:
    """At another speed and in noise. The development part alone has too few wrong digits to learn from."""
    if not part.held_out:
        faster = resample(speech, round(RATE * (0.85, 1.15, 1.25)[seed(case.source) % 3]))
        yield replace(case, group=f"altered {case.group}", audio=part.hard(faster, case.source, (12, 18, 24)))


DICTATION_AGENT = """name = "dictation"
slots = { spelled.type = "spelled", digits.type = "digits", born.type = "date" }
"""


def dictation(part: Part) -> Iterator[Case]:
    """The speakers are not known, so the recordings are split by name."""
    agent = part.folder / "dictation.toml"
    agent.write_text(DICTATION_AGENT)
    for turn in read_lines(part.data / "dictation" / "turns.jsonl", TurnLine):
        if part.has(name := turn.audio.name):
            speech, listening = read_audio(part.data / "dictation" / turn.audio), Listening(turn.asked)
            [(slot, value)] = turn.expect.items()
            rare = slot == "spelled" and spellings.share(value.lower()) < RARE
            group = f"dictated, {slot}, rare" if rare else f"dictated, {slot}"
            case = Case(group, name, str(agent), listening, turn.expect, phone_line(speech))
            yield from (case, *_altered(part, case, speech))


def telephone(part: Part) -> Iterator[Case]:
    """Answers from real calls, split by call."""
    folder = part.data / "telephone"
    for turn in map(json.loads, (folder / "turns.jsonl").read_text().splitlines()):
        if part.has(turn["group"]):
            listening = Listening(tuple(turn["asked"]), yes_no="answer" in turn["expect"])
            speech, agent = read_audio(folder / turn["audio"]), str(folder / "agent.toml")
            yield Case("real calls", turn["audio"], agent, listening, turn["expect"], speech)
