"""A model in a process of its own."""

import contextlib
import time

import pytest

from voice_agent.abandoning import AbandonedError, only_while, stop_if_unwanted
from voice_agent.service.helper import Helper


class Endless:
    def ponder(self):
        while True:
            stop_if_unwanted()
            time.sleep(0.001)

    def echo(self, value):
        return value


def test_a_job_that_is_no_longer_wanted_stops_and_the_next_gets_its_own_answer():
    with contextlib.closing(Helper(1, Endless)) as helper:
        helper.wait()
        for number in range(3):
            with only_while(lambda: False), pytest.raises(AbandonedError):
                helper.call("ponder")
            assert helper.call("echo", number) == number
