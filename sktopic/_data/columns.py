"""The columns of a table besides its text: ids, edges and embeddings."""

from collections import Counter
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import NDArray

from sktopic._data.dask import refuse_printed_list
from sktopic._data.texts import is_missing

EDGE_COLUMNS = ("links", "must_link", "cannot_link")
EMBEDDING_COLUMN = "embedding"
# A table with both of these holds passages, even after it has been through a file.
PARENT_COLUMN, PASSAGE_COLUMN = "parent_id", "passage"


def document_ids(table: nw.DataFrame[Any]) -> list[Any]:
    """Return the ``id`` column, or else the row numbers."""
    if "id" not in table.columns:
        return list(range(len(table)))
    column = table.get_column("id")
    if column.null_count():
        raise ValueError(f"Row {column.is_null().arg_true()[0]} has no id. Give every row its own.")
    ids = column.to_list()
    if len(set(ids)) < len(ids):
        id_, n = Counter(ids).most_common(1)[0]
        raise ValueError(f"{n} rows have the id {id_!r}. Give every row its own.")
    return ids


def cell_ids(cell: Any, column: str, row: int) -> list[Any]:
    """Return the ids in a cell of an edge column; a missing cell has none."""
    if isinstance(cell, np.ndarray):
        return cell.tolist()
    if isinstance(cell, list | tuple | set):
        return list(cell)
    if is_missing(cell):
        return []
    refuse_printed_list(cell, f"The column {column!r}")
    raise ValueError(f"The column {column!r} must hold lists of ids, but row {row} has {cell!r}.")


def edge_cells(table: nw.DataFrame[Any], column: str) -> list[list[Any]]:
    """Return the ids that each row lists in an edge column; without the column, none."""
    cells = table.get_column(column).to_list() if column in table.columns else [None] * len(table)
    return [cell_ids(cell, column, row) for row, cell in enumerate(cells)]


def check_embeddings(vectors: Any, n_documents: int, name: str) -> NDArray[np.float32]:
    """Return a finite matrix with a row for each document."""
    try:
        with np.errstate(over="ignore"):
            matrix = np.asarray(vectors, dtype=np.float32)
    except (TypeError, ValueError):
        for row in vectors if isinstance(vectors, list) else ():
            refuse_printed_list(row, name)
        widths = {np.size(row) for row in vectors} if isinstance(vectors, list) else set()
        problem = f"have the widths {sorted(widths)[:5]}" if len(widths) > 1 else "are not"
        raise ValueError(f"{name} must be equally long rows of numbers, but {problem}.") from None
    if n_documents and (matrix.ndim != 2 or len(matrix) != n_documents or not matrix.size):
        raise ValueError(
            f"{name} have shape {matrix.shape}, but there must be one row of numbers for each of "
            f"the {n_documents:,} documents."
        )
    if not np.isfinite(matrix).all():
        row = np.isfinite(matrix).all(axis=1).argmin()
        raise ValueError(f"{name} hold NaN or infinity, first in row {row}. Embed it again.")
    return matrix


def check_width(vectors: NDArray[Any], width: int, model_name: str) -> None:
    """Refuse embeddings of another width than those that a model was fitted on."""
    if vectors.shape[1] != width:
        raise ValueError(
            f"These embeddings have width {vectors.shape[1]}, but {model_name} was fitted on "
            f"width {width}. Embed both in the same way."
        )


def with_lists(table: nw.DataFrame[Any], columns: dict[str, list[Any]]) -> Any:
    """Return a table of the user's own kind, with these columns added or replaced."""
    if table.implementation.is_pandas():  # by position, whatever its index
        native = table.to_native()
        return native.assign(**columns)
    backend = table.implementation
    new = (nw.new_series(name, values, backend=backend) for name, values in columns.items())
    return table.with_columns(*new).to_native()
