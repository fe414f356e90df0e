"""Sentence plans for gathering values (SPoT): requests, confirmations and the read-back."""

import re
from collections.abc import Sequence

from voice_agent.acts import ANY, Act
from voice_agent.generation import labels, offers
from voice_agent.generation.draw import Description, Draw
from voice_agent.generation.formats import for_the_ear
from voice_agent.generation.operations import combine, in_turn
from voice_agent.generation.realizer import fragment
from voice_agent.generation.syntax import Clause, Constituent, Noun, Passage, Predicate, Prep
from voice_agent.generation.textplan import SupportedAct
from voice_agent.generation.words import is_plural, listed, participle
from voice_agent.slots.kinds import KINDS

_BREAKS_THE_THREAD = {"no_match", "silence", "okay"}
"""After these, a menu of keys has to say again what it is for."""
_WANTS = ("want", "would like")
_TOLD: dict[str, str] = {name: kind.question for name, kind in KINDS.items()}
_TOLD["full date"] = "tell_year"
_ONE_QUESTION = re.compile(r"(?:Wh[\w']+|How|Do|Would|Are|Is|Can|Could|Should) [^.?!]*\?")


def _wish(draw: Draw, acts: Sequence[Act]) -> Description:
    pairs = tuple((act.slot, value) for act in acts for value in act.values)
    return draw.describe(pairs, draw.lexicon.noun, acts[0].kind)


def _preps(noun: Noun) -> tuple[Prep, ...]:
    """All that a noun phrase says, if its prepositional phrases say it all. Otherwise nothing."""
    preps = tuple(modifier for modifier in noun.modifiers if isinstance(modifier, Prep))
    return preps if noun.generic and not noun.adjectives and len(preps) == len(noun.modifiers) else ()


def _wanted(wish: Description) -> Constituent:
    """What follows `you want`: `to fly to Dallas`, or `a winery in Hope`."""
    if wish.verb and (preps := _preps(wish.noun)):
        return Predicate(wish.verb, adjuncts=preps)
    return wish.noun if wish.noun.head else wish.noun._replace(head="something", determiner="")


def _echo(draw: Draw, acts: Sequence[Act], wish: Description) -> str:
    """The values in as few words as keep them apart: `Hope`, or `from Newark to Dallas`."""
    slot, (value, *others) = acts[0].slot, acts[0].values
    # A town may be either end of a trip, but a street address is only itself.
    entry = draw.lexicon.entry(slot)
    directed = entry.format != "address" and any(p.preposition in ("from", "to") for p in entry.phrases)
    directed |= any(
        p.preposition and p.before in ("the ", "a ") for p in entry.phrases
    )  # `In the west`, not `west`.
    counted = wish.noun.determiner == "a" and not wish.noun.generic  # `A winery`, not `winery`.
    phrased = acts[0].kind == "order" and _nameless(wish)  # `That's for pickup`.
    if len(acts) == 1 and not (others or directed or counted or phrased):
        said = draw.spoken(slot, value)
        # `4 guests` shows which slot has taken the 4.
        label = labels.label(entry, said) if _unclear(draw, acts) and entry.format == "number" else None
        return fragment(label.object) if label else said
    if (preps := _preps(wish.noun)) and not (preps[0].word == "for" and wish.noun.head):
        text = fragment(Noun("", "", modifiers=preps))
        if len(preps) == 1 and preps[0].word in ("from", "to") and acts[0].kind == "implicit" and wish.verb:
            return f"{participle(wish.verb)} {text}"  # `Okay, to Dallas` is no sentence.
        text = text if phrased else text.removeprefix("for ")
        if phrased or not text.startswith(("with any ", "in any ")):
            return text
        return text.partition(" ")[2]  # `Okay, any part of town`.
    return fragment(_wanted(wish))


def _nameless(wish: Description) -> bool:
    """There is no noun or verb to hang its phrases on, and `you want something on Monday` is poor."""
    return not wish.noun.head and not wish.verb


def _is_wish(draw: Draw, wish: Description, kind: str) -> bool:
    """Unless the lexicon says what callers are after, a value may be a fault that they report."""
    return not _nameless(wish) and bool(kind == "order" or draw.lexicon.noun or wish.verb)


def _unclear(draw: Draw, acts: Sequence[Act]) -> list[Act]:
    """Those whose values need the name of their slot: `4`, or `red` after `shoes`."""
    bare = [act for act in acts if not draw.lexicon.entry(act.slot).phrases and act.values != (ANY,)]
    clear = [act for act in bare if all(draw.speaks_for_itself(act.slot, value) for value in act.values)]
    return [act for act in bare if act not in clear[:1]]


def _going(wish: Description) -> Clause | None:
    """`flying from Newark`."""
    wanted = _wanted(wish)
    return Clause("you", (wanted,), "participle") if isinstance(wanted, Predicate) else None


def _plainly(draw: Draw, acts: Sequence[Act]) -> Passage:
    """For slots that are left open, and for features: `any town is fine`, `you want it vegan`."""
    spans = []
    for act in acts:
        feature, said = draw.lexicon.entry(act.slot).feature, draw.spoken(act.slot, act.values[0])
        if feature and act.values != (ANY,):
            clause = Clause("you", (Predicate("want", f"it {said}" if feature.verb == "is" else said),))
        else:
            clause = Clause(said, (Predicate("be", "fine"),))
        spans.append(Passage((clause,), f"{act.kind}/field"))
    return combine(spans, "infer", {"and": 3, "period": 1}, draw.rng)


def _contact(draw: Draw, acts: Sequence[Act]) -> Passage:
    """Who the caller is and how to reach them, in a sentence apart from what they want."""
    said: dict[str, list[str]] = {"name": [], "birth": [], "reach": []}
    for act in acts:
        said[labels.contact_kind(draw.lexicon.entry(act.slot))].append(draw.spoken(act.slot, act.values[0]))
    who = ", ".join(filter(None, [" ".join(said["name"]), *(f"born on {day}" for day in said["birth"])]))
    parts = [draw.line("down_as", "", who)] if who else []
    parts += [draw.line("reach_at", "", listed(said["reach"], "or"))] if said["reach"] else []
    return Passage((", and ".join(part.removesuffix(".") for part in parts),), f"{acts[0].kind}/contact")


def _purpose(draw: Draw, act: Act) -> offers.Purpose | None:
    """What a yes to this read-back will bring about."""
    if act.kind != "order":
        return None
    if act.subject:
        return offers.purpose_of(draw.lexicon.wording.get(f"value.topic.{act.subject}", ("",))[0])
    noun = draw.lexicon.noun
    return offers.purpose_of(offers.offer_of_noun(noun)) if offers.is_deed(noun) else None


def _intent(draw: Draw, purpose: offers.Purpose, acts: Sequence[Act]) -> Passage:
    """`So I'll renew Dune on card 12`. The thing itself takes the place of `a book`."""
    pairs = tuple((act.slot, value) for act in acts for value in act.values)
    main = draw.main_thing(pairs)
    name = draw.lexicon.entry(main[0]).name if main else ""
    named = name == purpose.noun or labels.THINGS.fullmatch(name) or offers.is_deed(purpose.noun)
    direct = (
        purpose.direct if main and named and purpose.determiner == "a" and " " not in purpose.noun else ""
    )
    bare = Description(Noun(purpose.noun), "", "order/purpose")
    noun, _, tree = draw.describe(pairs, "" if direct else purpose.noun, "order") if pairs else bare
    if not direct and noun.head == purpose.noun:
        noun = noun._replace(determiner=purpose.determiner)
    elif not direct and not purpose.noun:
        noun = Noun("", "", modifiers=(Prep("for", noun),))
    deed = f"{direct or purpose.verb} {fragment(noun)}".strip()
    return Passage(
        (draw.line("i_will" if purpose.is_service else "you_wish", "", deed),), ("statement", tree)
    )


def statement(draw: Draw, acts: Sequence[Act]) -> Passage:
    """Says back what the caller wants."""
    kind, entry = acts[0].kind, draw.lexicon.entry
    if kind == "implicit" and draw.lexicon.lookup(kind, _only_slot(acts)):
        return _own_wording(draw, acts)
    contact = [act for act in acts if act.values != (ANY,) and labels.contact_kind(entry(act.slot))]
    rest, purpose = [act for act in acts if act not in contact], _purpose(draw, acts[0])
    if contact and (len(acts) > 1 or kind == "order"):
        wanted = [_intent(draw, purpose, rest)] if purpose else [statement(draw, rest)] if rest else []
        return in_turn([*wanted, _contact(draw, contact)], "infer")
    if purpose:
        return _intent(draw, purpose, acts)
    untimed = [act for act in acts if act.values == (ANY,) and entry(act.slot).format in ("date", "time")]
    if untimed and (rest := [act for act in acts if act not in untimed]):
        return in_turn([statement(draw, rest), _plainly(draw, untimed)], "infer")
    plain = all(act.values == (ANY,) or entry(act.slot).feature for act in acts)
    if draw.chance(0.1 if draw.lexicon.noun else 0.25) and plain:
        return _plainly(draw, acts)
    unclear = _unclear(draw, acts)
    if len(acts) > 1 and not (unclear or draw.usual or kind == "implicit") and draw.chance(0.15):
        cut = draw.rng.randrange(1, len(acts))
        halves = [statement(draw, acts[:cut]), statement(draw, acts[cut:])]
        return combine(halves, "infer", {"and": 1, "period": 2}, draw.rng)
    wish = _wish(draw, acts)
    form = draw.pick(
        ("want", "echo", "echo", "going") if wish.verb and not draw.usual else ("want", "echo", "echo")
    )
    if form == "going" and (going := _going(wish)):
        return Passage((fragment(going),), ("participle", wish.tree))
    if form == "echo" or not _is_wish(draw, wish, kind) or (kind == "implicit" and len(unclear) == len(acts)):
        if kind == "implicit":
            key = "corrected" if "sorry" in draw.kinds else "acknowledge"
        else:
            key = "read_on" if "items" in draw.kinds else "read_back"
        return Passage((draw.line(key, "", _echo(draw, acts, wish)),), ("echo", wish.tree))
    wants = Predicate("would like" if draw.usual else draw.pick(_WANTS), _wanted(wish))
    return Passage(
        (Clause("you", (wants,), opener="" if kind == "implicit" else "so"),), ("statement", wish.tree)
    )


def _only_slot(acts: Sequence[Act]) -> str:
    return acts[0].slot if len(acts) == 1 else ""


def _own_wording(draw: Draw, acts: Sequence[Act]) -> Passage:
    wish = _wish(draw, acts)
    slot = _only_slot(acts)
    said = listed([draw.spoken(slot, v) for v in acts[0].values]) if slot else _echo(draw, acts, wish)
    return Passage((draw.line(acts[0].kind, slot, said),), ("worded", wish.tree))


def implicit(draw: Draw, message: SupportedAct) -> Passage:
    return statement(draw, message.nucleus)


def confirm(draw: Draw, message: SupportedAct) -> Passage:
    """However many values there are, one yes/no question covers them."""
    acts, kind = message.nucleus, message.kind
    if message.satellites:  # A name is said before it is spelled.
        said = (draw.spoken(acts[0].slot, acts[0].values[0]), for_the_ear(message.satellites[0].values[0]))
        return Passage((draw.line("name_spelled", "", *said), draw.line("check")), "confirm/spelled")
    if draw.lexicon.lookup(kind, _only_slot(acts)):
        return _own_wording(draw, acts)
    unclear = _unclear(draw, acts)
    # An order of one value must not sound like a mere check, as a yes places it.
    stated = (unclear or len(acts) == 1) if kind == "order" else (unclear and len(acts) > 1)
    if draw.chance(0.85 if kind == "order" else 0.4) or stated or _purpose(draw, acts[0]):
        check = Passage((draw.line("go_ahead" if kind == "order" else "check"),), "check")
        return in_turn([statement(draw, acts), check], "elaboration")
    wish = _wish(draw, acts)
    # Nobody said "a place that is open in the evening", and "did you say to Boston" misleads the ear.
    reworded = wish.verb or any(isinstance(modifier, Predicate) for modifier in wish.noun.modifiers)
    if unclear or not _is_wish(draw, wish, kind) or (kind == "confirm" and not reworded and draw.chance(0.6)):
        return Passage((draw.line("echo", "", _echo(draw, acts, wish)),), ("echo-question", wish.tree))
    # Not `would you like`, which is heard as an offer.
    question = Clause("you", (Predicate("want", _wanted(wish)),), "question")
    return Passage((question,), ("question", wish.tree))


def question_for(
    draw: Draw, slot: str, given: tuple[Prep, ...] = (), verb: str = ""
) -> tuple[Clause | str, str]:
    """A request for one slot, and the name of its form. `given` go inside it, after `verb`."""
    entry = draw.lexicon.entry(slot)
    if draw.lexicon.lookup("request", slot):
        return draw.line("request", slot), "worded"
    if entry.feature:
        return f"Should it {entry.facts[0].verb} {entry.feature.words}?", "worded"
    if usual := entry.questions:
        return draw.pick(usual), "worded"
    pair = draw.lexicon.pairs.get(slot, ())
    if (
        pair
        and not entry.phrases
        and not draw.lexicon.lookup("ask", slot)
        and all(draw.speaks_for_itself(slot, v) for v in pair)
    ):
        return draw.line("this_or_that", slot, listed([draw.spoken(slot, v) for v in pair], "or")), "worded"
    if not entry.asks:
        told = _TOLD.get(entry.format, "tell")
        return draw.line("tell_several" if told == "tell" and is_plural(entry.name) else told, slot), "tell"
    wh, doing = draw.pick(entry.asks), [p for p in entry.phrases if p.who == "you"]
    if not doing:
        if draw.chance(0.25):
            return draw.line("name_it", slot, wh), "tell"
        return Clause("you", (Predicate(draw.pick(_WANTS)),), "question", wh), "wh"
    pattern, form = draw.pick(doing), "wh"
    if entry.format not in ("date", "time"):
        # `Where would you like to fly from to Dallas` is too hard on the ear.
        awkward = bool(given) and pattern.preposition != "to"
        if awkward or (wh != "where" and draw.chance(0.3)):
            wh = f"which {entry.name}" if wh == "where" else wh
            wh, form = f"{pattern.preposition} {wh}", "preposition-first"
        else:
            given = (Prep(pattern.preposition, ""), *given)
    wanted = Predicate(verb or pattern.verb, adjuncts=given)
    return Clause("you", (Predicate(draw.pick(_WANTS), wanted),), "question", wh), form


def request(draw: Draw, message: SupportedAct) -> Passage:
    """Implicit confirmations go before the question, or into it, or some each way."""
    slot, acts = message.nucleus[0].slot, message.satellites
    cut = draw.pick((0, 0, len(acts), len(acts), draw.rng.randrange(len(acts) + 1)))
    if (draw.usual and cut) or (acts and draw.lexicon.lookup("implicit", _only_slot(acts))):
        cut = len(acts)
    if cut and draw.chance(0.5):
        acts = acts[::-1] if cut < len(acts) else acts
    if draw.usual and draw.lexicon.entry(slot).format not in ("date", "time"):
        cut = len(acts)  # Not `where would you like to fly to from Boston`.
    if cut and any(draw.lexicon.entry(act.slot).format not in ("date", "time") for act in acts[:cut]):
        cut = len(acts)  # The two ends of a trip stay together.
    asked = _folded(draw, slot, acts[cut:]) if acts[cut:] else None
    if asked is None:
        question, form = question_for(draw, slot)
        asked, cut = Passage((question,), f"request/{form}"), len(acts)
        if (
            acts
            and not draw.usual
            and draw.chance(0.3)
            and (cued := _opened(question, cue := draw.pick(("and", "now,"))))
        ):
            asked = Passage((cued,), (f"cue-{cue.rstrip(',')}", asked.tree))
    return in_turn([statement(draw, acts[:cut]), asked], "elaboration") if cut else asked


def _folded(draw: Draw, slot: str, acts: Sequence[Act]) -> Passage | None:
    wish = _wish(draw, acts)
    if _unclear(draw, acts) or _nameless(wish):
        return None
    going = _going(wish)
    doing = any(p.who == "you" for p in draw.lexicon.entry(slot).phrases)
    if going and doing and not draw.lexicon.lookup("request", slot) and draw.chance(0.7):
        question, form = question_for(draw, slot, _preps(wish.noun), wish.verb)
        return Passage((question,), ("soft-merge:elaboration", f"request/{form}", wish.tree))
    question, form = question_for(draw, slot)
    if going and isinstance(question, Clause) and draw.chance(0.3):
        return Passage(
            (question._replace(aside=fragment(going)),), ("aside:elaboration", f"request/{form}", wish.tree)
        )
    opened = _opened(question, f"{fragment(going or Prep('for', _wanted(wish)))},")
    return Passage((opened,), ("fronted:elaboration", wish.tree, f"request/{form}")) if opened else None


def _opened(question: Clause | str, opener: str) -> Clause | str | None:
    if isinstance(question, Clause):
        return question._replace(opener=opener)
    return f"{opener} {question[0].lower()}{question[1:]}" if _ONE_QUESTION.fullmatch(question) else None


def choices(draw: Draw, message: SupportedAct) -> Passage:
    """`examples`, `offer` and `either`: wording round a list of values."""
    act = message.nucleus[0]
    if act.kind == "examples" and draw.lexicon.entry(act.slot).feature:
        return Passage((draw.line("yes_no_any"),), act.kind)
    said = listed([draw.spoken(act.slot, value) for value in act.values], "or")
    if message.satellites:
        said = draw.line("among_others", "", said)
    return Passage((draw.line(act.kind, act.slot, said),), act.kind)


def abilities(draw: Draw, message: SupportedAct) -> Passage:
    act = message.nucleus[0]
    said = offers.abilities([draw.spoken(act.slot, value) for value in act.values])
    return Passage((draw.line(act.kind, act.slot, said),), act.kind)


def needed(draw: Draw, message: SupportedAct) -> Passage:
    names = listed([f"the {draw.lexicon.entry(act.slot).name}" for act in message.nucleus])
    return Passage((draw.line("needed", "", names),), "needed")


def keypad(draw: Draw, message: SupportedAct) -> Passage:
    act = message.nucleus[0]
    if not act.values:
        return draw.worded(act)
    keys = list(enumerate((draw.spoken(act.slot, value) for value in act.values), 1))
    match form := draw.pick(("key-first", "value-first", "list")):
        case "key-first":
            sentences = [f"press {key} for {said}" for key, said in keys]
        case "value-first":
            sentences = [f"for {said}, press {key}" for key, said in keys]
        case _:
            sentences = ["press " + listed([f"{key} for {said}" for key, said in keys], "or")]
    if _BREAKS_THE_THREAD.intersection(draw.kinds) and "request" not in draw.kinds:
        sentences.insert(0, draw.line("keypad_menu", act.slot))
    return Passage(tuple(sentences), f"keypad/{form}")
