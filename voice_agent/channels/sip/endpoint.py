"""SIP transactions (17): what is lost is sent again, what comes twice counts once, challenges are met."""

import asyncio
import contextlib
import secrets
import ssl
from collections import Counter, OrderedDict
from collections.abc import AsyncIterator, Callable, Coroutine, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias, TypeVar

from voice_agent.channels.leg import format_addr, listed
from voice_agent.channels.sip import syntax
from voice_agent.channels.sip.settings import SipSettings
from voice_agent.channels.sip.syntax import Headers, SipPacket, SipRequest, SipResponse
from voice_agent.channels.sip.transport import Hop, Transport

T = TypeVar("T")
_TransactionKey: TypeAlias = tuple[str | None, str | None, int, str]

T1, T2 = 0.5, 4.0
TIMEOUT = 64 * T1
SILENT_SECONDS = 4.0
"""A server that says nothing for this long is passed over, if there is another or a caller is waiting."""
REMEMBERED = 2_000
"""Responses and ACKs kept, to be sent again if what they answer is."""
CHALLENGES = 3
"""A proxy and a server may each make one, and a nonce may go stale."""
REASONS = {
    100: "Trying", 180: "Ringing", 200: "OK", 400: "Bad Request", 405: "Method Not Allowed",
    415: "Unsupported Media Type", 420: "Bad Extension", 422: "Session Interval Too Small",
    481: "Call/Transaction Does Not Exist", 482: "Loop Detected", 486: "Busy Here",
    487: "Request Terminated", 488: "Not Acceptable Here", 491: "Request Pending",
    500: "Server Internal Error", 503: "Service Unavailable",
}  # fmt: skip


@dataclass
class Incoming:
    request: SipRequest
    hop: Hop
    """Where responses go."""
    source: Hop
    tag: str = field(default_factory=lambda: secrets.token_hex(8))
    """Ours, unless the request names one."""


@dataclass
class Outgoing:
    request: SipRequest
    hops: Sequence[Hop]
    """Those that fail are dropped from the front."""
    answered: asyncio.Event = field(default_factory=asyncio.Event)
    """Set by any response to the present try."""
    rang: bool = False
    withdrawn: bool = False


class Endpoint:
    def __init__(self, settings: SipSettings, on_request: Callable[[Incoming], None]) -> None:
        self.settings, self._on_request = settings, on_request
        self.transport = Transport(
            settings, lambda host: host in self._guests or self.trusts(host), self._take
        )
        self.providers: set[str] = set()
        """The hosts of our registrar or proxy, which may therefore call us."""
        self._guests: Counter[str] = Counter()
        self._waiting: dict[_TransactionKey, tuple[Outgoing, asyncio.Future[SipResponse]]] = {}
        self._sent: OrderedDict[_TransactionKey, tuple[bytes, Hop]] = OrderedDict()
        self._unacknowledged: dict[tuple[str | None, int], asyncio.Event] = {}
        self._tasks: set[asyncio.Task[Any]] = set()

    def trusts(self, host: str) -> bool:
        return host in self.providers or listed(host, self.settings.networks)

    @contextlib.contextmanager
    def hearing(self, hops: Sequence[Hop]) -> Iterator[None]:
        """Lets hosts that we call be heard meanwhile. That does not make them trusted."""
        hosts = Counter(hop.address[0] for hop in hops)
        self._guests += hosts
        try:
            yield
        finally:
            self._guests -= hosts

    def spawn(self, work: Coroutine[Any, Any, T]) -> asyncio.Task[T]:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
        return task

    async def stop(self, seconds: float) -> None:
        """Gives our last requests time to be answered."""
        with contextlib.suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await asyncio.sleep(0.02)
                while self._waiting:
                    await asyncio.sleep(0.02)
        for task in self._tasks:
            task.cancel()
        await asyncio.gather(*self._tasks, return_exceptions=True)
        self.transport.close()

    def contact(self, hop: Hop) -> str:
        user = self.settings.account.user if self.settings.account else "agent"
        transport = f";transport={hop.transport.lower()}" if hop.reliable else ""
        return f"<sip:{user}@{format_addr(*self.transport.own_address(hop))}{transport}>"

    # Answering.

    def respond(
        self, incoming: Incoming, status: int, headers: Headers = (), body: str = ""
    ) -> asyncio.Task[bool] | None:
        """For a final response to an INVITE, gives whether it gets its ACK."""
        request = incoming.request
        response = SipResponse(status_code=status, reason_phrase=REASONS[status])
        syntax.fill(
            response, [*syntax.copied(request, "Via", "From", "To", "Call-ID", "CSeq"), *headers], body
        )
        if status > 100 and not syntax.tag(request, "to"):
            response.set_header("To", f"{syntax.header(request, 'to')};tag={incoming.tag}")
        self._send_and_keep(_key(request), response, incoming.hop)
        if request.method != "INVITE" or status < 200 or (status >= 300 and incoming.hop.reliable):
            return None
        key, acknowledged = (request.call_id, syntax.sequence(request)[0]), asyncio.Event()
        if status >= 300 and len(self._unacknowledged) >= REMEMBERED:
            return None
        self._unacknowledged[key] = acknowledged
        task = self.spawn(self._repeat(bytes(response), incoming.hop, acknowledged))
        task.add_done_callback(lambda _: self._unacknowledged.pop(key, None))
        return task

    # Asking.

    async def ask(self, outgoing: Outgoing, number: Callable[[], int]) -> SipResponse:
        """The final response. Each try takes a new CSeq `number`. Silence is 408, and no way there 503."""
        request, settings = outgoing.request, self.settings
        with self.hearing(outgoing.hops):
            challenges = 0
            while True:
                request.set_header("CSeq", f"{number()} {request.method}")
                response = await self._try(outgoing)
                failed = response.status_code == 503 or not outgoing.answered.is_set()
                if outgoing.withdrawn:
                    return response
                if failed and outgoing.hops[1:]:
                    outgoing.hops = outgoing.hops[1:]
                elif not (
                    response.status_code in (401, 407)
                    and (challenges := challenges + 1) <= CHALLENGES
                    and self.trusts(outgoing.hops[0].address[0])  # A digest lets its reader guess passwords.
                    and settings.login
                    and _is_new(response, request)
                    and syntax.authorize(request, response, settings.login, settings.password)
                ):
                    return response

    async def cancel(self, invite: Outgoing) -> None:
        """Only after a response, or the CANCEL could overtake its INVITE (9.1)."""
        invite.withdrawn = True
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(invite.answered.wait(), TIMEOUT)
            if _key(invite.request) in self._waiting:
                await self._exchange(
                    Outgoing(_sibling("CANCEL", invite.request, invite.request), invite.hops)
                )

    def acknowledge(self, ack: SipRequest, response: SipResponse, hop: Hop) -> None:
        """The ACK of a 2xx is a transaction of its own."""
        self._stamp(ack, hop)
        self._send_and_keep(_key(response, "ACK"), ack, hop)

    async def _try(self, outgoing: Outgoing) -> SipResponse:
        request, hop = outgoing.request, outgoing.hops[0]
        outgoing.answered.clear()
        try:
            await self.transport.open(hop)
            self._stamp(request, hop)
        except OSError as error:
            return SipResponse(status_code=503, reason_phrase=_cause(error))
        response = await self._exchange(outgoing)
        if request.method == "INVITE" and response.status_code >= 300 and response.call_id:
            self._send_and_keep(_key(response, "ACK"), _sibling("ACK", request, response), hop)
        return response

    async def _exchange(self, outgoing: Outgoing) -> SipResponse:
        request, hop = outgoing.request, outgoing.hops[0]
        invite, key = request.method == "INVITE", _key(request)
        final: asyncio.Future[SipResponse] = asyncio.get_running_loop().create_future()
        self._waiting[key] = outgoing, final
        self.transport.send(bytes(request), hop)
        repeating = self.spawn(
            self._repeat(bytes(request), hop, outgoing.answered if invite else asyncio.Event())
        )
        if hop.reliable:
            repeating.cancel()
        try:
            hurried = outgoing.hops[1:] or request.method in ("INVITE", "REGISTER")
            await asyncio.wait([final], timeout=SILENT_SECONDS if hurried else TIMEOUT)
            if not final.done() and outgoing.answered.is_set():
                await asyncio.wait([final], timeout=2 * TIMEOUT if invite else TIMEOUT)
            return final.result() if final.done() else SipResponse(status_code=408, reason_phrase="no answer")
        finally:
            repeating.cancel()
            del self._waiting[key]

    def _stamp(self, request: SipRequest, hop: Hop) -> None:
        ours = format_addr(*self.transport.own_address(hop))
        request.set_header(
            "Via", f"SIP/2.0/{hop.transport} {ours};rport;branch=z9hG4bK{secrets.token_hex(8)}"
        )
        if request.get_header("contact") is not None:
            request.set_header("Contact", self.contact(hop))

    async def _repeat(self, data: bytes, hop: Hop, until: asyncio.Event) -> bool:
        async for _ in _intervals(until):
            self.transport.send(data, hop)
        return until.is_set()

    def _send_and_keep(self, key: _TransactionKey, message: SipPacket, hop: Hop) -> None:
        self._sent[key] = bytes(message), hop
        self.transport.send(*self._sent[key])
        if len(self._sent) > REMEMBERED:
            self._sent.popitem(last=False)

    # Receiving.

    def _take(self, data: bytes, source: Hop) -> None:
        try:
            message = syntax.parse(data)
            port = syntax.note_source(message, source.address) if isinstance(message, SipRequest) else 0
        except ValueError:  # Without its headers, a refusal could not be matched to it.
            return
        if isinstance(message, SipResponse):
            self._take_response(message)
        else:
            hop = source if source.reliable else Hop("UDP", (source.address[0], port))
            self._take_request(Incoming(message, hop, source))

    def _take_request(self, incoming: Incoming) -> None:
        request = incoming.request
        if request.method == "ACK":
            if acknowledged := self._unacknowledged.get((request.call_id, syntax.sequence(request)[0])):
                acknowledged.set()
        elif sent := self._sent.get(_key(request)):
            return self.transport.send(sent[0], incoming.hop)
        try:
            return self._on_request(incoming)
        except ValueError:
            if request.method != "ACK":
                self.respond(incoming, 400)
            return None

    def _take_response(self, response: SipResponse) -> None:
        if waiting := self._waiting.get(_key(response)):
            outgoing, final = waiting
            outgoing.answered.set()
            outgoing.rang |= 100 < response.status_code < 200
            if response.status_code >= 200 and not final.done():
                final.set_result(response)
        elif syntax.sequence(response)[1] == "INVITE" and (ack := self._sent.get(_key(response, "ACK"))):
            self.transport.send(*ack)


async def _intervals(until: asyncio.Event) -> AsyncIterator[None]:
    interval, waited = T1, 0.0
    while waited < TIMEOUT:
        try:
            await asyncio.wait_for(until.wait(), interval)
            return
        except TimeoutError:
            yield
        waited, interval = waited + interval, min(2 * interval, T2)


def _key(message: SipPacket, method: str = "") -> _TransactionKey:
    number, own = syntax.sequence(message)
    method = method or (message.method if isinstance(message, SipRequest) else own)
    return syntax.split(syntax.header(message, "via"))[1].get("branch"), message.call_id, number, method


def _sibling(method: str, invite: SipRequest, addressee: SipPacket) -> SipRequest:
    """A CANCEL, or the ACK of a refusal, which share their INVITE's branch."""
    headers = [*syntax.copied(invite, "Route", "From", "Call-ID"), *syntax.copied(addressee, "To")]
    request = syntax.request(
        method, invite.uri, [*headers, ("CSeq", f"{syntax.sequence(invite)[0]} {method}")]
    )
    request.set_header("Via", syntax.header(invite, "via"))
    return request


def _is_new(challenge: SipResponse, request: SipRequest) -> bool:
    """A second challenge of one kind means a wrong password, and PBXs ban those who insist."""
    prefix = "proxy-" if challenge.status_code == 407 else ""
    asked = syntax.header(challenge, f"{prefix or 'www-'}authenticate")
    return not request.get_header(f"{prefix}authorization") or "stale=true" in asked.lower().replace('"', "")


def _cause(error: OSError) -> str:
    if isinstance(error, ssl.SSLCertVerificationError):
        return f"its certificate is refused: {error.verify_message}"
    return f"no connection: {error.strerror or str(error) or 'timed out'}"
