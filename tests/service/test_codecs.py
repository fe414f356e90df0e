"""The wire formats and the jitter buffer, without sockets."""

import base64
import contextlib
import json
import random
import struct
from uuid import UUID
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from voice_agent.channels import audiosocket_codec, browser, twilio_codec
from voice_agent.channels.jitter import PATIENCE, JitterBuffer
from voice_agent.channels.leg import PeerError
from voice_agent.channels.sip.sdp import Negotiation
from voice_agent.channels.sip.syntax import caller_number

fuzz = settings(max_examples=300)
json_values = st.recursive(
    st.none() | st.integers() | st.text() | st.sampled_from(["start", "media", "dtmf", "mark", "//8="]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(
            st.sampled_from(["payload", "digit", "streamSid", "customParameters", "caller"]), inner
        )
    ),
    max_leaves=6,
)


def frame(kind, payload=b""):
    return struct.pack("!BH", kind, len(payload)) + payload


@given(st.lists(st.integers(1, 400), min_size=1))
def test_audiosocket_frames_survive_any_splitting(sizes):
    ramp = np.arange(160, dtype=np.float32) / 256
    stream = frame(1, bytes(range(16))) + audiosocket_codec.encode(ramp) + frame(3, b"#")
    stream += frame(0x12, bytes(640)) + frame(0)
    decoder, frames = audiosocket_codec.StreamDecoder(), []
    for size in [*sizes, len(stream)]:
        frames += decoder.feed(stream[:size])
        stream = stream[size:]
    id, audio, key, wide, end = frames
    assert (id, key, end) == (UUID(bytes=bytes(range(16))), "#", None)
    assert (list(audio.samples), audio.rate, len(wide.samples), wide.rate) == (list(ramp), 8000, 320, 16000)


@pytest.mark.parametrize(
    "header", [b"\x01\x00\x05", b"\x10\x01\x41", b"\x03\xff\xff", b"GET", b"\xff\x00\x01"]
)
def test_a_wrong_audiosocket_header_is_refused_before_its_payload(header):
    with pytest.raises(PeerError):
        list(audiosocket_codec.StreamDecoder().feed(header))


@fuzz
@given(
    st.lists(st.binary() | st.builds(frame, st.sampled_from([0, 1, 3, 16, 24, 25]), st.binary(max_size=20)))
)
def test_fuzzed_audiosocket_gives_frames_or_a_peer_error(pieces):
    decoder = audiosocket_codec.StreamDecoder()
    with contextlib.suppress(PeerError):
        for decoded in (decoded for piece in pieces for decoded in decoder.feed(piece)):
            assert isinstance(decoded, UUID | audiosocket_codec.Audio | str | None)


@fuzz
@given(st.sampled_from(["start", "media", "dtmf", "mark", "x"]), json_values, st.binary())
def test_fuzzed_twilio_and_browser_messages_are_read_or_a_peer_error(event, body, junk):
    text = json.dumps({"event": event, event: body, "key": body})
    for message in (text, text[:-3], junk, junk.decode("latin-1"), "[" * 5000):
        with contextlib.suppress(PeerError):
            assert isinstance(twilio_codec.decode(message), twilio_codec.StreamMessage)
        with contextlib.suppress(PeerError):
            assert isinstance(browser.decode(message), np.ndarray | str)


def test_twilio_media_is_base64_mu_law():
    sent = json.loads(twilio_codec.media("MZ1", np.zeros(3, np.float32)))
    assert (sent["streamSid"], base64.b64decode(sent["media"]["payload"])) == ("MZ1", b"\xff" * 3)
    assert twilio_codec.decode(json.dumps(sent)).mu_law == b"\xff" * 3


def test_the_signature_is_that_of_twilios_own_example():
    form = [
        ("CallSid", "CA1234567890ABCDE"), ("Caller", "+14158675309"), ("Digits", "1234"),
        ("From", "+14158675309"), ("To", "+18005551212"),
    ]  # fmt: skip
    url = "https://mycompany.com/myapp.php?foo=1&bar=2"
    assert twilio_codec.signed("RSOYDt4T1cUTdK1PDd93/VVr8B8=", "12345", url, form)
    assert not twilio_codec.signed("RSOYDt4T1cUTdK1PDd93/VVr8B8=", "12345", url, form[1:])


@given(st.text(st.characters(categories=["L", "N", "P", "S"]), min_size=1))
def test_text_stays_text_in_twiml(text):
    connect = ElementTree.fromstring(twilio_codec.connect("wss://a/b", "https://a/c", caller=text))
    assert connect.find(".//Parameter").get("value") == text
    dial = ElementTree.fromstring(twilio_codec.dial("sip:" + text, "https://a/c", "https://a/d"))
    assert dial[0][0].text == "sip:" + text
    assert ElementTree.fromstring(twilio_codec.screen(text, "https://a/e")).findtext("Gather/Say") == text


@pytest.mark.parametrize(
    ("public", "signed", "taken"),
    [
        (":8443", "", True),
        (":8443", ":8443", True),
        ("", ":443", True),
        (":443", "", True),
        ("", ":8443", False),
    ],
)
def test_twilio_may_sign_with_or_without_the_port(public, signed, taken):
    for scheme in ("https", "wss"):
        signature = twilio_codec.signature("token", f"{scheme}://agent.example{signed}/twilio/voice")
        assert (
            twilio_codec.signed(signature, "token", f"{scheme}://agent.example{public}/twilio/voice") == taken
        )


def played(arrivals, ticks, size=160):
    """What each beat gets, when packet `n`, which holds the level n + 1, arrives on the beat given for it."""
    buffer, out = JitterBuffer(8000), []
    for tick in range(ticks):
        for n in sorted((n for n in arrivals if int(arrivals[n]) == tick), key=arrivals.get):
            buffer.put(np.full(size, n + 1, np.float32), (2**32 - 800 + n * size) % 2**32)
        out.append(buffer.take())
    return out


def test_a_steady_line_is_not_delayed():
    assert [frame[0] for frame in played({n: n for n in range(300)}, 300)] == list(range(1, 301))


@pytest.mark.parametrize("size", [80, 240, 320])
def test_packets_need_not_be_one_frame_long(size):
    levels = np.concatenate(played({n: n * size / 160 for n in range(60)}, 140, size))
    assert [np.count_nonzero(levels == n) for n in (11, 31, 51)] == [size] * 3


@pytest.mark.parametrize("seed", range(5))
def test_loss_reordering_and_jitter_cost_only_the_lost_packets(seed):
    rng = random.Random(seed)
    arrivals = {n: n + rng.uniform(0, 3) for n in range(3, 600) if rng.random() > 0.05}
    arrived = {n + 1 for n in arrivals if 50 < n < 590}
    levels = [frame[0] for frame in played({0: 0} | arrivals, 600)]
    heard = [level for level in levels if level in arrived]
    assert arrived <= set(heard)
    assert 600 - max(levels) <= 2 * PATIENCE


def test_the_delay_left_by_a_stall_is_given_back_in_a_pause_and_never_in_speech():
    rng, buffer = np.random.default_rng(0), JitterBuffer(8000)
    noise = lambda level: rng.normal(0, level, 160).astype(np.float32)  # noqa: E731
    for _ in range(30):
        buffer.put(noise(0.001))
    depths = []
    for level in [0.001] * 50 + [0.2] * 120 + [0.001] * 200:
        buffer.put(noise(level))
        loud = buffer.take().std() > 0.1
        depths.append((buffer.depth, loud))
    assert {depth for depth, loud in depths if loud} == {30}
    assert depths[-1][0] == 0


@fuzz
@given(st.lists(st.none() | st.tuples(st.integers(0, 400), st.integers(0, 9000) | st.integers(0, 2**32 - 1))))
def test_fuzzed_timestamps_always_give_whole_frames(steps):
    buffer = JitterBuffer(8000)
    for step in steps:
        if step:
            buffer.put(np.ones(step[0], np.float32), step[1])
        assert buffer.take().shape == (160,)
        assert 0 <= buffer.depth < 55 * len(steps)


@pytest.mark.parametrize(
    ("header", "number"),
    [
        ('"<sip:911@x>" <sip:%2B1555@pbx>;tag=1', "+1555"),
        ("<sip:+1555;npdi;rn=+1666@carrier;user=phone>", "+1555"),
        ("<tel:+1555;phone-context=x>;tag=1", "+1555"),
        ("sip:kim@pbx;tag=1", "kim"),
        ("<sip:pbx>;tag=a@b", ""),
    ],
)
def test_the_callers_number_is_read_as_carriers_write_it(header, number):
    assert caller_number(header) == number


@pytest.mark.parametrize(("media", "held"), [("", True), ("a=sendrecv", False), ("a=sendonly", True)])
def test_the_audios_own_direction_outranks_the_sessions(media, held):
    lines = ["v=0", "c=IN IP4 127.0.0.1", "a=inactive", "m=audio 4000 RTP/AVP 0", media]
    assert Negotiation(("127.0.0.1", 4000)).accept("\r\n".join(lines)).held == held


@pytest.mark.parametrize("frames_a_packet", [1, 2, 3, 5, 10])
def test_catching_up_never_makes_a_calls_time_run_fast(frames_a_packet):
    buffer, taken = JitterBuffer(8000), 0
    buffer.put(np.ones(4 * 160, np.float32))
    for beat in range(300):
        if beat % frames_a_packet == 0:
            buffer.put(np.ones(frames_a_packet * 160, np.float32))
        while True:
            buffer.take()
            taken += 1
            if not buffer.spare_one():
                break
    assert taken == 304 and buffer.depth == 0
