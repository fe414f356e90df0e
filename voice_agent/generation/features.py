"""What the ranker sees of a candidate: counts over its words, its concepts, its plan and its context."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import TypeAlias

from voice_agent.generation.syntax import PlanTree

Features: TypeAlias = Counter[str]

MOST_DEPTH = 50

_TOKEN = re.compile(r"'?\w+|[^\w\s-]")
_PAIR = re.compile(r"([^\[\],]{1,100})\[([^\[\]]*)\]")
_NAME_WORD = re.compile(r"[A-Z]?[a-z]{4,}")
_FLAGS = ("yes", "no", "true", "false")
_STOPS = frozenset(".?!")
_SLIPS = {
    "slip: small letter starts a sentence": re.compile(r"(?:^|[.?!] )[a-z]"),
    "slip: space before punctuation": re.compile(r" [.,?!]"),
    "slip: a before a vowel": re.compile(r" a [aeioAEIO]"),
}


class Content:
    """What a plan says, as (concept, words) pairs, so that features can mask values and miss them."""

    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        self.pairs = pairs
        self._values: dict[str, list[tuple[list[str], int]]] = {}
        """Each value's tokens and place in `pairs`, by its first token."""
        self._signs: list[tuple[int, set[str]]] = []
        """The stems that show a concept in other words."""
        for index, (concept, value) in enumerate(pairs):
            tokens = _tokens(value)
            if value.lower() in _FLAGS:
                self._signs.append((index, {word.lower()[:5] for word in _NAME_WORD.findall(concept)}))
            elif tokens:
                self._values.setdefault(tokens[0], []).append((tokens, index))
                self._signs.append((index, {token[:5] for token in tokens} - {"the"}))
        for values in self._values.values():
            values.sort(key=lambda value: -len(value[0]))
        # `inform.decor` is masked as `<inform>`, so that what is learned holds for any agent's slots.
        self._masks = [f"<{concept.partition('.')[0]}>" for concept, _ in pairs]

    @classmethod
    def parse(cls, text: str) -> "Content":
        """From `slot[value], ...`. Any other text is a content with no known values."""
        return cls([(concept.strip(), value.strip()) for concept, value in _PAIR.findall(text)])

    def __str__(self) -> str:
        brackets = str.maketrans("[]", "()")
        return ", ".join(f"{concept}[{value.translate(brackets)}]" for concept, value in self.pairs)

    def features(self, text: str, tree: PlanTree | None = None) -> Features:
        tokens = _tokens(text)
        masked, said = self._mask(tokens)
        padded = ["^", *masked, "$"]
        bigrams = list(map(" ".join, pairwise(padded)))
        order = ["^", *[self.pairs[index][0] for index in said], "$"]
        features = Counter(masked)
        features.update(bigrams)
        features.update(map(" ".join, zip(bigrams, padded[2:], strict=False)))
        features.update([f"concepts: {a} > {b}" for a, b in pairwise(order)])
        features.update([name for name, slip in _SLIPS.items() if slip.search(text)])
        features.update(self._coverage(text, tokens, said))
        if tree is not None:
            features.update(_tree_features(tree))
        stops = [-1, *[at for at, token in enumerate(masked) if token in _STOPS], len(masked)]
        lengths = [after - before - 1 for before, after in pairwise(stops) if after - before > 1] or [0]
        long_words = [token for token in masked if len(token) > 3]
        features["count: words"] = sum(lengths)
        features["count: different words"] = len(set(masked))
        features["count: sentences"] = len(lengths)
        features["count: words in the longest sentence"] = max(lengths)
        features["count: words in the shortest sentence"] = min(lengths)
        features["count: words in the first sentence"] = lengths[0]
        features["count: words in the last sentence"] = lengths[-1]
        features["count: words per 4 concepts"] = 4 * sum(lengths) // max(1, len(self.pairs))
        features["count: concepts per 2 sentences"] = 2 * len(said) // len(lengths)
        features["count: repeated words"] = len(long_words) - len(set(long_words))
        features["count: repeated word pairs"] = len(bigrams) - len(set(bigrams))
        features["count: repeated values"] = len(said) - len(set(said))
        return features

    def _mask(self, tokens: list[str]) -> tuple[list[str], list[int]]:
        """The tokens with each value as one mask, and the values' places in `pairs`, as they are said."""
        masked: list[str] = []
        said: list[int] = []
        done = 0
        for at in [at for at, token in enumerate(tokens) if token in self._values]:
            fits = [v for v in self._values[tokens[at]] if at >= done and tokens[at : at + len(v[0])] == v[0]]
            if fits:
                # Where two concepts have the same value, the second mention is the second concept.
                value, index = next((v for v in fits if v[0] == fits[0][0] and v[1] not in said), fits[0])
                masked += [*tokens[done:at], self._masks[index]]
                said.append(index)
                done = at + len(value)
        return masked + tokens[done:], said

    def _coverage(self, text: str, tokens: list[str], said: list[int]) -> list[str]:
        found = ["slip: name in other letter case" for i in said if _miscased(self.pairs[i][1], text)]
        unsaid = [(index, signs) for index, signs in self._signs if index not in said]
        stems = {token[:5] for token in tokens} if unsaid else set()
        for index, signs in unsaid:
            concept, value = self.pairs[index]
            how = "reworded" if signs & stems else "missing"
            found += [f"count: {how}", f"{how}: {concept}"]
            if value.lower() in _FLAGS:
                found.append(f"{how}: {concept} = {value.lower()}")
        return found


def _tokens(text: str) -> list[str]:
    """A possessive's `'s` is a token of its own, so that the name before it can be masked."""
    return _TOKEN.findall(text.lower().replace("\N{RIGHT SINGLE QUOTATION MARK}", "'"))


def _miscased(value: str, text: str) -> bool:
    return value[0].isupper() and value not in text


def _tree_features(tree: PlanTree) -> list[str]:
    """Nodes, traversals, sisters, ancestors and leaves, as SPoT counts them."""
    found: list[str] = []
    leaves: list[str] = []

    def visit(node: PlanTree, parent: str) -> str:
        label = node if isinstance(node, str) else str(node[0])
        found.extend((f"node: {label}", f"ancestor: {parent} > {label}"))
        if isinstance(node, str):
            leaves.append(node)
        else:
            children = [visit(child, label) for child in node[1:]]
            found.append(f"traversal: {label} > {' '.join(children)}")
            found.extend([f"sisters: {a} {b}" for a, b in pairwise(children)])
        return label

    visit(tree, "^")
    return found + [f"leaves: {a} {b}" for a, b in pairwise(["^", *leaves, "$"])]


def in_context(features: Features, after: Iterable[str]) -> Features:
    """Adds what may matter more or less after a turn with acts of these kinds.

    The context is the same for every candidate, so it can only count together with something that is not.
    """
    for kind in after:
        for name in ("words", "sentences"):
            features[f"after {kind}: {name}"] = features[f"count: {name}"]
    return features


def write_tree(tree: PlanTree) -> str:
    return tree if isinstance(tree, str) else f"({' '.join(map(write_tree, tree))})"


def outline(tree: PlanTree, indent: int = 0) -> list[str]:
    """A line for each node, with its children indented under it."""
    label, *children = (tree,) if isinstance(tree, str) else tree
    return [f"{' ' * indent}{label}", *(line for child in children for line in outline(child, indent + 2))]


def read_tree(text: str) -> PlanTree:
    stack: list[list[PlanTree]] = [[]]
    for token in re.findall(r"[()]|[^\s()]+", text):
        if token == "(" and len(stack) <= MOST_DEPTH:
            stack.append([])
        elif token == ")" and len(stack) > 1 and stack[-1] and isinstance(stack[-1][0], str):
            node = tuple(stack.pop())
            stack[-1].append(node)
        elif token in "()":
            raise ValueError("not a sentence plan")
        else:
            stack[-1].append(token)
    if len(stack) > 1 or len(stack[0]) != 1:
        raise ValueError("not a sentence plan")
    return stack[0][0]
