"""Topics as a metric may be given them: a fitted model, a matrix φ, or lists of words."""

from collections.abc import Iterable
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.utils import check_array

from sktopic.base._documents import column_words
from sktopic.base._foreign import resembles_topic_model
from sktopic.base._topics import Topics
from sktopic.metrics._checks import check_topics
from sktopic.preprocessing._vocabulary import Vocabulary, check_vocabulary


@dataclass
class WordLists:
    """Lists of top words, as a model."""

    lists: list[list[str]]

    def top_words(self, n: int | None) -> list[list[str]]:
        return check_topics(self.lists, n)


def is_estimator(candidate: Any) -> bool:
    """Tell a model, Pipeline or search from a collection of topics."""
    return hasattr(candidate, "get_params") or resembles_topic_model(candidate)


def as_topics(given: Any, vocabulary: Vocabulary | None = None) -> Topics:
    """Return the view of any of the three forms, which are told apart by their content."""
    if isinstance(given, Topics):
        return given
    if is_estimator(given):
        topics = Topics(given, vocabulary)
        return topics if topics.has_weights else Topics(WordLists(topics.top_words(100)))
    if isinstance(given, Iterable) and not isinstance(given, str) and not hasattr(given, "shape"):
        given = list(given)
    if not _holds_numbers(given):
        return Topics(WordLists(check_topics(given, None)))
    phi = check_array(given.toarray() if sparse.issparse(given) else given, input_name="phi")
    words = column_words(given) if vocabulary is None else check_vocabulary(vocabulary)
    if words is not None and len(words) != phi.shape[1]:
        raise ValueError(
            f"vocabulary has {len(words):,} words, but phi has {phi.shape[1]:,} columns."
        )
    return Topics(SimpleNamespace(components_=phi.astype(np.float64)), words)


def require_words(topics: Topics) -> Topics:
    """Refuse a matrix whose columns have no words."""
    if topics.has_weights and topics.named_words is None:
        raise ValueError("This needs the words of phi's columns. Pass them as vocabulary=.")
    return topics


def _holds_numbers(given: Any) -> bool:
    if hasattr(given, "shape"):
        return sparse.issparse(given) or np.asarray(given).dtype.kind in "fiub"
    first = given[0] if isinstance(given, list) and given else None
    return isinstance(first, list | tuple | np.ndarray) and any(
        isinstance(entry, float | np.floating) for entry in first
    )
