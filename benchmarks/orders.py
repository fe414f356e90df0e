"""Real people's orders, typed and in synthesized voices over a phone line, and the cost of a long menu."""

import argparse
import itertools
import json
import random
import statistics
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from voice_agent.acts import Listening
from voice_agent.agent.load import Agent, load_agent
from voice_agent.call.conversation import Conversation
from voice_agent.call.single_turns import hear
from voice_agent.channels.text import TextCall
from voice_agent.simulation.goals import MONDAY
from voice_agent.slots.kinds import outward
from voice_agent.tables import csv_text

NAME_PARTS = (
    "Spicy Smoky Garlic Royal Rustic Golden Wild Sweet Green",
    "Chicken Lamb Tofu Prawn Beef Bean Duck Ham Egg",
    "Feast Special Supreme Classic Deluxe Melt Fiesta Delight Inferno",
)
TURNS = (
    "what pizzas do you have", "two large {0} and a small {1}", "one of those without onions",
    "how much is a medium {1}", "a pizza", "the {2}", "large", "how much is that so far",
    "change the {1} to a {2}", "that's all", "yes and a small {0}", "yes",
)  # fmt: skip


def ordering_agent(menu: Path, scratch: Path) -> Agent:
    files = {name: json.dumps(str((menu / f"{name}.csv").resolve())) for name in ("menu", "options")}
    slot = f'slots.order = {{ type = "items", menu = {files["menu"]}, options = {files["options"]} }}'
    (scratch / "agent.toml").write_text(f'name = "orders"\nread_back = true\n{slot}')
    return load_agent(scratch)


def read_orders(menu: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in (menu / "turns.jsonl").read_text().splitlines()]


def is_right(agent: Agent, slots: dict[str, Any], expected: Iterable[dict[str, Any]]) -> bool:
    """The same lines, in any order, prices aside."""

    def plain(lines: Iterable[dict[str, Any]]) -> list[str]:
        kept = [{k: sorted(v) if isinstance(v, list) else v for k, v in line.items()} for line in lines]
        return sorted(json.dumps(line | {"price": 0}, sort_keys=True) for line in kept)

    found = outward(agent.language.slots, {name: guess.value for name, guess in slots.items()})
    return plain(found.get("order", ())) == plain(expected)


def typed(agent: Agent, orders: list[dict[str, Any]]) -> list[bool]:
    heard = (agent.language.parse(order["text"], Listening(), MONDAY.date()) for order in orders)
    return [is_right(agent, one.slots, order["expect"]) for one, order in zip(heard, orders, strict=True)]


def said(agent: Agent, orders: list[dict[str, Any]]) -> list[bool]:
    from benchmarks.synthesized import spoken
    from voice_agent.audio.noise import phone_line
    from voice_agent.hearing.recognizer import load_recognizer

    recognizer = load_recognizer()
    sounds = (phone_line(spoken(order["text"])) for order in orders)
    heard = (hear(recognizer, agent, sound, Listening(), MONDAY.date()) for sound in sounds)
    return [is_right(agent, one.slots, order["expect"]) for one, order in zip(heard, orders, strict=True)]


def long_menu(scratch: Path, rows: int = 2000) -> tuple[float, list[float]]:
    """The processor time that it takes to load, and to understand and plan each reply of ten calls."""
    names = [" ".join(name) for name in itertools.product(*map(str.split, NAME_PARTS))]
    menu = [[name, "Pizzas", size, 9.5] for name in names for size in ("small", "medium", "large")][:rows]
    (scratch / "menu.csv").write_text(csv_text([["item", "category", "size", "price"], *menu]))
    (scratch / "options.csv").write_text("option\nonions\ncheese")
    began = time.process_time()
    agent = ordering_agent(scratch, scratch)
    agent.language.prepare()
    loading, seconds = time.process_time() - began, []
    for seed in range(10):
        call, picked = (
            TextCall(Conversation(agent, seed=seed)),
            random.Random(seed).sample(names[: rows // 3], 3),
        )
        call.greet()
        for turn in TURNS:
            began = time.process_time()
            last = call.say(turn.format(*picked))
            seconds.append(time.process_time() - began)
        assert last.query, last.say
    return loading, seconds


def _share(results: list[bool]) -> str:
    return f"{statistics.fmean(results):.1%} of {len(results)}" if results else ""


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--spoken", type=int, default=60, help="How many of each menu's orders are spoken.")
    arguments = parser.parse_args()
    print("| menu | typed, exactly right | spoken over a phone line |\n|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for menu in sorted((arguments.data / "orders").glob("*/")):
            agent, orders = ordering_agent(menu, Path(folder)), read_orders(menu)
            sample = random.Random(1).sample(orders, arguments.spoken)
            print(
                f"| {menu.name} | {_share(typed(agent, orders))} | {_share(sample and said(agent, sample))} |"
            )
        loading, seconds = long_menu(Path(folder))
    median, slow = 1000 * statistics.median(seconds), 1000 * statistics.quantiles(seconds, n=20)[-1]
    print(f"\n2,000 rows load in {loading:.1f} s. Replies: median {median:.1f} ms, p95 {slow:.1f} ms.")
