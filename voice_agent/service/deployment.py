"""The agent that is being served, with the policies, ranker and phrasings of the store's rollout."""

import logging
import math
import random
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass

from pydantic import ValidationError

from voice_agent.agent.load import Agent
from voice_agent.dialogue.policy import Policy
from voice_agent.errors import InputError
from voice_agent.files import explain
from voice_agent.generation.ranker import Ranker
from voice_agent.store.calls import Store
from voice_agent.store.rollouts import Rollout, Rollouts, VersionKind
from voice_agent.store.unlearning import without_deleted
from voice_agent.understanding.phrasings import Phrasings

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Arm:
    agent: Agent
    share: float


class Deployment:
    """`pick` never waits. The other methods use the database, so the event loop runs them on a thread."""

    def __init__(self, store: Store, agent: Agent) -> None:
        self.agent = agent.with_store(store)
        """With its own policy and ranker, whatever has been swapped in."""
        self.taught = self.agent
        """The same, with the phrasings that are in use."""
        self._store = store
        self.rollouts = Rollouts(store, agent.name)
        self.rollout = Rollout()
        self.arms = [Arm(self.agent, 1.0)]
        self._lock, self._teaching = threading.Lock(), threading.Lock()

    def pick(self, rng: random.Random) -> Agent:
        arms = self.arms
        return rng.choices(arms, [arm.share for arm in arms])[0].agent

    def start(self, *, policy: bool, ranker: bool) -> None:
        """Takes up the last swap. The agent's own `policy` or `ranker`, if asked for, is itself a swap.

        That holds only for one that is new to the store: a node that restarts with its old options must
        not undo what has been promoted since.
        """
        agent, last = self.agent, self.rollouts.current()
        new_policy = policy and agent.policy_name not in self.rollouts.versions("policy")
        new_ranker = ranker and agent.ranker_name not in self.rollouts.versions("ranker")
        self.rollouts.publish(
            {self.save_policy(agent): 1.0} if new_policy and last.policies else None,
            self.save_ranker(agent) if new_ranker and last.ranker else None,
        )
        if policy:
            self.save_policy(agent)
        if ranker:
            self.save_ranker(agent)
        try:
            self.follow()
        except InputError as error:
            raise InputError(f"the last swap no longer fits: {error}; use `swap` or `rollback`") from None
        used = {name for arm in self.arms for name in (arm.agent.policy_name, arm.agent.ranker_name)}
        for asked, name in ((policy, agent.policy_name), (ranker, agent.ranker_name)):
            if asked and name not in used:
                logger.warning("%s is not used, because a swap replaced it; `swap` can bring it back", name)

    def follow(self) -> None:
        """Takes up a swap made elsewhere. If it cannot be used, raises and leaves the arms as they were."""
        with self._lock:
            if (rollout := self.rollouts.current()) != self.rollout:
                taught = self._taught(self.agent, rollout.phrasings)
                self.arms = self._arms(taught, rollout.policies, rollout.ranker)
                self.taught, self.rollout = taught, rollout
                logger.info("now serving", extra=self.summary())

    def reload(self) -> None:
        """Takes up changes to the agent's files. If they are faulty, raises and keeps the old agent."""
        with self._lock:
            if (fresh := self.agent.refreshed()) is self.agent:
                return
            if fresh.name != self.agent.name:
                raise InputError(
                    f"{fresh.path}: name: calls are stored under it, so a new one needs a restart"
                )
            fresh.check_serving()
            fresh.language.prepare()
            taught = self._taught(fresh, self.rollout.phrasings)
            self.arms = self._arms(taught, self.rollout.policies, self.rollout.ranker)
            self.agent, self.taught = fresh, taught
            logger.info("reloaded %s", fresh.path)

    def save_policy(self, agent: Agent) -> str:
        """Keeps the policy of `agent`, which has thus been checked, and gives the name to swap it in by."""
        self.rollouts.save("policy", agent.policy_name, agent.policy.model_dump_json())
        return agent.policy_name

    def save_ranker(self, agent: Agent) -> str:
        self.rollouts.save("ranker", agent.ranker_name, agent.ranker.model_dump_json())
        return agent.ranker_name

    def teach(self, change: Callable[[Agent], Phrasings], name: str = "taught") -> None:
        """New calls get the phrasings that `change` makes for the agent as it is now."""
        with self._teaching:
            self.follow()
            phrasings = without_deleted(self._store, change(self.taught))
            if phrasings.digest != self.taught.phrasings.digest:
                self.swap(phrasings=self.save_phrasings(phrasings, name))

    def save_phrasings(self, phrasings: Phrasings, name: str) -> str:
        phrasings = without_deleted(self._store, phrasings)
        self.rollouts.save("phrasings", version := f"{name}@{phrasings.digest}", phrasings.model_dump_json())
        return version

    def version(self, policy: str | None = None, ranker: str | None = None) -> Agent:
        """The agent with saved versions, or its own, by `name@digest`."""
        return self._version(self.agent, policy, ranker)

    def swap(
        self,
        weights: Mapping[str, float] | None = None,
        ranker: str | None = None,
        phrasings: str | None = None,
    ) -> None:
        """New calls get these saved policies, in proportion to their weights, and the rest as named."""
        shares = {}
        if weights:
            total = sum(weights.values())
            if not (0 < total < math.inf and min(weights.values()) >= 0):
                raise InputError("weights must be numbers from 0 up, and at least one must be above 0")
            shares = {name: weight / total for name, weight in weights.items() if weight}
        # Building the arms checks them. The agent's own versions are saved too, for nodes with other files.
        for arm in self._arms(self.agent, shares, ranker):
            self.save_policy(arm.agent)
            self.save_ranker(arm.agent)
        if phrasings:
            self._taught(self.agent, phrasings)
        self.rollouts.publish(shares, ranker, phrasings)
        self.follow()

    def roll_back(self) -> None:
        self.rollouts.roll_back(
            lambda old: self._arms(self._taught(self.agent, old.phrasings), old.policies, old.ranker)
        )
        self.follow()

    def summary(self) -> dict[str, object]:
        arms = self.arms
        policies = {arm.agent.policy_name: arm.share for arm in arms}
        return {"agent": self.agent.name, "policies": policies, "ranker": arms[0].agent.ranker_name}

    def _taught(self, agent: Agent, name: str | None) -> Agent:
        """With a saved version or its own phrasings, and ready for calls."""
        saved = Phrasings.model_validate_json(self._content("phrasings", name)) if name else agent.phrasings
        phrasings = without_deleted(self._store, saved)
        for known in (agent, self.taught) if agent is self.agent else (agent,):
            if known.phrasings.digest == phrasings.digest:
                return known
        taught = agent.with_phrasings(phrasings)
        taught.language.prepare()
        return taught

    def _arms(self, agent: Agent, shares: Mapping[str, float], ranker: str | None) -> list[Arm]:
        ranked = self._version(agent, None, ranker)
        shares = shares or {agent.policy_name: 1.0}
        return [Arm(self._version(ranked, name, None), share) for name, share in shares.items()]

    def _version(self, agent: Agent, policy: str | None, ranker: str | None) -> Agent:
        try:
            if policy and policy != agent.policy_name:
                table = Policy.model_validate_json(self._content("policy", policy))
                agent = agent.with_policy(table, policy.rpartition("@")[0])
            if ranker and ranker != agent.ranker_name:
                rules = Ranker.model_validate_json(self._content("ranker", ranker))
                agent = agent.with_ranker(rules, ranker.rpartition("@")[0])
        except ValidationError as error:
            raise InputError(f"{policy or ranker}: {explain(error)}") from None
        return agent

    def _content(self, kind: VersionKind, name: str) -> str:
        if (content := self.rollouts.content(kind, name)) is None:
            raise InputError(f"{name}: {self.agent.name} has no saved {kind} of that name")
        return content
