"""A real `serve` process on loopback, for the capacity benchmark and the tests."""

import itertools
import json
import os
import random
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable
from pathlib import Path
from typing import TypeVar

import httpx
from prometheus_client.parser import text_string_to_metric_families

from voice_agent.store.calls import Store

T = TypeVar("T")

ROOT = Path(__file__).parent.parent
HOST = "127.0.0.1"
TOKEN = "a-token-for-loopback"
_PORTS = itertools.cycle(random.SystemRandom().sample(range(20_002, 32_000, 2), 5_000))
"""Each is given out once, since a port that a dead node has freed may still be sent to."""


def free_port() -> int:
    """Free for TCP and UDP, as is the next one. Below the ports that the kernel hands out by itself."""
    while True:
        port = next(_PORTS)
        try:
            for kind in (socket.SOCK_STREAM, socket.SOCK_DGRAM):
                for number in (port, port + 1):
                    with socket.socket(type=kind) as probe:
                        probe.bind((HOST, number))
        except OSError:
            continue
        return port


def until(condition: Callable[[], T | None], seconds: float = 60) -> T:
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        if time.monotonic() > deadline:
            raise TimeoutError(f"waited {seconds} s")
        time.sleep(0.05)
    return result


class Node:
    def __init__(self, data: Path | str, *arguments: object, env: dict[str, str] | None = None) -> None:
        self.data = data
        self.http_port, self.sip_port, self.audiosocket_port = free_port(), free_port(), free_port()
        self.url = f"http://{HOST}:{self.http_port}"
        self.http = httpx.Client(
            base_url=self.url, headers={"authorization": f"Bearer {TOKEN}"}, timeout=60, trust_env=False
        )
        command = [
            sys.executable, ROOT / "run_agent.py", "serve", "--data", data, "--http", self.http_port,
            "--sip", self.sip_port, "--audiosocket", self.audiosocket_port, *arguments,
        ]  # fmt: skip
        self.process = subprocess.Popen(
            list(map(str, command)),
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            env=os.environ | {"VOICE_AGENT_TOKEN": TOKEN} | (env or {}),
        )
        self.lines: list[str] = []
        self._reader = threading.Thread(target=self._read, daemon=True)
        self._reader.start()

    def __enter__(self) -> "Node":
        try:
            until(self._ready, 240)
        except BaseException:
            self.kill()
            raise
        self.store = Store(self.data)
        return self

    def __exit__(self, *_: object) -> None:
        self.kill()
        self.store.close()

    def kill(self) -> None:
        self.process.kill()
        self.process.wait()
        self._reader.join(10)

    @property
    def log(self) -> list[dict[str, object]]:
        return [json.loads(line) for line in self.lines if line.startswith("{")]

    def metric(self, name: str, **labels: str) -> float:
        families = text_string_to_metric_families(self.http.get("/metrics").text)
        return sum(
            sample.value
            for family in families
            for sample in family.samples
            if sample.name == f"voice_agent_{name}" and labels.items() <= sample.labels.items()
        )

    def _read(self) -> None:
        assert self.process.stdout
        for line in self.process.stdout:
            self.lines.append(line)

    def _ready(self) -> bool:
        if self.process.poll() is not None:
            self._reader.join(10)
            raise RuntimeError("".join(self.lines))
        try:
            return self.http.get("/healthz").status_code == 200
        except httpx.TransportError:
            return False
