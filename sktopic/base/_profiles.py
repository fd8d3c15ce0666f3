"""What a model keeps of its training documents, to tell later whether a document is like them.

A document's *affinity* is how close it comes to the nearest group of training documents. Its *fit*
is the share of those whose own affinity, with themselves left out, is no higher. That is a
conformal p-value, so one threshold means the same for every model and corpus.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sktopic._utils.clusters import Labels, Vectors, kmeans, members, unit
from sktopic._utils.saved import Array, Sizes, saved
from sktopic._utils.types import Floats

MOST_SCORES, FEWEST_DISTINCT_SCORES = 1000, 20
STEM_LETTERS = 5  # so that "transferred" is known if "transfer" is
FLATTENING = 0.25  # the power of a stem's frequency; a logarithm lets one stray word decide
DOUBT = 8  # in tokens; a text of a few words is weak evidence
COMMON_SHARE, COMMON_COUNT = 0.1, 10  # of documents with a word that was too common to be counted
MOST_PROTOTYPES, ROWS_PER_PROTOTYPE = 500, 5
ROWS_AT_ONCE = 4096


class Bags(NamedTuple):
    """Some documents' counts, with the word of each column."""

    counts: sparse.csr_array
    words: Sequence[str] | NDArray[np.object_]


@saved(scores=Array("scores"), n_documents=int)
@dataclass(frozen=True)
class Profile:
    """The affinities of some training documents."""

    scores: Floats
    n_documents: int  # in all of training

    def fits(self, affinities: Floats) -> Floats:
        """Return the fit of some documents, or NaN if training was too small to tell."""
        ordered = np.sort(self.scores)
        if len(np.unique(ordered.round(6))) < FEWEST_DISTINCT_SCORES:
            return np.full(len(affinities), np.nan)
        return (1 + np.searchsorted(ordered, affinities + 1e-6)) / (1 + len(ordered))

    def _latest(self, scores: Floats) -> Floats:
        return np.concatenate([self.scores, scores])[-MOST_SCORES:]


@saved(
    "WordProfile",
    stems=Array("stems", np.object_),
    frequencies=Array("groups stems", np.float32, least=0, container=sparse.csr_array),
    common_words=list,
    reads_texts=bool,
)
@dataclass(frozen=True)
class WordProfile(Profile):
    """For each topic, how many of the documents in which it is the largest have each stem."""

    stems: NDArray[np.object_]
    frequencies: sparse.csr_array
    common_words: list[str]  # outside the vocabulary, but no sign of anything new
    reads_texts: bool  # or else it knows only columns, and nothing of unknown words

    @classmethod
    def empty(cls, reads_texts: bool) -> "WordProfile":
        """Return the profile of no documents."""
        nothing = sparse.csr_array((0, 0), dtype=np.float32)
        return cls(np.zeros(0), 0, np.zeros(0, object), nothing, [], reads_texts)

    def extended(self, known: Bags, groups: Labels) -> "WordProfile":
        """Add documents, each to its group."""
        used = np.flatnonzero(np.bincount(known.counts.indices))
        stems = dict.fromkeys([*self.stems, *(self._key(known, column) for column in used)])
        grown = replace(self, stems=np.array(list(stems), dtype=object))
        added, before = members(groups) @ grown._by_stem(known).sign(), self.frequencies.copy()
        for part in added, before:
            part.resize(max(added.shape[0], before.shape[0]), len(stems))
        return replace(grown, frequencies=sparse.csr_array(before + added))

    def calibrated(self, known: Bags, every: Bags, groups: Labels) -> "WordProfile":
        """Score documents that were added, each as if it had not been."""
        spread = np.bincount(every.counts.indices, minlength=len(every.words))
        frequent = np.flatnonzero(spread >= max(COMMON_COUNT, COMMON_SHARE * len(groups)))
        common = {every.words[column] for column in frequent} - set(known.words)
        self = replace(self, common_words=sorted(common.union(self.common_words)))

        counts, lengths = self._read(every)
        own, totals = self._by_stem(known).sign(), self.frequencies.sum(axis=0)
        # The rarest words would not have entered the vocabulary without this document.
        counts = counts - counts * own * (totals <= totals.min(initial=np.inf))
        sums, entries = self._sums(counts), counts.tocoo()
        if entries.nnz:
            at = groups[entries.row]
            left = self.frequencies[at, entries.col] - own[entries.row, entries.col]
            sizes = self.frequencies.sum(axis=1)[at] - own.sum(axis=1)[entries.row]
            terms = entries.data * (left / np.maximum(sizes, 1)) ** FLATTENING
            sums[np.arange(len(groups)), groups] = np.bincount(entries.row, terms, len(groups))
        return replace(self, scores=self._latest(_per_token(sums, lengths)[lengths > 0]))

    def affinities(self, bags: Bags) -> Floats:
        """Return each document's mean weight per token in the group that suits it best."""
        counts, lengths = self._read(bags)
        affinities = np.empty(len(lengths))
        for start in range(0, len(lengths), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            affinities[rows] = _per_token(self._sums(counts[rows]), lengths[rows])
        return affinities

    def _read(self, bags: Bags) -> tuple[sparse.csr_array, Floats]:
        common = set(self.common_words)
        is_telling = np.array([word not in common for word in bags.words], dtype=np.float32)
        counts = sparse.csr_array(bags.counts * is_telling) if common else bags.counts
        return self._by_stem(Bags(counts, bags.words)), counts.sum(axis=1, dtype=np.float64)

    def _key(self, bags: Bags, column: int) -> str:
        return stem_of(bags.words[column]) if self.reads_texts else str(column)

    def _by_stem(self, bags: Bags) -> sparse.csr_array:
        columns = {stem: column for column, stem in enumerate(self.stems)}
        used = np.flatnonzero(np.bincount(bags.counts.indices))
        places = np.array([columns.get(self._key(bags, i), -1) for i in used], dtype=np.intp)
        entries = np.ones(np.sum(places >= 0), np.float32), (used[places >= 0], places[places >= 0])
        return bags.counts @ sparse.csr_array(entries, (len(bags.words), len(columns)))

    def _sums(self, counts: sparse.csr_array) -> Floats:
        shares = self.frequencies / np.maximum(self.frequencies.sum(axis=1), 1)[:, None]
        return (counts @ sparse.csr_array(shares.T).power(FLATTENING)).toarray().astype(float)

    def _is_in_range(self, sizes: Sizes) -> bool:
        are_words = all(type(word) is str for word in [*self.stems, *self.common_words])
        return are_words and len(set(self.stems)) == len(self.stems)


def stem_of(word: str) -> str:
    """Return the start of a word, which its inflected forms share."""
    return word[:STEM_LETTERS] if word.isalpha() else word


def _per_token(sums: Floats, lengths: Floats) -> Floats:
    return sums.max(axis=1, initial=0) / np.sqrt(np.maximum(lengths, 1) * (lengths + DOUBT))


@saved(
    "VectorProfile",
    centre=Array("embedding", np.float32),
    prototypes=Array("prototypes embedding", np.float32),
)
@dataclass(frozen=True)
class VectorProfile(Profile):
    """The sums of the embeddings in small clusters of documents."""

    centre: Vectors
    prototypes: Vectors

    @classmethod
    def about(cls, vectors: Vectors) -> "VectorProfile":
        """Return the profile of no documents, which centres embeddings on the mean of these."""
        return cls(np.zeros(0), 0, unit(vectors).mean(axis=0), vectors[:0].copy())

    def centred(self, vectors: Vectors) -> Vectors:
        """Return embeddings without what all training documents have in common, at length 1."""
        return unit(unit(vectors) - self.centre)

    def extended(self, vectors: Vectors) -> "VectorProfile":
        """Add documents in clusters of their own."""
        centred = self.centred(vectors)
        added = members(_clusters(centred, -(-len(centred) // ROWS_PER_PROTOTYPE))) @ centred
        return replace(self, prototypes=np.vstack([self.prototypes, added]))

    def updated(self, vectors: Vectors) -> "VectorProfile":
        """Add documents, score some as if they had not been added, and keep the size bounded."""
        centred = self.centred(vectors)
        labels = _clusters(centred, -(-len(centred) // ROWS_PER_PROTOTYPE))
        sums = np.vstack([self.prototypes, members(labels) @ centred])
        joined = _clusters(unit(sums), len(sums))
        sums, labels = members(joined) @ sums, joined[len(self.prototypes) + labels]
        centred, labels = centred[:MOST_SCORES], labels[:MOST_SCORES]
        cosines, rest = centred @ unit(sums).T, sums[labels] - centred
        rest *= np.linalg.norm(rest, axis=1, keepdims=True) > 1e-3  # it was alone in its cluster
        cosines[np.arange(len(labels)), labels] = np.einsum("ij,ij->i", centred, unit(rest))
        return replace(self, prototypes=sums, scores=self._latest(cosines.max(axis=1)))

    def affinities(self, vectors: Vectors) -> Floats:
        """Return each document's cosine with the nearest prototype."""
        directions = unit(self.prototypes).T
        blocks = np.array_split(vectors, 1 + len(vectors) // ROWS_AT_ONCE)
        return np.concatenate([(self.centred(b) @ directions).max(axis=1) for b in blocks])

    def _is_in_range(self, sizes: Sizes) -> bool:
        return self.prototypes.size > 0


def _clusters(points: Any, n: int) -> Labels:
    """Cluster points that are in no particular order into at most `n`."""
    if (n := min(n, MOST_PROTOTYPES)) >= len(points):
        return np.arange(len(points))
    return kmeans(points, points[np.linspace(0, len(points) - 1, n).astype(int)], n_steps=3)
