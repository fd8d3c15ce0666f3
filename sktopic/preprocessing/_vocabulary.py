"""Checking the words that users list."""

from collections import Counter
from collections.abc import Iterable, Mapping, Set
from typing import Any

import numpy as np
from numpy.typing import NDArray

Vocabulary = Iterable[str] | Mapping[str, int]


def check_vocabulary(vocabulary: Vocabulary) -> NDArray[np.object_]:
    """Return the words of a list, a set or a word-to-column mapping, in column order."""
    if isinstance(vocabulary, Mapping):
        words = sorted(vocabulary, key=vocabulary.__getitem__)
        if [vocabulary[word] for word in words] != list(range(len(words))):
            raise ValueError("A vocabulary mapping must map words to the columns 0, 1, 2, ...")
    elif isinstance(vocabulary, str) or iter(vocabulary) is vocabulary:
        raise ValueError(f"vocabulary must be a list of words, not a {type(vocabulary).__name__}.")
    else:
        words = sorted(vocabulary) if isinstance(vocabulary, Set) else list(vocabulary)
    check_words(words, "vocabulary entry")
    if not words:
        raise ValueError("vocabulary is empty. List some words, or leave it as None.")
    if len(set(words)) < len(words):
        word, n = Counter(words).most_common(1)[0]
        raise ValueError(f"vocabulary lists {str(word)!r} {n} times. Keep one of each word.")
    return np.array([str(word) for word in words], dtype=object)


def check_words(words: Iterable[Any], what: str) -> None:
    """Refuse anything but strings."""
    for word in words:
        if not isinstance(word, str):
            raise ValueError(
                f"Every {what} must be a string, but {word!r} is of type "
                f"{type(word).__name__}. Convert it with str(), or drop it."
            )
