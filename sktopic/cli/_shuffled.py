"""A corpus in a random order, which is the same however its file is sorted."""

import hashlib
import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing, contextmanager
from typing import Any

import pandas as pd

COLUMNS = "text", "embedding"  # all that `partial_fit` reads


class Shuffled:
    """Documents in a database, which sorts them on the disk."""

    def __init__(self, database: sqlite3.Connection, tables: Iterable[pd.DataFrame], seed: int):
        self._database = database
        database.execute("CREATE TABLE documents (cells BLOB)")
        database.execute("CREATE TABLE keys (key INTEGER)")  # apart, so that only they are sorted
        for table in tables:
            self._columns = [name for name in COLUMNS if name in table]
            rows = table[self._columns].itertuples(index=False, name=None)
            pickles = ((pickle.dumps(row),) for row in rows)
            database.executemany("INSERT INTO documents VALUES (?)", pickles)
            keys = ((_hash(seed, text),) for text in table["text"])
            database.executemany("INSERT INTO keys VALUES (?)", keys)
        # Duplicate texts are numbered, or they would all land in one chunk.
        database.create_function("hash", 2, _hash)
        database.execute(
            "CREATE TABLE places AS SELECT rowid AS document FROM keys "
            "ORDER BY hash(key, row_number() OVER (PARTITION BY key ORDER BY rowid))"
        )

    def chunks(self, size: int) -> Iterator[pd.DataFrame]:
        """Yield tables of `size` documents."""
        cursor = self._in_order()
        while len(table := self._table(cursor.fetchmany(size))):
            yield table

    def sample(self, fewest: int, most: int, n_bytes: int) -> pd.DataFrame:
        """Return the first documents: `fewest`, and more while they fit into `n_bytes`."""
        rows: list[tuple[bytes]] = []
        for row in self._in_order():
            n_bytes -= len(row[0])
            if len(rows) == most or (len(rows) >= fewest and n_bytes < 0):
                break
            rows.append(row)
        return self._table(rows)

    def _in_order(self) -> sqlite3.Cursor:
        return self._database.execute(  # CROSS keeps SQLite from sorting the texts themselves
            "SELECT cells FROM places CROSS JOIN documents ON documents.rowid = document "
            "ORDER BY places.rowid"
        )

    def _table(self, rows: list[tuple[bytes]]) -> pd.DataFrame:
        # Only this process can have written these: the database's file has no name.
        return pd.DataFrame([pickle.loads(cells) for (cells,) in rows], columns=self._columns)


@contextmanager
def shuffled(tables: Iterable[pd.DataFrame], seed: int) -> Iterator[Shuffled]:
    """Copy the documents to a temporary file, which vanishes even if the process is killed."""
    try:
        with closing(sqlite3.connect("")) as database:
            database.execute("PRAGMA journal_mode = OFF")
            yield Shuffled(database, tables, seed)
    except sqlite3.OperationalError as error:
        if "user-defined function" in str(error):  # SQLite swallows what is raised in one
            raise KeyboardInterrupt from None
        raise OSError(
            f"The documents cannot be shuffled in a temporary file: {error}. Set TMPDIR (on "
            "Windows, TMP) to a folder that has room for them."
        ) from None


def _hash(*values: Any) -> int:
    digest = hashlib.blake2b(repr(values).encode(), digest_size=8).digest()
    return int.from_bytes(digest, "big", signed=True)
