"""Coherence from word vectors, which needs no reference corpus."""

from typing import Any, Literal

import numpy as np

from sktopic._utils.messages import check_option
from sktopic.metrics._checks import RankedWords, Scores, check_topics, summarize
from sktopic.metrics._embedding_similarity import cosines
from sktopic.metrics._vectors import topic_vectors
from sktopic.preprocessing._word_vectors import UnknownVector


def embedding_coherence(
    topics: RankedWords,
    embeddings: Any,
    *,
    top_n: int | None = 10,
    average: bool = True,
    method: Literal["pairwise", "centroid"] = "pairwise",
    unknown: UnknownVector = "drop",
) -> Scores:
    """Return how close the vectors of each topic's top words lie to each other.

    Parameters
    ----------
    topics : list of list of str
        Each topic's words, best first.
    embeddings : mapping, KeyedVectors, path or str
        A mapping from words to vectors; gensim's ``KeyedVectors``; a word2vec (text or
        binary), fastText ``.vec`` or GloVe file, gzipped or not; or a `SentenceEncoder`, or
        the name or folder of one. Only an encoder that you name is ever downloaded.
    top_n : int or None, default=10
        How many words of each topic to use; None for all.
    average : bool, default=True
        Whether to return the mean over topics, or each topic's score.
    method : {"pairwise", "centroid"}, default="pairwise"
        The mean cosine over pairs of words, or between each word and their mean vector.
    unknown : {"drop", "raise"}, default="drop"
        Whether words without a vector are left out, with a warning that gives the coverage.

    Returns
    -------
    coherence : float or ndarray of shape (n_topics,)
        From -1 to 1; greater is better.

    References
    ----------
    S. Terragni, PhD thesis, section 3.4.1.

    Examples
    --------
    >>> from sktopic.metrics import embedding_coherence
    >>> vectors = {"cat": [1, 0], "dog": [1, 0], "loan": [0, 1]}
    >>> embedding_coherence([["cat", "dog"], ["cat", "loan"]], vectors, average=False)
    array([1., 0.])
    """
    check_option("method", method, ["pairwise", "centroid"])
    scores = []
    for words in topic_vectors(check_topics(topics, top_n, 2), embeddings, unknown, fewest=2):
        if method == "pairwise":
            scores.append(cosines(words, words)[np.triu_indices(len(words), k=1)].mean())
        else:
            scores.append(cosines(words, words.mean(axis=0, keepdims=True)).mean())
    return summarize(scores, average)
