"""A call over the sound card."""

import contextlib
import os
import threading
from collections import deque
from collections.abc import Iterator
from typing import Any

from voice_agent.audio.convert import silence
from voice_agent.call.line import Line
from voice_agent.errors import InputError

BLOCK_SECONDS = 0.01
CUSHION_SECONDS = 0.07
"""Silence queued before the first block, so that a late block leaves no gap."""
BUFFER_SECONDS = 0.1


class SoundCard:
    """Microphone and speaker, at the microphone's own rate because many refuse 16 kHz."""

    def __init__(self, microphone: str | None = None, speaker: str | None = None) -> None:
        try:
            import sounddevice
        except OSError:
            raise InputError(
                "PortAudio is missing: install the package libportaudio2 (Debian, Ubuntu) or portaudio, "
                "or type instead with --text"
            ) from None
        self._library = sounddevice
        devices = self._find(microphone, "input", "microphone"), self._find(speaker, "output", "speaker")
        self._indexes = tuple(device["index"] for device in devices)
        self.rate = round(devices[0]["default_samplerate"])

    def _find(self, name: str | None, kind: str, role: str) -> Any:
        try:
            return self._library.query_devices(int(name) if name and name.isdecimal() else name, kind)
        except (ValueError, self._library.PortAudioError):
            known = [d for d in self._library.query_devices() if d[f"max_{kind}_channels"]]
            listing = ", ".join(f"{device['index']} ({device['name']})" for device in known)
            advice = f"choose with --{role} from {listing}" if known else "connect one, or type with --text"
            raise InputError(f"no {role} found{f' for {name!r}' if name else ''}; {advice}") from None

    def hold(self, line: Line) -> None:
        """Carries the call until it ends. The card's clock sets the pace."""
        block, typed = round(self.rate * BLOCK_SECONDS), _typed_keys()
        with self._stream() as stream:
            stream.write(silence(round(self.rate * CUSHION_SECONDS)))
            while not line.ended:
                stream.write(line.exchange(stream.read(block)[0][:, 0]))
                while typed:
                    line.press(typed.popleft())
                if line.transfer:
                    line.transferred(False)  # There is no phone line to put the caller through on.

    @contextlib.contextmanager
    def _stream(self) -> Iterator[Any]:
        try:
            with self._library.Stream(
                self.rate, device=self._indexes, channels=1, dtype="float32", latency=BUFFER_SECONDS
            ) as stream:
                yield stream
        except self._library.PortAudioError as error:
            raise InputError(f"the sound device failed: {error.args[0]}") from None


def _typed_keys() -> deque[str]:
    """Standard input stands in for the keypad."""
    keys: deque[str] = deque()

    def read() -> None:
        with contextlib.suppress(OSError):
            while typed := os.read(0, 64):
                keys.extend(typed.decode("ascii", "ignore").strip())

    threading.Thread(target=read, name="keypad", daemon=True).start()
    return keys
