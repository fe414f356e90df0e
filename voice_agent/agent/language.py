"""What an agent's callers can say, gathered from its file and table."""

from collections.abc import Iterable, Mapping
from dataclasses import replace
from itertools import permutations, product
from pathlib import Path

from voice_agent.acts import ANY
from voice_agent.agent.slots import build_slots
from voice_agent.agent.spec import ResultsSpec, Spec
from voice_agent.agent.table import Table, value_key
from voice_agent.agent.topics import build_topics
from voice_agent.dialogue.desk import MESSAGE
from voice_agent.dialogue.tasks.search.inquiry import (
    ADVICE,
    AND,
    SOMETHING_ELSE,
    aspect_phrases,
    degree_phrases,
)
from voice_agent.errors import InputError
from voice_agent.slots.slot import Slot
from voice_agent.understanding.commands import NAMED
from voice_agent.understanding.language import Language
from voice_agent.understanding.limits import Limit
from voice_agent.understanding.mail.language import MailLanguage
from voice_agent.understanding.orders import OrderingLanguage
from voice_agent.understanding.phrasings import Phrasings
from voice_agent.understanding.rules import BUILT_IN

PRIORITY = (
    "{} matters most", "{} matters", "{} is most important", "{} is the most important", "{} is important",
    "care about {}", "care about the {}", "care most about {}", "care most about the {}", "priority is {}",
    "best {}", "good {}", "great {}",
)  # fmt: skip
PRIORITIES = (
    "{} matter", "{} matter most", "{} are important", "{} are most important", "care about {}",
    "care most about {}", "priorities are {}",
)  # fmt: skip
REDO = ("change the {}", "wrong {}", "the {} is wrong", "a different {}")
CHANGE = ("{}", "the {}")
REMOVE = ("no {}", "without {}", "without the {}", "hold the {}", "remove the {}")
SOONEST = (
    "as soon as possible", "as soon as you can", "as early as possible", "asap", "soonest", "earliest",
    "first available", "next available",
)  # fmt: skip
OWN_NUMBER = ("this number", "this one", "this phone", "same number", "calling from", "calling on")
AMEND = ("cancel my", "cancel a", "cancel an", "reschedule", "rebook", "postpone", "move my")
ANOTHER = ("another", "another one", "a different", "other one", "other order", "second order", "one more")
MESSAGES = ("leave a message", "take a message", "leave word", "voicemail", "voice mail")


def build_language(spec: Spec, path: Path, table: Table, phrasings: Phrasings) -> Language:
    slots = build_slots(spec, table)
    for name, slot in spec.slots.items():
        # A table's rows come and go; a list's do not.
        if not (slot.source or table.path) and (
            strays := set(map(value_key, slot.synonyms)) - {ANY, *map(value_key, slot.values)}
        ):
            raise InputError(f'{path}: slots.{name}.synonyms: "{min(strays)}" is not one of its values')
    heard = [replace(slot, any=slot.any or slot.soonest) for slot in slots.values()]
    if spec.messages:
        heard.append(Slot(MESSAGE, "text", any=False, optional=True))
    always, in_context = _commands(spec, slots)
    commands = always | in_context
    if (results := table.results) and results.pickable:
        private = any(slot.secret or slot.identifies for slot in slots.values())
        if results.merits and not (private or results.targets):  # In a guide, any row can be named.
            commands[NAMED] = tuple(results.names)
            always |= {} if spec.tasks else {NAMED: commands[NAMED]}
        else:
            commands |= {f"row:{row}": (name,) for row, name in enumerate(results.names)}
    for name, phrases in spec.commands.items():
        if spec.manager == "form" and name not in (*BUILT_IN, *commands):
            raise InputError(f"{path}: commands.{name}: no such command; there are {', '.join(BUILT_IN)}")
        commands[name] = commands.get(name, ()) + phrases
    grammar = path.parent / spec.grammar if spec.grammar else None
    urgent = [
        f"transfer:{name}" for name, route in spec.transfer.items() if route.when and spec.is_urgent(name)
    ]
    language = MailLanguage if spec.manager == "mail" else OrderingLanguage if table.menu else Language
    limits = [Limit(**dict(each)) for each in spec.cannot.values()]
    topics, about_rows = build_topics(spec, slots), results.commands if results else ()
    keys = {name for name, slot in slots.items() if slot.identifies}
    lookups = tuple(
        f"task:{name}" for name, task in spec.every_task.items() if keys & set(task.slots) and not task.action
    )
    people = {f"transfer:{name}": route.names for name, route in spec.transfer.items() if route.names}
    return language(
        heard, commands, set(always), grammar, topics, urgent, phrasings, limits, about_rows, lookups, people
    )


def _commands(
    spec: Spec, slots: Mapping[str, Slot]
) -> tuple[dict[str, tuple[str, ...]], dict[str, tuple[str, ...]]]:
    """The phrases of the commands that work at any time, and of those that a manager switches on."""
    always: dict[str, tuple[str, ...]] = {MESSAGE: MESSAGES} if spec.messages else {}
    if spec.action or any(slot.identifies for slot in spec.slots.values() if spec.results):
        always["amend"] = AMEND
    in_context: dict[str, tuple[str, ...]] = {}
    if any(slot.source for slot in spec.slots.values()):
        always["soonest"] = SOONEST
        in_context |= {"later": ("later",), "earlier": ("earlier", "sooner")}
    if any(slot.own_number for slot in slots.values()):
        in_context["own_number"] = OWN_NUMBER
    if spec.manager == "form":
        for name, slot in slots.items():
            always[f"redo:{name}"] = _phrases(REDO, slot.names)
            in_context[f"change:{name}"] = _phrases(CHANGE, slot.names)
            if slot.optional:
                in_context[f"remove:{name}"] = _phrases(REMOVE, slot.names)
    if spec.results:
        if any(slot.identifies for slot in slots.values()):
            in_context["more"] = ANOTHER
        in_context |= {
            f"detail:{name}": asked or (_words(name),) for name, asked in spec.results.askable.items()
        }
        if spec.results.criteria:
            in_context |= _advice(spec.results, slots, in_context.get("more", ()))
            always |= _priorities(spec.results)
    return always, in_context


def _priorities(results: ResultsSpec) -> dict[str, tuple[str, ...]]:
    called = {name: criterion.priority or [_words(name)] for name, criterion in results.criteria.items()}
    commands = {f"priority:{name}": _phrases(PRIORITY, names) for name, names in called.items()}
    for first, second in permutations(called, 2):
        both = map(" and ".join, product(called[first], called[second]))
        commands[f"priority:{first}{AND}{second}"] = _phrases(PRIORITIES, both)
    return commands


def _advice(
    results: ResultsSpec, slots: Mapping[str, Slot], more: tuple[str, ...]
) -> dict[str, tuple[str, ...]]:
    """Where two columns go by one name, a detail has it first, then a criterion, then a slot."""
    commands = {**ADVICE, "more": more + SOMETHING_ELSE}
    called = {name: [*each.priority, _words(name)] for name, each in results.criteria.items()}
    for name, criterion in results.criteria.items():
        degrees = degree_phrases(criterion.priority or [_words(name)], criterion.better)
        commands |= {f"{degree}:{name}": phrases for degree, phrases in degrees.items() if phrases}
    for name in (*results.mention, *slots):
        called.setdefault(name, list(slots[name].names) if name in slots else [_words(name)])
    labels = {label for slot in slots.values() for label in slot.names}
    taken = {phrase for name, phrases in results.details.items() for phrase in phrases or [_words(name)]}
    for name, names in called.items():
        own = [phrase for phrase in aspect_phrases(list(dict.fromkeys(names)), labels) if phrase not in taken]
        taken.update(own)
        if own:
            commands[f"aspect:{name}"] = tuple(own)
    return commands


def _words(name: str) -> str:
    return name.replace("_", " ")


def _phrases(frames: Iterable[str], names: Iterable[str]) -> tuple[str, ...]:
    return tuple(frame.format(name) for name in names for frame in frames)
