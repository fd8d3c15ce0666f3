"""Placing topics on a plane, with alike ones near each other."""

import numpy as np
from numpy.typing import ArrayLike
from sklearn.manifold import smacof
from sklearn.preprocessing import normalize

from sktopic.inspection._topics import Floats


def directions(weights: Floats, is_signed: bool) -> Floats:
    """Return unit rows, whose products are Bhattacharyya's coefficients; if signed, cosines."""
    return normalize(weights if is_signed else np.sqrt(weights))


def topic_coordinates(components: ArrayLike) -> Floats:
    """Return a point within [-1, 1]² for each topic; the same topics give the same points.

    It is metric scaling of Hellinger distances, or for signed loadings of chord distances. It
    starts from the principal coordinates, which alone would heap most topics in the middle.
    """
    weights = np.asarray(components, dtype=np.float64)
    rows = directions(weights, is_signed=weights.min() < 0)
    products = rows @ rows.T
    lengths = products.diagonal()
    squares = np.maximum(lengths[:, None] + lengths - 2 * products, 0).round(12)
    if not squares.any():
        return np.zeros((len(rows), 2))
    points, _ = smacof(
        np.sqrt(squares), init=_principal_coordinates(squares), n_init=1, eps=1e-6, random_state=0
    )
    points -= (points.max(axis=0) + points.min(axis=0)) / 2
    return points / np.abs(points).max()


def _principal_coordinates(squares: Floats) -> Floats:
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    values, vectors = np.linalg.eigh(-centred / 2)
    points = vectors[:, :-3:-1] * np.sqrt(np.maximum(values[:-3:-1], 0))
    # An eigenvector's sign is arbitrary, and differs between builds of LAPACK.
    points *= np.where(points[np.abs(points).argmax(axis=0), [0, 1]] < 0, -1, 1)
    # Different topics that start at one point would never be parted.
    _, kinds = np.unique(squares, axis=0, return_inverse=True)
    nudges = np.random.default_rng(0).normal(scale=1e-3 * np.abs(points).max(), size=points.shape)
    return points + nudges[kinds.ravel()]
