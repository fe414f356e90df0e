"""Who sent a message and what about, quickly enough to list thousands."""

import contextlib
import re
from datetime import UTC, datetime
from email.errors import HeaderParseError
from email.header import decode_header
from email.utils import parseaddr, parsedate_to_datetime
from functools import lru_cache

import charset_normalizer

from voice_agent.connectors.mail.speakable import label
from voice_agent.dialogue.tasks.mail.data import Message

HEAD_BYTES = 65_536
"""Headers that start later than this are not seen."""

UNKNOWN_SENDER = "an unknown sender"
NO_SUBJECT = "no subject"

_CHARSETS = {"iso-8859-1": "cp1252", "gb2312": "gb18030", "ks_c_5601-1987": "cp949", "shift_jis": "cp932"}
"""Mail that names one of these nearly always means its Windows superset."""
_CHARSETS |= {"punycode": "ascii", "idna": "ascii"}  # Not charsets, and very slow on long text.

_BLANK_LINE = re.compile(rb"\n\r?\n")
_FIELD = re.compile(
    rb"\n(from|subject|date|status|x-status|x-mozilla-status|x-gmail-labels|x-imap)[ \t]*:"
    rb"([^\n]*(?:\n[ \t][^\n]*)*)",
    re.IGNORECASE,
)
_ENCODED_WORDS = re.compile(r"(?:=\?[^?\s]+\?[bq]\?[^?]*\?=\s*(?==\?))*=\?[^?\s]+\?[bq]\?[^?]*\?=", re.I)
_NAME_AND_ADDRESS = re.compile(r'"?([^<>]*?)"?\s*<([^<>]*)>')
_ADDRESS = re.compile(r"[\w.+-]{1,64}@[\w.-]{1,64}")
_PREFIXES = re.compile(r"^(?:\s*(?:(?:re|fwd?|aw|wg|sv|tr)(?:\[\d+\])? ?:|\[[^\]]{0,40}\](?=\s*\S)))+", re.I)


def fields(raw: bytes) -> dict[str, str]:
    """The few headers that a listing needs, by lower-case name. The email package takes ten times as long."""
    head = _BLANK_LINE.split(b"\n" + raw.removeprefix(b"\xef\xbb\xbf"), maxsplit=1)[0]
    return {
        name.decode().lower(): " ".join(decode(value[:1000]).split())
        for name, value in reversed(_FIELD.findall(head))
    }


def listed(key: str, head: dict[str, str], unread: bool) -> Message:
    (sender, address), subject = _sender(head.get("from", "")), _subject(head.get("subject", ""))
    return Message(key, sender, subject, unread, _sent(head.get("date", "")), address)


def decode(data: bytes, charset: str | None = None) -> str:
    """Text in its declared charset or, where that is missing or wrong, in the likeliest one."""
    if charset is None and data.isascii():
        return data.decode()
    declared = _CHARSETS.get(charset or "", charset)
    # Other text is hardly ever valid UTF-8 by chance, and UTF-8 is often mislabelled.
    for encoding in filter(None, (declared, "utf-8") if data.isascii() else ("utf-8", declared)):
        with contextlib.suppress(LookupError, ValueError):
            text = data.decode(encoding, "replace")
            errors, beyond_ascii = text.count("\ufffd"), len(text) - len(text.encode("ascii", "ignore"))
            if errors <= beyond_ascii / 4:
                return text
    # A few accents among ASCII are too little to tell a charset by.
    western = sum(byte > 127 for byte in data[:4000]) < len(data[:4000]) / 3
    guess = None if western else charset_normalizer.from_bytes(data).best()
    return str(guess) if guess else data.decode("cp1252", "ignore")


def decode_words(text: str) -> str:
    """Undoes RFC 2047. A word that cannot be decoded is dropped, since it would be read out as noise."""

    def undo(match: re.Match[str]) -> str:
        try:
            return "".join(decode(data, charset) for data, charset in decode_header(match[0]))
        except (HeaderParseError, ValueError):
            return ""

    return _ENCODED_WORDS.sub(undo, text) if "=?" in text else text


@lru_cache(maxsize=4096)
def _sender(field: str) -> tuple[str, str]:
    """Their name and their address."""
    match = _NAME_AND_ADDRESS.match(field)
    name, address = match.groups() if match else parseaddr(field[:200]) if "@" in field else (field, "")
    name = re.sub(r"\(.*?\)|\\", "", decode_words(name))
    if surname_first := re.fullmatch(r"([\w'-]+), (?!Inc|Ltd|LLC|Jr)([\w'. -]+)", name.strip()):
        name = f"{surname_first[2]} {surname_first[1]}"
    if "@" in name or not label(name, 5):
        user, _, domain = (address or name).partition("@")
        machine = re.search(r"no.?reply|not.?reply|notif|^info$|^mailer", user, re.I)
        name = domain if machine and domain else re.sub(r"[._-]+", " ", user.partition("+")[0]).title()
    return label(name, 5) or UNKNOWN_SENDER, address if _ADDRESS.fullmatch(address) else ""


def _subject(field: str) -> str:
    """Without "Re:" and list tags, so that a thread has one subject."""
    return label(_PREFIXES.sub("", decode_words(field)), 12) or NO_SUBJECT


def _sent(field: str) -> datetime | None:
    try:
        sent = parsedate_to_datetime(field)
    except (ValueError, OverflowError, IndexError):
        return None
    return (sent if sent.tzinfo else sent.replace(tzinfo=UTC)) if 1970 < sent.year < 2200 else None
