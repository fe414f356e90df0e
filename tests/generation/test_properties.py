"""What holds for every candidate of every plan."""

import re
from collections import Counter

from hypothesis import assume, given
from hypothesis import strategies as st

from tests.generation.plans import each, found, informs, option, planner, tally, texts
from voice_agent.acts import Act
from voice_agent.generation.formats import for_the_ear

SLOTS = {
    "njfun": ["activity", "location", "time"],
    "coffee": ["drink", "size", "roast", "shots", "milk", "sugar"],
    "travel": ["origin", "destination", "date", "time"],
    "restaurants": ["food", "area", "price", "food_quality", "service", "decor", "cost", "address"],
    "": ["department", "town", "doctor", "room", "opening_hours"],
}
MARK = re.compile(r"[qv]\d+x", re.IGNORECASE)
GRAMMAR = set(
    """a an the this that it its they their there i you which what where is are has have do would like want to
    and but while because since so however also on other hand now with for of any fine something recommend
    as per both all three include one no match matches message messages""".split()  # noqa: SIM905
)


@st.composite
def plans(draw):
    """An agent, and acts in which each value (`v3x`) and each name (`q1x`) is a word of its own."""
    agent = draw(st.sampled_from(list(SLOTS)))
    slots = draw(st.lists(st.sampled_from(SLOTS[agent]), min_size=1, max_size=5, unique=True))
    numbers = iter(range(1000))

    def values():
        return {slot: f"v{next(numbers)}x" for slot in slots}

    names = [f"q{n}x" for n in range(draw(st.integers(1, 3)))]
    match draw(st.sampled_from(["request", "confirm", "order", "found", "best", "shortlist", "tally"])):
        case "request":
            acts = [*each("implicit", **values())[1:], Act("request", slots[0])]
        case "found":
            acts = found(7, **values()) + [act for name in names for act in option(name, **values())]
        case "best":
            acts = [Act("best", subject=names[0]), *informs(names[0], **values())]
        case "shortlist":
            acts = [Act("shortlist", values=tuple(names))]
            acts += [act for name in names for act in informs(name, **values())]
        case "tally":
            acts = [act for _ in names for act in tally(7, **values())]
        case kind:
            acts = each(kind, **values())
    if not asks(acts) and draw(st.booleans()):
        acts.insert(draw(st.sampled_from([0, len(acts)])), Act("anything_else"))
    if draw(st.booleans()):
        acts.insert(draw(st.sampled_from([0, len(acts)])), Act("sorry"))
    return agent, acts


def asks(acts):
    return any(act.kind in ("request", "confirm", "order", "anything_else") for act in acts)


def marks(text):
    return [mark.lower() for mark in MARK.findall(text)]


@given(plans())
def test_each_value_is_said_once_and_each_name_at_least_once(plan):
    agent, acts = plan
    expected = set(marks(repr(acts)))
    for text in texts(agent, acts):
        said = Counter(marks(text))
        assert set(said) == expected, text
        assert all(count == 1 for mark, count in said.items() if mark.startswith("v")), text


@given(plans())
def test_every_other_word_comes_from_the_grammar_or_from_the_entries_of_these_acts(plan):
    agent, acts = plan
    lexicon = planner(agent).lexicon
    slots = {act.slot for act in acts} | {slot for act in acts for slot, _ in act.about}
    frames = "tell name_it echo acknowledge read_back check go_ahead count shortlist best noun".split()  # noqa: SIM905
    source = [lexicon.lookup(key) for key in [*frames, "tell_several", *(act.kind for act in acts)]]
    source += [(lexicon.entry(slot), lexicon.lookup("per", slot)) for slot in slots]
    stems = {word[:3] for word in re.findall(r"[a-z]+", str(source).lower())}
    for text in texts(agent, acts):
        words = re.findall(r"[a-z]{2,}", re.sub(r"[qv]\d+x\w*", "", text.lower()))
        assert not [word for word in words if word not in GRAMMAR and word[:3] not in stems], text


@given(plans())
def test_a_fact_is_said_of_the_row_that_was_named_last(plan):
    agent, acts = plan
    owners = {act.values[0]: act.subject for act in acts if act.kind == "inform"}
    for text in texts(agent, acts):
        row = None
        for mark in marks(text):
            row = mark if mark.startswith("q") else row
            assert owners.get(mark, row) == row, text


@given(plans())
def test_there_is_one_question_at_most_and_it_comes_last(plan):
    agent, acts = plan
    for text in texts(agent, acts):
        assert "?" not in text[:-1], text
        last = re.split(r"(?<=\.) ", text)[-1]
        assert asks(acts) == (last.endswith("?") or last.startswith("Please tell me")), text


@given(plans())
def test_candidates_are_distinct_repeatable_and_punctuated(plan):
    agent, acts = plan
    drawn = texts(agent, acts)
    assert drawn == texts(agent, acts)
    assert 1 <= len(drawn) == len(set(drawn)) <= 20
    for text in drawn:
        assert text.isprintable()
        assert not re.search(r"  | [,.?]|[,.?][,.?]|(?:^|[.?] )[a-z]|\bbe\b|\b(\w+) \1\b", text), text


AWKWARD = [
    "{0}",
    "{slot}",
    "{}",
    "%s",
    "<b>A&E</b>",
    "St. Mary's",
    "7/11",
    "it has {}",
    "\\1",
    "Who? Me!",
    "[x], y[",
]


@given(st.sampled_from(AWKWARD) | st.text(st.characters(categories=["Lu", "P", "Sm", "Lo"]), min_size=1))
def test_text_from_a_table_stays_text(value):
    assume(value in AWKWARD or for_the_ear(value) == value)  # Not "N/A", which is written out.
    for acts in (
        each("confirm", location=value),
        [*each("implicit", location=value), Act("request", "time")],
        [Act("either", "location", (value, "Hope"))],
        [Act("quote", values=(value,))],
        [Act("closed", values=(value,))],
        found(2, location=value),
        option(value, location="Hope"),
        [Act("best", subject="Ash"), *informs("Ash", note=value)],
    ):
        for candidate in planner("njfun").candidates(acts):
            assert value.lower() in candidate.text.lower()
            assert candidate.features["count: sentences"]
