"""What `[diary]` adds to an agent: slots, tasks, wording and errands that its owner need not write."""

import re
from collections.abc import Mapping
from dataclasses import replace
from itertools import cycle
from pathlib import Path
from typing import Any, TypeVar

from voice_agent.agent.diary_spec import DiarySpec, PersonSpec, ServiceSpec
from voice_agent.agent.kind import Kind
from voice_agent.agent.rota import build_rota, with_sheets
from voice_agent.agent.spec import DIARY, FixedAnswer, Section, SlotSpec, Spec, TaskSpec
from voice_agent.connectors.diary.errands import DiaryErrands
from voice_agent.connectors.diary.rota import CODE_DIGITS, Rota
from voice_agent.dialogue.desk import Desk
from voice_agent.dialogue.hours import Hours
from voice_agent.dialogue.tasks.diary.book import Book
from voice_agent.dialogue.tasks.diary.changes import Cancel, Check, MoveBooking
from voice_agent.dialogue.tasks.diary.when import EXAMPLES, PRICES, WITH_SERVICE
from voice_agent.errors import InputError
from voice_agent.generation.words import capitalized, indefinite, is_plural, listed
from voice_agent.tables import read_number

S = TypeVar("S", bound=Section)

MOST_NAMED = 10
WORDING = {
    "clause.service": ("for a {}",),
    "clause.staff": ("with {}",),
    "name.staff": ("person",),
    "name.code": ("booking code",),
    "format.dob": ("full date",),
    "request.service": ("What would you like to come in for?", "What is the appointment for?"),
    "request.date": ("What day would suit you?", "Which day would you like?"),
    "request.time": ("What time would suit you?", "What time would you like?"),
    "request.name": ("What name is it for?", "Could I have the full name, please?"),
    "request.dob": ("What's the date of birth, with the year?",),
    "request.phone": ("What's your phone number?",),
}


def with_diary(spec: Spec, path: Path) -> tuple[Spec, Rota | None]:
    """What the file itself says of these slots and tasks comes first."""
    if not (diary := spec.diary):
        return spec, None
    services, staff = with_sheets(diary, path.parent)
    try:
        rota = build_rota(diary, services, staff, Hours(spec.hours) if spec.hours else None, spec.timezone)
    except ValueError as error:
        raise InputError(f"{path}: diary: {error}") from None
    slots = _slots(diary, services, {name: staff.get(name, PersonSpec()) for name in rota.staff})
    for name, own in spec.slots.items():
        if name in slots and own.model_fields_set - {"names", "cues", "synonyms"}:
            raise InputError(f"{path}: slots.{name}: is the diary's, and takes only names, cues and synonyms")
    listed = {slot for task in spec.tasks.values() for slot in task.slots}
    spare = (
        [] if spec.action or spec.results else [name for name in spec.slots if name not in {*slots, *listed}]
    )
    who, when = ("phone", diary.proof), [name for name in ("staff", "date", "time") if name in slots]
    booking = [name for name in slots if name != "code"] + spare
    needs = {"book": booking, "check": who, "move": (*who, *when), "cancel": who}
    tasks = {
        name: TaskSpec(
            when=_examples(name, services), slots=tuple(needs[name]), offer=f"to {name} an appointment"
        )
        for name in needs
    }
    for name, task in spec.tasks.items():
        if name in tasks and (task.action or task.lookup or (task.slots and name != "book")):
            raise InputError(f"{path}: tasks.{name}: is the diary's, and takes only `when`")
    noun = {} if spec.tasks.keys() - tasks else {"noun": ("appointment",)}  # It is said in every task.
    added = {
        "slots": _merged(slots, spec.slots),
        "tasks": _merged(tasks, spec.tasks),
        "answers": _prices(services, spec.currency) | spec.answers,
        "wording": {key: said for key, said in WORDING.items() if key.partition(".")[2] in ("", *slots)}
        | noun
        | spec.wording,
        "messages": spec.messages if "messages" in spec.model_fields_set else not spec.private,
    }
    spec = spec.model_copy(update=added)
    try:
        spec.check_tasks()
    except ValueError as error:
        raise InputError(f"{path}: {error}") from None
    return spec, rota


def with_tasks(desk: Desk, rota: Rota) -> Desk:
    staff_for = {name: service.staff for name, service in rota.services.items()}
    minutes = {name: service.minutes for name, service in rota.services.items()}
    kinds = {"book": Book, "check": Check, "move": MoveBooking, "cancel": Cancel}
    tasks = {
        name: kind(name, desk.tasks[name].slots, staff_for, minutes, rota.days_ahead)
        for name, kind in kinds.items()
    }
    return replace(desk, tasks={**desk.tasks, **tasks})


def with_errands(kind: Kind, diary: DiaryErrands) -> Kind:
    return replace(
        kind,
        diary=diary,
        perform=lambda errand, store: (diary.perform if diary.takes(errand) else kind.perform)(errand, store),
        handles=lambda errand: diary.takes(errand) or kind.handles(errand),
        seconds=lambda errand: diary.seconds if diary.takes(errand) else kind.seconds(errand),
    )


def _examples(task: str, services: Mapping[str, ServiceSpec]) -> tuple[str, ...]:
    """Every task gets some in the owner's words, or naming a service would always sound like one of them."""
    named = [name for service, spec in services.items() for name in (service, *spec.also_called[:1])]
    frames = zip(cycle(WITH_SERVICE[task]), named[:MOST_NAMED], strict=False)
    return (*EXAMPLES[task], *(frame.format(name) for frame, name in frames))


def _slots(
    diary: DiarySpec, services: Mapping[str, ServiceSpec], staff: Mapping[str, PersonSpec]
) -> dict[str, SlotSpec]:
    def choice(things: Mapping[str, ServiceSpec | PersonSpec], **more: Any) -> SlotSpec:
        return SlotSpec(values=tuple(things), synonyms={n: t.also_called for n, t in things.items()}, **more)

    slots = {"service": choice(services, names=("service", "treatment"))}
    if "" not in staff:
        slots["staff"] = choice(staff, optional=True, any=True, names=("person",))
    slots |= {
        "date": SlotSpec(type="date", names=("day", "date")),
        "time": SlotSpec(type="time", source=DIARY),
        "name": SlotSpec(type="name"),
    }
    if diary.proof == "dob":
        slots["dob"] = SlotSpec(
            type="date", names=("date of birth", "birthday"), cues=("born", "date of birth")
        )
    slots["phone"] = SlotSpec(type="phone", names=("phone number", "number"))
    if diary.proof == "code":
        slots["code"] = SlotSpec(type="digits", length=CODE_DIGITS, names=("booking code", "code"))
    return slots


def _merged(given: Mapping[str, S], own: Mapping[str, S]) -> dict[str, S]:
    """The owner's lists go on from the diary's."""
    merged = {**given, **own}
    for name in given.keys() & own.keys():
        both = {
            key: _joined(getattr(given[name], key), getattr(own[name], key))
            for key in own[name].model_fields_set
        }
        merged[name] = given[name].model_copy(update=both)
    return merged


def _joined(given: Any, own: Any) -> Any:
    if isinstance(given, dict):
        return given | {key: _joined(given.get(key, ()), value) for key, value in own.items()}
    return tuple(dict.fromkeys(given + own)) if isinstance(given, tuple) else own


def _prices(services: Mapping[str, ServiceSpec], currency: str) -> dict[str, FixedAnswer]:
    priced = [f"{_one_is(name)} {_price(s.price, currency)}" for name, s in services.items() if s.price]
    if not priced:
        return {}
    when = (*PRICES, *(f"how much is a {name}" for name in list(services)[:MOST_NAMED]))
    say = f"{capitalized(listed(priced))}."
    return {"prices": FixedAnswer(when=when, offer="to hear our prices", say=say)}


def _one_is(service: str) -> str:
    return f"{service} are" if is_plural(service) else f"{indefinite(service)} is"


def _price(written: str, currency: str) -> str:
    """A number, however it is written, with its currency. Anything else, such as `from $50`, as it is."""
    sign = re.search("[$£€]", written)
    try:
        return f"{sign[0] if sign else currency}{read_number(written):.2f}".removesuffix(".00")
    except ValueError:
        return written
