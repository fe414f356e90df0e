"""Hold a call from Python.

>>> call = Call("njfun", seed=1)
>>> call.say("wine tasting in Lambertville").belief
{'activity': 'winery', 'location': 'Lambertville'}
"""

from datetime import datetime
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

from voice_agent.acts import Keys
from voice_agent.agent.load import Agent, load_agent
from voice_agent.audio.convert import Samples, resample
from voice_agent.audio.files import read_audio
from voice_agent.call.conversation import Conversation
from voice_agent.call.single_turns import hear
from voice_agent.channels.text import AgentTurn, TextCall
from voice_agent.errors import InputError
from voice_agent.events import RATE, Event
from voice_agent.hearing.recognizer import Recognizer, load_recognizer
from voice_agent.speaking.load import load_voice
from voice_agent.speaking.voice import Voice

if TYPE_CHECKING:
    from voice_agent.store.calls import Store

__all__ = ["RATE", "Agent", "AgentTurn", "Call", "InputError", "load_agent", "load_recognizer", "load_voice"]

_default_recognizer, _default_voice = cache(load_recognizer), cache(load_voice)


@cache
def _open_store(location: str) -> "Store":
    from voice_agent.store.calls import Store

    return Store(location)


class Call(TextCall):
    """One call, turn by turn. The speech models load when they are first needed, once for all calls."""

    def __init__(
        self,
        agent: Agent | Path | str = "njfun",
        *,
        seed: int | None = None,
        explore: float = 0.0,
        caller: str = "",
        time: datetime | None = None,
        recognizer: Recognizer | None = None,
        voice: Voice | None = None,
        data: Path | str | None = None,
    ) -> None:
        """With `data`, a folder or a PostgreSQL URL, the call's requests and bookings are kept there."""
        agent = agent if isinstance(agent, Agent) else load_agent(agent)
        self.events: list[Event] = []
        self._recognizer, self._voice = recognizer, voice
        super().__init__(
            Conversation(
                agent.with_store(_open_store(str(data))) if data else agent,
                seed=seed,
                explore=explore,
                caller=caller,
                time=time,
                channel="api",
                emit=self.events.append,
            )
        )
        self.greeting = self.greet()

    def hear(self, audio: Samples | Path | str, rate: int = RATE) -> AgentTurn:
        """The reply to one spoken utterance: a file, or mono float samples at `rate`."""
        samples = read_audio(Path(audio)) if isinstance(audio, Path | str) else resample(audio, rate)
        call, recognizer = self.conversation, self._recognizer or _default_recognizer()
        return self.give(hear(recognizer, call.agent, samples, call.listening, call.context.time.date()))

    def press(self, keys: str) -> AgentTurn:
        return self.give(Keys(keys.removesuffix("#")))

    def speak(self, turn: AgentTurn) -> Samples:
        """A turn in the agent's voice, at `RATE`."""
        return (self._voice or _default_voice()).speak(turn.say)
