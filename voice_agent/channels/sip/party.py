"""The other end of one SIP dialog: a caller, or the target of a transfer."""

import asyncio
import re
import time
from collections.abc import Callable

from voice_agent.audio.convert import Samples, silence
from voice_agent.channels.leg import Leg, PeerError
from voice_agent.channels.sip import syntax
from voice_agent.channels.sip.dialog import ALLOW, Dialog
from voice_agent.channels.sip.endpoint import Incoming
from voice_agent.channels.sip.media import EVENTS, Media, TimedSamples
from voice_agent.channels.sip.syntax import SDP, SipPacket, SipRequest
from voice_agent.channels.sip.timer import Timer
from voice_agent.channels.sip.tones import KeyTones

ACCEPT = ("Accept", f"{SDP}, multipart/mixed, application/dtmf-relay, application/dtmf")
TWIN_SECONDS = 1.0
"""Some gateways send each key in two ways. The second comes within this time."""
RETRY_SECONDS = 2.0


class Party(Leg):
    channel = "sip"

    def __init__(self, dialog: Dialog, media: Media, caller: str = "") -> None:
        super().__init__(caller, media.rate)
        self.dialog, self.media = dialog, media
        self.up = False
        """The call has been answered, and nobody has sent BYE."""
        self.on_referral: Callable[[int], None] | None = None
        """Takes each status that the peer reports of a transfer."""
        self._tones = KeyTones()
        self._last_key = "", "", 0.0
        self._number = -1
        self._offered_in: int | None = None
        """The INVITE whose ACK will bring the answer to our offer."""
        self._updates = self._offering = False
        self._description = ""
        self._timer: asyncio.Task[None] | None = None

    # Audio.

    def receive(self) -> Samples | None:
        terms = self.media.sdp.terms
        self.held = terms is not None and terms.held
        for taken in self.media.read(self.rate):
            self.arrived()
            if isinstance(taken, TimedSamples):
                self.hear(*taken)
            elif taken:
                self._press(taken, "event")
        if (frame := super().receive()) is not None and self._last_key[1] in ("", "tone"):
            if key := self._tones.hear(frame):
                self._press(key, "tone")
            if self._tones.sounding:
                return silence(len(frame))
        return frame

    def send(self, samples: Samples) -> None:
        self.media.send(samples)

    def _press(self, key: str, way: str) -> None:
        last, last_way, at = self._last_key
        self._last_key = key, way, time.monotonic()
        if key != last or way == last_way or time.monotonic() - at > TWIN_SECONDS:
            self.press(key)

    # Signalling.

    async def hang_up(self) -> None:
        self.leave()
        self.media.close()
        if self._timer:
            self._timer.cancel()
        if self.up:
            self.up = False
            await self.dialog.ask("BYE")

    def describe(self, request: SipRequest) -> str:
        """Our answer to the request's offer or, for an INVITE without one, our own offer."""
        if (offer := syntax.body_of(request, SDP)) is not None:
            return self.media.sdp.answer(offer)
        if request.method != "INVITE":
            return ""
        self._offered_in = syntax.sequence(request)[0]
        return self.media.sdp.offer()

    def accept(self, incoming: Incoming, description: str) -> None:
        """Says 200 to an INVITE or UPDATE."""
        request, timer = incoming.request, Timer.asked_by(incoming.request)
        self.up, self._description = True, description or self._description
        self._updates |= "update" in syntax.tokens(request, "allow")
        self.dialog.follow(request)
        headers = [*self.dialog_headers(incoming), ALLOW, ("Supported", "timer")]
        headers += timer.response_headers if timer else []
        if acknowledged := self.dialog.endpoint.respond(incoming, 200, headers, description):
            acknowledged.add_done_callback(self._check_acknowledged)
        if self._timer:
            self._timer.cancel()
        self._timer = timer and self.dialog.endpoint.spawn(self._keep(timer))

    def dialog_headers(self, incoming: Incoming) -> list[tuple[str, str]]:
        contact = self.dialog.endpoint.contact(incoming.hop)
        return [*syntax.copied(incoming.request, "Record-Route"), ("Contact", contact)]

    def begin(self, response: SipPacket, offer: str) -> None:
        """The peer has answered a call of ours."""
        self.up, self._description = True, offer
        self.take_answer(response)
        self.arrived()  # The time that it rang is no stall.

    def take_answer(self, message: SipPacket) -> None:
        try:
            self.media.sdp.accept(syntax.body_of(message, SDP) or "")
        except ValueError:
            self.leave(PeerError("its answer has no audio that we can use"))

    def take(self, incoming: Incoming) -> None:
        """A request within the dialog."""
        request, respond = incoming.request, self.dialog.endpoint.respond
        number = syntax.sequence(request)[0]
        if request.method == "ACK":
            if number == self._offered_in:
                self._offered_in = None
                self.take_answer(request)
            return
        if number < self._number and request.method != "BYE":
            respond(incoming, 500)  # Overtaken by a later one (12.2.2).
            return
        self._number = number
        if incoming.hop.reliable and incoming.hop not in self.dialog.hops:
            self.dialog.hops = [incoming.hop, self.dialog.hops[-1]]  # The peer has connected anew.
        match request.method:
            case "BYE":
                self.up = False
                respond(incoming, 200)
                self.leave()
            case "INVITE" | "UPDATE":
                self._renegotiate(incoming)
            case "INFO":
                respond(incoming, self._take_info(request), [ACCEPT])
            case "NOTIFY":
                respond(incoming, self._take_notice(request))
            case _:
                respond(incoming, 200, [ALLOW, ACCEPT])

    def _renegotiate(self, incoming: Incoming) -> None:
        respond = self.dialog.endpoint.respond
        if not self.up:
            respond(incoming, 500, [("Retry-After", "1")])
        elif self._offering and (incoming.request.body or incoming.request.method == "INVITE"):
            respond(incoming, 491)
        else:
            try:
                description = self.describe(incoming.request)
            except ValueError:
                respond(incoming, 488)  # The call goes on under the old terms.
            else:
                self.accept(incoming, description)

    def _take_info(self, request: SipRequest) -> int:
        body = syntax.body_of(request, "application/dtmf-relay") or syntax.body_of(
            request, "application/dtmf"
        )
        if body is None:
            return 415 if request.body else 200
        if found := re.search(
            r"^\s*(?:signal\s*=\s*)?(1[01]|[0-9*#])\s*$", body, re.IGNORECASE | re.MULTILINE
        ):
            try:
                self._press(EVENTS[int(found[1])] if found[1].isdigit() else found[1], "info")
            except PeerError as error:
                self.leave(error)
        return 200

    def _take_notice(self, request: SipRequest) -> int:
        if not self.on_referral or syntax.split(syntax.header(request, "event", "o"))[0].lower() != "refer":
            return 481
        if found := re.match(r"\s*SIP/2\.0 ([1-6][0-9][0-9])", request.text):
            self.on_referral(int(found[1]))
        return 200

    def _check_acknowledged(self, acknowledged: asyncio.Task[bool]) -> None:
        if not (acknowledged.cancelled() or acknowledged.result()):
            self.leave(PeerError("our answer was never acknowledged; behind NAT, set --advertise"))

    async def _keep(self, timer: Timer) -> None:
        await asyncio.sleep(timer.due)
        while timer.ours and (status := await self._renew(timer)) not in (408, 481):
            await asyncio.sleep(RETRY_SECONDS if status == 491 else timer.due)
        self.leave(PeerError("the session was not renewed"))

    async def _renew(self, timer: Timer) -> int:
        if self._updates:
            return (await self.dialog.ask("UPDATE", timer.request_headers)).status_code
        self._offering = True
        try:
            response = await self.dialog.ask("INVITE", timer.request_headers, self._description)
        finally:
            self._offering = False
        if response.status_code < 300 and response.body:
            self.take_answer(response)
        return response.status_code
