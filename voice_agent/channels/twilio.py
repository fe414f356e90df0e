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
from voice_agent.channels.leg import START_SECONDS, Answerer, PeerError
from voice_agent.channels.stream import StreamLeg, Streams
from voice_agent.channels.twilio_tickets import Tickets
from voice_agent.channels.websocket import BUSY, Socket, running
from voice_agent.events import Event, Interrupted, TakenBack
from voice_agent.store.calls import Store

logger = logging.getLogger(__name__)

VOICE, STREAM, NEXT = "/twilio/voice", "/twilio/stream", "/twilio/next"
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
            Route(VOICE, self._steer, methods=["POST"]),
            Route(NEXT, self._steer, methods=["POST"]),
            WebSocketRoute(STREAM, self._stream),
        ]

    def _signed(self, request: HTTPConnection, base: str, form: list[tuple[str, str]]) -> bool:
        query = request.scope["query_string"].decode("latin-1")
        url = base + request.scope["path"] + "?" * bool(query) + query
        if codec.signed(request.headers.get("x-twilio-signature", ""), self._token, url, form):
            return True
        logger.warning("refused a request that Twilio did not sign; check --public-url and the auth token")
        return False

    async def _steer(self, request: Request) -> Response:
        """Tells Twilio what to do with a new call, after its stream has closed, and after a transfer."""
        form = [(name, str(value)) for name, value in (await request.form(max_files=0)).multi_items()]
        if not self._signed(request, self._url, form):
            return Response(status_code=403)
        fields = dict(form)
        call, dialled = fields.get("CallSid", ""), fields.get("DialCallStatus")
        caller, ticket = fields.get("From", ""), self._tickets.issue(call)
        connect = codec.connect(self._socket_url + STREAM, self._url + NEXT, caller=caller, ticket=ticket)
        if request.scope["path"] == VOICE:
            reply = connect if self._answerer.admits("twilio") else codec.twiml('<Reject reason="busy"/>')
        elif dialled in ("busy", "no-answer", "failed"):
            reply = connect
        elif dialled is None and (target := self._streams.target(call)):
            reply = codec.dial(target, self._url + NEXT)
        else:
            reply = codec.twiml("<Hangup/>")
            if leg := self._streams.legs.get(call):
                leg.settle(True)
        return Response(reply, media_type="text/xml")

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


async def _start(messages: AsyncIterator[codec.Message]) -> codec.Start:
    for _ in range(2):  # "connected" comes first.
        if isinstance(message := await anext(messages, None), codec.Start):
            return message
    raise PeerError("it did not begin with a start message")


async def _read(messages: AsyncIterator[codec.Message], leg: StreamLeg[Stream], stream: Stream) -> None:
    released = leg.released
    try:
        async for message in messages:
            leg.arrived()
            if isinstance(message, codec.Media) and message.track == "inbound":
                leg.hear(from_g711(message.mu_law))
            elif isinstance(message, codec.Key):
                leg.press(message.key)
            elif message.event == "stop" or (message.event == "mark" and released.is_set()):
                break
        leg.lose(stream)
    except PeerError as error:
        leg.lose(stream, error)
