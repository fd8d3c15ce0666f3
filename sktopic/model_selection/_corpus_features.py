"""A few numbers that describe a corpus, by which `nearest_source` finds a similar one."""

from typing import Any

import numpy as np
from sklearn.utils import check_array

from sktopic._data.texts import find_texts, rereadable


def corpus_features(X: Any) -> dict[str, float]:
    """Describe a corpus by its size, the lengths of its documents and its vocabulary.

    Strings are only put in lower case and split at white space, so stop words count too.
    Compare corpora that are in the same form, such as all raw texts or all count matrices.

    Parameters
    ----------
    X : texts, token lists, table or count matrix
        The documents.

    Returns
    -------
    features : dict
        ``n_documents``; ``n_words``, the number of distinct words; and ``mean_length`` and
        ``std_length``, the mean and standard deviation of the number of tokens in a document.

    References
    ----------
    M. Feurer, J. Springenberg and F. Hutter, "Using meta-learning to initialize Bayesian
    optimization of hyperparameters", MetaSel, 2014.

    S. Terragni, PhD thesis, section 7.2.

    Examples
    --------
    >>> from sktopic.model_selection import corpus_features
    >>> corpus_features(["a cat", "a dog bit me"])
    {'n_documents': 2, 'n_words': 5, 'mean_length': 3.0, 'std_length': 1.0}
    """
    X = rereadable(X)
    if texts := find_texts(X):
        words: set[str] = set()
        lengths = np.zeros(len(texts))
        for row, text in enumerate(texts):
            tokens = text.lower().split() if isinstance(text, str) else text
            words.update(tokens)
            lengths[row] = len(tokens)
        n_words = len(words)
    else:
        counts = check_array(X, accept_sparse=True, ensure_non_negative=True, input_name="X")
        lengths = np.asarray(counts.sum(axis=1), dtype=float).ravel()
        n_words = int(np.count_nonzero(counts.sum(axis=0)))
    return {
        "n_documents": len(lengths),
        "n_words": n_words,
        "mean_length": float(lengths.mean()),
        "std_length": float(lengths.std()),
    }
