"""The shortlists by which links are suggested in a large network."""

from contextlib import contextmanager

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse

from sktopic import RTM, WSBRTM
from sktopic._links import prediction, shortlist
from sktopic.datasets import attach_edges, make_document_network

N_OLD = 2100


@pytest.fixture(scope="module")
def corpus():
    """Document 0 is linked to all of the old ones but three."""
    network = make_document_network(2200, 4, links_per_document=2, random_state=0)
    return attach_edges(network.corpus, [(0, i) for i in range(4, N_OLD)])


@pytest.fixture(scope="module", params=[RTM, WSBRTM])
def model(request, corpus):
    return request.param(4, max_iter=10, random_state=0).fit(corpus[:N_OLD])


@contextmanager
def shortlisting():
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(prediction, "MOST_SCORED_WHOLE", 0)
        patch.setattr(prediction.LinkPredictorMixin, "_best_of_all", None)
        patch.setattr(prediction, "FLOATS_AT_ONCE", 100_000)
        yield


def test_shortlists_keep_the_scores_and_nearly_all_of_the_best(model, corpus):
    rows = corpus[N_OLD - 200 :]  # old and new, in more than one batch
    every = model.suggest_links(rows, n=N_OLD)
    with shortlisting():
        found = model.suggest_links(rows)
    assert np.bincount(found["row"]).tolist() == [10] * len(rows)
    assert (found.groupby("row")["score"].diff().dropna() <= 0).all()
    scores = every.set_index(["row", "target"])["score"]
    pairs = list(zip(found["row"], found["target"], strict=True))
    assert len(set(pairs)) == len(pairs)
    assert_allclose(found["score"], scores.loc[pairs], rtol=1e-4)  # a taken pair is a KeyError
    best = every.groupby("row").head(10)
    assert len(best.merge(found, on=["row", "target"])) > 0.9 * len(best)


def test_a_hub_gets_the_few_documents_that_are_free(model, corpus):
    expected = model.suggest_links(corpus[:1])
    with shortlisting():
        found = model.suggest_links(corpus[:1])
    assert 0 < len(expected) <= 3
    assert found["target"].tolist() == expected["target"].tolist()


def test_a_document_gets_the_same_suggestions_alone(model, corpus):
    with shortlisting():
        together = model.suggest_links(corpus["text"][:20])
        alone = model.suggest_links(corpus["text"][19:20])
        with pytest.warns(UserWarning, match="no known word"):
            assert len(model.suggest_links([""])) == 10
    assert alone["target"].tolist() == together["target"][-10:].tolist()


def test_the_pairs_that_are_scored_are_few_despite_a_hub(model, corpus, monkeypatch):
    kind, sizes = type(model._link_function), []
    logits = kind.logits
    monkeypatch.setattr(kind, "logits", lambda *a: sizes.append(len(a[-1])) or logits(*a))
    with shortlisting():
        model.suggest_links(corpus[:100])
    assert 100 * 10 <= sum(sizes) <= 100 * 110


@given(st.integers(0, 2**32 - 1), st.integers(1, 12))
def test_short_lists_give_the_largest_products(seed, n):
    rng = np.random.default_rng(seed)
    queries, lists = (rng.random(s) * (rng.random(s) < 0.3) for s in [(5, 8), (8, 10)])
    index = shortlist.Lists(matrix := sparse.csr_array(lists), matrix.data)
    rows, columns = index.best(sparse.csr_array(queries), n, np.zeros(10, dtype=np.float32))
    for row, products in enumerate(queries @ lists):
        expected = np.sort(products[products > 0])[::-1][:n]
        assert_allclose(products[columns[rows == row]], expected, rtol=1e-5)
