"""Whether a model gives a document and its translation the same topics."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import rel_entr

from sktopic.metrics._checks import check_distributions, check_topics
from sktopic.metrics._embedding_similarity import topic_vectors
from sktopic.preprocessing._word_vectors import UnknownVector, unit


def cross_lingual_scores(
    original: ArrayLike,
    translated: ArrayLike,
    *,
    topics: Sequence[Sequence[str]] | None = None,
    embeddings: Any = None,
    top_n: int = 5,
    unknown: UnknownVector = "drop",
) -> dict[str, float]:
    """Compare the topic shares of documents with those of their translations.

    Parameters
    ----------
    original : array of shape (n_documents, n_topics)
        θ in the language of training.
    translated : array of shape (n_documents, n_topics)
        θ of the same documents in another language.
    topics : list of list of str, default=None
        The top words, for the centroid similarity.
    embeddings : mapping, path or str, default=None
        Their vectors, as in `embedding_coherence`.
    top_n : int, default=5
        How many words make a centroid.
    unknown : {"drop", "raise"}, default="drop"
        What to do about a word without a vector.

    Returns
    -------
    scores : dict
        ``matches``, the share of documents whose largest topic is the same; ``kl``, the
        mean of KL(original ‖ translated), for which lower is better; and given `topics` and
        `embeddings`, ``centroid_similarity``, the mean cosine of the two largest topics.

    References
    ----------
    S. Terragni, PhD thesis, section 5.3.1.

    Examples
    --------
    >>> from sktopic.metrics import cross_lingual_scores
    >>> cross_lingual_scores([[0.9, 0.1], [0.4, 0.6]], [[0.8, 0.2], [0.6, 0.4]])
    {'matches': 0.5, 'kl': 0.058...}
    """
    left = check_distributions(original, "original")
    right = check_distributions(translated, "translated")
    if left.shape != right.shape:
        raise ValueError(
            f"original has shape {left.shape} and translated {right.shape}. Give the same "
            "documents, in the same order, to the same model."
        )
    divergence = float(rel_entr(left, right).sum(axis=1).mean())
    if not np.isfinite(divergence):
        raise ValueError(
            "KL is infinite: a translation has a share of 0 where its original has more. Add a "
            "little to every share."
        )
    first, second = left.argmax(axis=1), right.argmax(axis=1)
    scores = {"matches": float(np.mean(first == second)), "kl": divergence}
    if topics is None and embeddings is None:
        return scores
    if topics is None or embeddings is None or len(topics) != left.shape[1]:
        raise ValueError(f"Centroids need both embeddings and the {left.shape[1]} topics' words.")
    vectors = topic_vectors(check_topics(topics, top_n), embeddings, unknown, 1)
    centroids = unit(np.array([rows.mean(axis=0) for rows in vectors]))
    return scores | {"centroid_similarity": float((centroids @ centroids.T)[first, second].mean())}
