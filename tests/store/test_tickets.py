"""Twilio's tickets, on two nodes that share a store."""

import asyncio

import pytest

from voice_agent.channels import twilio_tickets
from voice_agent.channels.leg import PeerError
from voice_agent.channels.twilio_tickets import Tickets
from voice_agent.store.schema import spent_tickets

pytestmark = pytest.mark.anyio


@pytest.fixture
def anyio_backend():
    return "asyncio"


@pytest.fixture
def nodes(store, monkeypatch):
    monkeypatch.setattr(twilio_tickets, "STORE_SECONDS", 60)
    return Tickets(store, "secret"), Tickets(store, "secret")


async def test_a_ticket_opens_one_stream_on_any_node(nodes):
    ticket = nodes[0].issue("CA1")
    tries = await asyncio.gather(*(node.redeem(ticket, "CA1") for node in nodes * 2), return_exceptions=True)
    assert sorted(map(str, tries)) == ["None", *["its ticket has been used"] * 3]
    await nodes[1].redeem(nodes[0].issue("CA1"), "CA1")


async def test_a_ticket_must_be_ours_and_for_this_call_and_fresh(nodes, store, monkeypatch):
    node = nodes[0]
    for ticket in ("", "é", node.issue("CA2"), "9" + node.issue("CA1"), Tickets(store, "other").issue("CA1")):
        with pytest.raises(PeerError, match="no ticket"):
            await node.redeem(ticket, "CA1")
    monkeypatch.setattr(twilio_tickets, "VALID_SECONDS", -1)
    with pytest.raises(PeerError, match="expired"):
        await node.redeem(node.issue("CA1"), "CA1")


async def test_without_the_store_a_node_takes_a_ticket_once(nodes, store):
    spent_tickets.drop(store.engine)
    await nodes[0].redeem(ticket := nodes[0].issue("CA1"), "CA1")
    with pytest.raises(PeerError, match="used"):
        await nodes[0].redeem(ticket, "CA1")
