"""Helpers for writing tests as dialogues."""

from functools import cache

from voice_agent.acts import Guess, Heard
from voice_agent.agent.load import load_agent
from voice_agent.call.conversation import Conversation
from voice_agent.channels.text import TextCall
from voice_agent.dialogue.policy import Policy

shipped = cache(load_agent)


class Call:
    """A typed call under a policy that prefers the actions named, first to last, or has the table `q`."""

    def __init__(self, agent="njfun", prefer="", space="full", q=None, **options):
        agent = shipped(agent) if isinstance(agent, str) else agent
        agent = agent.with_policy(Policy(format=1, agent=agent.name, space=space, q={}))
        liked = {action: -rank for rank, action in enumerate(prefer.split())}
        table = {
            state: {action: liked[action] for action in actions if action in liked}
            for state, actions in agent.manager.choice_states().items()
        }
        agent = agent.with_policy(Policy(format=1, agent=agent.name, space=space, q=table | (q or {})))
        self.events = []
        self.text = TextCall(Conversation(agent, seed=1, emit=self.events.append, **options))
        self.turns = [self.text.greet()]
        self._replies_before = 0

    def say(self, *inputs):
        for given in inputs:
            self._replies_before = len(self.text.conversation.replies)
            self.turns.append(self.text.say(given) if isinstance(given, str) else self.text.give(given))
        return self

    @property
    def last(self):
        return self.turns[-1]

    @property
    def acts(self):
        return [act for r in self.text.conversation.replies[self._replies_before :] for act in r.move.acts]

    @property
    def kinds(self):
        return [act.kind for act in self.acts]

    @property
    def question(self):
        """The last act, as `confirm location Morristown`."""
        act = self.acts[-1]
        return " ".join(filter(None, (act.kind, act.slot, *act.values)))

    @property
    def steps(self):
        return [(choice.state, choice.action) for turn in self.turns for choice in turn.choices]

    def subjects(self, kind):
        return [act.subject for act in self.acts if act.kind == kind]


def heard(confidence, answer=None, others=(), **slots):
    return Heard(
        slots={slot: Guess(value, confidence, others) for slot, value in slots.items()}, answer=answer
    )
