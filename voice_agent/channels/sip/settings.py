"""How the SIP channel is set up."""

import ssl
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

from voice_agent.channels.leg import SocketAddress, Subnet
from voice_agent.channels.sip.syntax import Uri
from voice_agent.errors import InputError


@dataclass(frozen=True)
class SipSettings:
    address: SocketAddress
    """For UDP and TCP."""
    networks: Sequence[Subnet]
    rtp_ports: range = range(10_000, 20_001)
    advertise: str | None = None
    """Our address as peers see it, if NAT makes that differ."""
    register: str | None = None
    auth_name: str | None = None
    password: str = field(default="", repr=False)
    proxy: str | None = None
    tls: SocketAddress | None = None
    certificate: Path | None = None
    """Ours, with its key, for calls that come to `tls`."""
    authority: Path | None = None
    """Whom to trust in place of the system's authorities."""
    require_srtp: bool = False
    refer: bool = False
    """Transfers are left to the peer, even if we could dial."""

    def __post_init__(self) -> None:
        account = _uri(self.register or "")
        if self.register and not (account and account.user and ":" not in account.user):
            raise InputError("--register: give sip:USER@HOST, and the password in VOICE_AGENT_SIP_PASSWORD")
        if self.proxy and not _uri(self.proxy):
            raise InputError("--sip-proxy: give sip:HOST[:PORT], with ;transport=tcp or tls if needed")
        if self.auth_name and not (self.auth_name.isprintable() and set(self.auth_name).isdisjoint('"\\')):
            raise InputError("--sip-auth-name: cannot hold quotes, backslashes or line breaks")
        if bool(self.tls) != bool(self.certificate):
            raise InputError("--sip-tls and --sip-cert: each needs the other")
        for name in ("register", "proxy"):
            # On the wire, sips: would demand TLS of every later hop too, which few PBXs can promise.
            if (uri := getattr(self, name) or "").lower().startswith("sips:"):
                object.__setattr__(self, name, f"sip:{uri[5:].partition(';')[0]};transport=tls")
        if self.authority:
            self.client_context()
        if self.certificate:
            self.server_context()

    @property
    def account(self) -> Uri | None:
        return Uri.parse(self.register) if self.register else None

    @property
    def login(self) -> str:
        return self.auth_name or (self.account.user if self.account else "")

    def client_context(self) -> ssl.SSLContext:
        try:
            return ssl.create_default_context(cafile=self.authority)
        except OSError as error:
            raise InputError(f"--sip-ca: {self.authority}: {_cause(error, 'a certificate')}") from None

    def server_context(self) -> ssl.SSLContext:
        assert self.certificate
        context = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        try:
            context.load_cert_chain(self.certificate, password="")
        except OSError as error:
            cause = _cause(error, "a certificate and its key, without a passphrase,")
            raise InputError(f"--sip-cert: {self.certificate}: {cause}") from None
        return context


def _uri(text: str) -> Uri | None:
    try:
        return Uri.parse(text)
    except ValueError:
        return None


def _cause(error: OSError, wanted: str) -> str:
    return f"does not hold {wanted} as PEM" if isinstance(error, ssl.SSLError) else str(error.strerror)
