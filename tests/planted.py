"""Corpora drawn from known topics."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import linear_sum_assignment


class Planted(NamedTuple):
    counts: sparse.csr_array
    phi: np.ndarray
    theta: np.ndarray
    words: list

    @property
    def tokens(self):
        rng = np.random.default_rng(0)
        return [
            rng.permutation(np.repeat(self.words, row)).tolist() for row in self.counts.toarray()
        ]

    @property
    def texts(self):
        return [" ".join(tokens) for tokens in self.tokens]

    @property
    def labels(self):
        return self.theta.argmax(axis=1)


def plant(n_documents=60, n_topics=3, n_words=40, length=30, alpha=0.2, beta=0.1, seed=0):
    rng = np.random.default_rng(seed)
    phi = rng.dirichlet(np.full(n_words, beta), n_topics)
    theta = rng.dirichlet(np.broadcast_to(alpha, n_topics), n_documents)
    counts = rng.multinomial(rng.poisson(length, n_documents) + 2, theta @ phi)
    return Planted(sparse.csr_array(counts), phi, theta, [f"w{i:04}" for i in range(n_words)])


def match(found, true):
    """Return the found topic for each true one, and their total variation distances."""
    distances = np.abs(true[:, None] - found[None]).sum(axis=2) / 2
    rows, order = linear_sum_assignment(distances)
    return order, distances[rows, order]
