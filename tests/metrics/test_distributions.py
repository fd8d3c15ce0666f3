"""Measures on φ and θ."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose
from scipy.sparse import csr_array, csr_matrix
from scipy.stats import entropy

from sktopic.metrics import (
    exclusivity,
    kl_background,
    kl_diversity,
    kl_uniform,
    kl_vacuous,
    log_odds_ratio,
    topic_nmi,
    topic_purity,
)


def test_reference_values(shared):
    cases = json.loads((shared / "reference/metric_cases.json").read_bytes())["matrix_cases"]
    assert len(cases) == 2
    for case in cases:
        phi, theta, lengths = case["phi"], case["theta"], case["document_lengths"]
        for scores, expected in [
            (kl_uniform(phi, average=False), case["kl_uniform"]["exact"]),
            (kl_vacuous(phi, theta, average=False), case["kl_vacuous"]["exact"]),
            (
                kl_vacuous(phi, theta, average=False, sample_weight=lengths),
                case["kl_vacuous"]["exact_length_weighted"],
            ),
            (kl_background(theta, average=False), case["kl_background"]["exact"]),
        ]:
            assert_allclose(scores, expected["per_topic"], rtol=0, atol=1e-9)
        assert abs(log_odds_ratio(phi) - case["log_odds_ratio"]["exact"]) < 1e-9
        if (expected := case["kl_divergence"]["exact"]) != "inf":
            assert abs(kl_diversity(phi) - expected) < 1e-9
        else:
            with pytest.raises(ValueError, match=r"infinite.*smoothing"):
                kl_diversity(phi)


@given(
    arrays(float, (3, 5), elements=st.floats(1e-6, 10)),
    arrays(float, (4, 3), elements=st.floats(1e-6, 10)),
)
def test_against_scipy_on_unnormalised_weights(weights, scores):
    phi, theta = (m / m.sum(axis=1, keepdims=True) for m in (weights, scores))
    others = [[j for j in range(3) if j != i] for i in range(3)]
    for found, expected in [
        (kl_uniform(weights, average=False), [entropy(row, np.ones(5)) for row in phi]),
        (
            kl_vacuous(weights, scores, average=False),
            [entropy(row, theta.mean(0) @ phi) for row in phi],
        ),
        (kl_background(scores, average=False), [entropy(column, np.ones(4)) for column in theta.T]),
        (
            kl_diversity(weights, average=False),
            [np.mean([entropy(phi[i], phi[j]) for j in others[i]]) for i in range(3)],
        ),
        (
            log_odds_ratio(weights, average=False),
            [np.abs(np.log(phi[i] / phi[others[i]])).mean() for i in range(3)],
        ),
        (exclusivity(weights, average=False), (phi / phi.sum(axis=0)).mean(axis=1)),
    ]:
        assert_allclose(found, expected, atol=1e-9)


def test_smoothing_is_renormalised():
    assert kl_diversity(np.eye(2), smoothing=0.5) == pytest.approx(entropy([3, 1], [1, 3]))
    assert kl_diversity([[3, 1, 0], [1, 3, 0]]) == pytest.approx(entropy([3, 1], [1, 3]))


def test_repeating_the_corpus_changes_nothing():
    theta = np.random.default_rng(0).dirichlet([0.3] * 4, 50)
    assert kl_background(np.tile(theta, (25, 1))) == pytest.approx(kl_background(theta))


def test_extreme_weights_stay_finite():
    phi = [[1e308, 1e308, 0], [0, 5e-324, 0]]
    assert_allclose(kl_uniform(phi, average=False), np.log([1.5, 3]))
    assert_allclose(exclusivity(phi, average=False), [(1 + 1 / 3) / 2, 2 / 3])
    assert kl_background([[1, 1], [0, 0]]) == pytest.approx(np.log(2))


@pytest.mark.parametrize("measure", [kl_uniform, kl_diversity, log_odds_ratio, exclusivity])
@pytest.mark.parametrize(
    ("phi", "message"),
    [
        ([[1, -1], [1, 1]], "negative"),
        ([[1, np.nan], [1, 1]], "NaN"),
        ([[1, 1], [0, 0]], "undefined for topic 1"),
    ],
)
def test_bad_weights(measure, phi, message):
    with pytest.raises(ValueError, match=message):
        measure(phi)


def test_other_refusals():
    for call, message in [
        (lambda: kl_diversity([[1, 1]]), "two topics"),
        (lambda: log_odds_ratio([[1, 1]]), "two topics"),
        (lambda: kl_background([[1, 0], [1, 0]]), "undefined for topic 1"),
        (lambda: kl_vacuous(np.eye(2), [[1, 0]]), "undefined for topic 1"),
        (lambda: kl_vacuous(np.eye(2), np.eye(3)), "2 topics, but theta has 3"),
        (lambda: kl_vacuous(np.eye(2), np.eye(2), sample_weight=[1, -1]), "sample_weight"),
        (lambda: topic_nmi(np.eye(2), ["a"]), "each of the 2"),
        (lambda: topic_purity(np.eye(2), ["a", None]), "document 1 is missing"),
    ]:
        with pytest.raises(ValueError, match=message):
            call()


def test_purity_and_nmi():
    topics, labels = [0, 0, 0, 1, 1, 2], list("xxyyyy")
    theta = np.eye(3)[topics] + 0.1
    assert topic_purity(theta, labels) == 5 / 6
    classes, clusters, joint = entropy([2, 4]), entropy([3, 2, 1]), entropy([2, 1, 2, 1])
    assert topic_nmi(theta, labels) == pytest.approx(2 - 2 * joint / (classes + clusters))


@pytest.mark.parametrize("no_topic", [[0, 0, 0], [1 / 3] * 3, [5, 5, 5]])
def test_rows_without_a_largest_topic_are_a_group_of_their_own(no_topic):
    theta = [[0.8, 0.1, 0.1], [0.6, 0.2, 0.2], [0.1, 0.8, 0.1], no_topic, no_topic, no_topic]
    labels = list("xxyyyx")
    # The groups are xx, y and yyx. Counted as topic 0, the last rows would give a purity of 4/6.
    assert topic_purity(theta, labels) == (2 + 1 + 2) / 6
    information = np.log(2) - (np.log(3) - 2 / 3 * np.log(2)) / 2
    groups = np.log(3) / 3 + np.log(6) / 6 + np.log(2) / 2
    assert topic_nmi(theta, labels) == pytest.approx(2 * information / (np.log(2) + groups))


def test_a_single_topic_is_the_largest_wherever_it_has_a_share():
    theta, labels = [[1], [0.5], [0], [0]], list("xxyy")
    assert topic_purity(theta, labels) == 1
    assert topic_nmi(theta, labels) == pytest.approx(1)
    assert topic_purity(np.zeros((4, 2)), labels) == 0.5
    assert topic_nmi(np.zeros((4, 2)), labels) == 0


def test_kl_vacuous_against_the_corpuss_frequencies():
    rng = np.random.default_rng(0)
    phi, counts = rng.dirichlet(np.ones(6), 3), rng.integers(1, 9, (4, 6))
    expected = [entropy(topic, counts.sum(axis=0)) for topic in phi]
    for form in counts, csr_array(counts), csr_matrix(counts), counts.sum(axis=0):
        assert kl_vacuous(phi, frequencies=form, average=False) == pytest.approx(expected)
    with pytest.warns(UserWarning, match="1 of the topics' words never occur"):
        found = kl_vacuous(phi[:1], frequencies=[1, 2, 3, 4, 5, 0])
    assert found == pytest.approx(entropy(phi[0, :5], [1, 2, 3, 4, 5]))
    for arguments, message in [
        ({}, "either"),
        ({"theta": np.eye(3), "frequencies": counts}, "either"),
        ({"frequencies": counts.T}, "6 words"),
        ({"frequencies": 0 * counts}, "zeros"),
        ({"frequencies": -counts}, "Negative"),
    ]:
        with pytest.raises(ValueError, match=message):
            kl_vacuous(phi, **arguments)
