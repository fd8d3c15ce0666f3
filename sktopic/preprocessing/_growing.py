"""A vocabulary that grows from batch to batch."""

from copy import copy
from typing import Any

import numpy as np

from sktopic._data.texts import Texts, is_tokenized
from sktopic.preprocessing._selection import select_words
from sktopic.preprocessing._spellings import spellings_of
from sktopic.preprocessing._tally import Frequencies
from sktopic.preprocessing._vectorizer import TextVectorizer


def grown(vectorizer: Any, texts: Texts) -> TextVectorizer:
    """Return a copy with the texts' new words after its own, the most frequent first."""
    if not isinstance(vectorizer, TextVectorizer):
        raise ValueError(
            f"The vocabulary of a {type(vectorizer).__name__} cannot grow. Use a TextVectorizer."
        )
    sequences, known = vectorizer._sequences(texts), vectorizer.vocabulary_
    counts, words = sequences.counts(), sequences.words
    totals = counts.sum(axis=0, dtype=np.int64)
    found = Frequencies(words, totals, np.bincount(counts.indices, minlength=len(words)))
    try:
        n_filled = int(np.count_nonzero(np.diff(counts.indptr)))
        kept = select_words(vectorizer, found, len(texts), n_filled, not is_tokenized(texts))
    except ValueError:  # the frequency limits removed every word of this batch
        kept = []
    new = [words[i] for i in sorted(kept, key=lambda i: -totals[i]) if words[i] not in known]
    if vectorizer.max_features is not None:
        new = new[: max(0, vectorizer.max_features - len(known))]
    vectorizer = copy(vectorizer)
    vectorizer.vocabulary_ = known | {word: len(known) + i for i, word in enumerate(new)}
    vectorizer._spellings = spellings_of(new) | vectorizer._spellings
    if is_tokenized(texts):  # as in `fit`, such words are exempt from the filters
        vectorizer._spared = vectorizer._spared.union(new)
    return vectorizer
