import pytest

from voice_agent.hearing.recognizer import load_recognizer


@pytest.fixture(scope="session")
def whisper():
    return load_recognizer()
