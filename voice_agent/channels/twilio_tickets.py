"""Tickets that each open one stream. Twilio's own signature on a stream is the same for every call."""

import asyncio
import hmac
import logging
import secrets
import time

from sqlalchemy.exc import SQLAlchemyError

from voice_agent.channels.leg import PeerError
from voice_agent.store.calls import Store
from voice_agent.store.database import insert_once
from voice_agent.store.schema import spent_tickets

logger = logging.getLogger(__name__)

VALID_SECONDS = 60
"""Twilio connects at once. The rest allows for nodes whose clocks differ."""
STORE_SECONDS = 1.0
"""How long a caller is kept waiting for a slow store."""


class Tickets:
    """Any node can check a ticket, because it is signed. The store tells whether another has taken it."""

    def __init__(self, store: Store, secret: str) -> None:
        self._store, self._secret = store, secret.encode()
        self._spent: set[str] = set()

    def issue(self, call: str) -> str:
        return self._sealed(f"{int(time.time()) + VALID_SECONDS}.{secrets.token_hex(8)}", call)

    async def redeem(self, ticket: str, call: str) -> None:
        """Raises unless the ticket is this call's, fresh and unused."""
        claim = ticket.rpartition(".")[0]
        if not hmac.compare_digest(ticket.encode(), self._sealed(claim, call).encode()):
            raise PeerError("it has no ticket for its call")
        until = int(claim.partition(".")[0])
        if (left := until - time.time()) < 0:
            raise PeerError("its ticket has expired")
        if claim in self._spent:
            raise PeerError("its ticket has been used")
        self._spent.add(claim)
        asyncio.get_running_loop().call_later(left + 1, self._spent.discard, claim)
        try:
            if not await asyncio.wait_for(asyncio.to_thread(self._spend, claim, until), STORE_SECONDS):
                raise PeerError("its ticket has been used")
        except (SQLAlchemyError, TimeoutError):  # Calls go on without the store.
            logger.warning("took a Twilio ticket without asking the store whether another node has")

    def _sealed(self, claim: str, call: str) -> str:
        return f"{claim}.{hmac.digest(self._secret, f'{claim} {call}'.encode(), 'sha256').hex()}"

    def _spend(self, claim: str, until: int) -> bool:
        with self._store.engine.begin() as connection:
            old = spent_tickets.c.until < time.time() - VALID_SECONDS
            connection.execute(spent_tickets.delete().where(old))
            insert = insert_once(connection, spent_tickets).values(id=claim, until=until)
            return connection.scalar(insert.returning(spent_tickets.c.id)) is not None
