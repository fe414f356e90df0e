"""A request that holds an order from a menu: what its lines lack, whether there is more, and its total."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace
from decimal import Decimal

from voice_agent.acts import Act, Errand, Heard, Listening, Pairs
from voice_agent.dialogue.belief import Evidence
from voice_agent.dialogue.response import Response
from voice_agent.dialogue.spaces.space import Tactic
from voice_agent.dialogue.tasks.request import Request
from voice_agent.dialogue.tasks.task import Asking, Next, Question, Steps
from voice_agent.dialogue.tasks.transfer import give_up
from voice_agent.slots.items.order import OrderLine, from_value, to_value, total
from voice_agent.slots.items.replies import MOST_LISTED
from voice_agent.slots.slot import Slot

MOST_QUESTIONS = 4
"""About one lack, after which its line is left out."""


class Order(Request):
    leads = True
    _accepted = ""
    """The order before the change that is still in doubt."""
    _echoed = ""
    """The order as the caller last heard of it."""
    _complete = False
    """The caller has said that there is nothing more."""
    _asked: tuple[str, int] = ("", 0)
    """The order when its lack was last asked about, and how often that has been."""

    def __init__(self, name: str, slots: Mapping[str, Slot], *, hooked: bool) -> None:
        super().__init__(name, slots, read_back=True, hooked=hooked)
        self.slot, self.menu = next((slot.name, slot.menu) for slot in slots.values() if slot.menu)

    def steps(self) -> Steps:
        return {
            **super().steps(),
            "completing": Asking(self._added, give_up),
            "adding": Asking(self._offered_more, self._close, MOST_QUESTIONS - 1, in_passing=self._no_more),
        }

    @property
    def value(self) -> str:
        return self.belief[self.slot].value or ""

    @property
    def lines(self) -> tuple[OrderLine, ...]:
        return from_value(self.value)

    def _hold(self, value: str, confidence: float = 1.0, *, settled: bool = False) -> None:
        scores = ((value, confidence),) if from_value(value) else ()
        tries = self.belief[self.slot].tries if self.value == value or not self.value else 0
        self.believe(self.slot, Evidence(scores, settled=settled and bool(scores), tries=tries))

    # Hearing.

    def read(self, response: Response, heard: Heard) -> Heard:
        """What the menu had to say may change the caller's mind, so a yes beside it places nothing."""
        if heard.replies and self.step == "reading back":
            return replace(heard, answer=None)
        if heard.command == "goodbye" and self.step == "adding":  # "That's all."
            return replace(heard, command=None, answer="no")
        if heard.command == "more" or (
            heard.command == "amend" and self.unplaced and self.slot in heard.slots
        ):
            return replace(heard, command=None)
        return heard

    def absorb(self, response: Response, heard: Heard, confirming: Pairs = ()) -> bool:
        """What is heard is the whole order as it now stands, so it has no rival in the one before."""
        before, guess = self.value, heard.slots.get(self.slot)
        others = tuple(pair for pair in confirming if pair[0] != self.slot)
        rest = replace(heard, slots={name: g for name, g in heard.slots.items() if name != self.slot})
        if guess and guess.value != (before or "[]"):
            self._hold(guess.value, guess.confidence if heard.calibrated else min(guess.confidence, 0.9))
            self._complete |= heard.command == "goodbye"
            rest = replace(rest, answer=None if heard.answer == "no" else heard.answer)
        elif others != confirming and heard.answer == "yes":
            self._hold(before, settled=True)
            self._echoed = before
        elif others != confirming and heard.answer == "no" and not (others or rest.slots):
            self._hold(self._accepted, settled=True)
        return super().absorb(response, rest, others) or self.value != before

    def _added(self, response: Response, heard: Heard) -> Next | None:
        if heard.answer == "no" and not heard.about_slots:
            return self._leave_out(response)
        if not heard.about_slots:
            return None
        self.absorb(response, heard)
        return self.begin(response)

    def _offered_more(self, response: Response, heard: Heard) -> Next | None:
        self.absorb(response, heard)
        if self.slot in heard.slots and self.value != self._accepted:
            return self.begin(response)
        if heard.answer == "no" or heard.about_slots:
            return self._close(response)
        if heard.answer == "yes":
            return self.ask(response, "adding", self.question._replace(acts=(Act("what_else"),)))
        return None

    def _no_more(self, response: Response, heard: Heard) -> None:
        if heard.answer == "no" and not heard.slots:
            self._complete, self.step = True, ""

    def _close(self, response: Response) -> Next:
        self._complete = True
        return self.begin(response)

    def _round_off(self, response: Response) -> Next:
        """ "That's all" gives up an item that was never chosen. Any other question still needs its answer."""
        lacking = next(filter(self.menu.lack, self.lines), None)
        if self.step == "completing" and lacking and lacking.vague:
            self._complete = bool(self.lines[1:])
            return self._leave_out(response)
        self._complete = bool(self.lines)
        return self.ask_again(response)

    def obey(self, response: Response, heard: Heard) -> Next | None:
        if heard.command in (f"change:{self.slot}", f"redo:{self.slot}") and self.lines:
            return None if heard.slots else self.ask_what_to_change(response)
        if heard.command == "complete":
            return self._round_off(response)
        if heard.command == "cancel" and self.step == "completing" and self.lines[1:]:
            return self._leave_out(response)
        return super().obey(response, heard)

    # Asking.

    @property
    def _listening(self) -> Listening:
        return Listening((self.slot,))

    def begin(self, response: Response) -> Next:
        if self._echoed and not self.lines:
            response.say(Act("nothing_ordered"))
            self._accepted = self._echoed = ""
            self._complete = False
        return super().begin(response)

    def prepare(self, response: Response, slot: Slot) -> Next | None:
        return self._attend(response) or super().prepare(response, slot)

    def filled(self, response: Response) -> Next:
        return self._attend(response) or super().filled(response)

    def _attend(self, response: Response) -> Next | None:
        """Once the policy has accepted a change, says it back and asks for what the order still needs."""
        if not (self.belief[self.slot].settled and self.lines):
            return None
        self._accepted, self.implied = self.value, tuple(n for n in self.implied if n != self.slot)
        lacking = next((line for line in self.lines if self.menu.lack(line)), None)
        asks_more = any(not (e.scores or e.settled or self.slots[n].optional) for n, e in self.needed.items())
        if lacking or asks_more or not self._complete:  # Otherwise the read-back comes next.
            response.say(*self._news())
        self._echoed = self.value
        if lacking:
            return self._ask_for(response, lacking)
        if self._complete:
            return None
        listening = replace(self._listening, yes_no=True)
        return self.ask(response, "adding", Question((Act("more_items", self.slot),), listening, self.slot))

    def _news(self) -> tuple[Act, ...]:
        """What changed since the caller last heard. A line that lacks something is in its question."""
        old, new = Counter(from_value(self._echoed)), Counter(self.lines)
        came = [line for line in (new - old).elements() if not self.menu.lack(line)]
        went = [line for line in (old - new).elements() if not self.menu.lack(line)]
        if went and not new - old:
            return (Act("removed", self.slot, (to_value(went),)),)
        if gone := [line for line in went if line.item not in {each.item for each in self.lines}]:
            added = [Act("added", self.slot, (to_value(came),))] if came else []
            return (Act("removed", self.slot, (to_value(gone),)), *added)
        if went:  # What remains of the same item is part of the news: "one with onions and one without".
            changed = {line.item for line in came}
            came = [line for line in self.lines if line.item in changed and not self.menu.lack(line)]
        return (Act("changed" if went else "added", self.slot, (to_value(came),)),) if came else ()

    def _ask_for(self, response: Response, line: OrderLine) -> Next:
        lack = self.menu.lack(line)
        choices = self.menu.candidates(line) if lack == "item" else self.menu.sizes(line)
        kind = "which_of_many" if lack == "item" and choices[MOST_LISTED:] else f"which_{lack}"
        shown = choices[:3] if kind == "which_of_many" else choices
        act = Act(kind, self.slot, tuple(shown), subject=line.item)
        self._asked = self.value, self._asked[1] + 1 if self._asked[0] == self.value else 1
        if self._asked[1] > MOST_QUESTIONS:
            return self._leave_out(response)
        return self.ask(response, "completing", Question((act,), self._listening, self.slot))

    def _leave_out(self, response: Response) -> Next:
        """The line that is being asked about."""
        lines = list(self.lines)
        line = next(line for line in lines if self.menu.lack(line))
        lines.remove(line)
        response.say(Act("removed", self.slot, (to_value([line]),)))
        self._hold(to_value(lines), settled=True)
        self._accepted = self._echoed = self.value
        return self.begin(response)

    def ask_about(self, response: Response, slot: Slot, tactic: Tactic) -> Next:
        """Were the order asked for again, whatever the caller repeated would be ordered twice."""
        held = slot.name == self.slot and self.lines
        return super().ask_about(response, slot, "ExpConf" if held else tactic)

    def unconfirmed(self) -> list[str]:
        """The order has its own echo."""
        return [name for name in super().unconfirmed() if name != self.slot or not self.belief[name].settled]

    def hints(self, response: Response) -> tuple[Act, ...]:
        if self.step in ("adding", "changing"):
            return (Act("order_changes"),)
        return super().hints(response)

    def retry(self, response: Response, kind: str) -> Next:
        """ "Anything else?" is not to be answered with a bare yes or no."""
        if self.step == "adding" and response.state.misses < MOST_QUESTIONS - 1:
            return self.ask_again(response)
        return super().retry(response, kind)

    def reconsider(self, response: Response, name: str) -> Next:
        """A hook that is out of one thing does not refuse the rest."""
        if name != self.slot:
            return super().reconsider(response, name)
        self.refusals += 1
        return self.ask_what_to_change(response)

    # The read-back.

    def summary(self) -> tuple[Act, ...]:
        rest = tuple(pair for pair in self.public if pair[0] != self.slot)
        details = [Act("order_details", about=rest)] if rest else []
        listed = Act("items", self.slot, (self.value,))
        return (listed, *details, *self._bill(), Act("go_ahead"))

    def _fees(self) -> dict[str, Decimal]:
        """By the value that is charged for, such as delivery."""
        held = ((value, self.slots[name].fees.get(value)) for name, value in self.public)
        return {value: fee for value, fee in held if fee}

    def _total(self) -> Decimal | None:
        amount = total(self.lines)
        return None if amount is None else amount + sum(self._fees().values())

    def _bill(self) -> list[Act]:
        if (amount := self._total()) is None:
            return []
        fees = [Act("fee", values=(self.menu.money(fee), value)) for value, fee in self._fees().items()]
        return [Act("total", values=(self.menu.money(amount),)), *fees]

    def action_errand(self, response: Response, request: dict[str, str]) -> Errand:
        errand, amount = super().action_errand(response, request), self._total()
        return errand if amount is None else Errand(errand.name, errand.arguments | {"total": float(amount)})
