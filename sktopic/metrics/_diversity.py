"""Diversity: whether a model's topics differ from each other."""

from collections import Counter
from numbers import Real
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.spatial.distance import cdist

from sktopic._utils.messages import check_option
from sktopic._utils.ranking import top_words
from sktopic.metrics._checks import (
    RankedWords,
    Scores,
    against_the_others,
    check_distributions,
    check_topics,
    require_two_topics,
    summarize,
)
from sktopic.metrics._overlap import jaccard, rbo
from sktopic.metrics._similarity import ON_EMBEDDINGS, topic_similarity
from sktopic.preprocessing._vocabulary import Vocabulary
from sktopic.preprocessing._word_vectors import UnknownVector


def topic_diversity(topics: RankedWords, *, top_n: int | None = 10, average: bool = True) -> Scores:
    """Return the share of distinct words among all topics' top words.

    In a topic's own score, a word that m topics list counts 1/m.

    Parameters
    ----------
    topics : list of list of str
        Each topic's words, best first.
    top_n : int or None, default=10
        How many words of each topic to use; None for all.
    average : bool, default=True
        Whether to return the mean over topics, or each topic's score.

    Returns
    -------
    diversity : float or ndarray of shape (n_topics,)
        From 1 / n_topics, for identical topics, to 1.

    References
    ----------
    A. Dieng, F. Ruiz and D. Blei, "Topic modeling in embedding spaces", TACL, 2020.

    Examples
    --------
    >>> from sktopic.metrics import topic_diversity
    >>> topic_diversity([["cat", "dog"], ["cat", "loan"]])
    0.75
    """
    lists = check_topics(topics, top_n)
    n_lists = Counter(word for words in lists for word in words)
    if average:
        return len(n_lists) / n_lists.total()
    return np.array([np.mean([1 / n_lists[word] for word in words]) for words in lists])


def inverted_rbo(
    topics: RankedWords, *, top_n: int | None = 10, average: bool = True, p: float = 0.9
) -> Scores:
    """Return one minus the rank-biased overlap of pairs of topics.

    A shared word costs more if it ranks higher. Of two lists, the longer is cut to
    the length of the shorter.

    Parameters
    ----------
    topics : list of list of str
        Each topic's words, best first.
    top_n : int or None, default=10
        How many words of each topic to use; None for all.
    average : bool, default=True
        Whether to return the mean over all pairs, or each topic's mean against the others.
    p : float, default=0.9
        RBO's persistence, in [0, 1). A smaller value gives the first words more weight.

    Returns
    -------
    diversity : float or ndarray of shape (n_topics,)
        From 0, for identical topics, to 1, for no shared word.

    References
    ----------
    W. Webber, A. Moffat and J. Zobel, "A similarity measure for indefinite rankings",
    ACM TOIS, 2010.

    S. Terragni, PhD thesis, section 3.4.1.

    Examples
    --------
    >>> from sktopic.metrics import inverted_rbo
    >>> round(inverted_rbo([["cat", "dog"], ["cat", "loan"]]), 2)
    0.45
    """
    lists = check_topics(topics, top_n)
    return against_the_others(1 - rbo(lists, lists, p), average)


def jaccard_similarity(
    topics: RankedWords, *, top_n: int | None = 10, average: bool = True
) -> Scores:
    """Return the share of two topics' top words that are in both.

    Parameters
    ----------
    topics : list of list of str
        Each topic's words, best first.
    top_n : int or None, default=10
        How many words of each topic to use; None for all.
    average : bool, default=True
        Whether to return the mean over all pairs, or each topic's mean against the others.

    Returns
    -------
    similarity : float or ndarray of shape (n_topics,)
        From 0 to 1; lower is more diverse.

    References
    ----------
    S. Terragni, PhD thesis, section 3.4.1.

    Examples
    --------
    >>> from sktopic.metrics import jaccard_similarity
    >>> round(jaccard_similarity([["cat", "dog"], ["cat", "loan"]]), 2)
    0.33
    """
    lists = check_topics(topics, top_n)
    return against_the_others(jaccard(lists, lists), average)


def embedding_diversity(
    topics: Any,
    embeddings: Any,
    *,
    metric: str = "werbo_m",
    top_n: int | None = 10,
    average: bool = True,
    p: float = 0.9,
    unknown: UnknownVector = "drop",
    vocabulary: Vocabulary | None = None,
) -> Scores:
    """Return one minus an embedding-based similarity of pairs of topics.

    Unlike measures on the words themselves, it does not count synonyms as diverse.

    Parameters
    ----------
    topics : word lists, matrix φ or fitted model
        The topics. "wess" needs a matrix or a model.
    embeddings : mapping, KeyedVectors, path or str
        As for `embedding_coherence`.
    metric : {"werbo_m", "werbo_c", "wecs", "weps", "wess", "wgm"}, default="werbo_m"
        See `topic_similarity`. "wgm" is a dissimilarity already, and is returned as it is.
    top_n : int or None, default=10
        How many words of each topic to use; None for all.
    average : bool, default=True
        Whether to return the mean over all pairs, or each topic's mean against the others.
    p : float, default=0.9
        RBO's persistence, in [0, 1). A smaller value gives the first words more weight.
    unknown : {"drop", "raise"}, default="drop"
        Whether words without a vector are left out, with a warning that gives the coverage.
    vocabulary : list of str, default=None
        The words of φ's columns.

    Returns
    -------
    diversity : float or ndarray of shape (n_topics,)
        Greater is more diverse.

    References
    ----------
    S. Terragni, PhD thesis, appendix B.

    Examples
    --------
    >>> from sktopic.metrics import embedding_diversity
    >>> vectors = {"cat": [1, 0], "kitten": [1, 0], "loan": [0, 1]}
    >>> embedding_diversity([["cat"], ["kitten"], ["loan"]], vectors, metric="wecs", average=False)
    array([0.5, 0.5, 1. ])
    """
    check_option("metric", metric, ON_EMBEDDINGS)
    alike = topic_similarity(
        topics,
        metric=metric,
        top_n=top_n,
        p=p,
        embeddings=embeddings,
        unknown=unknown,
        vocabulary=vocabulary,
    )
    return against_the_others(alike if metric == "wgm" else 1 - alike, average)


def kl_diversity(phi: ArrayLike, *, average: bool = True, smoothing: float = 0.0) -> Scores:
    """Return the Kullback-Leibler divergence between topics, in both directions.

    Parameters
    ----------
    phi : array of shape (n_topics, n_words)
        Non-negative weights, such as ``model.components_``. Rows are scaled to sum to 1.
    average : bool, default=True
        Whether to return the mean over all pairs, or each topic's mean against the others.
    smoothing : float, default=0
        Added to every probability, after which rows are scaled to sum to 1 again. Without
        it, a word that only some topics allow makes the divergence infinite: an error.

    Returns
    -------
    divergence : float or ndarray of shape (n_topics,)
        In nats; at least 0. A topic's own score is its divergence from the others.

    References
    ----------
    S. Terragni, PhD thesis, section 3.4.1.

    Examples
    --------
    >>> from sktopic.metrics import kl_diversity
    >>> round(kl_diversity([[0.9, 0.1], [0.1, 0.9]]), 2)
    1.76
    """
    if not isinstance(smoothing, Real) or not 0 <= smoothing <= 1:
        raise ValueError(f"smoothing must be a number from 0 to 1, not {smoothing!r}.")
    topics = check_distributions(check_distributions(phi, "phi") + smoothing, "phi")
    require_two_topics(len(topics))
    topics = topics[:, topics.any(axis=0)]
    if not topics.all():
        raise ValueError(
            "The divergence is infinite: some word has probability zero in one topic but not in "
            "another. Pass a small smoothing, such as smoothing=1e-12."
        )
    logs = np.log(topics)
    divergences = np.sum(topics * (len(topics) * logs - logs.sum(axis=0)), axis=1)
    return summarize(np.maximum(0, divergences / (len(topics) - 1)), average)


def log_odds_ratio(phi: ArrayLike, *, average: bool = True) -> Scores:
    """Return the mean absolute difference between two topics' log-probabilities.

    A word of probability zero in either topic adds nothing, so topics with no word in common
    score 0.

    Parameters
    ----------
    phi : array of shape (n_topics, n_words)
        Non-negative weights, such as ``model.components_``. Rows are scaled to sum to 1.
    average : bool, default=True
        Whether to return the mean over all pairs, or each topic's mean against the others.

    Returns
    -------
    difference : float or ndarray of shape (n_topics,)
        At least 0; greater is more diverse.

    References
    ----------
    A. Chaney and D. Blei, "Visualizing topic models", ICWSM, 2012.

    Examples
    --------
    >>> from sktopic.metrics import log_odds_ratio
    >>> round(log_odds_ratio([[0.9, 0.1], [0.1, 0.9]]), 2)
    2.2
    """
    topics = np.ascontiguousarray(check_distributions(phi, "phi"))
    allowed = topics > 0
    logs, no_zeros = np.log(np.where(allowed, topics, 1)), allowed.all()
    sums = np.zeros((len(topics), len(topics)))
    for i in range(1, len(topics)):
        if no_zeros:
            sums[i, :i] = cdist(logs[[i]], logs[:i], "cityblock")
        else:
            sums[i, :i] = np.sum(np.abs(logs[:i] - logs[i]), axis=1, where=allowed[:i] & allowed[i])
    return against_the_others((sums + sums.T) / topics.shape[1], average)


def exclusivity(phi: ArrayLike, *, top_n: int = 10, average: bool = True) -> Scores:
    """Return how much a topic's top words belong to it alone.

    A word's exclusivity is its probability in the topic over the sum of those in all topics.

    Parameters
    ----------
    phi : array of shape (n_topics, n_words)
        Non-negative weights, such as ``model.components_``. Rows are scaled to sum to 1.
    top_n : int, default=10
        How many words of each topic to use. Words of probability zero are never used.
    average : bool, default=True
        Whether to return the mean over topics, or each topic's score.

    Returns
    -------
    exclusivity : float or ndarray of shape (n_topics,)
        From 0 to 1; identical topics score 1 / n_topics.

    References
    ----------
    J. Bischof and E. Airoldi, "Summarizing topical content with word frequency and
    exclusivity", ICML, 2012.

    Examples
    --------
    >>> from sktopic.metrics import exclusivity
    >>> round(exclusivity([[0.9, 0.1], [0.1, 0.9]], top_n=1), 2)
    0.9
    """
    topics = check_distributions(phi, "phi")
    best = np.array(top_words(topics, np.arange(topics.shape[1]), top_n))
    own = np.take_along_axis(topics, best, axis=1)
    shares = np.divide(own, topics.sum(axis=0)[best], out=np.zeros_like(own), where=own > 0)
    return summarize(shares.sum(axis=1) / np.count_nonzero(own, axis=1), average)
