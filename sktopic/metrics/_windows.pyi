from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

_Int64 = NDArray[np.int64]

def encode(
    documents: list[Sequence[str]], ids: dict[str, int], learn: bool
) -> tuple[NDArray[np.int32], _Int64]: ...
def invert(
    tokens: NDArray[np.int32], doc_starts: _Int64, n_words: int
) -> tuple[_Int64, _Int64]: ...
def find_runs(
    starts: _Int64, occurrences: _Int64, first_windows: _Int64, window_size: int
) -> tuple[_Int64, _Int64]: ...
def count_shared(run_starts: _Int64, runs: _Int64, left: _Int64, right: _Int64) -> _Int64: ...
