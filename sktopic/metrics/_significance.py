"""Significance: how far each topic is from three kinds of junk distribution."""

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import rel_entr
from sklearn.utils import check_array

from sktopic._utils.messages import warn
from sktopic._utils.types import Floats
from sktopic.metrics._checks import Scores, check_distributions, require_mass, summarize


def kl_uniform(phi: ArrayLike, *, average: bool = True) -> Scores:
    """Return each topic's divergence from a topic in which all words are equally likely.

    Parameters
    ----------
    phi : array of shape (n_topics, n_words)
        Non-negative weights, such as ``model.components_``. Rows are scaled to sum to 1.
    average : bool, default=True
        Whether to return the mean over topics, or each topic's score.

    Returns
    -------
    divergence : float or ndarray of shape (n_topics,)
        From 0 to log(n_words); greater is better.

    References
    ----------
    L. AlSumait, D. Barbará, J. Gentle and C. Domeniconi, "Topic significance ranking of LDA
    generative models", ECML PKDD, 2009.

    Examples
    --------
    >>> from sktopic.metrics import kl_uniform
    >>> kl_uniform([[0.5, 0.5], [1, 0]], average=False).round(2)
    array([0.  , 0.69])
    """
    topics = check_distributions(phi, "phi")
    return _divergence(topics, 1 / topics.shape[1], average)


def kl_vacuous(
    phi: ArrayLike,
    theta: ArrayLike | None = None,
    *,
    frequencies: ArrayLike | None = None,
    average: bool = True,
    sample_weight: ArrayLike | None = None,
) -> Scores:
    """Return each topic's divergence from the mixture of all topics, or from the corpus's words.

    Parameters
    ----------
    phi : array of shape (n_topics, n_words)
        Non-negative weights, such as ``model.components_``. Rows are scaled to sum to 1.
    theta : array of shape (n_documents, n_topics), default=None
        Non-negative weights, such as ``model.transform(X)``. Rows are scaled to sum to 1.
        Their mean mixes the topics, as in AlSumait et al.
    frequencies : array of shape (n_words,) or (n_documents, n_words), default=None
        In place of `theta`, the corpus's counts, as in the thesis. Words that never occur
        are left out of the topics, with a warning.
    average : bool, default=True
        Whether to return the mean over topics, or each topic's score.
    sample_weight : array of shape (n_documents,), default=None
        With the documents' lengths, the mixture comes close to the corpus's word frequencies.

    Returns
    -------
    divergence : float or ndarray of shape (n_topics,)
        At least 0, and with `theta` at most minus the log of the topic's share. Greater is better.

    References
    ----------
    L. AlSumait, D. Barbará, J. Gentle and C. Domeniconi, "Topic significance ranking of LDA
    generative models", ECML PKDD, 2009.

    Examples
    --------
    >>> from sktopic.metrics import kl_vacuous
    >>> round(kl_vacuous([[1, 0], [0, 1]], theta=[[0.5, 0.5]]), 2)
    0.69
    >>> kl_vacuous([[1, 0], [0, 1]], frequencies=[30, 10], average=False).round(2)
    array([0.29, 1.39])
    """
    topics = check_distributions(phi, "phi")
    if frequencies is not None and theta is None and sample_weight is None:
        return _divergence(*_in_corpus(topics, frequencies), average)
    if frequencies is not None or theta is None:
        raise ValueError("Pass either theta, with any sample_weight, or the corpus's frequencies.")
    shares = check_distributions(theta, "theta", empty_rows_allowed=True)
    if shares.shape[1] != len(topics):
        raise ValueError(
            f"phi has {len(topics)} topics, but theta has {shares.shape[1]} columns. "
            "Pass phi as topics × words, and theta as documents × topics."
        )
    weights = np.ones(len(shares)) if sample_weight is None else np.asarray(sample_weight, float)
    if weights.shape != (len(shares),) or not np.all(np.isfinite(weights) & (weights >= 0)):
        raise ValueError(f"sample_weight must be {len(shares):,} finite, non-negative numbers.")
    masses = weights @ shares
    require_mass(masses, "theta")
    mixture = masses / masses.sum() @ topics
    return _divergence(topics, np.maximum(mixture, np.finfo(float).smallest_subnormal), average)


def kl_background(theta: ArrayLike, *, average: bool = True) -> Scores:
    """Return each topic's divergence from one that is spread evenly over all documents.

    Parameters
    ----------
    theta : array of shape (n_documents, n_topics)
        Non-negative weights, such as ``model.transform(X)``. Rows are scaled to sum to 1.
    average : bool, default=True
        Whether to return the mean over topics, or each topic's score.

    Returns
    -------
    divergence : float or ndarray of shape (n_topics,)
        From 0 to log(n_documents); greater is better.

    References
    ----------
    L. AlSumait, D. Barbará, J. Gentle and C. Domeniconi, "Topic significance ranking of LDA
    generative models", ECML PKDD, 2009.

    Examples
    --------
    >>> from sktopic.metrics import kl_background
    >>> round(kl_background([[1, 0], [0, 1]]), 2)
    0.69
    """
    shares = check_distributions(theta, "theta", empty_rows_allowed=True)
    return _divergence(check_distributions(shares.T, "theta"), 1 / len(shares), average)


def _in_corpus(topics: Floats, frequencies: ArrayLike) -> tuple[Floats, Floats]:
    """Return the topics and the corpus as distributions over the words that occur."""
    counts = check_array(
        frequencies,
        accept_sparse="csr",
        dtype=np.float64,
        ensure_2d=False,
        ensure_non_negative=True,
        input_name="frequencies",
    )
    totals = np.ravel(counts.sum(axis=0)) if counts.ndim == 2 else counts
    if totals.shape != topics.shape[1:] or not totals.any():
        raise ValueError(
            f"frequencies must count each of phi's {topics.shape[1]:,} words, and not be all "
            f"zeros, but has shape {counts.shape}. Pass the model's documents × words matrix."
        )
    occurs = totals > 0
    if n_absent := np.count_nonzero(topics[:, ~occurs].any(axis=0)):
        warn(
            f"{n_absent:,} of the topics' words never occur in the reference, and are left out.",
        )
    return check_distributions(topics[:, occurs], "phi"), totals[occurs] / totals.sum()


def _divergence(rows: Floats, junk: float | Floats, average: bool) -> Scores:
    return summarize(np.maximum(0, rel_entr(rows, junk).sum(axis=1)), average)
