"""From a user's `random_state` to one integer, without NumPy's global generator."""

import numpy as np

RandomStateLike = int | np.random.RandomState | np.random.Generator | None
RANDOM_STATE_CONSTRAINT = ["random_state", np.random.Generator]


def draw_seed(random_state: RandomStateLike) -> int:
    """Return a 64-bit seed: the same for the same integer, and a fresh one for None."""
    if not isinstance(random_state, np.random.RandomState):
        return int.from_bytes(np.random.default_rng(random_state).bytes(8), "little")
    return int.from_bytes(random_state.bytes(8), "little")
