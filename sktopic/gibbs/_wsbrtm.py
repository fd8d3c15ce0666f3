"""The weighted stochastic block relational topic model."""

from collections.abc import Sequence
from dataclasses import KW_ONLY, replace
from numbers import Integral, Real
from typing import Any, ClassVar

import numpy as np
from scipy import sparse

from sktopic._links.edges import Catalog
from sktopic._links.prediction import Nodes
from sktopic._utils.compat import Interval
from sktopic._utils.estimator import estimator
from sktopic._utils.saved import Array, Sizes, are_below, saved
from sktopic._utils.types import Floats
from sktopic.base._documents import Documents
from sktopic.gibbs._relational.blocks import BlockLinkFunction, BlockModel, Blocks, links_to_blocks
from sktopic.gibbs._relational.links import Links
from sktopic.gibbs._rtm import RTM
from sktopic.gibbs._sampler.factors import Factor
from sktopic.gibbs._sampler.modifiers import Modifiers, Rows

_PRIOR = [Interval(Real, 1e-10, 1e10, closed="both")]


@saved(
    blocks_=Array("documents", np.signedinteger),
    block_topic_=Array("blocks topics"),
    _block_model=[None, BlockModel],
)
@estimator
class WSBRTM(RTM):
    """`RTM` whose documents form communities (blocks) with their own topics and link rates.

    A block's topics are the prior of its documents' θ, scaled to the sum of α. A link depends
    on shared topics, shared words and the two blocks. A new document joins the block that
    its links suggest; without links or words it has none.

    Parameters
    ----------
    n_blocks : int
        The number of blocks, at most 1,000.
    block_prior : float
        γ, the Dirichlet prior on the blocks' sizes.
    block_topic_prior : float
        α′, the Dirichlet prior on each block's topic shares.
    rate_shape : float
        a, the shape of the Gamma prior on the rate of links between two blocks.
    rate_inverse_scale : float
        b, the inverse scale of that Gamma prior.

    Attributes
    ----------
    blocks_ : ndarray of shape (n_documents,)
        Each training document's block at the end of the chain; -1 if there were no links.
    block_topic_ : ndarray of shape (n_blocks, n_components)
        π, each block's topic shares.
    block_link_rate_ : ndarray of shape (n_blocks, n_blocks)
        Ω, the expected number of links for a pair of documents.

    References
    ----------
    W. Yang, J. Boyd-Graber and P. Resnik, "A discriminative topic model using document
    network structure", ACL, 2016.

    S. Terragni, PhD thesis, equations 22 and 23.

    Examples
    --------
    >>> from sktopic import WSBRTM
    >>> from sktopic.datasets import make_document_network
    >>> corpus = make_document_network(200, 3, random_state=0).corpus
    >>> model = WSBRTM(3, n_blocks=3, max_iter=200, random_state=0).fit(corpus)
    >>> model.block_link_rate_.argmax(axis=1)  # each block links most to itself
    array([0, 1, 2])
    """

    _: KW_ONLY
    n_blocks: int = 10
    block_prior: float = 1.0
    block_topic_prior: float = 1.0
    rate_shape: float = 1.0
    rate_inverse_scale: float = 1.0

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **RTM._parameter_constraints,
        "n_blocks": [Interval(Integral, 1, 1000, closed="both")],
        "block_prior": _PRIOR,
        "block_topic_prior": _PRIOR,
        "rate_shape": _PRIOR,
        "rate_inverse_scale": _PRIOR,
    }
    _search_space: ClassVar[dict[str, Any]] = {
        **RTM._search_space,
        "n_blocks": (2, 50),
        "block_prior": (0.1, 10.0, "log-uniform"),
        "block_topic_prior": (0.1, 10.0, "log-uniform"),
        "rate_shape": (0.1, 10.0, "log-uniform"),
        "rate_inverse_scale": (0.1, 10.0, "log-uniform"),
    }

    def _link_factors(self, documents: Documents, links: Links) -> list[Factor]:
        n_blocks, words = int(self.n_blocks), _word_shares(documents)
        priors = float(self.block_prior), float(self.block_topic_prior)
        rate_prior = float(self.rate_shape), float(self.rate_inverse_scale)
        blocks = Blocks(links.edges, n_blocks, *priors, rate_prior, links.seed, links.first_sweep)
        if self.warm_start and len(getattr(self, "block_topic_", ())) == n_blocks:
            blocks.blocks = self.blocks_.copy()
        nothing = np.zeros(words.shape[1]), np.zeros((n_blocks + 1, n_blocks + 1))
        links.function = BlockLinkFunction(links.function.coefficients, 0.0, *nothing)
        links.nodes = lambda shares: Nodes(shares, words, blocks.blocks)
        return [blocks, links]

    def _conclude(self, documents: Documents, factors: Sequence[Factor], expected: Floats) -> None:
        self._block_model: BlockModel | None = None
        self.blocks_ = np.full(len(expected), -1)
        self.block_topic_, self.block_link_rate_ = expected[:0].copy(), np.zeros((0, 0))
        for blocks in (factor for factor in factors if isinstance(factor, Blocks)):
            self._block_model, self.blocks_ = blocks.estimate(expected), blocks.blocks
            self.block_topic_ = self._block_model.topics
            self.block_link_rate_ = self._block_model.rates
        super()._conclude(documents, factors, expected)

    def _training_priors(self, factors: Sequence[Factor]) -> Floats:
        priors = self._priors(self.blocks_, self._lengths)
        return Modifiers(doc_priors=priors).alphas(self.doc_topic_prior_)

    def _describe(
        self, nodes: Nodes, documents: Documents, edges: sparse.csr_array, known: Nodes
    ) -> Nodes:
        if (model := self._block_model) is None:
            return nodes
        links_to = links_to_blocks(edges, known.blocks, len(model.sizes))
        blocks = np.where(links_to.any(axis=1), model.log_chances(links_to).argmax(axis=1), -1)
        return replace(nodes, words=_word_shares(documents), blocks=blocks)

    def _modify(
        self, modifiers: Modifiers, nodes: Nodes, documents: Documents, catalog: Catalog
    ) -> None:
        modifiers.doc_priors = self._priors(nodes.blocks, documents.counts.doc_lengths)

    def _priors(self, blocks: Any, lengths: Any) -> Rows | None:
        if self._block_model is None:
            return None
        table = self._block_model.priors(self.doc_topic_prior_)
        return Rows(np.where(lengths > 0, blocks, -1) % len(table), table)

    def _is_in_range(self, sizes: Sizes) -> bool:
        return not sizes["blocks"] or are_below(self.blocks_.tolist(), sizes["blocks"])


def _word_shares(documents: Documents) -> sparse.csr_array:
    shares = documents.counts.floats()
    shares.data /= np.repeat(np.maximum(documents.counts.doc_lengths, 1), np.diff(shares.indptr))
    return shares
