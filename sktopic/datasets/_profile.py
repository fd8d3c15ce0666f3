"""What a column holds, gathered piece by piece in bounded memory, and the type that it gets."""

import ast
import re
from typing import Any

import pandas as pd

from sktopic._data.columns import EDGE_COLUMNS
from sktopic._files.cells import ERRORS
from sktopic._files.sheet import is_blank, plain_name

ROWS_TO_JUDGE_BY, CHARACTERS_TO_JUDGE_BY = 2000, 2000
SPELLINGS_TO_REMEMBER = 10_000
_INTEGER = re.compile(r"0|-?[1-9]\d{0,17}", re.ASCII)
_DECIMAL = re.compile(r"-?(?:0|[1-9]\d{0,8})(?:\.\d{1,24})?(?:[eE][+-]\d\d)?", re.ASCII)


class Profile:
    """One column. Nothing here depends on where the pieces were cut."""

    def __init__(self, name: str, typed: bool) -> None:
        self.name, self.typed = name, typed
        self.sample: list[str] = []  # of evenly spaced rows
        self.examples: dict[type, Any] = {}  # a cell of each type
        self._step = 1
        self._extremes: list[int] = []
        self._spellings: dict[float, str] = {}
        self._are_integers = self._are_decimals = not typed
        self._are_lists = not typed and plain_name(name) in EDGE_COLUMNS

    @property
    def is_filled(self) -> bool:
        """Whether any cell holds something."""
        return bool(self.examples.keys() - {type(None)})

    def add(self, cells: Any, first_row: int) -> None:
        """Look at the next cells."""
        if first_row and not self.examples:  # a column that comes in late
            self.examples[type(None)] = None
            self._add_to_sample(range(first_row), 0)
        cells = list(cells)
        self._add_to_sample(cells, first_row)
        self._are_lists = self._are_lists and _edge_lists(cells) is not None
        cells = cells if self.typed else _stripped(cells)
        self.examples |= zip(map(type, cells), cells, strict=True)
        if int in self.examples:
            integers = [cell for cell in cells if type(cell) is int] + self._extremes
            self._extremes = [min(integers), max(integers)]
        if self._are_integers or self._are_decimals:
            self._look_for_numbers([cell for cell in cells if isinstance(cell, str)])

    def series(self, cells: Any, holds_edges: bool) -> pd.Series:
        """Return some of the cells, in the type that suits them all."""
        if not isinstance(cells, list):
            return cells
        examples = [*self.examples.values(), *self._extremes]
        if holds_edges and self._are_lists:
            return pd.Series(_edge_lists(cells), dtype=object)
        if not self.typed and not holds_edges:
            cells, examples = self._with_numbers(_stripped(cells)), self._with_numbers(examples)
        if set(map(type, examples)) == {int, type(None)}:  # as floats, long ids would lose digits
            fits = all(abs(number) < 2**63 for number in self._extremes)
            return pd.Series(cells, dtype="Int64" if fits else object)
        return pd.Series(cells, dtype=pd.Series(examples).dtype)

    def _add_to_sample(self, cells: Any, first_row: int) -> None:
        while first_row + len(cells) > self._step * ROWS_TO_JUDGE_BY:
            self._step, self.sample = 2 * self._step, self.sample[::2]
        for cell in cells[-first_row % self._step :: self._step]:
            self.sample.append(cell[:CHARACTERS_TO_JUDGE_BY] if isinstance(cell, str) else "")

    def _look_for_numbers(self, strings: list[str]) -> None:
        """Ask that all of the column is plain numbers, so that "007" and "NA" stay text."""
        self._are_integers = self._are_integers and all(map(_INTEGER.fullmatch, strings))
        self._are_decimals = (
            self._are_decimals
            and all(map(_DECIMAL.fullmatch, strings))
            and all(map(self._has_one_spelling, dict.fromkeys(strings)))
        )

    def _has_one_spelling(self, string: str) -> bool:
        """Strings that differ must stay different, as the versions 1.1 and 1.10 do."""
        number, spelling = float(string), string.removesuffix(".0")
        if len(self._spellings) < SPELLINGS_TO_REMEMBER:
            self._spellings.setdefault(number, spelling)
        return self._spellings.get(number, spelling) == spelling

    def _with_numbers(self, cells: list[Any]) -> list[Any]:
        if not (self._are_integers or self._are_decimals):
            return cells
        convert = int if self._are_integers else float
        return [convert(cell) if isinstance(cell, str) else cell for cell in cells]


def _stripped(cells: list[Any]) -> list[Any]:
    cells = [cell.strip() or None if isinstance(cell, str) else cell for cell in cells]
    return without_errors(cells)


def without_errors(cells: list[Any]) -> list[Any]:
    """Make a spreadsheet's error cells, such as #N/A, missing."""
    return [None if isinstance(cell, str) and cell.strip() in ERRORS else cell for cell in cells]


def _edge_lists(cells: list[Any]) -> list[Any] | None:
    """Read lists back as pandas writes them into a cell, if all are such."""
    try:
        lists: list[Any] = [
            [] if is_blank(cell) else ast.literal_eval(cell.strip())
            for cell in without_errors(cells)
        ]
    except (ValueError, SyntaxError, TypeError, AttributeError, MemoryError, RecursionError):
        return None
    return lists if all(isinstance(ids, list) for ids in lists) else None
