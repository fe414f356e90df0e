"""Nodes of their own, to which bad things happen."""

import contextlib
import os
import resource
import signal
import socket
import time
from datetime import date
from pathlib import Path

import psutil
import pytest
import soundfile

from benchmarks.nodes import HOST, ROOT, Node, free_port, until
from tests.service.calls import REQUEST, TASK, Followed
from tests.service.sip_peers import Baresip, ask_options, kamailio, sipp
from tests.service.stand_ins import Asterisk
from tests.store.logs import files_with
from tests.store.postgres import Postgres
from voice_agent.acts import Listening
from voice_agent.agent.load import load_agent
from voice_agent.audio.files import read_audio
from voice_agent.call.single_turns import hear
from voice_agent.events import HIDDEN
from voice_agent.hearing.recognizer import load_recognizer
from voice_agent.models import cache_folder
from voice_agent.speaking.load import load_voice
from voice_agent.store.calls import Store
from voice_agent.store.schema import calls

BANK = """
name = "bank"
read_back = true
[slots.card]
type = "digits"
length = 6
secret = true
"""


@pytest.fixture
def dial(stack):
    return lambda node: stack.enter_context(contextlib.closing(Asterisk(node)))


def failing(node):
    return node.http.get("/healthz").json()["failing"]


def test_calls_outlast_a_full_disk_and_a_dead_helper_and_kill_9_loses_no_turn(tmp_path, dial):
    with Node(tmp_path, "--record") as node:
        process, unlimited = psutil.Process(node.process.pid), resource.RLIM_INFINITY
        process.rlimit(resource.RLIMIT_FSIZE, (0, unlimited))  # From now on, no write to a file succeeds.
        peer = dial(node)
        peer.wait_for_speech()
        until(lambda: {"store", "recording"} <= set(failing(node)))
        assert node.metric("failing", part="store") == 1
        until(
            lambda: any("cannot be stored" in line["event"] for line in node.log if line["level"] == "error")
        )

        process.rlimit(resource.RLIMIT_FSIZE, (unlimited, unlimited))
        call = peer.follow()
        for helper in process.children():
            if "spawn_main" in " ".join(helper.cmdline()):
                helper.kill()
        assert "recorded" in [act.kind for act in call.turn(0).acts]
        peer.say(REQUEST)
        assert call.turn(1).belief == TASK
        logged, helpers = call.log, process.children()
        node.store.close()
        node.kill()

    until(lambda: not any(each.is_running() and each.status() != "zombie" for each in helpers))
    with Store(tmp_path) as store:
        assert store.events(call.id)[: len(logged)] == logged


def test_a_secret_reaches_no_file_and_strangers_are_not_answered(tmp_path, dial):
    (tmp_path / "bank.toml").write_text(BANK)
    own_cache = tmp_path / "cache"
    own_cache.mkdir()
    for models in set(cache_folder().iterdir()) - {cache_folder() / "prompts"}:
        (own_cache / models.name).symlink_to(models)
    options = "--agent", tmp_path / "bank.toml", "--record", "--allow", HOST
    with Node(tmp_path / "data", *options, env={"VOICE_AGENT_CACHE": str(own_cache)}) as node:
        assert (ask_options(node.sip_port, "127.0.0.2"), until(lambda: ask_options(node.sip_port))) == (
            None,
            200,
        )
        address = HOST, node.audiosocket_port
        with (
            socket.create_connection(address, 30, ("127.0.0.2", 0)) as stranger,
            contextlib.suppress(ConnectionError),
        ):
            stranger.sendall(b"\x01\x00\x10" + bytes(16))
            assert stranger.recv(1) == b""

        spoken, keyed = dial(node), dial(node)
        followed = [spoken.follow(), keyed.follow()]
        spoken.wait_for_speech()
        spoken.say("Eight three five, nine two seven.")
        keyed.press("835927")
        turns = [call.turn(1) for call in followed]
        assert [turn.belief for turn in turns] == [{"card": HIDDEN}] * 2
        time.sleep(2)
        os.kill(node.process.pid, signal.SIGTERM)
        until(lambda: node.http.get("/healthz").status_code == 503)
        os.kill(node.process.pid, signal.SIGTERM)
        assert node.process.wait(60) == 0
        assert [call.reason() for call in followed] == ["limit"] * 2

    (tmp_path / "data" / "output.txt").write_text("".join(node.lines))
    for form in ("835927", "8 3 5", "8, 3, 5", "eight three", "nine two"):
        assert files_with(form, tmp_path / "data", own_cache / "prompts") == []
    # Recordings and cached prompts are sound, so they are searched by ear.
    ear, bank = load_recognizer(), load_agent(tmp_path / "bank.toml")

    def tells_it(sound):
        return "835927" in str(hear(ear, bank, sound, Listening(("card",)), date.today()).slots)

    prompts = [read_audio(path) for path in (own_cache / "prompts").iterdir()]
    assert tells_it(load_voice().speak("Did you say 8 3 5, 9 2 7?"))
    assert prompts and not any(map(tells_it, prompts))
    for call, turn in zip(followed, turns, strict=True):
        path = tmp_path / "data" / "recordings" / call.id / "audio.flac"
        caller, agent = soundfile.read(path, dtype="float32")[0].T
        assert not caller.any() and agent.any() and not tells_it(agent[turn.sample :].copy())


def test_a_node_registers_once_the_pbx_is_up_and_sigterm_lets_its_call_finish(program, tmp_path, stack):
    pbx, config = free_port(), Path(__file__).with_name("registrar.cfg")
    options = "--register", f"sip:100@{HOST}:{pbx}", "--allow", "127.0.0.2"
    with Node(tmp_path / "data", *options, env={"VOICE_AGENT_SIP_PASSWORD": "s3cret"}) as node:
        with kamailio(program, tmp_path, config, pbx, PASSWORD="another"):
            until(lambda: any("REGISTER failed" in line["event"] for line in node.log))
            assert failing(node) == ["registration"]
        stack.enter_context(kamailio(program, tmp_path, config, pbx, PASSWORD="s3cret"))
        until(lambda: not failing(node))

        phone = stack.enter_context(Baresip(program, tmp_path))
        phone.dial(pbx, "100")
        call = Followed(node.store, phone.number)
        call.turn(0)
        for each in [node.process.pid, *(child.pid for child in psutil.Process(node.process.pid).children())]:
            os.kill(each, signal.SIGTERM)
        until(lambda: node.http.get("/healthz").status_code == 503)
        assert until(lambda: ask_options(node.sip_port)) == 503
        phone.say("Goodbye.")
        phone.event("CALL_CLOSED")
        assert call.reason() == "finished"
        assert node.process.wait(60) == 0
        assert "s3cret" not in "".join(node.lines)


def test_two_nodes_behind_kamailio_share_postgresql_and_one_may_die(program, cli, tmp_path, stack, dial):
    postgres = stack.enter_context(Postgres())
    url, proxy = postgres.new_database(), free_port()
    nodes = [Node(url, "--max-call-seconds", 20, env={"XDG_DATA_HOME": str(tmp_path)}) for _ in range(2)]
    stack.callback(nodes[1].kill)
    first, second = map(stack.enter_context, nodes)
    (tmp_path / "nodes").write_text("".join(f"1 sip:{HOST}:{node.sip_port}\n" for node in nodes))
    stack.enter_context(
        kamailio(program, tmp_path, ROOT / "deploy" / "kamailio.cfg", proxy, NODES=tmp_path / "nodes")
    )

    [swap] = cli("swap", "--policy", "mixed", "--data", url, "--json").lines
    for node in nodes:
        until(lambda node=node: node.http.get("/api/rollout").json()["policies"] == swap["policies"])
    sipp(program, tmp_path, "routed.xml", proxy, "-m", 4)
    until(lambda: sum(node.metric("calls_total", reason="hang-up") for node in nodes) == 4)
    assert all(node.metric("calls_total") for node in nodes)
    until(lambda: len(first.store.find(calls.c.reason == "hang-up")) == 4)

    first.kill()
    before = second.metric("calls_total")
    sipp(program, tmp_path, "routed.xml", proxy, "-m", 4)
    until(lambda: second.metric("calls_total") == before + 4)

    postgres.crash()
    dial(second).wait_for_speech()
    until(lambda: "store" in failing(second))
    postgres.start()
    until(lambda: not failing(second))
    assert [row.policy for row in second.store.find()] == [*swap["policies"]] * 9
