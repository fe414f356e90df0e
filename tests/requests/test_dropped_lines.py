"""Whenever a call ends, its request is done exactly once, or flagged, or was never agreed."""

import random

import pytest

from tests.requests.shop import AGENT, Caller, Shop, steps
from voice_agent.audio.files import read_audio
from voice_agent.events import counted_turns
from voice_agent.store.schema import requests

ORDER = "a latte", steps(("yes", 0.24), (None, 0.4), ("thanks bye", 0.3), (None, 1.9))
MESSAGE = (
    "leave a message",
    steps(("my tap leaks", 0.24), (None, 0.5), ("ring me on 555 0123", 0.3), (None, 1.5)),
)
AGREED = 12
"""The step at which the first words are over."""


@pytest.mark.parametrize(("opening", "script"), [ORDER, MESSAGE], ids=["order", "message"])
def test_a_line_may_drop_and_a_hook_fail_at_any_moment(shop, opening, script):
    rng = random.Random(1)
    for moment in range(len(script)):
        answer, state = rng.choice([("true", "done"), ("raise", "failed")])
        shop.reset(answer)
        caller = Caller(shop, lambda: rng.random() < 0.6, message_seconds=1).begin(opening)
        for words in script[:moment]:
            caller.step(words)
        ended = caller.hang_up(rng.choice(["hang-up", "limit", "error"]))
        states, taken = shop.states(caller.id), shop.taken
        assert (states, len(taken)) == ([state], 1) or (moment < AGREED and states == taken == []), moment
        if states:
            assert max(ended.measures.get(name, 0) for name in ("completed", "message")) == (state == "done")
        if opening == "leave a message" and moment >= 52:
            assert taken[0]["values"] == {"message": "my tap leaks ring me on 555 0123"}


@pytest.mark.parametrize(("opening", "script"), [ORDER, MESSAGE], ids=["order", "message"])
def test_the_process_may_be_killed_at_any_moment(shop, opening, script):
    """What a kill leaves is the store and the hook's own record, so each moment's are started from."""
    caller, moments = Caller(shop, message_seconds=1).begin(opening), []
    for words in script:
        caller.step(words)
        with shop.store.engine.connect() as connection:
            moments.append(
                ([row._asdict() for row in connection.execute(requests.select())], len(shop.taken))
            )
    results = []
    for rows, sent in moments:
        shop.reset()
        with shop.store.engine.begin() as connection:
            connection.execute(requests.delete())
            for row in rows:
                connection.execute(requests.insert(), row)
        shop.lapse()
        shop.agent.outbox.catch_up()
        shop.agent.outbox.catch_up()
        results.append((shop.states(), sent + len(shop.taken)))
    kept = (["done"], 1), (["failed"], 0)
    decoded = AGREED + 6
    assert all(result in (([], 0), *kept) for result in results[:decoded])
    assert all(result in kept for result in results[decoded:]), results
    assert (
        sum(result == kept[0] and not sent for result, (_, sent) in zip(results, moments, strict=True)) > 20
    )


def test_a_yes_that_is_taken_back_as_the_line_drops_is_not_placed(shop):
    Caller(shop).begin("a latte").run(("yes", 0.3), (None, 0.5), ("no wait", 0.4)).hang_up()
    assert shop.taken == [] and shop.states() in ([], ["failed"])


def test_a_yes_that_goes_on_into_more_as_the_line_drops_is_flagged(shop):
    Caller(shop).begin("a latte").run(("yes", 0.3), (None, 0.5), ("and a garlic bread", 0.4)).hang_up()
    [request] = shop.store.requests.find()
    assert shop.taken == [] and request.state == "failed" and request.note.startswith("Not sent")


def test_a_key_pressed_as_the_line_drops_counts(shop):
    caller = Caller(shop).begin("a latte")
    caller.line.press("1")
    caller.hang_up()
    assert shop.states() == ["done"]


def test_a_reply_that_nobody_heard_is_not_logged(shop):
    caller = Caller(shop).run((None, 0.5), ("a latte", 0.3))
    caller.hang_up()
    assert len(counted_turns(caller.events)) == 1


def test_a_message_survives_a_recognizer_that_breaks(shop):
    caller = Caller(shop).begin("leave a message").run(("my tap leaks", 0.5), (None, 1))
    shop.ears.broken = True
    for _ in range(2):
        with pytest.raises(AssertionError):
            caller.run(("item 1", 0.5), (None, 1))
    assert caller.hang_up().reason == "error"
    assert [request["values"] for request in shop.taken] == [{"message": "my tap leaks"}]


def test_a_message_of_three_minutes_is_whole_and_decoded_in_bounded_parts(shop):
    caller = Caller(shop).begin("leave a message")
    lengths = [(3, 0.3), (2, 4.5), (33, 0.1), (6, 2.6), (4, 0.5)] * 3
    for number, (speech, pause) in enumerate(lengths):
        caller.run((f"item {number}", speech), (None, pause))
    caller.run((None, 5.5))
    [request] = shop.taken
    said = request["values"]["message"].split()[1::2]
    assert list(dict.fromkeys(said)) == [str(number) for number in range(15)]
    assert not any(getattr(turn.given, "cut", False) for turn in counted_turns(caller.events))
    assert shop.ears.seconds < 2 * 168


def test_a_longer_message_is_cut_and_the_caller_is_told(shop):
    caller = Caller(shop).begin("leave a message").run(("my tap leaks", 181))
    assert [act.kind for act in counted_turns(caller.events)[2].acts] == ["message_cut"]
    caller.hang_up()
    assert shop.states() == ["done"]


def test_the_pound_key_ends_a_message(shop):
    caller = Caller(shop).begin("leave a message").run(("my tap leaks", 1))
    caller.line.press("#")
    caller.run((None, 2.5))
    assert [request["values"] for request in shop.taken] == [{"message": "my tap leaks"}]


@pytest.mark.parametrize(
    ("keys", "kept"),
    [
        ("", False),
        ("message_sound = true", True),
        ('message_sound = true\nslots.pin = { type = "digits", secret = true }', False),
    ],
)
def test_a_message_is_kept_as_spoken_only_if_the_agent_says_so(shop, keys, kept):
    shop = Shop(shop.folder, shop.store, AGENT + keys)
    caller = Caller(shop).begin("leave a message")
    assert ("recorded" in caller.events[-1].say) == kept
    assert ("stay on the line" in caller.events[-1].say) == ("secret" in keys)
    caller.run(("my tap leaks", 2)).hang_up()
    [request] = shop.store.requests.find()
    flac = shop.store.requests.sound(request.key)
    assert bool(flac) == kept
    if flac:
        (shop.folder / "message.flac").write_bytes(flac)
        assert (read_audio(shop.folder / "message.flac") > 0.05).sum() == 32_000


def test_a_message_given_outright_does_not_get_the_sound_of_the_one_before(shop):
    keys = 'message_sound = true\ntasks.order = { when = ["order a drink"], slots = ["drink"] }'
    shop = Shop(shop.folder, shop.store, AGENT.replace('action = "hooks.py:take"', "") + keys)
    caller = Caller(shop, message_seconds=1).begin("leave a message")
    caller.run(("my tap leaks", 2), (None, 15))
    caller.run(("take a message that the boiler is cold as well", 2), (None, 5)).hang_up()
    stored = shop.store.requests
    sounds = {"boiler" in str(request): bool(stored.sound(request.key)) for request in stored.find()}
    assert sounds == {False: True, True: False}
