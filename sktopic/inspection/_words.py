"""Ranking a topic's words."""

from collections.abc import Iterator
from numbers import Real
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray
from scipy.stats import rankdata

from sktopic._utils.messages import check_count, check_option
from sktopic._utils.ranking import top_words
from sktopic._utils.types import Floats
from sktopic.base._topics import Topics, as_shares

Method = Literal["probability", "relevance", "frex"]
DEFAULT_WEIGHTS = {"probability": 1.0, "relevance": 0.6, "frex": 0.5}


def rank_words(
    estimator: Any, n: int = 10, *, method: Method = "probability", weight: float | None = None
) -> list[list[str]]:
    """Return each topic's best words: the most probable, or those that set it apart.

    A word of weight zero in a topic, as most are in NMF, is never listed.

    Parameters
    ----------
    estimator : estimator
        A fitted topic model, Pipeline or search.
    n : int, default=10
        How many words for each topic.
    method : {"probability", "relevance", "frex"}, default="probability"
        Relevance is ``weight * log(φ) + (1 - weight) * log(φ / p)``, where p is the word's
        probability in the mixture of all topics. FREX is the weighted harmonic mean of the
        word's quantiles by probability and by exclusivity. LSI has only the first method,
        which ranks its loadings.
    weight : float, default=None
        How much probability counts, from 0 to 1, against being peculiar to the topic. None
        means 0.6 for relevance and 0.5 for FREX.

    Returns
    -------
    topics : list of list of str
        One list for each topic, best word first.

    References
    ----------
    C. Sievert and K. Shirley, "LDAvis: a method for visualizing and interpreting topics", 2014.

    J. Bischof and E. Airoldi, "Summarizing topical content with word frequency and
    exclusivity", ICML, 2012.

    Examples
    --------
    >>> from sktopic import LabeledLDA
    >>> from sktopic.inspection import rank_words
    >>> texts = [["news", "news", "cat"], ["news", "news", "bank"]] * 20
    >>> model = LabeledLDA(random_state=0).fit(texts, ["animals", "money"] * 20)
    >>> rank_words(model, 1)
    [['news'], ['news']]
    >>> rank_words(model, 1, method="relevance", weight=0.2)
    [['cat'], ['bank']]
    """
    topics = Topics(estimator)
    return [topics.words[best].tolist() for best in ranked_columns(topics, n, method, weight)]


def ranked_columns(
    topics: Topics, n: int, method: str = "probability", weight: float | None = None
) -> list[NDArray[np.intp]]:
    """Return the columns of each topic's best words."""
    n = check_count("The number of words", n)
    ranked = []
    for scores in _scores(topics, method, weight):
        best = np.array(top_words(scores[None], np.arange(len(scores)), n)[0])
        ranked.append(best[scores[best] > -np.inf])  # not the words that the topic lacks
    return ranked


def _log_word_probabilities(topics: Topics) -> Floats:
    """Return each word's log-probability in the mixture of all topics, by their best shares."""
    choices = topics.token_shares, topics.training_shares, as_shares(np.ones(len(topics)))
    shares = next(choice for choice in choices if choice is not None)
    return np.log(np.maximum(shares @ topics.weights, np.finfo(float).tiny))


def _scores(topics: Topics, method: str, weight: float | None) -> Iterator[Floats]:
    """Yield one topic's scores at a time, so that a large φ is never copied."""
    check_option("method", method, DEFAULT_WEIGHTS)
    if weight is None:
        weight = DEFAULT_WEIGHTS[method]
    elif method == "probability":
        raise ValueError("weight has no effect here. Choose method='relevance' or 'frex' too.")
    elif not isinstance(weight, Real) or not 0 <= weight <= 1:
        raise ValueError(f"weight must be a number from 0 to 1, not {weight!r}.")
    if method != "probability":
        topics.require_probabilities(f"method={method!r}", "Use method='probability'.")
        phi = topics.weights
        overall = _log_word_probabilities(topics) if method == "relevance" else phi.sum(axis=0)

    for row in topics.weights:
        scores, held = np.full(len(row), -np.inf), row != 0
        own = row[held]
        if method == "probability":
            scores[held] = own
        elif method == "relevance":
            scores[held] = np.log(own) - (1 - weight) * overall[held]
        else:
            frequency, exclusivity = rankdata([own, own / overall[held]], "max", axis=1)
            scores[held] = 1 / (weight / frequency + (1 - weight) / exclusivity)
        yield scores
