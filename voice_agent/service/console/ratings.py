"""Rating the ways to say a turn, and training rankers from that."""

import hashlib
import io
from collections.abc import Iterator
from functools import partial
from itertools import islice
from typing import Annotated, NamedTuple
from urllib.parse import urlencode

import soundfile
from fastapi import Form, Query, Request, Response

from voice_agent.acts import Act
from voice_agent.agent.load import Agent
from voice_agent.errors import InputError
from voice_agent.events import RATE, Event, Started, Turn, counted_turns
from voice_agent.generation.ranker import kinds, rank
from voice_agent.generation.ratings import Rating, screen, to_csv
from voice_agent.service.console.jobs import Training, main_agent
from voice_agent.service.console.pages import Fields, Served, download, found, go, page, routes
from voice_agent.service.console.training import train_ranker
from voice_agent.service.node import Node
from voice_agent.store.ratings import Ratings
from voice_agent.store.reports import saved_reports
from voice_agent.store.schema import calls

RECENT_CALLS = 60
ALTERNATIVES = 10
COMPARED_TURNS = 20
MOST_NAME = 40

router = routes()


class Moment(NamedTuple):
    """A turn of a real call that could have been said in several ways."""

    call: str
    place: int
    before: list[Turn]
    turn: Turn

    @property
    def previous(self) -> tuple[Act, ...]:
        return self.before[-1].acts if self.before else ()

    @property
    def key(self) -> str:
        """The same for all that have the same alternatives."""
        return hashlib.sha256(ascii([self.turn.acts, kinds(self.previous)]).encode()).hexdigest()[:16]

    def alternatives(self, agent: Agent) -> list[Rating]:
        """In random order."""
        return screen(agent.planner, self.turn.acts, self.previous)[:ALTERNATIVES]


def _moments(log: list[Event]) -> list[Moment]:
    assert isinstance(log[0], Started)
    turns = counted_turns(log)
    return [Moment(log[0].id, n, turns[:n], turn) for n, turn in enumerate(turns) if len(turn.candidates) > 1]


def _recent(node: Node, seen: set[str]) -> Iterator[Moment]:
    """Each different one once, from the latest calls."""
    for call in node.store.find(calls.c.agent == node.agent.name, limit=RECENT_CALLS):
        log = [] if call.erased else node.store.events(call.id)
        for moment in _moments(log) if log else ():
            if moment.key not in seen:
                seen.add(moment.key)
                yield moment


def _moment(node: Node, call: str, place: int) -> Moment:
    log = node.store.events(call)
    own = log and isinstance(log[0], Started) and log[0].agent == node.agent.name
    return found(
        next((m for m in _moments(log) if m.place == place), None) if own else None, "that turn is gone"
    )


def _name(text: str) -> str:
    """One spelling for each rater, as training has."""
    return " ".join(text.casefold().split())


@router.get("/ratings")
def ratings_page(
    request: Request, node: Served, rater: Annotated[str, Query(max_length=MOST_NAME)] = ""
) -> Response:
    ratings, rollouts = Ratings(node.store, node.agent.name), node.deployment.rollouts
    moment = next(_recent(node, ratings.seen(_name(rater))), None)
    return page(
        request,
        "ratings.html",
        rater=_name(rater),
        moment=moment,
        alternatives=moment.alternatives(node.agent) if moment else [],
        raters=ratings.raters(),
        in_use=main_agent(node).ranker_name,
        versions={**rollouts.versions("ranker"), node.agent.ranker_name: None},
        reports=saved_reports(node.store, "ranker", node.agent.name),
    )


@router.get("/ratings/{call}/{place}/{number}.wav")
def spoken(node: Served, call: str, place: int, number: int) -> Response:
    alternatives = dict(enumerate(_moment(node, call, place).alternatives(node.agent)))
    content = io.BytesIO()
    samples = node.speak(found(alternatives.get(number), "no such sentence").text)
    soundfile.write(content, samples.clip(-1, 1), RATE, format="WAV")
    return Response(content.getvalue(), media_type="audio/wav")


@router.post("/ratings/{call}/{place}")
def rate(node: Served, call: str, place: int, fields: Fields) -> Response:
    agent, moment, rater = node.agent, _moment(node, call, place), _name(fields.get("rater", ""))
    if not 0 < len(rater) <= MOST_NAME:
        raise InputError(f"give your name, in at most {MOST_NAME} characters")
    alternatives = moment.alternatives(agent)
    if fields.get("screen") != alternatives[0].screen:
        raise InputError("the agent's wording has changed since this page was shown; reload it")
    given = {} if "skip" in fields else {n: fields.get(f"rating.{n}", "") for n in range(len(alternatives))}
    if set(given.values()) - {"", *"12345"}:
        raise InputError("a rating is a whole number from 1 to 5")
    rows = [
        alternatives[n].model_copy(update={"rater": rater, "rating": float(r)}) for n, r in given.items() if r
    ]
    if given and len(rows) < 2:
        raise InputError("rate at least two of the sentences, since a ranker learns from pairs")
    # The agent says back what callers spell or key in, and that must not outlive their call.
    personal = any(slot.type in ("digits", "spelled", "text") for slot in agent.spec.slots.values())
    Ratings(node.store, agent.name).save(rater, moment.key, rows, call if personal else None)
    return go("/ratings?" + urlencode({"rater": rater}))


@router.get("/ratings.csv")
def export_ratings(node: Served) -> Response:
    return download("ratings.csv", to_csv(Ratings(node.store, node.agent.name).all()))


@router.post("/ratings/train")
def train(trainer: Training, rater: Annotated[str, Form(max_length=MOST_NAME)] = "") -> Response:
    return trainer.start("ranker", partial(train_ranker, rater=_name(rater) or None))


@router.get("/ratings/ranker")
def show_ranker(request: Request, node: Served, name: str) -> Response:
    """What this ranker would say in the latest turns, beside what the one in use says."""
    now, other = main_agent(node), node.deployment.version(ranker=name)
    wordings = [
        tuple(rank(now.planner, agent.ranker, m.turn.acts, m.previous)[0].text for agent in (now, other))
        for m in islice(_recent(node, set()), COMPARED_TURNS if name != now.ranker_name else 0)
    ]
    return page(
        request,
        "ranker.html",
        name=name,
        in_use=now.ranker_name,
        ranker=other.ranker,
        report=saved_reports(node.store, "ranker", now.name).get(name),
        compared=len(set(wordings)),
        changes=[(old, new) for old, new in dict.fromkeys(wordings) if old != new],
    )


@router.get("/ratings/ranker.json")
def export_ranker(node: Served, name: str) -> Response:
    return download("ranker.json", node.deployment.version(ranker=name).ranker.to_json())


@router.post("/ratings/ranker")
def use_ranker(node: Served, name: Annotated[str, Form()]) -> Response:
    node.deployment.swap(ranker=name)
    return go("/ratings#rankers")
