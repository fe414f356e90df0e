"""Filling the form: the policy's choices, the questions that they become, and the read-back."""

from dataclasses import replace
from functools import lru_cache

from voice_agent.acts import ANY, Act, Listening, Outcome, Pairs
from voice_agent.dialogue.belief import Evidence, values
from voice_agent.dialogue.form import desk, keypad, presenting
from voice_agent.dialogue.form.draft import Draft
from voice_agent.dialogue.form.form import Slot
from voice_agent.dialogue.form.state import FormState, Question
from voice_agent.dialogue.manager import Move
from voice_agent.dialogue.spaces.space import Tactic

EXAMPLES = 3


def advance(draft: Draft) -> Move[FormState]:
    """Goes through the slots until one needs a question, or none is left."""
    state, space = draft.state, draft.space
    for name, slot in draft.form.slots.items():
        if slot.fetched and (move := _check_offer(draft, slot)):
            return move
        if slot.differs_from:
            _check_differs(draft, slot, slot.differs_from)
        if slot.future:
            _check_future(draft, slot)
        evidence = state.belief[name]
        if evidence.settled or (slot.optional and not evidence.scores):
            continue
        if evidence.tries >= space.most_tries + bool(evidence.scores):
            tactic: Tactic = "Skip"
        else:
            tactic = space.tactic(draft.choose(*space.situation(state, name)))
            state.greeted = True
        if tactic == "Skip":
            if not (slot.any or slot.optional):
                return desk.give_up(draft)
            draft.believe(name, evidence._replace(scores=(), settled=True))
            draft.say(Act("skipped", name))
        elif tactic in ("NoConf", "ImpConf"):
            draft.believe(name, evidence._replace(settled=True))
            if tactic == "ImpConf":
                state.implied += (name,)
        else:
            return _ask(draft, slot, tactic)
    draft.choose(*space.situation(state, None))
    if draft.form.read_back:
        pairs = tuple(values(state.belief).items())
        listening = Listening((), pairs, True, commands=_edits(draft))
        return draft.ask(Question("read_back", _acts("order", pairs), listening))
    return conclude(draft)


def _ask(draft: Draft, slot: Slot, tactic: Tactic) -> Move[FormState]:
    belief, name = draft.state.belief, slot.name
    evidence = belief[name]
    if tactic in ("ExpConf", "ConfAll"):
        slots = (
            [name] if tactic == "ExpConf" else [s for s, e in belief.items() if e.scores and not e.confirmed]
        )
        pairs = tuple((slot, belief[slot].scores[0][0]) for slot in slots)
        return draft.ask(_confirmation(pairs, not draft.space.remember))
    draft.believe(name, evidence._replace(tries=evidence.tries + 1))
    if evidence.scores and evidence.tries and tactic != "Either" and not draft.acts:
        draft.say(Act("not_sure"))
    if tactic == "Keypad":
        return ask_keys(draft, slot, draft.values(name))
    if tactic == "Either":
        either = Act("either", name, (evidence.scores[0][0], evidence.scores[1][0]))
        return draft.ask(
            Question("ask", (either,), _offering(draft, Listening((name,), restrictive=True)), name)
        )
    helping = slot.fetched or (draft.state.misses and tactic != "AskU")
    return request(draft, slot, tactic, examples(draft, name) if helping else ())


def request(draft: Draft, slot: Slot, tactic: Tactic, hints: tuple[Act, ...] = ()) -> Move[FormState]:
    state = draft.state
    keys = slot.length or keypad.MOST_KEYS if slot.type in ("digits", "number") else 1
    # A message or a secret is listened for alone, or every word of it could fill another slot.
    alone = slot.type == "text" or slot.secret
    question = _plain_request(slot.name, "AskS" if alone else tactic, keys)
    if question.acts[0].kind == "open_request" and any(e.scores or e.settled for e in state.belief.values()):
        hints += (Act("needed", slot.name),)
    if state.implied:
        implied = tuple(pair for pair in values(state.belief).items() if pair[0] in state.implied)
        state.implied = ()
        # Saying a value back invites a correction, so every slot is listened for.
        listening = replace(question.listening, confirming=implied, restrictive=alone)
        question = Question("ask", _acts("implicit", implied) + hints + question.acts, listening, slot.name)
    else:
        draft.say(*hints)
    if state.offered:
        ordinals = presenting.ORDINALS if slot.fetched else ()
        question = question._replace(
            listening=_offering(draft, replace(question.listening, commands=ordinals))
        )
    return draft.ask(question)


@lru_cache(maxsize=1024)
def _plain_request(slot: str, tactic: Tactic, keys: int) -> Question:
    if tactic == "AskU":
        return Question("ask", (Act("open_request"),), Listening(), slot)
    return Question(
        "ask", (Act("request", slot),), Listening((slot,), restrictive=tactic == "AskS", keys=keys), slot
    )


def _confirmation(pairs: Pairs, restrictive: bool) -> Question:
    return Question("confirm", _acts("confirm", pairs), Listening((), pairs, True, restrictive), pairs[0][0])


def _acts(kind: str, pairs: Pairs) -> tuple[Act, ...]:
    return tuple([Act(kind, slot, (value,)) for slot, value in pairs])


def ask_keys(draft: Draft, slot: Slot, choices: tuple[str, ...]) -> Move[FormState]:
    if prompt := keypad.prompt(slot, choices):
        listening = _offering(draft, Listening((slot.name,), restrictive=True, keys=prompt[1]))
        return draft.ask(Question("ask", (prompt[0],), listening, slot.name))
    return request(draft, slot, "AskS")


def examples(draft: Draft, slot: str) -> tuple[Act, ...]:
    """Things that the caller can say: all of a short list, or a few of a long one."""
    denied = draft.state.belief[slot].denied
    known = [value for value in draft.values(slot)[: 2 * EXAMPLES + len(denied)] if value not in denied]
    if not known or draft.form.slots[slot].secret:
        return ()
    return (Act("examples", slot, tuple(known if len(known) <= EXAMPLES + 2 else known[:EXAMPLES])),)


def ask_what_to_change(draft: Draft) -> Move[FormState]:
    listening = _offering(draft, Listening(commands=_edits(draft)))
    return draft.ask(Question("change", (Act("what_to_change"),), listening))


def _edits(draft: Draft) -> tuple[str, ...]:
    held = [slot for slot in draft.form.slots.values() if draft.state.belief[slot.name].scores]
    return (*(f"change:{s.name}" for s in held), *(f"remove:{s.name}" for s in held if s.optional))


def check_each(draft: Draft) -> Move[FormState]:
    """Something is wrong and the caller could not say what, so each value is confirmed on its own."""
    for name, evidence in draft.state.belief.items():
        if evidence.scores:
            draft.believe(name, evidence._replace(settled=False, confirmed=False, doubted=True))
    return advance(draft)


def _check_differs(draft: Draft, slot: Slot, other: str) -> None:
    evidence = draft.state.belief[slot.name]
    if evidence.value not in (None, ANY) and evidence.value == draft.state.belief[other].value:
        draft.say(Act("same_value", slot.name))
        draft.believe(slot.name, Evidence(tries=evidence.tries))


def _check_future(draft: Draft, slot: Slot) -> None:
    """A time is checked against the date just before it in the form."""
    evidence, now = draft.state.belief[slot.name], draft.state.context.time
    if evidence.value is None or evidence.value == ANY:
        return
    today = now.date().isoformat()
    if slot.type == "date":
        past = evidence.value < today
    else:
        days = [value for name, value in _earlier(draft, slot.name) if draft.form.slots[name].type == "date"]
        past = days[-1:] == [today] and evidence.value < f"{now:%H:%M}"
    if past:
        draft.say(Act("past", slot.name))
        draft.believe(slot.name, Evidence(tries=evidence.tries))


def _offering(draft: Draft, listening: Listening) -> Listening:
    """Adds the choices that hooks gave. A date or time is heard whatever it is, and checked afterwards."""
    slots = draft.form.slots
    known = tuple(
        (name, offer[1]) for name, offer in draft.state.offered.items() if slots[name].type == "choice"
    )
    return replace(listening, values=known) if known else listening


def _earlier(draft: Draft, slot: str) -> Pairs:
    names = list(draft.form.slots)
    return tuple(pair for pair in values(draft.state.belief).items() if pair[0] in names[: names.index(slot)])


def _check_offer(draft: Draft, slot: Slot) -> Move[FormState] | None:
    """Holds a slot to what its hook offers, asking the hook again whenever an earlier slot has changed."""
    state, earlier = draft.state, _earlier(draft, slot.name)
    given, offered = state.offered.get(slot.name, (None, ()))
    if given != earlier:
        return draft.do(
            "values", desk.outside_task(state, "values", dict(earlier), slot=slot.name), slot.name
        )
    evidence = state.belief[slot.name]
    if evidence.value == ANY:
        draft.believe(slot.name, Evidence(((offered[0], 1.0),), doubted=not draft.form.read_back))
    elif evidence.scores and evidence.value not in offered:
        draft.say(Act("not_offered", slot.name))
        draft.believe(slot.name, Evidence(tries=evidence.tries))
    return None


def take_offer(draft: Draft, outcome: Outcome) -> Move[FormState]:
    state, slot = draft.state, draft.state.question.slot
    earlier = _earlier(draft, slot)
    if outcome.ok and outcome.data:
        state.offered = {**state.offered, slot: (earlier, tuple(outcome.data))}
        return advance(draft)
    if not (outcome.ok and earlier):
        draft.say(Act("unavailable", slot) if outcome.ok else Act("failed"))
        return desk.give_up(draft)
    draft.say(Act("unavailable", slot))
    last = earlier[-1][0]
    draft.believe(last, Evidence(tries=min(state.belief[last].tries, 1)))
    return advance(draft)


def conclude(draft: Draft) -> Move[FormState]:
    """Every value is settled and, where the agent reads back, agreed."""
    state, form = draft.state, draft.form
    if form.action or (form.read_back and not form.results):
        state.placed, state.previous = True, None  # Going back on it could get it done twice.
    if form.action:
        draft.query = values(state.belief)
        draft.say(Act("one_moment"))
        return draft.do("action", desk.outside_task(state, "action", draft.query))
    if form.results:
        return presenting.present(draft, form.results)
    draft.query = values(state.belief)
    draft.measure("completed", 1)
    draft.say(Act("noted"))
    return desk.close(draft)


def action_done(draft: Draft, outcome: Outcome) -> Move[FormState]:
    draft.measure("completed", outcome.ok)
    draft.say(Act("done") if outcome.ok else desk.failure(outcome))
    if isinstance(outcome.data, dict) and outcome.data.get("say"):
        draft.say(Act("quote", values=(str(outcome.data["say"]),)))
    if not outcome.ok and desk.OPERATOR in draft.form.targets:
        return desk.transfer(draft, draft.form.targets[desk.OPERATOR])
    return desk.close(draft)
