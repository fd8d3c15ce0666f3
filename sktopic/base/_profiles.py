"""What a model keeps of its training documents, to tell later whether a document is like them.

A document's *affinity* is how close it comes to the nearest group of training documents. Its *fit*
is the share of those whose own affinity, with themselves left out, is no higher. That is a
conformal p-value, so one threshold means the same for every model and corpus.
"""

from dataclasses import dataclass, replace
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sktopic._utils.clusters import Labels, Vectors, kmeans, members, unit
from sktopic._utils.saved import Array, Sizes, saved
from sktopic._utils.types import Floats

MOST_SCORES, FEWEST_DISTINCT_SCORES, VACANT = 1000, 20, -1
SHORT_QUANTILE, MOST_CUT, FEWEST_SHORTENED, MOST_SHORTENED = 0.1, 256, 50, 500
STEM_LETTERS = 5  # so that "transferred" is known if "transfer" is
FLATTENING = 0.25  # the power of a stem's frequency; a logarithm lets one stray word decide
DOUBT = 8  # in tokens; a text of a few words is weak evidence
COMMON_SHARE, COMMON_COUNT = 0.1, 10  # of documents with a word that was too common to be counted
MOST_PROTOTYPES, ROWS_PER_PROTOTYPE, FEWEST_IN_PROTOTYPE = 500, 4, 3
ROWS_AT_ONCE = 4096


class Bags(NamedTuple):
    """Some documents' counts, with the word of each column."""

    counts: sparse.csr_array
    words: Any  # a list or an array


@saved(scores=Array("scores"), topics=Array("scores", np.int32, least=VACANT), n_documents=int)
@dataclass(frozen=True)
class Profile:
    """The affinities of the latest training documents, in a fixed number of places."""

    scores: Floats
    topics: NDArray[np.int32]  # the largest of each scored document, or `VACANT`
    n_documents: int  # in all of training

    def regrouped(self, targets: NDArray[np.int64]) -> Self:
        """Follow an edit. The documents of a dropped topic, -1, no longer count as ordinary."""
        topics = np.append(targets, VACANT)[self.topics.clip(max=len(targets))]
        return replace(self, topics=topics.astype(np.int32))

    @property
    def usual(self) -> Floats:
        """The affinities of ordinary documents."""
        return self.scores[self.topics != VACANT]

    def _ranks(self, affinities: Floats, scores: Floats) -> Floats:
        """Return the fits, or NaN if training was too small to tell."""
        if len(np.unique(self.usual.round(6))) < FEWEST_DISTINCT_SCORES:
            return np.full(len(affinities), np.nan)
        return (1 + np.searchsorted(np.sort(scores), affinities + 1e-6)) / (1 + len(scores))

    def _with_scores(self, scores: Floats, topics: Labels) -> Self:
        return replace(
            self,
            scores=np.concatenate([self.scores, scores])[-MOST_SCORES:],
            topics=np.concatenate([self.topics, topics])[-MOST_SCORES:].astype(np.int32),
        )


def _vacant() -> tuple[Floats, NDArray[np.int32], int]:
    return np.zeros(MOST_SCORES), np.full(MOST_SCORES, VACANT, np.int32), 0


@saved(
    "WordProfile",
    stems=[None, Array("stems", np.object_)],
    frequencies=Array("groups stems", np.float32, least=0, container=sparse.csr_array | np.ndarray),
    common_words=list,
    short_scores=Array("lengths shortened"),
)
@dataclass(frozen=True)
class WordProfile(Profile):
    """For each topic, how many of the documents in which it is the largest have each stem."""

    stems: NDArray[np.object_] | None  # None if it knows only columns, and no unknown words
    frequencies: Any  # sparse, but dense in a stream
    common_words: list[str]  # outside the vocabulary, but no sign of anything new
    short_scores: Floats  # of documents cut to 1, 2, 4, ... tokens, where few were so short

    @classmethod
    def empty(cls, reads_texts: bool) -> "WordProfile":
        """Return the profile of no documents."""
        stems = np.zeros(0, object) if reads_texts else None
        return cls(
            *_vacant(),
            stems,
            sparse.csr_array((0, 0), dtype="f"),
            [],
            np.zeros((0, 0)),
        )

    @property
    def reads_texts(self) -> bool:
        """Whether it takes unknown words into account."""
        return self.stems is not None

    def extended(self, known: Bags, groups: Labels) -> "WordProfile":
        """Add documents, each to its group."""
        stems, before = self.stems, sparse.csr_array(self.frequencies, copy=True)
        if stems is not None:
            used = np.asarray(known.words)[np.flatnonzero(np.bincount(known.counts.indices))]
            stems = _with_stems_of(used, stems)
        added = members(groups) @ _by_stem(known, stems).sign()
        for part in before, added:
            part.resize(max(added.shape[0], before.shape[0]), added.shape[1])
        return replace(self, stems=stems, frequencies=(before + added).sorted_indices())

    def at_full_size(self, words: Any, n_topics: int) -> "WordProfile":
        """Make room for all that further batches can add, so that a stream's size is constant."""
        stems, frequencies = self.stems, sparse.csr_array(self.frequencies).toarray()
        if stems is not None:
            stems = _with_stems_of(words, stems)
        shape = np.array([n_topics, len(words if stems is None else stems)])
        padding = [(0, n) for n in shape - frequencies.shape]
        return replace(self, stems=stems, frequencies=np.pad(frequencies, padding))

    def calibrated(self, known: Bags, every: Bags, groups: Labels) -> "WordProfile":
        """Score documents that were added, each as if it had not been."""
        spread = np.bincount(every.counts.indices, minlength=len(every.words))
        frequent = np.flatnonzero(spread >= max(COMMON_COUNT, COMMON_SHARE * len(groups)))
        common = set() if every is known else {every.words[i] for i in frequent} - set(known.words)
        self = replace(self, common_words=sorted(common.union(self.common_words)))

        (counts, lengths), own = self._read(every), _by_stem(known, self.stems).sign()
        rows = np.flatnonzero(lengths)
        counts, lengths, own, groups = counts[rows], lengths[rows], own[rows], groups[rows]
        # The rarest words would not have entered the vocabulary without this document.
        totals = self.frequencies.sum(axis=0)
        counts = counts - counts * own * (totals <= totals[totals > 0].min(initial=np.inf))
        self = self._with_scores(self._left_out(counts, lengths, own, groups), groups)
        if len(rows) < FEWEST_SHORTENED or self.short_scores.size:
            return self
        few, rng = slice(MOST_SHORTENED), np.random.default_rng(0)
        counts, lengths, own, groups = counts[few], lengths[few], own[few], groups[few]
        n_lengths = int(np.log2(np.clip(np.quantile(lengths, SHORT_QUANTILE), 1, MOST_CUT)))
        short = np.empty((n_lengths, len(lengths)))
        for power in range(n_lengths):
            cut = _drawn(counts, lengths, 2**power, rng)
            short[power] = self._left_out(cut, np.full(len(lengths), 2**power), own, groups)
        return replace(self, short_scores=short)

    def fits(self, bags: Bags, unknown: Any = 0) -> Floats:
        """Return the documents' fits. One that is shorter than usual is compared with its like.

        `unknown` gives the tokens that an earlier vectorizer dropped, for each that it kept.
        """
        counts, lengths = self._read(bags)
        # Training saw as unknown only its rarest words, and not the still rarer that were dropped.
        totals = self.frequencies.sum(axis=0)
        lengths *= 1 + unknown / np.sqrt(totals[totals > 0].min(initial=np.inf))
        affinities = np.empty(len(lengths))
        for start in range(0, len(lengths), ROWS_AT_ONCE):
            rows = slice(start, start + ROWS_AT_ONCE)
            affinities[rows] = _per_token(self._sums(counts[rows]), lengths[rows])
        fits, powers = self._ranks(affinities, self.usual), np.log2(lengths.clip(1)).astype(int)
        for power, scores in enumerate(self.short_scores):
            fits[powers == power] = self._ranks(affinities[powers == power], scores)
        return fits

    def _left_out(
        self, counts: sparse.csr_array, lengths: Floats, own: sparse.csr_array, groups: Labels
    ) -> Floats:
        """Return affinities, with each document's `own` stems taken out of its group."""
        sums, entries = self._sums(counts), counts.tocoo()
        if entries.nnz:
            at, (rows, columns) = groups[entries.row], entries.coords
            left = self.frequencies[at, columns] - own.sorted_indices()[rows, columns]
            sizes = self.frequencies.sum(axis=1)[at] - own.sum(axis=1)[rows]
            terms = entries.data * (left / np.maximum(sizes, 1)) ** FLATTENING
            sums[np.arange(len(groups)), groups] = np.bincount(rows, terms, len(groups))
        return _per_token(sums, lengths)

    def _read(self, bags: Bags) -> tuple[sparse.csr_array, Floats]:
        if common := set(self.common_words):
            is_telling = np.array([word not in common for word in bags.words], dtype=np.float32)
            bags = Bags(sparse.csr_array(bags.counts * is_telling), bags.words)
        return _by_stem(bags, self.stems), bags.counts.sum(axis=1, dtype=np.float64)

    def _sums(self, counts: sparse.csr_array) -> Floats:
        shares = self.frequencies / np.maximum(self.frequencies.sum(axis=1), 1)[:, None]
        return (counts @ sparse.csr_array(shares.T).power(FLATTENING)).toarray().astype(float)

    def _is_in_range(self, sizes: Sizes) -> bool:
        stems = [] if self.stems is None else self.stems.tolist()
        are_words = all(type(word) is str for word in [*stems, *self.common_words])
        is_whole = (
            len(set(stems)) == len(stems)
            if stems
            else self.stems is not None or sizes["stems"] == sizes["words"]
        )
        return are_words and is_whole


def _with_stems_of(words: Any, stems: NDArray[np.object_]) -> NDArray[np.object_]:
    return np.array(list(dict.fromkeys([*stems, *map(stem_of, words)])), dtype=object)


def _by_stem(bags: Bags, stems: NDArray[np.object_] | None) -> sparse.csr_array:
    if stems is None:
        return bags.counts
    columns = {stem: column for column, stem in enumerate(stems)}
    used = np.flatnonzero(np.bincount(bags.counts.indices))
    places = np.array([columns.get(stem_of(bags.words[i]), -1) for i in used], dtype=np.intp)
    entries = (
        np.ones(np.count_nonzero(places >= 0), np.float32),
        (used[places >= 0], places[places >= 0]),
    )
    return bags.counts @ sparse.csr_array(entries, (len(bags.words), len(columns)))


def _drawn(
    counts: sparse.csr_array, lengths: Floats, n: int, rng: np.random.Generator
) -> sparse.csr_array:
    """Draw `n` of each document's tokens. The unknown ones, beyond its counts, leave no entry."""
    ends, rows = np.cumsum(counts.data, dtype=np.float64), np.repeat(np.arange(len(lengths)), n)
    firsts = np.concatenate([[0], ends])[counts.indptr]
    places = firsts[rows] + rng.random(len(rows)) * lengths[rows]
    is_known = places < firsts[rows + 1]
    columns = counts.indices[np.searchsorted(ends, places[is_known], "right")]
    return sparse.csr_array((np.ones(len(columns), "f"), (rows[is_known], columns)), counts.shape)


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
        return cls(*_vacant(), unit(vectors).mean(axis=0), vectors[:0].copy())

    def centred(self, vectors: Vectors) -> Vectors:
        """Return embeddings without what all training documents have in common, at length 1."""
        return unit(unit(vectors) - self.centre)

    def extended(self, vectors: Vectors) -> "VectorProfile":
        """Add documents in clusters of their own."""
        centred = self.centred(vectors)
        added = members(_small_clusters(centred)) @ centred
        return replace(self, prototypes=np.vstack([self.prototypes, added]))

    def updated(self, vectors: Vectors, topics: Labels) -> "VectorProfile":
        """Add documents, score some as if they had not been added, and keep the size bounded."""
        centred = self.centred(vectors)
        labels = _small_clusters(centred)
        old = self.prototypes[self.prototypes.any(axis=1)]
        sums = np.vstack([old, members(labels) @ centred])
        joined = _clusters(unit(sums), len(sums))
        sums, labels = members(joined) @ sums, joined[len(old) + labels]
        centred, labels = centred[:MOST_SCORES], labels[:MOST_SCORES]
        cosines, rest = centred @ unit(sums).T, sums[labels] - centred
        rest *= np.linalg.norm(rest, axis=1, keepdims=True) > 1e-3  # it was alone in its cluster
        cosines[np.arange(len(labels)), labels] = np.einsum("ij,ij->i", centred, unit(rest))
        return replace(self, prototypes=sums)._with_scores(
            cosines.max(axis=1), topics[:MOST_SCORES]
        )

    def at_full_size(self, words: Any, n_topics: int) -> "VectorProfile":
        """Make room for all that further batches can add, so that a stream's size is constant."""
        n_vacant = MOST_PROTOTYPES - len(self.prototypes)
        return replace(self, prototypes=np.pad(self.prototypes, [(0, n_vacant), (0, 0)]))

    def fits(self, vectors: Vectors) -> Floats:
        """Return the documents' fits, by their cosines with the nearest prototype."""
        directions = unit(self.prototypes).T
        blocks = np.array_split(vectors, 1 + len(vectors) // ROWS_AT_ONCE)
        cosines = [(self.centred(block) @ directions).max(axis=1) for block in blocks]
        return self._ranks(np.concatenate(cosines), self.usual)

    def _is_in_range(self, sizes: Sizes) -> bool:
        return self.prototypes.size > 0


def _small_clusters(points: Vectors) -> Labels:
    """Cluster documents. None stays nearly alone, since an embedding can give its text away."""
    labels = _clusters(points, -(-len(points) // ROWS_PER_PROTOTYPE))
    sizes = np.bincount(labels)
    kept = np.flatnonzero(sizes >= min(FEWEST_IN_PROTOTYPE, sizes.max()))
    nearest = kept[(points @ unit(members(labels) @ points)[kept].T).argmax(axis=1)]
    return np.unique(np.where(np.isin(labels, kept), labels, nearest), return_inverse=True)[1]


def _clusters(points: Any, n: int) -> Labels:
    """Cluster points that are in no particular order into at most `n`."""
    if (n := min(n, MOST_PROTOTYPES)) >= len(points):
        return np.arange(len(points))
    return kmeans(points, points[np.linspace(0, len(points) - 1, n).astype(int)], n_steps=3)
