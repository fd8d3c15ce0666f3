"""Checking topics that are given as lists of words."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence, Set
from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Topics = Iterable[Sequence[str]]
Scores = float | NDArray[np.float64]


def check_topics(topics: Topics, top_n: int | None, fewest_words: int = 1) -> list[list[str]]:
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


def name_some(words: Sequence[str], most: int = 10) -> str:
    """List words for a message."""
    rest = f" and {len(words) - most:,} more" if len(words) > most else ""
    return ", ".join(map(repr, words[:most])) + rest


def check_option(name: str, value: object, options: Iterable[object]) -> None:
    """Refuse a value that is not among the options."""
    if value not in (options := list(options)):
        raise ValueError(f"{name} must be one of {', '.join(map(repr, options))}, not {value!r}.")
