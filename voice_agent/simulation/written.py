"""Simulated calls in which both sides' sentences are made, and every event."""

from pathlib import Path
from random import Random

from voice_agent.acts import Heard, Input
from voice_agent.events import Event
from voice_agent.simulation.caller_words import in_words
from voice_agent.simulation.episodes import Episode
from voice_agent.simulation.simulator import MOST_TURNS, Simulator


def written_call(
    simulator: Simulator, id: str, rng: Random, typed: bool, sentences: Path | None = None
) -> tuple[Episode, list[Event]]:
    """The agent gets only the words of a caller who has `typed`, and else their meaning, perhaps misheard."""
    agent, population, today = simulator.agent, simulator.population, simulator.context.time.date()
    caller, line = population.caller(rng), simulator.mishearing(rng)
    events: list[Event] = []
    transcript: list[str] = []
    conversation = simulator.conversation(id, rng, events.append)
    given: Input | None = None
    for _ in range(MOST_TURNS):
        conversation.commit(reply := conversation.prepare(given))
        move = reply.move
        transcript.append(f"agent: {reply.say}")
        given = caller.reply(move)
        if move.errand:
            given = population.perform(move.errand)
        elif move.final or given is None:
            break
        elif isinstance(given, Heard) and typed:
            words = in_words(agent, given, move.listening, rng, today, sentences)
            transcript.append(f"caller: {words}")
            given = agent.language.parse(words, move.listening, today)
        elif isinstance(given, Heard) and isinstance(given := line.hear(given, move.listening), Heard):
            given.text = in_words(agent, given, move.listening, rng, today)
    conversation.end("finished" if move.final else "hang-up")
    episode = simulator.record_events(events, caller, rng)
    if typed and agent.spec.manager == "form":  # Mail is the user's own, and is never logged.
        episode["transcript"] = transcript
    return episode, events
