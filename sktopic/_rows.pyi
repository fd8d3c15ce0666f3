import numpy as np
from numpy.typing import NDArray

def row_seeds(
    indptr: NDArray[np.int64], columns: NDArray[np.int32], repeats: NDArray[np.int32], seed: int
) -> NDArray[np.uint64]: ...
def random_half(
    indptr: NDArray[np.int64], repeats: NDArray[np.int32], seeds: NDArray[np.uint64]
) -> NDArray[np.int32]: ...
