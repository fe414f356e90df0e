"""The W3C SRGS 1.0 test suite. Each grammar's meta entries give inputs and the parses that they must have."""

import re

import pytest

from voice_agent.errors import InputError
from voice_agent.grammar.automaton import Automaton
from voice_agent.grammar.srgs import load_grammar, read_document
from voice_agent.grammar.words import split

EXCEPTIONS = {
    "lang-ruleref.gram in.1": "refers to grammars on a web site",
    "lang-ruleref.grxml in.1": "refers to grammars on a web site",
    "repeat-abnf-symbols.gram in.3": "its expected parse has a word that its input lacks",
}
PIECE = re.compile(
    r'\{!\{(?P<tag>.*?)\}!\}(?=[,\]])|"(?P<token>[^"]*)"|\$(?P<rule><[^>]*>|\w+)\[|(?P<end>\])', re.S
)


def expected_parse(text, words_of):
    """A flat list. A rule of another file is written as its address, so its name is left open."""
    flat = []
    for piece in PIECE.finditer(text):
        match piece.lastgroup:
            case "token":
                flat += words_of(piece["token"])
            case "tag":
                flat.append("{" + piece["tag"].strip() + "}")
            case "rule":
                flat.append("$" if piece["rule"].startswith("<") else "$" + piece["rule"])
            case "end":
                flat.append("]")
    return flat


def flatten(span, words):
    if not span.name:
        return ["{" + span.literal.strip() + "}"]
    flat, place = ["$" + span.name], span.start
    for part in span.parts:
        flat += [*words[place : part.start], *flatten(part, words)]
        place = part.end
    return [*flat, *words[place : span.end], "]"]


def parses(path, text, words_of):
    try:
        grammar = load_grammar(path)
    except InputError as error:
        assert ", line " in str(error)
        return []
    words = words_of(text)
    matches = [Automaton(grammar.rules[key], grammar.rules).match(words) for key in grammar.entries]
    return [flatten(spans[0], words) for spans in matches if spans]


def cases(path):
    try:
        document = read_document(path)
    except InputError:
        # The grammar is refused, so its expectations are read straight from its text.
        outputs = re.findall(r"""out\.\d+["'] +(?:is +|content=)["'](REJECT|.)""", path.read_text("latin-1"))
        return [(f"in.{n}", "", output, split) for n, output in enumerate(outputs, 1)]
    words_of = str.split if document.mode == "dtmf" else split
    inputs = {key: text for key, text in document.meta.items() if key.startswith("in.")}
    return [(key, text, document.meta[key.replace("in", "out")], words_of) for key, text in inputs.items()]


def passes(path, text, output, words_of):
    found = parses(path, text, words_of)
    if output == "REJECT":
        return not found
    wanted = expected_parse(output, words_of)
    if path.stem == "special-garbage":
        # The expected parse leaves out the words that $GARBAGE took.
        found = [[piece for piece in flat if piece in wanted] for flat in found]
    return any(
        len(flat) == len(wanted)
        and all(b == a or b == a[0] == "$" for a, b in zip(flat, wanted, strict=True))
        for flat in found
    )


@pytest.fixture(scope="module")
def results(data):
    paths = sorted((data / "srgs").glob("*.gr*"))
    return {f"{path.name} {key}": passes(path, *case) for path in paths for key, *case in cases(path)}


def test_every_case_passes_or_is_a_listed_exception(results):
    assert {name for name, passed in results.items() if not passed} == set(EXCEPTIONS)


def test_the_whole_suite_is_run(results):
    assert len(results) == 323
