"""The columns by which the rows of a table refer to each other."""

from collections import Counter
from typing import Any

import narwhals.stable.v2 as nw
import numpy as np

from sktopic._texts import is_missing

EDGE_COLUMNS = ("links", "must_link", "cannot_link")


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
    raise ValueError(f"The column {column!r} must hold lists of ids, but row {row} has {cell!r}.")


def with_lists(table: nw.DataFrame[Any], columns: dict[str, list[Any]]) -> Any:
    """Return a table of the user's own kind, with these columns added or replaced."""
    if table.implementation.is_pandas():  # by position, whatever its index
        native = table.to_native()
        return native.assign(**columns)
    backend = table.implementation
    new = (nw.new_series(name, values, backend=backend) for name, values in columns.items())
    return table.with_columns(*new).to_native()
