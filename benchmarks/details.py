"""What a front desk writes down, in synthesized voices over a phone line. All of it is made up."""

import random
import string
from collections.abc import Iterator

from faker import Faker

from benchmarks.rambling import VOICES
from benchmarks.recorded import DIGITS, Case, Part, write_agent
from benchmarks.synthesized import spoken
from voice_agent.acts import Listening
from voice_agent.audio.noise import phone_line
from voice_agent.grammar.numbers import cardinal

EACH = 30
CODE_WORDS = "apple boy charlie david echo frank golf hotel india juliet kilo lima mike november oscar peter"
OTHER_LANDS = ("fi_FI", "pl_PL", "tr_TR", "en_IN", "nl_NL", "id_ID")


def details(part: Part) -> Iterator[Case]:
    rng, people, others = random.Random(part.held_out), Faker("en_US"), Faker(OTHER_LANDS)
    Faker.seed(part.held_out)
    agents = {
        kind: write_agent(part.folder, kind, type=kind) for kind in ("name", "address", "phone", "email")
    }
    agents["money"] = write_agent(part.folder, "money", type="money")
    agents["code"] = write_agent(part.folder, "code", type="code", pattern="AA9999")
    agents["spelled"] = write_agent(part.folder, "spelled", type="spelled")
    for _ in range(EACH):
        first, last, rare = people.first_name(), people.last_name(), ""
        while not (rare.isascii() and rare.isalpha()):
            rare = others[rng.choice(OTHER_LANDS)].last_name()
        street = f"{rng.randrange(2, 99)} {people.last_name()} {rng.choice(['Street', 'Road', 'Avenue'])}"
        phone, host = f"201{rng.randrange(3, 9)}55{rng.randrange(10**4):04}", rng.choice(["gmail", "yahoo"])
        dollars, cents = rng.randrange(2, 400), rng.randrange(10, 99)
        letters, digits = rng.choices(string.ascii_uppercase, k=2), f"{rng.randrange(10**4):04}"
        words = rng.choices(CODE_WORDS.split(), k=2)
        said = [
            ("name", "name", rng.choice(["{}.", "My name is {}.", "It's {}."]), f"{first} {last}"),
            ("address", "address", rng.choice(["{}.", "It's at {}."]), street),
            ("phone number", "phone", ", ".join(map(_digits, (phone[:3], phone[3:6], phone[6:]))), phone),
            ("email", "email", f"{first} dot {last} at {host} dot com", f"{first}.{last}@{host}.com"),
            ("money", "money", f"{cardinal(dollars)} dollars and {cents} cents.", f"{dollars}.{cents}"),
            ("code", "code", f"{', '.join(letters)}, {_digits(digits)}.", "".join(letters) + digits),
            (
                "code, with a word for each letter",
                "code",
                "".join(f"{word[0].upper()} for {word}, " for word in words) + _digits(digits),
                "".join(word[0] for word in words) + digits,
            ),
            ("a rare name, spelled", "spelled", ", ".join(rare.upper()) + ".", rare),
        ]
        for group, slot, frame, value in said:
            text = frame.format(value)
            audio = phone_line(spoken(text, VOICES))
            yield Case(group, text, agents[slot], Listening((slot,)), {slot: value}, audio)


def _digits(digits: str) -> str:
    return " ".join(DIGITS[int(digit)] for digit in digits)
