"""A node answers busy before its calls get slow, and takes calls again once some have ended."""

import threading

from voice_agent.call.deadlines import Deadlines
from voice_agent.service.strain import Strain


def after(*periods):
    strain = Strain()
    for seconds, busy, calls in periods:
        for _ in range(50 * seconds):
            strain.note(0.02, busy, calls)
    return strain


def test_a_node_takes_as_many_calls_as_its_cores_have_room_for():
    strain = after((60, 0.5, 40))
    assert strain.bears(60)
    assert not strain.bears(80)


def test_a_full_node_has_room_again_once_calls_have_ended():
    strain = after((60, 1.0, 80))
    assert not strain.bears(81)
    assert strain.bears(60)


def test_a_short_rush_a_light_load_or_a_few_slow_calls_turn_nobody_away():
    assert after((60, 0.5, 40), (3, 1.0, 40)).bears(41)
    assert after((60, 0.1, 1)).bears(50)
    assert after((60, 1.0, 4)).bears(5)


def test_speech_that_would_leave_a_gap_comes_first_and_speech_with_time_to_spare_last():
    deadlines, order, free, done = Deadlines(cores=1), [], threading.Semaphore(0), threading.Semaphore(0)
    for _ in range(deadlines.threads):
        deadlines.submit(lambda: (done.release(), free.acquire()))
        done.acquire()
    for name, needed_in in [("later", 200), ("heard", None), ("soon", 100), ("now", 0), ("heard next", None)]:
        deadlines.submit(lambda name=name: (order.append(name), done.release()), needed_in)
    assert deadlines.busy == 1
    free.release()
    for _ in range(5):
        done.acquire()
    free.release(deadlines.threads)
    deadlines.close()
    assert order == ["now", "heard", "heard next", "soon", "later"]


def test_slow_work_shows_the_cores_to_be_busy_however_many_there_seem_to_be(monkeypatch):
    deadlines, free = Deadlines(cores=32), threading.Event()
    deadlines.submit(free.wait)
    monkeypatch.setattr("voice_agent.call.deadlines.OVERDUE_SECONDS", 60)
    assert deadlines.busy == 1 / 32
    monkeypatch.setattr("voice_agent.call.deadlines.OVERDUE_SECONDS", -1)
    assert deadlines.busy == 1
    free.set()
    deadlines.close()
