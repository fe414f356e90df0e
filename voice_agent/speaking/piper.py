"""Piper's neural voices, cut in two so that a sentence can start to play before all of it is made.

The first half of the network turns phonemes into frames, and needs the whole sentence. The second half,
which takes three quarters of the time, turns frames into sound and looks only a few frames around.
"""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import piper
import soxr

from voice_agent.audio.convert import Samples
from voice_agent.errors import InputError
from voice_agent.events import RATE
from voice_agent.files import read_json
from voice_agent.models import cache_folder, fetch, fingerprint, open_network
from voice_agent.speaking.voice import SLOW, Voice, plain, trim

DEFAULT = "en_US-ljspeech-medium"
REPOSITORY = "rhasspy/piper-voices"

FIRST_FRAMES = 32
"""In a sentence's first piece: over a third of a second. Each later piece is three times the one before."""
MOST_FRAMES = 100
"""A longer piece would keep a core from a caller who is waiting."""
MARGIN_FRAMES, FINE_MARGIN_FRAMES = 10, 2
"""Made on both sides of a piece and thrown away, so that the joins cannot be heard. After the first stage
of the second half, the fine margin is enough."""


class PiperVoice(Voice):
    """A text always lasts the same time. If `steady`, it also has the same samples, and sounds flatter."""

    def __init__(self, model: str = DEFAULT, *, speed: float = 1.0, steady: bool = False) -> None:
        network, settings = voice_files(model)
        try:
            config = piper.PiperConfig.from_dict(read_json(settings, dict[str, Any]))
        except (KeyError, TypeError, ValueError) as error:
            raise InputError(f"{settings}: not the settings of a Piper voice ({error})") from None
        digest = fingerprint(network)[:12]
        halves = [cache_folder() / "piper" / f"{network.stem}-{digest}-{half}.onnx" for half in "ab"]
        if not all(half.is_file() for half in halves):
            from voice_agent.speaking.piper_graphs import split

            split(network, halves)
        self.name = f"piper {digest} {speed} {steady}"
        # Optimizing the first half again would double its loading time, and gain nothing.
        as_it_is = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
        self._to_frames = open_network(halves[0], graph_optimization_level=as_it_is)
        self._to_sound = open_network(halves[1])
        self._piper = piper.PiperVoice(self._to_frames, config)
        self._scales = np.array(
            [0 if steady else config.noise_scale, config.length_scale / speed, 0], np.float32
        )
        self._speaker = {"sid": np.array([0])} if config.num_speakers > 1 else {}

    def stream(self, text: str, speed: float = 1.0) -> Iterator[Samples]:
        scales = self._scales / np.array([1, speed, 1], np.float32)
        for phonemes in filter(None, self._piper.phonemize(plain(text))):
            ids = self._piper.phonemes_to_ids(phonemes)
            inputs = {"input": np.array([ids]), "input_lengths": np.array([len(ids)]), "scales": scales}
            yield from self._sound(self._to_frames.run(None, inputs | self._speaker)[0])

    def stream_slowly(self, text: str) -> Iterator[Samples]:
        return self.stream(text, SLOW)

    def _sound(self, frames: Samples) -> Iterator[Samples]:
        resampler = soxr.ResampleStream(self._piper.config.sample_rate, RATE, 1)
        start, size, total = 0, FIRST_FRAMES, frames.shape[2]
        while start < total:
            end = total if total - start < size + 2 * MARGIN_FRAMES else start + size
            piece = resampler.resample_chunk(self._samples(frames, start, end), last=end == total)
            yield trim(piece, start=start == 0, end=end == total)
            start, size = end, min(3 * size, MOST_FRAMES)

    def _samples(self, frames: Samples, start: int, end: int) -> Samples:
        first = max(0, start - MARGIN_FRAMES)
        low, high = max(0, start - FINE_MARGIN_FRAMES), min(end + FINE_MARGIN_FRAMES, frames.shape[2])
        given = {
            "frames": frames[:, :, first : end + MARGIN_FRAMES],
            "start": np.array([low - first], np.int64),
            "end": np.array([high - first], np.int64),
        }
        sound: Samples = self._to_sound.run(None, given | self._speaker)[0].reshape(high - low, -1)
        return sound[start - low : end - low].ravel()


def voice_files(model: str) -> tuple[Path, Path]:
    """The network and its settings, from a file, a folder or Piper's collection."""
    path = Path(model)
    if path.is_dir():
        path = min(path.glob("*.onnx"), default=path / "voice.onnx")
    if path.is_file():
        return path, path.with_name(f"{path.name}.json")
    if not (parts := re.fullmatch(r"(([a-z]+)_[A-Z]+)-(\w+)-(\w+)", model)):
        raise InputError(f"{model}: not a Piper voice; give an .onnx file or a name such as {DEFAULT}")
    name = f"{parts[2]}/{parts[1]}/{parts[3]}/{parts[4]}/{model}.onnx"
    return fetch(REPOSITORY, name), fetch(REPOSITORY, f"{name}.json")
