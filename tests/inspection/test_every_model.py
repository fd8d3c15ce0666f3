"""Every inspection, and the report, works on every model in every wrapping, or says why not."""

import json
import re
from importlib.util import find_spec
from pathlib import Path

import numpy as np
import pandas as pd
import polars as pl
import pytest
from inspection.clusters import ClusterTopics
from numpy.testing import assert_allclose
from own_inputs import where_known
from planted import plant
from sklearn import decomposition
from sklearn.compose import make_column_transformer
from sklearn.exceptions import NotFittedError
from sklearn.feature_extraction.text import CountVectorizer, TfidfVectorizer
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline, make_union
from sklearn.svm import LinearSVC

import sktopic
from sktopic import LDA
from sktopic.base import BaseTopicModel
from sktopic.base._tags import tags_of
from sktopic.inspection import (
    covariate_effects,
    propose_names,
    rank_words,
    similar_documents,
    to_pyldavis,
    top_documents,
    topic_table,
    word_topics,
    words_by_group,
)
from sktopic.report import write_report
from sktopic.report._data import report_data

pytestmark = [
    pytest.mark.filterwarnings("ignore::UserWarning"),
    pytest.mark.usefixtures("toy_encoder"),
]

PUBLIC = [getattr(sktopic, name) for name in sktopic.__all__]
CLASSES = [c for c in PUBLIC if isinstance(c, type) and issubclass(c, BaseTopicModel)]
CORPUS = plant(n_documents=30)
TEXTS = CORPUS.texts


def inspect_all(estimator, X, is_signed=False):
    table = topic_table(estimator, X)
    assert table["topic"].tolist() == list(range(len(table)))
    assert_allclose(table["share"].sum(), 1)
    assert table["coherence"].between(-1, 1).all()
    assert table["top_words"].tolist() == rank_words(estimator)
    assert len(set(propose_names(estimator, X))) == len(table)
    assert (top_documents(estimator, X)["share"] > 0).all()
    assert similar_documents(estimator, X, 0, n=3)["similarity"].between(0, 1).sum() == 3
    words = word_topics(estimator, X)
    assert words["probability"].between(0, 1).all()
    assert set(words["row"]) == set(range(len(TEXTS)))
    worded = words_by_group(estimator, X, np.arange(len(TEXTS)) % 2)
    assert (worded["rate"] > worded["other_rate"]).all()
    assert worded["estimate"].between(worded["low"], worded["high"]).all()
    report = json.loads(json.dumps(report_data(estimator, X, max_documents=4), allow_nan=False))
    assert_allclose([topic["share"] for topic in report["topics"]], table["share"], rtol=1e-3)
    if words["start"].notna().all():
        assert all(entry["marks"] for entry in report["documents"])
    if is_signed:
        with pytest.raises(ValueError, match="signed loadings"):
            rank_words(estimator, method="frex")
        with pytest.raises(ValueError, match="signed loadings"):
            to_pyldavis(estimator, X)
    else:
        assert all(rank_words(estimator, method="frex") + rank_words(estimator, method="relevance"))
        assert_allclose(to_pyldavis(estimator, X)["doc_topic_dists"].mean(axis=0), table["share"])
    return words


@pytest.mark.parametrize("cls", CLASSES, ids=lambda cls: cls.__name__)
def test_every_model(cls, unavailable):
    if tags_of(cls()).needs_torch and not find_spec("torch"):
        unavailable("needs the neural extra")
    model = where_known(cls(n_components=3, random_state=0), max_iter=3).fit(TEXTS, CORPUS.labels)
    words = inspect_all(model, TEXTS, is_signed=tags_of(model).word_weights == "signed")
    assert all(TEXTS[w.row][w.start : w.end] == w.word for w in words.itertuples())
    names = propose_names(model, TEXTS)
    assert topic_table(model.set_topic_names(names))["name"].tolist() == names


@pytest.mark.parametrize("part", ["inspection", "metrics", "plotting", "report"])
def test_no_family_of_models_is_imported(part):
    pattern = r"^ *(?:from|import) (?:sktopic\.(?:gibbs|neural)|\w+\.decomposition|sktopic )\S*"
    paths = list(Path(sktopic.__file__).with_name(part).glob("*.py"))
    assert paths
    assert not [p.name for p in paths if re.search(pattern, p.read_text(encoding="utf-8"), re.M)]


def test_a_model_on_the_base_class_alone(tmp_path):
    model = ClusterTopics(3, random_state=0).fit(TEXTS)
    words = inspect_all(model, TEXTS)
    assert all(TEXTS[w.row][w.start : w.end] == w.word for w in words.itertuples())
    assert_allclose(topic_table(model)["share"], model.doc_topic_.mean(axis=0))
    means = covariate_effects(model, TEXTS, "1", covariates={"year": range(30)})["estimate"]
    assert_allclose(means, model.transform(TEXTS).mean(axis=0))
    write_report(model, TEXTS, page := tmp_path / "report.html")
    assert "Topics found by ClusterTopics" in page.read_text(encoding="utf-8")


def test_signed_weights_are_known_by_the_kind_of_model_or_else_by_their_values():
    counts = CORPUS.counts.toarray() + 1
    positive = decomposition.TruncatedSVD(1).fit(counts)
    assert positive.components_.min() > 0
    for model in positive, decomposition.FactorAnalysis(2, random_state=0).fit(counts):
        with pytest.raises(ValueError, match="signed loadings"):
            rank_words(model, method="frex")


def lda():
    return LDA(3, max_iter=20, random_state=0)


def their_lda():
    return decomposition.LatentDirichletAllocation(3, max_iter=2, random_state=0)


WITH_TEXT = {
    "classifier": (make_pipeline(CountVectorizer(), lda(), LinearSVC()), TEXTS),
    "search": (GridSearchCV(lda(), {"n_components": [3]}, cv=2), TEXTS),
    "their LDA": (make_pipeline(CountVectorizer(), their_lda()), TEXTS),
    "their NMF": (make_pipeline(TfidfVectorizer(), decomposition.NMF(3, random_state=0)), TEXTS),
    "their SVD": (make_pipeline(TfidfVectorizer(), decomposition.TruncatedSVD(3)), TEXTS),
    "a column": (
        make_pipeline(make_column_transformer((CountVectorizer(), "body")), lda()),
        pd.DataFrame({"body": TEXTS, "text": "not the column that is read"}),
    ),
    "polars": (lda(), pl.DataFrame({"text": TEXTS, "id": range(30)})),
    "pandas output": (lda().set_output(transform="pandas"), pd.Series(TEXTS, range(30, 0, -1))),
}


@pytest.mark.parametrize("name", WITH_TEXT)
def test_pipelines_searches_and_tables(name):
    estimator, X = WITH_TEXT[name]
    words = inspect_all(estimator.fit(X, CORPUS.labels), X, is_signed="SVD" in name)
    assert all(TEXTS[w.row][w.start : w.end] == w.word for w in words.itertuples())
    assert len(words) > 0.5 * CORPUS.counts.sum()


WITHOUT_PLACES = {
    "sparse": (lda(), CORPUS.counts),
    "frame": (lda(), pd.DataFrame(CORPUS.counts.toarray(), columns=["id", *CORPUS.words[1:]])),
    "their LDA": (their_lda(), CORPUS.counts.toarray()),
}


@pytest.mark.parametrize("name", WITHOUT_PLACES)
def test_counts(name):
    estimator, X = WITHOUT_PLACES[name]
    words = inspect_all(estimator.fit(X), X)
    assert words["start"].isna().all()
    assert words.groupby("row")["count"].sum().tolist() == CORPUS.counts.sum(axis=1).tolist()
    assert list(top_documents(estimator, X)) == ["topic", "name", "row", "share"]


def test_token_lists():
    tokens = CORPUS.tokens
    words = inspect_all(lda().fit(tokens), tokens)
    assert [tokens[w.row][w.start : w.end] for w in words.itertuples()] == [
        [token] for token in np.concatenate(tokens)
    ]


def test_several_vectorizers_give_counts_without_places():
    union = make_union(CountVectorizer(), CountVectorizer(ngram_range=(2, 2), min_df=5))
    words = inspect_all(make_pipeline(union, lda()).fit(TEXTS), TEXTS)
    assert words["start"].isna().all()


def test_unfitted_models_and_no_documents():
    with pytest.raises(NotFittedError):
        topic_table(LDA())
    model = lda().fit(TEXTS)
    for ask in topic_table, top_documents, word_topics, to_pyldavis:
        with pytest.raises(ValueError, match="no documents"):
            ask(model, [])
    with pytest.raises(ValueError, match="Pass them as X"):
        top_documents(model, None)
