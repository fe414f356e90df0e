"""The default recognizer: Whisper on a short window, guided by the grammar."""

from datetime import date
from pathlib import Path

import numpy as np

from voice_agent.acts import Listening
from voice_agent.audio.convert import Samples, count, resample
from voice_agent.events import RATE
from voice_agent.hearing import spellings
from voice_agent.hearing.beam import Beam, Search
from voice_agent.hearing.expecting import (
    asked_slots,
    asks_for_signs,
    has_grammar,
    listened_menu,
    listened_phrases,
)
from voice_agent.hearing.guide import Guide
from voice_agent.hearing.hints import BRIEF_SECONDS, ONE_SIGN_SECONDS, hint, spelling_at_length
from voice_agent.hearing.mending import Mender
from voice_agent.hearing.network import Network, Tree
from voice_agent.hearing.pace import Pace
from voice_agent.hearing.prepare import prepared
from voice_agent.hearing.readings import Cues, Reading, dictating
from voice_agent.hearing.soundalikes import soundalikes
from voice_agent.hearing.tokens import Tokens
from voice_agent.hearing.transcripts import Transcript
from voice_agent.hearing.vad import FRAME, LEAD, decibels
from voice_agent.hearing.weighing import Weighing
from voice_agent.understanding.language import Language

DEFAULT_MODEL = "base.en"
BEAM, WIDE_BEAM, FREE_ALONE = Beam(4), Beam(6), Beam(0)
YES_NO_BEAM = Beam(9, 11.0, 11.0)
"""Any word is taken for a yes or a no unless its rivals are found, and they are many."""
BRIEF = count(BRIEF_SECONDS)
"""A word or two takes few steps and has no context to help it, so it gets the wide beam."""
SIGNS = count(6)
"""A number or a spelling up to this long is heard again as a brief answer is."""
CLEAR = 0.8
OTHER_SPEEDS = (0.87, 1.13)
"""A brief answer whose meaning has less than a `CLEAR` share is heard again at these speeds, and all the
transcripts are weighed together. The pitch moves too, so it is as if another person had said it."""
TOKENS_A_SECOND = 12
"""More than a fast speller needs. It ends the loops that Whisper can fall into on noise."""
MAX_TOKENS = 250
"""The decoder has 448 positions, which the hint shares."""
MAX_HINT_TOKENS = 150
ORDER_COST = 3.0
"""For each second of an order from a menu, whose grammar takes its phrases one by one."""
NO_SPEECH, NO_SPEECH_DOUBT = 0.8, 0.75
"""Noise that trips the voice detector would be heard as "no". Clear words overrule Whisper's suspicion."""
SHORTEST_WORD = count(0.3)
CLEAR_DB = 15.0
"""Above its background, a voice is not murky at all."""


class WhisperDecoder:
    def __init__(self, model: str | None = None) -> None:
        source = model or DEFAULT_MODEL
        if "/" not in source and not Path(source).is_dir():
            source = f"openai/whisper-{source}"
        self._network = Network(prepared(source))
        self._tokens = Tokens(self._network.manifest.tokens, len(self._network.embeddings))
        self.model = f"whisper-{self._network.manifest.digest}"

    def decode(self, audio: Samples, language: Language, listening: Listening, today: date) -> Reading:
        transcripts, no_speech = self._transcribe(audio, language, listening)
        free = next(each for each in transcripts if each.origin == "free")
        if no_speech > NO_SPEECH and free.doubt > NO_SPEECH_DOUBT:
            return Reading()
        if dictating(language, listening):
            return Reading(language.parse(free.text, listening, today))
        sound = _sound_evidence(audio, no_speech)
        weighing = Weighing(transcripts, language, listening, today)
        brief_answer = len(audio) <= BRIEF and (listening.asked or listening.yes_no or listening.commands)
        signs = len(audio) <= SIGNS and asks_for_signs(language, listening)
        for speed in OTHER_SPEEDS if brief_answer or signs else ():
            if weighing.share >= CLEAR:
                break
            transcripts += self._transcribe(resample(audio, round(RATE * speed)), language, listening)[0]
            weighing, sound = Weighing(transcripts, language, listening, today), sound._replace(reheard=1.0)
        return weighing.reading(sound)

    def _transcribe(
        self, audio: Samples, language: Language, listening: Listening
    ) -> tuple[list[Transcript], float]:
        """The rival transcripts, and the probability that nobody speaks."""
        seconds, slots = len(audio) / RATE, asked_slots(language, listening)
        signs = asks_for_signs(language, listening) and seconds > ONE_SIGN_SECONDS
        tree = Tree(self._network, audio, Pace(audio, self._tokens, signs))
        opening = tree.open(self._tokens.encode(f" {hint(language, listening, seconds)}")[-MAX_HINT_TOKENS:])
        # The grammar cannot list names, or the words that a speller may use, and would steer away from them.
        any_words = any(not has_grammar(slot) or spelling_at_length(slot, seconds) for slot in slots)
        allowance = ORDER_COST * seconds if listened_menu(language, listening) else 0
        guide = Guide(language.automaton(listening), self._tokens, any_words, allowance)
        search, max_tokens = Search(tree, guide, opening), min(2 + int(TOKENS_A_SECOND * seconds), MAX_TOKENS)
        if dictating(language, listening):
            search.run(FREE_ALONE, max_tokens)
            return search.transcripts(), opening.no_speech

        brief_beam = YES_NO_BEAM if listening.yes_no else WIDE_BEAM
        search.run(brief_beam if len(audio) <= BRIEF else BEAM, max_tokens)
        spells_name = any(slot.type in ("spelled", "name") for slot in slots)
        if spells_name:
            base = max(search.transcripts(), key=lambda each: each.score)
            mends = spellings.likelier_names(base.text)
        else:
            # Mostly by sound: the grammar's favourite may have no trace of a name that it failed to spell.
            base = max(search.transcripts(), key=lambda each: each.sound - each.cost / 4)
            mends = soundalikes(base, guide.automaton, listened_phrases(language, listening))
        search.add(Mender(tree, opening, self._tokens).mended(base, mends))
        found = search.transcripts()
        if spells_name:
            found = [each._replace(cost=each.cost - spellings.bonus(each.text)) for each in found]
        return found, opening.no_speech


def _sound_evidence(audio: Samples, no_speech: float) -> Cues:
    frames = np.array_split(audio, len(audio) // FRAME + 1)
    levels = [decibels(frame) for frame in frames if frame.any()]  # Padding is no background.
    return Cues(
        brevity=max(0, 1 - (len(audio) - LEAD) / SHORTEST_WORD),
        murk=max(0, 1 - float(max(levels) - np.quantile(levels, 0.25)) / CLEAR_DB),
        no_speech=no_speech,
    )
