"""Turns the published sentence encoders into one int8 network, once."""

import io
import sys
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from voice_agent.errors import InputError
from voice_agent.files import write_atomic
from voice_agent.models import REVISIONS, cache_folder, fetch

if TYPE_CHECKING:
    from voice_agent.networks import Graph

FORMAT = 1
"""Part of the folder's name, so raise it when the graph changes."""
HEADS = 12
WIDTH = 384
WEIGHTS, TOKENIZER = "model.safetensors", "tokenizer.json"


@dataclass(frozen=True)
class Published:
    repository: str
    layers: int

    @property
    def revision(self) -> str:
        return REVISIONS[self.repository]

    def file(self, name: str) -> Path:
        return fetch(self.repository, name)


MODELS = (
    Published("sentence-transformers/all-MiniLM-L6-v2", 6),
    Published("intfloat/e5-small-v2", 12),
)
"""They share a vocabulary. Their errors differ, so the pair equals a model of twice their cost."""


def folder() -> Path:
    """Holds the network, and whatever is worked out from its vectors."""
    return cache_folder() / "encoder" / "-".join([str(FORMAT), *(model.revision[:8] for model in MODELS)])


def prepared() -> Path:
    ready = folder() / TOKENIZER
    if not ready.is_file():
        from filelock import FileLock

        try:
            folder().mkdir(parents=True, exist_ok=True)
            with FileLock(folder() / "lock"):
                if not ready.is_file():
                    _prepare()
                    write_atomic(ready, MODELS[0].file(TOKENIZER).read_bytes())
        except OSError as error:
            raise InputError(f"{folder()}: cannot be written: {error.strerror}") from None
    return folder()


def fetch_all() -> None:
    """What `prepared` would need on a new machine."""
    for model in MODELS:
        model.file(WEIGHTS)
    MODELS[0].file(TOKENIZER)


def _prepare() -> None:
    from safetensors import SafetensorError, safe_open

    from voice_agent.networks import Graph

    print("Preparing the sentence encoder, which is done once...", file=sys.stderr)
    paths = [model.file(WEIGHTS) for model in MODELS]

    def weights(name: str) -> NDArray[np.float32]:
        number, _, name = name.partition(".")
        try:
            with safe_open(paths[int(number)], "np") as file:
                return np.asarray(file.get_tensor(name), np.float32)
        except SafetensorError as error:
            raise InputError(f"{paths[int(number)]}: not the whole model: {error}") from None

    graph = Graph(weights)
    words = graph.input("words", len(MODELS), "tokens", WIDTH)
    outputs = [_model(graph, words, number, model.layers) for number, model in enumerate(MODELS)]
    graph.output("vectors", graph.op("Concat", *outputs, axis=2))
    write_atomic(folder() / "network.onnx", graph.serialized())
    # The words' table stays outside the graph, so that processes share it and read only the rows they need.
    table = [weights(f"{number}.embeddings.word_embeddings.weight") for number in range(len(MODELS))]
    content = io.BytesIO()
    np.save(content, np.stack(table).astype(np.float16))
    write_atomic(folder() / "words.npy", content.getvalue())


def _model(g: "Graph", words: str, number: int, layers: int) -> str:
    def norm(x: str, added: str, name: str) -> str:
        return g.norm(g.op("Add", x, added), f"{name}.LayerNorm", epsilon=1e-12)

    name = f"{number}.embeddings"
    places = (
        g.weights(f"{name}.position_embeddings.weight") + g.weights(f"{name}.token_type_embeddings.weight")[0]
    )
    used = g.op("Slice", places, [0], g.op("Shape", words, start=1, end=2))
    x = norm(g.op("Gather", words, [number]), used, name)
    for layer in (f"{number}.encoder.layer.{n}" for n in range(layers)):
        parts = (g.linear(x, f"{layer}.attention.self.{part}") for part in ("query", "key", "value"))
        mixed = g.op("com.microsoft.MultiHeadAttention", *parts, num_heads=HEADS)
        x = norm(x, g.linear(mixed, f"{layer}.attention.output.dense"), f"{layer}.attention.output")
        wide = g.op("com.microsoft.FastGelu", g.linear(x, f"{layer}.intermediate.dense"))
        x = norm(x, g.linear(wide, f"{layer}.output.dense"), f"{layer}.output")
    return x
