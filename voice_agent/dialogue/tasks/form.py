"""A task that fills slots and then does something with them: its read-back, its changes, its end."""

from collections.abc import Mapping, Sequence

from voice_agent.acts import Act, Guess, Heard, Listening, Pairs
from voice_agent.dialogue.belief import Belief, Evidence, values
from voice_agent.dialogue.desk import MAIN
from voice_agent.dialogue.response import Response
from voice_agent.dialogue.tasks.dictating import UNSURE
from voice_agent.dialogue.tasks.feedback import close
from voice_agent.dialogue.tasks.offering import MOST_REFUSALS, Offering
from voice_agent.dialogue.tasks.search.results import Results
from voice_agent.dialogue.tasks.task import YES_NO, Asking, Next, Question, Steps
from voice_agent.dialogue.tasks.transfer import give_up, offer_help
from voice_agent.slots.phone import Phone
from voice_agent.slots.slot import Slot

CHECK_EACH_AFTER = 3
"""After so many refused read-backs, each value is checked on its own."""
SHORTEST_NUMBER = 7
COURTESIES = (None, "goodbye", "thanks", "hello")
"""The commands that leave a yes as it is."""


class Form(Offering):
    results: Results | None = None
    """The table that it searches, if any."""
    any_hour = False
    """It can be done while the line is closed."""
    simulated = True
    """Simulated callers can do it by answering its questions, with nothing arranged before."""
    leads = False
    """Values that several tasks could use are taken to be for this one."""
    put_aside = False
    """Another request came between, so the caller may no longer want this one."""

    def __init__(self, name: str, slots: Mapping[str, Slot], *, read_back: bool = False) -> None:
        super().__init__(slots)
        self.name, self.read_back = name, read_back

    def steps(self) -> Steps:
        return {
            **super().steps(),
            "reading back": Asking(self._judged, give_up, binding=True),
            "changing": Asking(self._changed),
            "returning": Asking(self._returned),
        }

    def conclude(self, response: Response) -> Next:
        """Every value is settled and, where the form reads back, agreed."""
        raise NotImplementedError

    @property
    def rows(self) -> Sequence[Mapping[str, tuple[str, ...]]]:
        """Values that go together, as a caller might ask for them."""
        return self.results.rows if self.results else ({},)

    @property
    def topic(self) -> str:
        return f"task:{self.name}"

    @property
    def named(self) -> dict[str, str]:
        """For a hook that serves several tasks."""
        return {} if self.name == MAIN else {"name": self.name}

    @property
    def unplaced(self) -> bool:
        return self.read_back and self.begun

    # Coming and going.

    def claims(self, response: Response, heard: Heard) -> Guess | None:
        """Its topic, if the words have cues for it, though their meaning or values point to another task."""
        return None

    def inform(self, response: Response, heard: Heard) -> Heard:
        """Adds the reply to a question that the task can answer without being begun."""
        return heard

    def open(self, response: Response, heard: Heard) -> None:
        """Starts with what the call already knows, and what the caller has just said."""
        state = response.state
        state.concluded = {}
        for name, evidence in state.known.items():
            if name in self.slots and evidence.scores:
                self.believe(name, evidence._replace(tries=0))
        if self.name in state.done and heard.slots.keys().isdisjoint(self.slots):
            self._once_more()
        self.note(response, heard)

    def _once_more(self) -> None:
        """Whoever asks for the same task again hardly wants the very same done."""
        for name, slot in self.slots.items():
            if not slot.personal:
                self.believe(name, Evidence())
        if all(e.scores for e in self.belief.values()) and not self.read_back:
            for name in [name for name, slot in self.slots.items() if not slot.secret][:1]:
                self.believe(name, Evidence(self.belief[name].scores, doubted=True))

    def share(self, response: Response, *, wishes: bool = True) -> None:
        """Leaves its values for the call's other tasks. Without `wishes`, only the caller's own details."""
        kept = {
            name: e for name, e in self.belief.items() if e.scores and (wishes or self.slots[name].personal)
        }
        others = {name: e for name, e in response.state.known.items() if name not in self.slots}
        response.state.known = others | kept

    def retire(self, response: Response, *, wishes: bool) -> None:
        state = response.state
        self.share(response, wishes=wishes)
        state.concluded, state.done = self.needed, (*state.done, self.name)
        response.pop()

    def wind_up(self, response: Response) -> Next:
        """After `retire`. The call goes on, unless the agent has nothing else to offer."""
        if response.state.leaving:
            return response.leave()
        return close(response) if response.desk.only_task else response.resume()

    def drop(self, response: Response) -> None:
        """Takes it off the stack, with all that stands on it."""
        state = response.state
        if not response.desk.only_task:
            self.share(response, wishes=False)
        state.stack, state.misses = state.stack[: state.stack.index(self)], 0

    def resume(self, response: Response) -> Next:
        if self.put_aside:
            self.put_aside = False
            return self.ask(
                response, "returning", Question((Act("still_want", "topic", (self.topic,)),), YES_NO)
            )
        for name, evidence in response.state.known.items():  # Another task may have learned it meanwhile.
            lacking = name in self.slots and not (self.belief[name].scores or self.belief[name].denied)
            if lacking and self.slots[name].personal and evidence.settled:
                self.believe(name, evidence)
                self.step = ""
        return super().resume(response)

    def _returned(self, response: Response, heard: Heard) -> Next | None:
        if heard.answer == "no" and not heard.slots:
            response.say(Act("okay"))
            self.drop(response)
            return response.resume()
        if not (heard.answer or heard.slots):
            return None
        self.note(response, heard)
        self.step = ""
        return self.resume(response)

    # The read-back.

    def filled(self, response: Response) -> Next:
        return self.ask_for_agreement(response) if self.read_back else self.conclude(response)

    @property
    def public(self) -> Pairs:
        """The values that may be said, for the caller may be overheard."""
        held = values(self.needed).items()
        return tuple(pair for pair in held if not (self.slots[pair[0]].secret or pair[1].endswith(UNSURE)))

    def summary(self) -> tuple[Act, ...]:
        """The request as it is read back. It ends in a question."""
        task = "" if self.name == MAIN else self.topic
        return tuple(Act("order", slot, (value,), task) for slot, value in self.public) or (Act("go_ahead"),)

    def ask_for_agreement(self, response: Response) -> Next:
        self.implied = ()
        listening = Listening((), self.public, True, commands=self._edits())
        return self.ask(response, "reading back", Question(self.summary(), listening))

    def _judged(self, response: Response, heard: Heard) -> Next | None:
        """What cannot be undone needs a yes, with nothing beside it that is not accounted for."""
        if not (heard.answer or heard.about_slots or heard.command):
            return None
        agreed = heard.answer == "yes"
        strange = [guess.value for name, guess in heard.slots.items() if not self._takes(name, heard)]
        untaken = (*heard.unexplained, *strange) if agreed else ()
        if agreed and heard.off_topic and not untaken:
            untaken = (heard.text,)
        # A plain no may be about what the request lacks, so it denies nothing.
        vague = untaken or (heard.answer == "no" and not heard.slots)
        before = self.belief
        changed = self.absorb(
            response, heard, () if heard.early or vague else self.question.listening.confirming
        )
        if agreed and not (changed or untaken) and heard.command in COURTESIES:
            response.state.leaving = heard.command == "goodbye"
            return self.conclude(response)
        if untaken or heard.answer == "no":
            self.refusals += 1
            if self.refusals > MOST_REFUSALS:
                return give_up(response)
        if agreed:
            response.say(*self._replacements(before))
        if untaken:
            if not any(reply.kind == "quote" for reply in heard.replies):  # The owner's words have said why.
                response.say(Act("not_taken", values=(", ".join(untaken),)))
            response.say(Act("not_yet"))
        elif heard.answer == "no":
            response.say(Act("sorry"))
            if self.refusals == CHECK_EACH_AFTER:
                return self._check_each(response)
            if values(self.belief) == values(before) and not (heard.slots or heard.stretches):
                return self.ask_what_to_change(response)
        return self.begin(response)

    def _replacements(self, before: Belief) -> list[Act]:
        """Whoever says "yes, and olives" may think that both are in the request."""
        old = values(before)
        return [
            Act("replaced", name, (value, old[name]))
            for name, value in self.public
            if old.get(name, value) != value and self.slots[name].kind.listed
        ]

    def _takes(self, name: str, heard: Heard) -> bool:
        """Whether a value for that slot would be part of the request."""
        if name not in self.slots:
            return False
        conditions = self.slots[name].only_if
        return self.is_needed(self.slots[name]) or any(other in heard.slots for other, _ in conditions)

    # Changes.

    def ask_what_to_change(self, response: Response) -> Next:
        mendable = tuple(pair for pair in self.public if self.slots[pair[0]].taken_down)  # "It ends in 42"
        listening = self.listening_for(Listening(confirming=mendable, commands=self._edits()))
        return self.ask(response, "changing", Question((Act("what_to_change"),), listening))

    def _edits(self) -> tuple[str, ...]:
        held = [self.slots[name] for name in values(self.needed)]
        return (*(f"change:{s.name}" for s in held), *(f"remove:{s.name}" for s in held if s.optional))

    def _changed(self, response: Response, heard: Heard) -> Next | None:
        if not (heard.about_slots or heard.command):
            return None
        self.absorb(response, heard)
        return self.begin(response)

    def retry(self, response: Response, kind: str) -> Next:
        return self._check_each(response) if self.step == "changing" else super().retry(response, kind)

    def _check_each(self, response: Response) -> Next:
        """Something is wrong and it is not clear what, so each value in doubt is confirmed on its own."""
        for name in self.unconfirmed() or values(self.needed):
            doubted = self.belief[name]._replace(settled=False, confirmed=False, doubted=True)
            self.believe(name, Evidence() if self.slots[name].secret else doubted)
        return self.begin(response)

    def ask_anew(self, response: Response, name: str) -> Next:
        self.believe(name, Evidence())
        response.state.known = {other: e for other, e in response.state.known.items() if other != name}
        slot = self.slots[name]
        return self.request(response, slot, "AskM", self.examples(name) if name in self.offered else ())

    def obey(self, response: Response, heard: Heard) -> Next | None:
        asked = self.slots.get(self.question.slot) if self.step == "asking" else None
        if heard.command == "own_number" and asked and not heard.slots:
            return self._take_own_number(response, asked)
        if heard.command == "dont_know" and asked and self.question.listening.asked and not heard.slots:
            if self.may_skip(asked):
                self.believe(asked.name, Evidence(settled=True))
                return self.begin(response)
            if self.belief[asked.name].tries < 2 and self.choices(asked.name) and not asked.identifies:
                self.believe(asked.name, self.belief[asked.name]._replace(tries=2))
                return self.request(response, asked, "AskM", self.examples(asked.name))
            response.say(Act("cannot_without", asked.name))
            # After a message, or a no to one, the same question would lead nowhere.
            self.put_aside = response.desk.messages and not response.desk.only_task
            return offer_help(response)
        return super().obey(response, heard)

    def _take_own_number(self, response: Response, slot: Slot) -> Next:
        digits = "".join(filter(str.isdigit, response.state.context.caller))
        if len(digits) < (slot.length or SHORTEST_NUMBER):
            response.say(Act("number_withheld"))
            return self.ask_again(response)
        number = digits[-slot.length :] if slot.length else digits  # Without the country's code.
        if isinstance(slot.kind, Phone):
            number = slot.kind.of_caller(response.state.context.caller) or number
        self.believe(slot.name, Evidence(((number, 1.0),), doubted=not self.read_back))
        return self.begin(response)

    # A hook's answer.

    def reconsider(self, response: Response, name: str) -> Next:
        """A hook has refused this slot's value."""
        self.refusals += 1
        if self.refusals > MOST_REFUSALS:
            return give_up(response)
        self.withdraw(name)
        self.forget(name)
        response.state.known = {other: e for other, e in response.state.known.items() if other != name}
        return self.begin(response)
