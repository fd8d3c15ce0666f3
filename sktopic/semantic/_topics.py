"""From a partition of the small clusters to the topics' words, and to a rule for θ."""

from dataclasses import dataclass

import numpy as np
from scipy import linalg, sparse
from scipy.special import softmax

from sktopic._utils.clusters import Labels, Vectors, means, members
from sktopic._utils.saved import Array, saved
from sktopic._utils.types import Floats
from sktopic.semantic._summary import Summary

EXCLUSIVITY = 1.25  # the power of the share of a word's uses that fall in the topic
N_COMPARED_WORDS, COHESION = 15, 2  # the power of the share of them that a word has met
SHRINKAGE = 0.5  # added to the covariance within topics, in units of its mean variance
WORD_EVIDENCE, WORD_PRIOR = 3.0, 0.01
TYPICAL_LOG_ODDS = 5.0  # of a topic's mean passage, against the topic that is next most like it


def word_distributions(summary: Summary, topics: Labels) -> Floats:
    """Return φ. A word has weight only in the topics whose passages hold it.

    Its weight grows with its count there, with how exclusive it is to the topic, and with how many
    of the topic's other leading words it has shared a passage with.
    """
    counts = (members(topics) @ summary.counts).toarray().astype(float)
    weights = counts * (counts / np.maximum(counts.sum(axis=0), 1)) ** EXCLUSIVITY
    places = np.full(counts.shape[1], -1)
    places[summary.paired_words] = np.arange(len(summary.paired_words))
    for row in weights:
        held = np.flatnonzero(row * (places >= 0))
        leading = held[np.argsort(-row[held], kind="stable")[:N_COMPARED_WORDS]]
        if len(leading):
            pairs = np.unpackbits(summary.pairs[places[leading]], axis=1)[:, places[leading]]
            cohesion = np.average(pairs, axis=1, weights=np.sqrt(row[leading]))
            factors = np.where(places >= 0, cohesion.min(), cohesion.mean())
            factors[leading] = cohesion
            row *= factors**COHESION
    return weights / weights.sum(axis=1, keepdims=True)


@saved(
    "PassageClassifier",
    by_embedding=Array("width topics", np.float32),
    by_word=Array("words topics", np.float32),
    intercepts=Array("topics"),
)
@dataclass(frozen=True)
class Classifier:
    """Linear discriminant analysis of a passage's embedding, plus naive Bayes on its words."""

    by_embedding: Vectors
    by_word: Vectors
    intercepts: Floats

    @classmethod
    def of(cls, summary: Summary, topics: Labels) -> "Classifier":
        """Fit it in closed form, from the sums alone."""
        sizes, centres = (
            np.bincount(topics, summary.sizes),
            means(summary.vectors, topics, summary.sizes),
        )
        within = summary.covariance - (centres.T * sizes) @ centres / sizes.sum()
        ridge = SHRINKAGE * max(within.trace(), 0.01 * summary.covariance.trace(), 1e-6)
        by_axis = linalg.solve(within + ridge / len(within) * np.eye(len(within)), centres.T)
        intercepts = np.log(sizes) - 0.5 * np.einsum("ka,ak->k", centres, by_axis)

        words = (members(topics) @ summary.tfidf).toarray().astype(float)
        prior = words.sum(axis=0) * (WORD_PRIOR * words.shape[1] / words.sum())
        phi = (words + prior) / (words.sum(axis=1, keepdims=True) + prior.sum())
        # Against the corpus's own use of it, so that a word outside the sample says nothing.
        lifts = np.divide(phi * prior.sum(), prior, out=np.ones_like(phi), where=prior > 0)
        by_word = WORD_EVIDENCE * np.log(lifts).T

        # Both models take their features as independent, and are far too sure of themselves.
        logits = centres @ by_axis + words @ by_word / sizes[:, None] + intercepts
        rivals = np.where(np.eye(len(sizes)), -np.inf, logits).max(axis=1)
        margin = np.median(logits.diagonal() - rivals) if len(sizes) > 1 else 0
        temperature = max(1, margin / TYPICAL_LOG_ODDS)
        return cls(
            np.ascontiguousarray(summary.basis @ by_axis / temperature, np.float32),
            np.ascontiguousarray(by_word / temperature, np.float32),
            intercepts / temperature,
        )

    def shares(self, centred: Vectors, tfidf: sparse.csr_array) -> Floats:
        """Return θ of some passages. Unlike BLAS, these products round alike in any batch."""
        logits = np.einsum("ij,jk->ik", centred, self.by_embedding) + tfidf @ self.by_word
        return softmax(logits + self.intercepts, axis=1)
