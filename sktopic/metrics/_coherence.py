"""Coherence: whether a topic's top words belong together, in a reference corpus or as vectors."""

from typing import Any, Literal

import numpy as np

from sktopic._utils.messages import check_option
from sktopic._utils.types import Floats
from sktopic.metrics._checks import RankedWords, Scores, check_topics, summarize
from sktopic.metrics._cooccurrence import (
    EPSILON,
    Cooccurrence,
    Unknown,
    check_epsilon,
    cooccurrences,
)
from sktopic.metrics._embedding_similarity import cosines, topic_vectors
from sktopic.preprocessing._vocabulary import Vocabulary
from sktopic.preprocessing._word_vectors import UnknownVector, unit


def npmi_coherence(
    topics: RankedWords,
    texts: Any,
    *,
    top_n: int | None = 10,
    average: bool = True,
    window_size: int | None = 10,
    epsilon: float = EPSILON,
    unknown: Unknown = "worst",
    vocabulary: Vocabulary | None = None,
) -> Scores:
    """Return the mean normalised pointwise mutual information of each topic's word pairs.

    It runs from -1 (never together) through 0 (independent) to 1 (always together), and is
    the coherence to optimise.

    Parameters
    ----------
    topics : list of list of str
        Each topic's words, best first. A term with spaces matches consecutive tokens.
    texts : token lists or count matrix
        The reference corpus. A generator of token lists is read in batches, and may be
        larger than memory. A count matrix needs ``window_size=None``.
    top_n : int or None, default=10
        How many words of each topic to use; None for all.
    average : bool, default=True
        Whether to return the mean over topics, or each topic's score.
    window_size : int or None, default=10
        The number of tokens in the sliding window; None for whole documents.
    epsilon : float, default=1e-12
        Added to joint probabilities. A pair that never co-occurs then scores about -0.5, as in
        published work. With 0, it scores the limit, -1.
    unknown : {"worst", "drop", "raise"}, default="worst"
        What to do with a word that is not in the reference. "worst" gives its pairs the worst
        score and "drop" leaves them out, both with a warning. "raise" makes it an error.
    vocabulary : list of str, default=None
        The words of a count matrix's columns.

    Returns
    -------
    coherence : float or ndarray of shape (n_topics,)
        Greater is better.

    References
    ----------
    J. H. Lau, D. Newman and T. Baldwin, "Machine reading tea leaves", EACL, 2014.

    S. Terragni, PhD thesis, section 3.4.1.

    Examples
    --------
    >>> from sktopic.metrics import npmi_coherence
    >>> texts = [["cat", "dog"], ["cat", "dog"], ["bank", "loan"], ["bank", "cat"]]
    >>> npmi_coherence([["cat", "dog"], ["dog", "loan"]], texts, average=False).round(2)
    array([ 0.42, -0.92])
    """
    check_epsilon(epsilon, zero_allowed=True)
    counted = _count(topics, texts, top_n, window_size, unknown, vocabulary)
    scores = [_mean_over_pairs(topic.npmi(epsilon)) for topic in counted]
    return summarize(np.clip(scores, -1, 1), average)


def uci_coherence(
    topics: RankedWords,
    texts: Any,
    *,
    top_n: int | None = 10,
    average: bool = True,
    window_size: int | None = 10,
    epsilon: float = EPSILON,
    unknown: Unknown = "worst",
    vocabulary: Vocabulary | None = None,
) -> Scores:
    """Return the mean pointwise mutual information of each topic's word pairs.

    0 means independent words. It favours rare words more than NPMI does.

    Parameters
    ----------
    topics, texts, top_n, average, epsilon, unknown, vocabulary
        As for `npmi_coherence`.
    window_size : int or None, default=10
        The number of tokens in the sliding window; None for whole documents.

    Returns
    -------
    coherence : float or ndarray of shape (n_topics,)
        Greater is better; unbounded.

    References
    ----------
    D. Newman, J. H. Lau, K. Grieser and T. Baldwin, "Automatic evaluation of topic
    coherence", NAACL, 2010.

    Examples
    --------
    >>> from sktopic.metrics import uci_coherence
    >>> texts = [["cat", "dog"], ["cat", "dog"], ["bank", "loan"], ["bank", "cat"]]
    >>> round(uci_coherence([["cat", "dog"]], texts), 2)
    0.29
    """
    check_epsilon(epsilon, zero_allowed=False)
    counted = _count(topics, texts, top_n, window_size, unknown, vocabulary)
    return summarize([_mean_over_pairs(topic.pmi(epsilon)) for topic in counted], average)


def umass_coherence(
    topics: RankedWords,
    texts: Any,
    *,
    top_n: int | None = 10,
    average: bool = True,
    window_size: int | None = None,
    epsilon: float = EPSILON,
    unknown: Unknown = "worst",
    vocabulary: Vocabulary | None = None,
) -> Scores:
    """Return the mean log-probability of a topic's word, given one ranked above it.

    It counts whole documents, and depends on the order of the words. It is the mean that
    gensim computes, not the original paper's sum.

    Parameters
    ----------
    topics, texts, top_n, average, epsilon, unknown, vocabulary
        As for `npmi_coherence`.
    window_size : int or None, default=None
        The number of tokens in the sliding window; None for whole documents.

    Returns
    -------
    coherence : float or ndarray of shape (n_topics,)
        Greater is better; from log ε to 0.

    References
    ----------
    D. Mimno, H. Wallach, E. Talley, M. Leenders and A. McCallum, "Optimizing semantic
    coherence in topic models", EMNLP, 2011.

    Examples
    --------
    >>> from sktopic.metrics import umass_coherence
    >>> texts = [["cat", "dog"], ["cat", "dog"], ["bank", "loan"], ["bank", "cat"]]
    >>> round(umass_coherence([["cat", "dog"]], texts), 2)
    -0.41
    """
    check_epsilon(epsilon, zero_allowed=False)
    counted = _count(topics, texts, top_n, window_size, unknown, vocabulary)
    scores = [_mean_over_pairs(topic.log_conditional(epsilon)) for topic in counted]
    return summarize(scores, average)


def cv_coherence(
    topics: RankedWords,
    texts: Any,
    *,
    top_n: int | None = 10,
    average: bool = True,
    window_size: int | None = 110,
    epsilon: float = EPSILON,
    unknown: Unknown = "worst",
    vocabulary: Vocabulary | None = None,
) -> Scores:
    """Return C_V: how similar the NPMI context vectors of a topic's words are.

    Report it if you must, but do not optimise it: words that never occur together have
    similar vectors too, and can outscore real topics. A word that is not in the reference
    scores -1, and is left out of the other words' vectors.

    Parameters
    ----------
    topics, texts, top_n, average, epsilon, unknown, vocabulary
        As for `npmi_coherence`.
    window_size : int or None, default=110
        The number of tokens in the sliding window; None for whole documents.

    Returns
    -------
    coherence : float or ndarray of shape (n_topics,)
        Greater is better; from -1 to 1.

    References
    ----------
    M. Röder, A. Both and A. Hinneburg, "Exploring the space of topic coherence measures",
    WSDM, 2015.

    Examples
    --------
    >>> from sktopic.metrics import cv_coherence
    >>> texts = [["cat", "dog"], ["cat", "dog"], ["bank", "loan"], ["bank", "cat"]]
    >>> round(cv_coherence([["cat", "dog"]], texts), 2)
    0.92
    """
    check_epsilon(epsilon, zero_allowed=True)
    counted = _count(topics, texts, top_n, window_size, unknown, vocabulary)
    return summarize([_profile_agreement(topic, epsilon) for topic in counted], average)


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
            scores.append(_mean_over_pairs(cosines(words, words)))
        else:
            scores.append(cosines(words, words.mean(axis=0, keepdims=True)).mean())
    return summarize(scores, average)


def _count(
    topics: RankedWords,
    texts: Any,
    top_n: int | None,
    window_size: int | None,
    unknown: Unknown,
    vocabulary: Vocabulary | None,
) -> list[Cooccurrence]:
    blocks = [(words, words) for words in check_topics(topics, top_n, fewest_words=2)]
    counted = cooccurrences(blocks, texts, window_size, unknown, vocabulary)
    for number, topic in enumerate(counted):
        if len(topic.joint) < 2:
            raise ValueError(
                f"Topic {number} has fewer than two words that occur in the reference, so "
                "unknown='drop' leaves no pair. Use a larger reference, or unknown='worst'."
            )
    return counted


def _mean_over_pairs(scores: Floats) -> float:
    return float(scores[np.triu_indices(len(scores), k=1)].mean())


def _profile_agreement(counted: Cooccurrence, epsilon: float) -> float:
    # Rows of -1 for absent words would agree with each other, and so be rewarded.
    present = counted.rows[:, 0] > 0
    profiles = counted.npmi(epsilon)[present][:, present]
    scores = np.full(len(present), -1.0)
    scores[present] = unit(profiles) @ unit(profiles.sum(axis=0))
    return float(scores.clip(-1, 1).mean())
