"""MetaLDA's features: of documents, from a table's columns; of words, from their vectors."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import sparse
from sklearn.decomposition import PCA

from sktopic._data.covariates import has_written_dates, is_text, plain_column, to_dates, to_pandas
from sktopic._data.dask import is_printed_list, refuse_printed_list
from sktopic._data.labels import SEVERAL
from sktopic._utils.messages import name_some, warn
from sktopic._utils.saved import saved
from sktopic._utils.threads import one_blas_thread
from sktopic._utils.types import Floats
from sktopic.base._documents import Documents

FEW_CATEGORIES = 20


@saved("DocumentFeatures")
@dataclass(frozen=True)
class DocumentFeatures:
    """A feature for each category, and a standardised one for each column of numbers or dates."""

    categories: dict[str, list[str]]
    # The minimum, maximum, mean and standard deviation. For dates written like 31/01/2024, a
    # fifth number says whether the day comes first, which a later batch may be too small to show.
    scales: dict[str, tuple[float, ...]]

    @classmethod
    def learn(cls, documents: Documents, columns: Sequence[str]) -> Self:
        """Learn the categories and scales of the columns."""
        categories, scales = {}, {}
        for name, column in _columns(documents, columns).items():
            day_first = None
            if has_written_dates(column):
                column, day_first = to_dates(column)
            cells = _cells(column)
            if cells.empty:
                raise ValueError(f"The column {name!r} is empty. Take it out of doc_features.")
            if cells.dtype.kind in "fi":
                low, high = float(cells.min()), float(cells.max())
                moments = (cells.mean(), cells.std(ddof=0)) if low < high else (low, 1)
                scales[name] = low, high, *map(float, moments)
                if day_first is not None:
                    scales[name] += (float(day_first),)
                continue
            categories[name] = sorted(set(_spelt(cells)))
            if len(categories[name]) > max(FEW_CATEGORIES, len(cells) / 2):
                warn(
                    f"Most values of {name!r} occur once, and as categories teach nothing. If "
                    "they are dates or numbers, give the column that type."
                )
        return cls(categories, scales)

    @property
    def names(self) -> list[str]:
        """The name of each feature."""
        kinds = [f"{name}={kind}" for name, known in self.categories.items() for kind in known]
        return [*kinds, *self.scales]

    def encode(self, documents: Documents) -> tuple[sparse.csr_array, NDArray[np.bool_]]:
        """Return documents × features, and whether anything is known of each document."""
        n_rows, blocks = documents.n_rows, []
        is_known = np.zeros(n_rows, dtype=bool)
        for name, column in _columns(documents, [*self.categories, *self.scales]).items():
            if name in self.scales and is_text(column):
                column, _ = to_dates(column, *map(bool, self.scales[name][4:]))
            cells = _cells(column)
            if name in self.categories:
                places = pd.Index(self.categories[name]).get_indexer(_spelt(cells))
                if (places < 0).any():
                    if not any(map(is_printed_list, self.categories[name])):
                        for cell in cells[places < 0].unique():
                            refuse_printed_list(cell, f"The column {name!r}")
                    warn(
                        f"No training document had {name_some(cells[places < 0].unique().tolist())}"
                        f" as its {name!r}, so that is taken as unknown."
                    )
                rows, places = cells.index[places >= 0], places[places >= 0]
                shape = n_rows, len(self.categories[name])
                blocks.append(sparse.csr_array((np.ones(len(rows)), (rows, places)), shape).sign())
            else:
                if len(cells) and cells.dtype.kind not in "fi":
                    raise ValueError(f"The column {name!r} must hold numbers or dates, as at fit.")
                (low, high, mean, deviation), rows = self.scales[name][:4], cells.index
                # Beyond the training range, the prior would grow until it outweighed the text.
                values = (cells.to_numpy(float).clip(low, high) - mean) / deviation
                blocks.append(sparse.csr_array((values, (rows, 0 * rows)), (n_rows, 1)))
            is_known[rows] = True
        return sparse.hstack(blocks, format="csr"), is_known


def distinct_rows(matrix: sparse.csr_array) -> tuple[NDArray[np.intp], sparse.csr_array]:
    """Return an index and the distinct rows, such that ``rows[index]`` is the matrix."""
    parts = (np.split(array, matrix.indptr[1:-1]) for array in (matrix.indices, matrix.data))
    keys = [places.tobytes() + values.tobytes() for places, values in zip(*parts, strict=True)]
    _, firsts, index = np.unique(np.array(keys, object), return_index=True, return_inverse=True)
    return index, matrix[firsts]


def binary_word_features(vectors: Floats, most_dimensions: int) -> Floats:
    """Mark where a word's vector is above its mean positive entry, or below its mean negative.

    After Guo et al. (2014). Features that are binary already stay as they are.
    """
    if np.isin(vectors, (0, 1)).all():
        return vectors
    if (known := vectors.any(axis=1)).sum() > most_dimensions < vectors.shape[1]:
        pca = PCA(most_dimensions, svd_solver="covariance_eigh")
        with one_blas_thread():
            reduced = pca.fit_transform(vectors[known])
        vectors = np.zeros((len(vectors), most_dimensions))
        vectors[known] = reduced
    marks = []
    for part in np.maximum(vectors, 0), np.maximum(-vectors, 0):
        means = part.sum(axis=1) / np.maximum(np.count_nonzero(part, axis=1), 1)
        marks.append((part >= means[:, None]) & (part > 0))
    return np.hstack(marks).astype(float)


def _columns(documents: Documents, columns: Sequence[str]) -> dict[str, pd.Series]:
    if documents.table is None:
        raise ValueError(
            f"doc_features names {name_some(list(columns))}, so X must be a table with these "
            "columns and 'text'."
        )
    if absent := [name for name in columns if name not in documents.table.columns]:
        raise ValueError(
            f"doc_features names {name_some(absent)}, but the table has the columns "
            f"{name_some(documents.table.columns)}."
        )
    table = to_pandas(documents.table.select(*columns).to_native(), "X")
    return {name: table[name] for name in columns}


def _cells(column: pd.Series) -> pd.Series:
    """Return a column's values by row, with none for a missing cell and several for a list."""
    if column.dtype == object and any(isinstance(cell, SEVERAL) for cell in column):
        return column.explode().dropna()
    cells = plain_column(column.dropna())
    if cells.dtype.kind == "f" and not (np.abs(cells) < 1e150).all():
        raise ValueError(f"The column {column.name!r} holds infinity. Make it missing, or finite.")
    if len(cells) < len(column):
        warn(
            f"{column.name!r} is missing in {len(column) - len(cells):,} row(s), where it will not "
            "act on the prior."
        )
    return cells


def _spelt(cells: pd.Series) -> list[Any]:
    """Return categories as text, so that 3 is one category whichever type a table gives it."""
    return [str(int(c) if isinstance(c, float) and c.is_integer() else c) for c in cells.tolist()]
