"""The options that set up a node, which `serve` and `doctor` share, and the file that can hold them."""

import difflib
import os
import secrets
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from voice_agent.cli.app import CallOptions, with_options
from voice_agent.errors import InputError

if TYPE_CHECKING:
    from voice_agent.service.settings import Settings

PATHS = ("agent", "policy", "ranker", "model", "voice_model", "mailbox", "sip_cert", "sip_ca")
"""These may name a file, which is looked for beside the settings."""


def read_settings(context: typer.Context, path: Path | None) -> None:
    """The file gives the defaults, so the command line and the environment come before it."""
    if path is None:
        return
    from voice_agent.files import read_toml

    known = {
        parameter.name: parameter for parameter in context.command.params if parameter.name != "settings"
    }
    defaults = {}
    for key, value in read_toml(path, dict[str, Any]).items():
        if (name := key.lstrip("-").replace("-", "_")) not in known:
            close = difflib.get_close_matches(name, [str(other) for other in known], 1)
            hint = f"did you mean {close[0]}?" if close else "secrets go in the environment"
            hint = "put its keys at the top of the file" if isinstance(value, dict) else hint
            raise InputError(f"{path}: {key}: is not an option of serve; {hint}")
        if isinstance(value, dict) or (isinstance(value, list) and not known[name].multiple):
            raise InputError(f"{path}: {key}: takes one value")
        if name == "data" and "://" not in str(value):
            value = path.parent / Path(str(value)).expanduser()
        elif name in PATHS and (path.parent / str(value)).exists():
            value = path.parent / str(value)
        values = [str(each) for each in (value if isinstance(value, list) else [value])]
        defaults[name] = values if known[name].multiple else values[0]
        try:
            known[name].process_value(context, defaults[name])
        except typer.BadParameter as error:
            raise InputError(f"{path}: {key}: {error.message}") from None
    context.default_map = defaults


def _option(text: str, metavar: str) -> typer.models.OptionInfo:
    return typer.Option(help=text, metavar=metavar)  # type: ignore[no-any-return]


def _settings(
    options: CallOptions,
    settings: Annotated[
        Path | None,
        typer.Option(
            help="A TOML file of these options.", metavar="FILE", is_eager=True, callback=read_settings
        ),
    ] = None,
    http: Annotated[str, _option("The console, the API and Twilio.", "HOST:PORT")] = "127.0.0.1:8000",
    sip: Annotated[str | None, _option("Take SIP calls, over UDP and TCP.", "HOST:PORT")] = None,
    audiosocket: Annotated[str | None, _option("Take calls from Asterisk.", "HOST:PORT")] = None,
    allow: Annotated[
        list[str] | None, _option("Who may call over SIP and AudioSocket. Default: loopback.", "NETWORK")
    ] = None,
    register: Annotated[
        str | None, _option("Register with a PBX, with VOICE_AGENT_SIP_PASSWORD.", "sip:USER@HOST")
    ] = None,
    sip_auth_name: Annotated[str | None, _option("For the password, if it is not USER.", "NAME")] = None,
    sip_proxy: Annotated[str | None, _option("An outbound proxy.", "sip:HOST[:PORT]")] = None,
    sip_tls: Annotated[str | None, _option("Take SIP calls over TLS too.", "HOST:PORT")] = None,
    sip_cert: Annotated[Path | None, _option("The certificate and key for --sip-tls.", "PEM")] = None,
    sip_ca: Annotated[
        Path | None, _option("Whom to trust for SIP. Default: as the system does.", "PEM")
    ] = None,
    require_srtp: Annotated[bool, typer.Option("--require-srtp", help="Refuse unencrypted audio.")] = False,
    refer: Annotated[bool, typer.Option("--refer", help="Leave transfers to the SIP peer.")] = False,
    advertise: Annotated[str | None, _option("The address that SIP peers see, behind NAT.", "IP")] = None,
    rtp_ports: Annotated[str, _option("For the audio of SIP calls.", "FIRST-LAST")] = "10000-20000",
    public_url: Annotated[
        str | None, _option("Where a proxy serves --http. With TWILIO_AUTH_TOKEN, Twilio can call.", "URL")
    ] = None,
    max_calls: Annotated[int, typer.Option(min=1, help="Further callers get a busy answer.")] = 100,
    max_call_seconds: Annotated[float, typer.Option(min=1, help="The longest call.")] = 1800,
    drain_seconds: Annotated[
        float, typer.Option(min=0, help="How long calls may go on after SIGTERM.")
    ] = 300,
    record: Annotated[bool, typer.Option("--record", help="Keep the audio, and tell callers so.")] = False,
    improve: Annotated[
        bool, typer.Option("--improve", help="Explore, train, try and promote policies, all by itself.")
    ] = False,
    retention_days: Annotated[float, typer.Option(min=0, help="When callers' words are erased.")] = 90,
    email: Annotated[
        list[str] | None, _option("Who is told of each new item in the inbox.", "ADDRESS")
    ] = None,
    email_from: Annotated[str | None, _option("Its sender. Default: the first --email.", "ADDRESS")] = None,
    smtp: Annotated[
        str | None,
        _option("The server that sends it, with VOICE_AGENT_SMTP_PASSWORD.", "smtp://USER@HOST:PORT"),
    ] = None,
) -> "Settings":
    from voice_agent.building.regressions import failed_scenarios
    from voice_agent.connectors.notices import PASSWORD, Mailer
    from voice_agent.learning.policy.improvement import EXPLORE
    from voice_agent.service.settings import Settings, parse_address, parse_networks, parse_ports

    given_token = os.environ.get("VOICE_AGENT_TOKEN")
    return Settings(
        token=given_token or secrets.token_urlsafe(24),
        token_is_new=not given_token,
        http=parse_address(http, "--http"),
        sip=parse_address(sip, "--sip") if sip else None,
        audiosocket=parse_address(audiosocket, "--audiosocket") if audiosocket else None,
        networks=parse_networks(allow or []),
        rtp_ports=parse_ports(rtp_ports),
        advertise=advertise,
        register=register,
        sip_password=os.environ.get("VOICE_AGENT_SIP_PASSWORD", ""),
        sip_auth_name=sip_auth_name,
        sip_proxy=sip_proxy,
        sip_tls=parse_address(sip_tls, "--sip-tls") if sip_tls else None,
        sip_cert=sip_cert,
        sip_ca=sip_ca,
        require_srtp=require_srtp,
        refer=refer,
        dialplan_token=os.environ.get("VOICE_AGENT_DIALPLAN_TOKEN", ""),
        public_url=public_url,
        twilio_token=os.environ.get("TWILIO_AUTH_TOKEN", ""),
        max_calls=max_calls,
        max_call_seconds=max_call_seconds,
        drain_seconds=drain_seconds,
        record=record,
        retention_days=retention_days,
        seed=options.seed,
        explore=(options.explore or EXPLORE) if improve else options.explore,
        improve=failed_scenarios if improve else None,
        mailer=Mailer.from_options(smtp, email or [], email_from, os.environ.get(PASSWORD, "")),
    )


with_node_options = with_options(CallOptions, _settings)
