"""The same questions, typed and in synthesized voices over a phone line."""

import argparse
from collections import Counter
from datetime import date
from pathlib import Path

from benchmarks.questions import Trial, build, clinc
from benchmarks.rambling import VOICES
from benchmarks.synthesized import spoken
from voice_agent.acts import Heard
from voice_agent.audio.noise import phone_line
from voice_agent.call.conversation import Conversation
from voice_agent.call.single_turns import hear
from voice_agent.channels.text import TextCall
from voice_agent.hearing.recognizer import load_recognizer

TUNED, HELD_OUT = ("travel", "utility"), ("kitchen_and_dining", "auto_and_commute")


def outcomes(trial: Trial, conversation: Conversation, heard: Heard, topic: str) -> dict[str, bool]:
    reply = conversation.prepare(heard).say
    given = {name for name, answer in trial.answers.items() if answer["say"] in reply}
    if topic:
        return {"asked": True, "right": given == {topic}, "wrong": bool(given - {topic})}
    return {"strays": True, "answered": bool(given)}


def compare(trial: Trial) -> dict[str, Counter[str]]:
    agent, recognizer, today = build(trial.answers), load_recognizer(), date.today()
    conversation = Conversation(agent, seed=0)
    TextCall(conversation).greet()
    listening, counts = conversation.listening, {"typed": Counter(), "spoken": Counter()}
    for text, topic in trial.questions:
        typed = agent.language.parse(text, listening, today)
        said = hear(recognizer, agent, phone_line(spoken(text, VOICES)), listening, today)
        counts["typed"].update(outcomes(trial, conversation, typed, topic))
        counts["spoken"].update(outcomes(trial, conversation, said, topic))
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--step", type=int, default=4, help="Ask only every so many of the questions.")
    parser.add_argument("--development", action="store_true", help="report on the part that is for tuning")
    given = parser.parse_args()
    domains, split = (TUNED, "val") if given.development else (HELD_OUT, "test")
    trial = clinc(given.data, domains, split, 0, 1)
    print("| | in + out of scope | right | wrong | out of scope answered |\n|---|---|---|---|---|")
    for how, c in compare(trial._replace(questions=trial.questions[:: given.step])).items():
        shares = c["right"] / c["asked"], c["wrong"] / c["asked"], c["answered"] / c["strays"]
        print(f"| {how} | {c['asked']} + {c['strays']} |", *(f"{share:.1%} |" for share in shares))


if __name__ == "__main__":
    main()
