"""What a reply costs with 100,000 bookings in the store.

python -m benchmarks.diary
"""

import argparse
import random
import statistics
import tempfile
import time
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial

from voice_agent.api import Agent, Call, load_agent
from voice_agent.cli.reporting import print_table
from voice_agent.store.bookings import Booking, as_row
from voice_agent.store.calls import Store
from voice_agent.store.schema import bookings

NOW = datetime(2027, 3, 1, 10)
LINES = (
    "I'd like to book a check-up", "Thursday", "the first one", "John Smith", "April 12 1960", "201 555 0133",
    "yes", "when is my appointment", "can I move my appointment", "as soon as possible", "the first one",
    "yes", "I need to cancel my appointment", "yes",
)  # fmt: skip


def fill(agent: Agent, store: Store, count: int) -> None:
    """Half of each person's half hours, from 90 days ahead back into the past."""
    rota, rng = agent.diary.rota, random.Random(1)
    places = (
        (staff, rota.instant(NOW + timedelta(90 - back, minutes=30 * half)))
        for back in range(count)
        for staff in rota.staff
        for half in range(-4, 16)
        if rng.random() < 0.5
    )
    rows = []
    for number, (staff, start) in zip(range(count), places, strict=False):
        details = {"name": f"Patient {number}", "phone": f"973{number:07}", "dob": "1980-01-01"}
        booking = Booking(f"{number:032}", agent.name, "check-up", staff, start, start + 1800, **details)
        rows.append(as_row(booking))
    with store.engine.begin() as connection:
        connection.execute(bookings.insert(), rows)


def milliseconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return 1000 * (time.process_time() - began)


def replies(agent: Agent, seed: int) -> list[float]:
    call, costs = Call(agent, time=NOW, seed=seed), []
    for line in LINES:
        costs.append(milliseconds(partial(call.say, line)))
        while call.conversation.replies[-1].move.acts[-1].kind == "confirm":
            call.say("yes")
    states = [
        request.state
        for request in agent.store.requests.find()
        if request.call == call.conversation.context.id
    ]
    assert states == ["done"] * 3, states
    return costs


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--data", help="Not used.")
    parser.add_argument("--bookings", type=int, default=100_000)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, Store(folder) as store:
        agent = load_agent("dental").with_store(store)
        fill(agent, store, arguments.bookings)
        turns = [replies(agent, seed) for seed in range(21)]
    ms = [cost for call in turns[1:] for cost in call]
    row = ["A typed turn", f"{statistics.median(ms):.1f}", f"{statistics.quantiles(ms, n=20)[-1]:.1f}"]
    print_table(["CPU ms", "median", "95th percentile"], [row])


if __name__ == "__main__":
    main()
