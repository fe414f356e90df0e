"""How often the mail reader does what a freely worded request asks."""

import argparse
import time
from collections import Counter
from datetime import UTC, datetime
from pathlib import Path
from statistics import median

from voice_agent.agent.load import Agent, load_agent
from voice_agent.call.conversation import Conversation
from voice_agent.channels.text import TextCall
from voice_agent.cli.reporting import print_table

SENTENCES = Path(__file__).parent / "sentences" / "mail.txt"
NOW = datetime(2026, 12, 16, 15, tzinfo=UTC)
ASKING_AGAIN = {"no_match", "which_message"}
"""Any other reply that is not right counts as wrong."""


def cases(path: Path) -> list[list[str]]:
    lines = [line for line in path.read_text().splitlines() if line and not line.startswith("#")]
    return [[part.strip() for part in line.split("|")] for line in lines]


def holds(mark: str, said: str) -> bool:
    found = any(way in said for way in mark.removeprefix("!").split(" / "))
    return found != mark.startswith("!")


def judged(agent: Agent, earlier: str, sentence: str, expected: str) -> tuple[str, str, float]:
    """The verdict, the reply and the processor time that it took."""
    call = TextCall(Conversation(agent, seed=1, time=NOW))
    call.greet()
    for turn in filter(None, earlier.split(";")):
        call.say(turn)
    began = time.process_time()
    reply = call.say(sentence).say
    seconds = time.process_time() - began
    acts = call.conversation.replies[-1].move.acts
    # Numbers are respelled for the ear, so what is quoted is also looked at as it was written.
    said = " ".join([reply, *(act.values[0] for act in acts if act.kind == "quote")]).lower()
    marks = [mark.strip() for mark in expected.lower().split(";")]
    if all(holds(mark, said) for mark in marks):
        return "right", reply, seconds
    return "asked again" if ASKING_AGAIN & {act.kind for act in acts} else "wrong", reply, seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="Not used.")
    parser.add_argument("--sentences", type=Path, default=SENTENCES)
    parser.add_argument("--show", action="store_true", help="Print the replies that are not right.")
    arguments, agent = parser.parse_args(), load_agent("mail")
    results = [(case, *judged(agent, *case)) for case in cases(arguments.sentences)]
    for case, verdict, reply, _ in results:
        if arguments.show and verdict != "right":
            print(f"{verdict}: {' | '.join(case)}\n    {reply}")
    counts = Counter(verdict for _, verdict, _, _ in results)
    header = ("right", "asked again", "wrong")
    row = [f"{counts[verdict]} of {len(results)}" for verdict in header]
    print_table((*header, "median reply"), [(*row, f"{1000 * median(r[-1] for r in results):.0f} ms")])


if __name__ == "__main__":
    main()
