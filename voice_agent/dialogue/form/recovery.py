"""What the agent does when it gets no answer that it can use."""

from voice_agent.acts import Act
from voice_agent.dialogue.belief import Evidence
from voice_agent.dialogue.form import desk, gathering
from voice_agent.dialogue.form.draft import Draft
from voice_agent.dialogue.form.state import FormState
from voice_agent.dialogue.manager import Move

MOST_MISSES = 3


def missed(draft: Draft, kind: str, earlier: int | None = None) -> Move[FormState]:
    """Nothing usable came. Each repeat of a question gives more help, until it is dropped."""
    state, question = draft.state, draft.state.question
    state.misses = (state.misses if earlier is None else earlier) + 1
    draft.count("timeouts" if kind == "silence" else "rejections")
    draft.say(Act(kind))
    if question.topic == "ask":
        choices = draft.values(question.slot)
        if state.misses == 2 and not choices:
            draft.say(Act("help"))
        elif state.misses == 2 and kind == "no_match":
            draft.say(Act("maybe_unknown", question.slot))
        return gathering.advance(draft)
    if question.topic == "change":
        return gathering.check_each(draft)
    if state.misses < MOST_MISSES - (question.topic == "feedback"):
        if question.listening.yes_no:
            draft.say(Act("keys_yes_no" if state.misses > 1 and draft.form.keypad else "yes_or_no"))
        return draft.ask_again()
    state.misses = 0
    if question.topic == "confirm":
        for slot, _ in question.listening.confirming:
            evidence = state.belief[slot]
            if slot in draft.form.secrets:  # No read-back will catch a wrong one.
                draft.believe(slot, Evidence(tries=evidence.tries + 1))
            else:
                draft.believe(slot, evidence._replace(settled=True))
        return gathering.advance(draft)
    unserved = question.topic == "follow_up" and kind == "no_match" and not state.measures.get("completed")
    if unserved or question.topic in ("read_back", "which"):
        return desk.give_up(draft)
    draft.acts = ()
    return desk.close(draft) if question.topic in ("more", "follow_up") else draft.finish(desk.GOODBYE)
