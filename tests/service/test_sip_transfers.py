"""Transfers over SIP. One scripted PBX is both the caller's side and the target's."""

import asyncio
import contextlib
import random
import re

import numpy as np
import pytest

from benchmarks.nodes import HOST
from tests.service.calls import spoken
from tests.service.sip_by_hand import Phone, eventually, handover, header, serving
from tests.service.test_fuzz import spoil
from voice_agent.acts import Errand
from voice_agent.audio.convert import from_g711, to_g711
from voice_agent.channels.handover import introduce
from voice_agent.channels.sip import bridge, call, who_answers
from voice_agent.channels.sip.tones import KeyTones, key_tone
from voice_agent.channels.sip.who_answers import Screen

pytestmark = pytest.mark.anyio

RESPONSE = (
    "Contact: [<sip:desk>]\nRecord-Route: [<sip:pbx;lr>]\nWWW-Authenticate: [Digest] nonce=[n], qop=[auth]\n"
)
GREETING = (
    "You have reached the front desk. Nobody can take your call. Please leave a message after the tone."
)


def beep(hertz=1000, seconds=0.4):
    return (0.3 * np.sin(2 * np.pi * hertz * np.arange(8000 * seconds) / 8000)).astype(np.float32)


def quiet(seconds):
    return np.zeros(int(8000 * seconds), np.float32)


def noise(seconds):
    return np.random.default_rng(0).normal(0, 0.1, int(8000 * seconds)).astype(np.float32)


def frames(*sounds):
    samples = from_g711(to_g711(np.concatenate(sounds)))
    return samples[: len(samples) // 160 * 160].reshape(-1, 160)


@pytest.fixture
async def phone(stack, monkeypatch):
    monkeypatch.setattr(who_answers, "GREETING_SECONDS", 0.4)
    monkeypatch.setattr(who_answers, "PAUSE_SECONDS", 0.5)
    async with serving(Phone(stack)) as phone:
        await phone.invite(1, phone.offer())
        yield phone


async def ring(phone, **how):
    transfer = asyncio.create_task(phone.legs[0].transfer(handover("(555) 0123", **how)))
    invite = await phone.expect("INVITE")
    assert invite.startswith(f"INVITE sip:5550123@{HOST}:{phone.port} ")
    return transfer, invite


async def pick_up(phone, invite, *sounds):
    """All of the target's sound is sent at once, so that a busy machine puts no pauses in it."""
    phone.media = HOST, int(re.search(r"m=audio (\d+)", invite)[1])
    phone.reply(invite, 200, body=phone.offer(port=phone.other_port.getsockname()[1]))
    await phone.expect("ACK")
    if sounds:
        await eventually(lambda: phone.server.parties[header(invite, "Call-ID")].up)
        sound = to_g711(frames(*sounds).ravel())
        for at in range(0, len(sound), 1600):
            phone.packet(0, at, sound[at : at + 1600], phone.other_port)


async def test_a_target_that_rings_out_is_cancelled_and_the_caller_hears_ringing_meanwhile(
    phone, monkeypatch
):
    monkeypatch.setattr(call, "RING_SECONDS", 0.3)
    transfer, invite = await ring(phone)
    phone.reply(invite, 180)
    assert await transfer is False and from_g711(phone.rtp.recv(2048)[12:]).max() > 0.05
    cancel = await phone.expect("CANCEL")
    assert header(cancel, "Via") == header(invite, "Via")
    await pick_up(phone, invite)  # The answer crosses the CANCEL.
    phone.reply(await phone.expect("BYE"), 200)
    await eventually(lambda: list(phone.server.parties) == ["one"])
    assert phone.legs[0].receive() is not None and not phone.legs[0].gone


async def test_a_caller_who_hangs_up_while_it_rings_was_not_transferred(phone):
    transfer, invite = await ring(phone)
    phone.reply(invite, 180)
    await phone.ask("BYE", 2)
    await phone.expect("CANCEL")
    assert (await transfer, phone.legs[0].gone) == (False, "hang-up")


@pytest.mark.parametrize("status", [486, 503])
async def test_a_target_that_is_busy_or_unplugged_is_not_tried_again_by_refer(phone, status):
    transfer, invite = await ring(phone)
    phone.reply(invite, status)
    assert header(await phone.expect("ACK"), "To").endswith("tag=2") and await transfer is False


async def test_a_carriers_own_ringing_is_not_taken_for_a_voicemails_beep(phone):
    transfer, invite = await ring(phone)
    phone.media = HOST, int(re.search(r"m=audio (\d+)", invite)[1])
    for at, frame in enumerate(frames(beep(425, 0.6))):
        phone.packet(0, at * 160, to_g711(frame), phone.other_port)
    with contextlib.suppress(BlockingIOError):
        while phone.rtp.recv(2048):
            pass
    await asyncio.get_running_loop().sock_recv(phone.rtp, 2048)  # One more beat.
    await pick_up(phone, invite, quiet(0.8), noise(0.2))
    assert await transfer


@pytest.mark.parametrize(
    ("sounds", "how", "joined"),
    [
        ([noise(0.2)], {}, True),
        ([noise(0.8), beep()], {}, False),
        ([noise(0.8)], {}, False),
        ([noise(0.8), *(key_tone("1", n, 160) for n in range(5))], {}, True),
        ([noise(0.8)], {"screened": False}, True),
        ([noise(0.8)], {"urgent": True}, True),
        ([noise(0.8), beep()], {"urgent": True}, False),
    ],
    ids=["person", "voicemail", "no beep", "talkative", "menu", "urgent queue", "urgent voicemail"],
)
async def test_who_answers_decides_whether_the_caller_is_taken_back(phone, monkeypatch, sounds, how, joined):
    monkeypatch.setattr(bridge, "KEY_SECONDS", 1 if sounds[1:] == [] and not joined else 30)
    monkeypatch.setattr(bridge, "WATCH_SECONDS", 1.5 if joined else 30)
    transfer, invite = await ring(phone, **how)
    await pick_up(phone, invite, *sounds)
    assert await transfer is joined
    if joined:
        await phone.ask("BYE", 2)
    assert header(await phone.expect("BYE"), "Call-ID") == header(invite, "Call-ID")
    assert phone.legs[0].gone == ("transferred" if joined else None)


@pytest.mark.parametrize(
    ("then", "result", "gone"),
    [
        ("403", False, None),
        ("rings", False, None),
        ("SIP/2.0 486 Busy", False, None),
        ("SIP/2.0 200 OK", True, "transferred"),
        ("BYE", None, "handed-over"),
    ],
)
async def test_where_we_may_not_call_the_peer_is_asked_to(phone, then, result, gone, monkeypatch):
    transfer, invite = await ring(phone, urgent=True)
    monkeypatch.setattr(call, "RING_SECONDS", 0.2 if then == "rings" else 30)
    phone.reply(invite, 403)
    refer = await phone.expect("REFER")
    assert header(refer, "Refer-To") == f"<sip:5550123@{HOST}:{phone.port}>"
    phone.reply(refer, 403 if then == "403" else 202)
    if then.startswith("SIP"):
        await phone.ask("NOTIFY", 2, then, "Event: refer;id=1|", "message/sipfrag")
    if then == "BYE":
        await phone.ask("BYE", 2)
        transfer.cancel()
    else:
        assert await transfer is result
    assert phone.legs[0].gone == gone


async def test_refer_can_be_chosen_and_its_challenge_is_met(stack):
    async with serving(Phone(stack, refer=True, auth_name="id7", password="s3cret")) as phone:
        await phone.invite(1, phone.offer())
        transfer = asyncio.create_task(phone.legs[0].transfer(handover("200")))
        challenge = 'Proxy-Authenticate: Digest realm="pbx", nonce="n", qop="auth"|'
        phone.reply(await phone.expect("REFER"), 407, challenge)
        again = await phone.expect("REFER", "2 REFER")
        assert 'username="id7"' in header(again, "Proxy-Authorization")
        phone.reply(again, 407, challenge)
        assert await transfer is False  # A wrong password is not tried twice.


async def test_a_transfer_that_a_proxy_deals_back_to_an_agent_is_not_answered(stack):
    async with serving(Phone(stack)) as phone:
        assert (await phone.ask("INVITE", 1, phone.offer(), f"{call.OURS}: 1|")).startswith("SIP/2.0 482")


@pytest.mark.parametrize(
    ("said", "after", "verdict", "voicemail"),
    [
        ("", [], "person", False),
        ("Hello?", [], "person", False),
        ("Riverside clinic, Maria speaking.", [], "person", False),
        (GREETING, [], "recording", False),
        (GREETING, [quiet(0.3), beep(440)], "recording", True),
        ("Leave a message.", [quiet(1.2), beep(1400, 0.2)], "recording", True),
    ],
)
def test_a_spoken_greeting_is_told_from_a_recorded_one(said, after, verdict, voicemail):
    screen = Screen()
    for frame in frames(quiet(0.5), spoken(said) if said else quiet(0), *after, quiet(3)):
        screen.hear(frame)
    assert (screen.verdict, screen.voicemail) == (verdict, voicemail)


def test_a_recording_that_begins_like_a_person_is_found_out_when_it_talks_on():
    screen, verdicts = Screen(), []
    for frame in frames(spoken("Hello."), quiet(1.5), spoken(GREETING)):
        screen.hear(frame)
        verdicts.append(screen.verdict)
    assert list(dict.fromkeys(verdicts)) == [None, "person", "recording"]


@pytest.mark.parametrize("seed", range(5))
def test_keys_are_heard_in_band_off_pitch_and_in_noise_and_speech_is_no_key(seed):
    rng, sounds, time = np.random.default_rng(seed), [spoken(GREETING)], np.arange(560) / 8000
    for key in "1234567890*#55":
        row, column = divmod("123456789*0#".index(key), 3)
        pair = np.array([[(697, 770, 852, 941)[row]], [(1209, 1336, 1477)[column]]]) * rng.uniform(
            0.995, 1.005
        )
        tone = rng.uniform(0.1, 0.2, 2) @ np.sin(2 * np.pi * pair * time) + rng.normal(0, 0.01, len(time))
        sounds += [quiet(rng.uniform(0.06, 0.1)), tone]
    tones = KeyTones()
    assert "".join(map(tones.hear, frames(*sounds, quiet(0.1)))) == "1234567890*#55"


@pytest.mark.parametrize(
    ("caller", "given", "said"),
    [
        (
            "+155",
            {"who": "Ann Lee", "asked_for": "x_ray"},
            "A call from Ann Lee, on 1 5 5. They asked for x ray.",
        ),
        (
            "say 1 yes",
            {"about": "renew"},
            "A call from an unknown number. I could not help them. It is about renew.",
        ),
        ("12", {"urgent": True}, "An urgent call from 1 2."),
    ],
)
def test_the_target_is_told_who_is_calling_and_why(caller, given, said):
    nothing = {"who": "", "asked_for": "", "about": "", "urgent": False}
    assert introduce(Errand("transfer", nothing | given), caller) == said


async def test_fuzzed_answers_to_our_call_never_strand_the_caller(phone, caplog):
    rng = random.Random(0)
    for _ in range(40):
        transfer, invite = await ring(phone, screened=False)
        # Hosts and ports are left alone, so that all audio stays with this test.
        more = spoil(RESPONSE, rng, 0.3).replace("\r\n", "|")
        body = phone.offer(spoil("[RTP/SAVP] [0] [101]", rng, 0.3))
        phone.reply(invite, rng.choice([200, 200, 401, 407, 302, 699]), more, body)
        phone.reply(invite, 486)
        await phone.expect("ACK")
        while not transfer.done():
            with contextlib.suppress(TimeoutError):
                phone.reply(await asyncio.wait_for(phone.expect(("REFER", "BYE")), 0.02), 403)
        assert transfer.result() is False and phone.legs[0].receive() is not None
    assert not [record for record in caplog.records if record.levelname == "ERROR"]
