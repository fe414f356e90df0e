"""Starts a node, and stops it without cutting anyone off."""

import asyncio
import contextlib
import gc
import os
import signal
import socket
import sys
from collections.abc import Callable, Iterator

import uvicorn
from aiosipua.utils import format_addr

from voice_agent.channels.leg import MAX_MESSAGE_BYTES, Address
from voice_agent.channels.sip.transport import family
from voice_agent.channels.websocket import running
from voice_agent.errors import InputError
from voice_agent.service.node import Node
from voice_agent.service.web import web_app

SWITCH_SECONDS = 0.0001
"""How long the beat waits for the interpreter lock. Python's 5 ms, after each socket call, would sink it."""


class _Server(uvicorn.Server):
    @contextlib.contextmanager
    def capture_signals(self) -> Iterator[None]:
        yield  # It would close the WebSockets of calls that are under way.


async def serve(node: Node, on_ready: Callable[[], None]) -> None:
    """The first SIGTERM or SIGINT drains. A second one ends the calls that are left."""
    settings, board = node.settings, node.switchboard
    config = uvicorn.Config(
        web_app(node), lifespan="off", log_config=None, access_log=False, server_header=False,
        ws_max_size=MAX_MESSAGE_BYTES, ws_per_message_deflate=False, timeout_graceful_shutdown=4,
    )  # fmt: skip
    http = _Server(config)
    stop, hurry = asyncio.Event(), asyncio.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        asyncio.get_running_loop().add_signal_handler(
            number, lambda: (hurry if stop.is_set() else stop).set()
        )
    sys.setswitchinterval(SWITCH_SECONDS)
    gc.freeze()  # A full collection over all that is loaded would take several beats.

    async with contextlib.AsyncExitStack() as stack:
        beat = await stack.enter_async_context(running(board.run()))
        beat.add_done_callback(lambda _: stop.set())
        await stack.enter_async_context(running(node.keep_current()))
        with _binding("--http", settings.http):
            listener = stack.enter_context(
                socket.create_server(settings.http, family=family(settings.http[0]))
            )
        # Connections inherit this. Without it, small answers and audio frames would wait 40 ms for an ACK.
        listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
        if settings.audiosocket:
            with _binding("--audiosocket", settings.audiosocket):
                stack.callback((await node.audiosocket.listen(settings.audiosocket)).close)
        if node.sip:
            with _binding("--sip", node.sip.settings.address):
                await node.sip.start()
            stack.push_async_callback(node.sip.stop)
        serving = asyncio.create_task(http.serve([listener]))
        on_ready()
        async with running(node.registrant.run()) if node.registrant else contextlib.nullcontext():
            await stop.wait()
        if beat.done():
            beat.result()  # Without its beat a node is mute, so it had better exit and be restarted.
        await board.drain(hurry)
        http.should_exit = True
        await serving


@contextlib.contextmanager
def _binding(option: str, address: Address) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        # Without the address, which the socket library would repeat. A failed look-up has its own numbers.
        cause = error.strerror if isinstance(error, socket.gaierror) else os.strerror(error.errno or 0)
        raise InputError(f"{option}: cannot listen on {format_addr(*address)}: {cause}") from None
