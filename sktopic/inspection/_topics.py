"""A fitted model's topics as tables, plots and reports show them: weights, names and shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn.decomposition import NMF, LatentDirichletAllocation

from sktopic._utils.types import Floats
from sktopic.base import BaseTopicModel
from sktopic.base._documents import Words
from sktopic.base._locate import TopicStep, locate
from sktopic.base._tags import tags_of
from sktopic.decomposition import VariationalLDA
from sktopic.gibbs import LDA


@dataclass
class Topics:
    """The same view of every model. Build it with `Topics.of`."""

    step: TopicStep

    @classmethod
    def of(cls, estimator: Any) -> "Topics":
        """Find the topics in a fitted model, Pipeline or search."""
        return cls(locate(estimator))

    def __len__(self) -> int:
        return len(self.step.components)

    @cached_property
    def words(self) -> Words:
        """The word of each column of `weights`."""
        return self.step.words

    @cached_property
    def is_signed(self) -> bool:
        """Whether the weights are loadings, as LSI's are, and not probabilities."""
        is_declared = tags_of(self.step.model).word_weights == "signed"
        return is_declared or bool(self.step.components.min() < 0)

    @cached_property
    def weights(self) -> Floats:
        """Topics × words: φ, whose rows sum to 1 unless they are empty; or signed loadings."""
        components = self.step.components
        if self.is_signed or isinstance(self.step.model, BaseTopicModel):
            return components
        return as_shares(components)

    @property
    def names(self) -> list[str]:
        """Each topic's feature name, such as "sport" or "lda3"."""
        if hasattr(self.step.model, "get_feature_names_out"):
            return list(map(str, self.step.model.get_feature_names_out()[: len(self)]))
        return list(map(str, range(len(self))))

    @property
    def given_names(self) -> dict[int, str]:
        """The names that mean something: those set by the user, or from labels or seeds."""
        model = self.step.model
        if not isinstance(model, BaseTopicModel):
            return {}
        return dict(enumerate(map(str, model._topic_names()))) | model.topic_names_

    def labels(self, top_n: int = 3) -> list[str]:
        """Return each topic's id with its name, or else its top words: "3: cat, dog, pet"."""
        names, top_words = self.given_names, self.step.top_words(top_n)
        return [f"{k}: {names.get(k) or ', '.join(words)}" for k, words in enumerate(top_words)]

    @cached_property
    def tokenizer(self) -> tuple[Sequence[Any], Any]:
        """The steps that work on text, and the one vectorizer after them, or None."""
        try:
            return self.step.find_tokenizer()
        except ValueError:  # several vectorizers side by side: only their counts can be had
            return [], None

    def theta(self, X: Any) -> Floats:
        """Return the documents' topic shares, or signed scores."""
        theta, model = self.step.transform(X), self.step.model
        if isinstance(model, NMF):  # it splits each topic's scale freely between its factors
            return as_shares(theta * model.components_.sum(axis=1))
        return theta

    def shares(self, theta: Floats) -> Floats:
        """Return each topic's mean θ; if signed, its part of θ²."""
        return as_shares((np.square(theta) if self.is_signed else theta).sum(axis=0))

    @cached_property
    def token_shares(self) -> Floats | None:
        """Each topic's part of all training tokens, if the model has counted them."""
        model = self.step.model
        if isinstance(model, LDA):
            return as_shares(model._topic_sizes)
        solver = model._solver if isinstance(model, VariationalLDA) else model
        if isinstance(solver, LatentDirichletAllocation):
            counts = solver.components_.sum(axis=1) - len(self.words) * solver.topic_word_prior_
            return as_shares(counts.clip(0))
        return None

    @cached_property
    def training_shares(self) -> Floats | None:
        """`shares` in training, over all batches; those of tokens if θ was not kept; or None."""
        model = self.step.model
        if not hasattr(model, "doc_topic_"):
            return self.token_shares
        earlier = getattr(model, "_earlier_theta", np.zeros(len(self)))
        return self.shares(
            np.vstack([earlier, getattr(model, "_filled_doc_topic", model.doc_topic_)])
        )

    def require_probabilities(self, purpose: str, cure: str) -> Floats:
        """Return φ, or say why it is needed."""
        if self.is_signed:
            raise ValueError(
                f"{purpose} needs probabilities, but {type(self.step.model).__name__} has signed "
                f"loadings. {cure}"
            )
        return self.weights

    def check_id(self, topic: object) -> int:
        """Return the id of a topic given by its id or its name."""
        if isinstance(topic, Integral) and 0 <= int(topic) < len(self):
            return int(topic)
        if isinstance(topic, str) and topic in self.names:
            return self.names.index(topic)
        raise ValueError(
            f"There is no topic {topic!r}. Give its name, or an id from 0 to {len(self) - 1}."
        )


def as_shares(weights: NDArray[Any]) -> Floats:
    """Scale the last axis to sum to 1, leaving zeros as they are."""
    totals = weights.sum(axis=-1, keepdims=True, dtype=np.float64)
    return weights / np.where(totals > 0, totals, 1)
