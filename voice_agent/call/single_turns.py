"""What an agent makes of single utterances, by the same path as in a call."""

import json
from collections.abc import Callable
from dataclasses import replace
from datetime import date
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Self

from pydantic import BaseModel, BeforeValidator, ConfigDict, model_validator

from voice_agent.acts import Heard, Listening
from voice_agent.agent.load import Agent
from voice_agent.agent.table import value_key
from voice_agent.call.conversation import Conversation
from voice_agent.dialogue.belief import credible
from voice_agent.dialogue.state import CallState
from voice_agent.errors import InputError
from voice_agent.files import read_lines
from voice_agent.slots.delays import from_now
from voice_agent.slots.kinds import outward

if TYPE_CHECKING:
    from voice_agent.audio.convert import Samples
    from voice_agent.hearing.recognizer import Recognizer


def _as_text(value: object) -> object:
    """An order is given as its list of lines."""
    return json.dumps(value) if isinstance(value, list) else value


class TurnLine(BaseModel):
    """One line of a turns file."""

    model_config = ConfigDict(coerce_numbers_to_str=True)

    call: str | None = None
    """Utterances of one call share a belief."""
    asked: tuple[str, ...] | None = None
    confirming: dict[str, Annotated[str, BeforeValidator(_as_text)]] | None = None
    text: str | None = None
    audio: Path | None = None
    expect: Any = None
    """What was really said, for benchmarks and calibration."""

    @model_validator(mode="after")
    def _has_content(self) -> Self:
        if self.text is None and self.audio is None:
            raise ValueError("a turn needs `text` or `audio`")
        return self

    def listening(self, default: Listening) -> Listening:
        confirming = tuple((self.confirming or {}).items())
        asked = self.asked or default.asked
        return Listening(asked, confirming, default.yes_no or bool(confirming), default.restrictive)


def read_utterances(path: Path, agent: Agent) -> list[TurnLine]:
    utterances = list(read_lines(path, TurnLine))
    for number, utterance in enumerate(utterances, 1):
        check_slots(
            agent, [*(utterance.asked or ()), *(utterance.confirming or ())], f"{path}, turn {number}"
        )
        for slot, value in (confirming := utterance.confirming or {}).items():
            if agent.language.slots[slot].menu:
                try:
                    value = agent.language.slots[slot].kind.written(value, date.today()) or ""
                except ValueError as error:
                    raise InputError(f"{path}, turn {number}: confirming.{slot}: {error}") from None
            confirming[slot] = next(
                (v for v in agent.values[slot] if value_key(v) == value_key(value)), value
            )
        if utterance.audio:
            utterance.audio = path.parent / utterance.audio
    return utterances


def check_slots(agent: Agent, slots: list[str], where: str) -> None:
    for slot in slots:
        if slot not in agent.spec.slots:
            raise InputError(
                f"{where}: {agent.name} has no slot {slot}; it has {', '.join(agent.spec.slots)}"
            )


def hear(
    recognizer: "Recognizer", agent: Agent, audio: "Samples", listening: Listening, today: date
) -> Heard:
    """One whole utterance, cut and sifted as a call does it."""
    from voice_agent.call.speech import recognize
    from voice_agent.hearing.vad import cut_to_speech

    return recognize(recognizer, agent, cut_to_speech(audio), listening, today)


class Understanding:
    def __init__(self, agent: Agent, recognizer: Callable[[], "Recognizer"]) -> None:
        """The recognizer is loaded only if there is audio."""
        self._agent, self._load_recognizer = agent, recognizer
        call = Conversation(agent.rehearsal(), seed=0)
        self._today, self._opening = call.context.time.date(), call.prepare(None).move.state
        self._states: dict[str, CallState] = {}

    @cached_property
    def _recognizer(self) -> "Recognizer":
        return self._load_recognizer()

    def hear(self, audio: "Samples", listening: Listening) -> Heard:
        return hear(self._recognizer, self._agent, audio, listening, self._today)

    def take(self, utterance: TurnLine, default: Listening) -> tuple[Heard, dict[str, Any]]:
        """What was heard, and the belief after it."""
        listening, manager = utterance.listening(default), self._agent.manager
        before = self._opening if utterance.call is None else self._states.get(utterance.call, self._opening)
        if order := manager.desk.order:
            listening = replace(listening, order=dict(listening.confirming).get(order) or before.held(order))
        if utterance.audio:
            from voice_agent.audio.files import read_audio

            heard = self.hear(read_audio(utterance.audio), listening)
        else:
            heard = self._agent.language.parse(utterance.text or "", listening, self._today)
        heard = self._agent.phrasings.habits.weigh(heard, listening)
        heard = from_now(heard, self._agent.language.slots, before.context.time)
        after = manager.absorbed(before, listening, credible(heard, manager.desk.optional))
        if utterance.call is not None:
            self._states[utterance.call] = after
        return heard, outward(self._agent.language.slots, manager.belief(after))
