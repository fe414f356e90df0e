"""Builds an agent's desk, with its tasks, from its file and table."""

import re
from collections.abc import Iterator, Mapping
from functools import partial
from pathlib import Path

from voice_agent.acts import Act
from voice_agent.agent.spec import Spec, TaskSpec
from voice_agent.agent.table import Table
from voice_agent.dialogue.desk import MAIN, Desk
from voice_agent.dialogue.hours import Hours
from voice_agent.dialogue.tasks.form import Form
from voice_agent.dialogue.tasks.message import TakeMessage
from voice_agent.dialogue.tasks.order import Order
from voice_agent.dialogue.tasks.request import Lookup, Request
from voice_agent.dialogue.tasks.search.task import TableSearch
from voice_agent.errors import InputError
from voice_agent.generation.offers import offer_of_noun, offer_of_question, offer_of_wish
from voice_agent.slots.slot import Slot
from voice_agent.understanding.matcher import is_keyword

_ASIDE = re.compile(r"^(?:i|we|my|what|when|where|who|why|how|is|are|do|does|can|could)\b", re.I)
SHORT_WORDS = 3


def build_desk(spec: Spec, path: Path, table: Table, slots: Mapping[str, Slot]) -> Desk:
    for name, slot in spec.slots.items():
        if slot.type == "choice" and not (table.values[name] or slot.source):
            raise InputError(f"{path}: slots.{name}: has no values; list them, or fill its column in a table")
    return Desk(
        slots=slots,
        tasks={name: _task(name, task, spec, table, slots) for name, task in spec.every_task.items()},
        take_message=partial(TakeMessage, notice=_before_message(spec)),
        answers=tuple(spec.answers),
        targets={name: route.to for name, route in spec.transfer.items()},
        queues=frozenset(name for name, route in spec.transfer.items() if not route.voicemail),
        sparse=frozenset(
            f"answer:{name}" for name, answer in spec.answers.items() if _is_sparse(answer.when)
        ),
        hours=Hours(spec.hours) if spec.hours else None,
        messages=bool(spec.messages),
        feedback=spec.feedback,
        keypad=spec.keypad,
        always_implicit=spec.always_implicit,
    )


def _is_sparse(examples: tuple[str, ...]) -> bool:
    return len(examples) == 1 and not is_keyword(examples[0])


def _before_message(spec: Spec) -> tuple[Act, ...]:
    if spec.private:  # Its words are not kept, so one that its hook does not take is gone.
        return (Act("await_receipt"),)
    return (Act("voice_kept"),) if spec.keeps_sound else ()


def _task(name: str, task: TaskSpec, spec: Spec, table: Table, slots: Mapping[str, Slot]) -> Form:
    """What it ends in decides its kind: a hook, the table, or a note for the owner."""
    own = {slot: slots[slot] for slot in task.slots}
    read_back = spec.read_back if name == MAIN else False
    if task.lookup:
        return Lookup(name, own)
    if any(slot.menu for slot in own.values()):
        return Order(name, own, hooked=task.action is not None)
    searches = table.results and (name == MAIN or not own.keys().isdisjoint(table.results.searched))
    if table.results and searches and not task.action:
        return TableSearch(name, own, table.results, read_back=read_back)
    return Request(name, own, read_back=read_back or name != MAIN, hooked=task.action is not None)


def topic_wording(spec: Spec) -> Iterator[tuple[str, list[str]]]:
    """How each topic is offered, after "Would you like"."""
    for name, answer in spec.answers.items():
        yield (
            f"value.topic.answer:{name}",
            [
                answer.offer
                or offer_of_question(answer.when[0])
                or f"to hear about {_subject(name, answer.when)}"
            ],
        )
    if spec.hours and "hours" not in spec.answers:
        yield "value.topic.answer:hours", ["to hear our opening hours"]
    for name, route in spec.transfer.items():
        yield f"value.topic.transfer:{name}", [route.offer or f"to be put through to {_words(name)}"]
    for name, task in spec.every_task.items():
        yield f"value.topic.task:{name}", [task.offer or _purpose(name, task, spec)]


def _subject(name: str, examples: tuple[str, ...]) -> str:
    """The owner's first keyword, which says more than a name such as `bulky`."""
    keyword = examples[0]
    return keyword if len(keyword.split()) <= SHORT_WORDS and not _ASIDE.match(keyword) else _words(name)


def _purpose(name: str, task: TaskSpec, spec: Spec) -> str:
    if wish := next(filter(None, map(offer_of_wish, task.when)), ""):
        return wish
    if name == MAIN:
        return offer_of_noun(spec.wording.get("noun", ("request",))[0])
    return (
        f"to ask about {_words(name)}" if task.lookup else f"help with {_subject(name, task.when or (name,))}"
    )


def _words(name: str) -> str:
    return name.replace("_", " ")
