from threading import Event

import numpy as np
from numpy.typing import NDArray

def expect(
    indptr: NDArray[np.int64],
    columns: NDArray[np.int32],
    counts: NDArray[np.int32],
    own: NDArray[np.float32],
    table: NDArray[np.float32],
    out: NDArray[np.float64],
    cancelled: Event | None,
) -> None: ...

class Laplace:
    gradient: memoryview

    def __init__(
        self, phi: NDArray[np.float32], precision: NDArray[np.float64], cancelled: Event | None
    ) -> None: ...
    def fit(
        self,
        indptr: NDArray[np.int64],
        columns: NDArray[np.int32],
        counts: NDArray[np.int32],
        means: NDArray[np.float64],
        eta: NDArray[np.float64],
        most_hessians: int,
        tolerance: float,
        safe: float,
        covariances: NDArray[np.float64] | None = None,
    ) -> float: ...
