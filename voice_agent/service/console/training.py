"""The work that the training process does: the commands' own functions, on what the store holds."""

from collections.abc import Iterator
from dataclasses import asdict
from datetime import date

from voice_agent.agent.load import Agent
from voice_agent.errors import InputError
from voice_agent.evaluation.stored_calls import TELLING, stored_episodes
from voice_agent.generation.ranker import POOLED, load_ranker
from voice_agent.learning.phrasings.training import train_phrasings
from voice_agent.learning.policy import training
from voice_agent.learning.ranker.training import Examples
from voice_agent.service.console.trainer import JobProgress
from voice_agent.service.deployment import Deployment
from voice_agent.simulation.episodes import Episode
from voice_agent.store.browsing import totals
from voice_agent.store.calls import Store
from voice_agent.store.ratings import Ratings
from voice_agent.store.reports import save_report
from voice_agent.store.schema import calls
from voice_agent.understanding.phrasings import Phrasings

FOLDS = 5


def train_policy(
    store: Store, agent: Agent, progress: JobProgress, *, reward: str | None, method: str
) -> str:
    ended = calls.c.reason.is_not(None)
    count = totals(store, [calls.c.agent == agent.name, ended, TELLING]).calls
    warnings: list[str] = []

    def episodes() -> Iterator[Episode]:
        for number, episode in enumerate(stored_episodes(store, agent.name, ended, warn=warnings.append)):
            if number % 200 == 0:
                progress(f"read {number:,} of {count:,} calls", number / max(count, 1))
            yield episode

    policy, report = training.train(
        episodes(), agent, reward=reward, method=method, in_use=agent, progress=progress
    )
    name = Deployment(store, agent).save_policy(agent.with_policy(policy, f"trained-{date.today()}"))
    estimate = report.estimate
    gain = None if estimate.thin and estimate.verdict == "cannot tell" else estimate.gain
    found = {
        "gain": gain,
        "verdict": estimate.verdict,
        "text": str(estimate),
        "comparable": bool(estimate.gain),
    }
    about = {"reward": reward or report.reward, "counts_calls": report.counts_calls, "calls": report.calls}
    about |= {
        "against": report.running,
        "more_calls": estimate.more_calls,
        "warnings": warnings + report.warnings,
    }
    save_report(store, "policy", agent.name, name, found | about)
    return f"Saved as {name}. Open it to see what it would change."


def train_ranker(store: Store, agent: Agent, progress: JobProgress, *, rater: str | None) -> str:
    progress("reading the ratings", None)
    examples = Examples(Ratings(store, agent.name).all())
    # Not from the ranker in use, which may have been trained on these very ratings.
    start = load_ranker(agent.path.parent / agent.spec.ranker if agent.spec.ranker else POOLED)
    name = Deployment(store, agent).save_ranker(
        agent.with_ranker(examples.train(rater, start), rater or "everyone")
    )
    screens = examples.of(rater)
    if (folds := min(FOLDS, len({screen.content for screen in screens}))) > 1:
        after = examples.cross_validate(
            folds, rater, start, lambda n: progress("cross-validating", n / folds)
        )
        before = examples.report(screens, examples.scores(start))
        save_report(store, "ranker", agent.name, name, {"before": asdict(before), "after": asdict(after)})
    return f"Saved as {name}. Open it to see what changes."


def learn_phrasings(store: Store, agent: Agent, progress: JobProgress) -> str:
    deployment = Deployment(store, agent)
    deployment.follow()
    progress("reading the latest calls", None)
    before, trained = deployment.rollout.phrasings, train_phrasings(store, deployment.taught)

    def learned(_: Agent) -> Phrasings:
        if deployment.rollout.phrasings != before:
            raise InputError("the agent was taught something else meanwhile; try again")
        return trained.phrasings

    deployment.teach(learned, "learned")
    return f"It has learned from {trained.calls:,} stored calls."
