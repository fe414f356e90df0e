"""The `[diary]` section, and spreadsheets as owners keep them."""

from datetime import date

import pytest

from tests.diary.rotas import NOW, shown
from voice_agent.agent.diary import with_diary
from voice_agent.agent.spec import Spec
from voice_agent.errors import InputError
from voice_agent.files import read_toml

TOP = 'name = "salon"\ntimezone = "America/New_York"\nhours.mon-sat = "9:00-13:00"\n'
TOP += "[diary]\nstep_minutes = 60\n"
SHEETS = 'services = "services.csv"\nstaff = "staff.csv"\n'
CUT = "Service,Minutes\ncut,30"


@pytest.fixture
def read(tmp_path):
    def read(text, services=CUT, staff="Name\nJo", top=TOP):
        for name, content in ("agent.toml", top + text), ("services.csv", services), ("staff.csv", staff):
            (tmp_path / name).write_text(content)
        return with_diary(read_toml(tmp_path / "agent.toml", Spec), tmp_path / "agent.toml")

    return read


def week(rota):
    return [shown(rota.free("cut", rota.staff, date(2027, 3, day), NOW, [])) for day in (8, 9, 10)]


def test_one_line_is_a_whole_diary(read):
    spec, rota = read("services.cut = 30")
    assert list(spec.slots) == ["service", "date", "time", "name", "dob", "phone"] and spec.messages
    assert week(rota) == ["09:00 10:00 11:00 12:00"] * 3


@pytest.mark.parametrize(
    "staff",
    [
        'Name,Hours\nJo,"Mon 10am-12pm; Wed 9:00-10:00, 12:00-17:00"',
        'Name,Monday,Tuesday,Wednesday\nJo,10:00 - 12:00,off,"9:00-10:00, 12:00-17:00"',
        'Staff,Mon,Tue,Wed,Role\nJo,10-12,,"9-10, 12-5",stylist',
    ],
)
def test_a_persons_hours_can_be_kept_in_several_ways(read, staff):
    assert week(read(SHEETS, staff=staff)[1]) == ["10:00 11:00", "", "09:00 12:00"]


@pytest.mark.parametrize(
    "staff",
    ['Name,Days\nJo,"Mon, Wed"', "Name,Days,Start,End\nJo,Mon & Wed,9:00,17:00", "Name,Away\nJo,2027-03-09"],
)
def test_so_can_their_days(read, staff):
    assert list(map(bool, week(read(SHEETS, staff=staff)[1]))) == [True, False, True]


@pytest.mark.parametrize(
    "away", ["2027/03/09", "9 Mar 2027", "9-Mar-27", "March 9th, 2027", "Mar 9, 2027, 25/12/2027 - 28.12.27"]
)
def test_a_day_away_is_read_as_a_spreadsheet_saves_it(read, away):
    assert list(map(bool, week(read(SHEETS, staff=f'Name,Away\nJo,"{away}"')[1]))) == [True, False, True]


@pytest.mark.parametrize(
    ("column", "cell", "zone", "said"),
    [
        ("Price", "60.00", "America/Chicago", "$60"),
        ("Price", "1 250,50", "Europe/Dublin", "€1250.50"),
        ("Price (£)", "95,5", "America/Chicago", "£95.50"),
        ("Price", "from $50", "Europe/London", "from $50"),
    ],
)
def test_a_price_is_said_with_its_currency(read, column, cell, zone, said):
    top = TOP.replace(' "America/New_York"', f'\N{NO-BREAK SPACE}"{zone}"')
    spec, _ = read(SHEETS, f'Service,Minutes,{column}\ncut,30,"{cell}"', top=top)
    assert spec.answers["prices"].say == f"A cut is {said}."


def test_lengths_and_staff_are_read_as_people_write_them(read):
    services = 'Treatment,Duration,Who\na,45 min,Dr. Jo\nb,1:30,\nc,1.5 hours,"doctor jo, Al"\nd,2h,'
    _, rota = read(SHEETS, services, "Name,Services\nDoctor Jo,\nAl,D")
    assert [(service.minutes, len(service.staff)) for service in rota.services.values()] == [
        (45, 1), (90, 1), (90, 2), (120, 2),
    ]  # fmt: skip


def test_the_owner_can_add_to_the_diarys_slots_and_tasks(read):
    own = '[slots]\nreason.values = ["a", "b"]\nservice.synonyms.cut = "trim"\n[tasks]\n'
    spec, _ = read(f'services.cut = 30\n{own}cancel.when = "scrub it"')
    assert spec.tasks["book"].slots[-2:] == ("phone", "reason") and spec.slots["service"].values == ("cut",)
    assert spec.tasks["cancel"].when[-1] == "scrub it" and len(spec.tasks["cancel"].when) > 1


@pytest.mark.parametrize(
    ("text", "files", "message"),
    [
        (SHEETS, {"services": "Service,Minutes\ncut,soon"}, r'line 2: minutes: "soon" is not a length'),
        (SHEETS, {"services": "Service\ncut"}, "line 2: minutes"),
        (SHEETS, {"services": f"{CUT}\nCut,20"}, "line 3.*earlier line"),
        (SHEETS, {"services": "Service,Minutes,Staff\ncut,30,Joe"}, 'staff of cut: "Joe" is not one of Jo'),
        (SHEETS, {"staff": "Name,Hours\nJo,mornings"}, "line 2: hours"),
        (SHEETS, {"staff": "Name,Away\nJo,3/4/27"}, "line 2: away.*day or its month first.*2027-08-02"),
        ("services.cut = 0", {}, "diary.services.cut.minutes"),
        ("services.cut = 30", {"top": 'name = "x"\n[diary]\n'}, "needs `hours`"),
        (
            'services.cut = 30\ncalendar = "https://jo:hunter2@example.org/c"',
            {},
            "VOICE_AGENT_CALENDAR_PASSWORD$",
        ),
        ("services.cut = 30\n[slots]\ndob.secret = true", {}, "slots.dob: is the diary's"),
    ],
)
def test_a_fault_is_named_with_its_place(read, text, files, message):
    with pytest.raises(InputError, match=message):
        read(text, **files)
