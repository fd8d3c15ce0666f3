"""The relational topic model."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, replace
from numbers import Real
from typing import Any, ClassVar, Literal

import numpy as np
from scipy import sparse

from sktopic._links.edges import Catalog, pairs_of
from sktopic._links.prediction import LinkPredictorMixin, Nodes
from sktopic._utils.compat import Interval, StrOptions
from sktopic._utils.estimator import estimator
from sktopic._utils.saved import Array, saved
from sktopic._utils.types import Floats
from sktopic.base._documents import Documents
from sktopic.gibbs._base import GibbsTopicModel
from sktopic.gibbs._relational.links import FIRST_SWEEP, LinkFunction, Links
from sktopic.gibbs._sampler.factors import Factor
from sktopic.gibbs._sampler.modifiers import Modifiers
from sktopic.gibbs._sampler.tempering import LEARNING_END

_POSITIVE = Interval(Real, 1e-10, 1e4, closed="both")


@saved(_lengths=Array("documents", np.int64, least=0), _link_function=LinkFunction)
@estimator
class RTM(LinkPredictorMixin, GibbsTopicModel):
    """The relational topic model: LDA in which linked documents tend to share topics.

    `X` is a table with the columns ``text``, ``id`` and ``links``. Links have no direction.
    `transform` pulls a document's topics towards those of the training documents that it links to,
    which stay fixed. Training runs on one thread.

    Parameters
    ----------
    link_weight : "auto" or float
        The power to which each link's likelihood is raised. At 1, as in the paper, the words of a
        long document outweigh its links. "auto" raises it with the documents' length, to the extent
        that topics learned from the text alone predict the links.
    link_penalty : float
        The L2 penalty on η, the link function's coefficients.
    negative_ratio : float
        How many non-links (unlinked pairs) are drawn per link, to learn the link function and to
        counterbalance the links in the sweep. Predicted probabilities assume this ratio.
    link_new_rows : bool
        Whether `transform` also uses the links among the rows that it is given. A row's θ
        then depends on its batch.

    Attributes
    ----------
    link_coef_ : ndarray of shape (n_components,)
        η: how much sharing each topic adds to the log-odds of a link.
    link_intercept_ : float
        ν: the log-odds of a link between documents that share no topic.
    link_weight_ : float
        The links' weight, as given or as chosen by "auto".

    References
    ----------
    J. Chang and D. Blei, "Relational topic models for document networks", AISTATS, 2009.

    S. Terragni, PhD thesis, equations 19 to 21.

    Examples
    --------
    >>> from sktopic import RTM
    >>> from sktopic.datasets import make_document_network
    >>> corpus = make_document_network(200, 3, random_state=0).corpus
    >>> model = RTM(3, max_iter=200, random_state=0).fit(corpus)
    >>> bool(model.link_coef_.min() > 0)
    True
    >>> model.suggest_links(corpus[:2], n=3).columns.tolist()
    ['row', 'source', 'target', 'score']
    """

    _: KW_ONLY
    link_weight: Literal["auto"] | float = "auto"
    link_penalty: float = 0.1
    negative_ratio: float = 1.0
    link_new_rows: bool = False

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **GibbsTopicModel._parameter_constraints,
        "link_weight": [StrOptions({"auto"}), Interval(Real, 0, 1e4, closed="both")],
        "link_penalty": [_POSITIVE],
        "negative_ratio": [_POSITIVE],
        "link_new_rows": ["boolean"],
    }
    _search_space: ClassVar[dict[str, Any]] = {
        **GibbsTopicModel._search_space,
        "link_weight": (0.5, 30.0, "log-uniform"),
    }

    def _factors(self, documents: Documents, n_topics: int, seed: int) -> list[Factor]:
        self._learn_network(documents)
        self._link_function = LinkFunction(np.zeros(n_topics))
        factors = super()._factors(documents, n_topics, seed)
        if not self.n_links_:
            return factors
        return [*self._link_factors(documents, self._links(self._edges, n_topics, seed)), *factors]

    def _links(self, edges: sparse.csr_array, n_topics: int, seed: int) -> Links:
        """Return the factor of some edges, with a function that is yet to be learned."""
        penalty, ratio, weight = float(self.link_penalty), float(self.negative_ratio), None
        if not isinstance(self.link_weight, str):
            weight = float(self.link_weight)
        elif self.warm_start:  # the chain no longer shows what the text alone would give
            weight = getattr(self, "link_weight_", 0) or None
        n_sweeps = self._n_sweeps()  # the links act sooner in a short chain
        first = LEARNING_END if n_sweeps is None else min(FIRST_SWEEP, n_sweeps // 20 * 10)
        return Links(edges, LinkFunction(np.zeros(n_topics)), weight, penalty, ratio, seed, first)

    def _link_factors(self, documents: Documents, links: Links) -> list[Factor]:
        """Return the links' factor, last, with any that it depends on."""
        return [links]

    def _conclude(self, documents: Documents, factors: Sequence[Factor], expected: Floats) -> None:
        self._lengths = documents.counts.doc_lengths
        self._training_nodes = Nodes(expected / np.maximum(self._lengths, 1)[:, None])
        self.link_weight_ = 0.0
        for factor in factors:
            if isinstance(factor, Links):
                nodes = factor.learn(expected, self._lengths, 0)
                factor.function = factor.function.frozen(nodes.shares)
                if factor.edges is self._edges:
                    self._training_nodes, self._link_function = nodes, factor.function
                    self.link_weight_ = factor.weight or 0.0
        self.link_coef_ = self._link_function.coefficients
        self.link_intercept_ = self._link_function.intercept

    def _expect(self, documents: Documents) -> tuple[Floats, Modifiers]:
        return self._place(documents)[:2]

    def _new_nodes(self, documents: Documents) -> Nodes:
        return self._place(documents)[2]

    def _place(self, documents: Documents) -> tuple[Floats, Modifiers, Nodes]:
        """Sample new documents, and describe them for the link function."""
        catalog, known, lengths = self._catalog, self._training_nodes, self._lengths
        catalog.warn_of_reused_ids(documents)
        expected, modifiers, nodes = self._sample_among(documents, catalog, known, lengths)
        if self.link_new_rows and documents.column("id") is not None:
            # Sample again, with the new rows' first estimates added to the neighbours.
            catalog, known = catalog.extended(documents), known.extended(nodes)
            lengths = np.append(lengths, documents.counts.doc_lengths)
            expected, modifiers, again = self._sample_among(documents, catalog, known, lengths)
            nodes = replace(nodes, shares=again.shares)
        return expected, modifiers, nodes

    def _sample_among(
        self, documents: Documents, catalog: Catalog, known: Nodes, lengths: Any
    ) -> tuple[Floats, Modifiers, Nodes]:
        """Sample new documents, with their neighbours' topics held fixed."""
        own_lengths = np.maximum(documents.counts.doc_lengths, 1)[:, None]
        nodes = Nodes(np.empty((len(own_lengths), 0)))  # without topics as yet
        modifiers = Modifiers(neighbours=(known.shares, lengths))
        if self.n_links_:
            edges = catalog.resolve(documents, "links")
            nodes = self._describe(nodes, documents, edges, known)
            offsets = self._link_function.offsets(nodes, known, pairs_of(edges))
            modifiers.terms.append(self._link_function.term(edges, offsets, self.link_weight_))
        self._modify(modifiers, nodes, documents, catalog)
        expected = self._sample(documents, modifiers)
        return expected, modifiers, replace(nodes, shares=expected / own_lengths)

    def _describe(
        self, nodes: Nodes, documents: Documents, edges: sparse.csr_array, known: Nodes
    ) -> Nodes:
        """Return new nodes with all that the link function sees besides topics."""
        return nodes

    def _modify(
        self, modifiers: Modifiers, nodes: Nodes, documents: Documents, catalog: Catalog
    ) -> None:
        """Add any modifiers for new documents besides those of their links."""

    def _topic_prior(self) -> Floats:
        return self.doc_topic_prior_
