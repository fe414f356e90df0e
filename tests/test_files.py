import pytest
from hypothesis import given
from hypothesis import strategies as st

from voice_agent.errors import InputError
from voice_agent.files import read_text, write_atomic

WORDS = st.sampled_from(
    ["café", "Müller", "St. Mary\N{RIGHT SINGLE QUOTATION MARK}s", "€5", "name", "Peña", "a,b"]
)


@given(st.lists(WORDS, min_size=1), st.sampled_from(["utf-8", "utf-8-sig", "utf-16", "cp1252"]))
def test_text_reads_the_same_in_every_usual_encoding(tmp_path_factory, words, encoding):
    path, text = tmp_path_factory.getbasetemp() / "saved.txt", "name\n" + "\n".join(words)
    path.write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert read_text(path) == text


def test_a_write_that_fails_half_way_leaves_the_old_file(tmp_path):
    def pieces():
        yield b"new"
        raise OSError(28, "No space left on device")

    write_atomic(tmp_path / "f", "old")
    with pytest.raises(InputError, match="No space"):
        write_atomic(tmp_path / "f", pieces())
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]
