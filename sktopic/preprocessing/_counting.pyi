from typing import Any

import numpy as np
from numpy.typing import NDArray

def count_rows(
    ids: NDArray[np.int32], ends: NDArray[np.int64], columns: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.int32], NDArray[Any]]: ...
