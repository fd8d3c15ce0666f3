"""The weighted stochastic block model, as a prior on θ and as part of the link function."""

from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import gammaln

from sktopic._links.prediction import Nodes
from sktopic._utils.saved import Array, saved
from sktopic._utils.types import Floats
from sktopic.gibbs._relational.links import LinkFunction, Pairs
from sktopic.gibbs._sampler.chain import Chain
from sktopic.gibbs._sampler.factors import Factor
from sktopic.gibbs._sampler.modifiers import Modifiers, Rows
from sktopic.gibbs._sampler.priors import SMALLEST_PRIOR

SAMPLE_EVERY, N_TURNS = 10, 4  # sweeps; and groups of documents, which move one after another
PAIRS_AT_ONCE = 2**16


@saved("BlockModel", topics=Array("blocks topics", least=0, most=1))
@dataclass(frozen=True)
class BlockModel:
    """The blocks' parameters."""

    shares: Floats  # μ
    sizes: NDArray[np.int64]
    rates: Floats  # Ω, blocks × blocks
    topics: Floats  # π, blocks × topics

    def log_chances(self, links_to: Floats, own_blocks: Any = None) -> Floats:
        """Return documents × blocks log-probabilities, given the links to each block."""
        logs = np.einsum("dm,lm->dl", links_to, np.log(self.rates))
        logs += np.log(self.shares) - (self.rates * self.sizes).sum(axis=1)
        return logs if own_blocks is None else logs + self.rates[own_blocks]

    def priors(self, alpha: Floats) -> Floats:
        """Return each block's prior on θ, and last α, for a document without a block."""
        return np.vstack([np.maximum(alpha.sum() * self.topics, SMALLEST_PRIOR), alpha])


@dataclass
class Blocks(Factor):
    """Draws each document's block from its links and its topics (equation 23)."""

    edges: sparse.csr_array
    n_blocks: int
    block_prior: float  # γ
    topic_prior: float  # α′
    rate_prior: tuple[float, float]  # a and b
    seed: int
    first_sweep: int
    blocks: Any = None  # each document's block; may be given as a start
    model: BlockModel | None = field(default=None, init=False)
    suits_clusters = True
    memory = ("blocks",)

    def modify(self, modifiers: Modifiers, chain: Chain, alpha: Floats) -> None:
        """Give each document its block's prior."""
        if chain.n_sweeps < self.first_sweep:
            return
        if self.model is None or chain.n_sweeps % SAMPLE_EVERY == 0:
            self.sample(chain.doc_counts, alpha, chain.n_sweeps)
        assert self.model is not None
        modifiers.doc_priors = Rows(self.blocks, self.model.priors(alpha))

    def sample(self, counts: NDArray[Any], alpha: Floats, stream: int) -> None:
        """Draw all blocks once, given the posterior means of their parameters."""
        rng = np.random.default_rng([self.seed, 2, stream])
        if self.blocks is None:  # links are too sparse for a random start to converge
            self.blocks = _first_blocks(counts, self.n_blocks, rng)
        for rows in np.array_split(rng.permutation(len(counts)), N_TURNS):
            model = self.estimate(counts)
            links_to = links_to_blocks(self.edges[rows], self.blocks, self.n_blocks)
            logs = model.log_chances(links_to, self.blocks[rows])
            logs += _log_polya(counts[rows], model.priors(alpha)[:-1])
            self.blocks[rows] = (logs + rng.gumbel(size=logs.shape)).argmax(axis=1)
        self.model = self.estimate(counts)

    def estimate(self, counts: NDArray[Any]) -> BlockModel:
        """Return the posterior means, given the blocks."""
        members = _indicator(self.blocks, self.n_blocks)
        sizes = np.bincount(self.blocks, minlength=self.n_blocks)
        once = 1 - np.eye(self.n_blocks) / 2  # a pair within a block is met from both ends
        n_links = (members.T @ self.edges @ members).toarray() * once
        n_pairs = (np.outer(sizes, sizes) - np.diag(sizes)) * once
        topics = members.T @ counts + self.topic_prior
        return BlockModel(
            (sizes + self.block_prior) / (sizes + self.block_prior).sum(),
            sizes,
            (n_links + self.rate_prior[0]) / (n_pairs + self.rate_prior[1]),
            topics / topics.sum(axis=1, keepdims=True),
        )


@saved("BlockLinkFunction", word_coefficients=Array("words"))
@dataclass(frozen=True)
class BlockLinkFunction(LinkFunction):
    """Equation 22, which adds the words that two documents share and their blocks' rate."""

    word_coefficients: Any = None  # τ
    block_logits: Any = None  # ρ ∘ Ω, with a last row and column of 0 for no block

    def features(self, nodes: Nodes, pairs: Pairs) -> Any:
        """Return topics, words and blocks side by side. Each ρΩ is learned as one weight."""
        low, high = np.sort(nodes.blocks[pairs], axis=1).T
        blocks = _indicator(low * len(self.block_logits) + high, self.block_logits.size)
        words = nodes.words[pairs[:, 0]] * nodes.words[pairs[:, 1]]
        return sparse.hstack([super().features(nodes, pairs), words, blocks], format="csr")

    def with_weights(self, weights: Floats, intercept: float) -> LinkFunction:
        """Return the function with the regression's result."""
        topics, words, blocks = np.split(weights, [len(self.coefficients), -self.block_logits.size])
        upper = blocks.reshape(self.block_logits.shape)
        return replace(
            self,
            coefficients=topics,
            intercept=intercept,
            word_coefficients=words,
            block_logits=upper + np.triu(upper, 1).T,
        )

    def offsets(self, left: Nodes, right: Nodes, pairs: Pairs) -> Floats:
        """Return the part of each pair's logit that its topics do not change."""
        offsets = super().offsets(left, right, pairs)
        for start in range(0, len(pairs), PAIRS_AT_ONCE):
            a, b = pairs[start : start + PAIRS_AT_ONCE].T
            lexical = (left.words[a] * right.words[b]) @ self.word_coefficients
            offsets[start : start + len(a)] += (
                lexical + self.block_logits[left.blocks[a], right.blocks[b]]
            )
        return offsets

    def all_logits(self, left: Nodes, right: Nodes) -> Floats:
        """Return the log-odds for all pairs, as left × right."""
        if left.words is None:  # only its topics are known
            return super().all_logits(left, right)
        lexical = (left.words * self.word_coefficients).tocsr() @ right.words.T
        blocks = self.block_logits[np.ix_(left.blocks, right.blocks)]
        return super().all_logits(left, right) + lexical.toarray() + blocks


def links_to_blocks(edges: sparse.csr_array, blocks: NDArray[np.intp], n_blocks: int) -> Floats:
    """Return each row's number of neighbours in each block; -1 is no block."""
    return (edges @ _indicator(blocks % (n_blocks + 1), n_blocks + 1)).toarray()[:, :-1]


def _indicator(columns: NDArray[np.intp], n_columns: int) -> sparse.csr_array:
    n = len(columns)
    return sparse.csr_array((np.ones(n), columns, np.arange(n + 1)), (n, n_columns))


def _first_blocks(
    counts: NDArray[Any], n_blocks: int, rng: np.random.Generator
) -> NDArray[np.intp]:
    """Group documents by their largest topic, splitting or joining topics to fit."""
    n_topics, largest = counts.shape[1], counts.argmax(axis=1)
    n_parts = np.maximum(1, -((largest - n_blocks) // n_topics))
    return (largest + n_topics * rng.integers(n_parts)) % n_blocks


def _log_polya(counts: NDArray[Any], priors: Floats) -> Floats:
    """Return documents × blocks log-likelihoods, up to a constant, as the priors' sums agree."""
    entries = sparse.coo_array(counts)
    gains = (gammaln(entries.data + p[entries.col]) - gammaln(p)[entries.col] for p in priors)
    return np.column_stack([np.bincount(entries.row, g, minlength=len(counts)) for g in gains])
