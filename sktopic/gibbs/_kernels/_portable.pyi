from threading import Event
from typing import Any

import numpy as np
from numpy.typing import NDArray

FACTOR_RANGE: tuple[float, float]
MAX_CLASSES: int

class Rows:
    def __init__(self, index: NDArray[np.int32], table: NDArray[np.float32]) -> None: ...

class Term:
    def __init__(self, edges: Any, n_topics: int) -> None: ...

class SharePotential(Term): ...

class CountPotential(Term):
    def __init__(self, edges: Any, n_topics: int, floor: float) -> None: ...

class SigmoidLinks(Term):
    def __init__(
        self,
        edges: Any,
        n_topics: int,
        coefficients: NDArray[Any],
        offsets: NDArray[Any],
        weight: float,
        strangers: Any,
    ) -> None: ...

class Coupling:
    def __init__(
        self,
        terms: list[Term],
        lengths: NDArray[np.int64],
        neighbour_counts: NDArray[Any],
        neighbour_lengths: NDArray[np.int64],
    ) -> None: ...

class Response: ...

class NormalResponse(Response):
    def __init__(
        self, coefficients: NDArray[Any], targets: NDArray[Any], scales: NDArray[Any]
    ) -> None: ...

class SoftmaxResponse(Response):
    def __init__(
        self,
        coefficients: NDArray[Any],
        classes: NDArray[Any],
        lengths: NDArray[Any],
        length_ids: NDArray[Any],
    ) -> None: ...

class Sweeps:
    def __init__(
        self,
        grid: Any,
        docs: Any,
        words: Any,
        totals: NDArray[np.int64],
        smoothing: NDArray[np.float64],
        seed: int,
        sweeps: range,
    ) -> None: ...
    def work(self, cancelled: Event) -> None: ...

class DenseSweeps(Sweeps):
    def __init__(
        self,
        *arguments: Any,
        by_doc: tuple[Rows, Rows, Coupling | None, Response | None] | None = None,
        by_word: tuple[Rows, Rows] | None = None,
    ) -> None: ...

class SparseSweeps(Sweeps): ...

def gather_words(
    components: NDArray[np.float64], used: NDArray[np.intp]
) -> tuple[NDArray[np.int32], NDArray[np.float32]]: ...

class Inference:
    def __init__(
        self,
        chunk: Any,
        places: NDArray[np.int32],
        word_topic: NDArray[np.float32],
        priors: Rows,
        coupling: Coupling | None,
        expected: NDArray[np.float64],
        n_burn_in: int,
        n_sweeps: int,
        seeds: NDArray[np.uint64],
    ) -> None: ...
    def run(self, cancelled: Event) -> None: ...
