"""`assign_topics`, and the profiles by which it tells what fits no topic."""

from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from planted import plant
from saved_models import CORPUS as TINY
from scipy import sparse
from sklearn import decomposition
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import normalize

from sktopic import LDA, LSI, SemanticTM, load, save
from sktopic.base._profiles import DOUBT, FLATTENING, Bags, VectorProfile, WordProfile
from sktopic.editing import drop_topics
from sktopic.inspection import assign_topics

CORPUS = plant(n_documents=3000, n_topics=6, n_words=1500, length=10, alpha=0.03, beta=0.05)
TEXTS = CORPUS.texts
HALF_KNOWN = [f"{' '.join(text.split()[:2])} zebra quartz fjord jinx" for text in TEXTS[-50:]]
# Each word is known, but no topic has them together.
SALAD = [" ".join(np.random.default_rng(i).choice(" ".join(TEXTS).split(), 12)) for i in range(50)]


@pytest.fixture(scope="module")
def lda():
    return LDA(6, max_iter=50, random_state=0).fit(TEXTS[:1000])


def left_out(model, X, **options):
    return assign_topics(model, X, **options)["topic"].isna().mean()


@pytest.mark.parametrize("threshold", [0.02, 0.05, 0.2, 0.5])
def test_the_threshold_is_the_share_of_ordinary_documents_left_out(lda, threshold):
    error = np.sqrt(threshold * (1 - threshold) * (1 / 1000 + 1 / 2000))
    assert left_out(lda, TEXTS[1000:], threshold=threshold) == pytest.approx(
        threshold, abs=3 * error
    )


def test_unknown_words_and_a_salad_of_known_ones_fit_worse(lda):
    assert left_out(lda, HALF_KNOWN) > 0.9
    assert left_out(lda, SALAD) > 0.5
    assert left_out(lda, HALF_KNOWN + SALAD, threshold=0) < 0.05


def test_passages_of_long_documents_are_not_left_out_for_their_length():
    tokens = plant(n_documents=600, n_words=500, length=100).tokens
    model = LDA(3, max_iter=20, random_state=0).fit(tokens[:400])
    for length in 2, 8, 20, 100:
        assert left_out(model, [words[:length] for words in tokens[400:]]) < 0.08
    assert left_out(model, [[*words[:4], *"abcdefghijkl"] for words in tokens[400:]]) > 0.9


def test_embeddings_tell_what_words_cannot():
    rng = np.random.default_rng(0)
    centres = rng.normal(size=(7, 24))
    vectors = centres[np.r_[CORPUS.labels[:2900], [6] * 100]] + 0.3 * rng.normal(size=(3000, 24))
    table = pd.DataFrame({"text": TEXTS, "embedding": list(vectors)})
    model = SemanticTM(6, random_state=0).fit(table[:1000])
    assert left_out(model, table[1000:2900]) == pytest.approx(0.05, abs=0.025)
    assert left_out(model, table[2900:]) == 1


def test_no_prototype_is_one_document():
    vectors = np.random.default_rng(0).normal(size=(600, 64)).astype(np.float32)
    profile = VectorProfile.about(vectors).updated(vectors, np.zeros(600, int))
    assert (profile.centred(vectors) @ normalize(profile.prototypes).T).max() < 0.9


def test_dropping_junk_makes_the_model_stricter():
    junk = [
        " ".join(f"stray{i}" for i in np.random.default_rng(j).choice(150, 9)) for j in range(90)
    ]
    model = LDA(7, random_state=0).fit(TEXTS[:900] + junk)
    dropped = drop_topics(model, [model.transform(junk).sum(axis=0).argmax()])
    assert left_out(model, TEXTS[1000:], threshold=0.1) < left_out(
        dropped, TEXTS[1000:], threshold=0.1
    )
    assert left_out(dropped, TEXTS[1000:], threshold=0.1) == pytest.approx(0.1, abs=0.035)


def test_the_table_has_each_document_with_its_index_and_id(lda):
    X = pd.DataFrame({"id": list("abcd"), "text": [TEXTS[0], "", "N/A", "zebra"]}, [9, 7, 5, 3])
    table, theta = assign_topics(lda, X), lda.transform(X)
    assert list(table) == ["id", "topic", "name", "share", "fit", "reason"]
    assert table["reason"].to_dict() == {9: None, 7: "empty", 5: "empty", 3: "fits no topic"}
    assert table.loc[9, ["topic", "share"]].tolist() == [theta[0].argmax(), theta[0].max()]
    assert table.loc[9, "name"] == lda.get_feature_names_out()[theta[0].argmax()]
    assert table.loc[7:, ["topic", "name", "share"]].isna().all(axis=None)
    pd.testing.assert_frame_equal(assign_topics(lda, X[:1]), table[:1])


def test_a_moved_threshold_is_saved(lda, tmp_path):
    save(lda, path := tmp_path / "lda.sktopic")
    (model := load(path)).fit_threshold_ = 0.4
    save(model, path)
    assert left_out(load(path), TEXTS[1000:1200]) == left_out(lda, TEXTS[1000:1200], threshold=0.4)


@pytest.mark.parametrize("threshold", [-0.1, 5, "5%", np.nan])
def test_a_threshold_is_a_share(lda, threshold):
    with pytest.raises(ValueError, match="share from 0 to 1"):
        assign_topics(lda, TEXTS[:1], threshold=threshold)


@pytest.mark.parametrize("model", [LDA(6, max_iter=30), LSI(6), decomposition.NMF(6)], ids=repr)
def test_after_a_vectorizer_unknown_words_still_count(model):
    pipeline = make_pipeline(CountVectorizer(), model.set_params(random_state=0)).fit(TEXTS[:1000])
    assert left_out(pipeline, TEXTS[1000:]) < 0.08
    assert left_out(pipeline, HALF_KNOWN) > 0.9


def test_a_short_vocabulary_leaves_out_no_more():
    model = LDA(6, max_iter=30, vectorizer=CountVectorizer(max_features=300), random_state=0)
    assert left_out(model.fit(TEXTS[:1000]), TEXTS[1000:]) < 0.08


def test_a_stream_knows_all_its_batches():
    model = LDA(6, max_iter=20, vocabulary=CORPUS.words, random_state=0)
    for rows in np.array_split(np.argsort(CORPUS.labels[:1500], kind="stable"), 3):
        model.partial_fit([TEXTS[row] for row in rows])
    assert left_out(model, TEXTS[1500:]) < 0.1
    assert left_out(model, HALF_KNOWN) > 0.8


@pytest.mark.parametrize("name", ["LDA", "NMF", "LSI", "Pipeline", "stream"])
def test_a_model_of_the_first_release_assigns(name):
    model = load(Path(__file__).parents[1] / "data" / "model-v1" / f"{name}.sktopic")
    table = assign_topics(model, [*TINY["text"], "two rooms with a view and a dog", ""])
    assert table["reason"].tolist() == [None] * len(TINY) + ["fits no topic", "empty"]
    assert table["fit"].isna().all()


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.integers(0, 1000))
def test_word_scores_are_those_of_a_profile_without_the_document(seed):
    rng = np.random.default_rng(seed)
    counts, groups = rng.poisson(0.5, (12, 9)).astype(np.float32), rng.integers(0, 3, 12)
    bags = Bags(sparse.csr_array(counts), [f"w{i}" for i in range(9)])
    scores = WordProfile.empty(True).extended(bags, groups).calibrated(bags, bags, groups).usual

    spread, expected = (counts > 0).sum(axis=0), []
    for row in np.flatnonzero(counts.any(axis=1)):
        table = np.eye(3)[np.delete(groups, row)].T @ np.delete(counts > 0, row, axis=0)
        weights = (table / np.maximum(table.sum(axis=1, keepdims=True), 1)) ** FLATTENING
        known, length = counts[row] * (spread > spread[spread > 0].min()), counts[row].sum()
        expected.append((weights @ known).max() / np.sqrt(length * (length + DOUBT)))
    assert_allclose(scores, expected, rtol=1e-5)


def test_a_stream_of_embeddings_keeps_a_bounded_profile():
    rng, profile = np.random.default_rng(0), None
    for _ in range(5):
        vectors = rng.normal(size=(1000, 8)).astype(np.float32)
        profile = (profile or VectorProfile.about(vectors)).updated(vectors, np.zeros(1000, int))
    assert len(profile.prototypes) <= 500
    fits = profile.fits(rng.normal(size=(2000, 8)).astype(np.float32))
    assert np.mean(fits < 0.05) == pytest.approx(0.05, abs=0.04)
