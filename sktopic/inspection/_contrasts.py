"""Whether a word's rate varies with a covariate, when documents repeat their words in bursts.

The model is a Poisson regression of a word's counts on one covariate, with the topic's tokens as
the exposure. The test is its score test, and the interval holds the slopes that the test accepts.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import softmax

from sktopic._utils.types import Floats

PRIOR_TOKENS = 1  # spread over the documents by length, so that no ratio is infinite
N_BINS = 128  # of the covariate, in finding slopes
SLOPES = np.sinh(np.linspace(-8, 8, 1601))  # per range of the covariate


class Scores(NamedTuple):
    """For each word: the mean of the centred covariate over its tokens, and their worth."""

    means: Floats
    n_effective: Floats  # the number of independent tokens that would tell as much
    z: Floats


class WordCounts:
    """The counts of some words in one topic, and all of that topic's tokens, by document."""

    def __init__(self, counts: sparse.csr_array, lengths: Floats, clusters: NDArray[Any]) -> None:
        self.counts, self.lengths = counts, lengths
        self.totals = counts.sum(axis=0)
        self.rates = self.totals / lengths.sum()
        self._clusters = np.unique(clusters, return_inverse=True)[1]
        self._dispersion = self._squared_residuals(np.ones(len(lengths))) / self.totals

    def scores(self, x: Floats) -> Scores:
        """Test each word against a covariate, which must vary."""
        x = x - np.average(x, weights=self.lengths)
        information = self.lengths @ np.square(x)
        sums, sizes = (np.bincount(self._clusters, v) for v in (self.lengths * x, self.lengths))
        between = np.square(sums) @ (1 / sizes) / information  # bursts cancel within a cluster
        # The sandwich variance is too small where a small group happens to lack a bursty word,
        # and the pooled one where it happens to have it. The larger is safe in both cases.
        sandwich = self._squared_residuals(x) / (self.rates * information)
        pooled = 1 + np.maximum(self._dispersion - 1, 0) * between
        dispersion = np.maximum(sandwich, pooled)
        n_effective = self.totals / dispersion + PRIOR_TOKENS
        means = (x @ self.counts) / dispersion / n_effective
        return Scores(means, n_effective, means * np.sqrt(n_effective * sizes.sum() / information))

    def slopes(self, x: Floats, scores: Scores, critical: float) -> dict[str, Floats]:
        """Return the change in each word's log rate for a unit of x, and the limits of that."""
        span = np.ptp(x)
        scaled = (x - np.average(x, weights=self.lengths)) / span
        bins = np.unique(np.round(scaled * N_BINS), return_inverse=True)[1]
        masses = np.bincount(bins, self.lengths)
        places = np.bincount(bins, self.lengths * scaled) / masses
        tilted = softmax(np.log(masses) + SLOPES[:, None] * places, axis=1)
        means = tilted @ places
        deviations = np.sqrt((tilted * np.square(places - means[:, None])).sum(axis=1))

        def solve(z: float) -> Floats:
            low, high = np.full((2, len(scores.means)), SLOPES[[0, -1], None])
            for _ in range(32):
                middle = (low + high) / 2
                margin = z * np.interp(middle, SLOPES, deviations) / np.sqrt(scores.n_effective)
                is_below = np.interp(middle, SLOPES, means) + margin < scores.means / span
                low, high = np.where(is_below, middle, low), np.where(is_below, high, middle)
            return low / span

        limits = {"low": solve(critical), "high": solve(-critical)}
        return {"estimate": solve(0), **limits, "z": scores.z}

    def _squared_residuals(self, x: Floats) -> Floats:
        """Sum ``x * (count - expected count)`` in each cluster, and then the squares of that."""
        summer = sparse.csr_array((x, (self._clusters, np.arange(len(x)))))
        observed, exposure = summer @ self.counts, summer @ self.lengths
        squares = observed.power(2).sum(axis=0) - 2 * self.rates * (exposure @ observed)
        return squares + np.square(self.rates) * (exposure @ exposure)
