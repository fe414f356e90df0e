"""The command groups, and the options that several commands share."""

import functools
import inspect
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Any, TypeAlias

import typer

if TYPE_CHECKING:
    from voice_agent.agent.load import Agent
    from voice_agent.hearing.recognizer import Recognizer

Command: TypeAlias = Callable[..., None]


def group(description: str) -> typer.Typer:
    # Plain help, because drawing it with rich takes longer than all the rest of --help.
    return typer.Typer(
        help=description,
        no_args_is_help=True,
        add_completion=False,
        rich_markup_mode=None,
        pretty_exceptions_enable=False,
    )


app = group("A private phone agent that runs on one CPU and learns from its own calls.")
train = group("Train a policy, a ranker, phrasings or confidence.")
app.add_typer(train, name="train")


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"voice-agent {version('voice-agent')}")
        raise typer.Exit


@app.callback()
def _top(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    pass


AgentOption = Annotated[str, typer.Option("--agent", help="A shipped agent, or an agent's file or folder.")]
DataOption = Annotated[
    str | None,
    typer.Option(
        "--data", envvar="VOICE_AGENT_DATA", help="Where calls are stored: a folder or a PostgreSQL URL."
    ),
]
JsonOption = Annotated[bool, typer.Option("--json", help="Print JSON Lines and nothing else.")]


class RecognizerName(StrEnum):
    whisper = "whisper"
    vosk = "vosk"


class VoiceName(StrEnum):
    piper = "piper"
    pyttsx3 = "pyttsx3"


@dataclass(frozen=True)
class CallOptions:
    """What every command that holds a call takes."""

    agent: AgentOption = "njfun"
    policy: Annotated[str | None, typer.Option(help="A policy file, or the name of a shipped one.")] = None
    ranker: Annotated[str | None, typer.Option(help="A ranker file, or the name of a shipped one.")] = None
    recognizer: Annotated[RecognizerName, typer.Option(help="The recognizer.")] = RecognizerName.whisper
    model: Annotated[str | None, typer.Option(help="The recognizer's model: a name or a folder.")] = None
    voice: Annotated[VoiceName, typer.Option(help="The synthesizer.")] = VoiceName.piper
    voice_model: Annotated[str | None, typer.Option(help="A Piper voice: a name or a file.")] = None
    seed: Annotated[int | None, typer.Option(min=0, help="Makes the random choices repeatable.")] = None
    explore: Annotated[float, typer.Option(min=0, max=1, help="The share of choices made at random.")] = 0.0
    data: DataOption = None
    mailbox: Annotated[str | None, typer.Option(help="The mail agent's mailbox: a path or a URL.")] = None

    @property
    def models(self) -> tuple[str, str | None, str, str | None]:
        return self.recognizer.value, self.model, self.voice.value, self.voice_model

    def load_agent(self, space: str | None = None) -> "Agent":
        from voice_agent.agent.load import load_agent

        return load_agent(
            self.agent, policy=self.policy, ranker=self.ranker, space=space, mailbox=self.mailbox
        )

    def load_recognizer(self, agent: "Agent | None" = None) -> "Recognizer":
        from voice_agent.hearing.recognizer import load_recognizer

        return load_recognizer(self.recognizer.value, self.model, agent.language if agent else None)


def with_options(*makers: Callable[..., object]) -> Callable[[Command], Command]:
    """Gives a command the options of each maker, and what they make as its first arguments.

    A maker's own first arguments are what those before it made.
    """

    def parameters(function: Callable[..., object], start: int) -> list[inspect.Parameter]:
        listed = list(inspect.signature(function).parameters.values())[start:]
        return [parameter.replace(kind=parameter.KEYWORD_ONLY) for parameter in listed]

    def decorate(command: Command) -> Command:
        shared = [parameters(make, place) for place, make in enumerate(makers)]
        every = [*parameters(command, len(makers)), *chain(*reversed(shared))]

        @functools.wraps(command)
        def run(**given: Any) -> None:
            made: list[object] = []
            for make, its_own in zip(makers, shared, strict=True):
                made.append(make(*made, **{p.name: given.pop(p.name) for p in its_own}))
            command(*made, **given)

        run.__signature__ = inspect.Signature(every)  # type: ignore[attr-defined]
        run.__annotations__ = {p.name: p.annotation for p in every}
        return run

    return decorate


with_call_options = with_options(CallOptions)
