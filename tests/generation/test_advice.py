"""Recommendations, comparisons, merged questions and written relations."""

import json
import re

import pytest

from tests.dialogue.calls import shipped
from tests.generation.plans import each, informs, option, texts
from voice_agent.acts import Act
from voice_agent.cli.commands.say import say
from voice_agent.errors import InputError
from voice_agent.generation.scales import scale_of

CONTRAST = re.compile(r"\b(but|although|however|other hand)\b", re.IGNORECASE)


def said(acts):
    return [option.text for option in shipped("restaurants").planner.candidates(acts, 80)]


def compared(**rows):
    told = [act for name, cells in rows.items() for act in informs(name, **cells)]
    return said([Act("shortlist", values=tuple(rows)), *told])


@pytest.mark.parametrize("kind", ["best", "option"])
@pytest.mark.parametrize(("slot", "value"), [("service", "mediocre"), ("cost", "55")])
def test_a_drawback_is_conceded_and_never_a_reason(kind, slot, value):
    facts = informs("Ash", **{slot: value}, food_quality="excellent", area="north")
    for text in said([Act(kind, subject="Ash"), *facts]):
        assert text.index("excellent") < CONTRAST.search(text).start() < text.index(value), text


def test_a_lukewarm_word_justifies_nothing():
    for text in said([Act("best", subject="Ash"), *informs("Ash", decor="decent")]):
        assert not re.search(r"\b(because|since|so)\b", text) and CONTRAST.search(text)


def test_a_lukewarm_word_beside_praise_is_conceded():
    for text in said([Act("best", subject="Ash"), *informs("Ash", food_quality="decent", decor="excellent")]):
        assert text.index("excellent") < CONTRAST.search(text).start() < text.index("only decent"), text


def test_several_rows_are_each_named_once():
    rows = {"Ash": ("good", "30"), "Elm": ("decent", "12"), "Oak": ("decent", "20")}
    drawn = compared(**{name: {"service": word, "cost": cost} for name, (word, cost) in rows.items()})
    assert all(
        text.endswith("have decent service: Elm at 12 dollars and Oak at 20 dollars.") for text in drawn
    )


def test_a_value_is_checked_as_a_wish_only_where_callers_wish_for_things():
    for text in texts("", each("confirm", problem="fallen tree", town="Hope"), 80):
        assert not re.search(r"like|want", text), text


def test_a_shared_value_is_said_once():
    drawn = compared(Ash={"service": "good", "cost": "15"}, Elm={"service": "good", "cost": "24"})
    assert all(text.count("good") == 1 and "both" in text.lower() for text in drawn)
    rows = {
        name: {"decor": decor, "area": "north"}
        for name, decor in [("A", "decent"), ("B", "good"), ("C", "decent")]
    }
    assert all(text.count("decent") == text.count("north") == 1 for text in compared(**rows))
    listing = option("Ash", location="Hope", time="morning") + option("Elm", location="Hope", time="evening")
    assert all(text.endswith("Both are in Hope.") for text in texts("njfun", listing))


def test_a_comparative_names_the_row_that_is_ahead():
    for text in compared(Ash={"cost": "24"}, Elm={"cost": "15"}):
        assert "Elm is cheaper than Ash, at 15 dollars per person versus 24 dollars." in text
    for text in compared(Ash={"decor": "good"}, Elm={"decor": "excellent"}, Oak={"decor": "good"}):
        assert "Elm comes out best, with excellent decor. Ash and Oak both have good decor." in text


def test_what_a_price_is_per_is_said_once_after_the_first():
    for text in compared(Ash={"cost": "115"}, Elm={"cost": "15"}, Oak={"cost": "15.5"}):
        assert text.count("per person") == 1 and re.search(r"dollars.{11}", text)[0] == "dollars per person"


def test_the_frame_of_a_long_comparison_is_said_once():
    rows = {"Ash": "excellent", "Elm": "good", "Oak": "decent", "Yew": "mediocre"}
    for text in compared(**{name: {"service": word, "cost": "20"} for name, word in rows.items()}):
        assert text.count("service") == 2 and "Oak, at 20 dollars, is only decent, and Yew, at" in text


def test_praise_of_the_row_that_is_behind_is_conceded():
    told = [*informs("Ash", decor="excellent"), *informs("Elm", decor="good")]
    assert said([Act("ahead", values=("Ash", "Elm")), *told]) == [
        "Ash has better decor: it's excellent, though Elm's is good too."
    ]


def test_the_choice_between_two_rows_is_one_sentence():
    claim = [Act("best", subject="Ash"), Act("ahead", values=("Ash", "Elm"))]
    assert set(said([*claim, *informs("Ash", service="good"), Act("ahead", "cost", ("Elm", "Ash"))])) == {
        "I'd pick Ash for its good service, though Elm is cheaper.",
        "Elm is cheaper, but I'd pick Ash for its good service.",
    }


@pytest.mark.parametrize(
    ("acts", "shape"),
    [
        ([Act("offer", "town", ("Hope", "Rye")), Act("others_too")], r"Hope or Rye, among others\.$"),
        ([Act("silence"), Act("yes_or_no"), Act("order", "town", ("Hope",))], r"^(?!.*So ).*yes or no\.$"),
    ],
)
def test_an_act_is_worded_to_suit_its_neighbours(acts, shape):
    for text in texts("njfun", acts):
        assert re.search(shape, text), text


def test_however_needs_a_real_contrast():
    ash = {"food_quality": "excellent", "service": "very good"}
    assert not CONTRAST.search(" ".join(compared(Ash=ash, Elm={"food_quality": "good", "service": "good"})))
    trade = compared(Ash=ash, Elm={"food_quality": "good", "service": "excellent"})
    assert any("However, Elm has better service" in text for text in trade)


def test_a_comparison_names_the_rows_in_order_first():
    drawn = compared(Ash={"cost": "40", "decor": "decent"}, Elm={"cost": "15", "decor": "good"})
    assert all(text.index("Ash") < text.index("Elm") for text in drawn)


def test_polarity_follows_the_owners_scale_and_the_spread_of_a_column():
    medals, prices = (
        scale_of(["Bronze", "Silver", "Gold"], False, ()),
        scale_of((), True, ["$5", "$9", "$20", "n/a"]),
    )
    assert [medals.polarity(word) for word in ("Bronze", "silver", "Gold", "Tin")] == [-1, 0, 1, None]
    assert [prices.polarity(cell) for cell in ("$5", "$9", "$20", "n/a")] == [1, 0, -1, None]


@pytest.mark.parametrize(
    ("agent", "slots", "expected"),
    [
        ("travel", ["date", "time"], "What day would you like to fly, and at what time?"),
        ("travel", ["origin", "destination"], "Where would you like to fly from, and where to?"),
        ("", ["town", "department"], "Which town and which department would you like?"),
    ],
)
def test_two_requests_make_one_question(agent, slots, expected):
    requests = [Act("request", slot) for slot in slots]
    assert expected in texts(agent, requests, 200)
    for text in texts(agent, [*each("implicit", doctor="Lee"), *requests]):
        assert text.count("?") == 1 and "Lee" in text


def test_say_takes_relations_and_shows_the_tree(tmp_path, capsys):
    claim, reason = (
        {"kind": "best", "subject": "Ash"},
        {"kind": "inform", "subject": "Ash", "slot": "cost", "values": [9]},
    )
    drawback = reason | {"slot": "area", "values": ["north"]}
    content = {"relation": "concession", "acts": [{"relation": "justify", "acts": [claim, reason]}, drawback]}
    (path := tmp_path / "acts.json").write_text(json.dumps(content))
    say(path, "restaurants", as_json=True)
    for line in map(json.loads, capsys.readouterr().out.splitlines()):
        assert ":concession" in line["plan"] and ":justify" in line["plan"]
        assert CONTRAST.search(line["text"]).start() < line["text"].index("north")
    say(path, "restaurants", tree=True)
    assert re.search(r"\n {8}\S+:concession\n {10}\S+:justify\n", capsys.readouterr().out)
    path.write_text(json.dumps(content | {"relation": "irony"}))
    with pytest.raises(InputError, match=r"acts\.json: act 1: relation"):
        say(path, "restaurants")


def test_a_menu_of_keys_after_a_miss_says_what_it_is_for():
    acts = [Act("no_match"), Act("keypad", "area", ("north", "south"))]
    assert all("Please pick the part of town." in text for text in texts("restaurants", acts))
