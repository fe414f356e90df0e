"""A call on the terminal, step by step or as JSON Lines."""

import json
import re
from dataclasses import asdict, replace
from typing import Any

import typer

from voice_agent.acts import Heard, Input, Keys, Outcome, Silence
from voice_agent.agent.load import Agent
from voice_agent.events import Choice, Ended, Event, Interrupted, Started, TakenBack, Turn

CANDIDATES = 4
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f]")
_COLOURS = {"caller": "cyan", "agent": "green", "differs": "yellow", "parted": "yellow"}


def show(label: str, text: str) -> None:
    """Tables and mail are other people's text, so nothing in it may steer the terminal."""
    colour = _COLOURS.get(label)
    typer.secho(f"{label:<8} {_CONTROL.sub(' ', text)}", fg=colour, dim=colour is None)


def show_event(event: Event, agent: Agent, *, brief: bool = False) -> None:
    match event:
        case Turn():
            _show_turn(event, agent, brief)
        case TakenBack():
            show("", "(the caller went on, so that reply is taken back)")
        case Started() if not brief:
            show("call", f"{event.agent}, policy {event.policy}, ranker {event.ranker}, seed {event.seed}")
        case Interrupted() if not brief:
            show("", f"(interrupted at {event.played:.0%})")
        case Ended() if not brief:
            typer.echo()
            show("ended", f"{event.reason}; " + ", ".join(f"{k} {v:.3g}" for k, v in event.measures.items()))


def _show_turn(turn: Turn, agent: Agent, brief: bool) -> None:
    if not brief:
        typer.echo()
        if turn.given:
            show("task" if isinstance(turn.given, Outcome) else "caller", words(turn.given))
        if isinstance(turn.given, Heard):
            show("heard", meaning(turn.given))
        if turn.belief:
            show("belief", _pairs(turn.belief))
        for choice in turn.choices:
            show("state", f"{choice.state}: {agent.manager.describe(choice.state)}")
            show("choice", _choice(choice))
        if turn.query is not None:
            show("query", _pairs(turn.query))
        for place, candidate in enumerate(turn.candidates[:CANDIDATES]):
            show("" if place else "ranked", f"{candidate.score:+.2f}  {candidate.text}")
        if more := turn.candidates[CANDIDATES:]:
            show("", f"and {len(more)} more")
        if "speak" in turn.seconds:
            stages = [stage for stage in ("hear", "plan", "speak", "reply") if stage in turn.seconds]
            show("time", ", ".join(f"{stage} {1000 * turn.seconds[stage]:.0f} ms" for stage in stages))
    if turn.say:
        show("agent", turn.say)


def words(given: Input) -> str:
    match given:
        case Heard():
            return f'"{given.text}"'
        case Keys():
            return f"keys {given.keys}"
        case Silence():
            return "(silence)"
        case Outcome():
            return "done" if given.ok else "failed"


def meaning(heard: Heard) -> str:
    found = [f"{word} ({heard.confidence:.2f})" for word in (heard.answer, heard.command) if word]
    found += [f"{slot} = {guess.value} ({guess.confidence:.2f})" for slot, guess in heard.slots.items()]
    found += [f"{slot} is not {value}" for slot, value in heard.denied]
    found += [f"{slot} from {s.first or '...'} to {s.last or '...'}" for slot, s in heard.stretches.items()]
    found += [f"{guess.value} ({guess.confidence:.2f})" for guess in heard.topics]
    if heard.urgent:
        found.append(f"urgent: {heard.urgent.value} ({heard.urgent.confidence:.2f})")
    meant = ", ".join(found) or ("off topic" if heard.off_topic else "no match")
    left = ", ".join(f'"{words}"' for words in heard.unexplained)
    return f"{meant}; unexplained: {left}" if found and left else meant


def _choice(choice: Choice) -> str:
    if len(choice.q) < 2:
        return f"{choice.action}, the only option"
    if all(q is None for q in choice.q.values()) and choice.probability == 1:
        return f"{choice.action}, the default among {', '.join(choice.q)}"
    values = ", ".join(f"{action} {'unknown' if q is None else f'{q:.2f}'}" for action, q in choice.q.items())
    return f"{choice.action} with probability {choice.probability:.2g}; Q-values: {values}"


def _pairs(values: dict[str, str]) -> str:
    return ", ".join(f"{slot} = {value}" for slot, value in values.items())


def joined(turn: Turn, after_task: Turn) -> Turn:
    """One turn for all that the agent says between two inputs."""
    return replace(
        after_task,
        given=turn.given,
        say=f"{turn.say} {after_task.say}".strip(),
        choices=turn.choices + after_task.choices,
        query=turn.query if turn.query is not None else after_task.query,
        seconds=turn.seconds,
    )


def print_json(turn: Turn, **more: Any) -> None:
    """One agent turn. Keys with nothing to say are left out."""
    line = {"say": turn.say, "belief": turn.belief, "choices": [asdict(choice) for choice in turn.choices]}
    heard = asdict(turn.given) if isinstance(turn.given, Heard | Keys | Silence) else None
    candidates = [asdict(candidate) for candidate in turn.candidates]
    more |= {"query": turn.query, "heard": heard, "candidates": candidates}
    print(json.dumps(line | {key: value for key, value in more.items() if value is not None}), flush=True)
