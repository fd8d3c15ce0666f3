"""A set of topics, given as word lists, as a matrix φ, or as a fitted model."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from sktopic._utils.ranking import top_words
from sktopic._utils.types import Floats
from sktopic.base._documents import Words, column_words
from sktopic.base._locate import locate
from sktopic.metrics._checks import check_distributions, check_topics
from sktopic.preprocessing._vocabulary import Vocabulary, check_vocabulary


@dataclass(frozen=True)
class TopicSet:
    """Gives each measure the view of the topics that it needs, or says why it cannot."""

    lists: list[Any] | None = None
    weights: Floats | None = None
    words: Words | None = None

    @classmethod
    def of(cls, topics: Any, vocabulary: Vocabulary | None = None) -> "TopicSet":
        """Tell the three forms apart by content."""
        if isinstance(topics, cls):
            return topics
        if is_estimator(topics):
            step = locate(topics, vocabulary)
            if not hasattr(step.model, "components_"):
                return cls(lists=step.top_words(100))
            return cls(weights=step.components, words=step.named_words)
        if (
            not hasattr(topics, "shape")
            and isinstance(topics, Iterable)
            and not isinstance(topics, str)
        ):
            topics = list(topics)
        if not _holds_numbers(topics):
            return cls(lists=check_topics(topics, None))
        if vocabulary is None:
            vocabulary = column_words(topics)
        weights = check_array(
            topics.toarray() if sparse.issparse(topics) else topics, input_name="phi"
        )
        words = None if vocabulary is None else check_vocabulary(vocabulary)
        if words is not None and len(words) != weights.shape[1]:
            raise ValueError(
                f"vocabulary has {len(words):,} words, but phi has {weights.shape[1]:,} columns."
            )
        return cls(weights=weights.astype(np.float64), words=words)

    def top_words(self, top_n: int | None, named: bool = True) -> list[list[str]]:
        """Return the best words; unless they must be `named`, column numbers may stand in."""
        if self.weights is None:
            return check_topics(self.lists or [], top_n)
        words = self.named_words() if named or self.words is not None else self._numbers()
        return top_words(self.weights, words, len(words) if top_n is None else top_n)

    def phi(self) -> Floats:
        """Return the topics as distributions over words."""
        if self.weights is None:
            raise ValueError(
                "This measure needs the topics' probabilities, not lists of words. "
                "Pass the matrix phi, or the fitted model."
            )
        return check_distributions(self.weights, "phi")

    def named_words(self) -> Words:
        """Return the words of φ's columns."""
        if self.words is None:
            raise ValueError("This needs the words of phi's columns. Pass them as vocabulary=.")
        return self.words

    @property
    def is_named(self) -> bool:
        """Whether the topics' words are known."""
        return self.weights is None or self.words is not None

    def _numbers(self) -> Words:
        return np.arange(np.shape(self.weights)[1]).astype(str).astype(object)  # type: ignore[arg-type]


def is_estimator(candidate: Any) -> bool:
    """Tell a model, Pipeline or search from a collection of topics."""
    return any(hasattr(candidate, name) for name in ("get_params", "components_", "top_words"))


def aligned_phi(left: TopicSet, right: TopicSet) -> tuple[Floats, Floats]:
    """Return two matrices over the same columns; a word that a side lacks has probability 0."""
    a, b = left.phi(), right.phi()
    if left.words is None or right.words is None:
        if a.shape[1] != b.shape[1]:
            raise ValueError(
                f"The topics are over {a.shape[1]:,} and {b.shape[1]:,} words. Pass the fitted "
                "models, or frames with words as columns, so that these can be matched."
            )
        return a, b
    ids = {word: i for i, word in enumerate(left.words)}
    columns = [ids.setdefault(word, len(ids)) for word in right.words]
    moved = np.zeros((len(b), len(ids)))
    moved[:, columns] = b
    return np.pad(a, [(0, 0), (0, len(ids) - a.shape[1])]), moved


def _holds_numbers(topics: Any) -> bool:
    if hasattr(topics, "shape"):
        return sparse.issparse(topics) or np.asarray(topics).dtype.kind in "fiub"
    first = topics[0] if isinstance(topics, list) and topics else None
    return isinstance(first, list | tuple | np.ndarray) and any(
        isinstance(entry, float | np.floating) for entry in first
    )
