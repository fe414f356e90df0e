"""Made-up spreadsheets for each kind of line, at any size, with calls to type to it."""

import csv
import random
from collections.abc import Callable, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

from faker import Faker

from benchmarks.questions import OTHERS, examples, rows

QUESTIONS = ["How do I apply for {}?", "Where can I find {}?", "Do you offer {}?", "Who is in charge of {}?"]
STYLES = ["spicy", "smoked", "grilled", "crispy", "roast", "garlic", "lemon", "honey", "pepper", "herb"]
FILLINGS = ["chicken", "beef", "pork", "lamb", "duck", "tofu", "prawn", "salmon", "bean", "mushroom"]
DISHES = ["pizza", "burger", "wrap", "salad", "curry", "pie", "soup", "taco", "burrito", "omelette"]
PARTS = ["back", "neck", "foot", "hand", "knee", "shoulder", "skin", "hair", "eye", "ear"]
CARE = [
    "massage", "scan", "consultation", "review", "therapy", "treatment", "assessment", "dressing", "test",
    "injection",
]  # fmt: skip
CALLS = 12


class MadeUp(NamedTuple):
    size: int
    unit: str
    sheets: dict[str, list[Sequence[object]]]
    calls: list[list[str]]


def answers(times: int, rng: random.Random, fake: Faker) -> MadeUp:
    things = [fake.unique.bs().partition(" ")[2] + f" {fake.word()}" for _ in range(100 * times)]
    asked = {rng.choice(QUESTIONS).format(thing): fake.sentence(12) for thing in things}
    calls = [[*rng.sample(list(asked), 3), "what can you do", "no thanks"] for _ in range(CALLS)]
    return MadeUp(len(things), "answers", {"faq.csv": [("Question", "Answer"), *asked.items()]}, calls)


def menu(times: int, rng: random.Random, fake: Faker) -> MadeUp:
    dishes = rng.sample([" ".join(words) for words in product(STYLES, FILLINGS, DISHES)], 100 * times)
    items = [(d, d.split()[-1], size, rng.randint(4, 20)) for d in dishes for size in ("small", "large")]
    calls = [
        [
            f"two large {first} and a {second}", "small", f"how much is a large {first}",
            f"what {rng.choice(DISHES)}s do you have", "that's all", "delivery", "18 Oak Avenue",
            "Sarah Miller", "yes", "no thanks",
        ]
        for first, second in (rng.sample(dishes, 2) for _ in range(CALLS))
    ]  # fmt: skip
    return MadeUp(
        len(items), "menu rows", {"menu.csv": [("Item", "Category", "Size", "Price"), *items]}, calls
    )


def diary(times: int, rng: random.Random, fake: Faker) -> MadeUp:
    services = rng.sample([" ".join(words) for words in product(PARTS, CARE)], 10 * times)
    staff = [(fake.unique.name(), "Mon-Fri 9-5") for _ in range(5 * times)]
    sheets = {
        "services.csv": [("Service", "Minutes", "Price"), *((name, 30, "$60") for name in services)],
        "staff.csv": [("Name", "Hours"), *staff],
    }
    calls = [
        [
            f"I'd like to book a {rng.choice(services)}", "as soon as possible", "the first one",
            "John Smith", "April 12 1960", f"201 555 01{number:02}", "yes", "cancel my appointment", "yes",
        ]
        for number in range(CALLS)
    ]  # fmt: skip
    return MadeUp(len(services), "services, half as many staff", sheets, calls)


def orders(times: int, rng: random.Random, fake: Faker) -> MadeUp:
    numbers = rng.sample(range(10**6, 10**7), 2000 * times)
    table = [(n, rng.choice(["shipped", "packed"]), fake.future_date(), "UPS", fake.name()) for n in numbers]
    header = ("Order number", "Status", "Delivery date", "Carrier", "Customer")
    calls = [["where is my order", str(n), "who is delivering it", "no thanks"] for n in numbers[:CALLS]]
    return MadeUp(len(numbers), "orders", {"orders.csv": [header, *table]}, calls)


KINDS: list[Callable[[int, random.Random, Faker], MadeUp]] = [answers, menu, diary, orders]


def task_file(times: int, rng: random.Random) -> tuple[dict[str, object], list[list[str]]]:
    """An agent with five tasks, or fifty, which `new` does not make."""
    things = rng.sample([" ".join(words) for words in product(PARTS, CARE)], 5 * times)
    tasks = {
        thing.replace(" ", "_"): {"when": [f"I need the results of my {thing}"], "slots": ["card", "phone"]}
        for thing in things
    }
    slots = {"card": {"type": "code", "pattern": "AA9999"}, "phone": {"type": "phone"}}
    calls = [
        [f"can I get my {rng.choice(things)} results", "KT 7712", "201 555 0133", "yes", "no thanks"]
        for _ in range(CALLS)
    ]
    return {"name": "tasks", "slots": slots, "tasks": tasks}, calls


def untaught(data: Path, openings: Path) -> dict[str, dict]:
    """Answers with two of CLINC150's examples each. All of its sentences about them go in `openings`."""
    own = [
        row
        for row in rows(data / "questions" / "clinc.csv")
        if row["split"] == "train" and (row["domain"] in OTHERS or not row["topic"])
    ]
    with openings.open("w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([("text", "topic"), *((row["text"], row["topic"]) for row in own)])
    return examples([row for row in own if row["topic"]], 2, 0)
