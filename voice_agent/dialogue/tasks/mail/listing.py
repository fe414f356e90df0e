"""Several messages at once: summaries, lists and counts, and the list of folders."""

from dataclasses import replace

from voice_agent.acts import Act
from voice_agent.dialogue.spaces.elvis import READINGS, SUMMARIES, Headway, policy_state
from voice_agent.dialogue.tasks.mail import facts, reading, summary
from voice_agent.dialogue.tasks.mail.browsing import Browsing, MailReply, counts
from voice_agent.dialogue.tasks.mail.names import widened
from voice_agent.dialogue.tasks.mail.query import Selection
from voice_agent.dialogue.tasks.mail.session import MailPlace

SUMMARIZE_BY = {"by_sender": summary.SENDER, "by_subject": summary.SUBJECT, "by_both": summary.BOTH}
BY_DATE = {"latest": 0, "oldest": -1}
ORDINALS = {"first": 0, "second": 1, "third": 2, "fourth": 3, "fifth": 4, "sixth": 5, "last": -1, **BY_DATE}
FOLDERS_AT_ONCE = 8


def present(here: Browsing, picked: Selection) -> MailReply:
    if len(picked.messages) == 1:
        return reading.read_at(here, picked, 0)
    strategy = _choose(here, "read", picked, READINGS)
    contents = summary.summarize(picked.messages, summary.BOTH)
    place, acts = told(here.moved(picked, "list"), contents), contents.acts()
    if strategy == "ReadFirst":
        first = picked.messages.index(place.listed[0]) if place.listed else 0
        tallies = [act for act in acts if act.kind == "tally"]
        there = replace(here, place=replace(place, moment="message", position=first))
        return reading.read_out(there.saying(*tallies, Act("first_one")))
    if strategy == "ReadChoice":
        slot = max(("subject", "sender"), key=lambda slot: len(contents.said(slot)))
        ways = tuple(contents.said(slot)[: facts.NAMED])
        acts.append(Act("examples", slot, ways) if len(ways) > 1 else Act("help", "list"))
    return here.go(place, *acts)


def summarize(here: Browsing, selection: Selection, command: str) -> MailReply:
    if not selection.messages:
        return here.stay(counts(here.place.folder))
    by = SUMMARIZE_BY.get(command)
    if by is None:
        strategy = _choose(here, "summarize", selection, SUMMARIES)
        if strategy == "SummChoice":
            return here.go(here.moved(selection, "how"), Act("how_to_summarize"))
        by = summary.BOTH if strategy == "SummBoth" else summary.shorter_attribute(selection.messages)
    scope = () if selection.query else (("folder", here.place.folder.title),)
    contents = summary.summarize(selection.messages, by, scope)
    progress = max(here.session.progress, Headway.SUMMARY)
    return here.go(told(here.moved(selection, "summary"), contents), *contents.acts(), progress=progress)


def count(here: Browsing, picked: Selection) -> MailReply:
    """It names the folder, since the others are not counted."""
    number = len(picked.messages)
    act = Act("counted", "one" if number == 1 else "", (str(number), here.place.folder.title))
    return here.go(here.moved(picked, "list"), act)


def position(here: Browsing, ordinal: str) -> int:
    """After a list, "the second one" is the second that was said, whatever its date."""
    listed, number = here.place.listed, ORDINALS[ordinal]
    if ordinal in BY_DATE or not listed or number >= len(listed):
        return number
    return here.place.selection.messages.index(listed[number])


def offer(here: Browsing, picked: Selection) -> MailReply:
    """It may not be what was wanted, so it is only named."""
    nearest = picked.messages[0]
    return here.go(here.moved(picked, "offer"), Act("nearest", values=(nearest.sender, nearest.subject)))


def list_folders(here: Browsing, page: int) -> MailReply:
    others = here.place.folder.others[page * FOLDERS_AT_ONCE :]
    if not others:
        return here.stay(Act("only_folder"))
    acts = [Act("examples", "folder", others[:FOLDERS_AT_ONCE])]
    if others[FOLDERS_AT_ONCE:]:
        acts.append(Act("more_folders"))
    return here.go(replace(here.moved(here.place.selection, "folders"), part=page), *acts)


def _choose(here: Browsing, goal: str, selection: Selection, options: tuple[str, ...]) -> str:
    state = policy_state(here.session.initiative, here.session.progress, goal, len(selection.messages))
    return here.choose(state, options)


def told(place: MailPlace, contents: summary.Summary) -> MailPlace:
    """Whatever has been said can be asked for."""
    senders = widened(place.senders, contents.said("sender"))
    subjects = widened(place.subjects, contents.said("subject"))
    listed = contents.one_by_one(place.selection.messages)
    return replace(place, summary=contents.rest(), listed=listed, senders=senders, subjects=subjects)
