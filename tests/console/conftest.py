import contextlib

import pytest
from fastapi.testclient import TestClient

from tests.console.desk import TOKEN, Desk, trusting
from voice_agent.agent.load import load_agent
from voice_agent.service.deployment import Deployment
from voice_agent.service.node import Node
from voice_agent.service.settings import Settings
from voice_agent.service.web import web_app
from voice_agent.store.calls import Store


@pytest.fixture(scope="session")
def njfun():
    return trusting(load_agent("njfun", space="paper"))


@pytest.fixture
def open_desk(tmp_path):
    """The whole web app on a new store, for tests that hold no spoken call."""
    with contextlib.ExitStack() as stack:

        def open_desk(agent, location=tmp_path / "data"):
            store = stack.enter_context(Store(location))
            node = Node(Settings(TOKEN), Deployment(store, agent), store, speech=None)
            stack.callback(node.close)
            app = web_app(node)
            return Desk(node, TestClient(app, headers={"authorization": f"Bearer {TOKEN}"}), TestClient(app))

        yield open_desk


@pytest.fixture
def desk(open_desk, njfun):
    return open_desk(njfun)
