"""What a fit keeps of a corpus: sums over small clusters, from which any topics can be built."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse
from sklearn.preprocessing import normalize

from sktopic._data.columns import check_width
from sktopic._utils.clusters import (
    Labels,
    Vectors,
    kmeans,
    means,
    members,
    unit,
)
from sktopic._utils.saved import Array, Sizes, saved
from sktopic._utils.threads import Team
from sktopic._utils.types import Floats
from sktopic.semantic._graph import neighbour_graph, smoothed_points
from sktopic.semantic._passages import Passages

MOST_SAMPLED, MOST_PER_DOCUMENT = 20_000, 8  # passages
N_AXES = 256
FEWEST_CLUSTERS, MOST_CLUSTERS, ROWS_PER_CLUSTER, CLUSTERS_PER_TOPIC = 120, 500, 6, 3
N_PAIRED_WORDS = 3000
NOISE = 1e-4  # one text's embedding differs by less from one batch to another


class Sample(NamedTuple):
    """The passages that a fit learns from."""

    vectors: Vectors
    counts: sparse.csr_array
    owners: Labels
    parts: sparse.csr_array  # the counts by passage, even where several share a vector

    @classmethod
    def of(cls, passages: Passages, rng: np.random.Generator) -> "Sample":
        """Draw passages that have words, but not so many of one document that it makes topics."""
        counts = members(passages.vector_rows) @ passages.counts  # by vector
        owners = passages.owners[np.unique(passages.vector_rows, return_index=True)[1]]
        rows = np.flatnonzero((np.diff(counts.indptr) > 0) & ~passages.is_blank[owners])
        if not len(rows):
            raise ValueError("X has no tokens at all outside its empty texts and placeholders.")
        rows = rng.permutation(rows)
        rows = rows[np.argsort(owners[rows], kind="stable")]
        sizes = np.bincount(owners[rows])
        most = max(MOST_PER_DOCUMENT, 3 * np.median(sizes[sizes > 0]))
        rows = rows[np.arange(len(rows)) - np.searchsorted(owners[rows], owners[rows]) < most]
        rows = np.sort(rng.permutation(rows)[:MOST_SAMPLED])
        parts = rng.permutation(np.flatnonzero(np.isin(passages.vector_rows, rows)))
        by_passage = passages.counts[parts[: 3 * MOST_SAMPLED]]
        return cls(passages.vectors[rows], counts[rows].sorted_indices(), owners[rows], by_passage)


def _sparse(axes: str) -> Array:
    return Array(axes, np.float32, least=0, container=sparse.csr_array)


@saved(
    "ClusterSummary",
    centre=Array("width", np.float32),
    basis=Array("width axes", np.float32),
    idf=Array("words", np.float32),
    sizes=Array("clusters", least=1),
    points=Array("clusters features", np.float32),
    edges=_sparse("clusters clusters"),
    vectors=Array("clusters axes", np.float32),
    covariance=Array("axes axes", np.float32),
    tfidf=_sparse("clusters words"),
    counts=_sparse("clusters words"),
    paired_words=Array("paired", np.int64, least=0),
    pairs=Array("paired bytes", np.uint8),
    least_similarity=float,
)
@dataclass(frozen=True)
class Summary:
    """A few hundred small clusters of passages. Its size does not grow with the corpus."""

    centre: Vectors  # the mean of the embeddings, each scaled to length 1
    basis: Vectors  # their principal axes
    idf: Vectors
    sizes: Floats  # each cluster's number of passages
    points: Vectors  # its mean, after smoothing
    edges: sparse.csr_array  # the neighbour graph's weight between two clusters
    vectors: Vectors  # its mean embedding, in the basis
    covariance: Vectors  # of all embeddings about 0, in the basis
    tfidf: sparse.csr_array  # its passages' sum
    counts: sparse.csr_array  # the sum of their logarithmic counts
    paired_words: NDArray[np.int64]  # the columns of the most widespread words
    pairs: NDArray[np.uint8]  # a bit for whether two of those share a passage
    least_similarity: float  # to some cluster, below which a vector is unlike the corpus

    @classmethod
    def of(
        cls, sample: Sample, n_topics: int, seed: int, team: Team, advance: Callable[[int], Any]
    ) -> "Summary":
        """Cluster the sample, finely enough for this many topics."""
        n, rng = len(sample.vectors), np.random.default_rng([seed, 1])
        centre = unit(sample.vectors).mean(axis=0)
        centred = _centred(sample.vectors, centre)
        scatter = centred.T @ centred / n
        basis = linalg.eigh(scatter, driver="evd")[1][:, ::-1][:, :N_AXES].copy()
        spread = np.bincount(sample.counts.indices, minlength=sample.counts.shape[1])
        idf = (1 + np.log((1 + n) / (1 + spread))).astype(np.float32)
        vectors, tfidf = centred @ basis, _tfidf(sample.counts, idf)

        graph = neighbour_graph(vectors, tfidf, sample.owners, n_topics, team, advance)
        points = smoothed_points(vectors, tfidf, graph, seed >> 32)
        labels = _small_clusters(points, _first_copies(sample, rng), n_topics, rng)

        summing, ones = members(labels), np.ones(n, np.float32)
        mean_vectors = means(vectors, labels, ones)
        similarities = np.einsum("ij,ij->i", vectors, unit(mean_vectors)[labels])
        paired = np.sort(np.argsort(-spread, kind="stable")[:N_PAIRED_WORDS]).astype(np.int64)
        held = sample.parts[:, paired].astype(bool)
        return cls(
            centre=centre,
            basis=basis,
            idf=idf,
            sizes=np.bincount(labels).astype(float),
            points=means(points, labels, ones),
            edges=summing @ (sparse.triu(graph, 1) + sparse.tril(graph, -1)).tocsr() @ summing.T,
            vectors=mean_vectors,
            covariance=basis.T @ scatter @ basis,
            tfidf=summing @ tfidf,
            counts=summing @ _logarithmic(sample.counts),
            paired_words=paired,
            pairs=np.packbits((held.T @ held).toarray(), axis=1),
            least_similarity=float(np.median(similarities)) / 2,
        )

    def __len__(self) -> int:
        return len(self.sizes)

    def centred(self, vectors: Vectors) -> Vectors:
        """Return embeddings as the clusters' were before they were put into the basis."""
        check_width(vectors, len(self.centre), "SemanticTM")
        return _centred(vectors, self.centre)

    def weighted(self, counts: sparse.csr_array) -> sparse.csr_array:
        """Return the TF-IDF weights of some counts."""
        return _tfidf(counts, self.idf)

    @property
    def unit_vectors(self) -> Vectors:
        """The clusters' mean embeddings in the basis, scaled to length 1."""
        return unit(self.vectors)

    @property
    def unit_tfidf(self) -> sparse.csr_array:
        """The clusters' TF-IDF weights, scaled to length 1."""
        return sparse.csr_array(normalize(self.tfidf))

    def _is_in_range(self, sizes: Sizes) -> bool:
        is_packed = sizes["bytes"] == -(-sizes["paired"] // 8)
        has_words = self.counts.sum(axis=1).all() and self.tfidf.sum(axis=1).all()
        return is_packed and has_words and self.paired_words.max(initial=0) < sizes["words"]


def _centred(vectors: Vectors, centre: Vectors) -> Vectors:
    residuals = unit(vectors) - centre
    return unit(residuals * (np.abs(residuals).max(axis=1, keepdims=True) > NOISE))


def _logarithmic(counts: sparse.csr_array) -> sparse.csr_array:
    return sparse.csr_array((1 + np.log(counts.data), counts.indices, counts.indptr), counts.shape)


def _tfidf(counts: sparse.csr_array, idf: Vectors) -> sparse.csr_array:
    weights = _logarithmic(counts)
    weights.data *= idf[weights.indices]
    return sparse.csr_array(normalize(weights, copy=False))


def _first_copies(sample: Sample, rng: np.random.Generator) -> Labels:
    """Return for each passage the first one with its vector and its words."""
    by_vector = unit(sample.vectors) @ rng.standard_normal(sample.vectors.shape[1])
    by_words = sample.counts @ rng.random(sample.counts.shape[1])
    digests = np.column_stack([by_words, np.round(by_vector / (100 * NOISE))])
    _, firsts, kinds = np.unique(digests, axis=0, return_index=True, return_inverse=True)
    return firsts[kinds.ravel()]


def _small_clusters(
    points: Vectors, first_copies: Labels, n_topics: int, rng: np.random.Generator
) -> Labels:
    distinct = np.unique(first_copies)
    n_clusters = int(np.clip(len(distinct) // ROWS_PER_CLUSTER, FEWEST_CLUSTERS, MOST_CLUSTERS))
    n_clusters, labels = max(n_clusters, CLUSTERS_PER_TOPIC * n_topics), first_copies
    if n_clusters < len(distinct):
        labels = kmeans(points, points[rng.choice(distinct, n_clusters, replace=False)])[labels]
    return np.unique(labels, return_inverse=True)[1]
