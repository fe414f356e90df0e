"""An agent's TOML file."""

from typing import Annotated, Literal, Self, TypeAlias
from zoneinfo import ZoneInfo

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints, model_validator

from voice_agent.acts import SlotType
from voice_agent.agent.diary_spec import DiarySpec
from voice_agent.dialogue.desk import MAIN
from voice_agent.dialogue.hours import Hours
from voice_agent.generation.lexicon import flattened, wording_kinds
from voice_agent.slots.kinds import KINDS
from voice_agent.slots.money import CURRENCY_NAMES, currency_in

_COUNTRIES = {
    "Europe/London": "GB", "Europe/Belfast": "GB", "GB": "GB", "Europe/Dublin": "IE", "Australia": "AU",
    "Pacific/Auckland": "NZ",
}  # fmt: skip

NonBlank: TypeAlias = Annotated[str, StringConstraints(strip_whitespace=True, min_length=1)]
Identifier: TypeAlias = Annotated[str, StringConstraints(pattern=r"^\w+$")]
Texts: TypeAlias = Annotated[
    tuple[NonBlank, ...], BeforeValidator(lambda given: [given] if isinstance(given, str) else given)
]
"""One text, or a list of them."""
MOST_SLOTS = 20
DIARY = "diary"
"""In place of a hook, as the source of free times."""


def _misplaced(key: str) -> str:
    return f"{key} belongs at the top of the file, above the first [section]"


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, coerce_numbers_to_str=True)


class SlotSpec(Section):
    type: SlotType = "choice"
    column: NonBlank | None = None
    """The table's column. A choice with no `values` or `source` takes the one named like the slot."""
    separator: NonBlank = ";"
    """Between the values in one cell."""
    values: Texts = ()
    source: NonBlank | None = None
    """A hook that gives the values."""
    menu: NonBlank | None = None
    options: NonBlank | None = None
    """The tables of a slot of items."""
    fees: dict[str, Annotated[float, Field(ge=0, le=10_000)]] = {}
    """What some of its values add to an order's total."""
    synonyms: dict[str, Texts] = {}
    names: Texts = ()
    """What callers call the slot."""
    cues: Texts = ()
    """Words before a value that tell which slot it fills."""
    optional: bool = False
    secret: bool = False
    any: bool | None = None
    """Whether "any" is an answer. By default it is, unless the agent acts on the request."""
    length: int | None = Field(default=None, ge=1, le=24)
    differs_from: str | None = None
    after: str | None = None
    """An earlier date or time slot that it must follow."""
    pattern: Annotated[
        tuple[Annotated[str, StringConstraints(pattern=r"^[AX9]([AX9 ./-]{0,30}[AX9])?$")], ...],
        BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given]),
    ] = ()
    """The shape of a code, or several: A is a letter, 9 a digit, X either."""
    identifies: bool | None = None
    """Whether it picks out a private row. By default its name and its column decide."""
    only_if: dict[Identifier, Texts] = {}
    """It is needed only while these slots have one of these values."""
    past: bool | None = None
    """Whether a request's date or time may have passed. By default only a date of birth may."""

    @model_validator(mode="before")
    @classmethod
    def _own_keys(cls, data: object) -> object:
        """A line added at the end of the file lands in its last section."""
        for key in data if isinstance(data, dict) else ():
            if key in Spec.model_fields and key not in cls.model_fields:
                raise ValueError(_misplaced(key))
        return data


class Criterion(Section):
    scale: Texts = ()
    """The column's words from worst to best. Without it the column holds numbers."""
    lower_is_better: bool = False
    priority: Texts = ()
    """What callers call it when they say that it matters."""
    better: Texts = ()
    """How callers ask for a row that does better on it."""


class ResultsSpec(Section):
    name: NonBlank
    """The column that names a row."""
    mention: Texts = ()
    details: dict[str, Texts] = {}
    """Columns that callers can ask for, and how they ask."""
    criteria: dict[str, Criterion] = {}
    ask_all: bool = False
    """Ask for a slot even when the answer cannot change the rows."""
    transfer: NonBlank | None = None
    """Where to put the call through, with a column in braces: `sip:{extension}@pbx.example.org`."""

    @property
    def askable(self) -> dict[str, tuple[str, ...]]:
        """Beside details, what is mentioned can be asked for again, unless the rows are recommended."""
        again = self.mention if self.details and not self.criteria else ()
        return self.details | {column: () for column in again if column not in self.details}


class FixedAnswer(Section):
    when: Texts
    say: NonBlank
    offer: NonBlank | None = None
    """How it is offered, after "Would you like"."""


class Cannot(Section):
    """Something that callers ask for and the agent cannot take."""

    say: NonBlank
    when: Texts = ()
    cues: dict[Identifier, Texts] = {}
    """By slot: words after which a value is part of it, and so not the slot's."""
    until: Texts = ()
    """Words that end the reach of those cues."""
    followed_by: dict[Identifier, Texts] = {}
    """By slot: words before which a value is part of it."""
    second: Texts = ()
    """Slots of which a further value is part of it, unless it corrects the first."""


class Route(Section):
    to: NonBlank
    when: Texts = ()
    names: Texts = ()
    """What callers call the person or department. Unlike `when`, they count only word for word."""
    urgent: bool | None = None
    """It outranks everything, at any point in a call. By default only `emergency` does."""
    voicemail: bool = True
    """A recording that answers is a voicemail, so the caller is taken back. False for a queue or a menu."""
    offer: NonBlank | None = None
    """How it is offered, after "Would you like"."""


class TaskSpec(Section):
    when: Texts = ()
    slots: Texts = ()
    action: NonBlank | None = None
    """A hook that changes something, so the request is read back first."""
    lookup: NonBlank | None = None
    """A hook that changes nothing, and whose `say` is read to the caller."""
    offer: NonBlank | None = None
    """How it is offered, after "Would you like"."""


class Spec(Section):
    format: Literal[1] = 1
    name: Annotated[str, StringConstraints(pattern=r"^\w[\w .-]*$", max_length=64)]
    manager: Literal["form", "mail"] = "form"
    table: NonBlank | None = None
    join: dict[Identifier, Texts] = {}
    """Further columns, each made of some of the table's: a name, of a first name and a surname."""
    grammar: NonBlank | None = None
    lexicon: NonBlank | None = None
    ranker: NonBlank | None = None
    policy: NonBlank | None = None
    phrasings: NonBlank | None = None
    mailbox: NonBlank | None = None
    slots: dict[Identifier, SlotSpec] = Field({}, max_length=MOST_SLOTS)
    tasks: dict[Identifier, TaskSpec] = {}
    diary: DiarySpec | None = None
    results: ResultsSpec | None = None
    read_back: bool = False
    always_implicit: bool = False
    keypad: bool = True
    feedback: bool = False
    action: NonBlank | None = None
    """A hook that acts on the request, which is then always read back first."""
    messages: bool | NonBlank = False
    """Whether callers can leave a message, or the hook that is to get it."""
    message_sound: bool = False
    """A message is kept as it was spoken, and callers are told."""
    hook_seconds: float = Field(5, gt=0, le=30)
    hours: dict[str, str] = {}
    timezone: ZoneInfo | None = None
    answers: dict[Identifier, FixedAnswer] = {}
    cannot: dict[Identifier, Cannot] = {}
    transfer: dict[
        Identifier,
        Annotated[Route, BeforeValidator(lambda given: given if isinstance(given, dict) else {"to": given})],
    ] = {}
    commands: dict[Identifier, Texts] = {}
    """More ways to say a command."""
    wording: dict[str, Texts] = {}
    pronunciations: dict[NonBlank, NonBlank] = {}

    @property
    def acts(self) -> bool:
        """The request is an order, not a search."""
        noted = not self.results and any(not task.lookup for task in self.tasks.values())
        noted = noted or self.diary is not None or any(slot.menu for slot in self.slots.values())
        return self.read_back or noted or any(task.action for task in self.every_task.values())

    @property
    def every_task(self) -> dict[str, TaskSpec]:
        """Slots that no task uses make up one more, which ends in the top-level `action` or `results`."""
        used = {slot for task in self.tasks.values() for slot in task.slots}
        rest = tuple(slot for slot in self.slots if slot not in used)
        return ({MAIN: TaskSpec(slots=rest, action=self.action)} if rest else {}) | self.tasks

    @property
    def country(self) -> str:
        zone = str(self.timezone)
        return _COUNTRIES.get(zone) or _COUNTRIES.get(zone.partition("/")[0], "US")

    @property
    def currency(self) -> str:
        """The sign for prices that show none."""
        return CURRENCY_NAMES[currency_in(self.country)]

    @property
    def private(self) -> bool:
        """A caller can say a secret at any moment, so none of their words, keys or sound is kept."""
        return any(slot.secret for slot in self.slots.values())

    @property
    def keeps_sound(self) -> bool:
        return self.message_sound and not self.private

    def is_urgent(self, transfer: str) -> bool:
        stated = self.transfer[transfer].urgent
        return transfer == "emergency" if stated is None else stated

    def takes_any(self, slot: str) -> bool:
        stated = self.slots[slot].any
        looked_up = any(task.lookup and slot in task.slots for task in self.tasks.values())
        return not (self.acts or looked_up or self.slots[slot].secret) if stated is None else stated

    @model_validator(mode="before")
    @classmethod
    def _dotted_wording(cls, data: object) -> object:
        """TOML reads `request.town = "..."` as a table within a table."""
        if not (isinstance(data, dict) and isinstance(data.get("wording"), dict)):
            return data
        for key in data["wording"]:
            if key in cls.model_fields and key not in wording_kinds():
                raise ValueError(_misplaced(f"wording.{key}"))
        return data | {"wording": dict(flattened(data["wording"]))}

    @model_validator(mode="after")
    def _coherent(self) -> Self:
        try:
            Hours(self.hours)
        except ValueError as error:
            raise ValueError(f"hours: {error}") from None
        for name, limit in self.cannot.items():
            for key in "cues", "followed_by", "second":
                if strays := set(getattr(limit, key)) - self.slots.keys():
                    raise ValueError(f"cannot.{name}.{key}: there is no slot {min(strays)}")
        for name, slot in self.slots.items():
            earlier = list(self.slots)[: list(self.slots).index(name)]
            others = [("differs_from", slot.differs_from), ("after", slot.after)]
            for key, other in others + [("only_if", other) for other in slot.only_if]:
                if other not in (None, *earlier):
                    raise ValueError(f"slots.{name}.{key}: {other} is not an earlier slot")
            if slot.type == "items" and not slot.menu:
                raise ValueError(f"slots.{name}: needs a menu, the table of what can be ordered")
            if slot.type != "items" and (slot.menu or slot.options):
                raise ValueError(f'slots.{name}: has a menu or options, so it needs type = "items"')
            if slot.fees and not any(other.menu for other in self.slots.values()):
                raise ValueError(f"slots.{name}.fees: are added to an order, and there is no slot of items")
            if strays := slot.fees.keys() - set(slot.values):
                raise ValueError(f"slots.{name}.fees: {min(strays)} is not one of its values")
            if slot.menu and any(self.slots[other].menu for other in earlier):
                raise ValueError(f"slots.{name}: an agent has one slot of items; put all in one menu")
            if slot.after and not (KINDS[slot.type].ordered and self.slots[slot.after].type == slot.type):
                raise ValueError(f"slots.{name}.after: both slots must be dates, or both times")
        if not (self.slots or self.answers or self.transfer or self.tasks or self.diary):
            raise ValueError("slots: an agent needs at least one slot, answer, transfer or task")
        first = next(iter(self.slots.values()), None)
        if (
            self.manager == "form"
            and not (self.tasks or self.diary)
            and first
            and (first.optional or KINDS[first.type].free)
        ):
            raise ValueError("slots: the first slot opens the call, so it cannot be optional or free text")
        if self.messages and "message" in self.slots:
            raise ValueError("slots.message: that name is taken while messages are on")
        if self.messages is True and self.private:
            raise ValueError(
                "messages: an agent with a secret slot keeps no words, so name a hook to deliver them"
            )
        if self.results and not self.table:
            raise ValueError("results: there is no table to take them from")
        for name, route in self.transfer.items():
            if name != "operator" and not (route.when or route.names):
                raise ValueError(f"transfer.{name}: needs `when`, the phrases that ask for it")
        if not self.diary:  # It has slots and tasks to add first.
            self.check_tasks()
        return self

    def check_tasks(self) -> None:
        for name, task in self.tasks.items():
            if name == MAIN:
                raise ValueError(f"tasks.{MAIN}: that name is taken; name the task for what it does")
            if task.action and task.lookup:
                raise ValueError(f"tasks.{name}: has both an action and a lookup; make it two tasks")
            for slot in task.slots:
                if slot not in self.slots:
                    raise ValueError(f"tasks.{name}.slots: {slot} is not declared under slots")
                if lacking := self.slots[slot].only_if.keys() - task.slots[: task.slots.index(slot)]:
                    raise ValueError(f"tasks.{name}.slots: {min(lacking)} must come before {slot}")
        rest = self.every_task.get(MAIN)
        if self.tasks and rest and not (self.action or self.results or self.read_back):
            raise ValueError(f"slots.{rest.slots[0]}: no task lists it in its slots")
        if self.action and not rest:
            raise ValueError("action: no slot is left for it; move it into a task")
