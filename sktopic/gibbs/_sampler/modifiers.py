"""The priors and factors that modify LDA's conditional in a sweep, as inputs for the kernels."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sktopic._utils.saved import Array, saved
from sktopic._utils.types import Floats
from sktopic.gibbs._kernels import load_kernels
from sktopic.gibbs._sampler.grid import Grid
from sktopic.gibbs._sampler.tables import Table, padded_floats


class Rows(NamedTuple):
    """A vector over the topics for each document, or each word: ``table[index]``."""

    index: NDArray[Any]  # type: ignore[assignment]
    table: NDArray[Any]


@saved("Strangers", moments=[None, Array("two topics")])
class NonLinkMoments(NamedTuple):
    """The non-links of equation 21d, summed up by topic instead of listed.

    Without them, links would pull everything into one topic. The other documents are taken to have
    either none of a topic or a typical share, such that its mean and mean square are right.
    """

    per_edge: float = 0.0
    offset: float = 0.0
    moments: Floats | None = None  # the mean and mean square, once they are fixed


class Term(NamedTuple):
    """Edges between documents, and the kernel's class that makes a factor of them."""

    kind: str
    edges: sparse.csr_array  # 1 for a link or must-link, -1 for a cannot-link
    floor: float | None = None
    coefficients: Floats | None = None
    offsets: Floats | None = None  # for each edge
    weight: float = 1.0
    non_links: NonLinkMoments = NonLinkMoments()

    def compiled(self, edges: sparse.csr_array, entries: slice, n_topics: int) -> Any:
        """Return the kernel's term for these edges, which are some of the entries."""
        settings: tuple[Any, ...] = () if self.floor is None else (self.floor,)
        if self.offsets is not None:
            settings = self.coefficients, self.offsets[entries], self.weight, self.non_links
        return getattr(load_kernels(), self.kind)(edges, n_topics, *settings)


@dataclass
class Modifiers:
    """Fields that are None or empty change nothing. Terms or a response replace `doc_factors`."""

    doc_priors: Rows | None = None
    doc_factors: Rows | None = None
    word_priors: Rows | None = None  # this and the next use the grid's word numbers
    word_factors: Rows | None = None
    response: Any = None  # a response object of the kernels
    terms: list[Term] = field(default_factory=list)
    neighbours: tuple[Floats, NDArray[np.int64]] | None = None  # frozen shares and lengths

    def alphas(self, alpha: Floats) -> Floats:
        """Return the prior of all documents, or of each."""
        return alpha if self.doc_priors is None else self.doc_priors.table[self.doc_priors.index]

    def multiply_words(self, grid: Grid, columns: NDArray[Any], logs: Floats) -> None:
        """Give the words in these columns the factors ``exp(logs)``, and the others none."""
        index = np.zeros(len(grid.word_sizes), dtype=np.int32)
        index[grid.word_of_column[columns]] = np.arange(1, len(columns) + 1)
        self.word_factors = Rows(index, factor_of(np.pad(logs, [(1, 0), (0, 0)])))

    def smoothing(self, grid: Grid, beta: float, n_topics: int) -> Floats:
        """Return the sum of the words' priors, for each vocabulary and topic."""
        if self.word_priors is None:
            return np.outer(grid.vocabulary_sizes, np.full(n_topics, beta))
        index, table = self.word_priors
        n_words = np.bincount(index, minlength=len(table))
        return np.einsum("i,ik->k", n_words, table, dtype=float)[None]

    def for_sweeps(self, grid: Grid, docs: Table, alpha: Floats, beta: float) -> dict[str, Any]:
        """Return the keywords of `DenseSweeps`; none for plain LDA."""
        kernels, lengths, ones, keywords = load_kernels(), grid.doc_sizes, np.ones(len(alpha)), {}
        if self.doc_priors or self.doc_factors or self.terms or self.response:
            terms = [term.compiled(term.edges, slice(None), len(alpha)) for term in self.terms]
            keywords["by_doc"] = [
                _compiled(self.doc_priors, alpha, slice(0, len(lengths))),
                _compiled(self.doc_factors, ones, slice(0, len(lengths))),
                kernels.Coupling(terms, lengths, docs.to_array(), lengths) if terms else None,
                self.response,
            ]
        if self.word_priors or self.word_factors:
            keywords["by_word"] = [
                _compiled(self.word_priors, beta * ones, slice(0, len(grid.word_sizes))),
                _compiled(self.word_factors, ones, slice(0, len(grid.word_sizes))),
            ]
        return keywords

    def for_inference(self, rows: slice, lengths: NDArray[np.int64], alpha: Floats) -> Any:
        """Return the priors and the coupling of some new documents, with only their neighbours."""
        priors, parts = _compiled(self.doc_priors, alpha, rows), [t.edges[rows] for t in self.terms]
        if self.neighbours is None or not parts:
            return priors, None
        used = np.unique(np.concatenate([[0], *(part.indices for part in parts)]))
        terms = []
        for term, part in zip(self.terms, parts, strict=True):
            renumbered = part.data, np.searchsorted(used, part.indices), part.indptr
            edges = sparse.csr_array(renumbered, (part.shape[0], len(used)))
            entries = slice(term.edges.indptr[rows.start], term.edges.indptr[rows.stop])
            terms.append(term.compiled(edges, entries, len(alpha)))
        shares, totals = (array[used] for array in self.neighbours)
        counts = shares * totals[:, None]
        return priors, load_kernels().Coupling(terms, lengths[rows], counts, totals)


def factor_of(logs: Floats) -> Floats:
    """Return ``exp(logs)``, with each row scaled and floored as the kernels need it."""
    peak, floor = load_kernels().FACTOR_RANGE
    return np.exp(peak + np.maximum(logs - logs.max(axis=1, keepdims=True), floor))


def _compiled(given: Rows | None, default: Floats, rows: slice) -> Any:
    if given is None:
        index, table = np.zeros(rows.stop - rows.start, dtype=np.int32), default[None]
    else:
        index, table = given.index[rows].astype(np.int32, copy=False), given.table
    return load_kernels().Rows(index, padded_floats(table))
