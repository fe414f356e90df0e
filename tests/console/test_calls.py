from dataclasses import replace
from datetime import datetime

import pytest

from tests.console.desk import WINERY, trusting
from voice_agent.agent.load import load_agent
from voice_agent.errors import InputError
from voice_agent.events import Ended, Turn
from voice_agent.service.console.values import typed_values
from voice_agent.store import browsing, erasure
from voice_agent.store.corrections import corrected_turns


def listed(page):
    return [link.removeprefix("/calls/").partition("?")[0] for link in page.values("tbody th a", "href")]


def test_each_filter_finds_its_calls(desk, njfun):
    careful = trusting(njfun, confirm=True)
    good = desk.call(WINERY, "good", caller="+15550101", channel="sip", time=datetime(2026, 3, 1, 12))
    lost = desk.call("100% bowling", "", channel="twilio", time=datetime(2026, 3, 2, 23, 59))
    denied = desk.call("a zoo", "no", agent=careful, time=datetime(2026, 3, 3, 12))
    unended = desk.call("a park", ends=False, time=datetime(2026, 3, 4, 12))
    desk.call("thai food", agent=load_agent("restaurants"))
    for parameters, expected in [
        ({"find": "", "since": ""}, [unended, denied, lost, good]),
        ({"find": "WINERY morning"}, [good]),
        ({"find": "%"}, [lost]),
        ({"find": "+1555"}, [good]),
        ({"find": "(555) 01-01"}, [good]),
        ({"find": denied[:10]}, [denied]),
        ({"outcome": "completed"}, [good]),
        ({"outcome": "failed"}, [denied, lost]),
        ({"outcome": "unfinished"}, [unended]),
        ({"policy": careful.policy_name}, [denied]),
        ({"channel": "twilio"}, [lost]),
        ({"reason": "hang-up", "until": "2026-03-02", "since": "2026-03-02"}, [lost]),
        ({"trouble": "silence"}, [lost]),
        ({"trouble": "any", "question": "confirm", "slot": "activity"}, [denied]),
        ({"trouble": "any", "question": "confirm"}, []),
    ]:
        assert listed(desk.get("/calls", **parameters)) == expected, parameters


def test_pages_hold_every_call_once(desk):
    ids = [desk.call(time=datetime(2026, 3, 1, 12, minute)) for minute in range(55)]
    first = desk.get("/calls")
    second = desk.get(first.values("a[rel=next]", "href")[0])
    assert listed(first) + listed(second) == ids[::-1]
    assert listed(desk.get("/calls", page=10**30)) == listed(second)


def test_failures_are_counted_by_question_by_slot_and_by_words(desk, njfun):
    careful = trusting(njfun, confirm=True)
    desk.call("Bowling!", "a zoo", "no", agent=careful)
    desk.call("bowling", "a zoo", "yes", "", agent=careful)
    rows = desk.get("/calls/failures").rows()
    # Asked, no match, silence, denied, hung up, failed, calls.
    assert rows["“What would you like to do?”"] == ["2", "2", "0", "0", "0", "100%", "2"]
    assert rows["Checking a value activity"] == ["2", "0", "0", "1", "0", "50%", "1"]
    assert rows["Location"] == ["3", "0", "1", "0", "2", "100%", "2"]
    assert rows["bowling"] == ["2"]


@pytest.mark.parametrize("recent", [5000, 3])
@pytest.mark.parametrize("trouble", ["", "silence", "no match"])
def test_each_row_opens_the_calls_that_it_counted(desk, trouble, recent, monkeypatch):
    monkeypatch.setattr(browsing, "RECENT", recent)
    for lines in [("bowling", ""), ("bowling", "bowling"), ("",), ("a zoo", "", ""), ("bowling alley",), ()]:
        desk.call(*lines)
    rows = [row for row in desk.get("/calls/failures", trouble=trouble).tree.css("tbody tr") if row.css("a")]
    assert rows
    for row in rows:
        opened = listed(desk.get(row.css_first("a").attributes["href"]))
        assert len(opened) == int(row.css("td")[-1].text())
        assert set(opened) <= set(listed(desk.get("/calls", trouble=trouble)))


def test_hanging_up_after_a_message_is_no_failed_question(open_desk, tmp_path):
    (tmp_path / "agent.toml").write_text('name = "desk"\nmessages = true\n[slots.account]\ntype = "digits"\n')
    desk = open_desk(load_agent(tmp_path))
    log = desk.node.store.events(desk.call("leave a message", "please call me back"))
    silent = next(n for n, event in enumerate(log) if isinstance(event, Turn) and not event.acts)
    cut = [replace(log[0], id="cut"), *log[1 : silent + 1], Ended("hang-up", {"hang_up": 1})]
    desk.node.store.add(cut)
    rows = desk.get("/calls/failures").rows()
    assert rows["“Go ahead with your message.” message"][0] == "2"
    assert all(name and cells[5] == "0%" for name, cells in rows.items())


def test_search_finds_keys_corrections_the_agents_words_and_words_apart(desk, open_desk, tmp_path):
    call, crashed = desk.call(WINERY), desk.call("Zoë\u2019s café", ends=False)
    desk.correct(call, 0, {"text": "a winery in Morristown"})
    for find in ("morning winery", "morristown", "Silver Compass", "compass, LAMBERTVILLE!"):
        assert listed(desk.get("/calls", find=find)) == [call], find
    assert listed(desk.get("/calls", find="cafe zoe's")) == [crashed]
    assert listed(desk.get("/calls", find="winery zeppelin")) == []
    desk.submit(desk.get(f"/calls/{call}"), "form[action$=undo]")
    assert listed(desk.get("/calls", find="morristown")) == []

    (tmp_path / "agent.toml").write_text('name = "desk"\n[slots.account]\ntype = "digits"\n')
    own = open_desk(load_agent(tmp_path))
    keyed, _ = own.call("[4417093]", caller="+442079460000"), own.call("[5550123]")
    for find in ("4417093", "441 7093", "7093", "020 7946 0000"):
        assert listed(own.get("/calls", find=find)) == [keyed], find


def test_new_words_with_a_changed_value_keep_nothing_of_what_was_misheard(desk):
    desk.correct(desk.call(WINERY), 0, {"text": "a zoo at nightfall", "slot.time": "evening"})
    (corrected,) = corrected_turns(desk.node.store)
    values = {slot: guess.value for slot, guess in corrected.truth.slots.items()}
    assert values == {"activity": "zoo", "time": "evening"}


def test_a_call_shows_words_confidences_belief_q_values_and_candidates(desk):
    page = desk.get(f"/calls/{desk.call(WINERY)}")
    assert page.texts(".caller .words") == [WINERY]
    assert "activity: winery 100%" in page.texts(".caller .tag")
    assert {"location: Lambertville", "GreetU 1.000", "GreetS \N{MINUS SIGN}0.010"} <= set(
        page.texts(".agent .tag")
    )
    assert page.texts(".agent .chosen td:first-child") == page.texts(".agent .words")


def test_a_marked_outcome_becomes_the_reward_until_it_is_unmarked(desk, cli):
    call = desk.call(WINERY, "good")
    desk.post(f"/calls/{call}/outcome", {"outcome": "no"})
    assert listed(desk.get("/calls", outcome="failed")) == [call]
    (exported,) = cli("calls", "export", "--episodes", "--json", "--data", desk.node.store.location).lines
    assert exported["measures"] | {"outcome": 0, "completion": 0, "completed": 1} == exported["measures"]
    evaluated = cli("evaluate", "--data", desk.node.store.location).stdout
    assert "outcome" in evaluated
    desk.post(f"/calls/{call}/outcome", {"outcome": "unmarked"})
    assert desk.episode(call)["measures"]["completion"] == 1
    assert "outcome" not in desk.episode(call)["measures"]


@pytest.mark.parametrize(
    "changes",
    [{"text": "a winery in Morristown in the morning"}, {"slot.location": "morristown"}],
    ids=["words", "value"],
)
def test_a_misheard_value_that_reached_the_query_fails_the_call(desk, changes):
    call = desk.call(WINERY, "good")
    page = desk.correct(call, 0, changes)
    episode = desk.episode(call)
    assert episode["goal"] == {"activity": "winery", "location": "Morristown", "time": "morning"}
    names = ("misheard", "strong_completion", "weak_completion", "asr", "completion")
    assert [episode["measures"][name] for name in names] == [1, 0, -1, 2, 0]
    (corrected,) = corrected_turns(desk.node.store, "njfun")
    assert corrected.turn.given.slots["location"].value == "Lambertville"
    assert corrected.truth.slots["location"].value == "Morristown"
    assert desk.get("/calls/failures").rows()["95% to 100%"] == ["3", "100%", "67%"]

    desk.submit(page, "form[action$=undo]")
    assert desk.episode(call)["measures"]["completion"] == 1
    assert not list(corrected_turns(desk.node.store))


def test_a_mishearing_that_the_caller_put_right_does_not_fail_the_call(desk, njfun):
    lines = ("a zoo", "no", "a winery", "yes", "Lambertville", "yes", "morning", "yes")
    call = desk.call(*lines, agent=trusting(njfun, confirm=True))
    desk.correct(call, 0, {"text": "a cruise"})
    measures = desk.episode(call)["measures"]
    assert (measures["misheard"], measures["completion"]) == (1, 1)
    assert "strong_completion" not in measures  # Not while values that were heard are unchecked.
    for answer in (2, 4, 6):
        desk.correct(call, answer)
    assert desk.episode(call)["measures"]["strong_completion"] == 1


def test_a_no_that_was_heard_as_yes_fails_the_call(desk, njfun):
    call = desk.call(WINERY, "yes", "yes", "yes", agent=trusting(njfun, confirm=True))
    desk.correct(call, 2, {"text": "no"})
    assert desk.episode(call)["measures"]["strong_completion"] == 0


def test_saving_a_turn_unchanged_vouches_for_it(desk):
    call = desk.call(WINERY)
    assert "checked: heard right" in desk.correct(call, 0).text
    assert desk.episode(call)["measures"]["misheard"] == 0


def test_a_value_that_the_agent_does_not_know_is_refused(desk):
    page = desk.correct(desk.call(WINERY), 0, {"slot.location": "Atlantis"}, status=400)
    assert 'Location: "Atlantis" is not a value that njfun knows' in page.text
    assert not list(corrected_turns(desk.node.store))


def test_dates_and_times_can_be_typed_as_stored_or_as_said(open_desk):
    desk = open_desk(load_agent("travel"))
    call = desk.call("from Boston to Denver", time=datetime(2027, 3, 1, 12))
    for date, time in [("2027-03-02", "06:30"), ("tomorrow", "half past six in the morning")]:
        desk.correct(call, 0, {"slot.date": date, "slot.time": time})
        (corrected,) = corrected_turns(desk.node.store)
        assert [corrected.truth.slots[slot].value for slot in ("date", "time")] == ["2027-03-02", "06:30"]


@pytest.fixture
def clinic(tmp_path):
    (tmp_path / "diary.py").write_text("def free(request):\n    return ['14:30']\n")
    (tmp_path / "agent.toml").write_text(
        'name = "clinic"\n[slots]\nday.type = "date"\nsurname.type = "spelled"\n'
        'time = { type = "time", source = "diary.py:free" }\n'
    )
    return load_agent(tmp_path)


def test_typed_values_are_spelled_as_a_call_would_hold_them(clinic):
    typed = {"day": "9 February", "surname": "smith", "time": "2:30 pm"}
    held = {"day": "2027-02-09", "surname": "Smith", "time": "14:30"}
    assert typed_values(clinic, typed, "", datetime(2027, 1, 1).date()) == held


@pytest.mark.parametrize("typed", [{"day": "01/02/2027"}, {"day": "2027-02-30"}, {"time": "25:99"}])
def test_a_typed_value_that_is_impossible_or_could_be_two_is_refused(clinic, typed):
    with pytest.raises(InputError, match=next(iter(typed.values()))):
        typed_values(clinic, typed, "", datetime(2027, 1, 1).date())


def test_erasure_takes_the_words_from_every_table_and_leaves_the_rewards(desk):
    call = desk.call("zeppelin", WINERY, time=datetime(2020, 1, 1))
    desk.correct(call, 1, {"text": "a winery in Morristown in the morning"})
    erasure.expire(desk.node.store, "njfun", 90)
    for file in desk.node.store.folder.glob("calls.db*"):
        assert b"zeppelin" not in file.read_bytes() and b"Morristown" not in file.read_bytes()
    assert desk.episode(call)["measures"]["completion"] == 0
    page = desk.get(f"/calls/{call}")
    assert "erased" in page.text and not page.values("input[name=text]")


def test_a_deleted_call_is_gone_with_its_corrections(desk):
    call = desk.call(WINERY)
    desk.correct(call, 0)
    assert "No calls yet" in desk.post(f"/calls/{call}/delete").text
    assert not list(corrected_turns(desk.node.store))
    desk.get(f"/calls/{call}", 404)


def test_nothing_can_be_typed_into_the_calls_of_an_agent_with_secrets(open_desk):
    desk = open_desk(load_agent("mail"))
    call = desk.call("read my mail")
    assert not desk.get(f"/calls/{call}").values("input[name=text]")
    desk.post(f"/calls/{call}/turns/2", {"text": "my pin is 1234"}, 404)


def test_the_pages_of_an_agent_with_secrets_say_what_is_not_kept(open_desk):
    desk = open_desk(load_agent("mail"))
    page = desk.get(f"/calls/{desk.call('zeppelin', 'read my mail')}")
    assert page.texts(".caller .words") == ["not kept"] * 2
    assert page.texts(".agent .words")[-1] == "not kept (heading, it says, quote)"
    assert "words are not kept" in desk.get("/calls/failures").text
