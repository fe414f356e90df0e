"""Callers who want more than one appointment, rule someone out, or count from a booking.

The sentences are model-written. Doctor Patel and Doctor Chen both do check-ups.
"""

import pytest

from tests.diary.calls import BORN, MONDAY, PHONE, Caller
from voice_agent.acts import Listening, Stretch
from voice_agent.api import load_agent
from voice_agent.dialogue.tasks.diary.several import head_count
from voice_agent.slots.renaming import renamed

VET = """
name = "vet"
hours = { mon-fri = "8:00-18:00", sat = "9:00-13:00" }

[diary]
services.check-up = { minutes = 30, staff = ["Doctor Patel", "Doctor Chen"] }
services.vaccination = { minutes = 15, staff = ["Doctor Patel", "Doctor Chen"], also_called = ["booster"] }
services."nail trim" = { minutes = 15, staff = ["Becky"] }
staff = { "Doctor Patel" = { hours = "mon-fri 8-5" }, "Doctor Chen" = { hours = "tue-sat 9-6" }, Becky = {} }
"""
WHO = ("John Smith", BORN, PHONE)


@pytest.fixture(scope="module")
def vet(tmp_path_factory):
    path = tmp_path_factory.mktemp("vet") / "agent.toml"
    path.write_text(VET)
    return load_agent(path)


@pytest.fixture
def caller(vet):
    return Caller(agent=vet.rehearsal())


@pytest.fixture
def booked(caller):
    caller.book("a vaccination with Doctor Chen on Thursday at 10 am")
    return caller


def test_two_pets_get_an_appointment_each(caller):
    caller.say("I've got two cats that need their boosters on Friday", "eleven", *WHO)
    assert "next one" in caller.say("yes")
    caller.say("yes", "same name", "yes")
    assert caller.diary == ["05 11:00 vaccination", "05 11:15 vaccination"]


def test_another_person_is_asked_for_their_own_birth_date(caller):
    caller.say("I need check-ups for my two kids on Friday at 11 am", *WHO, "yes", "yes")
    assert "birth" in caller.say("Amy Smith")


@pytest.mark.parametrize("joint", ["and", "plus"])
def test_two_services_are_booked_one_after_the_other(caller, joint):
    caller.say(f"I need a check-up {joint} a nail trim on Friday at 11 am", *WHO, "yes", "yes", "yes")
    assert caller.diary == ["05 11:00 check-up", "05 11:30 nail trim"]
    assert "only take one" not in caller.told


def test_a_service_added_at_the_read_back_does_not_replace_the_first(caller):
    caller.say("book a check-up on Friday at 11 am", *WHO, "yes, and a nail trim as well", "yes")
    caller.say("yes, but on Saturday at 9 am", "yes")
    assert caller.diary == ["05 11:00 check-up", "06 09:00 nail trim"]


def test_a_question_does_not_lose_the_next_appointment(caller):
    caller.say("I need a check-up and a nail trim on Friday at 11 am", *WHO, "yes")
    assert "next one" in caller.say("what time do you close")
    caller.say("yes", "yes")
    assert caller.diary == ["05 11:00 check-up", "05 11:30 nail trim"]


def test_the_next_appointment_can_be_declined(caller):
    caller.say("I need a check-up and a nail trim on Friday at 11 am", *WHO, "yes", "no")
    assert caller.kinds[-1] == "anything_else"
    assert caller.diary == ["05 11:00 check-up"]


@pytest.mark.parametrize(
    ("sentence", "count"),
    [
        ("my three dogs need their shots", 3),
        ("a cleaning for me and my wife", 2),
        ("can I bring both cats", 2),
        ("I have two dogs but only one is ill", 1),
        ("he has had two lumps for three weeks", 1),
        ("Tuesday and Friday, they both work", 1),
        ("it's for my dog and my number is 555 0100", 1),
        ("at two thanks", 1),
        ("I have two kids so I need a morning cleaning", 1),
        ("I need a check-up before I pick up my two boys", 1),
        ("I've got two kids to pick up at three", 1),
        ("we adopted three kittens and they all need microchipping", 3),
        ("two of my teeth hurt", 1),
        ("me and my wife talked about it", 1),
    ],
)
def test_only_those_who_are_coming_are_counted(sentence, count):
    assert head_count(sentence) == count


def test_a_later_booking_can_follow_the_one_just_made(booked):
    booked.say("could he have a nail trim too while he's there", "yes")
    assert booked.diary == ["04 10:00 vaccination", "04 10:15 nail trim"]


def test_someone_ruled_out_is_neither_offered_nor_booked(caller):
    assert "8 AM" not in caller.say("I'd like a check-up on Thursday, but not with Doctor Patel")
    assert "with Doctor Chen" in caller.say("ten", *WHO, "yes")


def test_ruling_out_the_only_one_who_does_it_is_answered(caller):
    assert "Only Becky" in caller.say("I'd like a nail trim on Thursday, but not with Becky")


@pytest.mark.parametrize(
    ("sentence", "after"),
    [
        ("can you push my appointment back an hour", "04 11:00 vaccination"),
        ("can I move it half an hour earlier", "04 09:30 vaccination"),
        ("could we put it back a week", "11 10:00 vaccination"),
        ("I need to reschedule, same time next week", "11 10:00 vaccination"),
        ("can I move it to the day after, same time", "05 10:00 vaccination"),
        ("can I move it to Friday, an hour later", "05 11:00 vaccination"),
        ("oh, can we make it 2 pm", "04 14:00 vaccination"),
        ("he's booked in for Thursday, can you make that a check-up instead", "04 10:00 check-up"),
    ],
)
def test_a_change_counts_from_the_booking(booked, sentence, after):
    booked.say(sentence, "yes")
    assert booked.diary == [after], booked.told


def test_what_may_be_a_move_is_not_booked_unasked(caller):
    caller.say("I'm stuck at work on Thursday morning, any chance of the afternoon instead? It's his booster")
    assert "date" not in caller.turn.belief


def test_a_missed_appointment_is_booked_anew(caller):
    caller.say("I missed my appointment yesterday, can I make another one for a check-up on Friday at 10 am")
    caller.say(*WHO, "yes")
    assert caller.diary == ["05 10:00 check-up"]


def test_asking_in_so_many_words_starts_a_booking(booked):
    booked.say("can I book my other dog in right after?", "a nail trim", "yes")
    assert booked.diary == ["04 10:00 vaccination", "04 10:15 nail trim"], booked.told


def test_a_move_can_be_called_off(booked):
    booked.say("I need to move my appointment", "no, leave it")
    assert booked.kinds[-1] == "anything_else"


def test_a_weekday_says_which_booking_is_to_move(booked):
    booked.say("I'd like to book a nail trim on Friday at 2 pm", "yes")
    booked.say("I need to change the Friday appointment to Saturday at 11 am", "yes")
    assert booked.diary == ["04 10:00 vaccination", "06 11:00 nail trim"]


def test_a_change_of_person_keeps_the_time(booked):
    said = booked.say("I've got a vaccination booked, could I see Doctor Patel instead", "yes")
    assert "Doctor Patel on Thursday, March 4th at 10 AM" in said
    assert len(booked.diary) == 1


def test_the_weekday_of_a_distant_booking_is_not_taken_for_the_new_day(caller):
    caller.book("a check-up on March 18th at 10 am")
    assert "March 4th" not in caller.say("I need to move my Thursday appointment")


def test_the_day_that_is_asked_for_outweighs_the_usual_person(booked):
    assert "someone else" in booked.say("can I move it to Monday March 8th at 9 am")
    assert "Doctor Patel on Monday, March 8th" in booked.say("yes")


def test_the_usual_person_is_kept_when_nobody_is_free_that_day(booked):
    assert "with Doctor Chen?" in booked.say("can I move it to Sunday at 9 am")


@pytest.mark.parametrize(
    "lines",
    [("well, could I come Friday at 3 pm instead",), ("no, I want to move it", "Friday at 3 pm")],
)
def test_a_cancellation_can_turn_into_a_move(booked, lines):
    booked.say("I need to cancel my appointment", *lines, "yes")
    assert booked.diary == ["05 15:00 vaccination"], booked.told


@pytest.mark.parametrize(
    ("sentence", "after"),
    [
        ("oh wait, I've got the school run on Wednesday, can we do Thursday instead?", "04 11:00 check-up"),
        ("could we do half an hour later", "03 11:30 check-up"),
    ],
)
def test_a_change_at_the_read_back_is_to_the_booking_in_hand(caller, sentence, after):
    caller.say("book a check-up on Wednesday at 11 am", *WHO, sentence, "yes")
    assert caller.diary == [after]


def test_a_weekday_that_is_ruled_out_is_that_of_the_week_asked_for(caller):
    assert "March 10th" in caller.say("I'd like a check-up next week, any day except Monday or Tuesday")


def test_the_search_stays_within_the_days_asked_for(caller):
    assert "Saturday, March 6th" in caller.say("I'd like a check-up this weekend, after 3 pm")


def test_both_ends_of_a_stretch_are_kept(caller):
    caller.say("I'd like a vaccination on Friday", "nothing before two, and I have to be gone by four")
    assert "3:45 PM" in caller.say("what's the latest you have?")


def test_the_latest_time_can_be_asked_for(caller):
    assert "5:30 PM" in caller.say("I'd like a check-up on Friday", "what's the latest you have?")


def test_asking_for_the_soonest_time_starts_a_booking(caller):
    caller.say("My cat's been sneezing for three days, what's the soonest someone can see her?")
    assert "March 1st" in caller.say("a check-up")


@pytest.mark.parametrize(
    ("sentence", "name"),
    [
        ("no, my last name is Moore, not Moon", "John Moore"),
        ("it's not John, it's Joan", "Joan Moon"),
        ("sorry, the surname is O'Neill", "John O'Neill"),
        ("it's Jon, no H", "Jon Moon"),
        ("the last name is wrong", None),
        ("Friday, not Thursday", None),
        ("first name is Ada, last name is Okafor", None),
    ],
)
def test_one_word_of_a_name_is_corrected_alone(sentence, name):
    assert renamed("John Moon", sentence) == name


@pytest.mark.parametrize(
    ("sentence", "first", "last"),
    [
        ("after two but before four", "14:00", "15:59"),
        ("before four and, um, after two", "14:00", "15:59"),
        ("not before two and not after four", "14:00", "16:00"),
        ("in the morning, after ten", "10:00", "11:59"),
        ("after work, like after three", "15:00", ""),
        ("before four, no, after two", "14:00", ""),
        ("after two or before four", "14:00", ""),
    ],
)
def test_two_stretches_narrow_each_other_unless_one_replaces_the_other(vet, sentence, first, last):
    heard = vet.language.parse(sentence, Listening(asked=("time",)), MONDAY.date())
    assert heard.stretches == {"time": Stretch(first, last)}


@pytest.mark.parametrize(
    "sentence", ["Can we make it two?", "could you move it to 2 please", "I can't do ten, can we make it two"]
)
def test_a_bare_number_is_the_new_hour_of_a_booking(booked, sentence):
    booked.say(sentence, "yes")
    assert booked.diary == ["04 14:00 vaccination"]


@pytest.mark.parametrize(
    "sentence",
    ["Who am I seeing on Thursday?", "what time am I coming on Thursday", "Am I booked for Thursday?"],
)
def test_a_question_that_takes_a_booking_for_granted_finds_it(booked, sentence):
    assert "Doctor Chen" in booked.say(sentence)
    assert booked.kinds[-1] == "anything_else"


@pytest.mark.parametrize(
    "answers",
    [
        ("my cat is called Luna and I'm John Smith",),
        ("John Smith and the dog is Max",),
        ("the dog's name is Max", "John Smith"),
        ("Rufus", "John Smith"),
    ],
)
def test_a_booking_goes_under_the_name_of_the_pets_owner(caller, answers):
    said = caller.say("I need a check-up for my dog Rufus on Friday at 11 am", *answers, BORN, PHONE)
    assert "John Smith" in said


def test_a_caller_who_insists_on_the_pets_name_has_it(caller):
    caller.say("I need a check-up for my dog Max on Friday at 11 am", "Max")
    assert "owners_name" in caller.kinds
    assert "Max" in caller.say("Max", BORN, PHONE)


@pytest.mark.parametrize(
    ("lines", "reply"),
    [
        (("How long does a nail trim take?",), "about 15 minutes"),
        (("How long does an appointment take?",), "from 15 minutes to 30 minutes"),
        (("I need a check-up on Friday", "How long does it take?"), "about 30 minutes"),
        (("I'd like to book a check-up, how long will it take?",), "about 30 minutes"),
        (("I need a check-up on Friday at 11 am", *WHO, "yes", "how long is it?"), "about 30 minutes"),
    ],
)
def test_the_diary_says_how_long_a_service_takes(caller, lines, reply):
    assert caller.say(*lines).count(reply) == 1


def test_asking_how_long_changes_and_places_nothing(caller):
    caller.say("I need a check-up on Friday at 11 am", "how long does a nail trim take?", *WHO)
    assert "30 minutes" in caller.say("yes, how long does it take?")
    assert caller.diary == []
    caller.say("yes")
    assert caller.diary == ["05 11:00 check-up"]


@pytest.mark.parametrize(
    "sentence",
    [
        "How long does a vaccination last?",
        "How long is the wait for a check-up?",
        "How long does it take to get there?",
    ],
)
def test_other_lengths_of_time_are_not_that_of_the_appointment(caller, sentence):
    assert "minutes" not in caller.say(sentence)


def test_a_greeting_is_no_name(caller):
    said = caller.say("Hiya, Pepper's due her booster and I was hoping she could come on Friday", "ten")
    assert "Hiya" not in said


def test_a_bare_number_is_the_new_hour_at_the_read_back(caller):
    caller.say("I need a check-up on Friday at 11 am", *WHO, "can we make it two?", "yes")
    assert caller.diary == ["05 14:00 check-up"]
