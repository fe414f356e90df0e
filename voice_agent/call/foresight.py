"""Speech that is made ahead, while a caller listens or thinks and the machine has nothing else to do."""

import logging
from collections.abc import Iterator

from voice_agent.acts import Guess, Heard
from voice_agent.call.conversation import Conversation, Reply
from voice_agent.call.speech import Speech
from voice_agent.speaking.cache import PromptCache
from voice_agent.speaking.sentences import sentences

logger = logging.getLogger(__name__)

FEW_VALUES, MOST_VALUES = 4, 60
SHORT_CHARACTERS = 45
"""For more than a few values, only so short a start is made: "Okay, Trenton." Later calls will say it too."""


class Foresight:
    """For one call."""

    def __init__(self, conversation: Conversation, speech: Speech) -> None:
        self._conversation, self._speech = conversation, speech
        self._question: Reply | None = None
        self._steps: Iterator[bool] | None = None
        """None while one is being taken, and after the last."""

    def step(self) -> None:
        if (question := self._conversation.replies[-1]) is not self._question:
            self._question, self._steps = question, foresee(self._conversation, self._speech.prompts)
        if steps := self._steps:
            self._steps = None
            self._speech.submit(lambda: self._take(steps))

    def _take(self, steps: Iterator[bool]) -> None:
        try:
            if next(steps, False):
                self._steps = steps
        except Exception:  # The call goes on, only a little slower.
            logger.exception("a reply could not be made ahead")


def foresee(conversation: Conversation, prompts: PromptCache) -> Iterator[bool]:
    """Caches how the replies to the likeliest answers begin, in small steps."""
    agent, listening, asking = conversation.agent, conversation.listening, conversation.replies[-1]
    answers = [Heard(answer="yes"), Heard(answer="no")] if listening.yes_no else []
    for slot in listening.asked[:1]:
        if len(values := agent.values.get(slot, ())) <= MOST_VALUES:
            answers += [Heard(slots={slot: Guess(value, 0.99)}) for value in values]
    for answer in answers:
        if conversation.replies[-1] is not asking:
            return
        reply = conversation.prepare(answer)
        start = reply.say[slice(*next(sentences(reply.say), (0, 0)))]
        if len(answers) > FEW_VALUES and len(start) > SHORT_CHARACTERS:
            return
        yield True
        if not reply.move.private:
            for _ in prompts.stream(start, agent.pronunciations):
                yield True
