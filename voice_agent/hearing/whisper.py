"""The default recognizer: Whisper on a short window, guided by the grammar."""

from datetime import date
from pathlib import Path

from voice_agent.acts import Listening
from voice_agent.audio.convert import Samples, count
from voice_agent.events import RATE
from voice_agent.grammar.language import Language
from voice_agent.hearing.guide import Guide
from voice_agent.hearing.hints import hint, listened_values
from voice_agent.hearing.network import Network, Tree
from voice_agent.hearing.prepare import prepared
from voice_agent.hearing.readings import Reading, Transcript, dictating, weigh
from voice_agent.hearing.search import Search
from voice_agent.hearing.soundalikes import soundalikes
from voice_agent.hearing.tokens import Tokens

DEFAULT_MODEL = "base.en"
BEAM, WIDE_BEAM = 5, 9
BRIEF = count(1.6)
"""A word or two takes few steps and has no context to help it, so it gets the wide beam."""
TOKENS_A_SECOND = 9
"""More than a fast speller needs. It ends the loops that Whisper can fall into on noise."""
MAX_TOKENS = 250
"""The decoder has 448 positions, which the hint shares."""
MAX_HINT_TOKENS = 120


class WhisperDecoder:
    def __init__(self, model: str | None = None) -> None:
        source = model or DEFAULT_MODEL
        if "/" not in source and not Path(source).is_dir():
            source = f"openai/whisper-{source}"
        self._network = Network(prepared(source))
        self._tokens = Tokens(self._network.manifest.tokens, len(self._network.embeddings))
        self.model = f"whisper-{self._network.manifest.digest}"

    def decode(self, audio: Samples, language: Language, listening: Listening, today: date) -> Reading:
        transcripts = self.transcribe(audio, language, listening)
        if dictating(language, listening):
            return Reading(language.parse(next(t.text for t in transcripts if t.free), listening, today))
        return weigh(transcripts, audio, language, listening, today)

    def transcribe(self, audio: Samples, language: Language, listening: Listening) -> list[Transcript]:
        automaton, manifest = language.automaton(listening), self._network.manifest
        opening = manifest.opening
        if before := hint(language, listening):
            opening = [manifest.context, *self._tokens.encode(f" {before}")[-MAX_HINT_TOKENS:], *opening]
        search = Search(Tree(self._network, audio), Guide(automaton, self._tokens), opening)
        max_tokens = min(2 + TOKENS_A_SECOND * len(audio) // RATE, MAX_TOKENS)
        if dictating(language, listening):
            search.run(0, max_tokens)
            return search.transcripts()
        search.run(BEAM if len(audio) > BRIEF else WIDE_BEAM, max_tokens)
        clearest = max(search.transcripts(), key=lambda each: each.sound - each.cost / 4)
        search.consider(soundalikes(clearest.text, automaton, listened_values(language, listening)))
        return search.transcripts()
