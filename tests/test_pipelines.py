"""The models inside scikit-learn's and scikit-optimize's own tools."""

import numpy as np
import pytest
from planted import plant
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from skopt import BayesSearchCV

from sktopic import LDA
from sktopic.metrics import make_topic_scorer

CORPUS = plant(n_documents=300, n_topics=5, n_words=150, alpha=0.05, beta=0.2)


def topics_after_counts():
    return make_pipeline(CountVectorizer(), LDA(max_iter=100, random_state=0))


def test_classifier_on_raw_texts():
    pipeline = make_pipeline(LDA(random_state=0), LinearSVC())
    assert cross_val_score(pipeline, CORPUS.texts, CORPUS.labels, cv=3).mean() > 0.9


@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.slow
def test_grid_search_by_coherence_finds_the_planted_size(n_jobs):
    search = GridSearchCV(
        topics_after_counts(),
        {"lda__n_components": [1, 5, 25]},
        scoring=make_topic_scorer("npmi"),
        cv=3,
        n_jobs=n_jobs,
        error_score="raise",
    ).fit(CORPUS.texts)
    assert search.best_params_ == {"lda__n_components": 5}


@pytest.mark.filterwarnings("ignore:.*(never occur|has been evaluated)")
def test_scikit_optimize_search():
    space = {"lda__n_components": (2, 12), "lda__doc_topic_prior": (1e-3, 1.0, "log-uniform")}
    scorer = make_topic_scorer("npmi")
    search = BayesSearchCV(
        topics_after_counts(), space, scoring=scorer, n_iter=6, cv=2, random_state=0
    )
    search.set_params(optimizer_kwargs={"base_estimator": "ET"})  # its GP fails on sklearn 1.10
    search.fit(CORPUS.texts)
    assert np.isfinite(search.cv_results_["mean_test_score"]).all()
    assert scorer(search, CORPUS.texts) == search.score(CORPUS.texts) > 0
