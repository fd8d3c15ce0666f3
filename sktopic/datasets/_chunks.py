"""A corpus that stays on the disk."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sktopic.datasets._columns import TableSchema
from sktopic.datasets._pieces import Pieces

if TYPE_CHECKING:
    import pandas as pd


class Chunks:
    """The tables of a corpus of `n_documents`. Each loop over them reads the file again."""

    def __init__(
        self,
        pieces: Pieces,
        path: Path,
        text_column: str | None,
        id_column: str | None,
        typed: bool,
    ) -> None:
        self._pieces, self._path, self._stamp = pieces, path, _stamp(path)
        self._schema = TableSchema(pieces(), path, text_column, id_column, typed)
        self.n_documents = self._schema.n_rows
        self.attrs: dict[str, Any] = {}  # of each table

    def __iter__(self) -> Iterator["pd.DataFrame"]:
        first_row = 0
        for columns in self._pieces():
            self._check_unchanged()
            table = self._schema.table(columns, first_row)
            table.attrs |= self.attrs
            first_row += len(table)
            yield table
        self._check_unchanged()

    def no_rows(self) -> "pd.DataFrame":
        """Return a table with the columns alone."""
        return self._schema.table([("", [])], 0)

    def __repr__(self) -> str:
        return f"<chunks of the {self.n_documents:,} documents in {self._path}>"

    def _check_unchanged(self) -> None:
        if _stamp(self._path) != self._stamp:
            raise ValueError(f"{self._path} has changed since it was opened. Read it again.")


def _stamp(path: Path) -> tuple[int, int] | None:
    """Return what tells that a file was written to. A folder's files were listed at the start."""
    return None if path.is_dir() else (path.stat().st_size, path.stat().st_mtime_ns)
