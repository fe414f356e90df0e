"""Calls from Twilio: its webhooks, and its Media Streams WebSocket."""

import asyncio
import logging
from collections.abc import AsyncIterator
from typing import NamedTuple

from starlette.requests import HTTPConnection, Request
from starlette.responses import Response
from starlette.routing import BaseRoute, Route, WebSocketRoute
from starlette.websockets import WebSocket

from voice_agent.audio.convert import Samples, from_g711
from voice_agent.channels import twilio_codec as codec
from voice_agent.channels.handover import ACCEPT_PROMPT
from voice_agent.channels.leg import START_SECONDS, Answerer, PeerError
from voice_agent.channels.stream import StreamLeg, Streams
from voice_agent.channels.twilio_tickets import Tickets
from voice_agent.channels.websocket import BUSY, Socket, running
from voice_agent.events import Event, Interrupted, TakenBack
from voice_agent.store.calls import Store

logger = logging.getLogger(__name__)

VOICE, STREAM, NEXT = "/twilio/voice", "/twilio/stream", "/twilio/next"
ANSWERED, ACCEPTED = "/twilio/answered", "/twilio/accepted"
MARK_SECONDS = 3


class Stream(NamedTuple):
    socket: Socket
    id: str


class TwilioLeg(StreamLeg[Stream]):
    channel = "twilio"

    def send(self, samples: Samples) -> None:
        self.connection.socket.send_audio(codec.media(self.connection.id, samples))

    def notice(self, event: Event) -> None:
        if isinstance(event, Interrupted | TakenBack):
            self.connection.socket.send(codec.clear(self.connection.id))


class Twilio:
    def __init__(self, answerer: Answerer, store: Store, public_url: str, token: str) -> None:
        self._answerer, self._token, self._tickets = answerer, token, Tickets(store, token)
        self._url = public_url.rstrip("/")
        self._socket_url = "ws" + self._url.removeprefix("http")
        self._streams = Streams(answerer, TwilioLeg)
        self.routes: list[BaseRoute] = [
            *(Route(path, self._webhook, methods=["POST"]) for path in (VOICE, NEXT, ANSWERED, ACCEPTED)),
            WebSocketRoute(STREAM, self._stream),
        ]

    def _signed(self, request: HTTPConnection, base: str, form: list[tuple[str, str]]) -> bool:
        query = request.scope["query_string"].decode("latin-1")
        url = base + request.scope["path"] + (f"?{query}" if query else "")
        if codec.signed(request.headers.get("x-twilio-signature", ""), self._token, url, form):
            return True
        logger.warning("refused a request that Twilio did not sign; check --public-url and the auth token")
        return False

    async def _webhook(self, request: Request) -> Response:
        form = [(name, str(value)) for name, value in (await request.form(max_files=0)).multi_items()]
        if not self._signed(request, self._url, form):
            return Response(status_code=403)
        path = request.scope["path"]
        steer = self._steer_caller if path in (VOICE, NEXT) else self._steer_target
        return Response(steer(path, dict(form)), media_type="text/xml")

    def _steer_caller(self, path: str, fields: dict[str, str]) -> str:
        """Tells Twilio what to do with a new call, after its stream has closed, and after a transfer."""
        call, dialled = fields.get("CallSid", ""), fields.get("DialCallStatus")
        caller, ticket = fields.get("From", ""), self._tickets.issue(call)
        connect = codec.connect(self._socket_url + STREAM, self._url + NEXT, caller=caller, ticket=ticket)
        if path == VOICE:
            return connect if self._answerer.admits("twilio") else codec.twiml('<Reject reason="busy"/>')
        if dialled is None and (target := self._streams.target(call)):
            return codec.dial(target, self._url + NEXT, self._url + ANSWERED)
        leg, present = self._streams.transferring(call), fields.get("CallStatus") != "completed"
        if present and (dialled in ("busy", "no-answer", "failed") or (leg and leg.screening)):
            return connect
        if leg and dialled in ("completed", "answered") and not leg.screening:
            leg.settle(True)
        elif leg:
            leg.leave()
        return codec.twiml("<Hangup/>")

    def _steer_target(self, path: str, fields: dict[str, str]) -> str:
        """What the target of a transfer hears before the caller does."""
        leg = self._streams.transferring(fields.get("ParentCallSid", ""))
        if not (leg and (handover := leg.handover)):
            return codec.twiml("")
        leg.screening = path == ANSWERED and handover.screened and not handover.urgent
        if leg.screening:
            return codec.screen(f"{handover.introduction} {ACCEPT_PROMPT}", self._url + ACCEPTED)
        leg.settle(True)
        return codec.twiml(codec.say(handover.introduction) if path == ANSWERED and handover.urgent else "")

    async def _stream(self, websocket: WebSocket) -> None:
        if not self._signed(websocket, self._socket_url, []):
            return await websocket.close()
        async with Socket(websocket) as socket:
            messages = (codec.decode(message) async for message in socket)
            try:
                start = await asyncio.wait_for(_start(messages), START_SECONDS)
                await self._tickets.redeem(start.ticket, start.call)
            except (PeerError, TimeoutError) as error:
                return logger.warning("refused a Twilio stream: %s", str(error) or "it did not start in time")
            stream = Stream(socket, start.stream)
            if (leg := self._streams.connect(start.call, stream, start.caller)) is None:
                socket.close_code = BUSY
                return None
            async with running(_read(messages, leg, stream)) as reading:
                await leg.released.wait()
                # Twilio plays from a buffer, and returns the mark when the last words have been heard.
                socket.send(codec.mark(stream.id))
                await asyncio.wait([reading], timeout=MARK_SECONDS)
        return None


async def _start(messages: AsyncIterator[codec.StreamMessage]) -> codec.Start:
    for _ in range(2):  # "connected" comes first.
        if isinstance(message := await anext(messages, None), codec.Start):
            return message
    raise PeerError("it did not begin with a start message")


async def _read(messages: AsyncIterator[codec.StreamMessage], leg: StreamLeg[Stream], stream: Stream) -> None:
    released = leg.released
    try:
        async for message in messages:
            leg.arrived()
            if isinstance(message, codec.MediaMessage) and message.track == "inbound":
                leg.hear(from_g711(message.mu_law))
            elif isinstance(message, codec.Key):
                leg.press(message.key)
            elif message.event == "stop" or (message.event == "mark" and released.is_set()):
                break
        leg.lose(stream)
    except PeerError as error:
        leg.lose(stream, error)
