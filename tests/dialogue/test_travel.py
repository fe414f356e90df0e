from datetime import datetime

import pytest

from tests.dialogue.calls import Call

MONDAY = datetime(2027, 3, 1, 10)
ROUTE = {"origin": "Boston", "destination": "Denver"}


@pytest.mark.parametrize(
    ("words", "refusal", "day", "time"),
    [
        ("on March 5th, returning March 9th", "one way", "03-05", None),
        ("on March 5th and back on Sunday at 5 pm", "one way", "03-05", None),
        ("from March 5th to March 9th", "one way", "03-05", None),
        ("March 5th to 9th", "one way", "03-05", None),
        ("Friday and Sunday", "one way", "03-05", None),
        ("Friday at 8 am back Sunday at 6 pm", "one way", "03-05", "08:00"),
        ("out on the 5th home the 9th", "one way", "03-05", None),
        ("on Friday then on to Seattle on Sunday", "one flight", "03-05", None),
        ("Friday from 8 am to 11 am", "when you arrive", "03-05", "08:00"),
        ("Friday with a 5 pm arrival", "when you arrive", "03-05", None),
        ("tomorrow arriving Wednesday", "when you arrive", "03-02", None),
        ("Friday, no, Saturday", "", "03-06", None),
        ("Friday between 8 and 11 am", "", "03-05", "08:00"),
        ("round trip on March 5th", "one way", "03-05", None),
        ("coming back March 9th, leaving March 5th", "one way", "03-05", None),
        ("and I need to be in Denver by nine", "when you arrive", "", None),
        ("getting me there before noon", "when you arrive", "", None),
        ("on March 5th, arriving at 9 am", "when you arrive", "03-05", None),
        ("leaving by nine am", "", "", "09:00"),
        ("on March 5th, not a round trip", "", "03-05", None),
    ],
)
def test_a_return_or_an_arrival_is_refused_and_not_taken_for_the_departure(words, refusal, day, time):
    call = Call("travel", prefer="NoConf", time=MONDAY).say(f"from Boston to Denver {words}")
    belief = call.last.belief
    assert ROUTE.items() <= belief.items()
    assert (belief.get("date", "")[5:], belief.get("time")) == (day, time)
    assert refusal in call.last.say and call.kinds.count("quote") == bool(refusal)


def test_a_yes_with_a_return_beside_it_places_nothing():
    call = Call("travel", prefer="NoConf").say(
        "Boston to Denver tomorrow at 9 am", "yes, and coming back on Friday"
    )
    assert "one way" in call.last.say and call.kinds[-1] == "order"


@pytest.mark.parametrize("words", ["yes and I'm flying home Monday", "and Sunday for the way back"])
def test_a_later_date_added_to_the_read_back_does_not_replace_the_departure(words):
    call = Call("travel", prefer="NoConf", time=MONDAY).say("Boston to Denver Friday at 9 am", words)
    assert "one way" in call.last.say and call.last.belief["date"] == "2027-03-05"


@pytest.mark.parametrize(
    ("words", "hour", "expected"),
    [
        ("in an hour", 10, ("2027-03-01", "11:00")),
        ("in half an hour", 10, ("2027-03-01", "10:30")),
        ("in about twenty minutes", 10, ("2027-03-01", "10:20")),
        ("an hour and a half from now", 10, ("2027-03-01", "11:30")),
        ("in 2 hours and 15 minutes", 10, ("2027-03-01", "12:15")),
        ("in three hours", 23, ("2027-03-02", "02:00")),
    ],
)
def test_a_time_from_now_gives_the_day_too(words, hour, expected):
    call = Call("travel", prefer="NoConf", time=MONDAY.replace(hour=hour)).say(f"Boston to Denver {words}")
    assert (call.last.belief["date"], call.last.belief["time"]) == expected
