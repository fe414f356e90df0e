"""Advice answers the question that was asked, in words that fit what the caller has heard."""

import re

import pytest

from tests.dialogue.calls import Call

NEAR_MISS = "an expensive Mexican place in the west"


def said(*turns):
    return Call("restaurants").say(*turns).last.say


def test_rows_are_called_they_only_once_the_caller_has_heard_of_them():
    assert said("cheap Italian in the centre", "why").startswith("The ones I found all tie on food.")
    assert said("cheap Italian in the centre", "compare them", "why").startswith("They tie on food.")


def test_a_pick_that_leads_on_nothing_is_explained_and_not_recommended_again():
    text = said("Chinese, any area, any price", "why")
    assert text.startswith("It comes out best overall. Blue Terrace") and "recommend" not in text


def test_which_of_two_equal_rows_is_answered_with_a_tie():
    turns = ("compare Blue Terrace and Saffron Garden", "which has the worst service")
    assert said(*turns).startswith("It's a tie.")


@pytest.mark.parametrize("question", ["why that one", "compare them", "which is best"])
def test_a_row_from_a_looser_search_is_not_said_to_match(question):
    text = said(NEAR_MISS, "yes", question)
    assert "comes close" in text and "match" not in text


@pytest.mark.parametrize("turn", ["what are the downsides", "price is most important", "how much is it"])
def test_asking_about_a_row_on_offer_gets_its_details(turn):
    assert "Jade Table" in said(NEAR_MISS, turn)


def test_asking_for_the_others_gets_another_row():
    assert said("moderate Indian, any area", "what are the others").startswith("Here's another.")


def test_no_preference_is_echoed_without_its_preposition():
    assert re.match(r"(Okay|Got it), any part of town\.", said("Chinese", "anywhere"))
