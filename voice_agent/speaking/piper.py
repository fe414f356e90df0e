"""Piper's neural voices."""

from collections.abc import Iterator

import onnxruntime
import piper

from voice_agent.audio.convert import Samples, resample
from voice_agent.files import read_json
from voice_agent.models import fetch
from voice_agent.speaking.voice import Voice

DEFAULT = "en_US-ljspeech-medium"


class PiperVoice(Voice):
    def __init__(self, model: str = DEFAULT, *, speed: float = 1.0, steady: bool = False) -> None:
        locale, speaker, quality = model.split("-")
        stem = f"{locale[:2]}/{locale}/{speaker}/{quality}/{model}.onnx"
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        session = onnxruntime.InferenceSession(fetch("rhasspy/piper-voices", stem), options)
        config = piper.PiperConfig.from_dict(read_json(fetch("rhasspy/piper-voices", stem + ".json"), dict))
        self.name = model
        self._voice = piper.PiperVoice(session, config)
        self._settings = piper.SynthesisConfig(
            length_scale=1 / speed, noise_w_scale=0, noise_scale=0 if steady else None, volume=0.7
        )

    def stream(self, text: str) -> Iterator[Samples]:
        for chunk in self._voice.synthesize(text, self._settings):
            yield resample(chunk.audio_float_array, chunk.sample_rate)
