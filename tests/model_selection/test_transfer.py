import numpy as np
import pytest
from numpy.testing import assert_allclose
from planted import plant
from toys import Bowl, small

from sktopic.model_selection import (
    BayesSearchCV,
    ParetoSearchCV,
    WholeCorpus,
    best_configurations,
    corpus_features,
    evaluate_configurations,
    nearest_source,
    transfer_matrix,
)

CORPORA = {f"{n} words": ["word " * n] * 4 for n in (2, 4, 9)}


def matches_length(estimator, X, y=None):
    return -abs(estimator.n_components - len(X[0].split()) - 0.25)


def search(**settings):
    settings = {"scoring": matches_length, "cv": WholeCorpus(), "surrogate": "random"} | settings
    return BayesSearchCV(Bowl(), {"n_components": (1, 10)}, **settings)


def test_the_best_configurations_of_a_search_or_its_journal_start_another(tmp_path):
    source = search(checkpoint=tmp_path, watch=[small]).fit(CORPORA["4 words"])
    expected = [{"n_components": n} for n in (4, 5, 3)]
    assert best_configurations(source, 3) == best_configurations(tmp_path, 3) == expected
    assert best_configurations(source, 1, at_least={"small": -2}) == [{"n_components": 2}]
    warm = search(start_points=expected).fit(CORPORA["9 words"])
    assert warm.cv_results_["params"][:3] == expected
    with pytest.raises(ValueError, match="fitted search"):
        best_configurations(search())


def test_configurations_are_evaluated_as_a_search_would():
    scoring = {"fit": None, "small": small}
    source = ParetoSearchCV(
        Bowl(noise=1), {"n_components": [2, 3]}, scoring=scoring, cv=2, n_repeats=3, random_state=0
    )
    results = source.fit(CORPORA["2 words"]).cv_results_
    table = evaluate_configurations(source, [*results["params"], {"x": 5}], CORPORA["2 words"])
    assert_allclose(table["median_test_fit"][:2], results["median_test_fit"])
    assert table["mean_test_small"][2] == -8


def test_corpus_features_do_not_depend_on_the_form():
    corpus = plant()
    assert (
        corpus_features(corpus.texts)
        == corpus_features(corpus.tokens)
        == corpus_features(corpus.counts)
    )


def test_the_nearest_source(tmp_path):
    paths = [tmp_path / name for name in CORPORA]
    searches = {p.name: search(n_iter=1, checkpoint=p).fit(CORPORA[p.name]) for p in paths}
    assert nearest_source(["other " * 8] * 5, searches) == "9 words"
    assert nearest_source(["other " * 4] * 5, paths) == paths[1]
    with pytest.raises(ValueError, match="not run on a corpus"):
        nearest_source(["a"], [search(scoring=None, n_iter=1).fit([[-1]])])


def test_the_transfer_matrix():
    searches = {name: search().fit(texts) for name, texts in CORPORA.items()}
    lengths = np.array([2, 4, 9])
    expected = -np.abs(lengths - lengths[:, None] - 0.25)
    assert_allclose(transfer_matrix(searches, CORPORA, n=1, normalize=False), expected)
    matrix = transfer_matrix(searches, {"9 words": (CORPORA["9 words"], [0] * 4)}, n=1)
    assert_allclose(matrix.loc["9 words"], [0, 2 / 7, 1])
    with pytest.raises(ValueError, match="needs a fitted search"):
        transfer_matrix(searches, {"new": ["a"]})


def test_the_transfer_matrix_uses_new_seeds():
    fitted = search(scoring=lambda e, X: e.random_state, n_iter=1)
    fitted.set_params(estimator__random_state=7).fit(["a"])
    assert (
        transfer_matrix({"a": fitted}, {"a": ["a"]}, normalize=False).iat[0, 0]
        != fitted.best_score_
    )
