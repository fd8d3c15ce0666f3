"""What a search compares must be comparable: its folds, references and vocabularies."""

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose
from planted import plant
from sklearn.decomposition import LatentDirichletAllocation
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.pipeline import make_pipeline
from sklearn.svm import LinearSVC
from toys import Bowl

from sktopic import LDA, NMF, SupervisedLDA
from sktopic.metrics import kl_vacuous, make_topic_scorer, npmi_coherence
from sktopic.model_selection import BayesSearchCV, ParetoSearchCV, PublishedSplit
from sktopic.preprocessing import split_documents

CORPUS = plant(n_documents=90)
TEXTS, TOKENS, LABELS = CORPUS.texts, CORPUS.tokens, np.asarray(CORPUS.labels)


def lda(**settings):
    return LDA(3, max_iter=20, **settings)


def test_the_passages_of_a_document_stay_in_one_fold():
    passages, tested = split_documents(TEXTS[:12], max_words=8), []

    def record(model, X):
        tested.extend(set(X["parent_id"]))
        return 0

    BayesSearchCV(lda(), {"n_components": [2]}, scoring=record, cv=3, refit=False).fit(passages)
    assert sorted(tested) == list(range(12))


def test_a_corpus_that_is_sorted_by_label_scores_as_well():
    order = np.argsort(LABELS)
    search = BayesSearchCV(SupervisedLDA(max_iter=100), {"n_components": [3]}, scoring="f1_micro")
    search.set_params(cv=3, refit=False, random_state=0)
    assert search.fit([TEXTS[i] for i in order], LABELS[order]).best_score_ > 0.7


@pytest.mark.parametrize("cv", [None, 5])
def test_default_folds_are_shuffled_by_the_seed_and_keep_groups_whole(cv):
    def folds(seed, **params):
        seen = []

        def record(model, X):
            seen.append(X.ravel().tolist())
            return 0

        search = BayesSearchCV(Bowl(), {"x": [0]}, scoring=record, cv=cv, random_state=seed)
        search.fit(np.arange(60)[:, None], **params)
        assert sorted(row for fold in seen for row in fold) == list(range(60))
        return seen

    assert folds(0) == folds(0) != folds(1)
    assert all(max(fold) - min(fold) > 12 for fold in folds(0))
    assert all(len({row // 3 for row in fold}) == 4 for fold in folds(0, groups=np.arange(60) // 3))


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_a_coherence_counts_in_the_whole_corpus(n_jobs):
    def n_texts(topics, texts):
        return len(texts)

    def frequencies(model):
        return [sum(tokens.count(word) for tokens in TOKENS) for word in model.words_]

    scoring = {
        "named": "npmi",
        "made": make_topic_scorer("npmi"),
        "expected": lambda model, X: npmi_coherence(model.top_words(), TOKENS),
        "own": make_topic_scorer(n_texts),
        "given": make_topic_scorer(n_texts, reference=TEXTS[:7]),
        "aligned": make_topic_scorer(lambda topics, texts, theta: len(texts)),
        "kl": "kl_vacuous_empirical",
        "expected kl": lambda m, X: kl_vacuous(m.components_, frequencies=frequencies(m)),
    }
    search = BayesSearchCV(lda(), {"n_components": [2]}, scoring=scoring, cv=3, n_jobs=n_jobs)
    scores = search.fit(TEXTS).run_scores_
    assert_allclose([scores["named"], scores["made"]], [scores["expected"]] * 2)
    assert_allclose(scores["kl"], scores["expected kl"])
    assert [scores[name].mean() for name in ("own", "given", "aligned")] == [90, 7, 30]
    assert search.scorer_["own"](search, TEXTS[:80]) == 80  # the search keeps no texts


def test_a_coherence_counts_in_a_whole_matrix():
    scoring = {
        "found": make_topic_scorer("npmi", window_size=None),
        "expected": make_topic_scorer("npmi", window_size=None, reference=CORPUS.counts),
    }
    search = BayesSearchCV(lda(), {"n_components": [2]}, scoring=scoring, cv=2).fit(CORPUS.counts)
    assert_allclose(search.run_scores_["found"], search.run_scores_["expected"])


def test_a_published_splits_test_rows_are_no_part_of_the_reference():
    table = pd.DataFrame({"text": TEXTS, "split": ["train"] * 50 + ["test"] * 30 + ["val"] * 10})
    scorer = make_topic_scorer(lambda topics, texts: len(texts))
    search = BayesSearchCV(lda(), n_iter=1, scoring=scorer, cv=PublishedSplit()).fit(table)
    assert search.best_score_ == 60


@pytest.mark.parametrize("scoring", [None, "neg_perplexity"])
@pytest.mark.parametrize(
    ("estimator", "name"),
    [
        (lda(vectorizer=CountVectorizer()), "vectorizer"),
        (make_pipeline(CountVectorizer(), lda()), "countvectorizer"),
        (make_pipeline(CountVectorizer(), LatentDirichletAllocation(3)), "countvectorizer"),
    ],
)
def test_likelihoods_over_different_vocabularies_are_refused(estimator, name, scoring):
    search = BayesSearchCV(estimator, {f"{name}__max_features": [10, 3000]}, scoring=scoring, cv=2)
    with pytest.raises(ValueError, match="knows different words"):
        search.fit(TEXTS)
    search.set_params(search_spaces={f"{name}__max_features": [2000, 3000]}).fit(TEXTS)
    with pytest.raises(ValueError, match="knows different words"):  # the same words, but no repeats
        search.set_params(search_spaces={f"{name}__binary": [True, False]}).fit(TEXTS)


def test_the_refusal_holds_for_other_scores_of_fit_on_a_front_and_after_resuming(tmp_path):
    space = {"vectorizer__max_features": [10, 3000]}
    own = BayesSearchCV(NMF(3, vectorizer=CountVectorizer()), space, scoring={"own": None}, cv=2)
    with pytest.raises(ValueError, match="knows different words"):
        own.fit(TEXTS)
    front = ParetoSearchCV(lda(vectorizer=CountVectorizer()), space, cv=2, checkpoint=tmp_path)
    front.set_params(scoring=["topic_diversity", "neg_perplexity"], n_iter=1).fit(TEXTS)
    with pytest.raises(ValueError, match="its neg_perplexity cannot be compared"):
        front.set_params(n_iter=2).fit(TEXTS)


def test_a_classifier_may_choose_the_vocabulary_and_a_watched_likelihood_is_left_out():
    pipeline = make_pipeline(CountVectorizer(), lda(), LinearSVC())
    search = BayesSearchCV(pipeline, {"countvectorizer__max_features": [10, 3000]}, cv=2)
    with pytest.warns(UserWarning, match="its neg_perplexity cannot be compared"):
        results = search.set_params(watch="neg_perplexity").fit(TEXTS, LABELS).cv_results_
    assert np.isfinite(results["median_test_score"]).all()
    assert np.isnan(results["median_test_neg_perplexity"]).tolist() == [False, True]
