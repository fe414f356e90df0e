"""The trained mail policy beside the exploratory one and all 18 fixed strategies, on simulated callers."""

import argparse
from itertools import product

from voice_agent.agent.load import load_agent
from voice_agent.cli.reporting import print_table, progress_bar
from voice_agent.dialogue.policy import Policy
from voice_agent.dialogue.spaces.elvis import INITIATIVE, READINGS, SUMMARIES
from voice_agent.evaluation.rewards import reward_named
from voice_agent.evaluation.statistics import mean_interval
from voice_agent.evaluation.tabulating import gather
from voice_agent.simulation.batch import Setup, simulate
from voice_agent.simulation.conditions import conditions_named

HEADER = "policy", "reward, with 95% interval", "completed", "turns", "seconds"


def always(agent, *chosen):
    """With nothing chosen, every action is tied, so each is drawn evenly."""
    states = agent.manager.choice_states()
    q = {state: {action: float(action in chosen) for action in actions} for state, actions in states.items()}
    return agent.with_policy(Policy(format=1, agent=agent.name, space=agent.policy.space, q=q))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--calls", type=int, default=5000, help="For each policy.")
    parser.add_argument("--conditions", default="mixed")
    parser.add_argument("--data", help="Not used.")
    options = parser.parse_args()
    trained, setup = load_agent("mail"), Setup(conditions_named(options.conditions))
    fixed = {
        ", ".join(f"`{action}`" for action in actions): always(trained, *actions)
        for actions in product(INITIATIVE, SUMMARIES, READINGS)
    }
    named = {"trained": trained, "the paper's": trained.with_policy("paper"), "exploratory": always(trained)}
    agents, rewards, cells = named | fixed, {}, {}
    with progress_bar() as progress:
        for name, agent in agents.items():
            progress(name, len(cells) / len(agents))
            log = gather(simulate(agent, setup, options.calls, "held out"), "test calls")
            rewards[name], _, high = mean_interval(reward_named(trained.policy.reward, log).of(log))
            done, turns, seconds = (
                log.measures[m].mean() for m in ("strong_completion", "turns", "duration")
            )
            reward = f"{rewards[name]:.2f} ± {high - rewards[name]:.2f}"
            cells[name] = reward, f"{done:.1%}", f"{turns:.1f}", f"{seconds:.0f}"
    ranked = sorted(fixed, key=rewards.get, reverse=True)
    system = next(name for name in ranked if "SysInit" in name)
    summary = [("", "trained"), ("best fixed: ", ranked[0]), ("best with system initiative: ", system)]
    summary += [("", "the paper's"), ("", "exploratory"), ("worst fixed: ", ranked[-1])]
    print_table(HEADER, ((title + name, *cells[name]) for title, name in summary))
    print_table(HEADER, ((name, *cells[name]) for name in ranked))


if __name__ == "__main__":
    main()
