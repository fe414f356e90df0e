"""What words are to a call, when they come over its prompt or straight after the caller's last."""

from enum import Enum, auto

from voice_agent.acts import Heard
from voice_agent.audio.convert import count
from voice_agent.call.conversation import Conversation
from voice_agent.call.playback import RESTARTS, Playback
from voice_agent.dialogue.recordings import announcements
from voice_agent.hearing.turns import TurnTaker, is_answer, is_backchannel, same_meaning

NEARLY_OVER = count(0.5)
"""Speech that stops a prompt with less than this to go is an answer to it, whatever it says."""


class Role(Enum):
    ANSWER = auto()
    MORE = auto()
    """They go on with the last turn and change it, so its reply is taken back."""
    APART = auto()
    """They add nothing to the last turn, so they are heard again alone, as an answer to its reply."""
    SAME = auto()
    """They go on with it, and the whole still means what was answered: "no, thank you"."""
    ASIDE = auto()
    """A murmur over the prompt, a noise after it, or the same answer again."""


def role(heard: Heard, call: Conversation, turns: TurnTaker, playback: Playback, promised: bool) -> Role:
    """Words that may go on with the last turn were heard together with it. That one `promised` a request."""
    last, utterance = call.replies[call.last_answered].given, turns.utterance
    assert utterance
    # Callers who get no instant reply say it again, and that must not answer the next question.
    new = heard.matched and not (turns.answered and isinstance(last, Heard) and same_meaning(heard, last))
    if utterance.earlier is not None:
        # What cannot be undone needs every word explained.
        if new or (promised and isinstance(last, Heard) and heard.unexplained not in ((), last.unexplained)):
            return Role.MORE
        if asks(call) and turns.may_be_answer:
            return Role.APART
        return Role.SAME if heard.matched else Role.ASIDE
    if turns.answered and not (new and is_answer(heard, call.listening)):
        return Role.ASIDE
    if not playback.ends_within(NEARLY_OVER):
        # A prompt that words keep stopping would never come to its end.
        stuck = playback.paused and playback.restarts >= RESTARTS
        ignorable = is_backchannel(heard, call.listening) and not (stuck or announcements(heard.text))
        return Role.ASIDE if ignorable else Role.ANSWER
    noise = not heard.matched and utterance.voiced < count(turns.timing.noise_seconds)
    return Role.ASIDE if noise else Role.ANSWER


def asks(call: Conversation) -> bool:
    """Whether the last reply wants an answer."""
    return bool(call.replies) and call.replies[-1].move.errand is None and not call.replies[-1].move.final
