"""The models with labels and word constraints, as users meet them."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from planted import match, plant
from scipy import sparse
from sklearn.pipeline import make_pipeline

import sktopic
from sktopic import LDA, ConstrainedLDA, ConstrainedRTM, EntityConstrainedLDA, LabeledLDA, SeededLDA
from sktopic.preprocessing import EntityMarker, TextVectorizer

CORPUS = plant(90)
X = CORPUS.counts
TEXTS = ["cats purr", "dogs bark", "banks lend", "shops sell"] * 20


@pytest.mark.filterwarnings("ignore:.*plain LDA")
@pytest.mark.parametrize("name", sorted(set(sktopic.gibbs.__all__) - {"LDA", "HDP"}))
def test_without_links_labels_or_constraints_it_is_lda(name):
    settings = {"n_components": 4, "max_iter": 60, "random_state": 0}
    table = pd.DataFrame({"id": range(90), "text": CORPUS.texts, "links": [[]] * 90})
    model, lda = getattr(sktopic, name)(**settings).fit(table), LDA(**settings).fit(table)
    assert_array_equal(model.components_, lda.components_)
    assert_array_equal(model.doc_topic_, lda.doc_topic_)
    assert_array_equal(model.transform(table), lda.transform(table))


@pytest.mark.parametrize("partner", ["dogs", "banks", "shops"])
def test_constraints_decide_which_words_share_a_topic(partner):
    apart = [("cats", other) for other in {"dogs", "banks", "shops"} - {partner}]
    model = ConstrainedLDA(
        2, must_link=[("Cats", partner)], cannot_link=apart, max_iter=200, random_state=0
    )
    topic = dict(zip(model.fit(TEXTS).words_, model.components_.argmax(axis=0), strict=True))
    assert topic["cats"] == topic[partner] != topic[apart[0][1]] == topic[apart[1][1]]


@pytest.mark.parametrize(
    "given",
    [
        [("cats", "dogs", "bark"), ["dogs", "cats"], ("cats", "cats")],
        np.array([["cats", "dogs"], ["cats", "bark"], ["bark", "dogs"]]),
        pd.DataFrame([["cats", "dogs"], ["cats", "bark"], ["bark", "dogs"]]),
        pl.DataFrame({"a": ["cats", "cats", "bark"], "b": ["dogs", "bark", "dogs"]}),
        pd.DataFrame(
            {"source": ["cats", "cats", "bark", "sell"], "target": ["dogs", "bark", "dogs", "lend"]}
        ).assign(kind=["must_link"] * 3 + ["cannot_link"]),
    ],
)
def test_forms_of_word_constraints(given):
    assert ConstrainedLDA(2, must_link=given, max_iter=1).fit(TEXTS).n_constraints_ == 3


def test_bad_word_constraints():
    with pytest.warns(UserWarning, match="1 of the 3 constrained words .* 'zebras'"):
        assert ConstrainedLDA(must_link=[("cats", "dogs", "zebras")]).fit(TEXTS).n_constraints_ == 1
    for model, data, message in [
        (
            ConstrainedLDA(must_link=[("cats", "dogs")], cannot_link=[("dogs", "cats")]),
            TEXTS,
            r"both.*\('cats', 'dogs'\)",
        ),
        (ConstrainedLDA(must_link=["cats", "dogs"]), TEXTS, "pairs or larger groups"),
        (ConstrainedLDA(must_link=[("cats", "dogs")]), X, "have no words"),
        (EntityConstrainedLDA(must_link=[("cats", "dogs")]), TEXTS, "EntityMarker"),
    ]:
        with pytest.raises(ValueError, match=message):
            model.fit(data)


def test_marked_entities_reach_the_model():
    names = {
        "Rome": "Rome",
        "Mercury": "Mercury (planet)",
        "C++": "C++",
        "Washington, D.C.": "Washington, D.C.",
    }
    pairs = [
        ("NE/Rome", "NE/Mercury_(planet)"),
        ("NE/C++", "NE/Washington,_D.C."),
        ("NE/Rome", "visit"),
    ]
    model = EntityConstrainedLDA(2, must_link=pairs, entity_prefix="NE/", max_iter=5)
    texts = ["Visit (Rome), Mercury's sky.", "C++ in Washington, D.C.!"] * 3
    pipeline = make_pipeline(EntityMarker(names, prefix="NE/"), model).set_output(
        transform="pandas"
    )
    assert list(pipeline.fit_transform(texts)) == list(pipeline.get_feature_names_out())
    assert model.n_constraints_ == 2
    with pytest.warns(UserWarning, match="None of the constraints"):
        model.set_params(must_link=pairs[2:]).fit(["NE/Rome visit"])


def test_labeled_lda_keeps_documents_to_their_labels_and_the_free_topics():
    y = np.array(["a", "b", "c"], dtype=object)[CORPUS.labels]
    y[:20] = None
    model = LabeledLDA(4, max_iter=100, random_state=0).fit(X, y)
    assert model.get_feature_names_out().tolist() == ["a", "b", "c", "labeledlda3"]
    assert_array_equal(model.doc_topic_[20:, :3] > 0, np.eye(3)[CORPUS.labels[20:]])
    assert model.doc_topic_[:, 3].all()
    assert_allclose(model.doc_topic_.sum(axis=1), 1)
    assert np.mean(model.doc_topic_[:20, :3].argmax(axis=1) == CORPUS.labels[:20]) > 0.8


@pytest.mark.parametrize(("fraction", "n_kept"), [(1, 80), (0.25, 20), (1e-9, 3)])
def test_label_fraction_keeps_that_share_and_every_label(fraction, n_kept):
    y = np.array([None] * 10 + ["rare"] + ["a", "b"] * 39 + ["a"])

    def fit(seed):
        model = LabeledLDA(label_fraction=fraction, max_iter=3, random_state=seed).fit(X, y)
        return model, np.flatnonzero((model.doc_topic_ > 0).sum(axis=1) == 1)

    model, kept = fit(0)
    assert len(kept) == n_kept
    assert set(y[kept]) == {"a", "b", "rare"}
    assert_array_equal(model.classes_[model.doc_topic_[kept].argmax(axis=1)], y[kept])
    assert_array_equal(fit(0)[1], kept)
    assert np.array_equal(fit(1)[1], kept) == (fraction == 1)


def drawn_constraints(y, monkeypatch, **settings):
    """Return the constraints that a fit samples with, as a dense matrix."""
    found, make = [np.zeros((len(y), len(y)))], ConstrainedRTM._constraint_term
    monkeypatch.setattr(
        ConstrainedRTM, "_constraint_term", lambda m, e: found.append(e.toarray()) or make(m, e)
    )
    model = ConstrainedRTM(2, max_iter=1, random_state=0, **settings).fit(X[: len(y)], y)
    assert model.n_constraints_ == np.count_nonzero(found[-1]) // 2
    return found[-1]


@pytest.mark.parametrize("draw_cannot_links", [True, False])
def test_either_way_draws_the_same_number_of_pairs(draw_cannot_links, monkeypatch):
    y = np.repeat([0, 1, 2, 3, -1], [40, 25, 14, 1, 10])
    edges = drawn_constraints(
        y, monkeypatch, constraint_fraction=0.1, draw_cannot_links=draw_cannot_links
    )
    assert np.count_nonzero(np.triu(edges)) == 316  # a tenth of the pairs of 80
    assert not edges[y == -1].any()
    assert_array_equal(edges[edges != 0] > 0, (y[:, None] == y)[edges != 0])
    assert (edges < 0).any() == draw_cannot_links
    assert set(y[(edges > 0).any(axis=1)]) == {0, 1, 2}


@pytest.mark.parametrize(
    ("y", "pairs"),
    [
        ([[0], [0, 1], [0, 1], [1], [], [2]], [[0, 1], [0, 2], [1, 2], [1, 3], [2, 3]]),
        ([0, 1, 2], []),
        ([None, None], []),
    ],
)
def test_must_links_alone_end_with_the_pairs_that_share_a_label(y, pairs, monkeypatch):
    edges = drawn_constraints(y, monkeypatch, constraint_fraction=1, draw_cannot_links=False)
    assert np.argwhere(np.triu(edges)).tolist() == pairs


@pytest.mark.parametrize(
    "y",
    [
        [[0, 1], 1, -1, [0]],
        pd.Series([{1, 0}, (1,), np.nan, np.array([0, 0])]),
        pl.Series([[0, 1], [1], None, [0]]),
        np.array([[1, 1], [0, 1], [0, 0], [1, 0]]),
        [[1, 1], [0, 1], [0, 0], [1, 0]],
        sparse.csr_array([[1, 1], [0, 1], [0, 0], [1, 0]]),
        pd.DataFrame({"p": [True, False, False, True], "q": [True, True, False, False]}),
    ],
)
def test_forms_of_labels(y):
    model = LabeledLDA(max_iter=3).fit(X[:4], y)
    assert (model.doc_topic_ > 0).tolist() == [[1, 1], [0, 1], [1, 1], [1, 0]]


@pytest.mark.parametrize(
    ("y", "message"),
    [
        ([0], "1 entries"),
        ([0.5, 1], "fractions"),
        ([0, "a"], "all strings"),
        (np.full((2, 2), 2), "0 and 1"),
        ("ab", "an entry"),
    ],
)
def test_bad_labels(y, message):
    with pytest.raises(ValueError, match=message):
        LabeledLDA().fit(X[:2], y)


@pytest.mark.parametrize("order", [(0, 1, 2), (2, 0, 1)])
def test_seeds_decide_which_topic_is_which(order):
    own = (CORPUS.phi / CORPUS.phi.sum(axis=0)).max(axis=0) > 0.9
    seeds = {f"t{k}": [CORPUS.words[(CORPUS.phi[k] * own).argmax()]] for k in order}
    model = SeededLDA(seed_words=seeds, vocabulary=CORPUS.words, max_iter=100, random_state=0).fit(
        X
    )
    found, distances = match(model.components_, CORPUS.phi[list(order)])
    assert found.tolist() == [0, 1, 2]
    assert distances.max() < 0.15


def test_seeds_are_spelt_by_the_vectorizer_and_may_be_shared():
    seeds = {"pets": ["Cats", "zebra", "sell"], "money": {"BANKS", "sell"}}
    model = SeededLDA(
        3, seed_words=seeds, vectorizer=TextVectorizer(lemmatize=True), random_state=0
    )
    with pytest.warns(UserWarning, match="1 of the 4 seed words .* 'zebra'"):
        model.fit(TEXTS)
    assert model.seed_words_["pets"] == ["cat", "sell"]
    assert model.get_feature_names_out().tolist() == ["pets", "money", "seededlda2"]
    for bad, message in ({"pets": "cats"}, "list of words"), ({"pets": []}, "None of the seeds"):
        with pytest.raises(ValueError, match=message):
            model.set_params(seed_words=bad).fit(TEXTS)
