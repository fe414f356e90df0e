"""A line made from questions and a staff list, whose callers ask for people by name."""

from datetime import date

import pytest

from tests.agent.test_new import call, make, workbook
from tests.dialogue.calls import Call
from voice_agent.acts import Listening, Outcome
from voice_agent.errors import InputError
from voice_agent.hearing.hints import hint

TARGET = "sip:{Extension}@pbx.example.org"
PEOPLE = """First name|Last name|Department|Extension
    Maria|Alvarez|Youth Services|101
    Tom|Becker|Reference|102
    Helen|Wood|Reference|103
    Helen|Okafor|Archives|104
    Ian|Nash|Archives|"""


@pytest.fixture(scope="module")
def line(tmp_path_factory):
    folder = tmp_path_factory.mktemp("directory")
    agent, notes = make(folder, workbook(folder, "FAQ", People=PEOPLE), transfer=TARGET)
    assert "Transfers: 4" in notes and "line 6" in notes
    return agent


def last(agent, *lines):
    caller = call(agent)
    return [caller.say(words) for words in lines][-1]


@pytest.mark.parametrize(
    ("words", "extension"),
    [
        ("can I speak to Maria please", 101),
        ("Becker", 102),
        ("I need the youth department", 101),
        ("Tom left me a voicemail", 102),
        ("could you put me through to the reference desk", 102),
        ("this is Maria Lopez, could I talk to Tom", 102),
        ("I want to speak to someone in archives", 104),
        ("is Helen Wood there", 103),
    ],
)
def test_a_caller_reaches_whom_they_ask_for(line, words, extension):
    assert last(line, words).transfer == f"sip:{extension}@pbx.example.org"


@pytest.mark.parametrize(
    "words",
    [
        "can I speak to Tom Jones",
        "can I speak to Mary Smith",
        "hi this is Maria, where can I park",
        "do you have any books on wood carving",
        "Tom was really unhelpful yesterday",
        "I'm looking for Tom Clancy's latest",
    ],
)
def test_a_stranger_or_a_name_in_passing_puts_no_call_through(line, words):
    turn = last(line, words)
    assert not turn.transfer and "catch" not in turn.say


def test_namesakes_are_offered_by_their_whole_names(line):
    assert "Helen Wood, or to speak to Helen Okafor" in last(line, "can I speak to Helen").say
    assert "104" in last(line, "can I speak to Helen", "Okafor").transfer


def test_a_question_is_answered_before_the_call_is_put_through(line):
    turn = last(line, "where can I park, and can I speak to Maria")
    assert "Behind the hall" in turn.say and "101" in turn.transfer


@pytest.mark.parametrize(
    "opening",
    [
        "I'd like to leave a message for Helen Wood",
        "can I leave a message for Tom about my account",
        "can I leave Tom a note, if that's okay, thanks",
        "I have a message for Tom in reference",
        "can you tell Tom something for me",
        "can you tell Tom that",
        "could you let Tom know",
    ],
)
def test_a_message_keeps_whom_it_is_for_and_what_it_began_with(line, opening):
    assert last(line, opening, "it's Ada, ring me").belief["message"] == f"{opening}: it's Ada, ring me"


@pytest.mark.parametrize(
    "words",
    [
        "Tell Tom that the meeting is off",
        "can you tell Tom that the atlas I asked about has turned up",
        "tell Tom I got his message",
        "let Maria know I called",
        "tell Tom that the meeting is off because the hall has flooded and the caretaker says that it will "
        "take at least a week to dry out so we will have to find another day for it some time next month "
        "when everyone is back",
        "please have Tom ring me about the fundraiser",
        "I'd like a call back from Maria",
        "leave a message for Tom saying the meeting is off",
        "can you take a message, the delivery is coming on Friday",
    ],
)
def test_a_message_that_was_given_is_taken_at_once(line, words):
    turn = last(line, words)
    assert turn.belief["message"] == words and "else" in turn.say


def test_a_message_after_an_unanswered_transfer_names_the_person(line):
    caller = Call(line.rehearsal())
    conversation = caller.text.conversation
    asking = line.language.parse("Tom Becker please", conversation.listening, date(2027, 3, 1))
    conversation.commit(conversation.prepare(asking))
    assert caller.say(Outcome(False), "yes", "ring me").last.belief["message"] == "For tom becker: ring me"


@pytest.mark.parametrize(
    "cell",
    [
        "Tom Becker (part time)",
        "Tom Becker, PhD",
        "Tom Becker Jr.",
        "Becker,Tom",
        "<b>Tom Becker</b>&nbsp;",
        "**Tom Becker**",
    ],
)
def test_what_stands_round_a_name_is_no_part_of_it(tmp_path, cell):
    agent, _ = make(
        tmp_path, workbook(tmp_path, "FAQ", People=f"Name|Extension\n{cell}|102"), transfer=TARGET
    )
    assert list(agent.spec.transfer["tom_becker"].names) == ["Tom Becker", "Tom", "Becker"]


def test_the_recognizer_is_told_the_names(line):
    assert "Maria Alvarez" in hint(line.language, Listening(), 2.0)


def test_a_request_for_help_with_something_is_no_request_for_instructions(line):
    assert "start over" not in last(line, "I lost a book, what do I do").say


@pytest.mark.parametrize(
    ("sheets", "target", "fault"),
    [
        ({}, TARGET, "needs a sheet of staff"),
        ({"People": PEOPLE}, "sip:{phone}@pbx.example.org", "no column named phone"),
        ({"People": PEOPLE}, "sip:desk@pbx.example.org", "one column in braces"),
        ({"People": "Name|Extension\nTom Becker|\n|102"}, TARGET, "no row has both"),
        ({"People": PEOPLE.replace("101", "1@example.net")}, TARGET, "cannot be dialled"),
    ],
)
def test_a_directory_that_cannot_be_dialled_is_refused(tmp_path, sheets, target, fault):
    with pytest.raises(InputError, match=fault):
        make(tmp_path, workbook(tmp_path, "FAQ", **sheets), transfer=target)
