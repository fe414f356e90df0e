from urllib.parse import urlsplit

import numpy as np

from benchmarks.console import DESK_PAGES, PAGES
from benchmarks.stores import fill
from voice_agent.service import console


def test_the_benchmark_fetches_every_page_and_download(desk, monkeypatch):
    monkeypatch.setattr(desk.node, "speak", lambda text: np.zeros(10))
    names = fill(desk.node.store, desk.node.agent, 30)
    addresses = [address.format(**names) for address in PAGES.values()]
    assert {desk.client.get(address).status_code for address in addresses} == {200}
    addresses += DESK_PAGES.values()  # These need an agent with a diary.
    for route in [route for module in console.MODULES for route in module.router.routes]:
        if "GET" in getattr(route, "methods", ()):
            assert any(route.path_regex.match(urlsplit(address).path) for address in addresses), route.path
