"""Exporting a model to pyLDAvis."""

from typing import Any

import numpy as np

from sktopic._utils.messages import name_some
from sktopic.base._topics import Topics, as_shares
from sktopic.inspection._reading import Reading

FLOOR = 1e-12  # pyLDAvis takes logarithms of φ, and divides by each topic's share


def to_pyldavis(estimator: Any, X: Any) -> dict[str, Any]:
    """Return the arguments of ``pyLDAvis.prepare``, which itself need not be installed.

    The topics keep their order, but pyLDAvis counts from 1: its circle n is topic n − 1, as
    the label of an axis says. Zeros in φ and θ become 1e-12, so that its logarithms are finite.

    Parameters
    ----------
    estimator : estimator
        A fitted topic model, Pipeline or search; not LSI, which has no probabilities.
    X : texts, token lists, table or count matrix
        The documents.

    Returns
    -------
    arguments : dict
        ``topic_term_dists``, ``doc_topic_dists``, ``doc_lengths``, ``vocab``,
        ``term_frequency``, ``sort_topics``, ``start_index`` and ``plot_opts``.

    Examples
    --------
    >>> from sktopic import LDA
    >>> from sktopic.inspection import to_pyldavis
    >>> texts = ["The cat chased a dog.", "Banks raised loans."] * 10
    >>> arguments = to_pyldavis(LDA(2, random_state=0).fit(texts), texts)
    >>> arguments["topic_term_dists"].shape  # then pyLDAvis.prepare(**arguments)
    (2, 6)
    """
    topics = Topics(estimator)
    topics.require_probabilities("pyLDAvis", "Use sktopic.report.write_report instead.")
    reading = Reading(topics, X)
    theta = reading.theta
    if not reading.lengths.any():
        raise ValueError(
            f"X has none of the model's words, such as {name_some(topics.words[:3].tolist())}. "
            "Pass the documents that it was fitted on."
        )
    return {
        "topic_term_dists": as_shares(np.maximum(topics.weights, FLOOR)),
        "doc_topic_dists": as_shares(np.maximum(theta, FLOOR)),
        "doc_lengths": reading.lengths,
        "vocab": topics.words.tolist(),
        "term_frequency": reading.counts.sum(axis=0),
        "sort_topics": False,
        # pyLDAvis's JavaScript takes 0 for "no topic", so its topics must count from 1.
        "start_index": 1,
        "plot_opts": {"xlab": "PC1", "ylab": "PC2 (circle n is topic n - 1 in sktopic)"},
    }
