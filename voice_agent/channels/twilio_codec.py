"""Twilio's Media Streams messages, its request signature, and the TwiML that steers a call."""

import base64
import hmac
import json
import re
from collections.abc import Iterable
from typing import Annotated, Literal, TypeAlias
from urllib.parse import urlsplit
from xml.sax.saxutils import escape, quoteattr

from pydantic import AliasPath, Base64Bytes, BaseModel, Field, TypeAdapter, ValidationError

from voice_agent.audio.convert import Samples, to_g711
from voice_agent.channels.leg import RING_SECONDS, PeerError

_NOT_XML = re.compile(r"[\x00-\x1f\ud800-\udfff\ufffe\uffff]")
"""No escape lets a document hold these."""


class Start(BaseModel):
    event: Literal["start"]
    stream: str = Field(validation_alias=AliasPath("start", "streamSid"), max_length=64)
    call: str = Field("", validation_alias=AliasPath("start", "callSid"), max_length=64)
    caller: str = Field("", validation_alias=AliasPath("start", "customParameters", "caller"))
    ticket: str = Field("", validation_alias=AliasPath("start", "customParameters", "ticket"))


class MediaMessage(BaseModel):
    event: Literal["media"]
    mu_law: Base64Bytes = Field(validation_alias=AliasPath("media", "payload"))
    track: str = Field("inbound", validation_alias=AliasPath("media", "track"))


class Key(BaseModel):
    event: Literal["dtmf"]
    key: str = Field(validation_alias=AliasPath("dtmf", "digit"))


class Signal(BaseModel):
    event: Literal["connected", "mark", "stop"]


StreamMessage: TypeAlias = Start | MediaMessage | Key | Signal
_MESSAGE: TypeAdapter[StreamMessage] = TypeAdapter(Annotated[StreamMessage, Field(discriminator="event")])


def decode(data: str | bytes) -> StreamMessage:
    try:
        return _MESSAGE.validate_json(data)
    except ValidationError as error:
        raise PeerError(f"not a Media Streams message ({error.errors()[0]['type']})") from None


def media(stream: str, samples: Samples) -> str:
    payload = base64.b64encode(to_g711(samples)).decode()
    return json.dumps({"event": "media", "streamSid": stream, "media": {"payload": payload}})


def mark(stream: str) -> str:
    return json.dumps({"event": "mark", "streamSid": stream, "mark": {"name": "end"}})


def clear(stream: str) -> str:
    return json.dumps({"event": "clear", "streamSid": stream})


def signature(token: str, url: str, form: Iterable[tuple[str, str]] = ()) -> str:
    text = url + "".join(name + value for name, value in sorted(set(form)))
    return base64.b64encode(hmac.digest(token.encode(), text.encode(), "sha1")).decode()


def signed(given: str, token: str, url: str, form: Iterable[tuple[str, str]] = ()) -> bool:
    """Twilio signs a URL with or without its port, and a WebSocket's with or without a final slash."""
    form, parts = list(form), urlsplit(url)
    host = parts.netloc.removesuffix(f":{parts.port}")
    usual = 443 if parts.scheme in ("https", "wss") else 80
    urls = [parts._replace(netloc=each).geturl() for each in (host, f"{host}:{parts.port or usual}")]
    return any(
        hmac.compare_digest(given.encode(), signature(token, each + end, form).encode())
        for each in urls
        for end in ("", "/")
    )


def twiml(verbs: str) -> str:
    return f'<?xml version="1.0" encoding="UTF-8"?><Response>{_NOT_XML.sub("", verbs)}</Response>'


def connect(stream_url: str, next_url: str, **parameters: str) -> str:
    """The `parameters` come back in the stream's start message."""
    nouns = "".join(
        f'<Parameter name="{name}" value={quoteattr(text)}/>' for name, text in parameters.items()
    )
    return twiml(
        f"<Connect><Stream url={quoteattr(stream_url)}>{nouns}</Stream></Connect>"
        f"<Redirect>{escape(next_url)}</Redirect>"
    )


def dial(target: str, next_url: str, answered_url: str) -> str:
    """Twilio plays the target what `answered_url` gives, and then joins the two."""
    noun = "Sip" if target.startswith("sip") else "Number"
    return twiml(
        f'<Dial action={quoteattr(next_url)} timeout="{RING_SECONDS}">'
        f"<{noun} url={quoteattr(answered_url)}>{escape(target.removeprefix('tel:'))}</{noun}></Dial>"
    )


def say(text: str) -> str:
    return f"<Say>{escape(text)}</Say>"


def screen(text: str, accepted_url: str) -> str:
    """Hangs up on a target that presses no key, as a voicemail does not."""
    gather = f'<Gather action={quoteattr(accepted_url)} numDigits="1" finishOnKey="" timeout="5">'
    return twiml(f"{gather}{say(text)}</Gather><Hangup/>")
