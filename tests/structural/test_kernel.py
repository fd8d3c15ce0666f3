"""The E-step against plain NumPy, and against finite differences."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.integrate import quad
from scipy.linalg import null_space
from scipy.special import softmax
from scipy.stats import norm

from sktopic._data.counts import Counts
from sktopic._utils.threads import Team
from sktopic.structural import _posterior
from sktopic.structural._kernel import Laplace
from sktopic.structural._posterior import as_table, centred, pieces_of, precision_of


class Document:
    """One document with its model, and minus its log posterior in 64-bit floats."""

    def __init__(self, n_topics, n_words=150, length=300, variance=1.0, seed=0):
        self.rng = rng = np.random.default_rng(seed)
        self.phi = rng.dirichlet(np.full(n_words, 0.3), n_topics).T + 1e-9
        root = rng.normal(size=(n_topics, 3 * n_topics))
        self.covariance = centred(variance * root @ root.T / (3 * n_topics))
        self.precision, self.mean = precision_of(self.covariance), self.point(0.5)
        shares = self.phi @ softmax(self.mean + self.point(1))
        self.counts = rng.multinomial(length, shares / shares.sum())
        (self.piece,) = pieces_of(Counts.check(self.counts[None]))
        self.table, self.axes = as_table(self.phi), null_space(np.ones((1, n_topics)))

    def point(self, spread):
        point = self.rng.normal(0, spread, self.phi.shape[1])
        return point - point.mean()

    def loss(self, eta):
        offset = eta - self.mean
        return offset @ self.precision @ offset / 2 - self.counts @ np.log(self.phi @ softmax(eta))

    def differences(self, function, eta, step=1e-4):
        moves = step * np.eye(len(eta))
        return np.array([function(eta + move) - function(eta - move) for move in moves]) / step / 2

    def gradient(self, eta):
        return self.differences(self.loss, eta)

    def mode(self):
        return _posterior.modes(self.piece, self.table, self.mean[None], self.precision)[0]

    def at(self, eta, covariances=None):
        """Return the kernel's value and gradient, without a step."""
        laplace, point = Laplace(self.table, self.precision, None), np.array([eta])
        value = laplace.fit(*self.piece[1:], self.mean[None], point, 1, np.inf, 0, covariances)
        return value, np.array(laplace.gradient)[: len(eta)]


@pytest.mark.parametrize("n_topics", [2, 3, 4, 9, 20])
def test_loss_and_gradient_match_finite_differences(n_topics):
    document = Document(n_topics)
    value, gradient = document.at(eta := document.point(1))
    assert -value == pytest.approx(document.loss(eta), rel=1e-6)
    assert_allclose(gradient, document.gradient(eta), atol=1e-4)


@pytest.mark.parametrize("n_topics", [2, 3, 4, 9, 20])
def test_covariance_and_evidence_match_the_hessian_of_finite_differences(n_topics):
    document = Document(n_topics)
    eta, axes = document.mode() + document.point(0.02), document.axes
    hessian = axes.T @ document.differences(document.gradient, eta, 1e-3) @ axes
    value, _ = document.at(eta, lower := np.zeros((n_topics, n_topics)))
    covariance = axes.T @ (lower + np.tril(lower, -1).T) @ axes
    assert_allclose(np.linalg.inv(covariance), hessian, atol=2e-3)
    assert value == pytest.approx(-document.loss(eta) - np.linalg.slogdet(hessian)[1] / 2, abs=1e-3)


def test_the_evidence_is_near_the_integral():
    document = Document(2)
    eta, (axis,) = document.mode(), document.axes.T
    spread, peak = np.sqrt(axis @ document.covariance @ axis), document.loss(eta)
    area, _ = quad(lambda x: np.exp(peak - document.loss(eta + x * axis)), -5, 5, points=[0])
    moments = _posterior.improve(
        Team(1),
        [document.piece],
        document.table,
        document.mean[None],
        document.covariance,
        eta[None],
    )
    assert moments.evidence == pytest.approx(np.log(area * norm.pdf(0, 0, spread)) - peak, abs=0.02)


@settings(derandomize=True, deadline=None)
@given(
    n_topics=st.integers(1, 13),
    n_words=st.integers(1, 200),
    length=st.sampled_from([0, 1, 5, 100, 10**4, 10**9]),
    variance=st.sampled_from([0.01, 1, 50]),
    seed=st.integers(0, 1000),
)
def test_no_nearby_point_is_better_than_the_mode(n_topics, n_words, length, variance, seed):
    document = Document(n_topics, n_words, length, variance, seed)
    eta = document.mode()
    assert eta.sum() == pytest.approx(0, abs=1e-6)
    nearby = (eta + document.point(spread) for spread in [1e-3, 1e-2, 1e-1] * 5)
    assert document.loss(eta) <= min(map(document.loss, nearby)) + 1e-4 + 1e-6 * length


@settings(derandomize=True, deadline=None)
@given(n_topics=st.integers(1, 9), n_words=st.integers(1, 300), seed=st.integers(0, 1000))
def test_expected_counts_match_numpy(n_topics, n_words, seed):
    rng = np.random.default_rng(seed)
    counts = rng.poisson(rng.exponential(size=(6, 1)), (6, n_words))
    theta, phi = rng.dirichlet(np.ones(n_topics), 6), rng.dirichlet(np.ones(n_words), n_topics).T
    pieces = pieces_of(Counts.check(sparse.csr_array(counts)))
    found = _posterior.expected_counts(Team(1), pieces, as_table(theta), as_table(phi))
    assert_allclose(found[:, :n_topics], theta * (counts / (theta @ phi.T) @ phi), rtol=1e-5)


def test_arrays_of_other_sizes_are_refused():
    three, nine = Document(3), Document(9)
    with pytest.raises(ValueError, match="differ in size"):
        Laplace(three.table, nine.precision, None)
    with pytest.raises(ValueError, match="differ in size"):
        _posterior.modes(nine.piece, nine.table, three.mean[None], nine.precision)
