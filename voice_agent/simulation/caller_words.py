"""The words in which a simulated caller says what they mean."""

from collections.abc import Sequence
from dataclasses import replace
from datetime import date
from pathlib import Path
from random import Random

from voice_agent.acts import Heard, Listening
from voice_agent.agent.load import Agent
from voice_agent.simulation.real_sentences import read_sentences

STRAY = ("who won the game last night", "will it rain tomorrow", "do you know a good plumber")


def in_words(
    agent: Agent, meant: Heard, listening: Listening, rng: Random, today: date, folder: Path | None = None
) -> str:
    """Their own if they have any, else a real person's from the data `folder`, else the agent's own."""
    language = agent.language
    if meant.text:
        return meant.text
    if folder and (real := read_sentences(folder).say(meant, listening, language.slots, rng, today)):
        return real
    if meant.off_topic:
        return rng.choice(STRAY)
    rest = language.sample(replace(meant, topics=()), listening, rng, today)
    return ", ".join(
        filter(None, [rest, *(rng.choice(_requests(agent, t.value, today)) for t in meant.topics)])
    )


def _requests(agent: Agent, topic: str, today: date) -> Sequence[str]:
    """The topic's own examples. One that names a value would speak against the caller's goal."""
    (kind, _, name), language = topic.partition(":"), agent.language
    if kind == "answer" and name in agent.spec.answers:
        return agent.spec.answers[name].when or (name,)
    examples = language.topics.examples.get(topic) or (name,)
    return [text for text in examples if not language.skim(text, Listening(), today).about_slots] or examples
