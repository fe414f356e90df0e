import inflect
import pytest

from tests.dialogue.calls import Call
from voice_agent.acts import Act
from voice_agent.agent.load import load_agent
from voice_agent.generation import words
from voice_agent.generation.formats import for_the_ear
from voice_agent.generation.lexicon import load_lexicon
from voice_agent.generation.planner import Planner
from voice_agent.speaking.sentences import respell

TOURS = """name,price,start,address,guide,note
Henry VIII Walk,$34.50,9:00,"12 Elm St., Suite 4",Mr Sample Jr.,Children pay $7.25 after 4:00
Harbor Cruise,$15-$20,9:00 AM,8 Lake Dr.,Mrs Example,$5 per person
"""
REWRITTEN = {
    "There is a $5 fee, or $1.50/hr.": "There is a 5 dollar fee, or 1 dollar and 50 cents per hour.",
    "From £2.5 million": "From 2.5 million pounds",
    "Open Mon-Fri 9:00-17:30, Sat 9-1.": "Open Monday to Friday 9 AM to 5:30 PM, Saturday 9 to 1.",
    "Come 9am-12:00 p.m. Bring ID.": "Come 9 AM to noon. Bring ID.",
    "Doors at 7:05.": "Doors at 7 oh 5.",
    "Call (201) 555-0100 ext. 12.": "Call 2 0 1, 5 5 5, 0 1 0 0 extension 1 2.",
    "See town.gov/bins or jo@town.gov.": "See town dot gov slash bins or jo at town dot gov.",
    "Due 2027-03-05, in 3-5 days.": "Due March 5th, 2027, in 3 to 5 days.",
    "Dr. Lee is at 40 N. Oak Dr. Ask for Rm. 2.": "Dr. Lee is at 40 North Oak Drive. Ask for room 2.",
    "On Main St. near St. Mary's": "On Main Street near St. Mary's",
    "Up to 20kg, e.g. Part II": "Up to 20 kilograms, for example Part 2",
    "Open 24/7, or M-F 9-5": "Open 24 7, or Monday to Friday 9 to 5",
    "Closed Dec. 24-26 and 3/15/2027": "Closed December 24th to 26th and March 15th, 2027",
    "Pay USD 40 deposit, then $10+": "Pay 40 dollar deposit, then 10 dollars or more",
    "At Mt. Holly, 5 Elm Ter., 2nd Fl": "At Mount Holly, 5 Elm Terrace, 2nd floor",
    "Rocky IV, 1990-1995, serves 4-6": "Rocky 4, 1990 to 1995, serves 4 to 6",
    "For 1 1/2 hrs at 72°F, 3.5 mi away": "For 1 and a half hours at 72 degrees Fahrenheit, 3.5 miles away",
    "A 12 oz drink or 2L bottle": "A 12 ounce drink or 2 liter bottle",
    "See my-town.us/forms?id=3": "See my dash town dot us slash forms question mark id equals 3",
    "Thurs., Oct. 14 or Sun noon-6": "Thursday, October 14th or Sunday noon to 6",
    "Grades K-5, 2x daily, 30kg/bag": "Grades K to 5, 2 times daily, 30 kilograms per bag",
    "Dial 911 or press *": "Dial 9 1 1 or press star",
    "Adults/children <18 wait ~5 mins": "Adults or children under 18 wait about 5 minutes",
}
LEFT_ALONE = ["Due 3/4/2027", "Size XL", "Start IV fluids", "Fly to Tel Aviv", "No. 5 people is too many"]
LEFT_ALONE += ["Ask Dr. Lee.", "John I think so", "An IV drip", "Order 12-34", "The Sun is out", "John 3:16"]


@pytest.fixture(scope="module")
def tours(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tours")
    (folder / "t.csv").write_text(TOURS)
    details = "".join(f'details.{name} = ["{name}"]\n' for name in TOURS.split()[0].split(",")[1:])
    head = 'name = "tours"\ntable = "t.csv"\nslots.name = {}\npronunciations."Henry VIII" = "Hal"\n'
    (folder / "agent.toml").write_text(f'{head}[results]\nname = "name"\n{details}')
    return load_agent(folder)


@pytest.mark.parametrize(
    ("tour", "detail", "said"),
    [
        ("Henry VIII Walk", "guide", "Henry the Eighth Walk"),
        ("Henry VIII Walk", "guide", "Mr Sample Junior"),
        ("Henry VIII Walk", "address", "12 Elm Street, Suite 4"),
        ("Henry VIII Walk", "note", "7 dollars and 25 cents after 4 o'clock"),
        ("Harbor Cruise", "address", "8 Lake Drive"),
        ("Harbor Cruise", "price", "15 to 20 dollars"),
        ("Harbor Cruise", "start", "9 AM"),
        ("Harbor Cruise", "note", "5 dollars per person"),
    ],
)
def test_a_cell_is_said_for_the_ear(tours, tour, detail, said):
    assert said in Call(tours, prefer="NoConf").say(tour, detail).last.say


def test_an_owners_pronunciation_outlasts_the_rewriting(tours):
    assert respell(for_the_ear("Henry VIII Walk"), tours.pronunciations) == "Hal Walk"


@pytest.mark.parametrize(("written", "said"), [*REWRITTEN.items(), *((text, text) for text in LEFT_ALONE)])
def test_cells_answers_and_hooks_replies_are_said_for_the_ear(written, said):
    planner = Planner(load_lexicon(wording={"answer.fees": written}))
    assert said in planner.candidates([Act("inform", "note", (written,), "Ash")])[0].text + "."
    for act in Act("answer", "fees"), Act("quote", values=(written,)):
        assert planner.candidates([act])[0].text.removesuffix(".") == said.removesuffix(".")
    assert for_the_ear(said) == said


def test_inflection_agrees_with_a_library():
    oracle = inflect.engine()
    nouns = "winery day match box glass bus child person loaf tomato cookie quiche pie size house fish photo"
    for noun in [*nouns.split(), "cup of tea", "historic site"]:
        many = oracle.plural_noun(noun)
        assert (words.plural(noun), words.plural(many), words.singular(many)) == (many, many, noun)
    for word in ["hour", "hotel", "European", "Italian", "unusual", "unit", "MRI", "UK", "one-way", "X-ray"]:
        assert words.indefinite(word) == oracle.a(word)
    for verb in ["fly", "leave", "go", "stop", "see", "stay", "travel", "pay", "teach", "use"]:
        assert words.participle(verb) == oracle.present_participle(verb).replace("ll", "l")
        assert oracle.plural_verb(one := words.conjugate(verb, True)) == verb == words.base_form(one)
