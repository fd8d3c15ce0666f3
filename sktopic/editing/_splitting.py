"""Splitting a topic."""

from itertools import count
from typing import Any

import numpy as np
from sklearn.preprocessing import normalize

from sktopic._utils.messages import check_count
from sktopic._utils.threads import one_blas_thread
from sktopic._utils.types import Floats
from sktopic.base._topics import Topics
from sktopic.editing._edits import Gate, Split
from sktopic.editing._model import EditedModel
from sktopic.editing._wrapping import editable, label
from sktopic.inspection._features import divide, features_of, sampled
from sktopic.inspection._reading import Reading

MOST_PARTS, MOST_DIVIDED = 100, 10_000
# Of a document's largest share: at which it is one of the topic's, and may fill up a scarce one.
LEAST_SHARE, SLIGHT_SHARE, FEWEST_PER_PART = 0.5, 0.1, 10
WORD_PRIOR = 0.05  # in tokens, which the parts share by their sizes


def split_topic(model: Any, X: Any, topic: int | str, n: int = 2) -> Any:
    """Split a topic into parts, whose shares sum to its share.

    Its documents are clustered by their embeddings, if the model reads any, or else by their words.
    A logistic regression then learns to divide the topic's share of any document. The largest part
    keeps the id, and the others come last. If the topic has a name, they get it with a number.

    Parameters
    ----------
    model : estimator
        A fitted topic model, or a Pipeline or search that ends in one. It is not changed.
    X : texts, token lists, table or count matrix
        The documents, usually those of training.
    topic : int or str
        The topic's id or name.
    n : int, default=2
        The number of parts, at most 100.

    Returns
    -------
    edited : EditedModel
        The new model, as from `merge_topics`.

    Examples
    --------
    >>> from sktopic import LDA
    >>> from sktopic.editing import split_topic
    >>> texts = ["cats purr"] * 12 + ["banks lend"] * 8
    >>> model = split_topic(LDA(1, random_state=0).fit(texts), texts, 0)
    >>> [sorted(words) for words in model.top_words(2)]
    [['cats', 'purr'], ['banks', 'lend']]
    """
    estimator, edited = editable(model)
    topics = Topics(estimator)
    topic, n = topics.check_id(topic), check_count("n", n, 2, MOST_PARTS)
    reading = Reading(topics, X)
    shares = reading.mixtures[:, topic] * ~reading.is_empty
    leads = shares / np.maximum(reading.mixtures.max(axis=1), 1e-300)
    # A topic of long texts may be the largest in hardly any of them.
    n_rows = max(
        np.sum(leads > LEAST_SHARE), min(FEWEST_PER_PART * n, np.sum(leads > SLIGHT_SHARE))
    )
    rows = sampled(np.argsort(-leads, kind="stable")[:n_rows], MOST_DIVIDED)
    features, given = features_of(reading, topic)
    points = features(given)
    with one_blas_thread():
        parts = divide(points[rows], n) if len(rows) >= n else np.zeros(1, np.intp)
        if parts.max() + 1 < n:
            raise ValueError(
                f"X has too few different documents of topic {topic} to split it into {n} parts. "
                "Pass the documents that the model was fitted on, or ask for fewer parts."
            )
        gate = Gate.learn(features, points[rows], parts)
    edit, fractions = (
        Split(f"Split {label(topics, topic)} into {n}.", topic, gate),
        gate.of_points(points),
    )

    sizes = shares @ fractions / shares.sum()
    uses = (
        reading.counts[rows].T @ (shares[rows, None] * fractions[rows] ** 2)
    ) + WORD_PRIOR * sizes
    words = edited.components_[topic] * (uses / uses.sum(axis=1, keepdims=True)).T
    words = normalize(words, "l2" if topics.is_signed else "l1")
    _divide_training(edited, edit, reading, fractions, sizes)
    edited.components_ = np.vstack([edited.components_, words[1:]])
    edited.components_[topic] = words[0]
    _number_names(edited, topic, n)
    edited._edits.append(edit)
    return estimator


def _divide_training(
    model: EditedModel, edit: Split, reading: Reading, fractions: Floats, sizes: Floats
) -> None:
    """Divide the training documents' shares: one by one if they are X, and else only in sum."""
    theta, is_training = model.doc_topic_, len(fractions) == len(model.doc_topic_)
    if is_training and min(
        map(np.ptp, pair := (theta[:, edit.topic], reading.theta[:, edit.topic]))
    ):
        is_training = np.asarray(np.corrcoef(pair))[0, 1] > 0.5
    model.doc_topic_ = edit.divided(theta, fractions if is_training else sizes)
    model._topic_sizes = edit.divided(model._topic_sizes[None], sizes)[0]
    if hasattr(model, "_earlier_theta"):
        model._earlier_theta = edit.divided(model._earlier_theta[None], sizes)[0]
    if not is_training:
        model._take_batch(edit.divided(reading.theta, fractions), reading.is_empty)


def _number_names(model: EditedModel, topic: int, n: int) -> None:
    model.topic_descriptions_.pop(topic, None)  # which now fits no part
    if (name := model.topic_names_.get(topic)) is not None:
        taken, n_topics = set(model.topic_names_.values()), len(model.components_)
        free = (numbered for i in count(1) if (numbered := f"{name} {i}") not in taken)
        model.topic_names_.update(
            zip([topic, *range(n_topics - n + 1, n_topics)], free, strict=False)
        )
