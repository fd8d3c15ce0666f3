"""The three kinds of edit, each a map from the shares before it to those after it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import softmax
from sklearn.linear_model import LogisticRegression

from sktopic._utils.clusters import Labels, Vectors
from sktopic._utils.saved import Array, Sizes, saved
from sktopic._utils.types import Floats
from sktopic.base._documents import Documents
from sktopic.base._fits import document_vectors
from sktopic.inspection._features import EmbeddingFeatures, Features, Points, WordFeatures

DROPPED = -1
SHARPNESS = 30.0  # scikit-learn's C, for points of length 1
LEAST_NEW = 0.1  # a lower probability of being new leaves a document's shares exactly as they were


class Shares(NamedTuple):
    """Documents' shares of the topics, and of those that were dropped. Together they sum to 1."""

    kept: Floats
    dropped: Floats


@dataclass
class Evidence:
    """What a gate may read of some documents."""

    model: Any
    documents: Documents

    @cached_property
    def counts(self) -> sparse.csr_array:
        """The counts of the edited model's words."""
        return self.model._word_counts(self.documents).floats(np.float32)

    @cached_property
    def vectors(self) -> Vectors:
        """One embedding for each document."""
        return document_vectors(self.documents)


@saved(
    "Gate",
    features=[EmbeddingFeatures, WordFeatures],
    coefficients=Array("inputs classes"),
    intercepts=Array("classes"),
)
@dataclass(frozen=True)
class Gate:
    """A logistic regression that divides a share among some classes."""

    features: Features
    coefficients: Floats
    intercepts: Floats

    @classmethod
    def learn(cls, features: Features, points: Points, labels: Labels) -> "Gate":
        """Fit it to points whose labels run from 0."""
        fitted = LogisticRegression(C=SHARPNESS, class_weight="balanced", max_iter=1000)
        fitted.fit(points.astype(np.float64), labels)
        # Of two classes, scikit-learn gives only the second's row.
        padding = (len(fitted.classes_) - len(fitted.coef_), 0)
        coefficients = np.pad(fitted.coef_, [padding, (0, 0)]).T.copy()
        return cls(features, coefficients, np.pad(fitted.intercept_, padding))

    def __len__(self) -> int:
        return len(self.intercepts)

    def __call__(self, evidence: Evidence) -> Floats:
        by_words = isinstance(self.features, WordFeatures)
        return self.of_points(self.features(evidence.counts if by_words else evidence.vectors))

    def of_points(self, points: Points) -> Floats:
        """Return the probabilities. Unlike BLAS, these products round alike in any batch."""
        if sparse.issparse(points):
            return softmax(points @ self.coefficients + self.intercepts, axis=1)
        return softmax(np.einsum("ij,jk->ik", points, self.coefficients) + self.intercepts, axis=1)

    def _is_in_range(self, sizes: Sizes) -> bool:
        return sizes["inputs"] == len(self.features) and len(self) > 1


@saved("Regrouping", summary=str, targets=Array("before", np.int64, least=DROPPED))
@dataclass(frozen=True)
class Regrouping:
    """Each topic goes to a topic of the new model, or is dropped."""

    summary: str
    targets: NDArray[np.int64]

    def n_topics_after(self, n_topics: int) -> int:
        """Return the number of topics that it makes of so many, or 0 if it does not suit them."""
        made = np.unique(self.targets[self.targets != DROPPED])
        return len(made) * (len(self.targets) == n_topics and made.max(initial=0) < len(made))

    def __call__(self, shares: Shares, evidence: Evidence | None = None) -> Shares:
        kept = np.zeros((len(shares.kept), self.targets.max() + 1))
        for source in np.flatnonzero(self.targets != DROPPED):
            kept[:, self.targets[source]] += shares.kept[:, source]
        return Shares(kept, np.hstack([shares.dropped, shares.kept[:, self.targets == DROPPED]]))


@saved("Split", summary=str, topic=int, gate=Gate)
@dataclass(frozen=True)
class Split:
    """A topic's share is divided. Its first part keeps its id, and the others come last."""

    summary: str
    topic: int
    gate: Gate

    def n_topics_after(self, n_topics: int) -> int:
        """Return the number of topics that it makes of so many, or 0 if it does not suit them."""
        return (n_topics + len(self.gate) - 1) * (0 <= self.topic < n_topics)

    def __call__(self, shares: Shares, evidence: Evidence) -> Shares:
        return shares._replace(kept=self.divided(shares.kept, self.gate(evidence)))

    def divided(self, theta: Floats, fractions: Floats) -> Floats:
        """Divide the topic's column by given fractions."""
        parts = theta[:, [self.topic]] * fractions
        divided = np.hstack([theta, parts[:, 1:]])
        divided[:, self.topic] = parts[:, 0]
        return divided


@saved("Addition", summary=str, gate=Gate, scale=float)
@dataclass(frozen=True)
class Addition:
    """New topics take a share from all the others. The gate's first class is the old topics."""

    summary: str
    gate: Gate
    scale: float  # of a whole document's θ, which is 1 unless it is signed

    def n_topics_after(self, n_topics: int) -> int:
        """Return the number of topics that it makes of so many, or 0 if it does not suit them."""
        return (n_topics + len(self.gate) - 1) * bool(0 < self.scale < np.inf)

    def __call__(self, shares: Shares, evidence: Evidence) -> Shares:
        new = self.new_shares(self.gate(evidence))
        if isinstance(self.gate.features, WordFeatures):
            new[np.diff(evidence.counts.indptr) == 0] = 0
        else:
            new[evidence.documents.embeddings.is_blank] = 0
        rest = np.maximum(1 - new.sum(axis=1, keepdims=True), 0)
        return Shares(np.hstack([shares.kept * rest, new * self.scale]), shares.dropped * rest)

    @staticmethod
    def new_shares(probabilities: Floats) -> Floats:
        """Return the new topics' shares, from the gate's probabilities."""
        total = probabilities[:, 1:].sum(axis=1, keepdims=True)
        kept = np.maximum(total - LEAST_NEW, 0) / (1 - LEAST_NEW)
        return probabilities[:, 1:] * kept / np.maximum(total, LEAST_NEW)


Edit = Regrouping | Split | Addition
