from collections import Counter

from pytest import approx

from tests.dialogue.calls import Call, heard, shipped
from voice_agent.call.conversation import Conversation
from voice_agent.channels.text import TextCall
from voice_agent.dialogue.policy import Policy
from voice_agent.learning.policy.experiment import training_calls
from voice_agent.simulation.conditions import CONDITIONS

TASK = "I'd like to find um winetasting in Lambertville in the morning"


def test_njfun_has_the_42_choice_states_of_the_paper():
    states = shipped("njfun", space="paper").manager.choice_states()
    assert len(states) == 42
    assert {len(actions) for actions in states.values()} == {2}
    assert set(states["1 2 0 0 0 0 1"]) == {"Ask2S", "Ask2U"}
    assert set(states["1 1 4 0 1 0 0"]) == {"ReAsk1S", "ReAsk1M"}


def test_the_papers_example_takes_the_papers_steps():
    call = Call(space="paper", prefer="GreetU ExpConf2 ExpConf3 NoConf").say(TASK, "yes", "yes")
    assert call.steps == [
        ("0 1 0 0 0 0 0", "GreetU"),
        ("1 1 2 1 0 0 0", "NoConf"),
        ("1 2 2 1 0 0 1", "ExpConf2"),
        ("1 3 2 1 0 0 1", "ExpConf3"),
        ("1 4 0 0 0 0 0", "Tell"),
    ]
    assert call.last.query == {"activity": "winery", "location": "Lambertville", "time": "morning"}
    assert call.question == "ask_feedback"
    assert call.say("good").last.final
    assert call.events[-1].measures["feedback"] == 1


def test_a_value_after_a_no_match_shows_its_grammar_and_no_tries():
    call = Call(space="paper", prefer="GreetS ReAsk1S").say("blah", heard(0.7, activity="zoo"))
    assert [state for state, _ in call.steps] == ["0 1 0 0 0 0 0", "1 1 0 0 1 0 0", "1 1 1 1 0 1 0"]


def test_an_attribute_is_asked_for_twice_and_then_left_open():
    call = Call(space="paper", prefer="GreetU ExpConf1 ReAsk1M").say(heard(0.1, activity="zoo"), "no", "")
    assert [state for state, _ in call.steps[1:]] == ["1 1 0 1 0 0 0", "1 1 4 0 1 0 0", "1 2 0 0 0 0 0"]


def test_a_volunteered_value_that_is_denied_has_used_no_try():
    call = Call(space="paper", prefer="GreetU ExpConf2 NoConf")
    said = heard(0.95, activity="zoo")
    said.slots |= heard(0.1, location="Newark").slots
    assert [state for state, _ in call.say(said, "no").steps[2:]] == ["1 2 0 1 0 0 1", "1 2 4 0 0 0 1"]


def test_a_confirmation_is_put_once_and_the_keypad_is_never_offered():
    call = Call(space="paper", prefer="GreetU ExpConf1 ExpConf2 ExpConf3").say(TASK, "", "blah", "blah")
    assert [action for _, action in call.steps] == ["GreetU", "ExpConf1", "ExpConf2", "ExpConf3", "Tell"]
    assert call.last.query == {"activity": "winery", "location": "Lambertville", "time": "morning"}
    assert not shipped("njfun", space="paper").manager.desk.keypad


def test_a_policy_may_name_a_confirmed_state():
    q = {"1 2 3 1 0 0 1": {"NoConf": 0.5}}
    agent = shipped("njfun").with_policy(Policy(format=1, agent="njfun", space="paper", q=q))
    assert agent.manager.describe("1 2 3 1 0 0 1") == "location confirmed, all well so far"


def test_help_and_repeat_are_not_steps():
    call = Call(space="paper", prefer="GreetS").say("help", "repeat")
    assert call.steps == [("0 1 0 0 0 0 0", "GreetS")]


def test_a_restrictive_grammar_hears_only_the_slot_asked_for():
    assert Call(space="paper", prefer="GreetS").say(TASK).last.belief == {"activity": "winery"}


def test_the_three_confidences_are_about_equally_common_on_the_experiments_line():
    calls = training_calls(CONDITIONS["hard"], seed="bins", calls=600)
    states = [step["state"].split() for call in calls for step in call["steps"]]
    bins = Counter(confidence for _, _, confidence, value, *_ in states if value == "1")
    assert {name: count / bins.total() for name, count in bins.items()} == approx(
        dict.fromkeys("012", 1 / 3), abs=0.06
    )


def test_a_policy_keeps_the_thresholds_that_it_was_learned_with():
    def state(thresholds):
        policy = Policy(format=1, agent="njfun", space="paper", q={}, thresholds=thresholds)
        call = TextCall(Conversation(shipped("njfun").with_policy(policy), seed=1))
        call.greet()
        return call.give(heard(0.95, activity="zoo")).choices[0].state

    assert (state((0.6, 0.9)), state(None)) == ("1 1 2 1 0 0 0", "1 1 1 1 0 0 0")
