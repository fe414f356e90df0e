from dataclasses import replace

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.dialogue.calls import Call, heard, shipped
from voice_agent.acts import Heard, Keys, Silence

PARKS = "a park in Jersey City in the afternoon"


def test_the_table_covers_the_six_tasks():
    agent = shipped("njfun")
    results = agent.manager.desk.only_task.results
    assert len(results.rows) >= 150 and len(agent.values["location"]) >= 40
    for task in [
        ("museum", "Morristown", "afternoon"),
        ("cruise", "Cape May", "evening"),
        ("historic site", "Stanhope", "morning"),
        ("winery", "Lambertville", "morning"),
        ("theater", "Florham Park", "evening"),
        ("park", "Jersey City", "afternoon"),
    ]:
        assert results.matching(tuple(zip(agent.values, task, strict=True)))


def test_results_come_three_at_a_time():
    call = Call().say(PARKS)
    first = call.subjects("option")
    assert len(first) == 3 and call.question == "offer_more"
    assert all(name in call.last.say for name in first)
    rest = call.say("yes").subjects("option")
    assert len(rest) == 2 and not set(first) & set(rest)
    assert call.question == "ask_feedback"


def test_near_matches_are_offered_when_nothing_fits():
    call = Call().say("a winery in Lambertville in the evening")
    assert call.kinds == ["found", "near", "offer_near"]
    assert call.acts[0].values == ("0",)
    assert "morning" in call.say("yes").last.say


def test_a_new_value_after_the_results_searches_again():
    call = Call().say(PARKS, "what about the morning")
    assert call.last.query == {"activity": "park", "location": "Jersey City", "time": "morning"}


def test_any_matches_every_value():
    call = Call().say("a zoo", "anywhere", "I don't mind")
    assert call.last.query == {"activity": "zoo", "location": "any", "time": "any"}
    assert len(call.subjects("option")) == 3


def test_a_correction_replaces_the_value_being_confirmed():
    call = Call(prefer="ExpConf").say("a museum in Madison", "yes")
    assert call.question == "confirm location Madison"
    assert call.say("no, Morristown").question == "confirm location Morristown"


def test_a_correction_of_another_slot_does_not_deny_the_one_being_confirmed():
    call = Call(prefer="ExpConf").say("a museum in Madison", "yes", "no, a zoo")
    assert call.last.belief == {"activity": "zoo", "location": "Madison"}


@pytest.mark.parametrize("space", ["paper", "full"])
def test_a_misheard_correction_leaves_the_good_value_when_it_is_denied(space):
    call = Call(space=space, prefer="GreetU ExpConf ExpConf1 Ask2U").say("a museum", "yes")
    assert call.say(heard(0.7, activity="zoo")).question == "confirm activity zoo"
    assert call.say("no").last.belief == {"activity": "museum"}


def test_a_faint_correction_does_not_displace_a_good_value():
    assert Call().say("a museum", heard(0.3, activity="zoo")).last.belief == {"activity": "museum"}


def test_evidence_adds_up_across_turns():
    call = Call(prefer="AskM").say(heard(0.45, activity="zoo"))
    call.say(heard(0.45, activity="zoo"), heard(0.35, activity="cruise"))
    assert call.last.belief == {"activity": "zoo"}
    assert Call(prefer="AskM").say(
        heard(0.45, activity="zoo"), heard(0.35, activity="cruise")
    ).last.belief == {"activity": "cruise"}


def test_asking_again_for_a_faint_value_says_why():
    assert Call(prefer="AskM").say(heard(0.4, activity="zoo")).kinds == ["not_sure", "request"]


def test_a_denied_value_gives_way_to_the_runner_up():
    muddled = heard(0.6, activity="zoo", others=(("cruise", 0.35),))
    assert Call(prefer="ExpConf").say(muddled, "no").question == "confirm activity cruise"


def test_a_caller_who_insists_gets_the_value_that_they_denied():
    call = Call(prefer="ExpConf").say("a zoo", "no", "a zoo")
    assert call.last.belief == {"activity": "zoo"} and call.question == "request location"


def test_a_choice_between_two_settles_the_slot():
    call = Call(prefer="Either").say(heard(0.5, activity="zoo", others=(("cruise", 0.4),)))
    assert call.question == "either activity zoo cruise"
    assert call.say("cruise").question == "request location"


def test_an_implicit_confirmation_can_be_denied():
    call = Call(prefer="ImpConf").say("a zoo")
    assert call.kinds == ["implicit", "request"]
    assert call.say("no").last.belief == {}
    assert call.question == "request activity"


def test_no_to_everything_at_once_asks_what_to_change_and_then_checks_each():
    call = Call(prefer="ConfAll").say(PARKS)
    assert call.kinds == ["confirm"] * 3
    assert call.say("no").question == "what_to_change"
    assert call.say("").question == "confirm activity park"


def test_the_keypad_takes_a_menu_choice_and_first_letters():
    call = Call(prefer="NoConf Keypad AskM").say("", "")
    assert call.question.startswith("keypad activity")
    key = call.acts[-1].values.index("museum") + 1
    assert call.say(f"[{key}]", "blah", "blah").question == "keypad_spell location 4"
    assert call.say("[6677]").last.belief == {"activity": "museum", "location": "Morristown"}


def test_uncalibrated_scores_are_always_confirmed():
    said = replace(heard(1.0, activity="zoo"), calibrated=False)
    for space in "paper", "full":
        assert Call(space=space, prefer="NoConf").say(said).question == "confirm activity zoo"


def test_yes_to_a_confirmation_that_was_cut_off_does_not_count():
    call = Call(prefer="ExpConf").say("a zoo", Heard(answer="yes", early=True))
    assert call.question == "confirm activity zoo"


def test_go_back_returns_to_the_question_before():
    call = Call().say("a zoo", "Newark", "go back")
    assert call.last.belief == {"activity": "zoo"} and call.question == "request location"
    assert call.say("go back", "go back").kinds[0] == "nothing_before"


def test_start_over_forgets_the_values():
    assert Call().say("a zoo in Newark", "start over").last.belief == {}


def test_repeat_says_the_results_again():
    call = Call().say(PARKS)
    assert call.last.say == call.say("repeat that").last.say


def test_goodbye_ends_the_call():
    assert Call().say("goodbye").last.final


def test_prompts_get_more_helpful_and_endless_silence_ends_the_call():
    call = Call(prefer="AskM").say("a zoo")
    assert "examples" not in call.kinds
    assert call.say("").kinds == ["silence", "examples", "request"]
    assert call.say("", "", "").last.final


def test_an_order_is_placed_only_after_its_read_back_is_agreed():
    call = Call("coffee").say("a large latte with some milk")
    assert set(call.kinds) == {"order"} and call.last.query is None
    assert call.say("no, small").last.query is None
    assert call.say(Heard(answer="yes", confidence=0.6)).last.query is None
    assert call.say("yes").last.query == {"drink": "latte", "size": "small", "milk": "some milk"}


def test_a_slot_can_be_changed_or_removed_by_its_name():
    call = Call("coffee").say("a large latte with some milk", "without milk")
    assert call.last.belief == {"drink": "latte", "size": "large"}
    assert call.say("no", "the size").question == "request size"


def test_travel_folds_what_it_heard_into_the_next_question():
    call = Call("travel").say("from Newark to Dallas")
    assert call.kinds == ["implicit", "implicit", "request"]


def test_one_city_is_never_both_ends_of_a_flight():
    call = Call("travel").say("from Newark", "to Newark")
    assert call.last.belief == {"origin": "Newark"} and "same_value" in call.kinds


REMARKS = [
    "yes", "no", "help", "repeat", "go back", "start over", "any", "more", "good", "blah", "compare them",
    "the second one", "phone number", "anything cheaper", "service matters most", "no milk", "the date",
    "an operator", "tomorrow", "at noon",
]  # fmt: skip
INPUTS = st.one_of(
    st.just(Silence()),
    st.sampled_from(["1", "2", "0", "*", "7", "6677", "0901", ""]).map(Keys),
    st.sampled_from(REMARKS),
    st.tuples(st.integers(0, 5), st.integers(0, 2), st.floats(0.01, 1), st.sampled_from([None, "yes", "no"])),
)


@pytest.mark.parametrize("space", ["paper", "full"])
@pytest.mark.parametrize("name", ["njfun", "coffee", "travel", "restaurants"])
@given(inputs=st.lists(INPUTS, max_size=25))
def test_whatever_is_said_and_explored_the_call_stays_coherent(name, space, inputs):
    call = Call(name, space=space, explore=1.0)
    agent = call.text.conversation.agent
    choices = [(slot, values) for slot, values in agent.values.items() if values]
    for item in inputs:
        if call.last.final:
            break
        if isinstance(item, tuple):
            slot, values = choices[item[0] % len(choices)]
            item = heard(
                item[2], item[3], ((values[item[1] - 1], (1 - item[2]) / 2),), **{slot: values[item[1]]}
            )
        asked, before = call.kinds, call.last.belief
        call.say(item)
        assert call.last.say
        assert all(choice.action in agent.manager.actions(choice.state) for choice in call.last.choices)
        if agent.spec.read_back and call.last.query:
            assert asked[-1] == "order" and call.last.query == before
        if space == "full":
            belief = call.text.conversation.replies[-1].move.state.belief
            offered = [act for act in call.acts if act.kind in ("confirm", "implicit", "either")]
            assert not any(set(act.values) & set(belief[act.slot].denied) for act in offered)


def test_yes_with_a_goodbye_places_the_order_and_a_bare_goodbye_says_that_it_did_not():
    assert Call("coffee").say("a mocha", "yes please, thank you, bye").last.query == {"drink": "mocha"}
    assert Call("coffee").say("a mocha", "goodbye").kinds == ["not_placed", "goodbye"]


def test_a_qualified_yes_places_nothing():
    call = Call("coffee").say("a latte", "yes but decaf")
    assert "not_taken" in call.kinds and call.last.query is None


def test_an_order_can_be_cancelled_and_another_begun():
    call = Call("coffee").say("a large mocha", "cancel my order")
    assert call.kinds == ["not_placed", "anything_else"]
    assert call.say("a latte", "yes").last.query == {"drink": "latte"}


def test_a_slot_can_be_changed_by_name_in_the_middle_of_the_form():
    assert (
        Call("travel").say("from Newark to Dallas", "tomorrow", "change the date").question == "request date"
    )


def test_what_is_said_back_can_be_corrected_whatever_is_asked_next():
    call = Call("travel", prefer="ImpConf AskS").say("from Newark to Dallas", "tomorrow", "no, to Boston")
    assert call.last.belief.keys() == {"origin", "destination", "date"}
    assert call.last.belief["destination"] == "Boston"


def test_no_with_the_same_value_is_a_mishearing_unless_it_is_very_clear():
    assert Call(prefer="ExpConf").say("a zoo", heard(0.7, "no", activity="zoo")).last.belief == {}
    assert Call(prefer="ExpConf").say("a zoo", "no I said zoo").question == "request location"


def test_an_open_question_in_mid_call_says_what_is_missing():
    assert "town and what time of day" in Call(prefer="NoConf AskU").say("a zoo").last.say


def test_any_leaves_out_what_was_ruled_out():
    def found(*turns):
        return int(Call().say("a park", *turns, "anywhere", "any time").acts[0].values[0])

    assert found("not Jersey City") == found() - 5
