from typing import Any

import numpy as np
from numpy.typing import NDArray

UNGARBLING: int
REPAIRS: int
MARKUP: int
JOINING: int
ADDRESSES: int
SOCIAL: int

def text_hashes(texts: list[Any]) -> NDArray[np.uint64]: ...
def needs_of(text: str) -> int: ...
