import re

import pytest

from tests.generation.plans import each, found, informs, option, tally, texts
from voice_agent.acts import Act
from voice_agent.errors import InputError

THAI = "Chanpen Thai"
RECOMMENDATION = [
    Act("best", subject=THAI),
    *informs(THAI, food="thai", food_quality="good", service="good", cost="24"),
]
TRIP = each("implicit", origin="Newark", destination="Dallas", date="2027-09-01")


@pytest.fixture(scope="module")
def recommendations():
    return texts("restaurants", RECOMMENDATION, limit=6000)


@pytest.mark.parametrize(
    "shape",
    [
        r"overall quality of these restaurants since it is a Thai restaurant with good [^.]*, and ",
        r"^Chanpen Thai is a Thai restaurant with good .*, and it .*\. It has the best overall quality",
        r"restaurants\. This Thai restaurant has good .*\. Its price is 24 dollars",
        r"with good food( quality)?\. It[^.]* service[^.]*\. Its price is 24 [^.]*\. It has the best",
        r"Chanpen Thai, which has good service, ",
        r"a Thai restaurant that costs 24 dollars",
        r"has good food and good service",
        r", so I recommend Chanpen Thai\.$",
    ],
)
def test_a_recommendation_can_take_the_shapes_of_sparky(recommendations, shape):
    assert any(re.search(shape, text) for text in recommendations)


@pytest.mark.parametrize(
    "shape",
    [
        r"^What time would you like to travel on Wednesday, September 1st to Dallas from Newark\?$",
        r"^Leaving on Wednesday, September 1st\. What time would you like to \w+ from Newark to Dallas\?$",
        r"^Flying from Newark to Dallas on .*\. Now, what time would you like to leave\?$",
        r"What time would you, travell?ing from Newark to Dallas, like to leave\?$",
    ],
)
def test_a_request_with_implicit_confirmations_can_take_the_shapes_of_spot(shape):
    assert any(re.search(shape, text) for text in texts("travel", [*TRIP, Act("request", "time")], 9000))


@pytest.mark.parametrize(
    ("agent", "acts", "expected"),
    [
        ("njfun", found(1, activity="aquarium"), "There is one aquarium."),
        ("njfun", found(0, activity="winery", location="any"), "There are no wineries."),
        ("njfun", found(2, activity="zoo", time="evening"), "There are 2 zoos that are open in the evening."),
        (
            "njfun",
            each("confirm", activity="aquarium", location="any"),
            "Do you want an aquarium in any town?",
        ),
        (
            "njfun",
            option("Ash", activity="winery", location="Hope")
            + option("Elm", activity="winery", location="Hope"),
            "Ash and Elm are both wineries in Hope.",
        ),
        (
            "njfun",
            found(2, location="Hope") + option("Ash", location="Hope") + option("Elm", location="Hope"),
            "I found 2 places in Hope. They are Ash and Elm.",
        ),
        (
            "coffee",
            each("order", milk="some milk", drink="latte", roast="dark roast", size="large", sugar="sugar"),
            "That's a large dark roast latte with some milk and sugar. Is that right?",
        ),
        ("coffee", each("order", drink="mocha", size="eight ounce"), "Do you want an eight ounce mocha?"),
        ("restaurants", informs("Ash", phone="201-555-0100"), "Ash's phone number is 2 0 1, 5 5 5, 0 1 0 0."),
        ("restaurants", each("confirm", food="thai", price="cheap"), "Do you want a cheap Thai restaurant?"),
        ("", informs("Jo", opening_hours="9 to 5"), "Jo's opening hours are 9 to 5."),
        ("", informs("", room="12"), "The room is 12."),
        (
            "",
            tally(2, sender="Kim") + tally(1, sender="Al"),
            "There are 2 messages from Kim and one from Al.",
        ),
        (
            "",
            tally(1, sender="Kim", subject="Tea") + tally(2, sender="Kim", subject="Pay"),
            "You have one message from Kim about Tea and 2 about Pay.",
        ),
        ("", [Act("keypad", "size", ("small", "large"))], "Press 1 for small or 2 for large."),
    ],
)
def test_the_natural_sentence_is_among_the_candidates(agent, acts, expected):
    assert expected in texts(agent, acts, limit=200)


def test_rows_keep_their_order_so_that_the_second_means_the_second():
    acts = (
        found(3)
        + option("Ash", location="Hope")
        + option("Elm", location="Rye")
        + option("Oak", location="Hope")
    )
    assert all(
        text.index("Ash") < text.index("Elm") < text.index("Oak") for text in texts("njfun", acts, 100)
    )


def test_only_all_the_rows_are_introduced_as_if_they_were_all():
    assert not any(
        "They are" in text for text in texts("njfun", found(5) + option("Ash") + option("Elm"), 100)
    )


def test_an_implicit_confirmation_comes_before_the_results():
    acts = each("implicit", location="Hope") + found(4) + [Act("offer_more")]
    assert all(text.index("Hope") < text.index("4") for text in texts("njfun", acts))


def test_the_longest_turn_allowed_is_said_in_full():
    acts = [act for n in range(100) for act in option(f"Row{n}x", location=f"Town{n}x")]
    assert all(len(re.findall(r"Town\d+x", text)) == 100 for text in texts("njfun", acts))
    with pytest.raises(InputError, match="limit of 200"):
        texts("njfun", [*acts, Act("okay")])
