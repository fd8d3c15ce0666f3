"""The relational models with constraints between documents."""

from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import KW_ONLY
from itertools import accumulate
from math import comb
from numbers import Real
from typing import Any, ClassVar, Literal

import numpy as np
from scipy import sparse

from sktopic._data.columns import EDGE_COLUMNS
from sktopic._data.labels import read_labels
from sktopic._links.edges import Catalog, draw_pairs, signed, undirected
from sktopic._links.prediction import Nodes
from sktopic._utils.compat import Interval, StrOptions
from sktopic._utils.estimator import estimator
from sktopic._utils.messages import warn
from sktopic._utils.saved import saved
from sktopic._utils.types import Floats
from sktopic.base import TopicTags
from sktopic.base._documents import Documents
from sktopic.gibbs._relational.links import LinkFunction, Links
from sktopic.gibbs._rtm import RTM
from sktopic.gibbs._sampler.factors import Factor, FixedTerm
from sktopic.gibbs._sampler.modifiers import Modifiers, Term

CONSTRAINT_COLUMNS = "must_link", "cannot_link"


@estimator
class RTMWithConstraints(RTM):
    """Base class of the models that read the columns ``must_link`` and ``cannot_link``.

    Parameters
    ----------
    constraint_fraction : float
        The share of all pairs of labelled training documents to constrain by `y`: a pair with
        a label in common is must-linked, and any other cannot-linked. Constraints in the table take
        precedence. None, NaN and -1 mean no label.
    draw_cannot_links : bool
        If False, `constraint_fraction` gives the same number of pairs, but draws only must-links,
        as the thesis's experiments do. If fewer pairs than that share a label, it takes them all.
    transform_constraints : bool
        Whether `transform` reads its rows' constraints. If these come from labels, that leaks
        the labels into θ.

    Attributes
    ----------
    n_constraints_ : int
        The number of constrained pairs.
    """

    _: KW_ONLY
    constraint_fraction: float = 0.0
    draw_cannot_links: bool = True
    transform_constraints: bool = False

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **RTM._parameter_constraints,
        "constraint_fraction": [Interval(Real, 0, 1, closed="both")],
        "draw_cannot_links": ["boolean"],
        "transform_constraints": ["boolean"],
    }
    _search_space: ClassVar[dict[str, Any]] = {
        **RTM._search_space,
        "constraint_fraction": (1e-4, 0.5, "log-uniform"),
    }
    _edge_columns = EDGE_COLUMNS

    @abstractmethod
    def _constraint_factor(self, edges: sparse.csr_array, n_topics: int, seed: int) -> Factor:
        """Return the factor of the training documents' constraints."""

    @abstractmethod
    def _constraint_term(self, edges: sparse.csr_array) -> Term:
        """Return the term of new documents' constraints."""

    def _factors(self, documents: Documents, n_topics: int, seed: int) -> list[Factor]:
        factors, catalog = super()._factors(documents, n_topics, seed), self._catalog
        must, cannot = (catalog.within(documents, name) for name in CONSTRAINT_COLUMNS)
        edges = signed(must, cannot, self.ids_, self.ids_)
        if self.constraint_fraction and documents.y is None:
            warn("constraint_fraction does nothing without labels. Pass y.")
        elif self.constraint_fraction:
            draw = _draw_any_pairs if self.draw_cannot_links else _draw_must_links
            rng = np.random.default_rng([seed, 1])
            drawn = draw(_members(documents), float(self.constraint_fraction), rng)
            edges = (2 * edges + drawn).sign()
        self.n_constraints_ = edges.nnz // 2
        return [*factors, self._constraint_factor(edges, n_topics, seed)] if edges.nnz else factors

    def _modify(
        self, modifiers: Modifiers, nodes: Nodes, documents: Documents, catalog: Catalog
    ) -> None:
        if self.transform_constraints:
            must, cannot = (catalog.resolve(documents, name) for name in CONSTRAINT_COLUMNS)
            ids = documents.column("id") or range(must.shape[0])
            modifiers.terms.append(self._constraint_term(signed(must, cannot, ids, catalog.ids)))

    def __sklearn_tags__(self) -> TopicTags:
        tags = super().__sklearn_tags__()
        tags.needs_labels = bool(self.constraint_fraction)
        return tags


@estimator
class ConstrainedRTM(RTMWithConstraints):
    """`RTM` with constraints on which documents should share topics (the thesis's D-CRTM).

    A token becomes more likely to take a topic if that topic is prominent in must-linked documents,
    and less likely if it is prominent in cannot-linked ones.

    Parameters
    ----------
    potential : {"normalized", "unnormalized"}
        Whether prominence is one plus the topic's share of the document, or its token count.
    constraint_floor : float
        λ of the unnormalised potential. Counts below it are taken as λ, so a larger value weakens
        the constraints.

    References
    ----------
    S. Terragni, E. Fersini and E. Messina, "Constrained relational topic models",
    Information Sciences, 2020.

    S. Terragni, PhD thesis, equations 44 and 46.

    Examples
    --------
    >>> from sktopic import ConstrainedRTM
    >>> from sktopic.datasets import make_document_network
    >>> corpus = make_document_network(100, 3, random_state=0).corpus
    >>> model = ConstrainedRTM(3, constraint_fraction=0.1, max_iter=200, random_state=0)
    >>> model.fit(corpus, corpus["label"]).n_constraints_
    495
    """

    _: KW_ONLY
    potential: Literal["normalized", "unnormalized"] = "normalized"
    constraint_floor: float = 1.0

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **RTMWithConstraints._parameter_constraints,
        "potential": [StrOptions({"normalized", "unnormalized"})],
        "constraint_floor": [Interval(Real, 1e-10, 1e10, closed="both")],
    }

    def _constraint_factor(self, edges: sparse.csr_array, n_topics: int, seed: int) -> Factor:
        return FixedTerm(self._constraint_term(edges))

    def _constraint_term(self, edges: sparse.csr_array) -> Term:
        if self.potential == "normalized":
            return Term("SharePotential", edges)
        return Term("CountPotential", edges, float(self.constraint_floor))


@saved(_constraint_function=LinkFunction)
@estimator
class BiRTM(RTMWithConstraints):
    """`RTM` with the constraints between documents as a second network.

    In that network, a must-link is an observed link and a cannot-link is an observed non-link. The
    network has its own link function.

    Parameters
    ----------
    constraint_weight : float
        The power to which each constraint's likelihood is raised.

    Attributes
    ----------
    constraint_coef_ : ndarray of shape (n_components,)
        η′, the coefficients of the constraints' link function.
    constraint_intercept_ : float
        ν′, the intercept of the constraints' link function.

    References
    ----------
    S. Terragni, PhD thesis, equation 48.

    Examples
    --------
    >>> from sktopic import BiRTM
    >>> from sktopic.datasets import make_document_network
    >>> corpus = make_document_network(100, 3, random_state=0).corpus
    >>> model = BiRTM(3, constraint_fraction=0.1, max_iter=200, random_state=0)
    >>> bool(model.fit(corpus, corpus["label"]).constraint_coef_.min() > 0)
    True
    """

    _: KW_ONLY
    constraint_weight: float = 1.0

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **RTMWithConstraints._parameter_constraints,
        "constraint_weight": [Interval(Real, 0, 1e4, closed="both")],
    }

    def _constraint_factor(self, edges: sparse.csr_array, n_topics: int, seed: int) -> Factor:
        if edges.max() < 1:
            warn("BiRTM learns nothing from cannot-links alone. Use ConstrainedRTM.")
        links = self._links(edges, n_topics, seed)
        links.weight, links.supervises = float(self.constraint_weight), True
        links.suits_clusters = False  # the topics and this function shape each other slowly
        return links

    def _conclude(self, documents: Documents, factors: Sequence[Factor], expected: Floats) -> None:
        super()._conclude(documents, factors, expected)
        self._constraint_function = LinkFunction(np.zeros(expected.shape[1]))
        for factor in factors:
            if isinstance(factor, Links) and factor.edges is not self._edges:
                self._constraint_function = factor.function
        self.constraint_coef_ = self._constraint_function.coefficients
        self.constraint_intercept_ = self._constraint_function.intercept

    def _constraint_term(self, edges: sparse.csr_array) -> Term:
        offsets = np.full(edges.nnz, self.constraint_intercept_)
        return self._constraint_function.term(edges, offsets, float(self.constraint_weight))


def _members(documents: Documents) -> sparse.csr_array:
    """Return the documents × labels indicator matrix."""
    n_rows = documents.n_rows
    classes, label_sets = read_labels(documents.y, n_rows)
    rows = np.repeat(np.arange(n_rows), list(map(len, label_sets)))
    columns = np.array([label for labels in label_sets for label in labels], dtype=int)
    return sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), (n_rows, len(classes)))


def _draw_any_pairs(
    members: sparse.csr_array, fraction: float, rng: np.random.Generator
) -> sparse.csr_array:
    """Draw pairs of labelled documents; 1 if they share a label, and else -1."""
    labelled, n_rows = np.flatnonzero(np.diff(members.indptr)), members.shape[0]
    pairs = labelled[draw_pairs(len(labelled), fraction, rng)]
    alike = np.diff((members[pairs[:, 0]] * members[pairs[:, 1]]).indptr) > 0
    return undirected(pairs[alike], n_rows) - undirected(pairs[~alike], n_rows)


def _draw_must_links(
    members: sparse.csr_array, fraction: float, rng: np.random.Generator
) -> sparse.csr_array:
    """Draw the same number of pairs, each within one label (thesis, section 4.2.4).

    A pair that shares several labels may be drawn for each, and then counts once.
    """
    by_label = members.tocsc()
    groups = [rows for rows in np.split(by_label.indices, by_label.indptr[1:-1]) if len(rows) > 1]
    n_alike = [comb(len(rows), 2) for rows in groups]
    n_all = comb(np.count_nonzero(np.diff(members.indptr)), 2)
    n_pairs = min(int(round(fraction * n_all, 6)), total := sum(n_alike))
    ends = [0, *(n_pairs * so_far // total for so_far in accumulate(n_alike))]
    drawn = [
        rows[draw_pairs(len(rows), quota / n, rng)]
        for rows, quota, n in zip(groups, np.diff(ends), n_alike, strict=True)
    ]
    return undirected(np.vstack([np.empty((0, 2), np.intp), *drawn]), members.shape[0])
