import pytest

from tests.call.phone import Phone, spoken
from voice_agent.agent.load import load_agent
from voice_agent.audio.files import read_audio
from voice_agent.audio.noise import phone_line
from voice_agent.channels.demo import GOAL, WORDS, hold_call

TASKS = [
    ("museum", "Morristown", "afternoon", "I want to visit a museum"),
    ("cruise", "Cape May", "evening", "I'd like to take a cruise"),
    ("historic site", "Stanhope", "morning", "I'm looking for a historic site"),
    ("winery", "Lambertville", "morning", "I'd like to go wine tasting"),
    ("theater", "Florham Park", "evening", "I want to go to the theater"),
    ("park", "Jersey City", "afternoon", "Find me a park"),
]


def queries(phone):
    return [turn.query for turn in phone.turns if turn.query]


@pytest.mark.parametrize("line", [lambda samples: samples, phone_line], ids=["clean", "phone"])
@pytest.mark.parametrize(("activity", "town", "time", "request_"), TASKS)
def test_the_six_tasks_complete_in_other_voices(speech, line, activity, town, time, request_):
    goal = {"activity": activity, "location": town, "time": time}
    words = WORDS | {"request": f"{request_} in {town}.", "activity": f"A {activity}."}
    words |= {"location": f"{town}.", "time": f"In the {time}."}
    voice = "en_GB-cori-high" if activity == "park" else "en_US-john-medium"
    phone = Phone(load_agent(), speech)
    hold_call(phone.line, goal, lambda name: line(spoken(words[name], voice)))
    assert queries(phone) == [goal]
    assert phone.events[-1].reason == "finished"


def test_a_call_completes_with_real_people_answering_its_confirmations(phone, data):
    people = iter(sorted((data / "yes-no/yes").iterdir())[::40])

    def say(name):
        return phone_line(read_audio(next(people)) if name == "yes" else spoken(WORDS[name]))

    hold_call(phone.line, GOAL, say)
    assert queries(phone) == [GOAL]
    assert sum(getattr(turn.given, "answer", None) == "yes" for turn in phone.turns) == 3


def test_a_real_persons_no_rejects_a_value(phone, data):
    phone.answer("Wineries.")
    assert phone.answer(read_audio(data / "yes-no/no/03401e93_nohash_0.flac")).belief == {}
