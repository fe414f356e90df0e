"""Changing what a real node serves, while it has a call."""

import contextlib
import json
import random
from collections import Counter

import pytest

from benchmarks.nodes import until
from tests.service.stand_ins import Asterisk
from voice_agent.agent.load import load_agent
from voice_agent.errors import InputError
from voice_agent.service.deployment import Deployment
from voice_agent.store.calls import Store


def greeting_policy(action):
    return {"format": 1, "agent": "njfun", "space": "paper", "q": {"0 1 0 0 0 0 0": {action: 1}}}


def new_call(node):
    with contextlib.closing(Asterisk(node)) as peer:
        call = peer.follow()
        return call.log[0], call.turn(0)


def test_a_swap_reaches_new_calls_and_a_bad_one_changes_nothing(node, cli, tmp_path, stack):
    before = node.http.get("/api/rollout").json()
    ongoing = stack.enter_context(contextlib.closing(Asterisk(node)))
    call = ongoing.follow()

    name = node.http.post("/api/policies?name=direct", json=greeting_policy("GreetS")).json()["name"]
    assert node.http.post("/api/swap", json={"policies": {name: 1}}).json()["policies"] == {name: 1}
    (tmp_path / "bad.json").write_text(json.dumps(greeting_policy("Shout")))
    assert "Shout" in cli("swap", "--policy", tmp_path / "bad.json", "--data", node.data, code=2).stderr
    for path, body in [
        ("policies", greeting_policy("Shout")),
        ("policies", greeting_policy("GreetS") | {"agent": "coffee"}),
        ("rankers", {"rules": "none"}),
        ("swap", {"policies": {"unknown@0": 1}}),
        ("swap", {"policies": {name: -1}}),
    ]:
        assert node.http.post(f"/api/{path}", json=body).status_code == 400
    for text in ('{"ranker": "\\ud800"}', '{"ranker": ', "[" * 5000):
        assert "not valid JSON" in node.http.post("/api/swap", content=text).json()["error"]
    started, greeting = new_call(node)
    assert (started.policy, greeting.choices[0].action) == (name, "GreetS")

    [swap] = cli("swap", "--ranker", "terse", "--data", node.data, "--json").lines
    until(lambda: node.http.get("/api/rollout").json()["ranker"] == swap["ranker"])
    assert (new_call(node)[0].ranker, swap["policies"]) == (swap["ranker"], {name: 1})

    cli("rollback", "--data", node.data)
    assert node.http.post("/api/rollback").json() == before
    assert call.log[0].policy in before["policies"] and not ongoing.closed.is_set()


def test_a_changed_table_is_picked_up_and_a_broken_one_is_reported(node):
    table = node.data.parent / "njfun.csv"
    rows = table.read_text()
    try:
        table.write_text("nothing,useful\n")
        until(lambda: node.http.get("/healthz").json() == {"status": "degraded", "failing": ["agent"]})
        assert "njfun.csv" in node.http.get("/api/rollout").json()["problems"]["agent"]
        assert new_call(node)[1].say
        table.write_text(rows + "Mill Hill Museum,museum,Pemberton,afternoon\n")
        until(lambda: node.http.get("/healthz").json()["status"] == "ok")
        with contextlib.closing(Asterisk(node)) as peer:
            call = peer.follow()
            call.turn(0)
            peer.say("A museum in Pemberton in the afternoon.")
            assert call.turn(1).belief["location"] == "Pemberton"
    finally:
        table.write_text(rows)


def test_calls_are_split_by_weight_and_a_restart_keeps_the_split(cli, tmp_path):
    cli("swap", "--policy", "default=75", "--policy", "explore=25", "--data", tmp_path)
    with Store(tmp_path) as store:
        deployment, rng = Deployment(store, load_agent()), random.Random(0)
        deployment.start(policy=False, ranker=False)
        picks = Counter(deployment.pick(rng).policy_name.split("@")[0] for _ in range(2000))
        assert picks == {"default": pytest.approx(1500, abs=60), "explore": pytest.approx(500, abs=60)}

        deployment = Deployment(store, asked := load_agent(policy="mixed"))
        deployment.start(policy=True, ranker=False)
        assert deployment.summary()["policies"] == {asked.policy_name: 1}

        deployment.swap({deployment.save_policy(asked.with_policy("explore")): 1})
        restarted = Deployment(store, asked)
        restarted.start(policy=True, ranker=False)
        assert restarted.summary() == deployment.summary()


def test_a_rollback_to_a_policy_that_no_longer_fits_changes_nothing(tmp_path):
    with Store(tmp_path) as store:
        deployment = Deployment(store, agent := load_agent())
        deployment.rollouts.save("policy", "old@0", json.dumps(greeting_policy("Shout")))
        deployment.rollouts.publish({"old@0": 1})
        deployment.swap({agent.policy_name: 1})
        with pytest.raises(InputError, match="Shout"):
            deployment.roll_back()
        assert deployment.rollouts.current().policies == {agent.policy_name: 1}
