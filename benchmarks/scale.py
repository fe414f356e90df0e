"""Every command's time and memory on an input of the usual size, and on one ten times as large."""

import argparse
import csv
import json
import random
import sys
import tempfile
import time
from collections.abc import Iterator
from datetime import datetime
from itertools import islice, takewhile
from pathlib import Path
from typing import NamedTuple

import numpy as np
import openpyxl
import psutil
import tomlkit
from faker import Faker

from benchmarks import diary, lines
from benchmarks.command import Run, run
from benchmarks.mail import made_up_mail
from benchmarks.nodes import Node
from benchmarks.stores import fill
from tests.mail.mailboxes import write_maildir
from voice_agent.api import Call, load_agent
from voice_agent.cli.reporting import print_table
from voice_agent.store.calls import Store
from voice_agent.tables import csv_text

AT = datetime(2027, 3, 1, 10)
"""A Monday, when every line is open."""
MAIL_REQUESTS = ["what's new", "anything from Kim Parker", "read it", "anything about a zeppelin"]


class Case(NamedTuple):
    """`size` is that of the input, in `unit`s."""

    name: str
    size: int
    unit: str
    run: Run


class Called(NamedTuple):
    about: str
    agent: str | Path
    mailbox: Path | None
    calls: list[list[str]]


class Bench:
    """Each group of cases makes its own inputs, `times` the usual size, in `folder`."""

    def __init__(self, folder: Path, data: Path, times: int, seed: int) -> None:
        self.folder, self.data, self.times, self.seed = folder, data, times, seed
        self.rng, self.fake = random.Random(seed), Faker("en_GB")
        self.fake.seed_instance(seed)
        self.called: list[Called] = []

    def run(self, command: str, typed: str = "") -> Run:
        return run(*command.split(), folder=self.folder, typed=typed)

    def tables(self) -> Iterator[Case]:
        size, fake = 1000 * self.times, self.fake
        towns, trades = ([make() for _ in range(size // 20)] for make in (fake.city, fake.job))
        rows = [
            (fake.unique.company(), self.rng.choice(towns), self.rng.choice(trades), fake.phone_number())
            for _ in range(size)
        ]
        book = openpyxl.Workbook()
        for row in [("Name", "Town", "Trade", "Phone"), *rows]:
            book.active.append(row)
        book.save(self.folder / "firms.xlsx")
        made = self.run("new firms --from firms.xlsx --slots trade,town")
        yield Case("`new`, xlsx, 20 rows a value", size, "rows", made)
        request = f"{rows[-1][2]} in {rows[0][1]}\nyes\nthe phone number\nstart over\n"
        yield Case("`talk --text`", size, "rows", self.run("talk --text --agent firms", request))
        names = [(fake.unique.name(), 1000 + number) for number in range(size)]
        with (self.folder / "staff.csv").open("w", newline="") as file:
            csv.writer(file).writerows([("Name", "Extension"), *names])
        made = self.run("new staff --from staff.csv --slots name --transfer sip:{extension}@example.org")
        yield Case("`new`, CSV, a value a row", size, "rows", made)
        yield Case("`check --speak 10`", size, "values", self.check("staff"))
        called = self.run(f"simulate --agent staff --calls 2000 --seed {self.seed}")
        yield Case("`simulate`, 2,000 calls", size, "values", called)

    def lines(self) -> Iterator[Case]:
        """Each kind that `new` makes, and one with tasks."""
        for kind in lines.KINDS:
            name, (size, unit, sheets, calls) = kind.__name__, kind(self.times, self.rng, self.fake)
            for file, rows in sheets.items():
                (self.folder / file).write_text(csv_text(tuple(map(str, row)) for row in rows))
            yield Case("`new`", size, unit, self.run(f"new {name} --from {' --from '.join(sheets)}"))
            yield self.talk(name, size, unit, calls)
            yield Case("`check --speak 10`", size, unit, self.check(name))
        spec, calls = lines.task_file(self.times, self.rng)
        (self.folder / "tasks.toml").write_text(tomlkit.dumps(spec))
        yield self.talk("tasks.toml", 5 * self.times, "tasks", calls)
        yield Case("`doctor`", 100 * self.times, "answers", self.run("doctor --agent answers --data empty"))

    def mailbox(self) -> Iterator[Case]:
        """The last request is in no message, so every text is searched."""
        size = 1000 * self.times
        maildir = write_maildir(self.folder / "maildir", list(made_up_mail(size)), range(size - size // 50))
        yield self.talk("mail", size, "messages", [MAIL_REQUESTS] * 2, maildir)

    def talk(
        self, agent: str, size: int, unit: str, calls: list[list[str]], mail: Path | None = None
    ) -> Case:
        """Holds the first call through the command, and notes all of them for `through_the_api`."""
        self.called.append(Called(f"{size:,} {unit}", agent if mail else self.folder / agent, mail, calls))
        command = f"talk --text --agent {agent} --at {AT:%Y-%m-%dT%H:%M}"
        done = self.run(f"{command} --mailbox {mail}" if mail else command, "\n".join(calls[0]))
        return Case("`talk --text`, one call", size, unit, done)

    def teaching(self) -> Iterator[Case]:
        size, where = 100 * self.times, "--agent hall.toml --data asked"
        answers = lines.untaught(self.data, self.folder / "openings.csv")
        (self.folder / "hall.toml").write_text(tomlkit.dumps({"name": "hall", "answers": answers}))
        for name, command in [
            ("`simulate --openings`", f"simulate --openings openings.csv --calls {size} --store --seed 1"),
            ("`train phrasings`", "train phrasings --out phrasings.json"),
            ("`swap --phrasings`", "swap --phrasings phrasings.json"),
        ]:
            yield Case(name, size, "calls", self.run(f"{command} {where}"))

    def check(self, agent: str) -> Run:
        return run("check", agent, "--speak", 10, folder=self.folder, exits=(0, 1))

    def utterances(self) -> Iterator[Case]:
        size = 250 * self.times
        turns = (self.data / "woz" / "train.jsonl").read_text().splitlines()[:size]
        (self.folder / "typed.jsonl").write_text("\n".join(turns))
        parsed = self.run("understand --agent restaurants --turns typed.jsonl --json")
        yield Case("`understand`, typed", size, "turns", parsed)
        size = 40 * self.times
        words = " ".join(json.loads(turn)["text"] for turn in turns).split()[:size]
        parsed = self.run("understand --agent restaurants", " ".join(words))
        yield Case("`understand`, one line", size, "words", parsed)
        size = 6 * self.times
        typed = "\n".join(self.rng.choices(["a museum in Trenton", "start over", "help", "a zoo"], k=size))
        yield Case("`talk --text`", size, "turns", self.run("talk --text --json", typed))
        size = 10 * self.times
        orders = list(map(json.loads, (self.data / "coffee" / "turns.jsonl").read_text().splitlines()))
        with (self.folder / "spoken.jsonl").open("w") as file:
            for number, order in enumerate(self.rng.sample(orders, size)):
                # A fit needs wrong values too, so every other order is labelled as meaning nothing.
                turn = {"audio": str(self.data / "coffee" / order["audio"]), "expect": {}}
                print(json.dumps(turn | ({"expect": order["expect"]} if number % 2 else {})), file=file)
        parsed = self.run("understand --agent coffee --turns spoken.jsonl")
        yield Case("`understand`, spoken", size, "orders", parsed)
        fitted = self.run("train confidence spoken.jsonl --agent coffee --out fit.json")
        yield Case("`train confidence`", size, "orders", fitted)

    def sentences(self) -> Iterator[Case]:
        size = 3 * self.times
        acts = [
            {"kind": "inform", "slot": slot, "values": [value], "subject": name}
            for name in (self.fake.unique.company() for _ in range(size))
            for slot, value in (("food", self.rng.choice(["thai", "greek"])), ("area", "north"))
        ]
        (self.folder / "acts.json").write_text(json.dumps(acts))
        yield Case("`say`", len(acts), "acts", self.run("say --agent restaurants --acts acts.json"))
        size = 1400 * self.times
        with (self.data / "ratings" / "e2e-quality.csv").open() as rated:
            (self.folder / "rated.csv").write_text("".join(islice(rated, size + 1)))
        yield Case("`train ranker`", size, "ratings", self.run("train ranker rated.csv --out ranker.json"))

    def logs(self) -> Iterator[Case]:
        size, seed = 10_000 * self.times, f"--seed {self.seed}"
        called = self.run(f"simulate --agent travel --explore 1 --calls {size} --out calls.jsonl {seed}")
        yield Case("`simulate`", size, "calls", called)
        yield Case("`train policy`", size, "calls", self.run("train policy calls.jsonl --out policy.json"))
        yield Case("`evaluate`", size, "calls", self.run("evaluate calls.jsonl --policy policy.json"))
        size = 500 * self.times
        yield Case("`experiment --runs 2`", size, "calls", self.run(f"experiment --calls {size} --runs 2"))
        size = 2 * self.times
        yield Case("`simulate --audio`", size, "calls", self.run(f"simulate --audio --calls {size} {seed}"))

    def store(self) -> Iterator[Case]:
        size = 1000 * self.times
        with Store(self.folder / "store") as store:
            fill(store, load_agent(), size)
            diary.fill(load_agent("dental").with_store(store), store, size)
            newest = store.find(limit=1)[0].id
        for name, command in [
            ("`calls list`", "calls list"),
            ("`calls show`", f"calls show {newest}"),
            ("`calls export --episodes`", "calls export --episodes --out episodes.jsonl"),
            ("`calls export`", "calls export --out exported"),
            ("`requests list`", "requests list"),
            ("`requests export`", "requests export --out requests.csv"),
            ("`bookings list`", "bookings list --agent dental --from 2027-03-01 --to 2027-03-07"),
            ("`bookings export`", "bookings export --agent dental --from 2000-01-01 --out bookings.csv"),
            ("`backup`", "backup copied"),
            ("`ratings export`", "ratings export --out sheet.csv"),
            ("`train policy`", "train policy --out stored.json"),
            ("`evaluate`", "evaluate"),
            ("`swap`", "swap --policy hand-written"),
            ("`rollback`", "rollback"),
        ]:
            yield Case(name, size, "stored calls", self.run(f"{command} --data store"))
        yield Case("`serve`, until healthy", size, "stored calls", self.serve())
        yield Case("`calls delete ID`", size, "stored calls", self.run(f"calls delete {newest} --data store"))
        yield Case("`calls delete --all`", size, "stored calls", self.run("calls delete --all --data store"))
        calls = sorted((self.folder / "exported").iterdir())[: 100 * self.times]
        yield Case("`replay`, without audio", len(calls), "calls", run("replay", "--json", *calls))

    def serve(self) -> Run:
        began = time.perf_counter()
        with Node(self.folder / "store") as node:
            seconds, parent = time.perf_counter() - began, psutil.Process(node.process.pid)
            processes = [parent, *parent.children(recursive=True)]
            cpu_seconds = sum(sum(process.cpu_times()[:2]) for process in processes)
            return Run(seconds, seconds, cpu_seconds, max(p.memory_info().rss for p in processes) / 1e6, 0)


def through_the_api(called: Called) -> list[str]:
    """CPU time, as a row of a table. The first call loads the models, and is left out."""
    began = time.process_time()
    agent = load_agent(called.agent, mailbox=called.mailbox and str(called.mailbox)).rehearsal()
    loading, replies = time.process_time() - began, []
    for number, typed in enumerate(called.calls):
        call = Call(agent, seed=number, time=AT)
        for line in takewhile(lambda _, call=call: not call.ended, typed):
            began = time.process_time()
            call.say(line)
            if number:
                replies.append(time.process_time() - began)
    seconds = [loading, *np.percentile(replies, [50, 95, 100])]
    return [called.about, str(len(replies)), *(f"{1000 * each:,.1f}" for each in seconds)]


GROUPS = ["tables", "lines", "teaching", "mailbox", "utterances", "sentences", "logs", "store"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", type=Path, default=Path("../shared/data"))
    parser.add_argument("--only", nargs="+", choices=GROUPS, default=GROUPS)
    parser.add_argument("--seed", type=int, default=2027, help="Makes other inputs.")
    parser.add_argument("--cpu", action="store_true", help="Give CPU time, for a machine that is busy.")
    arguments = parser.parse_args()
    print("| command | input | seconds | at 10 times | MB | at 10 times |\n" + "|---" * 6 + "|")
    with tempfile.TemporaryDirectory() as small, tempfile.TemporaryDirectory() as large:
        data, seed = arguments.data.resolve(), arguments.seed
        benches = Bench(Path(small), data, 1, seed), Bench(Path(large), data, 10, seed)
        for group in arguments.only:
            print(f"timing {group}", file=sys.stderr)
            for cases in zip(*(getattr(bench, group)() for bench in benches), strict=True):
                cells = [cases[0].name, f"{cases[0].size:,} {cases[0].unit}"]
                cells += [f"{c.run.cpu_seconds if arguments.cpu else c.run.seconds:.1f}" for c in cases]
                cells += [f"{case.run.megabytes:.0f}" for case in cases]
                print(f"| {' | '.join(cells)} |", flush=True)
        print()
        rows = [through_the_api(c) for pair in zip(*(b.called for b in benches), strict=True) for c in pair]
        print_table(["Python API", "replies", "loading, CPU ms", "median reply", "95%", "slowest"], rows)


if __name__ == "__main__":
    main()
