"""A corpus that stays on the disk."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import pandas as pd

from sktopic.datasets._columns import TableSchema
from sktopic.datasets._pieces import Columns, Pieces


class Chunks:
    """The tables of a corpus of `n_documents`. Each loop over them reads the file again."""

    def __init__(
        self, path: Path, pieces: Pieces, schema_of: Callable[[Iterable[Columns]], TableSchema]
    ) -> None:
        self._pieces, self._path, self._stamp = pieces, path, _stamp(path)
        self._schema = schema_of(pieces())
        self.n_documents, self.attrs = self._schema.n_rows, self._schema.attrs

    def __iter__(self) -> Iterator[pd.DataFrame]:
        first_row = 0
        for columns in self._pieces():
            self._check_unchanged()
            table = self._schema.table(columns, first_row)
            first_row += len(table)
            yield table
        self._check_unchanged()

    def __repr__(self) -> str:
        return f"<chunks of the {self.n_documents:,} documents in {self._path}>"

    def _check_unchanged(self) -> None:
        if _stamp(self._path) != self._stamp:
            raise ValueError(f"{self._path} has changed since it was opened. Read it again.")


def _stamp(path: Path) -> tuple[int, int] | None:
    """Return what tells that a file was written to. A folder's files were listed at the start."""
    return None if path.is_dir() else (path.stat().st_size, path.stat().st_mtime_ns)
