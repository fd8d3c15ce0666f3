"""The short schedule of a default fit, against long plain chains and planted topics."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from planted import match, plant

from sktopic import LDA
from sktopic.gibbs._sampler.chain import Chain

LONG = plant(n_documents=1200, n_topics=8, n_words=600, length=60, alpha=0.1, beta=0.05)
SHORT = plant(n_documents=3000, n_topics=8, n_words=600, length=4, alpha=0.05, beta=0.05)


@pytest.mark.filterwarnings("ignore:.*fewer than two known tokens")
@pytest.mark.parametrize("sampler", ["dense", "sparse"])
@pytest.mark.parametrize("corpus", [LONG, SHORT], ids=["long", "short"])
def test_it_is_as_good_as_a_long_plain_chain(corpus, sampler):
    train, test = corpus.counts[:-400], corpus.counts[-400:]
    quick = LDA(8, sampler=sampler, random_state=0).fit(train)
    plain = LDA(8, sampler=sampler, max_iter=700, random_state=0).fit(train)
    assert 50 <= quick.n_iter_ <= 160
    assert quick.perplexity(test) < 1.01 * plain.perplexity(test)
    errors = [match(model.components_, corpus.phi)[1].mean() for model in (quick, plain)]
    assert errors[0] < errors[1] + 0.015
    assert_allclose(quick.doc_topic_.sum(axis=1), 1)
    assert_allclose(quick._topic_sizes.sum(), train.sum(), rtol=1e-4)


def test_uncertain_topics_get_more_sweeps_than_clear_ones():
    clear, uncertain = (LDA(n, random_state=0).fit(LONG.counts).n_iter_ for n in (8, 40))
    assert clear < uncertain


def test_given_priors_stay_and_hold_in_every_averaged_sweep(monkeypatch):
    advance, seen = Chain.advance, []

    def spy(self, n_sweeps, alpha, beta, expected=None, modifiers=None):
        seen.extend([(alpha.max(), beta, expected is not None)] * n_sweeps)
        advance(self, n_sweeps, alpha, beta, expected, modifiers)

    monkeypatch.setattr(Chain, "advance", spy)
    model = LDA(8, doc_topic_prior=0.1, topic_word_prior=0.05, random_state=0).fit(LONG.counts)
    assert len(seen) == model.n_iter_
    assert_array_equal(model.doc_topic_prior_, 0.1)
    assert model.topic_word_prior_ == 0.05
    averaged = np.flatnonzero([is_averaged for *_, is_averaged in seen])
    assert {seen[sweep - back][:2] for sweep in averaged for back in range(3)} == {(0.1, 0.05)}


def test_threads_change_nothing_and_a_warm_start_goes_on():
    one, two = (LDA(8, n_jobs=n, random_state=0).fit(LONG.counts) for n in (1, 2))
    assert_array_equal(one.components_, two.components_)
    two.set_params(warm_start=True, max_iter=30).fit(LONG.counts)
    assert two.n_iter_ == one.n_iter_ + 30
    assert_array_equal(match(two.components_, one.components_)[0], range(8))
