"""Topic counts for one side of the corpus, whose rows are documents or words."""

from threading import Event
from typing import Any, NamedTuple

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
    """A count for every row and topic."""

    def __init__(
        self,
        rows: NDArray[np.int32],
        topics: NDArray[np.uint16],
        row_sizes: NDArray[np.int64],
        n_topics: int,
    ) -> None:
        self.n_topics, self.n_tokens = n_topics, len(rows)
        self.counts = aligned_zeros((len(row_sizes), padded(n_topics)), np.int32)
        _bookkeeping.count_dense(rows, topics, self.counts)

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

    A row's list starts at ``starts[row]`` and has ``lengths[row]`` entries. Spare slots hold
    some valid topic and the count 0, so that kernels can read whole vectors. A negative
    length marks a full list, which has every topic in order, whatever its count.
    """

    def __init__(
        self,
        rows: NDArray[np.int32],
        topics: NDArray[np.uint16],
        row_sizes: NDArray[np.int64],
        n_topics: int,
    ) -> None:
        self.n_topics = n_topics
        self._token_rows, self._token_topics, self._row_sizes = rows, topics, row_sizes
        self.starts = offsets(self._capacities(row_sizes, n_topics))
        self.lengths = np.empty(len(row_sizes), dtype=np.int32)
        self.topics = aligned_zeros((self.starts[-1] + READ_AHEAD,), np.uint16)
        self.counts = aligned_zeros((self.starts[-1] + READ_AHEAD,), np.int32)
        self.tidy(Event())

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
        longest = int(FULL_LIST_SHARE * self.n_topics) + LANES
        _bookkeeping.count_sparse(
            grouped, self._row_sizes, *self._lists, self.n_topics, longest, cancelled
        )

    def tally(self, cancelled: Event) -> Tally:
        """Summarise the table."""
        tally = _bookkeeping.Tally(self.n_topics, len(self._token_rows))
        tally.add_sparse(*self._lists, cancelled)
        return Tally(*tally.result())

    @property
    def _lists(
        self,
    ) -> tuple[NDArray[np.int64], NDArray[np.int32], NDArray[np.uint16], NDArray[np.int32]]:
        return self.starts, self.lengths, self.topics, self.counts
