"""The streaming prior: the earlier batches' counts, as the prior of the next batch."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from sktopic._utils.types import Floats
from sktopic.gibbs._sampler.chain import Chain
from sktopic.gibbs._sampler.factors import Factor
from sktopic.gibbs._sampler.modifiers import Modifiers, Rows
from sktopic.gibbs._sampler.priors import ALPHA_RATE, DocPrior, WordPrior, log_rising
from sktopic.gibbs._sampler.tables import Tally

# Earlier batches were sampled with poorer topics. At full weight they would hold a new batch to
# those, so they weigh less during sampling. The estimates count all batches equally.
SAMPLING_WEIGHT = 0.3
# The topics are almost frozen at first, because a large batch could otherwise permute their ids.
FROZEN_SWEEPS, FROZEN_WEIGHT = 10, 1000


def remember_alpha(prior: DocPrior, exposure: float, kept: float) -> DocPrior:
    """Make the last α's posterior the prior of the next, with the share of evidence kept."""
    exposure = ALPHA_RATE + kept * (exposure - ALPHA_RATE)
    return replace(prior, tables=prior.alpha * exposure, exposure=exposure)


class StreamingPrior(WordPrior, Factor):
    """β plus the earlier batches' expected counts, for the batch's words and the rest as one.

    Pooling the words that the batch lacks keeps a sweep's cost independent of the vocabulary.
    """

    def __init__(self, plain: WordPrior, counts: Floats, columns: NDArray[np.intp]) -> None:
        super().__init__(plain.beta, plain.is_learned)
        others = np.delete(counts, columns, axis=0)
        self.counts = np.vstack([counts[columns], others.sum(axis=0)])
        self.n_words = np.append(np.ones(len(columns)), len(others))[:, None]
        self._while_sampling = SAMPLING_WEIGHT * self.counts + self.n_words * self.beta

    def values(self) -> Floats:
        """Return the prior of each column and topic."""
        return self.counts + self.n_words * self.beta

    def modify(self, modifiers: Modifiers, chain: Chain, alpha: Floats) -> None:
        """Set the words' priors."""
        is_frozen = chain.n_sweeps < FROZEN_SWEEPS
        priors = FROZEN_WEIGHT * self.values() if is_frozen else self._while_sampling
        modifiers.word_priors = Rows(chain.grid.column_of_word, priors)

    def log_probability(self, chain: Chain, tally: Tally) -> float:
        """Return the log-probability of the batch's words under the streaming prior."""
        counts, priors = chain.word_table.to_array(), self._while_sampling
        words, topics = np.nonzero(counts)
        rising = log_rising(priors[chain.grid.column_of_word[words], topics], counts[words, topics])
        return float(rising.sum() - log_rising(priors.sum(axis=0), chain.totals).sum())

    def learn(self, chain: Chain, tally: Tally) -> None:
        """Leave β as the first batch set it."""
