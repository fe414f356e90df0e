"""What the ranker sees of a candidate: counts over its words, its concepts, its plan and its context."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import TypeAlias

from voice_agent.generation.syntax import Tree

Features: TypeAlias = Counter[str]

_TOKEN = re.compile(r"\w+(?:'\w+)?|[^\w\s]")


class Content:
    def __init__(self, pairs: Sequence[tuple[str, str]]) -> None:
        self.pairs = pairs

    def features(self, text: str, tree: Tree | None = None) -> Features:
        tokens = _TOKEN.findall(text.lower())
        return Counter({"words": len(tokens)})


def in_context(features: Features, after: Iterable[str]) -> Features:
    return features


def write_tree(tree: Tree) -> str:
    return tree if isinstance(tree, str) else f"({' '.join(map(write_tree, tree))})"
