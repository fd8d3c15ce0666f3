"""Held-out document completion: infer θ from half of a document, and predict the rest."""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sktopic._data.counts import Chunk, Counts
from sktopic._data.rows import random_half, row_seeds
from sktopic._utils.messages import warn

SPLIT_SEED = 0  # not the model's seed, so that all models are asked the same questions
FLOATS_AT_ONCE = 2**18


Predictor = Callable[[Counts, slice, sparse.coo_array], NDArray[np.float64]]
"""From the seen halves of some rows, the log-probability of each held-out entry."""


def mean_log_probability(counts: Counts, predict: Predictor) -> float:
    """Return the mean log-probability of the held-out tokens."""
    n_documents = counts.shape[0]
    lengths = counts.doc_lengths if counts.weights is None else np.diff(counts.weights.indptr)
    n_short = int(np.count_nonzero(lengths < 2))
    if n_short == n_documents:
        raise ValueError(
            "No document has two or more tokens that the model knows, so none can be split "
            "into a half to read and a half to predict. Score longer documents."
        )
    if n_short:
        warn(
            f"{n_short:,} of {n_documents:,} documents have fewer than two known tokens, and "
            "do not count towards the score.",
        )

    total, n_held_out = 0.0, 0.0
    for rows, seen, held_out in _halves(counts):
        entries = held_out.tocoo()
        total += float(np.sum(entries.data * predict(Counts.check(seen), rows, entries)))
        n_held_out += float(entries.data.sum())
    return total / n_held_out


def _halves(counts: Counts) -> Iterator[tuple[slice, sparse.csr_array, sparse.csr_array]]:
    for chunk in counts.chunks():
        if counts.weights is None:
            yield chunk.rows, *split_in_halves(chunk.sorted(), counts.shape[1])
        else:
            # A weight may stand for one occurrence, which must not be both seen and predicted.
            words = chunk._replace(repeats=np.ones_like(chunk.repeats))
            seen, held_out = split_in_halves(words, counts.shape[1])
            weights = counts.weights[chunk.rows]
            yield chunk.rows, weights * seen, weights * held_out


def log_mixture(
    theta: NDArray[np.float64], components: NDArray[np.float64], entries: sparse.coo_array
) -> NDArray[np.float64]:
    """Return ``log(θ[document] @ components[:, word])`` for each entry."""
    probabilities = np.empty(entries.nnz)
    step = max(1, FLOATS_AT_ONCE // len(components))
    for start in range(0, entries.nnz, step):
        part = slice(start, start + step)
        shares, words = theta[entries.row[part]], components.T[entries.col[part]]
        probabilities[part] = np.einsum("ik,ik->i", shares, words)
    return np.log(probabilities)


def split_in_halves(chunk: Chunk, n_words: int) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Deal each row's tokens at random into a half that is seen and one that is held out."""
    seeds = row_seeds(chunk.indptr, chunk.columns, chunk.repeats, SPLIT_SEED)
    held_out = random_half(chunk.indptr, chunk.repeats, seeds)

    def as_matrix(repeats: NDArray[np.int32]) -> sparse.csr_array:
        entries = repeats, chunk.columns, chunk.indptr
        matrix = sparse.csr_array(entries, (len(seeds), n_words), copy=True)
        matrix.eliminate_zeros()
        return matrix

    return as_matrix(chunk.repeats - held_out), as_matrix(held_out)
