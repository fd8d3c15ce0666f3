"""How LDA's chain starts, and when it stops."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from numpy.testing import assert_array_equal
from planted import match, plant
from scipy import sparse
from sklearn.metrics import adjusted_rand_score
from threadpoolctl import threadpool_limits

from sktopic import LDA
from sktopic._data import clusters as _start
from sktopic._data.counts import Counts
from sktopic.gibbs._sampler.training import averaged_sweeps, settled_sweep

PURE = plant(n_documents=600, n_topics=6, n_words=300, length=15, alpha=0.005, beta=0.05)
X = plant().counts


def clusters(counts, n_topics):
    return _start.cluster_documents(Counts.check(counts), n_topics, seed=0)


@pytest.mark.parametrize("limit", [{}, {"MOST_DOCUMENTS": 200}, {"MOST_TOKENS": 3000}])
def test_planted_clusters_are_found_also_from_a_sample(monkeypatch, limit):
    for name, value in limit.items():
        monkeypatch.setattr(_start, name, value)
    assert adjusted_rand_score(PURE.labels, clusters(PURE.counts, 6)) > 0.9


def test_clusters_depend_on_neither_threads_nor_the_form_of_the_matrix():
    counts = PURE.counts
    repeats = counts.data.astype(int)
    indptr = np.append(0, np.cumsum(counts.sum(axis=1)))
    columns = np.repeat(counts.indices, repeats)
    columns = np.concatenate([row[::-1] for row in np.split(columns, indptr[1:-1])])
    token_by_token = sparse.csr_array((np.ones(len(columns)), columns, indptr), counts.shape)
    with threadpool_limits(4):
        found = clusters(token_by_token, 40)
    with threadpool_limits(1):
        assert_array_equal(found, clusters(counts, 40))
    assert len(set(found)) == 40


@settings(max_examples=30)
@given(arrays(int, st.tuples(st.integers(9, 20), st.integers(1, 6)), elements=st.integers(0, 3)))
def test_any_corpus_gets_a_cluster_for_each_topic_or_none(counts):
    found = clusters(counts, 2)
    assert found is None or (len(found) == len(counts) and set(found) == {0, 1})


def test_the_spectral_start_finds_more_of_many_uneven_topics():
    corpus = plant(1500, 25, 600, length=6, alpha=0.1 / np.arange(1, 26) ** 0.5, beta=0.01)

    def error(init):
        fits = (LDA(25, init=init, max_iter=100, random_state=seed) for seed in range(3))
        return np.mean([match(lda.fit(corpus.counts).components_, corpus.phi)[1] for lda in fits])

    assert error("spectral") < 0.8 * error("random")


def test_a_giant_document_does_not_spoil_the_sample():
    counts = Counts.check(sparse.vstack([PURE.counts, PURE.counts[:1] * 300_000]))
    assert all(_start.cluster_documents(counts, 6, seed) is not None for seed in range(3))


def test_a_spectral_start_that_cannot_be_had_warns():
    with pytest.warns(UserWarning, match="cannot be put into 20 clusters"):
        LDA(20, init="spectral", max_iter=1).fit(X[:80])


GIVEN = {"doc_topic_prior": 0.1, "topic_word_prior": 0.01}


@pytest.mark.parametrize(
    ("options", "start"),
    [
        ({"max_iter": 2}, "spectral"),
        (GIVEN, "spectral"),
        (GIVEN | {"max_iter": 2}, "random"),
        ({"max_iter": 2, "doc_topic_prior": [1, 0.1, 0.1]}, "random"),
    ],
)
def test_which_start_is_automatic(options, start):
    fits = {
        init: LDA(3, init=init, random_state=0, **options).fit(X).components_
        for init in ("auto", "spectral", "random")
    }
    assert not np.array_equal(fits["spectral"], fits["random"])
    assert_array_equal(fits["auto"], fits[start])


def test_a_chain_has_settled_once_its_likelihood_is_level():
    sweeps = range(10, 1001, 10)
    assert settled_sweep({sweep: sweep / 10_000 for sweep in sweeps}) is None
    assert settled_sweep({sweep: -sweep / 10_000 for sweep in sweeps}) is None
    assert settled_sweep({sweep: min(sweep, 400) / 100 for sweep in sweeps}) == 590
    assert settled_sweep(dict.fromkeys(sweeps[:19], 0.0)) is None


def test_from_a_random_start_an_open_end_averages_a_settled_chain_and_equals_a_fit_of_that_length(
    capsys,
):
    model = LDA(6, init="random", verbose=True, random_state=0).fit(PURE.counts)
    assert 290 <= model.n_iter_ < 1000
    assert f"{model.n_iter_}/{model.n_iter_}" in capsys.readouterr().err
    trace = dict(zip(model.log_likelihood_iter_, model.log_likelihood_, strict=True))
    assert settled_sweep(trace) < min(averaged_sweeps(range(model.n_iter_)))
    same = LDA(6, init="random", max_iter=model.n_iter_, random_state=0).fit(PURE.counts)
    assert_array_equal(model.components_, same.components_)

    same.set_params(max_iter="auto", warm_start=True).fit(PURE.counts)
    assert 200 < same.n_iter_ - model.n_iter_ <= 1000
    assert LDA(3, max_iter=1010).fit(X).n_iter_ == 1010
