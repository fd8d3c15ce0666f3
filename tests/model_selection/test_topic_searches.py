"""Searches over real topic models."""

import gc
import tracemalloc
from collections import Counter

import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_allclose
from planted import plant
from sklearn.compose import make_column_transformer
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold, cross_validate
from sklearn.pipeline import make_pipeline
from toys import DATA, Bowl, small

from sktopic import LDA, CombinedTM
from sktopic.metrics import make_topic_scorer, topic_stability
from sktopic.model_selection import BayesSearchCV, PublishedSplit, WholeCorpus
from sktopic.preprocessing import SentenceEncoder

pytestmark = pytest.mark.filterwarnings("ignore:.*(never occur in the reference|means two choices)")
CORPUS = plant()
TEXTS, LABELS = CORPUS.texts, CORPUS.labels
CALLS = Counter()


class Counting(CountVectorizer):
    def fit_transform(self, X, y=None):
        CALLS["fit"] += 1
        return super().fit_transform(X)

    def transform(self, X):
        CALLS["transform"] += 1
        return super().transform(X)


def lda(**settings):
    return LDA(max_iter=20, **settings)


@pytest.mark.parametrize(
    ("steps", "X"),
    [
        ([lda(vectorizer=Counting())], TEXTS),
        ([lda(vectorizer=Counting())], CORPUS.tokens),
        ([Counting(), lda()], pd.Series(TEXTS)),
        ([make_column_transformer((Counting(), "body")), lda()], pd.DataFrame({"body": TEXTS})),
    ],
)
def test_text_is_vectorised_once_a_fold_and_the_scores_are_unchanged(steps, X):
    pipeline = make_pipeline(*steps, LogisticRegression())
    names = ["npmi", "neg_perplexity", "f1_micro"]
    search = BayesSearchCV(
        pipeline, {"lda__n_components": (2, 4)}, scoring=names, cv=KFold(2), n_repeats=2
    )
    CALLS.clear()
    search.set_params(refit=False, error_score="raise").fit(X, LABELS)
    assert CALLS["fit"] == 2
    assert CALLS["transform"] <= 2
    scoring = {
        "npmi": make_topic_scorer("npmi", reference=X),
        "neg_perplexity": make_topic_scorer("neg_perplexity"),
        "f1_micro": "f1_micro",
    }
    for trial in range(3):
        model = search.make_estimator(trial)
        expected = cross_validate(model, X, LABELS, cv=KFold(2), scoring=scoring)
        for name in names:
            assert_allclose(search.run_scores_[name][trial, 0], expected[f"test_{name}"])


def test_a_searched_vectorizer_is_fitted_for_each_setting():
    space = {"counting__max_features": [5, 9], "lda__n_components": [2, 3]}

    def scoring(pipeline, X):
        assert pipeline.get_params()["counting__min_df"] == 1
        return len(pipeline[0].vocabulary_)

    search = BayesSearchCV(make_pipeline(Counting(), lda()), space, scoring=scoring, cv=2)
    CALLS.clear()
    results = search.fit(TEXTS).cv_results_
    assert CALLS["fit"] == 2 * 2 + 1
    assert_allclose(results["mean_test_score"], results["param_counting__max_features"])
    assert type(search.best_estimator_[0]) is Counting


@pytest.mark.parametrize("first", [SentenceEncoder(), CombinedTM(3, max_iter=1)])
def test_each_document_is_embedded_once(toy_encoder, first):
    pipeline = make_pipeline(first, LogisticRegression())
    BayesSearchCV(pipeline, {"logisticregression__C": [0.1, 1.0]}, cv=2).fit(TEXTS, LABELS)
    assert sorted(toy_encoder) == sorted(TEXTS)


def test_a_scorer_sees_only_the_test_fold():
    seen = []

    def record(model, X):
        seen.append((X, "zebra" in model.words_))
        return 0

    tokens = [*CORPUS.tokens[:-1], ["zebra"]]
    BayesSearchCV(lda(), {"n_components": [2, 3]}, scoring=record, cv=KFold(2)).fit(iter(tokens))
    assert seen == [(tokens[:30], True), (tokens[30:], False)] * 2


def test_stability_across_repeats():
    settings = {
        "scoring": "topic_stability",
        "n_repeats": 3,
        "cv": WholeCorpus(),
        "random_state": 0,
    }
    search = BayesSearchCV(LDA(max_iter=100), {"n_components": [3, 9]}, **settings).fit(TEXTS)
    runs = [search.make_estimator(0).set_params(random_state=s).fit(TEXTS) for s in search.seeds_]
    assert search.cv_results_["mean_test_score"][0] == pytest.approx(topic_stability(runs))
    assert search.best_params_ == {"n_components": 3}
    assert search.transform(TEXTS).shape == (60, 3)
    with pytest.raises(ValueError, match="several fits"):
        search.score(TEXTS)


@pytest.mark.parametrize("frame", [pd.DataFrame, pl.DataFrame])
def test_a_published_splits_test_rows_stay_unseen(frame):
    table = frame({"text": TEXTS, "split": ["train"] * 30 + ["test"] * 20 + ["val"] * 10})
    sizes = {"train": lambda model, X: len(model.doc_topic_), "val": lambda model, X: len(X)}
    search = BayesSearchCV(lda(), n_iter=1, scoring=sizes, cv=PublishedSplit()).fit(table)
    assert {name: runs.item() for name, runs in search.run_scores_.items()} == {
        "train": 30,
        "val": 10,
    }
    assert len(search.best_estimator_.doc_topic_) == 40
    for cv, X, message in [
        (PublishedSplit(), TEXTS, "no 'split' column"),
        (PublishedSplit(["train"]), TEXTS, "60 rows"),
        (PublishedSplit(validation="dev"), table, "'test', 'train', 'val'"),
    ]:
        with pytest.raises(ValueError, match=message):
            search.set_params(cv=cv).fit(X)


def test_memory_does_not_grow_with_the_trials():
    texts, used = plant(n_documents=400, n_words=1500, beta=1).texts, []

    def measure(result):
        if len(result.x_iters) in (1, 20):
            gc.collect()
            used.append(tracemalloc.get_traced_memory()[0])

    model = LDA(100, max_iter=2, max_doc_update_iter=1, vectorizer=CountVectorizer())  # over 1 MB
    search = BayesSearchCV(
        model, {"doc_topic_prior": (0.1, 1.0)}, n_iter=20, cv=2, surrogate="random"
    )
    tracemalloc.start()
    try:
        search.fit(texts, callback=measure)
    finally:
        tracemalloc.stop()
    assert used[1] - used[0] < 500_000


def test_only_the_refit_takes_a_models_checkpoint():
    seen = []

    class Keeping(Bowl):
        def __init__(self, x=0.3, checkpoint=None):
            super().__init__(x)
            self.checkpoint = checkpoint

        def fit(self, X, y=None):
            seen.append(self.checkpoint)
            return super().fit(X)

    BayesSearchCV(Keeping(checkpoint="fit.npz"), {"x": [0.1]}, scoring=small, cv=2).fit(DATA)
    assert seen == [None, None, "fit.npz"]
