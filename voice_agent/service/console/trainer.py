"""Runs one training at a time, in a process of its own that gives way to live calls."""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from functools import partial
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from typing import Annotated, TypeAlias

from fastapi import Depends, Request, Response
from sqlalchemy.exc import SQLAlchemyError

from voice_agent.agent.load import Agent, load_agent
from voice_agent.errors import InputError
from voice_agent.service.console.pages import go, routes
from voice_agent.service.node import Node
from voice_agent.service.standings import in_use
from voice_agent.store.calls import Store
from voice_agent.store.database import cause

JobProgress: TypeAlias = Callable[[str, float | None], None]
TrainerWork: TypeAlias = Callable[[Store, Agent, JobProgress], str]
"""Gets the agent with the policy in use, saves what it makes in the store, and says what that was."""

LOWEST_PRIORITY = 19
PAGES = {"policy": "/policies", "ranker": "/ratings", "set of phrasings": "/teach"}

router = routes()


@dataclass(frozen=True)
class TrainingJob:
    kind: str
    stage: str = "starting"
    """What it is doing, or how it ended."""
    fraction: float | None = None
    running: bool = True
    failed: bool = False


class Trainer:
    def __init__(self, node: Node) -> None:
        self.job: TrainingJob | None = None
        self.process: BaseProcess | None = None
        self._node, self._lock = node, threading.Lock()

    @property
    def busy(self) -> bool:
        return bool(self.job and self.job.running)

    def start(self, kind: str, work: TrainerWork) -> Response:
        """Answers with the page that shows its progress."""
        with self._lock:
            if self.job and self.busy:
                raise InputError(f"a {self.job.kind} is being trained; wait for it, or stop it")
            agent = in_use(self._node.deployment)
            load = partial(
                load_agent, agent.path, policy=agent.policy, ranker=agent.ranker, mailbox=agent.mailbox
            )
            context = multiprocessing.get_context("spawn")
            reader, writer = context.Pipe(duplex=False)
            names = agent.policy_name, agent.ranker_name
            arguments = (kind, work, self._node.store.location, load, names, writer)
            self.process = process = context.Process(target=_train, args=arguments, daemon=True)
            process.start()
            if sys.platform != "win32" and process.pid:
                os.setpriority(os.PRIO_PROCESS, process.pid, LOWEST_PRIORITY)
            writer.close()
            self.job = TrainingJob(kind)
        threading.Thread(target=self._follow, args=(kind, process, reader), daemon=True).start()
        return go(PAGES[kind])

    def stop(self) -> None:
        if self.process:
            self.process.terminate()

    def _follow(self, kind: str, process: BaseProcess, reader: Connection) -> None:
        with reader:
            try:
                while (job := reader.recv()).running:
                    self.job = job
            except EOFError:
                job = TrainingJob(
                    kind, "Training was stopped before it finished.", running=False, failed=True
                )
        self.job = job
        process.join()


def _train(
    kind: str,
    work: TrainerWork,
    location: str,
    load: Callable[[], Agent],
    names: tuple[str, str],
    pipe: Connection,
) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is for the service, which then ends this process.
    try:
        agent = replace(load(), policy_name=names[0], ranker_name=names[1])
        with Store(location) as store:
            outcome = work(
                store, agent, lambda stage, fraction: pipe.send(TrainingJob(kind, stage.lower(), fraction))
            )
        pipe.send(TrainingJob(kind, outcome, running=False))
    except (InputError, SQLAlchemyError) as error:
        pipe.send(TrainingJob(kind, f"Nothing was trained: {cause(error)}.", running=False, failed=True))


async def _trainer(request: Request) -> Trainer:
    trainer: Trainer = request.app.state.trainer
    return trainer


Training: TypeAlias = Annotated[Trainer, Depends(_trainer)]


@router.get("/training")
async def progress(trainer: Training) -> dict[str, object]:
    return asdict(trainer.job) if trainer.job else {"running": False}


@router.post("/training/stop")
def stop(trainer: Training) -> Response:
    trainer.stop()
    return go(PAGES[trainer.job.kind if trainer.job else "policy"])
