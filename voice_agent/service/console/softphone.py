"""The page from which the operator calls the agent."""

import json
from typing import Any

from fastapi import Request, Response, WebSocket

from voice_agent.channels.browser import browser_call
from voice_agent.events import Event, Started
from voice_agent.service.console.pages import Served, manager_of, page, routes, templates
from voice_agent.service.console.values import example_requests, readable

router = routes()


@router.get("/phone")
def call_page(request: Request, node: Served) -> Response:
    return page(request, "phone.html", example=readable(node.agent, example_requests(node.agent, 1)[0]))


@router.websocket("/call")
async def call(websocket: WebSocket, node: Served) -> None:
    timeline: Any = templates.get_template("timeline.html").module
    id, manager = "", None

    def show(event: Event) -> str:
        nonlocal id, manager
        if isinstance(event, Started):
            id, manager = event.id, manager_of(node.agent.kind, event.space)
        return json.dumps({"event": event.event, "id": id, "html": timeline.entry(event, manager)})

    await browser_call(websocket, node.switchboard, "browser", show)
