import pickle
from copy import deepcopy
from unittest.mock import Mock

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from planted import match, plant
from replay import make_chain, replay
from sklearn.feature_extraction.text import CountVectorizer

import sktopic
from sktopic import LDA
from sktopic._data.counts import Counts
from sktopic.gibbs._sampler.factors import gather
from sktopic.gibbs._sampler.priors import WordPrior
from sktopic.gibbs._sampler.streaming_prior import SAMPLING_WEIGHT, StreamingPrior
from sktopic.preprocessing import TextVectorizer

CORPUS = plant(1200, 4, 200, length=25)
BATCHES = [CORPUS.counts[start : start + 100] for start in range(0, 1000, 100)]


def quick(n_components=4, **settings):
    return LDA(n_components, max_iter=100, random_state=0, **settings)


def counts_of(model):
    """Undo the smoothing of φ."""
    masses = model._topic_sizes + len(model.words_) * model.topic_word_prior_
    return model.components_.T * masses - model.topic_word_prior_


def test_a_batch_is_sampled_given_the_past_of_all_words():
    past = np.random.default_rng(0).gamma(0.5, 4, (200, 9))
    columns, counts = Counts.check(BATCHES[0][:5]).compact(n_spare=1)
    chain, alpha = make_chain(counts, 9), np.full(9, 0.2)
    priors = SAMPLING_WEIGHT * past + 0.3

    def conditional(in_docs, in_words, d, w):
        totals = in_words.sum(axis=0) + priors.sum(axis=0)
        return (in_docs[d] + alpha) * (in_words[w] + priors[columns[w]]) / totals

    modifiers = gather([StreamingPrior(WordPrior(0.3, False), past, columns)], chain, alpha)
    assert_allclose(*replay(chain, alpha, 0.3, modifiers, conditional), rtol=1e-4)


def test_a_stream_learns_the_topics_with_ids_and_size_that_stay_put():
    model = quick().partial_fit(BATCHES[0]).set_topic_names({2: "two"})
    first, sizes = model.components_, []
    for batch in BATCHES[1:]:
        sizes.append(len(pickle.dumps(model.partial_fit(batch))))
    assert max(sizes) < 1.05 * min(sizes)
    assert_array_equal(match(model.components_, first)[0], range(4))
    assert match(model.components_, CORPUS.phi)[1].max() < 0.07
    assert_allclose(model.doc_topic_prior_, 0.2, rtol=0.25)
    assert_allclose(counts_of(model).sum(axis=1), CORPUS.counts[:1000].sum(axis=0), atol=0.01)
    whole, test = quick().fit(CORPUS.counts[:1000]), CORPUS.counts[1000:]
    assert model.perplexity(test) < 1.01 * whole.perplexity(test)
    assert model.topic_names_ == {2: "two"}


def test_a_batch_much_larger_than_the_past_keeps_the_ids():
    for seed in range(5):
        model = quick().set_params(random_state=seed).partial_fit(CORPUS.counts[:30])
        first = model.components_
        assert_array_equal(match(model.partial_fit(CORPUS.counts).components_, first)[0], range(4))


def test_one_document_hardly_moves_the_learned_alpha():
    model = quick().fit(CORPUS.counts)
    before = model.doc_topic_prior_
    assert_allclose(model.partial_fit(CORPUS.counts[:1]).doc_topic_prior_, before, rtol=0.01)


def test_a_half_life_halves_the_past():
    model = quick(half_life=100).partial_fit(BATCHES[0]).partial_fit(BATCHES[1])
    expected = BATCHES[0].sum(axis=0) / 2 + BATCHES[1].sum(axis=0)
    assert_allclose(counts_of(model).sum(axis=1), expected, atol=0.01)


def test_the_vocabulary_grows_at_its_end_and_survives_saving(tmp_path):
    model = quick(2, grow_vocabulary=True, vectorizer=TextVectorizer(max_features=7))
    model.partial_fit(["cat dog", "bank loan"] * 10)
    old = deepcopy(model)
    sktopic.save(model, tmp_path / "model")
    batch = ["the cat and a zebra zebra", "bank debt"] * 10
    model.partial_fit(batch).partial_fit(["", "the"])
    assert model.words_.tolist() == [*old.words_, "zebra", "debt"]
    assert model.transform(["zebra"]).argmax() == old.transform(["dog"]).argmax()
    assert_allclose(model.components_.sum(axis=1), 1)
    assert_array_equal(
        sktopic.load(tmp_path / "model").partial_fit(batch).components_, model.components_
    )
    assert model.partial_fit([["C++", "C++", "ant"]]).words_[6:].tolist() == ["C++"]
    assert (
        len(old.partial_fit(batch).set_params(grow_vocabulary=False).partial_fit(["ox"]).words_)
        == 6
    )


def test_a_refused_batch_changes_nothing(monkeypatch):
    model = quick(grow_vocabulary=True).partial_fit(CORPUS.texts[:40])
    before = pickle.dumps(model)
    for batch, message in (["new words", None], "missing"), (BATCHES[0], "needs texts"):
        with pytest.raises(ValueError, match=message):
            model.partial_fit(batch)
    with monkeypatch.context() as patch:
        patch.setattr(LDA, "_keep_documents", Mock(side_effect=KeyboardInterrupt))
        with pytest.raises(KeyboardInterrupt):
            model.partial_fit(["new words"])
    assert pickle.dumps(model) == before


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({"grow_vocabulary": True, "vectorizer": CountVectorizer()}, "cannot grow"),
        ({"grow_vocabulary": True, "vocabulary": CORPUS.words}, "cannot grow"),
        ({"checkpoint": "state"}, "checkpoint is for fit"),
    ],
)
def test_settings_that_a_stream_cannot_have(settings, message):
    with pytest.raises(ValueError, match=message):
        quick(**settings).partial_fit(CORPUS.texts[:9]).partial_fit(CORPUS.texts[:9])


def test_fit_points_chunks_to_partial_fit():
    with pytest.raises(ValueError, match="one at a time, to partial_fit"):
        quick().fit(pd.DataFrame({"text": CORPUS.texts[:2]}) for _ in range(2))


def test_the_number_of_topics_cannot_change():
    with pytest.raises(ValueError, match="number of topics"):
        quick().partial_fit(BATCHES[0]).set_params(n_components=5).partial_fit(BATCHES[1])
