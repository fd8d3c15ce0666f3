"""The report's words: each topic's rankings, and each word's topics."""

from collections import defaultdict
from typing import Any

import numpy as np

from sktopic._utils.types import Floats
from sktopic.base._topics import Topics, as_shares
from sktopic.inspection._reading import Reading
from sktopic.inspection._words import ranked_columns
from sktopic.report._json import clipped, rounded, to_json

WORDS_RANKED = 40
SLIDER_STOPS = np.linspace(0, 1, 21)
LONGEST_WORD = 60
MOST_TOPICS, LEAST_PART = 10, 0.02  # limits on a word's topics, besides those that rank it
BYTES_FOR_WORDS = 2_500_000


def describe_words(reading: Reading) -> tuple[list[dict[str, Any]], list[list[list[int]]]]:
    """Describe every word that a topic ranks, and as many of the most frequent others as fit.

    Returns the entries, from the most frequent word down, and the rankings.
    ``rankings[topic][stop]`` lists indices of entries for one stop of the relevance slider.
    """
    topics = reading.topics
    if topics.is_signed:
        stops = [ranked_columns(topics, WORDS_RANKED)]
    else:
        stops = [ranked_columns(topics, WORDS_RANKED, "relevance", w) for w in SLIDER_STOPS]
    rankings = [[stop[topic].tolist() for stop in stops] for topic in range(len(topics))]
    ranked_by: dict[int, set[int]] = defaultdict(set)
    for topic, lists in enumerate(rankings):
        for column in set().union(*lists):
            ranked_by[column].add(topic)

    counts = reading.counts.sum(axis=0)
    sizes = np.maximum(reading.lengths, ~reading.is_empty) @ reading.theta  # in tokens
    by_count = np.argsort(-counts, kind="stable").tolist()
    entries = {c: _entry(topics, sizes, c, counts[c], found) for c, found in ranked_by.items()}
    room = BYTES_FOR_WORDS - len(to_json(list(entries.values())))
    for column in by_count:
        if room <= 0:
            break
        if column not in entries:
            entries[column] = _entry(topics, sizes, column, counts[column], set())
            room -= len(to_json(entries[column])) + 1

    positions = {column: i for i, column in enumerate(c for c in by_count if c in entries)}
    indices = [[[positions[column] for column in stop] for stop in lists] for lists in rankings]
    return [entries[column] for column in positions], indices


def _entry(
    topics: Topics, sizes: Floats, column: int, count: float, ranked_by: set[int]
) -> dict[str, Any]:
    """Describe a word. Each of its topics is [id, weight, fraction of the word's occurrences]."""
    weights = topics.weights[:, column]
    parts = as_shares(np.square(weights) if topics.is_signed else sizes * weights)
    order = np.argsort(-parts, kind="stable")
    listed = ranked_by.union(k for k in order[:MOST_TOPICS].tolist() if parts[k] >= LEAST_PART)
    return {
        "text": clipped(topics.words[column], LONGEST_WORD),
        "count": round(float(count)),
        "topics": [
            [k, rounded(weights[k]), round(float(parts[k]), 3)]
            for k in sorted(listed or order[:1].tolist(), key=lambda k: -parts[k])
        ],
    }
