"""Signs that the caller is a recording: a robocall, an announcement, or somebody's voicemail."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import NamedTuple

from voice_agent.acts import Heard
from voice_agent.grammar.words import Phrase, split
from voice_agent.slots.signs import is_sign

RUN, FEWEST_WORDS = 6, 4
"""So many words in a row, or a whole turn of the fewest, are the same thing said again."""
RUNS_KEPT = 500
MOST_REPEATS = 3
"""A person who is not understood may well say it this often."""
LONG_WORDS, MOST_LONG = 25, 2
"""A person's story takes a turn or two, and then they answer questions."""
_PRESS = r"press (?:\d|one|two|three|four|five|six|seven|eight|nine|zero|star|pound|hash|any key)"
_WORDINGS = (
    rf"(?<!\bi )(?<!\bto ){_PRESS} (?:now|to|for|if)",
    rf"(?:please|or|^(?:to|for|if you)(?: \S+){{1,10}}) {_PRESS}",
    r"(?:after|at) the (?:tone|beep)",
    r"(?:you've|you have) reached (?!me\b)\w+",
    r"(?:leave|record) your (?:name|message|number|details)",
    r"(?<!\bi )(?<!\byou )(?:please leave|leave me|leave us) a (?:\w+ )?message(?! for)",
    r"(?:can't|cannot|to) (?:take|answer) your call",
    r"(?:can't|cannot) (?:come|get) to the phone (?:right now|at the moment)",
    r"your call (?:is (?:very )?important|has been forwarded|cannot be|will be answered)",
    r"(?:your|this) call (?:may be|will be|is being) (?:recorded|monitored) (?:for|or|and)",
    r"thank(?:s| you) for (?:calling(?! me| back)|holding)",
    r"(?<!\byou )please (?:stay on the line|hold the line|continue to hold|hang up and)",
    r"(?:number|person) (?:that )?you(?:'ve|'re| have| are)? (?:dialed|dialled|called|calling) is",
    r"this is an? (?:\w+ )?(?:automated|recorded|courtesy) (?:call|message|reminder)",
    r"this is (?:an?|your) (?:reminder|final notice|(?:urgent|important) message) (?:from|about|before)",
    r"(?:we've|we have) been trying to reach you (?:about|regarding|concerning) your",
)
_ANNOUNCEMENT = re.compile(rf"\b(?:{'|'.join(_WORDINGS)})\b")


class Monologue(NamedTuple):
    """What the caller has said so far, as far as it could give a recording away."""

    runs: tuple[Phrase, ...] = ()
    long_turns: int = 0
    """In a row."""
    suspect: bool = False

    def after(self, heard: Heard, dictated: bool) -> "Monologue":
        """A `dictated` message may be long and quote a recording. It must not loop what led up to it."""
        if heard.text.count(" ") < FEWEST_WORDS - 1:
            return Monologue(self.runs)
        words = split(heard.text)
        routine = heard.command and not heard.unexplained  # "Read the next message", all morning.
        new, formulas = () if routine else _runs(words), len(announcements(heard.text))
        if dictated:
            again = [run for run in new if run in self.runs]
            return Monologue(self.runs, suspect=_loops(again) or formulas > 1)
        runs = (self.runs + new)[-RUNS_KEPT:]
        long_turns = self.long_turns + 1 if heard.cut or len(words) >= LONG_WORDS else 0
        return Monologue(runs, long_turns, _loops(runs) or formulas > 0 or long_turns > MOST_LONG)


def announcements(text: str) -> set[str]:
    """The phrases in it that a recording would say, and a caller hardly ever."""
    return set(_ANNOUNCEMENT.findall(" ".join(split(text))))


def _loops(runs: Iterable[Phrase]) -> bool:
    return max(Counter(runs).values(), default=0) > MOST_REPEATS


def _runs(words: Phrase) -> tuple[Phrase, ...]:
    """Without numbers and spellings, which people do say over and over."""
    runs = (words[start : start + RUN] for start in range(max(len(words) - RUN, 0) + 1))
    return tuple(run for run in runs if 2 * sum(map(is_sign, run)) < len(run))
