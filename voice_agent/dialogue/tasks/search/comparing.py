"""Sets rows against each other: how they compare, which is ahead, and why one is best."""

from collections.abc import Sequence

from voice_agent.acts import ANY, Act
from voice_agent.dialogue.response import Response
from voice_agent.dialogue.tasks.search.match import Taste
from voice_agent.dialogue.tasks.search.presenting import Presenting, Showing
from voice_agent.dialogue.tasks.search.references import MOST_COMPARED
from voice_agent.dialogue.tasks.task import PAGE, Next
from voice_agent.grammar.numbers import cardinal


class Comparing(Presenting):
    _singled: tuple[int, str] | None = None
    """The row last found to be ahead, and on what."""

    @property
    def _taste(self) -> Taste:
        return Taste(self.results, self._priorities)

    def _list(self, rows: tuple[int, ...]) -> None:
        showing = self.showing
        said = max(showing.said, len(rows)) if set(rows) == set(showing.rows[: len(rows)]) else showing.said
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
        """On the `attributes` that the caller named, or else on as much as a listener can hold."""
        results = self.results
        if not attributes and rows[2:] and results.merits:
            attributes = self._headlines()
            rows = tuple(sorted(rows, key=lambda row: -results.merits[attributes[0]][row]))
        elif not attributes:
            attributes = [name for name in results.mention if len({results.rows[r][name] for r in rows}) > 1]
            if results.merits:  # The foremost is told even if they are level on it.
                attributes += dict.fromkeys(
                    (*self._taste.differences(*self._ranked(rows)), self._taste.order[0])
                )
        self._list(rows)
        response.say(*self._side_by_side("shortlist", rows, attributes))
        return self._carry_on(response)

    def _headlines(self) -> list[str]:
        """The foremost criterion that is judged in words, and the foremost figure."""
        order = self._taste.order
        figures = [name for name in order if name in self.results.figures]
        words = [name for name in order if name not in figures]
        return list(dict.fromkeys([*words[:1], *figures[:1], *order]))[:2]

    def _single_out(
        self, response: Response, rows: tuple[int, ...], criteria: Sequence[str], direction: int
    ) -> Next:
        """Says which of the rows do best on the criteria, or worst. "That one" is then the row in front."""
        merits, kind = self.results.merits[criteria[0]], "ahead" if direction > 0 else "behind"
        known = [row for row in rows if self._informs([row], criteria[:1])] or rows
        furthest = max(direction * merits[row] for row in known)
        front = [row for row in known if direction * merits[row] == furthest]
        self._singled = (self._ranked(front)[0], criteria[0]) if direction > 0 else None
        if len(rows) <= MOST_COMPARED:
            self._list(tuple(sorted(rows, key=lambda row: -direction * merits[row])))
            if rows[1:] and len(front) == len(rows) and not criteria[1:]:
                response.say(Act("tie"))
            response.say(*self._side_by_side(kind, rows, criteria))
            self._focus(*front)
            return self._carry_on(response)
        row = self._ranked(front)[0]
        self.showing = self.showing._replace(current=(row,), earlier=())
        if 1 < len(front) <= PAGE:
            self._list(self._ranked(front))
            response.say(Act("tie"), *self._side_by_side(kind, self.showing.listed, criteria[:1]))
        elif front[1:]:
            response.say(Act("many_tied", values=(cardinal(len(front)),)))
            response.say(*self._informs([row], criteria[:1]))
        else:
            response.say(*self._side_by_side(kind, front, criteria[:1]))
        return self._carry_on(response)

    def _choose(self, response: Response, rows: tuple[int, ...], *, why: bool = False) -> Next:
        """Recommends one of the rows, with what decided it. Of two, it tells where each is ahead."""
        taste = self._taste
        pick, *others = self._ranked(rows)
        just_compared = set(rows) == set(self.showing.listed) == set(self.showing.current)
        all_heard = rows != self.showing.rows or set(rows) <= {
            *self.showing.listed,
            *rows[: self.showing.said],
        }
        if len(rows) == 2 or rows != self.showing.rows:
            self._list(rows)
        self.showing = self.showing._replace(current=(pick,), earlier=())
        self._singled = None
        name, foremost = self._name(pick), taste.order[0]
        deciding = taste.advantages(pick, others[0]) if others else []
        merits = self.results.merits[foremost]
        level = bool(others) and all(merits[row] == merits[pick] for row in others)
        if level and (why or self._priorities):
            response.say(Act("level" if all_heard else "matches_level", foremost))
        if len(others) == 1 and deciding:
            pressed = why or Act("best", subject=name) in response.before.said
            self._prefer(response, pick, others[0], in_full=pressed, conceding=not (just_compared or pressed))
            return self._carry_on(response)
        told = {*(taste.telling(rows) if why else taste.worth_saying(pick, rows)), *deciding[:1]}
        criteria = [criterion for criterion in taste.order if criterion in told]
        if level and (why or self._priorities):
            criteria = list(dict.fromkeys([*deciding[:1], *criteria[1:]]))
        leads: list[str] = []
        if why and deciding:
            # It is picked for something that it leads on. A price that beats its rival's is no drawback.
            leads = [each for each in deciding if not taste.is_beaten(pick, rows, each)]
            if len(rows) <= MOST_COMPARED:  # The caller has heard them all, and would notice a tie.
                leads = [each for each in leads if all(each in taste.advantages(pick, r) for r in others)]
            dear = set(taste.weaknesses(pick)).intersection(deciding, self.results.figures)
            criteria = list(dict.fromkeys([*leads[:1], *(each for each in criteria if each not in dear)]))
        admitted = Act("trade_off", foremost, subject=name) in response.before.said
        if taste.is_beaten(pick, rows) and not (leads and admitted):
            response.say(Act("trade_off", foremost, subject=name))
        elif why and deciding and not leads:  # To recommend it again would be no answer.
            response.say(Act("all_round"))
        else:
            response.say(Act("option" if not others else "reason" if leads else "best", subject=name))
        response.say(*self._informs([pick], criteria))
        return self._carry_on(response)

    def _prefer(self, response: Response, pick: int, rival: int, *, in_full: bool, conceding: bool) -> None:
        """Praise is reason enough for one of two rows. Anything else needs the rival's value beside it."""
        deciding, names = self._taste.advantages(pick, rival)[0], (self._name(pick), self._name(rival))
        praised = deciding not in (*self.results.figures, *self._taste.weaknesses(pick))
        response.say(Act("best", subject=names[0]), Act("ahead", values=names))
        response.say(*self._informs([pick] if praised and not in_full else [pick, rival], [deciding]))
        if conceding and (lost := self._taste.advantages(rival, pick)):
            response.say(Act("ahead", lost[0], names[::-1]))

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
                given_up = [slot for slot, value in wanted if value != ANY and slot not in dict(query)]
                if showing.rows and given_up:
                    response.say(Act("widened", given_up[0]))
                ranked = self._ranked(rows)
                self.showing = Showing(query if showing.rows else (), ranked, listed=ranked[:1])
                if direction > 0:
                    response.say(Act("does_better", criterion, subject=self._name(ranked[0])))
                return self._next_page(response, criterion)
        response.say(Act("nothing_better", criterion) if direction > 0 else Act("no_more"))
        return self._carry_on(response)
