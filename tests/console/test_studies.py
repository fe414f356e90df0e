import re
from datetime import date

import pytest
from starlette.websockets import WebSocketDisconnect

from tests.console.desk import WINERY, Page
from voice_agent.agent.load import load_agent
from voice_agent.service.console.marking import holds
from voice_agent.service.console.participants import _score
from voice_agent.service.console.survey import STATEMENTS
from voice_agent.slots.items.order import from_value
from voice_agent.store.studies import Studies

TASK = {
    "text": "Go wine tasting.",
    "slot.activity": "Winery",
    "slot.location": "lambertville",
    "slot.time": "morning",
}
SURVEY = dict(zip(STATEMENTS, "54321", strict=True)) | {"completed": "yes"}


class Participant:
    def __init__(self, desk, *tasks):
        fields = {f"{n}.{name}": value for n, task in enumerate(tasks, 1) for name, value in task.items()}
        self.study = desk.post("/studies", fields | {"name": "Spring", "participants": "2"})
        self.desk, self.link = desk, self.study.values("#participants tbody a", "href")[0]
        self.key, self.studies = self.link.rpartition("/")[2], Studies(desk.node.store, desk.node.agent.name)

    def page(self):
        return Page(self.desk.stranger.get(self.link))

    def call(self, *lines):
        call = self.desk.call(*lines, channel="study")
        self.studies.record_call(self.key, self.studies.participant(self.key).task, call)
        return call

    def answer(self, changes=None, status=200, page=None):
        address, fields = (page or self.page()).form("form")
        return Page(self.desk.stranger.post(address, data=fields | SURVEY | (changes or {})), status)


@pytest.mark.parametrize(
    ("lines", "strong", "weak"),
    [
        ([WINERY], 1, 3),
        (["a winery in Lambertville", "any time"], 0, 2),
        (["a winery in Cape May in the morning"], 0, -1),
        (["a winery"], 0, -1),
    ],
)
def test_a_task_gives_true_completion_and_the_survey_gives_satisfaction(desk, lines, strong, weak):
    person = Participant(desk, TASK)
    assert "Go wine tasting." in person.page().text and "Lambertville" not in person.page().text
    call = person.call(*lines)
    assert "Thank you" in person.answer({"comment": "Fine."}).text
    episode = desk.episode(call)
    names = ("strong_completion", "completion", "weak_completion", "user_satisfaction")
    assert [episode["measures"][name] for name in names] == [strong, strong, weak, 10]
    assert (episode["task"], episode["caller"]) == ("study 1 task 1", "novice")
    assert desk.get("/studies/1").rows()["Task 1"][1].startswith(f"{strong:.0%}")
    (row,) = desk.table("/studies/1/results.csv")
    assert (row["id"], row["user_satisfaction"], row["comment"]) == (call, "10", "Fine.")


def test_a_participant_does_each_task_once_and_is_an_expert_from_the_third(desk):
    person = Participant(desk, *[TASK | {"text": f"Story {n}"} for n in range(3)])
    stories, calls = [], []
    for _ in range(3):
        stories += person.page().texts(".lead")
        calls.append(person.call(WINERY))
        survey = person.page()
        person.answer(page=survey)
        person.answer(dict.fromkeys(STATEMENTS, "1"), page=survey)  # Sent twice.
    assert sorted(stories) == ["Story 0", "Story 1", "Story 2"]
    assert [desk.episode(call)["caller"] for call in calls] == ["novice", "novice", "expert"]
    assert {desk.episode(call)["measures"]["user_satisfaction"] for call in calls} == {10}
    desk.post(f"/calls/{calls[0]}/delete")
    assert "Thank you" in person.page().text


def test_a_call_in_which_nothing_was_heard_is_offered_again(desk):
    person = Participant(desk, TASK)
    person.call("", "")
    assert "Start call" in person.page().text
    assert "No calls yet" in desk.get("/studies/1").text


def test_a_survey_must_be_whole(desk):
    person = Participant(desk, TASK)
    call = person.call(WINERY)
    for fault in [{"survey_ease": ""}, {"survey_ease": "9"}, {"completed": "maybe"}, {"comment": "x" * 2001}]:
        person.answer(fault, 400)
    assert "user_satisfaction" not in desk.episode(call)["measures"]


@pytest.mark.parametrize(
    ("answer", "right", "wrong"),
    [
        ("room 12", "It is in Room 12.|room twelve|12, the big room", "room 120|12|room 1.2|room 12:30|"),
        ("555-0123", "call 5550123|(555) 01 23|five five five oh one two three", "555 0124|55501234"),
        (
            "10:30, room 12",
            "At 10:30 am in room 12|room twelve, at half past ten|Room 12, 10.30|ten thirty in room 12",
            "10:30|room 10 at 12:30|room 12 at 10:15|room 12 at quarter past ten",
        ),
        ("5", "five|5 people|5.00|the fifth", "twenty-five|25|5.5|fifty|one hundred and five|5:30|five five"),
        ("2:30 pm", "14:30|2.30 p.m.|half past two in the afternoon|2:30", "2:30 am|2 pm"),
        ("3 pm", "at three|15:00|three o'clock", "3:30|3 am"),
        ("March 21st", "21 Mar|the twenty-first of March|March 21, 2027", "March 1st|May 21"),
        ("$1,250", "1250 dollars|one thousand two hundred and fifty", "250|125"),
        ("5", "5, not 6|not 4 but 5", "4 or 5|not 5, 6"),
        ("Thursday 9:30", "thurs at 9.30|Thu 9h30", "Tuesday 9:30|Thursday or Friday at 9:30"),
        ("$49.50", "49.5|49 dollars and 50 cents", "49|$495|49.05"),
        ("201 555 0142", "201.555.0142", "201.555.0124"),
        ("Dr. Zoë Kim", "Kim, doctor Zoe", "Dr Kimball"),
    ],
)
def test_a_typed_answer_is_compared_by_its_values(answer, right, wrong):
    assert [text for text in right.split("|") if not holds(text, answer)] == []
    assert [text for text in wrong.split("|") if holds(text, answer)] == []


def test_an_answer_is_not_failed_before_it_is_typed_and_can_be_scored_again(open_desk):
    desk = open_desk(load_agent("mail"))
    person = Participant(desk, {"text": "Find the room.", "question": "Which room?", "answer": "room 12"})
    call = person.call("read my mail")
    _score(desk.node, person.key)
    assert desk.get("/studies/1").texts("li .tag")[-1] == "no answer yet"
    assert desk.table("/studies/1/results.csv")[0]["strong_completion"] == ""

    person.answer({"reported": "the dozenth"})
    assert "“the dozenth”" in desk.get("/studies/1").text
    for mark, marked, strong in [("right", "1", 1), ("unmarked", "", 0)]:
        desk.post(f"/studies/1/answers/{call}", {"mark": mark})
        (row,) = desk.table("/studies/1/results.csv")
        assert [row[name] for name in ("typed_answer", "answer_matched", "answer_marked")] == [
            "the dozenth",
            "0",
            marked,
        ]
        assert desk.episode(call)["measures"]["strong_completion"] == strong
    assert holds("12", "room 12", "Which room?")


def test_a_survey_that_is_being_filled_in_is_taken_after_the_study_has_closed(desk):
    person = Participant(desk, TASK, TASK)
    call = person.call(WINERY)
    desk.post("/studies/1/open", {"open": "False"})
    assert "closed" in person.answer().text
    assert desk.episode(call)["measures"]["user_satisfaction"] == 10


@pytest.mark.parametrize("name", ["njfun", "restaurants", "travel", "coffee"])
def test_the_suggested_tasks_can_be_used_as_they_are(open_desk, name):
    desk = open_desk(load_agent(name))
    form = desk.get("/studies/new")
    desk.submit(form, "main form", {"name": "As suggested"})
    tasks = Studies(desk.node.store, name).get(1).tasks
    assert [value for task in tasks for value in task.goal.values()] == list(
        filter(None, form.values("input[list]"))
    )
    assert len({task.text for task in tasks}) == len(tasks) == 6


def test_a_suggested_order_is_in_words_and_is_scored_as_an_order(open_desk):
    desk = open_desk(load_agent("takeaway"))
    desk.submit(desk.get("/studies/new"), "main form", {"name": "As suggested"})
    for task in Studies(desk.node.store, "takeaway").get(1).tasks:
        assert "{" not in task.text
        assert all(line.item.lower() in task.text.lower() for line in from_value(task.goal["order"]))


def test_a_suggested_story_has_dates_in_words_and_a_made_up_secret(open_desk, tmp_path):
    (tmp_path / "agent.toml").write_text(
        'name = "bank"\n[slots]\nday.type = "date"\ncode = { type = "digits", length = 4, secret = true }\n'
    )
    _, fields = open_desk(load_agent(tmp_path)).get("/studies/new", tasks=1).form("main form")
    day = date.fromisoformat(fields["1.slot.day"])
    assert re.search(rf"day: {day:%A, %B} {day.day}..\ncode: \d{{4}}$", fields["1.text"])
    assert "1.slot.code" not in fields


def test_a_task_that_cannot_be_scored_is_refused(desk):
    for task in [{"1.text": "Anything."}, {"1.text": "Go.", "1.slot.activity": "bowling"}, {}]:
        desk.post("/studies", task | {"name": "Spring", "participants": "2"}, 400)
    storyless = {"1.text": "Go.", "1.slot.activity": "zoo", "2.text": "", "2.slot.activity": "park"}
    assert "Task 2: write" in desk.post("/studies", storyless | {"name": "S", "participants": "2"}, 400).text
    assert "No studies yet" in desk.get("/studies").text


def test_a_study_can_be_deleted_until_it_has_results(desk):
    used, unused = Participant(desk, TASK), Participant(desk, TASK)
    used.call(WINERY)
    used.answer()
    desk.post("/studies/1/delete", status=400)
    assert len(desk.post("/studies/2/delete").texts("tbody tr")) == 1
    assert desk.stranger.get(unused.link).status_code == 404


def test_a_link_opens_nothing_else(desk):
    person = Participant(desk, TASK)
    call = person.call(WINERY)
    page = person.page()
    assert not page.values("a") and not desk.stranger.cookies and call not in page.tree.html
    for address in ("/", "/calls", f"/calls/{call}", "/studies/1", "/api/rollout"):
        as_token = {"params": {"token": person.key}, "headers": {"authorization": f"Bearer {person.key}"}}
        assert desk.stranger.get(address, **as_token).status_code == 401
    assert not Page(desk.stranger.get("/study/" + "0" * 32), 404).values("a")


def test_a_link_takes_no_call_while_a_survey_is_due_or_the_study_is_closed(desk):
    def refused(key):
        with (
            pytest.raises(WebSocketDisconnect) as refusal,
            desk.stranger.websocket_connect(f"/study/{key}/call"),
        ):
            pass
        return refusal.value.code == 1008

    due, closed = Participant(desk, TASK), Participant(desk, TASK)
    due.call(WINERY)
    desk.post("/studies/2/open", {"open": "False"})
    assert "closed" in closed.page().text
    assert refused(due.key) and refused(closed.key) and refused("0" * 32)
