"""Reading `y`, in which a document may have one label, several or none."""

from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sktopic._data.texts import is_missing
from sktopic._utils.messages import warn

SEVERAL = list | tuple | set | frozenset | np.ndarray


def read_labels(y: Any, n_documents: int) -> tuple[NDArray[Any], list[tuple[int, ...]]]:
    """Return the sorted distinct labels, and each document's labels as indices into them."""
    if y is None:
        return np.array([]), [()] * n_documents
    if isinstance(y, list) and _is_nested_indicator(y):
        y = np.array(y)
    if len(getattr(y, "shape", ())) == 2 and y.shape[1] > 1:
        classes, label_sets = _from_indicators(y)
    else:
        given = _cells(y)
        cells = [_labels(cell) for cell in given]
        try:
            names = sorted({label for labels in cells for label in labels})
        except TypeError:
            raise ValueError("The labels in y must be all strings or all numbers.") from None
        if any(isinstance(name, float) and not name.is_integer() for name in names):
            raise ValueError("Unknown label type: y holds fractions, not classes. Bin it first.")
        if names == [1] and any(isinstance(cell, int | float) and cell == -1 for cell in given):
            warn("In y, -1 means no label. For two classes, use 0 and 1.")
        position = {label: i for i, label in enumerate(names)}
        classes = np.array(names, dtype=object if any(isinstance(n, str) for n in names) else None)
        label_sets = [tuple(sorted({position[label] for label in labels})) for labels in cells]
    if len(label_sets) != n_documents:
        raise ValueError(f"y has {len(label_sets):,} entries, but X has {n_documents:,} documents.")
    return classes, label_sets


def _is_nested_indicator(y: list[Any]) -> bool:
    """Tell an indicator matrix from lists of the labels 0 and 1, which would have no repeats."""
    if not all(isinstance(row, list) and len(row) == len(y[0]) for row in y):
        return False
    return all(x in (0, 1) for row in y for x in row) and any(len({*row}) < len(row) for row in y)


def _cells(y: Any) -> list[Any]:
    if nw.dependencies.is_into_series(y):
        return nw.from_native(y, series_only=True).to_list()
    if isinstance(y, str) or not (hasattr(y, "__array__") or hasattr(y, "__len__")):
        raise ValueError(f"y must have an entry for each document, but is {y!r}.")
    return np.asarray(y).ravel().tolist() if hasattr(y, "__array__") else list(y)


def _labels(cell: Any) -> list[Any]:
    given = cell if isinstance(cell, SEVERAL) else [cell]
    plain = (label.item() if isinstance(label, np.generic) else label for label in given)
    return [x for x in plain if (x != "" if isinstance(x, str) else not is_missing(x) and x != -1)]


def _from_indicators(y: Any) -> tuple[NDArray[Any], list[tuple[int, ...]]]:
    try:
        matrix = sparse.csr_array(
            y if sparse.issparse(y) else np.asarray(y, dtype=float), copy=True
        )
    except (TypeError, ValueError):
        matrix = None
    if matrix is None or not np.isin(matrix.data, (0, 1)).all():
        raise ValueError("A y with several columns must hold 0 and 1. Or give lists of labels.")
    matrix.eliminate_zeros()
    matrix.sum_duplicates()
    classes = np.array(getattr(y, "columns", range(matrix.shape[1])))
    return classes, [tuple(row.tolist()) for row in np.split(matrix.indices, matrix.indptr[1:-1])]
