"""What every model promises, and scikit-learn's own checks. A new model needs no entry here."""

import _thread
import copy
import inspect
import pickle
import random
import re
import threading
import time
import tracemalloc
import warnings
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from planted import plant
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import DataConversionWarning, NotFittedError
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils import estimator_checks

import sktopic
from sktopic.base import BaseTopicModel
from sktopic.decomposition._factorizations import Factorization
from sktopic.gibbs._base import GibbsTopicModel
from sktopic.gibbs._sampler import start as _start
from sktopic.metrics import get_scorer_names, make_topic_scorer
from sktopic.model_selection import BayesSearchCV, ParetoSearchCV, WholeCorpus
from sktopic.neural._base import NeuralTopicModel
from sktopic.preprocessing import EntityMarker

pytestmark = [
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.DataConversionWarning"),
    pytest.mark.filterwarnings("ignore:.*fewer than two known tokens"),
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
    pytest.mark.filterwarnings("ignore:.*has nothing to embed"),
    pytest.mark.usefixtures("toy_encoder"),
]

PUBLIC = [getattr(sktopic, name) for name in sktopic.__all__]
CLASSES = [c for c in PUBLIC if isinstance(c, type) and issubclass(c, BaseTopicModel)]
MODELS = [
    c(n_components=3, max_iter=30 if issubclass(c, GibbsTopicModel) else 2, random_state=0)
    for c in CLASSES
]
MODELS.append(sktopic.LDA(n_components=3, max_iter=30, sampler="sparse", random_state=0))
LEARNED = {"doc_topic_prior": "auto", "topic_word_prior": "auto"}
MODELS.append(sktopic.VariationalLDA(n_components=3, max_iter=2, random_state=0, **LEARNED))
CORPUS = plant()
X = CORPUS.counts
TFIDF = TfidfTransformer().fit_transform(X)


def where_known(model, **params):
    return model.set_params(**{k: v for k, v in params.items() if k in model.get_params()})


@pytest.fixture(autouse=True)
def rough_start(monkeypatch):
    """Hurry the clustering, which test_start.py judges: it is most of a small fit's time."""
    monkeypatch.setattr(_start, "MOST_RESTARTS", 1)
    monkeypatch.setattr(_start, "POWER_ITERATIONS", 1)


@pytest.fixture(params=MODELS, ids=repr)
def template(request):
    return request.param


@pytest.fixture
def model(template):
    return clone(template)


@cache
def fit_once(template):
    return clone(template).fit(X)


@pytest.fixture
def fitted(template):
    return copy.deepcopy(fit_once(template))


@estimator_checks.parametrize_with_checks(MODELS)
def test_scikit_learn_checks(estimator, check):
    check(estimator)


@pytest.mark.filterwarnings("ignore:X (has|does not have valid) feature names")
@pytest.mark.parametrize(
    "name",
    [
        "check_dataframe_column_names_consistency",
        "check_get_feature_names_out_error",
        "check_global_output_transform_pandas",
        "check_global_set_output_transform_polars",
        "check_param_validation",
        "check_set_output_transform",
        "check_set_output_transform_pandas",
        "check_set_output_transform_polars",
        "check_transformer_get_feature_names_out",
        "check_transformer_get_feature_names_out_pandas",
    ],
)
def test_scikit_learn_checks_that_go_by_name(model, name):
    getattr(estimator_checks, name)(type(model).__name__, model.set_params(max_iter=1))


def test_members(fitted):
    public = {name for name in vars(fitted) if name[0] != "_"} - set(fitted.get_params())
    assert public <= set(re.findall(r"^(\w+) : ", fitted.__doc__, re.M))  # and so are listed
    for result, shape in (fitted.components_, (3, 40)), (fitted.doc_topic_, (60, 3)):
        assert result.shape == shape
    for result in fitted.components_, fitted.doc_topic_, fitted.transform(X):
        assert np.allclose(result.sum(axis=1), 1, rtol=1e-12, atol=0) != isinstance(
            fitted, sktopic.LSI
        )
    assert fitted.words_.tolist() == [f"x{i}" for i in range(40)]
    best = np.argsort(-fitted.components_, axis=1, kind="stable")[:, :3]
    assert fitted.top_words(3) == fitted.words_[best].tolist()
    assert len(fitted.top_words(1000)[0]) == 40
    if isinstance(fitted, Factorization):
        assert not hasattr(fitted, "perplexity")
    else:
        assert fitted.perplexity(X) == pytest.approx(np.exp(-fitted.score(X)))
    with pytest.raises(ValueError, match="positive integer"):
        fitted.top_words(0)


def test_unfitted_model_says_so(model):
    for call in model.top_words, lambda: model.score(X), lambda: model.transform(X):
        with pytest.raises(NotFittedError):
            call()


def test_1_fit_transform_is_fit_then_transform(model):
    assert_array_equal(clone(model).fit_transform(X), model.fit(X).transform(X))
    once = clone(model).fit_transform(iter(CORPUS.texts))
    assert_array_equal(once, model.fit(CORPUS.texts).transform(CORPUS.texts))


def test_2_a_row_depends_only_on_itself(fitted):
    theta = fitted.transform(X)
    assert_array_equal(fitted.transform(X), theta)
    assert_array_equal(fitted.transform(X[::-1]), theta[::-1])
    assert_array_equal(np.vstack([fitted.transform(X[[i]]) for i in range(60)]), theta)
    assert_array_equal(fitted.transform(sparse.vstack([X] * 40))[-60:], theta)


def scrambled(matrix):
    """Return the same counts, with each token and a zero as entries, in random order."""
    rng = np.random.default_rng(0)
    rows = [rng.permutation(np.repeat(np.arange(len(row)), row)) for row in matrix.toarray()]
    indices = np.concatenate([[0, *row] for row in rows])
    data = np.concatenate([[0] + [1] * len(row) for row in rows])
    indptr = np.cumsum([0] + [len(row) + 1 for row in rows])
    return sparse.csr_array((data, indices, indptr), matrix.shape)


def test_2_the_order_of_sparse_indices_does_not_matter(fitted):
    assert_array_equal(fitted.transform(scrambled(X)), fitted.transform(X))
    assert fitted.score(scrambled(X)) == fitted.score(X)
    assert_array_equal(clone(fitted).fit(scrambled(X)).components_, fitted.components_)


def test_3_one_seed_gives_one_model_at_any_n_jobs(model):
    n_documents = 3000 if isinstance(model, GibbsTopicModel) else 700
    large = plant(n_documents, n_words=300, length=50).counts
    first, *others = (where_known(clone(model), n_jobs=n).fit(large) for n in (1, 2, 4))
    for other in others:
        assert_array_equal(other.components_, first.components_)
        assert_array_equal(other.doc_topic_, first.doc_topic_)
        assert_array_equal(other.transform(large), first.transform(large))
    # A factorisation has one answer, up to rounding.
    same = np.array_equal if isinstance(model, Factorization) else np.allclose
    assert not same(model.set_params(random_state=1).fit(large).components_, first.components_)


@pytest.mark.parametrize("seed", [None, 0, np.random.RandomState(0), np.random.default_rng(0)])
def test_3_global_generators_are_untouched(model, seed):
    def state():
        return pickle.dumps((np.random.get_state(), random.getstate()))  # noqa: NPY002

    before = state()
    model.set_params(random_state=seed).fit(X).score(X)
    assert_array_equal(model.transform(X), model.transform(X))
    assert state() == before


def test_4_empty_and_unknown_documents_get_the_prior(model):
    model.fit(["", *CORPUS.texts])
    if isinstance(model, NeuralTopicModel):
        prior = np.exp(getattr(model, "prior_mean_", np.zeros(3)))
    else:
        prior = getattr(model, "doc_topic_prior_", np.ones(3))
    prior = 0 * prior if isinstance(model, sktopic.LSI) else prior / prior.sum()
    unknown = " " if isinstance(model, sktopic.ZeroShotTM) else "zzz"  # which reads any words
    theta = model.transform([CORPUS.texts[0], "", unknown])
    assert_allclose([model.doc_topic_[0], theta[1], theta[2]], [prior] * 3)
    assert not np.allclose(theta[0], prior)
    assert len(model.doc_topic_) == 61


@pytest.mark.parametrize("form", [np.array, sparse.csr_array, sparse.dok_array, sparse.lil_array])
@pytest.mark.parametrize(
    ("value", "message"),
    [
        (np.nan, "NaN"),
        (np.inf, "infinity"),
        (-1, "Negative"),
        (2**31, "too large"),
        (1e30, "too large"),
    ],
)
def test_5_bad_counts_are_refused_by_name(fitted, form, value, message):
    bad = X.toarray().astype(float)
    bad[3, 4] = value
    for method in fitted.fit, fitted.transform, fitted.score:
        with pytest.raises(ValueError, match=message):
            method(form(bad))


@pytest.mark.parametrize("empty", [np.zeros((3, 4)), ["", " ", "42"], [[], []]])
def test_5_no_tokens_at_all(model, empty):
    with pytest.raises(ValueError, match="no tokens"):
        model.fit(empty)


def test_5_weights_are_taken_as_they_are_or_as_counts_in_proportion(fitted):
    if isinstance(fitted, Factorization | sktopic.VariationalLDA):
        with warnings.catch_warnings(action="error", category=DataConversionWarning):
            theta = fitted.fit(TFIDF).transform(0.4 * TFIDF)  # which would round to nothing
        assert not np.isclose(theta, fitted.transform(0 * X)).all(axis=1).any()
        return
    counts = X[np.flatnonzero((X == 1).sum(axis=1))]  # a word that occurs once gives the scale
    with pytest.warns(DataConversionWarning, match="TF-IDF"):
        weighted = clone(fitted).fit(normalize(counts))
    assert_array_equal(weighted.components_, fitted.fit(counts).components_)
    assert_array_equal(fitted.transform(normalize(counts, "l1")), fitted.transform(counts))


def test_5_a_row_of_weights_depends_only_on_itself(fitted):
    theta = fitted.transform(sparse.vstack([TFIDF[:9], X[:9]]))
    assert_array_equal(theta[9:], fitted.transform(X[:9]))
    assert_array_equal(theta[:9], np.vstack([fitted.transform(TFIDF[[i]]) for i in range(9)]))
    assert np.isfinite(fitted.score(TFIDF))


@pytest.mark.parametrize("n_jobs", [1, 2])
def test_6_ctrl_c_stops_a_fit_and_nothing_is_lost(fitted, n_jobs):
    components, threads, pressed = fitted.components_.copy(), threading.active_count(), []

    def press():
        pressed.append(time.monotonic())
        _thread.interrupt_main()

    # One sweep of this takes many seconds, so only a check inside the kernel can stop it.
    n_topics = 20_000 if isinstance(fitted, GibbsTopicModel) else 10
    where_known(fitted, n_components=n_topics, max_iter=10**8, n_jobs=n_jobs, tol=0)
    timer = threading.Timer(0.5, press)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        fitted.fit(np.random.default_rng(0).integers(20_000, size=(20, 20)))
    assert time.monotonic() - pressed[0] < 1
    timer.join()
    assert threading.active_count() <= threads
    assert_array_equal(fitted.components_, components)
    assert fitted.transform(X).shape == (60, 3)


def test_6_a_fit_that_diverges_raises(model, monkeypatch):
    fit = type(model)._fit

    def diverge(self, counts):
        fit(self, counts)
        self.components_[0, 0] = np.nan

    monkeypatch.setattr(type(model), "_fit", diverge)
    with pytest.raises(FloatingPointError, match="diverged"):
        model.fit(X)
    assert not hasattr(model, "components_")


def test_7_sparse_input_is_never_made_dense(model):
    n = 10_000 if isinstance(model, GibbsTopicModel) else 2000
    wide = sparse.eye_array(n, format="csr") * 2
    where_known(model, max_iter=1, max_doc_update_iter=2).fit(X)  # imports are not counted
    tracemalloc.start()
    try:
        assert model.fit(wide).transform(wide).shape == (n, 3)
        assert np.isfinite(model.score(wide))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 4 * n * n


@pytest.mark.parametrize("scale", [1, 1.2])
@pytest.mark.parametrize("form", ["csr", "coo"])
def test_7_sparse_input_is_never_changed(model, scale, form):
    matrix = (scrambled(X) * scale).asformat(form)
    arrays = [matrix.data, *(matrix.coords if form == "coo" else (matrix.indices, matrix.indptr))]
    before = copy.deepcopy(arrays)
    model.fit(matrix).transform(matrix)
    model.score(matrix)
    assert matrix.nnz == len(before[0])
    for array, original in zip(arrays, before, strict=True):
        assert_array_equal(array, original)
        assert array.flags.writeable


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
def test_8_copies_behave_alike(model, duplicate):
    model.fit(CORPUS.texts)
    assert_array_equal(duplicate(model).transform(CORPUS.texts), model.transform(CORPUS.texts))
    assert_array_equal(clone(model).fit(CORPUS.texts).components_, model.components_)


def test_8_numpy_scalars_are_valid_parameters(fitted):
    scalars = {
        name: np.array(value, dtype=np.min_scalar_type(value) if type(value) is int else None)[()]
        for name, value in where_known(clone(fitted), n_jobs=2).get_params().items()
        if isinstance(value, int | float | str)
    }
    assert_array_equal(clone(fitted).set_params(**scalars).fit(X).components_, fitted.components_)


def during(model, monkeypatch, hook, call, others):
    """Make other calls, each in a second thread, while `call` is about to enter a hook."""
    original, outcomes, own = getattr(type(model), hook), [], threading.current_thread()

    def overlap(*arguments):
        if threading.current_thread() is own and not outcomes:
            with ThreadPoolExecutor(1) as pool:
                outcomes.extend(pool.submit(other).exception() for other in others)
        return original(*arguments)

    with monkeypatch.context() as patch:
        patch.setattr(type(model), hook, overlap)
        call()
    return outcomes


def test_9_a_call_that_overlaps_a_fit_raises(fitted, monkeypatch):
    names = [name for name in ("fit", "partial_fit", "fit_transform") if hasattr(fitted, name)]
    fits = [partial(getattr(fitted, name), X) for name in names]
    reads = [partial(fitted.transform, X), partial(fitted.score, X), fitted.top_words]
    reads.append(partial(pickle.dumps, fitted))
    for name, fit in zip(names, fits, strict=True):
        alone = copy.deepcopy(fitted)
        getattr(alone, name)(X)
        outcomes = during(fitted, monkeypatch, "_keep_empty_rows", fit, fits + reads)
        assert [str(error)[:25] for error in outcomes] == ["Another thread is fitting"] * len(
            fits + reads
        )
        assert_array_equal(fitted.components_, alone.components_)
    free = [*reads, partial(clone(fitted).fit, X)]
    outcomes = during(fitted, monkeypatch, "_infer", reads[0], fits + free)
    assert list(map(type, outcomes)) == [RuntimeError] * len(fits) + [type(None)] * len(free)


def test_the_default_space_can_be_searched(model):
    search = BayesSearchCV(model, n_iter=2, cv=WholeCorpus(), scoring="topic_diversity")
    search.set_params(refit=False, error_score="raise", random_state=0).fit(X, CORPUS.labels)
    counts_its_topics = isinstance(model, sktopic.LabeledLDA | sktopic.SeededLDA)
    assert ("n_components" in search.best_params_) != counts_its_topics


def test_every_scorer_gives_a_number_or_a_reason(model):
    model.fit(CORPUS.texts)
    vectors = dict(zip(CORPUS.words, CORPUS.phi.T + 1, strict=True))
    for name in get_scorer_names():
        options = {"embeddings": vectors} if "embedding" in name or "wess" in name else {}
        try:
            score = make_topic_scorer(name, **options)(model, CORPUS.texts, CORPUS.labels)
        except ValueError:
            assert isinstance(model, Factorization), name  # which has zeros, or no probabilities
        else:
            assert np.isfinite(score)


@pytest.mark.parametrize("kind", [*CLASSES, BayesSearchCV, ParetoSearchCV, EntityMarker])
def test_every_parameter_is_documented(kind):
    section = kind.__doc__.split("Parameters\n")[1].split("\n\n")[0]
    assert re.findall(r"^(\w+) : ", section, re.M) == list(inspect.signature(kind).parameters)


def test_set_output_keeps_the_index_of_a_table(model):
    table = pd.DataFrame({"text": CORPUS.texts}, index=range(100, 160))
    theta = model.set_output(transform="pandas").fit_transform(table)
    assert theta.index.equals(table.index)
    assert list(theta.columns) == list(model.get_feature_names_out())
    assert np.isfinite(model.score(table))


def test_topic_names_last_until_the_next_fit(fitted):
    numbered = fitted.get_feature_names_out().tolist()
    fitted.set_topic_names(["a", "b", "c"]).set_topic_names({1: None})
    for names, message in [
        ({0: "c"}, "Several topics"),
        ({3: "d"}, "no topic 3"),
        ("abc", "1 names for 3"),
        ({0: " "}, "some text"),
    ]:
        with pytest.raises(ValueError, match=message):
            fitted.set_topic_names(names)
    theta = fitted.set_output(transform="pandas").transform(X)
    assert list(theta.columns) == ["a", numbered[1], "c"]
    assert fitted.fit(X).get_feature_names_out().tolist() == numbered
