"""Pipecat as a peer, with our Whisper and Piper models, in a virtual environment of its own."""

import contextlib
import os
import shutil
import socket
import subprocess
import sys
import time
import venv
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import psutil

from voice_agent.hearing.whisper import DEFAULT_MODEL
from voice_agent.models import cache_folder
from voice_agent.speaking.piper import DEFAULT, voice_files

PACKAGES = ["pipecat-ai[whisper,piper,silero,websocket]==1.15.*", "uvicorn", "torch==2.13.0", "transformers"]
"""PyTorch and Transformers only convert the Whisper model."""
START_SECONDS = 120


@dataclass(frozen=True)
class Peer:
    """Each connection is a call. It says nothing first, and answers every turn with the same question."""

    url: str
    """Add `/twilio` for Media Streams."""
    process: psutil.Process


@contextlib.contextmanager
def pipecat(*, tuned: bool, whisper: str = DEFAULT_MODEL) -> Iterator[Peer]:
    """A running server. The first use installs it, which takes some minutes and 2 GB or more."""
    python, model = prepare(whisper)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    server = Path(__file__).with_name("server.py")
    command = [
        python,
        "-I",
        server,
        str(port),
        model,
        voice_files(DEFAULT)[0],
        "tuned" if tuned else "defaults",
    ]
    free = {name: value for name, value in os.environ.items() if not name.endswith("_NUM_THREADS")}
    with subprocess.Popen(command, env=free) as child:
        try:
            _wait_for(port, child)
            yield Peer(f"ws://127.0.0.1:{port}", psutil.Process(child.pid))
        finally:
            child.kill()


def prepare(whisper: str = DEFAULT_MODEL) -> tuple[Path, Path]:
    """The environment's Python, and the converted model."""
    folder = cache_folder() / "pipecat"
    python, model, installed = folder / "bin" / "python", folder / f"whisper-{whisper}", folder / "installed"
    if not installed.exists():
        print(f"Installing Pipecat in {folder}", file=sys.stderr)
        venv.create(folder, with_pip=True, clear=True)
        subprocess.run([python, "-m", "pip", "install", "-q", "--no-compile", *PACKAGES], check=True)
        installed.touch()
    if not model.exists():
        draft = folder / "converting"
        shutil.rmtree(draft, ignore_errors=True)
        convert = [folder / "bin" / "ct2-transformers-converter", "--model", f"openai/whisper-{whisper}"]
        options = ["--output_dir", draft, "--quantization", "int8", "--copy_files", "tokenizer.json"]
        subprocess.run([*convert, *options], check=True, stdout=sys.stderr)
        draft.rename(model)
    return python, model


def _wait_for(port: int, child: subprocess.Popen) -> None:
    deadline = time.monotonic() + START_SECONDS
    while child.poll() is None and time.monotonic() < deadline:
        with contextlib.suppress(OSError), socket.create_connection(("127.0.0.1", port)):
            return
        time.sleep(0.2)
    raise RuntimeError("Pipecat did not start")
