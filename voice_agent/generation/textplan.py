"""The text plan: which acts belong together, how they relate, and what comes last."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, NamedTuple, TypeAlias

from voice_agent.acts import ANY, PROPOSED, Act
from voice_agent.generation.formats import for_the_ear, plain
from voice_agent.generation.lexicon import Lexicon
from voice_agent.generation.words import plural

Relation: TypeAlias = Literal["justify", "contrast", "concession", "elaboration", "infer"]

FACTS = ("option", "inform")
COUNTS = ("found", "near", "tally")
ABOUT_ONE = ("best", "reason", "trade_off", "drawbacks", "does_better")
COMPARISONS = ("shortlist", "ahead", "behind")
"""Their values are the names of rows."""
_QUESTIONS = ("request", "confirm", "order", "either", "yes_no_last")


class Related(NamedTuple):
    """Acts whose relation is given, and not left to the text plan. The first part is the nucleus."""

    relation: Relation
    parts: tuple["Act | Related", ...]


def leaves(items: Sequence[Act | Related]) -> list[Act]:
    return [act for item in items for act in (leaves(item.parts) if isinstance(item, Related) else [item])]


@dataclass(slots=True)
class SupportedAct:
    """A nucleus, and the satellites that support it."""

    nucleus: list[Act]
    satellites: list[Act] = field(default_factory=list)
    related: Related | None = None
    """Stands in for the acts, in a message of the kind `related`."""

    @property
    def kind(self) -> str:
        return self.nucleus[0].kind


def text_plan(acts: Sequence[Act | Related], lexicon: Lexicon) -> list[SupportedAct]:
    """Messages in the order given, but with questions last, so that the caller knows when to speak."""
    messages: list[SupportedAct] = []
    for act in _in_context(acts):
        if isinstance(act, Related):
            messages.append(SupportedAct([Act("related")], related=act))
            continue
        if _is_needless(act, acts, lexicon):
            continue
        if act.kind == "open_request" and any(message.kind in ("implicit", "needed") for message in messages):
            act = Act("open_request", "more")
        if act.kind in ("confirm", "order", "implicit", "needed", "request"):
            host = next((m for m in messages if m.kind == act.kind), None)
        elif act.kind == "near":
            host = messages[-1] if messages and messages[-1].kind == "found" else None
        elif act.kind == "costs":
            host = messages[-1] if messages and messages[-1].kind == "costs" else None
        else:
            family = FACTS if act.kind in FACTS else ("tally",) if act.kind == "tally" else ()
            host = messages[-1] if messages and messages[-1].kind in family else None
        if host is None:
            messages.append(SupportedAct([act]))
        elif act.kind == "tally" or act not in host.nucleus:
            host.nucleus.append(act)
    kinds = {message.kind for message in messages}
    # Examples for a new slot come after the last one.
    folding = "request" in kinds and not kinds & {"examples", "offer", "answer", "proposed"}
    messages.sort(key=lambda message: (_asks(message, lexicon), folding and message.kind == "implicit"))
    for index, message in enumerate(messages):
        for act in list(message.nucleus):
            if host := _host(act, messages, index):
                message.nucleus = [other for other in message.nucleus if other is not act]
                host.satellites += [] if _implied(act, host) else [act]
    return [message for message in messages if message.nucleus]


def _with_proposals(acts: Sequence[Act | Related]) -> Sequence[Act | Related]:
    """A value that the agent picked is put forward after the caller's own, and not as one of them."""
    said_back = {at: act for at, act in enumerate(acts) if isinstance(act, Act) and act.kind == "implicit"}
    picked = [act for act in said_back.values() if act.about == PROPOSED]
    if not picked:
        return acts
    end = max(said_back) + 1
    proposals = [Act("proposed", act.slot, act.values) for act in picked]
    return [*(act for act in acts[:end] if act not in picked), *proposals, *acts[end:]]


def _in_context(acts: Sequence[Act | Related]) -> Iterator[Act | Related]:
    """The acts, where those around them call for other words."""
    acts = _with_proposals(acts)
    kinds = [act.kind if isinstance(act, Act) else "" for act in acts]
    both_asked = kinds.count("needed") == 2 and "open_request" in kinds
    # It would be forgotten by the end of a read-back.
    cue_last = "yes_or_no" in kinds and not {"order", "items", "confirm"}.isdisjoint(kinds)
    if "answer" in kinds:  # After the answer, "Okay, 3 PM" would seem to be about that.
        order = sorted(range(len(acts)), key=lambda place: kinds[place] != "implicit")
        acts, kinds = [acts[place] for place in order], [kinds[place] for place in order]
    for act, kind, before in zip(acts, kinds, ["", *kinds], strict=False):
        if (before, kind) == ("first_one", "heading"):  # The list has just given its sender and subject.
            continue
        if before == "answer" and kind in ("confirm", "order", "items", "request"):
            yield Act("resuming")
        if kind == "wrong_key" and "keypad_spell" in kinds:
            yield Act("wrong_keys")
        elif (before, kind) == ("so_far", "total_so_far") and isinstance(act, Act):
            yield replace(act, kind="total")
        elif kind == "not_sure" and any(each.startswith("keypad") for each in kinds):
            yield Act(kind, "keys")
        elif both_asked and isinstance(act, Act) and kind == "needed":
            yield Act("request", act.slot)
        elif not (both_asked and kind == "open_request") and not (cue_last and kind == "yes_or_no"):
            yield act
    if cue_last:
        yield Act("yes_no_last")


def _is_needless(act: Act, acts: Sequence[Act | Related], lexicon: Lexicon) -> bool:
    """Nobody apologizes twice over, or gives as examples the values that the question names."""
    if act.kind == "order":  # The caller has just said yes to these very values.
        return Act("as_checked") in acts
    if act.kind == "no_match":
        return Act("give_up") in acts
    if act.kind != "examples" or Act("request", act.slot) not in acts:
        return False
    lines = lexicon.lookup("request", act.slot)
    return bool(lines) and all(value.casefold() in line.casefold() for line in lines for value in act.values)


def _asks(message: SupportedAct, lexicon: Lexicon) -> bool:
    act = leaves([message.related])[-1] if message.related else message.nucleus[0]
    return act.kind in _QUESTIONS or any(line.endswith("?") for line in lexicon.lookup(act.kind, act.slot))


def _host(act: Act, messages: list[SupportedAct], index: int) -> SupportedAct | None:
    """The message that `act`, now in `messages[index]`, is a satellite of."""
    if act.kind == "implicit":
        return next((m for m in messages[index + 1 : index + 2] if m.kind == "request"), None)
    if act.kind == "spelled_as":
        return next((m for m in messages[index:] if len(m.nucleus) == 1 and m.kind == "confirm"), None)
    if act.kind == "others_too":
        return next((m for m in messages[:index] if m.nucleus and m.kind == "offer"), None)
    if act.kind == "ahead" and len(act.values) == 2:  # It then says why one of the two is recommended.
        claims = (m for m in messages[:index] if m.nucleus and m.kind == "best")
        return next((m for m in claims if m.nucleus[0].subject in act.values), None)
    if act.kind not in FACTS or not act.subject:
        return None
    for message in (*reversed(messages[:index]), *messages[index:]):
        for head in (*message.nucleus[:1], *message.satellites[:1]):
            rows = (
                head.values if head.kind in COMPARISONS else (head.subject,) if head.kind in ABOUT_ONE else ()
            )
            if act.subject in rows:
                return message
    before = messages[index - 1] if index else None
    return before if before and before.nucleus and before.kind in ("found", "near") else None


def _implied(act: Act, host: SupportedAct) -> bool:
    """After `2 wineries in Hope`, nobody needs to hear that each is a winery in Hope."""
    if act.kind == "option":
        return host.kind in (*ABOUT_ONE, *COMPARISONS)
    named = Act("option", subject=act.subject) in host.satellites
    return named and len(act.values) == 1 and (act.slot, act.values[0]) in host.nucleus[0].about


def concepts(messages: Sequence[SupportedAct], lexicon: Lexicon) -> list[tuple[str, str]]:
    """What a plan says, as (`kind.slot`, words) pairs. Features use them to mask values in a text."""
    acts = leaves([act for m in messages for act in ([m.related] if m.related else m.nucleus + m.satellites)])
    return list(dict.fromkeys(pair for act in acts for pair in _concepts(act, lexicon)))


def _concepts(act: Act, lexicon: Lexicon) -> Iterator[tuple[str, str]]:
    concept = f"{act.kind}.{act.slot}" if act.slot else act.kind
    if act.subject and act.kind != "order":  # That one's subject is its task.
        yield "name", for_the_ear(act.subject)
    if act.kind in COMPARISONS:
        yield from (("name", for_the_ear(name)) for name in act.values)
    if act.kind in COUNTS:
        yield "count", count_word(act.values[0])
    if act.kind in (*COUNTS, *COMPARISONS) or not act.values:
        yield concept, ""
    else:
        yield from ((concept, lexicon.spoken(act.slot, value)) for value in act.values)
    for slot, value in act.about:
        if value != ANY and act.kind != "inform":
            said = lexicon.spoken(slot, value)
            counted = act.values[:1] != ("1",) and any(p.form == "noun" for p in lexicon.entry(slot).phrases)
            yield f"about.{slot}", plural(said) if counted else said


def count_word(count: str) -> str:
    return {"0": "no", "1": "one"}.get(count) or plain(count)
