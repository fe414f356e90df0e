import json
import socket
from dataclasses import replace

import pytest

from tests.learning.calls import GREETING, agent, bare_calls, call, write
from voice_agent.call.conversation import Conversation
from voice_agent.call.parallel import Workers
from voice_agent.channels.text import TextCall
from voice_agent.errors import InputError
from voice_agent.evaluation.selection import without_repeats
from voice_agent.evaluation.stored_calls import stored_episodes
from voice_agent.evaluation.tabulating import gather
from voice_agent.events import Choice, Turn
from voice_agent.learning.policy import strategies
from voice_agent.learning.policy.training import train, write_policy
from voice_agent.simulation.batch import Setup, simulate_batches
from voice_agent.simulation.conditions import CONDITIONS
from voice_agent.simulation.episodes import episode, read_episodes
from voice_agent.store.calls import Store


def test_simulate_train_evaluate_and_talk(cli, tmp_path):
    old, new, policy = tmp_path / "old.jsonl", tmp_path / "new.jsonl", tmp_path / "policy.json"
    line = "--conditions", "confusions"  # Here confirming pays well, so the two arms differ clearly.
    cli("simulate", "--space", "paper", "--explore", 1, "--calls", 6000, "--seed", 1, "--out", old, *line)
    report = cli("train", "policy", old, "--out", policy).stdout
    assert (
        "is better than choosing at random, as these calls did: the gain is" in report
        and "was: choose at random" in report
    )
    cli("simulate", "--policy", policy, "--calls", 1000, "--seed", 2, "--out", new, *line)
    done = cli("evaluate", old, new, "--policy", policy, "--json")
    estimate, measures, _, by_caller = done.lines
    assert "6,000 of 7,000 calls trained" in done.stderr and estimate["estimate"]["calls"] == 1000
    before, after = measures["rows"]["strong_completion"]
    assert after["mean"]["low"] > before["mean"]["high"] and after["p"] < 0.001
    assert set(by_caller["rows"]) == {"novice", "expert"}
    assert cli("talk", "--text", "--json", "--policy", policy).lines[0]["choices"][0]["state"] == GREETING


def test_stored_calls_train_a_policy_with_outcomes_that_came_later(cli, tmp_path):
    log, data = tmp_path / "calls.jsonl", ("--data", tmp_path / "data")
    cli("simulate", "--policy", "explore", "--calls", 40, "--seed", 1, "--store", "--out", log, *data)
    rows = [f"{c['id']},{c['steps'][0]['action'] == 'GreetS'}" for c in read_episodes(log, print)]
    (tmp_path / "outcomes.csv").write_text("\n".join(["id,outcome", *rows]))
    cli("train", "policy", "--outcomes", tmp_path / "outcomes.csv", "--out", tmp_path / "p.json", *data)
    policy = json.loads((tmp_path / "p.json").read_text())
    assert (
        policy["reward"] == "outcome"
        and max(policy["q"][GREETING].items(), key=lambda a: a[1])[0] == "GreetS"
    )
    assert "40 calls" in cli("evaluate", *data).stdout


def test_simulated_calls_are_not_learned_from_once_real_callers_have_phoned(tmp_path):
    def held(store, channel):
        events = []
        conversation = Conversation(agent(), seed=1, channel=channel, emit=events.append)
        TextCall(conversation).greet()
        conversation.end("hang-up")
        store.add(events)
        return events[0].id

    with Store(str(tmp_path)) as store:
        trials = [held(store, "simulator"), held(store, "text")]
        assert {each["id"] for each in stored_episodes(store, "njfun")} == set(trials)
        real = held(store, "sip")
        warnings = []
        assert {each["id"] for each in stored_episodes(store, "njfun", warn=warnings.append)} == {
            trials[1],
            real,
        }
        assert "1 simulated calls were left out" in warnings[0]


def test_stored_calls_are_compared_with_the_policy_in_use_and_not_with_what_made_them(cli, tmp_path):
    data, out = ("--data", tmp_path / "data"), ("--out", tmp_path / "p.json", "--json")
    cli("simulate", "--store", "--space", "paper", "--explore", 1, "--calls", 30, "--seed", 1, *data)
    report = cli("train", "policy", *data, *out).lines[0]["report"]
    assert report["running"] == agent("default").policy_name and report["estimate"]["gain"] is None
    report = cli("train", "policy", "--against", "mixed", *data, *out).lines[0]["report"]
    assert report["running"] == agent("mixed").policy_name and report["estimate"]["gain"]


def test_a_step_that_a_real_call_had_no_choice_in_is_not_taken_for_one():
    forced = Choice("1 5 0 1 0 0 0", "ExpConf", 1.0, {"ExpConf": 0.5})
    assert "NoConf" in agent("default").manager.actions(forced.state)
    events = []
    TextCall(Conversation(agent("default"), seed=1, emit=events.append)).greet()
    events = [replace(e, choices=(forced,)) if isinstance(e, Turn) else e for e in events]
    log = gather([episode(events)], "calls")
    assert len(log.decision) == 1 and not log.choices(agent("default").manager, "njfun").decisions


def test_a_refusal_leaves_the_old_policy_file_alone(cli, tmp_path):
    (tmp_path / "empty.jsonl").write_text("\n")
    (tmp_path / "p.json").write_text("old")
    done = cli("train", "policy", tmp_path / "empty.jsonl", "--out", tmp_path / "p.json", code=2)
    assert (
        "empty.jsonl: there are no logged calls" in done.stderr and (tmp_path / "p.json").read_text() == "old"
    )


@pytest.mark.parametrize(
    ("change", "options", "message"),
    [
        ({"agent": "coffee"}, {}, "calls of the agent coffee, not njfun"),
        ({"space": "paper"}, {"space": "full"}, "in the paper space, not full"),
        ({}, {"space": "full"}, "cannot exist in njfun, space full"),
        ({}, {"reward": "joy"}, 'no call has the measure "joy"; the calls have strong_completion, turns'),
        ({"measures": {}}, {}, "name a measure with --reward"),
        ({"measures": {"strong_completion": 1}}, {}, "is constant"),
        ({"steps": []}, {}, "no call has a step with a choice"),
        (call((GREETING, "Shout"), strong_completion=1), {}, 'has no action "Shout"'),
        ({}, {"method": "magic"}, "advantage, value-iteration"),
    ],
)
def test_calls_that_cannot_train_a_policy_get_a_clear_message(change, options, message):
    with pytest.raises(InputError, match=message):
        train([each | change for each in bare_calls(20, 1)], agent(), **options)


def test_a_damaged_last_line_is_left_out_and_any_other_is_refused(tmp_path):
    path, warnings = write(tmp_path / "calls.jsonl", bare_calls(3, 1)), []
    whole = path.read_text()
    path.write_text(whole + whole[:40])
    assert (
        len(list(read_episodes(path, warnings.append))) == 3
        and "line 4: the last line is damaged" in warnings[0]
    )
    path.write_text(whole + whole[:40] + "\n" + whole)
    with pytest.raises(InputError, match="line 4: Invalid JSON"):
        list(read_episodes(path, print))
    path.write_text(whole.replace("0.5", "0", 1))
    with pytest.raises(InputError, match=r"line 1: steps\.0\.probability"):
        list(read_episodes(path, print))


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_log_saved_on_windows_reads_the_same(tmp_path, encoding):
    path = write(tmp_path / "calls.jsonl", calls := bare_calls(3, 1))
    path.write_bytes(path.read_text().replace("\n", "\r\n\r\n").encode(encoding))
    assert list(read_episodes(path, print)) == calls


def test_a_call_that_is_given_twice_counts_once():
    calls = [each | {"id": number} for number, each in enumerate(bare_calls(30, 1))]
    assert len(without_repeats(gather(calls + calls[:10], "calls"), print)) == 30


def test_a_written_policy_loads_as_it_was_learned(tmp_path):
    policy, _ = train(bare_calls(100, 1), agent())
    write_policy(tmp_path / "p.json", policy)
    assert agent().with_policy(tmp_path / "p.json").policy.model_dump() == policy.model_dump()
    assert [path.name for path in tmp_path.iterdir()] == ["p.json"]


def test_the_shipped_strategies_are_those_in_the_code():
    made = {name: strategies.fixed(agent(), name) for name in strategies.FIXED}
    made |= {"explore": strategies.exploratory(agent()), "hand-written": strategies.hand_written(agent())}
    assert {name: agent(name).policy.q for name in made} == {name: policy.q for name, policy in made.items()}


def test_one_process_several_and_a_real_cluster_give_the_same_calls():
    distributed = pytest.importorskip("distributed")

    def log(workers, seed=7):
        batches = simulate_batches(agent("default"), Setup(CONDITIONS["hard"], 0.3), 2100, seed, workers)
        return b"".join(lines for lines, _ in batches)

    alone = log(Workers(jobs=1))
    assert alone.count(b"\n") == 2100 and alone == log(Workers(jobs=2)) != log(Workers(jobs=1), seed=8)
    with distributed.LocalCluster(
        n_workers=2, threads_per_worker=1, dashboard_address=None, host="127.0.0.1"
    ) as cluster:
        assert log(Workers(cluster=cluster.scheduler_address)) == alone


def test_a_cluster_that_is_not_there_gets_one_message(cli):
    pytest.importorskip("distributed")
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        for address in (f"tcp://127.0.0.1:{unused.getsockname()[1]}", "tcp://127.0.0.1:port"):
            assert "no Dask scheduler answers" in cli("simulate", "--cluster", address, code=2).stderr
