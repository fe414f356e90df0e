"""A line can drop at any moment. What the caller said last is still heard out, and acted on."""

from dataclasses import replace

from voice_agent.acts import INQUIRIES, REQUESTS, Errand, Heard, Outcome
from voice_agent.audio.convert import Samples, silence
from voice_agent.call.jobs import Job, Perform, Prepare, ReadyReply, Recognize
from voice_agent.call.loop import CallLoop
from voice_agent.call.promise import Promise
from voice_agent.dialogue.desk import MESSAGE
from voice_agent.events import Reason
from voice_agent.hearing.ear import Frame
from voice_agent.hearing.vad import FRAME
from voice_agent.speaking.cache import Piece


def _outlasts_the_call(errand: Errand | None) -> bool:
    """Whether it serves anybody once the caller has gone."""
    return errand is not None and errand.name not in (*INQUIRIES, "transfer")


class DroppableLoop(CallLoop):
    dropped: Reason | None = None
    """Why the line is gone. The call ends once what was said has been acted on."""
    _supposed: Heard | None = None
    """A plain yes that was never said, tried out to see what it would have placed."""

    def drop(self, reason: Reason) -> None:
        """Nothing more comes in or is played."""
        self.dropped, self._synthesizing, turns, job = reason, None, self._turns, self._awaited
        self._owed.inquiry = None
        if isinstance(job, Perform) and job.errand.name not in REQUESTS:
            self._void()
        elif isinstance(job, Recognize | Prepare) and reason == "error":
            self._await(replace(job))  # It may be what failed.
        if self._keying:
            self._keypad.press("#", self.now)
            self._gather_keys()
        while turns.utterance and turns.quiet < turns.pause:
            self.hear(Frame(silence(FRAME), speech=False))
        self._wind_down(reason)

    def receive(self, job: Job, result: Heard | ReadyReply | Piece | Outcome | None, seconds: float) -> None:
        awaited = job is self._awaited
        super().receive(job, result, seconds)
        if self.dropped and awaited:
            self._wind_down(self.dropped)

    def play(self, length: int) -> Samples:
        return silence(length) if self.dropped else super().play(length)

    def end(self, reason: Reason) -> None:
        """A `promise` that is left is the runner's to keep."""
        self._owed.promise = self.promise
        super().end(reason)

    @property
    def promise(self) -> Promise | None:
        """The request that must not be lost, should the call or its process end now."""
        promise = self._owed.promise
        if promise and self._turns.barging and not self._dismissing and promise.errand.name != MESSAGE:
            return promise._replace(sure=False)
        return promise

    def _wind_down(self, reason: Reason) -> None:
        """A reply that nobody hears counts only if it changes something, or follows a request."""
        if self._draft and self._counts(self._draft):
            self._commit(self._draft, aloud=False)
        elif self._draft:
            self._doubt(self._draft)
        if self._awaited:
            return
        errand = self._owed.errand
        if errand and errand.name in REQUESTS:
            self._dismiss()
            self._perform()
            return
        if errand and _outlasts_the_call(errand):
            self.jobs.append(Perform(errand))
        self.end(reason)

    def _counts(self, draft: ReadyReply) -> bool:
        given, errand = draft.reply.given, draft.reply.move.errand
        if isinstance(given, Outcome):
            done = self.conversation.replies[-1].move.errand
            return done is not None and done.name in REQUESTS
        return _outlasts_the_call(errand) and given is not None and given is not self._supposed

    def _doubt(self, draft: ReadyReply) -> None:
        """A yes with more cannot be asked about now. The more may be "thanks" cut short, so it is flagged."""
        given, self._draft = draft.reply.given, None
        if not isinstance(given, Heard) or given is self._supposed:
            return
        if given.answer == "no" or given.command == "cancel":
            self._owed.promise = None
        elif given.answer == "yes" and self.conversation.listening.yes_no:
            self._supposed = Heard(answer="yes")
            self._prepare(self._supposed, settled=True)
