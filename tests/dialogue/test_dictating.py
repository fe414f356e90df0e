"""Names, numbers and codes are put right in parts, as a person would do it."""

import random
from dataclasses import replace
from datetime import date
from itertools import pairwise

import pytest

from tests.dialogue.calls import Call
from voice_agent.acts import Guess, Listening
from voice_agent.agent.load import load_agent

SLOTS = {
    "phone": 'type = "phone"',
    "card": 'type = "digits", length = 16',
    "pin": 'type = "digits", length = 6, secret = true',
    "ref": 'type = "code", pattern = "AA9999"',
    "name": 'type = "name"',
    "surname": 'type = "spelled"',
    "person": 'values = ["Steven Hall", "Stephen Hall", "Mary Jones"]',
}


@pytest.fixture(scope="module")
def agent(tmp_path_factory):
    def load(*names):
        path = tmp_path_factory.mktemp("agent") / "desk.toml"
        slots = [f"slots.{name} = {{ {SLOTS[name]} }}" for name in names]
        path.write_text("\n".join(['name = "desk"', "read_back = true", *slots]))
        return load_agent(str(path))

    return load


def speak(call, text, confidence=0.9, others=()):
    """As a recognizer would give it."""
    conversation = call.text.conversation
    heard = conversation.agent.language.parse(text, conversation.listening, date.today())
    slots = {name: Guess(guess.value, confidence, others) for name, guess in heard.slots.items()}
    return call.say(replace(heard, slots=slots))


@pytest.mark.parametrize(
    ("slot", "groups", "value"),
    [
        ("phone", ["it's two oh one", "five five five", "oh one four two"], "2015550142"),
        ("phone", ["555", "555", "0123"], "5555550123"),
        ("phone", ["201", "556", "no, 555", "uh-huh", "0142"], "2015550142"),
        ("phone", ["201", "mm-hm", "555", "okay", "and then 0142"], "2015550142"),
        ("phone", ["201", "201 555", "0142"], "2015550142"),
        ("phone", ["201", "201 555 0142"], "2015550142"),
        ("card", ["4242"] * 4, "4242" * 4),
        ("ref", ["O as in orange, N as a Nancy", "7041"], "ON7041"),
        ("ref", ["K T", "seven oh", "four one"], "KT7041"),
    ],
)
def test_a_number_can_come_in_groups(agent, slot, groups, value):
    call = Call(agent(slot))
    for group in groups[:-1]:
        assert call.say(group).kinds == ["go_on"]
    assert call.say(groups[-1]).last.belief == {slot: value}
    assert call.acts[-1].values == (value,)


def test_any_grouping_gives_the_same_number(agent):
    desk, rng = agent("card"), random.Random(0)
    for _ in range(20):
        value = "".join(rng.choices("0123456789", k=16))
        cuts = [0, *sorted(rng.sample(range(2, 15, 2), 3)), 16]
        groups = [" ".join(value[start:end]) for start, end in pairwise(cuts)]
        assert Call(desk).say(*groups).last.belief == {"card": value}


def test_a_number_that_stays_short_is_asked_for_again_and_then_keyed(agent):
    call = Call(agent("phone")).say("201 555", "")
    assert call.kinds == ["too_few", "phone_help", "request"]
    assert call.say("201 555 014").question == "keypad phone"


def test_a_code_that_is_not_made_out_is_taken_as_letters_and_then_keys(agent):
    call = Call(agent("ref")).say("pardon my llama", "pardon my llama")
    assert call.question == "letters_first ref"
    assert call.say("K as in king, T as in Tom").question == "key_rest ref"
    assert call.say("[7041]").question == "confirm ref KT7041"


def test_the_groups_of_a_secret_are_not_logged(agent):
    call = Call(agent("pin")).say("918", "273")
    assert call.last.belief
    assert not any(
        group in repr(getattr(event, "given", "")) for event in call.events for group in ("918", "273")
    )


@pytest.mark.parametrize(
    ("slot", "held", "text", "value"),
    [
        ("phone", "2015550143", "no, it ends in 42", "2015550142"),
        ("phone", "2015550143", "No, it ends in four two.", "2015550142"),
        ("phone", "2015550143", "the last two digits are forty two", "2015550142"),
        ("phone", "2015550143", "no the last one is a 2", "2015550142"),
        ("phone", "2015550143", "no, 42, not 43", "2015550142"),
        ("phone", "2015550143", "not 43, it's 42", "2015550142"),
        ("phone", "2015550143", "no, 0142", "2015550142"),
        ("phone", "2015550143", "no, the area code is 212", "2125550143"),
        ("phone", "2015550143", "the fifth digit is a nine", "2015950143"),
        ("phone", "2015550143", "no, 9 not 5", None),
        ("phone", "2015550143", "yes, it ends in 43", None),
        ("phone", "2015550143", "no, it's 212 555 0143", "2125550143"),
        ("ref", "KT7041", "no, P not T", "KP7041"),
        ("ref", "KT7041", "no, it starts with J as in John", "JT7041"),
        ("ref", "KT7041", "no, it ends in B", None),
        ("ref", "KT7041", "no, I as an India, O as an orange, 7515", "IO7515"),
        ("ref", "KT7041", "no, the letters are K D", "KD7041"),
        ("ref", "KT7041", "no, the numbers are 7014", "KT7014"),
        ("phone", "2015550143", "no, the first three digits are 212", "2125550143"),
        ("surname", "Smith", "no, with a Y", "Smyth"),
        ("surname", "Nash", "no, it's M as in Mary, not N", "Mash"),
        ("surname", "Miler", "with two Ls", "Miller"),
        ("name", "Cathy Smith", "no, it starts with a K", "Kathy Smith"),
        ("name", "Sarah Nunez", "no, M not N", None),
        ("name", "Sarah Smith", "no, with a Y", "Sarah Smyth"),
        ("surname", "Ray", "no, R, D as in Edward, X as in fox", "Rex"),
        ("name", "Theranovac", "no, S A R A H N O V A K", "Sarah Novak"),
        ("name", "David Raised", "no, D A V I D R E Y E S", "David Reyes"),
        ("name", "Sarah Wee Burr", "no, W E B E R", "Sarah Weber"),
    ],
)
def test_a_correction_changes_only_its_part(agent, slot, held, text, value):
    heard = agent(slot).language.parse(text, Listening((), ((slot, held),), yes_no=True), date.today())
    assert (heard.slots[slot].value if slot in heard.slots else None) == value


def test_a_part_is_corrected_at_the_read_back_and_after_a_bare_no(agent):
    call = Call(agent("name", "phone")).say("Sarah Miller", "201 555 0143", "no, it ends in 42")
    assert call.last.belief == {"name": "Sarah Miller", "phone": "2015550142"}
    assert call.say("no", "it starts with 212").last.belief["phone"] == "2125550142"


@pytest.mark.parametrize(
    ("slot", "text", "value"),
    [
        ("ref", "He has an Edward, Emma's in Mary, 4555", "EM4555"),
        ("ref", "Amazon Mary, L.I.S. in Lucy, six, zero, four, eight.", "ML6048"),
        ("ref", "Z has in Hebrew, X as in X-ray, 3969", "ZX3969"),
        ("ref", "Z for boy, N for Mike, one, one, three, one.", "BM1131"),
        ("ref", "C for Charlie, M for Nike, 4-6-0-1.", "CM4601"),
        ("ref", "L for Lima, a four apple, zero, two, three, four.", "LA0234"),
        ("ref", "K for kilo, for apple, six, four, nine, nine.", "KA6499"),
        ("ref", "J for Juliet before boy, 3537.", "JB3537"),
        ("ref", "K for kilo, B for seven one two", "KB4712"),
        ("name", "it's for Mary King", "Mary King"),
        ("name", "a table for Peter King for Friday", "Peter King"),
        ("surname", "Piers in Peter, I was in India, Kya's in King, E is in Edward.", "Pike"),
        ("name", "it was in Anna Berg's name", "Anna Berg"),
    ],
)
def test_a_letter_is_told_by_its_word(agent, slot, text, value):
    assert Call(agent(slot)).say(text).last.belief[slot].startswith(value)


def test_a_part_is_corrected_when_asked_what_to_change(agent):
    call = Call(agent("name", "phone")).say("Brian Miller", "201 555 0143", "no")
    assert call.question == "what_to_change"
    assert call.say("the number ends in 42").last.belief == {"name": "Brian Miller", "phone": "2015550142"}


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("it's Catherine with a K, Jones", "Katherine Jones"),
        ("Jon, J O N, Okonkwo", "Jon Okonkwo"),
        ("Leigh, L E I G H, Leigh", "Leigh"),
        ("Sarah Smith, S M Y T H, Smith", "Sarah Smyth"),
        ("Smyth, S M Y T H, obviously", "Smyth"),
    ],
)
def test_a_last_name_may_follow_the_spelling_of_the_first(agent, text, name):
    assert Call(agent("name")).say(text).last.belief == {"name": name}


@pytest.mark.parametrize("refusal", ["no", "no, Sarah Wibber", "no, Sarah Webber"])
def test_one_refused_name_is_followed_by_its_spelling(agent, refusal):
    call = speak(speak(Call(agent("name")), "Sarah Wibber"), refusal, 0.99)
    assert call.question == "spell_last name"
    assert "W, E, B, E, R" in speak(call, "W E B E R", 0.99).last.say
    assert call.say("yes", "yes").last.query == {"name": "Sarah Weber"}


def test_a_name_that_is_refused_at_the_read_back_is_spelled_too(agent):
    call = speak(Call(agent("name", "phone")), "Sarah Wibber", 0.99).say("201 555 0143")
    assert speak(call, "no, it's Sarah Wibber", 0.99).question == "spell_last name"


def test_the_name_as_it_was_said_outweighs_a_blurred_letter(agent):
    call = speak(Call(agent("surname")), "Smith, F M I T H", 0.4)
    assert call.last.belief == {"surname": "Smith"}
    assert Call(agent("surname")).say("Smith, F M I T H").last.belief == {"surname": "Fmith"}


def test_only_the_doubtful_letter_is_asked_about(agent):
    call = speak(Call(agent("surname")), "D A M E S", 0.6, (("Danes", 0.35),))
    assert call.last.say == "Is the third letter M as in Mary?"
    assert call.say("no").question == "confirm surname Danes"


def test_values_that_sound_the_same_are_told_apart_by_spelling(agent):
    call = speak(Call(agent("person")), "Stephen Hall", 0.49, (("Steven Hall", 0.49),))
    assert "S, T, E, P, H, E, N" in call.last.say
    assert call.say("no").last.belief == {"person": "Steven Hall"}


def test_a_refused_number_that_is_misheard_again_is_not_taken(agent):
    call = speak(Call(agent("phone")), "201 555 0143").say("no")
    assert speak(call, "201 555 0143", 0.99).question == "keypad phone"


def test_a_name_that_cannot_be_made_out_is_kept_as_unsure(agent):
    call = speak(Call(agent("name", "phone")), "Sarah Wibber").say("no")
    assert "spelling_help" in speak(call, "W E D E R").say("no").kinds
    assert "name_as_heard" in speak(call, "W E P E R").say("no").kinds
    assert "Sarah" not in call.say("201 555 0143").last.say
    assert call.say("yes").last.query["name"] == "Sarah Weper (spelling unsure)"
