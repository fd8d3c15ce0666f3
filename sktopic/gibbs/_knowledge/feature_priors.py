"""Priors that features shape: each feature multiplies them by a learned amount for each topic."""

from abc import abstractmethod
from typing import Any, ClassVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.optimize import minimize

from sktopic._utils.threads import one_blas_thread
from sktopic._utils.types import Floats
from sktopic.gibbs._sampler.chain import Chain
from sktopic.gibbs._sampler.factors import Factor
from sktopic.gibbs._sampler.modifiers import Modifiers, Rows
from sktopic.gibbs._sampler.priors import (
    LARGEST_PRIOR,
    SMALLEST_PRIOR,
    DocPrior,
    WordPrior,
    digamma_rise,
    log_rising,
)
from sktopic.gibbs._sampler.tables import Tally

OPTIMIZER_STEPS = 5  # per update of the priors; the chain runs on between updates
LOG_BOUNDS = np.log(SMALLEST_PRIOR), np.log(LARGEST_PRIOR)


def bounded_exp(logs: Floats) -> Floats:
    """Return priors from their logs."""
    return np.exp(np.clip(logs, *LOG_BOUNDS))


class FeaturePrior(Factor):
    """``exp(intercept + features @ weights)``, where ``exp(weights)`` is Gamma(penalty, penalty).

    Row i of the counts has the features ``features[index[i]]``.
    """

    is_learned: bool  # the intercept
    suits_clusters = True
    memory: ClassVar[tuple[str, ...]] = "intercept", "weights", "table"

    def __init__(self, features: Any, intercept: Floats, weights: Floats, penalty: float) -> None:
        self.features, self.intercept, self.weights = features, intercept, weights
        self.penalty = penalty
        with one_blas_thread():
            self.table = bounded_exp(intercept + features @ weights)

    @abstractmethod
    def _side(self, chain: Chain) -> tuple[NDArray[np.int32], NDArray[Any]]:
        """Return the counts, and the index."""

    @abstractmethod
    def _groups(self, chain: Chain) -> tuple[Floats, NDArray[np.int64]]:
        """Return the sum of the prior, and of the counts, of each Dirichlet distribution."""

    @abstractmethod
    def _exposure(self, by_group: Floats) -> Floats:
        """Sum a value for each distribution up into a shape that broadcasts to the table's."""

    def _entries(self, chain: Chain) -> tuple[NDArray[np.intp], NDArray[np.int32]]:
        """Return the counts that are not zero, each with its place in the flattened table."""
        counts, index = self._side(chain)
        rows, topics = np.divmod(np.flatnonzero(counts > 0), counts.shape[1])
        return index[rows] * counts.shape[1] + topics, counts[rows, topics]

    def log_probability(self, chain: Chain, tally: Tally) -> float:
        """Return the log-probability of the counts."""
        places, counts = self._entries(chain)
        rising = log_rising(self.table.ravel()[places], counts)
        return float(rising.sum() - log_rising(*self._groups(chain)).sum())

    def learn(self, chain: Chain, tally: Tally) -> None:
        """Maximise Minka's bound on that probability, which makes it a Poisson regression."""
        places, counts = self._entries(chain)
        priors = self.table.ravel()[places]
        tables = np.bincount(places, priors * digamma_rise(priors, counts), self.table.size)
        exposure = self._exposure(digamma_rise(*self._groups(chain)))
        with one_blas_thread():
            self._regress(tables.reshape(self.table.shape), exposure)

    def _regress(self, events: NDArray[Any], exposure: Floats) -> None:
        features, start = self.features, np.vstack([self.intercept, self.weights])
        squares = features.power(2) if sparse.issparse(features) else np.square(features)
        # Steps are measured in standard errors, so that rare and common features move alike.
        steps = np.vstack([1 + events.sum(axis=0), self.penalty + squares.T @ events]) ** -0.5
        steps[0] *= self.is_learned
        strengths = np.append(1, np.full(len(self.weights), self.penalty))[:, None]

        def loss(moves: Floats) -> tuple[float, Floats]:
            coefficients = start + steps * moves.reshape(start.shape)
            logs = np.clip(coefficients[0] + features @ coefficients[1:], *LOG_BOUNDS)
            rates, multipliers = exposure * np.exp(logs), bounded_exp(coefficients)
            value = rates.sum() - np.vdot(events, logs)
            value += np.sum(strengths * (multipliers - coefficients))
            rates -= events
            slopes = np.vstack([rates.sum(axis=0), features.T @ rates])
            return value, (steps * (slopes + strengths * (multipliers - 1))).ravel()

        options = {"maxiter": OPTIMIZER_STEPS}
        moves = minimize(loss, np.zeros(start.size), jac=True, method="L-BFGS-B", options=options).x
        coefficients = start + steps * moves.reshape(start.shape)
        self.intercept, self.weights = coefficients[0], coefficients[1:]
        self.table = bounded_exp(self.intercept + features @ self.weights)


class DocFeaturePrior(FeaturePrior, DocPrior):
    """α for each document. Documents with equal features share a row."""

    def __init__(self, plain: DocPrior, index: NDArray[Any], *arguments: Any) -> None:
        DocPrior.__init__(self, plain.alpha, plain.is_learned)
        super().__init__(*arguments)
        self.index = index

    def modify(self, modifiers: Modifiers, chain: Chain, alpha: Floats) -> None:
        """Set the documents' priors."""
        modifiers.doc_priors = Rows(self.index, self.table)

    def _side(self, chain: Chain) -> tuple[NDArray[np.int32], NDArray[Any]]:
        return chain.doc_counts, self.index

    def _groups(self, chain: Chain) -> tuple[Floats, NDArray[np.int64]]:
        return self.table.sum(axis=1)[self.index], chain.grid.doc_sizes

    def _exposure(self, by_group: Floats) -> NDArray[Any]:
        return np.bincount(self.index, by_group, len(self.table))[:, None]


class WordFeaturePrior(FeaturePrior, WordPrior):
    """β for each word and topic, with a row for each column of X."""

    def __init__(self, plain: WordPrior, *arguments: Any) -> None:
        WordPrior.__init__(self, plain.beta, plain.is_learned)
        super().__init__(*arguments)

    def modify(self, modifiers: Modifiers, chain: Chain, alpha: Floats) -> None:
        """Set the words' priors."""
        modifiers.word_priors = Rows(chain.grid.column_of_word, self.table)

    def values(self) -> Floats:
        """Return β."""
        return self.table

    def _side(self, chain: Chain) -> tuple[NDArray[np.int32], NDArray[Any]]:
        return chain.word_table.to_array(), chain.grid.column_of_word

    def _groups(self, chain: Chain) -> tuple[Floats, NDArray[np.int64]]:
        return self.table.sum(axis=0), chain.totals[0]

    def _exposure(self, by_group: Floats) -> Floats:
        return by_group
