"""Tables that are not data frames: records, Hugging Face data sets, and plain lists of rows."""

import re
import sys
from collections.abc import Mapping, Sequence
from itertools import islice
from numbers import Number
from typing import Any

import numpy as np

ROWS_TO_LOOK_AT = CELLS_TO_LOOK_AT = 200
_UNSPACED = "\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"  # Thai, Lao, Japanese and Chinese
_UNSPACED_SENTENCE = re.compile(rf"[{_UNSPACED}](?:[{_UNSPACED}]{{19}}|[{_UNSPACED}][。，！？])")
_SENTENCE_END = re.compile(r" [^\W\d_A-Z]{3,}[.!?]+$")
_NEVER_IN_NAMES = frozenset(
    "are has have i is it not they this too very was we were".split()  # noqa: SIM905
)


def from_hugging_face(X: Any) -> Any:
    """Return a ``Dataset`` as a data frame, its column as a list, and anything else as it is."""
    if isinstance(X, dict) and hasattr(type(next(iter(X.values()), None)), "features"):
        raise ValueError(
            f"X holds the splits {list(X)}. Pass one of them, such as X[{next(iter(X))!r}]."
        )
    kind = type(X)  # as a data frame may have a column of any name
    if hasattr(kind, "features") and hasattr(kind, "to_pandas") and hasattr(kind, "__len__"):
        return X.to_pandas()
    is_column = kind.__name__.endswith("Column") and isinstance(X, Sequence)
    return list(X) if is_column else X


def from_records(X: Any) -> Any:
    """Return dicts or named rows as a data frame, and anything else as it is."""
    if isinstance(X, np.ndarray) and X.dtype.names and X.ndim == 1:
        X = [dict(zip(X.dtype.names, row, strict=True)) for row in X.tolist()]
    if not isinstance(X, list | tuple) or not X or isinstance(X[0], str | list):
        return X
    first = _as_dict(X[0])
    if not first or all(isinstance(cell, Number) and cell == cell for cell in first.values()):
        return X  # not records, or words with their counts for a DictVectorizer

    import pandas as pd

    records = list(map(_as_dict, X))
    if None in records:
        row = records.index(None)
        raise ValueError(
            f"Document {row} should be a record, as the first is, but is of type "
            f"{type(X[row]).__name__}. Give all documents the same form."
        )
    return pd.DataFrame(records)


def _as_dict(row: Any) -> dict[Any, Any] | None:
    if hasattr(row, "_asdict"):  # a named tuple, or SQLAlchemy's row
        return row._asdict()
    is_record = isinstance(row, (Mapping, getattr(sys.modules.get("sqlite3"), "Row", ())))
    return dict(row) if is_record else None


def refuse_rows(documents: Sequence[Any]) -> None:
    """Refuse the rows of a table, in which each sentence would be taken for one token.

    Guessing their text column instead would make a row's meaning depend on its batch.
    """
    sample = documents[:: len(documents) // ROWS_TO_LOOK_AT + 1]
    rows = [row for row in sample if isinstance(row, list | tuple | np.ndarray) and len(row)]
    if not any(map(_has_several_words, rows)):
        return
    if len(rows) == len(sample) and len(set(map(len, rows))) == 1:
        place = _text_place(list(islice(zip(*rows, strict=True), CELLS_TO_LOOK_AT)))
        if place is not None:
            raise ValueError(
                f"X looks like the rows of a table, such as {list(rows[0][:5])!r:.120}, and not "
                "like lists of tokens. Pass the data frame itself, or only the texts, as in "
                f"[row[{place}] for row in X]. If these are tokens, join the words of each with _."
            )
    cells = [cell for row in rows for cell in row[:CELLS_TO_LOOK_AT] if isinstance(cell, str)]
    if 2 * sum(map(_is_sentence, cells)) > len(cells):
        raise ValueError(
            "X holds lists of sentences, not of tokens. Make one string of each document, as in "
            "[' '.join(row) for row in X]. If these are tokens, join the words of each with _."
        )


def _has_several_words(row: Any) -> bool:
    """Tell quickly whether any cell is more than a word, or a string among other things."""
    cells = row[:CELLS_TO_LOOK_AT]
    try:
        joined = "/".join(cells)
    except TypeError:
        return any(isinstance(cell, str) for cell in cells)
    return " " in joined or (not joined.isascii() and bool(_UNSPACED_SENTENCE.search(joined)))


def _text_place(columns: list[tuple[Any, ...]]) -> int | None:
    """Return the column with the texts, or None if the cells may well be tokens."""
    strings = [[cell for cell in column if isinstance(cell, str) and cell] for column in columns]
    lengths = [sum(map(_n_words, cells)) / max(1, len(cells)) for cells in strings]
    place = max(range(len(columns)), key=lambda i: (lengths[i], sum(map(len, strings[i]))))
    texts, n_rows = strings[place], len(columns[0])
    if not texts:
        return None
    if any(not any(isinstance(cell, str) for cell in column) for column in columns):
        return place if lengths[place] > 1 or n_rows > 1 else None  # ids or numbers beside it
    if n_rows == 1 and len(columns) > 10:  # a long name in a document
        return place if lengths[place] > 15 else None
    if sum(map(_is_sentence, texts)) >= (1 if len(columns) == 1 else len(texts) / 4):
        return place
    # Short answers and titles can be told from tokens only by statistics over many rows.
    stands_out = len(columns) == 1 or min(lengths) <= 1 or lengths[place] > 4
    least = 1.5 if len(set(texts)) >= 10 else 2.5
    return place if stands_out and len(set(texts)) > 1 and lengths[place] > least else None


def _n_words(cell: str) -> int:
    if _UNSPACED_SENTENCE.search(cell):
        return len(cell) // 2
    return sum(word not in ("and", "for", "of") for word in cell.split())  # which join names


def _is_sentence(cell: str) -> bool:
    """Tell a sentence from a term such as "food and drug administration"."""
    words = cell.split()
    if len(words) >= 8 or _UNSPACED_SENTENCE.search(cell):
        return True
    has_verb = not cell.istitle() and not _NEVER_IN_NAMES.isdisjoint(map(str.lower, words))
    return (has_verb and len(words) >= 4) or bool(_SENTENCE_END.search(cell))
