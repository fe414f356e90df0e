"""Names that a caller says, but does not want: those ruled out, and those taken back."""

import re
from collections.abc import Sequence
from itertools import combinations, pairwise

from voice_agent.grammar.words import Phrase
from voice_agent.understanding.mail.models import PLAIN, runs

_EXCLUDING = re.compile(
    r"\b(?:except|excluding|besides|(?:apart|aside) from|other than|leave out|(?:is|are)n't(?= from| about)"
    r"|(?:all|(?:any|every)(?:thing|one|body)) but"
    r"|(?<!there )(?<!why )(?<!it )(?<!that )not(?! anything| th(?:at|is) one)"
    r"|(?:don't|do not) (?:want|need|care)(?! th(?:at|is) one)(?: to hear)?)"
    r"(?: (?:for|the|that|those|any|anything|ones?|messages?|e?mails?|stuff|from|by|about))*$"
)
_REPAIRING = re.compile(r"\b(?:no|sorry|wait|i meant?|rather|actually|(?:make|scratch) that)\b")
_STARTING_OVER = re.compile(r".*\b(?:no wait|(?:wait|actually) no|scratch that|never mind)\b")
_ADDING = {"and", "or", "nor", "also"}


def ruled_out(words: Phrase, tags: Sequence[str]) -> list[str]:
    """The tags, with "not" for Kim and Noah in "all but the ones from Kim or Noah"."""
    marked, excluding = list(tags), False
    for tag, start, end in runs(tags):
        if tag == PLAIN:
            joins = words[start] in _ADDING and {"from", "about"}.issuperset(words[start + 1 : end])
            excluding = (excluding and joins) or bool(_EXCLUDING.search(" ".join(words[:end])))
        elif start and tags[start - 1] != PLAIN:  # "Not Noah, Owen"
            excluding = False
        elif excluding and tag in ("sender", "subject"):
            marked[start:end] = ["not"] * (end - start)
    return marked


def taken_back(words: Phrase, tags: Sequence[str]) -> tuple[int, int] | None:
    """Where "Laura, no wait, I mean" starts and ends. A name of another kind starts the request anew."""
    names = [run for run in runs(tags) if run[0] not in (PLAIN, "not")]
    for (tag, start, end), (later_tag, later, _) in combinations(names, 2):
        between = " ".join(words[end:later])
        repair = _REPAIRING.search(between)
        if tag == later_tag and repair and _ADDING.isdisjoint(between[repair.end() :].split()):
            return start, later
    for (_, _, end), (_, later, _) in pairwise(names):
        if anew := _STARTING_OVER.match(" ".join(words[end:later])):
            return 0, end + len(anew[0].split())
    return None
