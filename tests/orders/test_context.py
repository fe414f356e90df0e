"""Orders that only make sense after what came before. The sentences are model-labelled."""

from functools import cache

import pytest

from tests.dialogue.calls import Call, shipped
from tests.orders.menus import short
from voice_agent.agent.load import load_agent
from voice_agent.errors import InputError

MENU = """Item,Category,Price,Description
Spring Rolls (4),Starters,6.50,
Dumplings (6 pcs),Starters,7.50,
Chicken Satay,Starters,8.95,
Chicken Pad Thai,Noodles,13.95,
Tofu Pad Thai,Noodles,12.95,
Green Curry,Curries,14.50,chicken and basil
Massaman Curry,Curries,15.50,beef and potato
Pineapple Fried Rice,Rice,13.50,
Jasmine Rice,Rice,2.50,
Plain Roti,Breads,3.00,
Garlic Roti,Breads,3.50,
Thai Iced Tea,Drinks,4.00,
Coke,Drinks,2.00,
"""
OPTIONS = "Option,Category\n" + "\n".join(
    f"{name},Noodles; Curries" for name in ("Mild", "Medium", "Spicy", "Thai Hot", "Peanuts", "Broccoli")
)
AGENT = """name = "thai"
transfer.operator = "sip:desk@pbx.example.org"
answers.gluten = { when = "is it gluten free", say = "The curries are gluten free." }
slots.order = { type = "items", menu = "menu.csv", options = "options.csv" }
slots.method = { values = ["delivery", "pickup"], fees.delivery = 3 }
"""


@pytest.fixture(scope="module")
def thai(tmp_path_factory):
    @cache
    def agent(text=AGENT):
        folder = tmp_path_factory.mktemp("thai")
        for name, content in {"menu.csv": MENU, "options.csv": OPTIONS, "agent.toml": text}.items():
            (folder / name).write_text(content)
        return load_agent(folder)

    return agent


def call(agent, turns):
    return Call(agent).say(*turns.split(" | "))


THAI = """
a massaman and two cokes | scratch the cokes, give me a thai tea instead = 1 massaman curry; 1 thai iced tea
a massaman and two cokes | take the cokes off and give me a satay instead = 1 massaman curry; 1 chicken satay
a massaman and two cokes | no cokes, make it a thai tea = 1 massaman curry; 1 thai iced tea
a massaman and two cokes | forget the cokes | a thai tea instead = 1 massaman curry; 1 thai iced tea
two cokes and a massaman | a satay instead, drop the cokes = 1 massaman curry; 1 chicken satay
a massaman and a coke | pickup | scratch the coke, a satay instead = 1 massaman curry; 1 chicken satay
a massaman | a sprite | a thai tea instead = 1 massaman curry; 1 thai iced tea
a coke | a pad see ew | oh okay then just do the tofu pad thai = 1 coke; 1 tofu pad thai
a coke | a pad see ew | can I get a tofu pad thai = 1 coke; 1 tofu pad thai
a coke | a pad see ew | a green curry then = 1 coke; 1 green curry
a coke | a pad see ew | a satay instead = 1 coke; 1 chicken satay
what's in the massaman | I'll take that and a coke = 1 massaman curry; 1 coke
what's in the massaman | a coke and one of those = 1 coke; 1 massaman curry
what's in the massaman | give me two of them, spicy = 2 massaman curry +spicy
what's in the massaman | how much is it | okay add that = 1 massaman curry
a green curry | what's in the massaman | I'll have that instead = 1 massaman curry
is the green curry gluten free? | one of those, not too spicy, add broccoli = 1 green curry +broccoli ~spicy
no peanuts and add broccoli | the green curry = 1 green curry +broccoli -peanuts
how much is the green curry | sounds good = 1 green curry
what's in the massaman | oh go on then = 1 massaman curry
what's in the massaman | yeah, that sounds great = 1 massaman curry
a coke | how much is the green curry | yes please = 1 coke; 1 green curry
a coke | how much is the green curry | okay = 1 coke
a coke | how much is a coke | sounds good = 1 coke
a coke | how much is the green curry | sounds good but no thanks = 1 coke
a coke | pickup | how much is the green curry | yes please = 1 coke
a green curry without rice = 1 green curry
a massaman with rice | jasmine = 1 massaman curry; 1 jasmine rice
a massaman and rice | the jasmine one = 1 massaman curry; 1 jasmine rice
a green curry with chicken = 1 green curry
a green curry, mild | make it spicy = 1 green curry +spicy
a green curry | thai hot | no make it just medium = 1 green curry +medium
a green curry, spicy | mild instead of spicy = 1 green curry +mild
a green curry, mild | actually not mild, medium = 1 green curry +medium
a green curry, no peanuts, mild = 1 green curry +mild -peanuts
a green curry, medium spicy = 1 green curry +medium
a medium green curry = 1 green curry +medium
a green curry | hot please = 1 green curry +spicy
a green curry and a massaman, both mild = 1 green curry +mild; 1 massaman curry +mild
two massamans, one mild and one spicy | take the mild one off = 1 massaman curry +spicy
a mild massaman and a spicy massaman | make the mild one medium = 1 massaman curry +medium; 1 massaman curry +spicy
a mild massaman and a spicy massaman | drop the mild massaman = 1 massaman curry +spicy
a massaman with jasmine rice and roti | garlic = 1 massaman curry; 1 jasmine rice; 1 garlic roti
a massaman and a coke | a satay instead of the coke = 1 massaman curry; 1 chicken satay
a coke and a green curry | a red curry instead of the green curry | massaman = 1 coke; 1 massaman curry
a massaman and a green curry | the first one spicy = 1 massaman curry +spicy; 1 green curry
a massaman and a green curry | take the first one off = 1 green curry
a massaman, spicy | no, that's too spicy = 1 massaman curry
two tofu pad thais | change one to chicken = 1 tofu pad thai; 1 chicken pad thai
a tofu pad thai | no sorry, chicken = 1 chicken pad thai
a coke | and another one of those | another two = 4 coke
a coke | how much is a satay | that's too much, I'll leave it = 1 coke
can I put in an order for two cokes = 2 coke
I ordered from you a week ago and I'd like two cokes = 2 coke
"""  # noqa: E501
PIZZA = """
a large veggie and two cokes | scratch the cokes, give me a brownie instead = 1 large veggie; 1 brownie
a large veggie and a coke | take the coke off | a lemonade instead = 1 large veggie; 1 lemonade
a large veggie and a small hawaiian | drop the hawaiian | a small pepperoni instead = 1 large veggie; 1 small pepperoni
a large veggie | a calzone | a small hawaiian instead = 1 large veggie; 1 small hawaiian
a large veggie | a small hawaiian instead = 1 small hawaiian
a large veggie and a coke | take the coke off | actually make the veggie a hawaiian = 1 large hawaiian
a large veggie and a coke | take the coke off | actually two veggies = 2 large veggie
a large veggie and a coke | drop the coke and change the veggie to a hawaiian = 1 large hawaiian
a veggie | could I have a large veggie = 1 large veggie
a large buffalo pizza | can I get the hawaiian | large = 1 large hawaiian
how much is a large veggie | I'll take it = 1 large veggie
how much are two cokes | I'll take them and a brownie = 2 coke; 1 brownie
what's on the meat feast | I'll have that in a large = 1 large meat feast
does the veggie have nuts in it | okay a small one = 1 small veggie
a large veggie | does the veggie have nuts in it | I'll take it = 1 large veggie
a large veggie | I'd like that delivered = 1 large veggie
a large veggie | how much is a coke | no thanks, I'd like it delivered = 1 large veggie
a large veggie | I'd like it with ham = 1 large veggie +ham
a large veggie and a coke | I want it without onions = 1 large veggie -onions; 1 coke
two veggies | I'd like them large = 2 large veggie
a large veggie | a small hawaiian | make the first one medium = 1 medium veggie; 1 small hawaiian
a coke | change it from one to three = 3 coke
a large veggie and a small veggie | make the first one medium = 1 medium veggie; 1 small veggie
two cokes | change one to a lemonade = 1 coke; 1 lemonade
a large veggie with bread = 1 large veggie; 1 garlic bread
"""  # noqa: E501


@pytest.mark.parametrize("case", [*THAI.strip().splitlines(), *PIZZA.strip().splitlines()])
def test_the_order_is_what_was_meant(thai, case):
    turns, _, order = case.partition(" = ")
    held = call(thai() if case in THAI else shipped("takeaway"), turns)
    assert short(held.last.belief["order"]) == order
    assert "Which" not in held.last.say


@pytest.mark.parametrize(
    ("turns", "said"),
    [
        ("a massaman and a coke | a satay instead of the coke", "taken off"),
        ("a coke | a pad see ew | that's all", "delivery or pickup"),
        ("a coke | a pad see ew | no that's everything thanks", "delivery or pickup"),
        ("a coke | that's all | that's all", "delivery or pickup"),
        ("a coke | that's all, is it gluten free", "delivery or pickup"),
        ("a coke | that's all | that's all, bye", "Goodbye"),
        ("I'll take that and a coke", "which item"),
        ("a coke | that's it | pickup at six thirty", "set time"),
        ("a coke for 6:30", "set time"),
        ("a coke | pickup in half an hour", "set time"),
        ("a coke | pickup | yes, can you have it ready by 7pm", "set time"),
        ("a green curry without rice", "can't put that down as without rice"),
        ("two spring rolls", "two orders of four Spring Rolls"),
        ("six dumplings", "six orders of six Dumplings"),
        ("a tofu pad thai medium", "Tofu Pad Thai, medium"),
        ("a green curry, not spicy, with broccoli", "Green Curry, not spicy, with Broccoli"),
        ("a coke | delivery", "5 dollars. That includes 3 dollars for delivery"),
        ("a coke | pickup", " 2 dollars. "),
        ("I put in an order like an hour ago and it's still not here", "put you through"),
        ("I ordered a green curry for delivery and it hasn't arrived", "put you through"),
        ("where's my order", "put you through"),
    ],
)
def test_the_caller_is_told_and_nothing_is_placed(thai, turns, said):
    last = call(thai(), turns).last
    assert said in last.say
    assert last.query is None


@pytest.mark.parametrize(
    ("words", "name", "order"),
    [
        ("Change the name to Pepper", "Pepper", "1 large margherita"),
        ("no, the name is Olive", "Olive", "1 large margherita"),
        ("change the name to Pepper and add a coke", "Pepper", "1 large margherita; 1 coke"),
    ],
)
def test_a_name_is_no_topping(words, name, order):
    belief = call(
        shipped("takeaway"), f"a large margherita | that's all | pickup | Sam | {words}"
    ).last.belief
    assert (belief["name"], short(belief["order"])) == (name, order)


def test_talk_round_an_order_is_no_question(thai):
    text = "last time I had the green curry and it was way too hot, so this time I'll try the satay"
    assert call(thai(), text).kinds == ["added", "more_items"]


def test_a_time_is_no_part_of_an_address(thai):
    agent = thai(AGENT + 'slots.address = { type = "address", only_if.method = "delivery" }')
    last = call(agent, "a coke | delivery | 6 Oak Street, around 6:30 please").last
    assert "set time" in last.say
    assert last.belief["address"] == "6 Oak Street"


@pytest.mark.parametrize("text", ["are you open after ten", "deliver it to me at 6 Oak Street"])
def test_not_every_hour_is_a_time_for_the_order(thai, text):
    agent = thai(AGENT + 'slots.address = { type = "address", only_if.method = "delivery" }')
    assert "no_time" not in call(agent, f"a coke | {text}").kinds


def test_the_total_that_is_placed_includes_the_fee(thai):
    request = call(thai(), "a coke | delivery | yes")
    [errand] = [reply.move.errand for reply in request.text.conversation.replies if reply.move.errand]
    assert errand.arguments["total"] == 5


def test_a_time_is_taken_where_a_slot_can_hold_it(thai):
    agent = thai(AGENT + 'slots.time = { type = "time", optional = true }')
    held = call(agent, "two cokes | that's it | pickup at six thirty pm | yes")
    assert (short(held.last.query["order"]), held.last.query["time"]) == ("2 coke", "18:30")


def test_a_fee_for_a_value_that_the_slot_lacks_is_refused(thai):
    with pytest.raises(InputError, match="postage is not one of its values"):
        thai(AGENT.replace("fees.delivery", "fees.postage"))


BURGERS = "Item,Category,Price\nBurger,Burgers,8\nOnion Rings,Sides,3\nCoke,Drinks,2\nDiet Coke,Drinks,2\n"
ORDERING = """
tasks.order.when = ["I'd like to place an order", "can I order something", "an order for pickup"]
tasks.order.slots = ["order", "method"]
"""
READ_BACK = "two burgers | that's all | pickup"


@pytest.fixture(scope="module")
def burgers(tmp_path_factory):
    folder = tmp_path_factory.mktemp("burgers")
    (folder / "menu.csv").write_text(BURGERS)
    (folder / "agent.toml").write_text(AGENT.replace(', options = "options.csv"', "") + ORDERING)
    return load_agent(folder)


@pytest.mark.parametrize(
    ("turns", "order"),
    [
        ("four cokes | oh, and can one of those cokes be a diet", "3 coke; 1 diet coke"),
        ("four cokes | could two of them be diet", "2 coke; 2 diet coke"),
        ("a coke and a burger | can the coke be a diet coke", "1 diet coke; 1 burger"),
        ("four cokes and a diet coke | no, three cokes and one diet coke", "3 coke; 1 diet coke"),
        ("four cokes and two diet cokes | make it three cokes and a diet coke", "3 coke; 1 diet coke"),
        ("a coke and a diet coke | no, three cokes and another diet coke", "3 coke; 2 diet coke"),
        ("four cokes | change one coke to a diet coke", "3 coke; 1 diet coke"),
        ("two cokes and a burger | actually two burgers and a coke as well", "2 coke; 2 burger; 1 coke"),
        ("a burger | don't cancel the order", "1 burger"),
        ("two cokes | two cokes | no, three cokes", "3 coke"),
        (
            "six cokes and two diet cokes | no no, I want three cokes in total and just one diet coke",
            "3 coke; 1 diet coke",
        ),
        (
            "six cokes and two diet cokes | pickup"
            " | no, that's too many drinks. It should be three cokes and one diet coke",
            "3 coke; 1 diet coke",
        ),
        ("a burger | can you ring me when it's ready", "1 burger"),
        ("a burger | give me a ring when it's ready", "1 burger"),
        ("a burger | and some rings", "1 burger; 1 onion rings"),
        (f"{READ_BACK} | you've forgotten the onion rings", "2 burger; 1 onion rings"),
        (f"{READ_BACK} | the onion rings are missing", "2 burger; 1 onion rings"),
        ("a burger | last time you forgot the onion rings", "1 burger"),
    ],
)
def test_a_correction_or_a_remark_adds_only_what_was_asked_for(burgers, turns, order):
    assert short(call(burgers, turns).last.belief["order"]) == order


@pytest.mark.parametrize(
    "text",
    [
        "No, cancel the order",
        "cancel the order",
        "cancel my order please",
        "forget the order",
        "Okay, never mind then, I'll ring back nearer the time",
        "Never mind then, I'll ring back nearer the time",
    ],
)
def test_an_order_can_be_given_up_at_its_read_back(burgers, text):
    assert "not_placed" in call(burgers, f"{READ_BACK} | {text}").kinds


@pytest.mark.parametrize(
    "turns",
    [
        "two burgers to pick up at half six",
        "a burger | pick up at half six",
        "a burger | pickup at ten past seven",
        f"{READ_BACK} | yes, that's for half six",
    ],
)
def test_a_time_as_the_british_say_it_is_refused_aloud(burgers, turns):
    last = call(burgers, turns).last
    assert "set time" in last.say
    assert last.query is None


@pytest.mark.parametrize(
    "text",
    [
        "You've forgotten the onion rings",
        "I've just picked up my order and you've forgotten the onion rings",
        "two cokes and the onion rings were missing",
    ],
)
def test_what_an_earlier_order_lacked_is_for_a_person(burgers, text):
    last = call(burgers, text).last
    assert "put you through" in last.say
    assert "order" not in last.belief
