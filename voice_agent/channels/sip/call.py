"""One SIP call, once it is ringing."""

import asyncio
import re
from urllib.parse import quote, unquote

from aiosipua import IncomingCall, SipUAC
from aiosipua.utils import format_addr

from voice_agent.audio.convert import PHONE_RATE, Samples, silence
from voice_agent.channels.jitter import FRAMES_A_SECOND
from voice_agent.channels.leg import RING_SECONDS, Leg
from voice_agent.channels.sip.media import Media


def caller_number(header: str) -> str:
    """Carriers send `tel:` URIs and parameters after the number, and aiosipua misreads both."""
    found = re.match(r"\s*(?:tel:([^;>]+)|sips?:([^;:@>]+)[^@>]*@)", header.rpartition("<")[2])
    return unquote(found[1] or found[2]) if found else ""


class SipLeg(Leg):
    channel = "sip"

    def __init__(self, call: IncomingCall, media: Media) -> None:
        super().__init__(caller_number(call.invite.get_header("from") or ""))
        self.call, self.media = call, media
        self._transferred: asyncio.Future[bool] | None = None

    def receive(self) -> Samples | None:
        self.held = self.media.terms is not None and self.media.terms.held
        self.media.read(self)
        if self.held:
            self.media.send(silence(PHONE_RATE // FRAMES_A_SECOND))  # Keeps the RTP clock running.
        return super().receive()

    def send(self, samples: Samples) -> None:
        self.media.send(samples)

    async def transfer(self, target: str) -> bool:
        """Asks the peer to call `target`. Our dialog stays up until it reports that somebody answered."""
        if not target.startswith(("sip:", "sips:", "tel:")):
            number = quote("".join(target.split()), safe="+*")
            target = f"sip:{number}@{format_addr(*self.call.source_addr)}"
        assert self.call.transport
        client = SipUAC(self.call.transport, advertised_addr=self.call.advertised_addr)
        self._transferred = asyncio.get_running_loop().create_future()
        client.send_refer(self.call.dialog, target, self.call.source_addr)
        try:
            return await asyncio.wait_for(self._transferred, RING_SECONDS)
        except TimeoutError:
            return False

    def progress(self, status: int) -> None:
        """Takes the status that the peer reports of the transfer."""
        if self._transferred is None or status < 200:
            return
        if not self._transferred.done():
            self._transferred.set_result(status < 300)
        elif status < 300:
            self.gone = self.gone or "transferred"  # Answered after we had given up.

    def bye(self) -> None:
        # Many PBXs hang up on us as soon as they have taken over a transfer.
        if self._transferred and not self._transferred.done():
            self.gone = "transferred"
        self.leave()
