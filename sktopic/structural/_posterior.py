"""The E-step, in pieces that depend on the counts alone, so that any team gives the same sums."""

from collections.abc import Iterable
from threading import Event
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sktopic._data.counts import Chunk, Counts
from sktopic._utils.threads import Team
from sktopic._utils.types import Floats
from sktopic.structural import _kernel

MOST_PIECES, FEWEST_ENTRIES = 64, 2**13
LEAST_PROBABILITY = 1e-15  # keeps the products of 32-bit floats from vanishing

Table = NDArray[np.float32]


class Effort(NamedTuple):
    """When Newton's method stops."""

    most_hessians: int
    tolerance: float  # on twice the gain in log posterior that another step promises
    safe: float  # a step that moves no coordinate this far is the last, and is not checked


ROUGH, EXACT = Effort(1, 1e-3, 0.4), Effort(100, 1e-6, 1e-3)  # in training, the next round goes on


class Moments(NamedTuple):
    """Sums over the documents."""

    evidence: float  # the Laplace approximation of the log-likelihood
    covariance: Floats  # of η's posterior


def pieces_of(counts: Counts) -> list[Chunk]:
    """Divide the rows among tasks."""
    size = max(FEWEST_ENTRIES, max(counts.matrix.nnz, counts.shape[0]) // MOST_PIECES)
    return [chunk.sorted() for chunk in counts.chunks(size=size)]


def as_table(probabilities: Floats) -> Table:
    """Return rows of one value for each topic, as the kernel takes them."""
    n_rows, n_topics = probabilities.shape
    table = np.zeros((n_rows, n_topics + -n_topics % 4), np.float32)
    np.maximum(probabilities, LEAST_PROBABILITY, out=table[:, :n_topics])
    return table


def centred(covariance: Floats) -> Floats:
    """Return the covariance of a vector from which its mean coordinate is subtracted."""
    rows = covariance - covariance.mean(axis=0)
    both = rows - rows.mean(axis=1, keepdims=True)
    return (both + both.T) / 2


def precision_of(covariance: Floats) -> Floats:
    """Invert a `centred` covariance, giving η's sum a variance that keeps it at zero."""
    precision = np.linalg.inv(covariance + 1 / len(covariance))
    return (precision + precision.T) / 2


def expected_counts(team: Team, pieces: Iterable[Chunk], own: Table, other: Table) -> Floats:
    """Divide each row's tokens among the topics. Rows are documents or words."""
    out = np.empty(own.shape)

    def expect(piece: Chunk) -> None:
        _kernel.expect(*piece[1:], own[piece.rows], other, out[piece.rows], team.cancelled)

    team.map(expect, pieces)
    return out


def improve(
    team: Team, pieces: list[Chunk], phi: Table, means: Floats, covariance: Floats, eta: Floats
) -> Moments:
    """Move the training documents' η towards their modes, in place."""
    precision = precision_of(covariance)

    def fit(piece: Chunk) -> Moments:
        sums, rows = np.zeros_like(precision), piece.rows
        laplace = _kernel.Laplace(phi, precision, team.cancelled)
        return Moments(laplace.fit(*piece[1:], means[rows], eta[rows], *ROUGH, sums), sums)

    parts = team.map(fit, pieces)
    lower = sum((part.covariance for part in parts), np.zeros_like(precision))
    normaliser = len(eta) * np.linalg.slogdet(precision)[1] / 2
    evidence = sum(part.evidence for part in parts) + normaliser
    return Moments(evidence, centred(lower + np.tril(lower, -1).T))


def modes(
    piece: Chunk, phi: Table, means: Floats, precision: Floats, cancelled: Event | None = None
) -> Floats:
    """Return the mode of η for each of a piece's documents, starting from its prior mean."""
    eta = means.copy()
    _kernel.Laplace(phi, precision, cancelled).fit(*piece[1:], means, eta, *EXACT)
    return eta
