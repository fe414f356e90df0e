"""The operator's own code: a webhook or a Python function, called with a time limit."""

import hashlib
import inspect
import json
import logging
import runpy
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any, TypeAlias

from voice_agent.acts import Outcome
from voice_agent.errors import InputError

Hook: TypeAlias = Callable[[dict[str, Any]], Any]
MOST_BYTES = 2_000_000
_TO_STDERR = {"print": lambda *words, file=None, **options: print(*words, file=file or sys.stderr, **options)}
"""Standard output may be a stream of JSON, which a hook's own printing must not break."""
log = logging.getLogger(__name__)


class UnsureError(Exception):
    """The request went out and no answer came back, so it may or may not have been carried out."""


def load_hook(address: str, folder: Path, seconds: float, where: str) -> Hook:
    """`address` is a URL, or `file.py:function` beside the agent's file."""
    if address.startswith(("http://", "https://")):
        return lambda request: _post(address, request, seconds)
    file, _, name = address.rpartition(":")
    if not file.endswith(".py"):
        raise InputError(f'{where}: "{address}" is neither a URL nor file.py:function')
    try:
        function: Hook | None = runpy.run_path(str(folder / file), _TO_STDERR).get(name)
    except (Exception, SystemExit) as error:
        raise InputError(f"{where}: {folder / file} does not load: {type(error).__name__}: {error}") from None
    if not callable(function):
        raise InputError(f"{where}: {folder / file} has no function {name}")
    return function


def call_hook(hook: Hook, request: dict[str, Any], seconds: float, private: bool) -> Outcome:
    """It worked unless it raised, or answered false or `{"ok": false}`."""
    key = hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()[:32]
    answer: Future[Any] = Future()

    def run() -> None:
        try:
            result = hook(request | {"idempotency_key": key})
            if inspect.iscoroutine(result):
                import asyncio

                result = asyncio.run(result)
            answer.set_result(list(result) if inspect.isgenerator(result) else result)
        except BaseException as error:  # Even `sys.exit`, which would end only this thread.
            answer.set_exception(error)

    # A daemon thread of its own, so that a hook that hangs blocks neither other calls nor shutdown.
    threading.Thread(target=run, daemon=True).start()
    try:
        data = answer.result(seconds)
    except (Exception, SystemExit) as error:
        cause = type(error).__name__ if private else repr(error)  # Its text could quote a secret.
        log.error("the %s hook failed in call %s: %s", request["task"], request["call"], cause)
        return Outcome(False, "unsure" if isinstance(error, TimeoutError | UnsureError) else None)
    return Outcome(bool(data.get("ok", True)) if isinstance(data, dict) else data is not False, data)


def _post(url: str, request: dict[str, Any], seconds: float) -> Any:
    import httpx

    headers = {"Idempotency-Key": request["idempotency_key"]}
    try:
        with httpx.stream("POST", url, json=request, headers=headers, timeout=seconds) as response:
            if not response.is_success:  # After 504, a proxy has given up waiting, as we might have.
                failure = UnsureError if response.status_code == 504 else OSError
                raise failure(f"status {response.status_code}")
            body = b""
            for chunk in response.iter_bytes():
                body += chunk
                if len(body) > MOST_BYTES:
                    raise UnsureError
    except (httpx.ReadTimeout, httpx.ReadError, httpx.RemoteProtocolError):
        raise UnsureError from None
    try:
        return json.loads(body)
    except ValueError:
        return None
