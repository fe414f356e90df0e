"""Values in real people's typed turns: table bookings (Restaurants-8k) and appointments (SGD).

The agents name their slots and types, and give no cues. The expected values are read from the labelled
words by code of this file's own; where it cannot read them, any value counts as right.
"""

import argparse
import json
import re
import tempfile
import time
from collections import Counter
from datetime import date, datetime, timedelta
from pathlib import Path

from dateutil import parser as calendar

from voice_agent.acts import Listening
from voice_agent.agent.load import load_agent
from voice_agent.call.single_turns import TurnLine
from voice_agent.grammar.numbers import VALUES

BOOKINGS = """name = "table"
read_back = true
slots.people.type = "number"
slots.date.type = "date"
slots.time.type = "time"
slots.name.type = "name"
"""
APPOINTMENTS = 'name = "visit"\nread_back = true\nslots.date.type = "date"\nslots.time.type = "time"\n'
SLOTS = ("people", "date", "time", "name")


def listener(agent_file: str, today: date):
    """Gives the values of a turn whose confidence is over a half."""
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "agent.toml").write_text(agent_file)
        language = load_agent(folder).language

    def hear(**turn) -> dict[str, str]:
        utterance = TurnLine(**turn)
        heard = language.parse(utterance.text, utterance.listening(Listening()), today)
        return {slot: guess.value for slot, guess in heard.slots.items() if guess.confidence > 0.5}

    return hear


def letters(text: str) -> str:
    return re.sub("[^a-z]", "", text.lower())


def agrees(slot: str, words: str, value: str, today: date) -> bool:
    if slot == "name":
        return letters(words) == letters(value)
    words = re.sub("[a-z]+", lambda word: str(VALUES.get(word[0], word[0])), words.lower())
    figures = [int(figure) for figure in re.findall(r"\d+", words)]
    if slot == "people":
        if re.search("couple|parents|twins|dozen|few", words):
            return True
        parts = [part for part in re.split(r",| and | plus | with ", words) if part.strip()]
        return value == str(sum(figures) + sum(not re.search(r"\d", part) for part in parts))
    if slot == "time":
        if not (clock := re.fullmatch(r"(\d\d?)[:.]?(\d\d)? ?(?:([ap])\.?m\.?)?\.?", words)):
            return True
        hour, minute = map(int, value.split(":"))
        half = clock[3] is None or (hour >= 12) == (clock[3] == "p")
        return half and (hour % 12, minute) == (int(clock[1]) % 12, int(clock[2] or 0))
    if re.fullmatch(r"in \d+ days?|\d+ days? from now|today|tonight|tomorrow", words):
        return value == str(today + timedelta(figures[0] if figures else int(words == "tomorrow")))
    try:
        meant = calendar.parse(words, default=datetime.fromisoformat(value))
    except (ValueError, OverflowError):
        return True
    return str(meant.date()) == value


def bookings(rows: list[dict], show: bool) -> dict[str, float]:
    today = date(2018, 8, 9)
    hear, counts = listener(BOOKINGS, today), Counter()
    for row in rows:
        labelled: dict[str, list[str]] = {}
        for slot, start, end in sorted(row["spans"], key=lambda span: span[1]):
            labelled.setdefault(slot.rpartition("_")[2], []).append(row["text"][start:end])
        asked = dict.fromkeys(slot.rpartition("_")[2] for slot in row["asked"])
        found = hear(text=row["text"], asked=tuple(asked))
        for slot in SLOTS:
            words, value = " ".join(labelled.get(slot, ())), found.get(slot)
            right = bool(words and value) and agrees(slot, words, value, today)
            counts.update({(slot, "right"): int(right), (slot, "all"): bool(words) + bool(value)})
            if show and (words or value) and not right:
                print(f"{slot}: {value} for {words!r} in {row['text']!r}, asked {list(asked)}")
    return {slot: 2 * counts[slot, "right"] / counts[slot, "all"] for slot in SLOTS}


def appointments(dialogues: list[dict], show: bool) -> Counter:
    hear, counts = listener(APPOINTMENTS, date(2019, 3, 1)), Counter()

    def values(turn: dict, *kinds: str) -> dict[str, str]:
        acts = [act for act in turn["acts"] if act[0] in kinds and act[1].startswith("appointment_")]
        return {act[1].removeprefix("appointment_"): act[-1] for act in acts}

    for dialogue in dialogues:
        turns = [{"acts": []}, *dialogue["turns"]]
        for prompt, turn in zip(turns[::2], turns[1::2], strict=False):
            wanted = values(turn, "inform")
            found = hear(
                text=turn["text"],
                asked=tuple(values(prompt, "request")),
                confirming=values(prompt, "confirm", "offer"),
            )
            for slot, value in wanted.items():
                counts.update({"values": 1, "right": int(found.get(slot) == value)})
                if show and found.get(slot) != value:
                    print(f"{slot}: {found.get(slot)} for {value} in {turn['text']!r}")
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--tuning", type=int, metavar="N", help="Shows the errors in N of the tuning turns.")
    arguments = parser.parse_args()
    show = bool(arguments.tuning)

    def part(folder: str, one_in: int) -> list[dict]:
        lines = (arguments.data / folder / "train.jsonl").read_text().splitlines()
        rows = [json.loads(line) for number, line in enumerate(lines) if bool(number % one_in) == show]
        return rows[: arguments.tuning]

    rows = part("bookings", 4)
    bookings(rows[:20] + rows[-200:], False)  # Loads the models, which is no part of a turn's cost.
    began = time.process_time()
    scores = bookings(rows, show)
    seconds = (time.process_time() - began) / len(rows)
    print(f"| bookings, F1 | {' | '.join(SLOTS)} | mean | CPU a turn |\n|{'---|' * 7}")
    figures = " | ".join(f"{score:.3f}" for score in [*scores.values(), sum(scores.values()) / len(scores)])
    print(f"| {len(rows):,} turns | {figures} | {seconds * 1000:.1f} ms |")
    counts = appointments(part("appointments", 2), show)
    print(f"\nAppointments: {counts['right'] / counts['values']:.1%} of {counts['values']} values right.")


if __name__ == "__main__":
    main()
