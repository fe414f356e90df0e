"""The word-level automaton that guides the recognizer, parses text and is walked by simulated callers.

Rules call each other instead of being copied, so a slot's values stand in one trie however many phrases
and prompts refer to them.
"""

import heapq
import itertools
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

GARBAGE = "$GARBAGE"
"""In `GraphNode.words`, stands for any one word. Whoever takes the arc adds its cost."""
NUMERAL = "$NUMERAL"
"""In `GraphNode.words`, stands for any one word made of digits, perhaps with a point."""

GARBAGE_COST = 5.0
"""What the parser pays for a word of garbage. Costs are in nats."""
PAUSE_COST = 0.008
"""For a phrase that runs on over a pause. It only breaks ties."""
MAX_DEPTH = 100
"""The most rules that can be open at once."""
MAX_MOVES = 20_000
"""The most states that are looked at between two words."""
EFFORT = 4_000
"""After this many moves for one word, the parser drops the dearer readings, which keeps its time linear."""


class Tag(NamedTuple):
    kind: Literal["open", "close", "literal"]
    text: str
    """The name of the span that opens or closes, or the content of an SRGS tag."""


class GraphNode:
    __slots__ = ("final", "jumps", "words")

    def __init__(self) -> None:
        self.words: dict[str, GraphNode] = {}
        self.jumps: list[Jump] = []
        self.final = False
        """The rule may end here."""

    def extend(self, words: Iterable[str]) -> "GraphNode":
        """The node after `words`, made if need be."""
        node = self
        for word in words:
            node = node.words.get(word) or node.words.setdefault(word, GraphNode())
        return node

    def jump(
        self,
        target: "GraphNode | None" = None,
        cost: float = 0.0,
        tag: Tag | None = None,
        call: str = "",
        rarity: float = 0.0,
    ) -> "GraphNode":
        """Adds an arc that takes no word, and returns its target: a new node unless one is given."""
        target = target or GraphNode()
        self.jumps.append(Jump(target, cost, rarity, tag, call))
        return target


class Jump(NamedTuple):
    target: GraphNode
    cost: float
    rarity: float
    """The further cost that comes from a grammar's weights and probabilities."""
    tag: Tag | None
    call: str
    """The rule to pass through on the way."""


State: TypeAlias = tuple[GraphNode, ...]
"""The nodes to return to, then the present one. The empty state is the end of the utterance."""


class SilentMove(NamedTuple):
    """A way to get from one state to another without a word."""

    state: State
    cost: float
    tags: tuple[Tag, ...]


@dataclass(slots=True)
class Span:
    """The words `start:end` as matched by a rule or, with no name, an SRGS tag that stood there."""

    name: str
    start: int
    end: int
    parts: list["Span"] = field(default_factory=list)
    literal: str = ""

    def walk(self) -> Iterator["Span"]:
        """Every span inside this one, in the order spoken."""
        for part in self.parts:
            yield part
            yield from part.walk()


_Trail: TypeAlias = "tuple[_Trail, int, tuple[Tag, ...]] | None"
"""The tags of a path with their positions, newest first."""


def trie(phrases: Iterable[Sequence[str]]) -> GraphNode:
    root = GraphNode()
    for phrase in phrases:
        root.extend(phrase).final = True
    return root


def spanning(name: str, call: str) -> GraphNode:
    """A rule that passes through the rule `call`, and marks the match as a span called `name`."""
    start = GraphNode()
    start.jump(tag=Tag("open", name), call=call).jump(tag=Tag("close", name)).final = True
    return start


class Automaton:
    def __init__(self, root: GraphNode, rules: Mapping[str, GraphNode], weighting: float = 1.0) -> None:
        """`weighting` scales what the grammars' weights cost."""
        self.weighting = weighting
        self.start: State = (root,)
        self.rules = rules
        """A call to a rule that is not here leads nowhere, which is how a prompt leaves a slot out."""
        self._nearby: dict[State, tuple[tuple[SilentMove, ...], SilentMove | None]] = {}
        self._first_words: dict[str, tuple[SilentMove, ...]] = {}

    def near(self, state: State) -> tuple[tuple[SilentMove, ...], SilentMove | None]:
        """The moves that do not pass through the start, cheapest first, and any way back to it.

        Most states of a loop lead back to its start, whose many moves are so worked out only once. The next
        words are the keys of `move.state[-1].words`. Prompts share those nodes, so whatever is worked out
        for a node can be kept by node.
        """
        if (found := self._nearby.get(state)) is None:
            if len(self._nearby) > 5_000:
                self._nearby.clear()
            stop = None if state == self.start else self.start
            reached = self.reach(state, stop)
            near = tuple(m for m in reached if m.state != stop and (not m.state or m.state[-1].words))
            found = self._nearby[state] = near, next((m for m in reached if m.state == stop), None)
        return found

    def reach(self, state: State, stop: State | None = None) -> list[SilentMove]:
        """The cheapest way to every state that needs no word, going no further than `stop`."""
        found: dict[State, SilentMove] = {}
        order = itertools.count()
        queue = [(0.0, next(order), SilentMove(state, 0.0, ()))]
        while queue and len(found) < MAX_MOVES:
            move = heapq.heappop(queue)[2]
            if move.state not in found:
                found[move.state] = move
                for step in self.jumps(move.state) if move.state != stop else ():
                    cost = move.cost + step.cost
                    heapq.heappush(
                        queue, (cost, next(order), SilentMove(step.state, cost, move.tags + step.tags))
                    )
        return list(found.values())

    def jumps(self, state: State) -> list[SilentMove]:
        """The single steps from `state` that take no word."""
        if not state:
            return []
        stack, node = state[:-1], state[-1]
        steps = [SilentMove(stack, 0.0, ())] if node.final else []
        for target, base, rarity, tag, call in node.jumps:
            cost, tags = base + rarity * self.weighting, (tag,) if tag else ()
            if not call:
                steps.append(SilentMove((*stack, target), cost, tags))
            elif call in self.rules and len(state) < MAX_DEPTH:
                steps.append(SilentMove((*stack, target, self.rules[call]), cost, tags))
        return steps

    @staticmethod
    def after(state: State, word: str) -> State:
        """The state after one of the keys of `state[-1].words`."""
        return (*state[:-1], state[-1].words[word])

    def match(self, words: Sequence[str], clauses: Sequence[int] = ()) -> list[Span] | None:
        """The spans on the cheapest path that says `words`, or None if there is no such path.

        `clauses` numbers each word's clause. Of two readings, the one whose phrases end at the pauses wins.
        """
        paths: dict[State, tuple[float, _Trail]] = {self.start: (0.0, None)}
        for position, word in enumerate(words):
            arcs = [(word, 0.0), (GARBAGE, GARBAGE_COST)]
            if word.replace(".", "").isdecimal():
                arcs.append((NUMERAL, 0.0))
            longer: dict[State, tuple[float, _Trail]] = {}
            paused = 0 < position < len(clauses) and clauses[position - 1] != clauses[position]
            for state, so_far, trail in self._affordable(paths, position):
                cost = so_far + PAUSE_COST if paused and state != self.start else so_far
                for key, extra in arcs:
                    for reached, toll, tags in self.taking(state, key):
                        target, total = self.after(reached, key), cost + toll + extra
                        if target not in longer or total < longer[target][0] - 1e-9:
                            longer[target] = total, (trail, position, tags) if tags else trail
            paths = longer
        ends = [
            (cost + move.cost, (trail, len(words), move.tags))
            for state, cost, trail in self._affordable(paths, len(words))
            for move in self.near(state)[0]
            if not move.state
        ]
        return _spans(min(ends, key=lambda end: end[0])[1]) if ends else None

    def taking(self, state: State, word: str) -> Sequence[SilentMove]:
        """The near moves to a state that takes `word`."""
        if state == self.start and word in self._first_words:
            return self._first_words[word]
        moves = [move for move in self.near(state)[0] if move.state and word in move.state[-1].words]
        if state == self.start and moves:
            self._first_words[word] = tuple(moves)
        return moves

    def _affordable(
        self, paths: Mapping[State, tuple[float, _Trail]], position: int
    ) -> Iterator[tuple[State, float, _Trail]]:
        """The cheapest, and the best that is back at the start, as only that is sure to find an end."""
        spent, at_start = 0, []
        for state, (cost, trail) in sorted(paths.items(), key=lambda path: path[1][0]):
            if state == self.start:
                at_start.append((cost, trail))
            elif spent < EFFORT:
                near, back = self.near(state)
                spent += 1 + len(near)
                if back:
                    at_start.append((cost + back.cost, (trail, position, back.tags) if back.tags else trail))
                yield state, cost, trail
        if at_start:
            yield self.start, *min(at_start, key=lambda path: round(path[0], 9))


def _spans(trail: _Trail) -> list[Span]:
    stack = [Span("", 0, 0)]
    while trail:
        trail, position, tags = trail
        for kind, text in reversed(tags):
            if kind == "close":
                stack.append(Span(text, position, position))
            elif kind == "literal":
                stack[-1].parts.append(Span("", position, position, literal=text))
            else:
                span = stack.pop()
                span.start = position
                span.parts.reverse()
                stack[-1].parts.append(span)
    return stack[0].parts[::-1]
