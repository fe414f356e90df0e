"""A Q-table, and the choices that it makes."""

import hashlib
import json
from collections.abc import Callable
from functools import cached_property
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, field_validator

from voice_agent.dialogue.manager import Manager
from voice_agent.errors import InputError


class Policy(BaseModel):
    """The policy file. Other keys are a trainer's notes, and are kept."""

    model_config = ConfigDict(extra="allow", frozen=True)

    format: Literal[1]
    agent: str
    space: str
    q: dict[str, dict[str, FiniteFloat]]
    thresholds: tuple[float, float] | None = None
    """The confidences at which low becomes middle, and middle high."""
    counts: dict[str, dict[str, int]] = Field(default_factory=dict)
    """How often training saw each action in each state."""

    @field_validator("thresholds")
    @classmethod
    def _ordered(cls, value: tuple[float, float] | None) -> tuple[float, float] | None:
        if value and not 0 <= value[0] <= value[1] <= 1:
            raise ValueError("must be two rising numbers from 0 to 1")
        return value

    @cached_property
    def digest(self) -> str:
        """The same for policies that hold the same table, however the file was saved."""
        table = json.dumps([self.agent, self.space, self.thresholds, self.q], sort_keys=True)
        return hashlib.sha256(table.encode()).hexdigest()[:8]

    def best(self, state: str, options: tuple[str, ...]) -> tuple[str, ...]:
        """The options with the highest Q, or the safe default if the table has none of them."""
        row = self.q.get(state, {})
        known = [option for option in options if option in row]
        if not known:
            return options[:1]
        top = max(row[option] for option in known)
        return tuple(option for option in known if row[option] == top)

    def probabilities(self, state: str, options: tuple[str, ...], explore: float = 0.0) -> list[float]:
        """The chance of each option, when a share `explore` of choices is made at random."""
        best = self.best(state, options)
        at_random, by_merit = explore / len(options), (1 - explore) / len(best)
        return [at_random + by_merit if option in best else at_random for option in options]

    def choose(
        self, state: str, options: tuple[str, ...], explore: float, draw: Callable[[], float]
    ) -> tuple[str, float]:
        """An action, and the probability that it had."""
        if len(options) == 1:
            return options[0], 1.0
        left = draw()
        for option, probability in zip(options, self.probabilities(state, options, explore), strict=True):
            if probability:
                chosen, left = (option, probability), left - probability
                if left < 0:
                    break
        return chosen

    def check(self, manager: Manager[Any], where: object) -> None:
        """Refuses states and actions that the manager can never offer."""
        for state, row in self.q.items():
            actions = manager.actions(state)
            if not actions:
                raise InputError(f'{where}: state "{state}" cannot exist in {self.agent}, space {self.space}')
            for action in row:
                if action not in actions:
                    raise InputError(
                        f'{where}: state "{state}" has no action "{action}"; it has {", ".join(actions)}'
                    )
