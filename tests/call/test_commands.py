"""demo, replay and talk, as a user types them."""

import json
import os
import shutil
import signal
import subprocess
import sys
import time

import numpy as np
import pytest
import soundfile

from tests.call.phone import preferring, spoken
from tests.conftest import ROOT
from voice_agent.audio.convert import count, resample, silence
from voice_agent.audio.files import read_audio, write_audio
from voice_agent.channels.demo import GOAL
from voice_agent.events import RATE
from voice_agent.store.calls import Store

ANSWERS = ["I'd like to go wine tasting.", "Lambertville.", "In the morning."]
REQUEST = "Wine tasting in Lambertville in the morning."


@pytest.fixture(scope="module")
def policies(tmp_path_factory):
    folder = tmp_path_factory.mktemp("policies")
    for name, confirmation in ("trusting", "NoConf"), ("confirming", "ExpConf"):
        (folder / name).write_text(preferring("GreetU", confirmation).model_dump_json())
    return folder / "trusting", folder / "confirming"


@pytest.fixture(scope="module")
def turns(tmp_path_factory):
    folder = tmp_path_factory.mktemp("turns")
    for name, words in zip(["turn 2.wav", "turn 9.mp3", "turn 10.ogg"], ANSWERS, strict=True):
        write_audio(folder / name, spoken(words))
    (folder / "notes.txt").write_text("Not a turn.")
    return folder


@pytest.fixture(scope="module")
def recorded(cli, tmp_path_factory):
    folder = tmp_path_factory.mktemp("calls") / "demo"
    return folder, cli("demo", "--record", folder, "--json").lines


def dialogue(lines):
    return [(line["say"], line["belief"], line["choices"]) for line in lines]


def queries(lines):
    return [line["query"] for line in lines if "query" in line]


def test_the_demo_completes_from_audio_to_spoken_answer(recorded):
    folder, lines = recorded
    assert queries(lines) == [GOAL]
    events = map(json.loads, (folder / "events.jsonl").read_text().splitlines())
    result = next(event for event in events if event.get("query"))
    agent = read_audio(folder / "audio.flac", channel=1)
    assert np.abs(agent[result["sample"] :][: count(1)]).max() > 0.1


def test_a_recorded_call_replays_the_same_with_or_without_its_audio(cli, recorded, tmp_path):
    folder, lines = recorded
    shutil.copy(folder / "events.jsonl", tmp_path)
    again = cli("replay", folder, tmp_path, "--json", "--jobs", 2).lines
    assert dialogue(again) == 2 * dialogue(lines)
    assert not any("differs" in line or "parted" in line for line in again)


def test_a_replay_hears_the_audio_again(cli, recorded, tmp_path):
    shutil.copy(recorded[0] / "events.jsonl", tmp_path)
    both = soundfile.read(recorded[0] / "audio.flac")[0]
    soundfile.write(tmp_path / "audio.flac", 0 * both, RATE)
    shown = cli("replay", tmp_path).stdout
    assert "no match" in shown and "the original heard activity = winery" in shown


def test_audio_that_was_cut_short_is_refused_with_a_way_out(cli, recorded, tmp_path):
    shutil.copy(recorded[0] / "events.jsonl", tmp_path)
    write_audio(tmp_path / "audio.flac", silence(100))
    assert "remove it to replay the events alone" in cli("replay", tmp_path, code=2).stderr


def test_a_folder_of_turns_and_a_callers_whole_side_give_the_same_call(cli, turns, policies, tmp_path):
    side = np.concatenate([np.pad(spoken(words), (0, count(2))) for words in ANSWERS])
    soundfile.write(
        tmp_path / "side.dat", np.stack([resample(side, RATE, 44_100)] * 2, 1), 44_100, format="WAV"
    )
    options = ["--policy", policies[0], "--seed", 1, "--jobs", 1, "--json", "--data", tmp_path / "store"]
    lines = cli("replay", turns, tmp_path / "side.dat", *options).lines
    assert queries(lines) == [GOAL, GOAL]
    assert [line["say"] for line in lines[:4]] == [line["say"] for line in lines[4:]]
    with Store(tmp_path / "store") as store:
        assert len(store.find()) == 2


def typed(cli, folder, policy, *lines):
    return cli(
        "talk", "--text", "--json", "--policy", policy, "--record", folder, stdin="\n".join(lines)
    ).lines


def test_replay_says_where_another_policy_parts_from_the_recording(cli, policies, tmp_path):
    assert queries(typed(cli, tmp_path / "call", policies[0], *ANSWERS)) == [GOAL]
    lines = cli("replay", tmp_path / "call", "--policy", policies[1], "--json").lines
    assert len(lines) == 2
    assert lines[1]["belief"] == {"activity": "winery"}
    assert lines[1]["say"] in lines[1]["parted"]
    assert "the original chose NoConf" in lines[1]["differs"][0]


def test_replay_leaves_out_answers_to_questions_that_are_no_longer_asked(cli, policies, tmp_path):
    typed(cli, tmp_path / "call", policies[1], *(line for words in ANSWERS for line in (words, "yes")))
    lines = cli("replay", tmp_path / "call", "--policy", policies[0], "--json").lines
    assert [line["heard"]["answer"] for line in lines[1:]] == [None, None, None]
    assert queries(lines) == [GOAL]


def test_talk_shows_each_step_and_stores_the_call(cli, tmp_path):
    shown = cli("talk", "--text", "--data", tmp_path, stdin="wineries\n\n").stdout
    for step in "activity = winery (", "at the start", "Q-values: GreetU", "ranked", "(silence)", "hang-up":
        assert step in shown
    with Store(tmp_path) as store:
        assert len(store.find()) == 1


def test_one_bad_recording_is_named_and_the_others_still_replay(cli, recorded, tmp_path):
    for name in "good", "bad":
        (tmp_path / name).mkdir()
        shutil.copy(recorded[0] / "events.jsonl", tmp_path / name)
    with (tmp_path / "bad/events.jsonl").open("r+") as file:
        file.write("[")
    done = cli("replay", tmp_path, "--json", "--jobs", 1, code=2)
    assert "bad/events.jsonl, line 1" in done.stderr
    assert dialogue(done.lines) == dialogue(recorded[1])


def test_a_recording_is_never_written_over(cli, recorded):
    assert "already holds a call" in cli("talk", "--text", "--record", recorded[0], code=2).stderr


def test_a_missing_microphone_gets_one_clear_message(cli, program):
    program("pulseaudio")
    assert "no microphone found for 'none such'" in cli("talk", "--microphone", "none such", code=2).stderr


def test_missing_portaudio_names_the_package(cli, tmp_path):
    (tmp_path / "sounddevice.py").write_text("raise OSError('PortAudio library not found')")
    assert "libportaudio2" in cli("talk", code=2, env={"PYTHONPATH": str(tmp_path)}).stderr


@pytest.fixture
def sound_server(program, tmp_path_factory):
    """PulseAudio with two null sinks: what is played into `mouth` comes out of the microphone."""
    home = tmp_path_factory.mktemp("pa")
    env = os.environ | {"XDG_RUNTIME_DIR": str(home), "XDG_CONFIG_HOME": str(home)}
    env |= {"PULSE_SERVER": f"unix:{home}/socket", "PULSE_SINK": "ear", "PULSE_SOURCE": "mouth.monitor"}
    modules = [f"module-null-sink sink_name={name} norewinds=1" for name in ("mouth", "ear")]
    modules.append(f"module-native-protocol-unix socket={home}/socket auth-anonymous=1")
    command = [program("pulseaudio"), "-n", "--exit-idle-time=-1", *(f"--load={m}" for m in modules)]
    with subprocess.Popen(command, env=env, stderr=subprocess.DEVNULL) as server:
        while not (home / "socket").exists():
            assert server.poll() is None
            time.sleep(0.05)
        yield env
        server.terminate()


def test_a_call_through_portaudio_is_heard_spoken_and_recorded(
    sound_server, policies, program, cli, tmp_path
):
    write_audio(tmp_path / "request.wav", np.append(silence(count(0.2)), spoken(REQUEST)))
    options = ["--json", "--policy", policies[0], "--record", tmp_path / "call"]
    command = [sys.executable, ROOT / "run_agent.py", "talk", "--microphone", "pulse", "--speaker", "pulse"]
    listen = [program("parec"), "-d", "ear.monitor", "--latency-msec=50", "--format=s16le"]
    pipes = {"env": sound_server, "stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    # A test run started in the background ignores Ctrl-C, and its children would too.
    pipes["preexec_fn"] = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)
    with (
        (tmp_path / "ear").open("wb") as ear,
        subprocess.Popen(listen, env=sound_server, stdout=ear) as listener,
        subprocess.Popen([*command, *options], **pipes) as talk,
    ):
        try:
            lines = [json.loads(talk.stdout.readline())]
            time.sleep(1)
            subprocess.run(
                [program("paplay"), "-d", "mouth", tmp_path / "request.wav"], env=sound_server, check=True
            )
            while lines[-1]["belief"] != GOAL:
                lines.append(json.loads(talk.stdout.readline()))
            talk.send_signal(signal.SIGINT)
            assert talk.wait(30) == 0
        finally:
            talk.kill()
            listener.terminate()
    assert np.abs(np.fromfile(tmp_path / "ear", np.int16)).max() > 3000
    again = cli("replay", tmp_path / "call", "--policy", policies[0], "--json").lines
    assert dialogue(again)[-1] == dialogue(lines)[-1]
