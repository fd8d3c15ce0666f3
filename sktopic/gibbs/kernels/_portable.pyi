from threading import Event
from typing import Any

import numpy as np
from numpy.typing import NDArray

class Sweeps:
    def __init__(
        self,
        grid: Any,
        docs: Any,
        words: Any,
        totals: NDArray[np.int64],
        smoothing: float,
        seed: int,
        sweeps: range,
    ) -> None: ...
    def work(self, cancelled: Event) -> None: ...

class DenseSweeps(Sweeps): ...
class SparseSweeps(Sweeps): ...

class Inference:
    def __init__(
        self,
        starts: NDArray[np.int64],
        words: NDArray[np.int32],
        word_topic: NDArray[np.float32],
        prior: NDArray[np.float32],
        expected: NDArray[np.float64],
        n_burn_in: int,
        n_sweeps: int,
        seeds: NDArray[np.uint64],
    ) -> None: ...
    def run(self, cancelled: Event) -> None: ...
