"""Any agent's simulated calls as a Gymnasium environment. It needs the extra `gym`."""

import threading
from pathlib import Path
from queue import SimpleQueue
from random import Random
from typing import Any, TypeAlias

import gymnasium
import numpy as np
from numpy.typing import ArrayLike

from voice_agent.agent.load import load_agent
from voice_agent.dialogue.policy import Policy
from voice_agent.errors import InputError
from voice_agent.evaluation.rewards import reward_named
from voice_agent.evaluation.tabulating import gather
from voice_agent.learning.policy.practice import REWARD
from voice_agent.learning.policy.training import write_policy
from voice_agent.simulation.conditions import conditions_named
from voice_agent.simulation.episodes import Episode
from voice_agent.simulation.simulator import Simulator

PendingChoice: TypeAlias = tuple[str, tuple[str, ...]]

TIE_BREAK = 1e-9
MOST_WITHOUT_CHOICE = 1000


class DialogueEnv(gymnasium.Env[int, int]):
    """An episode is a call, a step is a choice, and the reward comes at the end.

    An observation is a place in `states`, or one past them once the call is over. An action is a place in
    `actions`. `info["action_mask"]` marks those on offer; any other stands for the safe default.
    """

    def __init__(
        self,
        agent: str | Path = "njfun",
        space: str | None = None,
        conditions: str = "mixed",
        reward: str = REWARD,
    ) -> None:
        self.agent, self._reward = load_agent(agent, space=space), reward
        self._simulator = Simulator(self.agent, conditions_named(conditions))
        self._choices = self.agent.manager.choice_states()
        self.states = list(self._choices)
        self.actions = list(dict.fromkeys(action for row in self._choices.values() for action in row))
        self.observation_space = gymnasium.spaces.Discrete(len(self.states) + 1)  # type: ignore[assignment]
        self.action_space = gymnasium.spaces.Discrete(len(self.actions))  # type: ignore[assignment]
        self._places = {state: place for place, state in enumerate(self.states)}
        self._call: _Call | None = None

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[int, dict[str, Any]]:
        """Passes over calls that end before any choice is made."""
        super().reset(seed=seed)
        self.close()
        for _ in range(MOST_WITHOUT_CHOICE):
            self._call = _Call(self._simulator, Random(int(self.np_random.integers(2**63))))
            if isinstance(self._call.now, tuple):
                return self._observe(self._call.now)
        raise InputError(f"{self.agent.name}: its calls hold no choice for a policy to make")

    def step(self, action: int) -> tuple[int, float, bool, bool, dict[str, Any]]:
        if not (self._call and isinstance(self._call.now, tuple)):
            raise gymnasium.error.ResetNeeded("no call is under way")
        wanted, offered = self.actions[action], self._call.now[1]
        now = self._call.take(wanted if wanted in offered else offered[0])
        if isinstance(now, tuple):
            observation, info = self._observe(now)
            return observation, 0.0, False, False, info
        log = gather([now], "a simulated call")
        reward = float(reward_named(self._reward, log).of(log)[0])
        return (
            len(self.states),
            reward,
            True,
            False,
            {"action_mask": self._mask(()), "measures": now["measures"]},
        )

    def close(self) -> None:
        while self._call and isinstance(self._call.now, tuple):
            self._call.take(self._call.now[1][0])

    def save_policy(self, table: ArrayLike, path: str | Path) -> None:
        """`table` has a Q-value for each observation and action. NaN is unknown; a tie goes to the safer."""
        values = np.asarray(table, dtype=float)
        if values.shape not in [(len(self.states) + end, len(self.actions)) for end in (0, 1)]:
            raise InputError(f"the table must have {len(self.states) + 1} rows of {len(self.actions)} values")
        q = {}
        for state, row in zip(self.states, values, strict=False):
            known = [
                (a, v) for a in self._choices[state] if np.isfinite(v := float(row[self.actions.index(a)]))
            ]
            q[state] = {a: v - place * TIE_BREAK * max(1, abs(v)) for place, (a, v) in enumerate(known)}
        old = self.agent.policy
        write_policy(
            Path(path), Policy(format=1, agent=old.agent, space=old.space, q=q, thresholds=old.thresholds)
        )

    def _observe(self, offer: PendingChoice) -> tuple[int, dict[str, Any]]:
        state, options = offer
        return self._places[state], {"state": state, "action_mask": self._mask(options)}

    def _mask(self, options: tuple[str, ...]) -> np.ndarray[Any, np.dtype[np.int8]]:
        return np.array([action in options for action in self.actions], dtype=np.int8)


class _Call:
    """A manager asks for each choice, while an environment is told it. So the call waits on a thread."""

    def __init__(self, simulator: Simulator, rng: Random) -> None:
        self._asked: SimpleQueue[PendingChoice | Episode | Exception] = SimpleQueue()
        self._told: SimpleQueue[str] = SimpleQueue()
        threading.Thread(target=self._hold, args=(simulator, rng), daemon=True).start()
        self.now: PendingChoice | Episode | None = None
        self._wait()

    def take(self, action: str) -> PendingChoice | Episode:
        self._told.put(action)
        return self._wait()

    def _wait(self) -> PendingChoice | Episode:
        self.now = None
        if isinstance(news := self._asked.get(), Exception):
            raise news
        self.now = news
        return news

    def _hold(self, simulator: Simulator, rng: Random) -> None:
        try:
            self._asked.put(simulator.call("", rng, self._choose))
        except Exception as error:
            self._asked.put(error)

    def _choose(self, state: str, options: tuple[str, ...]) -> str:
        if len(options) == 1:
            return options[0]
        self._asked.put((state, options))
        return self._told.get()


gymnasium.register("VoiceAgent-v0", f"{__name__}:DialogueEnv")
