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
from dataclasses import replace
from functools import cache, partial
from numbers import Integral

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from own_inputs import classes, columns, quick, where_known, with_counts, with_table
from planted import plant
from processes import run_python
from scipy import sparse
from sklearn.base import clone
from sklearn.exceptions import DataConversionWarning, NotFittedError
from sklearn.feature_extraction.text import TfidfTransformer
from sklearn.preprocessing import normalize
from sklearn.utils import estimator_checks, get_tags

from sktopic import LDA
from sktopic._utils.catalog import models
from sktopic._utils.seeds import draw_seed
from sktopic.base import BaseTopicModel
from sktopic.metrics import get_scorer_names, make_topic_scorer
from sktopic.model_selection import BayesSearchCV, ParetoSearchCV, WholeCorpus, default_space
from sktopic.preprocessing import EntityMarker

pytestmark = [
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.DataConversionWarning"),
    pytest.mark.filterwarnings("ignore:.*fewer than two known tokens"),
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
    pytest.mark.filterwarnings("ignore:.*has nothing to embed"),
]


class Minimal(BaseTopicModel):
    """The least that a model can be: it has no `max_iter`, no `score` and no likelihood."""

    _search_space = {"n_components": (2, 5)}  # noqa: RUF012
    _parameter_constraints = {**BaseTopicModel._parameter_constraints, "n_components": [Integral]}  # noqa: RUF012

    def __init__(self, n_components=10, *, vectorizer=None, vocabulary=None, random_state=None):
        self.n_components, self.random_state = n_components, random_state
        self.vectorizer, self.vocabulary = vectorizer, vocabulary

    def _fit(self, documents):
        rng, counts = np.random.default_rng(draw_seed(self.random_state)), documents.counts.floats()
        weights = rng.random((self.n_components, counts.shape[0]))
        self.components_ = normalize(weights @ counts + 0.01, "l1")
        self.doc_topic_, self.n_iter_ = self._infer(documents), 1

    def _infer(self, documents):
        return normalize(documents.counts.floats() @ self.components_.T + 0.1, "l1")


CLASSES = list(models().values())
MODELS = [quick(kind) for kind in [*CLASSES, Minimal]]
# Settings that run other code. Each model that has them is tested with them as well.
for setting in [
    {"sampler": "sparse"},
    {"doc_topic_prior": "auto", "topic_word_prior": "auto"},
    {"constraint_fraction": 0.01},
]:
    for kind in CLASSES:
        defaults = kind().get_params()
        if setting.keys() <= defaults.keys() and not setting.items() <= defaults.items():
            MODELS.append(quick(kind).set_params(**setting))
CORPUS = plant()
X = CORPUS.counts
TFIDF = TfidfTransformer().fit_transform(X)


@pytest.fixture(params=MODELS, ids=repr)
def template(request):
    return request.param


@pytest.fixture
def tags(template):
    return get_tags(template)


@pytest.fixture
def model(template):
    """Return a model that is told nothing, and so takes any corpus."""
    return clone(template)


@pytest.fixture
def own(template):
    return with_table(template, CORPUS)


@pytest.fixture
def counted(template):
    return with_counts(template, CORPUS)


@cache
def fit_once(template, with_input):
    return with_input(template, CORPUS).fit()


@pytest.fixture
def fitted(template):
    return copy.deepcopy(fit_once(template, with_table))


@pytest.fixture
def fitted_on_counts(template):
    return copy.deepcopy(fit_once(template, with_counts))


def methods(model, *names):
    return [getattr(model, name) for name in names if hasattr(model, name)]


def is_same(one, other):
    return all(np.array_equal(vars(one)[k], vars(other)[k]) for k in ("components_", "doc_topic_"))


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
    getattr(estimator_checks, name)(type(model).__name__, model)


def test_members(fitted, own):
    public = {name for name in vars(fitted) if name[0] != "_"} - set(fitted.get_params())
    docs = "\n".join(inspect.getdoc(kind) for kind in (type(fitted), BaseTopicModel))
    assert public <= set(re.findall(r"^(\w+) : ", docs, re.M))  # and so are listed
    assert set(fitted.words_) <= set(CORPUS.words)
    assert fitted.components_.shape == (3, len(fitted.words_))
    assert fitted.doc_topic_.shape == fitted.transform(own.X).shape == (60, 3)
    best = np.argsort(-fitted.components_, axis=1, kind="stable")[:, :3]
    assert fitted.top_words(3) == fitted.words_[best].tolist()
    n_held = np.count_nonzero(fitted.components_[0])  # a model may leave out the other words
    assert len(fitted.top_words(1000)[0]) in (len(fitted.words_), n_held)
    with pytest.raises(ValueError, match="positive integer"):
        fitted.top_words(0)


def test_columns_without_words_are_numbered(model):
    assert model.fit(X).words_.tolist() == [f"x{i}" for i in range(40)]


def test_unfitted_model_says_so(model):
    reads = [partial(method, X) for method in methods(model, "transform", "score")]
    for call in model.top_words, *reads:
        with pytest.raises(NotFittedError):
            call()


@pytest.mark.parametrize("template", [m for m in MODELS if type(m) is not LDA], ids=repr)
def test_with_its_own_input_it_is_not_plain_lda(fitted, own):
    shared = {"n_components", "max_iter", "random_state"} & fitted.get_params().keys()
    lda = LDA(**{name: getattr(fitted, name) for name in shared}, vocabulary=fitted.words_)
    assert not np.allclose(fitted.components_, lda.fit(own.X["text"]).components_)


def test_tags_tell_what_the_weights_are(fitted, own, tags):
    for result in fitted.components_, fitted.doc_topic_, fitted.transform(own.X):
        assert (result.min() < 0) == (tags.word_weights == "signed")
        is_mixture = np.allclose(result.sum(axis=1), 1, rtol=1e-12, atol=0)
        if result is fitted.components_:
            assert is_mixture == (tags.word_weights == "probabilities")
        else:
            assert is_mixture == (tags.word_weights != "signed")


def test_tags_tell_whether_there_is_a_likelihood(fitted, own, tags):
    assert hasattr(fitted, "perplexity") == tags.has_likelihood
    if tags.has_likelihood:
        assert tags.word_weights == "probabilities"
        assert 1 < fitted.perplexity(own.X) == pytest.approx(np.exp(-fitted.score(own.X)))


@pytest.mark.slow
def test_tags_tell_who_chooses_the_number_of_topics(template, own, tags):
    if tags.finds_n_topics:
        usual = where_known(type(template)(), encoder=getattr(template, "encoder", None))
        corpora = (plant(200, n_topics, n_words=100, alpha=0.05) for n_topics in (2, 8))
        few, many = (with_table(usual, corpus).fit(random_state=0) for corpus in corpora)
        assert len(few.components_) < len(many.components_)
    else:
        assert len(own.fit(n_components=12).components_) == 12


def test_tags_tell_which_columns_are_read(fitted, own, tags):
    assert tags.needs_links == ("links" in own.X)
    assert tags.reads_embeddings == ("embedding" in own.X)
    assert is_same(replace(own, X=own.X.assign(**columns(CORPUS))).fit(), fitted)
    moved = {name: own.X.assign(**{name: np.roll(own.X[name], 2)}) for name in own.X}
    for name, table in moved.items():
        assert not is_same(replace(own, X=table).fit(), fitted), name
    theta = fitted.transform(own.X)
    assert np.allclose(fitted.transform(moved["text"]), theta) != tags.reads_counts
    if tags.reads_embeddings:
        assert not np.allclose(fitted.transform(moved["embedding"]), theta)


def test_tags_tell_whether_labels_are_read(fitted, own, tags):
    other = replace(own, y=np.roll(classes(CORPUS), 2))
    assert is_same(other.fit(), fitted) != tags.needs_labels


def test_tags_tell_which_parameters_make_the_model(own, tags):
    unset = dict.fromkeys(tags.needs_one_of)
    plain = own.fit(**unset)
    for name in unset:
        assert not is_same(own.fit(**unset | {name: getattr(own.model, name)}), plain), name
    # With nothing that the tags ask for, a model that still equals LDA has left something out.
    if not (unset or tags.needs_labels or tags.needs_links or tags.column_parameters):
        assert isinstance(plain, LDA) or not is_same(plain, quick(LDA).fit(own.X))


def test_tags_tell_whether_there_is_a_progress_bar(own, tags, capsys):
    own.fit(verbose=1)
    assert ("%|" in capsys.readouterr().err) == (
        tags.has_progress_bar and "verbose" in vars(own.model)
    )


@pytest.mark.slow
def test_tags_tell_which_models_need_pytorch():
    printed = run_python("""
        import sys

        class Absent:
            def find_spec(self, name, *rest):
                if name == "torch":
                    raise ModuleNotFoundError(name=name)

        sys.meta_path.insert(0, Absent())
        from sktopic._utils.catalog import models

        for name, kind in models().items():
            try:
                kind().fit([[i % 3, i % 5, 1] * 4 for i in range(30)])
            except ImportError:
                print(name)
    """)
    assert printed.split() == [kind.__name__ for kind in CLASSES if get_tags(kind()).needs_torch]


def test_1_fit_transform_is_fit_then_transform(fitted, own, model):
    assert_array_equal(own.model.fit_transform(own.X, own.y), fitted.transform(own.X))
    assert_array_equal(clone(model).fit_transform(X), model.fit(X).transform(X))
    once = clone(model).fit_transform(iter(CORPUS.texts))
    assert_array_equal(once, model.fit(CORPUS.texts).transform(CORPUS.texts))


def assert_rows_are_independent(model, rows, among_many):
    """Check order and subsets on three topics. scikit-learn's checks use one, whose θ is 1."""
    theta = model.transform(rows(slice(None)))
    assert len(np.unique(theta, axis=0)) > 10
    assert_array_equal(model.transform(rows(slice(None))), theta)
    assert_array_equal(model.transform(rows(slice(None, None, -1))), theta[::-1])
    assert_array_equal(np.vstack([model.transform(rows([i])) for i in range(60)]), theta)
    assert_array_equal(model.transform(among_many)[-60:], theta)


def test_2_a_row_of_a_table_depends_only_on_itself(own):
    model = own.model.fit(own.X[:40], None if own.y is None else own.y[:40])  # 20 rows are new
    many = pd.concat([own.X] * 40).assign(id=np.arange(60 - 2400, 60))
    assert_rows_are_independent(model, own.X.iloc.__getitem__, many)


def test_2_a_row_of_a_matrix_depends_only_on_itself(fitted_on_counts):
    assert_rows_are_independent(fitted_on_counts, X.__getitem__, sparse.vstack([X] * 40))


def scrambled(matrix):
    """Return the same counts, with each token and a zero as entries, in random order."""
    rng = np.random.default_rng(0)
    rows = [rng.permutation(np.repeat(np.arange(len(row)), row)) for row in matrix.toarray()]
    indices = np.concatenate([[0, *row] for row in rows])
    data = np.concatenate([[0] + [1] * len(row) for row in rows])
    indptr = np.cumsum([0] + [len(row) + 1 for row in rows])
    return sparse.csr_array((data, indices, indptr), matrix.shape)


def test_2_the_order_of_sparse_indices_does_not_matter(fitted_on_counts, counted):
    for method in methods(fitted_on_counts, "transform", "score"):
        assert_array_equal(method(scrambled(X)), method(X))
    assert is_same(replace(counted, X=scrambled(X)).fit(), fitted_on_counts)


@pytest.mark.slow
def test_3_one_seed_gives_one_model_at_any_n_jobs(template, fitted, tags):
    corpus = plant(3000 if hasattr(fitted, "sampler_") else 700, n_words=300, length=50)
    large = with_table(template, corpus)
    large.X["text"] = corpus.tokens  # of strings, the commonest words would be dropped
    first, *others = (large.fit(n_jobs=n) for n in (1, 2, 4))
    for other in others:
        assert is_same(other, first)
        assert_array_equal(other.transform(large.X), first.transform(large.X))
    # A model without a likelihood, such as a factorisation, may have one answer up to rounding.
    same = np.allclose if tags.has_likelihood else np.array_equal
    assert not same(large.fit(random_state=1).components_, first.components_)


@pytest.mark.parametrize("seed", [None, 0, np.random.RandomState(0), np.random.default_rng(0)])
def test_3_global_generators_are_untouched(own, seed):
    def state():
        return pickle.dumps((np.random.get_state(), random.getstate()))  # noqa: NPY002

    before = state()
    model = own.fit(random_state=seed)
    for method in methods(model, "transform", "score"):
        assert_array_equal(method(own.X), method(own.X))
    assert state() == before


def assert_empty_and_unknown_documents_get_the_prior(model):
    tags, prior = get_tags(model), getattr(model, "doc_topic_prior_", np.ones(3))
    prior = np.exp(model.prior_mean_) if hasattr(model, "prior_mean_") else prior
    prior = 0 * prior if tags.word_weights == "signed" else prior / prior.sum()
    unknown = "zzz" if tags.reads_counts else " "  # an encoder reads any words
    theta = model.transform([CORPUS.texts[0], "", unknown, "N/A"])
    assert_allclose(theta[1:], [prior] * 3)
    assert not np.allclose(theta[0], prior)
    return prior


def test_4_empty_and_unknown_documents_get_the_prior(model):
    prior = assert_empty_and_unknown_documents_get_the_prior(model.fit(["", *CORPUS.texts]))
    assert_allclose(model.doc_topic_[0], prior)
    assert len(model.doc_topic_) == 61


def test_4_an_empty_text_keeps_its_row_with_its_links_and_labels(own):
    own.X.loc[[0, 59], "text"] = ""
    model = own.fit()
    assert len(model.doc_topic_) == len(model.transform(own.X)) == 60
    assert_empty_and_unknown_documents_get_the_prior(model)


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
def test_5_bad_counts_are_refused_by_name(fitted_on_counts, form, value, message):
    bad = X.toarray().astype(float)
    bad[3, 4] = value
    for method in methods(fitted_on_counts, "fit", "transform", "score"):
        with pytest.raises(ValueError, match=message):
            method(form(bad))


@pytest.mark.parametrize("empty", [np.zeros((3, 4)), ["", " ", "42"], [[], []]])
def test_5_no_tokens_at_all(model, empty):
    with pytest.raises(ValueError, match="no tokens"):
        model.fit(empty)


def test_5_weights_are_taken_as_they_are_or_as_counts_in_proportion(model, tags):
    if tags.reads_weights:
        with warnings.catch_warnings(action="error", category=DataConversionWarning):
            theta = model.fit(TFIDF).transform(0.4 * TFIDF)  # which would round to nothing
        assert not np.isclose(theta, model.transform(0 * X)).all(axis=1).any()
        return
    counts = X[np.flatnonzero((X == 1).sum(axis=1))]  # a word that occurs once gives the scale
    with pytest.warns(DataConversionWarning, match="TF-IDF"):
        weighted = clone(model).fit(normalize(counts))
    assert_array_equal(weighted.components_, model.fit(counts).components_)
    assert_array_equal(model.transform(normalize(counts, "l1")), model.transform(counts))


def test_5_a_row_of_weights_depends_only_on_itself(fitted_on_counts):
    transform = fitted_on_counts.transform
    theta = transform(sparse.vstack([TFIDF[:9], X[:9]]))
    assert_array_equal(theta[9:], transform(X[:9]))
    assert_array_equal(theta[:9], np.vstack([transform(TFIDF[[i]]) for i in range(9)]))
    assert all(np.isfinite(score(TFIDF)) for score in methods(fitted_on_counts, "score"))


def assert_ctrl_c_stops_a_fit_and_nothing_is_lost(fitted, X, y, **params):
    before, threads, pressed = copy.deepcopy(fitted), threading.active_count(), []
    where_known(fitted, **params)

    def press():
        pressed.append(time.monotonic())
        _thread.interrupt_main()

    def fit_for_ever():
        while True:  # a fit that cannot be made longer is repeated, and gives the same model
            fitted.fit(X, y)

    timer = threading.Timer(0.5, press)
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        fit_for_ever()
    assert time.monotonic() - pressed[0] < 1
    timer.join()
    assert threading.active_count() <= threads
    assert is_same(fitted, before)


@pytest.mark.slow
@pytest.mark.parametrize("n_jobs", [1, 2])
@pytest.mark.parametrize("template", [m for m in MODELS if hasattr(m, "max_iter")], ids=repr)
def test_6_ctrl_c_stops_a_long_pass(model, n_jobs):
    # One sweep of this takes a sampler many seconds, so only a check in its kernel can stop it.
    n_topics = 20_000 if hasattr(model.fit(X), "sampler_") else 10
    heavy = np.random.default_rng(0).integers(20_000, size=(20, 20))
    params = {"n_components": n_topics, "max_iter": 10**8, "n_jobs": n_jobs, "tol": 0}
    assert_ctrl_c_stops_a_fit_and_nothing_is_lost(model, heavy, None, **params)
    assert model.transform(X).shape == (60, 3)


def test_6_ctrl_c_stops_a_fit_on_its_own_input(fitted, own):
    theta = fitted.transform(own.X)
    assert_ctrl_c_stops_a_fit_and_nothing_is_lost(fitted, own.X, own.y, max_iter=10**8, tol=0)
    assert_array_equal(fitted.set_params(**own.model.get_params(False)).transform(own.X), theta)


def test_6_a_fit_that_diverges_raises(own, monkeypatch):
    fit = type(own.model)._fit

    def diverge(self, documents):
        fit(self, documents)
        self.components_[0, 0] = np.nan

    monkeypatch.setattr(type(own.model), "_fit", diverge)
    with pytest.raises(FloatingPointError, match="diverged"):
        own.model.fit(own.X, own.y)
    assert not hasattr(own.model, "components_")


@pytest.mark.slow
def test_7_sparse_input_is_never_made_dense(model):
    where_known(model, max_iter=1).fit(X)  # imports are not counted
    n = 40_000 if hasattr(model, "sampler_") else 4000
    wide = sparse.eye_array(n, format="csr") * 2
    tracemalloc.start()
    try:
        assert model.fit(wide).transform(wide).shape == (n, 3)
        assert all(np.isfinite(score(wide)) for score in methods(model, "score"))
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak < 4 * n * n


@pytest.mark.parametrize("scale", [1, 1.2])
@pytest.mark.parametrize("form", ["csr", "coo"])
def test_7_sparse_input_is_never_changed(counted, scale, form):
    matrix = (scrambled(X) * scale).asformat(form)
    arrays = [matrix.data, *(matrix.coords if form == "coo" else (matrix.indices, matrix.indptr))]
    before = copy.deepcopy(arrays)
    for method in methods(replace(counted, X=matrix).fit(), "transform", "score"):
        method(matrix)
    assert matrix.nnz == len(before[0])
    for array, original in zip(arrays, before, strict=True):
        assert_array_equal(array, original)
        assert array.flags.writeable


@pytest.mark.parametrize("duplicate", [copy.deepcopy, lambda m: pickle.loads(pickle.dumps(m))])
def test_8_copies_behave_alike(own, duplicate):
    model = own.fit()
    assert_array_equal(duplicate(model).transform(own.X), model.transform(own.X))
    assert is_same(clone(model).fit(own.X, own.y), model)


def test_8_numpy_scalars_are_valid_parameters(fitted, own):
    scalars = {
        name: np.array(value, dtype=np.min_scalar_type(value) if type(value) is int else None)[()]
        for name, value in where_known(own.model, n_jobs=2).get_params(deep=False).items()
        if isinstance(value, int | float | str)
    }
    assert is_same(own.fit(**scalars), fitted)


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


def test_9_a_call_that_overlaps_a_fit_raises(fitted, own, monkeypatch):
    names = [name for name in ("fit", "partial_fit", "fit_transform") if hasattr(fitted, name)]
    fits = [partial(method, own.X, own.y) for method in methods(fitted, *names)]
    reads = [partial(method, own.X) for method in methods(fitted, "transform", "score")]
    reads += [fitted.top_words, partial(pickle.dumps, fitted)]
    for name, fit in zip(names, fits, strict=True):
        alone = copy.deepcopy(fitted)
        getattr(alone, name)(own.X, own.y)
        outcomes = during(fitted, monkeypatch, "_keep_empty_rows", fit, fits + reads)
        assert [str(error)[:25] for error in outcomes] == ["Another thread is fitting"] * len(
            fits + reads
        )
        assert_array_equal(fitted.components_, alone.components_)
    free = [*reads, own.fit]
    outcomes = during(fitted, monkeypatch, "_infer", reads[0], fits + free)
    assert list(map(type, outcomes)) == [RuntimeError] * len(fits) + [type(None)] * len(free)


def test_the_default_space_can_be_searched(own):
    search = BayesSearchCV(own.model, n_iter=2, cv=WholeCorpus(), scoring="topic_diversity")
    search.set_params(refit=False, error_score="raise", random_state=0).fit(own.X, CORPUS.labels)
    assert search.best_params_.keys() == default_space(own.model).keys()
    if type(own.model)().get_params().get("n_components") is None:  # its labels or seeds decide
        assert "n_components" not in search.best_params_


@pytest.mark.parametrize("name", get_scorer_names())
def test_every_scorer_gives_a_number_or_its_reason(fitted, own, tags, name):
    vectors = dict(zip(CORPUS.words, CORPUS.phi.T + 1, strict=True))
    options = {"embeddings": vectors} if "embedding" in name or "wess" in name else {}
    score = partial(make_topic_scorer(name, **options), fitted, own.X, CORPUS.labels)
    if "perplexity" in name and not tags.has_likelihood:
        with pytest.raises(ValueError, match="no perplexity"):
            score()
    elif tags.word_weights == "signed" and re.match(
        "kl_|log_odds|exclusivity|wess|nmi|purity", name
    ):
        with pytest.raises(ValueError, match="needs probabilities"):
            score()
    elif name == "kl_diversity" and not fitted.components_.all():
        with pytest.raises(ValueError, match="probability zero"):
            score()
    else:
        assert np.isfinite(score())


@pytest.mark.parametrize("kind", [*CLASSES, BayesSearchCV, ParetoSearchCV, EntityMarker])
def test_every_parameter_is_documented(kind):
    section = kind.__doc__.split("Parameters\n")[1].split("\n\n")[0]
    assert re.findall(r"^(\w+) : ", section, re.M) == list(inspect.signature(kind).parameters)


def test_set_output_keeps_the_index_of_a_table(fitted, own):
    table = own.X.set_axis(range(100, 160))
    theta = own.model.set_output(transform="pandas").fit_transform(table, own.y)
    assert theta.index.equals(table.index)
    assert list(theta.columns) == list(own.model.get_feature_names_out())
    assert_array_equal(theta, fitted.transform(own.X))
    assert all(np.isfinite(score(table)) for score in methods(own.model, "score"))


def test_topic_names_last_until_the_next_fit(fitted, own):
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
    theta = fitted.set_output(transform="pandas").transform(own.X)
    assert list(theta.columns) == ["a", numbered[1], "c"]
    assert fitted.fit(own.X, own.y).get_feature_names_out().tolist() == numbered
