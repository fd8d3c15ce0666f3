"""Constraints between words, from the similarity of their vectors."""

from collections.abc import Iterable
from numbers import Real
from typing import Any, NamedTuple

import numpy as np

from sktopic._utils.memory import FLOATS_AT_ONCE
from sktopic._utils.progress import progress_bar
from sktopic.preprocessing._word_vectors import WordVectors, unit


class WordConstraints(NamedTuple):
    """Pairs of words, as the constrained models take them."""

    must_link: list[tuple[str, str]]
    cannot_link: list[tuple[str, str]]


def word_constraints(
    words: Iterable[str],
    embeddings: Any,
    *,
    must_above: float | None = 0.8,
    cannot_below: float | None = None,
    max_pairs: int = 5_000_000,
    verbose: bool = False,
) -> WordConstraints:
    """Derive must-link pairs from similar word vectors, and cannot-link pairs from distant ones.

    Cosines are computed in blocks, so memory grows only with the number of pairs found.

    Parameters
    ----------
    words : list of str
        The vocabulary, with any entity tokens. A word with no vector is skipped, with a warning.
    embeddings : mapping, path or str
        A mapping from words to vectors, a word2vec or GloVe file, or a sentence encoder's name.
    must_above : float or None, default=0.8
        The cosine above which a pair is must-linked; None for no must-links.
    cannot_below : float or None, default=None
        The cosine below which a pair is cannot-linked; None for no cannot-links.
    max_pairs : int, default=5_000_000
        An error is raised beyond this many pairs, which suggests that a threshold is too loose.
    verbose : bool, default=False
        Whether to show a progress bar.

    Returns
    -------
    must_link, cannot_link : list of pairs of str
        The pairs of words, each listed once.

    References
    ----------
    S. Terragni, PhD thesis, equations 49 and 50.

    Examples
    --------
    >>> from sktopic.preprocessing import word_constraints
    >>> vectors = {"cat": [1, 0], "dog": [0.9, 0.1], "tax": [-0.1, 1]}
    >>> word_constraints(vectors, vectors, cannot_below=0)
    WordConstraints(must_link=[('cat', 'dog')], cannot_link=[('cat', 'tax')])
    """
    given = [x for x in (cannot_below, must_above) if x is not None]
    if not all(isinstance(x, Real) and -1 <= x <= 1 for x in given) or given != sorted(given):
        raise ValueError(
            "must_above and cannot_below are cosines, from -1 to 1, and must_above may not be the "
            f"lower; but they are {must_above!r} and {cannot_below!r}."
        )
    if isinstance(words, str):
        raise ValueError("words must be a list of words, not one string.")
    found = WordVectors.of(embeddings).look_up(words, "drop")
    result = WordConstraints([], [])
    if not found:
        return result
    names, vectors = np.array(list(found), dtype=object), unit(np.array(list(found.values())))
    step = max(1, FLOATS_AT_ONCE // len(names))
    with progress_bar(len(names), "Comparing", "word", verbose) as bar:
        for start in range(0, len(names), step):
            cosines = np.clip(vectors[start : start + step] @ vectors[start:].T, -1, 1)
            tests = (must_above, np.greater), (cannot_below, np.less)
            for pairs, (threshold, passes) in zip(result, tests, strict=True):
                if threshold is not None:
                    a, b = np.nonzero(np.triu(passes(cosines, threshold), 1))
                    if len(a) + sum(map(len, result)) > max_pairs:
                        raise ValueError(
                            f"These thresholds give more than max_pairs={max_pairs:,} pairs. Raise "
                            "must_above, lower cannot_below, or pass fewer words."
                        )
                    pairs.extend(zip(names[start + a], names[start + b], strict=True))
            bar.update(len(cosines))
    return result
