"""Tables, rankings, documents, names and the map, against plain versions and planted topics."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_allclose, assert_array_equal
from planted import plant
from scipy.spatial.distance import cdist, cosine, pdist
from sklearn import decomposition
from sklearn.pipeline import make_union

from sktopic import LDA, LSI, NMF, PolylingualLDA, VariationalLDA
from sktopic.base._topics import Topics
from sktopic.inspection import (
    rank_words,
    similar_documents,
    to_pyldavis,
    top_documents,
    topic_table,
    word_topics,
)
from sktopic.inspection._map import topic_coordinates
from sktopic.inspection._words import _log_word_probabilities
from sktopic.metrics import make_topic_scorer

CORPUS = plant(n_documents=80)
TABLE = pd.DataFrame({"id": [f"d{i}" for i in range(80)], "text": CORPUS.texts}, range(80, 0, -1))


class Given:
    """Another library's model, whose input is its own θ."""

    def __init__(self, components, shares=None):
        self.components_ = np.asarray(components, dtype=float)
        self.words_ = np.array(list("abcdefghijkl")[: self.components_.shape[1]])
        if shares is not None:
            self.doc_topic_ = np.array([shares])

    def transform(self, X):
        return X / X.sum(axis=1, keepdims=True)


@pytest.fixture(scope="module")
def lda():
    return LDA(3, max_iter=100, random_state=0).fit(TABLE)


def test_table(lda):
    table = topic_table(lda, TABLE[:40], top_n=4)
    assert list(table) == ["topic", "name", "share", "coherence", "top_words"]
    assert table["top_words"].tolist() == lda.top_words(4)
    assert_allclose(table["share"], lda.transform(TABLE[:40]).mean(axis=0))
    assert_allclose(table["coherence"].mean(), make_topic_scorer("npmi")(lda, TABLE[:40]))
    assert_allclose(topic_table(lda)["share"], lda.doc_topic_.mean(axis=0))
    assert "coherence" not in topic_table(lda)
    assert topic_table(lda, method="frex")["top_words"].tolist() == rank_words(lda, method="frex")


def test_the_largest_topic_has_one_id_everywhere():
    model, X = Given(np.eye(3), [0.1, 0.7, 0.2]), np.array([[1, 7, 2]])
    assert topic_table(model).sort_values("share")["topic"].tolist() == [0, 2, 1]
    assert top_documents(model, X).sort_values("share")["topic"].tolist() == [0, 2, 1]
    assert word_topics(model, X).sort_values("count")["topic"].tolist() == [0, 2, 1]
    exported = to_pyldavis(model, X)
    assert exported["doc_topic_dists"].argmax() == 1
    # From any other start, pyLDAvis's page enlarges the wrong circle for a word.
    assert (exported["sort_topics"], exported["start_index"]) == (False, 1)
    assert "circle n is topic n - 1" in exported["plot_opts"]["ylab"]


@pytest.mark.parametrize("cls", [decomposition.NMF, decomposition.MiniBatchNMF])
@pytest.mark.filterwarnings("ignore:Maximum number of iterations")  # the fit is overwritten
def test_shares_do_not_depend_on_how_scikit_learn_scales_nmf(cls):
    X = np.array([[9.0, 0], [0, 1]] * 3 + [[30, 10]])
    model = cls(2, init="random", tol=1e-9, max_iter=2000, random_state=0).fit(X)
    model.components_ = np.diag([100, 0.01])
    assert_allclose(topic_table(model, X)["share"], [3.75 / 7, 3.25 / 7], atol=1e-4)
    assert "share" not in topic_table(model)


@pytest.mark.parametrize("cls", [decomposition.NMF, decomposition.MiniBatchNMF])
def test_scikit_learns_nmf_is_preferred_to_another_step_with_components(cls):
    X = np.array([[9.0, 0, 1], [0, 4, 1]] * 5)
    theirs = cls(2, init="random", max_iter=2000, random_state=0)
    union = make_union(decomposition.TruncatedSVD(1), theirs).fit(X)
    assert len(topic_table(union)) == 2


PETS, MONEY = [30, 30, 0, 0], [0, 0, 3, 3]


@pytest.mark.parametrize("cls", [LDA, VariationalLDA])
def test_shares_of_a_stream_are_not_those_of_its_last_batch(cls):
    model = cls(2, doc_topic_prior=0.01, max_iter=20, random_state=0)
    model.partial_fit([PETS, MONEY] * 20).partial_fit([MONEY] * 2)
    pets = model.components_[:, 0].argmax()
    assert model.doc_topic_[:, pets].max() < 0.1
    assert topic_table(model)["share"][pets] == pytest.approx(20 / 42, abs=0.01)
    assert topic_table(model.fit([PETS, MONEY]))["share"][0] == pytest.approx(0.5, abs=0.01)


def test_shares_of_scikit_learns_lda_leave_its_prior_out():
    X = np.pad([PETS, MONEY] * 5, [(0, 0), (0, 200)])
    model = decomposition.LatentDirichletAllocation(2, random_state=0).fit(X)
    assert_allclose(sorted(topic_table(model)["share"]), [6 / 66, 60 / 66], atol=0.01)


def test_relevance_compares_with_how_often_words_occur():
    X = np.array([[60, 0, 20], [0, 3, 1]] * 20)
    lda = LDA(2, doc_topic_prior=0.01, max_iter=50, random_state=0).fit(X)
    assert_allclose(np.exp(_log_word_probabilities(Topics(lda))), X.sum(0) / X.sum(), atol=0.01)


def test_shares_of_lsi_are_its_squared_singular_values():
    lsi = LSI(3, max_iter=30, random_state=0).fit(TABLE)
    squares = lsi.singular_values_**2
    assert_allclose(topic_table(lsi)["share"], squares / squares.sum(), rtol=1e-6)


@given(st.integers(0, 10**6), st.floats(0, 1), st.sampled_from(["relevance", "frex"]))
def test_rankings_follow_their_formulas(seed, weight, method):
    rng = np.random.default_rng(seed)
    phi, shares = rng.dirichlet(np.ones(12), 3), rng.dirichlet(np.ones(3))
    if method == "relevance":
        scores = weight * np.log(phi) + (1 - weight) * np.log(phi / (shares @ phi))
    else:
        by_phi, by_exclusivity = (
            (values[:, None] <= values[..., None]).mean(axis=2)
            for values in (phi, phi / phi.sum(0))
        )
        scores = 1 / (weight / by_phi + (1 - weight) / by_exclusivity)
    model = Given(phi, shares)
    for row, words in zip(scores, rank_words(model, 5, method=method, weight=weight), strict=True):
        assert_allclose(row[np.searchsorted(model.words_, words)], np.sort(row)[::-1][:5])


@pytest.mark.parametrize("method", ["probability", "relevance", "frex"])
def test_words_of_no_weight_are_not_listed(method):
    model = Given([[3, 1, 0, 0], [0, 0, 1, 0], [0, 0, 0, 0]])
    assert rank_words(model, method=method) == [["a", "b"], ["c"], []]


def test_topics_without_a_pair_of_words_have_no_coherence():
    table = topic_table(Given([[3, 1, 0], [0, 0, 1], [0, 0, 0]]), np.array([[1, 1, 0], [0, 0, 1]]))
    assert_allclose(table["coherence"], [1, np.nan, np.nan])


def test_top_documents(lda):
    theta, found = lda.transform(TABLE), top_documents(lda, TABLE, n=4)
    for topic, part in found.groupby("topic"):
        assert_allclose(part["share"], np.sort(theta[:, topic])[::-1][:4])
        assert_allclose(theta[part["row"], topic], part["share"])
    assert found[["id", "text"]].values.tolist() == TABLE.iloc[found["row"]].values.tolist()
    one = top_documents(lda, TABLE, "lda2", n=4)
    pd.testing.assert_frame_equal(one, found[found["topic"] == 2].reset_index(drop=True))


def test_short_empty_and_unrelated_documents_are_not_representative():
    texts = ["cat dog " * 6, "bank loan " * 6, "cat dog " * 9, "cat dog", ""]
    nmf = NMF(2, random_state=0).fit(texts)
    pets = int(nmf.transform(texts[:1]).argmax())
    found = top_documents(nmf, texts, pets)
    assert found[found["share"] > 1e-6]["row"].tolist() == [2, 0]
    found = top_documents(nmf, texts, pets, min_words=0)
    assert found[found["share"] > 1e-6]["row"].tolist() == [2, 0, 3, 4]
    assert top_documents(nmf, texts, min_words=100).empty


def test_similar_documents_rank_by_hellinger_distance(lda):
    roots = np.sqrt(lda.transform(TABLE))
    distances = cdist(roots[[7]], roots)[0]
    found = similar_documents(lda, TABLE, 7)
    assert 7 not in found["row"].tolist()
    assert_allclose(found["similarity"], 1 - np.sort(distances)[1:6] ** 2 / 2)
    assert_allclose(distances[found["row"]], np.sort(distances)[1:6], atol=1e-6)
    pd.testing.assert_frame_equal(similar_documents(lda, TABLE, "d7"), found)
    for new in CORPUS.texts[7], TABLE.iloc[[7]], [CORPUS.tokens[7]]:
        assert set(similar_documents(lda, TABLE, new, n=6)["row"]) == {7, *found["row"]}


def test_ids_may_be_numbers_repeat_or_be_missing(lda):
    table = TABLE.assign(id=pd.array([5, 5, None, *range(103, 180)], "Int64"))
    assert set(top_documents(lda, table[:3], min_words=0)["id"]) == {5, None}
    by_id, by_row = (similar_documents(lda, table, document) for document in ("107", 7))
    pd.testing.assert_frame_equal(by_id, by_row)
    with pytest.raises(ValueError, match="2 rows have the id '5'"):
        similar_documents(lda, table, "5")


def test_similar_documents_of_lsi_rank_by_cosine():
    lsi = LSI(3, random_state=0).fit(TABLE)
    scores = lsi.transform(TABLE)
    cosines = [1 - cosine(scores[0], other) for other in scores[1:]]
    assert_allclose(similar_documents(lsi, TABLE, 0)["similarity"], sorted(cosines)[::-1][:5])


def test_a_word_gets_its_likeliest_topic_in_that_document(lda):
    words, theta = word_topics(lda, TABLE[:9]), lda.transform(TABLE[:9])
    assert len(words) == lda.vectorizer_.transform(TABLE[:9]).sum()
    for word in words.itertuples():
        products = theta[word.row] * lda.components_[:, lda.words_.tolist().index(word.word)]
        assert word.topic == products.argmax()
        assert word.probability == pytest.approx(products.max() / products.sum())
    assert word_topics(lda, "nothing known").empty


def test_words_are_those_of_the_stated_language():
    texts = ["cat dog fur", "Katze Hund Fell", "tax loan debt", "Steuer Kredit Geld"] * 3
    table = pd.DataFrame({"text": texts, "language": ["en", "de"] * 6, "group": np.arange(12) // 2})
    model = PolylingualLDA(2, max_iter=5, random_state=0).fit(table)
    mixed = pd.DataFrame({"text": "Katze cat dog", "language": ["de", "en"]})
    found = word_topics(model, mixed)[["row", "word"]].values.tolist()
    assert found == [[0, "katze"], [1, "cat"], [1, "dog"]]


def test_a_word_that_no_topic_has_is_left_out():
    words = word_topics(Given([[1, 0], [1, 0]]), np.array([[3, 1]]))
    assert words[["word", "count", "topic"]].values.tolist() == [["a", 3, 0]]


def test_export_passes_the_checks_of_pyldavis():
    texts = [*CORPUS.texts, ""]
    nmf = NMF(3, random_state=0).fit(texts)
    exported, counts = to_pyldavis(nmf, texts), nmf.vectorizer_.transform(texts).toarray()
    assert nmf.components_.min() == 0
    assert exported["topic_term_dists"].min() > 0
    assert_allclose(exported["topic_term_dists"], nmf.components_, atol=1e-9)
    assert_allclose(exported["doc_topic_dists"].sum(axis=1), 1)
    assert_array_equal(exported["doc_lengths"], counts.sum(axis=1))
    assert_array_equal(exported["term_frequency"], counts.sum(axis=0))
    assert exported["vocab"] == nmf.words_.tolist()


MISTAKES = {
    "positive integer|at least 1": lambda lda: rank_words(lda, 0),
    "method must be one of": lambda lda: rank_words(lda, method="lift"),
    "from 0 to 1": lambda lda: rank_words(lda, method="frex", weight=np.nan),
    "no effect": lambda lda: rank_words(lda, weight=0.5),
    "no topic 3": lambda lda: top_documents(lda, TABLE, 3),
    "no topic -1": lambda lda: top_documents(lda, TABLE, -1),
    "no topic 'sport'": lambda lda: top_documents(lda, TABLE, "sport"),
    "min_words must": lambda lda: top_documents(lda, TABLE, min_words=0.5),
    "no row 80": lambda lda: similar_documents(lda, TABLE, 80),
    "no word that the model knows": lambda lda: similar_documents(lda, TABLE, "d800"),
    "must be one document": lambda lda: similar_documents(lda, TABLE, CORPUS.tokens[0]),
    "none of the model's words": lambda lda: to_pyldavis(lda, ["other words"]),
}


@pytest.mark.parametrize("message", MISTAKES)
def test_mistakes_are_named(lda, message):
    with pytest.raises(ValueError, match=message):
        MISTAKES[message](lda)


@given(arrays(float, st.tuples(st.integers(1, 5), st.just(3)), elements=st.integers(-1, 3)))
def test_any_topics_get_real_coordinates(components):
    points = topic_coordinates(np.vstack([components, components[:1]]))
    assert points.shape == (len(components) + 1, 2)
    assert np.abs(points).max() <= 1
    assert_array_equal(points[0], points[-1])


def test_the_map_keeps_the_distances_of_three_topics():
    ratios = pdist(topic_coordinates(CORPUS.phi)) / pdist(np.sqrt(CORPUS.phi))
    assert_allclose(ratios, ratios[0], rtol=0.01)


def test_the_map_keeps_families_of_many_topics_together():
    rng = np.random.default_rng(0)
    families = np.arange(32) % 8
    phi = rng.dirichlet(np.full(300, 0.05), 8)[families] + rng.dirichlet(np.full(300, 0.05), 32)
    points = topic_coordinates(phi)
    assert_array_equal(families[cdist(points, points).argsort(axis=1)[:, 1]], families)
    assert_array_equal(points, topic_coordinates(phi))
