"""An agent: everything that its calls share."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from voice_agent.acts import REQUESTS, Errand, Outcome
from voice_agent.agent.desk import topic_wording
from voice_agent.agent.diary import with_diary, with_errands
from voice_agent.agent.form import form_kind
from voice_agent.agent.kind import Kind
from voice_agent.agent.language import build_language
from voice_agent.agent.slots import build_slots
from voice_agent.agent.spec import Spec
from voice_agent.agent.table import Table
from voice_agent.agent.taught import read_phrasings, with_answers
from voice_agent.dialogue.policy import Policy
from voice_agent.dialogue.stack import StackManager
from voice_agent.errors import InputError
from voice_agent.files import SHIPPED, read_json, read_toml
from voice_agent.generation.formats import for_the_ear
from voice_agent.generation.lexicon import load_lexicon
from voice_agent.generation.planner import Planner
from voice_agent.generation.ranker import Ranker, load_ranker
from voice_agent.generation.scales import scale_of
from voice_agent.understanding.language import Language
from voice_agent.understanding.phrasings import Phrasings

if TYPE_CHECKING:
    from voice_agent.connectors.diary.diary import Diary
    from voice_agent.connectors.outbox import Outbox
    from voice_agent.store.calls import Store

POOLED_RANKER = SHIPPED / "generators" / "pooled.json"


@dataclass(frozen=True, eq=False)
class Agent:
    """Never changed: a swap makes a new one, so a call keeps the agent that it began with."""

    path: Path
    spec: Spec
    values: Mapping[str, tuple[str, ...]]
    language: Language
    planner: Planner
    kind: Kind
    manager: StackManager
    policy: Policy
    policy_name: str
    ranker: Ranker
    ranker_name: str
    mailbox: str | None
    stamps: Mapping[Path, object]
    """The files that it was made from, as they were then."""
    phrasings: Phrasings
    store: "Store | None" = None
    rehearsing: bool = False

    @property
    def name(self) -> str:
        return self.spec.name

    @property
    def private(self) -> bool:
        return self.spec.private

    @cached_property
    def pronunciations(self) -> Mapping[str, str]:
        """Also under the words that the planner makes of each, as it does of `Henry VIII`."""
        own = self.spec.pronunciations
        return {for_the_ear(written): said for written, said in own.items()} | own

    @property
    def secrets(self) -> frozenset[str]:
        """The slots whose values are never kept. Beside a secret, free text could hold it too."""
        secret = frozenset(name for name, slot in self.spec.slots.items() if slot.secret)
        return secret and secret | {name for name, slot in self.language.slots.items() if slot.kind.free}

    @property
    def outbox(self) -> "Outbox | None":
        """None if requests are not stored."""
        if self.store is None or self.rehearsing:
            return None
        from voice_agent.connectors.outbox import Outbox

        return Outbox(
            self.store, self.name, self.secrets, self._deliver, self.kind.handles, self.kind.seconds
        )

    @property
    def diary(self) -> "Diary | None":
        return self.kind.diary.open(self.store) if self.kind.diary else None

    def perform(self, errand: Errand, flac: bytes | None = None) -> Outcome:
        """`flac` is a message as it was spoken."""
        diary = self.kind.diary
        if errand.name in REQUESTS and self.rehearsing and not (diary and diary.takes(errand)):
            return Outcome(True)
        if errand.name in REQUESTS and (outbox := self.outbox):
            return outbox.place(errand, flac)
        return self._deliver(errand)

    def _deliver(self, errand: Errand) -> Outcome:
        return self.kind.perform(errand, self.store)

    def check_serving(self) -> None:
        self.kind.check_serving()

    def rehearsal(self) -> "Agent":
        """For replays, simulations and checks: orders and messages seem to work, and go nowhere."""
        kind = with_errands(self.kind, self.kind.diary.rehearsal()) if self.kind.diary else self.kind
        return replace(self, rehearsing=True, kind=kind)

    def with_store(self, store: "Store") -> "Agent":
        """For real calls: their requests are kept there, and their errands can use it."""
        return replace(self, store=store)

    def with_policy(self, policy: Policy | Path | str, name: str = "policy") -> "Agent":
        policy, label, manager = _policy(self.spec, self.path.parent, self.kind, policy, name)
        return replace(self, policy=policy, policy_name=label, manager=manager)

    def with_ranker(self, ranker: Ranker | Path | str, name: str = "ranker") -> "Agent":
        ranker, label = _ranker(self.spec, self.path.parent, ranker, name)
        return replace(self, ranker=ranker, ranker_name=label)

    def with_phrasings(self, phrasings: Phrasings | Path | None) -> "Agent":
        """Made anew from its files. None stands for those that they name."""
        fresh = load_agent(
            self.path, policy=self.policy, ranker=self.ranker, mailbox=self.mailbox, phrasings=phrasings
        )
        return replace(fresh, policy_name=self.policy_name, ranker_name=self.ranker_name, store=self.store)

    def refreshed(self) -> "Agent":
        """This agent, or if one of its files changed, a new one with the same policy."""
        return self if _stamps(list(self.stamps)) == self.stamps else self.with_phrasings(None)


def load_agent(
    agent: str | Path = "njfun",
    *,
    policy: Policy | Path | str | None = None,
    ranker: Ranker | Path | str | None = None,
    space: str | None = None,
    mailbox: str | None = None,
    phrasings: Phrasings | Path | None = None,
) -> Agent:
    """`agent` is a shipped name, a TOML file or its folder. With `space`, the policy must be in it."""
    path = find_agent(agent)
    stamps = _stamps([path])
    spec = read_toml(path, Spec)
    folder = path.parent
    menus = (name for slot in spec.slots.values() for name in (slot.menu, slot.options))
    stamps |= _stamps([folder / name for name in (spec.table, spec.grammar, spec.lexicon, *menus) if name])
    stamps |= _stamps([folder / name for name in (spec.diary.sheets if spec.diary else ())])
    stamps |= _stamps([folder / spec.phrasings] if spec.phrasings else [])
    phrasings = read_phrasings(spec, folder, phrasings)
    spec, rota = with_diary(with_answers(spec, phrasings), path)
    table = Table(spec, folder)
    if spec.manager == "mail":
        from voice_agent.agent.mail import mail_kind

        kind = mail_kind(spec, folder, table, mailbox)
    elif mailbox:
        raise InputError(f"--mailbox is for the mail agent, not {spec.name}")
    else:
        kind = form_kind(spec, path, table, rota)

    chosen, policy_name, manager = _policy(spec, folder, kind, policy or _own_policy(spec, folder, kind))
    if space and chosen.space != space:
        if policy:
            raise InputError(f"{policy_name}: is a policy for the {chosen.space} space, not for {space}")
        chosen, policy_name, manager = _policy(spec, folder, kind, blank_policy(spec.name, space))
    ranker, ranker_name = _ranker(spec, folder, ranker or _own_ranker(spec, folder))
    language, planner = build_language(spec, path, table, phrasings), _planner(spec, path, table)
    return Agent(
        path, spec, table.values, language, planner, kind, manager,
        chosen, policy_name, ranker, ranker_name, mailbox, stamps, phrasings,
    )  # fmt: skip


def shipped_agents() -> list[str]:
    """Each is a file, or a folder with an agent.toml."""
    folders = (path.parent.name for path in (SHIPPED / "agents").glob("*/agent.toml"))
    return sorted([*folders, *(path.stem for path in (SHIPPED / "agents").glob("*.toml"))])


def find_agent(agent: str | Path) -> Path:
    if agent in shipped_agents():
        file = SHIPPED / "agents" / f"{agent}.toml"
        return file if file.exists() else SHIPPED / "agents" / agent / "agent.toml"
    path = Path(agent)
    if not path.exists():
        raise InputError(f"{agent}: no such agent, file or folder; shipped are {', '.join(shipped_agents())}")
    if not path.is_dir():
        return path
    files = [path / "agent.toml"] if (path / "agent.toml").is_file() else sorted(path.glob("*.toml"))
    if len(files) != 1:
        raise InputError(f"{path}: has no agent.toml; give the path of the agent's file")
    return files[0]


def blank_policy(agent: str, space: str) -> Policy:
    """With an empty table, every choice is the manager's safe default."""
    return Policy(format=1, agent=agent, space=space, q={})


def _own_policy(spec: Spec, folder: Path, kind: Kind) -> Policy | Path:
    return folder / spec.policy if spec.policy else blank_policy(spec.name, kind.spaces[0])


def _own_ranker(spec: Spec, folder: Path) -> Path:
    return folder / spec.ranker if spec.ranker else POOLED_RANKER


def _policy(
    spec: Spec, folder: Path, kind: Kind, policy: Policy | Path | str, name: str = "safe-defaults"
) -> tuple[Policy, str, StackManager]:
    where: object = name
    if not isinstance(policy, Policy):
        where = file = _beside(policy, folder / (spec.policy or "policy.json"))
        name, policy = file.stem, read_json(file, Policy)
    if policy.agent != spec.name:
        raise InputError(f"{where}: agent: the policy is for {policy.agent}, not for {spec.name}")
    if policy.space not in kind.spaces:
        raise InputError(f"{where}: space: {spec.name} has {' and '.join(kind.spaces)}, not {policy.space}")
    manager = kind.manager(policy)
    policy.check(manager, where)
    return policy, f"{name}@{policy.digest}", manager


def _ranker(
    spec: Spec, folder: Path, ranker: Ranker | Path | str, name: str = "ranker"
) -> tuple[Ranker, str]:
    if not isinstance(ranker, Ranker):
        file = _beside(ranker, _own_ranker(spec, folder))
        name, ranker = file.stem, load_ranker(file)
    return ranker, f"{name}@{ranker.digest}"


def _beside(given: Path | str, own: Path) -> Path:
    """A bare name such as `explore` means the file of that name beside the agent's own."""
    sibling = own.parent / f"{given}.json"
    return (
        sibling if isinstance(given, str) and sibling.is_file() and not Path(given).exists() else Path(given)
    )


def _planner(spec: Spec, path: Path, table: Table) -> Planner:
    wording = {f"answer.{name}": [answer.say] for name, answer in spec.answers.items()}
    wording |= dict(topic_wording(spec))
    wording |= {key: list(texts) for key, texts in spec.wording.items()}
    slots = build_slots(spec, table)
    types = {name: slot.type for name, slot in slots.items()}
    for name, slot in slots.items():
        if slot.kind.format != slot.type:
            wording.setdefault(f"usual.format.{name}", [slot.kind.format])
        if slot.kind.label != name.replace("_", " "):
            wording.setdefault(f"usual.name.{name}", [slot.kind.label])
        if slot.menu:
            counted = (item for item in slot.menu.items.values() if item.pieces)
            wording |= {f"usual.pieces.{item.name}": [item.pieces] for item in counted}
    rows = (table.results and table.results.rows) or [{}]
    columns = {name: {value for row in rows for value in row[name]} for name in rows[0]}
    lexicon = path.parent / spec.lexicon if spec.lexicon else None
    criteria = spec.results.criteria if spec.results else {}
    scales = {
        name: scale_of(c.scale, c.lower_is_better, columns.get(name, ())) for name, c in criteria.items()
    }
    try:
        return Planner(load_lexicon(lexicon, types, wording, {**columns, **table.values}, scales))
    except InputError as error:
        raise InputError(f"{path}: {error}") from None


def _stamps(paths: Sequence[Path]) -> dict[Path, object]:
    return {path: path.exists() and (path.stat().st_mtime_ns, path.stat().st_size) for path in paths}
