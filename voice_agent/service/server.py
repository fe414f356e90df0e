"""Starts a node, and stops it without cutting anyone off."""

import asyncio
import contextlib
import gc
import signal
import socket
import sys
from collections.abc import Callable

import uvicorn
from starlette.types import ASGIApp

from voice_agent.channels.leg import MAX_MESSAGE_BYTES, SocketAddress, accepting, family
from voice_agent.channels.websocket import running
from voice_agent.service.node import Node
from voice_agent.service.web import web_app

SWITCH_SECONDS = 0.0001
"""How long the beat waits for the interpreter lock. Python's 5 ms, after each socket call, would sink it."""


class HttpServer:
    def __init__(self, app: ASGIApp, address: SocketAddress) -> None:
        config = uvicorn.Config(
            app, lifespan="off", log_config=None, access_log=False, server_header=False,
            ws_max_size=MAX_MESSAGE_BYTES, ws_per_message_deflate=False, timeout_graceful_shutdown=4,
        )  # fmt: skip
        config.load()
        self._address, self.uvicorn = address, uvicorn.Server(config)
        self.uvicorn.lifespan, self.uvicorn.servers = config.lifespan_class(config), []
        self._ticking: asyncio.Task[None] | None = None

    @property
    def listening(self) -> bool:
        return any(map(accepting, self.uvicorn.servers))

    async def start(self) -> None:
        """Not by `uvicorn.serve`, which would close the WebSockets of calls under way at a signal."""
        for server in self.uvicorn.servers:
            server.close()
        listener = socket.create_server(self._address, family=family(self._address[0]))
        # Connections inherit this. Without it, small answers and audio frames would wait 40 ms for an ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        await self.uvicorn.startup([listener])
        self._ticking = self._ticking or asyncio.create_task(self.uvicorn.main_loop())

    async def stop(self) -> None:
        self.uvicorn.should_exit = True
        await self.uvicorn.shutdown()


async def serve(node: Node, on_ready: Callable[[], None]) -> None:
    """The first SIGTERM or SIGINT drains. A second one ends the calls that are left."""
    settings, board = node.settings, node.switchboard
    http = HttpServer(web_app(node), settings.http)
    stop, hurry = asyncio.Event(), asyncio.Event()
    soon = asyncio.get_running_loop().call_soon_threadsafe
    for number in (signal.SIGTERM, signal.SIGINT):  # Windows has no `add_signal_handler`.
        signal.signal(number, lambda *_: soon(lambda: (hurry if stop.is_set() else stop).set()))
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.freeze()  # A full collection over all that is loaded would take several beats.

    async with contextlib.AsyncExitStack() as stack:
        beat = await stack.enter_async_context(running(board.run()))
        beat.add_done_callback(lambda _: stop.set())
        await stack.enter_async_context(running(node.keep_current()))
        for name, listener in (("audiosocket", node.audiosocket), ("sip", node.sip), ("http", http)):
            if listener and (address := getattr(settings, name)):
                await stack.enter_async_context(node.listeners.keep(name, address, listener))
        on_ready()
        async with running(node.registrant.run()) if node.registrant else contextlib.nullcontext():
            await stop.wait()
        if beat.done():
            beat.result()  # Without its beat a node is mute, so it had better exit and be restarted.
        await board.drain(hurry)
