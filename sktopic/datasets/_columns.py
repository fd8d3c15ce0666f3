"""From named columns of raw cells to a corpus: names, types, and which one is the text."""

import ast
import re
from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from sktopic._files.sheet import is_blank, plain_name
from sktopic._tables import EDGE_COLUMNS

if TYPE_CHECKING:
    import pandas as pd

Columns = list[tuple[str, Any]]  # a list of cells, or a typed Series, by its name in the file

TEXT_NAMES = frozenset(
    """abstract answer article body comment content description doc document feedback full_text
    message post response review sentence text tweet""".split()  # noqa: SIM905
)
TEXT_NAMES |= {f"{name}s" for name in TEXT_NAMES}
FEWEST_WORDS_IN_PROSE = 2.5  # on average: more than names and categories have
ROWS_TO_JUDGE_BY = 2000
_INTEGER = re.compile(r"0|-?[1-9]\d{0,17}", re.ASCII)
_DECIMAL = re.compile(r"-?(?:0|[1-9]\d{0,8})(?:\.\d{1,24})?(?:[eE][+-]\d\d)?", re.ASCII)
_WORD = re.compile(
    r"[\u3040-\u30ff\u3400-\u9fff]{1,2}|[\u0e00-\u0eff\u1780-\u17ff]{1,5}|[^\W\d]\S*"
)


def to_corpus(columns: Columns, path: Path, text_column: str | None, typed: bool) -> "pd.DataFrame":
    """Build the table. Unless the file is `typed`, numbers are recognised among the strings."""
    import pandas as pd

    if not columns or not len(columns[0][1]):
        raise ValueError(f"{path} holds no documents.")
    chosen = find_text_column(columns, path, text_column)
    names = _tidy_names([name for name, _ in columns], chosen)
    table = {}
    for place, (name, (original, cells)) in enumerate(zip(names, columns, strict=True)):
        if place == chosen:
            cells = [_as_text(cell, path, original, row) for row, cell in enumerate(cells)]
        elif not typed:
            cells = _edge_lists(cells) if name in EDGE_COLUMNS else _with_numbers(cells)
        table[name] = _to_series(cells) if isinstance(cells, list) else cells
    return pd.DataFrame(table)


def find_text_column(columns: Columns, path: Path, wanted: str | None) -> int:
    """Return the place of the column that was named, or that is plainly the text."""
    exact = [i for i, (name, _) in enumerate(columns) if name == wanted]
    named = [
        i for i, (name, _) in enumerate(columns) if plain_name(name) == plain_name(wanted or "text")
    ]
    if len(found := exact or named) == 1:
        return found[0]
    problem = f"has {len(named) or 'no'} column{'s' * bool(named)} named {wanted or 'text'!r}"
    if wanted is None and not named:
        lengths = {i: n for i, (_, cells) in enumerate(columns) if (n := _mean_words(cells))}
        prose = [i for i, n in lengths.items() if n >= FEWEST_WORDS_IN_PROSE]
        likely = [i for i in lengths if plain_name(columns[i][0]) in TEXT_NAMES]
        if len(columns) == 1 and lengths:
            return 0
        if len(prose) == 1 and (not likely or prose[0] in likely):
            return prose[0]
        likely = [i for i in likely if i in prose or not prose]
        if len(likely) == 1 and lengths[likely[0]] == max(lengths.values()):
            return likely[0]
        problem = "has no column that is plainly the text"
    shown = ", ".join(repr(name[:80]) for name, _ in columns[:40]) + ", ..." * (len(columns) > 40)
    raise ValueError(
        f"{path} {problem}. Its columns are {shown}. Name one, as in "
        f"read_corpus(path, text_column={columns[-1][0][:80]!r})."
    )


def _mean_words(cells: Any) -> float:
    sample = list(cells[:: 1 + len(cells) // ROWS_TO_JUDGE_BY])
    lengths = [len(_WORD.findall(c[:2000])) for c in sample if isinstance(c, str) and c.strip()]
    return sum(lengths) / max(1, len(lengths))


def _tidy_names(originals: Sequence[str], chosen: int) -> list[str]:
    """Put names in lower case, without stray spaces; number those that would then clash."""
    names, taken, repeats = [], {"text"}, Counter[str]()
    for place, original in enumerate(originals):
        base = name = " ".join(original.split()).lower() or f"column {place + 1}"
        if plain_name(base) in EDGE_COLUMNS:
            base = name = plain_name(base)
        while place != chosen and name in taken:
            repeats[base] += 1
            name = f"{base}.{repeats[base]}"
        names.append("text" if place == chosen else name)
        taken.add(names[-1])
    return names


def _as_text(cell: Any, path: Path, column: str, row: int) -> str | list[str]:
    if isinstance(cell, str):
        return cell
    if cell is None or str(cell) in ("nan", "<NA>", "NaT"):
        return ""
    tokens = cell.tolist() if getattr(cell, "ndim", 0) else cell
    if isinstance(tokens, list) and all(isinstance(token, str) for token in tokens):
        return tokens
    if isinstance(tokens, list | dict | bytes):
        raise ValueError(
            f"{path}, record {row + 1}: {column!r} holds a {type(tokens).__name__}, not text. "
            "Name another text_column."
        )
    return str(cell)


def _with_numbers(cells: list[Any]) -> list[Any]:
    """Convert a column only if all of it is plain numbers, so that "007" and "NA" stay text."""
    cells = [cell.strip() or None if isinstance(cell, str) else cell for cell in cells]
    strings = [cell for cell in cells if isinstance(cell, str)]
    distinct = {string.removesuffix(".0") for string in strings}
    for pattern, convert in (_INTEGER, int), (_DECIMAL, float):
        # Strings that differ must stay different, as the versions 1.1 and 1.10 do.
        if all(map(pattern.fullmatch, strings)) and len(set(map(convert, strings))) == len(
            distinct
        ):
            return [convert(cell) if isinstance(cell, str) else cell for cell in cells]
    return cells


def _edge_lists(cells: list[Any]) -> list[Any]:
    """Read lists back as pandas writes them into a cell, or else leave the column as it is."""
    try:
        lists: list[Any] = [
            [] if is_blank(cell) else ast.literal_eval(cell.strip()) for cell in cells
        ]
    except (ValueError, SyntaxError, TypeError, AttributeError, MemoryError, RecursionError):
        return cells
    return lists if all(isinstance(ids, list) for ids in lists) else cells


def _to_series(cells: list[Any]) -> "pd.Series":
    import pandas as pd

    kinds = set(map(type, cells))
    if kinds == {int, type(None)}:  # as floats, long ids would lose digits
        fits = all(cell is None or abs(cell) < 2**63 for cell in cells)
        return pd.Series(cells, dtype="Int64" if fits else object)
    return pd.Series(cells)
