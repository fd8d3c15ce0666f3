"""Estimators whose scores are known, for testing searches."""

import os
import time

import numpy as np
from sklearn.base import BaseEstimator

DATA = np.zeros((6, 1))


class Bowl(BaseEstimator):
    """Best at x = 0.3 and 8 components or more, with noise that depends on the seed."""

    def __init__(
        self,
        x=0.3,
        n_components=8,
        extra=None,
        noise=0.0,
        fails=None,
        n_jobs=None,
        random_state=None,
    ):
        self.x, self.n_components, self.extra, self.noise = x, n_components, extra, noise
        self.fails, self.n_jobs, self.random_state = fails, n_jobs, random_state

    def fit(self, X, y=None):
        time.sleep(float(os.environ.get("BOWL_SECONDS", 0)))
        self.failure_ = self.fails if self.n_components > 5 else None
        if self.failure_ == "raise":
            raise RuntimeError("too many topics")
        if self.failure_ == "crash":
            os._exit(1)
        return self

    def score(self, X, y=None):
        if self.failure_ is not None:
            return self.failure_
        noise = np.random.default_rng([self.random_state, self.n_components]).normal()
        return -((self.x - 0.3) ** 2) - max(0, 8 - self.n_components) + self.noise * noise


def small(estimator, X, y=None):
    return -estimator.n_components


def trials(search):
    """Return all that a history says, but for its times."""
    results = search.cv_results_
    return results["params"], {k: str(v.tolist()) for k, v in search.run_scores_.items()}
