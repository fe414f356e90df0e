import pytest

from voice_agent.slots.dates import Date


@pytest.mark.parametrize("written", ["2027-01-15", "2027/01/15", "2027/1/15", "2027.01.15"])
def test_a_date_with_its_year_first_is_said_as_a_date(written):
    assert Date.aloud(written) == "Friday, January 15th"


def test_a_day_that_does_not_exist_is_said_as_it_stands():
    assert Date.aloud("2027/13/45") == "2027/13/45"
