"""The shipped practice, with model-labelled sentences in callers' own words."""

import select
import socket

import pytest

from tests.diary.calls import Caller, dental
from voice_agent.building.scenarios import read_scenarios, run_scenario

BOOKING = ["cleaning", "Thursday", "ten", "John Smith", "April 12 1960", "2015550133"]
EMERGENCY, DESK = "sip:199@pbx.example.org", "sip:100@pbx.example.org"

# How many turns of the booking come first, the sentence, and what must follow. None means no value.
CASES = [
    (0, "hi I'd like to book a cleaning for next Tuesday please",
     {"service": "cleaning", "date": "2027-03-02"}),
    (0, "I need to get my teeth cleaned", {"service": "cleaning", "asks": "date"}),
    (0, "I chipped a tooth on Saturday and I'd like someone to look at it", {"task": "book", "date": None}),
    (0, "I can't do Tuesday but Wednesday would work, just a check-up",
     {"service": "check-up", "date": "2027-03-03"}),
    (0, "I need to cancel my appointment on Thursday", {"task": "cancel", "asks": "dob"}),
    (0, "can I move my cleaning from Tuesday to Friday", {"task": "move", "asks": "dob"}),
    (0, "when is my next appointment", {"task": "check", "asks": "dob"}),
    (0, "something's come up and I can't make it tomorrow", {"task": "cancel"}),
    (0, "just checking I'm still down for my cleaning", {"task": "check"}),
    (0, "I need my teeth cleaned tomorrow afternoon", {"task": "book"}),
    (0, "I'm about due for my six month checkup", {"task": "book"}),
    (0, "we just moved here and we're looking for a dentist", {"task": "book"}),
    (0, "could you ask Doctor Patel to call me back", {"asks": "message"}),
    (0, "can I speak to the receptionist", {"transfer": DESK}),
    (1, "teeth whitening, the day is May thirteenth", {"task": "book", "date": "2027-05-13"}),
    (0, "I'm running about ten minutes late", {"transfer": DESK}),
    (0, "do you take Delta Dental", {"says": "We take Delta Dental"}),
    (0, "my face is all swollen and I can't swallow properly", {"transfer": EMERGENCY}),
    (0, "this is Sarah Miller, date of birth March 5th 1985, I need a cleaning",
     {"service": "cleaning", "dob": "1985-03-05", "date": None}),
    (1, "sometime next week, mornings are best", {"date": "2027-03-08", "says": "8 AM"}),
    (1, "a week from Thursday", {"date": "2027-03-11"}),
    (1, "not this Friday, the one after", {"date": "2027-03-12"}),
    (2, "after three, I've got to pick the kids up", {"says": "3:15 PM"}),
    (2, "I finish work at four so after that", {"says": "4:15 PM"}),
    (2, "none of those work, what about Friday", {"date": "2027-03-05"}),
    (3, "it's Siobhan O'Connor", {"name": "Siobhan O'Connor"}),
    (3, "sorry, can we make it Friday instead", {"date": "2027-03-05", "name": None}),
    (4, "third of April eighty five", {"dob": "1985-04-03"}),
    (4, "July 9th", {"date": "2027-03-04", "dob": None, "says": "year"}),
    (5, "just use this one", {"phone": "2015550100"}),
    (6, "yeah that's fine, how much will it be", {"says": "95 dollars"}),
    (6, "okay wait is that with Doctor Patel", {"says": "Doctor Patel"}),
]  # fmt: skip


@pytest.mark.parametrize(("before", "text", "expected"), CASES, ids=[case[1] for case in CASES])
def test_a_callers_sentence_gets_a_right_reply_and_books_nothing(before, text, expected):
    caller = Caller(caller="+12015550100")
    said = caller.say(*BOOKING[:before], text)
    move = caller.call.conversation.replies[-1].move
    found = caller.turn.belief | {
        "says": expected.get("says") if expected.get("says", "") in said else said,
        "asks": next(iter(move.listening.asked), None),
        "task": getattr(move.state.task, "name", None),
        "transfer": caller.turn.transfer,
    }
    assert {key: found.get(key) for key in expected} == expected
    assert not caller.diary


def test_its_scenarios_pass():
    scenarios = read_scenarios(dental().path.with_name("scenarios.toml"))
    assert [run_scenario(dental(), scenario) for scenario in scenarios] == [None] * 5


def test_simulated_callers_who_are_heard_right_and_stay_on_the_line_all_book(cli):
    options = ("--calls", 60, "--conditions", "typed", "--seed", 1, "--jobs", 1, "--ask-sources", "--json")
    [result] = cli("simulate", "--agent", "dental", *options).lines
    assert result["strong_completion"] == pytest.approx(1 - result["hang_up"]) and result["hang_up"] < 0.15


def test_simulated_callers_reach_neither_the_calendar_nor_the_stored_diary(cli, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as calendar:
        address = f"http://jo@127.0.0.1:{calendar.getsockname()[1]}/jo/"
        diary = f'[diary]\nservices.cut = 30\ncalendar = "{address}"'
        (tmp_path / "agent.toml").write_text(f'name = "salon"\nhours.mon-sun = "9:00-17:00"\n{diary}')
        where = ("--agent", tmp_path, "--data", tmp_path / "data")
        options = ("--calls", 10, "--conditions", "typed", "--seed", 1, "--ask-sources", "--store", "--json")
        assert cli("simulate", *where, *options).lines[0]["strong_completion"] > 0.5
        assert select.select([calendar], [], [], 0)[0] == []
    assert cli("bookings", "list", *where, "--json").lines == []
