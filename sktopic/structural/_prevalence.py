"""The M-step for the prior on η: a ridge regression on the covariates, and its covariance."""

import numpy as np
from scipy import sparse

from sktopic._utils.types import Floats
from sktopic.structural._posterior import centred

PENALTY_ROUNDS, PENALTY_RANGE = 30, (1e-3, 1e12)
LEAST_VARIANCE = 1e-3


class Regression:
    """The coefficients Γ, with a penalty that maximises the evidence (MacKay, 1992).

    Each iteration sets `mean`, `coefficients`, `covariance` and `means`, the documents' priors.
    """

    def __init__(self, design: sparse.csr_array) -> None:
        self.design, self.centres = design, design.sum(axis=0) / design.shape[0]
        gram = (design.T @ design).toarray() - design.shape[0] * np.outer(*[self.centres] * 2)
        sizes, axes = np.linalg.eigh(gram)
        varies = sizes > 1e-9 * design.shape[0]
        self.sizes, self.axes = sizes[varies], axes[:, varies]

    def update(self, eta: Floats, uncertainty: Floats) -> None:
        """Fit the documents' η, whose posterior covariances have the sum `uncertainty`."""
        n_documents = len(eta)
        offsets = eta - eta.mean(axis=1, keepdims=True)  # rounding must not let η's sum drift
        self.mean = offsets.mean(axis=0)
        offsets -= self.mean
        scatter = offsets.T @ offsets + uncertainty
        along = self.axes.T @ (self.design.T @ offsets)
        weights = along / (self.sizes + self._penalty(along, scatter, n_documents))[:, None]
        self.coefficients = self.axes @ weights
        self.means = self.design @ self.coefficients
        self.means += self.mean - self.centres @ self.coefficients
        self.covariance = _shrunk(scatter - along.T @ weights, n_documents)
        self.marginal_covariance = _shrunk(scatter, n_documents)

    def _penalty(self, along: Floats, scatter: Floats, n_documents: int) -> float:
        squares, penalty = np.square(along).sum(axis=1), 1.0
        for _ in range(PENALTY_ROUNDS if squares.any() else 0):
            shrunk = 1 / (self.sizes + penalty)
            noise = (np.trace(scatter) - squares @ shrunk) / n_documents
            penalty = (self.sizes @ shrunk) * noise / max(squares @ shrunk**2, 1e-100)
            penalty = float(np.clip(penalty, *PENALTY_RANGE))
        return penalty


def _shrunk(scatter: Floats, n_documents: int) -> Floats:
    """Return a covariance, as if there were a document more for each topic, with no correlation."""
    n_topics = len(scatter)
    variance = np.trace(scatter) / (n_documents * max(1, n_topics - 1))
    total = scatter + n_topics * variance * np.eye(n_topics)
    return centred(total / (n_documents + n_topics) + LEAST_VARIANCE * np.eye(n_topics))
