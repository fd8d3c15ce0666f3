"""The vectors of topics' top words, and the similarities built on them (thesis, appendix B).

Each side is a list with a words × dimensions matrix for each topic.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np

from sktopic._data.counts import offsets
from sktopic._utils.messages import name_some
from sktopic._utils.types import Floats
from sktopic.metrics._overlap import topic_sizes, weigh_by_rank
from sktopic.preprocessing._word_vectors import UnknownVector, WordVectors, unit

Side = Sequence[Floats]


def topic_vectors(
    topics: Sequence[list[str]], embeddings: Any, unknown: UnknownVector, fewest: int
) -> list[Floats]:
    """Return a words × dimensions matrix for each topic, without its unknown words."""
    vectors = WordVectors.of(embeddings).look_up((w for words in topics for w in words), unknown)
    known = [[vectors[word] for word in words if word in vectors] for words in topics]
    for words, rows in zip(topics, known, strict=True):
        if len(rows) < fewest:
            raise ValueError(
                f"The topic {name_some(words)} has {len(rows)} word(s) with a vector, but this "
                f"measure needs {fewest}. Use embeddings with the model's vocabulary."
            )
    return [np.array(rows) for rows in known]


def cosines(left: Floats, right: Floats) -> Floats:
    """Return the cosine of each row of one matrix with each row of the other."""
    return (unit(left) @ unit(right).T).clip(-1, 1)


def wecs(left: Side, right: Side) -> Floats:
    """Return the cosine of the mean vectors."""
    return cosines(*(np.array([topic.mean(axis=0) for topic in side]) for side in (left, right)))


def weps(left: Side, right: Side) -> Floats:
    """Return the mean cosine over pairs of one word from each topic."""
    a, b = (np.array([unit(topic).mean(axis=0) for topic in side]) for side in (left, right))
    return (a @ b.T).clip(-1, 1)


def werbo_centroid(left: Side, right: Side, p: float) -> Floats:
    """Return RBO, with the angular similarity of the top words' centroids as agreement."""
    a, b = (_stack(side).cumsum(axis=1) for side in (left, right))
    depths = range(min(a.shape[1], b.shape[1]))
    agreements = (_angular(cosines(a[:, depth], b[:, depth])) for depth in depths)
    return weigh_by_rank(agreements, np.minimum.outer(topic_sizes(left), topic_sizes(right)), p)


def werbo_match(left: Side, right: Side, p: float) -> Floats:
    """Return RBO, with a greedy matching of the top words as agreement."""
    others, lengths = unit(_stack(right)), topic_sizes(right)
    rows = []
    for topic in left:
        alike = _angular(others @ unit(topic).T).transpose(0, 2, 1)
        depths = range(1, min(alike.shape[1:]) + 1)
        agreements = (_greedy_overlap(alike[:, :depth, :depth]) / depth for depth in depths)
        rows.append(weigh_by_rank(agreements, np.minimum(len(topic), lengths), p))
    return np.array(rows)


def wgm(left: Side, right: Side) -> Floats:
    """Return the modularity of two topics as the two parts of one graph of words."""
    inside_left, inside_right = (
        np.array([_angular(cosines(topic, topic)).sum() for topic in side])
        for side in (left, right)
    )
    words, starts = unit(np.concatenate(right)), offsets(topic_sizes(right))[:-1]
    across = np.array(
        [np.add.reduceat(_angular(words @ unit(t).T).sum(axis=1), starts) for t in left]
    )
    degrees_left, degrees_right = inside_left[:, None] + across, inside_right + across
    total = degrees_left + degrees_right
    return (total - 2 * across - (degrees_left**2 + degrees_right**2) / total) / total


def _angular(cosine: Floats) -> Floats:
    # Near a cosine of 1, arccos would magnify a rounding error to 1e-8.
    exact = np.where(np.abs(cosine) > 1 - 1e-14, np.sign(cosine), cosine)
    return 1 - np.arccos(exact) / np.pi


def _greedy_overlap(alike: Floats) -> Floats:
    """For each square matrix, take the largest entry, strike out its row and column, repeat."""
    alike, pairs = alike.copy(), np.arange(len(alike))
    total = np.zeros(len(alike))
    for _ in range(alike.shape[1]):
        rows, columns = np.divmod(alike.reshape(len(alike), -1).argmax(axis=1), alike.shape[1])
        total += alike[pairs, rows, columns]
        alike[pairs, rows, :] = alike[pairs, :, columns] = -1
    return total


def _stack(side: Side) -> Floats:
    """Return a topics × words × dimensions array, short topics filled up with zeros."""
    longest = max(map(len, side))
    return np.array([np.pad(topic, [(0, longest - len(topic)), (0, 0)]) for topic in side])
