"""The graph of the passages' nearest neighbours, and their features smoothed over it."""

from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from sktopic._utils.clusters import Labels, Vectors
from sktopic._utils.threads import Team

WORD_WEIGHT = 0.5  # of TF-IDF, against 1 for the embedding
N_EMBEDDING_AXES, N_WORD_AXES = 100, 50
FEWEST_NEIGHBOURS, MOST_NEIGHBOURS, ROWS_PER_NEIGHBOUR = 5, 30, 40
ONE_SIDED_WEIGHT = 0.2  # of an edge that only one end chose; such edges lead to hubs
N_SMOOTHINGS = 6
ROWS_AT_ONCE = 256


def neighbour_graph(
    vectors: Vectors,
    tfidf: sparse.csr_array,
    owners: Labels,
    n_topics: int,
    team: Team,
    advance: Callable[[int], Any],
) -> sparse.csr_array:
    """Link each row to the most similar rows of other documents, weighted by their rank."""
    n = len(vectors)
    wanted = n // max(ROWS_PER_NEIGHBOUR, 4 * n_topics)  # so that most lie in a row's own topic
    n_neighbours = int(np.clip(wanted, FEWEST_NEIGHBOURS, MOST_NEIGHBOURS))
    n_neighbours, by_word = min(n_neighbours, n // 4), sparse.csr_array(WORD_WEIGHT * tfidf.T)
    firsts, ends = np.searchsorted(owners, owners), np.searchsorted(owners, owners, "right")

    def nearest(start: int) -> Labels:
        rows = slice(start, start + ROWS_AT_ONCE)
        distances = -vectors[rows] @ vectors.T
        distances -= (tfidf[rows] @ by_word).toarray()
        for row, own in enumerate(distances, start):
            own[firsts[row] : ends[row]], own[row] = np.inf, -np.inf  # itself, and no sibling
        found = np.argpartition(distances, n_neighbours)[:, : n_neighbours + 1]
        advance(len(found))
        return np.take_along_axis(found, np.take_along_axis(distances, found, 1).argsort(), 1)

    columns = np.vstack(team.map(nearest, range(0, n, ROWS_AT_ONCE)))
    weights = np.tile(np.arange(1, n_neighbours + 2, dtype=np.float32) ** -0.5, n)
    starts = np.arange(n + 1) * (n_neighbours + 1)
    chosen = sparse.csr_array((weights, columns.ravel(), starts), (n, n))
    return sparse.csr_array(chosen.minimum(chosen.T) + ONE_SIDED_WEIGHT * (chosen + chosen.T))


def smoothed_points(
    vectors: Vectors, tfidf: sparse.csr_array, graph: sparse.csr_array, seed: int
) -> Vectors:
    """Join both kinds of features, and average them over the graph until groups stand apart."""
    left, scales, _ = randomized_svd(
        tfidf, min(N_WORD_AXES, *tfidf.shape), n_iter=2, random_state=seed
    )
    latent = normalize(left * scales)
    latent = WORD_WEIGHT * normalize(latent - latent.mean(axis=0))
    points, walk = np.hstack([vectors[:, :N_EMBEDDING_AXES], latent]), normalize(graph, "l1")
    for _ in range(N_SMOOTHINGS):
        points = walk @ points
    return normalize(points).astype(np.float32)
