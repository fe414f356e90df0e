"""Searches of a user's own table: a staff directory and a shop."""

import openpyxl
import pytest

from tests.dialogue.calls import Call
from voice_agent.agent.load import load_agent
from voice_agent.building.column_roles import holds_lists
from voice_agent.errors import InputError
from voice_agent.slots import keypad
from voice_agent.tables import csv_text, read_table

STAFF = """First Name,Last Name,Department,Ext.
Ada,Okafor,Legal,1
John,Smith,Sales,2
John,Smith,Finance,3
"""
DIRECTORY = """
name = "directory"
table = "staff.csv"
join.name = ["First Name", "Last Name"]
results = { name = "name", transfer = "sip:{ext}@127.0.0.1" }
transfer.operator = "sip:desk@127.0.0.1"
slots = { name = {}, department = {} }
"""


@pytest.fixture
def call(tmp_path):
    (tmp_path / "staff.csv").write_text(STAFF)
    (tmp_path / "agent.toml").write_text(DIRECTORY)
    return Call(load_agent(tmp_path), prefer="NoConf AskM")


def test_a_slot_that_cannot_change_the_rows_is_not_asked_for(call):
    assert call.say("Ada Okafor please").last.transfer == "sip:1@127.0.0.1" and "Legal" in call.last.say


def test_namesakes_are_told_apart(call):
    assert "Sales or Finance" in call.say("John Smith").last.say
    facts = [(act.subject, *act.values) for act in call.say("I don't know").acts if act.kind == "inform"]
    assert facts == [("the first John Smith", "Sales"), ("the second John Smith", "Finance")]
    assert call.say("the second one").last.transfer == "sip:3@127.0.0.1"


def test_a_name_that_is_never_understood_leads_to_the_operator_and_not_to_a_stranger(call):
    assert call.say(*["blah"] * 5).last.transfer == "sip:desk@127.0.0.1"


def test_a_common_beginning_takes_more_letters_on_the_keypad():
    slot = keypad.Slot("name")
    names = (*(f"Christopher {letter}ay" for letter in "ABDEGHJKMNPRTW"), *(f"{n}x" for n in range(200)))
    asked, letters = keypad.prompt(slot, names)
    found = keypad.read(keypad.spell(names[0])[:letters], asked, slot, names, None)
    assert (letters, len(found), keypad.prompt(slot, found)[1]) == (4, 14, 12)


@pytest.mark.parametrize(
    ("cells", "lists"),
    [
        (["S, M, L", "M, L", "S", "L, XL"], True),
        (["Okafor, Ada", "Smith, John", "Smith, Ada"], False),
        (["Hope, NJ", "Rye, NY", "Newark, NJ", "Online"], False),
    ],
)
def test_commas_part_values_only_where_the_parts_recur(cells, lists):
    assert holds_lists([{"c": cell} for cell in cells], "c") == lists


def test_a_workbook_reads_as_it_shows(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Price", "Zip", "Off %", "Weight (kg)"])
    book.active.append([12.5, 7030, 0.07, 0.1 + 0.2])
    for cell, shown in zip(book.active[2], ["#,##0.00 [$€-407]", "00000", "0%"], strict=False):
        cell.number_format = shown
    book.save(tmp_path / "t.xlsx")
    [row] = read_table(tmp_path / "t.xlsx", ["price"])
    assert row.cells == {"price": "€12.50", "zip": "07030", "off_percent": "7%", "weight_kg": "0.3"}


@pytest.mark.parametrize("section", ["[wording]", "[slots.size]\nvalues = 'big'"])
def test_a_line_that_lands_in_the_last_section_is_explained(tmp_path, section):
    (tmp_path / "agent.toml").write_text(f'name = "a"\nslots.item.values = "x"\n{section}\nmessages = true')
    with pytest.raises(InputError, match="messages belongs at the top"):
        load_agent(tmp_path)


def test_a_cell_that_looks_like_a_formula_is_written_as_text_and_read_back_as_it_was(tmp_path):
    cells = ["=1+1", "+1 201 555 0100", "'=quoted", "plain"]
    (tmp_path / "t.csv").write_text(text := csv_text([["a"], *([cell] for cell in cells)]))
    assert "\n=" not in text and "\n+" not in text
    assert [row.cells["a"] for row in read_table(tmp_path / "t.csv", ["a"])] == cells


@pytest.mark.parametrize(("last", "kept"), [("Total,$7.50", 2), ("Total,$3.00", 3)])
def test_a_total_is_no_row_unless_it_is_a_brand(tmp_path, last, kept):
    (tmp_path / "t.csv").write_text(f"brand,price\nCrest,$5.00\nAim,$2.50\n{last}")
    assert len(read_table(tmp_path / "t.csv", ["brand"])) == kept


@pytest.mark.parametrize("extension", ["1001", "1001.0", '"1,001"', "1.001"])
def test_an_extension_that_was_saved_as_a_quantity_is_dialled_right(tmp_path, extension):
    (tmp_path / "staff.csv").write_text(STAFF.replace("Legal,1", f"Legal,{extension}"))
    (tmp_path / "agent.toml").write_text(DIRECTORY)
    assert Call(load_agent(tmp_path)).say("Ada Okafor").last.transfer == "sip:1001@127.0.0.1"


@pytest.mark.parametrize(("pin", "told"), [("4719", True), ("1234", False)])
def test_a_search_by_a_secret_says_and_logs_no_secret_and_finds_nothing_near(tmp_path, pin, told):
    (tmp_path / "t.csv").write_text("name,pin,balance\nAda Okafor,4719,$310\nWei Zhang,2222,$5\n")
    (tmp_path / "agent.toml").write_text(
        'name = "bank"\ntable = "t.csv"\nresults = { name = "name", mention = ["balance"] }\n'
        'slots = { name = {}, pin = { type = "digits", length = 4, secret = true } }'
    )
    call = Call(load_agent(tmp_path), prefer="NoConf").say("Ada Okafor", f"[{pin}]")
    assert ("310" in call.last.say) == told and " ".join(pin) not in call.last.say
    logged = repr([(turn.say, turn.acts, turn.query) for turn in call.events[1:]])
    assert pin not in logged and "310" not in logged


def test_a_search_whose_slots_are_no_columns_loads_and_finds_nothing(tmp_path):
    (tmp_path / "t.csv").write_text("name\nAda\n")
    (tmp_path / "agent.toml").write_text(
        'name = "a"\ntable = "t.csv"\nresults.name = "name"\nslots.day.type = "date"'
    )
    call = Call(load_agent(tmp_path), prefer="NoConf").say("tomorrow")
    assert [act.values for act in call.acts if act.kind == "found"] == [("0",)]
