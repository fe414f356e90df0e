"""Which values a caller wants, and which slots they fill, for agents whose owners gave no cues."""

import random

import numpy as np
import pytest

from tests.grammar.helper import OPEN, TODAY, choice, meaning, table
from voice_agent.acts import Listening, Stretch
from voice_agent.slots.slot import Slot
from voice_agent.understanding import context, regression
from voice_agent.understanding.language import Language
from voice_agent.understanding.spotted import head_count

DATE, TIME, NAME = Slot("date", "date"), Slot("time", "time"), Slot("name", "name")
CITIES = ("Chicago", "Boston")
AGENTS = {
    "table": Language([choice("food", "Chinese", "Thai"), Slot("people", "number"), DATE, TIME, NAME]),
    "pizza": Language([choice("item", "pepperoni", "mushroom", "muffin"), Slot("quantity", "number")]),
    "train": Language([choice("destination", *CITIES), choice("origin", *CITIES)]),
    "bus": Language([choice("place", "CMU", "Oakland"), TIME]),
    "hotel": Language(
        [
            *(Slot(name, "date") for name in ("arrival", "departure")),
            *(Slot(name, "number") for name in ("adults", "children")),
        ]
    ),
    "clinic": Language([choice("doctor", "Doctor Patel"), DATE, Slot("dob", "date", birth=True), NAME]),
    "council": Language(
        [choice("problem", "hole"), Slot("address", "address"), Slot("seen", "date", past=True)]
    ),
    "school": Language([Slot("first_name", "name"), Slot("last_name", "name"), Slot("age", "number"), TIME]),
}
SAID = """
table food: I had Chinese last night so something else ->
table time: half past ten, I've got to pick the kids up later -> time=10:30
table food: I had Chinese yesterday, so Thai -> food=Thai
table date: I work Thursdays ->
bus place: I'm leaving from CMU. -> place=CMU
bus place: I'm not leaving from CMU. -> !place=CMU
table time: I've got a meeting at ten ->
table date: let me ask my wife first -> #wait
table: I chipped a tooth on Saturday ->
table: I can't do Tuesday but Friday would work -> date=2027-01-08 !date=2027-01-12
table: move it from Tuesday to Friday -> date=2027-01-08 !date=2027-01-12
table time: book one at 2:15 -> time=14:15
table: a table for four at six -> people=4 time=18:00
table: for four at six -> people=4 time=18:00
table time: can we make it six people -> people=6
table people: about eight -> people=8
table: a table for me and my wife tomorrow -> date=2027-01-07 people=2
table people: two adults and three children -> people=5
table: August 29th, Sunday -> date=2027-08-29
table: My name is Sarah Miller -> name=Sarah Miller
table time: it's Siobhan O'Connor -> name=Siobhan O'Connor
table: book it under okafor -> name=Okafor
table name: zoë müller-lang -> name=Zoë Müller-Lang
table name: first name Ada, last name Okafor -> name=Ada Okafor
table name: it's Sarah Smith, S M Y T H -> name=Sarah Smyth
table name: sorry, can we make it Friday instead -> date=2027-01-08
table: I'm looking for a restaurant called Bella Roma ->
pizza: change the pepperoni to a mushroom -> item=mushroom !item=pepperoni
pizza: three muffins -> item=muffin quantity=3
train: I want to arrive in Chicago -> destination=Chicago
train destination: I'm leaving from Boston -> origin=Boston
train: from Boston to Chicago -> destination=Chicago origin=Boston
hotel: from the 9th to the 14th of June -> arrival=2027-06-09 departure=2027-06-14
hotel: we're leaving on June 14th -> departure=2027-06-14
hotel: two adults and three children -> adults=2 children=3
hotel: three kids, two adults -> adults=2 children=3
hotel: two adults, no children -> adults=2 children=0
clinic: Sarah Miller, March 5th 1985, for Friday -> date=2027-01-08 dob=1985-03-05 name=Sarah Miller
clinic: Friday with Doctor Patel -> date=2027-01-08 doctor=Doctor Patel
clinic name: Anil Patel -> name=Anil Patel
council: a hole outside 42 Elm Street, nearly took my wheel off -> address=42 Elm Street problem=hole
council address: well I live at 7 Mill Lane if that helps -> address=7 Mill Lane
council seen: I noticed it yesterday -> seen=2027-01-05
school: my name is Sarah Miller -> first_name=Sarah last_name=Miller
school age: my daughter is six -> age=6
"""


@pytest.mark.parametrize(("said", "meant"), table(SAID))
def test_a_value_is_taken_if_it_is_wanted_and_by_the_slot_that_it_is_for(said, meant):
    prompt, text = said.split(": ", 1)
    agent, *asked = prompt.split()
    assert meaning(AGENTS[agent], text, Listening(tuple(asked))) == meant


def test_a_time_that_is_only_mentioned_can_bound_the_one_that_is_wanted():
    heard = AGENTS["table"].parse("I finish at four so after that", Listening(("time",)), TODAY)
    assert (heard.slots, heard.stretches) == ({}, {"time": Stretch("16:00")})


def test_a_date_of_birth_takes_no_share_of_a_weekday():
    assert AGENTS["clinic"].parse("Thursday", OPEN, TODAY).slots["date"].confidence == 1


@pytest.mark.parametrize(
    ("text", "count"),
    [
        ("me my wife and two friends", 4),
        ("myself and 3 of my colleagues", 4),
        ("two couples", 4),
        ("me and my parents", 3),
        ("me and my friends", None),
    ],
)
def test_the_people_of_a_party_are_counted(text, count):
    words = tuple(text.split())
    assert head_count(words, (0,) * len(words)) == count


@pytest.mark.parametrize(
    ("text", "slot"), [("Thai please", "food"), ("four", "people"), ("at seven", "time")]
)
def test_a_short_answer_that_the_grammar_explains_needs_no_encoder(text, slot, monkeypatch):
    monkeypatch.delattr(context, "encode")
    assert list(AGENTS["table"].parse(text, Listening((slot,)), TODAY).slots) == [slot]


def test_a_model_is_fitted_again_only_if_its_examples_change_or_its_file_is_damaged(tmp_path, monkeypatch):
    monkeypatch.setenv("VOICE_AGENT_CACHE", str(tmp_path))
    source, fitted = tmp_path / "examples.txt", []
    rows = [regression.Predictors(np.zeros(1, "float32"), [word]) for word in ("up", "down")]

    def load():
        return regression.cached(
            "toy", [source], lambda: fitted.append(1) or regression.fit(rows, ["a", "b"], 0.1)
        )

    source.write_text("one")
    assert load().chances(rows[0]) == load().chances(rows[0])
    assert load().chances(rows[0])["a"] > 0.8
    assert len(fitted) == 1
    next(tmp_path.rglob("toy-*")).write_bytes(b"PK")
    load()
    source.write_text("two")
    load()
    assert len(fitted) == 3


def test_any_jumble_of_words_gives_only_values_of_the_agents_own_slots():
    rng, words = random.Random(0), " ".join(text for text, _ in table(SAID)).split()
    for _ in range(150):
        language = rng.choice(list(AGENTS.values()))
        asked = tuple(rng.sample(list(language.slots), rng.randrange(3)))
        heard = language.parse(" ".join(rng.choices(words, k=rng.randint(1, 9))), Listening(asked), TODAY)
        assert heard.slots.keys() <= language.slots.keys()
        assert all(guess.value and 0 < guess.confidence <= 1 for guess in heard.slots.values())
