"""Joining the small clusters into topics: at each number of them, and around given descriptions."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from sklearn.preprocessing import normalize

from sktopic._utils.clusters import Labels, Vectors, means, members, nearest_centres
from sktopic._utils.types import Floats
from sktopic.semantic._summary import Summary

MOST_FOUND, N_CANDIDATES = 250, 48  # numbers of topics
LEVEL_SPACING = 1.5  # the least ratio of two levels that are listed
N_REFINEMENTS = 5
RESOLUTION = 0.75  # of the modularity; the higher, the more topics
FREE = -1  # a small cluster that no description has claimed


def ward(points: Vectors, sizes: Floats) -> Iterator[Labels]:
    """Yield the points' clusters as Ward's method joins them, from each alone to all in one.

    SciPy's takes no weights.
    """
    sizes, products = sizes.copy(), points.astype(float) @ points.T
    squares = products.diagonal()[:, None] + products.diagonal() - 2 * products
    costs = squares * np.outer(sizes, sizes) / np.add.outer(sizes, sizes)
    np.fill_diagonal(costs, np.inf)
    labels, alive = np.arange(len(sizes)), np.ones(len(sizes), dtype=bool)
    for _ in range(len(sizes)):
        yield (np.cumsum(alive) - 1)[labels]
        i, j = sorted(np.unravel_index(costs.argmin(), costs.shape))
        with np.errstate(invalid="ignore"):  # Lance and Williams's update
            joined = (sizes[i] + sizes) * costs[i] + (sizes[j] + sizes) * costs[j]
            joined = (joined - sizes * costs[i, j]) / (sizes[i] + sizes[j] + sizes)
        costs[i] = costs[:, i] = joined
        costs[j] = costs[:, j] = costs[i, i] = np.inf
        sizes[i], labels[labels == j], alive[j] = sizes[i] + sizes[j], i, False


def claim(summary: Summary, descriptions: Vectors) -> tuple[Labels, Floats]:
    """Give each description a node of Ward's tree that is like it and stands apart from the rest.

    Return each small cluster's description or `FREE`, and how similar each is to its node.
    """
    claims, matches = np.full(len(summary), FREE), np.zeros(len(descriptions))
    if not len(descriptions):
        return claims, matches
    nodes, waiting = _nodes(summary), list(range(len(descriptions)))
    wanted = summary.centred(descriptions) @ summary.basis
    # By similarity alone, the few passages that are worded most like a phrase would win.
    inside = np.sum((nodes @ summary.edges) * nodes, axis=1)
    closures = (inside + 1e-3) / (nodes @ summary.edges.sum(axis=1) + 1e-3)
    while waiting:
        free = nodes & (claims == FREE)
        n_free, most = free.sum(axis=1), np.sum(claims == FREE) - len(waiting) + 1
        similarities = normalize((free * summary.sizes) @ summary.vectors) @ wanted[waiting].T
        scores = similarities * closures[:, None]
        scores[(n_free == 0) | (n_free > most)] = -np.inf  # the others need a cluster each
        best = scores.argmax(axis=0)
        # The narrowest goes first, so that "tennis" is not swallowed by "sport".
        first = int(np.argmin(free[best] @ summary.sizes))
        topic = waiting.pop(first)
        claims[free[best[first]]], matches[topic] = topic, similarities[best[first], first]
    return claims, matches


def _nodes(summary: Summary) -> NDArray[np.bool_]:
    """Return the small clusters of each node of Ward's tree, but for the root."""
    nodes = list(np.eye(len(summary), dtype=bool))
    for finer, coarser in pairwise(ward(summary.points, summary.sizes)):
        absorbed = finer[finer != coarser].min()  # each cluster after it only gets a lower number
        nodes.append(coarser == coarser[finer == absorbed][0])
    return np.array(nodes[:-1] or nodes)


class Levels:
    """The partitions of a summary's small clusters. Described topics come first, and stay."""

    def __init__(self, summary: Summary, claims: Labels) -> None:
        self._summary, self._claims, self._is_free = summary, claims, claims == FREE
        self._n_described = int(claims.max()) + 1
        self._points, self._sizes = summary.points[self._is_free], summary.sizes[self._is_free]
        self._cuts = list(ward(self._points, self._sizes))[::-1]
        self.fewest = self._n_described + bool(self._cuts)
        self.most = self._n_described + len(self._cuts)

    def partition(self, n_topics: int) -> Labels:
        """Return each small cluster's topic. The free topics are numbered by falling size."""
        topics = self._claims.copy()
        if self._cuts:
            labels = self._refined(self._cuts[n_topics - self._n_described - 1])
            ranks = np.argsort(-np.bincount(labels, self._sizes), kind="stable").argsort()
            topics[self._is_free] = self._n_described + ranks[labels]
        return topics

    def best(self) -> list[int]:
        """Return some numbers of topics that lie well apart, the best first."""
        sizes = self._summary.sizes
        most = min(self.most, MOST_FOUND, max(2, int(sizes.sum()) // 2))
        if self.most > 20:  # or there would be too few small clusters in a topic to judge it by
            most = min(most, self.most // 2)
        if most <= (fewest := max(self.fewest, min(2, most))):
            return [fewest]
        candidates = np.unique(np.geomspace(fewest, most, N_CANDIDATES).round().astype(int))
        distances = 1 - self._summary.points @ self._summary.points.T
        scores = [self._quality(self.partition(n), distances) for n in candidates]
        levels: list[int] = []
        for n in candidates[np.argsort(-np.array(scores), kind="stable")].tolist():
            if all(max(n / other, other / n) >= LEVEL_SPACING for other in levels):
                levels.append(n)
        return levels

    def _refined(self, labels: Labels) -> Labels:
        """Move small clusters to the nearest topic as k-means does, while none becomes empty."""
        for _ in range(N_REFINEMENTS):
            moved = nearest_centres(self._points, means(self._points, labels, self._sizes))
            if np.array_equal(moved, labels) or len(np.unique(moved)) <= labels.max():
                break
            labels = moved
        return labels

    def _quality(self, topics: Labels, distances: Vectors) -> float:
        """Return the silhouette times the modularity.

        Alone, the silhouette prefers tiny topics in diffuse corpora, and the modularity cannot
        see topics that are much smaller than the corpus.
        """
        sizes, rows = self._summary.sizes, np.arange(len(topics))
        totals, topic_sizes = members(topics, sizes) @ distances, np.bincount(topics, sizes)
        n_others = topic_sizes[topics] - 1
        within = totals[topics, rows] / np.maximum(n_others, 1)
        totals[topics, rows] = np.inf
        between = (totals / topic_sizes[:, None]).min(axis=0)
        silhouettes = (n_others > 0) * (between - within) / (np.maximum(between, within) + 1e-6)
        edges = self._summary.edges.tocoo()
        shares = edges.data / (edges.data.sum() or 1)
        inside = shares[topics[edges.row] == topics[edges.col]].sum()
        modularity = inside - RESOLUTION * np.square(np.bincount(topics[edges.row], shares)).sum()
        return max(np.average(silhouettes, weights=sizes), 0) * max(modularity, 1e-3)
