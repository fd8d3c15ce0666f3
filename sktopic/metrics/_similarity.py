"""How alike topics are, and how well a similarity finds a topic's matches."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy.special import entr
from sklearn.utils import check_array

from sktopic._utils.messages import check_count, check_option
from sktopic._utils.types import Floats
from sktopic.base._topics import Topics
from sktopic.metrics._checks import check_distributions
from sktopic.metrics._cooccurrence import Unknown, cooccurrences
from sktopic.metrics._embedding_similarity import (
    cosines,
    topic_vectors,
    wecs,
    weps,
    werbo_centroid,
    werbo_match,
    wgm,
)
from sktopic.metrics._given import as_topics, require_words
from sktopic.metrics._overlap import jaccard, rbo
from sktopic.preprocessing._vocabulary import Vocabulary
from sktopic.preprocessing._word_vectors import WordVectors

ON_EMBEDDINGS = ("wecs", "weps", "wess", "werbo_m", "werbo_c", "wgm")
SIMILARITIES = ("jaccard", "rbo", "pmi", "cosine", "jensen_shannon", *ON_EMBEDDINGS)


def topic_similarity(
    topics: Any,
    others: Any = None,
    metric: str = "rbo",
    *,
    top_n: int | None = 10,
    p: float = 0.9,
    texts: Any = None,
    window_size: int | None = 10,
    embeddings: Any = None,
    unknown: Unknown | None = None,
    vocabulary: Vocabulary | None = None,
) -> Floats:
    """Return how alike each topic of one set is to each of another.

    Parameters
    ----------
    topics : word lists, matrix φ or fitted model
        The rows' topics.
    others : word lists, matrix φ or fitted model, default=None
        The columns' topics; None for the same. Two models' vocabularies may differ.
    metric : str, default="rbo"
        On top words: "jaccard" or "rbo"; "pmi", which needs `texts`; or "wecs", "weps",
        "werbo_m", "werbo_c" or "wgm", which need `embeddings`. On φ: "cosine",
        "jensen_shannon" (one minus the divergence in bits), or "wess" with `embeddings`.
    top_n : int or None, default=10
        How many words of each topic to use; None for all.
    p : float, default=0.9
        RBO's persistence, in [0, 1). A smaller value gives the first words more weight.
    texts : token lists, default=None
        The reference corpus for "pmi".
    window_size : int or None, default=10
        The sliding window for "pmi"; None for whole documents.
    embeddings : mapping, KeyedVectors, path or str, default=None
        As for `embedding_coherence`.
    unknown : {"worst", "drop", "raise"}, default=None
        What becomes of words without counts or vectors. None is "worst" for "pmi" and
        otherwise "drop"; both warn.
    vocabulary : list of str, default=None
        The words of φ's columns.

    Returns
    -------
    similarity : ndarray of shape (n_topics, n_others)
        Greater is more alike, except for "wgm", where 0 is alike and greater is further apart.

    References
    ----------
    S. Terragni, PhD thesis, section 3.4.1 and appendix B.

    Examples
    --------
    >>> from sktopic.metrics import topic_similarity
    >>> topic_similarity([["cat", "dog"]], [["dog", "cat"], ["bank", "loan"]], "jaccard")
    array([[1., 0.]])
    """
    check_option("metric", metric, SIMILARITIES)
    left = as_topics(topics, vocabulary)
    right = left if others is None else as_topics(others, vocabulary)
    if metric == "cosine":
        return cosines(*_aligned_phi(left, right))
    if metric == "jensen_shannon":
        return _jensen_shannon(*_aligned_phi(left, right))
    if metric in ON_EMBEDDINGS and embeddings is None:
        raise ValueError(f"The metric {metric!r} needs word vectors. Pass embeddings=.")
    if metric == "wess":
        return _wess(left, right, embeddings, unknown or "drop")

    # Two matrices without words can still be compared by the numbers of their columns.
    if metric not in ("jaccard", "rbo") or left.has_words or right.has_words:
        left, right = require_words(left), require_words(right)
    a, b = left.top_words(top_n), right.top_words(top_n)
    if metric in ("jaccard", "rbo"):
        return jaccard(a, b) if metric == "jaccard" else rbo(a, b, p)
    if metric == "pmi":
        return _pmi(a, b, texts, window_size, unknown or "worst", vocabulary)
    vectors = topic_vectors([*a, *b], embeddings, unknown or "drop", fewest=1)  # type: ignore[arg-type]
    sides = vectors[: len(a)], vectors[len(a) :]
    if metric in ("werbo_m", "werbo_c"):
        return (werbo_match if metric == "werbo_m" else werbo_centroid)(*sides, p)
    return {"wecs": wecs, "weps": weps, "wgm": wgm}[metric](*sides)


def _phi(topics: Topics) -> Floats:
    if not topics.has_weights:
        raise ValueError(
            "This measure needs the topics' probabilities, not lists of words. "
            "Pass the matrix phi, or the fitted model."
        )
    phi = check_distributions(topics.components, "phi")
    topics.require_probabilities("This measure", "Use a measure on word lists instead.")
    return phi


def _aligned_phi(left: Topics, right: Topics) -> tuple[Floats, Floats]:
    """Return two matrices over the same columns; a word that a side lacks has probability 0."""
    a, b = _phi(left), _phi(right)
    if left.named_words is None or right.named_words is None:
        if a.shape[1] != b.shape[1]:
            raise ValueError(
                f"The topics are over {a.shape[1]:,} and {b.shape[1]:,} words. Pass the fitted "
                "models, or frames with words as columns, so that these can be matched."
            )
        return a, b
    ids = {word: i for i, word in enumerate(left.words)}
    columns = [ids.setdefault(word, len(ids)) for word in right.words]
    moved = np.zeros((len(b), len(ids)))
    moved[:, columns] = b
    return np.pad(a, [(0, 0), (0, len(ids) - a.shape[1])]), moved


def _jensen_shannon(left: Floats, right: Floats) -> Floats:
    own = np.add.outer(entr(left).sum(axis=1), entr(right).sum(axis=1)) / 2
    mixed = np.array([entr((topic + right) / 2).sum(axis=1) for topic in left])
    return (1 - (mixed - own) / np.log(2)).clip(0, 1)


def _wess(left: Topics, right: Topics, embeddings: Any, unknown: Any) -> Floats:
    sides = [(_phi(side), require_words(side).words) for side in (left, right)]
    vectors = WordVectors.of(embeddings).look_up([*sides[0][1], *sides[1][1]], unknown)
    sums = []
    for phi, words in sides:
        known = np.array([word in vectors for word in words])
        if not np.all(covered := phi[:, known].any(axis=1)):
            raise ValueError(
                f"No word of topic {covered.argmin()} has a vector. Use embeddings with the "
                "model's vocabulary."
            )
        sums.append(phi[:, known] @ np.array([vectors[word] for word in words[known]]))
    return cosines(*sums)


def _pmi(
    left: list[list[str]],
    right: list[list[str]],
    texts: Any,
    window_size: int | None,
    unknown: Unknown,
    vocabulary: Vocabulary | None,
) -> Floats:
    if texts is None:
        raise ValueError("The metric 'pmi' needs a reference corpus. Pass texts=.")
    blocks = [(a, b) for a in left for b in right]
    counted = cooccurrences(blocks, texts, window_size, unknown, vocabulary)
    if any(block.joint.size == 0 for block in counted):
        raise ValueError("No word of some topic occurs in the reference. Use unknown='worst'.")
    return np.reshape([block.pmi().mean() for block in counted], (len(left), len(right)))


class RetrievalScores(NamedTuple):
    """Precision, recall and F1 at k."""

    precision: float
    recall: float
    f1: float


def retrieval_scores(
    similarity: ArrayLike, relevant: ArrayLike, k: int = 1, *, exclude_self: bool = False
) -> RetrievalScores:
    """Return how well each topic's `k` most similar topics find its true matches.

    Topics with no true match are left out. Ties share their places evenly, so the order of
    the columns does not matter.

    Parameters
    ----------
    similarity : array of shape (n_topics, n_others)
        Greater is more alike; so pass "wgm" with its sign changed.
    relevant : boolean array of shape (n_topics, n_others)
        Which pairs truly match.
    k : int, default=1
        How many topics to retrieve for each.
    exclude_self : bool, default=False
        Whether to ignore the diagonal, for a set of topics against itself.

    Returns
    -------
    scores : named tuple
        The mean ``precision``, the mean ``recall``, and their harmonic mean ``f1``.

    References
    ----------
    S. Terragni, PhD thesis, appendix B.3.

    Examples
    --------
    >>> from sktopic.metrics import retrieval_scores
    >>> retrieval_scores([[0.9, 0.5, 0.1]], [[True, False, True]], k=2)
    RetrievalScores(precision=0.5, recall=0.5, f1=0.5)
    """
    scores, matches = check_array(similarity, input_name="similarity"), np.asarray(relevant)
    if matches.shape != scores.shape or not np.isin(matches, [0, 1]).all():
        raise ValueError(f"relevant must be a boolean matrix of shape {scores.shape}.")
    if exclude_self:
        if scores.shape[0] != scores.shape[1]:
            raise ValueError(f"exclude_self needs a square matrix, not shape {scores.shape}.")
        off_diagonal = ~np.eye(len(scores), dtype=bool)
        scores, matches = (m[off_diagonal].reshape(len(m), len(m) - 1) for m in (scores, matches))
    check_count("k", k, most=scores.shape[1])
    if not matches.any():
        raise ValueError("No pair is marked as relevant, so there is nothing to retrieve.")

    scores, matches = scores[matches.any(axis=1)], matches[matches.any(axis=1)]
    last_taken = np.sort(scores, axis=1)[:, [-int(k)]]
    above, tied = scores > last_taken, scores == last_taken
    chance = above + tied * ((k - above.sum(axis=1)) / tied.sum(axis=1))[:, None]
    hits = (chance * matches).sum(axis=1)
    precision, recall = float(np.mean(hits / k)), float(np.mean(hits / matches.sum(axis=1)))
    return RetrievalScores(precision, recall, 2 * precision * recall / (precision + recall or 1))
