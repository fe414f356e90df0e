"""A search, and what the caller may say once they have heard what fits."""

from dataclasses import replace

from voice_agent.acts import Act, Guess, Heard
from voice_agent.dialogue.response import Response
from voice_agent.dialogue.tasks.feedback import close
from voice_agent.dialogue.tasks.reception import Reception
from voice_agent.dialogue.tasks.search.advising import Advising
from voice_agent.dialogue.tasks.search.details import about_cells, asked_details
from voice_agent.dialogue.tasks.search.inquiry import Inquiry, read_inquiry
from voice_agent.dialogue.tasks.search.references import named_rows, recalled, under_discussion
from voice_agent.dialogue.tasks.task import Asking, Next, Steps
from voice_agent.dialogue.tasks.transfer import give_up
from voice_agent.understanding.details import POINTING


class TableSearch(Advising):
    def steps(self) -> Steps:
        return {
            **super().steps(),
            "offering more": Asking(self._followed_up, self._part),
            "following up": Asking(self._followed_up, self._part),
            "picking": Asking(self._followed_up, give_up),
        }

    @property
    def passing(self) -> bool:
        return self.step in ("offering more", "following up")

    def read(self, response: Response, heard: Heard) -> Heard:
        """A question about a row sounds like a request for this task. In doubt, the gist is said again."""
        others = tuple(guess for guess in heard.topics if guess.value != self.topic)
        asks_of_row = heard.command in (None, *POINTING) or asked_details(heard)
        if self.passing and asks_of_row and not (heard.slots or others):
            heard = self._pointed_back(heard)
        self._keep_wanted(heard)
        if (
            self.passing
            and self._keys
            and self.showing.current
            and not (heard.command or heard.slots or others)
        ):
            heard = about_cells(heard, self.results.rows[self.showing.current[0]], self.results.details)
        if self.passing and self._keys and heard.command == "more":
            heard = replace(heard, topics=others, answer=None)
        elif self.passing and (heard.command or "").startswith("detail:"):
            heard = replace(heard, topics=others)
        elif self.passing and self._keys and heard.topics and not (others or heard.command or heard.slots):
            gist = [f"detail:{name}" for name in self.results.mention]
            heard = replace(heard, topics=(), command=gist[0], also=tuple(gist[1:])) if gist else heard
        return super().read(response, heard)

    def _pointed_back(self, heard: Heard) -> Heard:
        """ "Who's delivering the first one?" is as good as saying its number again."""
        query = recalled(self._looked_up, self.showing.query, heard)
        if not query:
            return heard
        details = tuple(f"detail:{name}" for name in asked_details(heard))
        return Heard(heard.text, {name: Guess(value, 1.0) for name, value in query}, also=details)

    def note(self, response: Response, heard: Heard) -> None:
        self._keep_wanted(heard)
        super().note(response, heard)

    def _keep_wanted(self, heard: Heard) -> None:
        if self._keys and (heard.slots or not self.passing):
            self._wanted += asked_details(heard)
        if heard.further:  # They were heard no better than the first.
            self._waiting = tuple(
                replace(heard, slots={name: Guess(value, heard.slots[name].confidence)}, further=())
                for name, value in heard.further
                if name in heard.slots and name in self._keys
            )

    def obey(self, response: Response, heard: Heard) -> Next | None:
        inquiry = read_inquiry(heard)
        if not self.passing and named_rows(self.results, self.showing, heard):
            return self._about_rows(response, heard)
        if "priority" not in inquiry.asked:
            return super().obey(response, heard)
        if not (self.passing and (inquiry.checks or "which" in inquiry.asked)):
            self._prioritize(*inquiry.asked["priority"])
        if heard.slots or self.showing.current or self.showing.rows:
            return None
        response.say(Act("okay"))
        return self.ask_again(response)

    def _followed_up(self, response: Response, heard: Heard) -> Next | None:
        if heard.answer and not (
            self.question.listening.yes_no or heard.slots or heard.denied or heard.command
        ):
            return None
        inquiry = read_inquiry(heard)
        if not self._is_about_rows(heard, inquiry) and self.absorb(response, heard):
            self._prioritize(*inquiry.asked.get("better", ()), *inquiry.asked.get("best", ()))
            return self.begin(response)
        if self.step == "picking" and heard.answer == "yes" and len(self.showing.current) == 1:
            heard = Heard(command="first")
        if move := self._about_rows(response, heard):
            return move
        if heard.answer == "no" and response.desk.only_task:
            return close(response)
        if heard.answer:
            return self._done(response, heard.answer == "yes")
        return self.begin(response) if heard.slots else self.ask_again(response)

    def _is_about_rows(self, heard: Heard, inquiry: Inquiry) -> bool:
        """ "Is it Italian?" and "which is in the north?" ask for no new search."""
        if named_rows(self.results, self.showing, heard):
            return True
        selecting = "which" in inquiry.asked and not inquiry.direction and under_discussion(self.showing)[1:]
        return bool(self.results.merits and self.showing.current and (inquiry.checks or selecting))

    def _done(self, response: Response, wants_more: bool) -> Next:
        asked_for_more = self.step == "following up"
        self.retire(response, wishes=True)
        task = response.state.task
        if isinstance(task, Reception) and wants_more:
            return task.invite(response)
        return close(response) if isinstance(task, Reception) and asked_for_more else response.resume()

    def _part(self, response: Response) -> Next:
        response.acts = ()
        return close(response)

    def _about_rows(self, response: Response, heard: Heard) -> Next | None:
        """The reply to a question about the rows, or None if `heard` is not one."""
        showing = self.showing
        command = heard.command
        if command == "more" and self._keys and showing.said == len(showing.rows):  # "Another one, please."
            self.start_afresh()
            return self.begin(response)
        if command == "more" or (heard.answer == "yes" and self.step == "offering more"):
            return self._next_page(response)
        if move := self._answer(response, heard):
            return move
        if command and self.results.merits and self.step == "offering more" and not showing.said:
            # To ask about a row that is on offer is to want its details.
            self.showing = showing._replace(rows=self._ranked(showing.rows))
            return self._next_page(response)
        return None
