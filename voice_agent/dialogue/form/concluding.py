"""A form that is full: the read-back, and what is then done with the request."""

from voice_agent.acts import Act, Listening, Outcome, Pairs
from voice_agent.dialogue.belief import values
from voice_agent.dialogue.form import desk, offers, presenting
from voice_agent.dialogue.form.draft import Draft, acts_for
from voice_agent.dialogue.form.state import FormState, Question
from voice_agent.dialogue.manager import Move


def read_back(draft: Draft) -> Move[FormState]:
    pairs, draft.state.implied = _public(draft), ()
    listening = Listening((), pairs, True, commands=_edits(draft))
    return draft.ask(Question("read_back", acts_for("order", pairs) or (Act("go_ahead"),), listening))


def _public(draft: Draft) -> Pairs:
    """The values that may be said, for the caller may be overheard."""
    return tuple(pair for pair in values(draft.state.belief).items() if pair[0] not in draft.form.secrets)


def ask_what_to_change(draft: Draft) -> Move[FormState]:
    listening = offers.listening_for(draft, Listening(commands=_edits(draft)))
    return draft.ask(Question("change", (Act("what_to_change"),), listening))


def _edits(draft: Draft) -> tuple[str, ...]:
    held = [slot for slot in draft.form.slots.values() if draft.state.belief[slot.name].scores]
    return (*(f"change:{s.name}" for s in held), *(f"remove:{s.name}" for s in held if s.optional))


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
    draft.say(Act("done", about=_public(draft)) if outcome.ok else desk.failure(outcome))
    if isinstance(outcome.data, dict) and outcome.data.get("say"):
        draft.say(Act("quote", values=(str(outcome.data["say"]),)))
    if not outcome.ok and desk.OPERATOR in draft.form.targets:
        return desk.transfer(draft, draft.form.targets[desk.OPERATOR])
    return desk.close(draft)
