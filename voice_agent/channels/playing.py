"""Plays a caller's recordings down a line, in virtual time."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator

from voice_agent.audio.convert import Samples, count, silence
from voice_agent.audio.live import Backlog
from voice_agent.call.line import Line
from voice_agent.hearing.vad import FRAME, LEAD, Vad

LONGEST_PAUSE = count(1.0) // FRAME
"""In frames, within a recording that is known to be one turn."""
BACKGROUND_FRAMES = 16
_LEAD_FRAMES = LEAD // FRAME


def play_turns(line: Line, next_turn: Callable[[], Iterable[Samples] | None]) -> None:
    """Each time that the agent waits, plays it the next turn. Hangs up when there is none."""
    replies = line.conversation.replies
    wait(line)
    while not line.ended and (turn := next_turn()) is not None:
        asked, quiet = replies[-1], 0
        for frame, speech in _marked(turn):
            quiet = 0 if speech else quiet + 1
            if quiet < LONGEST_PAUSE - _LEAD_FRAMES:
                _exchange(line, frame)
        while not line.ended and replies[-1] is asked:
            _exchange(line, silence(FRAME))
        wait(line)
    line.hang_up()


def play_side(line: Line, blocks: Iterable[Samples]) -> None:
    """Plays the caller's whole side of a call, and hangs up after it.

    Whoever made the recording could not hear this agent, so a new utterance is held back until the agent
    has finished. The background goes on meanwhile.
    """
    new_turn = count(line.loop.timing.go_on_seconds) // FRAME - _LEAD_FRAMES
    background, quiet = deque([silence(FRAME)], BACKGROUND_FRAMES), new_turn
    for frame, speech in _marked(blocks):
        if speech and quiet >= new_turn:
            wait(line, background)
        quiet = 0 if speech else quiet + 1
        if quiet > _LEAD_FRAMES:
            background.append(frame)
        if line.ended:
            return
        _exchange(line, frame)
    wait(line)
    line.hang_up()


def wait(line: Line, background: Iterable[Samples] = (silence(FRAME),)) -> None:
    """Until the agent wants an answer, or has hung up."""
    # A background that the line takes for speech would never let it finish, so it is played only so long.
    sounds = itertools.islice(itertools.cycle(background), count(30) // FRAME)
    while not line.ended and not line.idle:
        _exchange(line, next(sounds, silence(FRAME)))


def _exchange(line: Line, frame: Samples) -> None:
    line.exchange(frame)
    if line.transfer:
        line.transferred(True)


def _marked(blocks: Iterable[Samples]) -> Iterator[tuple[Samples, bool]]:
    """Frames, each with whether it holds speech or comes just before some."""
    vad, backlog = Vad(), Backlog()
    held: deque[tuple[Samples, bool]] = deque()
    for block in itertools.chain(blocks, [silence(LEAD + FRAME)]):
        backlog.push(block)
        while len(backlog) >= FRAME:
            frame = backlog.pull(FRAME)
            held.append((frame, vad.hears(frame)))
            if len(held) > _LEAD_FRAMES:
                speech = any(speech for _, speech in held)
                yield held.popleft()[0], speech
