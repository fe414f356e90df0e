"""What an agent with two examples a topic learns from 600 simulated callers who type CLINC150's sentences."""

import argparse
import tempfile
from collections import Counter, deque
from pathlib import Path

import tomlkit

from benchmarks.questions import OTHERS, Trial, examples, replies, rows
from voice_agent.agent.load import load_agent
from voice_agent.learning.phrasings.training import train_phrasings
from voice_agent.simulation.batch import Setup
from voice_agent.simulation.conditions import CONDITIONS
from voice_agent.simulation.kept_calls import store_calls
from voice_agent.simulation.openings import OpeningLine
from voice_agent.store.calls import Store

TUNED = (("travel", "utility"), ("small_talk", "meta"))


def run(data: Path, domains: tuple[str, ...], split: str, seed: int, calls: int) -> tuple[Counter, Counter]:
    """Callers use the training split. The questions before and after are from `split`."""
    everything = rows(data / "questions" / "clinc.csv")
    own = [row for row in everything if row["domain"] in domains or not row["topic"]]
    train = [row for row in own if row["split"] == "train"]
    answers = examples([row for row in train if row["topic"]], 2, seed)
    openings = tuple(OpeningLine(row["text"], row["topic"] and f"answer:{row['topic']}") for row in train)
    asked = [(row["text"], row["topic"]) for row in own if row["split"] == (split if row["topic"] else "val")]
    trial = Trial(" and ".join(domains), answers, asked)
    with tempfile.TemporaryDirectory() as folder, Store(folder) as store:
        Path(folder, "agent.toml").write_text(tomlkit.dumps({"name": "desk", "answers": answers}), "utf-8")
        agent, setup = load_agent(folder), Setup(CONDITIONS["good"], typed=True, openings=openings)
        deque(store_calls(agent, setup, calls, seed, store), maxlen=0)
        phrasings = train_phrasings(store, agent).phrasings
        return replies(trial, agent), replies(trial, agent.with_phrasings(phrasings))


def report(name: str, runs: list[tuple[Counter, Counter]]) -> None:
    before, after = (sum(counts, Counter()) for counts in zip(*runs, strict=True))
    shares = [
        (1 - c["right"] / c["asked"], c["wrong"] / c["asked"], c["answered"] / c["strays"])
        for c in (before, after)
    ]
    changes = (f"{old:.1%} → {new:.1%} |" for old, new in zip(*shares, strict=True))
    print(f"| {name} | {after['asked']} + {after['strays']} |", *changes, flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--calls", type=int, default=600, help="In each run.")
    arguments = parser.parse_args()
    data, calls = arguments.data, arguments.calls
    print("| domains | in + out of scope | not answered at once | wrong | out of scope answered |")
    print("|---|---|---|---|---|")
    for seed, domains in enumerate(TUNED):
        report(f"{', '.join(domains)}: tuned on", [run(data, domains, "val", seed, calls)])
    report(f"{', '.join(OTHERS)}: held out", [run(data, OTHERS, "test", seed, calls) for seed in range(3)])


if __name__ == "__main__":
    main()
