"""Checking what metrics are given, and shaping what they return."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse
from sklearn.utils import check_array

from sktopic._utils.messages import name_some
from sktopic._utils.types import Floats

RankedWords = Iterable[Sequence[str]]
Scores = float | Floats


def check_topics(topics: RankedWords, top_n: int | None, fewest_words: int = 1) -> list[list[str]]:
    """Return the first `top_n` words of each topic, which must be distinct strings."""
    if top_n is not None and (not isinstance(top_n, Integral) or top_n < fewest_words):
        raise ValueError(
            f"top_n must be an integer of at least {fewest_words}, or None for all words, "
            f"not {top_n!r}."
        )
    if isinstance(topics, str | Mapping) or not isinstance(topics, Iterable):
        raise ValueError(
            f"topics must be a list of word lists, such as model.top_words(), not of type "
            f"{type(topics).__name__}."
        )
    checked = [_check_topic(topic, i, top_n, fewest_words) for i, topic in enumerate(topics)]
    if not checked:
        raise ValueError("There are no topics. Pass a list of word lists.")
    return checked


def _check_topic(topic: Any, number: int, top_n: int | None, fewest_words: int) -> list[str]:
    if isinstance(topic, str | Set) or not isinstance(topic, Iterable):
        raise ValueError(
            f"Topic {number} must be a list of words, best first, not of type "
            f"{type(topic).__name__}. For a single topic, write [words]."
        )
    words = list(topic)[:top_n]
    if strays := [word for word in words if not isinstance(word, str)]:
        raise ValueError(
            f"Topic {number} must list words as strings, but holds {strays[0]!r}. "
            "Pass the words alone, without weights or ids."
        )
    if len(words) < fewest_words:
        raise ValueError(
            f"Topic {number} has {len(words)} word(s), but this measure needs {fewest_words}."
        )
    if len(set(words)) < len(words):
        word, n = Counter(words).most_common(1)[0]
        raise ValueError(
            f"Topic {number} has the word {str(word)!r} repeated {n} times. Remove the duplicates."
        )
    return [str(word) for word in words]


def summarize(scores: ArrayLike, average: bool) -> Scores:
    """Return the topics' scores, or their mean."""
    scores = np.asarray(scores, dtype=np.float64)
    return float(scores.mean()) if average else scores


def against_the_others(matrix: Floats, average: bool) -> Scores:
    """Turn a topics × topics matrix into each topic's mean off the diagonal, or their mean."""
    require_two_topics(len(matrix))
    return summarize((matrix.sum(axis=1) - matrix.diagonal()) / (len(matrix) - 1), average)


def require_two_topics(n_topics: int) -> None:
    """Refuse to compare a single topic with nothing."""
    if n_topics < 2:
        raise ValueError(
            f"This measure compares topics with each other, so it needs at least two topics, "
            f"but there is {n_topics}."
        )


def check_distributions(values: Any, name: str, empty_rows_allowed: bool = False) -> Floats:
    """Return a matrix of weights with each row scaled to sum to 1."""
    weights = check_array(values, accept_sparse=True, dtype=np.float64, input_name=name)
    weights = weights.toarray() if sparse.issparse(weights) else weights
    if weights.min() < 0:
        raise ValueError(
            f"{name} has negative entries, as LSI's signed weights do, but this measure needs "
            "probabilities. Use a measure on word lists instead."
        )
    peaks = weights.max(axis=1, keepdims=True)
    if not empty_rows_allowed:
        require_mass(peaks[:, 0], name)
    scaled = weights / np.where(peaks > 0, peaks, 1)  # so that no sum overflows
    scaled /= np.where(peaks > 0, scaled.sum(axis=1, keepdims=True), 1)
    return scaled


def require_mass(masses: Floats, name: str) -> None:
    """Refuse topics that are all zeros."""
    if len(empty := np.flatnonzero(masses == 0)):
        raise ValueError(
            f"This measure is undefined for topic {name_some(empty.tolist())}, which has no "
            f"mass in {name}. Leave such topics out, or fit fewer."
        )
