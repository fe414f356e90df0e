"""The recognizer and the voice, each in a helper process."""

import contextlib
import itertools
import os
import pickle
import weakref
from collections import OrderedDict, deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from datetime import date

from voice_agent.acts import Heard, Listening
from voice_agent.audio.convert import Samples
from voice_agent.call.deadlines import Deadlines
from voice_agent.call.speech import Speech
from voice_agent.hearing.recognizer import load_recognizer
from voice_agent.service.helper import Helper
from voice_agent.speaking.cache import PromptCache
from voice_agent.speaking.load import load_voice
from voice_agent.speaking.voice import Voice
from voice_agent.understanding.language import Language

KEPT_LANGUAGES = 4
"""Calls under way keep the agent that they began with, so after a reload there are several."""
THREADS_A_CORE = 4
"""These mostly wait on the voice. There are enough that a cached reply need not queue behind them."""


@contextlib.contextmanager
def shared_speech(
    recognizer: str, model: str | None, voice: str, voice_model: str | None
) -> Iterator[Speech]:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    executor = ThreadPoolExecutor(THREADS_A_CORE * cores, "speech")
    deadlines = Deadlines(cores)
    with (
        contextlib.closing(Helper(deadlines.threads, _Hearing, recognizer, model)) as hearing,
        contextlib.closing(Helper(deadlines.threads + 1, _Speaking, voice, voice_model)) as speaking,
    ):
        hearing.wait()
        speaking.wait()
        try:
            yield Speech(
                HelperRecognizer(hearing), PromptCache(HelperVoice(speaking)), executor, deadlines=deadlines
            )
        finally:
            executor.shutdown(wait=False, cancel_futures=True)
            deadlines.close()


class HelperRecognizer:
    def __init__(self, helper: Helper) -> None:
        self._helper = helper
        self._keys: weakref.WeakKeyDictionary[Language, int] = weakref.WeakKeyDictionary()
        self._count = itertools.count()

    def recognize(self, audio: Samples, language: Language, listening: Listening, today: date) -> Heard:
        """A language goes over only once, and the helper keeps what it has worked out about it."""
        job = audio, listening, today, self._keys.setdefault(language, next(self._count))
        heard: Heard | None = self._helper.call("recognize", *job, None)
        return heard or self._helper.call("recognize", *job, pickle.dumps(language))


class _Hearing:
    def __init__(self, kind: str, model: str | None) -> None:
        self._recognizer = load_recognizer(kind, model)
        self._languages: OrderedDict[int, Language] = OrderedDict()

    def recognize(
        self, audio: Samples, listening: Listening, today: date, key: int, pickled: bytes | None
    ) -> Heard | None:
        language = self._languages.get(key)
        if language is None and pickled:
            language = self._languages[key] = pickle.loads(pickled)
            language.prepare()
            if len(self._languages) > KEPT_LANGUAGES:
                self._languages.popitem(last=False)
        return self._recognizer.recognize(audio, language, listening, today) if language else None


class HelperVoice(Voice):
    def __init__(self, helper: Helper) -> None:
        self._helper, self.name = helper, helper.call("name")
        self._count = itertools.count()
        self._dropped: deque[int] = deque()

    def stream(self, text: str, slow: bool = False) -> Iterator[Samples]:
        """Each piece is a job of its own: a call takes them as it plays, and may never take the rest."""
        key = next(self._count)
        try:
            for index in itertools.count():
                if (piece := self._helper.call("piece", key, text, slow, index, self._drain())) is None:
                    return
                yield piece
        except GeneratorExit:
            self._dropped.append(key)  # This can run on the event loop, so the next job carries the news.
            raise

    def stream_slowly(self, text: str) -> Iterator[Samples]:
        return self.stream(text, slow=True)

    def _drain(self) -> list[int]:
        keys = []
        with contextlib.suppress(IndexError):
            while True:
                keys.append(self._dropped.popleft())
        return keys


class _Speaking:
    def __init__(self, kind: str, model: str | None) -> None:
        self._voice = load_voice(kind, model)
        self._streams: dict[int, Iterator[Samples]] = {}

    def name(self) -> str:
        return self._voice.name

    def piece(self, key: int, text: str, slow: bool, index: int, dropped: list[int]) -> Samples | None:
        for old in dropped:
            self._streams.pop(old, None)
        # Past the first piece, a stream is unknown only to a helper that has replaced a dead one.
        stream = self._streams.pop(key, None) or itertools.islice(
            (self._voice.stream_slowly if slow else self._voice.stream)(text), index, None
        )
        if (piece := next(stream, None)) is not None:
            self._streams[key] = stream
        return piece
