from threading import Event

import numpy as np
from numpy.typing import NDArray

_Int32 = NDArray[np.int32]
_Int64 = NDArray[np.int64]
_Topics = NDArray[np.uint16]

def deal(sizes: _Int64, n_blocks: int) -> _Int32: ...
def place_tokens(
    first_doc: int,
    indptr: _Int64,
    columns: _Int32,
    repeats: _Int32,
    word_of_column: _Int32,
    cursors: _Int64,
    docs: _Int32,
    words: _Int32,
) -> int: ...
def sort_tokens(keys: _Int32, values: _Int32, low: int, high: int) -> None: ...
def random_topics(topics: _Topics, n_topics: int, seed: int) -> None: ...
def group_topics(
    rows: _Int32, topics: _Topics, cursors: _Int64, grouped: _Topics, cancelled: Event | None = None
) -> None: ...
def ungroup_topics(rows: _Int32, topics: _Topics, cursors: _Int64, grouped: _Topics) -> None: ...
def take_rows(matrix: NDArray[np.float64], order: _Int32) -> None: ...
def count_dense(rows: _Int32, topics: _Topics, counts: _Int32) -> None: ...
def count_sparse(
    grouped: _Topics,
    row_sizes: _Int64,
    starts: _Int64,
    lengths: _Int32,
    topics: _Topics,
    counts: _Int32,
    n_topics: int,
    cancelled: Event,
) -> None: ...
def pack_lists(
    starts: _Int64,
    lengths: _Int32,
    topics: _Topics,
    counts: _Int32,
    packed_starts: _Int64,
    packed_lengths: _Int32,
    entries: NDArray[np.uint32],
    n_topics: int,
    cancelled: Event,
) -> None: ...

class Tally:
    def __init__(self, n_topics: int, n_tokens: int) -> None: ...
    def add_dense(self, counts: _Int32, cancelled: Event) -> None: ...
    def add_sparse(
        self, starts: _Int64, lengths: _Int32, topics: _Topics, counts: _Int32, cancelled: Event
    ) -> None: ...
    def result(self) -> tuple[_Int64, _Int64, _Int64]: ...
