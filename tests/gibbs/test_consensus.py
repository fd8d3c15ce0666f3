import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from planted import match, plant

import sktopic
from sktopic import LDA
from sktopic.gibbs._sampler.consensus import Consensus, Estimates
from sktopic.inspection import topic_table
from sktopic.metrics import topic_stability

CORPUS = plant(n_documents=300, n_topics=4, n_words=300, length=40)
X = CORPUS.counts


def quick(**settings):
    return LDA(4, n_init=3, max_iter=40, random_state=0).set_params(**settings)


def test_shuffled_topics_are_matched_averaged_and_scored_as_the_metric_does():
    rng, consensus = np.random.default_rng(0), Consensus()
    chains = [
        Estimates(
            CORPUS.phi * rng.uniform(0.3, 1, (4, 300)), rng.random((4, 7)), *rng.random((2, 4))
        )
        for _ in range(3)
    ]
    for chain, order in zip(chains, [[1, 2, 3, 0], [3, 1, 0, 2], [0, 1, 2, 3]], strict=True):
        consensus.add(Estimates(*(part[order] for part in chain)))
    for found, parts in zip(consensus.mean(), zip(*chains, strict=True), strict=True):
        assert_allclose(found, np.mean(parts, axis=0))
    runs = [chain.words for chain in chains]
    each = [topic_stability(runs[i:] + runs[:i], average=False) for i in range(3)]
    assert_allclose(consensus.stability(), np.mean(each, axis=0))
    assert consensus.stability().max() < 1


def test_real_topics_are_stable_and_surplus_ones_are_not():
    model = LDA(7, n_init=4, max_iter=600, random_state=0).fit(X)
    real, distances = match(model.components_, CORPUS.phi)
    assert distances.max() < 0.15
    assert model.topic_stability_[real].min() > 0.7
    assert np.delete(model.topic_stability_, real).mean() < 0.5
    for theta in model.doc_topic_, model.transform(X):
        assert_allclose(theta.sum(axis=1), 1)
        assert np.abs(theta[:, real] - CORPUS.theta).mean() < 0.06
    assert_allclose(model._topic_sizes.sum(), X.sum(), rtol=1e-5)


def test_one_seed_gives_one_model_which_is_saved_and_tabled(tmp_path, capsys):
    model = quick(n_jobs=2, verbose=True).fit(X)
    assert "3/3" in capsys.readouterr().err
    assert_array_equal(model.components_, quick().fit(X).components_)
    sktopic.save(model, tmp_path / "model")
    table = topic_table(sktopic.load(tmp_path / "model"))
    assert_array_equal(table["stability"], model.topic_stability_)
    assert "stability" not in topic_table(model.set_params(n_init=1).fit(X))


def test_given_priors_stay():
    model = quick(doc_topic_prior=0.1, topic_word_prior=0.1).fit(X)
    assert model.doc_topic_prior_.tolist() == [0.1] * 4
    assert model.topic_word_prior_ == 0.1


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_one_chain_goes_on_with_the_same_topics(method):
    model = getattr(quick(), method)(X)
    before = model.components_
    assert len(model.topic_stability_) == 4
    if method == "fit":
        with pytest.raises(ValueError, match="n_init=1"):
            model.set_params(warm_start=True).fit(X)
        model.set_params(n_init=1)
    getattr(model, method)(X)
    assert match(model.components_, before)[0].tolist() == [0, 1, 2, 3]
    assert not hasattr(model, "topic_stability_")


def test_topics_with_different_priors_are_not_matched():
    with pytest.raises(ValueError, match="different priors"):
        quick(doc_topic_prior=[5, 0.5, 0.05, 0.01]).fit(X)
