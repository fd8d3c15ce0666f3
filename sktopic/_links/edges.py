"""Edges between documents, or between words, as sparse matrices."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sktopic._data.columns import document_ids, edge_cells
from sktopic._data.counts import entry_rows
from sktopic._data.rows import row_seeds
from sktopic._utils.memory import require_memory
from sktopic._utils.messages import name_some, warn
from sktopic._utils.saved import Sizes, are_below, saved
from sktopic.base._documents import Documents

Pairs = NDArray[np.intp]
BYTES_PER_PAIR = 150


@saved("Catalog", ids=list, row_of=dict, listed_by=dict)
@dataclass(frozen=True)
class Catalog:
    """The documents that edges may lead to."""

    ids: list[Any]
    row_of: dict[Any, int]  # empty if the ids are only row numbers
    # For each column, the rows that list an id, whether or not the catalog has that id.
    listed_by: dict[str, dict[Any, list[int]]] = field(default_factory=dict)
    contents: Any = None  # a digest of each row's counts

    @classmethod
    def of(cls, documents: Documents, columns: Sequence[str]) -> "Catalog":
        """List the training documents."""
        table = documents.table
        if table is None or "id" not in table.columns:
            if any(any(_cells(documents, column)) for column in columns):
                raise ValueError(
                    "X has links or constraints, but no 'id' column for them to name. Add one; "
                    "row numbers would change in every fold."
                )
            return cls(list(range(documents.n_rows)), {})
        ids = document_ids(table)
        listed = {column: _listed_by(documents, column, 0) for column in columns}
        return cls(ids, {id_: row for row, id_ in enumerate(ids)}, listed, _digests(documents))

    def extended(self, documents: Documents) -> "Catalog":
        """Add new documents. One with a known id takes the old one's place."""
        assert documents.table is not None
        ids, first = document_ids(documents.table), len(self.ids)
        row_of = self.row_of | {id_: first + row for row, id_ in enumerate(ids)}
        listed = {}
        for column, old in self.listed_by.items():
            listed[column] = _listed_by(documents, column, first)
            for id_ in ids:
                listed[column].setdefault(id_, []).extend(
                    row_of[self.ids[r]] for r in old.get(id_, ())
                )
        return Catalog(self.ids + ids, row_of, listed)

    def resolve(self, documents: Documents, column: str) -> sparse.csr_array:
        """Return documents × catalog, with 1 for each edge that either end lists."""
        n_rows, cells = documents.n_rows, _cells(documents, column)
        own_ids, listed = documents.column("id") or [None] * n_rows, self.listed_by.get(column, {})
        neighbours = []
        try:
            for own_id, cell in zip(own_ids, cells, strict=True):
                rows = {*map(self.row_of.get, cell), *listed.get(own_id, ())}
                neighbours.append(sorted(rows - {None, self.row_of.get(own_id)}))  # type: ignore[type-var]
        except TypeError:
            raise ValueError(
                f"The ids in 'id' and {column!r} must be strings or numbers."
            ) from None
        self.warn_of_other_type(cells, column)
        indptr = np.cumsum([0, *map(len, neighbours)])
        indices = np.fromiter((row for rows in neighbours for row in rows), np.int32, indptr[-1])
        entries = np.ones(len(indices), dtype=np.float32), indices, indptr
        return sparse.csr_array(entries, (n_rows, len(self.ids)))

    def within(self, documents: Documents, column: str) -> sparse.csr_array:
        """Return the edges among the catalog's own documents, which are these."""
        edges = self.resolve(documents, column)
        if not edges.nnz and self.listed_by.get(column):
            warn(
                f"No id in {column!r} is that of another row of X, so none is used. It has "
                f"{name_some(list(self.listed_by[column]), 3)}, and 'id' {name_some(self.ids, 3)}."
            )
        return edges

    def warn_of_reused_ids(self, documents: Documents) -> None:
        """Notice new documents that have the ids of old ones, and so would get their links."""
        if not (documents.is_whole and any(self.listed_by.values())):
            return
        ids = documents.column("id")
        pairs = zip(ids, _digests(documents), strict=True) if ids else ()
        known = ((id_, new) for id_, new in pairs if id_ in self.row_of)
        if reused := [id_ for id_, new in known if self.contents[self.row_of[id_]] != new]:
            warn(
                f"The id(s) {name_some(reused, 3)} had other words in `fit`, but are taken for the "
                "same documents, with their links. Give new documents new ids."
            )

    def warn_of_other_type(self, cells: list[list[Any]], column: str) -> None:
        """Notice ids that cannot match."""
        first = next((cell[0] for cell in cells if cell), None)
        if first is None or first in self.row_of or not self.row_of:
            return
        if isinstance(first, str) != isinstance(self.ids[0], str):
            warn(
                f"{column!r} has ids such as {first!r}, but the documents have ids such as "
                f"{self.ids[0]!r}. Text never matches a number; convert one of them."
            )

    def _is_in_range(self, sizes: Sizes) -> bool:
        lists = (rows for by_id in self.listed_by.values() for rows in by_id.values())
        listed, n_rows = (row for rows in lists for row in rows), sizes["documents"]
        return len(self.ids) == n_rows and are_below([*self.row_of.values(), *listed], n_rows)


def undirected(pairs: Pairs, size: int) -> sparse.csr_array:
    """Return a symmetric matrix with 1 for each pair of different rows."""
    a, b = pairs[pairs[:, 0] != pairs[:, 1]].T
    ends = np.append(a, b), np.append(b, a)
    return sparse.csr_array((np.ones(2 * len(a), dtype=np.float32), ends), (size, size)).sign()


def signed(
    must: sparse.csr_array, cannot: sparse.csr_array, rows: Any, columns: Any
) -> sparse.csr_array:
    """Return 1 for a must-link and -1 for a cannot-link; refuse a pair that is both."""
    if len(both := pairs_of(must * cannot)):
        pairs = {frozenset(p): p for p in ((rows[a], columns[b]) for a, b in both[::-1][-100:])}
        raise ValueError(
            f"Some pairs are both must-linked and cannot-linked: "
            f"{name_some(list(pairs.values()), 5)}. Remove each from one of the two."
        )
    return must - cannot


def pairs_of(edges: sparse.csr_array) -> Pairs:
    """Return the row and the column of each entry, in their order."""
    return np.column_stack([entry_rows(edges), edges.indices])


def draw_pairs(n_rows: int, fraction: float, rng: np.random.Generator) -> Pairs:
    """Draw this share of all pairs of different rows, rounded down, without repeats."""
    n_all = n_rows * (n_rows - 1) // 2
    n_pairs = int(round(fraction * n_all, 6))
    require_memory(
        BYTES_PER_PAIR * n_pairs + 8 * n_all * (fraction > 0.02),  # where NumPy lists them all
        f"Drawing {n_pairs:,} constraints",
        "Lower constraint_fraction: the number of pairs grows with the square of the documents.",
    )
    numbers = rng.choice(n_all, n_pairs, replace=False)
    before = np.arange(n_rows) * (np.arange(n_rows) - 1) // 2  # pairs among earlier rows
    later = np.searchsorted(before, numbers, side="right") - 1
    return np.column_stack([numbers - before[later], later])


def draw_non_links(edges: sparse.csr_array, n_pairs: int, rng: np.random.Generator) -> Pairs:
    """Pair ends of edges with any rows, at random, and keep the pairs that have no edge."""
    pairs = np.column_stack(
        [rng.choice(edges.indices, n_pairs), rng.integers(edges.shape[0], size=n_pairs)]
    )
    if not n_pairs:
        return pairs
    return pairs[(pairs[:, 0] != pairs[:, 1]) & (edges[pairs[:, 0], pairs[:, 1]] == 0)]


def _digests(documents: Documents) -> NDArray[np.uint64]:
    parts = (row_seeds(*chunk.sorted()[1:], 0) for chunk in documents.counts.chunks())
    return np.concatenate(list(parts))


def _cells(documents: Documents, column: str) -> list[list[Any]]:
    if documents.table is None:
        return [[]] * documents.n_rows
    return edge_cells(documents.table, column)


def _listed_by(documents: Documents, column: str, first_row: int) -> dict[Any, list[int]]:
    rows: dict[Any, list[int]] = {}
    for row, cell in enumerate(_cells(documents, column), start=first_row):
        for id_ in cell:
            if not isinstance(id_, list | dict | set | np.ndarray | None):  # `resolve` names these
                rows.setdefault(id_, []).append(row)
    return rows
