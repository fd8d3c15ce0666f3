"""Counts of words and of adjacent pairs, in a form that can be summed over a corpus's parts."""

from collections import Counter
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from sktopic.preprocessing._detection import Sample

PAIR_BASE = 2**31  # a pair's key is ``left * PAIR_BASE + right``


class Frequencies(NamedTuple):
    """Total counts and document frequencies, for each word and for each pair in `keys`."""

    words: list[str]
    totals: NDArray[np.int64]
    documents: NDArray[np.int64]
    keys: NDArray[np.int64] = np.zeros(0, np.int64)
    pair_totals: NDArray[np.int64] = np.zeros(0, np.int64)
    pair_documents: NDArray[np.int64] = np.zeros(0, np.int64)


@dataclass(frozen=True)
class Tally:
    """What one pass found in some documents. Tallies are added with ``+``."""

    terms: tuple[Frequencies, ...]  # partial counts, which `frequencies` sums
    n_strings: int
    n_token_lists: int
    n_filled: int  # the documents that have a word
    removed_by: frozenset[str]
    spellings: Counter[str]  # the uses of words with ß, which `terms` has with ss
    sample: Sample
    findings: frozenset[Any]  # the `findings` of each set of rules that read the strings

    @property
    def n_documents(self) -> int:
        return self.n_strings + self.n_token_lists

    @cached_property
    def frequencies(self) -> Frequencies:
        return self.terms[0] if len(self.terms) == 1 else _merge(self.terms)

    def __add__(self, other: "Tally") -> "Tally":
        terms = self.terms + other.terms
        sizes = [1 + len(term.words) + len(term.keys) for term in terms]
        # Merge only when the small terms add up to the largest, so that a long sum is linear.
        if sum(sizes) >= 2 * max(sizes):
            terms = (_merge(terms),)
        return Tally(
            terms,
            self.n_strings + other.n_strings,
            self.n_token_lists + other.n_token_lists,
            self.n_filled + other.n_filled,
            self.removed_by | other.removed_by,
            self.spellings + other.spellings,
            self.sample + other.sample,
            self.findings | other.findings,
        )

    def __radd__(self, zero: int) -> "Tally":
        return self  # `sum` starts from 0


def _merge(terms: tuple[Frequencies, ...]) -> Frequencies:
    ids: dict[str, int] = {}
    new_ids, new_keys = [], []
    for term in terms:
        renumbered = np.array([ids.setdefault(word, len(ids)) for word in term.words], np.int64)
        left, right = np.divmod(term.keys, PAIR_BASE)
        new_ids.append(renumbered)
        new_keys.append(renumbered[left] * PAIR_BASE + renumbered[right])
    words = np.concatenate(new_ids)
    keys, pairs = np.unique(np.concatenate(new_keys), return_inverse=True)

    def summed(field: str, places: NDArray[np.int64]) -> NDArray[np.int64]:
        values = np.concatenate([getattr(term, field) for term in terms])
        return np.bincount(places, values).astype(np.int64)

    return Frequencies(
        list(ids),
        summed("totals", words),
        summed("documents", words),
        keys,
        summed("pair_totals", pairs),
        summed("pair_documents", pairs),
    )
