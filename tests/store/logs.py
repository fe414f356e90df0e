"""Calls to store: real ones, typed."""

import functools
from datetime import datetime, timedelta

from voice_agent.agent.load import load_agent
from voice_agent.call.conversation import Conversation

njfun = functools.cache(load_agent)


def typed_call(*lines, days_ago=0, caller="+15550100", emit=None, end=True, **options):
    log = []
    time = datetime.now() - timedelta(days=days_ago)
    call = Conversation(njfun(), time=time, caller=caller, emit=emit or log.append, **options)
    call.commit(call.prepare(None))
    for number, line in enumerate(lines or ["wineries in Lambertville in the morning"], 1):
        heard = call.agent.language.parse(line, call.listening, time.date())
        call.commit(call.prepare(heard), sample=number * 16_000, seconds={"reply": 0.25})
    if end:
        call.end("hang-up", 80_000)
    return log


def files_with(text, *folders):
    """Every file under the folders that holds the text, in any letter case."""
    files = (path for folder in folders for path in folder.rglob("*") if path.is_file())
    return [path for path in files if text.lower().encode() in path.read_bytes().lower()]
