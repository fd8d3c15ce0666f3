"""Whether a word's rate varies with a covariate, when documents repeat their words in bursts.

The model is a quasi-Poisson regression of a word's counts on one covariate, with the topic's
tokens as the exposure. Given the word's total, its likelihood depends only on the covariate's mean
over the word's tokens, so all words are fitted at once. Tests and intervals are by the likelihood
ratio, which stays accurate for rare words and small groups.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.interpolate import CubicHermiteSpline
from scipy.special import logsumexp

from sktopic._utils.types import Floats

PRIOR_TOKENS = 0.5  # spread over the documents by length, so that no ratio is infinite
N_BINS = 128  # a covariate with more values is rounded to about twice as many
SLOPES = np.sinh(np.linspace(-8, 8, 801))  # for the covariate's whole range


class WordCounts:
    """The counts of some words in one topic, and all of that topic's tokens, by document."""

    def __init__(self, counts: sparse.csr_array, lengths: Floats, clusters: NDArray[Any]) -> None:
        self.counts, self.lengths = counts, lengths
        self.totals = counts.sum(axis=0)
        self.rates = self.totals / lengths.sum()
        self._clusters = np.unique(clusters, return_inverse=True)[1]
        self._dispersions = self._variances(np.ones(len(lengths))) / self.totals

    def dispersions(self, x: Floats) -> Floats:
        """Return how many tokens of each word are worth one independent one, for a centred x.

        A word's own burstiness is measured as if x had no effect, so a word from one cluster is
        worth one token. It is scaled up if the clusters that weigh most in the contrast are longer
        than the others, or burstier over all words. A sandwich variance for each word would be
        too small wherever a small group happens to lack the word.
        """
        information = self.lengths @ np.square(x)
        sizes, sums = (np.bincount(self._clusters, v) for v in (self.lengths, self.lengths * x))
        longer = (sums @ sums / information) / (sizes @ sizes / sizes.sum())
        sandwiches = self._variances(x) / (self.rates * information)
        burstier = self.totals @ sandwiches / max(self.totals @ self._dispersions, 1e-9)
        return np.maximum(self._dispersions * max(1, longer, burstier), 1)

    def _variances(self, x: Floats) -> Floats:
        """Return the sandwich variance of ``x @ counts``, around a linear fit of the rates on x."""
        summer = sparse.csr_array((x, (self._clusters, np.arange(len(x)))))
        observed, exposures = summer @ self.counts, summer @ self.lengths
        leverages = summer @ (self.lengths * x) / (self.lengths @ np.square(x))
        # The residuals are `observed - design @ fit`, which is dense, so the square is expanded.
        design = np.column_stack([exposures, leverages])
        fit = np.stack([self.rates, observed.sum(axis=0) - self.rates * exposures.sum()])
        squares = observed.power(2).sum(axis=0)
        squares += ((design.T @ design @ fit - 2 * (design.T @ observed)) * fit).sum(axis=0)
        return np.maximum(squares, 0) / max(1 - leverages @ leverages, 1e-9)


class Contrast:
    """The regressions of some words on a covariate, which must vary."""

    def __init__(self, words: WordCounts, x: Floats) -> None:
        self._span = np.ptp(x)
        x = (x - np.average(x, weights=words.lengths)) / self._span
        values, bins = np.unique(x, return_inverse=True)
        if len(values) > N_BINS:  # by rank too, as one outlier would leave the rest a single bin
            coarse = np.floor(x * N_BINS) + bins * N_BINS // len(values)
            bins = np.unique(coarse, return_inverse=True)[1]
        masses = np.bincount(bins, words.lengths)
        values = np.bincount(bins, words.lengths * x) / masses
        x = values[bins]

        logits = np.log(masses / masses.sum()) + SLOPES[:, None] * values
        cumulants = logsumexp(logits, axis=1)
        expected = np.exp(logits - cumulants[:, None]) @ values
        self._cumulant = CubicHermiteSpline(SLOPES, cumulants, expected)

        dispersions = words.dispersions(x)
        self._n = words.totals / dispersions + PRIOR_TOKENS
        self._sums = x @ words.counts / dispersions
        self._slopes = np.interp(self._sums / self._n, np.maximum.accumulate(expected), SLOPES)
        self._best = self._slopes * self._sums - self._n * self._cumulant(self._slopes)
        self.z: Floats = np.sign(self._sums) * np.sqrt(2 * np.maximum(self._best, 0))

    def estimates(self, chosen: NDArray[np.intp], critical: float) -> dict[str, Floats]:
        """Return the change in some words' log rates for a unit of x, its limits, and z."""
        slopes, least = self._slopes[chosen], self._best[chosen] - critical**2 / 2
        sums, n = self._sums[chosen], self._n[chosen]
        inside, outside = slopes, SLOPES[[0, -1], None]
        for _ in range(36):  # bisect for both limits
            middle = (inside + outside) / 2
            fits = middle * sums - n * self._cumulant(middle) > least
            inside, outside = np.where(fits, middle, inside), np.where(fits, outside, middle)
        low, high = outside / self._span
        return {"estimate": slopes / self._span, "low": low, "high": high, "z": self.z[chosen]}
