"""The turns that operators have checked, as examples for the recognizer's confidence. No audio is needed."""

from voice_agent.acts import Heard
from voice_agent.errors import InputError
from voice_agent.hearing.readings import Cues, Reading, claims
from voice_agent.store.calls import Store
from voice_agent.store.corrections import corrected_turns


def corrected_readings(store: Store, agent: str, model: str) -> list[tuple[Reading, dict[str, str]]]:
    """What `model` made of each turn at the time, beside what was meant. Another's scores would mislead."""
    readings = []
    for _, turn, _, truth in corrected_turns(store, agent):
        heard = turn.given
        if isinstance(heard, Heard) and heard.model == model:
            evidence = {name: Cues(*heard.evidence[name]) for name in claims(heard) if name in heard.evidence}
            meant = {slot: guess.value for slot, guess in truth.slots.items()}
            meant |= {key: act for key, act in (("answer", truth.answer), ("command", truth.command)) if act}
            readings.append((Reading(heard, evidence), meant))
    if not readings:
        raise InputError(
            f"{store.name}: has no checked turn of {agent} that this model heard; "
            "check some in the console, or give a file of turns"
        )
    return readings
