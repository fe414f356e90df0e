"""Turns a published Whisper model into the files that the recognizer loads, once."""

import hashlib
import io
import itertools
import sys
from pathlib import Path
from typing import Any, Literal

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from pydantic import BaseModel, Field

from voice_agent.errors import InputError
from voice_agent.files import read_json, write_atomic
from voice_agent.models import cache_folder, fetch, fingerprint

FORMAT = 4
"""Part of the folder's name, so raise it when the graphs change."""


class Config(BaseModel):
    """What is needed of a model's `config.json`."""

    model_type: Literal["whisper"]
    encoder_layers: int
    decoder_layers: int
    decoder_attention_heads: int
    num_mel_bins: int
    vocab_size: int


class Manifest(BaseModel):
    format: Literal[1] = 1
    digest: str
    """Of the published weights. It names the model wherever they came from."""
    bands: int
    layers: int
    opening: list[int]
    """The tokens that ask for English text without times."""
    context: int
    """The token that comes before text from earlier in the recording."""
    tokens: list[str]
    """The text of each token below the one that ends a transcript."""


def prepared(source: str) -> Path:
    """The folder that holds `source`, a repository or folder, ready to load."""
    weights = fetch(source, "model.safetensors")
    folder = cache_folder() / "whisper" / f"{FORMAT}-{fingerprint(weights)[:16]}"
    if not (folder / "manifest.json").is_file():
        try:
            folder.mkdir(parents=True, exist_ok=True)
            with FileLock(folder / "lock"):
                if not (folder / "manifest.json").is_file():
                    _prepare(source, weights, folder)
        except OSError as error:
            raise InputError(f"{folder}: cannot be written: {error.strerror}") from None
    return folder


def _prepare(source: str, path: Path, folder: Path) -> None:
    from safetensors import SafetensorError, safe_open

    from voice_agent.hearing import graphs

    config, vocabulary, aligned = read_description(source)
    print(f"Preparing {source}, which is done once...", file=sys.stderr)

    def weights(name: str) -> NDArray[np.float32]:
        with safe_open(path, "np") as file:
            return np.asarray(file.get_tensor(f"model.{name}"), np.float32)

    try:
        layers = config.decoder_layers
        write_atomic(folder / "encoder.onnx", graphs.encoder(weights, config.encoder_layers, layers))
        write_atomic(folder / "decoder.onnx", graphs.decoder(weights, layers, aligned))
        _save(folder / "embeddings.npy", weights("decoder.embed_tokens.weight").astype(np.float16))
        opening, context = vocabulary.opening(config), vocabulary.special("startofprev")
        tokens = vocabulary.texts()
    except (SafetensorError, KeyError, TypeError) as error:
        raise InputError(f"{source}: not a whole Whisper model in 16- or 32-bit floats: {error}") from None
    with path.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()[:12]
    manifest = Manifest(
        digest=digest,
        bands=config.num_mel_bins,
        layers=layers,
        opening=opening,
        context=context,
        tokens=tokens,
    )
    # Last, because it marks the folder as complete.
    write_atomic(folder / "manifest.json", manifest.model_dump_json())


def read_description(source: str) -> tuple[Config, "_Tokenizer", list[tuple[int, int]]]:
    """All that is published beside the weights."""
    config = read_json(fetch(source, "config.json"), Config)
    return config, read_json(fetch(source, "tokenizer.json"), _Tokenizer), _aligned(source, config)


def _aligned(source: str, config: Config) -> list[tuple[int, int]]:
    """The heads that follow the speech. If the publisher names none, those of the upper layers stand in."""
    try:
        return read_json(fetch(source, "generation_config.json"), _Generation).alignment_heads
    except InputError:
        upper = range(config.decoder_layers // 2, config.decoder_layers)
        return list(itertools.product(upper, range(config.decoder_attention_heads)))


def _save(path: Path, array: NDArray[Any]) -> None:
    content = io.BytesIO()
    np.save(content, array)
    write_atomic(path, content.getvalue())


class _Generation(BaseModel):
    alignment_heads: list[tuple[int, int]] = Field(min_length=1)


class _Added(BaseModel):
    id: int
    content: str


class _Pieces(BaseModel):
    vocab: dict[str, int]


class _Tokenizer(BaseModel):
    added_tokens: list[_Added]
    model: _Pieces

    def special(self, name: str) -> int:
        return {token.content: token.id for token in self.added_tokens}[f"<|{name}|>"]

    def opening(self, config: Config) -> list[int]:
        multilingual = config.vocab_size > 51_864
        language = ["en", "transcribe"] if multilingual else []
        names = ["startoftranscript", *language, "notimestamps"]
        return [self.special(name) for name in names]

    def texts(self) -> list[str]:
        """Undoes the byte-level alphabet, in which bytes that do not print stand from U+0100 on."""
        printing = [*range(33, 127), *range(161, 173), *range(174, 256)]
        others = sorted(set(range(256)) - set(printing))
        byte = {chr(b): b for b in printing} | {chr(256 + n): b for n, b in enumerate(others)}
        pieces = sorted(self.model.vocab, key=self.model.vocab.__getitem__)[: self.special("endoftext")]
        return [bytes(byte[letter] for letter in piece).decode(errors="replace") for piece in pieces]
