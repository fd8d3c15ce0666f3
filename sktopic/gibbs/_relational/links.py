"""The sigmoid link function: learning it, and its factor in the sweep."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import roc_auc_score

from sktopic._links.edges import Pairs, draw_non_links, pairs_of
from sktopic._links.prediction import Nodes
from sktopic._utils.compat import logistic_regression
from sktopic._utils.saved import Array, saved
from sktopic._utils.threads import catch_warnings, one_blas_thread
from sktopic._utils.types import Floats
from sktopic.gibbs._sampler.chain import Chain
from sktopic.gibbs._sampler.factors import Factor
from sktopic.gibbs._sampler.modifiers import Modifiers, NonLinkMoments, Term

FIRST_SWEEP, LEARN_EVERY = 50, 50
LONG_DOCUMENT = 50  # tokens; for link_weight="auto", which was chosen on training folds
MOST_EXAMPLES, MOST_FLOATS = 30_000, 2**23  # for one regression


@saved("LinkFunction", coefficients=Array("topics"), intercept=Real, non_links=NonLinkMoments)
@dataclass(frozen=True)
class LinkFunction:
    """Equation 19: ``σ(η · (shares ∘ shares') + ν)``."""

    coefficients: Floats
    intercept: float = 0.0
    non_links: NonLinkMoments = field(default=NonLinkMoments(), kw_only=True)

    def features(self, nodes: Nodes, pairs: Pairs) -> Any:
        """Return each pair's features for the regression."""
        return nodes.shares[pairs[:, 0]] * nodes.shares[pairs[:, 1]]

    def with_weights(self, weights: Floats, intercept: float) -> "LinkFunction":
        """Return the function with the regression's result."""
        return LinkFunction(weights, intercept)

    def offsets(self, left: Nodes, right: Nodes, pairs: Pairs) -> Floats:
        """Return the part of each pair's logit that its topics do not change."""
        return np.full(len(pairs), self.intercept)

    def logits(self, left: Nodes, right: Nodes, pairs: Pairs) -> Floats:
        """Return the log-odds of a link for each pair of a left and a right row."""
        a, b = left.shares[pairs[:, 0]], right.shares[pairs[:, 1]]
        return np.einsum("ik,k,ik->i", a, self.coefficients, b) + self.offsets(left, right, pairs)

    def all_logits(self, left: Nodes, right: Nodes) -> Floats:
        """Return the log-odds for all pairs, as left × right."""
        return (left.shares * self.coefficients) @ right.shares.T + self.intercept

    def frozen(self, shares: Floats) -> "LinkFunction":
        """Return the function for new documents, with these documents as their non-links."""
        moments = np.array([shares.mean(axis=0), np.square(shares).mean(axis=0)])
        return replace(self, non_links=self.non_links._replace(moments=moments))

    def term(self, edges: sparse.csr_array, offsets: Floats, weight: float) -> Term:
        """Return the factor of these edges."""
        return Term("SigmoidLinks", edges, None, self.coefficients, offsets, weight, self.non_links)


@dataclass
class Links(Factor):
    """Equation 21. Edges of -1 are known non-links; if they are too few, more are drawn."""

    edges: sparse.csr_array
    function: LinkFunction
    weight: float | None  # if None, the first regression sets it
    penalty: float
    negative_ratio: float
    seed: int
    first_sweep: int
    nodes: Callable[[Floats], Nodes] = Nodes  # from the shares
    couples = suits_clusters = True
    fewest_sweeps = 3 * LEARN_EVERY
    memory = ("weight",)
    _offsets: Floats | None = field(default=None, init=False)

    def modify(self, modifiers: Modifiers, chain: Chain, alpha: Floats) -> None:
        """Add the links, once the topics have formed enough to learn their function from."""
        if chain.n_sweeps < self.first_sweep:
            return
        counts, lengths = chain.doc_counts, chain.grid.doc_sizes
        if self._offsets is None or chain.n_sweeps % LEARN_EVERY == 0:
            nodes = self.learn(counts, lengths, chain.n_sweeps)
            self._offsets = self.function.offsets(nodes, nodes, pairs_of(self.edges))
        modifiers.terms.append(self.function.term(self.edges, self._offsets, self.weight or 0))

    def learn(self, counts: NDArray[Any], lengths: NDArray[np.int64], stream: int) -> Nodes:
        """Fit the function by penalised logistic regression, on a sample of the pairs."""
        nodes = self.nodes(counts / np.maximum(lengths, 1)[:, None])
        rng = np.random.default_rng([self.seed, stream])
        upper = sparse.triu(self.edges, format="csr")
        pairs, labels = pairs_of(upper), upper.data > 0
        # The non-links to draw per edge, so that each link has `negative_ratio` of them.
        ratio = max(0, self.negative_ratio * labels.mean() - (1 - labels.mean()))
        room = int(min(MOST_EXAMPLES, MOST_FLOATS / counts.shape[1]) / (1 + ratio)) + 1
        if len(pairs) > room:
            chosen = rng.choice(len(pairs), room, replace=False)
            pairs, labels = pairs[chosen], labels[chosen]
        others = draw_non_links(self.edges, int(np.ceil(ratio * len(pairs))), rng)
        pairs, labels = np.vstack([pairs, others]), np.append(labels, np.zeros(len(others), bool))
        if labels.any() and not labels.all():  # else nothing tells links from non-links
            regression = logistic_regression(self.penalty, tol=1e-5, max_iter=200)
            with one_blas_thread(), catch_warnings(action="ignore", category=ConvergenceWarning):
                regression.fit(self.function.features(nodes, pairs), labels)
            self.function = self.function.with_weights(
                regression.coef_[0], float(regression.intercept_[0])
            )
            offset = float(self.function.offsets(nodes, nodes, pairs[~labels]).mean())
            self.function = replace(self.function, non_links=NonLinkMoments(ratio, offset))
            if self.weight is None:
                # The links have not acted yet, so this is how well the text alone predicts them.
                auc = roc_auc_score(labels, np.einsum("ik,ik->i", *nodes.shares[pairs.T]))
                self.weight = 2 + max(0, 2 * auc - 1) ** 2 * min(lengths.mean(), LONG_DOCUMENT) / 2
        return nodes
