"""What the callers in these tests say, and how the tests follow a call through the store."""

import functools
import itertools
import shutil
import time

from benchmarks.nodes import ROOT, until
from voice_agent.audio.convert import PHONE_RATE, resample
from voice_agent.events import Ended, counted_turns
from voice_agent.speaking.piper import PiperVoice
from voice_agent.store.schema import calls

TWILIO_TOKEN = "twilio-auth-token"
TASK = {"activity": "museum", "location": "Trenton", "time": "afternoon"}
REQUEST = "I'd like to visit a museum in Trenton in the afternoon."

_voice = functools.cache(lambda: PiperVoice("en_US-john-medium", steady=True))
_numbers = itertools.count(15550000)


@functools.cache
def spoken(text, rate=PHONE_RATE):
    return resample(_voice().speak(text), 16_000, rate)


def new_number():
    return str(next(_numbers))


def write_desk_agent(folder, operator):
    shutil.copy(ROOT / "agents" / "njfun.csv", folder)
    text = (ROOT / "agents" / "njfun.toml").read_text().replace('"../', f'"{ROOT}/')
    (folder / "agent.toml").write_text(f'{text}\n[transfer]\noperator = "{operator}"\n')
    return folder / "agent.toml"


class Followed:
    """The stored call from one number."""

    def __init__(self, store, number):
        self._store = store
        self.id = until(lambda: store.find(calls.c.caller == number))[0].id

    @property
    def log(self):
        return self._store.events(self.id)

    @property
    def turns(self):
        return counted_turns(self.log)

    def turn(self, number):
        """Waits for it. The greeting is turn 0."""
        return until(lambda: self.turns[number:])[0]

    def act(self, kind):
        return until(lambda: [turn for turn in self.turns if kind in [act.kind for act in turn.acts]])[0]

    def reason(self):
        return until(lambda: [event for event in self.log if isinstance(event, Ended)])[0].reason

    def do_task(self, say):
        """Asks for TASK and answers the agent's questions, until it has looked something up."""
        self.turn(0)
        text = REQUEST
        for _ in range(6):
            before = len(self.turns)
            say(text)
            turn = self.turn(before)
            if turn.query:
                return turn.query
            time.sleep(len(turn.say) / 11)  # An answer counts only once its question has been heard.
            listening = turn.listening
            if listening.yes_no:
                right = all(TASK[slot] == value for slot, value in listening.confirming)
                text = "Yes." if right else "No."
            else:
                text = f"{TASK[listening.asked[0]]}, please." if listening.asked else REQUEST
        raise AssertionError([turn.given for turn in self.turns])
