"""MetaLDA."""

import os
from collections.abc import Iterator, Sequence
from copy import copy
from dataclasses import KW_ONLY, replace
from numbers import Integral, Real
from typing import Any, ClassVar, Self

import numpy as np

from sktopic._utils.compat import HasMethods, Interval
from sktopic._utils.estimator import estimator
from sktopic._utils.memory import require_memory
from sktopic._utils.saved import Array, saved
from sktopic._utils.seeds import draw_seed
from sktopic._utils.types import Floats
from sktopic.base import TopicTags
from sktopic.base._documents import Documents
from sktopic.gibbs._base import GibbsTopicModel
from sktopic.gibbs._knowledge.feature_priors import DocFeaturePrior, WordFeaturePrior, bounded_exp
from sktopic.gibbs._knowledge.features import DocumentFeatures, binary_word_features, distinct_rows
from sktopic.gibbs._sampler.factors import Factor
from sktopic.gibbs._sampler.modifiers import Modifiers, Rows
from sktopic.gibbs._sampler.priors import Priors
from sktopic.preprocessing import SentenceEncoder

BYTES_PER_WEIGHT = 8 * 40  # most of them the optimiser's
# Rounds of sweeps without the document features. A small corpus gets several, since the features
# bend its topics more, and since they drift further from round to round.
BLIND_SWEEPS, MOST_ROUNDS, TOKENS_FOR_ROUNDS = 100, 5, 200_000


@saved(
    _intercepts=Array("two topics"),
    doc_feature_weights_=Array("doc_features topics"),
    word_feature_weights_=Array("word_features topics"),
)
@estimator
class MetaLDA(GibbsTopicModel):
    """LDA in which document features shape the prior α, and word features the prior β.

    Each feature multiplies the prior of each topic by an amount that is learned. Documents or words
    that share features therefore tend to share topics, which helps most with short
    texts and rare words.

    Topics lean towards the document features that they were fitted with, even meaningless ones.
    So the chain runs on without them for up to 500 sweeps, and
    `sktopic.inspection.covariate_effects` uses the topics that it then has.

    Parameters
    ----------
    doc_features : str or list of str
        Columns of the table. Each category is a feature, and a cell may hold a list of them;
        numbers and dates are standardised, and later clipped to the training range. A missing
        value, or a category that `fit` never saw, has no effect and gives a warning. Texts
        without a table get the mean prior.
    embeddings : mapping, path, str or array of shape (n_words, width)
        Word vectors: a dict, a word2vec or GloVe file, a sentence encoder's name, or a row for
        each word. Each dimension gives two binary features, unless all are binary already.
    embedding_size : int
        Longer vectors are first reduced to this many principal components.
    feature_penalty : float
        The shape and rate of the Gamma prior on the multipliers. Larger values keep them near 1.
    doc_topic_prior : "auto", float or array of shape (n_components,)
        α, before the features act on it. "auto" learns it.
    topic_word_prior : "auto" or float
        β, before the features act on it. "auto" learns it.

    Attributes
    ----------
    doc_feature_names_ : list of str
        Such as "party=green" for a category, and "year" for a number.
    doc_feature_weights_ : ndarray of shape (n_doc_features, n_components)
        The log of the amount by which each feature multiplies each topic's α.
    word_feature_weights_ : ndarray of shape (n_word_features, n_components)
        The log of the amount by which each word feature multiplies each topic's β.
    doc_topic_prior_ : ndarray of shape (n_components,)
        The mean α of the training documents.
    topic_word_prior_ : float
        The mean β.

    References
    ----------
    H. Zhao, L. Du, W. Buntine and G. Liu, "MetaLDA: a topic model that efficiently
    incorporates meta information", ICDM, 2017. The multipliers are optimised here, not drawn.

    S. Terragni, PhD thesis, section 3.1.

    Examples
    --------
    >>> import pandas as pd
    >>> from sktopic import MetaLDA
    >>> table = pd.DataFrame({"text": ["cat dog", "bank loan"] * 20, "desk": ["pets", "city"] * 20})
    >>> model = MetaLDA(2, doc_features="desk", random_state=0).fit(table)
    >>> topic = model.transform(pd.DataFrame({"text": [""], "desk": ["pets"]})).argmax()
    >>> sorted(model.top_words(2)[topic])
    ['cat', 'dog']
    """

    _: KW_ONLY
    doc_features: str | Sequence[str] | None = None
    embeddings: Any = None
    embedding_size: int = 50
    feature_penalty: float = 1.0

    _parameter_constraints: ClassVar[dict[str, list[Any]]] = {
        **GibbsTopicModel._parameter_constraints,
        "doc_features": [str, "array-like", None],
        "embeddings": [HasMethods("__getitem__"), os.PathLike, SentenceEncoder, None],
        "embedding_size": [Interval(Integral, 1, None, closed="left")],
        "feature_penalty": [Interval(Real, 1e-3, 1e9, closed="both")],
    }
    _search_space: ClassVar[dict[str, Any]] = {
        **GibbsTopicModel._search_space,
        "feature_penalty": (0.1, 100.0, "log-uniform"),
    }

    def _fit(self, documents: Documents) -> None:
        super()._fit(documents)
        n_rounds = min(
            TOKENS_FOR_ROUNDS // documents.counts.n_tokens, self.max_iter // BLIND_SWEEPS
        )
        n_rounds = 0 if self._features is None else int(np.clip(n_rounds, 1, MOST_ROUNDS))
        blind = copy(self)
        blind.doc_features, blind.checkpoint, blind.warm_start = None, None, True
        blind.max_iter = min(int(self.max_iter), BLIND_SWEEPS)
        self._chain_components = np.empty((n_rounds, *self.components_.shape), np.float32)
        self._chain_alphas = np.empty(self._chain_components.shape[:2])
        for components, alpha in zip(self._chain_components, self._chain_alphas, strict=True):
            # Counted from 0, a round's first sweeps are left out of its average.
            blind._state = replace(blind._state, n_sweeps=0, seed=draw_seed(blind._state.seed))
            blind._fit_chain(documents, blind._state.seed)
            components[:], alpha[:] = blind.components_, blind.doc_topic_prior_

    def _chains(self) -> Iterator[Self]:
        for chain in map(copy, super()._chains()):
            chain._features = None
            yield chain

    def _without_covariates(self, X: Any) -> Floats:
        """Return θ by topics and a prior that owe nothing to the document features."""
        return np.mean([chain.transform(X) for chain in self._chains()], axis=0)

    def _starting_priors(self, documents: Documents, n_topics: int, resuming: bool) -> Priors:
        docs, words = super()._starting_priors(documents, n_topics, resuming)
        before: list[Any] = [(None, None)] * 2
        if resuming:
            weights = self.doc_feature_weights_, self.word_feature_weights_
            before = list(zip(self._intercepts, weights, strict=True))

        def start(features: Any, value: Any, is_learned: bool, old: Any) -> list[Any]:
            (n_rows, n_features), (intercept, weights) = features.shape, old
            require_memory(
                (BYTES_PER_WEIGHT * n_features + 48 * n_rows) * n_topics,
                f"Learning priors from {n_features:,} features",
                "Use fewer features or topics.",
            )
            if weights is None or len(weights) != n_features:
                intercept, weights = None, np.zeros((n_features, n_topics))
            if intercept is None or not is_learned:
                intercept = np.full(n_topics, np.log(value))
            return [features, intercept, weights, float(self.feature_penalty)]

        self._features: DocumentFeatures | None = None
        if columns := [] if self.doc_features is None else np.ravel(self.doc_features).tolist():
            self._features = DocumentFeatures.learn(documents, list(dict.fromkeys(columns)))
            index, rows = distinct_rows(self._features.encode(documents)[0])
            docs = DocFeaturePrior(
                docs, index, *start(rows, docs.alpha, docs.is_learned, before[0])
            )
        if self.embeddings is not None:
            vectors = documents.word_vectors(self.embeddings, "They have no features.")
            rows = binary_word_features(vectors, int(self.embedding_size))
            words = WordFeaturePrior(words, *start(rows, words.beta, words.is_learned, before[1]))
        return Priors(docs, words)

    def _keep_priors(self, priors: Priors) -> None:
        super()._keep_priors(priors)
        (docs, words), n_topics = priors, len(priors.docs.alpha)
        self._intercepts = np.zeros((2, n_topics))
        self.doc_feature_names_ = self._features.names if self._features else []
        self.doc_feature_weights_ = self.word_feature_weights_ = np.zeros((0, n_topics))
        if isinstance(docs, DocFeaturePrior):
            self._intercepts[0], self.doc_feature_weights_ = docs.intercept, docs.weights
            self.doc_topic_prior_ = np.average(docs.table, 0, np.bincount(docs.index))
        if isinstance(words, WordFeaturePrior):
            self._intercepts[1], self.word_feature_weights_ = words.intercept, words.weights
            self.topic_word_prior_ = float(words.table.mean())

    def _training_priors(self, factors: Sequence[Factor]) -> Floats:
        own = (f.table[f.index] for f in factors if isinstance(f, DocFeaturePrior))
        return next(own, self.doc_topic_prior_)

    def _expect(self, documents: Documents) -> tuple[Floats, Modifiers]:
        modifiers = Modifiers()
        if self._features is not None and documents.table is not None:
            features, is_known = self._features.encode(documents)
            priors = bounded_exp(self._intercepts[0] + features @ self.doc_feature_weights_)
            priors[~is_known] = self.doc_topic_prior_
            modifiers.doc_priors = Rows(np.arange(len(priors)), priors)
        return self._sample(documents, modifiers), modifiers

    def __sklearn_tags__(self) -> TopicTags:
        tags = super().__sklearn_tags__()
        tags.column_parameters = ["doc_features"]
        tags.needs_one_of = ["doc_features", "embeddings"]
        return tags
