import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal
from planted import plant
from scipy import sparse, stats

from sktopic import LDA
from sktopic._data.counts import Counts
from sktopic._data.rows import random_half
from sktopic.base._likelihood import split_in_halves


def halves(X):
    (chunk,) = Counts.check(X).chunks()
    return [half.toarray() for half in split_in_halves(chunk.sorted(), X.shape[1])]


@given(arrays(np.int64, array_shapes(min_dims=2, max_dims=2), elements=st.integers(0, 5)))
def test_the_halves_make_up_the_document(X):
    seen, held_out = halves(X)
    assert_array_equal(seen + held_out, X)
    assert seen.min() >= 0
    assert_array_equal(held_out.sum(axis=1), X.sum(axis=1) // 2)


def test_every_half_is_equally_likely():
    n = 20_000
    repeats = np.tile(np.array([3, 1, 6], dtype=np.int32), n)
    chosen = random_half(np.arange(n + 1) * 3, repeats, np.arange(n, dtype=np.uint64))
    expected = stats.hypergeom(10, 3, 5).pmf(range(4))
    assert_allclose(np.bincount(chosen[::3]) / n, expected, atol=0.012)


def test_score_follows_its_definition():
    X = plant().counts
    model = LDA(3, max_iter=30, random_state=0).fit(X[:40])
    seen, held_out = halves(X[40:])
    expected = np.sum(held_out * np.log(model.transform(seen) @ model.components_)) / held_out.sum()
    assert model.score(X[40:]) == pytest.approx(expected, rel=1e-12)
    assert model.score(sparse.vstack([X[40:]] * 500)) == pytest.approx(expected, rel=1e-12)


def test_a_uniform_model_scores_its_vocabulary():
    X = plant(n_words=6).counts
    model = LDA(3, max_iter=1).fit(X)
    model.components_ = np.full((3, 6), 1 / 6)
    assert model.perplexity(X) == pytest.approx(6)


def test_the_planted_number_of_topics_beats_too_few():
    X = plant(n_documents=700, n_topics=5, n_words=100).counts
    five, two = (LDA(k, max_iter=100, random_state=0).fit(X[:500]).score(X[500:]) for k in (5, 2))
    assert five > two + 0.1


def test_short_documents_are_skipped_and_counted():
    corpus = plant()
    model = LDA(3, max_iter=10, random_state=0).fit(corpus.texts)
    short = ["", f"{model.words_[0]} unknown"]
    with pytest.warns(UserWarning, match="2 of 62 documents"):
        assert model.score(corpus.texts + short) == pytest.approx(model.score(corpus.texts))
    with pytest.raises(ValueError, match="two or more tokens"):
        model.score(short)
