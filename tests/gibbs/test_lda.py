import pickle
import sys
import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from planted import match, plant
from processes import run_python
from scipy import sparse

from sktopic import LDA
from sktopic._data.counts import Counts
from sktopic.gibbs._kernels import available_builds
from sktopic.gibbs._sampler import plan as _plan
from sktopic.gibbs._sampler.training import averaged_sweeps
from sktopic.preprocessing import TextVectorizer

SAMPLERS = pytest.mark.parametrize("sampler", ["dense", "sparse"])
SMALL = plant()
LARGE = plant(
    n_documents=2500, n_topics=5, n_words=400, length=60, alpha=[0.05, 0.1, 0.2, 0.3, 0.5]
)


def layout(X, n_topics, sampler="auto"):
    counts = Counts.check(X)
    return _plan.plan(counts, counts.word_totals(), n_topics, sampler)


@SAMPLERS
def test_planted_topics_and_priors_are_recovered(sampler):
    assert not layout(LARGE.counts, 5).exact
    model = LDA(5, sampler=sampler, max_iter=400, random_state=0).fit(LARGE.counts)
    order, distances = match(model.components_, LARGE.phi)
    assert distances.max() < 0.06
    assert_allclose(model.doc_topic_prior_[order], [0.05, 0.1, 0.2, 0.3, 0.5], rtol=0.15)
    assert model.topic_word_prior_ == pytest.approx(0.1, rel=0.25)
    for theta in model.doc_topic_, model.transform(LARGE.counts):
        assert np.abs(theta[:, order] - LARGE.theta).mean() < 0.03
    assert model.log_likelihood_[-1] > model.log_likelihood_[0]


def test_averaging_predicts_better_than_the_last_sample():
    corpus = plant(n_documents=400, n_topics=5, n_words=300, length=20)
    train, test = corpus.counts[:200], corpus.counts[200:]
    model = LDA(5, topic_word_prior=0.1, max_iter=300, random_state=0).fit(train)
    averaged = model.score(test)
    last = np.full((5, 300), 0.1)
    np.add.at(last, (model._state.topics, np.repeat(np.arange(300), train.sum(axis=0))), 1)
    model.components_ = last / last.sum(axis=1, keepdims=True)
    assert averaged > model.score(test)


def test_small_corpora_are_sampled_exactly_and_large_k_sparsely():
    assert layout(SMALL.counts, 3) == _plan.SamplingPlan(sparse=False, n_blocks=1, exact=True)
    assert layout(LARGE.counts, 5) == _plan.SamplingPlan(sparse=False, n_blocks=4, exact=False)
    assert layout(LARGE.counts, 5000) == _plan.SamplingPlan(sparse=True, n_blocks=2, exact=False)
    assert LDA(200, max_iter=1).fit(LARGE.counts).sampler_ == "sparse"
    assert LDA(200, max_iter=1).fit(SMALL.counts).sampler_ == "dense"
    assert LDA(200, max_iter=1, sampler="sparse").fit(SMALL.counts).sampler_ == "sparse"


@pytest.mark.parametrize("alpha", [np.float32(0.25), [0.1, 0.2, 0.3], np.array([1, 2, 3])])
def test_given_priors_are_never_re_estimated(alpha):
    model = LDA(3, doc_topic_prior=alpha, topic_word_prior=0.5, max_iter=100).fit(SMALL.counts)
    assert_array_equal(model.doc_topic_prior_, np.broadcast_to(alpha, 3))
    assert model.doc_topic_prior_ is not alpha
    assert model.topic_word_prior_ == 0.5


@pytest.mark.parametrize(
    "alpha", [[0.1, 0.2], [0.1, 0, 0.1], [0.1, np.nan, 0.1], [[0.1] * 3], list("abc"), 0, "learn"]
)
def test_bad_priors(alpha):
    with pytest.raises(ValueError, match="doc_topic_prior"):
        LDA(3, doc_topic_prior=alpha).fit(SMALL.counts)


EFFECTS = {
    "n_components": 4,
    "doc_topic_prior": 2.0,
    "topic_word_prior": 2.0,
    "max_iter": 31,
    "init": "random",
    "n_init": 2,
    "max_doc_update_iter": 3,
    "sampler": "sparse",
    "vectorizer": TextVectorizer(max_features=5),
    "vocabulary": SMALL.words[:20],
    "warm_start": True,
    "random_state": 1,
}
LEAVE_A_FIT_ALONE = {"n_jobs", "verbose", "checkpoint", "checkpoint_interval"}
FOR_PARTIAL_FIT = {"half_life", "grow_vocabulary"}  # see test_streaming.py


@pytest.mark.parametrize(
    "name", sorted(LDA().get_params().keys() - LEAVE_A_FIT_ALONE - FOR_PARTIAL_FIT)
)
def test_each_parameter_has_an_effect(name):
    model = LDA(3, max_iter=30, random_state=0)
    before = model.fit_transform(SMALL.texts)
    after = model.set_params(**{name: EFFECTS[name]}).fit_transform(SMALL.texts)
    assert not np.array_equal(before, after)


def test_verbose_shows_a_bar_with_time_left(capsys):
    LDA(3, max_iter=20).fit_transform(SMALL.counts)
    assert capsys.readouterr() == ("", "")
    LDA(3, max_iter=20, verbose=True).fit_transform(SMALL.counts)
    printed = capsys.readouterr().err
    for part in "20/20", "<00:00", "log-likelihood", "60/60":
        assert part in printed


@SAMPLERS
@pytest.mark.parametrize("X", [SMALL.counts, LARGE.counts], ids=["exact", "grid"])
def test_warm_start_continues_the_same_chain(sampler, X):
    whole = LDA(12, max_iter=60, sampler=sampler, random_state=0).fit(X)
    parts = LDA(12, max_iter=30, sampler=sampler, random_state=0).fit(X)
    parts = pickle.loads(pickle.dumps(parts)).set_params(warm_start=True).fit(X.toarray())
    assert parts.n_iter_ == 60
    for name in "components_", "doc_topic_", "doc_topic_prior_", "log_likelihood_":
        assert_array_equal(getattr(parts, name), getattr(whole, name))


def test_a_short_warm_start_still_averages():
    assert averaged_sweeps(range(1000, 1010)) == [1010, 1007, 1004, 1001]
    assert averaged_sweeps(range(1000)) == list(range(1000, 700, -15))


def test_warm_start_survives_a_change_of_sampler():
    model = LDA(5, max_iter=100, warm_start=True, random_state=0).fit(LARGE.counts)
    before = model.components_
    model.set_params(sampler="sparse", max_iter=1).fit(LARGE.counts)
    assert np.abs(model.components_ - before).sum(axis=1).max() < 0.1


def test_warm_start_refuses_another_corpus_or_size_and_keeps_the_model():
    model = LDA(3, max_iter=10, warm_start=True).fit(SMALL.texts)
    before = model.transform(SMALL.texts)
    for other in SMALL.texts[::-1], SMALL.texts[:9], ["other words"]:
        with pytest.raises(ValueError, match="not the corpus"):
            model.fit(other)
    with pytest.raises(ValueError, match="n_components was 3"):
        model.set_params(n_components=4).fit(SMALL.texts)
    assert_array_equal(model.transform(SMALL.texts), before)


@SAMPLERS
@pytest.mark.parametrize(
    ("X", "n_topics"),
    [
        (SMALL.counts, 1),
        ([[1]], 1),
        ([[1]], 10_000),
        ([[2, 0, 1]], 65_535),
        ([[70_000]], 3),
        ([[0, 0], [40_000, 40_000], [0, 0]], 9),
        (np.ones((40_000, 1)), 3),
    ],
)
def test_extreme_shapes(build, sampler, X, n_topics):
    model = LDA(n_topics, max_iter=21, sampler=sampler, n_jobs=2, random_state=0).fit(X)
    for result in model.components_, model.doc_topic_, model.transform(X):
        assert result.min() > 0
        assert_allclose(result.sum(axis=1), 1)


def test_builds_give_the_same_model(monkeypatch):
    results = []
    for name in available_builds():
        monkeypatch.setenv("SKTOPIC_SIMD", name)
        results.append(LDA(20, max_iter=30, random_state=0).fit_transform(LARGE.counts))
    assert_array_equal(results[0], results[-1])
    monkeypatch.setenv("SKTOPIC_SIMD", "mmx")
    with pytest.raises(ValueError, match="SKTOPIC_SIMD"):
        LDA().fit(SMALL.counts)


@pytest.mark.parametrize(
    ("X", "n_topics", "error", "message"),
    [
        ([[1]], 65_536, ValueError, "n_components"),
        ([[2**30, 2**30]], 2, ValueError, "Document 0 .* too large"),
        ([[2**30], [2**30]], 2, ValueError, "column 0 .* too large"),
        (sparse.eye_array(1000) * 2**30 * 1.5, 2, ValueError, "limit is 1,099,511,627,776"),
        (sparse.coo_array(([1], ([0], [0])), (2**40, 3)), 2, ValueError, "limit"),
        (sparse.coo_array(([1], ([0], [0])), (3, 2**40)), 2, ValueError, "limit"),
        (sparse.eye_array(1000) * 2**30, 2, MemoryError, "GiB"),
        (sparse.eye_array(2, 1_000_000), 60_000, MemoryError, "fewer topics"),
    ],
)
def test_what_cannot_be_fitted_is_refused_before_it_is_allocated(X, n_topics, error, message):
    tracemalloc.start()
    try:
        with pytest.raises(error, match=message):
            LDA(n_topics).fit(X)
        assert tracemalloc.get_traced_memory()[1] < 100e6
    finally:
        tracemalloc.stop()


@pytest.mark.skipif(sys.platform != "linux", reason="address-space limits are Linux's")
@pytest.mark.slow
def test_a_limit_on_the_process_is_respected():
    printed = run_python("""
        import resource, psutil, sktopic
        limit = psutil.Process().memory_info().vms + 2**29
        resource.setrlimit(resource.RLIMIT_AS, (limit, limit))
        try:
            sktopic.LDA().fit([[10**8]])
        except MemoryError as error:
            print(error)
    """)
    assert "needs about 1.3 GiB" in printed


@SAMPLERS
@pytest.mark.slow
def test_memory_is_within_16_bytes_a_token(sampler):
    X = sparse.csr_array(np.ones((2000, 2000), dtype=np.int64))[:, ::-1]  # the worst case
    LDA(2, max_iter=1).fit(X[:20])  # so that libraries which it imports are not counted
    tracemalloc.start()
    try:
        LDA(8, max_iter=10, sampler=sampler).fit(X)
        assert tracemalloc.get_traced_memory()[1] < 16 * X.sum()
    finally:
        tracemalloc.stop()
