"""The errand of a reply: when it may go out, and what is owed to the caller until it has."""

from voice_agent.acts import REQUESTS, Errand, Heard, Input, Outcome
from voice_agent.audio.convert import count
from voice_agent.call.jobs import Perform
from voice_agent.call.promise import Promise
from voice_agent.dialogue.desk import MESSAGE
from voice_agent.hearing.turns import TurnTaker


class Owed:
    def __init__(self) -> None:
        self.errand: Errand | None = None
        """Of the committed reply, until it is given out."""
        self.promise: Promise | None = None
        self.inquiry: Perform | None = None
        """An errand that only reads, once it is out. It and its `outcome` outlast a cough."""
        self.outcome: Outcome | None = None

    def drafted(self, errand: Errand | None) -> None:
        """A message so far is worth sending, but a yes is not sure until the caller has finished."""
        if errand and errand.name in REQUESTS:
            self.promise = Promise(errand, sure=errand.name == MESSAGE)

    def committed(self, errand: Errand | None) -> None:
        self.errand, self.inquiry, self.outcome = errand, None, None
        self.promise = Promise(errand) if errand and errand.name in REQUESTS else None

    def taken_back(self) -> None:
        self.errand = self.inquiry = self.outcome = None
        self.promise = self.promise._replace(sure=False) if self.promise else None

    def is_due(self, given: Input | None, turns: TurnTaker, prompt_over: bool) -> bool:
        """One that no more words can spoil runs while its prompt plays, unless it takes the line."""
        assert self.errand
        if turns.answered is None or not isinstance(given, Heard):
            return prompt_over or (turns.answered is None and self.errand.name != "transfer")
        if self.errand.name == "action" or not given.complete:  # An order cannot be undone.
            return False
        return prompt_over and turns.now - turns.answered.end >= count(turns.timing.settle_seconds)
