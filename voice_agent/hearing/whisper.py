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
from voice_agent.hearing.readings import Reading, dictating, weigh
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
NO_SPEECH, NO_SPEECH_DOUBT = 0.6, 0.75
"""Noise that trips the voice detector would be heard as "no". Clear words overrule Whisper's suspicion."""


class WhisperDecoder:
    def __init__(self, model: str | None = None) -> None:
        source = model or DEFAULT_MODEL
        if "/" not in source and not Path(source).is_dir():
            source = f"openai/whisper-{source}"
        self._network = Network(prepared(source))
        self._tokens = Tokens(self._network.manifest.tokens, len(self._network.embeddings))
        self.model = f"whisper-{self._network.manifest.digest}"

    def decode(self, audio: Samples, language: Language, listening: Listening, today: date) -> Reading:
        automaton, tree = language.automaton(listening), Tree(self._network, audio)
        before = hint(language, listening)
        opening = tree.open(self._tokens.encode(f" {before}")[-MAX_HINT_TOKENS:])
        search, dictation = (
            Search(tree, Guide(automaton, self._tokens), opening),
            dictating(language, listening),
        )
        beam = 0 if dictation else BEAM if len(audio) > BRIEF else WIDE_BEAM
        search.run(beam, min(2 + TOKENS_A_SECOND * len(audio) // RATE, MAX_TOKENS))
        free = next(each for each in search.transcripts() if each.free)
        if opening.no_speech > NO_SPEECH and free.doubt > NO_SPEECH_DOUBT:
            return Reading()
        if dictation:
            return Reading(language.parse(free.text, listening, today))
        # Mostly by sound: the grammar's favourite may have no trace of a name that it failed to spell.
        clearest = max(search.transcripts(), key=lambda each: each.sound - each.cost / 4)
        search.consider(soundalikes(clearest.text, automaton, listened_values(language, listening)))
        return weigh(search.transcripts(), audio, language, listening, today)
