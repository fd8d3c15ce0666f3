"""Vocabularies, and counting tokens against one."""

from array import array
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence, Set
from itertools import count, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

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


def count_all(documents: Iterable[Sequence[str]]) -> tuple[sparse.csr_array, list[str]]:
    """Count every token; return the matrix and its columns' words."""
    columns: dict[str, int] = defaultdict(count().__next__)
    ids, ends = _look_up(documents, lambda tokens: map(columns.__getitem__, tokens))
    check_words(columns, "token")
    return _to_matrix(ids, ends, len(columns)), list(columns)


def count_known(documents: Iterable[Sequence[str]], columns: Mapping[str, int]) -> sparse.csr_array:
    """Count the tokens that have a column."""
    unknown = len(columns)
    ids, ends = _look_up(documents, lambda tokens: map(columns.get, tokens, repeat(unknown)))
    return _to_matrix(ids, ends, unknown + 1)[:, :unknown]


def _look_up(
    documents: Iterable[Sequence[str]], to_ids: Callable[[Sequence[str]], Iterable[Any]]
) -> tuple["array[int]", "array[int]"]:
    ids, ends = array("i"), array("q", [0])
    for tokens in documents:
        try:
            ids.extend(to_ids(tokens))
        except TypeError:  # an unhashable token
            check_words(tokens, "token")
            raise
        ends.append(len(ids))
    return ids, ends


def _to_matrix(ids: "array[int]", ends: "array[int]", n_words: int) -> sparse.csr_array:
    index_type = np.int32 if len(ids) < 2**31 else np.int64
    entries = np.ones(len(ids), dtype=np.int32), np.asarray(ids), np.asarray(ends, index_type)
    matrix = sparse.csr_array(entries, shape=(len(ends) - 1, n_words))
    matrix.sum_duplicates()
    return matrix
