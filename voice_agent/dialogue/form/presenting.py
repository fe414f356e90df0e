"""Telling the caller what fits, and answering what they ask next."""

from collections.abc import Iterable, Iterator, Sized
from functools import lru_cache
from itertools import chain

from voice_agent.acts import ANY, Act, Heard, Listening, Pairs
from voice_agent.dialogue.belief import values
from voice_agent.dialogue.form import desk
from voice_agent.dialogue.form.draft import Draft
from voice_agent.dialogue.form.match import Taste
from voice_agent.dialogue.form.results import Results
from voice_agent.dialogue.form.state import FormState, Question, Showing, Topic
from voice_agent.dialogue.manager import Move

PAGE = 3
FEW = 5
ORDINALS = ("first", "second", "third")


def present(draft: Draft, results: Results) -> Move[FormState]:
    known = values(draft.state.belief)
    draft.query = {slot: known.get(slot, ANY) for slot in results.searched} | known
    draft.measure("completed", 1)
    query = _query(draft, results)
    rows = results.matching(query)
    for slot in _passed_over(draft, results):
        if len(only := candidates(draft, slot)) == 1:
            draft.query[slot] = only[0]
    for slot in results.searched:  # "Anywhere but Newark."
        if draft.query[slot] == ANY and (denied := set(draft.state.belief[slot].denied)):
            rows = tuple(row for row in rows if not denied.issuperset(results.rows[row][slot] or [ANY]))
    if not (results.targets and len(rows) == 1):
        draft.say(_count(draft, "found", rows, query))
    if rows:
        draft.state.showing = Showing(query, _ranked(draft, results, rows))
        return _next_page(draft, results)
    draft.state.showing = Showing()
    if looser := next(_loosened(draft, results, query), None):
        rows = results.matching(looser)
        draft.state.showing = Showing(looser, _ranked(draft, results, rows))
        draft.say(_count(draft, "near", rows, looser))
        return _ask(draft, results, "more", "offer_near")
    return _ask(draft, results, "follow_up", "anything_else")


def _count(draft: Draft, kind: str, rows: Sized, query: Pairs) -> Act:
    about = tuple(pair for pair in query if pair[0] not in draft.form.secrets)
    return Act(kind, values=(str(len(rows)),), about=about)


def _loosened(draft: Draft, results: Results, query: Pairs) -> Iterator[Pairs]:
    """A secret is never loosened, or a wrong PIN would bring other people's rows."""
    kept = {pair for pair in query if pair[0] in draft.form.secrets}
    return filter(kept.issubset, results.loosened(query))


def _passed_over(draft: Draft, results: Results) -> list[str]:
    belief, slots = draft.state.belief, draft.form.slots
    return [slot for slot in results.searched if not (belief[slot].settled or slots[slot].optional)]


def _query(draft: Draft, results: Results, without: str = "") -> Pairs:
    known = values(draft.state.belief)
    return tuple((s, known[s]) for s in results.searched if known.get(s, ANY) != ANY and s != without)


def _cells_left(draft: Draft, slot: str) -> list[tuple[str, ...]] | None:
    """The cells under `slot` of the rows that the caller may still mean, once those are few."""
    results = draft.form.results
    if not results or results.ask_all or slot not in results.searched or slot in draft.form.secrets:
        return None
    query = _query(draft, results, without=slot)
    rows = results.matching(query)
    return [results.rows[row][slot] for row in rows] if query and len(rows) <= FEW else None


def candidates(draft: Draft, slot: str) -> tuple[str, ...]:
    return tuple(value for value in dict.fromkeys(chain(*_cells_left(draft, slot) or ())) if value != ANY)


def is_moot(draft: Draft, slot: str) -> bool:
    """Asking for it would not tell those rows apart."""
    return (cells := _cells_left(draft, slot)) is not None and len(set(cells)) < 2


def follow_up(draft: Draft, results: Results, heard: Heard) -> Move[FormState] | None:
    """The reply to a question about the rows, or None if `heard` is not one."""
    showing = draft.state.showing
    command, _, attribute = (heard.command or "").partition(":")
    if command == "more" or (heard.answer == "yes" and draft.state.question.topic == "more"):
        return _next_page(draft, results)
    if command in ("recommend", "priority") and showing.rows:
        draft.state.showing = Showing(showing.query, _ranked(draft, results, showing.rows))
        return _next_page(draft, results)
    if command == "compare" and showing.rows:
        return _compare(draft, results)
    if not showing.current:
        return None
    if command == "better":
        return _better(draft, results, attribute)
    asked = [command.partition(":") for command in (heard.command or "", *heard.also)]
    details = [name for command, _, name in asked if command == "detail"]
    named = [int(name) for command, _, name in asked if command == "row"]
    places = [ORDINALS.index(command) for command, _, _ in asked if command in ORDINALS]
    if any(place >= len(showing.listed) for place in places):
        draft.say(Act("no_such_one"))
        return draft.ask_again()
    if rows := (*named, *(showing.listed[place] for place in places)):
        draft.state.showing = showing._replace(current=rows)
    if details:
        current = draft.state.showing.current
        draft.say(*_informs(draft, results, current, details))
        draft.say(
            *(
                Act("unknown_detail", name)
                for name in details
                if not _informs(draft, results, current, [name])
            )
        )
    elif rows:
        draft.say(Act("option", subject=_name(draft, results, rows[0])))
        draft.say(*_informs(draft, results, rows[:1], results.mention))
        if results.targets:
            return _put_through(draft, results, rows[0])
    return _carry_on(draft, results) if details or rows else None


def _next_page(draft: Draft, results: Results) -> Move[FormState]:
    showing = draft.state.showing
    page = showing.rows[showing.said : showing.said + (1 if results.merits else PAGE)]
    if not page:
        draft.say(Act("no_more"))
        return _carry_on(draft, results)
    draft.state.showing = Showing(showing.query, showing.rows, showing.said + len(page), page, page)
    asked_for = dict(showing.query)
    # The caller chose neither what was loosened nor what was never asked.
    loosened = [slot for slot in results.searched if draft.state.belief[slot].value not in (None, ANY)]
    worth_saying = dict.fromkeys((*results.mention, *loosened, *_passed_over(draft, results)))
    mention = [name for name in worth_saying if name not in asked_for]
    if results.merits:
        mention += Taste(results, draft.state.priorities).strengths(page[0])
    # Only the first of several is the best, and only one row can be.
    kind = "best" if results.merits and showing.said == 0 and len(showing.rows) > 1 else "option"
    if len({results.names[row] for row in page}) < len(page):
        mention += results.telling_apart(page, mention)
    for row in page:
        draft.say(Act(kind, subject=_name(draft, results, row)), *_informs(draft, results, [row], mention))
    if not results.targets:
        return _carry_on(draft, results)
    if len(showing.rows) == 1 and draft.query is not None:
        return _put_through(draft, results, page[0])
    return _ask(draft, results, "which", "which_one" if page[1:] else "offer_transfer")


def _carry_on(draft: Draft, results: Results) -> Move[FormState]:
    showing = draft.state.showing
    if showing.said < len(showing.rows) and not results.merits:
        return _ask(draft, results, "more", "offer_more")
    if results.merits or results.details or not draft.form.feedback:
        return _ask(draft, results, "follow_up", "anything_else")
    return desk.close(draft)


def _compare(draft: Draft, results: Results) -> Move[FormState]:
    showing = draft.state.showing
    rows = showing.rows[:PAGE]
    if len(rows) < 2:
        draft.say(Act("no_more"))
    else:
        draft.state.showing = showing._replace(said=len(rows), listed=rows, current=rows)
        draft.say(Act("shortlist", values=tuple(_name(draft, results, row) for row in rows)))
        draft.say(*_informs(draft, results, rows, Taste(results, draft.state.priorities).differences(rows)))
    return _carry_on(draft, results)


def _better(draft: Draft, results: Results, criterion: str) -> Move[FormState]:
    """Rows that beat the current ones on one criterion, from a looser request if need be."""
    showing, merits = draft.state.showing, results.merits[criterion]
    bar = max(merits[row] for row in showing.current)
    for query in (showing.query, *_loosened(draft, results, showing.query)):
        if rows := [row for row in results.matching(query) if merits[row] > bar]:
            prioritize(draft, criterion)
            if query != showing.query:
                draft.say(_count(draft, "near", rows, query))
            draft.state.showing = Showing(query, _ranked(draft, results, rows))
            return _next_page(draft, results)
    draft.say(Act("nothing_better", criterion))
    return _carry_on(draft, results)


def _put_through(draft: Draft, results: Results, row: int) -> Move[FormState]:
    if target := results.targets[row]:
        return desk.transfer(draft, target)
    draft.say(Act("no_line"))
    return desk.offer_help(draft)


def prioritize(draft: Draft, criterion: str) -> None:
    draft.state.priorities = tuple(dict.fromkeys((criterion, *draft.state.priorities)))


def _ranked(draft: Draft, results: Results, rows: Iterable[int]) -> tuple[int, ...]:
    return Taste(results, draft.state.priorities).ranked(rows) if results.merits else tuple(rows)


def _name(draft: Draft, results: Results, row: int) -> str:
    """Namesakes in one list go by their places in it, or what is said of them would run together."""
    listed, name = draft.state.showing.listed, results.names[row]
    shared = row in listed and [results.names[other] for other in listed].count(name) > 1
    return f"the {ORDINALS[listed.index(row)]} {name}" if shared else name


def _informs(draft: Draft, results: Results, rows: Iterable[int], attributes: Iterable[str]) -> list[Act]:
    return [
        Act("inform", attribute, results.rows[row][attribute], _name(draft, results, row))
        for row in rows
        for attribute in attributes
        if results.rows[row][attribute] not in ((), (results.names[row],))
    ]


def _ask(draft: Draft, results: Results, topic: Topic, kind: str) -> Move[FormState]:
    return draft.ask(_question(results, draft.state.showing.listed, topic, kind))


@lru_cache(maxsize=1024)
def _question(results: Results, listed: tuple[int, ...], topic: Topic, kind: str) -> Question:
    commands = ["more", *ORDINALS, *(f"detail:{detail}" for detail in results.details)]
    if results.merits:
        commands += ["compare", "recommend", *(f"better:{criterion}" for criterion in results.merits)]
    commands += [f"row:{row}" for row in listed if results.pickable]
    return Question(topic, (Act(kind),), Listening(yes_no=kind != "which_one", commands=tuple(commands)))
