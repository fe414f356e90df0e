"""Utterances in synthesized voices, for what the public recordings do not cover."""

import functools
import itertools
import random
import subprocess
from collections.abc import Iterator, Sequence
from datetime import date, timedelta

from faker.providers.person.en_US import Provider as People

from benchmarks.recorded import DIGITS, Case, Part, seed, write_agent
from voice_agent.acts import Listening
from voice_agent.agent.load import load_agent
from voice_agent.audio.convert import Samples
from voice_agent.audio.files import read_audio, write_audio
from voice_agent.audio.noise import phone_line
from voice_agent.models import cache_folder
from voice_agent.speaking.piper import PiperVoice

VOICES = ("en_US-john-medium", "en_GB-cori-high", "slt", "en_US-john-medium", "rms", "awb", "espeak")
UNKNOWN = {
    (
        "njfun",
        "location",
    ): "Chicago, Boston, Denver, Seattle, Miami, Dallas, Houston, Phoenix, Atlanta, "
    "Detroit, Portland, Nashville, Brooklyn, Baltimore, Pittsburgh, Cleveland, Orlando, Memphis, Albany, "
    "Buffalo, Richmond, Hartford, London, Toronto, New York, New Haven, Kansas City, Long Beach, Cape "
    "Cod, Louisville, Allentown, Edison, Teaneck, Paramus, Secaucus, Bayonne, Rahway, Piscataway, "
    "Wilmington, Scranton, Charleston, Jacksonville, Lancaster, Arlington, Middletown, Englewood, "
    "Manhattan, Las Vegas",
    ("njfun", "activity"): "bowling, skiing, golf, karaoke, fishing, shopping, dancing, tennis, paintball, "
    "camping, swimming, a casino, a library, a spa, a brewery, a concert, a bakery, a gym, a nightclub, "
    "surfing, skating, horse riding, a stadium, an arcade, a market, a movie, yoga, kayaking",
    ("restaurants", "food"): "ethiopian, peruvian, filipino, nepalese, tibetan, mongolian, hawaiian, cajun, "
    "egyptian, ukrainian, burmese, colombian, nigerian, pakistani, dutch, norwegian, finnish, syrian, "
    "cambodian, taiwanese, chilean, kenyan, georgian, armenian",
    ("coffee", "drink"): "green tea, lemonade, hot chocolate, smoothie, orange juice, macchiato, flat white, "
    "bagel, muffin, chai, soda, beer, sandwich, croissant, cortado, water",
}
FRAMES = {
    "location": ("{}", "I'd like something in {}", "What is there to do in {}?"),
    "activity": ("{}", "I'm interested in {}", "How about {}?"),
    "food": ("{}", "I want {} food", "Is there any {} restaurant?"),
    "drink": ("{}", "Can I get a {}?", "I'd like a {}, please"),
}
COMMANDS = {
    "help": ("Help", "What can I say", "I need help"),
    "repeat": ("Repeat", "Say that again", "Pardon"),
    "back": ("Go back", "Back"),
    "start_over": ("Start over", "Restart"),
    "goodbye": ("Goodbye", "Bye", "Hang up"),
    "operator": ("Operator", "Agent", "Representative"),
}
ANSWERS = {
    "yes": "That's right|Correct|Okay|Sure|Of course|Yes please|Yep|Exactly|That's fine|Go ahead|Yes it is",
    "no": "Nope|No thanks|That's wrong|Not really|No it isn't|I don't think so|That's not right",
}

_piper = functools.cache(lambda name: PiperVoice(name, steady=True))


def spoken(text: str, voices: Sequence[str] = VOICES) -> Samples:
    """In a voice that depends on the text alone."""
    voice = voices[seed(f"voice {text}") % len(voices)]
    path = cache_folder() / "benchmarks" / f"{voice}-{seed(text):08x}.wav"
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        if voice.startswith("en_"):
            write_audio(path, _piper(voice).speak(text))
        elif voice == "espeak":
            subprocess.run(["espeak-ng", "-v", "en-us", "-s", "150", "-w", path, text], check=True)
        else:
            subprocess.run(["flite", "-voice", voice, "-t", text, "-o", path], check=True)
    return read_audio(path)


def _case(group: str, text: str, agent: str, asked: tuple[str, ...], expect: dict[str, str]) -> Case:
    """Every other one goes over a phone line."""
    audio = phone_line(spoken(text)) if seed(f"line {text}") // 3 % 2 else spoken(text)
    return Case(group, text, agent, Listening(asked), expect, audio)


def values(part: Part) -> Iterator[Case]:
    """Known and unknown values in the same sentences: alone when asked for, and at an open prompt."""
    for (agent, slot), unknown in UNKNOWN.items():
        known = load_agent(agent).values[slot][:48]
        for value, frame in itertools.product([*known, *unknown.split(", ")], FRAMES[slot]):
            if part.has(value):
                text, asked = frame.format(value), (slot,) if frame == "{}" else ()
                expect = {slot: value} if value in known else {}
                case = functools.partial(
                    Case, source=text, agent=agent, listening=Listening(asked), expect=expect
                )
                if expect:
                    yield _case("known values", text, agent, asked, expect)
                    yield case("hard values", audio=part.hard(spoken(text), text, (3, 6, 12)))
                else:
                    for audio in (
                        spoken(text),
                        phone_line(spoken(text)),
                        part.hard(spoken(text), text, (18, 24)),
                    ):
                        yield case("unknown values", audio=audio)


def commands(part: Part) -> Iterator[Case]:
    """Said in place of an answer."""
    pin = write_agent(part.folder, "pin", type="digits")
    prompts = [("njfun", Listening(asked)) for asked in ((), ("time",), ("location",))]
    prompts += [("njfun", Listening(yes_no=True)), (pin, Listening(("pin",)))]
    for (command, phrases), (agent, listening) in itertools.product(COMMANDS.items(), prompts):
        for text in filter(part.has, (phrase + end for phrase in phrases for end in (".", "!", ", please."))):
            yield Case("commands", text, agent, listening, {"command": command}, phone_line(spoken(text)))


def answers(part: Part) -> Iterator[Case]:
    """Yes and no in other words."""
    for answer, phrases in ANSWERS.items():
        for text in filter(
            part.has, (phrase + end for phrase in phrases.split("|") for end in (".", "!", "..."))
        ):
            for audio in (phone_line(spoken(text)), part.hard(spoken(text), text, (18, 24))):
                yield Case("other answers", text, "njfun", Listening(yes_no=True), {"answer": answer}, audio)


def people(count: int) -> list[str]:
    pairs = list(itertools.product(sorted(People.first_names), sorted(People.last_names)))
    return [" ".join(pair) for pair in random.Random(0).sample(pairs, 10_000)[:count]]


def names(part: Part) -> Iterator[Case]:
    directory = people(5_200)
    agent = write_agent(part.folder, "person", values=directory[:5_000])
    for name in filter(part.has, directory[:200]):
        yield _case("names", name, agent, ("person",), {"person": name})
    for name in filter(part.has, directory[5_000:5_100]):
        yield _case("unknown names", name, agent, ("person",), {})


def typed(part: Part) -> Iterator[Case]:
    agents = {
        kind: write_agent(part.folder, kind, type=kind) for kind in ("date", "time", "number", "spelled")
    }
    agents["digits"] = write_agent(part.folder, "digits", type="digits", length=6)
    rng = random.Random(part.held_out)
    for _ in range(25):
        day = date.today() + timedelta((rng.randrange(365) - date.today().toordinal()) % 365)
        hour, minute, number = rng.randrange(1, 12), rng.choice([10, 15, 30, 45]), rng.randrange(2, 500)
        code, name = f"{rng.randrange(10**6):06}", rng.choice(sorted(People.last_names)).upper()
        ending = "th" if 3 < day.day < 21 else {1: "st", 2: "nd", 3: "rd"}.get(day.day % 10, "th")
        said = {
            "date": (f"{day:%B} {day.day}{ending}", day.isoformat()),
            "time": (f"{hour} {minute} in the morning", f"{hour:02}:{minute}"),
            "number": (str(number), str(number)),
            "digits": (" ".join(DIGITS[int(digit)] for digit in code), code),
            "spelled": (", ".join(name) + ".", name),
        }
        for kind, (text, value) in said.items():
            yield _case(f"{kind} slot", text, agents[kind], (kind,), {kind: value})
