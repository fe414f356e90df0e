"""Filling slots: the policy's choices, the questions that they become, and the answers to those."""

from collections.abc import Mapping
from dataclasses import replace

from voice_agent.acts import ANY, Act, Heard, Listening, Pairs, Stretch
from voice_agent.dialogue.belief import INSISTING, LIKELY, Belief, Evidence, confirm, update, values
from voice_agent.dialogue.response import Response
from voice_agent.dialogue.spaces.space import Standing, Tactic, asked_with
from voice_agent.dialogue.tasks import questions
from voice_agent.dialogue.tasks.task import Asking, Next, Question, Steps, Task
from voice_agent.dialogue.tasks.transfer import give_up
from voice_agent.slots import keypad
from voice_agent.slots.slot import Slot

KEYED = 0.97
CLEAR_SECRET = 0.98
"""A secret is in no read-back, so one that was spoken less clearly than this is checked at once."""


class Gathering(Task):
    read_back = False
    """The whole request is read back, and must be agreed to."""
    implied: tuple[str, ...] = ()
    """Slots whose values are to be said back in the next request."""
    stretches: Mapping[str, Stretch] = {}

    def __init__(self, slots: Mapping[str, Slot]) -> None:
        self.slots = slots
        self.belief = dict.fromkeys(slots, Evidence())
        self._conditional = any(slot.only_if for slot in slots.values())

    def steps(self) -> Steps:
        return {
            "asking": Asking(self.told),
            "confirming": Asking(self._confirmed, self._let_stand, in_passing=self._confirmed_in_passing),
        }

    # What kinds of form add.

    def filled(self, response: Response) -> Next:
        """Every slot that is needed is settled."""
        raise NotImplementedError

    def prepare(self, response: Response, slot: Slot) -> Next | None:
        """Comes before a slot is looked at. A move holds the form up, as for an errand."""
        return None

    def choices(self, name: str) -> tuple[str, ...]:
        """What the slot can be in this call. Empty for a slot that takes anything."""
        return self.slots[name].values

    def candidates(self, name: str) -> tuple[str, ...]:
        """The few values that are left for the slot, if the others have narrowed it down."""
        return ()

    def is_moot(self, name: str) -> bool:
        """Asking for it would change nothing."""
        return False

    def may_skip(self, slot: Slot) -> bool:
        return (slot.any or slot.optional) and not slot.identifies

    def listening_for(self, listening: Listening) -> Listening:
        return listening

    # The belief.

    def believe(self, name: str, evidence: Evidence) -> None:
        self.belief = {**self.belief, name: evidence}

    def forget(self, name: str) -> None:
        """Drops a slot's value, and keeps count of the questions about it."""
        self.believe(name, Evidence(tries=self.belief[name].tries))

    def is_needed(self, slot: Slot) -> bool:
        return all(self.belief[name].value in wanted for name, wanted in slot.only_if if name in self.belief)

    @property
    def needed(self) -> Belief:
        """Without the slots that others have made needless, as collecting an order does its address."""
        if not self._conditional:
            return self.belief
        return {name: e for name, e in self.belief.items() if self.is_needed(self.slots[name])}

    def absorb(self, response: Response, heard: Heard, confirming: Pairs = ()) -> bool:
        """Updates the belief, and says whether that calls for another look at the slots."""
        before, state, remember = self.belief, response.state, response.space.remember
        if not (heard.slots.keys() <= before.keys() and all(slot in before for slot, _ in heard.denied)):
            others = {s: guess for s, guess in heard.slots.items() if s not in before}
            state.known = update(state.known | dict.fromkeys(others, Evidence()), Heard(slots=others))
            own = {s: guess for s, guess in heard.slots.items() if s in before}
            heard = replace(heard, slots=own, denied=tuple(p for p in heard.denied if p[0] in before))
        self.belief = update(before, heard, confirming, self.question.listening.restrictive, remember)
        for name in heard.slots:  # A caller who changes their mind needs to hear that it was noticed.
            if before[name].settled and before[name].value != self.belief[name].value:
                self.implied += (name,)
        if heard.stretches or self.stretches:
            self._narrow(heard)
        unsettled = any(evidence.scores and not evidence.settled for evidence in self.needed.values())
        return unsettled or bool(heard.stretches) or values(self.belief) != values(before)

    def _narrow(self, heard: Heard) -> None:
        """A stretch of time takes the place of a value outside it, and a value that of a stretch."""
        kept = {name: stretch for name, stretch in self.stretches.items() if name not in heard.slots}
        new = {n: s for n, s in heard.stretches.items() if n in self.slots and n not in heard.slots}
        self.stretches = kept | new
        for name, stretch in new.items():
            value = self.belief[name].value
            if value is None or value not in stretch or self.step != "asking":
                self.believe(name, Evidence(denied=self.belief[name].denied))

    def note(self, response: Response, heard: Heard) -> None:
        if heard.about_slots and self.absorb(response, replace(heard, answer=None)):
            self.step = ""

    # Choosing what to ask.

    def begin(self, response: Response) -> Next:
        """Goes through the slots until one needs a question, or none is left."""
        space = response.space
        for name, slot in self.slots.items():
            if slot.only_if and not self.is_needed(slot):
                continue
            self.vet(response, slot)
            if move := self.prepare(response, slot):
                return move
            evidence = self.belief[name]
            if evidence.settled or (not evidence.scores and (slot.optional or self.is_moot(name))):
                continue
            if evidence.tries >= space.most_tries + bool(evidence.scores):
                tactic: Tactic = "Skip"
            elif slot.secret and evidence.scores:
                tactic = "NoConf" if evidence.score >= CLEAR_SECRET and not evidence.doubted else "ExpConf"
            else:
                tactic = space.tactic(response.choose(*space.situation(self._standing(response), name)))
                response.state.greeted = True
            if tactic == "Skip":
                if not self.may_skip(slot):
                    return give_up(response)
                self.believe(name, evidence._replace(scores=(), settled=True))
                response.say(Act("skipped", name))
            elif tactic in ("NoConf", "ImpConf"):
                self.believe(name, evidence._replace(settled=True))
                if tactic == "ImpConf":
                    self.implied += (name,)
            else:
                return self.ask_about(response, slot, tactic)
        response.choose(*space.situation(self._standing(response), None))
        return self.filled(response)

    def _standing(self, response: Response) -> Standing:
        state = response.state
        failures = state.measures.get("rejections", 0) + state.measures.get("timeouts", 0)
        return Standing(self.needed, state.greeted, int(failures))

    def vet(self, response: Response, slot: Slot) -> None:
        """Drops a value that the form does not allow, and says why."""
        evidence = self.belief[slot.name]
        if evidence.value is None or evidence.value == ANY:
            return
        if fault := self._fault(response, slot, evidence.value):
            response.say(Act(fault, slot.name))
            self.forget(slot.name)

    def _fault(self, response: Response, slot: Slot, value: str) -> str | None:
        if slot.differs_from in self.belief and value == self.belief[slot.differs_from].value:
            return "same_value"
        if slot.after in self.belief and value <= (self.belief[slot.after].value or "").replace(ANY, ""):
            return "too_early"
        return "past" if self.has_passed(response, slot, value) else None

    def earlier(self, name: str) -> Pairs:
        """The values of the slots before this one."""
        names = list(self.slots)
        return tuple(pair for pair in values(self.needed).items() if pair[0] in names[: names.index(name)])

    def has_passed(self, response: Response, slot: Slot, value: str) -> bool:
        """A time is checked against the date just before it in the form."""
        if not slot.future:
            return False
        now = response.state.context.time
        today = now.date().isoformat()
        if slot.type == "date":
            return value < today
        days = [day for name, day in self.earlier(slot.name) if self.slots[name].type == "date"]
        return days[-1:] == [today] and value < f"{now:%H:%M}"

    # Asking.

    def ask_about(self, response: Response, slot: Slot, tactic: Tactic) -> Next:
        name, evidence = slot.name, self.belief[slot.name]
        if tactic in ("ExpConf", "ConfAll"):
            names = [name] if tactic == "ExpConf" else self.unconfirmed()
            pairs = tuple((each, self.belief[each].scores[0][0]) for each in names)
            question = questions.confirmation(name, pairs, restrictive=not response.space.remember)
            return self.ask(response, "confirming", question)
        self.believe(name, evidence._replace(tries=evidence.tries + 1))
        if evidence.scores and evidence.tries and tactic != "Either" and not response.acts:
            response.say(Act("not_sure"))
        if tactic == "Keypad":
            return self._ask_keys(response, slot, self.choices(name))
        if tactic == "Either":
            either = Act("either", name, (evidence.scores[0][0], evidence.scores[1][0]))
            listening = self.listening_for(Listening((name,), restrictive=True))
            return self.ask(response, "asking", Question((either,), listening, name))
        struggling = response.state.misses or (evidence.refused and slot.hints and not slot.length)
        helping = tactic != "AskU" and (struggling or slot.fetched or self.candidates(name))
        return self.request(response, slot, tactic, self.examples(name) if helping else ())

    def unconfirmed(self) -> list[str]:
        """The slots whose values may be said aloud to be checked."""
        held = self.needed.items()
        return [name for name, e in held if e.scores and not e.confirmed and not self.slots[name].secret]

    def request(self, response: Response, slot: Slot, tactic: Tactic, hints: tuple[Act, ...] = ()) -> Next:
        if tactic == "AskS" and slot.kind.counts and not response.state.turns:
            tactic = "AskM"  # A greeting must name a number to get one, but others may come with it.
        acts, listening, _ = questions.request(slot.name, "AskS" if slot.alone else tactic, slot.most_keys)
        under_way = response.state.turns and not response.desk.only_task
        if acts[0].kind == "open_request" and (under_way or self.begun):
            together = asked_with(slot.name, self.slots, self.needed)
            needed = tuple(name for name in together if name == slot.name or not self.is_moot(name))
            hints += tuple(Act("needed", name) for name in needed)
            listening = Listening(needed)
        if self.implied:
            said_back = [name for name in self.unconfirmed() if name in self.implied and name != slot.name]
            implied = tuple(pair for pair in values(self.belief).items() if pair[0] in said_back)
            self.implied = ()
            # Saying a value back invites a correction, so every slot is listened for.
            listening = replace(listening, confirming=implied, restrictive=slot.alone)
            acts = self.said_back(implied) + hints + acts
        else:
            response.say(*hints)
        if slot.own_number:
            listening = replace(listening, commands=("own_number",))
        return self.ask(response, "asking", Question(acts, self.listening_for(listening), slot.name))

    def said_back(self, implied: Pairs) -> tuple[Act, ...]:
        return questions.acts_for("implicit", implied)

    def ask_again(self, response: Response) -> Next:
        """A value that was said back once is not said back again."""
        acts, listening, slot = self.question
        if self.step == "asking" and listening.confirming:
            bare = tuple(act for act in acts if act.kind != "implicit")
            self.question = Question(bare, replace(listening, confirming=()), slot)
        return super().ask_again(response)

    @property
    def begun(self) -> bool:
        return any(evidence.scores or evidence.settled for evidence in self.belief.values())

    def _ask_keys(self, response: Response, slot: Slot, choices: tuple[str, ...]) -> Next:
        if prompt := keypad.prompt(slot, choices):
            listening = self.listening_for(Listening((slot.name,), restrictive=True, keys=prompt[1]))
            return self.ask(response, "asking", Question((prompt[0],), listening, slot.name))
        return self.request(response, slot, "AskS")

    def examples(self, name: str) -> tuple[Act, ...]:
        slot = self.slots[name]
        return questions.examples(slot, self.candidates(name) or slot.values, self.belief[name].denied)

    def hints(self, response: Response) -> tuple[Act, ...]:
        if self.step != "asking":
            return super().hints(response)
        hints = self.examples(self.question.slot) if self.question.listening.asked else (Act("help_open"),)
        return tuple(hint for hint in hints if hint not in self.question.acts)

    def retry(self, response: Response, kind: str) -> Next:
        """How to ask for a slot again is the policy's choice."""
        if self.step == "confirming" and not response.space.repeats_confirmation:
            response.state.misses = 0
            return self._let_stand(response)
        if self.step != "asking":
            return super().retry(response, kind)
        if response.state.misses == 2 and not self.choices(self.question.slot):
            response.say(Act("help"))
        elif response.state.misses == 2 and kind == "no_match":
            response.say(Act("maybe_unknown", self.question.slot))
        return self.begin(response)

    # Hearing the answer.

    def told(self, response: Response, heard: Heard) -> Next | None:
        question = self.question
        confirming = () if heard.early else question.listening.confirming
        # A bare yes or no means nothing unless there was something to agree with.
        if not (heard.about_slots or heard.command or (heard.answer and question.listening.confirming)):
            return None
        before = self.belief
        self.absorb(response, heard, confirming)
        guess = heard.slots.get(question.slot)
        either = question.acts[-1].values if question.acts[-1].kind == "either" else ()
        if guess and guess.value in either and guess.confidence >= LIKELY:
            self.believe(question.slot, confirm(self.belief[question.slot], guess.value))
        return self._after_objection(response, heard, before) or self.begin(response)

    def _confirmed(self, response: Response, heard: Heard) -> Next | None:
        confirming = () if heard.early else self.question.listening.confirming
        if confirming and all(s in heard.slots and heard.slots[s].value == value for s, value in confirming):
            # Saying the values back is a way to say yes. After "no", it is more likely the same mishearing.
            clear = all(
                heard.slots[s].confidence >= INSISTING and not self.slots[s].dictated for s, _ in confirming
            )
            heard = (
                replace(heard, slots={})
                if heard.answer == "no" and not clear
                else replace(heard, answer="yes")
            )
        before = self.belief
        self.absorb(response, heard, confirming)
        if move := self._after_objection(response, heard, before):
            return move
        return None if self.belief == before else self.begin(response)

    def _confirmed_in_passing(self, response: Response, heard: Heard) -> None:
        self.absorb(response, Heard(answer=heard.answer), self.question.listening.confirming)
        self.step = ""

    def _after_objection(self, response: Response, heard: Heard, before: Belief) -> Next | None:
        if heard.answer != "no" or not self.question.listening.confirming:
            return None
        response.say(Act("sorry"))
        unspecific = values(self.belief) == values(before) and not heard.slots
        return self.ask_what_to_change(response) if unspecific else None

    def ask_what_to_change(self, response: Response) -> Next:
        raise NotImplementedError

    def _let_stand(self, response: Response) -> Next:
        for name, _ in self.question.listening.confirming:
            evidence = self.belief[name]
            if self.slots[name].secret or self.slots[name].identifies:  # No read-back will catch a wrong one.
                self.believe(name, Evidence(tries=evidence.tries + 1))
            else:
                self.believe(name, evidence._replace(settled=True))
        return self.begin(response)

    def press(self, response: Response, keys: str) -> Next | None:
        if self.step != "asking":
            return None
        slot, today = self.slots[self.question.slot], response.state.context.time.date()
        found = keypad.read(keys, self.question.acts[-1], slot, self.choices(slot.name), today)
        if len(found) == 1:
            response.understood()
            tries = min(self.belief[slot.name].tries, response.space.most_tries)
            keyed = Evidence(((found[0], KEYED),), tries=tries)
            # Whoever keys in a secret does not want it said aloud.
            self.believe(slot.name, confirm(keyed, found[0]) if slot.secret else keyed)
            return self.begin(response)
        return self._ask_keys(response, slot, found) if found and keys != "0" else None
