"""`serve --improve`: has new calls reviewed, carries out what is decided, and tells the owner."""

import time
from email.message import EmailMessage
from email.utils import formatdate
from functools import partial

from sqlalchemy import ColumnElement, select

from voice_agent.agent.load import Agent
from voice_agent.errors import InputError
from voice_agent.evaluation.stored_calls import TELLING, stored_episodes
from voice_agent.evaluation.tabulating import gather
from voice_agent.learning.phrasings.training import train_phrasings
from voice_agent.learning.policy import improvement
from voice_agent.learning.policy.improvement import Faults, Step
from voice_agent.service.console.trainer import JobProgress, Trainer
from voice_agent.service.deployment import Deployment
from voice_agent.service.node import Node
from voice_agent.service.standings import in_use
from voice_agent.store.browsing import totals
from voice_agent.store.calls import Store
from voice_agent.store.journal import Entry, Journal, editing_journal, read_journal
from voice_agent.store.schema import calls

CALLS_TO_REVIEW = 30
LEASE_SECONDS = 3600
"""For one node to review the calls, before another may."""


def keep_improving(node: Node, trainer: Trainer, faults: Faults) -> None:
    """A chore of every node. Only one at a time gets the review, which runs as a training does."""
    store, agent = node.store, node.agent.name
    journal = read_journal(store, agent)
    owners_trial = len(node.deployment.arms) > 1 and not journal.candidate
    if not (trainer.busy or owners_trial) and _due(store, agent, journal):
        with editing_journal(store, agent) as latest:
            if claimed := latest == journal:
                latest.reviewed, latest.busy_until = time.time(), time.time() + LEASE_SECONDS
        if claimed:
            trainer.start("policy", partial(improve, faults=faults))
    if node.settings.mailer and not all(entry.mailed for entry in journal.entries):
        _mail(node)


def _due(store: Store, agent: str, journal: Journal) -> bool:
    return (
        journal.busy_until < time.time()
        and _calls_since(store, agent, journal.reviewed) >= CALLS_TO_REVIEW
        and bool(
            journal.candidate or _calls_since(store, agent, journal.decided) >= improvement.CALLS_TO_TRAIN
        )
    )


def _ended(agent: str, since: float = 0.0) -> list[ColumnElement[bool]]:
    return [calls.c.agent == agent, calls.c.time >= since, calls.c.reason.is_not(None), TELLING]


def _calls_since(store: Store, agent: str, since: float) -> int:
    return totals(store, _ended(agent, since)).calls


def improve(store: Store, agent: Agent, progress: JobProgress, *, faults: Faults) -> str:
    deployment = Deployment(store, agent)
    try:
        progress("reviewing the latest calls", None)
        if not (step := _take_step(store, deployment, faults)):
            return "The latest calls were reviewed, and more are needed."
        with editing_journal(store, agent.name) as journal:
            journal.candidate = (
                step.candidate.policy_name if step.candidate and step.action == "try" else None
            )
            journal.decided = time.time()
            # A step that changes nothing is not worth an email.
            journal.entries.insert(0, Entry(time=time.time(), words=step.words, mailed=step.action == "keep"))
        progress("learning how callers put things", None)
        if news := _learn_phrasings(store, deployment, faults):
            with editing_journal(store, agent.name) as journal:
                journal.entries.insert(0, Entry(time=time.time(), words=news))
        return step.words
    finally:
        with editing_journal(store, agent.name) as journal:
            journal.busy_until = 0.0


def _learn_phrasings(store: Store, deployment: Deployment, faults: Faults) -> str | None:
    """They need no trial, and hold for both arms of one."""
    deployment.follow()
    agent, before = deployment.taught, deployment.rollout
    try:
        learned = train_phrasings(store, agent).phrasings
    except InputError:  # It keeps no callers' words.
        return None
    if learned.digest == agent.phrasings.digest:
        return None
    broken = faults(agent.with_phrasings(learned)).keys() - faults(agent)
    if broken or deployment.rollouts.current() != before:
        return None
    deployment.swap(phrasings=deployment.save_phrasings(learned, "learned"))
    known = {wording.key for wording in agent.phrasings.wordings}
    new = {wording.key for wording in learned.wordings} - known
    return f"New ways that callers put things: {len(new):,}. The Teach page lists them." if new else None


def _take_step(store: Store, deployment: Deployment, faults: Faults) -> Step | None:
    deployment.follow()
    old, journal = in_use(deployment), read_journal(store, deployment.agent.name)
    others = {arm.agent.policy_name: arm.agent for arm in deployment.arms if arm.agent is not old}
    if journal.candidate and set(others) != {journal.candidate}:
        return Step("keep", f"The trial of {journal.candidate} was changed by hand, and is left at that.")
    if others and not journal.candidate:
        return None
    oldest = select(calls.c.time).where(*_ended(old.name)).order_by(calls.c.time.desc())
    with store.engine.connect() as connection:
        since = connection.scalar(oldest.offset(improvement.HISTORY - 1).limit(1)) or 0.0
    fresh = _calls_since(store, old.name, journal.decided)
    log = gather(stored_episodes(store, None, *_ended(old.name, since)), "the stored calls")
    own = old.with_policy(old.path.parent / old.spec.policy) if old.spec.policy else old
    step = improvement.review(log, fresh, own, old, others.get(journal.candidate or ""), faults)
    if not step or step.action == "keep":
        return step
    if deployment.rollouts.current() != deployment.rollout:  # The owner has acted meanwhile, and comes first.
        return None
    chosen = deployment.save_policy(step.candidate or old)
    trial = {deployment.save_policy(old): 1 - improvement.SHARE, chosen: improvement.SHARE}
    deployment.rollouts.publish(trial if step.action == "try" else {chosen: 1.0})
    return step


def _mail(node: Node) -> None:
    """Sent at most once: the Policies page says the same, should the mail server refuse it."""
    with editing_journal(node.store, node.agent.name) as journal:
        news = [entry for entry in reversed(journal.entries) if not entry.mailed]
        for entry in news:
            entry.mailed = True
    if news and node.settings.mailer:
        message = EmailMessage()
        message["Subject"] = f"{node.agent.name}: a change in how calls are handled"
        message["Date"], message["Auto-Submitted"] = formatdate(localtime=True), "auto-generated"
        link = f"To see it or undo it: {node.settings.url}/policies"
        message.set_content("\n\n".join([*(entry.words for entry in news), link]), cte="quoted-printable")
        node.settings.mailer.send(message)
