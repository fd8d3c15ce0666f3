"""The steps of SemanticTM, each against another implementation."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import sparse
from scipy.cluster.hierarchy import fcluster, linkage
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.metrics import adjusted_rand_score, silhouette_score
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from sktopic._utils.threads import Team
from sktopic.semantic import _topics
from sktopic.semantic._graph import WORD_WEIGHT, neighbour_graph
from sktopic.semantic._levels import FREE, RESOLUTION, Levels, _nodes, ward
from sktopic.semantic._passages import PASSAGE_BYTES, split
from sktopic.semantic._summary import Sample, Summary


@given(
    st.lists(st.sampled_from(["word ", "Ende. ", "\n\n", "語", "。", "\ud800"])), st.integers(1, 90)
)
def test_passages_add_up_to_the_text(pieces, repeats):
    text = "".join(pieces) * repeats
    assert "".join(split(text)) == text
    assert all(split(text)) or not text
    assert sum(split(list(text)), []) == list(text)  # noqa: RUF017


def test_passages_end_with_a_sentence():
    passages = split("This is one of many sentences that are alike. " * 100)
    assert all(passage.endswith("alike. ") for passage in passages)
    assert PASSAGE_BYTES / 2 < min(map(len, passages)) < max(map(len, passages)) < PASSAGE_BYTES


@given(st.integers(0, 2**32), st.integers(2, 25))
def test_weighted_ward_is_scipys_on_repeated_points(seed, n):
    rng = np.random.default_rng(seed)
    points, sizes = rng.normal(size=(n, 4)), rng.integers(1, 5, n)
    tree = linkage(np.repeat(points, sizes, axis=0), "ward")
    for n_clusters, labels in zip(range(n, 0, -1), ward(points, sizes * 1.0), strict=True):
        assert set(labels) == set(range(n_clusters))
        theirs = fcluster(tree, n_clusters, "maxclust")
        assert adjusted_rand_score(np.repeat(labels, sizes), theirs) == 1


@pytest.fixture(scope="module")
def sample():
    rng = np.random.default_rng(0)
    vectors = rng.normal(size=(4, 10))[np.arange(100) % 4] + rng.normal(size=(100, 10))
    counts = sparse.csr_array(1.0 + rng.poisson(1, (100, 20)) * (rng.random((100, 20)) < 0.3))
    return Sample(vectors.astype("f"), counts.astype("f"), np.arange(100), counts)


@pytest.fixture(scope="module")
def summary(sample):
    """So few passages are each a small cluster."""
    return Summary.of(sample, 4, 0, Team(1), lambda n: None)


def test_the_graph_joins_the_nearest_neighbours(sample):
    vectors, words = normalize(sample.vectors), sparse.csr_array(normalize(sample.counts))
    graph = neighbour_graph(vectors, words, sample.owners, 0, Team(1), lambda n: None)
    joined = np.hstack([vectors, np.sqrt(WORD_WEIGHT) * words.toarray()])
    theirs = NearestNeighbors(n_neighbors=6).fit(joined).kneighbors_graph(joined)
    assert np.array_equal(graph.toarray() > 0, (theirs + theirs.T).toarray() > 0)


def test_the_trees_nodes_are_all_its_clusters_but_the_root(summary):
    cuts = list(ward(summary.points, summary.sizes))[:-1]
    expected = {tuple(labels == k) for labels in cuts for k in set(labels)}
    assert set(map(tuple, _nodes(summary))) == expected


@pytest.mark.parametrize("n_topics", [2, 4, 30])
def test_a_levels_quality_is_silhouette_times_modularity(summary, n_topics):
    levels = Levels(summary, np.full(100, FREE))
    topics, edges = levels.partition(n_topics), summary.edges.toarray()
    expected = np.outer(edges.sum(axis=1), edges.sum(axis=1)) / edges.sum()
    modularity = (edges - RESOLUTION * expected)[topics[:, None] == topics].sum() / edges.sum()
    silhouette = silhouette_score(summary.points, topics, metric="cosine")
    found = levels._quality(topics, 1 - summary.points @ summary.points.T)
    assert found == pytest.approx(silhouette * modularity, rel=1e-3)


def test_without_words_the_classifier_is_discriminant_analysis(sample, summary, monkeypatch):
    for name, value in ("WORD_EVIDENCE", 0), ("SHRINKAGE", 0), ("TYPICAL_LOG_ODDS", np.inf):
        monkeypatch.setattr(_topics, name, value)
    topics, centred = np.arange(100) % 4 % 3, summary.centred(sample.vectors)
    ours = _topics.Classifier.of(summary, topics).shares(centred, summary.weighted(sample.counts))
    theirs = LinearDiscriminantAnalysis(solver="lsqr").fit(centred, topics).predict_proba(centred)
    assert_allclose(ours, theirs, atol=1e-3)
