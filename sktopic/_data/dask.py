"""Dask collections of documents. Dask is imported only once a user has passed one."""

import re
from collections.abc import Callable
from copy import copy
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

KEEP_LISTS = (
    "Dask turns lists into strings: before making its frame, call "
    'dask.config.set({"dataframe.convert-string": False}).'
)
# How Python and NumPy print a list, array, set or tuple of strings or of numbers.
_ITEMS = r"""(?:np\.str_\()?['"].*['"]\)?,?|(?:np\.\w+\(|[-+\d.e,\s)])*"""
_PRINTED = re.compile(rf"(?:[\[{{]|\((?=.*,|\)))(?:{_ITEMS})[\]}})]|set\(\)", re.DOTALL)


def is_collection(X: Any) -> bool:
    """Tell whether X is a Dask data frame, series, bag or array."""
    return hasattr(type(X), "__dask_graph__") and hasattr(type(X), "to_delayed")


def partitions(X: Any) -> list[Any]:
    """Return the documents as delayed parts, each in a form that a model takes."""
    from dask.delayed import delayed

    parts = X.to_delayed()
    if not isinstance(parts, np.ndarray):
        return list(parts)
    if parts.ndim > 2:
        raise ValueError(f"X must be documents × words, but has {parts.ndim} dimensions.")
    return list(parts) if parts.ndim == 1 else [delayed(_side_by_side)(*row) for row in parts]


def map_rows(model: Any, X: Any, n_columns: int) -> Any:
    """Return ``model.transform(X)`` as a lazy array, using one shared copy of the model."""
    import dask.array as da
    from dask.delayed import delayed

    parts, shared = partitions(X), delayed(copy(model), traverse=False)
    lengths = X.chunks[0] if isinstance(X, da.Array) else [np.nan] * len(parts)
    blocks = [
        da.from_delayed(block, (length, n_columns), float)
        for block, length in zip(each(_transform, parts, shared, n_columns), lengths, strict=True)
    ]
    return da.concatenate(blocks)


def each(function: Callable[..., Any], parts: list[Any], *arguments: Any) -> list[Any]:
    """Return a delayed ``function(part, *arguments)`` for each part. Errors name the part."""
    from dask.delayed import delayed

    return [delayed(_apply)(function, n, part, *arguments) for n, part in enumerate(parts)]


def _apply(function: Callable[..., Any], number: int, part: Any, *arguments: Any) -> Any:
    try:
        _refuse_printed_lists(part)
        return function(part, *arguments)
    except ValueError as error:
        raise ValueError(f"In partition {number}: {error}") from error


def _refuse_printed_lists(part: Any) -> None:
    """Dask's data frames turn every object into a string, unless they are told not to."""
    column = part["text"] if "text" in getattr(part, "columns", ()) else part
    if hasattr(column, "str") and column.ndim == 1:
        cells = [cell for cell in column.head(20) if isinstance(cell, str) and cell != "[]"]
        if cells and all(map(is_printed_list, cells)):
            raise ValueError(f"The texts are printed lists of tokens. {KEEP_LISTS}")


def is_printed_list(cell: Any) -> bool:
    """Tell whether a cell is a string that looks like ``str(a_list)``."""
    return isinstance(cell, str) and _PRINTED.fullmatch(cell) is not None


def refuse_printed_list(cell: Any, what: str) -> None:
    """Raise if a cell that should hold a list holds its printed form."""
    if is_printed_list(cell):
        raise ValueError(
            f"{what} must hold lists, but one is the string {cell!r:.60}. {KEEP_LISTS}"
        )


def is_empty(part: Any) -> bool:
    """Tell whether a partition has no rows."""
    return not (part.shape[0] if hasattr(part, "shape") else len(part))


def _side_by_side(*blocks: Any) -> Any:
    blocks = tuple(block.tocsr() if hasattr(block, "tocsr") else block for block in blocks)
    if len(blocks) == 1:
        return blocks[0]
    return sparse.hstack(blocks, format="csr") if sparse.issparse(blocks[0]) else np.hstack(blocks)


def _transform(part: Any, model: Any, n_columns: int) -> NDArray[np.float64]:
    return np.empty((0, n_columns)) if is_empty(part) else np.asarray(model.transform(part))
