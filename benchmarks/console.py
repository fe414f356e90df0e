"""How long each page of the console takes with 100,000 stored calls, and what training costs a caller.

python -m benchmarks.console
"""

import argparse
import io
import json
import random
import statistics
import sys
import tempfile
import time
from dataclasses import replace
from datetime import datetime
from itertools import product
from pathlib import Path

import httpx
from sqlalchemy import literal, select
from websockets.sync.client import connect

from benchmarks.nodes import Node
from voice_agent.acts import Heard
from voice_agent.agent.load import Agent, load_agent
from voice_agent.audio.convert import silence, to_pcm16
from voice_agent.call.conversation import Conversation
from voice_agent.cli.reporting import print_table
from voice_agent.events import RATE, Event
from voice_agent.generation.ranker import Ranker
from voice_agent.learning.conditions import CONDITIONS
from voice_agent.learning.mishearing import Mishearing, error_models
from voice_agent.learning.simulator import Simulator
from voice_agent.service.console.corrections import correct
from voice_agent.service.console.survey import task_assessment
from voice_agent.service.console.values import example_requests
from voice_agent.service.deployment import Deployment
from voice_agent.speaking.piper import PiperVoice
from voice_agent.store.answers import answers_in
from voice_agent.store.assessments import assess
from voice_agent.store.browsing import totals
from voice_agent.store.calls import Store
from voice_agent.store.schema import answers, calls, events
from voice_agent.store.studies import Studies, StudyTask

DAYS = 28
REPEATS = 7
COLUMNS = (f"Median of {REPEATS}, ms", "Slowest, ms")
PAGES = {
    "Call": "/",
    "Calls": "/calls",
    "Calls, last page": "/calls?page=2000",
    "Calls, by outcome and channel": "/calls?outcome=failed&channel=sip",
    "Calls, by a common word": "/calls?find=yes",
    "Calls, by a word said only in the oldest": "/calls?find=zeppelin",
    "Calls with trouble": "/calls?trouble=any",
    "Calls with trouble on one slot": "/calls?trouble=any&slot=location",
    "Where calls fail": "/calls/failures",
    "Where calls fail, filtered": "/calls/failures?find=bowling&trouble=any",
    "Policies": "/policies",
    "Ratings": "/ratings",
    "Studies": "/studies",
    "New study": "/studies/new",
}
STRAY = ("uh hang on", "what is the weather like", "sorry i was talking to someone", "do you have bowling")


def simulated_calls(
    agent: Agent, count: int, start: float | None = None, seconds: float = 3600
) -> list[list[Event]]:
    """Logs of simulated callers who are sometimes misheard. The reply times are made up."""
    rng, conditions = random.Random(0), CONDITIONS["hard"]
    population = Simulator(agent, conditions).population
    logs, start = [], start or time.time() - seconds
    for number in range(count):
        log: list[Event] = []
        began = datetime.fromtimestamp(start + seconds * number / count).astimezone()
        details = {"id": f"{rng.getrandbits(64):016x}", "caller": f"+1973555{rng.randrange(100, 200):04}"}
        call = Conversation(
            agent, seed=number, explore=1, time=began, channel="sip", emit=log.append, **details
        )
        caller = population.caller(rng)
        line = Mishearing(rng.choice(error_models("noisy")), population.values, rng)
        given, sample = None, 0
        while not call.ended:
            reply = call.prepare(given)
            call.commit(reply, sample=sample, seconds={"reply": rng.uniform(0.15, 0.45)})
            given, sample = caller.reply(reply.move), sample + rng.randrange(4 * RATE, 9 * RATE)
            if reply.move.final or given is None:
                call.end("finished" if reply.move.final else "hang-up", sample)
            elif isinstance(given, Heard) and isinstance(given := line.hear(given, call.listening), Heard):
                words = (
                    agent.language.sample(given, call.listening, rng, began.date()) if given.matched else ""
                )
                given = replace(given, text=words or rng.choice(STRAY))
        log[-1].measures.update(caller.measures())
        logs.append(log)
    return logs


def fill(store: Store, agent: Agent, count: int, distinct: int = 500) -> None:
    """Copies of `distinct` calls, with all their events, each under an id and a time of its own."""
    copies = max(1, count // distinct)
    seconds = DAYS * 86_400 / copies
    store.add(*simulated_calls(agent, min(count, distinct), time.time() - copies * seconds, seconds))
    originals = [row.id for row in store.find()]
    for copy in range(1, copies):
        print(f"\rstoring {(copy + 1) * distinct:,} calls", end="", file=sys.stderr)
        with store.engine.begin() as connection:
            for table, key in ((calls, "id"), (events, "call"), (answers, "call")):
                columns = dict(table.c.items()) | {key: literal(f"{copy:03x}") + table.c[key]}
                if table is calls:
                    columns["time"] = calls.c.time + copy * seconds
                    columns["policy"] = literal(f"trained-{copy % 3}@0000000{copy % 3}")
                rows = select(*columns.values()).where(table.c[key].in_(originals))
                connection.execute(table.insert().from_select(list(columns), rows))
    print(file=sys.stderr)
    with store.engine.begin() as connection:
        connection.execute(calls.update().filter_by(id=originals[-1]).values(words="a zeppelin ride"))


def add_work(store: Store, agent: Agent) -> dict[str, str]:
    """A full study, checked turns and a second ranker. Gives the pages that show them."""
    studies = Studies(store, agent.name)
    tasks = [StudyTask(text="Find somewhere to go.", goal=goal) for goal in example_requests(agent, 6)]
    study = studies.get(studies.create("Benchmark", tasks))
    studies.invite(study, 54)
    keys = [person.key for person in studies.participants(study)]
    for (key, task), call in zip(product(keys[1:], range(6)), store.find(limit=318), strict=False):
        log = store.events(call.id)
        studies.record_call(key, task, call.id)
        assess(store, call.id, "study", task_assessment(agent, studies.participant(key), task, log))
        for answer in answers_in(log)[:1]:
            if isinstance(answer.turn.given, Heard):
                correct(store, log, answer.number, answer.turn.given)
    ranker = Deployment(store, agent).save_ranker(agent.with_ranker(Ranker(rules=()), "shortest"))
    return {
        "One call": f"/calls/{max(store.find(limit=500), key=lambda call: call.turns).id}",
        "A policy's map": f"/policies/policy?name={agent.policy_name}",
        "A ranker's changes": f"/ratings/ranker?name={ranker}",
        "A study of 318 calls": f"/studies/{study.id}",
        "A participant's page": f"/study/{keys[0]}",
    }


def reply_seconds(client: httpx.Client, request: bytes) -> float:
    """Says a request in real time, and gives the wait that the service logged for its reply."""
    address = str(client.base_url.copy_with(scheme="ws", path="/api/call"))
    with connect(
        address, additional_headers={"authorization": client.headers["authorization"]}, proxy=None
    ) as line:
        sound = io.BytesIO(request)
        for message in line:
            if isinstance(message, bytes):  # The service's beat paces the caller.
                line.send(sound.read(len(message)).ljust(len(message), b"\0"))
            elif (event := json.loads(message)).get("given"):
                return event["seconds"]["reply"]
    raise RuntimeError("the call ended with no reply")


def time_replies(client: httpx.Client) -> None:
    spoken = PiperVoice("en_US-john-medium", steady=True).speak("A winery in Lambertville in the morning.")
    request = to_pcm16(silence(RATE // 2)) + to_pcm16(spoken)
    reply_seconds(client, request)  # Fills the prompt cache.
    rows = [row("Idle", [reply_seconds(client, request) for _ in range(REPEATS)])]
    client.post("/policies/train", data={"reward": "completion", "method": "advantage"})
    times = []
    while len(times) < REPEATS and client.get("/training").json()["running"]:
        times.append(reply_seconds(client, request))
    client.post("/training/stop")
    rows.append(row(f"While a policy is trained ({len(times)} replies)", times))
    print_table(("Reply to a spoken request", *COLUMNS), rows)


def time_pages(client: httpx.Client, pages: dict[str, str], count: int) -> None:
    rows = [
        row(name, [client.get(address).raise_for_status().elapsed.total_seconds() for _ in range(REPEATS)])
        for name, address in pages.items()
    ]
    print_table((f"Page, with {count:,} calls", *COLUMNS), rows)


def row(name: str, seconds: list[float]) -> tuple[str, str, str]:
    return name, f"{1000 * statistics.median(seconds):.0f}", f"{1000 * max(seconds):.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=100_000)
    parser.add_argument("--data", help="Not needed by this benchmark.")
    parser.add_argument("--store", type=Path, help="Keep the calls (2 GB) in this folder, to use again.")
    options, agent = parser.parse_args(), load_agent("njfun")
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.store or Path(temporary)
        with Store(folder) as store:
            if not store.find(limit=1):
                fill(store, agent, options.calls)
            pages, count = PAGES | add_work(store, agent), totals(store, [calls.c.agent == agent.name]).calls
        with Node(folder) as node:
            time_pages(node.http, pages, count)
            time_replies(node.http)


if __name__ == "__main__":
    main()
