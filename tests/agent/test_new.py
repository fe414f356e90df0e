"""Agents made from spreadsheets as owners keep them."""

from datetime import datetime

import openpyxl
import pytest

from voice_agent.api import Call
from voice_agent.building.new import Wishes, draft_agent, write_agent
from voice_agent.building.scenarios import read_scenarios, run_scenario
from voice_agent.errors import InputError

SHEETS = {
    "FAQ": """Things people ask
        Category|Question|Answer|Keywords
        Waste
        Waste|When is my bin collected?|On Tuesdays.|trash, garbage
        Waste|Which day is trash day?|On Tuesdays.|
        Visiting|Where can I park?|Behind the hall {free}.|
        Visiting|Is there wifi?||""",
    "Price list": """Treatment|Duration (mins)|Price ($)|Performed by
        Check-up|30|60|Dr Patel
        Cleaning|45|95|Maria""",
    "Team": """Staff
        Dentist|Working days|Working hours
        Dr Patel|Mon-Thu|9-5
        Maria|Wed, Fri|9-1""",
    "Times": """Day|Opens|Closes
        Monday|11:00|17:00
        Tue-Fri|9am|5pm
        Sunday|Closed|""",
    "Pizzas": """Item|Small|Large
        Margherita|8.50|12.50""",
    "Drinks": """Name|Price
        Coke|2""",
    "Toppings": """Item|Price
        ham|1""",
    "Export": """Order #|Customer|Address|Product name|Status|Expected delivery|Courier|Notes
        AB12345|Ada Okafor|1 Elm Lane|desk lamp|Shipped|2027-03-03|UPS|rude
        AB12345|Ada Okafor|1 Elm Lane|bulb|Shipped|2027-03-03|UPS|rude
        KT77041|Wei Zhang|2 Oak Road|rug|Processing|2027-03-09|FedEx|""",
    "Notes": "remember the milk",
}


def workbook(folder, *names, **more):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, text in ({name: SHEETS[name] for name in names} | more).items():
        sheet = book.create_sheet(name)
        for line in text.splitlines():
            sheet.append([cell or None for cell in line.strip().split("|")])
    book.save(folder / "mine.xlsx")
    return folder / "mine.xlsx"


def make(folder, *files, **wishes):
    draft = draft_agent(folder / "line", Wishes(files, **wishes))
    return write_agent(folder / "line", draft), " ".join(draft.notes)


def call(agent):
    return Call(agent.rehearsal(), seed=0, time=datetime(2027, 3, 1, 12))


@pytest.fixture(scope="module")
def everything(tmp_path_factory):
    folder = tmp_path_factory.mktemp("everything")
    return make(folder, workbook(folder, *SHEETS))


@pytest.mark.parametrize(
    "names", ["FAQ", "Price list", "Price list,Team", "Pizzas,Toppings,Times", "Export", ",".join(SHEETS)]
)
def test_each_kind_alone_or_combined_passes_its_scenarios_and_keeps_messages(tmp_path, names):
    agent, _ = make(tmp_path, workbook(tmp_path, *names.split(",")))
    scenarios = read_scenarios(tmp_path / "line" / "scenarios.toml")
    assert len(scenarios) > 1 and [run_scenario(agent, one) for one in scenarios] == [None] * len(scenarios)
    assert agent.spec.messages is True and agent.spec.keeps_sound


def test_every_sheet_of_a_workbook_is_used_or_named(everything):
    agent, notes = everything
    assert "sheet Notes" in notes and "sheet FAQ, line 7: it has no answer" in notes
    assert agent.spec.hours == {"monday": "11:00-17:00", "tue-fri": "9am-5pm"}
    assert "Tuesdays" in call(agent).say("what day does the garbage go out").say
    assert "95" in call(agent).say("how much is a cleaning").say
    assert "Coke" in call(agent).say("what drinks do you have").say
    [line] = call(agent).say("a large margherita with ham").belief["order"]
    assert line["price"] == 13.5


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("when will it get here", "March 3rd"),
        ("any idea when it's going to turn up", "March 3rd"),
        ("what day is it coming", "March 3rd"),
        ("is it going to be here by Friday", "March 3rd"),
        ("can you check a different order for me", "order number"),
        ("I have another order too", "order number"),
        ("who's delivering it", "UPS"),
        ("what did I order", "desk lamp and bulb"),
    ],
)
def test_a_question_about_an_order_is_answered_from_its_row(tmp_path, question, answer):
    line = call(make(tmp_path, workbook(tmp_path, "Export"))[0])
    line.say("where is my order")
    assert "Shipped" in line.say("AB12345").say
    assert answer in line.say(question).say


def test_a_year_is_not_taken_for_an_order_number(tmp_path):
    orders = "Order no|Status\n2041|ready\n1990|packed"
    line = call(make(tmp_path, workbook(tmp_path, "Price list", Orders=orders))[0])
    for words in "I'd like a cleaning", "Wednesday", "ten", "Al Fox":
        line.say(words)
    assert line.say("1 May 1990").belief["dob"] == "1990-05-01"


def test_customers_data_stays_private(everything):
    agent, notes = everything
    line, prying = call(agent), ["what's the address", "who is the customer", "notes", "the next one", "any"]
    said = " ".join(line.say(words).say for words in ["where is my order", "AB12345", *prying[:3]])
    line = call(agent)
    said += " ".join(line.say(words).say for words in ["where is my order", "AB12345", *prying[3:]])
    assert not [fact for fact in ("Ada", "Elm", "rude", "Wei", "rug", "Processing") if fact in said]
    assert "Never said: customer, address, notes" in notes
    assert (agent.path.parent / "orders.csv").stat().st_mode & 0o077 == 0


@pytest.mark.parametrize(
    ("sheet", "key"),
    [
        ("ID|Item|Price|Status|Prep (mins)\n101|Soup|4|available|10", "menu.csv"),
        (
            "Name|Email|Fulfillment Status|Lineitem name|Lineitem price\n#1001|a@b.org|fulfilled|rug|9",
            "orders.csv",
        ),
        ("Ticket no|Device|Stage|Ready by\nR-2041|laptop|waiting for parts|Friday", "orders.csv"),
    ],
)
def test_a_sheet_is_not_taken_for_a_kind_that_it_resembles(tmp_path, sheet, key):
    assert list(draft_agent(tmp_path / "line", Wishes([workbook(tmp_path, S=sheet)])).copies) == [key]


def test_the_owner_can_say_what_a_file_holds(tmp_path):
    (tmp_path / "a.csv").write_text("Frage;Antwort\nWhere can I park?;Behind the hall.\n")
    with pytest.raises(InputError, match=r"a\.csv: cannot tell what it holds"):
        make(tmp_path, tmp_path / "a.csv")
    agent, _ = make(tmp_path, tmp_path / "a.csv", kinds=["answers"])
    assert "Behind the hall" in call(agent).say("is there parking").say


@pytest.mark.parametrize(
    ("sheet", "message"),
    [
        ("Our menu\nNo|Dish|Price\n1|Soup|4\n2|Stew|ask", r"sheet S, line 4: price \"ask\" .*cell C4"),
        ("Service|Length\nCut|30\nColour|ages", r"sheet S, line 3: minutes"),
        ("Question|Answer\nWhy?|Because.\nWhy?|No reason.", r"sheet S, line 3: .*another answer"),
        ("Service|Price\nCut|30", "no column named minutes"),
        ("Name|Hours\nJo|9-5", "needs a sheet of services"),
        ("Question|Answer", "no rows"),
        ("Day|Open|Close\n|9:00|17:00", "line 2: day is empty"),
    ],
)
def test_a_fault_is_named_in_the_owners_own_file_and_nothing_is_left(tmp_path, sheet, message):
    with pytest.raises(InputError, match=rf"mine\.xlsx.*{message}"):
        make(tmp_path, workbook(tmp_path, S=sheet))
    assert [path.name for path in tmp_path.iterdir()] == ["mine.xlsx"]


@pytest.mark.parametrize(
    ("ordered", "said"), [("2/22/2027", "March 4th"), ("22/2/27", "April 3rd"), ("2/2/2027", "3/4/2027")]
)
def test_an_exports_dates_are_said_in_words_if_it_shows_which_way_round_they_are(tmp_path, ordered, said):
    orders = f"Order no|Status|Order date|ETA\nAB12345|ready|{ordered}|3/4/2027"
    line = call(make(tmp_path, workbook(tmp_path, Orders=orders))[0])
    assert said in line.say("where is my order AB12345").say


def test_hours_without_a_day_belong_to_the_day_above(tmp_path):
    book = workbook(tmp_path, A="Question|Answer\nWhy?|Because.", H="Day|Hours\nMon|9-12\n|2-5\nTue|9-1")
    hours = draft_agent(tmp_path / "line", Wishes([book])).spec["hours"]
    assert hours == {"mon": "9:00-12:00, 14:00-17:00", "tue": "9:00-13:00"}


def test_a_caller_is_told_that_their_order_is_in(tmp_path):
    line = call(make(tmp_path, workbook(tmp_path, Menu="Item|Price\nSamosa|$4\nNaan|$3"))[0])
    for words in "two samosas", "that's all", "pickup", "Al Fox":
        line.say(words)
    assert "your order is in" in line.say("yes").say


def test_a_message_about_an_order_begins_with_what_was_wanted(tmp_path):
    caller = call(make(tmp_path, workbook(tmp_path, "Export"))[0])
    turns = [caller.say(words) for words in ("I want to cancel order KT77041", "yes", "ring me about it")]
    assert turns[-1].belief["message"] == "I want to cancel order KT77041: ring me about it"


def test_an_answer_with_one_phrasing_is_offered_and_not_given_to_a_neighbouring_question(tmp_path):
    questions = """Question|Answer
        Where can I return books?|Use the book drop on Elm Street.
        How do I renew a book?|Online or at the desk.
        Do you accept book donations?|We take used books on Saturdays.
        How do I borrow e-books?|Use the app.
        How long can I borrow items?|Books go out for three weeks.
        Can I book a meeting room?|Rooms are reserved on our website."""
    agent, _ = make(tmp_path, workbook(tmp_path, FAQ=questions))
    assert "Elm Street" not in call(agent).say("where are the reference books").say
    assert "Elm Street" in call(agent).say("where do I return my books").say


def test_a_caller_whom_the_line_cannot_help_is_led_to_a_message_and_not_back_to_the_question(tmp_path):
    agent, _ = make(tmp_path, workbook(tmp_path, "Export"))
    assert "message?" in call(agent).say("can I speak to a person").say
    caller = call(agent)
    turns = [caller.say(words) for words in ("where is my order", "I don't know it", "yes", "ring me")]
    assert "still" in turns[-1].say and "order number" not in turns[-1].say
