"""Variational Bayes for LDA that also learns α and β, on the attributes of scikit-learn's solver.

Given the tokens' topic probabilities, the bound is maximal over γ, λ and the priors together
where the priors maximise the Dirichlet-multinomial likelihood of the expected counts. So each step
moves them by Minka's fixed-point iteration on those counts.
"""

from typing import Any

import numpy as np
from scipy import sparse
from scipy.special import digamma
from sklearn.utils import check_random_state, gen_batches

from sktopic._utils.types import Floats

BOUNDS = 1e-10, 1e10
FIXED_POINT_STEPS = 5


def fit(solver: Any, X: sparse.csr_array) -> Any:
    """Start afresh, and make `max_iter` passes."""
    _start(solver, X.shape[1])
    while solver.n_iter_ < solver.max_iter:
        if solver.learning_method == "online":
            _online_pass(solver, X, X.shape[0])
        else:
            _step(solver, X, scale=1, rate=1)
        solver.n_iter_ += 1
        if solver.verbose:
            print(f"iteration: {solver.n_iter_} of max_iter: {solver.max_iter}")
    return solver


def partial_fit(solver: Any, X: sparse.csr_array) -> Any:
    """Make one online pass."""
    if not hasattr(solver, "components_"):
        _start(solver, X.shape[1])
    _online_pass(solver, X, solver.total_samples)
    return solver


def transform(solver: Any, X: sparse.csr_array) -> Floats:
    """Return θ."""
    gamma = solver.doc_topic_prior_ + _expected_counts(solver, X)
    return gamma / gamma.sum(axis=1, keepdims=True)


def _start(solver: Any, n_words: int) -> None:
    n_topics, solver.random_state_ = solver.n_components, check_random_state(solver.random_state)
    solver.doc_topic_prior_, solver.topic_word_prior_ = (
        1 / n_topics if prior in ("auto", None) else prior
        for prior in (solver.doc_topic_prior, solver.topic_word_prior)
    )
    solver.n_batch_iter_, solver.n_iter_, solver.n_features_in_ = 1, 0, n_words
    _set_topics(solver, solver.random_state_.gamma(100, 0.01, (n_topics, n_words)))


def _online_pass(solver: Any, X: sparse.csr_array, n_documents: float) -> None:
    for rows in gen_batches(X.shape[0], solver.batch_size):
        rate = (solver.learning_offset + solver.n_batch_iter_) ** -solver.learning_decay
        _step(solver, X[rows], n_documents / (rows.stop - rows.start), rate)


def _step(solver: Any, X: sparse.csr_array, scale: float, rate: float) -> None:
    """Move by the share `rate` towards what `scale` copies of these documents would give."""
    by_word = np.zeros_like(solver.components_)
    by_doc = _expected_counts(solver, X, by_word)
    earlier = (solver.components_ - solver.topic_word_prior_).clip(0)
    by_word = (1 - rate) * earlier + rate * scale * by_word
    if solver.doc_topic_prior == "auto":
        alpha = _improve(solver.doc_topic_prior_, by_doc, is_symmetric=False)
        solver.doc_topic_prior_ = (1 - rate) * solver.doc_topic_prior_ + rate * alpha
    if solver.topic_word_prior == "auto":
        beta = _improve(solver.topic_word_prior_, by_word, is_symmetric=True)
        solver.topic_word_prior_ = float(beta[0])
    _set_topics(solver, solver.topic_word_prior_ + by_word)
    solver.n_batch_iter_ += 1


def _improve(start: Any, counts: Floats, *, is_symmetric: bool) -> Floats:
    """Move a Dirichlet's parameters towards those under which rows of counts are likeliest."""
    prior, lengths = np.full(counts.shape[1], start), counts.sum(axis=1)
    for _ in range(FIXED_POINT_STEPS):
        gains = (digamma(prior + counts) - digamma(prior)).sum(axis=0)
        if (loss := (digamma(prior.sum() + lengths) - digamma(prior.sum())).sum()) > 0:
            prior = np.clip(prior * (gains.mean() if is_symmetric else gains) / loss, *BOUNDS)
    return prior


def _expected_counts(solver: Any, X: sparse.csr_array, by_word: Floats | None = None) -> Floats:
    """Return documents × topics, each row found on its own, and add topics × words to `by_word`."""
    alpha, by_doc = solver.doc_topic_prior_, np.zeros((X.shape[0], solver.n_components))
    for found, start, stop in zip(by_doc, X.indptr[:-1], X.indptr[1:], strict=True):
        words, counts = X.indices[start:stop], X.data[start:stop]
        topics = solver.exp_dirichlet_component_[:, words]
        found[:] = counts.sum() / len(found)
        for _ in range(solver.max_doc_update_iter):
            logs = digamma(alpha + found)
            shares = np.exp(logs - logs.max())
            ratios = counts / (shares @ topics + 1e-100)  # for words that no topic has
            change = shares * (topics @ ratios) - found
            found += change
            if np.abs(change).sum() < solver.mean_change_tol * len(found):
                break
        if by_word is not None:
            by_word[:, words] += shares[:, None] * topics * ratios
    return by_doc


def _set_topics(solver: Any, topics: Floats) -> None:
    solver.components_ = topics
    solver.exp_dirichlet_component_ = np.exp(digamma(topics) - digamma(topics.sum(axis=1))[:, None])
