"""What a caller asks about their own row."""

from voice_agent.acts import Heard
from voice_agent.dialogue.tasks.search.results import Record
from voice_agent.grammar.words import split, stem
from voice_agent.understanding.details import DETAIL

_SLIGHT = {"the", "and", "for", "its", "with", "out", "not", "being", "one", "two"}
_WISHING = {"want", "need", "like", "can", "could", "please"}


def asked_details(heard: Heard) -> tuple[str, ...]:
    commands = (heard.command or "", *heard.also)
    return tuple(command.removeprefix(DETAIL) for command in commands if command.startswith(DETAIL))


def about_cells(heard: Heard, row: Record, details: tuple[str, ...]) -> Heard:
    """For words that name no column. "Is that the lamp?" has a word that stands in one."""
    words = set(split(heard.text))
    said = {
        stem(word) for run in heard.unexplained for word in split(run) if word[2:] and word not in _SLIGHT
    }
    asked = [DETAIL + name for name in details if said.intersection(map(stem, split(" ".join(row[name]))))]
    if not asked or words & _WISHING:  # Whoever wants something done is not asking what a column holds.
        return heard
    return Heard(heard.text, command=asked[0], also=tuple(asked[1:]))
