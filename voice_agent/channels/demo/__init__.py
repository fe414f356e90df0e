"""The sample caller, who wants to go wine tasting in Lambertville in the morning.

Each answer is a recording, so the call completes whatever a policy asks.
`python -m voice_agent.channels.demo` makes the recordings again.
"""

from collections.abc import Callable, Mapping
from pathlib import Path

from voice_agent.audio.convert import Samples
from voice_agent.audio.files import read_audio
from voice_agent.call.conversation import Conversation
from voice_agent.call.line import Line
from voice_agent.channels.playing import play_turns

FOLDER = Path(__file__).parent
VOICE = "en_US-john-medium"
GOAL = {"activity": "winery", "location": "Lambertville", "time": "morning"}
WORDS = {
    "request": "I'd like to go wine tasting in Lambertville.",
    "activity": "Wine tasting.",
    "location": "In Lambertville.",
    "time": "In the morning.",
    "yes": "Yes, please.",
    "no": "No, thanks.",
    "good": "It was good.",
    "goodbye": "Goodbye.",
}
MOST_TURNS = 20


def next_answer(call: Conversation, goal: Mapping[str, str]) -> str:
    """Which of `WORDS` a caller with this goal says now."""
    listening = call.listening
    if listening.yes_no:
        return "yes" if listening.confirming and set(listening.confirming) <= set(goal.items()) else "no"
    if "good" in listening.commands:
        return "good"
    if any(reply.move.query for reply in call.replies):
        return "goodbye"
    return next((slot for slot in listening.asked if slot in goal), "request")


def hold_call(
    line: Line, goal: Mapping[str, str] = GOAL, say: Callable[[str], Samples] | None = None
) -> None:
    """`say` gives the sound of an answer, by default from the shipped recordings."""
    call, sound = line.conversation, say or (lambda name: read_audio(FOLDER / f"{name}.ogg"))
    play_turns(line, lambda: [sound(next_answer(call, goal))] if len(call.replies) <= MOST_TURNS else None)
