"""The Dirichlet priors: the likelihood of the counts under them, and learning them."""

from dataclasses import KW_ONLY, dataclass
from typing import Any, ClassVar, NamedTuple

import numpy as np
from scipy.special import digamma, gammaln

from sktopic._utils.types import Floats
from sktopic.gibbs._sampler.chain import Chain
from sktopic.gibbs._sampler.tables import Tally

# Within these bounds, the kernels' float32 weights neither overflow nor vanish.
SMALLEST_PRIOR, LARGEST_PRIOR = 1e-10, 1e10

# Weak Gamma(2, rate) hyperpriors, with modes 0.1 and 0.01, keep a learned prior from zero,
# where a topic could never come back, and from infinity, where tiny corpora would send it.
ALPHA_RATE, BETA_RATE = 10.0, 100.0
FIXED_POINT_STEPS = 5


@dataclass
class DocPrior:
    """α, with a value for each topic. Its Gamma prior has the mode ``tables / exposure``."""

    alpha: Floats
    is_learned: bool
    _: KW_ONLY
    tables: float | Floats = 1.0
    exposure: float = ALPHA_RATE
    memory: ClassVar[tuple[str, ...]] = ("alpha",)  # as in `Factor`

    def log_probability(self, chain: Chain, tally: Tally) -> float:
        """Return log p(topics), with θ integrated out (thesis, equation 5)."""
        lengths, n_documents = chain.grid.distinct_lengths
        return float(
            np.sum(tally.n_rows * log_rising(self.alpha[tally.topics], tally.counts))
            - np.sum(n_documents * log_rising(self.alpha.sum(), lengths))
        )

    def learn(self, chain: Chain, tally: Tally) -> None:
        """Move α towards its most probable value, by Minka's (2000) fixed-point iteration."""
        for _ in range(FIXED_POINT_STEPS if self.is_learned else 0):
            alpha = self.alpha
            gains = tally.n_rows * (
                digamma(alpha[tally.topics] + tally.counts) - digamma(alpha)[tally.topics]
            )
            tables = self.tables + alpha * np.bincount(tally.topics, gains, minlength=len(alpha))
            self.alpha = within_bounds(tables / self.total_exposure(chain))

    def total_exposure(self, chain: Chain) -> float:
        """Return the weight of all the evidence on α: the prior's, and these documents'."""
        lengths, n_documents = chain.grid.distinct_lengths
        return self.exposure + float(np.sum(n_documents * digamma_rise(self.alpha.sum(), lengths)))

    def rearrange(self, chain: Chain, beta: float) -> None:
        """Merge whole topics, if the prior also covers their number, as HDP's does."""


@dataclass
class WordPrior:
    """β, the same for all words and topics."""

    beta: float
    is_learned: bool
    memory: ClassVar[tuple[str, ...]] = ("beta",)

    def values(self) -> float | Floats:
        """Return β, for all words and topics, or as columns × topics."""
        return self.beta

    def log_probability(self, chain: Chain, tally: Tally) -> float:
        """Return log p(words | topics), with φ integrated out."""
        n_words = chain.grid.vocabulary_sizes[:, None]
        return float(
            np.sum(tally.n_rows * log_rising(self.beta, tally.counts))
            - np.sum(log_rising(n_words * self.beta, chain.totals))
        )

    def learn(self, chain: Chain, tally: Tally) -> None:
        """Update β by the same iteration that `DocPrior` uses for α."""
        counts, position = np.unique(tally.counts, return_inverse=True)
        n_entries = np.bincount(position, tally.n_rows)
        n_words = chain.grid.vocabulary_sizes[:, None]
        for _ in range(FIXED_POINT_STEPS if self.is_learned else 0):
            gain = np.sum(n_entries * digamma_rise(self.beta, counts))
            loss = np.sum(n_words * digamma_rise(n_words * self.beta, chain.totals))
            self.beta = float(within_bounds((self.beta * gain + 1) / (loss + BETA_RATE)))


class Priors(NamedTuple):
    """Both priors."""

    docs: DocPrior
    words: WordPrior


def within_bounds(prior: Any) -> Floats:
    """Clip a prior to what the kernels can take."""
    return np.clip(prior, SMALLEST_PRIOR, LARGEST_PRIOR)


def log_rising(start: Any, n: Any) -> Floats:
    """Return the log of ``start * (start + 1) * ...``, with n factors."""
    return gammaln(start + n) - gammaln(start)


def digamma_rise(start: Any, n: Any) -> Floats:
    """Return the derivative of `log_rising` by its start."""
    return digamma(start + n) - digamma(start)
