"""Ranking the words of topics."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from sktopic._utils.messages import check_count


def top_words(components: NDArray[Any], words: NDArray[Any], n: int) -> list[list[str]]:
    """Return each row's `n` words of highest weight. Ties go to the earlier column."""
    check_count("The number of top words", n)
    cut = max(0, len(words) - int(n))
    topics = []
    for row in components:
        weights = np.ascontiguousarray(row)
        candidates = np.flatnonzero(weights >= np.partition(weights, cut)[cut])
        best = candidates[np.argsort(-weights[candidates], kind="stable")[:n]]
        topics.append(words[best].tolist())
    return topics
