"""The operator's web console, and the pages of a study's participants."""

from functools import partial
from pathlib import Path

from fastapi import FastAPI
from fastapi.requests import HTTPConnection
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles

from voice_agent.learning.phrasings.teaching import Unanswered
from voice_agent.service.console import (
    calls,
    diary,
    improving,
    inbox,
    participants,
    policies,
    ratings,
    review,
    softphone,
    studies,
    teach,
    trainer,
)
from voice_agent.service.console.pages import render
from voice_agent.service.node import Node

MODULES = (diary, inbox, softphone, calls, review, teach, policies, ratings, studies, participants, trainer)


def install(app: FastAPI, node: Node) -> None:
    """Adds the pages. The service's guard decides who may open them."""
    app.state.node, app.state.trainer, app.state.calling = node, trainer.Trainer(node), set()
    app.state.unanswered = Unanswered()
    if faults := node.settings.improve:
        node.improve = partial(improving.keep_improving, node, app.state.trainer, faults)
    for module in MODULES:
        app.include_router(module.router)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))


def sign_in_page(request: HTTPConnection) -> HTMLResponse:
    return render("sign_in.html", 401, given=request.query_params)
