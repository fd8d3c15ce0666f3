"""The reference corpus, in which words are counted alone and in pairs."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.utils import check_array

from sktopic._data.counts import offsets, read_only_csr
from sktopic._data.texts import batches, find_texts, is_stream, is_tokenized, rereadable
from sktopic.metrics._windows import count_shared, encode, find_runs, invert
from sktopic.preprocessing._vocabulary import Vocabulary, check_vocabulary

Int64 = NDArray[np.int64]
WHOLE_DOCUMENT = 2**32  # a window that no document outgrows


@dataclass(frozen=True)
class Index:
    """Where each word occurs in some documents."""

    ids: dict[str, int]
    word_starts: Int64
    occurrences: Int64  # document << 32 | position, ascending for each word
    doc_lengths: Int64 | None  # None for a count matrix, which has no positions
    n_documents: int

    @classmethod
    def of_tokens(
        cls, documents: Iterable[Sequence[str]], terms: Iterable[str] | None = None
    ) -> "Index":
        """Index every word of some token lists, or only those that `terms` need."""
        words = dict.fromkeys(word for term in terms or () for word in (term, *term.split(" ")))
        ids = {word: i for i, word in enumerate(words)}
        tokens, starts = encode(list(documents), ids, terms is None)
        return cls(ids, *invert(tokens, starts, len(ids)), np.diff(starts), len(starts) - 1)

    @classmethod
    def of_counts(cls, X: Any, vocabulary: Vocabulary | None) -> "Index":
        """Index a documents × words matrix, of which only the non-zero places matter."""
        if vocabulary is None and (vocabulary := getattr(X, "columns", None)) is None:
            raise ValueError(
                "The reference holds numbers. Pass lists of tokens, or name the columns of a "
                "count matrix with vocabulary=."
            )
        words = check_vocabulary(vocabulary)
        matrix = check_array(X, accept_sparse="csr", ensure_non_negative=True, input_name="X")
        if matrix.shape[1] != len(words):
            raise ValueError(
                f"The reference has {matrix.shape[1]:,} columns, but there are {len(words):,} "
                "words. Give one word for each column."
            )
        by_word = read_only_csr(matrix).tocsc()
        by_word.sum_duplicates()
        by_word.eliminate_zeros()
        ids = {word: i for i, word in enumerate(words)}
        occurrences = by_word.indices.astype(np.int64) << 32
        return cls(ids, by_word.indptr.astype(np.int64), occurrences, None, matrix.shape[0])

    def count(
        self, terms: Sequence[str], left: Int64, right: Int64, window_size: int | None
    ) -> tuple[int, Int64]:
        """Return the number of windows, and how many hold each pair of the terms."""
        size = min(int(window_size or WHOLE_DOCUMENT), WHOLE_DOCUMENT)
        if window_size is None:
            first_windows = np.arange(self.n_documents + 1, dtype=np.int64)
        elif self.doc_lengths is None:
            raise ValueError(
                f"A count matrix has no word order, so windows of {window_size} tokens cannot "
                "be counted in it. Pass window_size=None to count whole documents, or give "
                "texts as the reference."
            )
        else:
            first_windows = offsets(np.maximum(1, self.doc_lengths - size + 1))
        found = [self._find(term) for term in terms]
        runs = find_runs(
            offsets([len(part) for part in found]), np.concatenate(found), first_windows, size
        )
        return int(first_windows[-1]), count_shared(*runs, left, right)

    def _find(self, term: str) -> Int64:
        """Return a term's occurrences; one with spaces also matches a run of tokens."""
        if " " not in term or self.doc_lengths is None:
            return self._find_word(term)
        first, *others = term.split(" ")
        places = self._find_word(first)
        for distance, word in enumerate(others, start=1):
            places = np.intersect1d(places, self._find_word(word) - distance, assume_unique=True)
        return np.union1d(places, self._find_word(term))

    def _find_word(self, word: str) -> Int64:
        if (i := self.ids.get(word)) is None:
            return self.occurrences[:0]
        return self.occurrences[self.word_starts[i] : self.word_starts[i + 1]]


def pair_probabilities(
    reference: Any,
    terms: Sequence[str],
    pairs: Int64,
    window_size: int | None,
    vocabulary: Vocabulary | None,
) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Return the share of windows that hold each term, and the share that hold each pair.

    The reference is an `Index`, token lists, a count matrix, or a stream of token lists,
    which is read once and in batches.
    """
    if window_size is not None and (not isinstance(window_size, Integral) or window_size < 2):
        raise ValueError(
            f"window_size must be an integer of at least 2, or None for whole documents, "
            f"not {window_size!r}."
        )
    n = len(terms)
    keys = np.concatenate([np.arange(n) * (n + 1), pairs.min(axis=1) * n + pairs.max(axis=1)])
    distinct, position = np.unique(keys.astype(np.int64), return_inverse=True)
    left, right = np.divmod(distinct, n)
    n_windows, counts = 0, np.zeros(len(distinct), dtype=np.int64)
    for index in _indices(reference, terms, vocabulary):
        more_windows, more_counts = index.count(terms, left, right, window_size)
        n_windows += more_windows
        counts += more_counts
    if n_windows == 0:
        raise ValueError(
            "The reference has no documents. If it is a generator, it may have been used up."
        )
    probabilities = counts[position] / n_windows
    return probabilities[:n], probabilities[n:]


def _indices(
    reference: Any, terms: Sequence[str], vocabulary: Vocabulary | None
) -> Iterator[Index]:
    if isinstance(reference, Index):
        yield reference
        return
    for part in batches(reference) if is_stream(reference) else [rereadable(reference)]:
        if (texts := find_texts(part)) is None:
            yield Index.of_counts(part, vocabulary)
        elif texts and not is_tokenized(texts):
            raise ValueError(
                "The reference must be lists of tokens, not strings. Split them as the model "
                "did, for example with lda.vectorizer_.tokenize(texts), or use a scorer."
            )
        else:
            yield from (Index.of_tokens(batch, terms) for batch in batches(texts))
