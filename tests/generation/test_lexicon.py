from functools import reduce

import pytest

from tests.generation.plans import each, found, informs, option
from voice_agent.acts import Act
from voice_agent.errors import InputError
from voice_agent.generation.formats import FORMATS
from voice_agent.generation.lexicon import load_lexicon
from voice_agent.generation.planner import Planner
from voice_agent.generation.written import check_written


def said(acts, wording=None, **types):
    return {c.text for c in Planner(load_lexicon(None, types, wording)).candidates(acts, 200)}


@pytest.mark.parametrize(
    ("kind", "value", "spoken"),
    [
        ("date", "2027-09-01", "Wednesday, September 1st"),
        ("date", "2027-03-12", "Friday, March 12th"),
        ("date", "2027-02-30", "2027-02-30"),
        ("full date", "1980-05-23", "May 23rd, 1980"),
        ("time", "18:30", "6:30 PM"),
        ("time", "09:05", "9 oh 5 AM"),
        ("time", "12:00", "noon"),
        ("time", "00:00", "midnight"),
        ("time", "00:15", "12:15 AM"),
        ("dollars", "1", "1 dollar"),
        ("dollars", "1200.5", "1,200 dollars and 50 cents"),
        ("dollars", "0.01", "1 cent"),
        ("dollars", "on request", "on request"),
        ("number", "-4.0", "minus 4"),
        ("digits", "0042", "0 0 4 2"),
        ("digits", "9735550142", "9 7 3, 5 5 5, 0 1 4 2"),
        ("digits", "19735550142", "1, 9 7 3, 5 5 5, 0 1 4 2"),
        ("digits", "+44 20 7946 0000", "plus 4 4, 2 0, 7 9 4 6, 0 0 0 0"),
        ("spelled", "Ann Li", "A, N, N; L, I"),
        ("choice", "£3.20", "3 pounds and 20 pence"),
        ("choice", "(973) 555-0142", "9 7 3, 5 5 5, 0 1 4 2"),
        ("choice", "jo@example.org", "jo at example dot org"),
        ("choice", "24/7", "24 7"),
        ("choice", "1990-2000", "1990 to 2000"),
        ("choice", "3,50 €", "3 euros and 50 cents"),
        ("choice", "USD 12", "12 dollars"),
        ("choice", "12.50", "12.50"),
        ("choice", "500g", "500 grams"),
        ("choice", "5G", "5G"),
        ("choice", "Mon-Fri 9:00-17:30", "Monday to Friday 9 AM to 5:30 PM"),
        ("choice", "Sat 9:00-5:30", "Saturday 9 to 5:30"),
        ("text", "$5", "$5"),
    ],
)
def test_values_are_said_for_the_ear(kind, value, spoken):
    assert FORMATS[kind](value) == spoken


def test_column_names_alone_give_sentences():
    assert "Which department would you like?" in said([Act("request", "department")])
    assert "How many guests would you like?" in said([Act("request", "guests")], guests="number")
    assert "What's the phone number?" in said([Act("request", "phone")], phone="digits")
    assert "What's the date of birth, with the year?" in said([Act("request", "dob")], dob="date")
    order = each("order", department="Cardiology", day="Monday", time="14:00")
    assert "That's Cardiology on Monday at 2 PM. Is that right?" in said(order, time="time")
    assert "Jo's room is 12, and the extension is 4 4 1." in said(informs("Jo", room="12", extension="441"))


def about_column(column, value, acts):
    return {c.text for c in Planner(load_lexicon(columns={column: [value]})).candidates(acts, 200)}


@pytest.mark.parametrize(
    ("column", "value", "sentence"),
    [
        ("in_stock", "yes", "Oak is in stock."),
        ("gluten_free", "FALSE", "Oak is not gluten free."),
        ("parking", "no", "Oak has no parking."),
        ("takes_cards", "Y", "Oak takes cards."),
        ("price_dollars", "49.5", "Oak's price is 49 dollars and 50 cents."),
        ("weight_in_kg", "1", "Oak's weight is 1 kilogram."),
        ("weight_pounds", "2.5", "Oak's weight is 2.5 pounds."),
        ("delivery_days", "3", "Oak's delivery is 3 days."),
        ("delivery_days", "Monday", "Oak's delivery days are Monday."),
        ("seats", "4", "Oak has 4 seats."),
        ("sizes", "8", "Oak's sizes are 8."),
        ("in_stock", "12", "Oak's number in stock is 12."),
        ("wing", "N", "Oak's wing is N."),
    ],
)
def test_a_columns_name_and_cells_say_how_it_reads(column, value, sentence):
    assert sentence in about_column(column, value, informs("Oak", **{column: value}))


def test_a_column_of_yes_and_no_is_asked_about_and_said_back_by_its_name():
    assert about_column("in_stock", "yes", [Act("request", "in_stock")]) == {"Should it be in stock?"}
    for acts in (each("confirm", in_stock="no"), each("implicit", in_stock="no"), found(2, in_stock="no")):
        assert all("not in stock" in text.lower() for text in about_column("in_stock", "yes", acts))


def test_a_negative_never_seems_to_cover_the_next_fact():
    planner = Planner(load_lexicon(columns={"vegan": ["no"], "organic": ["yes"]}))
    drawn = [c.text for c in planner.candidates(informs("Rye", vegan="no", organic="yes"), 200)]
    assert "Rye is organic and not vegan." in drawn
    assert "Rye is not vegan and organic." not in drawn


def test_the_closing_line_can_name_what_was_booked_and_gives_way_when_a_value_is_missing():
    wording, types = {"done": "See you at {time}."}, {"time": "time"}
    assert said([Act("done", about=(("time", "14:30"),))], wording, **types) == {"See you at 2:30 PM."}
    assert said([Act("done")], wording, **types) == said([Act("done")])


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (Act("request", "twon"), "no slot twon; it has town"),
        (Act("found", values=("2",), about=(("twon", "Hope"),)), "no slot twon"),
        (Act("request"), "needs a slot"),
        (Act("confirm", "town", (" ",)), "a value is blank"),
        (Act("either", "town", ("Hope",) * 501), "limit of 500 values"),
    ],
)
def test_faulty_written_acts_are_refused(act, message):
    with pytest.raises(InputError, match=message):
        check_written([Act("request", "town"), act], load_lexicon(types={"town": "choice"}))


def test_one_line_of_wording_replaces_the_default():
    assert said([Act("greet")], {"greet": "Town hall."}) == {"Town hall."}
    assert said([Act("request", "day")], {"request": {"day": "When suits you?"}}) == {"When suits you?"}
    assert said(each("confirm", pet="owl"), {"confirm.pet": "Is it a {0}?"}) == {"Is it an owl?"}
    assert "I found 2 vets." in said(found(2), {"noun": "vet"})


def test_a_reworded_request_still_carries_its_implicit_confirmations():
    drawn = said([*each("implicit", pet="owl"), Act("request", "day")], {"request.day": "When suits you?"})
    assert all("owl" in text.lower() and text.lower().endswith("when suits you?") for text in drawn)


def test_people_are_they_and_who():
    wording = {"clause.team": "they work in {}", "clause.language": "they speak {}"}
    drawn = said(option("Jo", team="Sales", language="Welsh"), wording)
    assert {"Jo works in Sales. They speak Welsh.", "Jo, who speaks Welsh, works in Sales."} <= drawn


@pytest.mark.parametrize(
    ("wording", "message"),
    [
        ({"gret": "Hi."}, "wording.gret: nothing is said .* did you mean greet"),
        ({"greet": "Hi. " * 2000}, "longer than the limit"),
        (reduce(lambda inner, _: {"greet": inner}, range(5000), "Hi."), "needs some text"),
        ({"greet": []}, "wording.greet: needs some text"),
        ({"greet": "Hi {name}."}, r"unknown placeholder \{name\}"),
        ({"request.day": "Is it {0}?"}, "has no values"),
        ({"clause.day": "open {}"}, "write a clause like"),
        ({"clause.day": "it is open"}, r"needs \{\} once"),
        ({"format.day": "roman"}, "must be one of"),
    ],
)
def test_faulty_wording_is_refused_at_load(wording, message):
    with pytest.raises(InputError, match=message):
        load_lexicon(None, {}, wording)


def test_a_fault_in_a_lexicon_names_the_file_and_the_key(tmp_path):
    (path := tmp_path / "words.toml").write_text("clause.size = 3")
    with pytest.raises(InputError, match=r"words\.toml: clause\.size"):
        load_lexicon(path)
