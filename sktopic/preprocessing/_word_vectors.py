"""Word vectors from a mapping, a file or a sentence encoder."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Any, Literal

import numpy as np

from sktopic._utils.memo import Memo
from sktopic._utils.messages import check_option, name_some, warn
from sktopic._utils.types import Floats
from sktopic.preprocessing._encoder import SentenceEncoder
from sktopic.preprocessing._vector_files import read_vectors

UnknownVector = Literal["drop", "raise"]
FILE_SUFFIXES = (
    ".bin",
    ".csv",
    ".glove",
    ".gz",
    ".kv",
    ".model",
    ".tsv",
    ".txt",
    ".vec",
    ".w2v",
    ".zip",
)


class WordVectors:
    """Looks up word vectors, and caches those that come from a file or an encoder."""

    def __init__(self, source: Any) -> None:
        if isinstance(source, str | os.PathLike):
            source = _open(source)
        source = getattr(source, "wv", source)  # a whole gensim model
        is_mapping = hasattr(source, "__getitem__") and not isinstance(
            source, Sequence | np.ndarray
        )
        if not is_mapping and not isinstance(source, Path | SentenceEncoder):
            raise ValueError(
                "embeddings must be a mapping from words to vectors, gensim KeyedVectors, the "
                "path of a word2vec or GloVe file, or a sentence encoder's name, not "
                f"{type(source).__name__}. For a matrix, pass dict(zip(words, matrix))."
            )
        self._source, self._memo = source, Memo()

    @classmethod
    def of(cls, source: Any) -> "WordVectors":
        """Wrap a source, unless it is wrapped already."""
        return source if isinstance(source, cls) else cls(source)

    def expect(self, words: Iterable[str]) -> None:
        """Prefetch words that may be looked up later, so that a file is read only once."""
        if isinstance(self._source, Path):
            self._fetch(list(words))

    def look_up(
        self, words: Iterable[str], unknown: UnknownVector, fate: str = "They are left out."
    ) -> dict[str, Floats]:
        """Return the vectors of the words that have one, and report those that have none."""
        check_option("unknown", unknown, ["drop", "raise"])
        words = list(dict.fromkeys(words))
        found = {word: _check_vector(word, value) for word, value in self._fetch(words).items()}
        if len(widths := sorted({len(vector) for vector in found.values()})) > 1:
            raise ValueError(f"The word vectors must be equally long, but have lengths {widths}.")
        found = {word: vector for word, vector in found.items() if vector.any()}
        if missing := [word for word in words if word not in found]:
            problem = (
                f"The embeddings cover {len(found):,} of {len(words):,} words "
                f"({len(found) / len(words):.0%}); there is no vector, or only zeros, for "
                f"{name_some(missing)}."
            )
            if unknown == "raise" or not found:
                raise ValueError(f"{problem} Use embeddings with the model's vocabulary.")
            warn(f"{problem} {fate}")
        return found

    def _fetch(self, words: list[str]) -> dict[str, Any]:
        source = self._source
        if not isinstance(source, Path | SentenceEncoder):
            return {word: source[word] for word in words if word in source}
        with self._memo.lock:
            known = self._memo.items
            if new := [word for word in words if word not in known]:
                if isinstance(source, Path):
                    known.update(dict.fromkeys(new) | read_vectors(source, new))
                else:
                    known.update(zip(new, source.transform(new), strict=True))
            return {word: known[word] for word in words if known[word] is not None}


def unit(vectors: Floats) -> Floats:
    """Scale along the last axis to length 1. Zeros stay, and so have cosine 0 with anything."""
    peaks = np.abs(vectors).max(axis=-1, keepdims=True, initial=0)
    scaled = vectors / np.where(peaks > 0, peaks, 1)  # so that no square overflows
    return scaled / np.where(peaks > 0, np.linalg.norm(scaled, axis=-1, keepdims=True), 1)


def _open(name: str | os.PathLike[str]) -> Path | SentenceEncoder:
    path = Path(name).expanduser()
    if path.is_dir():
        return SentenceEncoder(str(path))
    if path.is_file():
        return path.resolve()
    if not isinstance(name, str) or path.is_absolute() or path.suffix.lower() in FILE_SUFFIXES:
        raise FileNotFoundError(f"There is no file of word vectors at {path}.")
    return SentenceEncoder(name)


def _check_vector(word: str, value: Any) -> Floats:
    vector = np.asarray(value, dtype=np.float64)
    if vector.ndim != 1 or not np.all(np.abs(vector) < 1e150):
        raise ValueError(
            f"The vector of {word!r} must be one row of finite numbers, but has shape "
            f"{vector.shape}, or holds NaN or infinity."
        )
    return vector
