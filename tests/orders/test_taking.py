"""What callers' words do to an order. The sentences and their orders are model-labelled."""

import random
from datetime import date
from decimal import Decimal

import pytest

from tests.orders import menus
from voice_agent.files import SHIPPED
from voice_agent.slots.items.cues import CUES
from voice_agent.slots.items.glossary import Glossary
from voice_agent.slots.items.menu_files import read_menu
from voice_agent.slots.items.order import from_value, to_records, to_value, total
from voice_agent.slots.items.taking import Setting, take
from voice_agent.slots.slot import Slot


@pytest.fixture(scope="module")
def shops(tmp_path_factory):
    folder, pizzas = tmp_path_factory.mktemp("menus"), SHIPPED / "agents" / "takeaway"
    found = {"pizza": read_menu(pizzas / "menu.csv", pizzas / "options.csv")}
    written = {
        "coffee": (menus.COFFEE, menus.COFFEE_OPTIONS),
        "burrito": (menus.BURRITOS, menus.BURRITO_OPTIONS),
    }
    for name, (menu, options) in written.items():
        (folder / "menu.csv").write_text(menu)
        (folder / "options.csv").write_text(options)
        found[name] = read_menu(folder / "menu.csv", folder / "options.csv")
    return {name: Glossary(menu) for name, menu in found.items()}


def order(glossary, turns):
    lines = []
    for turn in turns.split(" | "):
        taken = take(glossary, turn, Setting(lines))
        lines = lines if taken.lines is None else taken.lines
    return lines


CASES = """
pizza: one margherita and one hawaiian both medium = 1 medium margherita; 1 medium hawaiian
pizza: large meat feast no onions = 1 large meat feast -onions
pizza: a couple of small hawaiians = 2 small hawaiian
pizza: a twelve inch pepperoni = 1 medium pepperoni
pizza: two 14" margarita pizzas = 2 large margherita
pizza: large pepperoni, no wait, make that a hawaiian = 1 large hawaiian
pizza: a large pepperoni pizza with extra pepperoni = 1 large pepperoni ++pepperoni
pizza: a small margherita with ham and pepperoni and a large pepperoni = 1 small margherita +ham +pepperoni; 1 large pepperoni
pizza: a large pepperoni and mushroom pizza = 1 large pepperoni +mushrooms
pizza: a large peperoni, fries, wings and half a dozen cokes = 1 large pepperoni; 1 fries; 1 chicken wings; 6 coke
pizza: large margherita, pepperoni and a coke = 1 large margherita; 1 pepperoni; 1 coke
pizza: a medium veggie and a diet coke, no olives = 1 medium veggie -olives; 1 diet coke
pizza: a small veggie and a large hawaiian, no olives on the veggie = 1 small veggie -olives; 1 large hawaiian
pizza: three large veggies, one with ham and two without onions = 2 large veggie -onions; 1 large veggie +ham
pizza: two hawaiians, one large and one small = 1 small hawaiian; 1 large hawaiian
pizza: two large hawaiians and one small = 2 large hawaiian; 1 small hawaiian
pizza: two large pizzas, a pepperoni and a veggie = 1 large veggie; 1 large pepperoni
pizza: two, sorry, three cokes = 3 coke
pizza: a coke, no, two cokes = 2 coke
pizza: two large pepperoni | and also a small margherita = 2 large pepperoni; 1 small margherita
pizza: two large pepperoni | actually change the pepperoni to a veggie = 2 large veggie
pizza: two large pepperoni | make it three = 3 large pepperoni
pizza: two large pepperoni | no, just one = 1 large pepperoni
pizza: two large pepperoni | not large, medium = 2 medium pepperoni
pizza: two large pepperoni | can you make those medium = 2 medium pepperoni
pizza: two large pepperoni | make one of them small = 1 large pepperoni; 1 small pepperoni
pizza: two large pepperoni | one of those without onions = 1 large pepperoni; 1 large pepperoni -onions
pizza: two large pepperoni | make one of them a hawaiian = 1 large pepperoni; 1 large hawaiian
pizza: two large pepperoni | change one of the pepperonis to a veggie = 1 large pepperoni; 1 large veggie
pizza: two large pepperoni | one more = 3 large pepperoni
pizza: two large pepperoni | and another pepperoni = 3 large pepperoni
pizza: two large pepperoni | I said hawaiian not pepperoni = 2 large hawaiian
pizza: two large pepperoni | right, and no onions on that please = 2 large pepperoni -onions
pizza: two large pepperoni | no, that's all = 2 large pepperoni
pizza: two large pepperoni | no just the pepperoni thanks = 2 large pepperoni
pizza: two large pepperoni | for six o'clock please = 2 large pepperoni
pizza: two large pepperoni | how much is a small veggie = 2 large pepperoni
pizza: two large pepperoni | does the veggie have olives on it = 2 large pepperoni
pizza: two large pepperoni | change my order to a brownie = 1 brownie
pizza: a large veggie and two cokes | take the cokes off = 1 large veggie
pizza: a large veggie and two cokes | remove one coke = 1 large veggie; 1 coke
pizza: a large veggie and two cokes | I don't want the pizza any more = 2 coke
pizza: a large veggie and two cokes | scratch that = 1 large veggie
pizza: a large veggie and two cokes | no drinks = 1 large veggie
pizza: a large veggie and two cokes | swap the cokes for lemonade = 1 large veggie; 2 lemonade
pizza: a large veggie and two cokes | water instead of coke = 1 large veggie; 2 water
pizza: a large veggie and two cokes | can I have a hawaiian instead = 1 large hawaiian; 2 coke
pizza: a large veggie and two cokes | make the veggie a small = 1 small veggie; 2 coke
pizza: a large veggie and two cokes | make that two veggies = 2 large veggie; 2 coke
pizza: a large veggie and two cokes | add pepperoni to the pizza = 1 large veggie +pepperoni; 2 coke
pizza: a large veggie and two cokes | cancel the cokes and add fries = 1 large veggie; 1 fries
pizza: a large veggie and two cokes | remove the veggie and the cokes =
pizza: a large veggie with ham | take the ham off = 1 large veggie
pizza: a large veggie with ham | swap the ham for bacon = 1 large veggie +bacon
pizza: a large veggie with ham | bacon instead of ham = 1 large veggie +bacon
pizza: two veggies and a hawaiian | large | a small one = 2 large veggie; 1 small hawaiian
pizza: two veggies and a hawaiian | all large = 2 large veggie; 1 large hawaiian
pizza: two veggies | one large and one small = 1 small veggie; 1 large veggie
pizza: a veggie | a large veggie please = 1 large veggie
pizza: a veggie | medium, and a coke = 1 medium veggie; 1 coke
pizza: two pizzas | pepperoni | large = 2 large pepperoni
pizza: a large pizza with ham | the margherita = 1 large margherita +ham
pizza: a few brownies | four = 4 brownie
pizza: too large veggies and for small hawaiians = 2 large veggie; 4 small hawaiian
pizza: a large hawaiian, for veggies I'd like olives and jalapeno peppers = 1 large hawaiian +jalapenos +olives
pizza: three, large pepper only pizzas but a void onions = 3 large pepperoni -onions
pizza: a large meat, feast with thin, crust = 1 large meat feast +thin crust
pizza: I want to large veggie = ? large veggie
pizza: my pizza was cold =
pizza: I ordered a large pepperoni an hour ago =
pizza: do you deliver pizza to Maplewood =
pizza: a large calzone and a coke = 1 coke
coffee: can I get a large oat milk latte and a small cappuccino with soy = 1 large latte +oat milk; 1 small cappuccino +soy milk
coffee: small iced vanilla latte with an extra shot = 1 small latte +iced +vanilla syrup ++espresso shot
coffee: a medium no foam latte = 1 medium latte -foam
coffee: one latte large decaf light foam = 1 large latte +decaf ~foam
coffee: a small light roast cappuccino with two sugars = 1 small cappuccino +light roast +sugar
coffee: two flat whites and an espresso = 2 flat white; 1 espresso
coffee: large hot chocolate hold the whip = 1 large hot chocolate -whipped cream
coffee: a chai and a toasted bagel with cream cheese = 1 chai latte; 1 bagel +cream cheese +toasted
coffee: one large and one small latte = 1 large latte; 1 small latte
coffee: a small latte and add a shot of espresso = 1 small latte +espresso shot
coffee: a muffin | blueberry = 1 blueberry muffin
coffee: a muffin | the chocolate one = 1 chocolate muffin
coffee: I'd like a cappuccino, large, with a little bit of caramel and no sugar = 1 large cappuccino ~caramel syrup -sugar
coffee: a large latte with a shot of espresso = 1 large latte +espresso shot
burrito: chicken burrito with white rice black beans and guac = 1 burrito +black beans +chicken +guacamole +white rice
burrito: a steak bowl no sour cream or cheese and a side of guacamole = 1 burrito bowl +steak -cheese -sour cream; 1 guacamole
burrito: three carnitas tacos with salsa and an order of chips and queso = 3 taco +carnitas +salsa; 1 chips; 1 queso
burrito: a burrito with chicken easy on the cheese extra corn salsa and a 32 ounce coke = 1 burrito +chicken ++corn salsa ~cheese; 1 32 ounce coke
burrito: steak quesadilla and chicken burrito = 1 quesadilla +steak; 1 burrito +chicken
burrito: chips and guacamole and a large horchata = 1 chips; 1 guacamole; 1 large horchata
burrito: a bowl with double chicken brown rice no lettuce just cheese = 1 burrito bowl +brown rice +cheese ++chicken -lettuce
burrito: two tacos one chicken and one steak = 1 taco +steak; 1 taco +chicken
burrito: a burrito with steak and guacamole and chips on the side = 1 burrito +guacamole +steak; 1 chips
"""  # noqa: E501


@pytest.mark.parametrize("case", CASES.strip().splitlines())
def test_the_order_is_what_was_asked_for(shops, case):
    shop, _, rest = case.partition(": ")
    turns, _, expected = rest.partition(" =")
    assert menus.short(to_records(order(shops[shop], turns))) == expected.strip()


@pytest.mark.parametrize(
    ("text", "kind"),
    [
        ("an extra large pepperoni", "no_such_size"),
        ("a sixteen inch pepperoni", "no_such_size"),
        ("a large coke", "one_size"),
        ("a coke with ham", "not_an_option"),
        ("extra cheese please", "option_alone"),
        ("remove the coke", "not_in_order"),
        ("900 cokes", "too_many"),
        ("a large half pepperoni half veggie", "no_halves"),
    ],
)
def test_what_cannot_be_done_is_said(shops, text, kind):
    assert [act.kind for act in take(shops["pizza"], text, Setting()).replies] == [kind]


@pytest.mark.parametrize("text", ["2 Water Street", "18 Olive Road, apartment 2", "Pepper", "4 Ham Lane"])
def test_an_address_or_a_name_orders_nothing(shops, text):
    held = order(shops["pizza"], "a large veggie")
    assert take(shops["pizza"], text, Setting(held, asked=False, wary=True)).lines is None


def test_totals_are_exact(shops):
    lines = order(shops["burrito"], "three tacos with carnitas and no guacamole, and three chips")
    assert [line.price for line in lines] == [Decimal("11.10"), Decimal("5.10")]
    assert str(total(from_value(to_value(lines)))) == "16.20"


@pytest.mark.parametrize("shop", ["pizza", "coffee", "burrito"])
def test_a_simulated_caller_is_understood(shops, shop):
    kind, rng = Slot("order", "items", menu=shops[shop].menu).kind, random.Random(1)
    for value in kind.made_up(date.min, rng):
        assert to_value(order(shops[shop], kind.say(value, date.min, rng))) == value


@pytest.mark.parametrize("shop", ["pizza", "coffee", "burrito"])
def test_any_words_leave_an_order_that_the_menu_offers(shops, shop):
    glossary, rng = shops[shop], random.Random(2)
    own = [" ".join(phrase) for phrase in glossary.own] + list(glossary.menu.categories)
    pools = [own, own, list(CUES), ["a", "one", "two", "zero", "and", "the", "no", ",", "blue", "make"]]
    for _ in range(300):
        turns = [" ".join(rng.choice(rng.choice(pools)) for _ in range(rng.randint(0, 9))) for _ in range(3)]
        for line in order(glossary, " | ".join(turns)):
            assert line.vague or glossary.menu.offers(line), turns
            assert glossary.menu.candidates(line), turns
