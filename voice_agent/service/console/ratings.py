"""Rating the ways to say a turn, and training rankers from that."""

import io
from functools import partial
from itertools import islice
from typing import Annotated
from urllib.parse import quote, unquote

import soundfile
from fastapi import Form, Query, Request, Response

from voice_agent.errors import InputError
from voice_agent.events import RATE
from voice_agent.generation.ranker import rank
from voice_agent.generation.ratings import to_csv
from voice_agent.service.console.moments import Moment, moments_in, recent_moments
from voice_agent.service.console.pages import Fields, Served, download, found, go, page, routes
from voice_agent.service.console.review import stored_call
from voice_agent.service.console.trainer import Training
from voice_agent.service.console.training import train_ranker
from voice_agent.service.node import Node
from voice_agent.service.standings import in_use
from voice_agent.store.ratings import Ratings
from voice_agent.store.reports import saved_reports

COMPARED_TURNS = 20
MOST_NAME = 40
RATER_COOKIE = "rater"
"""Without it, whoever came back to the page would be offered the turns that they have rated."""

router = routes()


def _moment(node: Node, call: str, place: int) -> Moment:
    moments = moments_in(node.store, call) if stored_call(node, call) else []
    return found(next((moment for moment in moments if moment.place == place), None), "that turn is gone")


def _name(text: str) -> str:
    """One spelling for each rater, as training has."""
    return " ".join(text.casefold().split())


@router.get("/ratings")
def ratings_page(
    request: Request, node: Served, rater: Annotated[str, Query(max_length=MOST_NAME)] = ""
) -> Response:
    ratings, rollouts = Ratings(node.store, node.agent.name), node.deployment.rollouts
    rater = _name(rater or unquote(request.cookies.get(RATER_COOKIE, "")))
    moment = next(recent_moments(node.store, node.agent.name, ratings.seen(rater)), None)
    return page(
        request,
        "ratings.html",
        rater=rater,
        moment=moment,
        alternatives=moment.alternatives(node.agent) if moment else [],
        raters=ratings.raters(),
        in_use=in_use(node.deployment).ranker_name,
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
    moment, rater = _moment(node, call, place), _rater(fields)
    if "skip" in fields:
        Ratings(node.store, node.agent.name).skip(rater, moment.key)
    else:
        _save(node, moment, rater, fields)
    return _remembering(rater, go("/ratings"))


@router.post("/ratings/{call}/{place}/train")
def rate_and_train(node: Served, trainer: Training, call: str, place: int, fields: Fields) -> Response:
    """What is ticked on the page is saved first, and so is trained on."""
    if not any(name.startswith("rating.") for name in fields):
        return train(trainer, fields.get("of", ""))
    _save(node, _moment(node, call, place), rater := _rater(fields), fields)
    return _remembering(rater, train(trainer, fields.get("of", "")))


def _rater(fields: dict[str, str]) -> str:
    if not 0 < len(rater := _name(fields.get("rater", ""))) <= MOST_NAME:
        raise InputError(f"give your name, in at most {MOST_NAME} characters")
    return rater


def _remembering(rater: str, response: Response) -> Response:
    response.set_cookie(RATER_COOKIE, quote(rater), path="/ratings", httponly=True)
    return response


def _save(node: Node, moment: Moment, rater: str, fields: dict[str, str]) -> None:
    agent = node.agent
    alternatives = moment.alternatives(agent)
    if fields.get("screen") != alternatives[0].screen:
        raise InputError("the agent's wording has changed since this page was shown; reload it")
    given = {n: fields.get(f"rating.{n}", "") for n in range(len(alternatives))}
    if set(given.values()) - {"", *"12345"}:
        raise InputError("a rating is a whole number from 1 to 5")
    rows = [
        alternatives[n].model_copy(update={"rater": rater, "rating": float(r)}) for n, r in given.items() if r
    ]
    if len(rows) < 2:
        raise InputError("rate at least two of the sentences, since a ranker learns from pairs")
    # The agent says back what callers spell or key in, and that must not outlive their call.
    personal = any(agent.language.slots[name].kind.personal for name in agent.spec.slots)
    Ratings(node.store, agent.name).save(rater, moment.key, rows, moment.call, personal)


@router.get("/ratings.csv")
def export_ratings(node: Served) -> Response:
    return download("ratings.csv", to_csv(Ratings(node.store, node.agent.name).all()))


@router.post("/ratings/train")
def train(trainer: Training, rater: Annotated[str, Form(max_length=MOST_NAME)] = "") -> Response:
    return trainer.start("ranker", partial(train_ranker, rater=_name(rater) or None))


@router.get("/ratings/ranker")
def show_ranker(request: Request, node: Served, name: str) -> Response:
    """What this ranker would say in the latest turns, beside what the one in use says."""
    now, other = in_use(node.deployment), node.deployment.version(ranker=name)
    wordings = [
        tuple(rank(now.planner, agent.ranker, m.turn.acts, m.previous)[0].text for agent in (now, other))
        for m in islice(
            recent_moments(node.store, now.name), COMPARED_TURNS if name != now.ranker_name else 0
        )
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
