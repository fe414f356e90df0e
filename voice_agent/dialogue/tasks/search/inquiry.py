"""What callers can ask about rows that have criteria, and what one utterance asks."""

import re
from collections.abc import Collection, Sequence
from typing import NamedTuple

from voice_agent.acts import Heard
from voice_agent.grammar.words import split

ADVICE = {
    "reasons": ("why", "how come", "what's so good about", "what is so good about", "what makes"),
    "why_not": ("why not", "why isn't", "why don't you recommend", "why didn't you pick"),
    "drawbacks": (
        "what's wrong with", "what is wrong with", "anything wrong with", "downside", "drawback", "the catch",
        "weakness", "weak point", "bad about", "anything bad", "disadvantage", "the cons",
    ),
    "describe": (
        "tell me about", "tell me more about", "more about", "any good", "is it good", "how good",
        "what's it like", "what is it like", "describe", "pros and cons",
    ),
    "which": (
        "which", "which one", "which is", "which one is", "which has", "which one has", "which of them",
        "who has", "what has",
    ),
    "higher": ("better", "best", "would you pick", "would you choose", "should i pick", "should i choose"),
    "lower": ("worse", "worst"),
    "that": ("that one", "this one", "that place", "this place"),
    "other": ("the other", "the other one", "the other place", "the other two"),
    "all": ("both", "all three", "all four", "all of them", "those two", "these two", "the two", "each"),
    "first_two": ("the first two", "first two", "the top two", "the best two", "the first 2", "the top 2"),
    "first_three": ("the first three", "first three", "the top three", "the first 3", "the top 3"),
    "first_four": ("the first four", "first four", "the top four", "the first 4", "the top 4"),
    "fourth": ("the fourth", "the fourth one", "number four"),
    "last": ("the last one", "last one", "the last"),
    "last_two": ("the last two", "last two", "the last 2"),
}  # fmt: skip
"""Commands, with what callers say for them."""
SOMETHING_ELSE = (
    "not that one", "not this one", "somewhere else", "the next best", "the runner up", "what are the others",
    "what are the other ones", "what are the other options",
)  # fmt: skip

AND = "+"
"""Parts the arguments of one command, as in `priority:decor+service`."""
DEGREES = {"better": 1, "best": 1, "worse": -1, "worst": -1}
"""Each criterion has a command of these kinds, as in `worst:service`, and every column an `aspect:`."""
_ASPECT = (
    "is the {}", "how's the {}", "about the {}", "the {} like", "its {}", "their {}", "what {}", "on {}",
)  # fmt: skip
_OPPOSITES = {
    "better": "worse", "less": "more", "more": "less", "cheaper": "more expensive", "closer": "farther",
    "nearer": "farther", "faster": "slower", "bigger": "smaller", "larger": "smaller", "higher": "lower",
    "lower": "higher", "shorter": "longer", "longer": "shorter", "lighter": "heavier", "newer": "older",
}  # fmt: skip
_SUPERLATIVES = {"better": "best", "worse": "worst", "more": "most", "less": "least"}

_OPENING = r"\W*(?:(?:and|so|but|okay|ok|well|um|uh|also)\W+)*"
_CHECKS = re.compile(rf"{_OPENING}(?:is|are|does|do)\b(?! (?:there|you|we|i|it possible)\b)", re.IGNORECASE)
_ASKS = re.compile(rf"{_OPENING}(?:wh(?:at|ich|ere|en|o|y)|how|is|are|does|can)\b", re.IGNORECASE)
_SUGGESTS = re.compile(rf"{_OPENING}(?:what|how) about\b", re.IGNORECASE)
_IDLE = (
    "a about again against all an and any are at be between can compare compared could did do does else "
    "for go good has have how how's i if in is it it's its just know like me much of on one one's ones "
    "option options or out overall pick place places please rather recommend say should so tell than that "
    "that's the their them then there these they think this those three to two versus vs was we what "
    "what's which who why with would you your "
)


def aspect_phrases(names: Sequence[str], labels: Collection[str]) -> tuple[str, ...]:
    """A name that is also a slot's `label` needs words around it, or "any price" would be a question."""
    framed = [frame.format(name) for name in names if name in labels for frame in _ASPECT]
    return (*framed, *(name for name in names if name not in labels))


def degree_phrases(names: Sequence[str], better: Sequence[str]) -> dict[str, tuple[str, ...]]:
    """From "cheaper" come "cheapest", "more expensive" and "most expensive"."""
    better = list(dict.fromkeys([*better, *(f"better {name}" for name in names)]))
    parted = [phrase.partition(" ") for phrase in better]
    worse = [_OPPOSITES[first] + gap + rest for first, gap, rest in parted if first in _OPPOSITES]
    priorities = {f"best {name}" for name in names}
    return {
        "better": (*better, *(f"{name} is better" for name in names)),
        "best": tuple(phrase for phrase in _superlatives(better) if phrase not in priorities),
        "worse": tuple(worse),
        "worst": tuple(_superlatives(worse)),
    }


def _superlatives(comparatives: Sequence[str]) -> list[str]:
    return [
        _SUPERLATIVES.get(first, f"{first[:-1]}st") + gap + rest
        for first, gap, rest in (phrase.partition(" ") for phrase in comparatives)
        if first in _SUPERLATIVES or first.endswith("er")
    ]


def commands(heard: Heard) -> dict[str, list[str]]:
    """Each kind of command with its arguments: `detail:phone` gives `{"detail": ["phone"]}`."""
    found: dict[str, list[str]] = {}
    for command in filter(None, (heard.command, *heard.also)):
        kind, _, argument = command.partition(":")
        found.setdefault(kind, []).extend(argument.split(AND))
    return found


class Inquiry(NamedTuple):
    asked: dict[str, list[str]]
    """The commands, by kind."""
    details: list[str]
    """Columns whose values are wanted."""
    judged: list[str]
    """Criteria on which rows are to be set against each other."""
    direction: int
    """1 for the better row, -1 for the worse, 0 if the caller asks for neither."""
    checks: bool
    """It asks for a yes or a no: "is it in the north?" """
    puzzling: bool
    """It is a question, with words that mean nothing here and no column among the rest."""

    @property
    def attributes(self) -> list[str]:
        return list(dict.fromkeys((*self.judged, *self.details)))

    @property
    def selects(self) -> bool:
        """It asks for one row out of several."""
        return not self.asked.keys().isdisjoint(("which", "recommend", "higher", "lower", "best", "worst"))


def read_inquiry(heard: Heard) -> Inquiry:
    asked = commands(heard)
    judged = [name for kind in (*DEGREES, "priority") for name in asked.get(kind, ())]
    details = [name for kind in ("detail", "aspect") for name in asked.get(kind, ()) if name not in judged]
    down = "lower" in asked or any(DEGREES.get(kind, 0) < 0 for kind in asked)
    up = bool(judged) or "higher" in asked or "recommend" in asked
    checks = bool(_CHECKS.match(heard.text))
    if checks or "which" in asked:
        details += heard.slots
    strange = _is_question(heard) and bool(unknown_words(heard)) and not (judged or details)
    return Inquiry(asked, details, judged, -1 if down else int(up), checks, strange)


def _is_question(heard: Heard) -> bool:
    return bool(_ASKS.match(heard.text) or _CHECKS.match(heard.text)) and not _SUGGESTS.match(heard.text)


def unknown_words(heard: Heard) -> list[str]:
    """Those that nothing explains, but for the words that any question about a row may have."""
    return [word for run in heard.unexplained for word in split(run) if word not in _IDLE.split()]
