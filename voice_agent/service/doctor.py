"""Tries each part of an installation, and says what to mend."""

import asyncio
import tempfile
import time
from collections.abc import Callable, Iterator
from shutil import disk_usage
from typing import NamedTuple, TypeAlias

from voice_agent.agent.diary import with_diary
from voice_agent.agent.load import Agent
from voice_agent.agent.spec import Spec
from voice_agent.errors import InputError
from voice_agent.files import read_toml
from voice_agent.hearing.prepare import read_description
from voice_agent.hearing.recognizer import load_recognizer
from voice_agent.models import fetched
from voice_agent.service.loopback import place_test_call
from voice_agent.service.settings import Settings
from voice_agent.speaking.load import load_voice
from voice_agent.store.calls import Store
from voice_agent.understanding import bert

LITTLE_ROOM = 1e9
"""Bytes."""


Models: TypeAlias = tuple[str, str | None, str, str | None]
"""The recognizer and its model, then the voice and its."""


class Diagnosis(NamedTuple):
    part: str
    state: str
    """`ok`, `note` or `fault`."""
    detail: str


def load_models(agent: Agent, models: Models, on_start: Callable[[str], None] = lambda name: None) -> None:
    """Asks for every file that a new machine would need, though this one may have it prepared."""
    on_start("The recognizer")
    load_recognizer(*models[:2])
    for source in {name.rpartition("/")[0] for name in fetched if "whisper" in name}:
        read_description(source)
    on_start("The voice")
    load_voice(*models[2:])
    on_start("Understanding")
    bert.fetch_all()
    agent.language.prepare()


def examine(
    load_agent: Callable[[], Agent], models: Models, data: str | None, settings: Settings, call: list[str]
) -> Iterator[Diagnosis]:
    """`call` holds the options that `serve` needs to hold a call as this installation would."""
    try:
        agent = load_agent()
        agent.check_serving()
    except InputError as error:
        yield Diagnosis("agent", "fault", str(error))
        return
    yield Diagnosis("agent", "ok", agent.name)
    yield (loaded := _try("models", lambda: _models(agent, models)))
    yield _try("sound", _sound, "note")  # Only `talk` needs it.
    yield _try("store", lambda: _store(data))
    if agent.spec.diary:
        yield _try("calendar", lambda: _calendars(agent))
    if settings.register:
        yield _try("registration", lambda: _registration(settings))
    if loaded.state == "ok":
        yield _try("test call", lambda: place_test_call(call))


def _try(part: str, check: Callable[[], str], otherwise: str = "fault") -> Diagnosis:
    try:
        return Diagnosis(part, "ok", check())
    except (InputError, OSError) as error:
        return Diagnosis(part, otherwise, str(error))


def _models(agent: Agent, models: Models) -> str:
    load_models(agent, models)
    return "the recognizer, the voice and the sentence encoder load"


def _sound() -> str:
    from voice_agent.channels.microphone import SoundCard

    return f"a microphone and a speaker, at {SoundCard().rate} Hz"


def _store(data: str | None) -> str:
    with Store(data) as store:
        folder = next(path for path in (store.folder, *store.folder.absolute().parents) if path.exists())
        tempfile.TemporaryFile(dir=folder).close()
        if (free := disk_usage(folder).free) < LITTLE_ROOM:
            raise InputError(f"{folder}: only {free / 1e6:.0f} MB is free; make room, or move --data")
        return f"{store.name}, with {free / 1e9:.0f} GB free"


def _calendars(agent: Agent) -> str:
    from voice_agent.connectors.diary.calendar import PASSWORD, Calendar
    from voice_agent.connectors.diary.faults import CalendarError

    _, rota = with_diary(read_toml(agent.path, Spec), agent.path)
    assert rota
    addresses = {rota.calendar, *(person.calendar for person in rota.staff.values())}
    for address in sorted(filter(None, addresses)):
        try:
            Calendar(address, rota, agent.spec.hook_seconds).entries(time.time(), time.time() + 1)
        except CalendarError as error:
            raise InputError(f"{address}: {error}; check the address and {PASSWORD}") from None
    return "it answers" if any(addresses) else "none is set, so the diary is in the store"


def _registration(settings: Settings) -> str:
    from voice_agent.channels.sip import registration

    if problem := asyncio.run(registration.check(settings.for_sip())):
        raise InputError(problem)
    return f"{settings.register} is accepted"
