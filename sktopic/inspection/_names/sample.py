"""The documents that stand for each topic, and the words that tell of it."""

from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray

from sktopic.inspection._documents import best_rows, long_enough
from sktopic.inspection._names.twins import are_kin
from sktopic.inspection._places import Place, find_places
from sktopic.inspection._reading import Reading
from sktopic.inspection._words import ranked_columns

Item = TypeVar("Item")
DOCUMENTS_READ, CHARACTERS_READ = 100, 50_000  # for each topic
LONG_DOCUMENT = 50  # known words; half as many of these are read
TOP_WORDS = 50


class Keyword(NamedTuple):
    """A word of a topic, with its other forms."""

    column: int  # of its most probable form
    rows: frozenset[int]  # the topic's documents that have any form
    weight: float  # 1 for the topic's best keyword


class Sample:
    """Some documents of each topic, from its purest to those that it only just leads."""

    def __init__(self, reading: Reading) -> None:
        self.reading, self.topics = reading, reading.topics
        self.texts: Sequence[str | Sequence[str]] = reading.texts or []
        candidates = long_enough(reading)
        largest = reading.theta[candidates].argmax(axis=1)
        is_long = len(candidates) and np.median(reading.lengths[candidates]) > LONG_DOCUMENT
        self.rows: list[list[int]] = []
        for topic, shares in enumerate(reading.theta.T):
            own = candidates[largest == topic]
            if not len(own):  # a theme that runs through other topics' documents
                own = best_rows(reading, shares, candidates, 10)
            ranked = best_rows(reading, shares, own, len(own)).tolist()
            self.rows.append(spread(ranked, DOCUMENTS_READ // 2 if is_long else DOCUMENTS_READ))

    @cached_property
    def places(self) -> dict[int, list[Place]]:
        """The places of the model's words in the part of each document that is read."""
        rows = sorted({row for own in self.rows for row in own})
        longest = CHARACTERS_READ * len(self.rows) // max(len(rows), 1)
        return dict(zip(rows, find_places(self.reading, rows, longest), strict=True))

    @cached_property
    def keywords(self) -> list[dict[int, Keyword]]:
        """Each topic's keywords, by the column of each form."""
        totals = sum(np.abs(weights) for weights in self.topics.weights)
        top = ranked_columns(self.topics, TOP_WORDS)
        return [self._keywords(topic, columns, totals) for topic, columns in enumerate(top)]

    def _keywords(self, topic: int, top: NDArray[np.intp], totals: Any) -> dict[int, Keyword]:
        phi, words = self.topics.weights[topic], self.topics.words
        holders: dict[int, set[int]] = {column: set() for column in top[phi[top] > 0].tolist()}
        for row in self.rows[topic]:
            for column in holders.keys() & {place.column for place in self.places[row]}:
                holders[column].add(row)
        families: list[list[int]] = []
        for column in filter(holders.get, holders):
            word = str(words[column]).casefold()
            kin = (f for f in families if any(are_kin(word, str(words[c]).casefold()) for c in f))
            if (family := next(kin, None)) is None:
                families.append([column])
            else:
                family.append(column)
        rows = [frozenset().union(*(holders[column] for column in family)) for family in families]
        # The word's probability and its exclusivity, and how many of the documents have it.
        weights = [
            float(phi[family].sum() * np.sqrt(len(held) / totals[family].sum()))
            for family, held in zip(families, rows, strict=True)
        ]
        best = max(weights, default=1)
        return {
            column: Keyword(family[0], held, weight / best)
            for family, held, weight in zip(families, rows, weights, strict=True)
            for column in family
        }

    def coverage(self, topic: int, keywords: Sequence[Keyword]) -> float:
        """Return the share of a topic's documents that have any of some keywords."""
        return len(set[int]().union(*(word.rows for word in keywords))) / len(self.rows[topic])


def spread(items: Sequence[Item], n: int) -> list[Item]:
    """Return up to `n` items at even steps, beginning with the first."""
    n = min(n, len(items))
    return [items[len(items) * i // n] for i in range(n)]


def commonest(counted: Counter[str]) -> str:
    """Return the commonest spelling. A tie goes to lower case."""
    return max(counted, key=lambda spelling: (counted[spelling], spelling))
