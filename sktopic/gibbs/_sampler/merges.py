"""Merging topics that the data do not tell apart, which token-wise sampling does very slowly."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.neighbors import NearestNeighbors

from sktopic._data.counts import offsets
from sktopic._utils.types import Floats
from sktopic.gibbs._sampler.grid import Grid
from sktopic.gibbs._sampler.priors import log_rising


def merge_topics(grid: Grid, alpha: Floats, beta: float) -> NDArray[np.uint16]:
    """Return each topic's id after merging similar topics that are more probable as one."""
    sizes = np.bincount(grid.topics, minlength=len(alpha))
    used, new_ids = np.flatnonzero(sizes), np.arange(len(alpha), dtype=np.uint16)
    if len(used) < 2:
        return new_ids
    by_topic, starts = np.argsort(grid.topics, kind="stable"), offsets(sizes[used])
    sides, alpha = (grid.docs[by_topic], grid.words[by_topic]), alpha.copy()
    docs, words = (
        dict(zip(used.tolist(), np.split(rows, starts[1:-1]), strict=True)) for rows in sides
    )
    pairs = sorted({pair for rows in sides for pair in _nearest_pairs(rows, starts)})

    def gain(i: int, j: int) -> float:
        n_words = len(grid.word_sizes)
        return merge_gain((docs[i], docs[j]), (words[i], words[j]), alpha[[i, j]], beta, n_words)

    gains = {(i, j): gain(i, j) for i, j in used[np.array(pairs)]}
    for pair in sorted((pair for pair in gains if gains[pair] > 0), key=lambda p: -gains[p]):
        kept, emptied = sorted(new_ids[list(pair)])
        if kept != emptied and gain(kept, emptied) > 0:  # either may have grown meanwhile
            for tokens in docs, words:
                tokens[kept] = np.concatenate([tokens[kept], tokens.pop(emptied)])
            alpha[kept] += alpha[emptied]
            new_ids[new_ids == emptied] = kept
    return new_ids


def merge_gain(
    docs: tuple[NDArray[np.int32], NDArray[np.int32]],
    words: tuple[NDArray[np.int32], NDArray[np.int32]],
    alpha: Floats,
    beta: float,
    n_words: int,
) -> float:
    """Estimate how much more probable two topics' tokens are as one topic, in nats.

    The joint probability alone would favour every merge, since the tokens can be shared out
    between two topics in many ways. So it is divided by the probability of this one way, taken
    as the product of each token's conditional, in the manner of Chib (1995).
    """
    in_docs, in_words = (
        np.array([np.bincount(part, minlength=max(map(np.max, rows)) + 1) for part in rows])
        for rows in (docs, words)
    )
    sizes = in_docs.sum(axis=1)

    def log_joint(in_docs: NDArray[np.intp], in_words: NDArray[np.intp], alpha: float) -> float:
        in_docs, in_words = in_docs[in_docs > 0], in_words[in_words > 0]
        rising = log_rising(alpha, in_docs).sum() + log_rising(beta, in_words).sum()
        return float(rising - log_rising(n_words * beta, in_words.sum()))

    gain = log_joint(in_docs.sum(axis=0), in_words.sum(axis=0), alpha.sum())
    gain -= sum(map(log_joint, in_docs, in_words, alpha))
    for own in 0, 1:
        stay, move = (
            (in_docs[k, docs[own]] - (k == own) + alpha[k])
            * (in_words[k, words[own]] - (k == own) + beta)
            / (sizes[k] - (k == own) + n_words * beta)
            for k in (own, 1 - own)
        )
        gain -= np.log1p(move / stay).sum()
    return gain


def _nearest_pairs(rows: NDArray[np.int32], starts: NDArray[np.int64]) -> set[tuple[int, int]]:
    """Pair each topic with the one whose documents, or words, are most like its own."""
    profiles = sparse.csr_array((np.ones(len(rows), dtype=np.float32), rows.copy(), starts.copy()))
    profiles = profiles.tocsc()
    profiles.sum_duplicates()  # the change of format has sorted them, in linear time
    nearest = NearestNeighbors(n_neighbors=1, metric="cosine").fit(profiles.sqrt()).kneighbors()[1]
    return {(min(i, j), max(i, j)) for i, j in enumerate(nearest[:, 0].tolist())}
