import doctest
import json

from voice_agent import api


def test_turns_of_one_call_share_a_belief_and_others_stand_alone(cli, tmp_path):
    turns = [
        {"call": 7, "text": "something Italian in the north"},
        {"call": "7", "asked": ["price"], "confirming": {"food": "thai"}, "text": "yes, any price", "x": 1},
        {"text": "blah blah"},
    ]
    (tmp_path / "turns.jsonl").write_text("\n".join(map(json.dumps, turns)))
    lines = cli("understand", "--agent", "restaurants", "--turns", tmp_path / "turns.jsonl", "--json").lines
    assert lines[1]["answer"] == "yes" and lines[1]["slots"]["price"]["value"] == "any"
    assert lines[1]["belief"] == {"food": "thai", "area": "north", "price": "any"}
    assert (lines[2]["answer"], lines[2]["slots"], lines[2]["belief"]) == (None, {}, {})


def test_a_slot_that_the_agent_lacks_is_named(cli):
    assert "has no slot colour" in cli("understand", "--ask", "colour", "--text", "red", code=2).stderr


def test_the_api_example_runs():
    assert doctest.testmod(api) == (0, 2)


def test_the_api_hears_and_speaks():
    call = api.Call(api.load_agent("njfun"))
    turn = call.hear(api.load_voice("piper", "en_US-john-medium").speak("I would like to visit a museum."))
    assert turn.belief == {"activity": "museum"}
    assert len(call.speak(turn)) > api.RATE / 2
