"""Merging the estimates of several chains, topic by topic."""

from itertools import combinations
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import linear_sum_assignment

from sktopic._utils.memory import require_memory
from sktopic._utils.ranking import top_words
from sktopic._utils.types import Floats

MATCHED_WORDS, COMPARED_WORDS = 100, 10


class Estimates(NamedTuple):
    """What can be averaged over chains. The first axis of each is the topic."""

    words: Floats  # expected counts plus β
    docs: Floats  # θ
    alpha: Floats
    sizes: Floats


class Consensus:
    """Running sums of matched topics, under the ids of the chain that was added last."""

    def __init__(self) -> None:
        self._sums: list[Floats] = []
        self._top_words: list[NDArray[np.intp]] = []  # of each chain
        self._chains: list[tuple[NDArray[np.float32], Floats]] = []  # φ and α

    def add(self, chain: Estimates) -> None:
        """Match a chain's topics one to one with those so far, and add them."""
        if self._sums:
            order = match_topics(chain.words, self._sums[0])
            self._top_words = [top[order] for top in self._top_words]
            self._chains = [(phi[order], alpha[order]) for phi, alpha in self._chains]
            for sums, part in zip(self._sums, chain, strict=True):
                np.add(sums[order], part, out=sums)
        else:
            self._sums = [part.copy(order="K") for part in chain]
        self._top_words.append(_top_columns(chain.words, COMPARED_WORDS))
        phi = np.empty(chain.words.shape, np.float32)
        np.divide(chain.words, chain.words.sum(axis=1, keepdims=True), out=phi)
        self._chains.append((phi, chain.alpha))

    def chains(self) -> tuple[NDArray[np.float32], Floats]:
        """Return each chain's own φ and α, under the same ids as the average."""
        components, alphas = zip(*self._chains, strict=True)
        return np.stack(components), np.stack(alphas)

    def mean(self) -> Estimates:
        """Return the average of the chains."""
        return Estimates(*(sums / len(self._top_words) for sums in self._sums))

    def stability(self) -> Floats:
        """Return the Jaccard overlap of each topic's top words, over all pairs of chains."""
        pairs = combinations(self._top_words, 2)
        shared = np.array([(a[:, :, None] == b[:, None]).sum(axis=(1, 2)) for a, b in pairs])
        return np.mean(shared / (2 * self._top_words[0].shape[1] - shared), axis=0)


def match_topics(left: Floats, right: Floats) -> NDArray[np.intp]:
    """Match left to right topics, maximising the sum of their Bhattacharyya coefficients."""
    require_memory(32 * len(left) ** 2, f"Matching {len(left):,} topics", "Set n_init=1.")
    alike = (_top_roots(left) @ _top_roots(right).T).toarray()
    return linear_sum_assignment(alike, maximize=True)[1]


def _top_roots(weights: Floats) -> sparse.csr_array:
    """Return the square roots of the top words' probabilities; other words matter little."""
    columns = _top_columns(weights, MATCHED_WORDS)
    roots = np.sqrt(np.take_along_axis(weights, columns, 1) / weights.sum(axis=1, keepdims=True))
    starts = np.arange(len(columns) + 1) * columns.shape[1]
    return sparse.csr_array((roots.ravel(), columns.ravel(), starts), weights.shape)


def _top_columns(weights: Floats, n: int) -> NDArray[np.intp]:
    return np.array(top_words(weights, np.arange(weights.shape[1]), n))
