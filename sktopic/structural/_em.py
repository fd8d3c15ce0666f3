"""Fitting by variational EM: the start, the iterations, and when they stop."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import softmax

from sktopic._data.clusters import cluster_documents
from sktopic._data.counts import Counts
from sktopic._utils.threads import Team
from sktopic._utils.types import Floats
from sktopic.structural._posterior import as_table, expected_counts, improve, pieces_of
from sktopic.structural._prevalence import Regression
from sktopic.structural._wording import Wording

START_ITERATIONS, START_ALPHA = 30, 0.1
MOMENTUM, CALM_ITERATIONS = 0.8, 5


class Training:
    """The documents that have words, each with a group, and the model as far as it is fitted."""

    def __init__(
        self,
        team: Team,
        counts: Counts,
        groups: NDArray[np.intp],
        regression: Regression,
        wording: Wording,
    ) -> None:
        self.team, self.counts, self.regression, self.wording = team, counts, regression, wording
        self.n_groups, self.n_words = int(groups.max()) + 1, counts.shape[1]
        # Each group has columns of its own, so the kernel needs to know nothing of groups.
        matrix = counts.matrix
        columns = matrix.indices + np.repeat(groups * self.n_words, np.diff(matrix.indptr))
        shape = len(groups), self.n_groups * self.n_words
        wide = sparse.csr_array((matrix.data, columns, matrix.indptr), shape)
        self.documents = pieces_of(Counts(wide, counts.doc_lengths))
        self.words = pieces_of(Counts.of_whole_numbers(wide.T.tocsr()))
        self.evidence: list[float] = []  # for each iteration, in nats per token

    def start(self, n_topics: int, seed: int) -> None:
        """Refine clusters of the documents by a smoothed pLSA, whose iterations are cheap."""
        rng = np.random.default_rng(seed)
        theta = rng.dirichlet(np.ones(n_topics), self.counts.shape[0])
        if (clusters := cluster_documents(self.counts, n_topics, seed)) is not None:
            theta[np.arange(len(theta)), clusters] += 1
        by_word = self._by_word(np.ones((self.n_groups, self.n_words, n_topics)), theta)
        for _ in range(START_ITERATIONS):
            pooled = by_word.sum(axis=0) + self.wording.prior
            phi = np.broadcast_to(pooled / pooled.sum(axis=0), by_word.shape)
            tables = as_table(theta), as_table(phi.reshape(-1, n_topics))
            theta = expected_counts(self.team, self.documents, *tables)[:, :n_topics] + START_ALPHA
            theta /= theta.sum(axis=1, keepdims=True)
            by_word = self._by_word(phi, theta)
        self.eta = np.log(theta)
        self.eta -= self.eta.mean(axis=1, keepdims=True)
        self.wording.update(by_word)
        self.regression.update(self.eta, np.zeros((n_topics, n_topics)))

    def run(self, max_iter: int, tolerance: float, bar: Any) -> None:
        """Iterate until the topics and the evidence hardly change."""
        prior, wording, n_topics = self.regression, self.wording, self.eta.shape[1]
        ahead, n_calm = wording.phi, 0
        for iteration in range(max_iter):
            phi, before = as_table(ahead.reshape(-1, n_topics)), wording.phi
            sums = improve(self.team, self.documents, phi, prior.means, prior.covariance, self.eta)
            prior.update(self.eta, sums.covariance)
            wording.update(self._by_word(ahead, softmax(self.eta, axis=1)))
            self.evidence.append(sums.evidence / self.counts.n_tokens)
            bar.update(1)

            moved = np.average(np.abs(wording.phi - ahead).sum(1) / 2, weights=wording.sizes[:, 0])
            gain = np.ptp(self.evidence[-2:]) / max(1, abs(self.evidence[-1]))
            n_calm = n_calm + 1 if max(moved, 100 * gain) < tolerance else 0
            if n_calm == CALM_ITERATIONS:
                bar.total = iteration + 1  # so that it ends full
                return
            # Plain EM separates correlated topics very slowly, so log φ gets Nesterov's momentum.
            ahead = wording.phi * (wording.phi / before) ** min(
                MOMENTUM, iteration / (iteration + 3)
            )
            ahead /= ahead.sum(axis=1, keepdims=True)

    def _by_word(self, phi: Floats, theta: Floats) -> Floats:
        """Return the expected counts, as groups × words × topics."""
        tables = as_table(phi.reshape(-1, n_topics := phi.shape[2])), as_table(theta)
        return expected_counts(self.team, self.words, *tables)[:, :n_topics].reshape(phi.shape)
