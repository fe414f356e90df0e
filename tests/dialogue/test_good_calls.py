"""Calls that went well in version 0.1.0 go the same way now."""

import json
from datetime import datetime
from pathlib import Path

import pytest

from tests.dialogue.calls import shipped
from voice_agent.api import Call

CALLS = [json.loads(line) for line in Path(__file__).with_name("good_calls.jsonl").read_text().splitlines()]
RELEASED_PAPER = Path(__file__).parents[1] / "released" / "0.1.0" / "paper.json"
"""The shipped one has since been learned on other confidence bins, and confirms less."""


@pytest.mark.parametrize(
    "kept", CALLS, ids=[f"{c['agent']} {c['policy']} {c['turns'][0]['caller']}" for c in CALLS]
)
def test_a_good_call_goes_as_it_did(kept):
    policy = RELEASED_PAPER if kept["policy"] == "paper" else kept["policy"]
    call = Call(shipped(kept["agent"], policy=policy), seed=1, time=datetime(2027, 3, 1, 10))
    for then in kept["turns"]:
        now = call.say(then["caller"])
        assert (now.belief, now.query) == (then["belief"], then.get("query"))
        assert call.conversation.replies[-1].move.acts[-1].kind == then["ends_with"]
        if "choices" in then:
            assert [f"{choice.state} {choice.action}" for choice in now.choices] == then["choices"]
