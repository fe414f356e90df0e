"""The default recognizer: Whisper on a short window, guided by the grammar."""

from datetime import date
from pathlib import Path

from voice_agent.acts import Listening
from voice_agent.audio.convert import Samples
from voice_agent.events import RATE
from voice_agent.grammar.language import Language
from voice_agent.hearing.guide import Guide
from voice_agent.hearing.network import Network, Tree
from voice_agent.hearing.prepare import prepared
from voice_agent.hearing.readings import Reading, Transcript, weigh
from voice_agent.hearing.search import search
from voice_agent.hearing.tokens import Tokens

DEFAULT_MODEL = "base.en"
TOKENS_A_SECOND = 7
"""More than a fast talker needs. It ends the loops that Whisper can fall into on noise."""


class WhisperDecoder:
    def __init__(self, model: str | None = None) -> None:
        source = model or DEFAULT_MODEL
        if "/" not in source and not Path(source).is_dir():
            source = f"openai/whisper-{source}"
        self._network = Network(prepared(source))
        self._tokens = Tokens(self._network.manifest.tokens, len(self._network.embeddings))
        self.model = f"whisper-{self._network.manifest.digest}"

    def transcribe(self, audio: Samples, language: Language, listening: Listening) -> list[Transcript]:
        guide = Guide(language.automaton(listening), self._tokens)
        max_tokens = 4 + TOKENS_A_SECOND * len(audio) // RATE
        return search(Tree(self._network, audio), guide, self._network.manifest.opening, max_tokens)

    def decode(self, audio: Samples, language: Language, listening: Listening, today: date) -> Reading:
        transcripts = self.transcribe(audio, language, listening)
        return weigh(transcripts, lambda text: language.parse(text, listening, today))
