"""The SIP channel alone, with an answerer that only moves audio when told to."""

import asyncio
import contextlib
import random
import re
import socket
import struct

import numpy as np
import pytest

from benchmarks.nodes import HOST, free_port
from voice_agent.channels import leg as limits
from voice_agent.channels.leg import PeerError
from voice_agent.channels.sip import call as sip_call
from voice_agent.channels.sip.server import SipServer, SipSettings
from voice_agent.service.settings import LOOPBACK

pytestmark = pytest.mark.anyio

TONE = np.full(160, 0.25, np.float32)


class Phone:
    """Both ends: it is the server's answerer, and it speaks SIP to it by hand."""

    draining = False

    def __init__(self, stack):
        self.sip, self.rtp, self.stranger = (
            stack.enter_context(socket.socket(type=socket.SOCK_DGRAM)) for _ in "123"
        )
        for each in (self.sip, self.rtp, self.stranger):
            each.bind((HOST, 0))
            each.setblocking(False)
        self.server = SipServer(self, SipSettings((HOST, free_port()), LOOPBACK))
        self.legs, self.to, self.ended = [], f"<sip:agent@{HOST}>", asyncio.Future()

    def admits(self, channel):
        return True

    def answer(self, leg):
        self.legs.append(leg)
        return self.ended if len(self.legs) == 1 else None

    def offer(self, media="RTP/AVP 0 101", more="", host=HOST):
        port = self.rtp.getsockname()[1]
        lines = f"v=0|o=- 1 1 IN IP4 {HOST}|s=-|c=IN IP4 {host}|t=0 0|m=audio {port} {media}|"
        return f"{lines}a=rtpmap:101 telephone-event/8000|{more}".replace("|", "\r\n")

    def request(self, method, number, body="", more="", kind="application/sdp"):
        head = (
            f"{method} sip:agent@{HOST} SIP/2.0|Via: SIP/2.0/UDP {HOST};rport;branch=z9hG4bK{method}{number}|"
            f"From: <sip:%2B15550100@{HOST}>;tag=1|To: {self.to}|Call-ID: one|CSeq: {number} {method}|"
            f"Contact: <sip:{HOST}>|Max-Forwards: 70|{more}Content-Type: {kind}|Content-Length: {len(body)}||"
        )
        return (head.replace("|", "\r\n") + body).encode()

    def send(self, data):
        self.sip.sendto(data, self.server.settings.address)

    async def expect(self, start):
        async with asyncio.timeout(30):
            while not (
                text := (await asyncio.get_running_loop().sock_recv(self.sip, 4096)).decode(errors="replace")
            ).startswith(start):
                pass
        return text

    async def invite(self, number, body, more=""):
        self.send(self.request("INVITE", number, body, more))
        answer = await self.expect("SIP/2.0 200")
        self.to, self.media = (
            re.search("To: (.*)\r", answer)[1],
            (HOST, int(re.search(r"m=audio (\d+)", answer)[1])),
        )
        self.send(self.request("ACK", number))
        return answer

    def reply(self, request, status):
        self.send(f"SIP/2.0 {status} Whatever\r\n{request.partition(chr(10))[2]}".encode())

    def packet(self, kind, timestamp, payload, source=None):
        (source or self.rtp).sendto(struct.pack("!BBHII", 0x80, kind, 0, timestamp, 7) + payload, self.media)

    def beat(self):
        """What the agent hears, and whether the phone hears the agent."""
        if (heard := self.legs[0].receive()) is not None:
            self.legs[0].send(TONE)
        with contextlib.suppress(BlockingIOError):
            return heard, len(self.rtp.recv(2048)) == 172
        return heard, False


@pytest.fixture
async def phone(stack):
    phone = Phone(stack)
    await phone.server.start()
    yield phone
    phone.send(phone.request("BYE", 9999))
    await phone.expect("SIP/2.0")
    await phone.server.stop()


async def test_rtp_is_taken_from_the_peer_alone_even_if_a_stranger_is_first(phone):
    await phone.invite(1, phone.offer())
    assert phone.legs[0].caller == "+15550100"
    phone.packet(0, 0, b"\x80" * 160, phone.stranger)
    phone.packet(101, 0, b"\x05\x80\x00\xa0", phone.stranger)
    heard, audible = phone.beat()
    assert (heard.any(), audible, list(phone.legs[0].keys)) == (False, True, [])
    phone.packet(0, 0, b"\x80" * 160)
    assert phone.beat()[0].all()


async def test_behind_nat_audio_goes_back_to_where_it_comes_from(phone):
    await phone.invite(1, phone.offer(host="127.0.0.9"))
    phone.packet(0, 0, b"\x80" * 160)
    phone.packet(0, 160, b"\x80" * 160, phone.stranger)
    heard, audible = phone.beat()
    assert heard.all() and audible and phone.legs[0].audio.depth == 0


async def test_each_key_counts_once_whichever_of_its_packets_come(phone):
    await phone.invite(1, phone.offer())
    for timestamp, key, end in [(0, 5, 0), (0, 5, 1), (800, 5, 0), (0, 5, 1), (1600, 11, 1), (1600, 11, 1)]:
        phone.packet(101, timestamp, bytes([key, 0x80 * end, 0, 160]))
    phone.beat()
    assert list(phone.legs[0].keys) == ["5", "5", "#"]


@pytest.mark.parametrize("hold", [{"more": "a=sendonly|"}, {"more": "a=inactive|"}, {"host": "0.0.0.0"}])
async def test_hold_stops_the_call_and_does_not_count_as_a_stall(phone, hold, monkeypatch):
    await phone.invite(1, phone.offer())
    await phone.invite(2, phone.offer(**hold))
    monkeypatch.setattr(limits, "STALL_SECONDS", -1)
    assert phone.beat() == (None, False)
    await phone.invite(3, phone.offer())
    with pytest.raises(PeerError, match="nothing received"):
        phone.beat()
    monkeypatch.undo()
    assert phone.beat()[1]


@pytest.mark.parametrize("offer", [{"media": "RTP/AVP 18"}, {"media": "RTP/SAVP 0"}, {"host": "localhost"}])
async def test_an_offer_that_cannot_be_met_is_refused_and_forgotten(phone, offer):
    phone.send(phone.request("INVITE", 1, phone.offer(**offer)))
    await phone.expect("SIP/2.0 488")
    assert not phone.legs and not phone.server.active_calls


async def test_lost_messages_are_made_good_both_ways_along_the_route(phone):
    routes = "Record-Route: <sip:127.0.0.3;lr>|Record-Route: <sip:127.0.0.4;lr>|"
    invite = phone.request("INVITE", 1, phone.offer(), routes)
    answer = await phone.invite(1, phone.offer(), routes)
    phone.send(invite)
    assert await phone.expect("SIP/2.0") == answer and len(phone.legs) == 1
    phone.ended.set_result("finished")
    bye = await phone.expect("BYE")
    assert await phone.expect("BYE") == bye
    assert [re.findall(r"(127.0.0.\d);lr", text) for text in (answer, bye)] == [
        ["127.0.0.3", "127.0.0.4"]
    ] * 2
    assert not phone.server.active_calls


@pytest.mark.parametrize(("then", "gone"), [("403", None), ("rings", None), ("BYE", "transferred")])
async def test_a_transfer_that_the_peer_refuses_never_reports_or_takes_over(phone, then, gone, monkeypatch):
    monkeypatch.setattr(sip_call, "RING_SECONDS", 0.2 if then == "rings" else 30)
    await phone.invite(1, phone.offer())
    transfer = asyncio.create_task(phone.legs[0].transfer("+1 555 0123"))
    refer = await phone.expect("REFER")
    assert f"Refer-To: <sip:+15550123@{HOST}:{phone.sip.getsockname()[1]}>" in refer
    phone.reply(refer, 403 if then == "403" else 202)
    if then == "BYE":
        phone.send(phone.request("BYE", 2))
        await phone.expect("SIP/2.0 200")
        transfer.cancel()
    else:
        assert await transfer is False
    assert phone.legs[0].gone == gone


async def test_fuzzed_sip_and_rtp_leave_a_call_under_way_alone(phone, caplog):
    await phone.invite(1, phone.offer())
    rng, to, phone.to = random.Random(0), phone.to, f"<sip:agent@{HOST}>"
    for n in range(300):
        # Only the From line and what follows change, so every answer still goes to this socket.
        head, _, rest = phone.request("INVITE", 100 + n, phone.offer("RTP/AVP 18")).partition(b"From")
        rest = bytearray(b"From" + rest.replace(b"ID: one", b"ID: other%d" % n))
        for _ in range(rng.randint(1, 6)):
            rest[rng.randrange(len(rest))] = rng.choice(b"\x00\xff:;<>= 9-\r\n")
        phone.send(head + rest)
        phone.rtp.sendto(
            rng.choice([b"", b"\x80\x00", b"\x90\x65", b"\xbf\x08"]) + rng.randbytes(n), phone.media
        )
        phone.beat()
        await asyncio.sleep(0)
    phone.to = to
    async with asyncio.timeout(30):
        while list(phone.server.active_calls) != ["one"]:
            await asyncio.sleep(0.05)
    with contextlib.suppress(BlockingIOError):
        while phone.sip.recv(4096):
            pass
    await phone.invite(2, phone.offer())
    assert phone.legs[0].gone is None
    assert [record.exc_info for record in caplog.records if record.levelname == "ERROR"] == []
