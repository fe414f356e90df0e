"""The two ways to talk: by keyboard and by sound card."""

import contextlib
import functools
import signal
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, replace
from datetime import datetime
from pathlib import Path

from voice_agent.agent.load import Agent
from voice_agent.call.conversation import Conversation
from voice_agent.cli import display
from voice_agent.cli.app import CallOptions
from voice_agent.cli.holding import Emit, holding, load_speech
from voice_agent.events import Event, TakenBack, Turn


@dataclass
class Talk:
    options: CallOptions
    record: Path | None
    as_json: bool
    brief: bool
    at: datetime | None

    def __post_init__(self) -> None:
        # Like Ctrl-C, so that the call is ended and its recording closed.
        signal.signal(signal.SIGTERM, signal.default_int_handler)

    def typed(self) -> None:
        from voice_agent.channels.text import AgentTurn, TextCall

        agent, options = self.options.load_agent(), self.options
        turns: list[Turn] = []

        def show(event: Event) -> None:
            if isinstance(event, Turn):  # The log hides a private reply, but the caller must read it.
                event = replace(event, say=call.conversation.replies[-1].say)
                turns.append(event)
            if not self.as_json:
                display.show_event(event, agent, brief=self.brief)

        def finish(turn: AgentTurn) -> None:
            if self.as_json:
                display.print_json(functools.reduce(display.joined, turns), transfer=turn.transfer)
            elif turn.transfer:
                display.show("transfer", turn.transfer)
            turns.clear()

        with holding(agent, show, self.record, options.data) as (agent, emit, _):
            call = TextCall(self._conversation(agent, "text", emit))
            with contextlib.suppress(KeyboardInterrupt):
                finish(call.greet())
                while not call.ended and (line := self._read()):
                    finish(call.say(line))
            call.hang_up()

    def _conversation(self, agent: Agent, channel: str, emit: Emit) -> Conversation:
        seed, explore = self.options.seed, self.options.explore
        return Conversation(agent, seed=seed, explore=explore, time=self.at, channel=channel, emit=emit)

    def _read(self) -> str:
        if sys.stdin.isatty() and not self.as_json:
            print("> ", end="", flush=True)
        return sys.stdin.readline()

    def spoken(self, microphone: str | None, speaker: str | None) -> None:
        from voice_agent.call.line import Line
        from voice_agent.channels.microphone import SoundCard

        agent, options = self.options.load_agent(), self.options
        card = SoundCard(microphone, speaker)
        with ThreadPoolExecutor(2) as executor:
            speech = load_speech(options, agent, executor)
            with holding(agent, self._shower(agent), self.record, options.data) as (agent, emit, on_audio):
                call = self._conversation(agent, "microphone", emit)
                line = Line(call, speech, rate=card.rate, on_audio=on_audio)
                try:
                    with contextlib.suppress(KeyboardInterrupt):
                        card.hold(line)
                finally:
                    line.hang_up()

    def _shower(self, agent: Agent) -> Emit:
        if not self.as_json:
            return functools.partial(display.show_event, agent=agent, brief=self.brief)
        taken_back = 0

        def show(event: Event) -> None:
            nonlocal taken_back
            if isinstance(event, Turn):
                replaces = {"replaces_last": True, "replaces": taken_back} if taken_back else {}
                display.print_json(event, seconds=event.seconds, **replaces)
            taken_back = taken_back + 1 if isinstance(event, TakenBack) else 0

        return show
