"""A complete agent, in one folder, from the owner's spreadsheets."""

import re
import shutil
import tempfile
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from voice_agent.agent.load import POOLED_RANKER, Agent, blank_policy, load_agent
from voice_agent.building.draft import Draft
from voice_agent.building.parts.answers import add_answers
from voice_agent.building.parts.diary import add_diary, add_hours
from voice_agent.building.parts.directory import add_directory
from voice_agent.building.parts.menu import add_menu
from voice_agent.building.parts.status import add_status
from voice_agent.building.parts.table import add_table
from voice_agent.building.samples import sample_scenarios
from voice_agent.building.sheets import SHAPES, read_sources
from voice_agent.errors import InputError
from voice_agent.files import write_atomic
from voice_agent.learning.policy.practice import train_by_simulation
from voice_agent.learning.policy.training import write_policy


class Wishes(NamedTuple):
    """What the owner gave on the command line."""

    sheets: Sequence[Path]
    kinds: Sequence[str] = ()
    """One for each file, or none."""
    slots: Sequence[str] = ()
    """With these, the first file is a table to search or to take values from."""
    transfer: str | None = None
    hours: str | None = None
    timezone: str | None = None
    operator: str | None = None


def draft_agent(folder: Path, wishes: Wishes) -> Draft:
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder}: is there already; name a new or empty folder")
    name = re.sub(r"\W+", "-", folder.resolve().name).strip("-")[:64] or "agent"
    draft = Draft({"name": name, "format": 1, "ranker": "ranker.json", "policy": "policy.json"})
    draft.add({"timezone": wishes.timezone} if wishes.timezone else {})
    draft.add({"wording": {"greet": f"Hello, this is the {re.sub('[-_]', ' ', name)} line."}})
    if wishes.slots:
        add_table(draft, wishes.sheets[0], wishes.slots, wishes.transfer)
    sources, passed = read_sources(wishes.sheets[1:] if wishes.slots else wishes.sheets, wishes.kinds)
    of = {kind: [source for source in sources if source.kind == kind] for kind in SHAPES}
    add_hours(draft, of["hours"], wishes.hours)
    if wishes.transfer and not wishes.slots:
        add_directory(draft, of["staff"], wishes.transfer)
    if of["services"] or (of["staff"] and "transfer" not in draft.spec):
        add_diary(draft, of["services"], of["staff"])
    if of["menu"] or of["options"]:
        add_menu(draft, of["menu"], of["options"])
    if of["orders"]:
        add_status(draft, of["orders"])
    if of["answers"]:
        add_answers(draft, of["answers"])
    if draft.spec.keys().isdisjoint(("slots", "diary", "answers", "transfer")):
        raise InputError(
            f"{wishes.sheets[0]}: gives the agent nothing to do; add a sheet of questions and answers"
        )
    if "message" not in draft.spec.get("slots", ()):
        draft.add({"messages": True, "message_sound": True})
    draft.add({"transfer": {"operator": wishes.operator}} if wishes.operator else {})
    draft.notes += [f"Left out {place}: its columns are of no kind that is known." for place in passed]
    return draft


def write_agent(folder: Path, draft: Draft, seed: int = 0) -> Agent:
    """A failure leaves no folder behind."""
    try:
        folder.parent.mkdir(parents=True, exist_ok=True)
        with tempfile.TemporaryDirectory(dir=folder.parent) as scratch:
            _write(Path(scratch), draft, seed)
            folder.mkdir(exist_ok=True)
            for file in Path(scratch).iterdir():
                shutil.move(file, folder)  # Unlike a copy, a private file is never readable on the way.
    except InputError as error:  # The copies are gone, so name what they were made from.
        message = str(error)
        for name, copy in draft.copies.items():
            message = copy.traced(message, Path(scratch, name))
        raise InputError(message.replace(scratch, str(folder))) from None
    except OSError as error:
        raise InputError(f"{folder}: cannot be written: {error.strerror}") from None
    return load_agent(folder)


def _write(folder: Path, draft: Draft, seed: int) -> None:
    draft.write(folder)
    shutil.copy(POOLED_RANKER, folder / "ranker.json")
    write_policy(folder / "policy.json", blank_policy(draft.spec["name"], "full"))
    agent = load_agent(folder)
    if "grammar" in draft.spec:  # A table with --slots. The other kinds start from the safe defaults.
        agent = agent.with_policy(train_by_simulation(agent, seed))
        write_policy(folder / "policy.json", agent.policy)
    write_atomic(folder / "scenarios.toml", sample_scenarios(agent))
