"""One call, with no clock and no socket.

Time is the number of samples heard. Whatever is slow goes out in `jobs` and comes back through
`receive`. A turn reads from top to bottom: hear, understand, prepare the reply, commit it, play it,
and then listen, do an errand or end.
"""

from dataclasses import replace

from voice_agent.acts import Heard, Input, Outcome, Silence
from voice_agent.audio.convert import Samples, count, silence
from voice_agent.call.conversation import Conversation, Reply
from voice_agent.call.earshot import Earshot
from voice_agent.call.jobs import Job, Perform, Prepare, ReadyReply, Recognize, Synthesize
from voice_agent.call.keypad import Keypad
from voice_agent.call.overlap import NEARLY_OVER, Role, asks, role
from voice_agent.call.owed import Owed
from voice_agent.call.patience import expected, patience
from voice_agent.call.playback import RESTARTS, Playback
from voice_agent.events import RATE, Interrupted, Reason
from voice_agent.hearing.ear import Frame
from voice_agent.hearing.turns import Cue, SpeechRun, Timing, TurnTaker
from voice_agent.hearing.vad import LEAD
from voice_agent.speaking.cache import Piece

LEAST_DICTATION = count(0.4)
"""A key ends a dictation after this much speech. Less may be the key's own tone."""


class CallLoop:
    def __init__(self, conversation: Conversation, timing: Timing) -> None:
        self.conversation, self.timing = conversation, timing
        self.jobs: list[Job] = []
        """For the runner to take and carry out."""
        self.playback = Playback()
        self.dictation = b""
        """The sound of the last one."""
        self._turns, self._earshot, self._owed = TurnTaker(timing), Earshot(), Owed()
        self._keypad = Keypad(count(timing.key_seconds))
        self._awaited: Job | None = None
        """The one step of the turn that is out."""
        self._synthesizing: Job | None = None
        self._draft: ReadyReply | None = None
        self._dismissing = False
        """The utterance was no turn, and is dropped unless more follows."""
        self._hold = 0.0
        """The seconds of silence after which the draft is committed, or the utterance dropped."""
        self._seconds: dict[str, float] = {}
        self._settled = False
        """The input is in and was not speech, so speech cannot change it."""
        self._dictating = self._keyed_off = False
        self._quiet_since = 0
        self._waiting_since: int | None = None
        """The end of the caller's last words, until something is said to them."""
        self._prepare(None, settled=True)

    # Hear.

    def hear(self, frame: Frame) -> None:
        """Takes the caller's next frame."""
        turns = self._turns
        self._earshot.add(frame)
        if frame.echo and turns.utterance:
            self._dismiss()
        cue = turns.feed(frame.speech and self._attentive, frame.distinct)
        self._earshot.forget(turns.oldest_needed)
        if cue is Cue.SPEECH:
            self._void()
            if turns.barging:
                self.playback.pause()
        elif cue is Cue.PAUSE and turns.utterance:
            if turns.barging or self.playback.ends_within(NEARLY_OVER):
                self._recognize(turns.utterance)
            else:
                self._dismiss()

    def press(self, key: str) -> None:
        utterance = self._turns.utterance
        if self._dictating and utterance and utterance.voiced >= LEAST_DICTATION:
            self._keyed_off = True
        if not (self._keyed_off and key == "#"):
            self._keypad.press(key, self.now)

    def _recognize(self, utterance: SpeechRun) -> None:
        """Words that may continue the last turn are heard with it, as an answer to the question before."""
        earshot, (start, end) = self._earshot, utterance.span
        in_parts = self._dictating or end - start > count(self.timing.longest_seconds) + LEAD
        parts = earshot.parts(start, end) if in_parts else (earshot.sound(start, end),)
        call = self.conversation
        asked = call.replies[-1 if utterance.earlier is None else call.last_answered - 1]
        self._await(Recognize(parts, asked.move.listening, utterance.overlong))

    def receive(self, job: Job, result: Heard | ReadyReply | Piece | Outcome | None, seconds: float) -> None:
        """Takes the result of a job, and the time that it took."""
        if job is self._synthesizing and isinstance(result, Piece | None):
            self._synthesizing = None
            self.playback.add(result)
        elif job is self._owed.inquiry and isinstance(result, Outcome):
            self._owed.outcome = result
            if not self._turns.utterance:
                self._after_reply()
        elif job is self._awaited:
            self._awaited = None
            if isinstance(result, Heard) and self._turns.utterance:
                self._seconds["hear"] = seconds
                self._understand(result, self._turns.utterance)
            elif isinstance(result, ReadyReply):
                self._draft = result
                self._owed.drafted(result.reply.move.errand)
            elif isinstance(result, Outcome):
                self._prepare(result, settled=True)

    # Understand.

    def _understand(self, heard: Heard, utterance: SpeechRun) -> None:
        call, timing = self.conversation, self.timing
        match role(heard, call, self._turns, self.playback, promised=bool(self._owed.promise)):
            case Role.ANSWER:
                self.playback.pause(insist=True)
                early = not all(self.playback.has_said(value) for _, value in call.listening.confirming)
                self._answer(replace(heard, early=early), utterance)
            case Role.MORE:
                self._take_back(utterance)
                self._answer(heard, utterance)
            case Role.APART:
                utterance.earlier = None
                self._recognize(utterance)
            case Role.SAME:
                self._dismissing, self._hold = True, timing.resume_seconds
            case Role.ASIDE:
                self._dismissing, self._hold = True, timing.no_match_seconds

    def _take_back(self, utterance: SpeechRun) -> None:
        self.conversation.take_back(self.now)
        self._owed.taken_back()
        self._expect_dictation()
        self._play(Playback())
        utterance.start = utterance.span[0]
        self._turns.separate()

    # Prepare the reply, while the caller may still go on.

    def _answer(self, heard: Heard, utterance: SpeechRun) -> None:
        self._prepare(heard)
        self._hold = patience(heard, self._earshot.speech(*utterance.span), self.conversation, self.timing)

    def _prepare(self, given: Input | None, *, settled: bool = False) -> None:
        self._settled, self._hold = settled, 0
        self._await(Prepare(given))

    # Commit it once it is due, and play it.

    def play(self, length: int) -> Samples:
        """Does what is now due, and gives the agent's next samples."""
        if self.conversation.ended:
            return silence(length)
        if self._keying:
            self._gather_keys()
        elif self._draft:
            if self.playback.finished if isinstance(self._draft.reply.given, Outcome) else self._held:
                self._commit(self._draft)
        elif self._dismissing:
            if self._turns.quiet >= count(self._hold):
                self._dismiss()
        elif not self._turns.utterance and not self._awaited:
            self._after_reply()
        if not self.playback.finished:
            self._quiet_since = self.now
        if self.playback.pieces and self.playback.hungry and not self._synthesizing:
            self._synthesizing = Synthesize(self.playback.pieces)
            self.jobs.append(self._synthesizing)
        return self.playback.play(length)

    def _commit(self, draft: ReadyReply, *, aloud: bool = True) -> None:
        call, utterance, playback = self.conversation, self._turns.utterance, self.playback
        seconds = self._seconds | draft.seconds | (self._reply_time(draft.reply) if aloud else {})
        if utterance and self._dictating:
            self.dictation = self._earshot.sound(*utterance.span)
        elif isinstance(draft.reply.given, Heard) and draft.reply.given.holds_message:
            self.dictation = b""  # The caller was not told that it would be recorded.
        self._void()
        if not isinstance(draft.reply.given, Outcome):
            self._turns.answer()
        self._settled = self._keyed_off = False
        self._owed.committed(draft.reply.move.errand)
        if not playback.finished:
            call.emit(Interrupted(round(playback.said / max(1, len(playback.text)), 3), self.now))
        call.commit(
            draft.reply, sample=self.now, speech=utterance.span if utterance else None, seconds=seconds
        )
        self._expect_dictation()
        self._play(draft.playback)
        if utterance and utterance.overlong:  # Sound without end would keep the reply from ever playing.
            self.playback.restarts = RESTARTS
        if aloud and self._owed.errand and self._owed.errand.only_reads:
            self._owed.inquiry = Perform(self._owed.errand)
            self.jobs.append(self._owed.inquiry)

    def _reply_time(self, reply: Reply) -> dict[str, float]:
        """It goes to the first reply that says something, however long the errands before it took."""
        if not isinstance(reply.given, Outcome):
            self._waiting_since = self._turns.utterance.end if self._turns.utterance else None
        if self._waiting_since is None or not reply.say:
            return {}
        since, self._waiting_since = self._waiting_since, None
        return {"reply": (self.now - since) / RATE}

    def _expect_dictation(self) -> None:
        self._dictating, self._turns.timing = expected(self.conversation, self.timing)

    # Listen, do the errand, or end.

    def _after_reply(self) -> None:
        if self._owed.inquiry:
            if self._owed.outcome:
                self._prepare(self._owed.outcome, settled=self._turns.answered is None)
        elif self._owed.errand:
            given = self.conversation.replies[self.conversation.last_answered].given
            if self._owed.is_due(given, self._turns, self.playback.finished):
                self._perform()
        elif not self.playback.finished:
            return
        elif not asks(self.conversation):
            self.end("finished")
        elif self.now - self._quiet_since >= count(self.timing.timeout_seconds):
            self._prepare(Silence())
        elif self.playback.text:
            self._turns.separate()  # Whoever has heard the whole question is answering it.

    def _perform(self) -> None:
        assert self._owed.errand
        self._turns.separate()
        self._await(Perform(self._owed.errand))
        self._owed = Owed()

    def _gather_keys(self) -> None:
        self._void()
        self._turns.dismiss()
        self._turns.separate()
        self.playback.pause(insist=True)
        if keys := self._keypad.take(self.conversation.listening.keys, self.now):
            self._prepare(keys, settled=True)

    def end(self, reason: Reason) -> None:
        """At once."""
        self._owed.errand = self._owed.inquiry = None
        self._void()
        self._turns.dismiss()
        self._play(Playback())
        self.conversation.end(reason, self.now)

    # Where things stand.

    def wants(self, job: Job) -> bool:
        """False once the caller has said more, or the reply has changed."""
        return job in (self._awaited, self._synthesizing, self._owed.inquiry)

    @property
    def now(self) -> int:
        return self._turns.now

    @property
    def expecting(self) -> bool:
        """A question is out, and no answer has begun."""
        busy = self._awaited or self._draft or self._turns.utterance or self._keypad.pressed
        return not busy and asks(self.conversation)

    @property
    def pondering(self) -> bool:
        """The caller has paused, and the reply has not begun."""
        return self._turns.quiet > 0 and self.playback.finished

    @property
    def _held(self) -> bool:
        return self._keyed_off or self._turns.quiet >= count(self._hold)

    @property
    def _keying(self) -> bool:
        return (
            bool(self._keypad.pressed) and asks(self.conversation) and not (self._settled or self._keyed_off)
        )

    @property
    def _attentive(self) -> bool:
        if self._settled or self._keyed_off or self._keying:
            return False
        return asks(self.conversation) or self._turns.answered is not None

    def _await(self, job: Job) -> None:
        self._awaited = job
        self.jobs.append(job)

    def _void(self) -> None:
        self._awaited = self._draft = None
        self._dismissing, self._seconds = False, {}

    def _dismiss(self) -> None:
        self._void()
        self._turns.dismiss()
        self._keyed_off = False
        self.playback.resume()

    def _play(self, playback: Playback) -> None:
        self.playback, self._synthesizing, self._quiet_since = playback, None, self.now
