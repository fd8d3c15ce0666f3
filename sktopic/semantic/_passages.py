"""Documents as passages, each with a vector and words, so that a long one can be a mixture."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sktopic._data.counts import offsets
from sktopic.base._documents import Documents, count_texts
from sktopic.preprocessing._breaks import best_break, cut_evenly

# About what a small encoder reads at once, in any script.
PASSAGE_BYTES, PASSAGE_TOKENS = 900, 100


def split(text: Any) -> list[Any]:
    """Cut a string or a list of tokens into passages of nearly equal length."""
    if not isinstance(text, str):
        return cut_evenly(text, PASSAGE_TOKENS)
    if (n := -(-len(text.encode(errors="replace")) // PASSAGE_BYTES)) < 2:
        return [text]
    places, reach = (len(text) * i // n for i in range(1, n)), len(text) // (4 * n)
    cuts = [best_break(text, place - reach, place, place + reach) for place in places]
    return [text[a:b] for a, b in pairwise([0, *cuts, len(text)])]


class Passages(NamedTuple):
    """The passages of some documents, in their order."""

    vectors: NDArray[np.float32]  # a document that came with an embedding has only that one
    vector_rows: NDArray[np.intp]  # each passage's row of `vectors`
    counts: sparse.csr_array  # passages × words
    starts: NDArray[np.int64]  # each document's first passage, and the end of the last
    is_blank: NDArray[np.bool_]  # for each document

    @classmethod
    def of(cls, documents: Documents, vectorizer: Any) -> "Passages":
        """Split the documents, count the words of each passage, and find its vector."""
        pieces: Sequence[Sequence[Any]] = list(map(split, documents.texts or []))
        sizes = np.array(list(map(len, pieces)) or [1] * documents.n_rows, dtype=np.int64)
        if sizes.max(initial=1) == 1:
            counts = documents.counts
        else:
            assert documents.words is not None
            counts = count_texts(vectorizer, documents.words, [p for own in pieces for p in own])
        embeddings, starts = documents.embeddings, offsets(sizes)
        n_vectors = np.ones_like(sizes) if embeddings.sizes is None else embeddings.sizes
        owners = np.repeat(np.arange(len(sizes)), sizes)
        places = np.minimum(np.arange(len(owners)) - starts[owners], n_vectors[owners] - 1)
        rows = offsets(n_vectors)[owners] + places
        is_blank = embeddings.is_blank.copy()
        if pieces:  # even if it came with an embedding
            is_blank |= [not "".join(text).strip() for text in documents.texts or []]
        return cls(embeddings.vectors, rows, counts.floats(np.float32), starts, is_blank)

    @property
    def owners(self) -> NDArray[np.intp]:
        """Each passage's document."""
        return np.repeat(np.arange(len(self.is_blank)), np.diff(self.starts))

    @property
    def has_words(self) -> NDArray[np.bool_]:
        """Whether each passage has a word of the vocabulary."""
        return np.diff(self.counts.indptr) > 0

    def mixer(self, is_used: NDArray[np.bool_]) -> sparse.csr_array:
        """Return the documents × passages matrix that averages some passages by their lengths."""
        owners = self.owners
        weights = (1 + self.counts.sum(axis=1, dtype=np.float64)) * is_used * ~self.is_blank[owners]
        weights /= np.maximum(np.bincount(owners, weights, len(self.is_blank)), 1)[owners]
        entries = weights, np.arange(len(owners)), self.starts
        return sparse.csr_array(entries, (len(self.is_blank), len(owners)))
