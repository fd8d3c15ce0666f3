import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from planted import plant
from replay import make_chain, replay
from scipy import sparse, stats
from scipy.special import log_softmax
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import r2_score
from sklearn.model_selection import cross_val_score

from sktopic import LDA, SupervisedLDA
from sktopic.gibbs._knowledge.responses import read_responses
from sktopic.gibbs._sampler.factors import gather

CORPUS = plant(300, length=60)
X, LABELS = CORPUS.counts, CORPUS.labels
STARS = 100 + CORPUS.theta @ [4.0, 0, -2]


def quick(n_components=3, **settings):
    return SupervisedLDA(n_components, max_iter=100, random_state=0, **settings)


@pytest.mark.parametrize("n_classes", [None, 2, 3, 9])
@given(n_topics=st.sampled_from([2, 8, 11]), seed=st.integers(0, 3))
def test_every_tokens_conditional_has_the_responses_likelihood(n_classes, n_topics, seed):
    counts = plant(20, 3, 8, length=4, beta=0.5, seed=seed).counts
    y = np.arange(20) % n_classes if n_classes else np.random.default_rng(seed).normal(size=20)
    y = np.array([*y[:-2].tolist(), None, None])
    responses, _ = read_responses(y, "auto", 20, 0.01)
    chain, alpha = make_chain(counts, n_topics), np.linspace(0.1, 0.6, n_topics)
    modifiers = gather([responses], chain, alpha)
    assume(np.ptp(responses.coefficients) > 0.1)

    def conditional(in_docs, in_words, d, w):
        lda = (in_docs[d] + alpha) * (in_words[w] + 0.3) / (in_words.sum(axis=0) + 8 * 0.3)
        linear = (in_docs[d] + np.eye(n_topics)) @ responses.coefficients / (in_docs[d].sum() + 1)
        if y[d] is None:
            return lda
        if n_classes:
            return lda * np.exp(log_softmax(linear, axis=1)[:, y[d]])
        return lda * stats.norm.pdf(stats.zscore(y[:-2].astype(float))[d], linear, responses.noise)

    assert_allclose(*replay(chain, alpha, 0.3, modifiers, conditional), rtol=1e-3, atol=1e-6)


@pytest.mark.parametrize("y", [STARS, LABELS], ids=["real", "classes"])
def test_one_chain_on_any_build_and_any_number_of_threads(monkeypatch, y):
    large, y = sparse.vstack([X] * 3), np.tile(y, 3)
    first = quick(9).set_params(max_iter=30).fit(large, y)
    monkeypatch.setenv("SKTOPIC_SIMD", "portable")
    second = quick(9, n_jobs=2).set_params(max_iter=30).fit(large, y)
    assert_array_equal(first.components_, second.components_)
    assert_array_equal(first.predict(X[:1]), second.predict(X)[:1])


def test_a_real_response_is_predicted_in_its_own_units():
    model = quick().fit(X[:200], STARS[:200])
    assert r2_score(STARS[200:], model.predict(X[200:])) > 0.9
    assert np.ptp(model.coef_) == pytest.approx(6, rel=0.15)
    assert not hasattr(model, "predict_proba")


def test_classes_are_predicted_and_scorers_work():
    names = np.array(["a", "b", "c"])[LABELS]
    model = quick().set_output(transform="pandas").fit(X[:200], names[:200])
    assert np.mean(model.predict(X[200:]) == names[200:]) > 0.9
    assert_array_equal(model.classes_[model.predict_proba(X).argmax(axis=1)], model.predict(X))
    assert cross_val_score(quick(), X, LABELS == 0, scoring="roc_auc", cv=2).min() > 0.95
    assert cross_val_score(quick(), X, STARS, scoring="r2", cv=2).min() > 0.9
    assert not hasattr(model.fit(X, STARS), "classes_")


def test_the_response_chooses_between_two_ways_to_split_the_corpus():
    """The words say a little more about the subject than about the mood, and there are 2 topics."""
    rng = np.random.default_rng(0)
    subject, mood = rng.integers(2, size=(2, 600))
    counts = np.hstack([np.eye(2)[subject] * 4, np.eye(2)[mood] * 3]).repeat(3, axis=1)
    counts = rng.poisson(counts / 6)
    theta = LDA(2, max_iter=300, random_state=0).fit_transform(counts)
    plain = LogisticRegression().fit(theta, mood).score(theta, mood)
    model = quick(2).set_params(max_iter=300).fit(counts, mood)
    assert np.mean(model.predict(counts) == mood) > plain + 0.2


@pytest.mark.parametrize(
    ("y", "classes"),
    [
        ([-1, 0, 1], [-1, 0, 1]),
        (["x", None, "y"], ["x", "y"]),
        (["x", "", "y"], ["x", "y"]),
        ([0.0, np.nan, 1.0], [0, 1]),
        ([True, False, True], [False, True]),
        (pd.Series([3, None, 5], dtype="Int64"), [3, 5]),
        (pl.Series([3, None, 5]), [3, 5]),
        (pd.Series([2.5, 1.0, 2.5], dtype="category"), [1, 2.5]),
        ([1.0, 2.0, np.nan], None),
        (pd.DataFrame({"stars": [1.5, 2.0, 3.0]}), None),
    ],
)
@pytest.mark.filterwarnings("ignore:.*whole numbers")
def test_forms_of_y(y, classes):
    model = quick().fit(X[:3], y)
    assert getattr(model, "classes_", np.array(None)).tolist() == classes


@pytest.mark.parametrize(
    ("y", "response", "message"),
    [
        (LABELS[:9], "auto", "one value for each"),
        (np.eye(3)[LABELS], "auto", "LabeledLDA"),
        ([None] * 300, "auto", "missing for every"),
        (np.arange(300), "auto", 'response="real"'),
        (["a"] * 300, "auto", "1 class"),
        (["a", 1] * 150, "auto", "all strings or all numbers"),
        (["a", "b"] * 150, "real", "finite numbers"),
        ([np.inf, 2.0] * 150, "auto", "finite numbers"),
    ],
)
def test_bad_y(y, response, message):
    with pytest.raises(ValueError, match=message):
        quick(response=response).fit(X, y)


@pytest.mark.parametrize(("y", "kind"), [(LABELS + 0.0, "real"), (np.arange(300) % 30, "categ")])
def test_whole_numbers_that_look_like_the_other_kind(y, kind):
    with pytest.warns(UserWarning, match=f"taken as {kind}"):
        quick().set_params(max_iter=1).fit(X, y)


def test_predict_needs_a_response():
    with pytest.raises(NotFittedError, match=r"fit\(X, y\)"):
        quick().fit(X).predict(X)
