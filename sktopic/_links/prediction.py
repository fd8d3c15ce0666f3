"""What every relational model can be asked about links."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar, Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import expit, log_expit, softmax
from sklearn.utils import gen_batches
from sklearn.utils.validation import check_is_fitted

from sktopic._data.columns import cell_ids
from sktopic._links.edges import Catalog
from sktopic._links.features import LinkFeatures
from sktopic._links.shortlist import ranks_within, shortlists
from sktopic._utils.memory import FLOATS_AT_ONCE, require_memory
from sktopic._utils.messages import check_count, check_option, name_some, warn
from sktopic._utils.progress import progress_bar
from sktopic._utils.saved import Array, saved
from sktopic._utils.types import Floats
from sktopic.base import BaseTopicModel, TopicTags
from sktopic.base._documents import Documents, read_documents

if TYPE_CHECKING:
    import pandas as pd

# The topics have been fitted to the training links, so a regression would trust them too far.
TOPICS_WEIGHT = 0.2
MOST_SCORED_WHOLE = 10_000  # training documents; about here a shortlist becomes the quicker way
Ranked = tuple[slice, NDArray[np.intp], Floats]  # some rows, their best targets and the log-odds


@saved(
    "Nodes",
    shares=Array("documents topics"),
    words=[None, Array("documents words", container=sparse.csr_array)],
    blocks=[None, Array("documents", np.signedinteger)],
)
@dataclass(frozen=True)
class Nodes:
    """Documents as a link function sees them."""

    shares: Floats
    words: Any = None  # for the functions that use them, as are the blocks
    blocks: Any = None

    def take(self, rows: Any) -> "Nodes":
        """Return some of the documents."""
        if self.words is None:
            return Nodes(self.shares[rows])
        return Nodes(self.shares[rows], self.words[rows], self.blocks[rows])

    def extended(self, more: "Nodes") -> "Nodes":
        """Return these documents and those."""
        shares = np.vstack([self.shares, more.shares])
        if self.words is None:
            return Nodes(shares)
        words = sparse.vstack([self.words, more.words], format="csr")
        return Nodes(shares, words, np.append(self.blocks, more.blocks))


@saved(
    _catalog=Catalog,
    _training_nodes=Nodes,
    _edges=Array("documents documents", np.floating, container=sparse.csr_array),
    _link_features=[None, LinkFeatures],
)
class LinkPredictorMixin(BaseTopicModel):
    """A model sets `_training_nodes` and `_link_function`, with its two kinds of logits.

    Attributes
    ----------
    ids_ : ndarray of shape (n_documents,)
        The training documents' ids.
    n_links_ : int
        The number of distinct links among them.
    """

    _edge_columns: ClassVar[tuple[str, ...]] = ("links",)
    _training_nodes: Nodes
    _link_function: Any
    _link_features: Any

    def _new_nodes(self, documents: Documents) -> Nodes:
        """Return new documents as the link function sees them."""
        raise NotImplementedError

    def _topic_prior(self) -> Floats:
        """Return each topic's weight before anything is known."""
        raise NotImplementedError

    def predict_links(self, pairs: Iterable[Any], X: Any = None) -> Floats:
        """Return the probability of a link for each pair of documents.

        Parameters
        ----------
        pairs : list of pairs, or array of shape (n_pairs, 2)
            Ids of training documents, or of rows of `X`.
        X : table, default=None
            New documents, with an ``id`` column. Their own links shape their topics, so leave
            out those that are to be predicted.

        Returns
        -------
        probabilities : ndarray of shape (n_pairs,)
            Among links and non-links in the mix that the model was trained on. They rank
            pairs, and are far above the chance that any two documents are linked.
        """
        self._require_links()
        catalog, nodes = self._catalog, self._training_nodes
        if X is not None:
            documents = read_documents(self, X)
            if documents.column("id") is None:
                raise ValueError("X needs an 'id' column, for the pairs to name its rows.")
            catalog, nodes = catalog.extended(documents), nodes.extended(self._new_nodes(documents))
        listed = pairs.to_numpy().tolist() if hasattr(pairs, "to_numpy") else list(pairs)
        if any(isinstance(pair, str) or np.shape(pair) != (2,) for pair in listed):
            raise ValueError("pairs must hold pairs of ids, such as [('a', 'b')].")
        rows = _rows(catalog, [id_ for pair in listed for id_ in pair]).reshape(-1, 2)
        parts = np.array_split(rows, 1 + len(rows) * len(self.components_) // FLOATS_AT_ONCE)
        return expit(np.concatenate([self._link_function.logits(nodes, nodes, p) for p in parts]))

    def suggest_links(
        self, X: Any, n: int = 10, *, method: Literal["combined", "link_function"] = "combined"
    ) -> "pd.DataFrame":
        """Return the training documents that each document is most likely to link to.

        Itself and those that it is linked to already are left out. With over 10,000 training
        documents, the default method scores only a shortlist for each document.

        Parameters
        ----------
        X : texts, token lists, table or count matrix
            The documents, in any form that `fit` takes. For training documents, pass their rows.
        n : int, default=10
            How many for each.
        method : {"combined", "link_function"}, default="combined"
            "link_function" ranks as `predict_links` does, by the model's own function.
            "combined" also weighs shared words, shared neighbours and a document's number of
            links, and finds far more of the true links.

        Returns
        -------
        links : pandas.DataFrame
            Up to `n` rows for each document, its best first. ``row`` is its position in `X`,
            ``source`` its id if `X` has ids, and ``target`` the training document's id.
            ``score``, from 0 to 1, ranks pairs, and is far above the chance of a link.
        """
        import pandas as pd

        self._require_links()
        check_count("n", n)
        check_option("method", method, ["combined", "link_function"])
        documents, n = read_documents(self, X), min(int(n), len(self.ids_))
        nodes, linked = self._new_nodes(documents), self._catalog.resolve(documents, "links")
        self._check_clues(documents, linked)
        n_rows = len(nodes.shares)
        require_memory(100 * n_rows * n, f"{n_rows * n:,} suggestions", "Lower n.")
        sources = documents.column("id")
        own = np.array([self._catalog.row_of.get(id_, -1) for id_ in sources or [None] * n_rows])
        best, logits = np.empty((n_rows, n), dtype=int), np.empty((n_rows, n))
        if method == "combined" and len(self.ids_) > max(MOST_SCORED_WHOLE, 200 * n):
            parts = self._best_of_shortlists(documents, nodes, linked, own, n)
        else:
            parts = self._best_of_all(documents, nodes, linked, own, n, method)
        with progress_bar(n_rows, "Suggesting", "document", getattr(self, "verbose", False)) as bar:
            for rows, targets, scores in parts:
                best[rows], logits[rows] = targets, scores
                bar.update(len(scores))
        is_free = np.isfinite(logits)
        table: dict[str, Any] = {"row": is_free.nonzero()[0]}
        if sources:
            table["source"] = [sources[row] for row in table["row"]]
        table |= {"target": self.ids_[best[is_free]].tolist(), "score": expit(logits[is_free])}
        return pd.DataFrame(table)

    def _best_of_all(
        self, documents: Documents, nodes: Nodes, linked: Any, own: Any, n: int, method: str
    ) -> Iterator[Ranked]:
        parts: Iterable[tuple[slice, Any]] = self._link_features.logits(
            documents.counts, linked, self._edges
        )
        weight = TOPICS_WEIGHT
        if method == "link_function":
            batches = gen_batches(len(own), 1 + FLOATS_AT_ONCE // len(self.ids_))
            parts, weight = ((rows, 0) for rows in batches), 1
        for rows, by_features in parts:
            scores = self._link_function.all_logits(nodes.take(rows), self._training_nodes)
            scores *= weight
            scores += by_features
            scores[linked[rows].nonzero()] = -np.inf
            scores[own[rows] >= 0, own[rows][own[rows] >= 0]] = -np.inf
            top = np.sort(np.argpartition(scores, -n, axis=1)[:, -n:], axis=1)
            order = np.argsort(-np.take_along_axis(scores, top, 1), axis=1, kind="stable")
            best = np.take_along_axis(top, order, 1)
            yield rows, best, np.take_along_axis(scores, best, 1)

    def _best_of_shortlists(
        self, documents: Documents, nodes: Nodes, linked: Any, own: Any, n: int
    ) -> Iterator[Ranked]:
        features, function, training = (
            self._link_features,
            self._link_function,
            self._training_nodes,
        )
        profiles = features.profiles_of(documents.counts)
        by_features = features.pair_scorer(profiles, linked, self._edges)
        source_sizes = np.diff(profiles.indptr) + np.diff(linked.indptr) + nodes.shares.shape[1]
        target_sizes = np.diff(features.profiles.indptr)

        def by_topics(shares: Floats) -> Floats:
            return TOPICS_WEIGHT * function.all_logits(Nodes(shares[None]), training)

        def score(pairs: NDArray[np.intp]) -> Floats:
            return TOPICS_WEIGHT * function.logits(nodes, training, pairs) + by_features(pairs)

        network = features, self._edges, training.shares, by_topics
        for rows, within, targets in shortlists(*network, profiles, linked, nodes.shares, own, n):
            pairs = np.column_stack([rows.start + within, targets])
            blocks = np.cumsum(source_sizes[pairs[:, 0]] + target_sizes[targets]) // FLOATS_AT_ONCE
            parts = np.split(pairs, np.flatnonzero(np.diff(blocks)) + 1) if len(pairs) else []
            scores = np.concatenate([[], *map(score, parts)])
            ranks = ranks_within(within)
            order, places = (
                np.lexsort((-scores, within))[ranks < n],
                (within[ranks < n], ranks[ranks < n]),
            )
            best = np.zeros((rows.stop - rows.start, n), dtype=np.intp)
            logits = np.full(best.shape, -np.inf)
            best[places], logits[places] = targets[order], scores[order]
            yield rows, best, logits

    def predict_words(self, links: Iterable[Any]) -> Floats:
        """Return the distribution of a word in each document of which only links are known.

        Parameters
        ----------
        links : list of lists
            For each document, the ids of the training documents that it links to. Other ids
            are ignored.

        Returns
        -------
        probabilities : ndarray of shape (n_documents, n_words)
            Rows sum to 1; column j is ``words_[j]``.
        """
        self._require_links()
        given = links.to_list() if hasattr(links, "to_list") else links
        cells = [cell_ids(cell, "links", row) for row, cell in enumerate(given)]
        self._catalog.warn_of_other_type(cells, "links")
        n_topics, n_words = self.components_.shape
        require_memory(8 * len(cells) * n_words, f"{len(cells):,} rows of words", "Ask for fewer.")
        one_word = Nodes(np.eye(n_topics))  # a document of one word, for each topic of it
        logs = np.tile(np.log(self._topic_prior()), (len(cells), 1))
        row_of = self._catalog.row_of
        for row, cell in zip(logs, cells, strict=True):
            known = sorted({row_of[id_] for id_ in cell if id_ in row_of})
            neighbours = Nodes(self._training_nodes.shares[known])
            row += log_expit(self._link_function.all_logits(one_word, neighbours)).sum(axis=1)
        return softmax(logs, axis=1) @ self.components_ if cells else np.empty((0, n_words))

    def _learn_network(self, documents: Documents) -> None:
        self._catalog = Catalog.of(documents, self._edge_columns)
        self._edges = self._catalog.within(documents, "links")
        self.ids_ = np.fromiter(self._catalog.ids, dtype=object, count=len(self._catalog.ids))
        self.n_links_ = self._edges.nnz // 2
        self._link_features = (
            LinkFeatures.learn(documents.counts, self._edges) if self.n_links_ else None
        )

    def _check_clues(self, documents: Documents, linked: sparse.csr_array) -> None:
        """Notice documents that would get nothing but the most linked ones."""
        texts = documents.texts if documents.table is None else None
        if texts and all(isinstance(text, str) and text in self._catalog.row_of for text in texts):
            raise ValueError(
                f"X holds ids, such as {texts[0]!r}, and not documents. Pass their rows of the "
                "table, as in corpus[corpus['id'].isin(ids)]."
            )
        is_bare = (documents.counts.matrix.sum(axis=1) == 0) & (np.diff(linked.indptr) == 0)
        if is_bare.any():
            warn(
                f"These rows of X have no known word and no link, so their suggestions say little: "
                f"{name_some(np.flatnonzero(is_bare).tolist())}."
            )

    def _require_links(self) -> None:
        check_is_fitted(self)
        if not self.n_links_:
            raise ValueError(
                f"This {type(self).__name__} was fitted without links, and knows nothing of them. "
                "Fit it on a table with the columns 'id' and 'links'."
            )

    def __sklearn_tags__(self) -> TopicTags:
        tags = super().__sklearn_tags__()
        tags.needs_links = True
        tags.reads_columns += ["id", *self._edge_columns]
        return tags


def _rows(catalog: Catalog, ids: list[Any]) -> NDArray[np.intp]:
    if unknown := list(dict.fromkeys(id_ for id_ in ids if id_ not in catalog.row_of)):
        raise ValueError(
            f"No training document has the id {name_some(unknown)}. Pass new documents as X."
        )
    return np.array([catalog.row_of[id_] for id_ in ids], dtype=np.intp)
