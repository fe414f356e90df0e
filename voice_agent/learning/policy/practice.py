"""Training by simulation: explore around the policy, learn from all the calls so far, and repeat."""

from collections.abc import Iterator

from voice_agent.agent.load import Agent
from voice_agent.dialogue.policy import Policy
from voice_agent.evaluation.rewards import reward_named, rewarded
from voice_agent.evaluation.statistics import mean_interval
from voice_agent.evaluation.tabulating import Gatherer, gather
from voice_agent.learning.policy.training import METHODS, Progress, learn, noted, simulated_prior
from voice_agent.simulation.batch import Setup, simulate
from voice_agent.simulation.conditions import Conditions, conditions_named
from voice_agent.simulation.episodes import Episode

REWARD = "strong_completion - 0.03*turns"
"""A turn costs a little, so that nothing is asked for the sake of a tiny gain."""
EXPLORE = (0.5, 0.4, 0.3)
"""The share of random choices in each round. With no prior, the first round is all random."""
STEPS = 200_000
"""What the quick training may spend, counted in choices. Long forms then take no longer than short ones."""


def train_by_simulation(
    agent: Agent,
    seed: int = 0,
    *,
    calls: int | None = None,
    conditions: str | Conditions = "mixed",
    keypad: bool = True,
    reward: str = REWARD,
    method: str = METHODS[0],
    use_prior: bool = True,
    progress: Progress = lambda doing, share: None,
) -> Policy:
    """A policy in the space of the agent's own. Without `calls`, it takes a few seconds."""
    prior = simulated_prior(agent) if use_prior else None
    calls = calls or STEPS // (2 * len(agent.spec.slots) + 1)
    if prior:
        known = agent.manager.choice_states()
        q = {
            state: {a: row[a] for a in known[state] if a in row}
            for state, row in prior.q.items()
            if state in known
        }
        agent = agent.with_policy(noted(agent.policy, q=q))
    gatherer = Gatherer("simulated calls")
    people = conditions_named(conditions) if isinstance(conditions, str) else conditions

    def round_of_calls(number: int) -> Iterator[Episode]:
        setup = Setup(people, EXPLORE[number] if prior or number else 1.0, keypad)
        size = len(range(number, calls, len(EXPLORE)))
        for done, call in enumerate(simulate(agent, setup, size, f"practice {seed} {number}")):
            if done % 1000 == 0:
                progress("Simulating calls", (number + done / size) / len(EXPLORE))
            yield call

    for number in range(len(EXPLORE)):
        gatherer.add(round_of_calls(number))
        log = gatherer.log().choices(agent.manager, agent.name)
        aim = reward_named(reward, log)
        log, rewards = rewarded(log, aim, lambda warning: None)
        agent = agent.with_policy(learn(log, rewards, agent, aim, method, prior))
    trial = simulate(agent, Setup(people, keypad=keypad), calls // 10 + 2, f"trial {seed}")
    expected = mean_interval(rewarded(gather(trial, log.source), aim, lambda warning: None)[1])
    progress("Done", 1)
    data = {"source": "simulation", "calls": calls, "conditions": str(conditions)}
    return noted(agent.policy, data=data, seed=seed, expected=expected._asdict())
