import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from planted import match, plant
from scipy import stats
from scipy.special import digamma, gammaln, logsumexp, softmax
from sklearn.exceptions import ConvergenceWarning

from sktopic import HDP
from sktopic.gibbs._hdp import CONCENTRATION_RATE, draw_concentration, draw_tables
from sktopic.gibbs._sampler.merges import merge_gain
from sktopic.gibbs._sampler.tables import Tally

CORPUS = plant(200, n_words=100, length=40)


@pytest.mark.parametrize("cap", [6, 40, 300])
@pytest.mark.parametrize("seed", range(2))
def test_three_planted_topics_give_about_three_whatever_the_cap(cap, seed):
    model = HDP(cap, max_iter=400, random_state=seed).fit(CORPUS.counts)
    assert 3 <= model.n_components_ <= 4
    assert model.components_.shape == (model.n_components_, 100)
    assert model.transform(CORPUS.counts).shape == model.doc_topic_.shape
    assert match(model.components_[:3], CORPUS.phi)[1].max() < 0.1
    assert model.doc_topic_prior_.sum() == pytest.approx(0.6, rel=0.3)


def test_more_planted_topics_give_more():
    counts = plant(300, 8, 200, length=40, alpha=0.1).counts
    assert 8 <= HDP(40, random_state=0).fit(counts).n_components_ <= 10


def test_a_cap_that_is_reached_is_named():
    with pytest.warns(ConvergenceWarning, match="All 2 topics are in use"):
        HDP(2, max_iter=50, random_state=0).fit(CORPUS.counts)


def test_given_concentrations_stay():
    model = HDP(20, doc_topic_prior=2, topic_concentration=0.5, max_iter=200, random_state=0)
    assert model.fit(CORPUS.counts).topic_concentration_ == 0.5
    assert model.doc_topic_prior_.sum() == pytest.approx(2, rel=0.02)


def test_a_warm_start_goes_on_with_topics_that_were_not_in_use():
    model = HDP(20, max_iter=200, warm_start=True, random_state=0).fit(CORPUS.counts)
    first = model.set_topic_names({0: "largest"}).components_
    assert model.fit(CORPUS.counts).n_iter_ == 400
    assert match(model.components_, first[:3])[1].max() < 0.05
    assert not model.topic_names_  # since topics may come and go


def test_tables_have_their_expected_number():
    tally, prior = Tally(*np.array([[0, 2, 2], [7, 1, 30], [4000, 50, 900]])), np.array([0.5, 1, 3])
    means = (
        tally.n_rows
        * prior[tally.topics]
        * (digamma(prior[tally.topics] + tally.counts) - digamma(prior[tally.topics]))
    )
    found = draw_tables(tally, prior, np.random.default_rng(0))
    assert_allclose(found, np.bincount(tally.topics, means), rtol=0.03)


def test_concentrations_are_drawn_from_their_posterior():
    rng, sizes, draws = np.random.default_rng(0), np.array([5, 0, 12, 1, 30]), [1.0]
    for _ in range(10_000):
        draws.append(draw_concentration(draws[-1], 11, sizes, rng))
    grid = np.linspace(0.001, 20, 20_000)
    logs = (gammaln(grid[:, None]) - gammaln(grid[:, None] + sizes)).sum(axis=1)
    cdf = softmax(logs + 11 * np.log(grid) - CONCENTRATION_RATE * grid).cumsum()
    assert stats.kstest(draws[::5], lambda x: np.interp(x, grid, cdf)).pvalue > 1e-3


@pytest.mark.parametrize("seed", range(5))
def test_the_gain_of_a_merge_by_its_definition(seed):
    rng = np.random.default_rng(seed)
    (docs, words), alpha = rng.integers(3, size=(2, 12)), np.array([0.4, 0.9])
    topics = np.arange(12) % 2

    def log_joint(topics, alpha):
        """By the chain rule, but for the documents' lengths, which a merge does not change."""
        total = 0
        for i, k in enumerate(topics):
            same = topics[:i] == k
            total += np.log(np.sum(same & (docs[:i] == docs[i])) + alpha[k])
            total += np.log((np.sum(same & (words[:i] == words[i])) + 0.2) / (same.sum() + 1))
        return total

    split = log_joint(topics, alpha)
    flips = [log_joint(topics ^ (np.arange(12) == i), alpha) for i in range(12)]
    expected = log_joint(0 * topics, [alpha.sum()]) - split
    expected += sum(split - logsumexp([split, flipped]) for flipped in flips)
    found = merge_gain((docs[::2], docs[1::2]), (words[::2], words[1::2]), alpha, 0.2, 5)
    assert found == pytest.approx(expected)


def test_one_seed_gives_one_model_with_merges_and_threads():
    counts = plant(1000, n_words=100, length=40).counts
    one, two = (HDP(20, max_iter=60, n_jobs=n, random_state=0).fit(counts) for n in (1, 2))
    assert one.n_components_ < 20
    assert_array_equal(one.components_, two.components_)
