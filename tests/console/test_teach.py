import threading

import pytest
import uvicorn
from playwright.sync_api import expect, sync_playwright

from benchmarks.nodes import free_port, until
from tests.console.desk import TOKEN
from tests.learning.hall import CARTS, HALL, POOL, call, reply
from voice_agent.agent.load import load_agent
from voice_agent.store.erasure import delete

SWIM = "are there swimming lessons at the pool"


@pytest.fixture
def hall(tmp_path):
    (tmp_path / "agent.toml").write_text(HALL)
    return load_agent(tmp_path)


@pytest.fixture
def desk(open_desk, hall):
    desk = open_desk(hall)
    for text in (*POOL[:2], f"{POOL[2]} for 71 people", *CARTS, "when is bin day"):
        call(desk.node.store, hall, text)
    return desk


def ticked(page, number):
    return [box.attributes["value"] for box in page.tree.css("form.card")[number].css("[name=said]")]


def next_call(desk, text):
    return reply(desk.node.deployment.arms[0].agent, text)


def test_questions_are_grouped_commonest_first_and_a_tie_teaches_the_next_call(desk):
    page = desk.get("/teach")
    assert ["cart" in title for title in page.texts("form.card h2")] == [True, False]
    assert "71 " not in page.text and len(ticked(page, 1)) == 3
    page = desk.post("/teach/tie", {"said": ticked(page, 0), "topic": "answer:bins"})
    assert "Monday" in next_call(desk, CARTS[0]) and len(page.texts("form.card")) == 1
    page = desk.post("/teach/undo", {"rollout": page.values("[name=rollout]")[0]})
    assert "Monday" not in next_call(desk, CARTS[0]) and len(page.texts("form.card")) == 2


def test_a_new_answer_is_said_as_it_was_written_and_can_be_removed(desk):
    say = "The <b>pool</b> {opens} in June."
    page = desk.post("/teach/answer", {"said": ticked(desk.get("/teach"), 1), "title": "Pool", "say": say})
    assert "<b>pool</b> opens" in page.text and "opens in June" in next_call(desk, SWIM)
    desk.post("/teach/remove", {"name": "pool"})
    assert "in June" not in next_call(desk, SWIM)


def test_a_group_can_be_ignored_and_a_wording_forgotten(desk):
    page = desk.post("/teach/ignore", {"said": ticked(desk.get("/teach"), 1)})
    page = desk.post("/teach/tie", {"said": ticked(page, 0), "topic": "answer:bins"})
    first, *rest = page.values("[name=key]")
    page = desk.post("/teach/forget", {"key": first})
    assert page.values("[name=key]") == rest and "Nothing to teach" in page.text


def test_an_urgent_transfer_a_taken_name_and_a_deleted_call_are_refused(desk):
    said = ticked(desk.get("/teach"), 0)
    desk.post("/teach/tie", {"said": said, "topic": "transfer:emergency"}, 400)
    assert "already" in desk.post("/teach/answer", {"said": said, "title": "Bins", "say": "No."}, 400).text
    delete(desk.node.store, [one.split()[0] for one in said])
    assert "still stored" in desk.post("/teach/tie", {"said": said, "topic": "answer:bins"}, 400).text


def test_the_page_follows_new_and_deleted_calls(desk, hall):
    said = ticked(desk.get("/teach"), 0)
    delete(desk.node.store, [one.split()[0] for one in said])
    call(desk.node.store, hall, SWIM)
    page = desk.get("/teach")
    assert len(page.texts("form.card")) == 1 and SWIM in page.text and CARTS[0] not in page.text


def test_learning_from_the_calls_runs_apart_and_reaches_the_next_call(desk, hall):
    for text in CARTS:
        call(desk.node.store, hall, text, "when is bin day")
    desk.post("/teach/learn")
    assert not desk.trained()["failed"]
    desk.node.deployment.follow()
    assert "It has learned" in desk.get("/teach").text and "Monday" in next_call(desk, CARTS[0])


@pytest.fixture
def address(desk):
    server = uvicorn.Server(
        uvicorn.Config(desk.client.app, port=free_port(), lifespan="off", log_config=None)
    )
    thread = threading.Thread(target=server.run)
    thread.start()
    until(lambda: server.started, 60)
    yield f"http://127.0.0.1:{server.config.port}"
    server.should_exit = True
    thread.join()


def test_an_owner_writes_an_answer_on_a_phones_screen_in_a_real_browser(program, desk, address):
    with (
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=program("chromium")) as browser,
    ):
        page = browser.new_page(viewport={"width": 390, "height": 800})
        page.set_default_timeout(60_000)
        page.goto(f"{address}/teach?token={TOKEN}")
        group = page.locator("form.card", has_text="swimming")
        group.get_by_text("Write a new answer").click()
        group.get_by_label("What to say").fill("The pool opens in June.")
        group.get_by_label("What it is about").fill("the pool")
        assert page.evaluate("document.documentElement.scrollWidth") <= 390
        group.get_by_label("What it is about").press("Enter")
        expect(page.get_by_text("The next call knows it")).to_be_visible(timeout=60_000)
    assert "June" in next_call(desk, SWIM)
