"""Names, numbers and codes over a phone line: how many are right within three of the caller's turns.

The first spelling or number is a real person's. The rest of the caller is simulated: they hear every sign
that is read back, but not the difference between names that sound the same. Their yeses, noes and keys are
never mistaken. Asked again, they are the same recording at another speed, in noise. Names that are said,
codes, corrections and spellings in words are synthesized.
"""

import argparse
import functools
import random
import re
import tempfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import numpy as np
from piper.phonemize_espeak import EspeakPhonemizer

from benchmarks.recorded import Part, seed
from voice_agent.acts import Heard, Input, Keys
from voice_agent.agent.load import Agent, load_agent
from voice_agent.audio.convert import Samples, resample
from voice_agent.audio.files import read_audio
from voice_agent.audio.noise import phone_line
from voice_agent.call.conversation import Conversation
from voice_agent.call.single_turns import TurnLine, hear
from voice_agent.events import RATE
from voice_agent.files import read_lines
from voice_agent.hearing.recognizer import Recognizer, load_recognizer
from voice_agent.simulation.sound import VOICES as PIPERS
from voice_agent.simulation.voices import voice_named
from voice_agent.slots.amending import changes
from voice_agent.slots.doubts import spell_out

MOST_TURNS = 14
CODES = 90
VOICES = (*PIPERS, "piper:en_US-ljspeech-medium", "flite:slt", "flite:rms", "flite:awb")
SLOTS = {
    "surname": "type = 'spelled'",
    "name": "type = 'name'",
    "digits": "type = 'digits'",
    "code": "type = 'code'\npattern = 'AA9999'",
}
phonemes = functools.cache(functools.partial(EspeakPhonemizer().phonemize, "en-us"))


@dataclass(frozen=True)
class Caller:
    slot: str
    value: str
    recording: Samples | None
    part: Part

    def says(self, text: str) -> Samples:
        return voice_named(VOICES[seed(self.value) % len(VOICES)]).speak(text)

    def dictates(self, times: int, in_words: bool) -> Samples:
        speech = self.recording
        if in_words or speech is None:
            speech = self.says(spell_out(self.value, in_words) + ".")
        if not times:
            return speech
        faster = resample(speech, round(RATE * (0.93, 1.07)[times % 2]))
        return self.part.noisy(faster, "kitchen.flac", 24, f"{self.value} {times}")

    def refuses(self, held: str) -> Input | Samples:
        """A fault in the last two digits is put right on the spot."""
        wrong = [place for place, _, _ in changes(held, self.value)]
        if len(held) == len(self.value) > 4 and wrong[0] >= len(held) - 2 and self.value[-2:].isdecimal():
            return self.says(f"No, it ends in {' '.join(self.value[-2:])}.")
        return Heard(answer="no")


def callers(part: Part, code: Agent) -> Iterator[Caller]:
    for turn in read_lines(part.data / "dictation" / "turns.jsonl", TurnLine):
        if part.has(turn.audio.name) and (asked := turn.asked[0]) != "born":
            recording = read_audio(part.data / "dictation" / turn.audio)
            for slot in ("surname", "name") if asked == "spelled" else ("digits",):
                yield Caller(slot, turn.expect[asked], recording, part)
    for value in code.language.slots["code"].kind.made_up(date.min, random.Random(part.held_out))[:CODES]:
        yield Caller("code", value, None, part)


def hold(caller: Caller, agent: Agent, recognizer: Recognizer) -> tuple[Conversation, int]:
    """The call up to the yes to its read-back, and the caller's turns before the value last changed."""
    call, given, dictated, settled = Conversation(agent, seed=0), None, 0, 0
    for turns in range(MOST_TURNS):
        if isinstance(given, np.ndarray):
            given = hear(recognizer, agent, phone_line(given), call.listening, date.today())
        before = call.belief
        call.commit(reply := call.prepare(given))
        settled = turns if call.belief != before else settled
        kinds, held = [act.kind for act in reply.move.acts], call.belief.get(caller.slot, "")
        by_ear = caller.slot == "name" and "spelled_as" not in kinds
        right = phonemes(held) == phonemes(caller.value) if by_ear else held == caller.value
        match kinds[-1:]:
            case ["order"] if right or not call.listening.confirming:
                break
            case ["confirm" | "order"]:
                given = Heard(answer="yes") if right else caller.refuses(held)
            case ["is_sign"]:
                given = Heard(answer="yes" if held == caller.value else "no")
            case ["what_to_change"]:
                given = Heard(command=f"change:{caller.slot}")
            case ["letters_first"]:
                given = caller.says(spell_out(re.sub(r"\d", "", caller.value), in_words=True) + ".")
            case ["keypad" | "key_rest"]:
                given = Keys(re.sub(r"\D", "", caller.value))
            case ["request"] if caller.slot == "name":
                given = caller.says(f"It's {caller.value}.")
            case ["request" | "spell" | "spell_last" | "go_on"]:
                given, dictated = caller.dictates(dictated, "spelling_help" in kinds), dictated + 1
            case _:
                break
    return call, settled


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--development", action="store_true", help="use the tuning part, and show its faults")
    options = parser.parse_args()
    recognizer, counts = load_recognizer(), dict[str, Counter[str]]()
    with tempfile.TemporaryDirectory() as folder:
        part = Part(options.data, not options.development, Path(folder))
        agents = {}
        for name, keys in SLOTS.items():
            (path := part.folder / f"{name}.toml").write_text(
                f"read_back = true\nname = 'desk'\n[slots.{name}]\n{keys}"
            )
            agents[name] = load_agent(str(path))
        for caller in callers(part, agents["code"]):
            call, turns = hold(caller, agents[caller.slot], recognizer)
            held = call.belief.get(caller.slot, "")
            right, taken = held == caller.value, call.replies[-1].move.acts[-1].kind == "order"
            read_back = [act.values[0] for r in call.replies for act in r.move.acts if act.kind == "order"]
            counts.setdefault(caller.slot, Counter()).update(
                calls=1, first=right and turns == 1, three=right and turns <= 3, ever=right,
                late=any(wrong != caller.value for wrong in read_back),
                wrong=taken and not right and call.listening.confirming != (),
            )  # fmt: skip
            if options.development and not (right and turns <= 3):
                said = [(getattr(reply.given, "text", ""), reply.say) for reply in call.replies[1:]]
                print(caller.value, *said, sep="\n  ", flush=True)
    print("| slot | calls | at once | in three turns | in the end | read back wrong | agreed wrong |")
    print("|---|---|---|---|---|---|---|")
    for name, count in counts.items():
        print(f"| {name} | {' | '.join(map(str, map(int, count.values())))} |")


if __name__ == "__main__":
    main()
