"""Embeddings kept on disk, by model and by the content of the text."""

import hashlib
import sqlite3
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

FILE_NAME = "embeddings-v1.sqlite"  # a new format gets a new name


class EmbeddingCache:
    """One SQLite file, whose transactions make it safe among processes and after a kill."""

    def __init__(self, folder: Path, model_key: str) -> None:
        folder.mkdir(0o700, parents=True, exist_ok=True)
        self._path, self._model_key = folder / FILE_NAME, model_key

    def get(self, texts: Sequence[str]) -> dict[str, NDArray[np.float32]]:
        """Return the vectors of those texts that have been stored."""
        found = {}
        with self._connect() as database:
            for text in texts:
                query = "SELECT vector FROM embeddings WHERE key = ?"
                if row := database.execute(query, [self._key(text)]).fetchone():
                    found[text] = np.frombuffer(row[0], dtype="<f4")
        return found

    def put(self, vectors: Mapping[str, NDArray[np.float32]]) -> None:
        """Store all of these, or none."""
        rows = [
            (self._key(text), vector.astype("<f4").tobytes()) for text, vector in vectors.items()
        ]
        with self._connect() as database:
            database.executemany("INSERT OR IGNORE INTO embeddings VALUES (?, ?)", rows)

    def _key(self, text: str) -> bytes:
        return hashlib.sha256(f"{self._model_key}\0{text}".encode(errors="surrogatepass")).digest()

    @contextmanager
    def _connect(self) -> Iterator[sqlite3.Connection]:
        try:
            with closing(sqlite3.connect(self._path, timeout=120)) as database, database:
                database.execute(
                    "CREATE TABLE IF NOT EXISTS embeddings (key BLOB PRIMARY KEY, vector BLOB)"
                )
                yield database
        except sqlite3.DatabaseError as error:
            raise OSError(
                f"The cache {self._path} cannot be used ({error}). Delete it, or name another "
                "cache_dir."
            ) from None
