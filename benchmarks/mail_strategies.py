"""The trained mail policy beside the exploratory one and all 18 fixed strategies, on simulated callers."""

import argparse
import sys
from itertools import product

from voice_agent.agent.load import load_agent
from voice_agent.dialogue.mail.strategies import INITIATIVE, READINGS, SUMMARIES
from voice_agent.dialogue.policy import Policy
from voice_agent.learning.batch import Setup, simulate
from voice_agent.learning.conditions import conditions_named
from voice_agent.learning.gathering import gather
from voice_agent.learning.rewards import reward_named, with_derived
from voice_agent.learning.statistics import mean_interval


def always(agent, *chosen):
    """With nothing chosen, every action is tied, so each is drawn evenly."""
    states = agent.manager.choice_states()
    q = {state: {action: float(action in chosen) for action in actions} for state, actions in states.items()}
    return agent.with_policy(Policy(format=1, agent=agent.name, space=agent.policy.space, q=q))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=10_000, help="For each policy.")
    parser.add_argument("--conditions", default="mixed")
    parser.add_argument("--data", help="Not used.")
    options = parser.parse_args()
    trained, setup = load_agent("mail"), Setup(conditions_named(options.conditions))
    agents = {"trained": trained, "exploratory": always(trained)}
    agents |= {
        ", ".join(fixed): always(trained, *fixed) for fixed in product(INITIATIVE, SUMMARIES, READINGS)
    }
    rows = []
    for name, agent in agents.items():
        print(name, file=sys.stderr)
        log = with_derived(gather(simulate(agent, setup, options.calls, "held out"), "test calls"))
        reward = mean_interval(reward_named(trained.policy.reward, log).of(log))
        means = {measure: values.mean() for measure, values in log.measures.items()}
        cells = f"{reward.value:.2f} ± {reward.high - reward.value:.2f} | {means['strong_completion']:.1%}"
        rows.append((reward.value, f"| {name} | {cells} | {means['turns']:.1f} | {means['duration']:.0f} |"))
    print("| policy | reward | completed | turns | seconds |\n|---|---|---|---|---|")
    print(*(row for _, row in sorted(rows, reverse=True)), sep="\n")


if __name__ == "__main__":
    main()
