import json

import pytest

from tests.store.logs import typed_call
from voice_agent.store.calls import Store


@pytest.fixture
def folder(tmp_path):
    with Store(tmp_path / "data") as store:
        store.add(
            typed_call("\x1b[2J museums", "Newark", id="old", days_ago=400, caller="111", explore=1.0),
            typed_call(id="new", caller="222"),
            typed_call(id="open", end=False),
        )
    return tmp_path / "data"


def test_calls_are_listed_shown_and_deleted(cli, folder):
    assert [c["id"] for c in cli("calls", "list", "--data", folder, "--json").lines] == ["open", "new", "old"]
    shown = cli("calls", "show", "ol", "--data", folder).stdout
    assert "activity=museum" in shown and "\x1b" not in shown
    assert "say which calls" in cli("calls", "delete", "--data", folder, code=2).stderr
    assert '"nope"' in cli("calls", "delete", "new", "nope", "--data", folder, code=2).stderr
    assert cli("calls", "delete", "--caller", "111", "--data", folder).stdout == "Deleted 1 call.\n"
    listed = cli("calls", "list", "--data", folder).stdout.splitlines()
    assert [line.split()[0] for line in listed] == ["id", "open", "new"]


def test_far_dates_and_bytes_that_are_no_text_give_no_traceback(cli, folder):
    span = "--since", "0001-01-01", "--before", "9999-12-31T23:59"
    assert len(cli("calls", "list", *span, "--data", folder, "--json").lines) == 3
    assert "not valid text" in cli("calls", "show", "\udcff", "--data", folder, code=2).stderr


def test_exports_are_what_replay_and_train_policy_read(cli, folder, tmp_path):
    cli("calls", "export", "new", "--out", tmp_path / "out", "--data", folder)
    turns = cli("replay", tmp_path / "out" / "new", "--json").lines
    assert any(turn.get("query", {}).get("location") == "Lambertville" for turn in turns)

    export = cli("calls", "export", "--episodes", "--out", tmp_path / "calls.jsonl", "--data", folder)
    assert "Exported 2 calls" in export.stderr
    assert [json.loads(line)["id"] for line in (tmp_path / "calls.jsonl").open()] == ["old", "new"]
    cli("train", "policy", tmp_path / "calls.jsonl", "--out", tmp_path / "policy.json")
    assert json.loads((tmp_path / "policy.json").read_text())["agent"] == "njfun"


@pytest.mark.parametrize("command", ["calls list", "swap --policy explore", "rollback"])
def test_a_mistyped_folder_is_not_taken_for_an_empty_store(cli, tmp_path, command):
    assert "no such folder" in cli(*command.split(), "--data", tmp_path / "dta", code=2).stderr
    assert not (tmp_path / "dta").exists()


def test_a_store_that_fails_after_it_was_opened_gives_one_message(cli, folder):
    with Store(folder) as store, store.engine.begin() as connection:
        connection.exec_driver_sql("DROP TABLE events")
    assert "the store failed: no such table" in cli("calls", "show", "new", "--data", folder, code=2).stderr
