"""The few documents of a large network that are worth scoring as the targets of a link.

Each source of evidence names its best: shared words, shared neighbours, and topics with popularity.
The work for one document is bounded, whatever the size of the network.
"""

from collections.abc import Callable, Iterator

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.utils import gen_batches

from sktopic._links.features import LinkFeatures, rarity_of
from sktopic._utils.clusters import kmeans, means, nearest_centres
from sktopic._utils.types import Floats

Rows = NDArray[np.intp]
LONGEST_LIST = 1000  # of the documents that have one word, or one neighbour
MOST_ENTRIES = 8000  # that are read from those lists for one document
N_REGIONS = 100
FEWEST_BY_WORDS, FEWEST_BY_OTHERS = 50, 25  # candidates, for up to ten suggestions
ROWS_AT_ONCE = 256
TIE_BREAK = 0.01  # the weight of popularity among the candidates


def shortlists(
    features: LinkFeatures,
    edges: sparse.csr_array,
    training_shares: Floats,
    topic_logits: Callable[[Floats], Floats],
    profiles: sparse.csr_array,
    linked: sparse.csr_array,
    shares: Floats,
    own: Rows,
    n: int,
) -> Iterator[tuple[slice, Rows, Rows]]:
    """Yield some documents at a time, and sorted pairs of one of them and a free target.

    The first four arguments describe the network, and the next four the documents. Each gets at
    least `n` targets, if so many are free.
    """
    n_targets, popularity = edges.shape[0], np.log1p(np.diff(edges.indptr))
    n_by_words, n_others = (c * max(n, 10) // 10 for c in (FEWEST_BY_WORDS, FEWEST_BY_OTHERS))
    by_word = features.profiles.T.tocsr()
    words, neighbours = Lists(by_word, by_word.data), Lists(edges, popularity[edges.indices])
    priors = features.weights[:, 2, None] * popularity  # for documents without links, and with
    regions = Regions(training_shares, n_others, lambda centre: priors + topic_logits(centre))
    bonus = (TIE_BREAK * popularity).astype(np.float32)
    most_linked, rarity = np.argsort(-popularity, kind="stable"), rarity_of(edges)
    for rows in gen_batches(len(shares), ROWS_AT_ONCE):
        links, batch = linked[rows], np.arange(rows.stop - rows.start)
        n_links = np.diff(links.indptr)
        regional = regions.best(shares[rows])[batch, np.minimum(n_links, 1)]
        found = [
            words.best(profiles[rows], n_by_words, bonus),
            neighbours.best(sparse.csr_array(links * rarity), n_others, bonus),
            (batch.repeat(n_others), regional.ravel()),
        ]
        is_known = own[rows] >= 0
        taken = np.append(
            _keys(batch.repeat(n_links), links.indices, n_targets),
            _keys(batch, own[rows], n_targets)[is_known],
        )
        # The most linked documents make up the number, even for one that has taken many of them.
        asking = batch.repeat(np.minimum(n + n_links + 1, n_targets))
        spare = _keys(asking, most_linked[ranks_within(asking)], n_targets)
        spare = spare[~np.isin(spare, taken)]
        keys = [spare[ranks_within(spare // n_targets) < n], *(_keys(*f, n_targets) for f in found)]
        yield rows, *np.divmod(np.setdiff1d(np.concatenate(keys), taken), n_targets)


def _keys(rows: Rows, columns: Rows, n_columns: int) -> Rows:
    return rows.astype(np.int64) * n_columns + columns


class Lists:
    """For each word or neighbour, the documents that have it: a pruned inverted index."""

    def __init__(self, lists: sparse.csr_array, merits: NDArray[np.floating]) -> None:
        """Keep of each row the entries with the greatest `merits`."""
        ones = np.ones(lists.nnz, dtype=int)
        self.lists = _within_budget(lists, merits, ones, LONGEST_LIST)

    def best(
        self, queries: sparse.csr_array, n: int, bonus: NDArray[np.float32]
    ) -> tuple[Rows, Rows]:
        """Return pairs of a query and one of its `n` best documents, by product and `bonus`."""
        lengths = np.diff(self.lists.indptr)[queries.indices]
        rarest = _within_budget(queries, queries.data / (1 + lengths), lengths, MOST_ENTRIES)
        products = rarest @ self.lists
        sizes = np.diff(products.indptr)
        scores = np.full((len(sizes), max(n, sizes.max())), -np.inf, dtype=np.float32)
        scores[np.arange(scores.shape[1]) < sizes[:, None]] = (
            products.data + bonus[products.indices]
        )
        # A bar, and not a partition's choice among ties, which would depend on the other rows.
        bars = np.maximum(np.partition(scores, -n, axis=1)[:, -n, None], 0)
        rows, places = np.divmod(np.flatnonzero(scores >= bars), scores.shape[1])
        order = np.lexsort((-scores[rows, places], rows))
        kept = order[ranks_within(rows) < n]
        return rows[kept], products.indices[products.indptr[rows[kept]] + places[kept]]


class Regions:
    """Clusters of the documents by their topics, each with its likeliest targets."""

    def __init__(self, shares: Floats, n: int, scores_of: Callable[[Floats], Floats]) -> None:
        """`scores_of` gives all documents' scores, as targets of one with these shares."""
        points = shares.astype(np.float32)
        labels = kmeans(points, points[np.linspace(0, len(points) - 1, N_REGIONS, dtype=int)])
        self.centres = means(shares, labels, np.ones(len(labels)))
        best = (np.argpartition(scores_of(centre), -n)[..., -n:] for centre in self.centres)
        self.targets = np.array([targets.copy() for targets in best])  # a view keeps all ranks

    def best(self, shares: Floats) -> Rows:
        """Return the targets of each document's region."""
        return self.targets[nearest_centres(shares, self.centres)]


def ranks_within(rows: Rows) -> Rows:
    """Return each item's place in its row, from 0. The rows are sorted."""
    return np.arange(len(rows)) - np.searchsorted(rows, rows)


def _within_budget(
    matrix: sparse.csr_array, merits: NDArray[np.floating], costs: NDArray[np.integer], budget: int
) -> sparse.csr_array:
    """Keep each row's entries with the greatest merits, as far as their costs fit a budget."""
    rows = np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))
    order = np.lexsort((-merits, rows))
    spent = np.append(0, np.cumsum(costs[order], dtype=np.int64))
    kept = order[spent[1:] - spent[matrix.indptr[rows]] <= budget]
    return sparse.csr_array((matrix.data[kept], (rows[kept], matrix.indices[kept])), matrix.shape)
