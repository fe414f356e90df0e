"""How long the caller must have been silent before a reply begins."""

from dataclasses import replace

from voice_agent.acts import Heard
from voice_agent.audio.convert import Samples
from voice_agent.call.conversation import Conversation
from voice_agent.dialogue.desk import MESSAGE
from voice_agent.grammar.words import split
from voice_agent.hearing.confidence import SETTLED
from voice_agent.hearing.endings import LONGEST_SECONDS, clues, hold
from voice_agent.hearing.turns import Timing
from voice_agent.understanding.language import Language


def expected(call: Conversation, timing: Timing) -> tuple[bool, Timing]:
    """Whether the answer to the last question is free text, and the times that suit it."""
    slots, listening = call.agent.language.slots, call.listening
    kinds = [slots[name].kind for name in listening.asked if name in slots]
    free = any(kind.free for kind in kinds)
    if free or listening.spelling or any(kind.open_ended and kind.pause == "signs" for kind in kinds):
        # The reply waits for a long silence anyway, so decoding at every short one would be wasted.
        timing = replace(timing, decode_seconds=timing.spelling_seconds / 2)
    return free, replace(timing, longest_seconds=timing.longest_dictation_seconds) if free else timing


def patience(heard: Heard, speech: Samples, call: Conversation, timing: Timing) -> float:
    """In seconds."""
    language, listening = call.agent.language, call.listening
    if heard.cut:
        return 0
    if MESSAGE in listening.asked and MESSAGE in heard.slots and not heard.urgent:
        return timing.message_seconds
    # A spelling has pauses between its letters, also when it comes unasked, or after "no".
    refused = dict(listening.confirming) if heard.answer == "no" and len(listening.confirming) == 1 else {}
    kinds = [language.slots[name].kind for name in (*heard.slots, *refused)]
    at_letter = any(len(word) == 1 for word in split(heard.text)[-1:])
    spelling = any(kind.lettered or (kind.spellable and at_letter) for kind in kinds)
    whole = bool(listening.asked) and all(_has_whole_value(heard, language, name) for name in listening.asked)
    # However final it sounded, a flat or a town may follow a street, and a number may follow "sorry, I mean".
    may_grow = any(kind.pause == "signs" and (kind.wordy or heard.broken_off) for kind in kinds)
    if whole and may_grow and not spelling:
        return LONGEST_SECONDS
    if spelling or not (heard.matched and (heard.complete or whole)):
        pauses = {language.slots[name].kind.pause for name in listening.asked}
        if "thoughts" in pauses:
            return timing.dictation_seconds
        if "signs" in pauses or spelling or listening.spelling:
            return timing.spelling_seconds
    return hold(clues(heard, speech, language, listening)) if heard.matched else timing.no_match_seconds


def _has_whole_value(heard: Heard, language: Language, slot: str) -> bool:
    """Digits in doubt may be half of a number. Words are often in doubt only for their spelling."""
    if not (guess := heard.slots.get(slot)):
        return False
    kind = language.slots[slot].kind
    return kind.looks_whole(guess.value) and (kind.wordy or guess.confidence >= SETTLED)
