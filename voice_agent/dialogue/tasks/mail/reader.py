"""The mail reader as a task: opening the inbox, each request, and what to do when one is not understood."""

from collections.abc import Callable
from typing import Any

from voice_agent.acts import Act, Errand, Heard, Listening, Outcome
from voice_agent.dialogue.belief import Evidence
from voice_agent.dialogue.response import Response
from voice_agent.dialogue.spaces import elvis
from voice_agent.dialogue.tasks.mail import reading, requests
from voice_agent.dialogue.tasks.mail.browsing import Browsing, MailReply, counts, entered
from voice_agent.dialogue.tasks.mail.context import rereads
from voice_agent.dialogue.tasks.mail.data import FETCH_BODIES, INBOX, OPEN_FOLDER, SEARCH
from voice_agent.dialogue.tasks.mail.requests import COMMANDS
from voice_agent.dialogue.tasks.mail.session import MailPlace, Session
from voice_agent.dialogue.tasks.task import Asking, Awaiting, Next, Question, Steps, Task

MOST_MISSES = 5
DOUBTFUL = 0.2
"""A name heard with less confidence is asked for again. Above it, a wrong guess costs less than a check."""

KEYS = {
    "1": "read",
    "2": "summarize",
    "3": "more",
    "4": "previous",
    "5": "repeat",
    "6": "next",
    "7": "whats_new",
    "0": "help",
    "*": "back",
}
HOW_KEYS = {"1": "by_subject", "2": "by_sender", "3": "by_both"}
INSTRUCTIONS = ("help", "how_to_summarize", "examples", "goes_on", "others", "more_folders", "nearest")
"""Acts that already say what to do next."""
OWN_COMMANDS = (*COMMANDS, "back", "cancel", "start_over")
"""The others are repairs that every task shares."""


def hang_up_unheard(response: Response) -> Next:
    response.acts = ()
    return response.finish(Act("give_up"))


class Reader(Task):
    endless = confidential = True
    session: Session
    """Set once the inbox is open."""

    def steps(self) -> Steps:
        return {
            "opening": Awaiting(self._announce),
            "browsing": Asking(self._asked, hang_up_unheard, MOST_MISSES),
            OPEN_FOLDER: self._awaiting(requests.opened),
            FETCH_BODIES: self._awaiting(reading.fetched),
            SEARCH: self._awaiting(requests.searched),
        }

    def begin(self, response: Response) -> Next:
        """The greeting plays while the inbox is opened, so that a slow one does not leave the line silent."""
        return self.send(response, "opening", Errand(OPEN_FOLDER, {"folder": INBOX}))

    def _announce(self, response: Response, outcome: Outcome) -> Next:
        if (inbox := outcome.data) is None:
            return response.finish(Act("cannot_open", "mailbox"))
        initiative = response.choose(elvis.GREETING, elvis.INITIATIVE)
        acts = (counts(inbox) if initiative == "SysInit" else Act("got_mail"),)
        session = Session(response.state.context.time, entered(inbox), initiative, said=acts)
        return self._take(response, MailReply(session, acts))

    def read(self, response: Response, heard: Heard) -> Heard:
        """Half a request would do the wrong thing, so doubt about one name drops it all."""
        doubtful = heard.calibrated and any(guess.confidence < DOUBTFUL for guess in heard.slots.values())
        return Heard() if doubtful else heard

    def obey(self, response: Response, heard: Heard) -> Next | None:
        if rereads(heard, self.session):
            heard = Heard(heard.text, command="read")
        if heard.command not in OWN_COMMANDS:
            return None
        return self._asked(response, heard) or self.missed(response, "no_match")

    def key_meaning(self, keys: str) -> Heard | None:
        command = (KEYS | HOW_KEYS if self.session.place.moment == "how" else KEYS).get(keys)
        return Heard(command=command) if command else None

    def hints(self, response: Response) -> tuple[Act, ...]:
        return (Act("help", self.session.place.moment),)

    def retry(self, response: Response, kind: str) -> Next:
        misses = response.state.misses
        if misses == 3 and self.session.place.moment != "how":
            response.say(Act("help", "keys"))
        elif misses > 1 or kind == "silence":
            response.say(*self.hints(response))
        return super().retry(response, kind)

    def ask_again(self, response: Response) -> Next:
        response.acts = self._prompted(response.acts)
        move = super().ask_again(response)
        response.state.said = self._prompted(self.session.said)  # "Repeat" means the mail, not the help.
        return move

    def _prompted(self, acts: tuple[Act, ...]) -> tuple[Act, ...]:
        moment = self.session.place.moment
        prompting = self.session.initiative == "SysInit" or moment == "how"
        told = acts and acts[-1].kind in INSTRUCTIONS
        return (*acts, Act("prompt", moment)) if prompting and not told else acts

    def _asked(self, response: Response, heard: Heard) -> Next | None:
        step = requests.answer(Browsing(self.session, self.session.place, response.choose), heard)
        return self._take(response, step) if step else None

    def _awaiting(self, go_on: Callable[[Browsing, Any], MailReply]) -> Awaiting:
        def done(response: Response, outcome: Outcome) -> Next:
            here = Browsing(
                self.session, self.session.place, response.choose, self.session.lead, self.session.then
            )
            return self._take(response, go_on(here, outcome.data))

        return Awaiting(done)

    def _take(self, response: Response, step: MailReply) -> Next:
        self.session = session = step.session
        response.state.misses = 0
        if step.errand:
            if self.step == "browsing":  # An errand that follows another is part of the same wait.
                response.say(Act("one_moment"))
            return self.send(response, step.errand.name, step.errand)
        response.state.measures = response.state.measures | session.measures
        self.belief = {slot: Evidence(((value, 1.0),)) for slot, value in session.place.picked.items()}
        self.step, self.question = "browsing", Question((), _listening(session.place))
        response.say(*step.acts)
        return self.ask_again(response)


def _listening(place: MailPlace) -> Listening:
    folders = tuple(sorted((place.folder.name, *place.folder.others)))
    values = (("sender", place.senders), ("subject", place.subjects), ("folder", folders), ("pin", ()))
    return Listening(commands=COMMANDS, values=values)
