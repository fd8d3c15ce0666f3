"""Type aliases that many parts use."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
