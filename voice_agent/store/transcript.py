"""A call's log, for people to read."""

from collections.abc import Iterable, Iterator

from voice_agent.acts import Heard, Input, Keys, Outcome
from voice_agent.events import RATE, Ended, Event, Interrupted, Started, Turn


def transcript(log: Iterable[Event]) -> Iterator[str]:
    for event in log:
        for who, text in _lines(event):
            # Callers' and tables' text must not steer the terminal.
            yield f"{event.sample / RATE:6.1f}  {who:<7} {''.join(filter(str.isprintable, text))}"


def _lines(event: Event) -> Iterator[tuple[str, str]]:
    if isinstance(event, Started):
        origin = f"{event.channel} {event.caller}".strip() or "local"
        yield "call", f"{event.id} to {event.agent}, {event.time:%Y-%m-%d %H:%M:%S}, {origin}"
        yield "", f"policy {event.policy}, ranker {event.ranker}"
    elif isinstance(event, Turn):
        if event.given:
            yield "task" if isinstance(event.given, Outcome) else "caller", _given(event.given)
        for choice in event.choices:
            yield "choice", f"{choice.action} in [{choice.state}], probability {choice.probability:.2f}"
        if event.say:
            yield "agent", event.say
    elif isinstance(event, Ended):
        yield "ended", f"{event.reason}: " + ", ".join(f"{k} {v:g}" for k, v in event.measures.items())
    else:
        yield "", f"(cut off at {event.played:.0%})" if isinstance(event, Interrupted) else "(taken back)"


def _given(given: Input) -> str:
    if isinstance(given, Heard):
        meaning = [f"{slot}={guess.value} {guess.confidence:.2f}" for slot, guess in given.slots.items()]
        meaning += filter(None, (given.answer, given.command))
        return f'"{given.text}" ({", ".join(meaning) or "no match"})'
    if isinstance(given, Keys):
        return f"keys {given.keys}"
    if isinstance(given, Outcome):
        return "worked" if given.ok else "failed"
    return "(silence)"
