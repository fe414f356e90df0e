import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st

from voice_agent.audio.convert import from_g711, from_pcm16, resample, to_g711, to_pcm16
from voice_agent.audio.files import read_audio, write_audio
from voice_agent.audio.live import Resampler
from voice_agent.audio.noise import add_noise
from voice_agent.channels.demo import FOLDER
from voice_agent.errors import InputError
from voice_agent.events import RATE
from voice_agent.hearing.vad import FRAME, cut_to_speech, find_speech


def tone(hertz, rate):
    return (0.5 * np.sin(2 * np.pi * hertz * np.arange(rate) / rate)).astype(np.float32)


def amplitude(samples, hertz, rate):
    half = samples[rate // 4 :][: rate // 2]
    return np.abs(np.fft.rfft(half))[hertz // 2] * 2 / len(half)


@pytest.mark.parametrize(
    ("kind", "subtype", "rate", "channels"),
    [
        ("WAV", "PCM_U8", 8_000, 1),
        ("WAV", "ULAW", 8_000, 1),
        ("WAV", "GSM610", 8_000, 1),
        ("WAV", "PCM_24", 96_000, 6),
        ("WAV", "FLOAT", 44_100, 2),
        ("AIFF", "PCM_16", 22_050, 1),
        ("FLAC", "PCM_16", 11_025, 2),
        ("OGG", "VORBIS", 32_000, 1),
        ("OGG", "OPUS", 48_000, 2),
        ("MP3", "MPEG_LAYER_III", 44_100, 2),
    ],
)
def test_any_usual_recording_reads_the_same_whatever_its_name(tmp_path, kind, subtype, rate, channels):
    path = tmp_path / "récording.raw"
    soundfile.write(path, np.stack([tone(440, rate)] * channels, 1), rate, subtype, format=kind)
    samples = read_audio(path)
    assert len(samples) == pytest.approx(RATE, rel=0.06)
    assert amplitude(samples, 440, RATE) == pytest.approx(0.5, rel=0.1)


def test_wav_files_as_real_tools_write_them_are_read_or_clearly_refused(data):
    paths, refused = sorted((data / "wav-formats").rglob("*.wav")), []
    for path in paths:
        try:
            assert np.abs(read_audio(path)).max(initial=0) < 1.5
        except InputError as error:
            assert str(error).startswith(f"{path}: ")
            refused.append(path)
    assert len(refused) < len(paths) / 3


@pytest.mark.parametrize("content", [b"", b"hello", b"RIFF\x10\0\0\0WAVEjunk"])
def test_what_is_no_recording_is_refused_by_name(tmp_path, content):
    (tmp_path / "a.wav").write_bytes(content)
    with pytest.raises(InputError, match=r"a\.wav: not a readable recording"):
        read_audio(tmp_path / "a.wav")


def test_minutes_of_sound_can_be_written_as_ogg(tmp_path):
    write_audio(tmp_path / "long.ogg", np.tile(tone(440, RATE), 200))
    assert len(read_audio(tmp_path / "long.ogg")) == 200 * RATE


def test_samples_that_are_not_numbers_are_refused(tmp_path):
    soundfile.write(tmp_path / "a.wav", np.full(100, np.nan), RATE, "FLOAT")
    with pytest.raises(InputError, match="not numbers"):
        read_audio(tmp_path / "a.wav")


@pytest.mark.parametrize(("law", "quiet"), [("ULAW", b"\xff"), ("ALAW", b"\xd5")])
def test_g711_is_within_its_step_size_at_every_level(law, quiet):
    levels = np.linspace(-1, 1, 20_001, dtype=np.float32)
    assert to_g711(np.zeros(1, np.float32), law) == quiet
    assert (np.abs(from_g711(to_g711(levels, law), law) - levels) <= 0.001 + 0.04 * np.abs(levels)).all()


@given(st.binary().map(lambda data: data[: len(data) // 2 * 2]))
def test_16_bit_audio_survives_the_round_trip(data):
    assert to_pcm16(from_pcm16(data)) == data


RATES = st.sampled_from([8_000, 12_000, 22_050, 44_100, 48_000])


@given(RATES, st.booleans(), st.lists(st.integers(0, 8_000), max_size=8))
def test_live_resampling_holds_nothing_back_however_the_blocks_fall(rate, inward, cuts):
    source, target = (rate, RATE) if inward else (RATE, rate)
    resampler, taken, made = Resampler(source, target), 0, []
    for block in np.split(tone(1_000, source), sorted(cuts)):
        made.append(resampler(block))
        taken += len(block)
        assert 0 <= sum(map(len, made)) - taken * target / source < 1
    assert amplitude(np.concatenate(made), 1_000, target) == pytest.approx(0.5, rel=0.001)


def test_live_resampling_does_not_alias():
    assert np.abs(Resampler(RATE, 8_000)(tone(5_000, RATE))[100:]).max() < 0.001


def test_noise_is_added_at_the_ratio_asked_for():
    mixed = add_noise(tone(400, RATE), tone(1_000, RATE), 12, np.random.default_rng(0))
    assert 20 * np.log10(amplitude(mixed, 400, RATE) / amplitude(mixed, 1_000, RATE)) == pytest.approx(
        12, abs=0.1
    )
    assert np.abs(mixed).max() == pytest.approx(0.5)


def test_no_real_yes_or_no_is_missed_though_it_is_quiet_and_at_8_khz(data):
    for word in "yes", "no":
        for path in sorted((data / "yes-no" / word).iterdir())[::2]:
            assert len(cut_to_speech(resample(resample(0.3 * read_audio(path), RATE, 8_000), 8_000))), path


def test_speech_ends_no_later_on_a_line_that_hisses():
    speech = np.pad(read_audio(FOLDER / "location.ogg"), RATE)
    hiss = np.random.default_rng(0).normal(0, 0.001, len(speech)).astype(np.float32)
    assert find_speech(speech + hiss)[1] <= find_speech(speech)[1] + FRAME


def test_silence_holds_no_speech():
    assert not len(cut_to_speech(np.zeros(RATE, np.float32)))
    assert not len(cut_to_speech(np.zeros(0, np.float32)))
