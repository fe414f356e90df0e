"""A call turn by turn, without sound: update the belief, choose, plan, rank. Every event is made here."""

import random
import secrets
import uuid
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import datetime
from statistics import fmean
from time import perf_counter
from typing import Any

from voice_agent.acts import Act, Guess, Heard, Input, Keys, Listening, Outcome
from voice_agent.agent.load import Agent
from voice_agent.dialogue.manager import CallContext, Move
from voice_agent.events import HIDDEN, RATE, Candidate, Choice, Ended, Event, Reason, Started, TakenBack, Turn
from voice_agent.generation.ranker import rank
from voice_agent.slots.kinds import outward


@dataclass(frozen=True, slots=True)
class Reply:
    """What the agent would do next. Nothing counts until it is committed."""

    given: Input | None
    move: Move[Any]
    choices: tuple[Choice, ...]
    candidates: tuple[Candidate, ...]
    seconds: float
    """The time that it took to plan."""

    @property
    def say(self) -> str:
        return self.candidates[0].text if self.candidates else ""


class Conversation:
    def __init__(
        self,
        agent: Agent,
        *,
        seed: int | None = None,
        explore: float = 0.0,
        id: str | None = None,
        time: datetime | None = None,
        caller: str = "",
        channel: str = "",
        remote: bool = False,
        recorded: bool = False,
        emit: Callable[[Event], None] = lambda event: None,
    ) -> None:
        self.agent, self.explore, self.emit = agent, explore, emit
        self.seed = secrets.randbits(31) if seed is None else seed
        zone, now = agent.spec.timezone, time or datetime.now().astimezone()
        if now.tzinfo is None:
            now = now.replace(tzinfo=zone) if zone else now.astimezone()
        elif zone:
            now = now.astimezone(zone)
        self.context = CallContext(id or uuid.uuid4().hex[:16], now, caller, channel, remote, recorded)
        self.replies: list[Reply] = []
        self.ended = False
        self._secret = agent.secrets
        self.emit(
            Started(
                self.context.id, now, agent.name, agent.policy.space, agent.policy_name, agent.ranker_name,
                self.seed, explore, caller, channel, recorded, remote,
            )
        )  # fmt: skip

    @property
    def listening(self) -> Listening:
        return self.replies[-1].move.listening if self.replies else Listening()

    @property
    def belief(self) -> dict[str, Any]:
        return self.outward(self.agent.manager.belief(self.replies[-1].move.state)) if self.replies else {}

    @property
    def last_answered(self) -> int:
        """The place of the last reply that was not to an errand's outcome."""
        return max(place for place, reply in enumerate(self.replies) if not isinstance(reply.given, Outcome))

    def outward(self, values: dict[str, str]) -> dict[str, Any]:
        return outward(self.agent.language.slots, values)

    def prepare(self, given: Input | None) -> Reply:
        """The reply to `given`, or the greeting. Changes nothing, so it can be made early and dropped."""
        agent, began = self.agent, perf_counter()
        draw = random.Random(f"{self.seed} {len(self.replies)}").random
        choices: list[Choice] = []

        def choose(state: str, options: tuple[str, ...]) -> str:
            action, probability = agent.policy.choose(state, options, self.explore, draw)
            row = agent.policy.q.get(state, {})
            choices.append(
                Choice(state, action, probability, {option: row.get(option) for option in options})
            )
            return action

        if given is None:
            move, before = agent.manager.start(self.context, choose), tuple[Act, ...]()
        else:
            last = self.replies[-1].move
            weighed = (
                agent.phrasings.habits.weigh(given, last.listening) if isinstance(given, Heard) else given
            )
            move, before = (
                agent.manager.respond(last.state, weighed, choose),
                () if last.private else last.acts,
            )
        ranked = (
            rank(agent.planner, agent.ranker, move.acts, before, private=move.private) if move.acts else ()
        )
        return Reply(given, move, tuple(choices), tuple(ranked), perf_counter() - began)

    def commit(
        self,
        reply: Reply,
        *,
        sample: int = 0,
        speech: tuple[int, int] | None = None,
        seconds: dict[str, float] | None = None,
    ) -> None:
        """The reply has started to play, so its choices count."""
        self.replies.append(reply)
        move, hide = reply.move, self._hide
        confirming = tuple(hide(dict(move.listening.confirming)).items())
        self.emit(
            Turn(
                given=self._public(reply.given) if self._secret else reply.given,
                say=HIDDEN if move.private else reply.say,
                acts=tuple(Act(act.kind, act.slot) for act in move.acts) if move.private else move.acts,
                choices=reply.choices,
                belief=hide(self.belief),
                listening=replace(move.listening, confirming=confirming, values=(), order="", discussed=""),
                candidates=() if move.private else reply.candidates,
                query=move.query and hide(self.outward(move.query)),
                speech=speech,
                seconds={"plan": reply.seconds} | (seconds or {}),
                sample=sample,
            )
        )

    def take_back(self, sample: int = 0) -> None:
        """The reply to the caller's last input, with those that its errands led to."""
        for _ in self.replies[self.last_answered :]:
            self.replies.pop()
            self.emit(TakenBack(sample))

    def end(self, reason: Reason, sample: int = 0) -> None:
        if not self.ended:
            self.ended = True
            self.emit(Ended(reason, self._measures(reason, sample), sample))

    def _measures(self, reason: Reason, sample: int) -> dict[str, float]:
        measures = self.agent.manager.measures(self.replies[-1].move.state) if self.replies else {}
        given = [reply.given for reply in self.replies if not isinstance(reply.given, Outcome | None)]
        scores = [g.confidence for heard in given if isinstance(heard, Heard) for g in heard.slots.values()]
        measures |= {
            "turns": len(given),
            "hang_up": float(reason == "hang-up" and not measures.get("completed")),
        }
        if sample:
            measures["duration"] = sample / RATE
        if scores:
            measures["confidence"] = fmean(scores)
        if reason == "transferred":
            measures["transferred"] = 1.0
        return measures

    def _hide(self, values: dict[str, Any]) -> dict[str, Any]:
        return {slot: HIDDEN if slot in self._secret else value for slot, value in values.items()}

    def _public(self, given: Input | None) -> Input | None:
        """What can be kept of the input to an agent that has secrets."""
        if isinstance(given, Keys):
            return Keys(HIDDEN)
        if isinstance(given, Outcome):
            return Outcome(given.ok)
        if not isinstance(given, Heard):
            return given
        slots = {s: Guess(HIDDEN, g.confidence) if s in self._secret else g for s, g in given.slots.items()}
        denied = tuple(pair for pair in given.denied if pair[0] not in self._secret)
        stretches = {s: stretch for s, stretch in given.stretches.items() if s not in self._secret}
        words = tuple(HIDDEN for _ in given.unexplained)
        given = replace(given, text=HIDDEN, piece=given.piece and HIDDEN, unexplained=words)
        return replace(given, slots=slots, denied=denied, stretches=stretches)
