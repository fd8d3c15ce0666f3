"""Topic counts for one side of the corpus, whose rows are documents or words."""

from collections.abc import Iterable
from functools import cached_property
from threading import Event
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sktopic._data.counts import offsets
from sktopic.gibbs._kernels import _bookkeeping

LANES = 8  # as in lanes.h
CACHE_LINE = 64
FULL_LIST_SHARE = 0.2  # of the topics; above it, a full list is faster to compute with
MOST_PACKED = 2**16 - 1  # tokens of a row whose counts take 16 bits
READ_AHEAD = 32  # how far past a list's end the kernels may look


class Tally(NamedTuple):
    """A table's non-zero entries: ``n_rows[i]`` rows hold ``counts[i]`` of ``topics[i]``."""

    topics: NDArray[np.int64]
    counts: NDArray[np.int64]
    n_rows: NDArray[np.int64]

    @classmethod
    def merge(cls, tallies: Iterable["Tally"]) -> "Tally":
        """Return the tally of several tables' rows, the same in whatever order they come."""
        topics, counts, n_rows = map(np.concatenate, zip(*tallies, strict=True))
        keys, places = np.unique(topics << 32 | counts, return_inverse=True)
        return cls(keys >> 32, keys & (2**32 - 1), np.bincount(places, n_rows).astype(np.int64))


def padded(size: Any) -> Any:
    """Round up to a whole number of vector registers."""
    return -(-size // LANES) * LANES


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """Return zeros that start on a cache line, so that no vector load straddles two."""
    n_bytes = int(np.prod(shape, dtype=np.int64)) * np.dtype(dtype).itemsize
    raw = np.zeros(n_bytes + CACHE_LINE, dtype=np.uint8)
    start = -raw.ctypes.data % CACHE_LINE
    return raw[start : start + n_bytes].view(dtype).reshape(shape)


def padded_floats(values: NDArray[Any]) -> NDArray[np.float32]:
    """Return values as the kernels read them: the last axis filled up with zeros."""
    result = aligned_zeros((*values.shape[:-1], padded(values.shape[-1])), np.float32)
    result[..., : values.shape[-1]] = values
    return result


class DenseCounts:
    """A count for every row and topic. `count` or `assign` fills it."""

    def __init__(self, row_sizes: NDArray[np.int64], n_topics: int) -> None:
        self.n_topics, self.n_tokens = n_topics, int(row_sizes.sum())
        self.counts = aligned_zeros((len(row_sizes), padded(n_topics)), self._dtype(row_sizes))

    @staticmethod
    def _dtype(row_sizes: NDArray[np.int64]) -> DTypeLike:
        return np.int32

    def widen(self) -> None:
        """Give each count 32 bits, as the factors of documents read them."""
        if self.counts.dtype != np.int32:
            narrow, self.counts = self.counts, aligned_zeros(self.counts.shape, np.int32)
            self.counts[:] = narrow

    def count(self, rows: NDArray[np.int32], topics: NDArray[np.uint16]) -> Self:
        """Count these tokens."""
        _bookkeeping.count_dense(rows, topics, self.counts)
        return self

    def assign(self, counts: NDArray[np.int32]) -> Self:
        """Take these rows × topics counts."""
        self.counts[:, : self.n_topics] = counts
        return self

    def to_array(self) -> NDArray[np.int32]:
        """Return the rows × topics counts; a view, if they have 32 bits."""
        return self.counts[:, : self.n_topics].astype(np.int32, copy=False)

    @classmethod
    def n_bytes(cls, row_sizes: NDArray[np.int64], n_topics: int) -> int:
        """Return the memory that a table takes."""
        return np.dtype(cls._dtype(row_sizes)).itemsize * len(row_sizes) * padded(n_topics)

    def tidy(self, cancelled: Event) -> None:
        """Do nothing, since a dense table has no order to restore."""

    def tally(self, cancelled: Event) -> Tally:
        """Summarise the table."""
        tally = _bookkeeping.Tally(self.n_topics, self.n_tokens)
        tally.add_dense(self.counts, cancelled)
        return Tally(*tally.result())


class NarrowCounts(DenseCounts):
    """A dense table whose counts take 16 bits, unless a row has too many tokens for that."""

    @staticmethod
    def _dtype(row_sizes: NDArray[np.int64]) -> DTypeLike:
        return np.uint16 if row_sizes.max(initial=0) <= MOST_PACKED else np.int32


class WeighedCounts(DenseCounts):
    """A dense table with room for the weight that each count gives its topic."""

    @cached_property
    def weights(self) -> NDArray[np.float32]:
        """Each run of sweeps works these out, and keeps them up."""
        return aligned_zeros(self.counts.shape, np.float32)

    @classmethod
    def n_bytes(cls, row_sizes: NDArray[np.int64], n_topics: int) -> int:
        """Return the memory that a table takes."""
        return 2 * super().n_bytes(row_sizes, n_topics)


class SparseCounts:
    """For every row, the topics that it uses and their counts, in no set order.

    A row's list starts at ``starts[row]``, has ``lengths[row]`` entries, and a slot to spare.
    """

    def __init__(self, row_sizes: NDArray[np.int64], n_topics: int) -> None:
        self.n_topics, self.row_sizes = n_topics, row_sizes
        self.starts = offsets(np.minimum(row_sizes, n_topics) + 1)
        self.lengths = np.empty(len(row_sizes), dtype=np.int32)
        self.topics = np.zeros(self.starts[-1] + READ_AHEAD, np.uint16)
        self.counts = np.zeros(self.starts[-1] + READ_AHEAD, np.int32)
        self.lists = self.starts, self.lengths, self.topics, self.counts

    def count(self, rows: NDArray[np.int32], topics: NDArray[np.uint16]) -> Self:
        """Count these tokens, and keep them for `tidy`."""
        self._token_rows, self._token_topics = rows, topics
        self.tidy(Event())
        return self

    def assign(self, counts: NDArray[np.int32]) -> Self:
        """Take these rows × topics counts."""
        self.lengths[:] = np.count_nonzero(counts, axis=1)
        slots, places = _slots(self.starts, self.lengths)[1], np.flatnonzero(counts)
        self.topics[slots], self.counts[slots] = places % self.n_topics, counts.ravel()[places]
        return self

    def to_array(self) -> NDArray[np.int32]:
        """Return the rows × topics counts."""
        counts = np.zeros((len(self.lengths), self.n_topics), np.int32)
        rows, slots = _slots(self.starts, self.lengths)
        counts[rows, self.topics[slots]] = self.counts[slots]
        return counts

    @staticmethod
    def n_bytes(row_sizes: NDArray[np.int64], n_topics: int) -> int:
        """Return the memory that a table takes."""
        return 6 * int(np.minimum(row_sizes, n_topics).sum()) + 18 * len(row_sizes)

    def tidy(self, cancelled: Event) -> None:
        """Rebuild the lists, so that their order depends on the tokens' topics alone."""
        grouped = np.empty_like(self._token_topics)
        _bookkeeping.group_topics(
            self._token_rows, self._token_topics, offsets(self.row_sizes), grouped, cancelled
        )
        _bookkeeping.count_sparse(grouped, self.row_sizes, *self.lists, self.n_topics, cancelled)

    def tally(self, cancelled: Event) -> Tally:
        """Summarise the table."""
        tally = _bookkeeping.Tally(self.n_topics, len(self._token_rows))
        tally.add_sparse(*self.lists, cancelled)
        return Tally(*tally.result())


class PackedCounts:
    """A `SparseCounts` packed so that the kernels can compute eight weights at a time.

    An entry is ``count * 2**16 + topic``, and its count may have fallen to 0. Spare slots hold
    the topic ``n_topics``. A negative length marks a full list: each topic's count, in order.
    """

    def __init__(self, row_sizes: NDArray[np.int64], n_topics: int) -> None:
        self.n_topics, self._plain = n_topics, SparseCounts(row_sizes, n_topics)
        self.starts = offsets(padded(np.minimum(row_sizes, n_topics)))
        self.lengths = np.empty(len(row_sizes), dtype=np.int32)
        self.entries = aligned_zeros((self.starts[-1] + READ_AHEAD,), np.uint32)
        self.lists = self.starts, self.lengths, self.entries

    def count(self, rows: NDArray[np.int32], topics: NDArray[np.uint16]) -> Self:
        """Count these tokens, and keep them for `tidy`."""
        self._plain.count(rows, topics)
        return self._pack(Event())

    def assign(self, counts: NDArray[np.int32]) -> Self:
        """Take these rows × topics counts."""
        self._plain.assign(counts)
        return self._pack(Event())

    def to_array(self) -> NDArray[np.int32]:
        """Return the rows × topics counts."""
        counts = np.zeros((len(self.lengths), self.n_topics), np.int32)
        rows, slots = _slots(self.starts, np.abs(self.lengths))
        entries, is_full = self.entries[slots], self.lengths[rows] < 0
        topics = np.where(is_full, slots - self.starts[rows], entries % 2**16)
        counts[rows, topics] = np.where(is_full, entries, entries >> 16)
        return counts

    @staticmethod
    def n_bytes(row_sizes: NDArray[np.int64], n_topics: int) -> int:
        """Return the memory that a table takes."""
        n_slots = int(padded(np.minimum(row_sizes, n_topics)).sum())
        return 4 * n_slots + 12 * len(row_sizes) + SparseCounts.n_bytes(row_sizes, n_topics)

    def tidy(self, cancelled: Event) -> None:
        """Rebuild the lists, so that their order depends on the tokens' topics alone."""
        self._plain.tidy(cancelled)
        self._pack(cancelled)

    def tally(self, cancelled: Event) -> Tally:
        """Summarise the table as it was when last tidied."""
        return self._plain.tally(cancelled)

    def _pack(self, cancelled: Event) -> Self:
        plain, n_topics = self._plain, self.n_topics
        is_long = plain.lengths > FULL_LIST_SHARE * n_topics + LANES
        is_full = (is_long & (np.diff(self.starts) >= n_topics)) | (plain.row_sizes > MOST_PACKED)
        self.lengths[:] = np.where(is_full, -n_topics, plain.lengths)
        _bookkeeping.pack_lists(*plain.lists, *self.lists, n_topics, cancelled)
        return self


Table = DenseCounts | SparseCounts | PackedCounts


def table_kinds(sparse: bool) -> tuple[type[Table], type[Table]]:
    """Return a sampler's kinds of table, for the documents and for the words."""
    return (SparseCounts, PackedCounts) if sparse else (NarrowCounts, WeighedCounts)


def _slots(
    starts: NDArray[np.int64], lengths: NDArray[np.int32]
) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
    """Return the row and the slot of each entry, list after list."""
    rows, before = np.repeat(np.arange(len(lengths)), lengths), offsets(lengths)
    return rows, np.arange(len(rows)) + (starts - before)[rows]
