"""Agents and logs that several of these tests use."""

import json
from functools import cache
from random import Random

from benchmarks.reference import POPULATIONS, Reference
from voice_agent.agent.load import load_agent
from voice_agent.evaluation.tabulating import gather

GREETING, HEARD, TELL = "0 1 0 0 0 0 0", "1 1 1 1 0 0 0", "1 4 0 0 0 0 0"


@cache
def agent(policy="explore", name="njfun"):
    return load_agent(name, policy=policy)


@cache
def reference(population="typical"):
    return Reference(POPULATIONS[population])


def bare_calls(count, seed, population="typical", chances=None):
    return list(reference(population).calls(count, Random(seed), chances))


def call(*steps, probability=0.5, **measures):
    steps = [{"state": s, "action": a, "probability": 1 if a == "Tell" else probability} for s, a in steps]
    return {"steps": steps, "measures": measures}


def choices(calls):
    return gather(calls, "calls").choices(agent().manager, "njfun")


def write(path, calls):
    path.write_text("".join(json.dumps(each) + "\n" for each in calls))
    return path
