"""What a room and a phone line do to speech, for simulated callers and benchmarks."""

import numpy as np

from voice_agent.audio.convert import PHONE_RATE, Samples, from_g711, resample, to_g711
from voice_agent.events import RATE

ENERGY_FRAME = 2_048


def add_noise(speech: Samples, noise: Samples, snr_db: float, rng: np.random.Generator) -> Samples:
    """Speech over a random stretch of noise, mixed as in Picovoice's speech-to-intent benchmark."""
    start = rng.integers(max(1, len(noise) - len(speech)))
    stretch = np.resize(noise[start : start + len(speech)], len(speech))
    gain = np.sqrt(_peak_energy(speech) / (_peak_energy(stretch) * 10 ** (snr_db / 10)))
    mixed = speech + gain * stretch
    return np.asarray(mixed * 0.5 / np.abs(mixed).max(initial=1e-9), np.float32)


def phone_line(samples: Samples) -> Samples:
    """Down to 8 kHz, through G.711 mu-law, and back."""
    return resample(from_g711(to_g711(resample(samples, RATE, PHONE_RATE))), PHONE_RATE)


def _peak_energy(samples: Samples) -> float:
    frames = np.pad(samples, (0, -len(samples) % ENERGY_FRAME)).reshape(-1, ENERGY_FRAME)
    return float(np.square(frames).sum(axis=1).max(initial=1e-12))
