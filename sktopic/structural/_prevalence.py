"""The M-step for the prior on η: a ridge regression on the covariates, and its covariance."""

import numpy as np
from scipy import sparse

from sktopic._utils.types import Floats
from sktopic.structural._posterior import centred

LEAST_PENALTY, MOST_PENALTY_A_DOCUMENT = 1e-3, 100
LEAST_VARIANCE = 1e-3


class Regression:
    """The coefficients Γ, with penalties that maximise the evidence (MacKay, 1992).

    Each term has its own, so that many categories of no effect do not shrink a treatment. Each
    `update` sets `mean`, `coefficients`, `covariance` and `means`, the documents' priors.
    """

    def __init__(self, design: sparse.csr_array, widths: list[int]) -> None:
        self.design, self.centres = design, design.sum(axis=0) / design.shape[0]
        self.gram = (design.T @ design).toarray() - design.shape[0] * np.outer(*[self.centres] * 2)
        self.terms, self.penalties = np.repeat(np.arange(len(widths)), widths), np.ones(len(widths))

    def update(self, eta: Floats, uncertainty: Floats) -> None:
        """Fit the documents' η, whose posterior covariances have the sum `uncertainty`."""
        n_documents = len(eta)
        offsets = eta - eta.mean(axis=1, keepdims=True)  # rounding must not let η's sum drift
        self.mean = offsets.mean(axis=0)
        offsets -= self.mean
        scatter, along = offsets.T @ offsets + uncertainty, self.design.T @ offsets
        inverse = np.linalg.inv(self.gram + np.diag(self.penalties[self.terms]))
        self.coefficients = inverse @ along
        self.coefficients -= self.coefficients.mean(axis=1, keepdims=True)
        self.means = self.design @ self.coefficients
        self.means += self.mean - self.centres @ self.coefficients
        unexplained = scatter - along.T @ self.coefficients
        self.covariance = _shrunk(unexplained, n_documents)
        self.marginal_covariance = _shrunk(scatter, n_documents)

        degrees = np.bincount(self.terms, (inverse * self.gram).sum(axis=1))
        sizes = np.bincount(self.terms, np.square(self.coefficients).sum(axis=1))
        penalties = degrees * np.trace(unexplained) / n_documents / sizes.clip(1e-100)
        self.penalties = penalties.clip(LEAST_PENALTY, MOST_PENALTY_A_DOCUMENT * n_documents)


def _shrunk(scatter: Floats, n_documents: int) -> Floats:
    """Return a covariance, as if there were a document more for each topic, with no correlation."""
    n_topics = len(scatter)
    variance = np.trace(scatter) / (n_documents * max(1, n_topics - 1))
    total = scatter + n_topics * variance * np.eye(n_topics)
    return centred(total / (n_documents + n_topics) + LEAST_VARIANCE * np.eye(n_topics))
