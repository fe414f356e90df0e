"""Sets rows against each other: how they compare, which is ahead, and why one is best."""

from collections.abc import Sequence

from voice_agent.acts import Act
from voice_agent.dialogue.response import Response
from voice_agent.dialogue.tasks.search.match import Taste
from voice_agent.dialogue.tasks.search.presenting import Presenting, Showing
from voice_agent.dialogue.tasks.search.references import MOST_COMPARED
from voice_agent.dialogue.tasks.task import Next
from voice_agent.grammar.numbers import cardinal

MOST_FACTS = 10
"""In one comparison, unless the caller asks for them. A listener cannot hold more."""


class Weighing(Presenting):
    @property
    def _taste(self) -> Taste:
        return Taste(self.results, self._priorities)

    def _list(self, rows: tuple[int, ...]) -> None:
        showing = self.showing
        said = max(showing.said, len(rows)) if rows == showing.rows[: len(rows)] else showing.said
        self.showing = Showing(showing.query, showing.rows, said, rows, rows)

    def _focus(self, *rows: int) -> None:
        """Follow-up questions are about these. Whatever they take the place of can still be compared."""
        showing = self.showing
        before = (*showing.earlier, *showing.current)
        at_hand = set(rows) <= {*showing.listed, *showing.rows[: showing.said]} and not showing.earlier
        earlier = () if at_hand else tuple(row for row in before if row not in rows)[-1:]
        self.showing = showing._replace(current=rows, earlier=earlier)

    def _side_by_side(self, kind: str, rows: Sequence[int], attributes: Sequence[str]) -> list[Act]:
        return [Act(kind, values=tuple(map(self._name, rows))), *self._informs(rows, attributes)]

    def _compare(self, response: Response, rows: tuple[int, ...], attributes: Sequence[str]) -> Next:
        """On the `attributes` that the caller named, or else on what sets the rows apart."""
        results = self.results
        self._list(rows)
        if not attributes:
            kinds = [name for name in results.mention if len({results.rows[row][name] for row in rows}) > 1]
            criteria = self._taste.differences(rows) if results.merits else []
            room = max(MOST_FACTS // len(rows), 3)
            kinds = kinds[: room - len(criteria[:2])]
            attributes = [*kinds, *criteria[: room - len(kinds)]]
        response.say(*self._side_by_side("shortlist", rows, attributes))
        return self._carry_on(response)

    def _single_out(
        self, response: Response, rows: tuple[int, ...], criteria: Sequence[str], direction: int
    ) -> Next:
        """Says which of the rows do best on the criteria, or worst. "That one" is then the row in front."""
        merits, kind = self.results.merits[criteria[0]], "ahead" if direction > 0 else "behind"
        known = [row for row in rows if self._informs([row], criteria[:1])] or rows
        furthest = max(direction * merits[row] for row in known)
        front = [row for row in known if direction * merits[row] == furthest]
        if len(rows) <= MOST_COMPARED:
            self._list(tuple(sorted(rows, key=lambda row: -direction * merits[row])))
            response.say(*self._side_by_side(kind, rows, criteria))
            self._focus(*front)
            return self._carry_on(response)
        row = self._ranked(front)[0]
        self.showing = self.showing._replace(current=(row,), earlier=())
        if front[1:]:
            response.say(Act("tied", values=(cardinal(len(front)),)))
            response.say(*self._informs([row], criteria[:1]))
        else:
            response.say(*self._side_by_side(kind, front, criteria[:1]))
        return self._carry_on(response)

    def _choose(self, response: Response, rows: tuple[int, ...], *, why: bool = False) -> Next:
        """Recommends one of the rows. Of two, it tells where each is ahead."""
        taste = self._taste
        pick, *others = self._ranked(rows)
        if len(rows) == 2 or rows != self.showing.rows:
            self._list(rows)
        self.showing = self.showing._replace(current=(pick,), earlier=())
        ahead = taste.advantages(pick, others[0]) if len(others) == 1 else []
        if why and len(others) > 1:
            response.say(Act("ranked_by", taste.order[0]))
        response.say(Act("best" if others else "option", subject=self._name(pick)))
        if ahead:
            against = taste.advantages(others[0], pick)[:1]
            criteria = list(dict.fromkeys([*ahead[:2], *against, *self._priorities[:1]]))
            response.say(*self._side_by_side("ahead", (pick, *others), criteria))
        else:
            response.say(*self._informs([pick], taste.order if why else taste.worth_saying(pick)))
        return self._carry_on(response)

    def _tell_drawbacks(self, response: Response, row: int) -> Next:
        self._focus(row)
        response.say(Act("drawbacks", subject=self._name(row)))
        response.say(*self._informs([row], self._taste.weaknesses(row)))
        return self._carry_on(response)

    def _beat(self, response: Response, criterion: str, direction: int) -> Next:
        """Rows that go further than the current ones on one criterion, from a looser request if need be."""
        showing, results = self.showing, self.results
        merits = results.merits[criterion]
        bar = max(direction * merits[row] for row in showing.current)
        # After a row that was only named, "something cheaper" means something like it.
        like = results.rows[showing.current[0]]
        wanted = showing.query if showing.rows else tuple((s, like[s][0]) for s in self._searched if like[s])
        for query in (wanted, *self._loosened(wanted)):
            if rows := [row for row in results.matching(query) if direction * merits[row] > bar]:
                if direction > 0:
                    self._prioritize(criterion)
                if showing.rows and query != wanted:
                    response.say(Act("widened"))
                self.showing = Showing(query if showing.rows else (), self._ranked(rows))
                return self._next_page(response, criterion)
        response.say(Act("nothing_better", criterion) if direction > 0 else Act("no_more"))
        return self._carry_on(response)
