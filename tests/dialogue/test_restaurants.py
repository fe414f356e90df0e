from random import Random

import pytest

from tests.dialogue.calls import Call, shipped

ITALIAN = "Italian food in the centre, any price"
SCALE = ["mediocre", "decent", "good", "very good", "excellent"]


def cell(name, column):
    results = shipped("restaurants").manager.desk.only_task.results
    return results.rows[results.names.index(name)][column][0]


def compared(call):
    [names] = [act.values for act in call.acts if act.kind in ("shortlist", "ahead", "behind")]
    return names


def test_the_callers_priority_decides_the_recommendation_and_its_reasons():
    for_food = Call("restaurants").say(ITALIAN)
    for_price = Call("restaurants").say("price matters most", ITALIAN)
    [tasty], [cheap] = for_food.subjects("best"), for_price.subjects("trade_off")
    assert int(cell(cheap, "cost")) < int(cell(tasty, "cost"))
    assert SCALE.index(cell(tasty, "food_quality")) >= SCALE.index(cell(cheap, "food_quality"))
    assert "cost" in [act.slot for act in for_price.acts]
    assert "decor" not in [act.slot for act in for_price.acts]


def test_follow_ups_are_about_the_restaurant_just_recommended():
    call = Call("restaurants").say(ITALIAN)
    [name] = call.subjects("best")
    assert call.say("what's the phone number?").acts[0].values == (cell(name, "phone"),)
    assert call.say("and the address").acts[0].values == (cell(name, "address"),)
    call.say("anything cheaper?")
    assert int(cell(call.subjects("option")[0], "cost")) < int(cell(name, "cost"))
    assert call.say("no thanks").last.final


def test_cheaper_runs_out_at_the_cheapest():
    call = Call("restaurants").say(ITALIAN)
    for _ in range(20):
        call.say("anything cheaper")
    assert call.kinds[0] == "nothing_better"


def test_a_comparison_gives_the_same_attributes_for_each_and_one_can_be_picked():
    call = Call("restaurants").say(ITALIAN, "compare them")
    names = compared(call)
    told = {name: [act.slot for act in call.acts if act.subject == name] for name in names}
    assert len(names) == 3 and told[names[0]] and told[names[0]] == told[names[1]] == told[names[2]]
    assert call.say("the second one", "phone number").subjects("inform") == [names[1]]


def test_a_question_can_name_its_restaurant_and_ask_for_several_things():
    call = Call("restaurants").say(ITALIAN, "compare them")
    names = compared(call)
    call.say("the phone number and address of the third one")
    assert {(act.subject, act.slot) for act in call.acts[:-1]} == {(names[2], "phone"), (names[2], "address")}
    assert call.say(f"what's the address of {names[1]}").subjects("inform") == [names[1]]


def test_a_second_restaurant_that_was_never_listed_gets_no_address():
    assert Call("restaurants").say(ITALIAN, "address of the second one").kinds[0] == "no_such_one"


def test_any_restaurant_can_be_named_at_any_time():
    pair = ("Jade Garden", "Golden Table")
    for call in Call("restaurants"), Call("restaurants").say(ITALIAN):
        assert call.say("compare Jade Garden and Golden Table").acts[0].values == pair
        assert call.say("their phone numbers").subjects("inform") == list(pair)
        assert call.say("the last one", "compare it with Blue Door").acts[0].values == (pair[1], "Blue Door")
    [told, _] = Call("restaurants").say("what's the phone number for Golden Table").acts
    assert told.values == (cell("Golden Table", "phone"),)


def test_an_unknown_name_is_not_replaced_by_another():
    assert Call("restaurants").say(ITALIAN, "compare Jade Garden and Blue Moon").kinds[0] == "no_such_name"


def test_the_first_two_are_the_best_two_and_questions_are_then_about_them():
    best = compared(Call("restaurants").say(ITALIAN, "compare them"))[:2]
    call = Call("restaurants").say(ITALIAN, "compare the first two")
    assert call.acts[0].values == best
    assert {act.slot for act in call.say("which is cheaper").acts if act.subject} == {"cost"}
    assert call.say("which one is better").subjects("best") == [best[0]]
    assert call.say("the address of that one").subjects("inform") == [best[0]]


def test_why_gives_what_decided_it_and_every_criterion():
    call = Call("restaurants").say(ITALIAN)
    [name] = call.subjects("best")
    assert f"I'd pick {name} mainly for its excellent decor." in call.say("why that one?").last.say
    assert [act.slot for act in call.acts if act.kind == "inform"] == [
        "decor",
        "food_quality",
        "cost",
        "service",
    ]


def test_it_is_admitted_once_that_others_are_ahead_on_what_the_caller_cares_about():
    call = Call("restaurants").say("service matters most", "cheap Thai, anywhere")
    assert "I'd pick Amber Pepper in the south, though it's not the best for service" in call.last.say
    assert call.say("why").last.say.startswith("I'd pick Amber Pepper mainly for its excellent food.")
    assert call.last.say.endswith(". Anything else?")


@pytest.mark.parametrize("words", ["decor and service matter most", "I care about decor and service"])
def test_two_priorities_in_one_breath_count_in_their_order(words):
    call = Call("restaurants").say("cheap Thai, anywhere", words)
    assert [act.slot for act in call.acts if act.kind == "inform"] == ["area", "decor", "service"]


def test_a_better_row_from_a_looser_search_says_what_was_given_up():
    call = Call("restaurants").say("moderate French food in the east", "anything cheaper")
    assert call.last.say.startswith(
        "Not in that part of town. But you could try Golden Kettle in the centre."
    )


def test_a_search_that_finds_nothing_says_only_what_it_would_change():
    assert (
        "I did find one in another price range."
        in Call("restaurants").say("expensive Thai in the west").last.say
    )


PAIR = "compare Jade Garden and Golden Table"


@pytest.mark.parametrize(
    ("turns", "expected"),
    [
        ([PAIR, "which is cheaper"], "Golden Table is cheaper than Jade Garden"),
        ([PAIR, "which one is more expensive"], "Jade Garden is more expensive than Golden Table"),
        ([PAIR, "which has the worst service"], "Golden Table has the weaker service"),
        (
            [PAIR, "which has nicer decor"],
            "Jade Garden has better decor: it's good, while Golden Table's is only decent",
        ),
        ([PAIR, "which is cheaper", "why that one"], "Golden Table for its price"),
        ([PAIR, "which is cheaper", "the address of the other one"], "53 Orchard Street"),
        ([PAIR, "what's the address of the cheaper one"], "167 Station Road"),
        ([PAIR, "are they both Italian"], "are both Italian"),
        ([PAIR, "how much is each"], "24 dollars"),
        (["is Blue Ladle better than Copper Spoon"], "cheaper than Copper Spoon"),
        (["tell me about Copper Olive"], "mediocre"),
        (["tell me about Copper Olive", "how's the service"], "very good"),
        (["tell me about Copper Olive", "is the food good there"], "food is mediocre"),
        (
            ["tell me about Copper Olive", "what about Velvet Fig", "which is better"],
            "while Copper Olive's is mediocre",
        ),
        (["tell me about Lucky Garden", "something cheaper"], "Indian"),
        (["what's wrong with Golden Table"], "mediocre"),
        (
            ["compare Amber Door, Blue Door, Lucky Oven and Little Kettle"],
            "Little Kettle, at 40 dollars, has very good food",
        ),
        ([ITALIAN, "which is the cheapest"], "Painted Lantern is the cheapest, at 15 dollars per person."),
        ([ITALIAN, "why not Blue Door"], "while Blue Door's is only decent"),
        (["cheap Thai food in the north"], "in the north: Velvet Pepper. It has"),
        (["compare Jade Garden, Blue Door and Velvet Fig", "how much are they"], "Velvet Fig 17 dollars"),
        ([ITALIAN, "anything cheaper"], "It is cheaper, at 24 dollars"),
        ([ITALIAN, "not that one"], "Blue Door"),
        ([ITALIAN, "what about the second one"], "Blue Door"),
        ([ITALIAN, "is it in the north"], "Amber Door is in the centre"),
    ],
)
def test_a_question_about_restaurants_gets_its_own_answer(turns, expected):
    assert expected in Call("restaurants").say(*turns).last.say


@pytest.mark.parametrize(
    "question",
    ["does it have parking", "which has a garden terrace view", "what's the address of Taco Palace"],
)
def test_a_question_that_the_table_cannot_answer_gets_no_other_answer(question):
    call = Call("restaurants").say(ITALIAN, question)
    assert call.kinds[0] in ("unknown_topic", "no_such_name") and not call.last.final


def test_among_a_few_rows_a_reason_is_something_on_which_the_pick_leads_them_all():
    conversation = Call("restaurants").say("compare Jade Garden and Golden Table").text.conversation
    results, rng = conversation.replies[-1].move.state.task.results, Random(4)
    for _ in range(25):
        rows = rng.sample(range(len(results.names)), 3)
        call = Call("restaurants").say("compare {}, {} and {}".format(*(results.names[row] for row in rows)))
        if "reason" in call.say("which is best", "why").kinds:
            fact = next(act for act in call.acts if act.kind == "inform")
            merits = {results.names[row]: results.merits[fact.slot][row] for row in rows}
            assert merits.pop(fact.subject) > max(merits.values()), call.last.say
