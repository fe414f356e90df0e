"""Answers a question about particular rows, by what it asks and of how many."""

from dataclasses import replace

from voice_agent.acts import Act, Heard
from voice_agent.dialogue.response import Response
from voice_agent.dialogue.tasks.search.comparing import Comparing
from voice_agent.dialogue.tasks.search.inquiry import Inquiry, read_inquiry
from voice_agent.dialogue.tasks.search.presenting import Showing
from voice_agent.dialogue.tasks.search.references import (
    MOST_COMPARED,
    meant_rows,
    names_a_stranger,
    under_discussion,
)
from voice_agent.dialogue.tasks.task import PAGE, Next

_OF_THE_WHOLE = {"reasons", "why_not", "drawbacks", "describe", "compare", "recommend"}
"""These ask about a row as a whole, whatever other words they come with."""


class Advising(Comparing):
    def read(self, response: Response, heard: Heard) -> Heard:
        """ "Does it have parking?" was heard well enough, and is no refusal, however it sounds."""
        known = heard.command or heard.about_slots or heard.topics
        if self.passing and self.results.merits and not known and read_inquiry(heard).puzzling:
            heard = replace(heard, answer=None, replies=(Act("unknown_topic"),))
        return super().read(response, heard)

    def _answer(self, response: Response, heard: Heard) -> Next | None:
        inquiry, rows = read_inquiry(heard), meant_rows(self.results, self.showing, heard)
        asked = inquiry.asked
        if rows is None:
            return self._decline(response, "no_such_one")
        if rows[MOST_COMPARED:]:
            return self._decline(response, "compare_few")
        if self.results.merits:
            if names_a_stranger(heard, "compare" in asked or inquiry.selects or bool(inquiry.judged)):
                return self._decline(response, "no_such_name")
            if inquiry.puzzling and _OF_THE_WHOLE.isdisjoint(asked):
                return self._decline(response, "unknown_topic")
            if move := self._advise(response, inquiry, rows):
                return move
        if "compare" in asked or (rows[1:] and not inquiry.details):
            if len(rows := self._to_compare(response, rows)) < 2:
                response.say(self._only_one() if self.showing.rows else Act("compare_few"))
                return self.ask_again(response)
            return self._compare(response, rows, inquiry.attributes)
        if inquiry.attributes and (current := rows or self.showing.current):
            return self._tell(response, current, inquiry.attributes)
        if "describe" in asked and len(rows := rows or self.showing.current) > 1:
            return self._compare(response, rows, ())
        return self._describe(response, rows[0]) if rows else None

    def _decline(self, response: Response, kind: str) -> Next:
        response.say(Act(kind))
        return self.ask_again(response)

    def _only_one(self, form: str = "") -> Act:
        """A row from a looser search is never said to match, nor one that was singled out to be alone."""
        rows, matching = self.showing.rows, self.results.matching(self.showing.query)
        if rivals := [row for row in matching if rows and row not in rows]:
            for criterion in self._priorities[:1]:
                merits = self.results.merits[criterion]
                if all(merits[row] < merits[rows[0]] for row in rivals):
                    return Act("only_better", criterion)
            return Act("only_one", "left")
        loosened = self.showing.rows and not set(self._query()) <= set(self.showing.query)
        return Act("only_one", "near" if loosened else form)

    def _advise(self, response: Response, inquiry: Inquiry, rows: tuple[int, ...]) -> Next | None:
        """The questions that need criteria. None leaves it a plain comparison, or a question of fact."""
        asked, showing = inquiry.asked, self.showing
        current = rows or showing.current
        if "compare" in asked or not current:
            return None
        if "drawbacks" in asked:
            return self._tell_drawbacks(response, self._ranked(current)[0])
        if "reasons" in asked or "why_not" in asked:
            return self._explain(response, self._ranked(current)[0], rows, against="why_not" in asked)
        criteria = [name for name in inquiry.attributes if name in self.results.merits]
        relative = "better" in asked or "worse" in asked
        if len(rows) == 1 and inquiry.checks and (relative or "higher" in asked or "lower" in asked):
            rows = self._to_compare(response, rows)  # "Is Jade Garden cheaper?"
        group = under_discussion(showing)
        among = rows if rows[1:] else group if group[1:] else showing.rows or current
        if inquiry.judged and inquiry.details and not inquiry.checks:  # "The address of the cheaper one."
            merits = self.results.merits[inquiry.judged[0]]
            row = max(among, key=lambda row: inquiry.direction * merits[row])
            return self._tell(response, (row,), inquiry.details)
        if inquiry.selects or rows[1:] or (relative and inquiry.checks):
            if not inquiry.direction and (inquiry.attributes or "which" not in asked):
                few = "which" in asked and len(among) <= MOST_COMPARED
                return self._tell(response, among, inquiry.attributes) if few else None
            if among[1:] and (criteria or inquiry.direction < 0):
                return self._single_out(response, among, criteria or self._taste.order[:1], inquiry.direction)
            if among == showing.rows == current and not (among[1:] or rows):
                response.say(self._only_one())
            return None if criteria else self._choose(response, rows if len(rows) == 1 else among)
        if relative:
            self._focus(*current)
            return self._beat(response, inquiry.judged[0], inquiry.direction)
        if "priority" not in asked or rows or inquiry.checks:
            return None
        if group[1:] and (showing.listed[1:] or not showing.rows):
            return self._choose(response, group)
        self.showing = Showing(showing.query, self._ranked(showing.rows or current))
        return self._next_page(response)

    def _explain(self, response: Response, row: int, rows: tuple[int, ...], *, against: bool) -> Next:
        """What speaks for a row among its rivals. `against` it speaks whatever makes another the best."""
        showing = self.showing
        among = rows if rows[1:] else showing.listed if showing.listed[1:] else showing.rows
        if among == (row,):
            response.say(self._only_one("why"))
            return self._tell(response, among, self._taste.order)
        if self._singled and self._singled[0] == row and not against:
            response.say(Act("reason", subject=self._name(row)), *self._informs([row], self._singled[1:]))
            return self._carry_on(response)
        if row not in among:
            return self._describe(response, row)
        pick = self._ranked(among)[0]
        if row == pick or against:
            return self._choose(response, among if row == pick else (pick, row), why=True)
        if len(among) == 2 and (criteria := self._taste.advantages(row, pick)):
            return self._single_out(response, among, criteria, 1)
        return self._describe(response, row)

    def _to_compare(self, response: Response, rows: tuple[int, ...]) -> tuple[int, ...]:
        """One row is compared with those under discussion, and none means those, or the best few."""
        showing, group = self.showing, under_discussion(self.showing)
        if len(rows) == 1:
            pools = (showing.current, group, showing.rows[:2])
            others = next(filter(None, ([row for row in pool if row not in rows] for pool in pools)), [])
            return (*others[: MOST_COMPARED - 1], *rows)
        if rows or group[1:] or len(showing.rows) <= MOST_COMPARED:
            return rows or (group if group[1:] else showing.rows)
        response.say(Act("top_few"))
        return showing.rows[:PAGE]

    def _tell(self, response: Response, rows: tuple[int, ...], attributes: list[str]) -> Next:
        self._focus(*rows)
        known = [name for name in attributes if name in self.results.rows[rows[0]]]
        response.say(*self._dated(response, rows, known, again=True))
        response.say(*(Act("unknown_detail", name) for name in known if not self._informs(rows, [name])))
        return self._carry_on(response)

    def _describe(self, response: Response, row: int) -> Next:
        """All that speaks for it and against it, since nobody has recommended it."""
        self._focus(row)
        response.say(Act("option", subject=self._name(row)))
        response.say(*self._informs([row], [*self.results.mention, *self.results.merits]))
        return self._put_through(response, row) if self.results.targets else self._carry_on(response)
