"""How a file was read: `read_corpus` notes it in its table, and a model remembers it."""

import zlib
from collections.abc import Iterable
from pathlib import Path
from typing import Any

KEY, ATTRIBUTE = "reading", "_reading_options"  # in a table's `attrs`, and on a model

# A model may come from anyone, so it names no file and raises no limit.
TYPES: dict[str, type] = {
    "text_column": str,  # this and the next eight as the user gave them
    "id_column": str,
    "label_column": str,
    "format": str,
    "encoding": str,
    "delimiter": str,
    "header_row": int,
    "column_names": list,
    "sheet": str,
    "tokenized": bool,
    "heading": str,  # of the column that became the text, whether it was named or chosen
    "passed_over": list,  # the other columns' `digests`
    "suffix": str,
}


def remember_reading(model: Any, X: Any) -> None:
    """Let a model know how its training table was read, or forget how an earlier one was."""
    attrs = getattr(X, "attrs", None)
    vars(model).pop(ATTRIBUTE, None)
    if isinstance(attrs, dict) and is_reading(attrs.get(KEY)):
        setattr(model, ATTRIBUTE, dict(attrs[KEY]))


def is_reading(value: Any) -> bool:
    """Tell whether this is such a note."""
    return (
        isinstance(value, dict)
        and value.keys() >= {"heading", "passed_over", "suffix"}
        and all(type(entry) is TYPES.get(name) for name, entry in value.items())
        and all(isinstance(name, str) for name in value.get("column_names", ()))
    )


def digests(headings: Iterable[str]) -> list[int]:
    """Return numbers by which to know headings again. What was taken for one may be private."""
    letters = ("".join(filter(str.isalnum, heading)).casefold() for heading in headings)
    return [zlib.crc32(text.encode()) for text in letters]


def suffix_of(path: Path) -> str:
    """Return the suffix that tells a file's kind, gzipped or not."""
    return Path(path.name.lower().removesuffix(".gz")).suffix
