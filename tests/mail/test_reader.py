"""Dialogues with the manager alone: meanings in, acts out."""

from datetime import UTC, datetime
from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.mail.mailboxes import message, write_mbox
from voice_agent.acts import Guess, Heard, Keys, Outcome, Silence
from voice_agent.agent.load import load_agent
from voice_agent.connectors.mail.errands import MailErrands
from voice_agent.connectors.mail.local import LocalMailbox
from voice_agent.connectors.mail.pin import PinGate
from voice_agent.dialogue.manager import CallContext
from voice_agent.dialogue.stack import StackManager
from voice_agent.dialogue.tasks.mail.data import CHECK_PIN, FETCH_BODIES
from voice_agent.dialogue.tasks.mail.gate import Gate
from voice_agent.dialogue.tasks.mail.requests import COMMANDS
from voice_agent.files import SHIPPED
from voice_agent.understanding.remarks import SOCIAL

SAMPLE = SHIPPED / "agents" / "mail-sample"


@cache
def guarded_manager():
    manager = load_agent("mail").manager
    return StackManager(manager.desk, manager.space, Gate(guarded=True))


class Call:
    """`acts` holds all that was said since the caller's last turn."""

    def __init__(self, *strategies, mailbox=SAMPLE, gate=None, failing=()):
        self.strategies, self.failing, self.choices, self.tasks = strategies, failing, [], []
        self.outside, self.manager = MailErrands(LocalMailbox(mailbox), gate), guarded_manager()
        context = CallContext("1", datetime(2026, 12, 17, 12, tzinfo=UTC), remote=gate is not None)
        self._follow(self.manager.start(context, self._choose))

    def say(self, command=None, *, answer=None, confidence=1.0, **slots):
        guesses = {slot: Guess(value, confidence) for slot, value in slots.items()}
        return self.give(Heard(slots=guesses, command=command, answer=answer, confidence=confidence))

    def give(self, given):
        self._follow(self.manager.respond(self.move.state, given, self._choose))
        return self

    def _follow(self, move):
        self.acts = list(move.acts)
        while move.errand:
            self.tasks.append(move.errand.name)
            outcome = (
                Outcome(False) if move.errand.name in self.failing else self.outside.perform(move.errand)
            )
            move = self.manager.respond(move.state, outcome, self._choose)
            self.acts += move.acts
        self.move, self.acts = move, [act for act in self.acts if act.kind != "one_moment"]

    def _choose(self, state, options):
        assert options == self.manager.actions(state)
        self.choices.append(state)
        return next((option for option in options if option in self.strategies), options[0])

    @property
    def kinds(self):
        return [act.kind for act in self.acts]

    @property
    def tallies(self):
        return [(*(value for _, value in a.about), int(a.values[0])) for a in self.acts if a.kind == "tally"]

    @property
    def reading(self):
        return next((act.values[1] for act in self.acts if act.kind == "heading"), None)


def test_system_initiative_counts_the_mail_and_says_what_to_say():
    call = Call("SysInit")
    assert call.kinds == ["greet", "new_mail", "prompt"]
    assert call.acts[1].values == ("5", "inbox")
    assert call.say("read").kinds[-1] == "prompt"


def test_an_ordinal_counts_in_the_order_said_and_the_oldest_goes_by_date(tmp_path):
    oldest_first = [("Kim", "Taxes"), ("Ann", "Party"), ("Bob", "Hello"), ("Kim", "Lunch")]
    messages = [message(sender, subject, number=n) for n, (sender, subject) in enumerate(oldest_first)]
    call = Call(mailbox=write_mbox(tmp_path / "mail", messages))
    said = [subject for _, _, subject, _ in call.say("by_both").tallies]
    assert said == ["Lunch", "Taxes", "Hello", "Party"]
    assert [call.say(ordinal).reading for ordinal in ("first", "second", "third", "fourth")] == said
    assert [call.say(word).reading for word in ("last", "oldest", "latest")] == ["Party", "Taxes", "Lunch"]


def test_mixed_initiative_leaves_it_to_the_caller():
    call = Call("MixInit")
    assert call.kinds == ["greet", "got_mail"]
    assert "prompt" not in call.say("read").kinds


def test_the_three_ways_to_summarize():
    assert Call("SummSystem").say("summarize", folder="personal").tallies == [
        ("personal folder", "Helen Morgan", 2),
        ("personal folder", "Peter Young", 1),
    ]
    assert Call("SummBoth").say("summarize", folder="personal").tallies == [
        ("personal folder", "Helen Morgan", "Plumber", 1),
        ("personal folder", "Helen Morgan", "Sunday dinner", 1),
        ("personal folder", "Peter Young", "Concert tickets", 1),
    ]
    call = Call("SummChoice").say("summarize", folder="personal")
    assert call.kinds == ["how_to_summarize"]
    assert [tally[1] for tally in call.say("by_subject").tallies] == [
        "Plumber",
        "Concert tickets",
        "Sunday dinner",
    ]


def test_the_three_ways_to_read():
    listed = [("Kim Parker", "Lunch", 1), ("Kim Parker", "Meeting today", 1)]
    first, only, choice = (
        Call("MixInit", way).say("read", sender="Kim") for way in ("ReadFirst", "ReadSummOnly", "ReadChoice")
    )
    assert first.tallies == only.tallies == choice.tallies == listed
    assert (first.reading, only.reading, choice.reading) == ("Lunch", None, None)
    assert choice.acts[-1].values == ("Lunch", "Meeting today")
    assert choice.say(subject="Meeting").reading == "Meeting today"


def test_the_policy_sees_initiative_progress_goal_and_size():
    call = Call("MixInit").say("summarize").say(sender="Noah").say("summarize").say("by_sender")
    assert call.choices == ["- 0 greet -", "M 0 summarize many", "M 1 read two", "M 2 summarize many"]


def test_what_is_new_leaves_out_what_has_been_seen():
    call = Call("SummChoice").say(folder="work").say("whats_new").say("by_subject")
    assert call.tallies == [("Contract draft", 1), ("Password rules", 1)]


def test_next_and_previous_stay_among_the_picked_messages():
    call = Call().say(sender="Noah")
    assert [call.reading, call.say("next").reading] == ["Call me tomorrow", "Job interview"]
    assert call.say("next").kinds[0] == "no_next"
    assert call.say("previous").reading == "Call me tomorrow"
    assert call.say("previous").kinds[0] == "no_previous"


def test_after_one_message_picked_by_name_next_goes_on_through_the_folder():
    assert Call().say(sender="Owen").say("next").reading == "Trip report"


def test_undo_goes_back_step_by_step_even_to_another_folder():
    call = Call().say(subject="Lunch").say(folder="work").say("read")
    assert call.say("back").acts[0].values == ("work folder",)
    assert call.say("back").acts[0].values == ("Kim Parker", "Lunch")
    assert call.say("next").reading == "Call me tomorrow"
    assert call.say("back").say("back").say("back").kinds[0] == "nothing_before"


def test_a_caller_can_stop_or_pause_a_message_and_go_on():
    call = Call("MixInit").say(subject="Trip")
    assert call.say("stop").kinds + call.say("wait").kinds == ["okay", "take_your_time"]
    assert call.say("more").kinds[0] == "quote"


def test_repeat_says_the_mail_again_and_not_the_help():
    call = Call().say(subject="Lunch")
    said = call.acts
    assert call.say("help").give(Silence()).say("repeat").acts == said


def test_silence_brings_help_that_fits_the_moment():
    call = Call("ReadSummOnly", "SummChoice")
    moments = [call.give(Silence()).acts[-1]]
    for command, slots in [("summarize", {}), ("by_sender", {}), (None, {"sender": "Kim"}), ("read", {})]:
        moments.append(call.say(command, **slots).give(Silence()).acts[-1])
    assert [(a.kind, a.slot) for a in moments] == [
        ("help", m) for m in ("top", "how", "summary", "list", "message")
    ]


def test_a_caller_who_is_not_understood_is_offered_the_keys_and_at_last_let_go():
    call = Call().say().say().say()
    assert call.acts[-1].slot == "keys"
    assert call.give(Keys("1")).reading == "Lunch"
    assert [call.give(Silence()).move.final for _ in range(4)] == [False] * 3 + [True]


def test_undo_after_a_search_leads_back_to_the_folder_that_was_left():
    call = Call("MixInit").say(subject="Lunch").say(subject="dessert")
    assert (call.acts[0].values, call.reading) == (("personal folder",), "Sunday dinner")
    assert call.say("back").acts[0].values == ("Kim Parker", "Lunch")


def test_a_long_session_is_not_cut_off():
    call = Call()
    assert [call.say(subject="Lunch").reading for _ in range(150)] == ["Lunch"] * 150


def test_remarks_about_the_call_keep_the_place_in_the_mail():
    call = Call("MixInit").say(subject="Lunch")
    said = call.acts
    assert call.say("hello").kinds + call.say("robot").kinds == ["still_here", "robot"]
    assert call.say("slower").acts[1:] == said
    assert call.move.slow and call.move.private


def test_what_was_barely_heard_is_not_acted_on():
    assert Call().say("goodbye", confidence=0.6).kinds[0] == "no_match"
    assert Call().say(sender="Kim", confidence=0.1).kinds[0] == "no_match"


def test_a_long_message_comes_in_parts():
    call = Call("MixInit").say(subject="Trip")
    assert call.kinds == ["heading", "it_says", "quote", "goes_on"]
    while call.kinds[-1] == "goes_on":
        call.say("more")
    assert "4:15 pm" in call.acts[-1].values[0]
    assert call.say("more").kinds == ["nothing_more"]


def test_the_time_of_sending_is_told_from_today():
    call = Call().say(subject="Lunch").say("when")
    assert (call.acts[0].slot, call.acts[0].values[1]) == ("yesterday", "11:22 AM")


@pytest.fixture(scope="module")
def crowded(tmp_path_factory):
    messages = [message(f"Sender {n % 40}", f"Topic {n}", f"Text {n}.", n) for n in range(700)]
    return write_mbox(tmp_path_factory.mktemp("mail") / "inbox", messages)


@pytest.mark.parametrize("by", ["by_sender", "by_subject", "by_both"])
def test_a_summary_of_hundreds_is_short_adds_up_and_goes_on_when_asked(crowded, by):
    call = Call(mailbox=crowded).say(by)
    first = call.tallies
    assert len(first) == 5
    assert sum(tally[-1] for tally in first) + int(call.acts[-1].values[0]) == 700
    assert not {tally[1:] for tally in first} & set(call.say("more").tallies)


def test_an_old_subject_is_listened_for_once_it_has_been_said(crowded):
    call = Call("ReadChoice", mailbox=crowded)
    assert "Topic 527" not in dict(call.move.listening.values)["subject"]
    assert "Topic 527" in dict(call.say(sender="Sender 7").move.listening.values)["subject"]
    assert call.say(subject="Topic 527").acts[2].values == ("Text 527.",)


def test_a_question_about_a_message_waits_for_its_text(crowded):
    call = Call("MixInit", mailbox=crowded).say("number", subject="Topic 527")
    assert (call.tasks[-1], call.acts[-1].values) == (FETCH_BODIES, ("Text 527.",))


def test_a_message_that_cannot_be_fetched_is_passed_over(crowded):
    call = Call("MixInit", mailbox=crowded, failing={FETCH_BODIES}).say("last")
    assert call.kinds == ["cannot_open"]
    call.failing = ()
    assert call.say("previous").reading == "Topic 1"


def test_an_empty_mailbox_says_so_whatever_is_asked(tmp_path):
    call = Call("MixInit", mailbox=write_mbox(tmp_path / "inbox", []))
    for command in ("read", "summarize", "next", "whats_new", "last", "by_both"):
        assert [(act.kind, act.slot) for act in call.say(command).acts] == [("new_mail", "empty")]


@pytest.fixture
def gate(tmp_path):
    return PinGate("482915", tmp_path / "lockout.json")


@pytest.mark.parametrize("pin", [Keys("482915"), Heard(slots={"pin": Guess("482915", 0.9)})])
def test_a_remote_caller_hears_nothing_and_nothing_is_read_before_the_pin(gate, pin):
    call = Call(gate=gate).say("read", sender="Kim").say("back").give(Outcome(True))
    call.say("cancel").say("start_over").say("wrong_task").give(Keys("*"))
    call.say(pin="9999", confidence=0.3).give(Keys("1111"))
    assert (call.tasks, call.kinds, call.move.listening.values) == ([CHECK_PIN], ["wrong_pin", "ask_pin"], ())
    assert "new_mail" in call.give(pin).kinds


def test_wrong_pins_end_the_call_and_then_lock_out_the_next(gate):
    assert Call(gate=gate).give(Keys("1111")).give(Keys("2222")).give(Keys("3333")).move.final
    assert Call(gate=gate).give(Keys("4444")).give(Keys("5555")).kinds == ["locked_out"]
    assert Call(gate=gate).give(Keys("482915")).kinds == ["locked_out"]


SLOTS = {
    "sender": ["Kim", "Morgan", "Noah or Zed"],
    "subject": ["Trip", "Lunch", "roof"],
    "folder": ["work", "inbox", "nowhere"],
}
INPUTS = st.one_of(
    st.builds(Silence),
    st.builds(Keys, st.sampled_from("0123456789*")),
    st.builds(
        Heard,
        command=st.sampled_from(
            [None, *COMMANDS, "back", "repeat", "help", "start_over", "cancel", "wait", "operator", *SOCIAL]
        ),
        answer=st.sampled_from([None, None, "yes", "no"]),
        slots=st.fixed_dictionaries(
            {},
            optional={slot: st.builds(Guess, st.sampled_from(v), st.just(1.0)) for slot, v in SLOTS.items()},
        ),
    ),
)
STRATEGIES = st.sets(st.sampled_from(["MixInit", "SummBoth", "SummChoice", "ReadSummOnly", "ReadChoice"]))


@given(STRATEGIES, st.lists(INPUTS, max_size=20))
def test_every_turn_is_answered_and_mail_is_only_ever_in_private_moves(strategies, inputs):
    call = Call(*strategies)
    for given_ in inputs:
        if not call.move.final:
            assert call.give(given_).acts
            assert call.move.private or not any(act.values or act.about for act in call.acts)
