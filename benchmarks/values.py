"""Dates, times and numbers as people write them (Recognizers-Text), each in answer to its question."""

import argparse
import json
from collections import Counter
from datetime import datetime
from pathlib import Path

from voice_agent.acts import Listening
from voice_agent.slots.delays import from_now
from voice_agent.slots.slot import Slot
from voice_agent.understanding.language import Language


def score(cases: list[dict]) -> Counter:
    languages = {kind: Language([Slot(kind, kind, any=False)]) for kind in ("date", "time", "number")}
    counts = Counter()
    for case in cases:
        kind, now = case["type"], datetime.fromisoformat(case["time"])
        heard = languages[kind].parse(case["text"], Listening((kind,)), now.date())
        guess = from_now(heard, languages[kind].slots, now).slots.get(kind)
        counts["asked again" if not guess else "right" if guess.value in case["expect"] else "wrong"] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    lines = (parser.parse_args().data / "values" / "cases.jsonl").read_text().splitlines()
    cases = list(map(json.loads, lines))
    counts = score(cases)
    shares = " | ".join(f"{counts[key] / len(cases):.1%}" for key in ("right", "wrong", "asked again"))
    print(f"| cases | right | wrong | asked again |\n|---|---|---|---|\n| {len(cases)} | {shares} |")


if __name__ == "__main__":
    main()
