"""Non-negative factorisation X ≈ WH of one batch after another.

scikit-learn's MiniBatchNMF cannot go on from its NMF, and its multiplicative updates never
raise a zero, so that a word which one batch lacks would be lost for good.
"""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from sktopic._utils.saved import Array, saved
from sktopic._utils.types import Floats

Penalty = tuple[float, float]  # L1 and L2


@saved("NMFMemory", gram=Array("topics topics", least=0), products=Array("topics words", least=0))
@dataclass(frozen=True)
class Memory:
    """WᵀW and WᵀX, the sufficient statistics for H. Their size does not grow with X."""

    gram: Floats
    products: Floats

    @classmethod
    def of(cls, weights: Floats, matrix: sparse.csr_array) -> "Memory":
        """Compute the statistics of some documents."""
        return cls(weights.T @ weights, weights.T @ matrix)

    def __add__(self, other: "Memory") -> "Memory":
        return Memory(self.gram + other.gram, self.products + other.products)


def factorize_next(
    matrix: sparse.csr_array,
    topics: Floats,
    earlier: Memory,
    penalties: tuple[Penalty, ...],
    max_iter: int,
    tol: float,
) -> tuple[Floats, Floats, Memory, int]:
    """Minimise the error of all documents, over H and this batch's W.

    Return W, H, the memory with this batch in it, and the number of passes.
    """
    on_documents, on_topics = penalties
    topics, by_topic = topics.copy(), np.zeros((len(topics), matrix.shape[0]))
    gains: list[float] = []
    while len(gains) < max_iter:
        gain = _descend(by_topic, topics @ topics.T, topics @ matrix.T, on_documents)
        memory = earlier + Memory.of(by_topic.T, matrix)
        gains.append(gain + _descend(topics, memory.gram, memory.products, on_topics))
        if gains[-1] <= tol**2 * gains[0]:  # a gain goes with the square of the gradient
            break
    return by_topic.T, topics, memory, len(gains)


def _descend(factor: Floats, gram: Floats, products: Floats, penalty: Penalty) -> float:
    """Optimise each row in turn, given the others. Return a measure of the gain."""
    (l1, l2), gain = penalty, 0.0
    for k, row in enumerate(factor):
        if (curvature := gram[k, k] + l2) > 0:
            slope = gram[k] @ factor + l2 * row + l1 - products[k]
            step = np.minimum(row, slope / curvature)
            row -= step
            gain += curvature * (step @ step)
    return gain
