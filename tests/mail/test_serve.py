"""The mail agent behind `serve`, called over AudioSocket."""

import contextlib
import os
import socket
import subprocess
import sys
import time
import uuid

import httpx
import numpy as np
import soundfile

from benchmarks.nodes import free_port
from tests.conftest import ROOT
from tests.mail.mailboxes import message, snapshot, write_maildir
from voice_agent.audio.convert import PHONE_RATE, resample, silence
from voice_agent.channels.audiosocket_codec import HANG_UP, Audio, StreamDecoder, encode
from voice_agent.events import RATE, counted_turns
from voice_agent.models import cache_folder
from voice_agent.speaking import cache
from voice_agent.speaking.piper import PiperVoice
from voice_agent.store.calls import Store

PIN = "73914628"
TEXT = "The zeppelin leaves at dawn."
FRAME = PHONE_RATE // 50


class Phone:
    def __init__(self, port, store):
        self.socket, self.store, self.heard = socket.create_connection(("127.0.0.1", port)), store, []
        self.socket.sendall(b"\x01\x00\x10" + uuid.uuid4().bytes)
        self._decoder = StreamDecoder()

    def send(self, samples):
        """Paced by the frames that come back."""
        for frame in np.pad(samples, (0, -len(samples) % FRAME)).reshape(-1, FRAME):
            self.socket.sendall(encode(frame))
            frames = list(self._decoder.feed(self.socket.recv(2 * FRAME + 3)))
            self.heard += [frame.samples for frame in frames if isinstance(frame, Audio)]

    def press(self, keys):
        for key in keys:
            self.socket.sendall(b"\x03\x00\x01" + key.encode())
            self.send(silence(2 * FRAME))

    def turn_with(self, *kinds):
        """Waits until the store has it."""
        for _ in range(300):
            self.send(silence(10 * FRAME))
            for turn in (turn for log in self.store.logs() for turn in counted_turns(log)):
                if any(act.kind in kinds for act in turn.acts):
                    return turn
        raise AssertionError(f"the agent never said {kinds}")


@contextlib.contextmanager
def serving(log, *options):
    http, port = f"127.0.0.1:{free_port()}", free_port()
    command = [sys.executable, ROOT / "run_agent.py", "serve", "--http", http, "--drain-seconds", "0"]
    with log.open("wb") as output:
        server = subprocess.Popen(
            [*command, "--audiosocket", f"127.0.0.1:{port}", *options], stdout=output, stderr=output
        )
    try:
        for _ in range(1200):
            assert server.poll() is None, log.read_text()
            with contextlib.suppress(httpx.TransportError):
                if httpx.get(f"http://{http}/healthz", trust_env=False).is_success:
                    break
            time.sleep(0.1)
        yield port
    finally:
        server.terminate()
        server.wait()


def test_a_real_mailbox_is_not_served_without_a_pin(cli, tmp_path):
    mailbox = write_maildir(tmp_path / "mail", [message()])
    refused = cli(
        "serve", "--agent", "mail", "--mailbox", mailbox, "--http", f"127.0.0.1:{free_port()}", code=2
    )
    assert "VOICE_AGENT_MAIL_PIN" in refused.stderr


def test_the_caller_hears_the_mail_and_no_file_keeps_it_or_the_pin(tmp_path_factory, tmp_path, monkeypatch):
    mailbox = write_maildir(tmp_path_factory.mktemp("mail"), [message("Olga Petrova", "Airship", TEXT)])
    request = PiperVoice("en_US-john-medium", steady=True).speak("Read the message from Olga Petrova.")
    for folder in ("cache", "tmp"):
        (tmp_path / folder).mkdir()
    for models in ("whisper", "piper", "encoder"):  # Preparing them again would take long.
        (cache_folder() / models).mkdir(parents=True, exist_ok=True)
        (tmp_path / "cache" / models).symlink_to(cache_folder() / models)
    monkeypatch.setenv("VOICE_AGENT_CACHE", str(tmp_path / "cache"))
    monkeypatch.setenv("TMPDIR", str(tmp_path / "tmp"))
    monkeypatch.setenv("VOICE_AGENT_MAIL_PIN", PIN)
    options = ("--agent", "mail", "--mailbox", mailbox, "--data", tmp_path / "data", "--record")

    with serving(tmp_path / "log", *options) as port, Store(os.fspath(tmp_path / "data")) as store:
        phone = Phone(port, store)
        with phone.socket:
            phone.turn_with("ask_pin")
            phone.send(silence(PHONE_RATE))
            phone.press(PIN + "#")
            phone.turn_with("new_mail", "got_mail")
            phone.send(silence(PHONE_RATE))
            phone.send(resample(request, RATE, PHONE_RATE))
            reading = phone.turn_with("quote")
            phone.heard.clear()
            while sum(np.abs(frame).max() > 0.02 for frame in phone.heard) < 100:
                phone.send(silence(FRAME))
                assert len(phone.heard) < 3000, "the message was never heard"
            phone.socket.sendall(HANG_UP)

    written = snapshot(tmp_path)
    assert {file.suffix for file in written} >= {".db", ".flac", ".jsonl", ".json"}
    for file in written:
        content = file.read_bytes().lower()
        assert not [word for word in (PIN, "petrova", "airship", "zeppelin") if word.encode() in content], (
            file
        )

    sound, _ = soundfile.read(next((tmp_path / "data").rglob("audio.flac")))
    assert not sound[:, 0].any()
    assert sound[: reading.sample, 1].any()
    assert not sound[reading.sample + RATE // 10 :, 1].any()

    cache.forget([f"From Olga Petrova. The subject is Airship. {TEXT}"])
    assert snapshot(tmp_path) == written
    cache.forget(["Hi, Elvis here."])
    assert snapshot(tmp_path) != written
