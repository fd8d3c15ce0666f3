"""The tokens of a corpus, laid out so that threads can sample them side by side."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from sktopic._data.counts import Counts, offsets
from sktopic.gibbs._kernels import _bookkeeping

BYTES_PER_TOKEN = 10
TOKENS_AT_ONCE = 2**16


@dataclass(frozen=True)
class SamplingPlan:
    """How a corpus is sampled. It follows from the data and never from `n_jobs`."""

    sparse: bool  # which sampler
    n_blocks: int  # the side of the grid
    exact: bool  # whether every draw sees all earlier ones


class Grid:
    """Tokens in ``n_blocks ** 2`` cells, one for each block of documents and block of words.

    Blocks hold about equal numbers of tokens. Documents keep their row numbers. Words are
    renumbered so that each block is one range: `word_of_column` gives the new numbers.
    A cell's tokens are sorted by document, then word, whatever the order of the input.

    The columns may be several vocabularies side by side, each with its own blocks of words.
    """

    def __init__(
        self,
        counts: Counts,
        column_totals: NDArray[np.int64],
        layout: SamplingPlan,
        vocabulary_sizes: Sequence[int] = (),
    ) -> None:
        n_blocks = layout.n_blocks
        self.n_blocks, self.exact = n_blocks, layout.exact
        self.doc_sizes = counts.doc_lengths
        self.vocabulary_sizes = np.array(vocabulary_sizes or [len(column_totals)])
        self.column_of_word, self.word_edges = _deal_words(
            column_totals, self.vocabulary_sizes, n_blocks
        )
        self.word_of_column = np.empty(len(column_totals), dtype=np.int32)
        self.word_of_column[self.column_of_word] = np.arange(len(column_totals))
        self.word_sizes = column_totals[self.column_of_word]

        self.docs = np.empty(counts.n_tokens, dtype=np.int32)
        self.words = np.empty(counts.n_tokens, dtype=np.int32)
        self.topics = np.empty(counts.n_tokens, dtype=np.uint16)
        self.fingerprint = 0
        cell_starts = [0]
        for first, last in pairwise(_cut_documents(counts.doc_lengths, n_blocks)):
            word_starts = self._place(counts, slice(first, last), cell_starts[-1])
            cell_starts.extend(word_starts[self.word_edges[1:]])
            for start, stop in pairwise(word_starts[self.word_edges]):
                cell = slice(start, stop)
                _bookkeeping.sort_tokens(self.docs[cell], self.words[cell], first, last)
        self.cell_starts = np.array(cell_starts, dtype=np.int64)

    @cached_property
    def distinct_lengths(self) -> tuple[NDArray[np.int64], NDArray[np.intp]]:
        """The distinct lengths of the documents, and how many documents have each."""
        return np.unique(self.doc_sizes, return_counts=True)

    def vocabulary_totals(self, n_topics: int) -> NDArray[np.int64]:
        """Count each vocabulary's tokens of each topic."""
        totals = np.zeros((len(self.vocabulary_sizes), n_topics), dtype=np.int64)
        for cell, (start, stop) in enumerate(pairwise(self.cell_starts)):
            for first in range(start, stop, TOKENS_AT_ONCE):
                topics = self.topics[first : min(stop, first + TOKENS_AT_ONCE)]
                totals[cell // self.n_blocks % len(totals)] += np.bincount(topics, None, n_topics)
        return totals

    def export_topics(self) -> NDArray[np.uint16]:
        """Return the tokens' topics by column, then document, whatever the grid's layout."""
        topics = np.empty_like(self.topics)
        _bookkeeping.group_topics(self.words, self.topics, self._column_starts(), topics)
        return topics

    def import_topics(self, topics: NDArray[np.uint16]) -> None:
        """Undo `export_topics`."""
        _bookkeeping.ungroup_topics(self.words, self.topics, self._column_starts(), topics)

    def to_column_order(self, by_word: NDArray[np.float64]) -> None:
        """Move each word's row to its column's place, without a second copy of the matrix."""
        _bookkeeping.take_rows(by_word, self.word_of_column)

    def _column_starts(self) -> NDArray[np.int64]:
        return offsets(self.word_sizes[self.word_of_column])[self.column_of_word]

    def _place(self, counts: Counts, rows: slice, start: int) -> NDArray[np.int64]:
        """Write out one block of documents by word; return where each word's tokens start."""
        word_starts = start + offsets(counts.word_totals(rows)[self.column_of_word])
        cursors = word_starts.copy()
        for part, indptr, columns, repeats in counts.chunks(rows):
            self.fingerprint += _bookkeeping.place_tokens(
                part.start,
                indptr,
                columns,
                repeats,
                self.word_of_column,
                cursors,
                self.docs,
                self.words,
            )
        self.fingerprint %= 2**64
        return word_starts


def _cut_documents(lengths: NDArray[np.int64], n_blocks: int) -> list[int]:
    starts = offsets(lengths)
    cuts = np.searchsorted(starts, starts[-1] * np.arange(n_blocks) // n_blocks)
    return [*cuts.tolist(), len(lengths)]


def _deal_words(
    totals: NDArray[np.int64], vocabulary_sizes: NDArray[np.int64], n_blocks: int
) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
    """Return the columns block by block, frequent ones first, and the blocks' edges."""
    vocabularies = np.repeat(np.arange(len(vocabulary_sizes)), vocabulary_sizes)
    by_frequency = np.lexsort((-totals, vocabularies))
    parts = np.split(totals[by_frequency], offsets(vocabulary_sizes)[1:-1])
    blocks = np.concatenate([_bookkeeping.deal(part, n_blocks) for part in parts])
    blocks = blocks + n_blocks * vocabularies
    order = by_frequency[np.argsort(blocks, kind="stable")]
    return order, offsets(np.bincount(blocks, minlength=n_blocks * len(vocabulary_sizes)))
