"""A k-means that gives the same clusters on any number of threads, and sums over clusters."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

Vectors = NDArray[np.float32]
Labels = NDArray[np.intp]


def kmeans(points: Vectors, centres: Vectors, n_steps: int = 6) -> Labels:
    """Run Lloyd's algorithm for a few steps. Clusters that end up empty get no number."""
    for _ in range(n_steps):
        labels = np.unique(nearest_centres(points, centres), return_inverse=True)[1]
        centres = means(points, labels, np.ones(len(labels), np.float32))
    return labels


def nearest_centres(points: Any, centres: Any) -> Labels:
    """Return each point's nearest centre by Euclidean distance."""
    scores = points @ centres.T
    scores -= 0.5 * np.square(centres).sum(axis=1)
    return scores.argmax(axis=1)


def unit(vectors: Vectors) -> Vectors:
    """Scale each row to length 1, whatever its size was, and leave one of zeros."""
    largest = np.abs(vectors).max(axis=1, keepdims=True)
    scaled = np.ascontiguousarray(vectors / np.where(largest > 0, largest, 1))
    return scaled / np.sqrt(np.maximum(np.einsum("ij,ij->i", scaled, scaled), 1))[:, None]


def members(labels: Labels, weights: Any = None) -> sparse.csr_array:
    """Return the clusters × points matrix that sums the points of each cluster."""
    values = np.ones(len(labels), np.float32) if weights is None else weights
    return sparse.csc_array((values, labels, np.arange(len(labels) + 1))).tocsr()


def means(points: Any, labels: Labels, weights: Any) -> Any:
    """Return each cluster's weighted mean."""
    totals = np.bincount(labels, weights).astype(weights.dtype)
    return members(labels, weights) @ points / totals[:, None]
