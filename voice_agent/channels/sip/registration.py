"""Keeps us registered with a PBX or trunk."""

import asyncio
import logging
import socket

from aiosipua import Registration, SipDigestAuth, parse_uri

from voice_agent.channels.sip.server import SipServer
from voice_agent.channels.sip.transport import family

logger = logging.getLogger(__name__)

EXPIRES_SECONDS = 60
"""Short, because each renewal also keeps a NAT open."""
RETRY_SECONDS = (2, 4, 8, 15, 30, 60)


class Registrant:
    def __init__(self, server: SipServer, account: str, password: str) -> None:
        uri = parse_uri(account)
        self._server, self._account = server, f"sip:{uri.user}@{uri.host}"
        self._host, self._port = uri.host.strip("[]"), uri.port or 5060
        self._auth = SipDigestAuth(uri.user or "", password)
        self._registration: Registration | None = None
        self.registered = False

    async def run(self) -> None:
        """aiosipua renews a registration. This starts it, and starts it again whenever it is lost."""
        failures = 0
        try:
            while True:
                if self.registered:
                    failures = 0
                else:
                    await self._register()
                await asyncio.sleep(RETRY_SECONDS[min(failures, len(RETRY_SECONDS) - 1)])
                if not self.registered:
                    failures += 1
                    logger.error("not registered as %s; trying again", self._account)
        finally:
            if self._registration and self.registered:
                self._registration.unregister()

    def _note(self, registered: bool) -> None:
        self.registered = registered

    async def _register(self) -> None:
        try:
            found = await asyncio.get_running_loop().getaddrinfo(
                self._host,
                self._port,
                family=family(self._server.settings.address[0]),
                type=socket.SOCK_DGRAM,
            )
            registrar = str(found[0][4][0]), self._port
            ours = self._server.address_for(registrar)
        except OSError as error:
            return logger.error("cannot reach the registrar %s: %s", self._host, error)
        self._server.registrars = {str(entry[4][0]) for entry in found}
        client = self._server.uac
        assert client
        client.advertised_addr = ours
        if self._registration is None:
            self._registration = Registration(
                client, self._account, registrar, expires=EXPIRES_SECONDS, auth=self._auth
            )
            self._registration.on_registered = lambda _: self._note(True)
            self._registration.on_failed = lambda *_: self._note(False)
            self._registration.on_expired = lambda _: self._note(False)
        self._registration.registrar = registrar
        self._registration.register()
        return None
