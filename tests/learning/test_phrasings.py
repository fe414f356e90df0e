import json
from datetime import date

import pytest

from tests.learning.hall import CARTS, HALL, POOL, call, reply
from voice_agent.acts import Guess, Heard, Listening
from voice_agent.agent.load import load_agent
from voice_agent.api import Call
from voice_agent.errors import InputError
from voice_agent.learning.phrasings.redaction import Redactor
from voice_agent.learning.phrasings.teaching import refuse
from voice_agent.learning.phrasings.training import PER_CALLER, train_phrasings
from voice_agent.service.deployment import Deployment
from voice_agent.store.calls import Store
from voice_agent.store.erasure import delete, expire
from voice_agent.store.unlearning import write_phrasings
from voice_agent.understanding.habits import ValueHabits
from voice_agent.understanding.phrasings import Agreed, Phrasings, Wording

NEW_CART = "what night do I take my green cart to the curb"


@pytest.fixture
def hall(tmp_path):
    (tmp_path / "agent.toml").write_text(HALL)
    return load_agent(tmp_path)


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "data") as store:
        yield store


def rephrase(store, hall, texts=CARTS, then="when is bin day", **options):
    return [call(store, hall, text, then, **options) for text in texts]


def knowing(hall, means, texts):
    wordings = [Wording(means=means, text=text) for text in texts]
    return hall.with_phrasings(Phrasings(agent="hall", wordings=wordings))


def test_a_rephrasing_that_worked_teaches_the_first_wording(hall, store):
    assert "Monday" not in reply(hall, NEW_CART)
    rephrase(store, hall)
    assert "Monday" in reply(hall.with_phrasings(train_phrasings(store, hall).phrasings), NEW_CART)


def test_simulated_openings_teach_through_the_commands_and_the_agents_key(hall, cli, tmp_path):
    rows = [f"{text},bins" for text in (*CARTS, "when is bin day", "rubbish collection day")]
    (tmp_path / "first.csv").write_text("\n".join(["Text,Topic", *rows, "who won the cup,"]))
    options = ("--agent", tmp_path, "--data", tmp_path / "data")
    cli("simulate", *options, "--openings", tmp_path / "first.csv", "--calls", 24, "--seed", 1, "--store")
    (tmp_path / "agent.toml").write_text(f'phrasings = "learned.json"\n{HALL}')
    [line] = cli("train", "phrasings", *options, "--out", tmp_path / "learned.json", "--json").lines
    assert line["calls"] == 24 and "cup" not in (tmp_path / "learned.json").read_text()
    assert "Monday" in reply(load_agent(tmp_path), NEW_CART)


def test_a_second_question_is_not_taken_for_a_rephrasing(hall, store):
    rephrase(store, hall, ["what day do the bins go out", "do you sell fishing permits"], "dog licence")
    for then in ("dog licence", "property tax", "when is bin day", "goodbye"):
        rephrase(store, hall, POOL, then)
    assert not train_phrasings(store, hall).phrasings.wordings


@pytest.mark.parametrize("number", ["+1 201 555 0123", "anonymous"])
def test_one_caller_cannot_teach_much_nor_vouch_for_themselves(hall, store, number):
    rephrase(store, hall, CARTS * 2, "dog licence", caller=number)
    rephrase(
        store,
        hall,
        [f"is bin day {when}" for when in ("soon", "near", "over", "late", "here")],
        caller=number,
    )
    phrasings = train_phrasings(store, hall).phrasings
    assert 0 < len(phrasings.wordings) <= PER_CALLER and "answer:dogs" not in phrasings.of_topics()


@pytest.mark.parametrize(
    ("text", "private"),
    [
        ("this is Margaret Okafor, when is bin day", "margaret okafor"),
        ("my name is zoltan kowalski and i need a dog licence", "zoltan kowalski"),
        ("when is bin day at 42 elm street", "42 elm"),
        ("when is the pickup on larkspur lane", "larkspur"),
        ("ring me on five five five 0142 about bin day", "five 0142"),
        ("write to jo.bloggs@example.org about my dog", "bloggs example"),
        ("a licence for mrs rose's dog", "rose rose's"),
        ("my reference is QX7741 for the tax bill", "qx 7741 qx7741"),
    ],
)
def test_no_name_number_or_address_is_kept(text, private):
    kept = Redactor(["bin day", "dog licence", "tax bill"])(text).split()
    assert len(kept) >= 3 and not set(private.split()) & set(kept)


def test_nothing_learned_weakens_an_urgent_transfer(hall):
    dangers = ["I can smell gas in my kitchen", "there is a gas leak", "water is gushing out of the road"]
    taught = knowing(hall, "answer:bins", [text.lower() for text in dangers])
    for text in dangers:
        before, after = (
            agent.language.parse(text, Listening(), date.today()).urgent for agent in (hall, taught)
        )
        assert after == before
    assert before or "through" in reply(taught, dangers[1])


def test_nothing_learned_weakens_a_read_back(hall):
    for agent in (hall, knowing(hall, "task:hire", ["yes and a bouncy castle", "and a bouncy castle"])):
        line = Call(agent, seed=0)
        for turn in ("I want to hire a room", "the ballroom", "Ada Okafor"):
            line.say(turn)
        assert line.conversation.listening.confirming
        assert line.say("yes and a bouncy castle").query is None and line.say("yes").query


def test_a_name_for_a_value_takes_two_callers_and_is_still_checked(hall, store):
    turns = ("I want to hire a room", "the annex", "ballroom", "Ada Okafor", "yes")
    heard = []
    for _ in range(2):
        call(store, hall, *turns)
        phrasings = train_phrasings(store, hall).phrasings
        language = hall.with_phrasings(phrasings).language
        heard.append(language.parse("the annex please", Listening(("room",)), date.today()).slots.get("room"))
    assert heard == [None, Guess("ballroom", 0.7)]
    assert {one.value for one in phrasings.agreed} == {"ballroom"} and "kafor" not in phrasings.as_file()


def test_common_values_win_close_calls_and_confidence_follows_the_record():
    common = ValueHabits([Agreed(slot="room", value="library")] * 20)
    close = Heard(slots={"room": Guess("ballroom", 0.5, (("library", 0.4),))})
    clear = Heard(slots={"room": Guess("ballroom", 0.9, (("library", 0.1),))})
    assert [common.weigh(h, Listening()).slots["room"].value for h in (close, clear)] == [
        "library",
        "ballroom",
    ]
    assert common.weigh(close, Listening(yes_no=True)) == close
    poor = ValueHabits(
        [Agreed(slot="room", value="ballroom", confidence=0.9, right=n % 2 == 0) for n in range(200)]
    )
    assert (
        poor.weigh(Heard(slots={"room": Guess("ballroom", 0.9)}), Listening()).slots["room"].confidence < 0.6
    )


def test_deleting_a_call_removes_what_it_taught_from_versions_files_and_new_calls(hall, store, tmp_path):
    ids, deployment = rephrase(store, hall), Deployment(store, hall)
    phrasings = train_phrasings(store, hall).phrasings
    write_phrasings(store, phrasings, tmp_path / "learned.json")
    deployment.teach(lambda _: phrasings)
    assert "Monday" in reply(deployment.arms[0].agent, NEW_CART)
    delete(store, ids)
    deployment.follow()
    assert "Monday" not in reply(deployment.arms[0].agent, NEW_CART)
    assert not any(b"green cart" in file.read_bytes() for file in tmp_path.rglob("*") if file.is_file())


def test_what_was_learned_outlives_the_calls_words_and_what_was_refused_stays_out(hall, store):
    rephrase(store, hall)
    first = train_phrasings(store, hall).phrasings
    unwanted, *rest = first.wordings
    taught = hall.with_phrasings(refuse(first, [unwanted.key]))
    assert unwanted not in train_phrasings(store, taught).phrasings.wordings
    expire(store, "hall", -1)
    call(store, hall, "goodbye")
    assert list(train_phrasings(store, taught).phrasings.wordings) == rest


def test_phrasings_are_swapped_and_rolled_back(hall, store, cli, tmp_path):
    (tmp_path / "carts.json").write_text(knowing(hall, "answer:bins", CARTS).phrasings.as_file())
    options, deployment = ("--agent", tmp_path, "--data", tmp_path / "data"), Deployment(store, hall)
    [line] = cli("swap", "--phrasings", tmp_path / "carts.json", *options, "--json").lines
    deployment.follow()
    assert line["phrasings"].startswith("carts@") and "Monday" in reply(deployment.arms[0].agent, NEW_CART)
    deployment.roll_back()
    assert "Monday" not in reply(deployment.arms[0].agent, NEW_CART)


def test_another_agents_phrasings_are_refused(hall, tmp_path):
    (tmp_path / "other.json").write_text(json.dumps({"format": 1, "agent": "shop"}))
    with pytest.raises(InputError, match=r"other\.json: agent: the phrasings are for shop"):
        hall.with_phrasings(tmp_path / "other.json")
