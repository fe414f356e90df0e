"""Names, numbers and codes, which are taken down and put right as a person would do it."""

import re
from collections.abc import Mapping
from dataclasses import replace

from voice_agent.acts import ANY, Act, Guess, Heard, Listening
from voice_agent.dialogue.belief import CERTAIN, LIKELY, Evidence, confirm
from voice_agent.dialogue.response import Response
from voice_agent.dialogue.spaces.space import Tactic
from voice_agent.dialogue.tasks.gathering import Gathering
from voice_agent.dialogue.tasks.task import Asking, Next, Question, Steps
from voice_agent.slots import doubts
from voice_agent.slots.slot import Slot
from voice_agent.slots.sounds import sound_the_same
from voice_agent.slots.spelled import Spelled

UNSURE = " (spelling unsure)"
"""Ends a name that the caller never agreed to."""
_MURMUR = re.compile(r"(\W*\b([mh]+|uh|um|huh|ok(ay)?|right|so|and|then))+\W*", re.IGNORECASE)
"""What a caller says between groups, while they find the next."""
MOST_MISHEARD = 3
RIVAL, EITHER = 0.15, 0.7
"""One sign is asked about if its rival is this likely, and the two together this likely."""


class Dictating(Gathering):
    _pieces: tuple[str, ...] = ()
    """The groups so far of the number that is being given."""
    _put: Mapping[str, tuple[str, ...]] = {}
    """By slot, the values that have been put to the caller."""
    _latest: Mapping[str, str] = {}
    """By slot, what was last heard, whether or not it was believed."""
    _spelling: Mapping[str, str] = {}
    """By slot, the words of that name to spell back when it is checked, as Smith and Smyth sound the same."""

    def steps(self) -> Steps:
        return {**super().steps(), "checking a sign": Asking(self._sign_told, self._check_whole, tries=1)}

    def ask(self, response: Response, step: str, question: Question) -> Next:
        self._pieces = ()
        for name, value in question.listening.confirming if step != "checking a sign" else ():
            if name in self.slots and self.slots[name].taken_down and value not in self._put.get(name, ()):
                self._put = {**self._put, name: (*self._put.get(name, ()), value)}
        return super().ask(response, step, question)

    def start_afresh(self) -> None:
        """For another request, in which the values of the last were no mishearings."""
        self.belief, self._put, self._latest = dict.fromkeys(self.slots, Evidence()), {}, {}

    def _misheard(self, name: str) -> tuple[str, ...]:
        return tuple(value for value in self._put.get(name, ()) if value != self.belief[name].value)

    # What was heard, in the light of what was heard before.

    def read(self, response: Response, heard: Heard) -> Heard:
        if self._pieces and not heard.matched and _MURMUR.fullmatch(heard.text):
            return replace(heard, answer="yes")
        for name, guess in heard.slots.items():
            if name in self.slots and self.slots[name].taken_down and guess.value != ANY:
                heard = self._weighed(heard, self.slots[name], guess)
        return heard

    def _weighed(self, heard: Heard, slot: Slot, guess: Guess) -> Heard:
        name, evidence, before = slot.name, self.belief[slot.name], self._latest.get(slot.name, "")
        spelling = doubts.spelled_words(guess.value, heard.text, before) if slot.kind.spellable else ""
        spelling = spelling or (guess.value if self.question.listening.spelling else "")
        spoken = guess.confidence < CERTAIN
        if spoken and (spelling or slot.type == "spelled"):
            guess = doubts.with_sound(guess, f"{before} {heard.text}", self._misheard(name))
        self._latest = {**self._latest, name: guess.value}
        if slot.kind.spellable and (guess.value != evidence.value or spelling):
            self._spelling = {**self._spelling, name: spelling or (guess.value if spoken else "")}
        others = {other: each for other, each in heard.slots.items() if other != name}

        # What was misheard once is mostly misheard again, so saying it over is no remedy.
        objects = evidence.value in self._put.get(name, ()) and (
            heard.answer == "no" or self.step == "changing"
        )
        same = guess.value == evidence.value and not others and self.step != "asking"
        said_over = guess.value != evidence.value and slot.kind.spellable and spoken and not spelling
        if len(self._put.get(name, ())) > 1 and guess.confidence >= LIKELY:  # Its spelling has failed too.
            said_over = False
        if evidence.value and objects and (same or said_over):
            return replace(heard, slots=others, denied=(*heard.denied, (name, evidence.value)))
        if spoken and guess.value in evidence.denied:
            # If it comes yet again it is put to the caller, as the refusal may have been misheard.
            denied = tuple(value for value in evidence.denied if value != guess.value)
            self.believe(name, evidence._replace(denied=denied))
            if not (rest := [other for other in guess.others if other[0] not in evidence.denied]):
                return replace(heard, slots=others)
            guess = Guess(*rest[0], tuple(rest[1:]))
        checked = spoken and guess.value != evidence.value and bool(spelling or name in self._put)
        return replace(heard, slots=others | {name: guess}, calibrated=heard.calibrated and not checked)

    # A number in groups.

    def told(self, response: Response, heard: Heard) -> Next | None:
        if not (heard.piece or (self._pieces and heard.answer == "yes" and not heard.slots)):
            return super().told(response, heard)
        slot = self.slots[self.question.slot]
        kept = self._pieces[:-1] if heard.answer == "no" else self._pieces  # "No, 556" mends the last.
        if heard.piece.startswith(so_far := "".join(kept)) and 2 < len(so_far) < len(heard.piece):
            kept = kept if slot.kind.of_signs(so_far + heard.piece) else ()
        pieces = (*kept, heard.piece) if heard.piece else kept
        for start in range(len(pieces)):  # The caller may have begun again.
            if value := slot.kind.of_signs("".join(pieces[start:])):
                whole = Heard(slots={slot.name: Guess(slot.kind.as_held(value), EITHER)}, calibrated=False)
                return super().told(response, self.read(response, whole))
        # Nobody saves just the last sign for later, so one was missed.
        signs = "".join(pieces)
        if slot.kind.fewest_signs - len(signs) < min(2, len(pieces[-1])) or not slot.kind.may_begin(signs):
            return None
        self._pieces = pieces
        listening = replace(self.question.listening, confirming=(), keys=slot.kind.fewest_signs - len(signs))
        keyed = self.question.acts[-1].kind == "letters_first" and not slot.kind.may_begin(signs + "A")
        return response.ask((Act("key_rest" if keyed else "go_on", slot.name),), listening)

    def press(self, response: Response, keys: str) -> Next | None:
        if self._pieces and keys.isdecimal():
            return self.told(response, Heard(piece=keys))
        return super().press(response, keys)

    def missed(self, response: Response, kind: str) -> Next:
        if self._pieces and kind == "silence":
            response.say(Act("too_few", self.question.slot))
            response.state.misses += 1
            response.count("rejections")
            return self.begin(response)
        return super().missed(response, kind)

    def ask_again(self, response: Response) -> Next:
        self._pieces = ()
        return super().ask_again(response)

    # Asking again, each time in a surer way.

    def vet(self, response: Response, slot: Slot) -> None:
        name, evidence = slot.name, self.belief[slot.name]
        # Its runners-up differ at random, and are not worth a question.
        if slot.taken_down and evidence.refused:
            self.believe(name, evidence := evidence._replace(scores=()))
        hopeless = len(self._misheard(name)) >= MOST_MISHEARD or evidence.tries >= response.space.most_tries
        if hopeless and not evidence.scores and name in self._latest and self._may_stay_unsure(slot):
            self.believe(name, confirm(evidence, self._latest[name] + UNSURE))
            response.say(Act("name_as_heard", name))
        super().vet(response, slot)

    def _may_stay_unsure(self, slot: Slot) -> bool:
        """A name that is only written down, for a person to read, is no reason to lose a request."""
        a_name = slot.kind.spellable or slot.type == "spelled"
        return a_name and self.read_back and not (slot.identifies or slot.secret)

    def request(self, response: Response, slot: Slot, tactic: Tactic, hints: tuple[Act, ...] = ()) -> Next:
        name, misheard = slot.name, self._misheard(slot.name)
        refused = self._latest.get(name, "") if misheard and not slot.secret else ""
        if slot.kind.spellable and (misheard or response.state.misses >= 2):
            again = len(misheard) > 1 or self.question.listening.spelling
            spell = Act("spell_last" if " " in refused and not again else "spell", name)
            acts = (Act("spelling_help"), spell) if again else (spell,)
            listening = Listening((name,), restrictive=True, refused=refused, spelling=True)
            return self.ask(response, "asking", Question(acts, self.listening_for(listening), name))
        if slot.kind.letters_lead and response.desk.keypad and self.belief[name].tries > 2:
            question = Question((Act("letters_first", name),), Listening((name,), restrictive=True), name)
            return self.ask(response, "asking", question)
        failing = misheard or (self.belief[name].tries > 1 and not response.state.silences)
        if slot.kind.has_letters and failing and Act("spelling_help") not in hints:
            hints += (Act("spelling_help"),)
        move = super().request(response, slot, tactic, hints)
        if refused and move.listening.asked == (name,):
            move.listening = replace(move.listening, refused=refused)
            self.question = self.question._replace(listening=move.listening)
        return move

    # Checking.

    def ask_about(self, response: Response, slot: Slot, tactic: Tactic) -> Next:
        name, scores = slot.name, self.belief[slot.name].scores
        spelling = self._spelling.get(name, "")
        if slot.kind.listed and len(scores) > 1 and sound_the_same(scores[0][0], scores[1][0]):
            # Saying either of them back would settle nothing.
            words = [word for word in scores[0][0].split() if word not in scores[1][0].split()]
            response.say(Act("spelled_as", values=(Spelled.aloud(" ".join(words)),)))
            return super().ask_about(response, slot, "ExpConf")
        if tactic != "ExpConf" or not (slot.dictated or spelling):
            return super().ask_about(response, slot, tactic)
        close = len(scores) > 1 and scores[1][1] >= RIVAL and scores[0][1] + scores[1][1] >= EITHER
        if close and not slot.secret and (sign := doubts.doubtful_sign(scores[0][0], scores[1][0])):
            listening = Listening((), ((name, scores[0][0]),), yes_no=True)
            return self.ask(
                response, "checking a sign", Question((Act("is_sign", values=sign),), listening, name)
            )
        if spelling:
            words = [word for word in scores[0][0].split() if word not in self._latest[name].split()]
            response.say(Act("spelled_as", values=(Spelled.aloud(" ".join(words) or spelling),)))
        return super().ask_about(response, slot, tactic)

    def _sign_told(self, response: Response, heard: Heard) -> Next | None:
        name = self.question.slot
        evidence = self.belief[name]
        if heard.answer and not heard.slots:
            (first, one), (second, other) = evidence.scores[:2]
            value = first if heard.answer == "yes" else second
            self.believe(name, evidence._replace(scores=((value, one + other),)))
        elif heard.slots:
            self.believe(name, evidence._replace(scores=()))
            self.absorb(response, replace(heard, answer=None, calibrated=False))
        else:
            return None
        return self.begin(response)

    def _check_whole(self, response: Response) -> Next:
        evidence = self.belief[self.question.slot]
        self.believe(self.question.slot, evidence._replace(scores=evidence.scores[:1]))
        return self.begin(response)
