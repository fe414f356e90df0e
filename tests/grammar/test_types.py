import pytest

from tests.grammar.helper import TODAY, meaning, table
from voice_agent.acts import Listening
from voice_agent.slots.slot import Slot
from voice_agent.understanding.language import Language

DESK = Language(
    [
        Slot("date", "date"),
        Slot("time", "time"),
        Slot("guests", "number", names=("people",), cues=("party of",)),
        Slot("pin", "digits"),
        Slot("phone", "digits", length=7),
        Slot("surname", "spelled"),
        Slot("message", "text"),
    ]
)

ANSWERS = {
    "date": """
        tomorrow -> 2027-01-07
        the day after tomorrow -> 2027-01-08
        next Friday -> 2027-01-08
        Wednesday -> 2027-01-13
        this Wednesday -> 2027-01-06
        Friday next week -> 2027-01-15
        a week from Friday -> 2027-01-15
        last Monday -> 2027-01-04
        in three weeks -> 2027-01-27
        the first of September -> 2027-09-01
        Sept. 1st -> 2027-09-01
        January 2 -> 2028-01-02
        February 29th -> 2028-02-29
        the fifth -> 2027-02-05
        May fifth, no, the sixth -> 2027-05-06
        March twenty second nineteen eighty four -> 1984-03-22
        2027-09-01 -> 2027-09-01
        3/4/2028 -> 2028-03-04
        25/12/2027 -> 2027-12-25
        1/15/27 -> 2027-01-15
        a week on Friday -> 2027-01-15
        two weeks today -> 2027-01-20
        Friday in two weeks -> 2027-01-22
        the day before Friday -> 2027-01-07
        three days ago -> 2027-01-03
        the first Monday in March -> 2027-03-01
        the last Friday of this month -> 2027-01-29
        March 3rd next year -> 2028-03-03
        March, um, third -> 2027-03-03
        March third, sorry, fourth -> 2027-03-04
        Friday's good -> 2027-01-08
        thurs -> 2027-01-07
        the fifth Monday in February ->
        the third week of March ->
        the first available ->
        after Friday ->
        February 30th ->
        Friday the 13th ->
    """,
    "time": """
        around half past six -> 18:30
        6:30 p.m. -> 18:30
        6.30am -> 06:30
        06:30 -> 06:30
        nine -> 09:00
        nine in the evening -> 21:00
        evening, at nine -> 21:00
        good evening, at nine -> 09:00
        quarter to one -> 12:45
        quarter to twelve in the morning -> 11:45
        ten to midnight -> 23:50
        twelve thirty a.m. -> 00:30
        nine oh five -> 09:05
        eighteen hundred -> 18:00
        at eight, sorry, nine -> 09:00
        in the morning -> 09:00
        5.33 in the morning -> 05:33
        721 p.m. -> 19:21
        two to four pm -> 14:00
        from 11 to 2 pm -> 11:00
        ten to four -> 15:50
        ten, um, thirty -> 10:30
        oh, two thirty -> 14:30
        0630 -> 06:30
        late afternoon -> 16:00
        the one at three -> 15:00
        the later one ->
        in 20 minutes -> PT20M
        about 20 minutes ->
        I have two kids ->
        25:00 ->
        5.77 in the morning ->
    """,
    "guests": """
        forty-two -> 42
        1,200 -> 1200
        a hundred and five -> 105
        twelve hundred -> 1200
        two million three thousand -> 2003000
        minus two point five -> -2.5
        2.50 -> 2.5
        three, no, four -> 4
        two, no, make that one -> 1
        two dozen -> 24
        .5 -> 0.5
        no more than four -> 4
        which one ->
        1.2.3 ->
    """,
    "pin": """
        double five oh one -> 5501
        0042 -> 0042
        triple 7, um, 2 -> 7772
        nineteen eighty four -> 1984
        twenty oh one -> 2001
        eight hundred five five five -> 800555
        two hundred and five -> 205
        one hundred twenty three -> 123
        two thousand five -> 2005
        one two, erm, three four -> 1234
        I don't have one -> any
        oh ->
    """,
    "phone": """
        555-0123 -> 5550123
        oh, five five five oh one two three -> 5550123
        555-012 ->
    """,
    "surname": """
        S-M-I-T-H -> Smith
        it's Abbot, that's A, double B, O, T -> Abbot
        B as in boy, O, D for dog -> Bod
        D as in boy, O, B -> Bob
        J as in golf, as in apple, or is in Robert, Y as in yellow -> Gary
        kilo india mike -> Kim
        Mike, S M, er, I T H, I think -> Smith
        O apostrophe N E I L -> O'Neil
    """,
    "message": """
        Please call Dr. Kim back tomorrow, goodbye. -> Please call Dr. Kim back tomorrow, goodbye.
    """,
}


@pytest.mark.parametrize(("slot", "text", "value"), [(s, *row) for s in ANSWERS for row in table(ANSWERS[s])])
def test_answers_are_read_as_spoken_and_as_written(slot, text, value):
    assert meaning(DESK, text, Listening(asked=(slot,))) == (value and f"{slot}={value}")


@pytest.mark.parametrize(
    ("text", "meant"),
    table("""
        June 5 at 5 for 3 people -> date=2027-06-05 guests=3 time=17:00
        a party of six tomorrow morning -> date=2027-01-07 guests=6 time=09:00
        January 9 in the morning -> date=2027-01-09 time=09:00
        May 1 2028 in the evening -> date=2028-05-01 time=18:00
        call me on 555 0123 -> phone=5550123
        first thing tomorrow -> date=2027-01-07 time=08:00
        this afternoon -> date=2027-01-06 time=14:00
        it's Lee, L E E -> surname=Lee
        Monday doesn't work -> !date=2027-01-11
        I'm away on Monday -> !date=2027-01-11
        I have one question, I am a b student ->
        may I have the first table ->
    """),
)
def test_numbers_and_letters_count_only_when_asked_for_or_pointed_to(text, meant):
    assert meaning(DESK, text) == meant


@pytest.mark.parametrize(
    ("text", "value"),
    table("""
        5/23/80 -> 1980-05-23
        May twenty third, eighty -> 1980-05-23
        June first oh five -> 2005-06-01
        3/4/30 -> 1930-03-04
        May 23rd, um, 1980 -> 1980-05-23
        May 23rd ->
    """),
)
def test_a_date_of_birth_needs_its_year_and_lies_in_the_past(text, value):
    heard = meaning(Language([Slot("dob", "date", birth=True)]), text, Listening(("dob",)))
    assert heard == (value and f"dob={value}")


@pytest.mark.parametrize(
    ("text", "meant"),
    table("""
        October 13, 1968 please -> dob=1968-10-13
        October 13 ->
        no, October 13 -> no date=2027-10-13
        my date of birth is 10/13/68 -> dob=1968-10-13
    """),
)
def test_an_answer_about_a_birth_leaves_the_other_date_alone(text, meant):
    language = Language([Slot("date", "date"), Slot("dob", "date", birth=True)])
    assert meaning(language, text, Listening(("dob",), confirming=(("date", "2027-01-08"),))) == meant


def test_a_phone_number_may_begin_with_one_and_is_dropped_when_only_its_end_is_corrected():
    language, asked = Language([Slot("phone", "digits", length=10)]), Listening(("phone",))
    assert meaning(language, "+1 973 555 0142", asked) == "phone=9735550142"
    assert meaning(language, "973 555 0143, sorry, 0142", asked) == ""


def test_the_times_on_offer_decide_between_morning_and_evening():
    offering = Listening(asked=("time",), values=(("time", ("10:00", "19:30")),))
    assert meaning(DESK, "seven thirty", offering) == "time=19:30"


def test_a_command_alone_is_not_taken_as_a_message():
    heard = DESK.parse("go back please", Listening(asked=("message",)), TODAY)
    assert (heard.command, heard.slots) == ("back", {})


def test_oh_alone_is_not_a_digit():
    language, asked = Language([Slot("key", "digits", length=1)]), Listening(("key",))
    assert not language.parse("Oh.", asked, TODAY).slots
    assert language.parse("Zero.", asked, TODAY).slots["key"].value == "0"
