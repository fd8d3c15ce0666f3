"""A file as pieces of so many rows. A file that is read whole is one piece."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from sktopic._files.content import Text, check_expansion

Item = TypeVar("Item")

Columns = list[tuple[str, Any]]  # a list of cells, or a typed Series, by its name in the file
Pieces = Callable[[], Iterable[Columns]]
"""Starts a new pass. A column has the same place in every piece; the last may come in late."""


@dataclass(frozen=True)
class Cutter:
    """Cuts a file's rows into lists of `size`, of which none may expand past `limit`."""

    path: Path
    size: int | None
    limit: int

    def cut(self, rows: Iterable[Item], weigh: Callable[[Item], int]) -> Iterator[list[Item]]:
        """Yield the rows in lists."""
        if self.size is None:
            yield list(rows)
            return
        piece, weight = [], 0
        for row in rows:
            piece.append(row)
            self.check(weight := weight + weigh(row))
            if len(piece) == self.size:
                yield piece
                piece, weight = [], 0
        if piece:
            yield piece

    def whole(self, text: Text) -> str:
        """Return the text of a format that cannot be read in pieces."""
        blocks, size = [], 0
        for block in text.blocks():
            blocks.append(block)
            if self.size is not None:  # or else it is in memory already
                self.check(size := size + len(block))
        return "".join(blocks)

    def held(self, columns: Columns) -> Pieces:
        """Cut what had to be read whole."""
        if (size := self.size) is None or not columns:
            return lambda: [columns]
        starts = range(0, len(columns[0][1]), size)
        return lambda: ([(name, cells[i : i + size]) for name, cells in columns] for i in starts)

    def check(self, n_bytes: int) -> None:
        """Refuse a piece that is too large."""
        check_expansion(self.path, n_bytes, self.limit)
