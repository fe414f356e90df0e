import pytest

from tests.store.postgres import Postgres
from voice_agent.store.calls import Store


@pytest.fixture(scope="session")
def postgres():
    with Postgres() as server:
        yield server


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("VOICE_AGENT_CACHE", str(tmp_path / "cache"))


@pytest.fixture(params=["sqlite", "postgresql"])
def location(request, tmp_path):
    return (
        tmp_path / "data" if request.param == "sqlite" else request.getfixturevalue("postgres").new_database()
    )


@pytest.fixture
def store(location):
    with Store(location) as store:
        yield store
