"""Makes the policies that ship with the form agents."""

from collections.abc import Iterator
from pathlib import Path

from voice_agent.agent.load import find_agent, load_agent, shipped_agents
from voice_agent.agent.spec import Spec
from voice_agent.dialogue.policy import Policy
from voice_agent.evaluation.selection import in_space
from voice_agent.evaluation.tabulating import gather
from voice_agent.files import read_toml
from voice_agent.learning.policy import strategies
from voice_agent.learning.policy.experiment import (
    COMPLETION,
    TRAINING_CALLS,
    exploring,
    learned,
    training_calls,
)
from voice_agent.learning.policy.practice import train_by_simulation
from voice_agent.learning.policy.training import Progress, noted
from voice_agent.simulation.conditions import CONDITIONS

PRACTICE_CALLS = {"paper": 100_000, "full": 300_000, "other agents": 45_000}


def shipped_policies(seed: int, progress: Progress) -> Iterator[tuple[Path, Policy]]:
    """Each with its place in the policies folder. None of them depends on a policy that was there before."""
    explorer = exploring()
    yield Path("njfun", "explore.json"), explorer.policy
    for name in strategies.FIXED:
        yield Path("njfun", f"{name}.json"), strategies.fixed(explorer, name)
    yield Path("njfun", "hand-written.json"), strategies.hand_written(explorer)

    log = gather(training_calls(CONDITIONS["hard"], seed), "training calls")
    data = {"source": "simulation", "calls": TRAINING_CALLS}
    policy = noted(learned(log, "value iteration").policy, data=data, seed=seed)
    yield Path("njfun", "value-iteration.json"), policy

    for name, line in (("paper", "hard"), ("prior", "varied")):
        policy = train_by_simulation(
            explorer, seed, calls=PRACTICE_CALLS["paper"], conditions=line, reward=COMPLETION.name,
            use_prior=False, progress=progress,
        )  # fmt: skip
        yield Path("njfun", f"{name}.json"), policy
    agent, calls = in_space(explorer, "full"), PRACTICE_CALLS["full"]
    default = train_by_simulation(agent, seed, calls=calls, use_prior=False, progress=progress)
    yield Path("njfun", "default.json"), default
    for name in shipped_agents():
        spec = read_toml(find_agent(name), Spec)
        if name != "njfun" and spec.manager == "form" and spec.policy:
            agent, calls = load_agent(name, policy=noted(default, agent=name)), PRACTICE_CALLS["other agents"]
            yield Path(name, "default.json"), train_by_simulation(agent, seed, calls=calls, progress=progress)
