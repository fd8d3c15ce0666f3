"""Must-links and cannot-links between words, as a factor."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from scipy import sparse

from sktopic._links.edges import signed, undirected
from sktopic._utils.memory import require_memory
from sktopic._utils.messages import check_option
from sktopic._utils.types import Floats
from sktopic.base._documents import Words, find_columns
from sktopic.gibbs._sampler.chain import Chain
from sktopic.gibbs._sampler.factors import Factor
from sktopic.gibbs._sampler.modifiers import Modifiers


@dataclass
class WordPotential(Factor):
    """Equation 16, from the words' counts at the start of each sweep."""

    edges: sparse.csr_array
    floor: float
    changes_every_sweep = suits_clusters = True

    def __post_init__(self) -> None:
        self._columns = np.flatnonzero(np.diff(self.edges.indptr))
        self._among = self.edges[self._columns][:, self._columns].astype(float)

    def modify(self, modifiers: Modifiers, chain: Chain, alpha: Floats) -> None:
        """Set the constrained words' factors."""
        counts = chain.word_table.to_array()[chain.grid.word_of_column[self._columns]]
        logs = self._among @ np.log(np.maximum(counts, self.floor))
        modifiers.multiply_words(chain.grid, self._columns, logs)


def word_edges(must_link: Any, cannot_link: Any, words: Words, vectorizer: Any) -> sparse.csr_array:
    """Return words × words, with 1 for a must-link and -1 for a cannot-link."""
    must, cannot = _groups(must_link, "must_link"), _groups(cannot_link, "cannot_link")
    named = (word for group in must + cannot for word in group)
    columns = find_columns(named, words, vectorizer, "constrained words")

    def edges(kind: list[list[str]]) -> sparse.csr_array:
        known = [{columns[word] for word in group if word in columns} for group in kind]
        n_pairs = sum(len(group) ** 2 // 2 for group in known)
        require_memory(200 * n_pairs, f"{n_pairs:,} pairs of words", "Use smaller groups.")
        pairs = np.array([pair for group in known for pair in combinations(group, 2)], dtype=int)
        return undirected(pairs.reshape(-1, 2), len(words))

    return signed(edges(must), edges(cannot), words, words)


def _groups(given: Any, name: str) -> list[list[str]]:
    if nw.dependencies.is_into_dataframe(given):
        table = nw.from_native(given, eager_only=True)
        if "kind" in table.columns:
            for kind in table.get_column("kind").unique():
                check_option("The column 'kind'", kind, ["must_link", "cannot_link"])
            table = table.filter(nw.col("kind") == name).drop("kind")
        ends = ["source", "target"] if {"source", "target"} <= {*table.columns} else table.columns
        given = zip(*(table.get_column(end).to_list() for end in ends), strict=True)
    groups = []
    for group in () if given is None else given:
        words = list(group) if isinstance(group, Iterable) and not isinstance(group, str) else []
        if len(words) < 2 or not all(isinstance(word, str) for word in words):
            raise ValueError(
                f"{name} must hold pairs or larger groups of words, such as [('cat', 'dog')], but "
                f"has {group!r}."
            )
        groups.append(words)
    return groups
