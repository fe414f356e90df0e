import pytest

from tests.call.phone import Phone, preferring
from voice_agent.agent.load import load_agent
from voice_agent.call.speech import Speech
from voice_agent.hearing.recognizer import load_recognizer
from voice_agent.speaking.cache import PromptCache
from voice_agent.speaking.piper import PiperVoice


@pytest.fixture(scope="session")
def speech():
    return Speech(load_recognizer(), PromptCache(PiperVoice(steady=True)))


@pytest.fixture(scope="session")
def confirming():
    """NJFun with an open greeting, confirming every value."""
    return load_agent(policy=preferring("GreetU", "ExpConf"))


@pytest.fixture(scope="session")
def trusting():
    """NJFun with an open greeting, confirming nothing."""
    return load_agent(policy=preferring("GreetU", "NoConf"))


@pytest.fixture
def phone(confirming, speech):
    return Phone(confirming, speech)
