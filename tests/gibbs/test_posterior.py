"""The samplers against exact enumeration, and against the formulas in plain NumPy."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from numpy.testing import assert_allclose, assert_array_equal
from planted import plant
from scipy import stats
from scipy.special import gammaln, softmax

from sktopic import LDA
from sktopic._data.counts import Counts
from sktopic._utils.threads import Team
from sktopic.gibbs._kernels import available_builds
from sktopic.gibbs._sampler import tables as _tables
from sktopic.gibbs._sampler.chain import Chain, ChainState, Expected
from sktopic.gibbs._sampler.grid import Grid, SamplingPlan
from sktopic.gibbs._sampler.tables import PackedCounts

SAMPLERS = pytest.mark.parametrize("sampler", ["dense", "sparse"])


def make_chain(X, n_topics, sampler, n_blocks=1, exact=True, n_threads=1, seed=0):
    counts = Counts.check(np.asarray(X))
    layout = SamplingPlan(sampler == "sparse", n_blocks, exact)
    grid = Grid(counts, counts.word_totals(), layout)
    team = Team(n_threads)
    return Chain(grid, ChainState.random(grid, n_topics, seed), layout.sparse, team)


def tables(grid, topics, n_topics):
    doc_counts = np.zeros((len(grid.doc_sizes), n_topics))
    word_counts = np.zeros((len(grid.word_sizes), n_topics))
    np.add.at(doc_counts, (grid.docs, topics), 1)
    np.add.at(word_counts, (grid.words, topics), 1)
    return doc_counts, word_counts


def log_polya(counts, prior):
    """Return the log-probability of sequences with these counts, one a row."""
    prior = np.broadcast_to(prior, counts.shape[1])
    return np.sum(gammaln(counts + prior) - gammaln(prior)) - np.sum(
        gammaln(counts.sum(axis=1) + prior.sum()) - gammaln(prior.sum())
    )


def enumerate_posterior(grid, alpha, beta):
    states = list(product(range(len(alpha)), repeat=len(grid.topics)))
    counts = [tables(grid, list(state), len(alpha)) for state in states]
    return softmax([log_polya(d, alpha) + log_polya(w.T, beta) for d, w in counts]), counts


CASES = {
    "three topics": ([[2, 1, 0], [0, 1, 1]], [0.3, 0.8, 1.5], 0.4),
    "across vector groups": ([[1, 1], [1, 0]], np.linspace(0.2, 1.2, 10), 0.3),
    "five groups": ([[2, 0, 0, 0, 0, 0]], np.linspace(0.02, 0.06, 35), 0.2),
}


@SAMPLERS
@pytest.mark.parametrize("case", CASES)
@pytest.mark.slow
def test_frequencies_match_the_enumerated_posterior(build, sampler, case):
    X, alpha, beta = CASES[case]
    alpha, n_draws = np.array(alpha), 20_000
    chain = make_chain(X, len(alpha), sampler)
    posterior, _ = enumerate_posterior(chain.grid, alpha, beta)
    draws = np.empty((n_draws, len(chain.grid.topics)), dtype=int)
    for draw in draws:
        chain.advance(15, alpha, beta)  # far enough apart to be independent
        draw[:] = chain.grid.topics
    states = np.ravel_multi_index(draws.T, [len(alpha)] * draws.shape[1])
    observed = np.bincount(states, minlength=len(posterior))
    assert stats.chisquare(observed, posterior * n_draws).pvalue > 1e-3
    # The test has power: it tells this posterior from a near one.
    near, _ = enumerate_posterior(chain.grid, alpha, beta / 2)
    assert stats.chisquare(observed, near * n_draws).pvalue < 1e-3


@SAMPLERS
@pytest.mark.parametrize(
    ("X", "alpha", "beta"),
    [*CASES.values(), ([[1, 0], [1, 0], [0, 1], [0, 1]], [1e-10, 3e-10], 0.5)],
)
@pytest.mark.slow
def test_averaged_conditionals_match_the_enumerated_means(build, sampler, X, alpha, beta):
    alpha, n_sweeps = np.array(alpha), 200_000
    chain = make_chain(X, len(alpha), sampler)
    posterior, counts = enumerate_posterior(chain.grid, alpha, beta)
    sums = Expected(*(np.zeros_like(table) for table in counts[0]))
    chain.advance(n_sweeps, alpha, beta, sums)
    for found, table in zip(sums, zip(*counts, strict=True), strict=True):
        assert_allclose(found / n_sweeps, np.tensordot(posterior, table, 1), atol=0.012)


def test_full_lists_match_the_enumerated_means(build, monkeypatch):
    monkeypatch.setattr(_tables, "FULL_LIST_SHARE", -10)  # for every word that has the room
    X, alpha, beta = CASES["three topics"]
    assert make_chain(X, 3, "sparse").word_table.lengths.tolist() == [-3] * 3
    test_averaged_conditionals_match_the_enumerated_means(build, "sparse", X, alpha, beta)


def test_transform_matches_the_enumerated_mean(build):
    rng = np.random.default_rng(0)
    alpha, phi, tokens = rng.uniform(0.2, 1, 10), rng.dirichlet([0.5] * 3, 10), [0, 0, 1, 2]
    states = np.array(list(product(range(10), repeat=4)))
    counts = np.eye(10)[states].sum(axis=1)
    posterior = softmax(
        np.log(phi[states, tokens]).sum(axis=1) + gammaln(counts + alpha).sum(axis=1)
    )
    model = LDA(10, doc_topic_prior=alpha, max_iter=1, max_doc_update_iter=200_000, random_state=0)
    model.fit([[2, 1, 1]]).components_ = phi
    expected = (posterior @ counts + alpha) / (4 + alpha.sum())
    assert_allclose(model.transform([[2, 1, 1]])[0], expected, atol=1e-3)


@pytest.mark.parametrize(
    ("sampler", "share", "beta"),  # the last has most draws fall outside the word's list
    [("dense", 0, 0.5), ("sparse", 0, 0.5), ("sparse", 1, 0.5), ("sparse", 1, 100.0)],
)
@pytest.mark.parametrize("n_blocks", [1, 3])
@pytest.mark.slow
def test_batched_draws_follow_the_conditional(build, monkeypatch, sampler, share, beta, n_blocks):
    """On the path for large corpora, compare one sweep's draws with the formula."""
    monkeypatch.setattr(_tables, "FULL_LIST_SHARE", share)
    n_topics = 43
    alpha = np.linspace(0.05, 0.5, n_topics)
    X = plant(n_documents=30_000, n_topics=5, n_words=30, beta=2, length=0).counts.toarray()
    chain = make_chain(X, n_topics, sampler, n_blocks, exact=False)
    chain.advance(60, alpha, beta)
    grid, before = chain.grid, chain.grid.topics.copy()
    doc_counts, word_counts = tables(grid, before, n_topics)
    chain.advance(1, alpha, beta)

    # The first token of each document sees the document's old counts. The words' large
    # counts move little within one sweep.
    cell = np.searchsorted(grid.cell_starts, np.arange(len(before)), side="right") - 1
    order = np.argsort((cell % n_blocks - cell // n_blocks) % n_blocks, kind="stable")
    first = order[np.unique(grid.docs[order], return_index=True)[1]]
    own = np.eye(n_topics)[before[first]]
    p = (doc_counts[grid.docs[first]] - own + alpha) * (word_counts[grid.words[first]] - own + beta)
    p /= word_counts.sum(axis=0) - own + 30 * beta
    p /= p.sum(axis=1, keepdims=True)
    drawn = grid.topics[first]
    below = np.where(np.arange(n_topics) < drawn[:, None], p, 0).sum(axis=1)
    ranks = below + np.random.default_rng(0).random(len(p)) * p[np.arange(len(p)), drawn]
    assert stats.kstest(ranks, "uniform").pvalue > 1e-3
    partner = doc_counts[grid.docs[first]] - own > 0
    joined = partner[np.arange(len(p)), drawn].mean()
    assert joined == pytest.approx((p * partner).sum(axis=1).mean(), abs=0.008)


def spread(table, n_topics):
    if isinstance(table, PackedCounts):
        for start, stop, length in zip(table.starts, table.starts[1:], table.lengths, strict=False):
            used, spare = np.split(table.entries[start:stop], [abs(length)])
            assert length == -n_topics or len(set(used % 2**16)) == length
            assert np.all(spare == (0 if length < 0 else n_topics))
    return table.to_array()


@pytest.mark.parametrize("n_tokens", [2**16 - 1, 2**16])
def test_a_count_at_the_edge_of_16_bits(build, n_tokens):
    chain = make_chain([[n_tokens, 3]], 200, "sparse", exact=False)
    chain.grid.topics[:] = 199
    chain.recount()
    chain.advance(2, np.full(200, 1e-9), 1e-9)
    assert chain.word_table.to_array()[:, 199].tolist() == [n_tokens, 3]


@pytest.mark.parametrize("n_tokens", [2**16 - 1, 2**16])
def test_a_document_at_the_edge_of_16_bits(build, n_tokens):
    chain = make_chain([[n_tokens - 5, 5], [1, 2]], 20, "dense", exact=False)
    chain.grid.topics[:] = 19
    chain.recount()
    chain.advance(2, np.full(20, 1e-9), 1e-9)
    assert chain.doc_counts[:, 19].tolist() == [n_tokens, 3]
    assert sorted(chain.take_stock()[0].counts) == [3, n_tokens]


def test_the_width_of_the_counts_does_not_change_the_chain(build):
    narrow, wide = (make_chain(plant().counts.toarray(), 20, "dense", 2, False) for _ in range(2))
    wide.doc_table.widen()
    assert narrow.doc_table.counts.nbytes * 2 == wide.doc_table.counts.nbytes
    for chain in narrow, wide:
        chain.advance(5, np.full(20, 0.1), 0.01)
    assert_array_equal(narrow.grid.topics, wide.grid.topics)


@given(
    X=arrays(
        np.int64, array_shapes(min_dims=2, max_dims=2, max_side=12), elements=st.integers(0, 70)
    ).filter(np.any),
    n_topics=st.sampled_from([1, 2, 7, 8, 9, 33, 100]),
    sampler=st.sampled_from(["dense", "sparse"]),
    n_blocks=st.integers(1, 5),
    exact=st.booleans(),
    alpha=st.sampled_from([1e-10, 0.1, 1e10]),
    beta=st.sampled_from([1e-10, 0.1, 1e10]),
)
def test_counts_stay_true_and_no_build_or_thread_changes_the_chain(
    X, n_topics, sampler, n_blocks, exact, alpha, beta
):
    results = []
    for name, n_threads in product(available_builds(), [1, 4]):
        with pytest.MonkeyPatch.context() as patch:
            patch.setenv("SKTOPIC_SIMD", name)
            chain = make_chain(X, n_topics, sampler, n_blocks, exact, n_threads)
        sums = Expected(np.zeros((len(X), n_topics)), np.zeros((X.shape[1], n_topics)))
        with chain.team:
            chain.advance(3, np.full(n_topics, alpha), beta, sums)
        doc_counts, word_counts = tables(chain.grid, chain.grid.topics, n_topics)
        assert_array_equal(spread(chain.doc_table, n_topics), doc_counts)
        assert_array_equal(spread(chain.word_table, n_topics), word_counts)
        assert_array_equal(chain.totals, word_counts.sum(axis=0, keepdims=True))
        assert_allclose(sums.docs.sum(axis=1), 3 * X.sum(axis=1), rtol=1e-5)
        assert_allclose(
            sums.words.sum(axis=1)[chain.grid.word_of_column], 3 * X.sum(axis=0), rtol=1e-5
        )
        results.append(np.concatenate([chain.grid.topics, sums.docs.ravel(), sums.words.ravel()]))
    for result in results[1:]:
        assert_array_equal(result, results[0])


@SAMPLERS
def test_the_trace_is_the_joint_log_likelihood(sampler):
    X = plant(length=200).counts.toarray()
    model = LDA(4, max_iter=35, sampler=sampler, random_state=0).fit(X)
    grid = make_chain(X, 4, sampler).grid
    grid.import_topics(model._state.topics)
    doc_counts, word_counts = tables(grid, grid.topics, 4)
    joint = log_polya(doc_counts, model.doc_topic_prior_)
    joint += log_polya(word_counts.T, model.topic_word_prior_)
    assert model.log_likelihood_[-1] == pytest.approx(joint / X.sum(), rel=1e-12)
    assert model.log_likelihood_iter_.tolist() == [10, 20, 30, 35]


def test_delays_draw_no_crowd_into_an_empty_topic():
    """With Vβ far below 1, an empty topic's weight falls manyfold with its first token."""
    X = plant(n_documents=200, n_topics=10, n_words=200, length=20).counts.toarray()
    exact, delayed = make_chain(X, 3000, "dense"), make_chain(X, 3000, "sparse", exact=False)
    for chain in exact, delayed:
        chain.advance(10, np.full(3000, 0.01), 1e-5)
    in_use = np.count_nonzero(exact.totals)
    assert np.count_nonzero(delayed.totals) == pytest.approx(in_use, rel=0.05)
