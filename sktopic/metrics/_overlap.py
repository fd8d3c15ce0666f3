"""Topics × topics similarities from the words that ranked lists share."""

from collections.abc import Iterable, Iterator, Sequence, Sized
from numbers import Real

import numpy as np
from scipy import sparse

from sktopic._data.counts import offsets
from sktopic._utils.memory import require_memory
from sktopic._utils.types import Floats

Lists = Sequence[list[str]]


def jaccard(left: Lists, right: Lists) -> Floats:
    """Return the share of each pair's words that are in both lists."""
    ranks_left, ranks_right = _ranks(left, right)
    shared = (ranks_left.sign() @ ranks_right.sign().T).toarray()
    return shared / (np.add.outer(topic_sizes(left), topic_sizes(right)) - shared)


def rbo(left: Lists, right: Lists, p: float) -> Floats:
    """Return the extrapolated rank-biased overlap of each pair."""
    ranks = _ranks(left, right)

    def agreements() -> Iterator[Floats]:
        for depth in range(1, max(map(len, left)) + 1):
            tops = [side.copy() for side in ranks]
            for top in tops:
                top.data = (top.data <= depth).astype(np.int64)
            yield (tops[0] @ tops[1].T).toarray() / depth

    return weigh_by_rank(agreements(), np.minimum.outer(topic_sizes(left), topic_sizes(right)), p)


def weigh_by_rank(agreements: Iterable[Floats], lengths: Floats, p: float) -> Floats:
    """Combine agreements at depths 1, 2, ... as RBO does, each pair down to its length."""
    if not isinstance(p, Real) or not 0 <= p < 1:
        raise ValueError(f"p must be at least 0 and less than 1, not {p!r}.")
    total = np.zeros(lengths.shape)
    for depth, agreement in enumerate(agreements, start=1):
        # The last agreement stands for all greater depths as well.
        weight = (1 - p) * (depth < lengths) + (depth == lengths)
        total += p ** (depth - 1) * weight * agreement
    return total.clip(0, 1)


def topic_sizes(topics: Sequence[Sized]) -> Floats:
    """Return each topic's number of words."""
    return np.array([len(words) for words in topics], dtype=np.float64)


def _ranks(left: Lists, right: Lists) -> tuple[sparse.csr_array, sparse.csr_array]:
    """Return a topics × words matrix of ranks, from 1, for each side."""
    n_pairs = len(left) * len(right)
    require_memory(40 * n_pairs, f"Comparing {n_pairs:,} pairs of topics", "Use fewer topics.")
    topics = [*left, *right]
    ids: dict[str, int] = {}
    columns = [ids.setdefault(word, len(ids)) for words in topics for word in words]
    ranks = np.concatenate([np.arange(1, len(words) + 1) for words in topics])
    matrix = sparse.csr_array((ranks, columns, offsets(topic_sizes(topics))))
    return matrix[: len(left)], matrix[len(left) :]
