"""The Dirichlet priors: the likelihood of the counts under them, and learning them."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import digamma, gammaln

from sktopic.gibbs._tables import Tally

# Within these bounds, the kernels' float32 weights neither overflow nor vanish.
SMALLEST_PRIOR, LARGEST_PRIOR = 1e-10, 1e10

# Weak Gamma(2, rate) hyperpriors, with modes 0.1 and 0.01, keep a learned prior from zero,
# where a topic could never come back, and from infinity, where tiny corpora would send it.
ALPHA_RATE, BETA_RATE = 10.0, 100.0
FIXED_POINT_STEPS = 5


class Lengths(NamedTuple):
    """The distinct lengths of the documents, and how many documents have each."""

    values: NDArray[np.int64]
    n_documents: NDArray[np.int64]


def log_joint(
    docs: Tally,
    words: Tally,
    lengths: Lengths,
    totals: NDArray[np.int64],
    alpha: NDArray[np.float64],
    beta: float,
    n_words: int,
) -> float:
    """Return log p(words, topics), with θ and φ integrated out (thesis, equation 5)."""
    return float(
        np.sum(docs.n_rows * _log_rising(alpha[docs.topics], docs.counts))
        - np.sum(lengths.n_documents * _log_rising(alpha.sum(), lengths.values))
        + np.sum(words.n_rows * _log_rising(beta, words.counts))
        - np.sum(_log_rising(n_words * beta, totals))
    )


def learn_alpha(docs: Tally, lengths: Lengths, alpha: NDArray[np.float64]) -> NDArray[np.float64]:
    """Move α towards its most probable value, by Minka's (2000) fixed-point iteration."""
    for _ in range(FIXED_POINT_STEPS):
        gains = docs.n_rows * (
            digamma(alpha[docs.topics] + docs.counts) - digamma(alpha)[docs.topics]
        )
        gain = np.bincount(docs.topics, gains, minlength=len(alpha))
        loss = np.sum(lengths.n_documents * _digamma_rise(alpha.sum(), lengths.values))
        alpha = np.clip((alpha * gain + 1) / (loss + ALPHA_RATE), SMALLEST_PRIOR, LARGEST_PRIOR)
    return alpha


def learn_beta(words: Tally, totals: NDArray[np.int64], beta: float, n_words: int) -> float:
    """Do the same for the symmetric β."""
    counts, position = np.unique(words.counts, return_inverse=True)
    n_entries = np.bincount(position, words.n_rows)
    for _ in range(FIXED_POINT_STEPS):
        gain = np.sum(n_entries * _digamma_rise(beta, counts))
        loss = n_words * np.sum(_digamma_rise(n_words * beta, totals))
        beta = float(np.clip((beta * gain + 1) / (loss + BETA_RATE), SMALLEST_PRIOR, LARGEST_PRIOR))
    return beta


def _log_rising(start: float | NDArray[np.float64], n: NDArray[np.int64]) -> NDArray[np.float64]:
    return gammaln(start + n) - gammaln(start)


def _digamma_rise(start: float, n: NDArray[np.int64]) -> NDArray[np.float64]:
    return digamma(start + n) - digamma(start)
