"""Count matrices: checked once, then read in small pieces so that no whole copy is made."""

from collections.abc import Iterator
from copy import copy
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, DTypeLike, NDArray
from scipy import sparse

from sktopic._data.rows import is_canonical, row_sums
from sktopic._utils.memory import require_memory

MAX_COUNT = 2**31 - 1  # for documents, for words, and for the tokens of one document or word
ENTRIES_PER_CHUNK = 2**16
NEGLIGIBLE = 0.05  # of a row's mean weight; this caps a row at 20 tokens per entry on average


class Chunk(NamedTuple):
    """Consecutive rows of a CSR matrix, in the types that the kernels take."""

    rows: slice
    indptr: NDArray[np.int64]
    columns: NDArray[np.int32]
    repeats: NDArray[np.int32]

    def sorted(self) -> "Chunk":
        """Return the canonical form, with sorted columns and no duplicate or zero entries."""
        if is_canonical(self.indptr, self.columns, self.repeats):
            return self
        shape = len(self.indptr) - 1, int(self.columns.max(initial=0)) + 1
        matrix = sparse.csr_array((self.repeats, self.columns, self.indptr), shape, copy=True)
        matrix.sum_duplicates()
        matrix.eliminate_zeros()
        return _chunk(matrix, slice(0, shape[0]))._replace(rows=self.rows)


@dataclass(frozen=True)
class Counts:
    """A documents × words matrix of whole numbers. Build it with `Counts.check`.

    `matrix` may share memory with the user's, so it is read-only, and its indices may be
    unsorted or repeated. If X had fractions, such as TF-IDF, `weights` holds them, and `matrix`
    has integer counts in the same proportions.
    """

    matrix: sparse.csr_array
    doc_lengths: NDArray[np.int64]
    weights: sparse.csr_array | None = None

    @classmethod
    def check(cls, X: Any) -> "Counts":
        """Validate a finite numeric matrix, dense or sparse."""
        _check_shape(*X.shape)
        matrix = read_only_csr(X)
        if not _has_fractions(matrix.data):
            return cls.of_whole_numbers(matrix)
        weights = _canonical(matrix, np.float64)
        if not _has_fractions(weights.data):  # repeated entries added up to whole numbers
            return cls.of_whole_numbers(weights)
        return replace(cls.of_whole_numbers(_in_proportion(weights)), weights=weights)

    @classmethod
    def of_whole_numbers(cls, matrix: sparse.csr_array) -> "Counts":
        """Wrap an already valid matrix of counts, such as a `TextVectorizer` makes."""
        lengths = np.zeros(matrix.shape[0], dtype=np.int64)
        for rows in _row_ranges(matrix.indptr, ENTRIES_PER_CHUNK):
            chunk = _chunk(matrix, rows)
            lengths[rows] = row_sums(chunk.indptr, chunk.repeats)
        if lengths.max(initial=0) > MAX_COUNT:
            raise ValueError(
                f"Document {lengths.argmax()} has {lengths.max():,} tokens, too large for the "
                f"counters, whose limit is {MAX_COUNT:,}. Split it, or scale the counts down."
            )
        return cls(matrix, lengths)

    @property
    def shape(self) -> tuple[int, int]:
        """The numbers of documents and of words."""
        return self.matrix.shape

    @property
    def n_tokens(self) -> int:
        """The sum of all counts."""
        return int(self.doc_lengths.sum())

    def chunks(self, rows: slice | None = None, size: int = ENTRIES_PER_CHUNK) -> Iterator[Chunk]:
        """Yield the rows in pieces of about `size` entries."""
        return (_chunk(self.matrix, part) for part in _row_ranges(self.matrix.indptr, size, rows))

    def floats(self, dtype: DTypeLike = np.float64) -> sparse.csr_array:
        """Return a float copy in canonical form: sorted, with no duplicate or zero entries."""
        return _canonical(self.matrix, dtype)

    def as_given(self) -> sparse.csr_array:
        """Return `floats`, or a copy of the weights if X held any."""
        return self.floats() if self.weights is None else self.weights.copy()

    def rounded(self) -> "Counts":
        """Return the counts that rounding each weight gives."""
        return self if self.weights is None else self.of_whole_numbers(self.weights.rint())

    def used_columns(self) -> NDArray[np.intp]:
        """Return the columns that have an entry."""
        is_used = np.zeros(self.shape[1], dtype=bool)
        is_used[self.matrix.indices] = True
        return is_used.nonzero()[0]

    def compact(self, n_spare: int = 0) -> "tuple[NDArray[np.intp], Counts]":
        """Return the columns in use, and the counts with only those and `n_spare` empty ones."""
        matrix, used = self.matrix, self.used_columns()
        places = np.empty(self.shape[1], dtype=matrix.indices.dtype)
        places[used] = np.arange(len(used))
        entries = matrix.data, places[matrix.indices], matrix.indptr
        compact = sparse.csr_array(entries, (self.shape[0], len(used) + n_spare))
        return used, Counts(compact, self.doc_lengths)

    def word_totals(self, rows: slice | None = None) -> NDArray[np.int64]:
        """Return each word's number of tokens in the given rows."""
        totals = np.zeros(self.shape[1], dtype=np.int64)
        for chunk in self.chunks(rows):
            np.add.at(totals, chunk.columns, chunk.repeats.astype(np.int64))
        return totals


def require_tokens(n_tokens: int) -> None:
    """Raise an error if there are no tokens to learn from."""
    if n_tokens == 0:
        raise ValueError(
            "X has no tokens at all: every count is zero. If a vocabulary is given, check that "
            "it fits."
        )


def offsets(sizes: ArrayLike) -> NDArray[np.int64]:
    """Return where each of some consecutive pieces starts, and where the last one ends."""
    return np.concatenate([[0], np.cumsum(sizes, dtype=np.int64)])


def entry_rows(matrix: sparse.csr_array) -> NDArray[np.intp]:
    """Return the row of each entry."""
    return np.repeat(np.arange(matrix.shape[0]), np.diff(matrix.indptr))


def _canonical(matrix: sparse.csr_array, dtype: DTypeLike) -> sparse.csr_array:
    matrix = sparse.csr_array(matrix.astype(dtype))
    matrix.sum_duplicates()
    matrix.eliminate_zeros()
    return matrix


def _in_proportion(weights: sparse.csr_array) -> sparse.csr_array:
    """Scale each row up until its smallest weight that matters is one token, and round.

    This recovers counts that were divided by their sum or norm, and leaves integers unchanged.
    """
    rows, values, units = entry_rows(weights), weights.data, np.ones(weights.shape[0])
    means = np.bincount(rows, values)[rows] / np.diff(weights.indptr)[rows]
    matters = values >= NEGLIGIBLE * means
    np.minimum.at(units, rows[matters], values[matters])
    entries = np.rint(values / units[rows]), weights.indices, weights.indptr
    return sparse.csr_array(entries, weights.shape)


def _check_shape(n_documents: int, n_words: int) -> None:
    if max(n_documents, n_words) > MAX_COUNT:
        raise ValueError(
            f"X has {n_documents:,} documents and {n_words:,} words, but the limit for each "
            f"is {MAX_COUNT:,}. Use a sample of the documents, or drop rare words."
        )
    require_memory(16 * n_documents, f"Indexing {n_documents:,} documents", "Use a sample.")


def read_only_csr(X: Any) -> sparse.csr_array:
    """Return X as CSR, sharing its memory if it is that already."""
    if sparse.issparse(X) and X.format in ("csr", "csc"):
        _check_structure(X)
    if sparse.issparse(X) and X.format == "coo":
        X = X.astype(np.float64)  # repeated entries are summed, and must not overflow
    if not sparse.issparse(X):  # SciPy takes neither half floats nor the other byte order
        X = X.astype(np.float32 if X.dtype == np.float16 else X.dtype.newbyteorder("="), copy=False)
    source = X if sparse.issparse(X) and X.format == "csr" else sparse.csr_array(X)
    entries = source.data[: source.nnz], source.indices[: source.nnz], source.indptr.view()
    matrix = unchecked_csr(*entries, source.shape)
    for array in matrix.data, matrix.indices, matrix.indptr:
        array.flags.writeable = False
    return matrix


def unchecked_csr(
    data: NDArray[Any], indices: NDArray[Any], indptr: NDArray[Any], shape: tuple[int, int]
) -> sparse.csr_array:
    """Wrap valid arrays. SciPy's constructor may copy them, and is slow for one short text."""
    matrix = copy(_one_empty_row(shape[1])) if shape[0] == 1 else sparse.csr_array(shape)
    matrix.data, matrix.indices, matrix.indptr = data, indices, indptr
    return matrix


@lru_cache(maxsize=8)
def _one_empty_row(n_columns: int) -> sparse.csr_array:
    return sparse.csr_array((1, n_columns))


def _check_structure(X: Any) -> None:
    """Refuse indices that would send native code out of bounds; SciPy does not."""
    n_major, n_minor = X.shape if X.format == "csr" else X.shape[::-1]
    indices = X.indices[: X.indptr[-1]]
    if (
        len(X.indptr) != n_major + 1
        or X.indptr[0] != 0
        or X.indptr[-1] > min(len(X.indices), len(X.data))
        or np.any(X.indptr[1:] < X.indptr[:-1])
        or (len(indices) and (indices.min() < 0 or indices.max() >= n_minor))
    ):
        raise ValueError(
            f"X is a damaged sparse matrix: its indices do not fit its shape {X.shape}. "
            "Build it again; X.check_format() tells more."
        )


def _has_fractions(values: NDArray[Any]) -> bool:
    """Tell whether any value has a fraction. Raise for values that are negative or too large."""
    if values.min(initial=0) < 0:
        raise ValueError(
            "Negative values in data passed as X. Topic models need word counts: "
            "pass raw text, or the output of CountVectorizer."
        )
    if float(values.max(initial=0)) > MAX_COUNT:
        raise ValueError(
            f"X holds the count {float(values.max()):.4g}, too large for the counters, whose "
            f"limit is {MAX_COUNT:,}. Check that X holds word counts, or scale them down."
        )
    pieces = (values[i : i + ENTRIES_PER_CHUNK] for i in range(0, len(values), ENTRIES_PER_CHUNK))
    return values.dtype.kind == "f" and any(np.any(piece != np.rint(piece)) for piece in pieces)


def _row_ranges(indptr: NDArray[Any], size: int, rows: slice | None = None) -> Iterator[slice]:
    start, end = (rows.start, rows.stop) if rows else (0, len(indptr) - 1)
    while start < end:
        # In indptr's own type, or searchsorted would convert the whole array each time.
        reach = indptr.dtype.type(min(int(indptr[start]) + size, int(indptr[-1])))
        stop = int(indptr.searchsorted(reach, side="right")) - 1
        stop = min(max(stop, start + 1), start + size, end)
        yield slice(start, stop)
        start = stop


def _chunk(matrix: sparse.csr_array, rows: slice) -> Chunk:
    indptr = matrix.indptr[rows.start : rows.stop + 1].astype(np.int64)
    entries = slice(indptr[0], indptr[-1])
    return Chunk(
        rows,
        indptr - indptr[0],
        np.ascontiguousarray(matrix.indices[entries], dtype=np.int32),
        np.ascontiguousarray(matrix.data[entries], dtype=np.int32),
    )
