"""Topic counts for one side of the corpus, whose rows are documents or words."""

from collections.abc import Iterable
from threading import Event
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import DTypeLike, NDArray

from sktopic._counts import offsets
from sktopic.gibbs.kernels import _bookkeeping

LANES = 8  # as in lanes.h
CACHE_LINE = 64
FULL_LIST_SHARE = 0.2  # of the topics: from here on, a full list is the quicker to weigh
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
        self.counts = aligned_zeros((len(row_sizes), padded(n_topics)), np.int32)

    def count(self, rows: NDArray[np.int32], topics: NDArray[np.uint16]) -> Self:
        """Count these tokens."""
        _bookkeeping.count_dense(rows, topics, self.counts)
        return self

    def assign(self, counts: NDArray[np.int32]) -> Self:
        """Take these rows × topics counts."""
        self.counts[:, : self.n_topics] = counts
        return self

    def to_array(self) -> NDArray[np.int32]:
        """Return a view of the rows × topics counts."""
        return self.counts[:, : self.n_topics]

    @staticmethod
    def n_bytes(row_sizes: NDArray[np.int64], n_topics: int) -> int:
        """Return the memory that a table takes."""
        return 4 * len(row_sizes) * padded(n_topics)

    def tidy(self, cancelled: Event) -> None:
        """Do nothing: a dense table has only one form."""

    def tally(self, cancelled: Event) -> Tally:
        """Summarise the table."""
        tally = _bookkeeping.Tally(self.n_topics, self.n_tokens)
        tally.add_dense(self.counts, cancelled)
        return Tally(*tally.result())


class SparseCounts:
    """For every row, the topics that it uses and their counts, in no set order.

    A row's list starts at ``starts[row]`` and has ``lengths[row]`` entries, of which some may
    have fallen to 0. Spare slots hold the topic ``n_topics`` and the count 0, so that kernels
    can read whole vectors. A negative length marks a full list, which has every topic in order.
    """

    def __init__(self, row_sizes: NDArray[np.int64], n_topics: int) -> None:
        self.n_topics, self._row_sizes = n_topics, row_sizes
        self.starts = offsets(self._capacities(row_sizes, n_topics))
        self.lengths = np.empty(len(row_sizes), dtype=np.int32)
        self.topics = aligned_zeros((self.starts[-1] + READ_AHEAD,), np.uint16)
        self.counts = aligned_zeros((self.starts[-1] + READ_AHEAD,), np.int32)

    def count(self, rows: NDArray[np.int32], topics: NDArray[np.uint16]) -> Self:
        """Count these tokens, and keep them for `tidy`."""
        self._token_rows, self._token_topics = rows, topics
        self.tidy(Event())
        return self

    def assign(self, counts: NDArray[np.int32]) -> Self:
        """Take these rows × topics counts."""
        listed = counts > 0
        is_full = (listed.sum(axis=1) > self._longest) & (np.diff(self.starts) >= self.n_topics)
        listed[is_full] = True
        self.lengths[:] = np.where(is_full, -self.n_topics, listed.sum(axis=1))
        self.topics[:] = self.n_topics
        slots, places = self._slots(), np.flatnonzero(listed)
        self.topics[slots], self.counts[slots] = places % self.n_topics, counts.ravel()[places]
        return self

    def to_array(self) -> NDArray[np.int32]:
        """Return the rows × topics counts."""
        counts, slots = np.zeros((len(self.lengths), self.n_topics), np.int32), self._slots()
        rows = np.repeat(np.arange(len(counts)), np.abs(self.lengths))
        counts[rows, self.topics[slots]] = self.counts[slots]
        return counts

    def _slots(self) -> NDArray[np.int64]:
        """Return the slots in use, list after list."""
        lengths = np.abs(self.lengths)
        packed = offsets(lengths)
        return np.arange(packed[-1]) + np.repeat((self.starts - packed)[:-1], lengths)

    @property
    def _longest(self) -> int:
        """The length past which a list is made a full one."""
        return int(FULL_LIST_SHARE * self.n_topics) + LANES

    @staticmethod
    def _capacities(row_sizes: NDArray[np.int64], n_topics: int) -> NDArray[np.int64]:
        return padded(np.minimum(row_sizes, n_topics))

    @classmethod
    def n_bytes(cls, row_sizes: NDArray[np.int64], n_topics: int) -> int:
        """Return the memory that a table takes."""
        return 6 * int(cls._capacities(row_sizes, n_topics).sum()) + 12 * len(row_sizes)

    def tidy(self, cancelled: Event) -> None:
        """Rebuild the lists, so that their order depends on the tokens' topics alone."""
        grouped = np.empty_like(self._token_topics)
        _bookkeeping.group_topics(
            self._token_rows, self._token_topics, offsets(self._row_sizes), grouped, cancelled
        )
        _bookkeeping.count_sparse(
            grouped, self._row_sizes, *self.lists, self.n_topics, self._longest, cancelled
        )

    def tally(self, cancelled: Event) -> Tally:
        """Summarise the table."""
        tally = _bookkeeping.Tally(self.n_topics, len(self._token_rows))
        tally.add_sparse(*self.lists, cancelled)
        return Tally(*tally.result())

    @property
    def lists(
        self,
    ) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.uint16], NDArray[np.int32]]:
        """The arrays that the kernels read."""
        return self.starts, self.lengths, self.topics, self.counts


class DocumentLists(SparseCounts):
    """Lists that are read entry by entry: never full, nor padded, but with one slot to spare."""

    @property
    def _longest(self) -> int:
        return self.n_topics

    @staticmethod
    def _capacities(row_sizes: NDArray[np.int64], n_topics: int) -> NDArray[np.int64]:
        return np.minimum(row_sizes, n_topics) + 1


Table = DenseCounts | SparseCounts


def table_kinds(sparse: bool) -> tuple[type[Table], type[Table]]:
    """Return a sampler's kinds of table, for the documents and for the words."""
    return (DocumentLists, SparseCounts) if sparse else (DenseCounts, DenseCounts)
