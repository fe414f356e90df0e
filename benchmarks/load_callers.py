"""Simulated callers for the capacity benchmark: what they want, and what they say for it."""

import calendar
import functools
import random
import zlib
from dataclasses import dataclass
from datetime import date
from pathlib import Path

import names
import numpy as np

from benchmarks import speech_ends
from benchmarks.phones import hiss
from voice_agent.acts import Listening
from voice_agent.agent.load import Agent
from voice_agent.audio.convert import PHONE_RATE, Samples, count, resample, to_g711
from voice_agent.audio.files import read_audio, write_audio
from voice_agent.audio.noise import phone_line
from voice_agent.call.conversation import Conversation
from voice_agent.events import RATE, Turn
from voice_agent.models import cache_folder
from voice_agent.simulation.sound import VOICES
from voice_agent.simulation.voices import voice_named
from voice_agent.slots.doubts import spell_out

OPENINGS = (
    "I'd like to find a {activity} in {location} in the {time}.",
    "Is there a {activity} in {location}?",
    "I'm interested in a {activity}.",
    "{activity}, please.",
)
ANSWERS = {"activity": "A {}.", "location": "In {}.", "time": "In the {}."}
YES, NO, FEEDBACK, ENOUGH = "Yes.", "No.", "It was good.", "No, thank you."

Asking = Turn | Conversation
"""Either tells what the agent listens for and believes."""


@dataclass(frozen=True)
class Clip:
    mu_law: bytes
    end: float
    """Seconds from its start to the end of the speech."""


@dataclass(frozen=True)
class Errand:
    goal: dict[str, str]
    opening: Clip
    told: dict[str, str]
    """The part of the goal that the opening gives."""
    voice: str = ""


class Callers:
    agent: Agent
    errands: list[Errand]
    call_seconds = 25.0

    def answer(self, errand: Errand, turn: Asking, done: bool, rng: random.Random) -> Clip | None:
        raise NotImplementedError

    def served(self, errand: Errand, query: dict[str, str] | None) -> bool:
        return query == errand.goal


def clip_of(audio: Samples, end: int) -> Clip:
    samples = resample(np.pad(audio, (0, count(0.04))), RATE, PHONE_RATE)
    return Clip(to_g711(samples + hiss(len(samples))), end / RATE)


@functools.cache
def said(text: str, voice: str) -> Clip:
    """Its speech ends with the last sound that a phone line carries."""
    path = cache_folder() / "benchmarks" / "callers" / f"{zlib.crc32(f'{voice} {text}'.encode()):08x}.flac"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        write_audio(path, voice_named(voice).speak(text))
    audio = read_audio(path)
    levels = np.abs(phone_line(audio))
    return clip_of(audio, np.flatnonzero(levels > levels.max() * 10 ** (-speech_ends.RANGE_DB / 20))[-1])


class NjfunCallers(Callers):
    """In the voices of `simulate --audio`. Goals are drawn evenly from every activity, town and time."""

    def __init__(self, agent: Agent, errands: int) -> None:
        self.agent, self.errands, rng = agent, list[Errand](), random.Random(0)
        answers = [form.format(value) for slot, form in ANSWERS.items() for value in agent.values[slot]]
        for voice in VOICES:
            for text in (*answers, YES, NO, FEEDBACK, ENOUGH):
                said(text, voice)
        for _ in range(errands):
            (goal, text, told), voice = self.draw(rng), rng.choice(VOICES)
            self.errands.append(Errand(goal, said(text, voice), told, voice))

    def draw(self, rng: random.Random) -> tuple[dict[str, str], str, dict[str, str]]:
        goal, opening = {slot: rng.choice(self.agent.values[slot]) for slot in ANSWERS}, rng.choice(OPENINGS)
        text = opening.format(**goal).replace(" a a", " an a")
        return goal, text, {slot: value for slot, value in goal.items() if f"{{{slot}}}" in opening}

    def words(self, goal: dict[str, str], turn: Asking, done: bool) -> str:
        listening = turn.listening
        if done:
            return FEEDBACK if "good" in listening.commands and not listening.yes_no else ENOUGH
        if any(goal[slot] != value for slot, value in listening.confirming):
            return NO
        slot = (*listening.asked, *(slot for slot in ANSWERS if slot not in turn.belief), "activity")[0]
        return YES if listening.yes_no else ANSWERS[slot].format(goal[slot])

    def answer(self, errand: Errand, turn: Asking, done: bool, rng: random.Random) -> Clip | None:
        return said(self.words(errand.goal, turn, done), errand.voice)

    def earlier_call(self, rng: random.Random) -> tuple[dict[str, str], str]:
        return self.draw(rng)[:2]


class CoffeeCallers(Callers):
    """Real people's orders, and other real people's "yes" and "no"."""

    def __init__(self, agent: Agent, data: Path) -> None:
        self.agent = agent
        self.errands = [
            Errand(order.expect, clip_of(order.audio, order.end), order.expect)
            for order in speech_ends.orders(data)
        ]
        self._answers: dict[str, list[Clip]] = {"yes": [], "no": []}
        for word in speech_ends.answers(data, 100):
            self._answers[word.expect["answer"]].append(clip_of(word.audio, word.end))

    def words(self, goal: dict[str, str], turn: Asking, done: bool) -> str:
        listening = turn.listening
        right = all(goal.get(slot) == value for slot, value in listening.confirming)
        return "yes" if listening.confirming and right else "no"

    def answer(self, errand: Errand, turn: Asking, done: bool, rng: random.Random) -> Clip | None:
        if not turn.listening.yes_no:
            return None if done else errand.opening
        return rng.choice(self._answers[self.words(errand.goal, turn, done)])

    def earlier_call(self, rng: random.Random) -> tuple[dict[str, str], str]:
        slots = self.agent.spec.slots
        goal = {s: rng.choice(self.agent.values[s]) for s in slots if s == "drink" or rng.random() < 0.6}
        return goal, ", ".join(goal.values())


class DeskCallers(Callers):
    """For `takeaway` and `dental`. Each has an order or a name, a birthday and a number of their own.

    They agree to whatever is read back, so a task counts as done if anything was placed.
    """

    call_seconds = 45.0

    def __init__(self, agent: Agent, errands: int) -> None:
        self.agent, self.errands = agent, list[Errand]()
        random.seed(0)  # For `names`.
        for number in range(errands):
            words, voice = self._script(random.Random(number)), VOICES[number % len(VOICES)]
            for text in words.values():
                said(text, voice)
            told = agent.language.parse(words["opening"], Listening(), date.today()).slots
            opening = said(words["opening"], voice)
            self.errands.append(Errand(words, opening, {name: g.value for name, g in told.items()}, voice))

    def _script(self, rng: random.Random) -> dict[str, str]:
        name, pick = names.get_full_name(), rng.choice
        words = {
            "yes": YES,
            "no": ENOUGH,
            "name": f"It's {name}.",
            "spell": f"{spell_out(name.split()[-1], False)}.",
        }
        if self.agent.name == "takeaway":
            size = pick(["small", "medium", "large"])
            pizza = pick(["pepperoni", "Hawaiian", "veggie", "meat feast"])
            side = pick(["a garlic bread", "fries", "chicken wings", "a brownie", "two cokes", "a lemonade"])
            street = f"{rng.randrange(1, 200)} {pick(['Oak', 'Maple', 'Park', 'Valley', 'Church'])} Street."
            order = f"I'd like a {size} {pizza} and {side}."
            return words | {
                "opening": order,
                "order": order,
                "method": pick(["Delivery.", "Pickup."]),
                "address": street,
            }
        service = f"I'd like to book a {pick(['check-up', 'cleaning', 'filling'])}."
        day = f"{pick(['', 'Next '])}{pick(['Monday', 'Tuesday', 'Wednesday', 'Thursday', 'Friday'])}."
        born = f"{pick(calendar.month_name[1:])} {rng.randrange(1, 29)}, {rng.randrange(1940, 2000)}."
        digits = " ".join(f"{rng.randrange(10_000):04}")
        return words | {
            "opening": service, "service": service, "date": day, "time": "The first one.", "dob": born,
            "staff": "Anyone is fine.", "phone": f"2 0 1, 6 4 6, {digits}.",
        }  # fmt: skip

    def answer(self, errand: Errand, turn: Turn, done: bool, rng: random.Random) -> Clip | None:
        listening, asked = turn.listening, turn.acts[-1].kind if turn.acts else ""
        if done:
            return None
        if listening.yes_no or asked == "more_items":
            key = "no" if asked == "more_items" else "yes"
        else:
            key = "spell" if listening.spelling else (*listening.asked, "opening")[0]
        return said(errand.goal.get(key, errand.goal["opening"]), errand.voice)

    def served(self, errand: Errand, query: dict[str, str] | None) -> bool:
        return query is not None
