"""Every kind of edit, on every model, and everywhere that a model works."""

import pickle
from copy import deepcopy
from functools import cache

import numpy as np
import pandas as pd
import pytest
from matplotlib.text import Text
from numpy.testing import assert_allclose, assert_array_equal
from own_inputs import WIDTH, quick, where_known, with_table
from planted import plant
from sklearn.base import clone
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.utils import get_tags

from sktopic import load, save
from sktopic._utils.catalog import models
from sktopic.editing import add_topics, drop_topics, merge_topics, reduce_topics, split_topic
from sktopic.inspection import (
    assign_topics,
    covariate_effects,
    propose_names,
    rank_words,
    suggest_edits,
    top_documents,
    topic_table,
    topic_tree,
    words_by_group,
)
from sktopic.metrics import evaluate
from sktopic.plotting import TopWordsDisplay
from sktopic.report import write_report

pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")
CORPUS = plant(n_documents=90)
NEW_WORDS = ["ferry", "harbour", "sails", "anchor", "mast", "keel"]


@cache
def fitted(name):
    case = with_table(where_known(quick(models()[name]), n_components=4), CORPUS)
    return case.fit(), case.X


def with_new_subject(X):
    """Give the last rows words, and embeddings, that nothing else has."""
    rng, later = np.random.default_rng(0), X.copy()
    later.loc[75:, "text"] = [" ".join(rng.choice(NEW_WORDS, 20)) for _ in range(15)]
    if "embedding" in X:
        vectors = rng.normal(size=WIDTH) + 0.1 * rng.normal(size=(15, WIDTH))
        later["embedding"] = [*X["embedding"][:75], *vectors]
    return later


@cache
def stacked(name):
    model, X = fitted(name)
    edited = split_topic(merge_topics(model, [[0, 1]]), X, 0)
    return add_topics(drop_topics(edited, [1]), later := with_new_subject(X)), later


@pytest.fixture(params=models())
def name(request):
    return request.param


def test_a_merged_topic_is_the_sum_of_its_parts(name):
    model, X = fitted(name)
    theta, merged = model.transform(X), merge_topics(model, [[2, 0]])
    expected = np.column_stack([theta[:, 1], theta[:, 0] + theta[:, 2], theta[:, 3:]])
    assert_array_equal(merged.transform(X), expected)
    assert_array_equal(merged.doc_topic_[:, 1], model.doc_topic_[:, [0, 2]].sum(axis=1))
    assert merged.top_words()[0] == model.top_words()[1]
    assert merged.top_words()[2:] == model.top_words()[3:]


def test_dropping_rescales_the_rest_and_unassigns_its_documents(name):
    model, X = fitted(name)
    theta, before = model.transform(X), assign_topics(model, X, threshold=0)["topic"]
    dropped = drop_topics(model, [topic := int(before.mode()[0])])
    rest = np.delete(theta, topic, axis=1)
    if get_tags(model).word_weights != "signed":
        rest += ~rest.any(axis=1, keepdims=True)
        rest /= rest.sum(axis=1, keepdims=True)
    assert_allclose(dropped.transform(X), rest)
    after = assign_topics(dropped, X, threshold=0)
    assert_array_equal(after["reason"] == "dropped topic", before == topic)
    assert after["topic"].dropna().tolist() == (before - (before > topic))[before != topic].tolist()


def test_the_parts_of_a_split_sum_to_the_whole(name):
    model, X = fitted(name)
    theta, split = model.transform(X), split_topic(model, X, 1, n=3)
    parts = split.transform(X)
    assert_allclose(parts[:, [1, -2, -1]].sum(axis=1), theta[:, 1])
    assert_array_equal(np.delete(parts, [1, -2, -1], axis=1), np.delete(theta, 1, axis=1))
    assert [split.top_words()[k] for k in (0, 2)] == [model.top_words()[k] for k in (0, 2)]
    assert_allclose(
        merge_topics(split, [[1, *range(theta.shape[1], parts.shape[1])]]).transform(X), theta
    )


def test_a_new_subject_is_added_with_its_words(name):
    model, X = fitted(name)
    n_old, later = len(model.components_), with_new_subject(X)
    assert assign_topics(model, later)["topic"][75:].isna().all()
    added = add_topics(model, later)
    assert added.top_words(5)[:n_old] == model.top_words(5)
    assert [set(words) for words in added.top_words(6)[n_old:]] == [set(NEW_WORDS)]
    assert list(added.get_feature_names_out()[:n_old]) == list(model.get_feature_names_out())
    topics = assign_topics(added, later)["topic"]
    assert (topics[75:] == n_old).all()
    assert not (topics[:75] == n_old).any()
    assert len(add_topics(model, X).components_) == n_old


def test_without_an_edit_the_score_is_the_same(name):
    model, X = fitted(name)
    if get_tags(model).has_likelihood:
        assert merge_topics(model, []).score(X) == pytest.approx(model.score(X))


def test_reducing_follows_the_tree(name):
    model, X = fitted(name)
    tree, n_topics = topic_tree(model, X), len(model.components_)
    merged = merge_topics(model, [tree["topics"][0]])
    assert_array_equal(reduce_topics(model, X, n_topics - 1).transform(X), merged.transform(X))
    assert tree["topics"].iloc[-1] == list(range(n_topics))
    assert len(reduce_topics(model, X, 1).components_) == 1


def test_stacked_edits_survive_saving_pickling_and_cloning(name, tmp_path):
    edited, X = stacked(name)
    if "encoder" in (frozen := (edited := deepcopy(edited)).model_).get_params():
        frozen.set_params(encoder=type(frozen).encoder)  # a file cannot hold the tests' own
    edited, theta = clone(edited).set_topic_names({0: "first"}), edited.transform(X)
    save(edited, tmp_path / "edited.sktopic")
    copies = load(tmp_path / "edited.sktopic"), pickle.loads(pickle.dumps(edited)), clone(edited)
    for copy in copies:
        assert_array_equal(copy.fit(X[:5]).transform(X), theta)
        assert len(copy.edits_) == 4
        assert (copy.edits_, copy.top_words()) == (edited.edits_, edited.top_words())
        pd.testing.assert_frame_equal(assign_topics(copy, X), assign_topics(edited, X))


def test_a_row_depends_only_on_its_document(name):
    edited, X = stacked(name)
    X = X.drop(columns=["links", "must_link", "cannot_link"], errors="ignore")
    assert_allclose(edited.transform(X[::-7]), edited.transform(X)[::-7], atol=1e-6)


def test_an_edited_model_works_wherever_a_model_does(name, tmp_path):
    edited, X = stacked(name)
    n_topics, X = len(edited.components_), X.assign(side=np.arange(len(X)) % 2 == 0)
    labels = np.arange(len(X)) >= 75
    classifier = clone(make_pipeline(edited, LogisticRegression(C=1e4))).fit(X, labels)
    assert classifier.score(X, labels) == 1
    assert np.isfinite(evaluate(edited, X).to_numpy(float)).all()
    assert len(topic_table(edited, X)) == len(propose_names(edited, X)) == n_topics
    assert set(rank_words(edited, 6)[-1]) == set(NEW_WORDS)
    assert top_documents(edited, X, n_topics - 1)["row"].min() >= 75
    assert set(suggest_edits(edited, X)["kind"]) <= {"duplicate", "mixture", "junk"}
    if get_tags(edited).word_weights != "signed":
        assert covariate_effects(edited, X, "side")["topic"].nunique() == n_topics
        assert len(words_by_group(edited, X, "side"))
    if get_tags(edited).has_likelihood:
        assert 1 < edited.perplexity(X) < np.inf
    assert hasattr(edited, "score") == get_tags(edited).has_likelihood
    assert hasattr(edited, "predict") == hasattr(edited.model_, "predict")
    write_report(edited, X, tmp_path / "report.html")
    assert "ferry" in (tmp_path / "report.html").read_text(encoding="utf-8")


def test_an_edited_model_is_drawn():
    edited, _ = stacked("LDA")
    figure = TopWordsDisplay.from_estimator(edited).figure_
    assert "ferry" in {text.get_text() for text in figure.findobj(Text)}
