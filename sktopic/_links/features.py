"""What speaks for a link besides the topics: shared words, shared neighbours, popularity.

Topics tell which region of a network a document lies in, but hardly which ten documents of it.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sktopic._data.counts import Counts
from sktopic._links.edges import pairs_of
from sktopic._utils.compat import logistic_regression
from sktopic._utils.saved import Array, saved
from sktopic._utils.threads import one_blas_thread

MOST_LINKS, NON_LINKS_PER_LINK = 500, 30  # plenty for four weights
PAIRS_AT_ONCE = 2**20


@saved(
    "Likeness",
    idf=Array("words", np.float32, least=1),
    profiles=Array("documents words", np.float32, container=sparse.csr_array),
    weights=Array("two four"),
)
@dataclass(frozen=True)
class LinkFeatures:
    """Logistic regressions from three features of a pair of documents to a link.

    The first is for documents that have no links yet, whose words must count for more.
    """

    idf: NDArray[np.float32]
    profiles: sparse.csr_array  # the training documents' TF-IDF, of length 1
    weights: NDArray[np.float64]  # a row for each regression, with its intercept last

    @classmethod
    def learn(cls, counts: Counts, edges: sparse.csr_array) -> "LinkFeatures":
        """Tell a sample of the links from pairs that have none."""
        words = counts.floats(np.float32)
        uses = np.bincount(words.indices, minlength=words.shape[1])
        idf = (1 + np.log((1 + words.shape[0]) / (1 + uses))).astype(np.float32)
        unweighted = cls(idf, _profiles(words, idf), np.zeros((2, 4)))
        features, is_link = unweighted._examples(edges)
        if is_link.all():  # everything is linked
            return unweighted
        weights = [_regress(features * used, is_link) for used in ([1, 0, 1], [1, 1, 1])]
        return replace(unweighted, weights=np.array(weights))

    def logits(
        self, counts: Counts, linked: sparse.csr_array, edges: sparse.csr_array
    ) -> Iterator[tuple[slice, NDArray[np.float64]]]:
        """Yield some documents at a time, and their log-odds against all training documents."""
        profiles = self.profiles_of(counts)
        popularity, has_links = np.log1p(np.diff(edges.indptr)), np.diff(linked.indptr) > 0
        for rows, cosines, shared in self._features(profiles, linked, edges):
            a, b, c, intercept = self.weights[has_links[rows].astype(int)].T[:, :, None]
            yield rows, a * cosines + b * shared + c * popularity + intercept

    def profiles_of(self, counts: Counts) -> sparse.csr_array:
        """Return the TF-IDF of some documents."""
        return _profiles(counts.floats(np.float32), self.idf)

    def pair_scorer(
        self, profiles: sparse.csr_array, linked: sparse.csr_array, edges: sparse.csr_array
    ) -> Callable[[NDArray[np.intp]], NDArray[np.float64]]:
        """Return a function for the `logits` of some pairs, whose time is not a hub's size."""
        n_targets, popularity = edges.shape[0], np.log1p(np.diff(edges.indptr))
        has_links, weighted = (
            np.diff(linked.indptr) > 0,
            sparse.csr_array(linked * rarity_of(edges)),
        )
        links = np.sort(np.ravel_multi_index(edges.nonzero(), edges.shape))

        def logits(pairs: NDArray[np.intp]) -> NDArray[np.float64]:
            sources, targets = pairs.T
            cosines = (profiles[sources] * self.profiles[targets]).sum(axis=1)
            near = weighted[sources]
            wanted = np.repeat(targets * n_targets, np.diff(near.indptr)) + near.indices
            near.data *= links.take(np.searchsorted(links, wanted), mode="clip") == wanted
            a, b, c, intercept = self.weights[has_links[sources].astype(int)].T
            shared = np.log1p(near.sum(axis=1))
            return a * cosines + b * shared + c * popularity[targets] + intercept

        return logits

    def _features(
        self, profiles: sparse.csr_array, linked: sparse.csr_array, edges: sparse.csr_array
    ) -> Iterator[tuple[slice, NDArray[np.float32], NDArray[np.float32]]]:
        by_word, weighted = self.profiles.T.tocsr(), sparse.csr_array(linked * rarity_of(edges))
        step = max(1, PAIRS_AT_ONCE // edges.shape[0])
        for start in range(0, profiles.shape[0], step):
            rows = slice(start, start + step)
            shared = (weighted[rows] @ edges).log1p()
            yield rows, (profiles[rows] @ by_word).toarray(), shared.toarray()

    def _examples(self, edges: sparse.csr_array) -> tuple[NDArray[np.float64], NDArray[np.bool_]]:
        rng = np.random.default_rng(0)
        sources, targets = pairs_of(edges)[rng.permutation(edges.nnz)[:MOST_LINKS]].T
        non_links = rng.integers(edges.shape[0], size=(len(sources), NON_LINKS_PER_LINK))
        others = np.column_stack([targets, non_links])
        is_link = np.broadcast_to(np.arange(others.shape[1]) == 0, others.shape)
        features = np.empty((*others.shape, 3))
        # A link that is to be found is not yet among its target's.
        features[..., 2] = np.log1p(np.diff(edges.indptr)[others] - is_link)
        linked = edges[sources]
        usable = is_link | (others != sources[:, None])
        for rows, *tables in self._features(self.profiles[sources], linked, edges):
            for feature, table in enumerate(tables):
                features[rows, :, feature] = np.take_along_axis(table, others[rows], 1)
            usable[rows, 1:] &= np.take_along_axis(linked[rows].toarray(), non_links[rows], 1) == 0
        return features[usable], is_link[usable]


def rarity_of(edges: sparse.csr_array) -> NDArray[np.float32]:
    """Return Adamic and Adar's weights: a shared neighbour says the more, the fewer its links."""
    return 1 / np.log1p(np.maximum(np.diff(edges.indptr), 1), dtype=np.float32)


def _regress(features: NDArray[np.float64], is_link: NDArray[np.bool_]) -> NDArray[np.float64]:
    with one_blas_thread():
        regression = logistic_regression(0.1, solver="newton-cholesky").fit(features, is_link)
    even_odds = regression.intercept_[0] + np.log((~is_link).sum() / is_link.sum())
    return np.append(regression.coef_[0], even_odds)


def _profiles(words: sparse.csr_array, idf: NDArray[np.float32]) -> sparse.csr_array:
    """Turn a copy of the counts into TF-IDF of length 1."""
    words.data = (1 + np.log(words.data)) * idf[words.indices]
    words.data /= np.repeat(np.sqrt(words.power(2).sum(axis=1)), np.diff(words.indptr))
    return words
