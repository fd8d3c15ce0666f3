"""The M-step for the topics' words, and for the way in which each group words them."""

import numpy as np

from sktopic._utils.types import Floats

ROUNDS = 2  # of coordinate ascent; the next iteration goes on from there


class Wording:
    """φ for each group: the topic's own, times a factor for the word and one for word and topic.

    The factors have Gamma priors with the mode of their logarithm at 0, so each has a closed
    form given the rest. Arrays are groups × words × topics.
    """

    def __init__(self, prior: float, penalty: float) -> None:
        self.prior, self.penalty = prior, penalty
        self.of_word: Floats | float = 1.0
        self.of_both: Floats | float = 1.0

    def update(self, counts: Floats) -> None:
        """Set `phi` and `sizes`, each group's tokens in each topic, from the expected counts."""
        pooled, self.sizes = counts.sum(axis=0), counts.sum(axis=1, keepdims=True)
        if len(counts) == 1 or np.ndim(self.of_word) == 0:
            self.shared = _normalised(pooled + self.prior)
        if len(counts) == 1:
            self.phi = self.shared[None]
            return
        in_group = counts.sum(axis=2, keepdims=True)
        for _ in range(ROUNDS):
            factors = self.of_word * self.of_both
            exposure = self.sizes / (self.shared * factors).sum(axis=1, keepdims=True)
            unseen = len(pooled) * self.prior
            rates = (pooled + self.prior) / ((exposure * factors).sum(axis=0) + unseen)
            self.shared, usual = _normalised(rates), exposure * rates
            in_all = (usual * self.of_both).sum(axis=2, keepdims=True)
            self.of_word = (in_group + self.penalty) / (in_all + self.penalty)
            self.of_both = (counts + self.penalty) / (usual * self.of_word + self.penalty)
        self.phi = _normalised(self.shared * self.of_word * self.of_both)

    @property
    def marginal(self) -> Floats:
        """φ for a document of an unknown group, as words × topics."""
        return _normalised((self.phi * (self.sizes + 1e-9)).sum(axis=0))


def _normalised(weights: Floats) -> Floats:
    return weights / weights.sum(axis=-2, keepdims=True)
