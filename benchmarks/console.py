"""What each page of the console costs at two sizes of the store, and what training costs a caller.

python -m benchmarks.console
"""

import argparse
import html
import io
import json
import re
import shutil
import statistics
import sys
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path
from typing import TypeAlias

import httpx
import tomlkit
from fastapi.testclient import TestClient
from websockets.sync.client import connect

from benchmarks import diary
from benchmarks.command import run
from benchmarks.diary import milliseconds
from benchmarks.lines import untaught
from benchmarks.nodes import TOKEN, Node
from benchmarks.stores import fill
from voice_agent.agent.load import Agent, find_agent, load_agent
from voice_agent.audio.convert import silence, to_pcm16
from voice_agent.building.regressions import failed_scenarios
from voice_agent.call.speech import Speech
from voice_agent.cli.reporting import print_table
from voice_agent.events import RATE
from voice_agent.hearing.recognizer import load_recognizer
from voice_agent.service import node
from voice_agent.service.console.improving import improve
from voice_agent.service.deployment import Deployment
from voice_agent.service.settings import Settings
from voice_agent.service.web import web_app
from voice_agent.speaking.cache import PromptCache
from voice_agent.speaking.load import load_voice
from voice_agent.speaking.piper import PiperVoice
from voice_agent.store.calls import Store

BOOKINGS_FOR_A_CALL = 100
REPEATS = 5
PAGES = {
    "Inbox": "/",
    "Inbox, last page of messages": "/?kind=message&page=1000000",
    "Inbox, not delivered": "/?show=trouble",
    "Inbox, handled": "/?show=handled",
    "Inbox, whether there is news": "/requests/latest",
    "Phone": "/phone",
    "Calls": "/calls",
    "Calls, last page": "/calls?page=1000000",
    "Calls, by outcome and channel": "/calls?outcome=failed&channel=sip",
    "Calls, by a common word": "/calls?find=yes",
    "Calls, by a word said only in the oldest": "/calls?find=zeppelin",
    "Calls with trouble": "/calls?trouble=any",
    "Calls with trouble on one slot": "/calls?trouble=any&slot=location",
    "Where calls fail": "/calls/failures",
    "Where calls fail, filtered": "/calls/failures?find=bowling&trouble=any",
    "One call": "/calls/{call}",
    "Teach": "/teach",
    "Policies": "/policies",
    "A policy's map": "/policies/policy?name={policy}",
    "Training's progress": "/training",
    "Ratings": "/ratings",
    "Ratings, for one who has rated the most": "/ratings?rater=rater+0",
    "A ranker's changes": "/ratings/ranker?name={ranker}",
    "Studies": "/studies",
    "New study": "/studies/new",
    "A study": "/studies/{study}",
    "A participant's page": "/study/{key}",
    "Download: a fifth of the calls": "/calls.csv?channel=twilio",
    "Download: the requests not delivered": "/requests.csv?show=trouble",
    "Download: a message's sound": f"/requests/{1:032x}/sound",
    "Download: a call's audio": "/calls/{call}/audio",
    "Download: a policy": "/policies/policy.json?name={policy}",
    "Download: all ratings": "/ratings.csv",
    "Download: a sentence to rate, spoken": "/ratings/{turn}/0.wav",
    "Download: a ranker": "/ratings/ranker.json?name={ranker}",
    "Download: a study's results": "/studies/{study}/results.csv",
}
DESK_PAGES = {
    "Inbox, with today's bookings": "/",
    "Diary": "/diary?day=2027-03-04",
    "Download: a day of the diary": "/diary.csv?day=2027-03-04",
    "Teach": "/teach",
}
Costs: TypeAlias = dict[str, list[float]]
"""CPU milliseconds, the first time and then each later one."""


@contextmanager
def console_of(store: Store, agent: Agent) -> Iterator[TestClient]:
    """In this process, so that its CPU time can be counted."""
    speech = Speech(load_recognizer(), PromptCache(load_voice()))
    with closing(node.Node(Settings(TOKEN), Deployment(store, agent), store, speech)) as served:
        yield TestClient(web_app(served), headers={"authorization": f"Bearer {TOKEN}"})


def page_costs(client: TestClient, pages: dict[str, str], **names: object) -> Costs:
    def fetch(address: str) -> None:
        client.get(address.format(**names)).raise_for_status()

    return {
        name: [milliseconds(partial(fetch, at)) for _ in range(1 + REPEATS)] for name, at in pages.items()
    }


def review_cost(store: Store, agent: Agent) -> Costs:
    """It runs in a process of its own, at the lowest priority."""
    review = partial(improve, store, agent, lambda *_: None, faults=failed_scenarios)
    return {"One review of `serve --improve`": [milliseconds(review)]}


def search_line(folder: Path, count: int) -> Costs:
    agent = load_agent("njfun")
    with Store(folder) as store:
        names = fill(store, agent, count)
        with console_of(store, agent) as client:
            return page_costs(client, PAGES, **names) | review_cost(store, agent)


def front_desk(folder: Path, count: int, data: Path) -> Costs:
    """Thirty answers and the practice's diary. No call is a copy, since words met before cost less."""
    shutil.copytree(find_agent("dental").parent, folder)
    spec = tomlkit.loads((folder / "agent.toml").read_text()).unwrap()
    spec["answers"] = untaught(data, folder / "openings.csv")
    (folder / "agent.toml").write_text(tomlkit.dumps(spec))
    options = "--openings", "openings.csv", "--explore", 0.2, "--seed", 1, "--store", "--data", "."
    run("simulate", "--agent", ".", "--calls", count, *options, folder=folder)
    with Store(folder) as store:
        agent = load_agent(folder).with_store(store)
        diary.fill(agent, store, BOOKINGS_FOR_A_CALL * count)
        agent.language.prepare()
        with console_of(store, agent) as client:
            costs = page_costs(client, DESK_PAGES)
            said = html.unescape(re.search(r'name="said" value="([^"]+)', client.get("/teach").text)[1])
            post = partial(client.post, "/teach/answer", data={"said": said, "title": "New", "say": "Yes."})
            costs["Teach: a new answer, and the page"] = [milliseconds(lambda: post().raise_for_status())]
        return costs | review_cost(store, agent)


def print_costs(sizes: tuple[int, int], small: Costs, large: Costs) -> None:
    rows = [
        [name, *(f"{ms:,.0f}" for ms in (later(small[name]), later(large[name]), large[name][0]))]
        for name in small
    ]
    print_table(["CPU ms", *(f"{count:,} calls" for count in sizes), "the first time"], rows)


def later(costs: list[float]) -> float:
    return statistics.median(costs[1:] or costs)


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


def reply_rows(client: httpx.Client) -> list[list[str]]:
    spoken = PiperVoice("en_US-john-medium", steady=True).speak("A winery in Lambertville in the morning.")
    request = to_pcm16(silence(RATE // 2)) + to_pcm16(spoken)
    reply_seconds(client, request)  # Fills the prompt cache.
    idle, busy = [reply_seconds(client, request) for _ in range(REPEATS)], []
    client.post("/policies/train", data={"reward": "completion", "method": "advantage"})
    while len(busy) < REPEATS and client.get("/training").json()["running"]:
        busy.append(reply_seconds(client, request))
    client.post("/training/stop")
    rows = {"Idle": idle, "While a policy is trained": busy}
    return [
        [name, str(len(times)), ms(statistics.median(times)), ms(max(times))] for name, times in rows.items()
    ]


def ms(seconds: float) -> str:
    return f"{1000 * seconds:,.0f}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=100_000, help="In the larger store.")
    parser.add_argument("--desk-calls", type=int, default=1000, help="In the front desk's larger store.")
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--cpu", action="store_true", help="Leave out spoken replies, on a busy machine.")
    arguments = parser.parse_args()
    desk = partial(front_desk, data=arguments.data)
    with tempfile.TemporaryDirectory() as scratch:
        for name, line, most in (
            ("search", search_line, arguments.calls),
            ("desk", desk, arguments.desk_calls),
        ):
            print(f"timing the {name} line", file=sys.stderr)
            sizes = most // 10, most
            print_costs(sizes, *(line(Path(scratch, f"{name}-{count}"), count) for count in sizes))
        if not arguments.cpu:
            with Node(Path(scratch, f"search-{arguments.calls}")) as served:
                replies = reply_rows(served.http)
            print_table(["Reply to a spoken request", "Replies", "Median, ms", "Slowest, ms"], replies)


if __name__ == "__main__":
    main()
