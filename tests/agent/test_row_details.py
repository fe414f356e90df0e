"""Questions about the row that was looked up, in the caller's own words."""

import re
import shutil
from datetime import datetime

import pytest

from voice_agent.api import Call, load_agent
from voice_agent.files import SHIPPED

REFUND = '\n[answers.refund]\nwhen = ["refund", "money back"]\nsay = "Refunds take five days."\n'


@pytest.fixture(scope="module")
def shop(tmp_path_factory):
    """Its owner names the columns that may be said, and gives no phrases for them."""
    folder = shutil.copytree(SHIPPED / "agents" / "order-status", tmp_path_factory.mktemp("shop") / "agent")
    text = (folder / "agent.toml").read_text().replace(', "how do I get a refund"', "")
    text = re.sub(r"details\.(status|delivery_date) = \[.*?\]\n", "", text, flags=re.DOTALL)
    (folder / "agent.toml").write_text(re.sub(r"(details\.\w+) = .*", r"\1 = []", text) + REFUND)
    return load_agent(folder).rehearsal()


def reply(agent, *lines):
    call = Call(agent, seed=1, time=datetime(2027, 3, 1, 10))
    return [call.say(line) for line in lines][-1].say


@pytest.mark.parametrize(
    ("lines", "told"),
    [
        ("KT77041|what was in that order again", "wool rug"),
        ("KT77041|is that the rug", "wool rug"),
        ("KT77041|what did I pay for it", "220"),
        ("KT77041|who are you shipping it with", "FedEx"),
        ("KT77041|sorry what date was that", "March 9"),
        ("KT77041|has it left the warehouse", "being packed"),
        ("KT77041|what's the cost and who's the shipper", "220|FedEx"),
        ("how much was order KT77041", "220"),
        ("who's delivering my order|KT77041", "FedEx"),
        ("KT77041|how much is shipping", "6 dollars"),
        ("KT77041|how do I send something back", "30 days"),
        ("KT77041|when will I get my refund", "five days"),
    ],
)
def test_a_question_gets_the_column_or_the_answer_that_it_means(shop, lines, told):
    said = reply(shop, *lines.split("|"))
    assert [part for part in told.split("|") if part not in said] == [], said


@pytest.mark.parametrize(
    "question",
    [
        "whose name is it under",
        "what phone number do you have for me",
        "is it for Wei Zhang",
        "how heavy is it",
        "I don't want the rug any more",
        "you sent me the wrong thing",
    ],
)
def test_what_is_kept_back_or_not_in_the_table_gets_no_other_column_in_its_place(shop, question):
    said = reply(shop, "KT77041", question)
    assert not re.search("Wei|Zhang|5 5 5|rug|220|FedEx|March|packed|Goodbye", said), said


@pytest.mark.parametrize(
    "lines",
    [
        "KT77041|can I just cancel it then",
        "KT77041|could you send it to a different address",
        "KT77041|actually I don't want the rug anymore",
        "I want to cancel order KT77041",
        "cancel my order",
    ],
)
def test_a_line_that_only_looks_up_orders_says_that_it_cannot_change_one(shop, lines):
    said = reply(shop, *lines.split("|"))
    assert "can't change or cancel" in said and "put you through" in said


@pytest.mark.parametrize(
    "words", ["no, I'm telling you it's not here", "no it never came", "no but it's missing a part"]
)
def test_a_no_with_a_complaint_does_not_end_the_call(shop, words):
    assert "put you through" in reply(shop, "KT77041", words)


@pytest.mark.parametrize(
    "words", ["thank you", "no, not at the moment", "no, I'll just wait for it then", "no I was just curious"]
)
def test_a_caller_who_is_content_hears_no_column_and_can_go(shop, words):
    assert "oodbye" in reply(shop, "KT77041", words)


@pytest.mark.parametrize(
    "words",
    [
        "can you add a lamp to order KT77041",
        "could you throw in a cushion with order KT77041",
        "order KT77041 says delivered but I never got it",
        "you've billed me double for order KT77041",
        "I'd like to place an order",
    ],
)
def test_what_a_status_cannot_settle_goes_to_a_person(shop, words):
    said = reply(shop, words)
    assert "I can't" in said and "put you through" in said


@pytest.mark.parametrize(
    "words",
    ["I placed an order last week", "my order still hasn't come", "I'm calling for my wife, about her order"],
)
def test_a_caller_who_is_waiting_is_asked_for_the_number(shop, words):
    assert "order number" in reply(shop, words)


def test_orders_named_in_one_breath_are_told_in_turn(shop):
    assert re.search("on its way.*being packed", reply(shop, "can you check AB12345 and KT77041"))
    assert re.search("on its way.*packed.*delivered", reply(shop, "check AB12345, KT77041 and MX90012"))
    assert re.search("FedEx.*UPS", reply(shop, "who's delivering orders KT77041 and MX90012"))


@pytest.mark.parametrize("words", ["what was in the first one", "and what's in the other order"])
def test_a_caller_can_point_back_to_an_earlier_order(shop, words):
    assert "wool rug" in reply(shop, "KT77041", "AB12345", words)


def test_pointing_back_does_not_hide_a_cancellation(shop):
    assert "can't change or cancel" in reply(shop, "KT77041", "AB12345", "I want to cancel the first one")


@pytest.mark.parametrize(
    "words", ["why's it taking so long", "how come it's taking this long", "why the delay", "why so slow"]
)
def test_a_caller_who_asks_about_the_wait_is_told_the_status(shop, words):
    assert "being packed" in reply(shop, "KT77041", words)


def test_okay_thanks_asks_for_nothing_new(shop):
    assert "You're welcome" in reply(shop, "KT77041", "okay, thanks")


@pytest.mark.parametrize(
    ("words", "put_through"),
    [
        ("that's it thanks", False),
        ("that's okay", False),
        ("yes, that's okay", True),
        ("that'd be great", True),
    ],
)
def test_words_that_agree_to_a_read_back_may_turn_down_a_transfer(shop, words, put_through):
    assert ("transfer you" in reply(shop, "cancel my order", words)) == put_through


def test_another_order_is_asked_for_as_the_first_was(shop):
    assert "B for boy" not in reply(shop, "KT77041 or KT77042", "yes", "and the other one?")
    assert "order number" in reply(shop, "KT77041", "and can you check another one")


def test_a_described_answer_is_not_taken_for_a_request_to_wait():
    takeaway, start = load_agent("takeaway").rehearsal(), ("a large margherita", "that's all")
    assert (
        "pickup?" in (said := reply(takeaway, *start, "I can come grab it")) and "Take your time" not in said
    )
    assert "name" in reply(takeaway, *start, "I'll swing by and grab it")
    assert "Take your time" in reply(takeaway, *start, "hang on let me grab my wallet")
