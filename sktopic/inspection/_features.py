"""Documents as points, by embeddings or by words, in which to compare and divide topics."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from sktopic._data.columns import check_width
from sktopic._utils.clusters import Labels, Vectors, kmeans, means, unit
from sktopic._utils.saved import Array, saved
from sktopic._utils.types import Floats
from sktopic.base._fits import document_vectors
from sktopic.inspection._reading import Reading

Points = Any  # a dense or a sparse matrix, whose rows have length 1 or 0
MOST_POINTS = 20_000
N_NEIGHBOURS, N_SMOOTHINGS, N_SPARE_AXES, N_STARTS = 8, 3, 8, 10
ROWS_AT_ONCE = 512


@saved("EmbeddingFeatures", centre=Array("embedding", np.float32))
@dataclass(frozen=True)
class EmbeddingFeatures:
    """A document's embedding, less the corpus's mean."""

    centre: Vectors

    def __len__(self) -> int:
        return len(self.centre)

    def __call__(self, vectors: Vectors) -> Points:
        check_width(vectors, len(self), "The model")
        return unit(unit(vectors) - self.centre)


@saved("WordFeatures", weights=Array("features", np.float32, least=0))
@dataclass(frozen=True)
class WordFeatures:
    """A document's logarithmic counts, each times a weight for its word."""

    weights: Vectors

    @classmethod
    def idf(cls, counts: sparse.csr_array, factors: Any = 1) -> "WordFeatures":
        """Weigh the words by their inverse document frequency, times some factors."""
        spread = np.bincount(counts.indices, minlength=counts.shape[1])
        idf = 1 + np.log((1 + counts.shape[0]) / (1 + spread))
        return cls((idf * factors * (spread > 0)).astype(np.float32))

    def __len__(self) -> int:
        return len(self.weights)

    def __call__(self, counts: sparse.csr_array) -> Points:
        points = sparse.csr_array(counts[:, : len(self)].astype(np.float32))
        points.data = np.log1p(points.data) * self.weights[points.indices]
        return sparse.csr_array(normalize(points)) if points.nnz else points


Features = EmbeddingFeatures | WordFeatures


def features_of(reading: Reading, topic: int | None = None) -> tuple[Features, Any]:
    """Return the features that suit a model, and what they take of the documents.

    For a `topic`, a word counts as far as it belongs to it, since a long text has others too.
    """
    topics = reading.topics
    if topics.is_ours and topics.tags.reads_embeddings:
        vectors = document_vectors(reading.documents)
        centre = getattr(topics.model._profile, "centre", None)
        return EmbeddingFeatures(unit(vectors).mean(axis=0) if centre is None else centre), vectors
    if topic is None:
        return WordFeatures.idf(reading.counts), reading.counts
    uses = np.abs(topics.weights) * reading.shares[:, None]
    exclusivities = uses[topic] / np.maximum(uses.sum(axis=0), np.finfo(float).tiny)
    return WordFeatures.idf(reading.counts, np.sqrt(exclusivities)), reading.counts


def sampled(rows: NDArray[np.intp], most: int = MOST_POINTS) -> NDArray[np.intp]:
    """Return at most so many of some rows, in their order."""
    return np.sort(np.random.default_rng(0).permutation(rows)[:most])


def cosines(left: Points, right: Points) -> Floats:
    """Return the products of all pairs of rows."""
    products = left @ right.T
    return products.toarray() if sparse.issparse(products) else products


def nearest(points: Points, rows: NDArray[np.intp], n: int) -> tuple[Labels, Floats]:
    """Return the `n` nearest other points of some rows, and their cosines."""
    found, similarities = [np.zeros((0, n), np.intp)], [np.zeros((0, n))]
    for start in range(0, len(rows), ROWS_AT_ONCE):
        own = rows[start : start + ROWS_AT_ONCE]
        products = cosines(points[own], points)
        products[np.arange(len(own)), own] = -np.inf
        found.append(np.argpartition(-products, n - 1)[:, :n])
        similarities.append(np.take_along_axis(products, found[-1], axis=1))
    return np.vstack(found), np.vstack(similarities)


def divide(points: Points, n: int) -> Labels:
    """Cluster points into at most `n` groups, which are numbered by falling size."""
    n_points, rng = points.shape[0], np.random.default_rng(0)
    left, scales, _ = randomized_svd(points, min(n + N_SPARE_AXES, *points.shape), random_state=0)
    reduced = left * scales - (left * scales).mean(axis=0)
    # Averaging over neighbours draws each group together, before k-means has to separate them.
    if n_neighbours := min(N_NEIGHBOURS, n_points // (4 * n)):
        neighbours, similarities = nearest(points, np.arange(n_points), n_neighbours)
        weights = similarities.clip(0)[:, :, None]
        for _ in range(N_SMOOTHINGS):
            reduced = (reduced + (weights * reduced[neighbours]).sum(1)) / (1 + weights.sum(1))
    reduced = normalize(reduced.round(5))
    distinct = np.unique(reduced.round(3), axis=0, return_index=True)[1]
    starts = (rng.permutation(distinct)[:n] for _ in range(N_STARTS))

    def quality(labels: Labels) -> tuple[int, float]:
        centres = means(reduced, labels, np.ones(n_points))
        return len(centres), np.bincount(labels) @ np.square(centres).sum(axis=1)

    labels = max((kmeans(reduced, reduced[start], n_steps=15) for start in starts), key=quality)
    return np.argsort(-np.bincount(labels), kind="stable").argsort()[labels]
