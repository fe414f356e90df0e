"""What two SIP parties keep for the length of a call (12)."""

import itertools
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field

from voice_agent.channels.sip import syntax
from voice_agent.channels.sip.endpoint import Endpoint, Incoming, Outgoing
from voice_agent.channels.sip.syntax import Headers, SipPacket, SipRequest, SipResponse
from voice_agent.channels.sip.transport import Hop, default_port

METHODS = ("INVITE", "ACK", "CANCEL", "BYE", "OPTIONS", "UPDATE", "INFO", "NOTIFY")
ALLOW = ("Allow", ", ".join(METHODS))


@dataclass
class Dialog:
    """Its requests go to the hop that it began with, whatever Contact says, which NAT makes wrong."""

    endpoint: Endpoint
    hops: Sequence[Hop]
    ours: str
    theirs: str
    """From and To as they were written, since a `tel:` URI must go back unchanged."""
    target: str
    routes: Sequence[str] = ()
    id: str = field(default_factory=lambda: secrets.token_hex(16))
    numbers: "itertools.count[int]" = field(default_factory=lambda: itertools.count(1))

    @classmethod
    def answering(cls, endpoint: Endpoint, incoming: Incoming) -> "Dialog":
        invite, hops = incoming.request, [incoming.hop]
        via = invite.via[0]
        if (
            incoming.hop.reliable
            and (port := via.port or default_port(incoming.hop.transport)) in syntax.PORTS
        ):
            # Where the peer listens, should it close this connection (18.2.2).
            hops.append(Hop(incoming.hop.transport, (incoming.hop.address[0], port), via.host.strip("[]")))
        theirs = syntax.header(invite, "from")
        ours = f"{syntax.header(invite, 'to')};tag={incoming.tag}"
        routes = invite.get_header_values("record-route")
        dialog = cls(endpoint, hops, ours, theirs, syntax.split(theirs)[0], routes, invite.call_id or "")
        dialog.follow(invite)
        return dialog

    @classmethod
    def calling(cls, endpoint: Endpoint, hops: Sequence[Hop], ours: str, uri: str) -> "Dialog":
        proxy = endpoint.settings.proxy
        routes = [f"<{proxy}>" if ";lr" in proxy else f"<{proxy};lr>"] if proxy else []
        return cls(endpoint, hops, f"{ours};tag={secrets.token_hex(8)}", f"<{uri}>", uri, routes)

    @property
    def tag(self) -> str:
        return self.ours.rpartition(";tag=")[2]

    def follow(self, message: SipPacket) -> None:
        self.target = syntax.split(syntax.header(message, "contact"))[0] or self.target

    def request(self, method: str, headers: Headers = (), body: str = "") -> SipRequest:
        known = [("From", self.ours), ("To", self.theirs), ("Call-ID", self.id)]
        if method in ("INVITE", "UPDATE", "REFER"):
            known += [("Contact", ""), ALLOW]  # The endpoint knows the address once it has a connection.
        routes = [("Route", route) for route in self.routes]
        return syntax.request(method, self.target, [*routes, *known, *headers], body)

    async def ask(self, method: str, headers: Headers = (), body: str = "") -> SipResponse:
        return await self.send(Outgoing(self.request(method, headers, body), self.hops))

    async def send(self, outgoing: Outgoing) -> SipResponse:
        request = outgoing.request
        response = await self.endpoint.ask(outgoing, self.numbers.__next__)
        if request.method == "INVITE" and response.status_code < 300:
            if not syntax.tag(request, "to"):
                self.hops, self.theirs = outgoing.hops[:1], syntax.header(response, "to")
                self.routes = response.get_header_values("record-route")[::-1]
            self.follow(response)
            credentials = syntax.copied(request, "Authorization", "Proxy-Authorization")
            ack = self.request("ACK", [("CSeq", f"{syntax.sequence(request)[0]} ACK"), *credentials])
            self.endpoint.acknowledge(ack, response, outgoing.hops[0])
        return response
