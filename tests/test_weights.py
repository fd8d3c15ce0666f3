"""TF-IDF and other weights, given to the models that need counts."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_array_equal
from planted import plant
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import DataConversionWarning
from sklearn.feature_extraction.text import TfidfTransformer, TfidfVectorizer
from sklearn.metrics import normalized_mutual_info_score

from sktopic import LDA, NMF, PolylingualLDA, VariationalLDA, load, save
from sktopic._data.counts import Counts
from sktopic.base._likelihood import mean_log_probability

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.DataConversionWarning")
CORPUS = plant(150, n_words=600, length=100, alpha=0.05, beta=0.5)
WEIGHTS = TfidfTransformer().fit_transform(CORPUS.counts)


@pytest.mark.parametrize(
    ("weights", "counts"),
    [
        ([0.1, 0.2, 0, 0.72], [1, 2, 0, 7]),
        ([1e-320, 2e-320, 0, 0], [1, 2, 0, 0]),
        ([4.4, 2.6, 0, 9], [4, 3, 0, 9]),  # never scaled down
        ([1e-17, 1, 2.9999999, 0], [0, 1, 3, 0]),  # rounding errors set no scale
        ([1, 500, 0, 0], [1, 500, 0, 0]),
        ([0, 0, 0, 0], [0, 0, 0, 0]),
    ],
)
def test_weights_become_counts_in_proportion(weights, counts):
    found = Counts.check(np.array([weights, [0.5, 0, 0, 0]])).matrix.toarray()
    assert found.tolist() == [counts, [1, 0, 0, 0]]


@pytest.mark.parametrize("method", ["fit", "partial_fit"])
def test_lda_finds_the_topics_in_tfidf(method):
    assert np.rint(WEIGHTS.data).sum() < 0.01 * WEIGHTS.nnz
    assert Counts.check(WEIGHTS).matrix.count_nonzero() == WEIGHTS.nnz
    for model, X in (LDA(3), WEIGHTS), (LDA(3, vectorizer=TfidfVectorizer()), CORPUS.texts):
        learn = getattr(model.set_params(max_iter=30, random_state=0), method)
        theta = learn(X).partial_fit(X).transform(X)
        assert normalized_mutual_info_score(CORPUS.labels, theta.argmax(axis=1)) > 0.8


def test_no_word_is_both_seen_and_predicted():
    total, mass = [], []

    def predict(seen, rows, held_out):
        assert (seen.as_given() * held_out).nnz == 0
        assert (seen.as_given() + held_out != sparse.csr_array(WEIGHTS)[rows]).nnz == 0
        assert_array_equal(np.bincount(held_out.row), np.diff(WEIGHTS[rows].indptr) // 2)
        total.append(held_out.data @ held_out.col), mass.append(held_out.data.sum())
        return held_out.col

    score = mean_log_probability(Counts.check(WEIGHTS), predict)
    assert score == pytest.approx(sum(total) / sum(mass))


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("kind", [LDA, NMF, VariationalLDA])
def test_a_model_of_a_release_that_rounded_keeps_its_theta_until_it_is_fitted_again(kind, tmp_path):
    weights, model = 9 * WEIGHTS, kind(3, max_iter=2, random_state=0)
    fresh = clone(model).fit(weights)
    model.fit(weights.rint())._rounds_weights = True  # as the upgrade of a file leaves it
    save(model, tmp_path / "model")
    with pytest.warns(DataConversionWarning, match="Fit it again"):
        theta = (loaded := load(tmp_path / "model")).transform(weights)
    assert_array_equal(theta, model.transform(weights.rint()))
    assert_array_equal(loaded.fit(weights).transform(weights), fresh.transform(weights))


def test_each_language_may_have_weights():
    table = pd.DataFrame({"text": CORPUS.texts * 2, "group": [*range(150)] * 2})
    table["language"] = np.repeat(["en", "de"], 150)
    model = PolylingualLDA(3, vectorizer=TfidfVectorizer(), max_iter=50, random_state=0)
    theta = model.fit(table).transform(table[:150])
    assert normalized_mutual_info_score(CORPUS.labels, theta.argmax(axis=1)) > 0.8
